//! What Piton keeps on disk, in three SQLite files that many processes share.
//!
//! The [`Ledger`] has rules, their checks, prompts and what each agent has been given. The
//! [`Archive`] has originals, and the [`Journal`] the proxy's plans. This crate is internal to the
//! `piton` binary and has no public API.
#![doc(hidden)]

mod archive;
mod books;
mod checks;
mod database;
mod erase;
mod errands;
mod error;
mod forgotten_list;
mod handover;
mod index;
mod journal;
mod ledger;
mod lifts;
mod locations;
mod migrations;
mod notices;
mod prompts;
mod readers;
mod rules;
mod sessions;
mod stops;
mod team;

pub use archive::{
    Archive, Archived, Bookmark, Deposit, Erasure, Filter, Hit, Packed, SessionSummary,
    SharedEntry, Window,
};
pub use books::{Book, BookId, FileFacts, Shelf};
pub use checks::Filed;
pub use database::{create_folder, open_private, private_options};
pub use erase::{ChangedRule, Erased, Stores, plan_matches, redact_state};
pub use error::{Error, Result};
pub use forgotten_list::ForgottenList;
pub use handover::{Handover, SharedPlan};
pub use journal::{Journal, Thread};
pub use ledger::Ledger;
pub use lifts::Waivers;
pub use locations::{Checkout, CheckoutKind, Location, LocationState};
pub use prompts::{Heard, Prompt};
pub use readers::{Given, Reader};
pub use rules::{Filing, MAX_RULES, Origin, Rule, State};
pub use sessions::{Session, SessionId, Whereabouts};
pub use stops::{Mode, Stop};
pub use team::{Link, SharedRule};

/// Microseconds since the Unix epoch.
pub type Micros = i64;
