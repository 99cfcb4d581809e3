//! Whose session a request is, and which project's.

use piton_core::wire::Dialect;
use serde_json::json;

use super::agent::Agent;
use super::strict::extends;
use super::{DIALECTS, Rig, digest_in, eventually, references, text_of};
use crate::sandbox::{assert_has, assert_lacks};

const SUMMARY: &str = "This session is being continued from a previous conversation. It went well.";
const RULE: &str = "Never push to the release branch.";
/// Unsigned JSON Web Tokens: two for the subject `ann`, and one for `bob`.
const ANN: [&str; 2] = ["e30.eyJzdWIiOiJhbm4ifQ.one", "e30.eyJzdWIiOiJhbm4ifQ.two"];
const BOB: &str = "e30.eyJzdWIiOiJib2IifQ.one";

fn with_token(mut agent: Agent, token: &str) -> Agent {
    agent.headers[0] = ("authorization", format!("Bearer {token}"));
    agent
}

fn starting(dialect: Dialect, prompt: &str, token: &str) -> Agent {
    with_token(Agent::new(dialect, prompt).in_session("s"), token)
}

/// A session in which the user said [`RULE`], up to the host's request for a summary.
fn until_summary(rig: &Rig, dialect: Dialect, token: &str) {
    let mut agent = starting(dialect, "Fix the build.", token);
    agent.hear(RULE);
    agent.hear("CRITICAL: Respond with TEXT ONLY.");
    rig.send(&mut agent);
}

#[test]
fn a_session_outlasts_refreshed_tokens() {
    for dialect in DIALECTS {
        let mut rig = Rig::new("--threshold 5000");
        until_summary(&rig, dialect, "first");
        let mut agent = starting(dialect, SUMMARY, "first");
        let mut last = rig.work_through(1, &mut agent);
        for token in ["second", "third"] {
            rig.restart();
            agent = with_token(agent, token);
            let mut title = starting(dialect, "Write a title.", token);
            title.fields["tools"].take();
            rig.send(&mut title);
            agent.call(&json!({}), &["ok".into()]);
            let sent = rig.send(&mut agent);
            assert!(extends(&sent, &last));
            last = rig.work_through(1, &mut agent);
            assert_has(&digest_in(&last), &[RULE]);
        }
    }
}

#[test]
fn a_token_refreshed_during_the_hosts_compaction_needs_the_same_account() {
    let cases = [(ANN[0], ANN[1], true), (ANN[0], BOB, false), ("first", "second", false)];
    for (first, second, is_carried) in cases {
        let rig = Rig::new("");
        until_summary(&rig, Dialect::Responses, first);
        let sent = rig.send(&mut starting(Dialect::Responses, SUMMARY, second));
        assert_eq!(text_of(&sent).contains(RULE), is_carried, "{second}");
        if first == "first" {
            eventually(|| rig.proxy.log.lock().unwrap().contains("a summary and a new token"));
        }
    }
}

#[test]
fn the_same_account_may_come_back_after_a_rewind_or_a_side_request() {
    let rig = Rig::new("");
    until_summary(&rig, Dialect::Chat, ANN[0]);
    let mut agent = starting(Dialect::Chat, SUMMARY, ANN[0]).worked(1);
    rig.send(&mut agent);
    let mut aside = agent.clone();
    aside.hear("[SUGGESTION MODE: Suggest what the user might type next.]");
    rig.send(&mut aside);
    assert_has(&text_of(&rig.send(&mut with_token(agent, ANN[1]))), &[RULE]);
}

#[test]
fn someone_else_gets_nothing_by_using_the_sessions_name() {
    for token in ["opaque", ANN[0], "sk-key-of-ann"] {
        let rig = Rig::new("");
        until_summary(&rig, Dialect::Chat, token);
        let mut owner = starting(Dialect::Chat, SUMMARY, token).worked(1);
        assert_has(&text_of(&rig.send(&mut owner)), &[RULE]);

        let mut other_history = starting(Dialect::Chat, SUMMARY, "other-1");
        other_history.hear("What was I told?");
        let same_history = with_token(owner.clone(), "other-2");
        let mut named = with_token(owner.clone(), "other-3").worked(1);
        named.fields["user"] = "bob".into();
        let going_on = [BOB, "sk-key-of-bob"].map(|it| with_token(owner.clone(), it).worked(1));
        for mut stranger in [other_history, same_history, named].into_iter().chain(going_on) {
            assert_eq!(rig.send(&mut stranger), stranger.body(), "{:?}", stranger.headers);
        }
    }
}

#[test]
fn a_request_belongs_to_the_project_that_it_names() {
    let mut rig = Rig::new("--threshold 5000");
    rig.sandbox.ok(&["rules", "add", "Never use curl."]);
    let other = rig.sandbox.home.join("other app");
    std::fs::create_dir_all(other.join(".git")).unwrap();
    std::fs::create_dir(other.join("src")).unwrap();
    let in_other = |rig: &Rig, words: &[&str]| {
        let output = rig.sandbox.command(super::PITON).current_dir(&other).args(words).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    in_other(&rig, &["rules", "add", "Never force push."]);
    let in_folder = |folder: &std::path::Path, session: &str| {
        let mut agent = Agent::new(Dialect::Anthropic, "Add a zebra page.").in_session(session);
        agent.fields["system"] =
            format!("<env>\n  Working directory: {}\n</env>", folder.display()).into();
        agent
    };

    // A request for a title comes first, and names no folder.
    let mut title = Agent::new(Dialect::Anthropic, "Write a title.").in_session("a");
    title.fields["tools"].take();
    rig.send(&mut title);
    let digest = digest_in(&rig.work_through(1, &mut in_folder(&other.join("src"), "a")));
    assert_has(&digest, &["Never force push."]);
    assert_lacks(&digest, &["curl"]);

    let mut in_container = in_folder(&other.join("gone"), "b");
    in_container.history[0]["content"] = "Add a lion page.".into();
    assert_has(&text_of(&rig.send(&mut in_container)), &["Never use curl."]);

    // With no session's id, these differ only in their instructions.
    for (folder, own, foreign) in
        [(&other, "force push", "curl"), (&rig.sandbox.project, "curl", "force push")]
    {
        let mut unnamed = in_folder(folder, "c");
        unnamed.headers.truncate(1);
        unnamed.history[0]["content"] = "Run the tests.".into();
        let text = text_of(&rig.send(&mut unnamed));
        assert!(text.contains(own) && !text.contains(foreign), "{text}");
    }

    rig.stop();
    assert_has(&in_other(&rig, &["search", "zebra"]), &["zebra"]);
    assert_has(&in_other(&rig, &["show", references(&digest, "`piton show ")[0]]), &["zebra"]);
    assert_lacks(&rig.sandbox.ok(&["search", "page"]), &["zebra"]);
}
