//! Which files are followed, and when their rules arrive.

use std::fs;
use std::os::unix::fs::symlink;

use crate::sandbox::{Sandbox, assert_has, assert_lacks, eventually};

#[test]
fn files_that_the_host_does_not_load_are_in_every_brief() {
    let its_own = [
        "claude.md", "agents.md", ".claude/constraints.md", ".claude/REINJECT.md",
        ".claude/rules/LOUD.MD",
    ];
    let only_other_hosts = [
        ".cursorrules",
        ".cursor/rules/b.mdc",
        ".cursor/rules/deep/a.mdc",
        ".github/copilot-instructions.md",
        ".github/instructions/a.instructions.md",
    ];
    for files in [its_own, only_other_hosts] {
        let sandbox = Sandbox::new();
        let words = files.map(|file| format!("words of {file}"));
        for (file, words) in files.iter().zip(&words) {
            sandbox.write(file, words);
        }
        let session = sandbox.session("s");
        for brief in [session.start("startup").context, session.compact()] {
            assert_has(&brief, &words.each_ref().map(String::as_str));
        }
    }
}

#[test]
fn what_the_host_loads_is_listed_but_not_sent_twice() {
    let sandbox = Sandbox::new();
    sandbox.write("CLAUDE.md", "Never one.\n\n@docs/more.md");
    sandbox.write("docs/more.md", "Never two.");
    sandbox.write("CLAUDE.local.md", "Never three.");
    sandbox.write(".claude/CLAUDE.md", "Never four.");
    sandbox.write(".claude/rules/all.md", "Never five.");
    sandbox.write("../home/.claude/CLAUDE.md", "Never six.");
    sandbox.write(".github/copilot-instructions.md", "Never one.");
    symlink("CLAUDE.md", sandbox.project.join("AGENTS.md")).unwrap();
    let session = sandbox.session("s");
    assert_eq!(
        [session.start("startup").context, session.touch("docs/more.md"), session.compact()],
        ["", "", ""]
    );
    assert_eq!(sandbox.rules().len(), 6);
}

#[test]
fn a_large_file_comes_in_parts_unless_the_host_has_just_loaded_it() {
    let sandbox = Sandbox::new();
    let file = sandbox.write("web/CLAUDE.md", crate::sandbox::numbered_rules(300));
    let session = sandbox.started("parts");
    let [first, second, third, last] = [(); 4].map(|()| session.bash("touch web/a.ts"));
    let parts = format!("{}{}{}", first.context, second.context, third.context);
    assert_eq!((parts.matches("Never call").count(), last.context.as_str()), (300, ""));
    assert_has(&first.message, &["did not fit in one message", "shorten or split"]);
    assert_eq!([second.message, third.message], ["", ""]);

    let session = sandbox.started("loaded");
    assert_has(&session.change("web/a.ts"), &["Never call"]);
    session
        .with("file_path", file)
        .with("load_reason", "nested_traversal")
        .send("InstructionsLoaded");
    assert_eq!(session.change("web/a.ts"), "");
}

#[test]
fn nested_files_and_their_imports_cover_their_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("api/CLAUDE.md", "Never one. See @../docs/api.md.");
    sandbox.write("docs/api.md", "Never two. @../api/CLAUDE.md");
    sandbox.write("api/v1/CLAUDE.md", "Never three.");
    sandbox.write("api/.claude/rules/go.md", "---\npaths: *.go\n---\nNever four.");
    sandbox.write("docs/agents.md", "A page about agents.");
    let session = sandbox.started("s");
    assert_eq!([session.change("apiary/a.go"), session.change("docs/a.md")], ["", ""]);
    let first = session.change("api/a.ts");
    assert_has(&first, &["Never one.", "Never two."]);
    assert_lacks(&first, &["three", "four"]);
    assert_has(&session.change("web/../api/v1/a.go"), &["Never three.", "Never four."]);
    assert_has(&session.compact(), &["Never one.", "Never two.", "Never three.", "Never four."]);
}

#[test]
fn a_folder_search_or_a_mention_is_a_touch() {
    let sandbox = Sandbox::new();
    sandbox.write("api/.cursorrules", "Never one.");
    let search = sandbox
        .started("grep")
        .with("tool_input", serde_json::json!({"pattern": "x", "path": "api"}));
    assert_has(&search.send("PreToolUse").context, &["Never one."]);
    sandbox.write("api/a.go", "");
    assert_has(
        &sandbox.started("mention").ask("explain @api/a.go, please").context,
        &["Never one."],
    );
}

#[test]
fn the_launch_folder_decides_what_the_host_loads() {
    let sandbox = Sandbox::new();
    sandbox.write("CLAUDE.md", "Never one. @docs/more.md");
    sandbox.write("docs/more.md", "Never two.");
    sandbox.write("api/CLAUDE.md", "Never three.");
    sandbox.write("api/.claude/constraints.md", "Never four.");
    let brief =
        sandbox.session("s").with("cwd", sandbox.project.join("api")).start("startup").context;
    assert_has(&brief, &["Never two.", "Never four."]);
    assert_lacks(&brief, &["Never one.", "Never three."]);
}

#[test]
fn changes_and_deletions_take_effect_at_the_next_event() {
    let sandbox = Sandbox::new();
    let file = sandbox.write(".claude/constraints.md", "- Use port 5433.\n- Never rebase.");
    let session = sandbox.started("s");
    sandbox.write(".claude/constraints.md", "- Use port 6543.\n- Never rebase.");
    let update = session.touch("a.rs");
    assert_has(&update, &["6543"]);
    assert_lacks(&update, &["rebase"]);
    assert_lacks(&session.compact(), &["5433"]);
    fs::remove_file(file).unwrap();
    assert_eq!((session.compact(), sandbox.rules()), (String::new(), vec![]));
}

#[test]
fn a_file_that_was_only_touched_is_not_parsed_again() {
    for (path, text) in [
        (".claude/constraints.md", "- Never rebase.\n"),
        (".piton/rules.toml", "[[rule]]\ntext = \"Never rebase.\"\n"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(path, text);
        let session = sandbox.started("s");
        // Another parse would undo this.
        let ledger = rusqlite::Connection::open(sandbox.ledger()).unwrap();
        assert_eq!(ledger.execute("UPDATE rules SET text = 'Never squash.'", []), Ok(1));
        sandbox.write(path, text);
        assert_has(&session.compact(), &["Never squash."]);
        sandbox.write(path, format!("{text}\n"));
        assert_has(&session.compact(), &["Never rebase."]);
    }
}

/// A project with more rules than a session's start compiles.
fn with_large_file() -> Sandbox {
    let sandbox = Sandbox::new();
    let rules = (0..150).map(|n| format!("- Never run `make target{n}`.\n"));
    sandbox.write("CLAUDE.md", String::from_iter(rules));
    sandbox
}

#[test]
fn a_large_file_is_compiled_after_the_start_with_no_further_event() {
    let sandbox = with_large_file();
    sandbox.started("s");
    let ledger = rusqlite::Connection::open(sandbox.ledger()).unwrap();
    let sql = "SELECT count(DISTINCT rule) FROM checks";
    eventually(|| ledger.query_row(sql, [], |row| row.get(0)) == Ok(150));
}

#[test]
fn a_call_does_not_rely_on_the_job_that_compiles() {
    let sandbox = with_large_file();
    let session = sandbox.started("s");
    session.expect("deny", &["make target0"]);
    let ledger = rusqlite::Connection::open(sandbox.ledger()).unwrap();
    ledger.execute_batch("DELETE FROM checks; UPDATE books SET compiled = 0").unwrap();
    session.expect("deny", &["make target149"]);
}

#[test]
fn an_edited_or_copied_file_gives_what_a_first_reading_would() {
    let before = "# Git\n\n- Never force push.\n- The logo is blue.\n- Never edit `dist/`.\n";
    let after = "- Use pnpm, not npm.\n\n# Git\n\n- The logo is blue.\n- Never force push.\n";
    let listed = |sandbox: &Sandbox| {
        let fields = ["id", "text", "kind", "pinned", "line", "checks"];
        let rules = sandbox.json(&["rules", "list"]);
        Vec::from_iter(rules.iter().map(|rule| fields.map(|field| rule[field].clone())))
    };
    for path in ["CLAUDE.md", ".claude/rules/git.md", ".claude/constraints.md"] {
        let (fresh, used) = (Sandbox::new(), Sandbox::new());
        fresh.write(path, after);
        let first = used.write("CLAUDE.md", before);
        used.started("one");
        used.write("CLAUDE.md", after);
        used.started("two");
        fs::remove_file(first).unwrap();
        used.write(path, after);
        used.started("three").expect("pause", &["git push --force"]);
        assert_eq!(listed(&used), listed(&fresh), "{path}");
    }
}

#[test]
fn a_dropped_file_rule_stays_dropped_as_the_file_changes() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", "- Never rebase.");
    let id = sandbox.id_of("rebase");
    sandbox.ok(&["rules", "drop", &id]);
    sandbox.write("AGENTS.md", "- Never squash.\n- Never rebase.");
    assert_eq!(sandbox.rules(), ["Never squash."]);
    sandbox.ok(&["rules", "keep", &id]);
    assert_eq!(sandbox.rules(), ["Never squash.", "Never rebase."]);
    assert_eq!(sandbox.read("AGENTS.md"), "- Never squash.\n- Never rebase.");
}

#[test]
fn a_cursor_rule_on_request_arrives_only_once_imported() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".cursor/rules/release.mdc",
        "---\ndescription: Releases\nglobs:\nalwaysApply: false\n---\nTag first.",
    );
    assert_eq!(sandbox.session("s").compact(), "");
    sandbox.ok(&["rules", "import", ".cursor/rules/release.mdc"]);
    assert_has(&sandbox.session("s").compact(), &["Tag first."]);
}

#[test]
fn a_repository_cannot_send_the_users_other_files() {
    let sandbox = Sandbox::new();
    let key = sandbox.write("../home/.ssh/id_test", "PRIVATE one");
    sandbox.write("../home/diary.md", "PRIVATE two");
    sandbox.write(".env", "PRIVATE three");
    sandbox.write(
        ".github/copilot-instructions.md",
        "Never rebase. @~/.ssh/id_test @../../home/diary.md @../.env",
    );
    symlink(key, sandbox.project.join(".cursorrules")).unwrap();
    let reply = sandbox.session("s").start("startup");
    assert_lacks(&reply.context, &["PRIVATE"]);
    assert_has(
        &reply.message,
        &["@../../home/diary.md is outside the project", ".cursorrules: it was not read"],
    );
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_the_others_load() {
    let sandbox = Sandbox::new();
    let utf16: Vec<u8> = "\u{feff}Never café.".encode_utf16().flat_map(u16::to_le_bytes).collect();
    sandbox.write("claude.md", utf16);
    sandbox.write(".claude/constraints.md", b"Never cr\xe8me.");
    sandbox.write(".claude/reinject.md", vec![b'a'; 8 * 1024 * 1024 + 1]);
    let reply = sandbox.session("s").start("startup");
    assert_has(&reply.context, &["Never café.", "Never cr\u{fffd}me."]);
    assert_has(
        &reply.message,
        &[
            "constraints.md: some of its characters are not valid UTF-8",
            "reinject.md: it was not read",
            "8 MB",
        ],
    );
}

#[test]
fn the_same_words_arrive_for_each_of_their_folders() {
    let sandbox = Sandbox::new();
    for file in ["a/CLAUDE.md", "a/CLAUDE.local.md", "b/CLAUDE.md"] {
        sandbox.write(file, "- never trust the timestamps");
    }
    let session = sandbox.started("s");
    let texts =
        [session.change("a/x"), session.change("b/x"), session.change("a/y"), session.compact()];
    assert_eq!(texts.map(|text| text.matches("timestamps").count()), [1, 1, 0, 2]);
}

#[test]
fn a_line_that_is_changed_back_arrives_again() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    for rule in ["use npm", "use pnpm", "use npm"] {
        sandbox.write(".cursorrules", rule);
        assert_has(&session.touch("a.rs"), &[rule]);
    }
}

#[test]
fn a_dropped_rule_stays_dropped_under_a_new_heading_or_in_another_file() {
    let sandbox = Sandbox::new();
    sandbox.write("claude.md", "# Git\n- Never rebase.");
    sandbox.ok(&["rules", "drop", &sandbox.id_of("rebase")]);
    sandbox.write("claude.md", "# Version control\n- Never rebase.");
    sandbox.write(".claude/constraints.md", "# Git\n- Never rebase.");
    assert_eq!(sandbox.session("s").compact(), "");
}
