//! A history that a host hands over, for Piton to compact it in the host's place.

use std::path::PathBuf;

use anyhow::{Context, Result};
use piton_core::Id;
use piton_core::cut::{HostFacts, Skill};
use piton_core::wire::{Dialect, Json, Object, Request};
use serde_json::Value;

use crate::json_fields::JsonFields;

pub struct HostHistory {
    /// The messages that the model has now, without any digest of Piton's.
    pub request: Request<Vec<u8>>,
    /// What the host calls each of them.
    pub(crate) handles: Vec<Value>,
    /// What the compaction is asked to keep.
    pub focus: Option<String>,
    pub facts: HostFacts,
    /// The reference of the index in the digest that the history started with.
    pub last_index: Option<Id>,
    /// True if a shell call starts in the folder where the last one ended.
    pub keeps_shell_folder: bool,
    /// True if the host then reports a start, as after a compaction of its own.
    pub is_followed_by_start: bool,
    /// True if the host also writes these messages to a file.
    pub has_transcript: bool,
    pub loaded: Loaded,
}

/// What the agent has beside its messages, and would lose with them. Each list is oldest first.
#[derive(Default)]
pub struct Loaded {
    pub skills: Vec<Skill>,
    /// The results of the calls that started work in the background, which has not been seen to end.
    pub running: Vec<String>,
}

/// The objects in one of an event's lists.
pub(crate) fn list_in<'a>(event: &JsonFields<'a>, name: &str) -> Result<Vec<Object<'a>>> {
    let list = event.raw(name).map_or(&b""[..], |list| list.get().as_bytes());
    let objects = Json::at(list, &(0..list.len())).blocks();
    objects.with_context(|| format!("the event has no list of {name}"))
}

/// Writes messages in the form of Anthropic's API. Values are copied as the JSON that they are.
#[derive(Default)]
pub(crate) struct HistoryWriter {
    messages: Vec<Vec<u8>>,
    handles: Vec<Value>,
    /// Those of the message that is being written.
    blocks: Vec<Vec<u8>>,
}

impl HistoryWriter {
    pub fn text(&mut self, text: Json<'_>) {
        if !text.is_empty() {
            self.block("text", &[("text", text.bytes)]);
        }
    }

    pub fn call(&mut self, id: Json<'_>, tool: Json<'_>, input: Json<'_>) {
        self.block("tool_use", &[("id", id.bytes), ("name", tool.bytes), ("input", input.bytes)]);
    }

    pub fn result(&mut self, call: Json<'_>, content: Json<'_>, is_error: bool) {
        let is_error: &[u8] = if is_error { b"true" } else { b"false" };
        let fields =
            [("tool_use_id", call.bytes), ("content", content.bytes), ("is_error", is_error)];
        self.block("tool_result", &fields);
    }

    /// The index of the message that is being written.
    pub fn place(&self) -> usize {
        self.messages.len()
    }

    /// Makes a message of the blocks that were added since the last.
    pub fn end_message(&mut self, is_models: bool, handle: Value) {
        let role = if is_models { "assistant" } else { "user" };
        let start = format!(r#"{{"role":"{role}","content":["#);
        self.messages.push([start.as_bytes(), &self.blocks.join(&b','), b"]}"].concat());
        self.blocks.clear();
        self.handles.push(handle);
    }

    /// `event` has the other fields.
    pub fn finish(self, event: &JsonFields<'_>) -> Result<HostHistory> {
        let body = [br#"{"messages":["#, &self.messages.join(&b',')[..], b"]}"].concat();
        let request = Request::read(body, Dialect::Anthropic, |_| None)
            .context("the event has no messages to compact")?;
        let focus = event.text("instructions").filter(|text| !text.trim().is_empty());
        let window = event.get("window").filter(|&tokens| tokens > 0);
        Ok(HostHistory {
            request,
            handles: self.handles,
            focus,
            facts: HostFacts { window, ..HostFacts::default() },
            last_index: None,
            keeps_shell_folder: false,
            is_followed_by_start: false,
            has_transcript: event
                .get::<PathBuf>("transcript_path")
                .is_some_and(|path| path.is_file()),
            loaded: Loaded::default(),
        })
    }

    fn block(&mut self, kind: &str, fields: &[(&str, &[u8])]) {
        let mut block = format!(r#"{{"type":"{kind}""#).into_bytes();
        for (name, value) in fields.iter().filter(|(_, value)| !value.is_empty()) {
            block.extend_from_slice(format!(r#","{name}":"#).as_bytes());
            block.extend_from_slice(value);
        }
        block.push(b'}');
        self.blocks.push(block);
    }
}
