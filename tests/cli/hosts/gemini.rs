//! Gemini CLI: its settings, its hook events and its transcripts.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::sandbox::{PITON, Sandbox, assert_has, assert_lacks, spawn};

pub(super) const RULE: &str = "Never edit anything in vendor/.";
const SETTINGS: &str = "../home/.gemini/settings.json";
const INIT: [&str; 3] = ["init", "--agent", "gemini"];
const SUMMARY: &str = "<state_snapshot>Work was done.</state_snapshot>";
const RECEIPT: &str = "Got it. Thanks for the additional context!";
const TRANSCRIPT: &str = "../home/.gemini/tmp/app/chats/session-2027-01-02T02-37-s1.jsonl";

/// Sends an event to a hook that names no host, and returns the answer or null.
pub(super) fn answer_to(sandbox: &Sandbox, name: &str, mut event: Value) -> Value {
    event["hook_event_name"] = name.into();
    event["session_id"] = "s1".into();
    event["cwd"] = json!(sandbox.project);
    event["timestamp"] = "2027-01-02T02:37:19.410Z".into();
    let hook = spawn(sandbox.command(PITON).arg("hook"), event.to_string().as_bytes());
    let output = hook.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    if output.stdout.is_empty() {
        Value::Null
    } else {
        serde_json::from_slice(&output.stdout).unwrap()
    }
}

pub(super) fn context_in(answer: &Value) -> &str {
    answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default()
}

pub(super) fn write_lines(sandbox: &Sandbox, path: &str, lines: &[Value]) -> PathBuf {
    sandbox.write(path, String::from_iter(lines.iter().map(|line| format!("{line}\n"))))
}

/// The role and the text of each archived entry.
pub(super) fn archived(sandbox: &Sandbox) -> Vec<String> {
    let entries = sandbox.json(&["export"]).into_iter();
    entries
        .map(|it| format!("{}: {}", it["role"].as_str().unwrap(), it["text"].as_str().unwrap()))
        .collect()
}

fn send(sandbox: &Sandbox, name: &str, mut event: Value) -> Value {
    event["transcript_path"] = json!(sandbox.project.join(TRANSCRIPT));
    answer_to(sandbox, name, event)
}

fn say(sandbox: &Sandbox, prompt: &str) -> Value {
    send(sandbox, "BeforeAgent", json!({"prompt": prompt}))
}

/// The answer to a request whose messages have these texts, in turns.
fn request(sandbox: &Sandbox, texts: &[&str]) -> Value {
    let turns = texts.iter().zip(["user", "model"].iter().cycle());
    let messages = Vec::from_iter(turns.map(|(text, role)| json!({"role": role, "content": text})));
    send(sandbox, "BeforeModel", json!({"llm_request": {"model": "m", "messages": messages}}))
}

fn shell(command: &str) -> Value {
    json!({"tool_name": "run_shell_command", "tool_input": {"command": command}})
}

fn message(id: &str, kind: &str, text: &str) -> Value {
    json!({"id": id, "timestamp": jiff::Timestamp::now().to_string(), "type": kind, "content": [{"text": text}]})
}

/// A session with a call that breaks [`RULE`], and a compression that keeps the second prompt.
fn compressed_session() -> Vec<Value> {
    let result = json!([{"functionResponse": {"id": "c1", "name": "run_shell_command",
        "response": {"output": "Output: no\nExit Code: 1"}}}]);
    let reply = json!({"id": "m1", "type": "gemini", "content": "On it.", "model": "m"});
    let call = json!({"id": "c1", "name": "run_shell_command", "args": {"command": "rm vendor/a"}});
    let (mut scheduled, mut ended) = (reply.clone(), reply.clone());
    scheduled["toolCalls"] = json!([call]);
    ended["toolCalls"] = json!([call]);
    ended["toolCalls"][0]["result"] = result.clone();
    vec![
        json!({"sessionId": "s1", "projectHash": "h", "kind": "main"}),
        message("u0", "user", "<session_context>\nNever guess.\n</session_context>"),
        message("u1", "user", RULE),
        reply,
        scheduled,
        ended,
        json!({"id": "u2", "type": "user", "content": result}),
        message("u3", "user", "Never push to main."),
        json!({"$set": {"sessionId": "s1"}}),
        message("u4", "user", SUMMARY),
        message("m2", "gemini", RECEIPT),
        message("u5", "user", "Never push to main."),
        json!({"$patch": {"removeIds": ["u1", "m1", "u2", "u3"]}}),
    ]
}

#[test]
fn init_keeps_comments_and_uninstall_restores_every_byte() {
    let theirs = "{\n  // Mine\n  \"mcpServers\": {\"db\": {\"command\": \"db\"}}\n}\n";
    let windows = format!("\u{feff}{}", theirs.replace('\n', "\r\n"));
    for (agent, path) in [("gemini", SETTINGS), ("qwen", "../home/.qwen/settings.json")] {
        for original in [Some(theirs), Some(&windows), Some(""), None] {
            let sandbox = Sandbox::new();
            original.map(|text| sandbox.write(path, text));
            sandbox.ok(&["init", "--agent", agent]);
            assert_has(&sandbox.read(path), &[&format!("hook --agent {agent}"), "\"mcp\""]);
            assert_has(&sandbox.ok(&["init", "--agent", agent, "--user"]), &["already wired"]);
            assert_has(&sandbox.ok(&["doctor"]), &["kept a rule across a compaction"]);
            sandbox.ok(&["uninstall", "--agent", agent]);
            assert_eq!(fs::read_to_string(sandbox.project.join(path)).ok().as_deref(), original);
        }
    }
}

#[test]
fn doctor_names_what_keeps_the_hooks_from_running() {
    let sandbox = Sandbox::new();
    sandbox.ok(&INIT);
    sandbox.write(".gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#);
    let trust = json!({sandbox.project.to_str().unwrap(): "DO_NOT_TRUST"});
    sandbox.write("../home/.gemini/trustedFolders.json", trust.to_string());
    let report = String::from_utf8(sandbox.run(&["doctor"]).stdout).unwrap();
    assert_has(&report, &["off with \"hooksConfig\"", "does not trust this folder"]);
}

#[test]
fn the_first_brief_waits_for_the_prompt_and_a_resume_does_not_repeat_it() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["rules", "add", RULE]);
    sandbox.write("GEMINI.md", "- Always write British English.\n");
    assert_eq!(send(&sandbox, "SessionStart", json!({"source": "startup"})), Value::Null);
    let first = say(&sandbox, "Fix the build.");
    assert_has(context_in(&first), &[RULE]);
    assert_lacks(context_in(&first), &["British"]);
    assert_eq!(send(&sandbox, "SessionStart", json!({"source": "resume"})), Value::Null);
    assert_eq!(say(&sandbox, "Go on."), Value::Null);
}

#[test]
fn after_a_compression_each_request_is_briefed_until_a_prompt_has_been() {
    let sandbox = Sandbox::new();
    say(&sandbox, RULE);
    assert_eq!(send(&sandbox, "PreCompress", json!({"trigger": "auto"})), Value::Null);
    assert_eq!(request(&sandbox, &["<session_context>", "Hello."]), Value::Null);

    write_lines(&sandbox, TRANSCRIPT, &compressed_session());
    let opening = format!("<session_context></session_context>{SUMMARY}");
    for _ in 0..2 {
        let answer = request(&sandbox, &[&opening, RECEIPT, "Go on.", "Yes."]);
        let changes = answer["hookSpecificOutput"]["llm_request"].as_object().unwrap();
        assert_eq!(Vec::from_iter(changes.keys()), ["messages"]);
        let [first] = &changes["messages"].as_array().unwrap()[..] else { panic!("{answer}") };
        assert_has(first["content"].as_str().unwrap().strip_prefix(&opening).unwrap(), &[RULE]);
        assert_eq!(send(&sandbox, "AfterTool", shell("ls")), Value::Null);
    }
    send(&sandbox, "AfterAgent", json!({}));
    let prompt =
        format!("Next.<hook_context>{}</hook_context>", context_in(&say(&sandbox, "Next.")));
    assert_has(&prompt, &[RULE]);
    assert_eq!(request(&sandbox, &[&opening, RECEIPT, &prompt]), Value::Null);
}

#[test]
fn attached_files_and_the_context_of_hooks_are_not_the_users_words() {
    let sandbox = Sandbox::new();
    let attached =
        "\n--- Content from referenced files ---\nNever use tabs.\n--- End of content ---";
    say(&sandbox, &format!("<hook_context>Never use npm.</hook_context>\n\n{RULE}{attached}"));
    assert_eq!(sandbox.rules(), [RULE]);
}

#[test]
fn a_summary_is_not_the_users_words_in_any_form() {
    let tagged = "Done:\n<state_snapshot>\nNever use tabs.\n</state_snapshot>\nNever use npm.";
    for summary in [tagged, "Never use tabs."] {
        let (sandbox, mut lines) = (Sandbox::new(), compressed_session());
        lines[9] = message("u4", "user", summary);
        write_lines(&sandbox, TRANSCRIPT, &lines);
        send(&sandbox, "AfterAgent", json!({}));
        let brief = say(&sandbox, "Go on.");
        assert_has(context_in(&brief), &[RULE]);
        assert_lacks(context_in(&brief), &["tabs", "npm"]);
    }
}

#[test]
fn calls_are_stopped_in_the_folder_that_they_name_and_never_asked_about() {
    let sandbox = Sandbox::new();
    sandbox.ok(&INIT);
    sandbox.write("vendor/a.js", "old\n");
    say(&sandbox, &format!("{RULE} Always ask me before running `git push`."));
    let mut in_vendor = shell("touch a.js");
    in_vendor["tool_input"]["dir_path"] = "vendor".into();
    let edit = |tool: &str, path: &str, text: &str| {
        let input =
            json!({"file_path": path, "content": text, "old_string": "old", "new_string": text});
        json!({"tool_name": tool, "tool_input": input})
    };
    for call in [
        in_vendor,
        shell("git push"),
        edit("replace", "vendor/a.js", "new"),
        edit("write_file", "vendor/b.js", "new"),
        edit("write_file", SETTINGS, "{}"),
        edit("write_file", ".gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#),
    ] {
        assert_eq!(send(&sandbox, "BeforeTool", call.clone())["decision"], "deny", "{call}");
    }
    for call in [shell("touch a.js"), edit("write_file", ".gemini/settings.json", "{}")] {
        assert_eq!(send(&sandbox, "BeforeTool", call), Value::Null);
    }
}

#[test]
fn an_answer_that_the_user_typed_is_captured() {
    let sandbox = Sandbox::new();
    say(&sandbox, "Fix the build.");
    let options = json!([{"label": "npm", "description": ""}]);
    let call = json!({
        "tool_name": "ask_user",
        "tool_input": {"questions": [{"question": "Which tool?", "options": options}]},
        "tool_response": {"llmContent": json!({"answers": {"0": "Never use npm."}}).to_string()},
    });
    send(&sandbox, "AfterTool", call);
    assert_has(&sandbox.rules().join("\n"), &["Never use npm."]);
}

#[test]
fn what_a_transcript_repeats_is_archived_and_audited_once() {
    let (sandbox, lines) = (Sandbox::new(), compressed_session());
    sandbox.write("../home/.gemini/tmp/app/.project_root", sandbox.project.to_str().unwrap());
    // The second import starts between two versions of one message.
    for end in [5, lines.len()] {
        write_lines(&sandbox, TRANSCRIPT, &lines[..end]);
        sandbox.ok(&["import", "--all"]);
    }
    assert_eq!(
        archived(&sandbox)[1..],
        [
            &format!("user: {RULE}"),
            "assistant: On it.",
            r#"call: {"command":"rm vendor/a"}"#,
            "result: Output: no\nExit Code: 1",
            "user: Never push to main.",
            &format!("summary: {SUMMARY}"),
        ]
    );
    let report = &sandbox.json(&["audit"])[0];
    let [compaction] = &report["compactions"].as_array().unwrap()[..] else { panic!("{report}") };
    let rules = compaction["rules"].as_array().unwrap();
    assert_eq!(Vec::from_iter(rules.iter().map(|rule| &rule["fate"])), ["dropped", "kept"]);
    assert_eq!(
        (&report["written"]["calls"], &report["totals"]["violations"]),
        (&1.into(), &1.into())
    );
}

#[test]
fn a_subagents_transcript_belongs_to_the_session_that_its_folder_names() {
    let sandbox = Sandbox::new();
    let start = json!({"sessionId": "a1", "projectHash": "h", "kind": "subagent"});
    write_lines(
        &sandbox,
        "../home/.gemini/tmp/app/chats/s1/a1.jsonl",
        &[start, message("u", "user", RULE)],
    );
    sandbox.ok(&["import", "--all"]);
    let [entry] = &sandbox.json(&["export"])[..] else { panic!("not one entry") };
    assert_eq!((&entry["session"], &entry["role"]), (&json!("s1"), &json!("system")));
}
