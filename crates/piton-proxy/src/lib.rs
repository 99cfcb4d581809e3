//! The proxy between an agent and its model API. It moves bytes; `piton_core::cut` decides which.
//!
//! Whatever goes wrong in Piton, the request goes on as it came. This crate is internal to the
//! `piton` binary and has no public API.
#![doc(hidden)]

mod archive_writer;
mod attempt;
mod aws_events;
mod body;
mod bypass;
mod caller;
mod cloud;
mod compactor;
mod config;
mod dump;
mod events;
mod exchange;
mod fleet;
mod login;
mod lru;
mod meter;
mod metrics;
pub mod monitor;
mod mounts;
mod opening;
mod relay;
mod retry;
mod sending;
mod server;
mod signals;
mod sse;
mod status;
mod stores;
mod thread;
mod upstream;
mod variant;
mod websocket;
mod window;

pub use config::{AgentId, Backend, LogLevel, ProxyConfig};
pub use events::{EventKind, ProxyEvent};
pub use piton_store::Fleet;
pub use server::{ProxyServer, RunOutcome};
pub use status::ProxyStatus;
pub use stores::SharedStore;
pub use upstream::Upstream;

fn now() -> piton_store::Micros {
    jiff::Timestamp::now().as_microsecond()
}
