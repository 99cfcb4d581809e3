//! Shares rules, history and cut plans through a PostgreSQL database. Every call blocks, for a
//! limited time.
//!
//! Each change is one statement that can be repeated, so a machine that dies holds no lock and loses
//! nothing. This crate is internal to the `piton` binary and has no public API.
#![doc(hidden)]

mod connection;
mod dial;
mod erasures;
mod error;
mod grep;
mod history;
mod plans;
mod redact;
mod replica;
mod rules;
mod schema;
mod search;
mod sync;
mod tls;
mod url;

pub use connection::Team;
pub use error::{Error, Result};
pub use redact::Matches;
pub use replica::{Replica, ReplicaConfig};
pub use search::Found;
pub use sync::{Synced, Syncer};
pub use url::Url;

/// Makes a name valid as a PostgreSQL key, which has no NUL and a limited length. Users' words are
/// stored as bytes instead.
fn label(name: &str) -> String {
    const MAX_CHARS: usize = 300;
    name.replace('\0', "\u{fffd}").chars().take(MAX_CHARS).collect()
}
