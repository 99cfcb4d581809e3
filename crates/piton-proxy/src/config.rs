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
    /// The instance's name. Empty for the default instance.
    pub name: String,
    /// The address to listen on.
    pub host: String,
    /// The port to listen on. 0 picks a free one.
    pub port: u16,
    pub anthropic: Upstream,
    pub openai: Upstream,
    pub cut: CutSettings,
    /// True if the user set `cut.threshold`. Otherwise each request's model decides the threshold.
    pub is_threshold_set: bool,
    /// Whether to plan and report, but forward the original.
    pub shadow: bool,
    /// Whether to refuse a request that stays over the threshold.
    pub strict: bool,
    /// A folder in which to save a copy of each request.
    pub debug_dir: Option<PathBuf>,
    /// The maximum number of histories cached in memory.
    pub store_max_entries: usize,
    /// The maximum size of the cached histories, in bytes.
    pub store_max_bytes: usize,
    /// The bearer token for the proxy's own routes. Without one, they work only on loopback.
    pub token: Option<String>,
    /// The data folder.
    pub data_dir: PathBuf,
    /// All settings by their flags' names, for the status route to show.
    pub shown: serde_json::Map<String, serde_json::Value>,
}

/// One context window, as its client names it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AgentId {
    /// The session, if it has a name.
    pub session: Option<String>,
    /// The subagent's id, or empty for the main agent.
    pub agent: String,
    /// The folder that the request says the agent works in. It may not exist here.
    pub folder: Option<String>,
}

impl AgentId {
    /// The session's name in the archive.
    pub(crate) fn name_for(&self, request: &Request<Bytes>) -> String {
        self.session.clone().unwrap_or_else(|| history::name_of(request, self.folder.as_deref()))
    }
}

/// The severity of a log line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LogLevel {
    /// Every request.
    Detail,
    /// A cut.
    News,
    /// Something that the user should hear of, and that is no fault.
    Notice,
    /// A fault, or a rule that did not fit.
    Warning,
}

/// The proxy's interface to the log and to the user's rules. Its methods may block.
pub trait Backend: Send + Sync {
    /// Writes a line to the log.
    fn log(&self, level: LogLevel, line: &str);

    /// The database shared with other replicas, if there is one.
    fn fleet(&self) -> Option<&dyn Fleet>;

    /// Whether the program's file has been replaced since it started.
    fn is_outdated(&self) -> bool;

    /// A number that changes when the saved rules may have.
    fn revision(&self) -> piton_store::Result<i64>;

    /// True if hooks also run for the agent's session, and so deliver its rules between cuts.
    fn is_hooked(&self, agent_id: &AgentId) -> piton_store::Result<bool>;

    /// The project that an agent's history belongs to.
    fn project(&self, agent_id: &AgentId) -> String;

    /// The rules that the ledger has for an agent.
    fn memory(&self, agent_id: &AgentId) -> piton_store::Result<CutContext>;

    /// Records what a cut has delivered to an agent, for its session's hooks to read.
    fn delivered(&self, agent_id: &AgentId, delivery: &Delivery) -> piton_store::Result<()>;
}
