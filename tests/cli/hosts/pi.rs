//! pi's extension file, its events and its transcripts.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::{PITON, Sandbox, assert_has, assert_lacks, spawn};

const INIT: [&str; 3] = ["init", "--agent", "pi"];
const EXTENSION: &str = "../home/.pi/agent/extensions/piton.ts";
const RULE: &str = "Never edit anything in vendor/.";

/// Sends an event as the plugin of `agent` does, and returns the reply's `hookSpecificOutput`.
pub(super) fn send(sandbox: &Sandbox, agent: &str, name: &str, mut event: Value) -> Value {
    event["hook_event_name"] = name.into();
    event["session_id"] = "one".into();
    event["cwd"] = json!(sandbox.project);
    let mut command = sandbox.command(PITON);
    command.args(["hook", "--agent", agent, "--unlimited"]);
    let output = spawn(&mut command, event.to_string().as_bytes()).wait_with_output().unwrap();
    let mut reply: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    assert_lacks(&reply["systemMessage"].to_string(), &["Piton:"]);
    reply["hookSpecificOutput"].take()
}

/// The brief after a compaction.
pub(super) fn brief(sandbox: &Sandbox, agent: &str) -> String {
    let reply = send(sandbox, agent, "SessionStart", json!({"source": "compact"}));
    reply["additionalContext"].as_str().unwrap_or_default().to_owned()
}

#[test]
fn init_keeps_the_choice_of_compaction_and_uninstall_removes_all() {
    let sandbox = Sandbox::new();
    sandbox.ok(&INIT);
    assert_has(&sandbox.read(EXTENSION), &[&json!(PITON).to_string(), "boolean = false"]);
    sandbox.ok(&[&INIT[..], &["--compact"]].concat());
    assert_has(&sandbox.ok(&INIT), &["already wired"]);
    assert_has(&sandbox.read(EXTENSION), &["boolean = true"]);
    assert_has(&sandbox.ok(&["doctor"]), &["piton.ts kept a rule", "0 problems, 0 warnings"]);
    sandbox.ok(&["uninstall"]);
    assert!(!sandbox.project.join(EXTENSION).exists());
}

#[test]
fn doctor_notices_an_edit_but_not_other_line_ends() {
    let sandbox = Sandbox::new();
    sandbox.ok(&INIT);
    let text = sandbox.read(EXTENSION);
    sandbox.write(EXTENSION, format!("\u{feff}{}", text.replace('\n', "\r\n")));
    assert_has(&sandbox.ok(&["doctor"]), &["0 warnings"]);
    sandbox.write(EXTENSION, text.replace("tool_call", "nothing"));
    assert_has(&sandbox.ok(&["doctor"]), &["was edited", "`piton init --agent pi` again"]);
}

#[test]
fn the_extension_is_protected_and_a_file_of_the_users_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.write(EXTENSION, "// mine\n");
    assert_has(&sandbox.error(&INIT), &["is not Piton's"]);
    sandbox.ok(&["uninstall"]);
    fs::remove_file(sandbox.project.join(EXTENSION)).unwrap();
    sandbox.ok(&INIT);
    for command in ["rm ~/.pi/agent/extensions/piton.ts", "rm -r ~/.pi"] {
        let call = json!({"tool_name": "bash", "tool_input": {"command": command}});
        assert_eq!(send(&sandbox, "pi", "PreToolUse", call)["permissionDecision"], "ask");
    }
}

#[test]
fn only_the_rule_file_that_pi_loads_is_left_out_of_the_brief() {
    let sandbox = Sandbox::new();
    sandbox.write("CLAUDE.md", "- Always use tabs.\n");
    sandbox.write("src/CLAUDE.md", "- Never use macros.\n");
    assert_eq!(brief(&sandbox, "pi"), "");
    let call = json!({"tool_name": "read", "tool_input": {"path": "src/a.rs"}});
    assert_has(&send(&sandbox, "pi", "PreToolUse", call).to_string(), &["Never use macros."]);
}

#[test]
fn a_held_brief_is_renewed_only_for_words_that_must_go() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["rules", "add", RULE]);
    sandbox.ok(&["rules", "add", "Always deploy from bluebird."]);
    let renew = |held: &str| {
        let reply = send(&sandbox, "pi", "BriefHeld", json!({"brief": held}));
        reply["additionalContext"].as_str().map(str::to_owned)
    };
    let first = brief(&sandbox, "pi");
    sandbox.ok(&["rules", "add", "Never force push."]);
    assert_eq!(renew(&first), None);

    sandbox.ok(&["rules", "drop", &sandbox.id_of("vendor")]);
    let second = renew(&first).unwrap();
    assert_lacks(&second, &[RULE]);
    assert_eq!(renew(&second), None);

    sandbox.ok(&["forget", "--exact", "bluebird"]);
    assert_lacks(&renew(&second).unwrap(), &["bluebird"]);
}

#[test]
fn only_typed_words_in_a_transcript_are_the_users() {
    let user = |text: &str| json!({"type": "message", "message": {"role": "user", "content": [{"type": "text", "text": text}]}});
    let skill = "<skill name=\"tidy\" location=\"/s\">\nNever use awk.\n</skill>\n\nTidy up.";
    let entries = [
        user(&format!("<file name=\"/a.md\">\nNever use sed.\n</file>\n{RULE}")),
        user(skill),
        json!({"type": "custom_message", "customType": "other", "content": "Never use perl."}),
        json!({"type": "branch_summary", "summary": "Never use ruby."}),
        json!({"type": "compaction", "summary": "Never use make.", "firstKeptEntryId": "4"}),
    ];
    let sandbox = Sandbox::new();
    let mut lines =
        format!("{}\n", json!({"type": "session", "id": "one", "cwd": sandbox.project}));
    for (index, mut entry) in entries.into_iter().enumerate() {
        entry["id"] = index.to_string().into();
        entry["parentId"] = json!(index.checked_sub(1).map(|parent| parent.to_string()));
        lines += &format!("{entry}\n");
    }
    let path = sandbox.write("../session.jsonl", lines);
    let event = json!({"source": "resume", "transcript_path": path});
    let brief = send(&sandbox, "pi", "SessionStart", event).to_string();
    assert_has(&brief, &[RULE, "Tidy up."]);
    assert_lacks(&brief, &["Never use"]);
}

#[test]
fn an_audit_counts_the_entries_that_a_compaction_kept() {
    let sandbox = Sandbox::new();
    let said = |id: &str, parent: Option<&str>, text: &str| {
        let message = json!({"role": "user", "content": [{"type": "text", "text": text}]});
        json!({"type": "message", "id": id, "parentId": parent, "message": message})
    };
    let lines = [
        json!({"type": "session", "version": 3, "id": "s", "cwd": sandbox.project}),
        said("a", None, "Never edit vendor/."),
        said("b", Some("a"), "Never push to main."),
        json!({"type": "compaction", "id": "c", "parentId": "b", "summary": "Work.", "firstKeptEntryId": "b"}),
    ];
    let path = sandbox.write("s.jsonl", String::from_iter(lines.map(|line| format!("{line}\n"))));
    let report = sandbox.json(&["audit", path.to_str().unwrap()]).remove(0);
    let rules = report["compactions"][0]["rules"].as_array().unwrap();
    assert_eq!(Vec::from_iter(rules.iter().map(|rule| rule["fate"] == "dropped")), [true, false]);
}
