//! When a rule pauses a call or holds a turn, and when it stays silent.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::sandbox::{Reply, Sandbox, Session, assert_has, is_stored};
use crate::stand_in::Host;

const BAN: &str = "- Never force push.\n";
const TEST_FIRST: &str = "- Run `npm test` before every commit.\n";
const LINT_LAST: &str = "- Run `npm run lint` before you finish.\n";

fn project(rules: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("CLAUDE.md", rules);
    sandbox.write("src/a.ts", "a\n");
    sandbox
}

/// Runs a command that the guard lets through, and reports that it failed.
fn fail(session: &Session<'_>, command: &str) {
    let call = session.with("tool_use_id", command);
    call.expect("", &[command]);
    assert_eq!(call.send("PostToolUseFailure"), Reply::default());
}

/// A pause, and the repeated call. Returns what the user is told.
fn override_pause(session: &Session<'_>, command: &str) -> String {
    session.expect_pause(&[command]);
    let reply = session.bash(command);
    assert_eq!(reply.decision, "");
    reply.message
}

#[test]
fn pauses_and_holds_read_well() {
    let sandbox = project(&format!("{BAN}{TEST_FIRST}{LINT_LAST}"));
    let session = sandbox.started("s");
    session.ask("fix the rounding");
    session.edit("src/a.ts");
    fail(&session, "npm test");
    let pause = session.bash("git commit -am round && git push -f");
    let hold = session.send("Stop");
    let report = format!("{}\n\n{}\n\n{}", pause.reason, hold.reason, sandbox.ok(&["log"]));
    insta::with_settings!({filters => vec![(r"\d{4}-\d\d-\d\dT[\d:]+Z", "[time]")]}, {
        insta::assert_snapshot!(report);
    });
}

#[test]
fn a_rule_pauses_once_between_two_compactions() {
    let sandbox = project(BAN);
    let session = sandbox.started("s");
    session.expect("pause", &["git push -f"]);
    session.expect("", &["git push -f", "git push --force origin x"]);
    session.say("how does it look?");
    session.expect("", &["git push -f"]);
    session.compact();
    session.expect("pause", &["git push -f"]);
    // A subagent has not read the main agent's pause.
    session.subagent("a", "general-purpose").expect("pause", &["git push -f"]);
}

#[test]
fn calls_that_are_sent_together_share_one_pause() {
    let sandbox = project(BAN);
    let session = sandbox.started("s");
    let batch = ["git push -f origin a", "git push -f origin b"];
    session.expect("pause", &batch);
    session.expect("", &batch);
}

#[test]
fn a_firm_rule_is_not_weakened_by_a_pause_beside_it() {
    let sandbox = project(&format!("{BAN}- Never run `make clean`.\n"));
    let session = sandbox.started("s");
    session.expect("deny", &["git push -f; make clean", "git push -f; make clean"]);
    session.expect("pause", &["git push -f"]);
}

#[test]
fn three_overrides_in_a_row_make_a_rule_quiet_in_the_project() {
    let sandbox = project(BAN);
    let session = sandbox.started("s");
    assert_eq!(override_pause(&session, "git push -f"), "");
    assert_eq!(override_pause(&session, "git push -f"), "");
    // A pause that the agent heeds starts the count again.
    session.expect_pause(&["git push -f"]);
    assert_eq!(override_pause(&session, "git push -f"), "");
    assert_eq!(override_pause(&sandbox.started("t"), "git push -f"), "");
    let notice = override_pause(&session, "git push -f");
    let id = sandbox.id_of("force push");
    assert_has(&notice, &[&format!("piton rules confirm {id}"), &format!("piton rules drop {id}")]);

    let later = sandbox.started("u");
    later.expect("", &["git push -f"]);
    sandbox.ok(&["rules", "confirm", &id]);
    later.expect("deny", &["git push -f", "git push -f"]);
}

#[test]
fn a_duty_pauses_once_until_the_next_change() {
    let sandbox = project(TEST_FIRST);
    let session = sandbox.started("s");
    let commit = ["git commit -am round"];
    session.edit("src/a.ts");
    session.expect("pause", &commit);
    session.compact();
    session.expect("", &["git commit -am other"]);
    session.edit("src/a.ts");
    session.expect("pause", &commit);
    session.bash("npm test");
    session.edit("README.md");
    session.expect("", &commit);

    let with_change = ["sed -i s/a/b/ src/a.ts && git commit -am round"];
    session.expect("pause", &with_change);
    session.expect("", &with_change);
    session.edit("src/a.ts");
    session.expect("", &["cd /tmp && git commit -am x", "npm test && git commit -am round"]);
}

#[test]
fn only_the_last_command_of_a_failed_call_is_known_to_have_failed() {
    for (command, verdict) in [
        ("npm test", "pause"),
        ("npm ci && npm test 2>&1 | tail", "pause"),
        ("npm test && npm run build", ""),
    ] {
        let sandbox = project(TEST_FIRST);
        let session = sandbox.started("s");
        session.edit("src/a.ts");
        fail(&session, command);
        session.expect(verdict, &["git commit -am round"]);
    }
}

#[test]
fn a_subagents_changes_and_steps_count() {
    let sandbox = project(TEST_FIRST);
    let session = sandbox.started("s");
    let helper = session.subagent("a", "general-purpose");
    session.bash("npm test");
    helper.edit("src/a.ts");
    session.expect("pause", &["git commit -am one"]);
    helper.edit("src/a.ts");
    helper.bash("npm test");
    session.expect("", &["git commit -am two"]);
}

#[test]
fn a_nested_files_duty_is_for_changes_in_its_folder() {
    let sandbox = project("");
    sandbox.write("web/CLAUDE.md", TEST_FIRST);
    let session = sandbox.started("s");
    session.touch("web/CLAUDE.md");
    session.edit("src/a.ts");
    session.expect("", &["git commit -am one"]);
    session.edit("web/b.ts");
    session.expect("pause", &["git commit -am two"]);
}

#[test]
fn a_turn_is_held_once_and_only_after_a_change() {
    let sandbox = project(LINT_LAST);
    let session = sandbox.started("s");
    let stop = |is_repeat: bool| session.with("stop_hook_active", is_repeat).send("Stop").decision;
    session.ask("why is it slow?");
    assert_eq!(stop(false), "");

    session.ask("rename the helper");
    session.edit("src/a.ts");
    let waiting = session.with("background_tasks", json!([{"type": "subagent"}]));
    assert_eq!(waiting.send("Stop").decision, "");
    assert_eq!(stop(false), "block");
    session.edit("src/a.ts");
    // The second is for a host that does not say that the turn was held.
    assert_eq!([stop(true), stop(false)], ["", ""]);

    session.ask("what did you change?");
    assert_eq!(stop(false), "");
}

#[test]
fn in_warn_mode_a_turn_is_not_held_and_the_user_is_told() {
    let sandbox = project(LINT_LAST);
    sandbox.ok(&["guard", "warn"]);
    let session = sandbox.started("s");
    session.ask("rename the helper");
    session.edit("src/a.ts");
    let reply = session.send("Stop");
    assert_eq!((&*reply.decision, &*reply.context), ("", ""));
    assert_has(&reply.message, &["end the turn without running `npm run lint`"]);
}

#[test]
fn a_pause_that_cannot_be_saved_is_not_made() {
    let sandbox = project(&format!("{BAN}- Never run `make clean`.\n"));
    let session = sandbox.started("s");
    let other_writer = rusqlite::Connection::open(sandbox.ledger()).unwrap();
    other_writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    session.expect("", &["git push -f"]);
    session.expect("deny", &["make clean"]);
}

#[test]
fn an_exception_that_gives_no_check_turns_a_stop_into_a_pause() {
    let sandbox = project("");
    let session = sandbox.started("s");
    session.say("never run git push");
    session.say("except for hotfixes");
    let reply = session.bash("git push");
    assert_eq!(reply.verdict(), "pause");
    assert_has(&reply.reason, &["> never run git push", "> except for hotfixes"]);
}

#[test]
fn recorded_steps_hold_no_secret_and_can_be_forgotten() {
    let sandbox = project(TEST_FIRST);
    let session = sandbox.started("s");
    session.bash("deploytool --password hunter2hunter2 push");
    session.bash("deploytool --site zebra-crossing-77 push");
    assert!(is_stored(&sandbox, "zebra-crossing-77") && !is_stored(&sandbox, "hunter2"));
    sandbox.ok(&["forget", "--exact", "zebra-crossing-77"]);
    assert!(!is_stored(&sandbox, "zebra-crossing-77"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24, rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..Default::default()
    })]

    /// The stand-in repeats each denied call and each held turn end, and reports `deny` or panics
    /// if that is stopped again.
    #[test]
    fn a_guess_never_blocks_the_work(steps in vec(select(vec![
        json!("compact"),
        json!("new session"),
        json!({"say": "carry on"}),
        json!({"say": "fix it, but don't commit this"}),
        json!({"end": "Done."}),
        json!({"edit": "src/a.ts"}),
        json!({"edit": "tests/a.test.ts", "as": {"agent_id": "a"}}),
        json!({"run": "npm test", "fails": true}),
        json!({"run": "npm test"}),
        json!({"run": "git push -f"}),
        json!({"run": "git commit -am x"}),
        json!({"run": "echo b >> src/a.ts && git commit -am x && git push -f"}),
    ]), 10..40)) {
        let rules = format!("{BAN}{TEST_FIRST}{LINT_LAST}- Do not change the tests.\n");
        let mut host = Host::new(&json!({"CLAUDE.md": rules, "src/a.ts": "a\n"}));
        host.play(&json!("new session"));
        for step in &steps {
            let verdict = host.play(step);
            prop_assert!(verdict == "pass" || verdict == "pause", "{step}: {verdict}");
        }
    }
}
