//! Writes transcripts as Claude Code does.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const START: i64 = 1_790_000_000;

pub struct Transcript {
    pub lines: Vec<Value>,
    pub path: PathBuf,
    common: Value,
}

impl Transcript {
    pub fn new(sandbox: &Sandbox, session: &str) -> Self {
        Self {
            lines: Vec::new(),
            path: sandbox.home.join(format!(".claude/projects/app/{session}.jsonl")),
            common: json!({"sessionId": session, "cwd": sandbox.project}),
        }
    }

    /// Sets a field of the lines that follow.
    pub fn with(&mut self, field: &str, value: impl serde::Serialize) -> &mut Self {
        self.common[field] = json!(value);
        self
    }

    /// Adds a prompt that is said just now.
    pub fn live_user(&mut self, text: &str) -> &mut Self {
        let (now, message) =
            (jiff::Timestamp::now().to_string(), json!({"role": "user", "content": text}));
        self.line(json!({"type": "user", "timestamp": now, "message": message}))
    }

    /// Each line is a minute after the last.
    pub fn line(&mut self, fields: Value) -> &mut Self {
        let (mut line, count) = (self.common.clone(), self.lines.len() as i64);
        line["uuid"] = format!("line-{count}").into();
        line["timestamp"] =
            jiff::Timestamp::from_second(START + 60 * count).unwrap().to_string().into();
        line.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.lines.push(line);
        self
    }

    pub fn message(&mut self, role: &str, content: Value) -> &mut Self {
        self.line(json!({"type": role, "message": {"role": role, "content": content}}))
    }

    pub fn user(&mut self, text: &str) -> &mut Self {
        self.message("user", text.into())
    }

    pub fn assistant(&mut self, text: &str) -> &mut Self {
        self.message("assistant", json!([{"type": "text", "text": text}]))
    }

    /// A result that starts with `Error` is a failure.
    pub fn call(&mut self, tool: &str, input: Value, result: &str) -> &mut Self {
        let (id, is_error) = (format!("toolu_{}", self.lines.len()), result.starts_with("Error"));
        self.message(
            "assistant",
            json!([{"type": "tool_use", "id": id, "name": tool, "input": input}]),
        );
        self.message("user", json!([{"type": "tool_result", "tool_use_id": id, "content": result, "is_error": is_error}]))
    }

    pub fn bash(&mut self, command: &str, result: &str) -> &mut Self {
        self.call("Bash", json!({"command": command}), result)
    }

    pub fn compaction(&mut self, summary: &str) -> &mut Self {
        self.line(json!({"type": "system", "subtype": "compact_boundary", "compactMetadata": {"trigger": "auto", "preTokens": 150_000}}));
        let content = format!(
            "This session is being continued from a previous conversation that ran out of context.\n\n{summary}"
        );
        self.line(json!({"type": "user", "isCompactSummary": true, "message": {"role": "user", "content": content}}))
    }

    pub fn text(&self) -> String {
        self.lines.iter().map(|line| format!("{line}\n")).collect()
    }

    /// Returns its path.
    pub fn save(&self) -> &str {
        std::fs::create_dir_all(self.path.parent().unwrap()).unwrap();
        std::fs::write(&self.path, self.text()).unwrap();
        self.path.to_str().unwrap()
    }
}
