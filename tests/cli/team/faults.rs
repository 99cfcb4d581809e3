//! A database that is stopped, silent or killed.

use serde_json::json;

use crate::history::Transcript;
use crate::postgres::{Postgres, Stalling, connect};
use crate::sandbox::{PITON, assert_has, eventually};

#[test]
#[ignore = "needs PostgreSQL"]
fn work_goes_on_without_the_database_and_is_sent_later() {
    let server = Postgres::start();
    let (ann, bob) = (server.machine(), server.machine());
    bob.ok(&["rules", "add", "--team", "never rebase"]);
    let silent = Stalling::new(&server, 0);
    server.kill();
    ann.ok(&["rules", "add", "--team", "never force push"]);
    assert_has(&ann.error(&["sync"]), &["cannot be reached"]);
    ann.started("s").expect("deny", &["git push -f"]);
    eventually(|| {
        String::from_utf8(ann.run(&["doctor"]).stdout).unwrap().contains("a sync met a fault")
    });

    server.resume("");
    connect(&ann, "admin", silent.port);
    assert_has(&ann.session("t").start("startup").context, &["never force push"]);
    assert_has(
        &ann.ok(&["status"]),
        &["behind by 1 rule change to send", "did not answer in time"],
    );
    connect(&ann, "admin", server.port);
    assert_has(&ann.ok(&["status"]), &["1 rule change to send, 1 change to receive"]);
    ann.ok(&["sync"]);
    assert_has(&ann.ok(&["status"]), &["up to date"]);
    bob.ok(&["sync"]);
    assert_eq!(bob.rules(), ["never rebase", "never force push"]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_sync_that_is_cut_short_at_either_end_loses_and_repeats_nothing() {
    let server = Postgres::start();
    let ann = server.machine();
    let mut transcript = Transcript::new(&ann, "s");
    (0..900).for_each(|n| {
        _ = transcript.assistant(&format!("{n} {}", "a line of the log\n".repeat(500)))
    });
    ann.ok(&["import", transcript.save()]);
    let count = || server.sql("SELECT count(*) FROM piton.entries").parse::<u64>().unwrap();
    for kills_server in [true, false] {
        let relay = Stalling::new(&server, 3 << 20);
        connect(&ann, "admin", relay.port);
        let mut sync = ann.command(PITON).args(["sync", "--archive"]).spawn().unwrap();
        eventually(|| relay.has_stalled());
        assert_has(
            &ann.session(&kills_server.to_string()).ask("Never rebase.").message,
            &["Piton pinned"],
        );
        if kills_server {
            server.kill();
            server.resume("");
        } else {
            sync.kill().unwrap();
        }
        assert!(!sync.wait().unwrap().success());
        connect(&ann, "admin", server.port);
        assert!((1..900).contains(&count()));
        assert_eq!(ann.json(&["status"])[0]["team"]["entries_to_send"], json!(900 - count()));
    }
    ann.ok(&["sync", "--archive"]);
    assert_eq!(count(), 900);
}
