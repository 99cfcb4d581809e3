//! What `piton stats` says of the hooks.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has};

#[test]
fn stats_count_what_was_sent_captured_and_stopped_in_this_project() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["rules", "add", "Ask before you push."]);
    sandbox.ok(&["rules", "add", "--path", "db/**", "migrations are append-only"]);
    let session = sandbox.session("s");
    let first = session.start("startup").context;
    session.say("Fix the build. Never edit vendor/.");
    session.expect("deny", &["rm -r vendor", "touch vendor/a.js"]);
    session.expect("ask", &["git push"]);
    let at_call = session.touch("db/a.sql");
    sandbox.ok(&["rules", "add", "write British English"]);
    let at_prompt = session.say("Now fix the docs.").context;
    let second = session.compact();
    let elsewhere = sandbox.write("../other/.git/HEAD", "").with_file_name("..");
    sandbox.session("t").with("cwd", elsewhere).say("Never rebase.");

    let [first, second, at_prompt, at_call] =
        [first, second, at_prompt, at_call].map(|text| text.chars().count());
    let stats = &sandbox.json(&["stats"])[0];
    let expected = json!({
        "sessions": 1, "prompts": 2, "rules_captured": 1,
        "briefs": 2, "brief_chars": first + second, "brief_max_chars": second,
        "prompt_additions": 1, "prompt_chars": at_prompt, "call_additions": 1, "call_chars": at_call,
        "calls_denied": 2, "calls_asked": 1, "calls_warned": 0, "requests": 0,
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&stats[field], value, "{field}");
    }
    assert_has(&sandbox.ok(&["stats"]), &["1, with 2 prompts", "2 denied, 1 asked about"]);
    assert_eq!(sandbox.json(&["stats", "--days", "0"])[0]["briefs"], 0);
}

#[test]
fn a_hook_with_nothing_to_say_is_not_counted_and_writes_nothing() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.ok(&["stats"]), "");
    assert!(!sandbox.data().exists());

    let session = sandbox.started("s");
    session.ask("Fix the build.");
    session.bash("cargo test");
    let log = || std::fs::read(sandbox.ledger().with_extension("db-wal")).unwrap();
    let before = log();
    session.bash("cargo test");
    assert!(log() == before);
    assert_has(&sandbox.ok(&["stats"]), &["none", "nothing added"]);
}
