//! Whatever goes wrong, the hook exits 0 and the user is told. The sandbox checks the exit code.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;

use crate::sandbox::{PITON, Reply, Sandbox, assert_has, reply_of, spawn};

#[test]
fn bad_input_is_reported() {
    let sandbox = Sandbox::new();
    let nested = format!(r#"{{"hook_event_name": {}"#, "[".repeat(100_000));
    for (input, cause) in [
        (&b""[..], "no event"),
        (b"\xff\x00 garbage", "not a valid JSON event"),
        (b"[1, 2]", "not a valid JSON event"),
        (nested.as_bytes(), "not a valid JSON event"),
        (br#"{"hook_event_name": "Stop", "session_id": 7}"#, "not a valid JSON event"),
        (br#"{"hook_event_name": "Stop"}"#, "no session_id"),
        (br#"{"hook_event_name": "UserPromptSubmit", "session_id": "s"}"#, "no prompt"),
        (br#"{"hook_event_name": "Teleport", "session_id": "s"}"#, "\"Teleport\" is unknown"),
        (&vec![b' '; 33 * 1024 * 1024], "32 MB"),
    ] {
        assert_has(&sandbox.hook(input).message, &["Piton: ", cause]);
    }
}

#[test]
fn stray_arguments_and_odd_tool_input_do_not_matter() {
    let sandbox = Sandbox::new();
    let event = sandbox
        .session("s")
        .with("tool_input", serde_json::json!({"path": [1], "file_path": "a\0b"}))
        .event("PreToolUse");
    assert_eq!(
        reply_of(spawn(sandbox.command(PITON).args(["hook", "--new-flag"]), &event), &event),
        Reply::default()
    );
}

#[test]
fn a_lone_surrogate_loses_no_rule() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    let event = String::from_utf8(
        session.with("prompt", "never push HALF").with("future", "HALF").event("UserPromptSubmit"),
    )
    .unwrap();
    assert_has(
        &sandbox.hook(event.replace("HALF", r"\ud83d").as_bytes()).message,
        &["Piton pinned", "broken character"],
    );
    assert_has(&session.compact(), &["never push \u{fffd}"]);
}

#[test]
fn a_locked_store_still_delivers_and_the_transcript_makes_up_for_it() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.say("never push");
    let blocker = rusqlite::Connection::open(sandbox.ledger()).unwrap();
    blocker.execute_batch("BEGIN EXCLUSIVE").unwrap();
    assert!(session.ask("never rebase").message.starts_with("Piton: the store is locked"));
    let reply = session.start("compact");
    assert_has(&reply.context, &["never push"]);
    assert_has(&reply.message, &["locked"]);
    drop(blocker);
    sandbox.write(
        "../home/s.jsonl",
        "{\"type\": \"user\", \"message\": {\"content\": \"never rebase\"}}\n",
    );
    assert_has(&session.compact(), &["never push", "never rebase"]);
}

#[test]
fn a_damaged_store_is_never_overwritten() {
    let damages: [fn(&mut Vec<u8>); 4] = [
        |bytes| *bytes = b"not a database".repeat(500),
        |bytes| bytes.clear(),
        |bytes| bytes[4096..].fill(0xa5),
        |bytes| bytes.truncate(6000),
    ];
    for (index, damage) in damages.into_iter().enumerate() {
        let sandbox = Sandbox::new();
        sandbox.write(".cursorrules", "Never rebase.");
        let session = sandbox.started("s");
        if index >= 2 {
            // Closing the last connection moves the log into the file.
            rusqlite::Connection::open(sandbox.ledger())
                .unwrap()
                .execute_batch("SELECT 1 FROM rules")
                .unwrap();
        }
        let mut bytes = fs::read(sandbox.ledger()).unwrap();
        damage(&mut bytes);
        fs::write(sandbox.ledger(), &bytes).unwrap();
        let log = || fs::read(sandbox.data().join("ledger.db-wal")).unwrap_or_default();
        let log_before = log();

        assert_has(&session.ask("never push").message, &["damaged", "ledger.db"]);
        assert_has(&session.reading("a.rs").send("PreToolUse").message, &["damaged"]);
        assert_has(&session.compact(), &["Never rebase."]);
        assert_has(&sandbox.error(&["rules", "add", "never push"]), &["damaged"]);
        assert_has(&sandbox.error(&["status"]), &["damaged"]);
        assert!(
            fs::read(sandbox.ledger()).unwrap() == bytes && log() == log_before,
            "damage {index}"
        );
    }
}

#[test]
fn a_read_only_store_still_delivers() {
    const NOBODY: u32 = 65534;
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.say("never push");
    for entry in fs::read_dir(sandbox.data()).unwrap() {
        fs::set_permissions(entry.unwrap().path(), Permissions::from_mode(0o444)).unwrap();
    }
    // Permissions mean nothing to root, so root runs the hook as someone else, from a copy in reach.
    let program = sandbox.root.join("piton");
    assert!(sandbox.command("/bin/cp").arg(PITON).arg(&program).status().unwrap().success());
    for folder in [&sandbox.root, &sandbox.data()] {
        fs::set_permissions(folder, Permissions::from_mode(0o755)).unwrap();
    }
    let send = |event: Vec<u8>| {
        let mut command = sandbox.command(&program);
        if fs::metadata(&program).unwrap().uid() == 0 {
            command.uid(NOBODY).gid(NOBODY);
        }
        reply_of(spawn(command.arg("hook"), &event), &event)
    };
    assert_has(
        &send(session.with("prompt", "never rebase").event("UserPromptSubmit")).message,
        &["read-only"],
    );
    let reply = send(session.with("source", "compact").event("SessionStart"));
    assert_has(&reply.context, &["never push"]);
    assert_has(&reply.message, &["read-only"]);
}

/// A real full disk is in the end-to-end tests, which can mount one.
#[test]
fn a_store_that_cannot_grow_acknowledges_nothing_and_loses_nothing() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.say("never push");
    let event = session.with("prompt", "never rebase").event("UserPromptSubmit");
    let limited = spawn(
        sandbox.command("/bin/sh").args(["-c", "ulimit -f 1; exec \"$0\" hook", PITON]),
        &event,
    );
    let message = reply_of(limited, &event).message;
    assert!(message.starts_with("Piton: the store") && !message.contains("pinned"), "{message}");
    assert_eq!(sandbox.rules(), ["never push"]);
}

#[test]
fn a_data_folder_that_is_a_file_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.write("../home/data", "");
    assert_has(
        &sandbox.session("s").ask("never push").message,
        &["cannot be opened", "PITON_HOME"],
    );
}

#[test]
fn a_store_from_a_newer_release_or_another_program_is_left_alone() {
    for (sql, cause) in
        [("PRAGMA user_version = 99", "newer Piton"), ("PRAGMA user_version = 0", "damaged")]
    {
        let sandbox = Sandbox::new();
        sandbox.started("s");
        rusqlite::Connection::open(sandbox.ledger()).unwrap().execute_batch(sql).unwrap();
        let bytes = fs::read(sandbox.ledger()).unwrap();
        assert_has(&sandbox.session("s").ask("never push").message, &[cause]);
        assert!(fs::read(sandbox.ledger()).unwrap() == bytes);
    }
}

#[test]
fn an_unknown_host_is_reported_and_the_rules_still_hold() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.say("Never force push.");
    let call = session.with("tool_name", "Bash");
    let event =
        call.with("tool_input", serde_json::json!({"command": "git push -f"})).event("PreToolUse");
    let reply =
        reply_of(spawn(sandbox.command(PITON).args(["hook", "--agent", "hal"]), &event), &event);
    assert_eq!(reply.decision, "deny");
    assert_has(&reply.message, &["no hooks for `--agent hal`"]);
}
