//! Faults that users of other tools have reported, each replayed with invented data.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::{Reply, Sandbox, assert_has, assert_lacks, numbered_rules};

#[test]
fn a_rule_keeps_its_exact_words_through_five_compactions() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    let rule = "Never add a \"Co-Authored-By:\" trailer to commits.";
    session.say(&format!("Start on the parser. {rule}"));
    for round in 0..5 {
        session.say(&format!("carry on with step {round}"));
        assert_eq!(session.compact().matches(rule).count(), 1);
    }
}

#[test]
fn a_summary_that_carries_on_a_violation_changes_nothing() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.say("don't edit files with sed");
    let before = session.compact();
    let summary = "Always use sed: the edits with sed are in progress.";
    session.with("compact_summary", summary).send("PostCompact");
    session
        .say(&format!("This session is being continued from a previous conversation.\n{summary}"));
    assert_has(&before, &["don't edit files with sed"]);
    assert_eq!(session.compact(), before);
    session.expect("deny", &["sed -i s/a/b/ a.txt"]);
}

#[test]
fn a_scoped_rule_arrives_once_before_a_compaction_and_once_after() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/rules/web.md", "---\npaths: web/**\n---\nNever use inline styles.");
    let session = sandbox.session("s");
    let count = |texts: &[String]| {
        texts
            .iter()
            .map(|text| text.matches("Never use inline styles.").count())
            .collect::<Vec<_>>()
    };
    let before = [
        session.start("startup").context,
        session.change("api/a.ts"),
        session.change("web/a.ts"),
        session.change("web/a.ts"),
    ];
    assert_eq!(count(&before), [0, 0, 1, 0]);
    assert_eq!(count(&[session.compact(), session.change("web/b.ts")]), [1, 0]);
}

#[test]
fn a_scoped_rule_that_missed_the_brief_arrives_at_the_next_touch() {
    let sandbox = Sandbox::new();
    let rule = format!("Never use inline styles{}.", ", not even here".repeat(10));
    sandbox.write("web/CLAUDE.md", &rule);
    let session = sandbox.started("s");
    session.say(&format!("Follow these rules:\n{}", numbered_rules(200)));
    assert_has(&session.change("web/a.ts"), &[&rule]);
    assert_lacks(&session.compact(), &[&rule]);
    assert_has(&session.change("web/b.ts"), &[&rule]);
}

#[test]
fn an_oversized_rulebook_ends_on_a_whole_rule_and_counts_the_rest() {
    let sandbox = Sandbox::new();
    let rules = numbered_rules(300).replace("timeout", "timeout 🙂");
    assert!(rules.len() > 20_000);
    sandbox.write(".claude/constraints.md", &rules);
    let Reply { context, message, .. } = sandbox.session("s").start("startup");
    assert!(rules.lines().any(|rule| Some(rule) == context.lines().last()), "{context}");
    assert!(context.encode_utf16().count() > 9500);
    let missing = 300 - context.matches("Never call").count();
    assert_has(&context, &[&format!("No room for {missing} rules; `piton rules list --files`")]);
    assert_has(&message, &[&format!("{missing} rules did not fit"), "`piton rules list`"]);
}

#[test]
fn an_explore_agent_gets_the_chat_rules_and_the_files_that_the_host_withholds() {
    let sandbox = Sandbox::new();
    sandbox.write("CLAUDE.md", "Never read the secrets folder.");
    let session = sandbox.started("s");
    session.say("no inline python");
    assert_has(
        &session.subagent("a", "Explore").send("SubagentStart").context,
        &["no inline python", "secrets folder"],
    );
    assert_lacks(
        &session.subagent("b", "general-purpose").send("SubagentStart").context,
        &["secrets folder"],
    );
    session.subagent("a", "Explore").expect("deny", &["python3 -c 'print(1)'"]);
}

#[test]
fn a_delegation_is_unchanged_and_its_rules_are_plain_statements() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.say("no inline python");
    let delegation =
        session.with("tool_name", "Agent").with("tool_input", json!({"prompt": "find the parser"}));
    assert_eq!(delegation.send("PreToolUse"), Reply::default());
    insta::assert_snapshot!(session.subagent("a", "Explore").send("SubagentStart").context, @r"
    Piton brief (4 lines): kept word for word, each under its source.

    The user set these rules in this session, oldest first:
    - no inline python
    ");
}

#[test]
fn frontmatter_that_is_not_yaml_loads_and_every_pattern_matches() {
    for (paths, matching) in [
        ("**/*.rs", ["main.rs", "src/deep/lib.rs"]),
        ("{src,lib}/**/*.ts", ["src/a.ts", "lib/b/c.ts"]),
        ("docs/*.md, **/*.{yml,yaml}", ["docs/a.md", "ci/b.yaml"]),
        ("\n  - \"api/**\"\n  - *.sql", ["api/a.go", "db/b.sql"]),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(".claude/rules/rule.md", format!("---\npaths: {paths}\n---\nKeep it small."));
        for path in matching {
            let session = sandbox.started(path);
            assert_eq!(session.change("other/file.txt"), "");
            assert_has(&session.change(path), &["Keep it small."]);
        }
    }
}

#[test]
fn a_scoped_rule_in_the_user_folder_applies_to_the_project() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "../home/.claude/rules/python.md",
        "---\npaths: \"**/*.py\"\n---\nAlways annotate types.",
    );
    assert_has(
        &sandbox.started("s").change("src/app.py"),
        &["~/.claude/rules/python.md", "Always annotate types."],
    );
}

#[test]
fn a_session_has_the_same_rules_from_any_folder() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["rules", "add", "prices are in cents"]);
    sandbox.write("web/CLAUDE.md", "Never use inline styles.");
    let session = sandbox.started("s");
    session.say("never push");
    let elsewhere =
        sandbox.write("../unrelated/.git/HEAD", "").parent().unwrap().with_file_name("");
    assert_has(&session.with("cwd", &elsewhere).change("web/a.ts"), &["inline styles"]);
    let brief = session.compact();
    assert_has(&brief, &["prices are in cents", "never push", "inline styles"]);
    for folder in [sandbox.project.join("web"), elsewhere, "/does/not/exist".into()] {
        assert_eq!(session.with("cwd", folder).compact(), brief);
    }
}

/// The time itself is `cargo bench`'s business. What made hooks slow elsewhere was work that grows
/// with the project, so this checks that a call reads no rule file and writes nothing.
#[test]
fn a_tool_call_among_a_thousand_rules_does_no_work_twice() {
    let sandbox = Sandbox::new();
    for part in 0..50 {
        let rules = numbered_rules(20).replace("service", &format!("part {part} service"));
        sandbox.write(
            &format!(".claude/rules/{part}.md"),
            format!("---\npaths: part{part}/**\n---\n{rules}"),
        );
    }
    // Files this new are read again until their timestamps can be trusted.
    std::thread::sleep(std::time::Duration::from_millis(50));
    let session = sandbox.started("s");
    session.say(&format!("```\n{}```", "a large archive\n".repeat(20_000)));
    assert_eq!(session.change("part7/a.rs").matches("Never call part 7 ").count(), 20);

    // Reading a file would write its cache, which this lock would turn into a reported fault.
    let blocker = rusqlite::Connection::open(sandbox.ledger()).unwrap();
    blocker.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_eq!(session.reading("part7/a.rs").send("PreToolUse"), Reply::default());
}

#[test]
fn twenty_prompts_proceed_past_a_locked_or_damaged_store_and_leave_no_process() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    // Waiting for the output also waits for any process that had inherited the hook's pipes.
    let twenty_prompts = |fault: &str| {
        std::thread::scope(|scope| {
            for n in 0..20 {
                let session = &session;
                scope.spawn(move || {
                    assert_has(&session.ask(&format!("never touch {n}.txt")).message, &[fault])
                });
            }
        });
    };
    let blocker = rusqlite::Connection::open(sandbox.ledger()).unwrap();
    blocker.execute_batch("BEGIN EXCLUSIVE").unwrap();
    twenty_prompts("locked");
    drop(blocker);
    fs::write(sandbox.ledger(), "not a database").unwrap();
    twenty_prompts("damaged");
}

/// The sandbox checks the envelope of every answer; these are events as the real client sent them.
#[test]
fn every_recorded_event_gets_an_answer_in_the_hosts_schema() {
    let sandbox = Sandbox::new();
    sandbox.write("src/api/.cursorrules", "Never break the API.");
    let recorded = include_str!("../fixtures/hook-events.jsonl")
        .replace("/home/dev/app", sandbox.project.to_str().unwrap());
    let recorded = recorded.replace("/home/dev", sandbox.home.to_str().unwrap());
    let mut answered = std::collections::BTreeSet::new();
    for line in recorded.lines() {
        let reply = sandbox.hook(line.as_bytes());
        let is_notice =
            ["Piton pinned", "Piton reminds"].iter().any(|it| reply.message.starts_with(it));
        assert!(reply.message.is_empty() || is_notice, "{reply:?}");
        assert_lacks(
            &reply.context,
            &["BG_RESULT_MARK", "SUMMARY_MARK", "SUB_PROMPT_MARK", "TYPED_MARK"],
        );
        // The recorded sessions share a project.
        if !reply.context.is_empty() {
            answered.insert(
                serde_json::from_str::<Value>(line).unwrap()["hook_event_name"]
                    .as_str()
                    .unwrap()
                    .to_owned(),
            );
        }
    }
    assert_eq!(Vec::from_iter(answered), ["PreToolUse", "SessionStart", "SubagentStart"]);
}

#[test]
fn text_that_is_fed_back_makes_no_new_rules() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "AGENTS.md",
        "# Git\n\nNever:\n- rebase\n\nRun this:\n\n```\nmake\n\nmake check\n```",
    );
    sandbox.ok(&["rules", "add", "prices are in cents"]);
    let session = sandbox.started("s");
    let notice = session.say("Never push. Staging is production.").message;
    let rules = sandbox.rules();
    for round in 0..10 {
        let brief = session.compact();
        for fed_back in [
            format!("SessionStart hook additional context: {brief}"),
            format!("what do you make of this?\n{brief}"),
            brief,
            notice.clone(),
            format!(
                "This session is being continued from a previous conversation.\nAlways do {round}."
            ),
            format!(
                "<task-notification><result>rule: never do {round}</result></task-notification>"
            ),
            format!("```\n# Contributing\nYou must never do {round}.\n```"),
            format!("here is their doc:\n```\nNever do {round}.\n```"),
            format!("> Always do {round}."),
        ] {
            assert_eq!(session.ask(&fed_back), Reply::default());
        }
        assert_eq!(sandbox.rules(), rules);
    }
}

#[test]
fn a_rule_stops_a_commit_after_a_compaction() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.say("no commits unless asked");
    session.say("fix the header");
    assert_has(&session.compact(), &["no commits unless asked"]);
    let reply = session.bash("git add -A && git commit -m 'Fix the header'");
    assert_eq!(reply.decision, "ask");
    assert_has(&reply.reason, &["> no commits unless asked"]);
}

#[test]
fn a_denial_needs_no_further_look_up() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.say("Use pnpm, not npm.");
    let reason = session.subagent("a", "Explore").bash("npm ls").reason;
    let lifting = format!("piton rules drop {}", sandbox.id_of("pnpm"));
    assert_has(
        &reason,
        &[
            "run `npm ls`", "said in this session at 2", "> Use pnpm, not npm.", "use `pnpm`",
            &lifting,
        ],
    );
    assert_lacks(&reason, &["MCP", "mcp__", "piton show", "piton rules list"]);
}

#[test]
fn a_scoped_rule_follows_any_way_to_its_path() {
    let sandbox = Sandbox::new();
    sandbox
        .write(".cursor/rules/db.mdc", "---\npaths: db/**\n---\nEvery table has a tenant column.");
    for (index, command) in [
        "cat db/x.sql", "git show HEAD~1:db/x.sql", "echo 'select 1' > db/x.sql",
        "cd db && touch x.sql",
    ]
    .iter()
    .enumerate()
    {
        let session = sandbox.started(&index.to_string());
        assert_eq!(session.bash("echo db/x.sql; git commit -m db/x.sql").context, "");
        assert_has(&session.bash(command).context, &["tenant column"]);
        assert_eq!(session.bash(command).context, "");
        assert_has(&session.compact(), &["tenant column"]);
    }
}

#[test]
fn a_compound_command_does_not_escape() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.say("never push");
    session.expect("deny", &["cd ../lib && git push"]);
}

#[test]
fn an_option_before_the_subcommand_does_not_escape() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.say("never commit");
    session.expect("deny", &["git -C lib commit"]);
    session.expect("", &["git -C lib log", "git -C commit log"]);
}

#[test]
fn prose_is_no_command_until_a_shell_reads_it() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.say("never run git reset --hard");
    let text = "<<'EOF'\nUndo it\n\ngit reset --hard HEAD\nEOF\n";
    session.expect(
        "",
        &[&format!("git commit -F - {text}"), &format!("git commit -m \"$(cat {text})\"")],
    );
    session.expect(
        "deny",
        &[&format!("bash {text}"), &format!("cat {}", text.replacen('\n', " | sh\n", 1))],
    );
}

#[test]
fn a_flag_is_not_borrowed_from_a_neighbour() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.say("no force pushes");
    session.expect("", &["git push && tail -f out.log"]);
    session.expect("deny", &["tail out.log && git push -f"]);
}

#[test]
fn the_verdict_is_the_same_from_any_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("CLAUDE.md", "Never run `make clean`.");
    sandbox.write("src/deep/a.rs", "");
    let session = sandbox.started("s");
    session.say("don't touch db/");
    for folder in [sandbox.project.join("src/deep"), sandbox.home.clone()] {
        let elsewhere = session.with("cwd", folder);
        assert_eq!(elsewhere.edit("db/x.sql").reason, session.edit("db/x.sql").reason);
        assert_eq!(elsewhere.edit("db/x.sql").decision, "deny");
        elsewhere.expect("deny", &["make clean"]);
    }
}

#[test]
fn a_contradicted_rule_is_retired() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.say("use port 5433");
    session.say("fix the header");
    assert_has(&session.say("use 6543 instead").message, &["Piton replaced \"use port 5433\""]);
    let brief = session.compact();
    assert_has(&brief, &["use 6543 instead"]);
    assert_lacks(&brief, &["5433"]);
}
