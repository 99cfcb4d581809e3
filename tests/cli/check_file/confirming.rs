//! `piton rules confirm`, and what listings say of checks.

use super::{FILE, LINT, LOAD_TESTS, RULES, assert_paused, project};
use crate::sandbox::{Sandbox, assert_has, assert_lacks};

const DUTY: &str = "- Run the tests before you commit.\n";

fn waiting(sandbox: &Sandbox) -> Vec<String> {
    let checks = sandbox.json(&["rules", "confirm"]);
    checks.iter().map(|check| check["id"].as_str().unwrap().to_owned()).collect()
}

/// The decisions on a commit after an edit, and on the same commit again.
fn commit_twice(sandbox: &Sandbox, name: &str) -> [String; 2] {
    let session = sandbox.started(name);
    session.edit("src/a.rs");
    [0, 1].map(|_| match session.bash("git commit -m a") {
        reply if reply.reason.starts_with("Piton paused") => "pause".to_owned(),
        reply => reply.decision,
    })
}

#[test]
fn a_check_is_firm_only_while_it_is_confirmed_and_unchanged() {
    let sandbox = project(RULES, LOAD_TESTS);
    let session = sandbox.started("s");
    let [id] = &waiting(&sandbox)[..] else { panic!() };
    session.expect_pause(&["k6 run a.js"]);
    sandbox.ok(&["rules", "confirm", &id[..5]]);
    session.expect("deny", &["k6 run a.js", "k6 run a.js"]);

    sandbox.write(FILE, format!("# Costs\n{}", LOAD_TESTS.replace("smoke", "other")));
    session.expect("deny", &["k6 run a.js"]);
    sandbox.write(FILE, LOAD_TESTS.replace("deny", "ask"));
    session.expect_pause(&["k6 run a.js"]);
    sandbox.ok(&["rules", "confirm", "--all"]);
    session.expect("ask", &["k6 run a.js", "k6 run a.js"]);
    sandbox.ok(&["rules", "confirm", "--undo", "--all"]);
    session.expect_pause(&["k6 run a.js"]);
}

#[test]
fn a_confirmed_check_that_says_pause_still_pauses() {
    let sandbox = project(RULES, LINT);
    assert_eq!(waiting(&sandbox), [""; 0]);
    assert_has(&sandbox.ok(&["rules", "confirm", &sandbox.id_of("Linter")]), &["pauses running"]);
    for name in ["a", "b", "c", "d"] {
        assert_eq!(commit_twice(&sandbox, name), ["pause", ""]);
    }
}

#[test]
fn a_guess_can_be_confirmed() {
    let sandbox = project(DUTY, "");
    let id = sandbox.id_of("tests");
    assert_lacks(&sandbox.ok(&["rules", "show", &id]), &["stops"]);
    assert_has(&sandbox.ok(&["rules", "confirm", &id]), &["stops committing"]);
    assert_has(&sandbox.ok(&["rules", "list", "--files"]), &["(stops committing"]);
    assert_eq!(commit_twice(&sandbox, "firm"), ["deny", "deny"]);

    // A written check takes the place of a guess, but not of a confirmed one.
    sandbox.write(FILE, super::check("Run the tests", "run = 'git tag'"));
    assert_eq!(commit_twice(&sandbox, "written"), ["deny", "deny"]);
    sandbox.ok(&["rules", "confirm", "--undo", &id]);
    assert_eq!(commit_twice(&sandbox, "replaced"), ["", ""]);
}

#[test]
fn keep_and_confirm_wake_a_quiet_rule() {
    for (rules, checks, words) in [(DUTY, "", "tests"), (RULES, LINT, "Linter")] {
        for command in ["keep", "confirm"] {
            let sandbox = project(rules, checks);
            for name in ["a", "b", "c"] {
                assert_eq!(commit_twice(&sandbox, name), ["pause", ""]);
            }
            assert_eq!(commit_twice(&sandbox, "quiet"), ["", ""]);
            assert_has(
                &sandbox.ok(&["rules", "list"]),
                &["(quiet: no longer pauses", "0 enforced"],
            );

            sandbox.ok(&["rules", command, &sandbox.id_of(words)]);
            assert_lacks(&sandbox.ok(&["rules", "list", "--files"]), &["quiet", "Saved"]);
            for name in ["awake", "still awake"] {
                assert_ne!(commit_twice(&sandbox, name)[0], "");
            }
        }
    }
}

#[test]
fn ignoring_a_rule_takes_effect_once_confirmed_and_spares_sure_checks() {
    let rules = format!("{DUTY}- Never run `git push`.\n");
    let ignored = "[[ignore]]\nrule = 'Run the tests'\n[[ignore]]\nrule = 'Never run git push'\n";
    let sandbox = project(&rules, ignored);
    assert_eq!(commit_twice(&sandbox, "before"), ["pause", ""]);
    sandbox.ok(&["rules", "confirm", "--all"]);
    assert_eq!(commit_twice(&sandbox, "after"), ["", ""]);
    sandbox.started("sure").expect("deny", &["git push"]);
    assert_lacks(&sandbox.ok(&["rules", "list"]), &["pauses"]);
}

#[test]
fn only_the_user_confirms() {
    let sandbox = project(RULES, LOAD_TESTS);
    let session = sandbox.started("s");
    session.expect("ask", &["piton rules confirm --all", "piton rules confirm --undo abcd"]);
    assert_paused(&session.bash("k6 run a.js"));
}

#[test]
fn output_reads_well() {
    let own =
        "\n[[rule]]\ntext = 'Never overthink things.'\n\n[[ignore]]\nrule = 'Run the tests'\n";
    let sandbox = project(&format!("{RULES}{DUTY}"), &format!("{LOAD_TESTS}\n{LINT}{own}"));
    let unchecked = sandbox.id_of("overthink");
    let mut report = String::new();
    for arguments in [
        &["rules", "list"][..],
        &["rules", "confirm"],
        &["rules", "confirm", "--all"],
        &["rules", "confirm"],
        &["rules", "list", FILE],
        &["rules", "confirm", &unchecked],
        &["rules", "confirm", "--undo", &sandbox.id_of("Lasttests")],
    ] {
        let output = sandbox.run(arguments);
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        report += &format!("$ piton {}\n{text}\n", arguments.join(" "));
    }
    insta::assert_snapshot!(report);
    let status = sandbox.ok(&["status"]);
    assert_has(
        &status,
        &["3 checks, 1 waiting for `piton rules confirm`; rules sent in every brief"],
    );
}
