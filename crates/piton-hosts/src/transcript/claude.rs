//! Claude Code's transcript records. Most of what has the `user` role in them is not a person.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use piton_core::{LossyString, prompt};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Transcript, Utterance};
use crate::claude::tool::Arguments;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record<'a> {
    #[serde(rename = "type", borrow)]
    kind: Cow<'a, str>,
    subtype: Option<String>,
    timestamp: Option<String>,
    session_id: Option<String>,
    /// The session in which an answer was first given; a fork copies it unchanged.
    request_session_id: Option<String>,
    forked_from: Option<Fork>,
    cwd: Option<PathBuf>,
    prompt_id: Option<String>,
    prompt_source: Option<String>,
    origin: Option<Origin>,
    /// What the user typed when refusing a tool call, which no hook reports. The host sets this
    /// field, so a tool cannot forge it with its output.
    user_feedback: Option<LossyString>,
    feedback_typed: Option<bool>,
    is_sidechain: Option<bool>,
    is_meta: Option<bool>,
    is_compact_summary: Option<bool>,
    #[serde(borrow)]
    message: Option<Message<'a>>,
    #[serde(borrow)]
    attachment: Option<Attachment<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fork {
    session_id: Option<String>,
}

#[derive(Deserialize)]
struct Origin {
    kind: Option<String>,
}

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    stop_reason: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Attachment<'a> {
    #[serde(rename = "type")]
    kind: Option<String>,
    #[serde(borrow)]
    prompt: Option<&'a RawValue>,
    command_mode: Option<String>,
    origin: Option<Origin>,
    is_meta: Option<bool>,
}

#[derive(Deserialize)]
struct Block<'a> {
    #[serde(borrow)]
    text: Option<&'a RawValue>,
    /// Of a tool call.
    #[serde(borrow)]
    input: Option<&'a RawValue>,
}

/// Takes in one line. Returns whether it was a record of Claude Code's.
pub(super) fn read(line: &str, transcript: &mut Transcript) -> bool {
    let Ok(record) = serde_json::from_str::<Record<'_>>(line) else { return false };
    if !matches!(&*record.kind, "user" | "assistant" | "attachment" | "system") {
        return record.session_id.is_some();
    }
    transcript.has_messages |= record.message.is_some();
    let at = transcript.time(record.timestamp.as_deref());
    if transcript.launch_dir.is_none() {
        transcript.launch_dir.clone_from(&record.cwd);
    }
    if record.is_sidechain == Some(true) {
        return true;
    }
    note_lineage(&record, transcript);

    let content = record.message.as_ref().and_then(|message| message.content);
    let ends_turn =
        matches!(record.subtype.as_deref(), Some("stop_hook_summary" | "turn_duration"))
            || record
                .message
                .as_ref()
                .is_some_and(|message| message.stop_reason.as_deref() == Some("end_turn"));
    if ends_turn {
        transcript.answered_at = Some(at);
    }
    let said = match &*record.kind {
        "assistant" => {
            let calls =
                blocks(content).into_iter().filter_map(|block| block.input).map(Arguments::read);
            let folder = record.cwd.as_deref().unwrap_or(Path::new(""));
            transcript
                .touches
                .extend(calls.flat_map(|call| call.paths()).map(|path| (folder.join(path), at)));
            None
        }
        "user" if record.is_compact_summary == Some(true) => {
            let writer = transcript_named_in(&text_of(content));
            transcript.parent = writer
                .filter(|writer| Some(writer) != transcript.session.as_ref())
                .or(transcript.parent.take());
            None
        }
        "user" if record.feedback_typed == Some(true) => record.user_feedback.map(|said| said.text),
        "user"
            if is_human(record.origin.as_ref(), record.is_meta)
                && record.prompt_source.as_deref() != Some("system") =>
        {
            Some(text_of(content))
        }
        _ => record.attachment.filter(is_queued_prompt).map(|queued| text_of(queued.prompt)),
    };
    let said = said.map(|text| slash_command(&text).unwrap_or(text));
    if let Some(text) = said.filter(|text| !text.trim().is_empty() && !prompt::is_from_host(text)) {
        // A queued prompt joins the running turn and does not name it.
        let running_turn =
            || transcript.utterances.last().filter(|_| record.kind == "attachment")?.turn.clone();
        let turn = record.prompt_id.or_else(running_turn);
        transcript.utterances.push(Utterance { text, at, turn });
    }
    true
}

fn note_lineage(record: &Record<'_>, transcript: &mut Transcript) {
    if record.session_id.is_some() && record.session_id != transcript.session {
        let earlier = std::mem::replace(&mut transcript.session, record.session_id.clone());
        transcript.parent = earlier.or(transcript.parent.take());
    }
    let first_written_in = record
        .forked_from
        .as_ref()
        .and_then(|fork| fork.session_id.as_ref())
        .or(record.request_session_id.as_ref());
    if first_written_in.is_some() && first_written_in != transcript.session.as_ref() {
        transcript.parent = first_written_in.cloned();
    }
}

fn is_human(origin: Option<&Origin>, is_meta: Option<bool>) -> bool {
    is_meta != Some(true)
        && origin.and_then(|origin| origin.kind.as_deref()).is_none_or(|kind| kind == "human")
}

fn is_queued_prompt(attachment: &Attachment<'_>) -> bool {
    attachment.kind.as_deref() == Some("queued_command")
        && attachment.command_mode.as_deref().is_none_or(|mode| mode == "prompt")
        && is_human(attachment.origin.as_ref(), attachment.is_meta)
}

/// The session whose transcript a summary points to. The host appends this after the model's text.
fn transcript_named_in(summary: &str) -> Option<String> {
    let (_, rest) = summary.rsplit_once("read the full transcript at: ")?;
    Some(Path::new(rest.lines().next()?).file_stem()?.to_str()?.to_owned())
}

/// A custom command as the user typed it and the prompt hook saw it: `/name arguments`.
fn slash_command(text: &str) -> Option<String> {
    let element = |name: &str| {
        Some(text.split_once(&format!("<{name}>"))?.1.split_once(&format!("</{name}>"))?.0)
    };
    text.strip_prefix("<command-message>")?;
    Some(format!("{} {}", element("command-name")?, element("command-args").unwrap_or_default()))
}

fn blocks(content: Option<&RawValue>) -> Vec<Block<'_>> {
    content.and_then(|content| serde_json::from_str(content.get()).ok()).unwrap_or_default()
}

/// Content is a string or a list of blocks.
fn text_of(content: Option<&RawValue>) -> String {
    let string = |raw: &RawValue| {
        serde_json::from_str::<LossyString>(raw.get()).ok().map(|string| string.text)
    };
    content.and_then(string).unwrap_or_else(|| {
        blocks(content)
            .iter()
            .filter_map(|block| string(block.text?))
            .collect::<Vec<_>>()
            .join("\n")
    })
}
