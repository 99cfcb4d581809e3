//! The plugin of opencode and Kilo, its events, and the wiring of earlier releases.

use serde_json::{Value, json};

use super::pi::{brief, send};
use crate::sandbox::{PITON, Sandbox, assert_has, assert_lacks, is_stored};

const INIT: [&str; 3] = ["init", "--agent", "opencode"];
const RULE: &str = "Never edit anything in vendor/.";

/// `{"model": "anthropic/big"}` with a comment, as an earlier release wired it.
fn through_the_proxy() -> String {
    let server = json!({"piton": {"type": "local", "command": [PITON, "mcp"]}});
    let options = json!({"baseURL": "http://127.0.0.1:8257/v1", "pitonReplaced": ""});
    let provider = json!({"anthropic": {"options": options}});
    format!(
        "{{\n  // Mine, café\n  \"model\": \"anthropic/big\",\n  \"mcp\": {server},\n  \"provider\": {provider}\n}}\n"
    )
}

fn say(sandbox: &Sandbox, parts: Value) {
    send(sandbox, "opencode", "UserPromptSubmit", json!({"parts": parts}));
}

#[test]
fn the_plugin_is_a_file_of_its_own_that_goes_again() {
    for agent in ["opencode", "kilo"] {
        let sandbox = Sandbox::new();
        let plugin = sandbox.home.join(format!(".config/{agent}/plugins/piton.ts"));
        sandbox.write("opencode.json", "not JSON");
        sandbox.ok(&["init", "--agent", agent]);
        assert!(plugin.exists());
        assert_has(&sandbox.ok(&["doctor"]), &["piton.ts kept a rule", "0 problems, 0 warnings"]);
        sandbox.ok(&["uninstall"]);
        assert!(!plugin.exists());
        assert_eq!(sandbox.read("opencode.json"), "not JSON");
    }
}

#[test]
fn init_and_uninstall_undo_the_proxys_wiring() {
    let original = "{\n  // Mine, café\n  \"model\": \"anthropic/big\"\n}\n";
    let on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for command in [&INIT[..], &["uninstall"]] {
        let sandbox = Sandbox::new();
        let users = "../home/.config/opencode/opencode.json";
        sandbox.write("opencode.jsonc", through_the_proxy());
        sandbox.write(users, on_windows(&through_the_proxy()));
        let report = String::from_utf8(sandbox.run(&["doctor"]).stdout).unwrap();
        assert_has(&report, &["which its plugin replaces"]);
        sandbox.ok(command);
        assert_eq!(sandbox.read("opencode.jsonc"), original);
        assert_eq!(sandbox.read(users), on_windows(original));
    }
}

#[test]
fn a_file_that_an_earlier_release_created_is_deleted() {
    let created = through_the_proxy().replace(
        "// Mine, café\n  \"model\": \"anthropic/big\"",
        "\"$schema\": \"https://opencode.ai/config.json#\"",
    );
    for command in [&INIT[..], &["uninstall"]] {
        let sandbox = Sandbox::new();
        let file = sandbox.write("opencode.json", &created);
        sandbox.ok(command);
        assert!(!file.exists());
    }
}

#[test]
fn init_warns_if_opencode_would_wait_for_npm() {
    let sandbox = Sandbox::new();
    sandbox.write("../home/.config/opencode/.gitignore", "node_modules\n");
    let warnings = || String::from_utf8(sandbox.run(&INIT).stderr).unwrap();
    assert_has(&warnings(), &["npm_config_offline"]);
    sandbox.write("../home/.config/opencode/node_modules/.package-lock.json", "{}");
    assert_eq!(warnings(), "");
}

#[test]
fn typed_words_and_answers_make_rules_and_a_patch_is_checked() {
    let sandbox = Sandbox::new();
    let attached = json!({"text": "Never use sed.", "synthetic": true});
    say(&sandbox, json!([{"text": format!("\"{RULE}\"")}, attached]));
    say(&sandbox, json!([attached]));
    let question = json!({"question": "Which?", "options": [{"label": "Never use awk."}]});
    let answered = json!({
        "tool_name": "question",
        "tool_input": {"questions": [question]},
        "tool_response": {"answers": [["Never force push."]]},
    });
    send(&sandbox, "opencode", "PostToolUse", answered);
    let brief = brief(&sandbox, "opencode");
    assert_has(&brief, &[&format!("oldest first:\n- {RULE}\n- Never force push.")]);
    assert_lacks(&brief, &["Never use"]);

    let patch = "*** Begin Patch\n*** Add File: vendor/a.js\n+1\n*** End Patch";
    let call = json!({"tool_name": "apply_patch", "tool_input": {"patchText": patch}});
    assert_eq!(send(&sandbox, "opencode", "PreToolUse", call)["permissionDecision"], "deny");
}

#[test]
fn a_history_is_archived_once_and_masked() {
    let sandbox = Sandbox::new();
    let secret = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let state = json!({"input": {"command": "env"}, "output": format!("PORT=7399\nKEY={secret}")});
    let messages = json!([
        {"info": {"role": "user"}, "parts": [{"type": "text", "text": RULE}]},
        {"info": {"role": "assistant"}, "parts": [{"type": "tool", "tool": "bash", "callID": "1", "state": state}]},
        {"info": {"role": "assistant", "summary": true}, "parts": [{"type": "text", "text": "Never use make."}]},
    ]);
    for _ in 0..2 {
        send(&sandbox, "opencode", "History", json!({"messages": messages}));
    }
    let subagents = json!([{"info": {"role": "user"}, "parts": [{"text": "Never use perl."}]}]);
    send(&sandbox, "opencode", "History", json!({"messages": subagents, "agent_id": "two"}));

    let roles = |query| {
        Vec::from_iter(sandbox.json(&["search", query]).iter().map(|it| it["role"].clone()))
    };
    assert_eq!(
        [roles("7399"), roles("make"), roles("perl")],
        [["result"], ["summary"], ["system"]]
    );
    assert_eq!(sandbox.rules(), [RULE]);
    assert!(!is_stored(&sandbox, &secret));
}
