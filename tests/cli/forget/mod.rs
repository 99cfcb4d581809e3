//! `forget` erases what was named, no more, and for good.

mod sequences;

use serde_json::json;

use crate::history::Transcript;
use crate::sandbox::{Reply, Sandbox, Session, assert_has, assert_lacks, is_stored};

/// A password that no masking can recognise.
pub const SECRET: &str = "wombat-Orchid-77";

/// A session whose prompts reach both its hooks and its transcript.
pub struct Live<'a> {
    pub session: Session<'a>,
    pub transcript: Transcript,
}

impl<'a> Live<'a> {
    pub fn start(sandbox: &'a Sandbox, name: &str) -> Self {
        let transcript = Transcript::new(sandbox, name);
        let session = sandbox.session(name).with("transcript_path", &transcript.path);
        session.start("startup");
        Self { session, transcript }
    }

    pub fn say(&mut self, prompt: &str) -> Reply {
        let reply = self.session.ask(prompt);
        self.transcript.live_user(prompt).save();
        reply
    }
}

#[test]
fn the_rest_of_a_prompt_keeps_its_words_its_rules_and_its_reference() {
    let sandbox = Sandbox::new();
    let mut live = Live::start(&sandbox, "s");
    live.say(&format!(
        "Log in as deploy with {SECRET}. Never push to main. Don't edit anything yet."
    ));
    sandbox.ok(&["import", live.transcript.save()]);
    let hit = sandbox.json(&["search", "deploy"]).remove(0);

    let report = sandbox.json(&["forget", "--exact", SECRET]).remove(0);
    assert_eq!([&report["entries"], &report["prompts"]], [1, 1]);
    assert_eq!(
        sandbox.ok(&["show", hit["ref"].as_str().unwrap()]),
        "Log in as deploy with [FORGOTTEN]. Never push to main. Don't edit anything yet.\n"
    );
    assert!(sandbox.json(&["search", "wombat"]).is_empty());
    assert_eq!(live.session.edit("a.rs").decision, "deny");
    for source in ["compact", "resume"] {
        let brief = live.session.start(source).context;
        assert_has(&brief, &["deploy with [FORGOTTEN].", "Never push to main."]);
        assert_lacks(&brief, &["wombat"]);
    }
    live.session.expect("deny", &["git push origin main"]);
    assert!(!is_stored(&sandbox, "wombat"));
}

#[test]
fn it_stays_out_of_later_turns_other_sessions_and_reports() {
    let sandbox = Sandbox::new();
    let odd = r#"gr"ün\wombat"#;
    for text in [SECRET, odd] {
        sandbox.ok(&["forget", "--exact", text]);
    }
    let mut live = Live::start(&sandbox, "s");
    let notice = live.say(&format!("Never use {SECRET} in tests. Never run curl.")).message;
    live.session.expect("deny", &[&format!("curl -H {SECRET} localhost")]);
    live.session.touch(&format!("{SECRET}.txt"));
    live.session.call("Task", json!({"prompt": format!("log in with {SECRET}")}));
    let saved = sandbox.ok(&["rules", "add", &format!("always log in with {SECRET}")]);
    live.transcript
        .call("Write", json!({"file_path": format!("a/{SECRET}.md"), "content": odd}), SECRET)
        .compaction(&format!("Never use {SECRET} in the tests."));
    sandbox.ok(&["import", live.transcript.save()]);

    let path = live.transcript.save();
    for output in [
        notice,
        saved,
        live.session.compact(),
        sandbox.ok(&["export"]),
        sandbox.ok(&["log"]),
        sandbox.ok(&["brief", path]),
        sandbox.ok(&["audit", "--json", path]),
    ] {
        assert_has(&output, &["[FORGOTTEN]"]);
        assert_lacks(&output, &["wombat"]);
    }
    assert!(!is_stored(&sandbox, "wombat"));
}

#[test]
fn a_damaged_ledger_does_not_bring_it_back_from_the_transcript() {
    let sandbox = Sandbox::new();
    let mut live = Live::start(&sandbox, "s");
    live.say(&format!("Always log in with {SECRET}."));
    sandbox.ok(&["forget", "--exact", SECRET]);
    std::fs::write(sandbox.ledger(), "damaged").unwrap();
    assert_has(&live.session.compact(), &["Always log in with [FORGOTTEN]."]);
}

#[test]
fn it_reaches_saved_dropped_and_file_rules_and_says_so() {
    let sandbox = Sandbox::new();
    sandbox.write(".cursorrules", format!("- Never print {SECRET}.\n"));
    let session = sandbox.started("s");
    session.say(&format!("rule: always log in to staging with {SECRET}"));
    sandbox.ok(&["rules", "drop", &sandbox.id_of("staging")]);
    let check = format!("curl {SECRET}");
    sandbox.ok(&["rules", "add", "--no-run", &check, "--no-run", "wget", "no downloads"]);
    session.say(&format!("Never push to {SECRET}."));

    let preview = sandbox.ok(&["forget", "--exact", SECRET, "--dry-run"]);
    assert!(is_stored(&sandbox, SECRET));
    let report = sandbox.ok(&["forget", "--exact", SECRET]);
    assert_eq!(preview.replace("Would forget", "Forgot"), report);
    insta::assert_snapshot!(report);
    assert!(!is_stored(&sandbox, "wombat"));
    session.expect("deny", &["wget localhost"]);
    session.expect("", &["git push origin main", "curl localhost"]);

    sandbox.write(".cursorrules", format!("- Never print {SECRET}, ever.\n"));
    assert_has(&session.compact(), &["Never print [FORGOTTEN], ever."]);
    assert!(!is_stored(&sandbox, "wombat"));
}

#[test]
fn a_text_that_spans_statements_goes_from_each() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.say("The client is Quokka Farms. They owe us a fortune. Never push to main.");
    sandbox.ok(&["forget", "--exact", "Quokka Farms. They owe us a fortune"]);
    assert!(!is_stored(&sandbox, "quokka") && !is_stored(&sandbox, "fortune"));
    session.expect("deny", &["git push origin main"]);
}

#[test]
fn a_prompt_or_a_session_that_is_named_ends_its_rules_and_says_so() {
    for is_session in [false, true] {
        let sandbox = Sandbox::new();
        let mut other = Live::start(&sandbox, "other");
        other.say("Never run make.");
        let mut live = Live::start(&sandbox, "s");
        live.say("Look at the quokka deal. Never push to main.");
        let rule = sandbox.json(&["rules", "show", &sandbox.id_of("Never push")]).remove(0);
        let report = match is_session {
            true => sandbox.ok(&["forget", "--session", "s"]),
            false => sandbox.ok(&["forget", rule["prompt"].as_str().unwrap()]),
        };
        assert_has(&report, &[&format!("rule {} is erased", rule["id"].as_str().unwrap())]);

        // Neither the ledger nor the archive had read the transcript before.
        live.say("Never use curl.");
        sandbox.ok(&["import", live.transcript.save()]);
        assert_lacks(&live.session.compact(), &["quokka", "Never push"]);
        assert!(!is_stored(&sandbox, "quokka"));
        live.session.expect("deny", &["curl localhost"]);
        other.session.expect("deny", &["make"]);
    }
}

#[test]
fn a_pattern_erases_only_what_it_matches() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new(&sandbox, "s");
    transcript.user("Anna of Annapolis has card 4111-1111.").user("Dump:\nrow one\nrow two");
    sandbox.ok(&["import", transcript.save()]);
    sandbox.ok(&["forget", "--regex", r"\bAnna\b|\d{4}-\d{4}"]);
    sandbox.ok(&["forget", "--regex", "(?s).*row two.*"]);
    let texts =
        Vec::from_iter(sandbox.json(&["export"]).into_iter().map(|mut it| it["text"].take()));
    assert_eq!(texts, ["[FORGOTTEN] of Annapolis has card [FORGOTTEN]."]);

    assert_has(&sandbox.error(&["forget", "--regex", r"\bof\b"]), &["\"of\" is under 4 bytes"]);
    assert_has(&sandbox.ok(&["export"]), &[" of Annapolis"]);
}

#[test]
fn a_word_that_was_forgotten_by_mistake_can_be_used_again() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    sandbox.ok(&["forget", "--exact", "main"]);
    assert_has(&sandbox.error(&["forget", "--undo", "mane"]), &["not being kept out"]);
    sandbox.ok(&["forget", "--undo", "main"]);
    session.say("Never push to main.");
    session.expect("deny", &["git push origin main"]);
}
