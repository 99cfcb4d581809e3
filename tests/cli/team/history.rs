//! Sharing, finding and forgetting history.

use serde_json::{Value, json};

use super::found;
use crate::history::Transcript;
use crate::postgres::{Postgres, set_remote};
use crate::sandbox::{PITON, Sandbox, assert_has, spawn};

fn import(machine: &Sandbox) {
    let mut transcript = Transcript::new(machine, "first-session");
    transcript
        .user("Why does parseHeader fail?")
        .bash("cat log", "Error: ECONNRESET on port 6543")
        .assistant("缓存已经过期了");
    machine.ok(&["import", transcript.save()]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn history_is_shared_only_on_request_and_only_once() {
    let server = Postgres::start();
    let (ann, bob) = (server.machine(), server.machine());
    import(&ann);
    ann.ok(&["sync"]);
    assert!(found(&bob, &["ECONNRESET"]).is_empty());
    let sent = |machine: &Sandbox| machine.json(&["sync", "--archive"])[0]["entries_sent"].take();
    assert_eq!([sent(&ann), sent(&ann)], [4, 0]);

    let result = found(&bob, &["econnreset", "ports"]);
    for query in [
        &["--exact", "RESET on"][..],
        &["--regex", r"port \d+"],
        &["6543", "--tool", "bash", "--session", "first"],
    ] {
        assert_eq!(found(&bob, query), result);
    }
    assert_eq!(
        [&["header"][..], &["过期"], &["6543", "--role", "user"]]
            .map(|query| found(&bob, query).len()),
        [1, 1, 0]
    );
    assert_eq!(bob.ok(&["show", &result[0]]), "Error: ECONNRESET on port 6543\n");
    assert_has(&bob.ok(&["show", &result[0], "--around", "1"]), &["cat log", "缓存"]);

    import(&bob);
    assert_eq!(sent(&bob), 0);
    set_remote(&bob, "git@example.com:acme/blog.git");
    assert_eq!([found(&bob, &["6543"]), found(&bob, &["6543", "--all"])], [vec![], result]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn an_agent_reaches_its_own_projects_history_over_mcp() {
    let server = Postgres::start();
    let (ann, bob) = (server.machine(), server.machine());
    import(&ann);
    ann.ok(&["sync", "--archive"]);
    let reference = found(&bob, &["6543"]).remove(0);
    let call = |name: &str, arguments: Value| {
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        let lines = [
            json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
            json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": name, "arguments": arguments}}),
        ];
        let server = spawn(
            bob.command(PITON).arg("mcp"),
            format!("{}\n{}\n", lines[0], lines[1]).as_bytes(),
        );
        let said = String::from_utf8(server.wait_with_output().unwrap().stdout).unwrap();
        assert_has(&said, &["\"id\":2"]);
        said.contains("ECONNRESET")
    };
    let both = || {
        [
            call("search", json!({"query": "6543", "team": true})),
            call("read", json!({"ref": reference})),
        ]
    };
    assert_eq!(both(), [true, true]);
    set_remote(&bob, "git@example.com:acme/blog.git");
    assert_eq!(both(), [false, false]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn awkward_text_arrives_intact() {
    let server = Postgres::start();
    let (ann, bob) = (server.machine(), server.machine());
    let quoted = "'); DROP TABLE piton.rules; -- $1 %_ \\x00 \"a\" & !(b | c):* {d,e}";
    let long = String::from_iter((0..300_000).map(|n| format!("w{n}x ")));
    let texts = [
        format!("alpha\0one \0 {quoted}"),
        format!("bravo {long}"),
        format!("charlie {}", "é".repeat(500_000)),
    ];
    let mut transcript = Transcript::new(&ann, "s");
    transcript.with("sessionId", format!("\0{quoted}{}", &long[..9000]));
    texts.iter().for_each(|text| _ = transcript.call("To\0ol", json!({"file_path": "a\0b"}), text));
    ann.ok(&["import", transcript.save()]);
    ann.started("s").say(&format!("Never write \0 or {quoted}"));
    ann.ok(&["rules", "keep", "--team", &ann.id_of("Never write")]);
    ann.ok(&["sync", "--archive"]);

    bob.ok(&["sync"]);
    assert_eq!(bob.rules(), ann.rules()[..1]);
    for (word, text) in ["alpha", "bravo", "charlie"].into_iter().zip(&texts) {
        assert!(bob.ok(&["show", &found(&bob, &[word])[0]]) == format!("{text}\n"), "{word}");
    }
    assert_eq!(
        [found(&bob, &[quoted]), found(&bob, &["--exact", quoted])],
        [(); 2].map(|()| found(&bob, &["alpha"]))
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn what_is_forgotten_goes_from_the_team_and_from_other_machines_for_good() {
    let server = Postgres::start();
    let (ann, bob, cy) = (server.machine(), server.machine(), server.machine());
    [&ann, &bob].into_iter().for_each(import);
    ann.ok(&["sync", "--archive"]);
    // Cy never had these, and Bob has not shared his copy.
    cy.ok(&["forget", "--regex", "ECONN[A-Z]+"]);
    cy.ok(&["forget", &found(&cy, &["过期"])[0]]);
    for machine in [&bob, &ann] {
        machine.ok(&["sync", "--archive"]);
        assert_eq!(machine.json(&["export"]).len(), 2);
    }
    assert_eq!(server.sql("SELECT count(*) FROM piton.originals"), "2");

    server.kill();
    ann.ok(&["forget", "--session", "first"]);
    server.resume("");
    assert_eq!(ann.json(&["status"])[0]["team"]["erasures_to_send"], 1);
    [&ann, &bob].into_iter().for_each(|machine| _ = machine.ok(&["sync"]));
    assert!(bob.json(&["sessions"]).is_empty());
    assert_eq!(server.sql("SELECT count(*) FROM piton.originals"), "0");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn an_erasure_finds_its_project_from_any_folder_and_spares_the_others() {
    let server = Postgres::start();
    let (ann, bob) = (server.machine(), server.machine());
    let rule = "Never run make clean.";
    for machine in [&ann, &bob] {
        machine.ok(&["import", Transcript::new(machine, "s").user(rule).save()]);
        machine.ok(&["sync"]);
    }
    let private = bob.session("private").with("cwd", &bob.home);
    private.say(rule);
    let mut forget = ann.command(PITON);
    forget.args(["forget", "--exact", "make clean"]).current_dir(&ann.home);
    assert!(forget.output().unwrap().status.success());
    bob.ok(&["sync"]);
    assert!(bob.json(&["sessions"]).is_empty());
    private.expect("deny", &["make clean"]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn history_is_shared_again_under_a_new_name() {
    let server = Postgres::start();
    let ann = server.machine();
    import(&ann);
    ann.ok(&["sync", "--archive"]);
    set_remote(&ann, "git@example.com:acme/store.git");
    ann.ok(&["sync", "--archive"]);
    assert_eq!(found(&ann, &["6543"]).len(), 1);
}
