//! Qwen Code: how its hook events differ from Claude Code's, and its transcripts. Its settings are
//! tested with Gemini CLI's.

use serde_json::{Value, json};

use super::gemini::{RULE, answer_to, archived, context_in, write_lines};
use crate::sandbox::{Sandbox, assert_has, assert_lacks};

const TRANSCRIPT: &str = "../home/.qwen/projects/-app/chats/s1.jsonl";

fn send(sandbox: &Sandbox, name: &str, mut event: Value) -> Value {
    event["transcript_path"] = json!(sandbox.project.join(TRANSCRIPT));
    event["permission_mode"] = "default".into();
    answer_to(sandbox, name, event)
}

fn started() -> Sandbox {
    let sandbox = Sandbox::new();
    send(&sandbox, "SessionStart", json!({"source": "startup"}));
    sandbox
}

fn say(sandbox: &Sandbox, prompt: &str) {
    send(sandbox, "UserPromptSubmit", json!({"prompt": prompt, "submitted_prompt": prompt}));
}

fn verdict_on(sandbox: &Sandbox, tool: &str, input: Value) -> Value {
    let answer = send(sandbox, "PreToolUse", json!({"tool_name": tool, "tool_input": input}));
    answer["hookSpecificOutput"]["permissionDecision"].clone()
}

fn line(sandbox: &Sandbox, kind: &str, part: Value) -> Value {
    json!({
        "sessionId": "s1", "cwd": sandbox.project, "timestamp": jiff::Timestamp::now().to_string(),
        "type": kind, "message": {"parts": [part]},
    })
}

#[test]
fn every_editing_tool_is_stopped_and_the_user_can_be_asked() {
    let sandbox = started();
    say(&sandbox, &format!("{RULE} Always ask me before running `git push`."));
    for (tool, input, verdict) in [
        ("edit", json!({"file_path": "vendor/a.js", "old_string": "a", "new_string": "b"}), "deny"),
        ("write_file", json!({"file_path": "vendor/a.js", "content": "b"}), "deny"),
        ("notebook_edit", json!({"notebook_path": "vendor/a.ipynb", "new_source": "b"}), "deny"),
        ("run_shell_command", json!({"command": "touch a.js", "directory": "vendor"}), "deny"),
        ("monitor", json!({"command": "touch vendor/a.js"}), "deny"),
        ("run_shell_command", json!({"command": "git push"}), "ask"),
    ] {
        assert_eq!(verdict_on(&sandbox, tool, input), verdict, "{tool}");
    }
}

#[test]
fn only_what_a_person_typed_counts_as_a_prompt() {
    let sandbox = started();
    let expansion = "Write QWEN.md. Never use tabs.";
    send(&sandbox, "UserPromptSubmit", json!({"prompt": expansion, "submitted_prompt": "/init"}));
    let mut lines = vec![line(&sandbox, "user", json!({"text": expansion}))];
    write_lines(&sandbox, TRANSCRIPT, &lines);
    // After a result, after another hook held the turn, and from Vim mode.
    for prompt in ["", "Never use npm.", RULE] {
        assert_eq!(send(&sandbox, "UserPromptSubmit", json!({"prompt": prompt})), Value::Null);
    }
    let mut queued = line(&sandbox, "user", json!({"text": "[Meanwhile]: Never run `make`."}));
    queued["subtype"] = "mid_turn_user_message".into();
    queued["systemPayload"] = json!({"displayText": "Never run `make`."});
    let mut scheduled = line(&sandbox, "user", json!({"text": "Never use yarn."}));
    scheduled["subtype"] = "cron".into();
    lines.extend([line(&sandbox, "user", json!({"text": RULE})), queued, scheduled]);
    write_lines(&sandbox, TRANSCRIPT, &lines);

    for command in ["touch vendor/a.js", "make"] {
        assert_eq!(verdict_on(&sandbox, "run_shell_command", json!({"command": command})), "deny");
    }
    let brief = send(&sandbox, "SessionStart", json!({"source": "compact"}));
    assert_has(context_in(&brief), &[RULE, "Never run `make`."]);
    assert_lacks(context_in(&brief), &["tabs", "npm", "yarn", "Meanwhile"]);
}

#[test]
fn only_rule_files_that_it_does_not_load_are_sent() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", "- Always write British English.\n\n@more.md\n");
    sandbox.write("more.md", "- Always sign commits.\n");
    sandbox.write("pay/QWEN.md", "- Always use cents.\n");
    assert_eq!(send(&sandbox, "SessionStart", json!({"source": "startup"})), Value::Null);
    let read = json!({"tool_name": "read_file", "tool_input": {"file_path": "pay/a.js"}});
    assert_eq!(send(&sandbox, "PreToolUse", read.clone()), Value::Null);
    let answer = send(&sandbox, "PostToolUse", read);
    assert_has(context_in(&answer), &["Always use cents."]);
    assert_lacks(context_in(&answer), &["British", "sign commits"]);
}

#[test]
fn answers_and_an_approved_plan_outlast_a_compaction() {
    let sandbox = started();
    say(&sandbox, "Fix the build.");
    let answers = json!([{"question": "Which tool?", "answer": "Never use npm."}]);
    for (tool, input, response) in [
        (
            "ask_user_question",
            json!({"questions": [{"question": "Which tool?"}]}),
            json!({"returnDisplay": {"answers": answers}}),
        ),
        ("exit_plan_mode", json!({"plan": "Rewrite it."}), json!({"llmContent": "Not approved."})),
        ("exit_plan_mode", json!({"plan": "Pin gcc."}), json!({"llmContent": "User approved."})),
    ] {
        let call = json!({"tool_name": tool, "tool_input": input, "tool_response": response});
        send(&sandbox, "PostToolUse", call);
    }
    let brief = send(&sandbox, "SessionStart", json!({"source": "compact"}));
    assert_has(context_in(&brief), &["Never use npm.", "Pin gcc."]);
    assert_lacks(context_in(&brief), &["Rewrite it."]);
}

#[test]
fn a_transcript_is_archived_with_its_calls_and_results() {
    let sandbox = Sandbox::new();
    let call = json!({"functionCall": {"id": "c1", "name": "glob", "args": {"pattern": "*"}}});
    let result = json!({"functionResponse": {"id": "c1", "response": {"output": "a.js"}}});
    let parts = [
        ("user", json!({"text": RULE})),
        ("assistant", json!({"text": "Where?", "thought": true})),
        ("assistant", call),
        ("tool_result", result),
        ("assistant", json!({"text": "Done."})),
    ];
    write_lines(&sandbox, TRANSCRIPT, &parts.map(|(kind, part)| line(&sandbox, kind, part)));
    sandbox.ok(&["import", "--all"]);
    let user = format!("user: {RULE}");
    let call = r#"call: {"pattern":"*"}"#;
    assert_eq!(
        archived(&sandbox),
        [&user, "thinking: Where?", call, "result: a.js", "assistant: Done."]
    );
    assert_eq!(sandbox.json(&["search", "--tool", "glob", "--role", "result", "a.js"]).len(), 1);
}
