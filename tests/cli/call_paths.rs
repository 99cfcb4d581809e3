//! The guard, the archive and the transcript reader find the same paths in a call.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const PATH: &str = "db/a.sql";

fn calls() -> Vec<(&'static str, Value)> {
    let patch = |body: &str| json!({"input": format!("*** Begin Patch\n{body}\n*** End Patch")});
    vec![
        ("Write", json!({"file_path": PATH})),
        ("mcp__a__write_file", json!({"filename": PATH})),
        ("mcp__b__replace", json!({"relative_path": PATH})),
        ("mcp__c__read_files", json!({"paths": ["x.txt", PATH]})),
        ("mcp__d__move_file", json!({"source": PATH, "destination": "x.txt"})),
        ("mcp__e__move_file", json!({"source": "x.txt", "destination": PATH})),
        ("apply_patch", patch(&format!("*** Delete File: {PATH}"))),
        ("apply_patch", patch(&format!("*** Update File: x.txt\n*** Move to: {PATH}"))),
        ("apply_patch", json!({"patch": format!("--- a/{PATH}\n+++ b/{PATH}\n@@\n-1\n+2")})),
    ]
}

#[test]
fn every_reader_finds_the_path() {
    let mut misses = Vec::new();
    for (tool, input) in calls() {
        let sandbox = Sandbox::new();
        sandbox.ok(&["rules", "add", "--no-write", "db/**", "--no-read", "db/**", "Hands off."]);
        sandbox.ok(&["rules", "add", "--path", "db/**", "Migrations are append-only."]);
        let call = json!({"type": "tool_use", "id": "1", "name": tool, "input": input});
        let line = json!({
            "type": "assistant", "sessionId": "old", "cwd": sandbox.project,
            "message": {"role": "assistant", "content": [call]},
        });
        let transcript = sandbox.write("../home/old.jsonl", format!("{line}\n"));
        let transcript = transcript.to_str().unwrap();
        sandbox.ok(&["import", transcript]);
        let archived = sandbox.json(&["export", "old"]).remove(0);
        for (reader, has_found) in [
            ("guard", sandbox.session("s").call(tool, input.clone()).decision == "deny"),
            ("archive", archived["paths"].as_array().unwrap().contains(&json!(PATH))),
            ("brief", sandbox.ok(&["brief", transcript]).contains("append-only")),
        ] {
            if !has_found {
                misses.push(format!("{reader}: {tool} {input}"));
            }
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}
