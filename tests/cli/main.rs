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
mod doctor;
mod documents;
mod durability;
mod enforcement;
mod eval;
mod faults;
mod forget;
mod guard;
mod guard_cases;
mod guard_commands;
mod history;
#[cfg(unix)]
mod host_files;
mod hosts;
mod lifting;
mod logging;
mod long_briefs;
mod memory;
mod models;
#[cfg(unix)]
mod pauses;
mod postgres;
mod powershell;
#[cfg(unix)]
mod projects;
#[cfg(unix)]
mod proxy;
mod retrieval;
mod rule_files;
mod rules_test;
mod sandbox;
mod scenarios;
mod secrets;
mod settings;
#[cfg(unix)]
mod speakers;
mod stand_in;
mod stats;
mod task;
mod team;
mod transcripts;
mod upgrades;
mod wiring;
