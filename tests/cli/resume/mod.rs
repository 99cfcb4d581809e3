//! `piton resume` and its MCP tool: what they give of a session.

mod choice;
mod steps;

use serde_json::{Value, json};

use crate::archive::mcp::Client;
use crate::history::Transcript;
use crate::sandbox::{Sandbox, Session, assert_has, assert_lacks};

const RULE: &str = "Never edit anything in vendor/.";
const TASK: &str = "Add pagination to the orders endpoint.";
const REPLY: &str = "Pagination is in. One test still fails on the last page.";

fn resumed(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    sandbox.json(&[&["resume"], arguments].concat()).remove(0)
}

/// Imports a transcript and deletes it.
fn import(sandbox: &Sandbox, transcript: &Transcript) {
    sandbox.ok(&["import", transcript.save()]);
    std::fs::remove_file(&transcript.path).unwrap();
}

fn reply(session: &Session<'_>, words: &str) {
    session.with("last_assistant_message", words).send("Stop");
}

/// A session that only hooks have seen.
fn hooked<'a>(sandbox: &'a Sandbox, name: &str) -> Session<'a> {
    let session = sandbox.started(name);
    session.say(RULE);
    session.ask(TASK);
    session.edit("src/orders.rs");
    reply(&session, REPLY);
    session
}

fn worked(sandbox: &Sandbox, name: &str) -> Transcript {
    let todos = json!({"todos": [
        {"content": "Add the cursor", "status": "completed"},
        {"content": "Fix the last page", "status": "pending"},
    ]});
    let edit = json!({"file_path": sandbox.project.join("src/orders.rs"), "old_string": "a", "new_string": "b"});
    let mut transcript = Transcript::new(sandbox, name);
    transcript
        .user(RULE)
        .assistant("Noted.")
        .user("Why is the orders page slow?")
        .assistant("It loads every order.")
        .user(TASK)
        .call("TodoWrite", todos, "Todos have been modified")
        .bash("cargo build", "Error: Exit code 1\nno field `cursor`")
        .call("Edit", edit, "The file has been updated.")
        .bash("cargo build", "Finished")
        .bash("cargo test", "Error: Exit code 101\nlast_page FAILED")
        .assistant(REPLY);
    transcript
}

#[test]
fn an_imported_session_gives_its_rules_task_and_last_steps_without_its_transcript() {
    let sandbox = Sandbox::new();
    import(&sandbox, Transcript::new(&sandbox, "older").user("Rename the cart module."));
    import(&sandbox, &worked(&sandbox, "s1"));
    insta::assert_snapshot!(sandbox.ok(&["resume"]).replace(sandbox.root.to_str().unwrap(), ""));

    let resumed = resumed(&sandbox, &[]);
    let fields = ["session", "rules", "last_words", "todos", "changed"].map(|it| &resumed[it]);
    assert_eq!(
        json!(fields),
        json!(["s1", [RULE], REPLY, ["Fix the last page"], ["src/orders.rs"]])
    );
    let failure = resumed["failures"][0]["ref"].as_str().unwrap();
    assert_has(&sandbox.ok(&["show", failure]), &["last_page FAILED"]);
    assert!(sandbox.rules().is_empty(), "looking at a session pins nothing");
}

#[test]
fn a_session_that_only_hooks_saw_gives_its_words_and_files() {
    let sandbox = Sandbox::new();
    hooked(&sandbox, "s1");
    let text = sandbox.ok(&["resume"]);
    assert_has(&text, &[RULE, &format!("User: {TASK}"), &format!("> {REPLY}"), "- src/orders.rs"]);
    assert_eq!(Client::start(&sandbox).call("resume", json!({})), text.trim_end());
}

#[test]
fn a_session_that_was_cut_off_in_its_first_turn_gives_its_calls() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new(&sandbox, "s1");
    sandbox.started("s1").ask(TASK);
    transcript.live_user(TASK).assistant("First the tests.").bash("cargo test", "ok").save();
    assert_has(
        &sandbox.ok(&["resume"]),
        &["Nothing shows that the agent ended its last turn", "> First the tests.", "] cargo test"],
    );
}

#[test]
fn a_lifted_rule_is_nowhere_even_if_the_agent_repeated_it() {
    const LIFTED: &str = "Never use npm.";
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new(&sandbox, "s1");
    transcript
        .user(&format!("{LIFTED} {RULE} {TASK}"))
        .call("TodoWrite", json!({"todos": [{"content": LIFTED, "status": "pending"}]}), "ok")
        .bash("npm i", &format!("Error: Piton stopped this call: a rule\n> {LIFTED}"))
        .assistant("I was stopped.")
        .user("You can use npm now.")
        .assistant(&format!("Dropping this: {LIFTED}\nInstalled."));
    import(&sandbox, &transcript);
    hooked(&sandbox, "s2");
    for name in ["s1", "s2"] {
        let all = resumed(&sandbox, &[name]).to_string();
        assert_has(&all, &[RULE]);
        assert_lacks(&all, &["Never use npm"]);
    }
}

#[test]
fn a_rule_that_a_later_session_or_a_command_lifted_is_withheld() {
    let sandbox = Sandbox::new();
    hooked(&sandbox, "s1").say("From now on, never use npm.");
    sandbox.started("s2").say("You can use npm now.");
    sandbox.ok(&["rules", "drop", &sandbox.id_of("vendor")]);
    let all = resumed(&sandbox, &["s1"]).to_string();
    assert_has(&all, &[TASK]);
    assert_lacks(&all, &["never use npm", "vendor"]);
}

#[test]
fn what_was_forgotten_is_gone() {
    let sandbox = Sandbox::new();
    import(&sandbox, &worked(&sandbox, "s1"));
    hooked(&sandbox, "s2");
    sandbox.ok(&["forget", "--exact", "pagination"]);
    for name in ["s1", "s2"] {
        let all = resumed(&sandbox, &[name]).to_string();
        assert_has(&all, &["Add [FORGOTTEN] to the orders endpoint."]);
        assert_lacks(&all, &["pagination"]);
    }
    sandbox.ok(&["forget", "--session", "s2"]);
    assert_eq!(resumed(&sandbox, &[])["session"], "s1");
    assert_lacks(&resumed(&sandbox, &["s2"]).to_string(), &[REPLY]);
}

#[test]
fn archived_answers_plans_and_tasks_are_part_of_the_dialogue() {
    let sandbox = Sandbox::new();
    let question =
        json!({"questions": [{"question": "Which kind?", "options": [{"label": "Cursor"}]}]});
    let answer =
        "User has answered your questions: \"Which kind?\"=\"Cursor\". You can now continue.";
    let mut transcript = Transcript::new(&sandbox, "s1");
    transcript
        .user(TASK)
        .call("AskUserQuestion", question, answer)
        .call("ExitPlanMode", json!({"plan": "Use an offset."}), "Error: rejected")
        .call("ExitPlanMode", json!({"plan": "Sort by id."}), "User has approved your plan.")
        .call("TaskCreate", json!({"subject": "Add an index"}), "Task #1 created successfully")
        .call("TaskCreate", json!({"subject": "Write the docs"}), "Task #2 created successfully")
        .call("TaskUpdate", json!({"taskId": "1", "status": "completed"}), "Updated task #1");
    import(&sandbox, &transcript);
    let resumed = resumed(&sandbox, &[]);
    assert_eq!(
        resumed["task"],
        format!(
            "User: {TASK}\nAgent asked:\n> Which kind?\nUser chose: Cursor\nUser approved the agent's plan.\n> Sort by id."
        )
    );
    assert_eq!(resumed["todos"], json!(["Write the docs"]));
}

#[test]
fn an_archived_slash_command_is_given_as_it_was_typed() {
    let sandbox = Sandbox::new();
    let wrapped = "<command-message>review</command-message>\n<command-name>/review</command-name>\n<command-args>the orders endpoint</command-args>";
    import(&sandbox, Transcript::new(&sandbox, "s1").user(wrapped).assistant("It is fine."));
    assert_eq!(resumed(&sandbox, &[])["task"], "User: /review the orders endpoint");
}

#[test]
fn a_long_session_stays_short_and_its_references_resolve() {
    let sandbox = Sandbox::new();
    let long = |words: &str| String::from_iter((0..400).map(|n| format!("{words} number {n}. ")));
    let mut transcript = Transcript::new(&sandbox, "s1");
    transcript.user(RULE);
    for n in 0..40 {
        transcript.user(&format!("Rename the handler for report type {n}.")).bash("make", "ok");
    }
    transcript
        .user(&long("Add the column"))
        .assistant(&(long("I added column") + "Shall I commit?"));
    import(&sandbox, &transcript);
    let text = sandbox.ok(&["resume"]);
    assert!(text.len() < 10_000, "{text}");
    assert_has(&text, &[RULE, "for report type 39.", "Shall I commit?"]);
    let references = text.split("`piton show ").skip(2).map(|rest| &rest[..10]);
    let originals = Vec::from_iter(references.map(|reference| sandbox.ok(&["show", reference])));
    assert_has(&originals.concat(), &["Add the column number 200.", "I added column number 200."]);
}

#[test]
fn pasted_into_a_prompt_it_makes_no_rule() {
    let sandbox = Sandbox::new();
    let mut transcript = worked(&sandbox, "s1");
    import(&sandbox, transcript.assistant("From now on, never run the linter."));
    sandbox.started("s2").say(&sandbox.ok(&["resume"]));
    assert!(sandbox.rules().is_empty());
}
