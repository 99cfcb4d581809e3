//! The events that the hooks are given.

use serde_json::{Value, json};

pub fn bash(command: &str) -> Value {
    tool("Bash", json!({"command": command}))
}

pub fn tool(name: &str, input: Value) -> Value {
    json!({"hook_event_name": "PreToolUse", "tool_name": name, "tool_input": input})
}

pub fn read(path: &str) -> Value {
    tool("Read", json!({"file_path": path}))
}

pub fn prompt(text: &str) -> Value {
    json!({"hook_event_name": "UserPromptSubmit", "prompt": text})
}

pub fn start(source: &str) -> Value {
    json!({"hook_event_name": "SessionStart", "source": source})
}

pub fn subagent(run: usize) -> Value {
    json!({"hook_event_name": "SubagentStart", "agent_id": format!("agent{run}"), "agent_type": "general-purpose"})
}

pub fn edit(text: &str) -> Value {
    tool(
        "Edit",
        json!({"file_path": "src/part0/deep/file0.rs", "old_string": "old", "new_string": text}),
    )
}
