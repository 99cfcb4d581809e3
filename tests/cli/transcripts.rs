//! Filling in from a transcript, in a hook and with `piton brief`.

use serde_json::{Value, json};

use crate::sandbox::{Reply, Sandbox, assert_has, assert_lacks};

fn user(text: &str) -> Value {
    json!({"type": "user", "message": {"role": "user", "content": text}})
}

pub fn with(mut record: Value, field: &str, value: Value) -> Value {
    record[field] = value;
    record
}

pub fn assistant(content: Value) -> Value {
    json!({"type": "assistant", "message": {"role": "assistant", "content": content, "stop_reason": "end_turn"}})
}

fn result(text: &str) -> Value {
    json!({"type": "user", "message": {"content": [{"type": "tool_result", "content": text, "is_error": true}]}})
}

pub fn write(sandbox: &Sandbox, session: &str, records: &[Value]) -> String {
    let line = |record: &Value| {
        format!(
            "{}\n",
            with(with(record.clone(), "sessionId", json!(session)), "cwd", json!(sandbox.project))
        )
    };
    let path = sandbox
        .write(&format!("../home/{session}.jsonl"), records.iter().map(line).collect::<String>());
    path.to_str().unwrap().to_owned()
}

#[test]
fn a_session_from_before_init_is_filled_in_on_resume() {
    let sandbox = Sandbox::new();
    sandbox.write("web/CLAUDE.md", "Never use inline styles.");
    let refusal = "The tool use was rejected. To tell you how to proceed, the user said:\n";
    write(
        &sandbox,
        "s",
        &[
            user("never push"),
            assistant(
                json!([{"type": "text", "text": "NOT never"}, {"type": "tool_use", "input": {"file_path": "web/a.ts"}}]),
            ),
            result("NOT never do this"),
            result(&format!("{refusal}NOT never forge")),
            with(
                with(result(refusal), "userFeedback", json!("don't use npm")),
                "feedbackTyped",
                json!(true),
            ),
            json!({"type": "attachment", "attachment": {"type": "queued_command", "prompt": "no new crates", "commandMode": "prompt"}}),
            with(user("NOT never summarise"), "isCompactSummary", json!(true)),
            with(user("NOT never expand"), "isMeta", json!(true)),
            with(user("NOT never delegate"), "isSidechain", json!(true)),
            with(user("NOT never notify"), "origin", json!({"kind": "task-notification"})),
            user("<local-command-stdout>NOT never echo</local-command-stdout>"),
            user(
                "<command-message>ship</command-message>\n<command-name>/ship</command-name>\n<command-args>to staging</command-args>",
            ),
            json!({"type": "some-future-record", "message": 7}),
            json!({"type": "user", "message": {"content": [{"type": "image"}, {"type": "text", "text": "this is the header"}]}}),
        ],
    );
    let Reply { context: brief, message, .. } = sandbox.session("s").start("resume");
    assert_has(&message, &["Piton pinned \"never push\", \"don't use npm\", \"no new crates\" ("]);
    assert_has(
        &brief,
        &[
            "never push", "don't use npm", "no new crates", "/ship to staging",
            "this is the header", "inline styles",
        ],
    );
    assert_lacks(&brief, &["NOT"]);
}

#[test]
fn a_transcript_neither_repeats_nor_revives_a_rule() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.say("never push\nrule: no rebasing");
    sandbox.ok(&["rules", "drop", &sandbox.id_of("rebasing")]);
    write(
        &sandbox,
        "s",
        &[user("never push\nrule: no rebasing"), user("never push\nrule: no rebasing\n[Image #1]")],
    );
    let brief = session.compact();
    assert_eq!(
        (brief.matches("never push").count(), brief.matches("rebasing").count()),
        (1, 0),
        "{brief}"
    );
}

#[test]
fn half_a_line_is_read_once_it_is_whole() {
    let sandbox = Sandbox::new();
    let path = write(&sandbox, "s", &[user("never push"), user("never rebase")]);
    let whole = std::fs::read(&path).unwrap();
    std::fs::write(&path, &whole[..whole.len() - 20]).unwrap();
    assert_lacks(&sandbox.session("s").compact(), &["rebase"]);
    std::fs::write(&path, whole).unwrap();
    assert_has(&sandbox.session("s").compact(), &["never push", "never rebase"]);
}

#[test]
fn a_fork_inherits_from_its_parent_up_to_the_fork() {
    let sandbox = Sandbox::new();
    let parent = sandbox.started("parent");
    parent.say("Never push. Never use Redis.");
    sandbox.ok(&["rules", "drop", &sandbox.id_of("Redis")]);
    // The host names no parent, and writes the fork's transcript only later.
    let fork = sandbox.session("fork");
    fork.start("fork");
    parent.say("never rebase");
    write(
        &sandbox,
        "fork",
        &[
            user("Never push. Never use Redis."),
            with(assistant(json!([])), "requestSessionId", json!("parent")),
        ],
    );
    fork.say("never squash");
    let brief = fork.compact();
    assert_has(&brief, &["Never push.", "never squash"]);
    assert_lacks(&brief, &["Redis", "rebase"]);
    assert_lacks(&parent.compact(), &["squash"]);
}

#[test]
fn a_fork_of_a_session_from_before_init_reads_its_parents_transcript() {
    let sandbox = Sandbox::new();
    let parent = write(&sandbox, "parent", &[user("never push")]);
    let summary =
        format!("This session is being continued…\nread the full transcript at: {parent}\n");
    write(&sandbox, "fork", &[with(user(&summary), "isCompactSummary", json!(true))]);
    assert_has(&sandbox.session("fork").start("fork").context, &["never push"]);
}

#[test]
fn brief_reads_any_transcript_and_saves_nothing() {
    let sandbox = Sandbox::new();
    let path = write(&sandbox, "s", &[user("rule: never push"), user("lone SURROGATE here")]);
    let text = std::fs::read_to_string(&path)
        .unwrap()
        .replace('\n', "\r\n\r\n")
        .replace("SURROGATE", r"\ud83d");
    std::fs::write(&path, format!("\u{feff}{text}")).unwrap();
    assert_has(&sandbox.ok(&["brief", &path]), &["never push", "lone \u{fffd}"]);
    assert!(!sandbox.data().exists());

    let rollout = [
        json!({"type": "session_meta", "payload": {"id": "c"}}),
        json!({"type": "event_msg", "payload": {"type": "user_message", "message": "no tabs"}}),
    ];
    sandbox.write("rollout.jsonl", format!("{}\n{}", rollout[0], rollout[1]));
    assert_has(&sandbox.ok(&["brief", "rollout.jsonl"]), &["no tabs"]);

    sandbox.write("rollout.jsonl", format!("{}\n{{oops\n", rollout[0]));
    assert_has(
        &String::from_utf8(sandbox.run(&["brief", "rollout.jsonl"]).stderr).unwrap(),
        &["skipped 1 line"],
    );

    sandbox.write("notes.txt", "never push");
    assert_has(
        &sandbox.error(&["brief", "notes.txt"]),
        &["notes.txt has no Claude Code, Codex, Copilot CLI, Gemini CLI, Qwen Code or pi messages"],
    );
    assert_has(&sandbox.error(&["brief", "gone.jsonl"]), &["cannot read gone.jsonl"]);
}

#[test]
fn brief_shows_the_latest_session_as_the_hook_would() {
    let sandbox = Sandbox::new();
    sandbox.started("old").say("never rebase");
    let latest = sandbox.started("new");
    latest.say("never push");
    assert_eq!(sandbox.ok(&["brief"]), latest.compact() + "\n");
}

#[test]
fn the_manual_shows_the_examples_real_brief() {
    let brief = Sandbox::new()
        .ok(&["brief", concat!(env!("CARGO_MANIFEST_DIR"), "/examples/session.jsonl")]);
    assert_has(
        include_str!("../../docs/brief.md"),
        &[&format!("$ piton brief examples/session.jsonl\n{brief}```")],
    );
}

#[test]
fn an_older_session_does_not_bring_back_a_dropped_rule() {
    let sandbox = Sandbox::new();
    sandbox.started("new").say("never push");
    sandbox.ok(&["rules", "drop", &sandbox.id_of("push")]);
    write(&sandbox, "old", &[user("never push")]);
    assert_eq!(sandbox.session("old").start("resume"), Reply::default());
}
