//! `forget` and `gc`.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use rusqlite::config::DbConfig;

use super::{archived, column, import, search};
use crate::forget::Live;
use crate::history::Transcript;
use crate::sandbox::{PITON, Sandbox, assert_has, assert_lacks, eventually, is_stored};

#[test]
fn what_is_forgotten_leaves_the_files_and_does_not_come_back() {
    for way in ["--exact", "--regex", "--session", "ref"] {
        let sandbox = archived();
        let mut transcript = Transcript::new(&sandbox, "s2");
        let prompt = "Never mention the quokkafarm deal.";
        sandbox.started("s2").say(prompt);
        import(&sandbox, transcript.user(prompt).assistant("ok").save());
        let hit = search(&sandbox, "", "quokkafarm").remove(0);
        assert!(is_stored(&sandbox, "quokkafarm"));
        match way {
            "ref" => sandbox.ok(&["forget", hit["ref"].as_str().unwrap()]),
            "--session" => sandbox.ok(&["forget", way, "s2"]),
            _ => sandbox.ok(&["forget", way, "quokkafarm"]),
        };
        assert!(!is_stored(&sandbox, "quokkafarm"), "{way}");

        sandbox.write("copy.jsonl", transcript.text());
        assert_eq!(import(&sandbox, "copy.jsonl"), 0, "{way}");
        assert_lacks(&sandbox.session("s2").compact(), &["quokkafarm"]);
        assert_eq!(search(&sandbox, "", "quokkafarm refused").len(), 1, "{way}");
    }
}

#[test]
fn a_dry_run_only_counts_and_a_pattern_for_everything_is_refused() {
    let sandbox = archived();
    assert_has(
        &sandbox.ok(&["forget", "--exact", "database", "--dry-run"]),
        &["Would forget it in 2 entries"],
    );
    assert_has(&sandbox.error(&["forget", "--regex", "x*"]), &["matches everything"]);
    assert_eq!(search(&sandbox, "", "database").len(), 2);
}

#[test]
fn gc_removes_the_oldest_sessions_and_keeps_texts_that_others_share() {
    let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(1));
    for (name, padding) in [("old", 0), ("middle", 60), ("new", 120)] {
        let mut transcript = Transcript::new(&sandbox, name);
        (0..padding).for_each(|_| _ = transcript.user("the same words"));
        let noise = String::from_iter((0..600_000).map(|_| random.alphanumeric()));
        import(&sandbox, transcript.user("the same words").assistant(&noise).save());
    }
    let left = |limit: [&str; 2]| {
        sandbox.ok(&["gc", limit[0], limit[1]]);
        column(&sandbox.json(&["sessions"]), "session").join(" ")
    };
    assert_eq!(left(["--older-than", "2026-09-21T15:00Z"]), "new middle");
    assert_eq!(left(["--max-size", "900KB"]), "new");
    assert!(sandbox.data().join("archive.db").metadata().unwrap().len() < 900_000);
    assert_eq!(column(&search(&sandbox, "", "same words"), "session"), ["new"]);
}

#[test]
fn gc_removes_a_sessions_prompts_and_keeps_its_rules() {
    let sandbox = Sandbox::new();
    let mut live = Live::start(&sandbox, "s");
    live.say("Never push to main. Look at this export:\n```\nAlice Example, 4 Elm Street\n```");
    import(&sandbox, live.transcript.save());
    sandbox.started("never archived").say("Add a walrus page.");

    let report = sandbox.json(&["gc", "--older-than", "0s"]).remove(0);
    assert_eq!([&report["entries"], &report["prompts"]], [1, 2]);
    assert!(!is_stored(&sandbox, "Elm Street") && !is_stored(&sandbox, "walrus"));
    live.session.expect("deny", &["git push origin main"]);
    assert_has(&live.session.start("resume").context, &["Look at this export"]);
}

/// The store's files, but for the index of each log, which SQLite rewrites even for a reader.
fn files(sandbox: &Sandbox) -> BTreeMap<PathBuf, (Vec<u8>, SystemTime)> {
    let paths = fs::read_dir(sandbox.data()).unwrap().map(|file| file.unwrap().path());
    let state = |path: PathBuf| {
        let state = (fs::read(&path).unwrap(), path.metadata().unwrap().modified().unwrap());
        (path, state)
    };
    paths
        .filter(|path| path.is_file() && !path.to_str().unwrap().ends_with("-shm"))
        .map(state)
        .collect()
}

#[test]
fn a_gc_or_forget_that_removes_nothing_writes_nothing() {
    let sandbox = archived();
    sandbox.started("gone").say("Add a walrus page.");
    sandbox.ok(&["forget", "--session", "gone"]);
    sandbox.ok(&["forget", "--exact", "checkout"]);
    sandbox.started("s2").say("Never push to main.");
    import(&sandbox, Transcript::new(&sandbox, "s2").user("Never push to main.").save());

    let mut before = files(&sandbox);
    for command in [
        ["gc", "--older-than", "2020-01-01"],
        ["gc", "--max-size", "1GB"],
        ["forget", "--regex", "quokka\\d+"],
        ["forget", "--exact", "checkout"],
    ] {
        sandbox.ok(&command);
        assert!(files(&sandbox) == before, "{command:?}");
    }
    // These have something to keep out from now on.
    let list = sandbox.data().join("forgotten.jsonl");
    for command in [["forget", "--exact", "quokkafarm"], ["forget", "--session", "gone"]] {
        sandbox.ok(&command);
        let after = files(&sandbox);
        assert!(before.insert(list.clone(), after[&list].clone()).as_ref() != after.get(&list));
        assert!(after == before, "{command:?}");
    }
}

#[test]
fn a_forget_that_was_killed_before_it_scrubbed_is_finished_by_the_next_run() {
    for again in [["forget", "--regex", "ECONN[A-Z]+"], ["gc", "--max-size", "1GB"]] {
        let sandbox = Sandbox::new();
        import(&sandbox, Transcript::new(&sandbox, "s").bash("cat", "got ECONNRESET").save());
        // A reader keeps the log from being emptied, so `forget` cannot finish.
        let reader = rusqlite::Connection::open(sandbox.data().join("archive.db")).unwrap();
        reader.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
        reader.execute_batch("BEGIN; SELECT count(*) FROM entries").unwrap();
        let mut forget = sandbox.command(PITON);
        let mut forget = forget.args(["forget", "--regex", "ECONN[A-Z]+"]).spawn().unwrap();
        eventually(|| search(&sandbox, "--exact", "got [FORGOTTEN]").len() == 1);
        forget.kill().unwrap();
        forget.wait().unwrap();
        drop(reader);
        assert!(is_stored(&sandbox, "ECONNRESET"));

        sandbox.ok(&again);
        assert!(!is_stored(&sandbox, "ECONNRESET"), "{again:?}");
    }
}

#[test]
fn forget_scrubs_a_text_that_is_left_only_in_unused_space() {
    for way in ["--exact", "--regex"] {
        let sandbox = archived();
        sandbox.write("CLAUDE.md", "Never mention the quokkafarm deal.");
        sandbox.started("s2");
        sandbox.write("CLAUDE.md", "Use tabs.");
        sandbox.started("s3");
        assert!(is_stored(&sandbox, "quokkafarm"));
        assert_has(&sandbox.ok(&["forget", way, "quokkafarm"]), &["0 prompts and 0 rules"]);
        assert!(!is_stored(&sandbox, "quokkafarm"), "{way}");
    }
}

#[test]
fn the_vector_and_the_catalog_of_an_erased_text_leave_the_files() {
    for command in [
        ["forget", "--exact", "checkout"],
        ["forget", "--exact", "Why does the checkout fail?"],
        ["forget", "--session", "s1"],
        ["gc", "--max-size", "1B"],
    ] {
        let sandbox = archived();
        let archive = rusqlite::Connection::open(sandbox.data().join("archive.db")).unwrap();
        let derived =
            "REPLACE INTO catalogs SELECT id, CAST('the old catalog' AS BLOB) FROM sessions;
            REPLACE INTO vectors SELECT original, 1, CAST('the old vector' AS BLOB) FROM entries
            WHERE role = 'user' ORDER BY at, id LIMIT 1";
        archive.execute_batch(derived).unwrap();
        drop(archive);
        let traces = || ["the old catalog", "the old vector"].map(|it| is_stored(&sandbox, it));
        assert_eq!(traces(), [true, true]);
        sandbox.ok(&command);
        assert_eq!(traces(), [false, false], "{command:?}");
    }
}
