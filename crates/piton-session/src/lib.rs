//! What one event of a session captures, delivers and stops, using the disk and the ledger.
//!
//! Nothing here reads environment variables or prints: the binary passes in an [`Environment`] and
//! shows what comes back.
//!
//! This crate is internal to the `piton` binary and has no public API.
#![doc(hidden)]

pub mod archive;
pub mod conversation;
pub mod disk;
mod environment;
pub mod faults;
pub mod hook;
pub mod listing;
pub mod models;
pub mod past;
pub mod project;
pub mod quotation;
pub mod resume;
pub mod rulebook;
pub mod sync_timer;
pub mod text_file;
pub mod time;

pub use environment::{BackgroundJob, Environment};
