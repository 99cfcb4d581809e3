//! Calls that change the file itself.

use serde_json::json;

use super::{FILE, LINT, LOAD_TESTS, RULES, check, project, write};
use crate::sandbox::assert_has;

#[test]
fn weakening_a_check_asks_and_other_edits_do_not() {
    let old = format!("{LOAD_TESTS}\n{LINT}");
    let sandbox = project(RULES, &old);
    let session = sandbox.started("s");
    let edit = |from: &str, to: &str| {
        assert!(old.contains(from), "{from}");
        session.call("Edit", json!({"file_path": FILE, "old_string": from, "new_string": to}))
    };
    for (from, to) in [
        ("\"deny\"", "\"pause\""),
        (", \"just load*\"", ""),
        ("\"k6 run\"", "\"k6 run --vus\""),
        ("kosten Geld", "kosten Zeit"),
        ("then =", "branch = 'never'\nthen ="),
        ("then =", "under = 'nowhere/**'\nthen ="),
        ("\"eslint\"", "\"eslint\", \"ls\""),
        ("\"!tests/**\"", "\"!tests/**\", \"!src/**\""),
        ("run = \"git commit\"", "run = git commit"),
        ("passes = \"k6 version\"", ""),
        (LINT, ""),
    ] {
        assert_eq!(edit(from, to).decision, "ask", "{from} to {to}");
    }
    for (from, to) in [
        ("k6 version", "k6 help"),
        ("then =", "# Firm, since it costs money.\nthen ="),
        ("\"k6 run\"", "\"k6\", \"locust\""),
        (", \"eslint\"", ""),
        (", \"!tests/**\"", ", \"*.toml\""),
        ("run = \"git commit\"", "run = \"git commit\"\nthen = \"deny\""),
        (LINT, &format!("{}{LINT}", check("Der Linter", "run = 'a'"))),
    ] {
        assert_eq!(edit(from, to).decision, "", "{from} to {to}");
    }
    insta::assert_snapshot!(
        [edit("\"deny\"", "\"ask\""), session.bash("rm -r .piton")].map(|it| it.reason).join("\n")
    );
}

#[test]
fn a_command_asks_unless_it_shows_that_the_checks_stay() {
    let sandbox = project(RULES, LOAD_TESTS);
    let session = sandbox.started("s");
    let append = format!("cat >> {FILE} <<'EOF'\n{LINT}EOF\n");
    session.expect(
        "ask",
        &[
            "rm .piton/rules.toml",
            "git rm .piton/rules.toml",
            "mv .piton/rules.toml /tmp/a",
            "mv .piton old",
            "cp /tmp/a .piton/rules.toml",
            "cd .piton && sed -i s/deny/pause/ rules.toml",
            ": > .piton/rules.toml",
            "cat /tmp/a >> .piton/rules.toml",
            "echo \"branch = 'never'\" >> .piton/rules.toml",
            "git checkout HEAD~3 -- .piton/rules.toml",
            "python -c \"open('.piton/rules.toml', 'w').write('')\"",
            &format!("{append}sed -i 1,6d {FILE}"),
        ],
    );
    session.expect(
        "",
        &[
            "git add .piton/rules.toml && git commit -m 'Add checks' .piton",
            "cat .piton/rules.toml",
            "cp .piton/rules.toml /tmp/a",
            "mkdir -p .piton",
            "echo a > .piton/notes.txt",
            "git restore .",
            "git stash",
            "prettier --write .",
            "piton rules test",
            &append,
            &format!(
                "mkdir -p .piton && cat > {FILE} <<'EOF'\n{LINT}{LOAD_TESTS}EOF\npiton rules test"
            ),
        ],
    );
    let patch = |line: &str| {
        let text = format!(
            "*** Begin Patch\n*** Update File: {FILE}\n@@\n-then = \"deny\"\n+{line}\n*** End Patch\n"
        );
        session.call("apply_patch", json!({"command": text})).decision
    };
    assert_eq!([patch("then = 'deny' # firm"), patch("then = 'pause'")], ["", "ask"]);
}

#[test]
fn a_session_revises_its_own_draft_until_the_user_confirms_it() {
    let sandbox = project(RULES, LINT);
    let session = sandbox.started("s");
    for draft in [
        LOAD_TESTS.replace("k6 run\"", "k6\""),
        LOAD_TESTS.to_owned(),
        String::new(),
        LOAD_TESTS.to_owned(),
    ] {
        let text = format!("{LINT}{draft}");
        assert_eq!(write(&session, FILE, &text).decision, "");
        sandbox.write(FILE, text);
    }
    assert_eq!(write(&session, FILE, LINT).decision, "");
    assert_eq!(write(&sandbox.started("later"), FILE, LINT).decision, "ask");

    sandbox.ok(&["rules", "confirm", "--all"]);
    assert_has(&write(&session, FILE, LINT).reason, &["Lasttests kosten Geld."]);
    // A wider check is another one, and would only pause.
    let wider = LOAD_TESTS.replace("k6 run\"", "k6\"");
    assert_eq!(write(&session, FILE, &format!("{LINT}{wider}")).decision, "ask");
}

#[test]
fn strengthening_an_older_check_does_not_make_it_a_draft() {
    let sandbox = project(RULES, LOAD_TESTS);
    let session = sandbox.started("s");
    sandbox.write(FILE, LOAD_TESTS.replace("k6 run\"", "k6\""));
    assert_eq!(write(&session, FILE, "").decision, "ask");
}

#[test]
fn a_quoted_rule_is_guarded_and_a_lapsed_check_is_not() {
    let rule = "[[rule]]\ntext = 'Lasttests kosten Geld.'\n";
    let sandbox = project("", &format!("{rule}{LOAD_TESTS}{LINT}"));
    let session = sandbox.started("s");
    assert_eq!(write(&session, FILE, &format!("{LOAD_TESTS}{LINT}")).decision, "ask");
    assert_eq!(write(&session, FILE, &format!("{rule}{LOAD_TESTS}")).decision, "");
}
