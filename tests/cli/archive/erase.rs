//! `forget` and `gc`.

use super::{archived, column, import, search};
use crate::forget::Live;
use crate::history::Transcript;
use crate::sandbox::{Sandbox, assert_has, assert_lacks, is_stored};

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
