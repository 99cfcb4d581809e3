//! The binary as its users and its host meet it.
#![allow(clippy::unwrap_used)]

mod archive;
mod ask;
mod audit;
mod audit_written;
mod call_paths;
mod check_file;
mod commands;
mod compaction;
mod delivery;
mod dialogue;
mod documents;
mod durability;
mod enforcement;
mod eval;
mod forget;
mod guard;
mod guard_cases;
mod guard_commands;
mod history;
mod hosts;
mod lifting;
mod logging;
mod long_briefs;
mod memory;
mod models;
mod pauses;
mod phrases;
mod powershell;
mod resume;
mod retrieval;
mod rules_test;
mod sandbox;
mod scenarios;
mod secrets;
mod settings;
mod speakers;
mod stand_in;
mod stats;
mod task;
mod transcripts;
mod upgrades;

// These need symbolic links, file modes, signals or shell scripts.
#[cfg(unix)]
mod doctor;
#[cfg(unix)]
mod faults;
#[cfg(unix)]
mod host_files;
#[cfg(unix)]
mod postgres;
#[cfg(unix)]
mod projects;
#[cfg(unix)]
mod proxy;
#[cfg(unix)]
mod rule_files;
#[cfg(unix)]
mod shares;
#[cfg(unix)]
mod team;
#[cfg(unix)]
mod wiring;
