//! Sharing and lifting rules.

use std::io::Write;

use serde_json::json;

use crate::postgres::{Postgres, SHOP, connect, set_remote};
use crate::sandbox::{PITON, Sandbox, assert_has, assert_lacks, eventually};

#[test]
#[ignore = "needs PostgreSQL"]
fn a_rule_and_its_lifting_reach_another_clone() {
    let server = Postgres::start();
    let (ann, bob, other) = (server.machine(), server.machine(), server.machine());
    ann.write("../home/.gitconfig", "[user]\nname = Ann\n");
    set_remote(&bob, "https://bob:secret@EXAMPLE.com/acme/shop");
    set_remote(&other, "git@example.com:acme/blog.git");
    ann.ok(&["rules", "add", "never force push"]);
    ann.ok(&["rules", "keep", "--team", "3m6m"]);
    ann.ok(&[
        "rules", "add", "--team", "--path", "db/**", "--no-write", "db/old/**", "old files stay",
    ]);
    ann.ok(&["rules", "add", "for me alone"]);
    ann.started("s").say("Never rebase.");
    ann.ok(&["rules", "keep", "--team", &ann.id_of("rebase")]);

    // The start of a session fetches them, and its next prompt brings them.
    let session = bob.started("s");
    eventually(|| bob.rules().len() == 3);
    assert_has(
        &session.say("Add a cart.").context,
        &["The user's team shares these rules", "never force push"],
    );
    session.expect("deny", &["git push -f", "touch db/old/1.sql"]);
    insta::assert_snapshot!(bob.ok(&["rules", "list"]));
    assert_eq!(
        bob.json(&["sync"]),
        [json!({"project": SHOP, "rules_sent": 0, "rules_received": 0, "entries_sent": 0})]
    );
    other.ok(&["sync"]);
    assert!(other.rules().is_empty());

    session.say("rule: you can rebase now");
    assert_has(&bob.ok(&["rules", "drop", "3m6m"]), &["Dropped for the team"]);
    ann.ok(&["sync"]);
    let brief = ann.started("t").compact();
    assert_has(&brief, &["Never rebase."]);
    assert_lacks(&brief, &["force push"]);
    ann.session("t").expect("", &["git push -f"]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn machines_that_change_rules_offline_and_at_random_agree_in_the_end() {
    let (server, mut rng) = (Postgres::start(), fastrand::Rng::with_seed(8));
    let machines = [(); 3].map(|()| server.machine());
    let offline = |machine: &Sandbox, words: &[&str]| {
        machine.command(PITON).args(words).env("XDG_CONFIG_HOME", &machine.root).output().unwrap()
    };
    let mut latest = std::collections::BTreeMap::new();
    for _ in 0..80 {
        let (machine, text) =
            (&machines[rng.usize(..3)], format!("never call service {}", rng.u8(..4)));
        match rng.u8(..3) {
            0 => _ = machine.ok(&["sync"]),
            1 if machine.rules().contains(&text) => {
                assert!(
                    offline(machine, &["rules", "drop", &machine.id_of(&text)]).status.success()
                );
                latest.insert(text, false);
            }
            _ => {
                assert!(offline(machine, &["rules", "add", "--team", &text]).status.success());
                latest.insert(text, true);
            }
        }
    }
    machines.iter().for_each(|machine| _ = machine.ok(&["sync"]));
    latest.retain(|_, is_active| *is_active);
    for machine in &machines {
        machine.ok(&["sync"]);
        assert_eq!(
            std::collections::BTreeSet::from_iter(&machine.rules()),
            latest.keys().collect()
        );
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_change_that_commits_late_is_not_missed() {
    let server = Postgres::start();
    let (ann, bob) = (server.machine(), server.machine());
    ann.ok(&["rules", "add", "--team", "never force push"]);
    bob.ok(&["sync"]);
    let mut slow = server.psql("admin");
    writeln!(slow.stdin.as_ref().unwrap(), "BEGIN; UPDATE piton.rules SET is_active = false;")
        .unwrap();
    eventually(|| server.sql("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'") == "1");
    let mut later =
        ann.command(PITON).args(["rules", "add", "--team", "never rebase"]).spawn().unwrap();
    eventually(|| server.sql("SELECT count(*) FROM pg_locks WHERE NOT granted") == "1");
    bob.ok(&["sync"]);
    writeln!(slow.stdin.take().unwrap(), "COMMIT;").unwrap();
    assert!(slow.wait().unwrap().success() && later.wait().unwrap().success());
    bob.ok(&["sync"]);
    assert_eq!(bob.rules(), ["never rebase"]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn machines_that_start_at_once_make_one_schema() {
    let server = Postgres::start();
    let machines = [(); 8].map(|()| server.machine());
    for sync in
        machines.each_ref().map(|machine| machine.command(PITON).arg("sync").spawn().unwrap())
    {
        let output = sync.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    assert_eq!(server.sql("SELECT steps FROM piton.store"), "5");
    server.sql("UPDATE piton.store SET steps = 99");
    assert_has(&machines[0].error(&["sync"]), &["newer Piton"]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_new_database_gets_the_rules_and_another_repository_does_not() {
    let (old, new) = (Postgres::start(), Postgres::start());
    let ann = old.machine();
    ann.ok(&["rules", "add", "--team", "never force push"]);
    connect(&ann, "admin", new.port);
    ann.ok(&["sync"]);
    set_remote(&ann, "git@example.com:acme/blog.git");
    let warning = String::from_utf8(ann.run(&["sync"]).stderr).unwrap();
    assert_has(&warning, &["no longer hold here", &format!("git config piton.project {SHOP}")]);
    assert_eq!((new.sql("SELECT project FROM piton.rules"), ann.rules().len()), (SHOP.into(), 0));
}

#[test]
fn sharing_needs_a_remote_and_waits_for_a_database() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.error(&["rules", "add", "--team", "never rebase"]), &["no git remote"]);
    assert_has(&sandbox.error(&["sync"]), &["PITON_TEAM_URL"]);
    set_remote(&sandbox, "work:acme/shop.git");
    sandbox.write("../home/.gitconfig", "[url \"git@example.com:\"]\ninsteadOf = work:\n");
    sandbox.ok(&["rules", "add", "--team", "never rebase"]);
    assert_has(&sandbox.ok(&["status"]), &[SHOP, "never synced; behind by 1 rule change to send"]);
    sandbox.started("s").expect("ask", &["piton rules add --team x", "piton sync --archive"]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_moved_project_keeps_its_link_and_the_next_at_its_path_gets_nothing() {
    let server = Postgres::start();
    let mut ann = server.machine();
    ann.ok(&["rules", "add", "--team", "never force push"]);
    let moved = ann.root.join("moved");
    std::fs::rename(&ann.project, &moved).unwrap();
    set_remote(&ann, "git@example.com:acme/blog.git");
    ann.write(".git/HEAD", "ref: refs/heads/main\n");
    ann.ok(&["sync", "--all"]);
    assert!(ann.rules().is_empty());
    assert_eq!(server.sql("SELECT DISTINCT project FROM piton.rules"), SHOP);

    ann.project = moved;
    assert_eq!(ann.rules(), ["never force push"]);
    assert!(ann.json(&["status"])[0]["team"]["synced_at"].is_string());
}
