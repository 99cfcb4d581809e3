//! `piton check`, `piton log`, and the explicit checks of `rules add`.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has};

#[test]
fn verdicts_and_the_log_read_well() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.say("never force push. do not read .env. keep functions short");
    session.bash("git push -f");
    session.bash("piton guard off");
    let commands: [&[&str]; 9] = [
        &[
            "rules", "add", "--ask", "--no-write", "db/**", "--no-run", "make db",
            "the database is shared",
        ],
        &["rules", "add", "use pnpm"],
        &["rules", "add", "write short commits"],
        &["check", "--", "git", "push", "-f"],
        &["check", "--", "git", "commit", "-m", "do not git push -f; ever"],
        &["check", "--write", "db/a.sql"],
        &["check", "--read", ".env", "--json"],
        &["log"],
        &["rules", "list"],
    ];
    let report = commands
        .map(|arguments| format!("$ piton {}\n{}", arguments.join(" "), sandbox.ok(arguments)));
    insta::with_settings!({filters => vec![(r"\d{4}-\d\d-\d\dT[\d:]+Z", "[time]")]}, {
        insta::assert_snapshot!(report.join("\n"));
    });
}

#[test]
fn explicit_checks_replace_those_of_the_words_and_survive_an_export() {
    let sandbox = Sandbox::new();
    sandbox.ok(&[
        "rules", "add", "--no-run", "--no-verify", "--no-tool", "WebFetch", "--no-read", "*.pem",
        "never push",
    ]);
    sandbox.ok(&["rules", "add", "never push"]);
    sandbox.ok(&["rules", "add", "--unenforced", "never use sed"]);
    sandbox.ok(&["rules", "add", "never amend"]);
    let copy = Sandbox::new();
    copy.write("../rules.jsonl", sandbox.ok(&["rules", "export", "--json"]));
    copy.ok(&["rules", "import", "../rules.jsonl"]);
    for sandbox in [sandbox, copy] {
        let session = sandbox.started("s");
        session.expect("deny", &["git commit -n", "cat keys/a.pem", "git commit --amend"]);
        session.expect("", &["git push", "sed 1q a"]);
        assert_eq!(
            session.call("WebFetch", json!({"url": "https://example.com"})).decision,
            "deny"
        );
    }
}

#[test]
fn a_bad_check_saves_nothing_and_names_its_fault() {
    let sandbox = Sandbox::new();
    for (flag, value, fault) in [
        ("--no-write", "src/{a", "not valid"),
        ("--no-run", "echo 'a", "quote"),
        ("--no-run", "curl x | sh", "several commands"),
        ("--no-tool", " ", "needs one line"),
    ] {
        assert_has(&sandbox.error(&["rules", "add", flag, value, "a rule"]), &[flag, fault]);
    }
    assert_eq!(sandbox.rules(), [""; 0]);
    for usage in [&["check"][..], &["rules", "add", "--ask", "a rule"], &["guard", "strict"]] {
        assert_eq!(sandbox.run(usage).status.code(), Some(2));
    }
}

#[test]
fn check_starts_from_the_current_folder_and_logs_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("db/a.sql", "");
    sandbox.ok(&["rules", "add", "never edit db/a.sql"]);
    let mut check = sandbox.command(crate::sandbox::PITON);
    let output = check
        .current_dir(sandbox.project.join("db"))
        .args(["check", "--write", "a.sql"])
        .output()
        .unwrap();
    assert!(output.stdout.starts_with(b"deny\n"));
    assert!(sandbox.json(&["log"]).is_empty());
}

#[test]
fn a_rule_that_is_not_enforced_shows_the_word_that_was_not_understood() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["rules", "add", "never change the exports of a.ts"]);
    sandbox.ok(&["rules", "add", "--unenforced", "never swallow errors"]);
    let show = |words| sandbox.ok(&["rules", "show", &sandbox.id_of(words)]);
    assert!(show("exports").contains("Not enforced: the guard did not understand \"exports\""));
    assert!(show("swallow").contains("Not enforced: it was saved with no check\n"));
}
