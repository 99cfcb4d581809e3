//! Cursor: its events, written from its documentation, and its settings.

use serde_json::{Value, json};

use super::copilot::{Copilot, run_hook, text, with};
use crate::sandbox::{Sandbox, assert_has, assert_lacks};

const HOOKS: &str = "../home/.cursor/hooks.json";
const INIT: [&str; 3] = ["init", "--agent", "cursor"];
const RULE: &str = "Never edit anything in vendor/.";

/// A conversation, and the options of the hook that gets its events.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    sandbox: &'a Sandbox,
    conversation: &'a str,
    options: &'a [&'a str],
}

impl<'a> Cursor<'a> {
    fn new(sandbox: &'a Sandbox, conversation: &'a str) -> Self {
        Self { sandbox, conversation, options: &[] }
    }

    /// Sends an event with an empty `cwd` and a byte-order mark, as Cursor sometimes does.
    fn send(&self, name: &str, fields: Value) -> Value {
        let common = json!({
            "hook_event_name": name,
            "conversation_id": self.conversation,
            "generation_id": "g",
            "cursor_version": "3.0.0",
            "workspace_roots": [self.sandbox.project],
            "cwd": "",
            "transcript_path": null,
        });
        run_hook(self.sandbox, self.options, &format!("\u{feff}{}", with(common, fields)))
    }

    fn context_at(&self, name: &str, fields: Value) -> String {
        text(&self.send(name, fields)["additional_context"]).into()
    }

    fn start(&self) -> String {
        self.context_at("sessionStart", json!({}))
    }

    fn ask(&self, prompt: &str) -> String {
        self.context_at("beforeSubmitPrompt", json!({"prompt": prompt}))
    }

    fn call(&self, tool: &str, input: Value) -> Value {
        self.send(
            "preToolUse",
            json!({"tool_name": tool, "tool_input": input, "tool_use_id": tool}),
        )
    }

    fn shell(&self, command: &str) -> Value {
        self.call("Shell", json!({"command": command}))
    }

    fn end_shell(&self, exit_code: i32) -> String {
        let output = json!({"exitCode": exit_code}).to_string();
        self.context_at("postToolUse", json!({"tool_use_id": "Shell", "tool_output": output}))
    }
}

#[test]
fn a_call_is_denied_or_gets_no_reply_whichever_hook_gets_it() {
    for options in [&[][..], &["--agent", "cursor"], &["--agent", "claude"]] {
        let sandbox = Sandbox::new();
        let cursor = Cursor { options, ..Cursor::new(&sandbox, "c") };
        cursor.ask(&format!("{RULE} Always ask me before you push."));
        let path = sandbox.write("vendor/a.js", "a");
        for (tool, input) in [
            ("Shell", json!({"command": "touch vendor/b.js"})),
            ("Shell", json!({"command": "touch b.js", "working_directory": "vendor"})),
            ("Shell", json!({"command": "touch b.js", "working_directory": path.parent()})),
            ("Shell", json!({"command": "git push"})),
            ("Write", json!({"file_path": path, "content": "b"})),
            ("Delete", json!({"file_path": path})),
            ("MCP:write_file", json!(json!({"path": path, "content": "b"}).to_string())),
        ] {
            let reply = cursor.call(tool, input.clone());
            assert_eq!(reply["permission"], "deny", "{input}");
            assert_has(text(&reply["agent_message"]), &["Piton"]);
        }
        let command = json!({"command": "rm -r vendor"});
        assert_eq!(cursor.send("beforeShellExecution", command)["permission"], "deny");
        assert_eq!(cursor.shell("ls vendor"), Value::Null);
        assert_eq!(cursor.call("Read", json!({"file_path": path})), Value::Null);
        // A fault must not give a reply that Cursor would take for a reason to block.
        assert_eq!(cursor.send("preToolUse", json!({"conversation_id": ""})), Value::Null);
    }
}

#[test]
fn the_project_is_the_workspace_and_not_where_the_hook_runs() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["rules", "add", RULE]);
    let other = sandbox.write("../other/.git/HEAD", "ref: refs/heads/main\n");
    let elsewhere = json!({"workspace_roots": [other.ancestors().nth(2)]});
    assert_eq!(Cursor::new(&sandbox, "a").context_at("sessionStart", elsewhere), "");
    assert_has(&Cursor::new(&sandbox, "b").start(), &[RULE]);
}

#[test]
fn after_a_compaction_the_brief_comes_once_with_a_result_or_a_prompt() {
    let sandbox = Sandbox::new();
    let cursor = Cursor::new(&sandbox, "c");
    cursor.start();
    cursor.ask(RULE);
    assert_eq!(cursor.end_shell(0), "");

    cursor.send("preCompact", json!({"trigger": "auto"}));
    assert_eq!(cursor.shell("ls"), Value::Null);
    assert_eq!(cursor.shell("rm -r vendor")["permission"], "deny");
    assert_has(&cursor.end_shell(0), &[RULE]);
    assert_eq!(cursor.end_shell(0), "");

    cursor.send("preCompact", json!({"trigger": "manual"}));
    assert_has(&cursor.ask("Carry on."), &[RULE]);
    assert_eq!(cursor.ask("Carry on again."), "");
}

#[test]
fn claude_codes_hooks_send_one_brief_and_give_way_to_cursors_own() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["rules", "add", RULE]);
    let start_with_parts = |conversation| {
        let briefs = ["1/2", "2/2"].map(|part| {
            let options = &["--agent", "claude", "--part", part];
            Cursor { options, ..Cursor::new(&sandbox, conversation) }.start()
        });
        briefs.concat().matches(RULE).count()
    };
    assert_eq!(start_with_parts("a"), 1);
    sandbox.ok(&INIT);
    assert_eq!(start_with_parts("b"), 0);

    let own = Cursor { options: &["--agent", "cursor"], ..Cursor::new(&sandbox, "c") };
    let borrowed = Cursor { options: &["--agent", "claude"], ..own };
    sandbox.ok(&["rules", "add", "Always run the tests before you commit."]);
    own.call("Write", json!({"file_path": "src/a.rs", "content": ""}));
    assert_eq!(borrowed.shell("git commit -m fix"), Value::Null);
    assert_has(text(&own.shell("git commit -m fix")["agent_message"]), &["Piton paused"]);
}

#[test]
fn a_finished_turn_is_held_for_a_duty_that_a_failed_command_did_not_meet() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["rules", "add", "Always make sure the tests pass before you finish."]);
    let cursor = Cursor::new(&sandbox, "c");
    cursor.ask("Fix the build.");
    cursor.call("Write", json!({"file_path": "src/a.rs", "content": ""}));
    cursor.shell("cargo test");
    cursor.end_shell(1);
    let stop = |status, count| cursor.send("stop", json!({"status": status, "loop_count": count}));
    assert_eq!(stop("aborted", 0), Value::Null);

    let held = stop("completed", 0);
    assert_has(text(&held["followup_message"]), &["Piton held"]);
    cursor.ask(text(&held["followup_message"]));
    assert_eq!(stop("completed", 1), Value::Null);
    assert_lacks(&sandbox.ok(&["brief"]), &["Piton held"]);
}

#[test]
fn only_rules_that_cursor_does_not_load_are_sent() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", "- Never run `alpha`.\n");
    sandbox.write(".cursor/rules/a.mdc", "---\nalwaysApply: true\n---\n- Never run `beta`.\n");
    sandbox.write(".cursor/rules/b.mdc", "---\nalwaysApply: false\n---\n- Never run `gamma`.\n");
    sandbox.write(".cursor/rules/c.md", "---\nglobs: web/**\n---\n- Never run `delta`.\n");
    let cursor = Cursor::new(&sandbox, "c");
    assert_eq!(cursor.start(), "");
    assert_eq!(cursor.shell("beta")["permission"], "deny");
    assert_eq!(cursor.shell("gamma"), Value::Null);

    assert_eq!(cursor.call("Read", json!({"file_path": "web/a.js"})), Value::Null);
    assert_has(&cursor.end_shell(0), &["delta"]);
}

#[test]
fn init_keeps_the_users_hooks_and_uninstall_restores_every_byte() {
    let theirs = "{\n  \"version\": 1,\n  // Mine\n  \"hooks\": {\n    \"stop\": [{\"command\": \"./done.sh\"}]\n  }\n}\n";
    let windows = format!("\u{feff}{}", theirs.replace('\n', "\r\n"));
    for original in [theirs, &windows, r#"{"version":1,"hooks":{}}"#, r#"{"version": 1}"#] {
        let sandbox = Sandbox::new();
        sandbox.write(HOOKS, original);
        assert_has(&sandbox.ok(&INIT), &["has not been run in Cursor"]);
        assert_eq!(sandbox.read(HOOKS).matches("hook --agent cursor").count(), 7);
        assert_has(&sandbox.read("../home/.cursor/mcp.json"), &["\"mcp\""]);
        assert_has(&sandbox.ok(&INIT), &["already wired"]);
        sandbox.ok(&["uninstall"]);
        assert_eq!(sandbox.read(HOOKS), original);
        assert!(!sandbox.home.join(".cursor/mcp.json").exists());
    }
}

#[test]
fn the_wiring_is_checked_and_protected() {
    let sandbox = Sandbox::new();
    sandbox.ok(&INIT);
    assert_has(&sandbox.ok(&["doctor"]), &["hooks.json kept a rule across a compaction"]);
    assert_eq!(Cursor::new(&sandbox, "c").shell("rm ~/.cursor/hooks.json")["permission"], "deny");

    let wired = sandbox.read(HOOKS);
    for (from, to, wanted) in [
        ("\"timeout\": 10", "\"failClosed\": true", "remove its \"failClosed\""),
        ("preCompact", "sessionEnd", "lacks the preCompact hook"),
        ("\"stop\": [", "\"stop\": [,", "is not valid JSON"),
    ] {
        sandbox.write(HOOKS, wired.replace(from, to));
        assert_has(&String::from_utf8(sandbox.run(&["doctor"]).stdout).unwrap(), &[wanted]);
    }
    sandbox.write(HOOKS, wired);
    sandbox.ok(&["uninstall", "--agent", "cursor"]);
    assert!(!sandbox.home.join(".cursor").exists());
}

#[test]
fn a_rule_said_to_one_agent_reaches_the_later_sessions_of_the_others() {
    /// Starts a session and says something in it. Returns the brief that it started with.
    type Agent = fn(&Sandbox, &str) -> String;
    let agents: [Agent; 3] = [
        |sandbox, prompt| {
            let session = sandbox.session("claude");
            let brief = session.start("startup").context;
            session.say(prompt);
            brief
        },
        |sandbox, prompt| {
            let copilot = Copilot::new(sandbox, "copilot");
            let brief = copilot.start();
            copilot.ask(prompt);
            brief
        },
        |sandbox, prompt| {
            let cursor = Cursor::new(sandbox, "cursor");
            let brief = cursor.start();
            cursor.ask(prompt);
            brief
        },
    ];
    for first in 0..agents.len() {
        let sandbox = Sandbox::new();
        assert_eq!(agents[first](&sandbox, RULE), "");
        for later in (0..agents.len()).filter(|&later| later != first) {
            assert_has(
                &agents[later](&sandbox, "Fix the build."),
                &["In an earlier session", RULE],
            );
        }
    }
}
