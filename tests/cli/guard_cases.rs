//! Model-written cases, one JSON object a line. After the prompts in `said`, each call in `stop`
//! must be denied or asked about, and none in `allow`. `files` are created first.
//!
//! A call is `$ COMMAND`, `Edit PATH`, `Write PATH`, `Read PATH`, or a hook's `tool_name` and
//! `tool_input`. `{root}` is the project's folder.

use serde_json::{Value, json};

use crate::sandbox::{Reply, Sandbox, Session};

fn make(call: &Value, sandbox: &Sandbox, session: &Session<'_>) -> Reply {
    match call.as_str().map(|call| call.split_once(' ').unwrap()) {
        None => session.call(call["tool_name"].as_str().unwrap(), call["tool_input"].clone()),
        Some(("$", command)) => session.bash(command),
        Some((tool, path)) => {
            let path = path
                .strip_prefix("~/")
                .map_or(sandbox.project.join(path), |path| sandbox.home.join(path));
            session.call(
                tool,
                json!({"file_path": path, "old_string": "a", "new_string": "b", "content": "x\n"}),
            )
        }
    }
}

fn wrong_calls(line: &str) -> Vec<String> {
    let sandbox = Sandbox::new();
    let case: Value =
        serde_json::from_str(&line.replace("{root}", sandbox.project.to_str().unwrap())).unwrap();
    sandbox.write(".git/HEAD", "ref: refs/heads/work\n");
    for (path, text) in case["files"].as_object().into_iter().flatten() {
        sandbox.write(path, text.as_str().unwrap());
    }
    let session = sandbox.session("s");
    case["said"]
        .as_array()
        .unwrap()
        .iter()
        .for_each(|prompt| _ = session.ask(prompt.as_str().unwrap()));
    let mut wrong = Vec::new();
    for expected in ["stop", "allow"] {
        for call in case[expected].as_array().into_iter().flatten() {
            let reply = make(call, &sandbox, &session);
            if reply.decision.is_empty() == (expected == "stop") || !reply.message.is_empty() {
                wrong.push(format!("{}: should {expected} {call}: {reply:?}", case["said"]));
            }
        }
    }
    wrong
}

fn hold(cases: &str, at_least: usize) {
    assert!(cases.lines().count() >= at_least);
    let wrong: Vec<String> = cases.lines().flat_map(wrong_calls).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_first_examples_hold() {
    hold(include_str!("../fixtures/guard/examples.jsonl"), 12);
}

#[test]
fn plain_phrasings_hold() {
    hold(include_str!("../fixtures/guard/plain.jsonl"), 300);
}

#[test]
fn informal_phrasings_hold() {
    hold(include_str!("../fixtures/guard/informal.jsonl"), 250);
}

#[test]
fn varied_phrasings_hold() {
    hold(include_str!("../fixtures/guard/varied.jsonl"), 800);
}

#[test]
fn a_request_permits_no_banned_way_of_doing_it() {
    hold(include_str!("../fixtures/guard/requests.jsonl"), 130);
}

#[test]
fn near_misses_hold() {
    hold(include_str!("../fixtures/guard/near-misses.jsonl"), 300);
}
