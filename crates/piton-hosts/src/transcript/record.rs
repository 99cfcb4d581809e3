//! One line of a transcript, in terms that all hosts share.
//!
//! A hook reads long transcripts only for the user's words and the paths of calls. A record
//! therefore points into its line, and decodes, masks and hashes the rest only on request.

use std::borrow::Cow;
use std::path::Path;

use piton_core::history::{self, Entry, Role};
use piton_core::wire::{Json, Object};
use piton_guard::ToolInput;
use xxhash_rust::xxh3::xxh3_64;

use super::{Copying, UserTexts};
use crate::codex::script;
use crate::dialogue::PromptSource;
use crate::{Host, Micros, ToolArguments};

/// Archived in place of a summary that the provider encrypted.
const OPAQUE_SUMMARY: &str = "(The provider compacted the history. Its summary cannot be read.)";

/// Where and when a record was written.
#[derive(Debug, Default)]
pub struct RecordHeader {
    /// The session, if the line names it. Otherwise it is that of the last line that did.
    pub session: Option<String>,
    /// The subagent, if the line names one. Read it through [`RecordHeader::subagent_or`].
    pub subagent: Option<String>,
    /// The session that a fork copied this line from.
    pub parent: Option<String>,
    /// The agent's working directory.
    pub folder: Option<String>,
    /// The git branch that is checked out there.
    pub branch: Option<String>,
    pub time: Option<Micros>,
    /// A hash of the line's id, which stays the same when a host writes the line again.
    pub id: Option<u64>,
    /// True for a message or the start of a session, which show that the file is a transcript.
    pub is_message: bool,
    /// True if other lines may hold the same calls and results, under any id. Each counts once.
    pub repeats_calls: bool,
    /// True for a message that a compaction kept and wrote again. It is set by a
    /// [`RecordSequence`](super::RecordSequence), from `copying`.
    pub is_copy: bool,
    pub(crate) copying: Option<Copying>,
    /// Fills in what only the place of the file tells.
    pub(crate) complete_from_path: Option<fn(&mut Self, &Path)>,
}

impl RecordHeader {
    /// The subagent whose line this is. Some hosts name it on every line, and others only with the
    /// session, in the file's first message. `of_file` is the subagent of that message.
    pub fn subagent_or<'a>(&'a self, of_file: Option<&'a str>) -> Option<&'a str> {
        match (&self.subagent, &self.session) {
            (Some(subagent), _) => Some(subagent),
            (None, Some(_)) => None,
            (None, None) => of_file,
        }
    }
}

/// What one line says.
pub struct TranscriptRecord<'a> {
    pub header: RecordHeader,
    /// `None` for a plain message or a line that no host knows.
    pub(crate) host: Option<&'static dyn Host>,
    /// What the user said. In a subagent's record these are the main agent's words.
    pub(crate) prompt: Option<TypedPrompt>,
    /// The results of tool calls. A `prompt` beside them is the user's comment on the call.
    pub(crate) results: Vec<RecordedResult<'a>>,
    /// A job of the host's scheduler that is about to run.
    pub(crate) scheduled_job: Option<Json<'a>>,
    /// What the archive keeps. Empty for a line that only repeats others or keeps count.
    pub(crate) parts: Vec<RecordPart<'a>>,
    /// True for a message of the model.
    pub(crate) is_reply: bool,
    /// True if the agent finished its turn here.
    pub(crate) ends_turn: bool,
    /// True if the user stopped the agent here.
    pub(crate) is_interruption: bool,
    /// True if the last message was a summary, even if it looked like a prompt.
    pub(crate) follows_summary: bool,
    /// The input tokens of the latest request, on a line that says more than that.
    pub(crate) context_size: Option<u64>,
    pub(crate) line: &'a Object<'a>,
    /// Reads the tool calls from `line`.
    pub(crate) read_calls: fn(&'a Object<'a>) -> Vec<RecordedCall<'a>>,
    /// Reads what `line` tells about the context window.
    pub(crate) read_context_change: fn(&'a Object<'a>) -> Option<ContextChange>,
}

/// Words that a person typed.
pub(crate) struct TypedPrompt {
    pub text: String,
    /// The host's id for the turn.
    pub turn: Option<String>,
    /// True if it was typed while the agent worked, and so belongs to the running turn.
    pub is_queued: bool,
    pub source: PromptSource,
}

impl TypedPrompt {
    /// A prompt about which the transcript says nothing more.
    pub fn new(text: String) -> Self {
        Self { text, turn: None, is_queued: false, source: PromptSource::Unknown }
    }
}

/// How a tool call ended.
pub(crate) struct RecordedResult<'a> {
    /// The host's id for the call.
    pub call: String,
    /// What the tool returned to the host.
    pub response: Json<'a>,
    /// What the model was told.
    pub content: Json<'a>,
    pub is_error: bool,
    /// True if the user or the host did not let it run.
    pub is_refused: bool,
}

/// A piece of a record that becomes archive entries.
pub(crate) enum RecordPart<'a> {
    /// A message in any API's form, which gives an entry for each block. A text that is neither
    /// the model's nor among `user_texts` gets the role `other_role`.
    Message { message: Cow<'a, Object<'a>>, user_texts: UserTexts, other_role: Role },
    /// One entry: a string's text, or any other value as JSON.
    Value(Role, Json<'a>),
    /// A record of the host's own state, which a search leaves out by default.
    Bookkeeping(Json<'a>),
    /// A file's text that the host gave to the model.
    File { path: String, text: Json<'a> },
    /// A call that is in no message. `arguments` is an object.
    Call { id: &'a str, tool: &'a str, arguments: Json<'a> },
    /// The result of the call with this id.
    Result { id: &'a str, content: Json<'a>, is_error: bool },
    /// Words of the user that the other parts hold only inside a longer text.
    EmbeddedPrompt(String),
    /// A compaction whose summary cannot be read.
    OpaqueSummary,
}

/// What a line tells about the context window.
pub(crate) enum ContextChange {
    /// The latest request had this many input tokens.
    Size(u64),
    /// A compaction whose summary follows on a later line.
    Boundary {
        trigger: Option<String>,
        tokens_before: Option<u64>,
        /// The [`RecordHeader::id`] of each message that stays as it was.
        kept_ids: Vec<u64>,
    },
    /// The summary for the last boundary, without the host's own words around it.
    Summary(String),
    /// A compaction starts in the background. Whatever the agent is told from here on outlasts it.
    Began,
    /// The end of such a compaction.
    Finished {
        trigger: Option<String>,
        tokens_before: Option<u64>,
        summary: String,
        /// The user's latest prompts stay as they were, up to this many bytes in all.
        kept_prompts_len: usize,
    },
    /// A whole compaction, which keeps the messages from the one with this [`RecordHeader::id`] on.
    KeptFrom { summary: Option<String>, first_kept: Option<u64> },
    /// A whole compaction on one line.
    Compacted {
        /// `None` if the provider encrypted it.
        summary: Option<String>,
        /// The text of each message that stays as it was.
        kept_texts: Vec<String>,
    },
}

/// The model's use of a tool.
pub struct RecordedCall<'a> {
    pub tool: String,
    /// The host's id for the call. It may be empty.
    pub id: String,
    /// The folder that it ran in, if the line says. It may be relative to the session's folder.
    pub folder: Option<String>,
    /// A JSON object.
    pub(crate) arguments: Cow<'a, [u8]>,
}

impl<'a> TranscriptRecord<'a> {
    /// A record that says nothing yet, with the time in the line's `timestamp`.
    pub(crate) fn new(line: &'a Object<'a>) -> Self {
        let time = line.word("timestamp").parse::<jiff::Timestamp>().ok();
        Self {
            header: RecordHeader { time: time.map(|it| it.as_microsecond()), ..Default::default() },
            host: None,
            prompt: None,
            results: Vec::new(),
            scheduled_job: None,
            parts: Vec::new(),
            is_reply: false,
            ends_turn: false,
            is_interruption: false,
            follows_summary: false,
            context_size: None,
            line,
            read_calls: |_| Vec::new(),
            read_context_change: |_| None,
        }
    }

    /// Has the archive keep the whole line as JSON, because its form is not known.
    pub(crate) fn keep_whole(&mut self) {
        self.parts.push(RecordPart::Value(Role::Record, self.line.whole));
    }

    /// Has the archive keep the whole line, as bookkeeping.
    pub(crate) fn keep_as_bookkeeping(&mut self) {
        self.parts.push(RecordPart::Bookkeeping(self.line.whole));
    }

    /// Adds a message, or keeps the whole line if `message` is empty or not an object.
    pub(crate) fn add_message(
        &mut self,
        message: Cow<'a, Object<'a>>,
        user_texts: UserTexts,
        other_role: Role,
    ) {
        if message.is_empty() {
            return self.keep_whole();
        }
        self.header.is_message = true;
        self.parts.push(RecordPart::Message { message, user_texts, other_role });
    }

    /// The entries for the archive, masked but not yet numbered.
    pub fn entries(&self) -> Vec<Entry> {
        let mut entries = Vec::new();
        for part in &self.parts {
            match part {
                RecordPart::Message { message, user_texts, other_role } => {
                    let role_of = |text: &str| {
                        if user_texts.contains(text) { Role::User } else { *other_role }
                    };
                    match history::of_message(message, &role_of) {
                        Some(blocks) if !blocks.is_empty() || has_known_form(message) => {
                            entries.extend(blocks);
                        }
                        _ => entries.push(Entry::new(Role::Record, self.line.whole.text())),
                    }
                }
                RecordPart::Value(role, value) => entries.push(Entry::new(*role, value.text())),
                RecordPart::Bookkeeping(value) => {
                    let entry = Entry::new(Role::Record, value.text());
                    entries.push(Entry { is_bookkeeping: true, ..entry });
                }
                RecordPart::File { path, text } => {
                    entries.push(history::of_file(path, text.text()))
                }
                RecordPart::Call { id, tool, arguments } => {
                    entries.push(history::of_call(id, tool, *arguments));
                }
                RecordPart::Result { id, content, is_error } => {
                    entries.push(history::of_result(id, *content, *is_error));
                }
                RecordPart::EmbeddedPrompt(words) => entries.push(Entry::embedded_prompt(words)),
                RecordPart::OpaqueSummary => {
                    entries.push(Entry::new(Role::Summary, OPAQUE_SUMMARY.to_owned()));
                }
            }
        }
        entries
    }

    pub(crate) fn calls(&self) -> Vec<RecordedCall<'a>> {
        (self.read_calls)(self.line)
    }

    pub(crate) fn context_change(&self) -> Option<ContextChange> {
        (self.read_context_change)(self.line)
    }

    /// The text of the record's message, without its calls and results.
    pub(crate) fn message_text(&self) -> Option<String> {
        let texts = self.parts.iter().filter_map(|part| match part {
            RecordPart::Message { message, .. } => Some(text_of(message)),
            RecordPart::Value(Role::User | Role::Assistant, text) => text.string(),
            _ => None,
        });
        texts.reduce(|all, next| all + "\n" + &next)
    }
}

impl RecordedCall<'_> {
    /// The call in an archive entry, whose text is a JSON object or else a script.
    pub fn archived(tool: &str, text: String) -> Self {
        let is_object = text.trim_start().starts_with('{');
        let json = if is_object { text } else { serde_json::json!({"command": text}).to_string() };
        let arguments = Cow::Owned(json.into_bytes());
        Self { tool: tool.to_owned(), id: String::new(), folder: None, arguments }
    }

    /// The commands and patches in an archive entry, if it is a script that calls other tools.
    pub fn in_archived_script(tool: &str, text: &str) -> Vec<Self> {
        if tool == script::TOOL { script::calls_in(text) } else { Vec::new() }
    }

    /// The files and folders that the arguments name.
    pub fn paths(&self) -> Vec<String> {
        self.parsed_arguments().named_paths()
    }

    /// What the call does, for the guard.
    pub fn input(&self) -> ToolInput {
        let mut input = self.parsed_arguments().input(&self.tool);
        // The call is replayed in that folder already.
        if let (ToolInput::ShellIn { folder, .. }, Some(_)) = (&mut input, &self.folder) {
            folder.clear();
        }
        input
    }

    fn parsed_arguments(&self) -> ToolArguments<'_> {
        ToolArguments::parse(&self.arguments)
    }
}

/// True if a message that gives no entries is simply empty, and not of some unknown form.
fn has_known_form(message: &Object<'_>) -> bool {
    !message.get("role").is_empty() || !message.get("type").is_empty()
}

/// The value for [`RecordHeader::id`]. The archive stores it, so it must not change.
pub(crate) fn id_hash(id: Json<'_>) -> Option<u64> {
    id.literal().map(xxh3_64)
}

/// The texts in a message's `content`, which is a string or a list of blocks.
pub(crate) fn texts_of(message: &Object<'_>) -> Vec<String> {
    let blocks = message.blocks("content").iter().map(|block| block.get("text"));
    [message.get("content")].into_iter().chain(blocks).filter_map(Json::string).collect()
}

/// The texts in a message's `content`, joined by line ends.
pub(crate) fn text_of(message: &Object<'_>) -> String {
    texts_of(message).join("\n")
}
