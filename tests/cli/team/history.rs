//! Sharing, finding and forgetting history.

use serde_json::{Value, json};

use super::found;
use crate::forget::{Live, SECRET};
use crate::history::Transcript;
use crate::postgres::{Postgres, SHOP, set_remote};
use crate::sandbox::{PITON, Sandbox, assert_has, assert_lacks, is_stored, spawn};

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
fn a_pattern_gives_the_newest_first_whatever_was_shared_last() {
    let server = Postgres::start();
    let ann = server.machine();
    for (name, steps) in [("long", 1200), ("short", 3)] {
        let mut transcript = Transcript::new(&ann, name);
        transcript.user("the same mark");
        (0..steps).for_each(|step| _ = transcript.user(&format!("{name} mark {step}")));
        ann.ok(&["import", transcript.user("the same mark").save()]);
        ann.ok(&["sync", "--archive"]);
    }
    for (mode, limit) in [("--exact", "3"), ("--regex", "3"), ("--exact", "2000")] {
        let times = |more: &[&str]| {
            let search = [&["search", mode, "mark", "--limit", limit], more].concat();
            Vec::from_iter(ann.json(&search).into_iter().map(|mut hit| hit["at"].take()))
        };
        assert_eq!(times(&["--team"]), times(&[]), "{mode} {limit}");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn pitons_own_searches_stay_out_unless_asked_for() {
    let server = Postgres::start();
    let (ann, bob) = (server.machine(), server.machine());
    let mut transcript = Transcript::new(&ann, "s");
    transcript.user("Feed the walrus.");
    // More than a search fetches, and each a better match than the prompt.
    for step in 0..50 {
        transcript
            .bash(&format!("piton search walrus tusk {step}"), &format!("walrus tusk {step}"));
    }
    ann.ok(&["import", transcript.save()]);
    ann.ok(&["sync", "--archive"]);
    for query in [["walrus", "tusk"], ["--exact", "walrus"], ["--regex", "wal+rus"]] {
        let counts = [&["--limit=5"][..], &["--limit=200", "--hidden"]]
            .map(|more| found(&bob, &[&query, more].concat()).len());
        assert_eq!(counts, [1, 101], "{query:?}");
    }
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
        assert_eq!(machine.json(&["export"]).len(), 3);
        assert_has(&machine.ok(&["export"]), &["Error: [FORGOTTEN] on port 6543"]);
        assert!(!is_stored(machine, "ECONNRESET"));
    }
    assert_eq!(server.sql("SELECT count(*) FROM piton.originals"), "3");
    assert_eq!(cy.ok(&["show", &found(&cy, &["6543"])[0]]), "Error: [FORGOTTEN] on port 6543\n");
    assert!(!server.dump().to_lowercase().contains("econnreset"));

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
fn a_pattern_reaches_another_project_only_when_asked_to() {
    let server = Postgres::start();
    let (ann, bob) = (server.machine(), server.machine());
    let rule = "Never run make clean.";
    for machine in [&ann, &bob] {
        machine.ok(&["import", Transcript::new(machine, "s").user(rule).save()]);
        machine.ok(&["sync", "--archive"]);
    }
    let private = bob.session("private").with("cwd", &bob.home);
    private.say(rule);
    let forget_at_home = |more: &[&str]| {
        let mut forget = ann.command(PITON);
        forget.args(["forget", "--exact", "make clean"]).args(more).current_dir(&ann.home);
        let output = forget.output().unwrap();
        assert!(output.status.success());
        bob.ok(&["sync"]);
        String::from_utf8(output.stdout).unwrap()
    };
    assert_has(&forget_at_home(&[]), &["example.com/acme/shop may have it too; add --all"]);
    assert_has(&[server.dump(), bob.ok(&["export"])].concat(), &[rule]);
    assert_has(&forget_at_home(&["--all"]), &["Erased it from 1 entry and 0 rules of the team's"]);
    assert_lacks(&[server.dump(), bob.ok(&["export"])].concat(), &["make clean"]);
    private.expect("deny", &["make clean"]);
    let private = bob.session("later").with("cwd", &bob.home);
    private.say(rule);
    private.expect("deny", &["make clean"]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_teammates_forget_spares_my_other_rules_and_tells_me_of_the_one_that_it_changes() {
    let server = Postgres::start();
    let (ann, bob) = (server.machine(), server.machine());
    let mut live = Live::start(&ann, "s");
    live.say(&format!("Never push to main. Never log in with {SECRET}."));
    ann.ok(&["import", live.transcript.save()]);
    ann.ok(&["sync", "--archive"]);
    bob.ok(&["forget", "--exact", SECRET]);
    ann.ok(&["sync"]);

    live.session.expect("deny", &["git push origin main"]);
    assert_has(&live.say("go on").message, &["a teammate", "Never log in with [FORGOTTEN]."]);
    assert_eq!(live.say("go on").message, "");
    assert_lacks(&live.session.compact(), &["wombat"]);
    assert!(!is_stored(&ann, "wombat"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_team_that_shares_only_rules_hears_only_of_what_is_in_one() {
    let server = Postgres::start();
    let (ann, bob) = (server.machine(), server.machine());
    ann.ok(&["rules", "add", "--team", &format!("Always log in with {SECRET}.")]);
    ann.ok(&["rules", "add", "--team", &format!("Never print {SECRET}.")]);
    ann.ok(&["rules", "drop", &ann.id_of("Never print")]);
    bob.ok(&["sync"]);
    ann.ok(&["forget", "--exact", "my private password"]);
    assert_eq!(server.sql("SELECT count(*) FROM piton.erasures"), "0");

    server.kill();
    ann.ok(&["forget", "--exact", SECRET]);
    server.resume("");
    for machine in [&ann, &bob] {
        machine.ok(&["sync"]);
        assert_eq!(machine.rules(), ["Always log in with [FORGOTTEN]."]);
        assert!(!is_stored(machine, "wombat"));
    }
    assert_lacks(&server.dump(), &["wombat"]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn only_a_writer_can_take_words_out_of_the_history_and_nobody_can_put_any_in() {
    let server = Postgres::start();
    let ann = server.machine();
    import(&ann);
    ann.ok(&["sync", "--archive"]);
    server.sql(&format!(
        "CREATE ROLE reader LOGIN; CREATE ROLE writer LOGIN;
         INSERT INTO piton.members VALUES ('{SHOP}', 'reader', false), ('{SHOP}', 'writer', true)"
    ));
    let succeeds = |role: &str, call: &str| {
        server.sql_as(role, &format!("SELECT {call} FROM piton.originals")).status.success()
    };
    let redact = |marker| {
        format!("piton.redact(project, address, text, '{{0}}', '{{1}}', ARRAY['{marker}'], '')")
    };
    let before = server.dump();
    for call in [
        &redact("[FORGOTTEN]"),
        "piton.clear_paths(project, '{}')",
        "piton.drop_plans(project, '{}', true)",
    ] {
        assert!(!succeeds("reader", call), "{call}");
    }
    assert!(!succeeds("writer", &redact("always force push")));
    assert_eq!(server.dump(), before);
    assert!(succeeds("writer", &redact("[FORGOTTEN]")));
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
