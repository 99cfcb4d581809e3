//! The interface that every host implements.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::UserEnvironment;
use crate::hook::{HookProtocol, JsonFields};
use crate::routing::{Invocation, Routing};
use crate::rule_files::{Loading, RuleFile, RuleFileLayout};
use crate::settings::HostSettings;
use crate::transcript::TranscriptFormat;

/// A program that runs a coding agent.
pub trait Host: Sync + 'static {
    fn profile(&self) -> &'static HostProfile;

    /// The folder of the user's own settings for this host, such as `~/.claude`.
    fn user_dir(&self, env: &UserEnvironment) -> Option<PathBuf>;

    /// How Piton is added to the host's settings, checked there and taken out again.
    fn settings(&self) -> &dyn HostSettings;

    /// The format of its hook events and replies. `None` if it runs no hooks.
    fn hook_protocol(&self) -> Option<&dyn HookProtocol> {
        None
    }

    /// True if an event shows that this host sent it. Only asked when the hook's command names no
    /// host.
    fn is_sender_of(&self, _event: &JsonFields<'_>) -> bool {
        false
    }

    /// True if the host is set to hand its compactions in a worktree over to Piton.
    fn hands_over_compaction(&self, _env: &UserEnvironment, _worktree: &Path) -> bool {
        false
    }

    /// True if its own settings run Piton at this event, so that a borrowed hook must do nothing.
    fn has_own_hook(&self, _event_name: &str, _env: &UserEnvironment) -> bool {
        false
    }

    /// What it needs, beside the base URL variables, to go through the proxy. The error says why it
    /// cannot, and what the user can do.
    fn route(&self, _command: &Invocation<'_>) -> Result<Routing, String> {
        Ok(Routing::default())
    }

    /// What it loses when the base URL variables are set, or why it ignores them.
    fn base_url_caveat(&self, _env: &UserEnvironment) -> Option<String> {
        None
    }

    /// Whether a rule file is written for this host, and when the host itself gives it to the
    /// agent. Piton sends only what the host does not.
    fn loading(&self, _file: &RuleFile<'_>) -> Loading {
        Loading::Foreign
    }

    /// The most bytes that it loads of a rule file; see [`Loading::CutShort`].
    fn max_rule_file_len(&self) -> u64 {
        u64::MAX
    }

    /// True if every call of `tool` makes the host load the rule files for the call's path.
    fn loads_rule_files_at(&self, _tool: &str) -> bool {
        false
    }
}

/// The fixed facts about a host.
pub struct HostProfile {
    /// The value of `--agent`. It is stored in the ledger and in hook commands, so it never changes.
    pub id: &'static str,
    /// Other values that `--agent` accepts.
    pub aliases: &'static [&'static str],
    /// The name in messages.
    pub name: &'static str,
    /// The names of its programs, by which it is found on the `PATH`.
    pub programs: &'static [&'static str],
    pub capabilities: Capabilities,
    /// The rule files that are named for this host.
    pub rule_files: RuleFileLayout,
    /// Where its transcripts are and how to read them. `None` if Piton cannot.
    pub transcripts: Option<&'static TranscriptFormat>,
    /// The variable in which hooks and MCP servers get the folder that the host was started in.
    pub launch_dir_variable: Option<&'static str>,
}

/// How a host runs hooks, and what it does with their replies.
#[derive(Clone, Copy)]
pub struct Capabilities {
    /// The most context that it passes on to the agent from one hook.
    pub budget: usize,
    /// True if the budget is in UTF-8 bytes, and false if it is in UTF-16 units.
    pub counts_bytes: bool,
    /// True if a hook's settings can lift the budget. If not, a long brief takes several hooks.
    pub can_lift_budget: bool,
    /// True if it can ask the user about a call. If not, Piton denies such a call.
    pub can_ask_user: bool,
    /// True if a resumed session still has its last brief, so that another would repeat it.
    pub keeps_brief_on_resume: bool,
    /// True if it gives the agent an approved plan again after a compaction.
    pub restores_plan: bool,
    /// True if a start or a compaction may have no event that can carry a brief. Piton then watches
    /// the transcript for compactions, and sends the brief with the next prompt, call or result.
    pub is_briefed_late: bool,
    /// True if it has [`HookEvent::UnbriefedRequest`](crate::hook::HookEvent::UnbriefedRequest). A
    /// late brief can then wait for the next prompt.
    pub reports_unbriefed_requests: bool,
    /// False if a reply to a call can only stop it. What the agent is to be told then waits for the
    /// call's result.
    pub takes_context_with_call: bool,
    /// True if a short first turn can end before the transcript's file is created.
    pub creates_transcript_late: bool,
    /// True if it also runs the hooks in Claude Code's settings.
    pub borrows_hooks: bool,
}

impl Capabilities {
    /// What is assumed of a host that says no more.
    pub const LEAST: Self = Self {
        budget: 10_000,
        counts_bytes: true,
        can_lift_budget: false,
        can_ask_user: false,
        keeps_brief_on_resume: false,
        restores_plan: false,
        is_briefed_late: false,
        reports_unbriefed_requests: false,
        takes_context_with_call: true,
        creates_transcript_late: false,
        borrows_hooks: false,
    };
}

impl dyn Host {
    pub fn id(&self) -> &'static str {
        self.profile().id
    }

    pub fn name(&self) -> &'static str {
        self.profile().name
    }

    pub fn capabilities(&self) -> Capabilities {
        self.profile().capabilities
    }

    pub fn has_hooks(&self) -> bool {
        self.hook_protocol().is_some()
    }

    pub fn has_transcripts(&self) -> bool {
        self.profile().transcripts.is_some()
    }

    /// The folder that the host was started in, if the host started this process and says so.
    pub fn launch_dir(&self, env: &UserEnvironment) -> Option<PathBuf> {
        let folder = env.folder(self.profile().launch_dir_variable?)?;
        Some(dunce::canonicalize(&folder).unwrap_or(folder))
    }
}

impl PartialEq for dyn Host {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl fmt::Debug for dyn Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.id())
    }
}
