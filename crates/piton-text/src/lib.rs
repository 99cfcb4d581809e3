//! Text and what is derived from it, as pure functions that know nothing of rules or agents.
//!
//! [`prose`] finds sentences and list markers, [`cues`] the phrases that give orders, and
//! [`statements`] where one statement ends and the next begins. [`words`] splits and stems.
//! [`secrets`] and [`forgotten`] take out what must not be stored. This crate is internal to the
//! `piton` binary and has no public API.
#![doc(hidden)]

mod address;
pub mod cues;
pub mod display;
pub mod forgotten;
pub mod globs;
mod id;
mod lossy;
pub mod prose;
pub mod secrets;
pub mod statements;
pub mod words;

pub use address::Address;
pub use forgotten::{Forgotten, Redactor};
pub use globs::Globs;
pub use id::Id;
pub use lossy::LossyString;
pub use secrets::Masked;
