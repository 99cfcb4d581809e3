//! The ledger: rules, their checks, prompts and what each agent has been given, in one SQLite file.
//!
//! Many short processes share it. Reads take no lock; the first write opens a transaction that
//! lasts until [`Ledger::commit`]. This crate is internal to the `piton` binary and has no public
//! API.
#![doc(hidden)]

mod books;
mod checks;
mod errands;
mod error;
mod index;
mod ledger;
mod lifts;
mod migrations;
mod prompts;
mod readers;
mod rules;
mod sessions;
mod stops;

pub use books::{Book, BookId, FileFacts, Shelf};
pub use checks::Filed;
pub use error::{Error, Result};
pub use ledger::Ledger;
pub use lifts::Waivers;
pub use prompts::Prompt;
pub use readers::{Given, Reader};
pub use rules::{Filing, MAX_RULES, Origin, Rule, State};
pub use sessions::{Session, SessionId, Whereabouts};
pub use stops::{Mode, Stop};

/// Microseconds since the Unix epoch.
pub type Micros = i64;
