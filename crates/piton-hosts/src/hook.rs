//! Hook events and replies, in a form that is the same for every host.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use piton_core::cut::Replacement;
use piton_guard::{ToolInput, Verdict};
use serde_json::Value;

use crate::claude::ClaudeCode;
use crate::compaction::HostHistory;
use crate::dialogue::{DialogueEvent, Prompt};
pub use crate::json_fields::JsonFields;
use crate::{BriefRoom, HOSTS, Host, UserEnvironment, default_host};

/// Translates between a host's JSON and the types of this module.
pub trait HookProtocol: Sync {
    /// Returns `None` for a known event that Piton has no use for. Unknown fields are ignored, so
    /// that a newer host does no harm.
    fn parse(&self, event: &JsonFields<'_>, env: &UserEnvironment) -> Result<Option<HookInput>>;

    /// The JSON to print, if there is anything to say. `input` is `None` if it could not be parsed.
    fn render(&self, input: Option<&HookInput>, reply: HookReply) -> Option<Value>;

    /// Plays a short session in `folder` for `piton doctor`, and fails unless a rule outlasts a
    /// compaction and stops a call. `send` runs the installed hook on an event and returns its reply.
    fn run_trial(&self, folder: &Path, send: &mut dyn FnMut(&Value) -> Result<Value>)
    -> Result<()>;
}

/// One event, and the session that it belongs to.
pub struct HookInput {
    pub event: HookEvent,
    /// What the event adds to the dialogue, apart from a prompt or the end of a turn.
    pub dialogue: Vec<DialogueEvent>,
    /// The host's own name for the event.
    pub event_name: String,
    /// The host's id for the session.
    pub session: String,
    pub cwd: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
    /// A subagent's id; empty for the main agent.
    pub agent_id: String,
    /// False for a subagent that the host gives none of the project's rule files.
    pub has_host_files: bool,
}

pub enum HookEvent {
    /// A context starts, or starts again after a compaction.
    Start(StartKind),
    /// The same, at an event whose reply the agent does not get. The brief follows at a later event;
    /// see [`Capabilities::is_briefed_late`](crate::Capabilities::is_briefed_late).
    SilentStart(StartKind),
    /// The host is about to send a history that has no brief. The reply is the whole brief for this
    /// request alone, so it does not count as given.
    UnbriefedRequest {
        /// The text that the reply has to repeat before the brief.
        first_message: String,
    },
    /// The host is about to compact this history, and takes a replacement for it.
    Compact(Box<HostHistory>),
    /// The host is about to compact by itself, whatever Piton has answered.
    OwnCompaction,
    /// A plugin puts this brief into every request. If it has words that were since lifted or
    /// forgotten, the reply is a whole brief to take its place, which may be empty.
    BriefHeld { text: String },
    /// The session so far, from a host that keeps it in no file, as the lines of a transcript.
    History { transcript: String },
    Prompt {
        prompt: Prompt,
        /// True if a broken character in it was replaced.
        was_repaired: bool,
    },
    ToolCall {
        tool: String,
        input: ToolInput,
        /// What the agent says that the call is for, or empty.
        purpose: String,
        /// What the subagent is asked, if the call starts one.
        subagent_prompt: Option<String>,
        /// The host's id for the call, or empty.
        id: String,
        /// True if the call waits for the user to answer it.
        is_awaited: bool,
    },
    /// The host is about to run a command that is written in a skill, with no turn of the agent's.
    SkillCommand { tool: String, input: ToolInput },
    /// A call has ended. Its result may be part of the dialogue.
    ToolResult,
    /// The host asks the user whether a call may run. No event tells of the answer.
    PermissionAsked,
    /// A command has ended with an error, or was interrupted.
    CallFailed {
        /// The host's id for the call.
        id: String,
    },
    TurnEnd {
        /// The agent's last message, if the event has it.
        reply: Option<String>,
        /// True if a hook has held this turn already.
        is_repeat: bool,
        /// True if a subagent works in the background, and will wake the agent again.
        has_work_running: bool,
    },
    /// The host loaded a rule file for a path that the agent opened.
    FileLoaded { path: PathBuf },
    /// At its start the host loaded a file of this name, which only some of its versions do.
    FileReported { name: &'static str },
}

/// How a call ended, if it did not succeed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallEnd {
    /// It ran, and its exit code was not 0.
    Failed,
    /// The user or the host refused it.
    NotRun,
}

impl CallEnd {
    /// How Claude Code starts the result of a call that the user refused.
    pub(crate) const REFUSED: &str = "The user doesn't want to proceed";

    /// What the start of a call's result says about its end, in Claude Code's words.
    pub fn of_result(text: &str) -> Option<Self> {
        const NOT_RUN: [&str; 5] = [
            CallEnd::REFUSED,
            "<tool_use_error>",
            "Claude requested permissions",
            "Permission to use",
            "Permission for this",
        ];
        let text = text.trim_start_matches("Error: ");
        if text.starts_with("Exit code ") {
            Some(Self::Failed)
        } else {
            NOT_RUN.iter().any(|start| text.starts_with(start)).then_some(Self::NotRun)
        }
    }
}

impl HookEvent {
    /// For the log.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Start(_) | Self::SilentStart(_) => "start",
            Self::Compact(_) | Self::OwnCompaction => "compact",
            Self::BriefHeld { .. } => "brief-held",
            Self::History { .. } => "history",
            Self::UnbriefedRequest { .. } => "model-request",
            Self::Prompt { .. } => "prompt",
            Self::ToolCall { .. } => "tool-call",
            Self::SkillCommand { .. } => "skill-command",
            Self::PermissionAsked => "permission-asked",
            Self::ToolResult => "tool-result",
            Self::CallFailed { .. } => "call-failed",
            Self::TurnEnd { .. } => "turn-end",
            Self::FileLoaded { .. } | Self::FileReported { .. } => "file-loaded",
        }
    }
}

/// How an event relates to its session's life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StartKind {
    /// A new conversation begins.
    Fresh,
    /// A conversation begins by discarding the last one.
    Cleared,
    /// An earlier conversation goes on in a new process.
    Resumed,
    /// Any event within a conversation.
    Ongoing,
}

/// The agent that an event concerns.
#[derive(Clone, Copy, Debug)]
pub struct Agent<'a> {
    /// A subagent's id; empty for the main agent.
    pub id: &'a str,
    /// `None` if the event does not show its host. The session's stored host is used then.
    pub host: Option<&'static dyn Host>,
    /// False for a subagent that the host gives none of the project's rule files.
    pub has_host_files: bool,
    /// `None` outside a hook. The room is then read from the host's settings.
    pub room: Option<BriefRoom>,
}

impl Agent<'_> {
    /// The main agent of a session, on whichever host that has.
    pub const MAIN: Self = Self { id: "", host: None, has_host_files: true, room: None };

    /// The main agent of a replayed session, with the room that `piton init` gives the default host.
    pub fn as_wired_by_init(rules_max_chars: usize) -> Self {
        Self { room: Some(BriefRoom::for_rules(rules_max_chars, default_host())), ..Self::MAIN }
    }
}

#[derive(Default)]
pub struct HookReply {
    /// Text to add to the agent's context.
    pub context: Option<String>,
    /// Stops a tool call, asks about it or holds the end of a turn, with the reason. No reply ever allows a call.
    pub decision: Option<(Verdict, String)>,
    /// The answer to [`HookEvent::Compact`]. Without one the host compacts by itself.
    pub replacement: Option<Replacement>,
    /// Text for the user alone.
    pub message: Option<String>,
}

/// One run of `piton hook`: reads the event, and writes the reply in the format of its sender.
pub struct HookExchange {
    host: Option<&'static dyn Host>,
    room: BriefRoom,
    input: Option<HookInput>,
}

impl HookExchange {
    /// `host` is the one that the hook's command names, if it names one.
    pub fn new(host: Option<&'static dyn Host>, room: BriefRoom) -> Self {
        Self { host, room, input: None }
    }

    /// Returns `None` for an event that Piton has no use for.
    pub fn read(
        &mut self,
        json: &str,
        env: &UserEnvironment,
    ) -> Result<Option<(&HookInput, Agent<'_>)>> {
        let json = json.trim_start_matches('\u{feff}');
        ensure!(!json.trim().is_empty(), "the hook got no event on standard input");
        let event = JsonFields::parse(json).map_err(|error| {
            // The parser's own message may quote the input.
            let (line, column) = (error.line(), error.column());
            anyhow!("the hook's input is not a valid JSON event (line {line}, column {column})")
        })?;
        let is_lent = self.host.is_some_and(|named| named.id() == ClaudeCode.profile().id);
        let may_send =
            |host: &dyn Host| self.host.is_none() || (is_lent && host.capabilities().borrows_hooks);
        let sender =
            HOSTS.iter().copied().find(|&host| may_send(host) && host.is_sender_of(&event));
        let borrower = sender.filter(|_| self.host.is_some());
        self.host = sender.or(self.host);
        let Some(protocol) = self.protocol() else { return Ok(None) };
        self.input = protocol.parse(&event, env)?;
        if let Some(borrower) = borrower {
            // The parts that the command speaks of were measured for the other host.
            self.room = BriefRoom::OneReply;
            self.input.take_if(|input| borrower.has_own_hook(&input.event_name, env));
        }
        Ok(self.input.as_ref().map(|input| {
            let (has_host_files, room) = (input.has_host_files, Some(self.room));
            (input, Agent { id: &input.agent_id, host: self.host, has_host_files, room })
        }))
    }

    pub fn render(&self, reply: HookReply) -> Option<Value> {
        self.protocol()?.render(self.input.as_ref(), reply)
    }

    fn protocol(&self) -> Option<&'static dyn HookProtocol> {
        self.host.unwrap_or_else(default_host).hook_protocol()
    }
}
