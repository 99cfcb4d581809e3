//! Which rule files hold for a host, and which of them are left to the host to load.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::sandbox::{Sandbox, Session, assert_has, assert_lacks, numbered_rules};

const RULE: &str = "Handlers never return stack traces.";
const BAN: &str = "Never run `make clean`.";

/// A project with one file of each kind that Claude Code loads when it opens `api/a.go`.
fn each_scoped_project() -> impl Iterator<Item = Sandbox> {
    let scoped = format!("---\npaths: api/**\n---\n{RULE}");
    let files = [
        (".claude/rules/api.md", scoped.clone()),
        ("../home/.claude/rules/api.md", scoped),
        ("api/CLAUDE.md", RULE.into()),
        ("api/CLAUDE.md", "@../docs/api.md".into()),
        ("api/AGENTS.md", RULE.into()),
        ("api/.claude/rules/all.md", RULE.into()),
    ];
    files.into_iter().map(|(file, text)| {
        let sandbox = Sandbox::new();
        sandbox.write("api/a.go", "");
        sandbox.write("docs/api.md", RULE);
        sandbox.write(file, text);
        sandbox
    })
}

fn with_nested_file() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("api/a.go", "");
    sandbox.write("api/CLAUDE.md", RULE);
    sandbox
}

fn codex<'a>(sandbox: &'a Sandbox, name: &str) -> Session<'a> {
    sandbox.session(name).with("transcript_path", sandbox.home.join("rollout-1.jsonl"))
}

#[test]
fn a_scoped_file_is_left_to_the_host_at_a_read_and_restored_after_a_compaction() {
    for sandbox in each_scoped_project() {
        let session = sandbox.session("s");
        assert_eq!(session.start("startup").context, "");
        assert_eq!([session.touch("api/a.go"), session.change("api/a.go")], ["", ""]);
        assert_eq!(session.compact().matches(RULE).count(), 1);
        assert_eq!([session.change("api/a.go"), session.touch("api/a.go")], ["", ""]);
    }
}

#[test]
fn a_scoped_file_is_sent_for_work_that_the_host_does_not_notice() {
    let sandbox = with_nested_file();
    let commands =
        ["echo x > api/b.go", "sed -i s/a/b/ api/a.go", "rm api/a.go", "cd api && make deploy"];
    for (index, command) in commands.into_iter().enumerate() {
        assert_has(&sandbox.started(&index.to_string()).bash(command).context, &[RULE]);
    }
    let by_server = json!({"path": sandbox.project.join("api/b.go"), "content": "x"});
    assert_has(&sandbox.started("s").call("mcp__files__write_file", by_server).context, &[RULE]);
}

#[test]
fn looking_around_leaves_a_scoped_file_for_the_host_to_load() {
    let sandbox = with_nested_file();
    let session = sandbox.started("s");
    for command in ["cat api/a.go", "ls api", "cd api && grep -rn x . | head", "git diff api/a.go"]
    {
        assert_eq!(session.bash(command).context, "", "{command}");
    }
    assert_eq!(session.call("Grep", json!({"pattern": "x", "path": "api"})).context, "");
    assert_eq!(session.ask("what is in @api/ and api/a.go?").context, "");
    assert_has(&session.change("api/a.go"), &[RULE]);
}

#[test]
fn the_host_loads_a_scoped_file_for_an_edit_a_write_a_mention_and_any_subagent() {
    let sandbox = with_nested_file();
    let new_file = json!({"file_path": sandbox.project.join("api/new.go"), "content": "x"});
    let [edit, write, mention] = ["edit", "write", "mention"].map(|name| sandbox.started(name));
    assert_eq!(edit.edit("api/a.go").context, "");
    assert_eq!(write.call("Write", new_file).context, "");
    assert_eq!(mention.ask("explain @api/a.go").context, "");
    edit.call("Agent", json!({"prompt": "Look into api/a.go"}));
    let explore = edit.subagent("a", "Explore");
    assert_eq!(explore.send("SubagentStart").context, "");
    assert_eq!(explore.touch("api/a.go"), "");
    assert_has(&explore.compact(), &[RULE]);
    for session in [edit, write, mention] {
        assert_eq!(session.change("api/a.go"), "");
    }
}

#[test]
fn a_file_without_the_paths_key_is_loaded_by_the_host_at_the_start() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/rules/api.md", format!("---\nglobs: api/**\n---\n{RULE}"));
    let session = sandbox.started("s");
    assert_eq!([session.change("api/a.go"), session.compact()], ["", ""]);
}

#[test]
fn only_the_files_of_recent_work_are_restored() {
    let sandbox = with_nested_file();
    sandbox.write("web/CLAUDE.md", "Never use inline styles.");
    let session = sandbox.started("s");
    let work_elsewhere = |session: &Session<'_>, folder: &str| {
        let files = Vec::from_iter((0..25).map(|n| format!("{folder}/{n}.txt")));
        session.bash(&format!("cat {}", files.join(" ")));
    };
    session.touch("api/a.go");
    session.touch("web/a.ts");
    work_elsewhere(&session, "one");
    session.touch("api/a.go");
    work_elsewhere(&session, "two");
    // A subagent's reading is not the main agent's work.
    work_elsewhere(&session.subagent("a", "Explore"), "three");
    let brief = session.compact();
    assert_has(&brief, &[RULE]);
    assert_lacks(&brief, &["inline styles"]);
    assert_has(&session.change("web/a.ts"), &["inline styles"]);
}

#[test]
fn a_claude_code_that_never_reports_agents_md_gets_it_after_a_compaction() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", BAN);
    let session = sandbox.session("s");
    assert_eq!(
        [session.start("startup").context, session.say("add a cart page").context],
        ["", ""]
    );
    assert_has(&session.compact(), &[BAN]);
}

#[test]
fn agents_md_is_left_to_claude_code_unless_a_claude_md_above_the_project_hides_it() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", format!("{BAN}\n\n@docs/api.md"));
    sandbox.write("docs/api.md", RULE);
    sandbox.write("CLAUDE.md", "");
    sandbox.write("../home/.claude/CLAUDE.md", "Never rebase.");
    let session = sandbox.session("s");
    assert_eq!(session.start("startup").context, "");
    let loaded = session.with("file_path", sandbox.project.join("AGENTS.md"));
    loaded.with("load_reason", "session_start").send("InstructionsLoaded");
    assert_eq!(session.compact(), "");
    session.expect("deny", &["make clean"]);
    sandbox.write("../CLAUDE.md", "Never squash.");
    assert_has(&session.compact(), &[BAN, RULE]);
}

#[test]
fn another_hosts_file_is_neither_sent_nor_enforced_until_it_is_imported() {
    for (own, other) in [
        ("CLAUDE.md", "AGENTS.md"),
        ("CLAUDE.local.md", ".cursorrules"),
        ("AGENTS.md", ".cursor/rules/all.mdc"),
        (".claude/rules/git.md", ".github/copilot-instructions.md"),
        ("CLAUDE.md", "AGENTS.override.md"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(own, "Never rebase.");
        sandbox.write(other, BAN);
        let session = sandbox.session("s");
        assert_eq!(session.start("startup").context, "", "{other}");
        session.expect("", &["make clean"]);
        sandbox.ok(&["rules", "import", other]);
        assert_has(&session.compact(), &[BAN]);
        session.expect("deny", &["make clean"]);
    }
}

#[test]
fn an_imported_file_of_another_host_keeps_its_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("CLAUDE.md", "Never rebase.");
    sandbox.write("api/AGENTS.md", RULE);
    assert_eq!(sandbox.started("before").touch("api/a.go"), "");
    sandbox.ok(&["rules", "import", "api/AGENTS.md"]);
    let session = sandbox.session("after");
    assert_eq!([session.start("startup").context, session.touch("web/a.ts")], ["", ""]);
    assert_has(&session.touch("api/a.go"), &[RULE]);
}

#[test]
fn a_file_that_the_host_imports_is_enforced_and_not_sent() {
    let sandbox = Sandbox::new();
    sandbox.write("CLAUDE.md", "Never rebase.\n\n@AGENTS.md");
    sandbox.write("AGENTS.md", BAN);
    for session in [sandbox.session("claude"), codex(&sandbox, "codex")] {
        assert_eq!(session.start("startup").context, "");
        session.expect("deny", &["make clean"]);
    }
    sandbox.ok(&["rules", "import", "CLAUDE.md"]);
    let brief = codex(&sandbox, "codex").compact();
    assert_has(&brief, &["Never rebase."]);
    assert_lacks(&brief, &[BAN]);
}

#[test]
fn codex_gets_claude_codes_project_files_only_where_it_has_none() {
    let sandbox = Sandbox::new();
    sandbox.write("CLAUDE.md", BAN);
    sandbox.write("../home/.claude/CLAUDE.md", "Never rebase.");
    let session = codex(&sandbox, "s");
    let brief = session.start("startup").context;
    assert_has(&brief, &[BAN]);
    assert_lacks(&brief, &["Never rebase."]);
    sandbox.write("AGENTS.md", "Never squash.");
    sandbox.write("api/AGENTS.md", RULE);
    assert_eq!(session.compact(), "");
    session.expect("", &["make clean"]);
    assert_has(&session.bash("cat api/a.go").context, &[RULE]);
}

#[test]
fn an_override_takes_the_place_of_agents_md() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", BAN);
    sandbox.write("AGENTS.override.md", "Never run `make purge`.");
    sandbox.write("api/AGENTS.md", "Never panic.");
    sandbox.write("api/AGENTS.override.md", RULE);
    let session = codex(&sandbox, "codex");
    assert_eq!(session.start("startup").context, "");
    session.expect("", &["make clean"]);
    session.expect("deny", &["make purge"]);
    let nested = session.change("api/a.go");
    assert_has(&nested, &[RULE]);
    assert_lacks(&nested, &["Never panic."]);

    let claude = sandbox.session("claude");
    let brief = claude.start("startup").context;
    assert!(brief.contains("make purge") && !brief.contains(BAN), "{brief}");
    claude.expect("", &["make clean"]);
    claude.expect("deny", &["make purge"]);

    sandbox.write("AGENTS.override.md", "");
    session.expect("", &["make clean"]);
}

#[test]
fn a_link_or_a_copy_is_one_file_that_no_host_is_sent() {
    for is_link in [true, false] {
        let sandbox = Sandbox::new();
        sandbox.write("AGENTS.md", BAN);
        if is_link {
            symlink("AGENTS.md", sandbox.project.join("CLAUDE.md")).unwrap();
        } else {
            sandbox.write("CLAUDE.md", BAN);
        }
        for session in [sandbox.session("claude"), codex(&sandbox, "codex")] {
            assert_eq!(session.start("startup").context, "");
            session.expect("deny", &["make clean"]);
        }
        let status = &sandbox.json(&["status"])[0];
        assert_eq!(status["files"].as_array().unwrap().len(), 1, "{status}");
        let list = sandbox.ok(&["rules", "list"]);
        let lines = Vec::from_iter(list.lines().filter(|line| line.contains(".md")));
        assert!(matches!(lines[..], [line] if line.contains("the same as")), "{list}");
    }
}

#[test]
fn an_excluded_file_is_neither_sent_nor_enforced_under_any_name_until_it_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.write("docs/rules.md", format!("{BAN}\n\n@api.md"));
    sandbox.write("docs/api.md", RULE);
    symlink("docs/rules.md", sandbox.project.join(".cursorrules")).unwrap();
    let session = sandbox.started("s");
    for way_back in ["keep", "import"] {
        sandbox.ok(&["rules", "drop", ".cursorrules"]);
        assert_eq!((session.compact(), sandbox.rules()), (String::new(), vec![]));
        session.expect("", &["make clean"]);
        sandbox.ok(&["rules", way_back, "docs/rules.md"]);
        assert_has(&session.compact(), &[BAN, RULE]);
        session.expect("deny", &["make clean"]);
    }
}

#[test]
fn only_a_rule_file_can_be_excluded_and_only_by_the_user() {
    let sandbox = Sandbox::new();
    sandbox.write("CLAUDE.md", BAN);
    sandbox.write("README.md", "A shop.");
    assert_has(&sandbox.error(&["rules", "drop", "README.md"]), &["no rule"]);
    let session = sandbox.started("s");
    session.expect("ask", &["piton rules drop CLAUDE.md", "piton --json rules drop ./CLAUDE.md"]);
}

#[test]
fn codex_is_sent_only_the_end_of_a_file_that_it_cuts_short() {
    let sandbox = Sandbox::new();
    let text = numbered_rules(500);
    sandbox.write("AGENTS.md", &text);
    let brief = codex(&sandbox, "s").start("startup").context;
    let loaded = &text[..32 << 10];
    assert_lacks(&brief, &[loaded.lines().nth_back(3).unwrap()]);
    for rule in text.lines() {
        assert!(loaded.contains(rule) || brief.contains(rule), "{rule}");
    }
}

#[test]
fn a_file_that_fits_is_sent_whole_however_it_is_phrased() {
    let facts = (0..40).map(|n| format!("The folder `part{n}` holds the views of screen {n}."));
    let facts = Vec::from_iter(facts);
    let sandbox = Sandbox::new();
    sandbox.write(".cursorrules", facts.join("\n\n"));
    let brief = sandbox.session("s").start("startup").context;
    assert_has(&brief, &Vec::from_iter(facts.iter().map(String::as_str)));
}

#[test]
fn the_reports_say_which_files_are_not_used_and_what_changes_that() {
    let sandbox = Sandbox::new();
    sandbox.write("CLAUDE.md", "Be brief.");
    sandbox.write("AGENTS.md", BAN);
    sandbox.write("api/CLAUDE.md", RULE);
    sandbox.ok(&["init"]);
    sandbox.ok(&["rules", "drop", "api/CLAUDE.md"]);
    let unused = "for another agent (`piton rules import AGENTS.md`";
    for command in [&["status"][..], &["rules", "list"]] {
        assert_has(&sandbox.ok(command), &[unused, "`piton rules keep api/CLAUDE.md`"]);
    }
    assert_has(&sandbox.ok(&["doctor"]), &["rule files of its own: AGENTS.md"]);
    assert_eq!(sandbox.json(&["status"])[0]["enforced"], 0);

    sandbox.ok(&["init", "--agent", "codex"]);
    assert_has(&sandbox.ok(&["status"]), &["not for Claude Code; Codex loads it"]);
    assert_eq!(sandbox.json(&["status"])[0]["enforced"], 1);
}

#[test]
fn a_running_session_gets_a_file_as_soon_as_it_is_imported_or_kept() {
    let sandbox = Sandbox::new();
    sandbox.write("CLAUDE.md", "Never rebase.");
    sandbox.write("AGENTS.md", BAN);
    sandbox.write(".claude/constraints.md", RULE);
    sandbox.ok(&["rules", "drop", ".claude/constraints.md"]);
    let session = sandbox.started("s");
    sandbox.ok(&["rules", "import", "AGENTS.md"]);
    assert_has(&session.touch("a.txt"), &[BAN]);
    sandbox.ok(&["rules", "keep", ".claude/constraints.md"]);
    assert_has(&session.touch("a.txt"), &[RULE]);
    assert_eq!(session.touch("a.txt"), "");
}
