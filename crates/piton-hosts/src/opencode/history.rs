//! Writes a session's messages as the lines of a Claude Code transcript, since opencode keeps its
//! own in a database.

use std::path::Path;

use serde_json::{Value, json};

use super::prompt;
use crate::json_fields::JsonFields;

/// Whose messages they are.
pub struct Origin<'a> {
    /// The user's session, also for a subagent's messages.
    pub session: &'a str,
    /// The id of the subagent's own session, or empty.
    pub subagent: &'a str,
    pub folder: Option<&'a Path>,
}

/// Each of `messages` has `info` and `parts`.
pub fn transcript(origin: &Origin<'_>, messages: &[JsonFields<'_>]) -> String {
    let mut transcript = String::new();
    for message in messages {
        let info = message.object("info");
        let parts: Vec<JsonFields<'_>> = message.get("parts").unwrap_or_default();
        let lines = match info.text("role").as_deref() {
            Some("user") => users_lines(&parts),
            _ if info.is_true("summary") => summary_lines(&parts),
            _ => parts.iter().flat_map(agents_lines).collect(),
        };
        let created = info.object("time").get("created");
        let time = created.and_then(|it| jiff::Timestamp::from_millisecond(it).ok());
        for mut line in lines {
            line["sessionId"] = json!(origin.session);
            line["cwd"] = json!(origin.folder);
            line["timestamp"] = json!(time.map(|time| time.to_string()));
            line["isSidechain"] = json!(!origin.subagent.is_empty());
            line["agentId"] = json!(origin.subagent);
            transcript += &format!("{line}\n");
        }
    }
    transcript
}

fn users_lines(parts: &[JsonFields<'_>]) -> Vec<Value> {
    let typed = prompt::typed_in(parts, false).map(|text| line("user", json!(text)));
    let added = parts.iter().filter(|part| !prompt::is_typed(part));
    let added = added.map(|part| marked("isMeta", json!(part.text("text"))));
    typed.into_iter().chain(added).collect()
}

fn summary_lines(parts: &[JsonFields<'_>]) -> Vec<Value> {
    let texts = parts.iter().filter(|part| part.text("type").as_deref() == Some("text"));
    texts.map(|part| marked("isCompactSummary", json!(part.text("text")))).collect()
}

fn agents_lines(part: &JsonFields<'_>) -> Vec<Value> {
    let reply = |block: Value| line("assistant", json!([block]));
    match part.text("type").as_deref() {
        Some("text") => vec![reply(json!({"type": "text", "text": part.text("text")}))],
        Some("reasoning") => {
            vec![reply(json!({"type": "thinking", "thinking": part.text("text")}))]
        }
        Some("tool") => {
            let (id, state) = (part.text("callID"), part.object("state"));
            let error = state.text("error");
            let exit_code: Option<i64> = state.object("metadata").get("exit");
            let is_error = error.is_some() || exit_code.is_some_and(|code| code != 0);
            // It is still running.
            let Some(content) = error.or_else(|| state.text("output")) else { return Vec::new() };
            let input: Option<Value> = state.get("input");
            let call =
                json!({"type": "tool_use", "id": id, "name": part.text("tool"), "input": input});
            let result = json!({"type": "tool_result", "tool_use_id": id, "content": content, "is_error": is_error});
            vec![reply(call), line("user", json!([result]))]
        }
        _ => Vec::new(),
    }
}

fn line(role: &str, content: Value) -> Value {
    json!({"type": role, "message": {"role": role, "content": content}})
}

/// A line in the user's role that the user did not write.
fn marked(mark: &str, content: Value) -> Value {
    let mut line = line("user", content);
    line[mark] = json!(true);
    line
}
