//! The optional models: sentence embeddings computed on the CPU, their download, and a language
//! model to talk to or to judge harm.
//!
//! This crate is internal to the `piton` binary and has no public API.
#![doc(hidden)]

mod bert;
mod chat;
mod chat_reply;
mod config;
mod embedder;
mod error;
mod fetch;
mod http;
mod hub;
mod judge;
mod math;
#[cfg(test)]
mod mock;
mod quirks;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
mod thinking;
mod tokens;
mod verdict;
mod weights;

pub use chat::{Allowance, Chat, ChatTurn};
pub use chat_reply::{ChatReply, ChatUsage};
pub use embedder::Embedder;
pub use error::{Error, Result};
pub use fetch::fetch;
pub use hub::{Hub, Progress};
pub use judge::Judge;

/// The model to fetch when the user names none.
pub const DEFAULT_MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";
/// The commit of the default model that the ranking was tuned with.
const DEFAULT_REVISION: &str = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41";

const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";
const FILES: [&str; 3] = [CONFIG, TOKENIZER, WEIGHTS];
