//! What Piton decides, as pure functions: no files, network, clock or environment.
//!
//! [`prompt`] and [`rulefile`] turn text into [`Item`]s, and [`brief`] turns items into the text
//! that an agent is given. [`checks`] gives them to the guard, and [`revise`] finds the rule that a
//! statement lifts. [`wire`] reads requests to
//! model APIs, and [`cut`] shortens them. This crate is internal to the `piton` binary and has no
//! public API.
#![doc(hidden)]

pub mod audit;
pub mod brief;
pub mod checkfile;
pub mod checks;
pub mod cut;
pub mod document;
pub mod history;
mod item;
pub mod own_output;
pub mod prompt;
mod recollection;
pub mod resume;
pub mod retrieval;
pub mod revise;
pub mod rulefile;
pub mod search;
pub mod task;
pub mod triage;
pub mod wire;

pub use item::{Item, Kind, Triage};
use piton_text::prose;
// These types are in most of this crate's signatures.
pub use piton_text::{
    Address, Forgotten, Globs, Id, LossyString, Masked, Redactor, display, forgotten, secrets,
    words,
};
