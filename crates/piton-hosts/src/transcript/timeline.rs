//! The calls and compactions in a transcript of either host.

use std::collections::{HashSet, VecDeque};
use std::path::PathBuf;

use piton_guard::ToolInput;
use serde_json::value::to_raw_value;
use serde_json::{Value, json};

use crate::claude::tool::Arguments;
use crate::{Host, Micros};

/// One of these is on every line that tells of a compaction.
pub const MARKS: [&str; 3] = ["\"compact_boundary\"", "\"isCompactSummary\"", "\"compacted\""];
/// Claude Code names the messages that it keeps, which are among this many of the latest.
const TAIL: usize = 200;

pub enum Happening {
    Call { tool: String, input: ToolInput, folder: Option<PathBuf> },
    Compaction(Compaction),
}

pub struct Compaction {
    pub host: Host,
    /// The same in every copy of its record.
    pub id: Option<String>,
    pub at: Micros,
    /// The subagent whose context it was.
    pub agent: Option<String>,
    pub trigger: Option<String>,
    pub tokens_before: Option<u64>,
    pub summary: Summary,
    /// The messages that stayed as they were.
    pub verbatim: Vec<String>,
}

pub enum Summary {
    /// Without the host's own words around it.
    Readable(String),
    /// Encrypted, or not in the transcript.
    Opaque,
}

#[derive(Default)]
pub struct Timeline {
    /// A boundary whose summary has yet to come.
    open: Option<Compaction>,
    tail: VecDeque<(Value, String)>,
    seen: HashSet<String>,
    tokens: Option<u64>,
}

impl Timeline {
    /// What a line, written at `at`, completes.
    pub fn read(&mut self, line: &str, at: Micros) -> Vec<Happening> {
        let record: Value = serde_json::from_str(line).unwrap_or_default();
        if record["payload"].is_object() {
            return self.of_codex(&record, at);
        }
        let id = record["uuid"].as_str().map(|uuid| format!("{uuid} {}", record["timestamp"]));
        // Claude Code writes some lines again when it resumes.
        if id.as_ref().is_some_and(|id| !self.seen.insert(id.clone())) {
            return Vec::new();
        }
        let content = &record["message"]["content"];
        if record["subtype"] == "compact_boundary" {
            let boundary = self.boundary(&record, id, at);
            return Vec::from_iter(self.open.replace(boundary).map(Happening::Compaction));
        }
        if record["isCompactSummary"] == true {
            let boundary = self.open.take().unwrap_or_else(|| self.boundary(&record, id, at));
            let summary = Summary::Readable(unwrapped(&text_of(content)).to_owned());
            return vec![Happening::Compaction(Compaction { summary, ..boundary })];
        }
        if content.is_null() {
            return Vec::new();
        }
        self.tail.push_front((record["uuid"].clone(), text_of(content)));
        self.tail.truncate(TAIL);
        let unsummed = self.open.take_if(|_| record["type"] == "assistant").map(|boundary| {
            Happening::Compaction(Compaction {
                summary: Summary::Readable(String::new()),
                ..boundary
            })
        });
        let blocks = content.as_array().into_iter().flatten();
        let calls = blocks.filter(|block| block["type"] == "tool_use").filter_map(|block| {
            call(block["name"].as_str()?, &block["input"], record["cwd"].as_str())
        });
        unsummed.into_iter().chain(calls).collect()
    }

    /// A compaction that the transcript ends in.
    pub fn finish(self) -> Option<Happening> {
        self.open.map(Happening::Compaction)
    }

    fn boundary(&self, record: &Value, id: Option<String>, at: Micros) -> Compaction {
        let metadata = &record["compactMetadata"];
        let kept = metadata["preservedMessages"]["uuids"].as_array();
        let tail = self.tail.iter().filter(|(id, _)| kept.is_some_and(|kept| kept.contains(id)));
        Compaction {
            host: Host::ClaudeCode,
            agent: (record["isSidechain"] == true)
                .then(|| record["agentId"].as_str().unwrap_or("subagent").to_owned()),
            trigger: metadata["trigger"].as_str().map(str::to_owned),
            tokens_before: metadata["preTokens"].as_u64(),
            summary: Summary::Opaque,
            verbatim: tail.map(|(_, text)| text.clone()).collect(),
            id,
            at,
        }
    }

    fn of_codex(&mut self, record: &Value, at: Micros) -> Vec<Happening> {
        let payload = &record["payload"];
        let text = |field: &str| payload[field].as_str().unwrap_or_default();
        if record["type"] == "compacted" {
            let history = payload["replacement_history"].as_array().into_iter().flatten();
            let said = history.filter(|item| item["role"] == "user" || item["role"] == "assistant");
            return vec![Happening::Compaction(Compaction {
                host: Host::Codex,
                id: None,
                agent: None,
                trigger: None,
                tokens_before: self.tokens,
                // With the provider's own compaction, the rollout has no message.
                summary: match text("message") {
                    "" => Summary::Opaque,
                    message => Summary::Readable(unwrapped(message).to_owned()),
                },
                verbatim: said.map(|item| text_of(&item["content"])).collect(),
                at,
            })];
        }
        match (text("type"), text("name")) {
            ("token_count", _) => {
                let used = &payload["info"]["last_token_usage"]["input_tokens"];
                self.tokens = used.as_u64().filter(|&tokens| tokens > 0).or(self.tokens);
                Vec::new()
            }
            ("function_call", name) => {
                let arguments: Value = serde_json::from_str(text("arguments")).unwrap_or_default();
                Vec::from_iter(call(name, &arguments, arguments["workdir"].as_str()))
            }
            ("local_shell_call", _) => Vec::from_iter(call("shell", &payload["action"], None)),
            ("custom_tool_call", "exec") => calls_in_script(text("input")),
            ("custom_tool_call", name) => Vec::from_iter(call(name, payload, None)),
            _ => Vec::new(),
        }
    }
}

fn call(tool: &str, arguments: &Value, folder: Option<&str>) -> Option<Happening> {
    let input = Arguments::read(&to_raw_value(arguments).ok()?).input(tool);
    Some(Happening::Call { tool: tool.to_owned(), input, folder: folder.map(PathBuf::from) })
}

/// Codex's newer models call tools from JavaScript. Only arguments in double quotes are read.
fn calls_in_script(script: &str) -> Vec<Happening> {
    let string = |text: &str| {
        let start = text.trim_start_matches(['"', ' ']).strip_prefix(':').unwrap_or(text);
        serde_json::Deserializer::from_str(start).into_iter::<String>().next()?.ok()
    };
    let calls = script.split("tools.").skip(1).filter_map(|rest| {
        let (tool, arguments) = rest.split_once('(')?;
        let field = |name: &str| string(arguments.split_once(name)?.1);
        let command = if tool == "apply_patch" { string(arguments) } else { field("cmd") }?;
        call(tool, &json!({"command": command}), field("workdir").as_deref())
    });
    calls.collect()
}

/// Content is a string or a list of blocks.
fn text_of(content: &Value) -> String {
    let blocks = content.as_array().into_iter().flatten().map(|block| &block["text"]);
    Vec::from_iter([content].into_iter().chain(blocks).filter_map(Value::as_str)).join("\n")
}

/// The model's own part of a summary.
fn unwrapped(summary: &str) -> &str {
    const OPENINGS: [&str; 2] =
        ["This session is being continued", "Another language model started"];
    const ENDINGS: [&str; 4] = [
        "If you need specific details from before compaction",
        "Please continue the conversation from where",
        "Continue the conversation from where",
        "The messages after this summary are",
    ];
    let mut text = summary.trim();
    if OPENINGS.iter().any(|opening| text.starts_with(opening)) {
        text = text.split_once('\n').map_or(text, |(_, rest)| rest).trim();
    }
    if text.starts_with("<system-reminder>") {
        text = text.split_once("</system-reminder>").map_or(text, |(_, rest)| rest).trim();
    }
    let end = ENDINGS.iter().filter_map(|ending| text.rfind(ending)).min();
    text[..end.unwrap_or(text.len())].trim_start_matches("Summary:").trim()
}
