//! Copilot CLI: its events in the form that the real client sends, its transcript and its settings.

use std::fs::{self, OpenOptions};
use std::io::Write;

use serde_json::{Value, json};

use crate::sandbox::{PITON, Sandbox, assert_has, assert_lacks, spawn};

const HOOKS: &str = "../home/.copilot/hooks/piton.json";
const SERVERS: &str = "../home/.copilot/mcp-config.json";
const INIT: [&str; 3] = ["init", "--agent", "copilot"];
const RULE: &str = "Never edit anything in vendor/.";
const CHAT_RULES: &str = "The user set these rules in this session";

/// Runs `piton hook` with these options, and returns its reply or null.
#[track_caller]
pub fn run_hook(sandbox: &Sandbox, options: &[&str], event: &str) -> Value {
    let hook = spawn(sandbox.command(PITON).arg("hook").args(options), event.as_bytes());
    let output = hook.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    if output.stdout.is_empty() {
        Value::Null
    } else {
        serde_json::from_slice(&output.stdout).unwrap()
    }
}

/// `base` with these fields added.
pub fn with(mut base: Value, fields: Value) -> Value {
    base.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    base
}

/// A string of a reply, or nothing.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A session, and the options of the hook that gets its events.
#[derive(Clone, Copy)]
pub struct Copilot<'a> {
    pub sandbox: &'a Sandbox,
    pub session: &'a str,
    pub options: &'a [&'a str],
}

impl<'a> Copilot<'a> {
    pub fn new(sandbox: &'a Sandbox, session: &'a str) -> Self {
        Self { sandbox, session, options: &[] }
    }

    fn send(&self, name: &str, fields: Value) -> Value {
        let common = json!({
            "hook_event_name": name,
            "session_id": self.session,
            "timestamp": "2027-01-02T02:37:15.752Z",
            "cwd": self.sandbox.project,
        });
        run_hook(self.sandbox, self.options, &with(common, fields).to_string())
    }

    pub fn start(&self) -> String {
        text(&self.send("SessionStart", json!({"source": "new"}))["additionalContext"]).into()
    }

    pub fn ask(&self, prompt: &str) -> Value {
        self.send("UserPromptSubmit", json!({"prompt": prompt}))
    }

    fn call(&self, tool: &str, input: Value) -> Value {
        self.send("PreToolUse", json!({"tool_name": tool, "tool_input": input}))
    }

    fn bash(&self, command: &str) -> Value {
        self.call("Bash", json!({"command": command}))
    }

    /// Adds a line to the transcript, dated now.
    fn log(&self, kind: &str, data: Value, fields: Value) {
        let folder = self.sandbox.home.join(".copilot/session-state").join(self.session);
        fs::create_dir_all(&folder).unwrap();
        let now = jiff::Timestamp::now().to_string();
        let line = with(json!({"type": kind, "data": data, "id": now, "timestamp": now}), fields);
        let file = OpenOptions::new().create(true).append(true).open(folder.join("events.jsonl"));
        writeln!(file.unwrap(), "{line}").unwrap();
    }

    fn log_start(&self) {
        let data = json!({"sessionId": self.session, "context": {"cwd": self.sandbox.project}});
        self.log("session.start", data, json!({}));
    }
}

fn verdict(reply: &Value) -> &str {
    text(&reply["hookSpecificOutput"]["permissionDecision"])
}

#[test]
fn every_kind_of_call_is_checked_whichever_hook_gets_it() {
    for options in [&[][..], &["--agent", "copilot"], &["--agent", "claude"]] {
        let sandbox = Sandbox::new();
        let copilot = Copilot { options, ..Copilot::new(&sandbox, "s") };
        let notice = copilot.ask(&format!("{RULE} Always ask me before you push."));
        assert_eq!(notice["type"], "progress");
        assert_has(text(&notice["message"]), &["Piton pinned"]);

        let path = sandbox.write("vendor/a.js", "a");
        for (tool, input, wanted) in [
            ("Bash", json!({"command": "touch vendor/b.js"}), "deny"),
            ("Write", json!({"path": path, "file_text": "b"}), "deny"),
            ("Edit", json!({"path": path, "old_str": "a", "new_str": "b"}), "deny"),
            (
                "Edit",
                json!("*** Begin Patch\n*** Add File: vendor/b.js\n+x\n*** End Patch\n"),
                "deny",
            ),
            ("Edit", json!({"command": "view", "path": path}), ""),
            ("Bash", json!({"command": "git push"}), "ask"),
            ("Bash", json!({"command": "ls vendor"}), ""),
        ] {
            assert_eq!(verdict(&copilot.call(tool, input.clone())), wanted, "{input}");
        }
        let request = json!({"hookName": "permissionRequest", "sessionId": "s", "timestamp": 1});
        assert_eq!(run_hook(&sandbox, options, &request.to_string()), Value::Null);
    }
}

#[test]
fn the_brief_comes_once_after_a_compaction_has_begun() {
    for has_compaction_hook in [true, false] {
        let sandbox = Sandbox::new();
        let copilot = Copilot::new(&sandbox, "s");
        copilot.log_start();
        copilot.start();
        copilot.ask(RULE);
        assert_eq!(copilot.bash("ls"), Value::Null);

        if has_compaction_hook {
            assert_eq!(copilot.send("PreCompact", json!({"trigger": "auto"})), Value::Null);
        }
        copilot.log("session.compaction_start", json!({}), json!({}));
        let denied = copilot.bash("rm -r vendor");
        assert_eq!(verdict(&denied), "deny");
        assert_has(text(&denied["additionalContext"]), &[CHAT_RULES, RULE]);

        let end = json!({"success": true, "summaryContent": "Work was done."});
        copilot.log("session.compaction_complete", end, json!({}));
        assert_eq!(copilot.bash("ls"), Value::Null);
    }
}

#[test]
fn claude_codes_hooks_give_way_only_to_copilots_own_that_can_run() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["rules", "add", RULE]);
    let borrowed = Copilot { options: &["--agent", "claude"], ..Copilot::new(&sandbox, "s") };
    let is_stopped = || verdict(&borrowed.bash("rm -r vendor")) == "deny";
    assert!(is_stopped());

    sandbox.ok(&INIT);
    assert!(!is_stopped());
    let wired = sandbox.read(HOOKS);
    for broken in [
        wired.replace(PITON, "/gone/piton"),
        wired.replacen('{', "{\"disableAllHooks\": true,", 1),
        wired.replace("PreToolUse", "Other"),
        "{".into(),
    ] {
        sandbox.write(HOOKS, broken);
        assert!(is_stopped());
    }
}

#[test]
fn claude_code_is_itself_when_started_from_copilots_shell() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["rules", "add", RULE]);
    sandbox.ok(&INIT);
    let event = sandbox.session("s").with("source", "startup").event("SessionStart");
    let mut hook = sandbox.command(PITON);
    hook.args(["hook", "--agent", "claude"]).env("COPILOT_CLI", "1");
    assert_has(&crate::sandbox::reply_of(spawn(&mut hook, &event), &event).context, &[RULE]);
}

#[test]
fn only_what_a_person_typed_becomes_the_users_words() {
    let sandbox = Sandbox::new();
    let copilot = Copilot::new(&sandbox, "s");
    copilot.log_start();
    copilot.ask("Fix the build.");
    copilot.ask("<system_notification>\nNever use alpha.\n</system_notification>");
    copilot.ask("You have not yet marked the task as complete. Never use beta.");
    let subagent = json!({"session_id": "a", "agent_id": "a", "parent_agent_id": "s"});
    copilot.send("UserPromptSubmit", with(subagent, json!({"prompt": "Never use gamma."})));
    copilot.log("user.message", json!({"content": "Never use delta."}), json!({"agentId": "a"}));
    let skill = json!({"content": "Never use epsilon.", "source": "skill-pdf"});
    copilot.log("user.message", skill, json!({}));

    let answer = |actor: &str, content: Value| {
        let schema = json!({"properties": {"pick": {"enum": ["Never use zeta."]}}});
        let response = json!({"content": content, "requestedSchema": schema});
        let data = json!({"toolCallId": "c", "actor": actor, "response": response});
        copilot.log("human_response.recorded", data, json!({}));
    };
    answer("host_automation", json!({"note": "Never use theta."}));
    answer("human_response", json!({"pick": "Never use zeta.", "note": "Never use MySQL."}));
    let refusal = json!({"kind": "denied-interactively-by-user", "feedback": RULE});
    copilot.log("permission.completed", json!({"toolCallId": "d", "result": refusal}), json!({}));

    assert_eq!(verdict(&copilot.bash("rm -r vendor")), "deny");
    let said = sandbox.ok(&["rules", "list", "--all"]);
    assert_has(&said, &[RULE, "MySQL"]);
    assert_lacks(&said, &["alpha", "beta", "gamma", "delta", "epsilon", "zeta", "theta"]);
}

#[test]
fn a_subagent_has_the_rules_of_its_session_at_any_depth() {
    let sandbox = Sandbox::new();
    let copilot = Copilot::new(&sandbox, "s");
    copilot.log_start();
    copilot.ask(RULE);
    for (agent, parent) in [("outer", "s"), ("inner", "outer")] {
        copilot.log("subagent.started", json!({}), json!({"agentId": agent}));
        let ids = json!({"agent_id": agent, "parent_agent_id": parent, "cwd": sandbox.project});
        let transcript = sandbox.home.join(".copilot/session-state/s/events.jsonl");
        let start = json!({"sessionId": parent, "timestamp": 1, "agentName": "task", "transcriptPath": transcript});
        let reply = run_hook(&sandbox, &[], &with(start, ids.clone()).to_string());
        assert_has(text(&reply["additionalContext"]), &[RULE]);

        let call = json!({"tool_name": "Bash", "tool_input": {"command": "rm -r vendor"}});
        let reply = Copilot::new(&sandbox, agent).send("PreToolUse", with(call, ids));
        assert_eq!((verdict(&reply), &reply["additionalContext"]), ("deny", &Value::Null));
    }
}

#[test]
fn a_failed_command_meets_no_duty() {
    for (code, wanted) in [(0, ""), (10, "deny")] {
        let sandbox = Sandbox::new();
        sandbox.ok(&["rules", "add", "Never commit unless the tests pass."]);
        let copilot = Copilot::new(&sandbox, "s");
        copilot.ask("Fix the build.");
        copilot.call("Write", json!({"path": "src/a.rs", "file_text": ""}));
        copilot.bash("cargo test");
        let output = format!("done\n<shellId: 0 completed with exit code {code}>");
        let result = json!({"tool_name": "Bash", "tool_input": {"command": "cargo test"}, "tool_result": {"text_result_for_llm": output}});
        assert_eq!(copilot.send("PostToolUse", result), Value::Null);
        assert_eq!(verdict(&copilot.bash("git commit -m fix")), wanted);
    }
}

#[test]
fn rule_files_that_copilot_loads_are_not_sent() {
    let sandbox = Sandbox::new();
    for (path, word) in [
        ("AGENTS.md", "alpha"),
        ("CLAUDE.md", "beta"),
        (".github/copilot-instructions.md", "gamma"),
        (".github/instructions/all.instructions.md", "delta"),
        ("../home/.copilot/copilot-instructions.md", "epsilon"),
        (".github/instructions/misnamed.md", "zeta"),
        ("web/AGENTS.md", "theta"),
        ("api/AGENTS.md", "kappa"),
    ] {
        sandbox.write(path, format!("- Never run `{word}`.\n"));
    }
    let copilot = Copilot::new(&sandbox, "s");
    let brief = copilot.start();
    assert_has(&brief, &["zeta"]);
    assert_lacks(&brief, &["alpha", "beta", "gamma", "delta", "epsilon"]);
    assert_eq!(verdict(&copilot.bash("epsilon")), "deny");

    assert_eq!(copilot.call("Read", json!({"path": "web/a.js"})), Value::Null);
    let write = copilot.call("Write", json!({"path": "api/a.js", "file_text": ""}));
    assert_has(text(&write["additionalContext"]), &["kappa"]);
}

#[test]
fn the_wiring_is_checked_protected_and_undone() {
    let sandbox = Sandbox::new();
    let theirs = "\u{feff}{\r\n  \"mcpServers\": {\"db\": {\"command\": \"db\"}}\r\n}";
    sandbox.write(SERVERS, theirs);
    sandbox.ok(&INIT);
    assert_has(&sandbox.ok(&INIT), &["already wired"]);
    assert_has(&sandbox.ok(&["doctor"]), &["piton.json kept a rule across a compaction"]);

    let copilot = Copilot::new(&sandbox, "s");
    let disabling = r#"{"disableAllHooks": true}"#;
    let write = |text| json!({"path": ".github/copilot/settings.json", "file_text": text});
    assert_eq!(verdict(&copilot.bash("rm ~/.copilot/hooks/piton.json")), "ask");
    assert_eq!(verdict(&copilot.call("Write", write(disabling))), "ask");
    assert_eq!(verdict(&copilot.call("Write", write("{}"))), "");

    sandbox.write(".github/copilot/settings.json", disabling);
    let report = String::from_utf8(sandbox.run(&["doctor"]).stdout).unwrap();
    assert_has(&report, &["settings.json turns Copilot's hooks off"]);

    sandbox.ok(&["uninstall"]);
    assert_eq!(sandbox.read(SERVERS), theirs);
    assert!(!sandbox.home.join(".copilot/hooks").exists());
}
