//! The team's changes reach a session that is already running.

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use crate::postgres::{Postgres, connect, set_remote, set_url};
use crate::sandbox::{PITON, Reply, Sandbox, assert_has, assert_lacks, eventually};

/// The files whose times say when each project's next sync is due.
fn timers(machine: &Sandbox) -> Vec<PathBuf> {
    let paths = fs::read_dir(machine.data()).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.file_name().unwrap().to_str().unwrap().starts_with("sync-")).collect()
}

/// Makes the next sync due, as if time had passed.
fn skip_wait(machine: &Sandbox) {
    File::open(&timers(machine)[0]).unwrap().set_modified(SystemTime::now()).unwrap();
}

/// Waits until a sync has failed, and has put the next one off for longer than usual.
fn await_failure(machine: &Sandbox) {
    let timer = File::open(&timers(machine)[0]).unwrap();
    let is_put_off = || {
        timer.metadata().unwrap().modified().unwrap() > SystemTime::now() + Duration::from_secs(15)
    };
    eventually(|| is_put_off() && timer.try_lock().is_ok());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_rule_and_its_lifting_reach_a_session_between_its_calls() {
    let server = Postgres::start();
    let (ann, bob) = (server.machine(), server.machine());
    let session = bob.started("s");
    eventually(|| bob.json(&["status"])[0]["team"]["synced_at"].is_string());

    ann.ok(&["rules", "add", "--team", "never force push"]);
    // The agent has wandered out of the project.
    let elsewhere = session.with("cwd", &bob.home);
    eventually(|| {
        skip_wait(&bob);
        elsewhere.bash("ls").context.contains("never force push")
    });
    session.expect("deny", &["git push -f"]);
    assert_eq!(session.say("Add a cart."), Reply::default());

    ann.ok(&["rules", "drop", &ann.id_of("force push")]);
    eventually(|| {
        skip_wait(&bob);
        session.bash("git push -f").decision.is_empty()
    });
    let reply = session.ask("Go on.");
    assert_has(&reply.message, &["the team has lifted \"never force push\""]);
    assert_lacks(&(reply.context + &session.compact()), &["force push"]);
    assert_eq!(session.ask("Go on.").message, "");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn prompts_alone_bring_a_rule_to_a_session_from_before_the_team() {
    let server = Postgres::start();
    server.machine().ok(&["rules", "add", "--team", "never force push"]);
    let bob = Sandbox::new();
    set_remote(&bob, "git@example.com:acme/shop.git");
    let session = bob.started("s");
    assert!(timers(&bob).is_empty());
    connect(&bob, "admin", server.port);
    eventually(|| session.say("Go on.").context.contains("never force push"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_command_under_the_proxy_follows_the_team_without_hooks() {
    let server = Postgres::start();
    let (ann, bob) = (server.machine(), server.machine());
    ann.ok(&["rules", "add", "--team", "never force push"]);
    let run = bob.command(PITON).args(["run", "--", "/bin/cat"]).spawn().unwrap();
    eventually(|| bob.rules() == ["never force push"]);
    ann.ok(&["rules", "drop", &ann.id_of("force push")]);
    eventually(|| {
        skip_wait(&bob);
        bob.rules().is_empty()
    });
    assert!(run.wait_with_output().unwrap().status.success());
}

#[test]
fn a_silent_database_gets_one_connection_and_a_dead_one_no_complaint() {
    let (bob, database) = (Sandbox::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    set_remote(&bob, "git@example.com:acme/shop.git");
    let port = database.local_addr().unwrap().port();
    let url = format!("postgres://bob@127.0.0.1:{port}/piton?connect_timeout=600");
    set_url(&bob, &url);
    let session = bob.started("s");
    let connection = database.accept().unwrap();
    for _ in 0..5 {
        skip_wait(&bob);
        assert_eq!(session.bash("ls"), Reply::default());
        bob.ok(&["sync", "--background"]);
    }
    database.set_nonblocking(true).unwrap();
    assert!(database.accept().is_err());

    drop(database);
    drop(connection);
    await_failure(&bob);
    for _ in 0..3 {
        skip_wait(&bob);
        assert_eq!(session.ask("Go on."), Reply::default());
        await_failure(&bob);
    }
    let faults = fs::read_to_string(bob.data().join("faults.jsonl")).unwrap();
    assert_eq!(faults.matches("Connection refused").count(), 1, "{faults}");
}
