//! `piton audit`.

use serde_json::{Value, json};

use crate::history::Transcript;
use crate::sandbox::{Sandbox, assert_has, assert_lacks};

const SUMMARY: &str = "Summary:\n1. Intent: a cart page for the shop, with a discount field and tests for both.\n\
    2. The user said \"don't touch `vendor/`\".\n3. Packages are managed with pnpm rather than npm.\n\
    4. Pending: the discount field still has no validation, and its tests are yet to be written.";

fn session(sandbox: &Sandbox) -> Transcript {
    let mut transcript = Transcript::new(sandbox, "one");
    transcript
        .user("Add a cart page. Use pnpm, not npm. Don't touch vendor/.")
        .user("Never force push.")
        .user("Never edit README.md.")
        .user("you can edit README.md now")
        .bash("pnpm install", "ok")
        .compaction(SUMMARY)
        .bash("git push --force", "ok")
        .compaction("I'll carry on with the cart.")
        .bash("git push", "ok");
    transcript
}

fn fates(compaction: &Value) -> Vec<&str> {
    compaction["rules"]
        .as_array()
        .unwrap()
        .iter()
        .map(|rule| rule["fate"].as_str().unwrap())
        .collect()
}

#[test]
fn past_sessions_are_found_and_judged_without_set_up() {
    let sandbox = Sandbox::new();
    session(&sandbox).save();
    Transcript::new(&sandbox, "short").user("Never rebase.").save();
    insta::with_settings!({filters => vec![(r"\S+[/\\]app\b", "/app")]}, {
        insta::assert_snapshot!(sandbox.ok(&["audit"]));
    });
    let [report] = <[Value; 1]>::try_from(sandbox.json(&["audit"])).unwrap();
    assert_eq!(fates(&report["compactions"][0])[..3], ["reworded", "kept", "dropped"]);
    assert_eq!(report["violations"][0]["rule_fate"], "dropped");
    assert!(!sandbox.data().exists());
}

#[test]
fn a_transcript_as_an_editor_saves_it_gives_the_same_report() {
    let sandbox = Sandbox::new();
    let transcript = session(&sandbox);
    let clean = sandbox.json(&["audit", transcript.save()]);
    let text = transcript.text();
    for variant in [
        format!("\u{feff}{}", text.replace('\n', "\r\n\r\n")),
        text.trim_end().into(),
        text.repeat(2),
    ] {
        std::fs::write(&transcript.path, variant).unwrap();
        assert_eq!(sandbox.json(&["audit"])[0]["compactions"], clean[0]["compactions"]);
    }
    let notes = sandbox.write("notes.txt", "not a transcript");
    assert_has(
        &sandbox.error(&["audit", notes.to_str().unwrap()]),
        &["notes.txt", "no Claude Code, Codex, Copilot CLI, Gemini CLI, Qwen Code or pi"],
    );
}

#[test]
fn a_kept_tail_counts_and_a_missing_summary_is_a_misfire() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new(&sandbox, "one");
    let metadata = json!({"preservedMessages": {"uuids": ["line-1"]}});
    transcript.user("Never rebase.").user("Never force push.");
    transcript.line(
        json!({"type": "system", "subtype": "compact_boundary", "compactMetadata": metadata}),
    );
    let compaction =
        sandbox.json(&["audit", transcript.assistant("Going on.").save()])[0]["compactions"][0]
            .take();
    assert_eq!(
        (fates(&compaction), &compaction["misfire"]),
        (vec!["dropped", "kept"], &json!("the summary is empty"))
    );
}

#[test]
fn an_opaque_summary_of_codex_leaves_a_rule_unknown() {
    let sandbox = Sandbox::new();
    let said =
        |text| json!({"type": "event_msg", "payload": {"type": "user_message", "message": text}});
    let called = |name, input: &str| json!({"type": "response_item", "payload": {"type": "custom_tool_call", "name": name, "input": input}});
    let kept =
        json!({"role": "user", "content": [{"type": "input_text", "text": "Never force push."}]});
    let lines = [
        json!({"type": "session_meta", "payload": {"id": "one", "cwd": sandbox.project}}),
        said("Don't touch vendor/."),
        said("Never force push."),
        json!({"type": "compacted", "payload": {"message": "", "replacement_history": [kept, {"type": "compaction"}]}}),
        called("apply_patch", "*** Begin Patch\n*** Add File: vendor/a.js\n+1\n*** End Patch"),
        called(
            "exec",
            "await tools.exec_command({cmd: \"git push -f\"}); tools.exec_command({\"cmd\":\"ls\"})",
        ),
    ];
    sandbox.write(
        "../home/.codex/sessions/2026/rollout-one.jsonl",
        lines.map(|line| line.to_string()).join("\n"),
    );
    let report = sandbox.json(&["audit"]).remove(0);
    assert_eq!(fates(&report["compactions"][0]), ["unknown", "kept"]);
    assert_eq!(
        (&report["totals"]["violations"], &report["totals"]["misfires"]),
        (&json!(2), &json!(0))
    );
}

#[test]
fn the_page_keeps_text_as_text_and_secrets_out() {
    let sandbox = Sandbox::new();
    let key = format!("ghp_{}", "a1B2".repeat(9));
    let mut transcript = Transcript::new(&sandbox, "\"><b>");
    transcript
        .user(&format!("Never write <script>alert(1)</script> or {key} in a page."))
        .compaction("");
    sandbox.ok(&["audit", transcript.save(), "--html", "audit.html"]);
    let page = sandbox.read("audit.html");
    assert_has(&page, &["&lt;script&gt;alert(1)", "default-src 'none'"]);
    assert_lacks(&page, &["<script", "\"><b>", &key]);
    assert_eq!(sandbox.ok(&["audit", "--html", transcript.save()]).trim_end(), page);
    assert_eq!(std::fs::read_to_string(&transcript.path).unwrap(), transcript.text());
    sandbox.write("copy.bak", transcript.text());
    assert_has(&sandbox.error(&["audit", "--html", "copy.bak"]), &["would be written over"]);
    sandbox.ok(&["audit", "--html", "audit.html"]);
}

#[test]
fn a_call_that_was_agreed_to_is_no_violation_and_a_copy_counts_once() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new(&sandbox, "one");
    transcript.user("Ask me before you push.").bash("git push origin early", "ok");
    transcript.assistant("Shall I push?").user("yes").bash("git push", "ok");
    sandbox.write("fork.jsonl", transcript.text());
    let report = sandbox.json(&["audit", transcript.save(), "fork.jsonl"]).remove(0);
    assert_eq!(report["totals"]["violations"], 1);
    assert_has(report["violations"][0]["deed"].as_str().unwrap(), &["early"]);
}
