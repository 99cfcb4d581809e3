//! `PITON_LOG`.

use serde_json::json;

use crate::sandbox::{PITON, Sandbox, assert_has, assert_lacks, spawn};

/// Runs a short session with the log on. Returns what its hooks wrote to standard error.
fn play(sandbox: &Sandbox, setting: &str) -> String {
    let session = sandbox.session("s");
    let say = |prompt: &str| session.with("prompt", prompt).event("UserPromptSubmit");
    let run = |command: &str| {
        let call =
            session.with("tool_name", "Bash").with("tool_input", json!({"command": command}));
        call.event("PreToolUse")
    };
    let mut errors = String::new();
    for event in [
        say("Never run curl. Never frobnicate quokkas. Add a page for DB_PASSWORD=Summer2026!"),
        run("curl -u admin:Winter2025x wombat.example.com"),
        session.with("source", "compact").event("SessionStart"),
        say("you can run curl now"),
        run("curl localhost"),
    ] {
        let hook = spawn(sandbox.command(PITON).arg("hook").env("PITON_LOG", setting), &event);
        let output = hook.wait_with_output().unwrap();
        assert!(output.status.success());
        errors += &String::from_utf8(output.stderr).unwrap();
    }
    errors
}

#[test]
fn the_log_says_why_and_holds_no_secret() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["forget", "--exact", "wombat"]);
    let path = sandbox.home.join("piton.log");
    assert_eq!(play(&sandbox, path.to_str().unwrap()), "");
    let log = std::fs::read_to_string(path).unwrap();
    assert_lacks(&log, &["Summer2026", "Winter2025", "wombat"]);
    insta::with_settings!({filters => [(r"\d{4}-\d\d-\d\dT[\d:.]+Z", "TIME")]}, {
        insta::assert_snapshot!(log);
    });
}

#[test]
fn a_level_sends_it_to_standard_error() {
    for setting in ["debug", "1", "stderr"] {
        assert_has(&play(&Sandbox::new(), setting), &["ended a rule", "in the brief"]);
    }
    let log = play(&Sandbox::new(), "info");
    assert!(log.contains("ended a rule") && !log.contains("in the brief"), "{log}");
    for setting in ["off", "0", ""] {
        assert_eq!(play(&Sandbox::new(), setting), "");
    }
}
