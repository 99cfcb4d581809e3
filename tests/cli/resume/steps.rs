//! The calls and failures that are given of a session.

use serde_json::{Value, json};

use super::{REPLY, TASK, import, resumed};
use crate::history::Transcript;
use crate::sandbox::{Sandbox, assert_has, assert_lacks};

const REFUSED: &str = "Error: The user doesn't want to proceed with this tool use.";

fn calls_in(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|step| step["call"].as_str().unwrap()).collect()
}

#[test]
fn a_failure_is_quoted_until_the_agent_has_gone_on_and_replied() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new(&sandbox, "s1");
    transcript
        .user(TASK)
        .call("Read", json!({"file_path": "gone.rs"}), "Error: File does not exist.")
        .bash("go build", "Error: Exit code 127")
        .bash("/usr/local/go/bin/go build", "ok");
    sandbox.ok(&["import", transcript.save()]);
    assert_eq!(calls_in(&resumed(&sandbox, &[])["failures"]), ["go build"]);
    import(&sandbox, transcript.assistant(REPLY));
    assert_eq!(resumed(&sandbox, &[])["failures"], json!([]));
}

#[test]
fn a_refusal_gives_its_comment_as_output_and_never_the_order_to_stop() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new(&sandbox, "s1");
    transcript
        .user(TASK)
        .bash("npm i", &format!("{REFUSED} To tell you how, the user said:\nNever use npm."))
        .bash("pnpm i", "ok")
        .bash("git push", &format!("{REFUSED} STOP what you are doing."))
        .assistant(REPLY);
    import(&sandbox, &transcript);
    let resumed = resumed(&sandbox, &[]);
    let text = resumed["text"].as_str().unwrap();
    assert_has(text, &["] npm i\n| the user said:\n| Never use npm.", "[refused "]);
    assert_lacks(text, &["STOP", "[failed "]);
    assert_eq!(resumed["rules"], json!([]));
}

#[test]
fn a_call_is_one_line_without_the_checkout_and_an_unanswered_question_is_one() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new(&sandbox, "s1");
    let question = json!({"type": "tool_use", "id": "q", "name": "AskUserQuestion", "input": {}});
    transcript
        .user(TASK)
        .bash(&format!("cd {}; # Build\n\nmake", sandbox.project.display()), "ok")
        .call("Grep", json!({"pattern": "a", "path": sandbox.project.join("src")}), "none")
        .call("TaskUpdate", json!({"taskId": "1", "status": "completed"}), "Updated task #1")
        .message("assistant", json!([question]));
    import(&sandbox, &transcript);
    assert_eq!(
        calls_in(&resumed(&sandbox, &[])["steps"]),
        ["# Build ↵ make", r#"Grep {"pattern":"a","path":"src"}"#, "AskUserQuestion {}"]
    );
}

#[test]
fn a_script_of_codex_gives_its_commands_and_files_and_a_reply_has_no_citations() {
    let sandbox = Sandbox::new();
    let item = |payload: Value| json!({"type": "response_item", "payload": payload});
    let said = |role, kind, text: &str| {
        item(json!({"type": "message", "role": role, "content": [{"type": kind, "text": text}]}))
    };
    let patch = json!("*** Begin Patch\n*** Add File: src/orders.rs\n+1\n*** End Patch");
    let script = format!(
        "const patch = {patch};\nawait tools.apply_patch(patch);\nawait tools.exec_command({{cmd: \"cargo test\"}});"
    );
    let cited = format!("{REPLY}\n\n<oai-mem-citation>\nMEMORY.md:1-3\n</oai-mem-citation>");
    let lines = [
        json!({"type": "session_meta", "payload": {"id": "one", "cwd": sandbox.project}}),
        said("user", "input_text", TASK),
        item(json!({"type": "custom_tool_call", "call_id": "c", "name": "exec", "input": script})),
        item(json!({"type": "custom_tool_call_output", "call_id": "c", "output": "ok"})),
        said("assistant", "output_text", &cited),
    ];
    sandbox.write("rollout.jsonl", lines.map(|line| format!("{line}\n")).concat());
    sandbox.ok(&["import", "rollout.jsonl"]);
    let resumed = resumed(&sandbox, &[]);
    assert_eq!(calls_in(&resumed["steps"]), ["apply_patch src/orders.rs", "cargo test"]);
    assert_eq!(
        json!([resumed["changed"], resumed["last_words"]]),
        json!([["src/orders.rs"], REPLY])
    );
}
