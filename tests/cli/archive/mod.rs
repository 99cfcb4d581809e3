//! The archive: what goes in, and every way to get it out again.

mod erase;
mod grep;
mod import;
pub mod mcp;
mod ranking;
mod search;

use serde_json::{Value, json};

use crate::history::Transcript;
use crate::sandbox::Sandbox;

/// A project with one archived session, `s1`.
fn archived() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new(&sandbox, "s1");
    transcript
        .user("Why does the checkout fail?")
        .call(
            "Read",
            json!({"file_path": "src/cart.rs"}),
            "fn parseCartTotal() {\n    max_retries(3)\n}",
        )
        .bash(
            "cargo test",
            "Error: connection refused on port 6543\n缓存已经过期\nsee a.b* (\"NEAR\") => OR",
        )
        .assistant("The database is down.")
        .compaction("The checkout was looked at.")
        .user("Restart the database.")
        .bash("pg_ctl restart", "server started");
    assert_eq!(import(&sandbox, transcript.save()), 11);
    sandbox
}

/// Returns how many entries were new.
#[track_caller]
fn import(sandbox: &Sandbox, path: &str) -> u64 {
    sandbox.json(&["import", path])[0]["added"].as_u64().unwrap()
}

/// The options are split at spaces.
#[track_caller]
fn search(sandbox: &Sandbox, options: &str, query: &str) -> Vec<Value> {
    let arguments =
        ["search", "--json"].into_iter().chain(options.split_whitespace()).chain(["--", query]);
    sandbox
        .ok(&Vec::from_iter(arguments))
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn column<'a>(rows: &'a [Value], field: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[field].as_str().unwrap()).collect()
}
