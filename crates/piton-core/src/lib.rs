//! What Piton decides, as pure functions: no files, network, clock or environment.
//!
//! [`prompt`] and [`rulefile`] turn text into [`Item`]s, and [`brief`] turns items into the text
//! that an agent is given. [`guard`] holds tool calls against them. This crate is internal to the
//! `piton` binary and has no public API.
#![doc(hidden)]

pub mod brief;
pub mod document;
mod globs;
pub mod guard;
mod id;
mod item;
pub mod prompt;
mod prose;
pub mod retrieval;
pub mod rulefile;
mod secrets;
pub mod triage;

pub use globs::Globs;
pub use id::Id;
pub use item::{Item, Kind, Triage};
pub use secrets::Masked;
