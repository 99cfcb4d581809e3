//! The lines of Claude Code's transcripts and Codex's rollouts, and files of plain messages.

use xxhash_rust::xxh3::xxh3_64;

use super::entries::of_message;
use super::{Entry, Role};
use crate::wire::{Dialect, Json, Object, Request};

/// Records that only repeat messages or keep count. Any other is kept.
const CLAUDE_BOOKKEEPING: &[&str] = &[
    "file-history-snapshot", "last-prompt", "permission-mode", "progress", "queue-operation",
    "tools-used",
];
const CODEX_BOOKKEEPING: &[&str] = &[
    "agent_message", "agent_reasoning", "context_compacted", "exec_command_begin",
    "exec_command_end", "item_completed", "item_started", "patch_apply_begin", "patch_apply_end",
    "task_complete", "task_started", "token_count", "token_usage_record", "turn_context",
    "user_message", "web_search_end",
];
const OPAQUE_SUMMARY: &str = "(The provider compacted the history. Its summary cannot be read.)";

/// One line of a transcript.
#[derive(Debug, Default)]
pub struct Line {
    /// The session, if the line names it. If not, it is that of the last line that did.
    pub session: Option<String>,
    /// The subagent, if the line is a subagent's.
    pub agent: Option<String>,
    /// The folder that the agent was in.
    pub folder: Option<String>,
    /// In RFC 3339.
    pub time: Option<String>,
    /// A hash of its own id.
    pub id: Option<u64>,
    /// Not yet numbered.
    pub entries: Vec<Entry>,
    /// Whether it is a message of a known form.
    pub is_message: bool,
}

impl Line {
    /// `None` unless it is one JSON object.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let record = Object::parse(bytes).filter(|it| {
            it.whole.bytes.starts_with(b"{") && it.whole.bytes.len() == bytes.trim_ascii().len()
        })?;
        let mut line = Self {
            session: record.get("sessionId").string(),
            folder: record.get("cwd").string(),
            time: record.get("timestamp").string(),
            id: record.get("uuid").literal().map(xxh3_64),
            ..Self::default()
        };
        let is_read = match record.word("type") {
            _ if !record.get("payload").is_empty() => line.read_codex(&record),
            _ if !record.word("role").is_empty() => line.take(record.whole),
            kind => line.read_claude(kind, &record),
        };
        if !is_read {
            line.entries.push(Entry::new(Role::Record, record.whole.text()));
        }
        Some(line)
    }

    /// A line that is no JSON, kept as it is.
    pub fn damaged(bytes: &[u8]) -> Self {
        let entries = vec![Entry::new(
            Role::Record,
            String::from_utf8_lossy(bytes.trim_ascii()).into_owned(),
        )];
        Self { entries, ..Self::default() }
    }

    fn take(&mut self, message: Json<'_>) -> bool {
        let entries = of_message(message.bytes);
        self.is_message = entries.is_some();
        self.entries = entries.unwrap_or_default();
        self.is_message
    }

    fn read_claude(&mut self, kind: &str, record: &Object<'_>) -> bool {
        let is_set = |flag: &str| record.get(flag).bytes == b"true";
        if is_set("isSidechain") {
            self.agent = record.get("agentId").string().or(Some("subagent".into()));
        }
        match kind {
            "user" | "assistant" => {
                let is_read = self.take(record.get("message"));
                for entry in self.entries.iter_mut().filter(|entry| entry.role == Role::User) {
                    entry.role = match () {
                        () if is_set("isCompactSummary") => Role::Summary,
                        () if is_set("isMeta") => Role::System,
                        () => Role::User,
                    };
                }
                is_read
                    && (!self.entries.is_empty()
                        || record.get("message").object().field("role").is_some())
            }
            // Older versions keep a subagent's messages in its parent's file.
            "progress" if record.get("data").object().word("type") == "agent_progress" => {
                let data = record.get("data").object();
                let inner = data.get("message").object();
                self.agent = data.get("agentId").string().or(Some("subagent".into()));
                self.id = inner.get("uuid").literal().map(xxh3_64).or(self.id);
                self.take(inner.get("message"))
            }
            "attachment" => {
                let attachment = record.get("attachment").object();
                let prompt = attachment
                    .get("prompt")
                    .string()
                    .filter(|_| attachment.word("type") == "queued_command");
                let entry = match prompt {
                    Some(prompt) if crate::wire::prompt_in(&prompt).is_some() => {
                        Entry::new(Role::User, prompt)
                    }
                    Some(notice) => Entry::new(Role::System, notice),
                    None if attachment.fields.is_empty() => return false,
                    None => Entry::new(Role::Record, attachment.whole.text()),
                };
                self.entries.push(entry);
                true
            }
            "system" => matches!(record.word("subtype"), "stop_hook_summary" | "turn_duration"),
            kind => CLAUDE_BOOKKEEPING.contains(&kind) || kind.starts_with("api-request"),
        }
    }

    fn read_codex(&mut self, record: &Object<'_>) -> bool {
        if record.word("type") == "response_item" {
            return self.take(record.get("payload"));
        }
        let payload = record.get("payload").object();
        match record.word("type") {
            "session_meta" => {
                let thread = payload.get("id").string();
                let parent = ["session_id", "parent_thread_id"]
                    .iter()
                    .filter_map(|key| payload.get(key).string());
                self.session = parent
                    .into_iter()
                    .find(|parent| Some(parent) != thread.as_ref())
                    .or(thread.clone());
                self.agent = thread.filter(|thread| Some(thread) != self.session.as_ref());
                (self.folder, self.is_message) = (payload.get("cwd").string(), true);
                let instructions = payload.get("base_instructions").object().get("text").string();
                self.entries.extend(instructions.map(|text| Entry::new(Role::System, text)));
                true
            }
            "compacted" => {
                let summary = payload.get("message").string().filter(|text| !text.is_empty());
                self.entries.push(Entry::new(
                    Role::Summary,
                    summary.unwrap_or_else(|| OPAQUE_SUMMARY.into()),
                ));
                true
            }
            "event_msg" => CODEX_BOOKKEEPING.contains(&payload.word("type")),
            kind => CODEX_BOOKKEEPING.contains(&kind),
        }
    }
}

/// The history in a JSON document: a list of messages, or an object that holds one.
pub fn request_in(document: &[u8]) -> Option<Request<Vec<u8>>> {
    let whole =
        Object::parse(document).filter(|it| it.whole.bytes.len() == document.trim_ascii().len())?;
    let lists =
        ["messages", "history", "input"].map(|key| whole.get(key)).into_iter().chain([whole.whole]);
    let list = lists.into_iter().find(|list| list.bytes.starts_with(b"["))?;
    let request =
        Request::read([b"{\"input\":", list.bytes, b"}"].concat(), Dialect::Responses, |_| None)?;
    request
        .messages()
        .iter()
        .any(|message| message.role != crate::wire::MessageRole::Other)
        .then_some(request)
}
