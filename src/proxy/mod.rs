//! The proxy's surroundings: its settings, its way to the ledger, and how commands find it.

mod backend;
pub mod monitor;
mod record;
pub mod resolve;
pub mod urls;

pub use backend::{LedgerBackend, Log};
pub use record::{ProxyRecord, RecordKind};
