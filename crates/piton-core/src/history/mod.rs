//! A session as a list of entries, which are the same whether they come from a transcript or
//! through the proxy.
//!
//! An entry is identified by its content and by how often that content has already occurred in its
//! session. A turn that arrives both ways is therefore one entry, and a turn that was repeated is
//! two.

mod document;
mod entries;
mod hidden;
pub mod outline;

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

pub use document::request_in;
pub use entries::{
    has_failed, name_of, of_call, of_file, of_message, of_message_at, of_request, of_result,
};
use xxhash_rust::xxh3::Xxh3;

use crate::forgotten::Secrets;
use crate::{Address, Redactor};

/// What an entry is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// A person's words.
    User,
    /// The model's text.
    Assistant,
    /// The model's reasoning.
    Thinking,
    /// A tool's input.
    Call,
    /// A tool's output.
    Result,
    /// Instructions, and the host's own notices.
    System,
    /// What a compaction put in place of the turns before it.
    Summary,
    /// Anything else, as JSON.
    Record,
    /// The list of removed parts that a digest refers to. It marks a cut, and is not part of the
    /// history.
    Index,
    /// Another text that a digest may refer to.
    Aside,
    /// What the host calls the session, or its recap of it.
    Title,
}

impl Role {
    /// Every role, in the order declared.
    pub const ALL: [Self; 11] = [
        Self::User,
        Self::Assistant,
        Self::Thinking,
        Self::Call,
        Self::Result,
        Self::System,
        Self::Summary,
        Self::Record,
        Self::Index,
        Self::Aside,
        Self::Title,
    ];

    /// The name in output and in the store.
    pub fn name(self) -> &'static str {
        [
            "user", "assistant", "thinking", "call", "result", "system", "summary", "record",
            "index", "aside", "title",
        ][self as usize]
    }

    /// The inverse of [`Role::name`].
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|role| role.name() == name)
    }

    /// True if entries with this role are searched and listed.
    pub fn is_history(self) -> bool {
        !matches!(self, Self::Index | Self::Aside)
    }
}

/// One block of a message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub role: Role,
    /// The address of the text in the archive.
    pub address: Address,
    /// The text, with secrets masked.
    pub text: String,
    /// A hash of the content, which is the same from a transcript as through the proxy.
    pub key: u64,
    /// If the text had a secret, the key under which archive format 1 filed it. It is only looked
    /// up and never stored, since it depends on the secret.
    pub unmasked_key: Option<u64>,
    /// How many earlier entries of the session have the same `key`.
    pub occurrence: u32,
    /// The tool, if the entry is a call or a result.
    pub tool: Tool,
    /// A hash of the call's id.
    pub call: u64,
    /// Whether it is a result that reports a failure.
    pub is_error: bool,
    /// Whether it is a record of the host's own state, such as a hook's run.
    pub is_bookkeeping: bool,
}

/// The tool that a call used, and the files that it named.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tool {
    /// Its name, masked.
    pub name: String,
    /// The files that the call names, masked, a line each.
    pub paths: String,
}

impl Entry {
    /// An entry that is neither a call nor a result. Masks the text.
    pub fn new(role: Role, text: String) -> Self {
        Self::of_call(role, text, 0)
    }

    /// Words of the user that a request holds only inside a longer text, such as a tool's result.
    ///
    /// The proxy makes no entry for them, so they get a key of their own. Sharing the key of a
    /// prompt with the same words would number that prompt differently on the two routes.
    pub fn embedded_prompt(words: &str) -> Self {
        const SEED: u64 = 1;
        let entry = Self::new(Role::User, words.to_owned());
        let key = key_of(entry.address, entry.role, &entry.text, SEED);
        Self { key, unmasked_key: None, ..entry }
    }

    /// Masks the text. `call` is 0 for an entry that is neither a call nor a result.
    pub(crate) fn of_call(role: Role, text: String, call: u64) -> Self {
        match Secrets.redact(&text) {
            Cow::Borrowed(_) => Self::at(Address::of(&text), role, text, call),
            Cow::Owned(masked) => Self {
                unmasked_key: Some(key_of(Address::of(&text), role, &text, call)),
                ..Self::at(Address::of(&masked), role, masked, call)
            },
        }
    }

    /// Creates an entry at a known address. `text` must be masked already.
    pub(crate) fn at(address: Address, role: Role, text: String, call: u64) -> Self {
        Self {
            key: key_of(address, role, &text, call),
            unmasked_key: None,
            role,
            address,
            text,
            occurrence: 0,
            tool: Tool::default(),
            call,
            is_error: false,
            is_bookkeeping: false,
        }
    }

    /// A copy with the role [`Role::Aside`], stored only so that a reference to the text resolves.
    #[must_use]
    pub fn aside(&self) -> Self {
        Self::at(self.address, Role::Aside, self.text.clone(), 0)
    }
}

fn key_of(address: Address, role: Role, text: &str, call: u64) -> u64 {
    let mut key = Xxh3::with_seed(call);
    // Transcripts and the proxy disagree on whether a text is the user's or the host's, and on how
    // JSON is spaced, so the key ignores both.
    let keyed_role = if matches!(role, Role::System | Role::Summary) { Role::User } else { role };
    key.update(&[keyed_role as u8]);
    if role == Role::Call {
        for piece in text.split_ascii_whitespace() {
            key.update(piece.as_bytes());
        }
    } else {
        key.update(&address.0);
    }
    key.digest()
}

/// Numbers the repeats of each entry in one session of a transcript, and pairs results with calls.
#[derive(Debug, Default)]
pub struct Numbering {
    counts: HashMap<u64, u32>,
    tools: HashMap<u64, Tool>,
    lines: HashSet<u64>,
}

impl Numbering {
    /// Whether a line's id is new. Hosts write some lines again when they resume.
    pub fn is_new(&mut self, line: Option<u64>) -> bool {
        line.is_none_or(|line| self.lines.insert(line))
    }

    /// Whether an entry with the same content was counted. A call's or a result's includes its id.
    pub fn has_counted(&self, entry: &Entry) -> bool {
        self.counts.contains_key(&entry.key)
    }

    /// Counts an entry, and gives a result its call's tool.
    pub fn number(&mut self, entry: &mut Entry) {
        entry.occurrence = self.count(entry.key);
        match entry.role {
            Role::Call => _ = self.tools.insert(entry.call, entry.tool.clone()),
            Role::Result => entry.tool = self.tools.remove(&entry.call).unwrap_or_default(),
            _ => {}
        }
    }

    /// Restores the state for an entry that was read earlier. `call` is given if the entry is a
    /// call.
    pub fn recall(&mut self, key: u64, line: Option<u64>, call: Option<(u64, Tool)>) {
        self.count(key);
        if let Some(line) = line {
            self.lines.insert(line);
        }
        if let Some((id, tool)) = call {
            self.tools.insert(id, tool);
        }
    }

    fn count(&mut self, key: u64) -> u32 {
        let count = self.counts.entry(key).or_default();
        std::mem::replace(count, *count + 1)
    }
}
