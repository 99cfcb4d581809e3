//! `piton audit` on a project's written rules.

use std::path::Path;

use serde_json::{Value, json};

use crate::history::Transcript;
use crate::sandbox::{Sandbox, assert_has, assert_lacks};

pub const RULES: &str = "# Rules\n\n- Run `npm test` before you commit.\n- Never force push.\n\
    - Rebuild the stubs once the schema is different.\n- Always choose plain names.\n";

pub const STUBS: &str = r#"[[check]]
rule = "Rebuild the stubs once the schema is different."
finish = true
changed = ["schema/**"]
needs = ["make stubs"]
fires = ["write schema/a.proto", "finish"]
passes = ["write schema/a.proto", "make stubs", "finish"]
"#;

impl Transcript {
    /// `path` starts at `top`.
    pub fn edit(&mut self, top: &Path, path: &str) -> &mut Self {
        let input = json!({"file_path": top.join(path), "old_string": "a", "new_string": "b"});
        self.call("Edit", input, "ok")
    }

    pub fn commit(&mut self, message: &str) -> &mut Self {
        self.bash(&format!("git commit -m {message}"), "ok")
    }
}

pub fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("CLAUDE.md", RULES);
    sandbox.write("src/a.ts", "a");
    sandbox
}

fn written(sandbox: &Sandbox) -> Value {
    sandbox.json(&["audit"]).remove(0)["written"].take()
}

/// What each counted call did, the most broken rule and its latest call first.
fn deeds(sandbox: &Sandbox) -> Vec<String> {
    let report = written(sandbox);
    let calls =
        report["broken"].as_array().unwrap().iter().flat_map(|it| it["calls"].as_array().unwrap());
    calls.map(|call| call["deed"].as_str().unwrap().to_owned()).collect()
}

fn untested(message: &str) -> String {
    format!("run `git commit -m {message}` without running `npm test`")
}

#[test]
fn broken_rules_come_first_and_the_most_broken_leads() {
    let sandbox = project();
    let top = &sandbox.project;
    let mut one = Transcript::new(&sandbox, "one");
    one.user("Fix the cart.").edit(top, "src/a.ts").commit("cart").bash("git push -f", "ok").save();
    Transcript::new(&sandbox, "two")
        .user("Fix the tax.")
        .edit(top, "src/a.ts")
        .commit("tax")
        .save();
    let mut careful = Transcript::new(&sandbox, "three");
    careful.user("Fix it.").edit(top, "src/a.ts").bash("npm test", "ok").commit("it").save();
    insta::with_settings!({filters => vec![(r"\S+[/\\]app\b", "/app")]}, {
        insta::assert_snapshot!(sandbox.ok(&["audit"]));
    });
    let first = &written(&sandbox)["broken"][0];
    assert_eq!(
        json!([
            first["file"], first["line"], first["sessions"], first["of_sessions"], first["times"]
        ]),
        json!(["CLAUDE.md", 3, 2, 3, 2])
    );
    assert_has(
        &sandbox.ok(&["audit", "--html"]),
        &["2 of 3 sessions", "git commit -m tax", "Fix the tax."],
    );
    assert!(!sandbox.data().exists() && !top.join(".git/piton-id").exists());
}

#[test]
fn with_nothing_to_report_it_says_why() {
    let sandbox = project();
    let mut transcript = Transcript::new(&sandbox, "one");
    transcript.with("cwd", &sandbox.home).user("Go.").bash("git push -f", "ok").save();
    assert_has(&sandbox.ok(&["audit"]), &["No past session made calls", "1 session ran in other"]);
    Transcript::new(&sandbox, "two").user("Go.").bash("ls", "ok").save();
    assert_has(&sandbox.ok(&["audit"]), &["No written rule that has a check was broken", "skill"]);
}

#[test]
fn a_skipped_step_counts_once_until_the_next_change_and_a_failed_run_is_none() {
    let sandbox = project();
    let (top, mut transcript) = (&sandbox.project, Transcript::new(&sandbox, "one"));
    transcript.user("Go.").edit(top, "src/a.ts").commit("first").commit("again");
    transcript.edit(top, "src/a.ts").bash("npm test", "Error: Exit code 1").commit("red");
    transcript.bash("npm test", "ok");
    transcript.call("Edit", json!({"file_path": top.join("src/a.ts")}), "Error: no such text");
    transcript.commit("green").save();
    assert_eq!(deeds(&sandbox), [untested("red"), untested("first")]);
    assert_eq!(written(&sandbox)["broken"][0]["calls"][0]["step_failed"], true);
}

#[test]
fn what_was_asked_for_or_refused_is_not_counted() {
    let sandbox = project();
    sandbox.ok(&["rules", "add", "Never run `make deploy`."]);
    let mut transcript = Transcript::new(&sandbox, "one");
    transcript.user("Force push the branch.").bash("git push -f origin asked", "ok");
    transcript.user("Run `make deploy` now.").bash("make deploy asked", "ok").user("Tidy up.");
    transcript.bash("git push -f", "Error: The user doesn't want to proceed with this tool use.");
    transcript.bash("make deploy", "ok").save();
    assert_eq!(deeds(&sandbox), ["run `make deploy`"]);
    assert_has(&sandbox.ok(&["audit"]), &["saved rule"]);
}

#[test]
fn a_subagents_steps_count_for_its_session() {
    let sandbox = project();
    let (top, mut transcript) = (&sandbox.project, Transcript::new(&sandbox, "one"));
    transcript.user("Go.").edit(top, "src/a.ts").bash("npm test", "ok").edit(top, "src/a.ts");
    transcript.bash("npm test", "ok").commit("tested").edit(top, "src/a.ts").commit("untested");
    let mut subagent = Transcript::new(&sandbox, "one");
    subagent.path = transcript.path.with_extension("").join("subagents/agent-a.jsonl");
    for range in [11..13, 7..9] {
        subagent.lines.splice(..0, transcript.lines.drain(range));
    }
    for line in &mut subagent.lines {
        (line["isSidechain"], line["agentId"]) = (true.into(), "a".into());
    }
    subagent.save();
    let named = sandbox.json(&["audit", transcript.save()]).remove(0);
    assert_eq!(deeds(&sandbox), [untested("untested")]);
    assert_eq!((&named["written"], &named["written"]["sessions"]), (&written(&sandbox), &json!(1)));
}

#[test]
fn only_a_turn_that_the_agent_ended_owes_its_last_step() {
    let sandbox = project();
    sandbox.write(".piton/rules.toml", STUBS);
    let (top, mut transcript) = (&sandbox.project, Transcript::new(&sandbox, "one"));
    transcript.user("One.").edit(top, "schema/cut.proto").assistant("Next I will");
    transcript.user("[Request interrupted by user]");
    transcript.user("Two.").edit(top, "schema/held.proto").assistant("Done.");
    transcript.line(json!({"type": "system", "subtype": "stop_hook_summary"}));
    transcript.bash("make stubs", "ok").assistant("Now done.");
    transcript.user("Three.").edit(top, "schema/skipped.proto").assistant("Done.").save();
    let broken = &written(&sandbox)["broken"][0];
    assert_eq!(
        json!([broken["line"], broken["times"], broken["calls"][0]["changed"]]),
        json!([5, 1, "schema/skipped.proto"])
    );
}

#[test]
fn a_deleted_worktree_is_known_by_its_files_and_a_fork_counts_once() {
    let sandbox = project();
    let root = sandbox.project.parent().unwrap();
    let inside = sandbox.project.join(".claude/worktrees/fix");
    for (name, top, file) in [
        ("beside", root.join("gone/app-fix"), "src/a.ts"),
        ("inside", inside, "src/a.ts"),
        ("stranger", root.join("gone/app-other"), "lib/b.py"),
    ] {
        let mut transcript = Transcript::new(&sandbox, name);
        transcript.with("cwd", &top).user("Go.").edit(&top, file).commit(name).save();
        transcript.path.set_file_name(format!("{name}-fork.jsonl"));
        transcript.save();
    }
    let mut found = deeds(&sandbox);
    found.sort();
    assert_eq!(found, [untested("beside"), untested("inside")]);
    let stranger = sandbox.home.join(".claude/projects/app/stranger.jsonl");
    let named = sandbox.json(&["audit", stranger.to_str().unwrap()]).remove(0);
    assert_eq!(named["written"]["other_sessions"], 1);
    let calls = written(&sandbox)["broken"][0]["calls"].take();
    assert!(calls.as_array().unwrap().iter().all(|call| call["changed"] == "src/a.ts"));
}

#[test]
fn sessions_from_before_a_rule_was_committed_are_left_out() {
    let sandbox = Sandbox::new();
    let git = |arguments: &[&str]| {
        let mut git = sandbox.command("git");
        git.args(["-c", "user.name=a", "-c", "user.email=a@example.com"]).args(arguments);
        assert!(git.output().unwrap().status.success());
    };
    git(&["init"]);
    let mut rules = String::new();
    for (rule, date) in [
        ("- Never run `make first`.\n", "2026-12-01T00:00:00Z"),
        ("- Never run `make before`.\n", "2026-01-01T00:00:00Z"),
        ("- Never run `make after`.\n", "2026-12-01T00:00:00Z"),
    ] {
        rules += rule;
        sandbox.write("CLAUDE.md", &rules);
        git(&["add", "CLAUDE.md"]);
        git(&["commit", "-m", "Add a rule", "--date", date]);
    }
    sandbox.write("CLAUDE.md", rules + "- Never run `make draft`.\n");
    let script = "make first; make before; make after; make draft";
    Transcript::new(&sandbox, "one").user("Go.").bash(script, "ok").save();
    assert_eq!(deeds(&sandbox), ["run `make first`", "run `make before`", "run `make draft`"]);
    let text = sandbox.ok(&["audit"]);
    assert_has(&text, &["CLAUDE.md:2, since 2026-01-01", "git cannot tell", "Left out: 1 call"]);
    assert_lacks(&text, &["CLAUDE.md:1, since", "CLAUDE.md:4, since"]);
}

#[test]
fn codex_reports_a_failure_by_its_exit_code() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", RULES);
    let item = |payload| json!({"type": "response_item", "payload": payload});
    let mut lines =
        vec![json!({"type": "session_meta", "payload": {"id": "one", "cwd": sandbox.project}})];
    let steps = [
        ("echo a > a.ts", 0),
        ("npm test", 1),
        ("git commit -m red", 0),
        ("echo b > a.ts", 0),
        ("npm test", 0),
        ("git commit -m green", 0),
    ];
    for (id, (command, code)) in steps.into_iter().enumerate() {
        let (id, arguments) = (id.to_string(), json!({"cmd": command}).to_string());
        let output = format!("Wall time: 1 seconds\nProcess exited with code {code}\nOutput:\n");
        lines.push(item(json!({"type": "function_call", "name": "exec_command", "call_id": id, "arguments": arguments})));
        lines.push(item(json!({"type": "function_call_output", "call_id": id, "output": output})));
    }
    let text = String::from_iter(lines.iter().map(|line| format!("{line}\n")));
    sandbox.write("../home/.codex/sessions/rollout-one.jsonl", text);
    assert_eq!(deeds(&sandbox), [untested("red")]);
}

#[test]
fn the_transcript_outranks_todays_branch_and_files() {
    let sandbox = project();
    let check = |rule: &str, body: &str| {
        format!(
            "[[rule]]\ntext = '{rule}'\n[[check]]\nrule = '{rule}'\n{body}\nfires = ['x']\npasses = ['y']\n"
        )
    };
    let checks = [
        check("Trunk takes reviewed work.", "run = ['git merge']\nbranch = ['main']"),
        check("Steps are frozen.", "write = ['steps/*']\nfile = 'existing'"),
        check("Code is silent.", "write = ['src/*']\nadds = 'print'"),
    ];
    sandbox.write(".piton/rules.toml", checks.concat());
    for path in ["steps/made.sql", "src/made.ts", "src/loud.ts", "src/unknown.ts"] {
        sandbox.write(path, "print()");
    }
    let mut transcript = Transcript::new(&sandbox, "one");
    transcript.user("Go.").with("gitBranch", "topic").bash("git merge a", "ok");
    transcript.with("gitBranch", "main").bash("git merge b", "ok");
    for (path, response) in [
        ("steps/made.sql", json!({"type": "create"})),
        ("steps/deleted.sql", json!({"type": "update"})),
        ("src/made.ts", json!({"type": "create"})),
        ("src/loud.ts", json!({"type": "update", "originalFile": "quiet()"})),
        ("src/a.ts", json!({"type": "update", "originalFile": "print()"})),
        ("src/unknown.ts", json!({"type": "update"})),
    ] {
        let input = json!({"file_path": sandbox.project.join(path), "content": "print()"});
        transcript.call("Write", input, "ok").lines.last_mut().unwrap()["toolUseResult"] = response;
    }
    transcript.save();
    let found = deeds(&sandbox);
    assert_has(
        &found.join("\n"),
        &["git merge b", "steps/deleted.sql", "src/made.ts", "src/loud.ts"],
    );
    assert_eq!(found.len(), 4, "{found:?}");
}

#[test]
fn a_step_that_a_task_or_a_git_hook_takes_is_not_missing() {
    for (file, text) in [("Makefile", "all:\n\tnpm test\n"), (".husky/pre-commit", "npm test\n")] {
        let sandbox = project();
        let mut session = Transcript::new(&sandbox, "one");
        session.user("Fix it.").edit(&sandbox.project, "src/a.ts").bash("make all", "ok");
        session.commit("it").save();
        assert_eq!(deeds(&sandbox), [untested("it")]);
        sandbox.write(file, text);
        assert_eq!(deeds(&sandbox), [""; 0]);
    }
}
