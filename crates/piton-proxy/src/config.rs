//! What the proxy is given by the program that runs it.

use std::path::PathBuf;

use bytes::Bytes;
use piton_core::cut::{CutContext, CutSettings, Delivery};
use piton_core::history;
use piton_core::wire::Request;

use crate::{Fleet, Upstream};

/// Every setting of one proxy.
#[derive(Clone)]
pub struct ProxyConfig {
    /// Empty for the unnamed instance.
    pub name: String,
    /// The address to listen on.
    pub host: String,
    /// 0 picks a free one.
    pub port: u16,
    /// Where Anthropic's routes go.
    pub anthropic: Upstream,
    /// Where OpenAI's routes go.
    pub openai: Upstream,
    /// How histories are cut.
    pub cut: CutSettings,
    /// Whether to plan and report, but forward the original.
    pub shadow: bool,
    /// Whether to refuse a request that stays over the threshold.
    pub strict: bool,
    /// Where to write each request.
    pub debug_dir: Option<PathBuf>,
    /// How many histories are remembered in memory.
    pub store_max_entries: usize,
    /// And in how many bytes.
    pub store_max_bytes: usize,
    /// What opens the proxy's own routes. Off loopback, nothing else does.
    pub token: Option<String>,
    /// Where the stores are.
    pub data_dir: PathBuf,
    /// All settings by their flags' names, for the status route to show.
    pub shown: serde_json::Map<String, serde_json::Value>,
}

/// One context window, as its client names it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AgentId {
    /// The session, if it has a name.
    pub session: Option<String>,
    /// The subagent, or empty.
    pub agent: String,
}

impl AgentId {
    /// The archive's name for its session.
    pub(crate) fn name_for(&self, request: &Request<Bytes>) -> String {
        self.session.clone().unwrap_or_else(|| history::name_of(request))
    }
}

/// How much a line of the log matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LogLevel {
    /// Every request.
    Detail,
    /// A cut.
    News,
    /// A fault, or a rule that did not fit.
    Warning,
}

/// The proxy's way to the user and to the user's rules. Its methods may block.
pub trait Backend: Send + Sync {
    /// Tells the user.
    fn log(&self, level: LogLevel, line: &str);

    /// The way to other replicas, if there are any.
    fn fleet(&self) -> Option<&dyn Fleet>;

    /// Whether the program's file has been replaced since it started.
    fn is_outdated(&self) -> bool;

    /// A number that changes when the saved rules may have.
    fn revision(&self) -> piton_store::Result<i64>;

    /// Whether hooks follow the reader's session, and so deliver its rules between cuts.
    fn is_hooked(&self, reader: &AgentId) -> piton_store::Result<bool>;

    /// The project that a reader's history belongs to.
    fn project(&self, reader: &AgentId) -> String;

    /// The rules that the ledger has for a reader.
    fn memory(&self, reader: &AgentId) -> piton_store::Result<CutContext>;

    /// Tells a session's hooks what the reader has after a cut.
    fn delivered(&self, reader: &AgentId, delivery: &Delivery) -> piton_store::Result<()>;
}
