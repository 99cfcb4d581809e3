//! Finds the dialogue in archived entries. The archive has each text as the model was told it, and
//! not the fields that a hook or a transcript gives.

use piton_core::wire::Object;
use serde_json::{Map, Value, json};

use super::{DialogueEvent, QUESTION_TOOLS, in_result, reads_result_of};
use crate::json_fields::JsonFields;
use crate::transcript::read_record;

/// What the user typed, without the host's wrapping of a slash command or a queued prompt.
pub fn in_archived_prompt(text: String) -> String {
    let line = json!({"type": "user", "message": {"role": "user", "content": text}}).to_string();
    let line = Object::parse_nested(line.as_bytes()).unwrap_or_default();
    read_record(&line).prompt.map_or(text, |prompt| prompt.text).trim().to_owned()
}

/// True if [`in_archived_call`] can find something for `tool`.
pub fn reads_archived(tool: &str) -> bool {
    reads_result_of(common_name(tool))
}

/// What a call that succeeded holds.
pub fn in_archived_call(tool: &str, arguments: &str, result: &str) -> Option<DialogueEvent> {
    let tool = common_name(tool);
    let input = JsonFields::lenient(arguments.as_bytes());
    let response = if result.starts_with('{') {
        result.to_owned()
    } else if QUESTION_TOOLS.contains(&tool) {
        json!({"answers": answers_in(result, &input)}).to_string()
    } else {
        // "Task #3 created successfully"
        let id = result.strip_prefix("Task #").and_then(|rest| rest.split(' ').next());
        json!({"task": {"id": id}}).to_string()
    };
    in_result(tool, &input, &JsonFields::lenient(response.as_bytes()))
}

/// Claude Code's name for a tool that another host has copied.
fn common_name(tool: &str) -> &str {
    match tool {
        "todowrite" | "todo_write" => "TodoWrite",
        "question" => "AskUserQuestion",
        tool => tool,
    }
}

/// The model is told `"question"="answer"` for each question, with no quote escaped.
fn answers_in(result: &str, input: &JsonFields<'_>) -> Map<String, Value> {
    const ENDS: [&str; 4] = ["\", \"", "\". You can", "\" user notes:", "\" selected preview:"];
    let questions: Vec<JsonFields<'_>> = input.get("questions").unwrap_or_default();
    let answer = |question: &JsonFields<'_>| {
        let text = question.text("question")?;
        let (_, rest) = result.split_once(&format!("\"{text}\"=\""))?;
        let end = ENDS.iter().filter_map(|end| rest.find(end)).min().or_else(|| rest.rfind('"'))?;
        Some((text, rest[..end].into()))
    };
    questions.iter().filter_map(answer).collect()
}
