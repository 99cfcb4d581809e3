//! What Piton decides, as pure functions: no files, network, clock or environment.
//!
//! [`prompt`] and [`rulefile`] turn text into [`Item`]s, and [`brief`] turns items into the text
//! that an agent is given. [`guard`] holds tool calls against them. [`wire`] reads requests to
//! model APIs, and [`cut`] shortens them. This crate is internal to the `piton` binary and has no
//! public API.
#![doc(hidden)]

mod address;
pub mod audit;
pub mod brief;
pub mod cut;
pub mod display;
pub mod document;
pub mod forgotten;
mod globs;
pub mod guard;
pub mod history;
mod id;
mod item;
mod lossy;
pub mod prompt;
mod prose;
mod recollection;
pub mod retrieval;
pub mod rulefile;
pub mod search;
pub mod secrets;
pub mod triage;
pub mod wire;

pub use address::Address;
pub use forgotten::{Forgotten, Redactor};
pub use globs::Globs;
pub use id::Id;
pub use item::{Item, Kind, Triage};
pub use lossy::LossyString;
pub use secrets::Masked;
