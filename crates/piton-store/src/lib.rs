//! What Piton keeps on disk, in three SQLite files that many processes share.
//!
//! The [`Ledger`] has rules, their checks, prompts and what each agent has been given. The
//! [`Archive`] has originals, and the [`Journal`] the proxy's plans. This crate is internal to the
//! `piton` binary and has no public API.
#![doc(hidden)]

mod activity;
mod agent_texts;
mod agent_words;
mod archive;
mod books;
mod checks;
mod connection;
mod database;
mod erase;
mod error;
mod fleet;
mod forgotten_list;
mod handover;
mod index;
mod journal;
mod ledger;
mod lifts;
mod locations;
mod migrations;
mod notices;
mod part_queue;
mod pauses;
mod phrases;
mod prompts;
mod providers;
mod readers;
mod rule_files;
mod rules;
mod sessions;
mod share;
mod standing;
mod steps;
mod stops;
mod subagent_prompts;
mod team;
mod todos;
mod touches;
mod turns;
mod written_checks;

pub use activity::{Activity, Occasion, SentTotals};
pub use agent_words::{AgentWords, AgentWordsKind};
pub use archive::{
    Archive, ArchiveWindow, ArchivedEntry, Bookmark, Erasure, Filter, Hit, Listing, Meaning,
    NewEntry, Packed, SessionSummary, SharedEntry, Unembedded, WordQuery,
};
pub use books::{Book, BookId, BookKey, FileFacts, FileMark};
pub use checks::StoredCheck;
pub use database::{create_folder, open_private, private_options};
pub use erase::{ChangedRule, Erased, Stores, plan_matches, redact_state};
pub use error::{Error, Result};
pub use fleet::Fleet;
pub use forgotten_list::ForgottenList;
pub use handover::{Handover, SharedPlan};
pub use journal::{Journal, ThreadRecord};
pub use ledger::Ledger;
pub use lifts::Waivers;
pub use locations::{Checkout, CheckoutKind, Location, LocationState};
pub use part_queue::{PartQueue, short_lived_path};
pub use pauses::{Pause, RuleMark};
pub use prompts::{Heard, OutlinedPrompt, Prompt};
pub use providers::LastHistory;
pub use readers::{ContextWindow, Delivered};
pub use rule_files::EarlierReading;
pub use rules::{Filing, MAX_RULES, Rule, RuleOrigin, RuleState};
pub use sessions::{Session, SessionId, SessionLocation};
pub use share::is_on_share;
pub use standing::{Grounds, StandingRule};
pub use steps::StepsWanted;
pub use stops::{GuardMode, Stop};
pub use team::{SharedRule, TeamLink};
pub use written_checks::CheckEntry;

/// Microseconds since the Unix epoch.
pub type Micros = i64;
