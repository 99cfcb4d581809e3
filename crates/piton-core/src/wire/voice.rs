//! Who wrote a text in the `user` role: a person, the host, or a tool.

use std::ops::Range;
use std::sync::OnceLock;

use memchr::memmem;

use super::{MessageRole, Part, PartKind, Request};
use crate::own_output;
use crate::prompt;

/// Openings of a host's own text in a request, in addition to those that [`prompt::is_from_host`]
/// knows.
const HOST_OPENINGS: &[&str] = &[
    "<environment_context>",
    "<user_instructions>",
    "<turn_aborted>",
    "<subagent_notification>",
    "<user_shell_command>",
    "<skill>",
    "<environment_details>",
    "# AGENTS.md instructions for",
    "Base directory for this skill:",
    "[SUGGESTION MODE:",
    "Continue if you have next steps, or stop and ask",
    own_output::DIGEST,
];

/// How a host asks the model for a summary.
const SUMMARY_REQUESTS: &[&str] =
    &["CRITICAL: Respond with TEXT ONLY.", "You are performing a CONTEXT CHECKPOINT COMPACTION"];

/// How a host starts a history after it has summarised the last.
const SUMMARY_OPENINGS: &[&str] = &[
    "This session is being continued from a previous conversation",
    "Another language model started",
    own_output::DIGEST,
];

/// The whole text of the prompt that opencode puts before its summary.
pub(super) const SUMMARY_QUESTION: &str = "What did we do so far?";

/// How agents without tool calls label a result.
const RESULT_OPENINGS: &[&str] = &[
    "OBSERVATION:", "EXECUTION RESULT of [", "<returncode>", "<tool_response>", "<tool_result>",
    "<function_results>", "<observation>", "<output>",
];

/// The arguments by which a call says when a prompt is to be sent.
const SCHEDULE_ARGUMENTS: [&str; 2] = ["cron", "delaySeconds"];

const QUEUED_START: &str = "The user sent a new message while you were working:\n";
const QUEUED_END: &str = "\n\nThis is how Claude Code surfaces messages";

/// Who writes the messages in the `user` role after the model's first reply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum UserTurns {
    /// Detect it from the history.
    #[default]
    Auto,
    /// A person's, unless the host has marked them as its own.
    Person,
    /// Always a tool's output.
    Tool,
}

impl<B: AsRef<[u8]>> Request<B> {
    /// Whether the history starts with a host's or a provider's summary of an earlier one.
    pub fn follows_summary(&self) -> bool {
        self.messages().iter().take(self.head + 1).any(|message| message.is_checkpoint)
            || self.parts(0..self.head).any(|(index, _, part)| {
                self.opens_with(index, part, SUMMARY_OPENINGS)
                    || self.value(index, &part.value).literal() == Some(SUMMARY_QUESTION.as_bytes())
            })
    }

    /// True if the host is asking the model to summarise the history.
    pub fn asks_for_summary(&self) -> bool {
        let answer = self.messages().iter().rposition(|message| message.role == MessageRole::Model);
        self.parts(answer.map_or(0, |answer| answer + 1)..self.length()).any(|(index, _, part)| {
            match part.kind {
                PartKind::Other => {
                    self.value(index, &part.value).object().word("type") == "compaction_trigger"
                }
                _ => self.opens_with(index, part, SUMMARY_REQUESTS),
            }
        })
    }

    fn opens_with(&self, index: usize, part: &Part, openings: &[&str]) -> bool {
        let text = self.value(index, &part.value).literal().unwrap_or_default();
        part.kind == PartKind::Text
            && openings.iter().any(|opening| text.starts_with(opening.as_bytes()))
    }
}

/// What a person said in a text of the `user` role, unless it is all the host's.
pub fn prompt_in(text: &str) -> Option<&str> {
    let whole = text.trim();
    let unwrapped = whole.strip_prefix("<system-reminder>").map_or(whole, str::trim_start);
    if let Some(queued) = unwrapped.strip_prefix(QUEUED_START) {
        let ends = [QUEUED_END, "</system-reminder>"].map(|end| queued.find(end));
        return Some(&queued[..ends.into_iter().flatten().min().unwrap_or(queued.len())]);
    }
    // A file that a reminder quotes may hold the closing tag itself.
    let is_reminder =
        whole.starts_with("<system-reminder>") && whole.ends_with("</system-reminder>");
    let is_hosts = is_reminder
        || prompt::is_from_host(whole)
        || [SUMMARY_QUESTION, "Tool loaded."].contains(&whole)
        || HOST_OPENINGS.iter().chain(SUMMARY_REQUESTS).any(|opening| whole.starts_with(opening))
        || own_output::announced_lines(whole.lines().next()?)
            .is_some_and(|lines| lines == whole.lines().count());
    if is_hosts { None } else { Some(whole) }
}

/// Whether a text is a host's summary of earlier turns.
pub(crate) fn is_summary(text: &str) -> bool {
    SUMMARY_OPENINGS.iter().any(|opening| text.starts_with(opening))
}

/// Tells a person's words from host text and tool output in one history.
pub(crate) struct Voices<'a, B> {
    request: &'a Request<B>,
    setting: UserTurns,
    has_calls: bool,
    /// Whether the model writes its actions as text, and gets their results as user turns.
    acts_in_text: bool,
    /// Each prompt that the model scheduled, with its message's index. Found on first use.
    scheduled: OnceLock<Vec<(usize, String)>>,
}

impl<'a, B: AsRef<[u8]>> Voices<'a, B> {
    pub fn new(request: &'a Request<B>, setting: UserTurns) -> Self {
        /// A person's questions can get a few answers that end in code, so it takes this many, and
        /// three quarters of those sampled, to count as an agent.
        const MIN_ACTIONS: usize = 4;
        const MAX_SAMPLED: usize = 32;
        let messages = request.messages();
        let has_calls = messages.iter().any(|message| message.has(PartKind::is_call));
        let mut voices =
            Self { request, setting, has_calls, acts_in_text: false, scheduled: OnceLock::new() };
        if setting == UserTurns::Auto && !has_calls && !request.declares_tools {
            let answers =
                (0..messages.len()).filter(|&index| messages[index].role == MessageRole::Model);
            let acts: Vec<bool> =
                answers.take(MAX_SAMPLED).map(|index| voices.ends_in_action(index)).collect();
            let actions = acts.iter().filter(|&&acts| acts).count();
            // Such an agent's instructions show the form of an action.
            let shows_fence = |(index, _, part): (usize, usize, &Part)| {
                messages[index].role == MessageRole::System
                    && memmem::find(request.value(index, &part.value).bytes, b"```").is_some()
            };
            let min_actions =
                if request.parts(0..request.head).any(shows_fence) { 1 } else { MIN_ACTIONS };
            voices.acts_in_text = actions >= min_actions && actions * 4 >= acts.len() * 3;
        }
        voices
    }

    /// Whether the model works with tools, and so is an agent.
    pub fn is_agent(&self) -> bool {
        self.has_calls
            || self.acts_in_text
            || self.request.declares_tools
            || self.setting == UserTurns::Tool
    }

    /// True if a part is a tool's output that a string may replace.
    pub fn is_plain_result(&self, index: usize, part: &Part) -> bool {
        match part.kind {
            PartKind::Result { is_plain, .. } => is_plain,
            PartKind::Text => self.is_observation(index, part),
            _ => false,
        }
    }

    /// What a person said in a part, if anything.
    pub fn prompt(&self, index: usize, part: &Part) -> Option<String> {
        let is_users =
            part.kind == PartKind::Text && self.request.messages()[index].role == MessageRole::User;
        if !is_users || self.is_observation(index, part) {
            return None;
        }
        self.users_words(index, &self.request.value(index, &part.value).string()?)
            .map(str::to_owned)
    }

    /// What a person said in a text of message `index`, which has the `user` role.
    pub fn users_words<'t>(&self, index: usize, text: &'t str) -> Option<&'t str> {
        let words = prompt_in(text)?;
        let scheduled = self.scheduled.get_or_init(|| self.scheduled_prompts());
        let is_models = scheduled.iter().any(|(at, prompt)| *at < index && prompt == words);
        if is_models { None } else { Some(words) }
    }

    /// The prompts in calls that also say when to send them. They come back in the `user` role.
    fn scheduled_prompts(&self) -> Vec<(usize, String)> {
        let finder = memmem::Finder::new(b"\"prompt\"");
        let mut prompts = Vec::new();
        for (index, _, part) in self.request.parts(0..self.request.length()) {
            let arguments = self.request.value(index, &part.value);
            if !part.kind.is_call() || finder.find(arguments.bytes).is_none() {
                continue;
            }
            let arguments = arguments.object();
            if SCHEDULE_ARGUMENTS.iter().any(|name| !arguments.get(name).is_empty()) {
                prompts.push((index, arguments.get("prompt").text().trim().to_owned()));
            }
        }
        prompts
    }

    /// Whether a part is the host's own text in the `user` role, such as a command's output.
    pub fn is_hosts(&self, index: usize, part: &Part) -> bool {
        part.kind == PartKind::Text
            && self.request.messages()[index].role == MessageRole::User
            && self.prompt(index, part).is_none()
    }

    /// The user's prompts in `messages`, each with its message's index.
    pub fn prompts(&self, messages: Range<usize>) -> impl Iterator<Item = (usize, String)> {
        self.request
            .parts(messages)
            .filter_map(|(index, _, part)| Some((index, self.prompt(index, part)?)))
    }

    fn is_observation(&self, index: usize, part: &Part) -> bool {
        let messages = self.request.messages();
        if messages[index].role != MessageRole::User || index < self.request.head {
            return false;
        }
        match self.setting {
            UserTurns::Person => false,
            UserTurns::Tool => true,
            UserTurns::Auto => {
                self.request.opens_with(index, part, RESULT_OPENINGS)
                    || !self.has_calls && self.request.opens_with(index, part, &["Observation:"])
                    || self.acts_in_text && self.ends_in_action(index - 1)
            }
        }
    }

    /// True if a message of the model ends with a fenced command or a closing XML tag.
    fn ends_in_action(&self, index: usize) -> bool {
        let message = &self.request.messages()[index];
        let last = message
            .parts
            .last()
            .filter(|part| part.kind == PartKind::Text && message.role == MessageRole::Model);
        let text = last
            .and_then(|part| self.request.value(index, &part.value).string())
            .unwrap_or_default();
        let line = text.trim_end().lines().next_back().unwrap_or_default();
        let language = text
            .rsplit("```")
            .nth(1)
            .and_then(|block| block.lines().next())
            .unwrap_or_default()
            .trim();
        let is_command = language.is_empty()
            || language.contains(' ')
            || ["sh", "command", "tool", "action"].iter().any(|word| language.contains(word));
        (line.ends_with("```") && is_command) || (line.ends_with('>') && line.contains("</"))
    }
}
