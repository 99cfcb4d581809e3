//! Several machines and one real PostgreSQL. `cargo test --test cli -- --ignored` runs these.

mod access;
mod beside_psql;
mod faults;
mod history;
mod options;
mod rules;
mod running;
mod tls;

use crate::sandbox::Sandbox;

/// The references of what the team's history has for a search.
#[track_caller]
fn found(machine: &Sandbox, arguments: &[&str]) -> Vec<String> {
    let hits = machine.json(&[&["search", "--team"], arguments].concat());
    hits.iter().map(|hit| hit["ref"].as_str().unwrap().to_owned()).collect()
}
