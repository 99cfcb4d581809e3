//! The binary as its users and its host meet it.
#![allow(clippy::unwrap_used)]

mod commands;
mod delivery;
mod durability;
mod faults;
mod guard;
mod guard_cases;
mod guard_commands;
mod lifting;
mod rule_files;
mod sandbox;
mod scenarios;
mod transcripts;
mod upgrades;
mod wiring;
