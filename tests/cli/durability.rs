//! A rule that was acknowledged is never lost.

use std::thread;
use std::time::Instant;

use crate::forget::Live;
use crate::sandbox::{PITON, Sandbox, assert_has, spawn};

#[test]
fn sixteen_writers_on_a_new_store_lose_nothing() {
    let sandbox = Sandbox::new();
    let write = |writer: usize, n: usize| {
        let rule = format!("never touch file {n} of writer {writer}");
        if writer.is_multiple_of(2) {
            sandbox.ok(&["rules", "add", &rule]);
            return Some(rule);
        }
        let message = sandbox.session(&format!("s{}", writer % 4)).ask(&rule).message;
        // A hook gives up on the lock after a second, which a stalled test machine can exceed.
        assert!(message.starts_with("Piton pinned") || message.contains("locked"), "{message}");
        message.starts_with("Piton pinned").then_some(rule)
    };
    let acknowledged: Vec<String> = thread::scope(|scope| {
        let writers: Vec<_> = (0..16)
            .map(|writer| {
                scope.spawn(move || (0..12).filter_map(|n| write(writer, n)).collect::<Vec<_>>())
            })
            .collect();
        writers.into_iter().flat_map(|writer| writer.join().unwrap()).collect()
    });
    let stored = sandbox.rules();
    assert!(acknowledged.len() > 96 && acknowledged.iter().all(|rule| stored.contains(rule)));
}

#[test]
fn writers_killed_at_any_moment_lose_nothing_acknowledged() {
    const ROUNDS: u32 = 30;
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    let start_writers = |round: u32| -> Vec<_> {
        let start = |writer| {
            let rule = format!("never touch file {writer} of round {round}");
            let event = session.with("prompt", &rule).event("UserPromptSubmit");
            (rule, spawn(sandbox.command(PITON).arg("hook"), &event))
        };
        (0..16).map(start).collect()
    };
    let mut acknowledged = Vec::new();
    let mut finish = |writers: Vec<(String, std::process::Child)>| {
        for (rule, writer) in writers {
            let output = writer.wait_with_output().unwrap();
            acknowledged.extend(
                String::from_utf8_lossy(&output.stdout).contains("Piton pinned").then_some(rule),
            );
        }
    };
    // An undisturbed round shows over how long a time to spread the kills.
    let writers = start_writers(ROUNDS);
    let since = Instant::now();
    finish(writers);
    let span = since.elapsed();
    for round in 0..ROUNDS {
        let mut writers = start_writers(round);
        thread::sleep(span * round / ROUNDS);
        writers.iter_mut().for_each(|(_, writer)| writer.kill().unwrap());
        finish(writers);
    }

    let stored = sandbox.rules();
    assert!(
        (1..16 * (ROUNDS as usize + 1)).contains(&acknowledged.len()),
        "{}",
        acknowledged.len()
    );
    assert!(acknowledged.iter().all(|rule| stored.contains(rule)));
    // `status` fails if any page of the store is unsound.
    sandbox.ok(&["status"]);
}

#[test]
fn a_rule_that_is_said_again_while_the_store_is_locked_is_recovered() {
    for is_read_between in [false, true] {
        let sandbox = Sandbox::new();
        let mut live = Live::start(&sandbox, "s");
        live.say("never push to main");
        live.say("you can push to main now");
        if is_read_between {
            live.session.compact();
        }
        let lock = rusqlite::Connection::open(sandbox.ledger()).unwrap();
        lock.execute_batch("BEGIN IMMEDIATE").unwrap();
        assert_has(&live.say("never push to main").message, &["locked"]);
        lock.execute_batch("ROLLBACK").unwrap();

        live.session.expect("deny", &["git push origin main"]);
        assert_has(&live.session.compact(), &["never push to main"]);
        live.say("you can push to main now");
        live.session.compact();
        live.session.expect("", &["git push origin main"]);
    }
}
