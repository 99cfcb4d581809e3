//! Which session is picked up.

use serde_json::json;

use super::{REPLY, RULE, TASK, hooked, import, reply, resumed, worked};
use crate::archive::mcp::Client;
use crate::history::Transcript;
use crate::sandbox::{Sandbox, assert_has, assert_lacks};

#[test]
fn the_session_that_asks_is_not_the_answer() {
    for question in [
        "Where were we?",
        "Wo waren wir stehen geblieben?",
        "Finish the orders work from yesterday.",
    ] {
        let sandbox = Sandbox::new();
        hooked(&sandbox, "old");
        let new = sandbox.session("new");
        new.start("clear");
        new.ask(question);
        new.touch("README.md");
        new.bash("piton resume");
        assert_eq!(resumed(&sandbox, &[])["session"], "old", "{question}");
    }
}

#[test]
fn sessions_that_only_greeted_or_asked_are_passed_over() {
    let sandbox = Sandbox::new();
    hooked(&sandbox, "old");
    sandbox.started("empty");
    let asked = sandbox.started("asked");
    asked.say("Good morning!");
    asked.say("What were we working on?");
    let mut foreign = Transcript::new(&sandbox, "foreign");
    foreign
        .live_user("Wo waren wir stehen geblieben?")
        .bash("piton resume", "…")
        .assistant("Hier.");
    import(&sandbox, &foreign);
    let resumed = resumed(&sandbox, &[]);
    assert_eq!((&resumed["session"], &resumed["others"]), (&json!("old"), &json!([])));
}

#[test]
fn a_session_that_went_on_with_the_work_is_the_answer_and_names_the_one_before() {
    let sandbox = Sandbox::new();
    import(&sandbox, &worked(&sandbox, "first"));
    let given = sandbox.ok(&["resume"]);
    let mut second = Transcript::new(&sandbox, "second");
    second
        .live_user("continue")
        .call("mcp__piton__resume", json!({}), &given)
        .call("Write", json!({"file_path": sandbox.project.join("a.rs"), "content": ""}), "ok")
        .assistant("Done.");
    import(&sandbox, &second);
    assert_has(&sandbox.ok(&["resume"]), &["session second left off", "picking up session first"]);
}

#[test]
fn an_answered_question_and_an_unfinished_order_are_work() {
    let sandbox = Sandbox::new();
    hooked(&sandbox, "old");
    let asked = sandbox.started("asked");
    asked.ask("Why does the checkout fail?");
    reply(&asked, "The database is down.");
    assert_eq!(resumed(&sandbox, &[])["session"], "asked");
    sandbox.started("ordered").ask("Fix the login form.");
    let resumed = resumed(&sandbox, &[]);
    assert_eq!(resumed["session"], "ordered");
    let openings = resumed["others"].as_array().unwrap().iter().map(|other| &other["opening"]);
    assert_eq!(json!(Vec::from_iter(openings)), json!(["Why does the checkout fail?", TASK]));
}

#[test]
fn a_cleared_session_that_kept_its_name_is_picked_up_unless_it_was_forgotten() {
    let sandbox = Sandbox::new();
    let session = hooked(&sandbox, "s1");
    session.start("clear");
    session.ask("Where were we?");
    assert_has(&sandbox.ok(&["resume"]), &["session s1~1 left off", RULE, TASK, REPLY]);
    assert_has(&sandbox.ok(&["resume", "s1~1"]), &[TASK]);
    assert_lacks(&session.compact(), &[TASK]);
    sandbox.ok(&["forget", "--session", "s1"]);
    assert_has(&sandbox.error(&["resume"]), &["no earlier session"]);
}

#[test]
fn work_in_this_checkout_comes_before_later_work_in_another() {
    let sandbox = Sandbox::new();
    let linked = sandbox.project.join(".git/worktrees/side");
    sandbox.write(".git/worktrees/side/commondir", "../..");
    sandbox.write("../side/.git", format!("gitdir: {}", linked.display()));
    hooked(&sandbox, "here");
    let side = sandbox.session("side").with("cwd", sandbox.root.join("side"));
    side.start("startup");
    side.say("Rename the cart module.");
    let resumed = resumed(&sandbox, &[]);
    assert_eq!([&resumed["session"], &resumed["others"][0]["session"]], ["here", "side"]);
}

#[test]
fn only_the_user_can_name_another_projects_session() {
    let sandbox = Sandbox::new();
    import(&sandbox, Transcript::new(&sandbox, "far-1").with("cwd", "/elsewhere").user(TASK));
    assert_has(&sandbox.error(&["resume"]), &["no earlier session"]);
    assert_has(&sandbox.ok(&["resume", "far"]), &[TASK]);
    let answer = Client::start(&sandbox).call("resume", json!({"session": "far-1"}));
    assert_has(&answer, &["error: no session is named far-1"]);
    import(&sandbox, Transcript::new(&sandbox, "far-2").with("cwd", "/other").user(TASK));
    assert_has(&sandbox.error(&["resume", "far"]), &["several sessions start with far"]);
}

#[test]
fn another_session_is_known_by_its_request_and_not_by_a_bare_command_or_a_hooks_message() {
    let sandbox = Sandbox::new();
    let mut older = Transcript::new(&sandbox, "older");
    older
        .user("<command-message>plan</command-message>\n<command-name>/workflow-builder</command-name>")
        .user("Operation stopped by hook: Another session is active.")
        .user("Rename the cart module.");
    import(&sandbox, &older);
    hooked(&sandbox, "s1");
    assert_eq!(resumed(&sandbox, &[])["others"][0]["opening"], "Rename the cart module.");
}

#[test]
fn a_session_of_which_only_a_subagent_is_archived_must_be_named_and_says_so() {
    let sandbox = Sandbox::new();
    import(&sandbox, &worked(&sandbox, "whole"));
    let mut subagent = Transcript::new(&sandbox, "part");
    subagent.with("isSidechain", true).with("agentId", "a").user("Find the walrus.").bash("ls", "");
    import(&sandbox, &subagent);
    let latest = sandbox.ok(&["resume"]);
    assert_has(&latest, &["session whole left off"]);
    assert_lacks(&latest, &["is not archived"]);
    assert_has(&sandbox.ok(&["resume", "part"]), &["Its own dialogue is not archived", "] ls"]);
}
