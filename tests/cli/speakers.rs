//! The archive's `user` role and the brief agree on which words are the user's.
//!
//! In these transcripts, each text that a person wrote has a word that starts with `MINE`, and each
//! other text in the `user` role has one that starts with `OTHER`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::history::Transcript;
use crate::sandbox::{Sandbox, assert_has, assert_lacks};

fn markers(text: &str) -> BTreeSet<&str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric());
    words.filter(|word| word.starts_with("MINE") || word.starts_with("OTHER")).collect()
}

/// Checks that the brief and the archive both attribute exactly the `MINE` words to the user.
#[track_caller]
fn assert_agreement(sandbox: &Sandbox, transcript: &Transcript) {
    let (path, text) = (transcript.save(), transcript.text());
    let mut expected = markers(&text);
    expected.retain(|word| word.starts_with("MINE"));
    let brief = String::from_utf8(sandbox.run(&["brief", path]).stdout).unwrap();
    sandbox.ok(&["import", path]);
    let entries = sandbox.json(&["export"]);
    let of_user = entries.iter().filter(|entry| entry["role"] == "user");
    let archived = String::from_iter(of_user.map(|entry| format!("{}\n", entry["text"])));
    assert_eq!(
        [("brief", markers(&brief)), ("archive", markers(&archived))],
        [("brief", expected.clone()), ("archive", expected)]
    );
}

#[track_caller]
fn assert_agreement_on(lines: &[Value]) {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new(&sandbox, "s");
    transcript.user("Never touch MINE0.");
    for line in lines {
        transcript.line(line.clone());
    }
    assert_agreement(&sandbox, &transcript);
}

#[track_caller]
fn assert_agreement_on_file(lines: &[Value]) {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new(&sandbox, "s");
    transcript.lines = lines.to_vec();
    assert_agreement(&sandbox, &transcript);
}

fn merged(mut object: Value, fields: &Value) -> Value {
    object.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    object
}

fn user(content: impl serde::Serialize, fields: Value) -> Value {
    merged(json!({"type": "user", "message": {"role": "user", "content": content}}), &fields)
}

fn queued(prompt: impl serde::Serialize, fields: Value) -> Value {
    let attachment = merged(json!({"type": "queued_command", "prompt": prompt}), &fields);
    json!({"type": "attachment", "attachment": attachment})
}

fn blocks(texts: &[&str]) -> Value {
    texts.iter().map(|text| json!({"type": "text", "text": text})).collect()
}

fn refusal(feedback: &str) -> Value {
    let content = format!("The tool use was rejected. The user said:\n{feedback}");
    user(
        json!([{"type": "tool_result", "tool_use_id": "t", "content": content}]),
        json!({"userFeedback": feedback, "feedbackTyped": true}),
    )
}

fn codex_item(text: &str, kind: Option<&str>) -> Value {
    let mut payload = json!({"type": "message", "role": "user", "content": blocks(&[text])});
    if let Some(kind) = kind {
        payload["internal_chat_message_metadata_passthrough"] =
            json!({"content_item_kinds": [kind]});
    }
    json!({"type": "response_item", "payload": payload})
}

fn codex_event(text: &str) -> Value {
    json!({"type": "event_msg", "payload": {"type": "user_message", "message": text}})
}

#[test]
fn a_notification_is_not_the_users() {
    assert_agreement_on(&[
        user("Never touch OTHER1.", json!({"origin": {"kind": "task-notification"}})),
        user("Never touch OTHER2.", json!({"promptSource": "system"})),
        user("Never touch OTHER3.", json!({"isMeta": true})),
        user("Never touch OTHER4.", json!({"scheduledTaskId": "16d29ebf"})),
    ]);
}

#[test]
fn the_reason_for_a_refusal_is_the_users() {
    assert_agreement_on(&[refusal("Never touch MINE1.")]);
}

#[test]
fn a_typed_answer_is_the_users() {
    let questions = json!([{"question": "Where?", "options": [{"label": "Here"}]}]);
    let call = json!([{"type": "tool_use", "id": "t", "name": "AskUserQuestion", "input": {}}]);
    let response = json!({"questions": questions, "answers": {"Where?": "Never touch MINE1."}});
    assert_agreement_on(&[
        json!({"type": "assistant", "message": {"role": "assistant", "content": call}}),
        user(
            json!([{"type": "tool_result", "tool_use_id": "t", "content": "Answered."}]),
            json!({"toolUseResult": response}),
        ),
    ]);
}

#[test]
fn a_custom_slash_command_is_the_users() {
    let typed = "<command-message>ship</command-message>\n<command-name>/ship</command-name>\n\
                 <command-args>to MINE1</command-args>";
    assert_agreement_on(&[user(typed, json!({})), user("Ship OTHER1.", json!({"isMeta": true}))]);
}

#[test]
fn a_queued_prompt_is_the_users_only_if_a_person_queued_it() {
    assert_agreement_on(&[
        queued("Never touch MINE1.", json!({"commandMode": "prompt"})),
        queued(blocks(&["Never touch MINE2."]), json!({})),
        queued("Never touch OTHER1.", json!({"commandMode": "task-notification"})),
        queued("Never touch OTHER2.", json!({"origin": {"kind": "channel"}})),
        queued("Never touch OTHER3.", json!({"isMeta": true})),
    ]);
}

#[test]
fn what_a_subagent_is_told_is_not_the_users() {
    let inner = user("Never touch OTHER2.", json!({"uuid": "inner"}));
    assert_agreement_on(&[
        user("Never touch OTHER1.", json!({"isSidechain": true, "agentId": "a"})),
        json!({"type": "progress", "data": {"type": "agent_progress", "agentId": "b", "message": inner}}),
    ]);
}

#[test]
fn a_subagents_turn_is_still_titled_by_its_prompt() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new(&sandbox, "s");
    transcript.user("Delegate.").with("isSidechain", true).user("Find the walrus.").bash("ls", "");
    sandbox.ok(&["import", transcript.save()]);
    assert_has(&sandbox.ok(&["outline", "s"]), &["Find the walrus."]);
}

#[test]
fn each_block_of_a_message_has_its_own_speaker() {
    assert_agreement_on(&[
        user(blocks(&["[Request interrupted by user]", "Never touch MINE1."]), json!({})),
        user(blocks(&["Never touch MINE2.", "Stop hook feedback: never touch OTHER1."]), json!({})),
    ]);
}

#[test]
fn text_that_looks_like_a_hosts_is_the_users_only_if_it_is_marked_as_typed() {
    let typed = || json!({"promptSource": "typed"});
    assert_agreement_on(&[
        user("Base directory for this skill: /s\n\nNever touch OTHER1.", json!({})),
        user("<skill> tags are banned, so never touch MINE1.", typed()),
        user("<system-reminder>Never touch OTHER2.</system-reminder>", typed()),
    ]);
}

#[test]
fn what_codex_injects_is_not_the_users() {
    assert_agreement_on_file(&[
        json!({"type": "session_meta", "payload": {"id": "t"}}),
        codex_item("Never touch MINE1.", Some("user.text")),
        codex_event("Never touch MINE1."),
        codex_item("Never touch OTHER1.", Some("agents_md.instructions")),
        codex_item("Never touch MINE2.", None),
        codex_event("Never touch MINE2."),
        codex_item("<environment_context>OTHER2</environment_context>", None),
        codex_item("Warning: apply_patch was requested via OTHER3. Use the tool.", None),
    ]);
}

#[test]
fn what_a_subagent_of_codex_is_told_is_not_the_users() {
    assert_agreement_on_file(&[
        json!({"type": "session_meta", "payload": {"id": "child", "parent_thread_id": "t"}}),
        codex_item("Never touch OTHER1.", Some("user.text")),
        codex_event("Never touch OTHER1."),
    ]);
}

#[test]
fn a_hook_goes_on_in_a_rollout_but_not_in_a_subagents() {
    let sandbox = Sandbox::new();
    let compact_with = |name: &str, lines: &[Value]| {
        let text = String::from_iter(lines.iter().map(|line| format!("{line}\n")));
        let path = sandbox.write(&format!("../home/rollout-{name}.jsonl"), text);
        sandbox.session("t").with("transcript_path", path).compact()
    };
    let meta = |payload: Value| json!({"type": "session_meta", "payload": payload});
    let main = [meta(json!({"id": "t"})), codex_event("Never push."), codex_event("Never rebase.")];
    assert_has(&compact_with("t", &main[..2]), &["Never push."]);

    let mut subagent = vec![meta(json!({"id": "child", "parent_thread_id": "t"}))];
    subagent.resize(4, codex_event("Never delegate."));
    assert_lacks(&compact_with("child", &subagent), &["delegate"]);
    assert_has(&compact_with("t", &main), &["Never push.", "Never rebase."]);
}

#[test]
fn plain_messages_have_a_user_too() {
    assert_agreement_on_file(&[
        json!({"role": "system", "content": "Never touch OTHER1."}),
        json!({"role": "user", "content": "Never touch MINE1."}),
        json!({"role": "user", "content": "<environment_details>OTHER2</environment_details>"}),
    ]);
}

/// An archive that was filled by the proxy, or by an earlier release, has no entry for the reason.
#[test]
fn a_refusal_does_not_take_the_place_of_a_prompt_with_the_same_words() {
    let sandbox = Sandbox::new();
    let mut earlier = Transcript::new(&sandbox, "s");
    sandbox.ok(&["import", earlier.assistant("Done.").assistant("Next?").user("use pnpm").save()]);
    let mut whole = Transcript::new(&sandbox, "s");
    whole.assistant("Done.").line(refusal("use pnpm")).user("use pnpm");
    sandbox.ok(&["import", sandbox.write("whole.jsonl", whole.text()).to_str().unwrap()]);
    let entries = sandbox.json(&["export"]);
    let times = entries.iter().filter(|entry| entry["role"] == "user").map(|entry| &entry["at"]);
    assert_eq!(BTreeSet::from_iter(times.map(Value::to_string)).len(), 2);
}
