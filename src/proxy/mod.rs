//! The proxy's surroundings: its settings, its way to the ledger, and its life as a service.

mod backend;
mod launchd;
pub mod monitor;
pub mod profile;
mod record;
pub mod resolve;
pub mod service;
pub mod urls;

pub use backend::{LedgerBackend, Log};
pub use record::{ProxyRecord, RecordKind};
