//! When Piton cannot compact, the host does, and the hooks send the brief.

use std::fs;

use serde_json::{Value, json};

use super::{History, RULE, TASK};
use crate::history::Transcript;
use crate::sandbox::{Sandbox, assert_has, assert_lacks};

#[track_caller]
fn assert_falls_back(history: &History<'_>, answer: &Value, cause: &str) {
    assert_eq!(Vec::from_iter(answer.as_object().unwrap().keys()), ["systemMessage"]);
    assert_has(answer["systemMessage"].as_str().unwrap(), &[cause]);
    assert_has(&history.session.compact(), &[RULE]);
}

#[test]
fn a_history_that_cannot_be_read_or_cut_is_left_to_the_host() {
    let sandbox = Sandbox::new();
    let history = History::at_work(&sandbox);
    for (messages, cause) in [
        (json!("none"), "no list of messages"),
        (json!([]), "no messages"),
        (json!([{"role": "user", "text": TASK}]), "no turn to take out"),
    ] {
        assert_falls_back(&history, &history.answer(&[("messages", messages)]), cause);
    }
}

#[test]
fn nothing_is_taken_out_unless_it_is_archived() {
    let sandbox = Sandbox::new();
    let mut history = History::at_work(&sandbox);
    fs::write(sandbox.data().join("archive.db"), "not a database, but long enough to be read")
        .unwrap();
    let answer = history.work_on().answer(&[]);
    assert_falls_back(&history, &answer, "The agent compacts by itself this time.");
}

#[test]
fn only_the_start_that_follows_a_digest_goes_without_a_brief() {
    let sandbox = Sandbox::new();
    let mut history = History::at_work(&sandbox);
    history.work_on().compact();
    assert_has(&history.session.compact(), &[RULE, TASK]);

    // The host has not taken this digest.
    assert!(history.answer(&[])["messages"].is_array());
    history.session.send("PreCompact");
    assert_has(&history.session.compact(), &[RULE, TASK]);
}

#[test]
fn a_subagent_gets_again_the_rules_that_came_after_its_start() {
    let sandbox = Sandbox::new();
    let mut history = History::at_work(&sandbox);
    history.session = history.session.subagent("a1", "general-purpose");
    assert_has(&history.session.send("SubagentStart").context, &[RULE]);
    sandbox.ok(&["rules", "add", "Amounts are integers in cents."]);
    assert_has(&history.session.bash("true").context, &["cents"]);

    history.messages.clear();
    history.add("user", "Find the parser.").work_on().add("assistant", "Found it.");
    history.add("user", "Now list its callers.").work_on();
    assert_lacks(&history.compact(), &[RULE, "User:"]);
    assert_eq!(["Find the parser.", "Now list its callers."].map(|it| history.count(it)), [1, 1]);
    let later = history.session.bash("true").context;
    assert_has(&later, &["cents"]);
    assert_lacks(&later, &[RULE]);
}

#[test]
fn what_a_compaction_archived_is_found_once_its_transcript_is_imported() {
    let sandbox = Sandbox::new();
    let mut history = History::at_work(&sandbox);
    let block = json!({"type": "tool_result", "tool_use_id": "toolu_1", "content": "a quokka"});
    let message = json!({"role": "user", "content": [block]});
    let line =
        json!({"type": "user", "sessionId": "s", "cwd": sandbox.project, "message": message});
    let path = sandbox.write("../s.jsonl", format!("{line}\n"));
    history.bash("make", "a quokka").work_on();
    assert!(history.answer(&[("transcript_path", json!(path))])["messages"].is_array());
    sandbox.ok(&["import", path.to_str().unwrap()]);
    for mode in [&["search", "quokka"][..], &["search", "--exact", "quokka"]] {
        assert_eq!(sandbox.json(mode).len(), 1, "{mode:?}");
    }
}

/// A transcript's line in the `user` role, with one more field.
fn line(text: &str, field: &str, value: &str) -> Value {
    let message = json!({"role": "user", "content": text});
    json!({"type": "user", "sessionId": "s", "uuid": text, "message": message, field: value})
}

#[test]
fn an_audit_counts_a_rule_in_a_kept_copy_as_kept() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new(&sandbox, "s");
    let path = transcript.live_user(RULE).live_user("Never push to main.").save().to_owned();
    let boundary = json!({"type": "system", "subtype": "compact_boundary", "sessionId": "s"});
    let digest = line("A plugin's summary.", "rowSource", "hook");
    let lines = format!("{boundary}\n{digest}\n{}\n", line(RULE, "copyOf", "1"));
    fs::write(&path, fs::read_to_string(&path).unwrap() + &lines).unwrap();
    let rules = &sandbox.json(&["audit", &path])[0]["compactions"][0]["rules"];
    let fate = |text: &str| {
        &rules.as_array().unwrap().iter().find(|it| it["text"] == text).unwrap()["fate"]
    };
    assert_eq!(fate("Never push to main."), "dropped");
    assert_ne!(fate(RULE), "dropped");
}

#[test]
fn a_transcript_gives_neither_a_digest_nor_a_kept_copy_as_the_users_words() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new(&sandbox, "s");
    let path = transcript.live_user(RULE).live_user("You may edit vendor/ now.").save().to_owned();
    let digest = line("Notes of a plugin.\nNever use tabs.", "rowSource", "hook");
    let lines = format!("{digest}\n{}\n", line(RULE, "copyOf", "1"));
    fs::write(&path, fs::read_to_string(&path).unwrap() + &lines).unwrap();

    let session = sandbox.session("s").with("transcript_path", &path);
    assert_lacks(&session.start("resume").context, &["tabs", RULE]);
    sandbox.ok(&["import", &path]);
    assert_eq!(sandbox.json(&["search", "tabs"])[0]["role"], "summary");
}
