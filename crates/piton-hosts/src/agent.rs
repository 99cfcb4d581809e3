//! The agent that an event concerns.

/// The program that runs an agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    ClaudeCode,
    /// It loads `AGENTS.md`, counts its budget in bytes, and runs a call that a hook asks about.
    Codex,
}

/// The agent that an event concerns.
#[derive(Clone, Copy, Debug)]
pub struct Agent<'a> {
    /// A subagent's id; empty for the main agent.
    pub id: &'a str,
    pub host: Host,
    /// Whether the host gives it the project's own instruction files.
    pub has_host_files: bool,
    /// The most that the host will pass on to it from one event, in its own units.
    pub budget: usize,
}

/// How an event relates to its session's life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    /// A new conversation begins.
    Fresh,
    /// A conversation begins by discarding the last one.
    Cleared,
    /// An earlier conversation goes on in a new process.
    Resumed,
    /// Any event within a conversation.
    Ongoing,
}
