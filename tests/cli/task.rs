//! The task that a brief gives after a compaction.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, Session, assert_has, assert_lacks};
use crate::transcripts::{assistant, with, write};

/// Plays a turn that the agent ends with `reply`.
fn turn(session: &Session<'_>, prompt: &str, reply: &str) {
    session.with("prompt_id", prompt).ask(prompt);
    session.with("last_assistant_message", reply).send("Stop");
}

fn finish_call(session: &Session<'_>, tool: &str, input: &Value, response: &Value) {
    let call = session.with("tool_name", tool).with("tool_input", input);
    call.with("tool_response", response).send("PostToolUse");
}

fn task(sandbox: &Sandbox) -> String {
    sandbox.json(&["brief"])[0]["task"].as_str().unwrap().to_owned()
}

#[test]
fn a_brief_has_the_rules_the_task_and_what_else_was_said() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    turn(&session, "Rename the orders module to sales.", "Renamed. Shall I update the docs too?");
    turn(&session, "no", "Fine.");
    turn(&session, "Never edit anything in vendor/.", "Understood.");
    turn(&session, "Postgres runs on port 5433.", "Noted.");
    turn(
        &session,
        "The feed page takes ten seconds to load.",
        "Two ways:\n1. Cache it\n2. Precompute it\nWhich one?",
    );
    session.ask("2");
    insta::assert_snapshot!(session.compact());

    let brief = &sandbox.json(&["brief"])[0];
    assert_eq!(brief["rules"], json!(["Never edit anything in vendor/."]));
    assert!(brief["text"].as_str().unwrap().contains(&task(&sandbox)));
    assert_lacks(&task(&sandbox), &["Rename", "Postgres", "vendor"]);
}

#[test]
fn the_end_of_a_turn_does_not_finish_the_task() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    turn(&session, "raise the coverage with background agents", "Three agents are running.");
    turn(
        &session,
        "<task-notification>\n<status>completed</status>\n</task-notification>",
        "One is done.",
    );
    assert_eq!(
        task(&sandbox),
        "User: raise the coverage with background agents\nAgent ended its turn, saying:\n> One is done."
    );
}

#[test]
fn the_agents_words_do_not_bring_back_a_lifted_rule() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    turn(
        &session,
        "Group the orders by day. Never use lodash.",
        "Done.\nAs you said, I never use lodash.",
    );
    turn(&session, "you can use lodash now", "Good.");
    session.ask("continue");
    let brief = session.compact().to_lowercase();
    assert_has(&brief, &["group the orders by day", "> done."]);
    assert_lacks(&brief, &["never use lodash"]);
}

#[test]
fn a_choice_keeps_its_question_in_the_task_and_after_it() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.ask("add an export of the orders");
    let options = json!([{"label": "Yes"}, {"label": "No"}]);
    let asked = ["Use semicolons?", "Add a header row?"];
    let questions = asked.map(|question| json!({"question": question, "options": options}));
    let response = json!({"questions": questions, "answers": {asked[0]: "Yes", asked[1]: "Yes"}});
    finish_call(&session, "AskUserQuestion", &json!({"questions": questions}), &response);
    assert_has(&task(&sandbox), &["export", "Agent asked:\n> Use semicolons?\nUser chose: Yes"]);

    session.send("Stop");
    turn(&session, "Upgrade the logging library to version 4.", "Done.");
    let brief = session.compact();
    assert_has(
        &brief,
        &["(The agent asked: Use semicolons?) Yes", "(The agent asked: Add a header row?) Yes"],
    );
}

#[test]
fn a_plan_that_the_host_restores_is_only_named_and_open_todos_are_listed() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.ask("speed up the thumbnail service");
    let plan = json!({"plan": "# Faster thumbnails\n\nCache them on disk."});
    finish_call(&session, "ExitPlanMode", &json!({}), &plan);
    let todos = json!([{"content": "Add the cache", "status": "completed"}, {"content": "Expire old files", "status": "pending"}]);
    finish_call(&session, "TodoWrite", &json!({"todos": todos}), &json!({"newTodos": todos}));
    let task = task(&sandbox);
    assert_has(
        &task,
        &["speed up", "approved the agent's plan.\n> # Faster thumbnails", "> - Expire old files"],
    );
    assert_lacks(&task, &["on disk", "Add the cache"]);
}

#[test]
fn a_fork_goes_on_with_its_parents_task() {
    let sandbox = Sandbox::new();
    turn(&sandbox.started("parent"), "speed up the thumbnail service", "Shall I add a cache?");
    let fork = sandbox.session("fork");
    fork.start("fork");
    // The fork's transcript starts after its parent's last compaction.
    write(&sandbox, "fork", &[with(assistant(json!([])), "requestSessionId", json!("parent"))]);
    fork.ask("yes");
    assert_has(
        &fork.compact(),
        &["User: speed up the thumbnail service", "> Shall I add a cache?\nUser: yes"],
    );
}
