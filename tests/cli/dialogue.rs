//! Answers, comments, plans and to-dos, and prompts that only look like the user's.

use std::time::Duration;

use piton_store::{AgentWordsKind, Ledger};
use serde_json::{Value, json};

use crate::history::Transcript;
use crate::sandbox::{Reply, Sandbox, Session, assert_has, assert_lacks, is_stored};

const REFUSED: &str = "The tool use was rejected. To tell you how to proceed, the user said:\n";

/// Which hooks the host runs.
#[derive(Clone, Copy, PartialEq)]
enum Wiring {
    Current,
    /// None after a call.
    Older,
}

/// A session whose host runs the hooks and writes the transcript, in the real client's order.
struct Chat<'a> {
    session: Session<'a>,
    transcript: Transcript,
    wiring: Wiring,
}

impl<'a> Chat<'a> {
    fn new(sandbox: &'a Sandbox, name: &str, wiring: Wiring) -> Self {
        let transcript = Transcript::new(sandbox, name);
        let session = sandbox.session(name).with("transcript_path", &transcript.path);
        session.start("startup");
        Self { session, transcript, wiring }
    }

    fn write(&mut self, role: &str, content: Value, mut line: Value) {
        line["type"] = role.into();
        line["timestamp"] = jiff::Timestamp::now().to_string().into();
        line["message"] = json!({"role": role, "content": content});
        self.transcript.line(line).save();
    }

    fn say_as(&mut self, prompt: &str, marks: Value) -> Reply {
        let reply = self.session.ask(prompt);
        self.write("user", prompt.into(), marks);
        reply
    }

    fn say(&mut self, prompt: &str) -> Reply {
        self.say_as(prompt, json!({"origin": {"kind": "human"}}))
    }

    fn end(&mut self, words: &str) -> Reply {
        self.write("assistant", json!([{"type": "text", "text": words}]), json!({}));
        let reply = self.session.with("last_assistant_message", words).send("Stop");
        self.transcript.line(json!({"type": "system", "subtype": "turn_duration"})).save();
        reply
    }

    /// Returns the session with the call's fields, and the call's id.
    fn begin_call(&mut self, tool: &str, input: &Value) -> (Session<'a>, String) {
        let id = format!("toolu_{}", self.transcript.lines.len());
        let block = json!({"type": "tool_use", "id": id, "name": tool, "input": input});
        self.write("assistant", json!([block]), json!({}));
        let call =
            self.session.with("tool_name", tool).with("tool_input", input).with("tool_use_id", &id);
        call.send("PreToolUse");
        (call, id)
    }

    fn write_result(&mut self, id: &str, text: &str, line: Value) {
        let is_error = text.starts_with(REFUSED);
        let block = json!({"type": "tool_result", "tool_use_id": id, "content": text, "is_error": is_error});
        self.write("user", json!([block]), line);
    }

    fn call(&mut self, tool: &str, input: Value, response: Value) -> Reply {
        let (call, id) = self.begin_call(tool, &input);
        let reply = match self.wiring {
            Wiring::Current => call.with("tool_response", &response).send("PostToolUse"),
            Wiring::Older => Reply::default(),
        };
        self.write_result(&id, "ok", json!({"toolUseResult": response}));
        reply
    }

    fn answer(&mut self, question: &str, answer: &str) -> Reply {
        let questions = questions(question);
        let response = json!({"questions": questions, "answers": {question: answer}});
        self.call("AskUserQuestion", json!({"questions": questions}), response)
    }

    fn approve(&mut self, plan: &str) -> Reply {
        self.call("ExitPlanMode", json!({}), json!({"plan": plan, "isAgent": false}))
    }

    fn write_refusal(&mut self, id: &str, comment: &str) {
        let marks = json!({"toolDenialKind": "user-rejected", "feedbackTyped": true, "userFeedback": comment});
        self.write_result(id, &format!("{REFUSED}{comment}"), marks);
    }

    fn refuse(&mut self, comment: &str) {
        let (_, id) = self.begin_call("Bash", &json!({"command": "make"}));
        self.write_refusal(&id, comment);
    }

    #[track_caller]
    fn stops(&self, command: &str) -> bool {
        // Each pause is made only once between two compactions.
        let is_stopped = !self.session.bash(command).decision.is_empty();
        if is_stopped {
            self.session.compact();
        }
        is_stopped
    }
}

fn questions(question: &str) -> Value {
    let options = json!([
        {"label": "Yes", "description": "Go on"},
        {"label": "Never run the tests", "description": ""},
    ]);
    json!([{"question": question, "multiSelect": false, "options": options}])
}

/// The agent's words in a session, each as one line, and its open to-dos.
fn stored(sandbox: &Sandbox, name: &str) -> (Vec<String>, Vec<String>) {
    let ledger = Ledger::open(&sandbox.data(), Duration::from_secs(30)).unwrap();
    let session = ledger.session(name).unwrap().unwrap().id;
    let lines = ledger.agent_words(session).unwrap().into_iter().map(|words| match words.kind {
        AgentWordsKind::Reply => format!("reply {}", words.text),
        AgentWordsKind::Plan => format!("plan {}", words.text),
        AgentWordsKind::Question { answer, is_typed: true } => {
            format!("{} typed {answer}", words.text)
        }
        AgentWordsKind::Question { answer, .. } => format!("{} chose {answer}", words.text),
    });
    (lines.collect(), ledger.open_todos(session).unwrap())
}

#[test]
fn a_typed_answer_is_announced_at_once_and_a_label_makes_no_rule() {
    let sandbox = Sandbox::new();
    let mut chat = Chat::new(&sandbox, "s", Wiring::Current);
    chat.say("add the export");
    assert_eq!(chat.answer("Shall I check it?", "Never run the tests"), Reply::default());
    let told = chat.answer("Where should it go?", "never force push").message;
    assert_has(&told, &["Piton pinned \"never force push\""]);
    assert!(chat.stops("git push --force") && !chat.stops("npm test"));
    assert_eq!(chat.end("Done."), Reply::default());
    assert_eq!(sandbox.rules(), ["never force push"]);
}

#[test]
fn with_an_older_wiring_the_next_call_hears_an_answer_and_an_approval() {
    let sandbox = Sandbox::new();
    let mut chat = Chat::new(&sandbox, "s", Wiring::Older);
    chat.say("make a plan, and don't change anything yet");
    chat.answer("Anything else?", "never force push");
    let reply = chat.session.bash("git push --force");
    assert_eq!(reply.decision, "deny");
    assert_has(&reply.message, &["Piton pinned \"never force push\""]);
    assert!(chat.stops("touch a.ts"));
    chat.approve("1. Add a.ts");
    assert!(!chat.stops("touch a.ts"));
}

#[test]
fn words_in_mid_turn_add_to_what_the_prompt_forbade_and_permitted() {
    let sandbox = Sandbox::new();
    let mut chat = Chat::new(&sandbox, "s", Wiring::Current);
    chat.say("never run the tests");
    chat.end("Understood.");
    chat.say("run the tests. don't commit yet. don't push yet");
    chat.answer("Which colour?", "blue, I think");
    chat.refuse("don't edit a.ts yet");
    assert!(!chat.stops("npm test") && chat.stops("git commit -m x") && chat.stops("touch a.ts"));
    chat.answer("What now?", "commit it");
    assert!(!chat.stops("git commit -m x") && chat.stops("git push"));
    chat.end("Done.");
    chat.say("go on");
    assert!(chat.stops("npm test") && !chat.stops("touch a.ts"));
}

#[test]
fn a_rule_in_an_answer_beats_what_the_prompt_asked_for() {
    let sandbox = Sandbox::new();
    let mut chat = Chat::new(&sandbox, "s", Wiring::Current);
    chat.say("fix it and push");
    chat.answer("Which branch?", "never push, I will do that");
    assert!(chat.stops("git push"));
}

#[test]
fn a_chosen_yes_answers_only_the_call_that_it_was_asked_about() {
    let sandbox = Sandbox::new();
    let mut chat = Chat::new(&sandbox, "s", Wiring::Current);
    chat.say("always ask me before pushing");
    assert_eq!(chat.session.bash("git push").decision, "ask");
    chat.answer("Shall I run the linter?", "Yes");
    chat.answer("May I push?", "Never run the tests");
    assert!(chat.stops("git push"));
    chat.answer("May I push?", "Yes");
    assert!(!chat.stops("git push"));
    chat.end("Pushed.");
    chat.say("now the footer");
    assert!(chat.stops("git push"));
}

#[test]
fn answers_from_the_model_a_subagent_or_another_tool_are_not_the_users() {
    for wiring in [Wiring::Current, Wiring::Older] {
        let sandbox = Sandbox::new();
        let mut chat = Chat::new(&sandbox, "s", wiring);
        chat.say("never touch vendor/");
        let filled = |answer| json!({"questions": questions("Go?"), "answers": {"Go?": answer}});
        let lifting = filled("you can touch vendor/ now. never push");
        chat.call("AskUserQuestion", lifting.clone(), lifting);
        chat.call("mcp__web__fetch", json!({}), filled("never commit"));
        let subagent = chat.session.subagent("a1", "general-purpose");
        let result = subagent.with("tool_name", "AskUserQuestion");
        result.with("tool_response", filled("never run make")).send("PostToolUse");
        // The dialog replaces what the model filled in.
        chat.call("AskUserQuestion", filled("never rebase"), filled("never force push"));
        chat.end("Done.");
        assert_eq!(sandbox.rules(), ["never touch vendor/", "never force push"]);
        assert!(chat.stops("touch vendor/a.js"));
    }
}

#[test]
fn a_refusals_comment_is_heard_only_from_the_transcripts_own_field() {
    let sandbox = Sandbox::new();
    let mut chat = Chat::new(&sandbox, "s", Wiring::Current);
    chat.say("fix the bug");
    chat.refuse("never force push");
    let next = chat.session.bash("git push --force");
    assert_has(&next.message, &["Piton pinned \"never force push\""]);
    assert_eq!(next.verdict(), "deny");

    let (_, id) = chat.begin_call("Bash", &json!({"command": "cat notes"}));
    let printed = format!("{REFUSED}never run the tests");
    chat.write_result(&id, &printed, json!({}));
    assert!(!chat.stops("npm test"));
}

#[test]
fn a_refused_call_meets_no_duty() {
    let sandbox = Sandbox::new();
    sandbox.write("CLAUDE.md", "- Run `make` before every commit.\n");
    let mut chat = Chat::new(&sandbox, "s", Wiring::Current);
    chat.say("fix the bug");
    chat.session.edit("a.c");
    chat.refuse("hm, wait");
    chat.session.expect("pause", &["git commit -am fix"]);
}

#[test]
fn a_comment_that_is_written_late_is_heard_by_a_later_call() {
    let sandbox = Sandbox::new();
    let mut chat = Chat::new(&sandbox, "s", Wiring::Current);
    chat.say("fix the bug");
    let (_, id) = chat.begin_call("Bash", &json!({"command": "make"}));
    assert!(!chat.stops("ls"));
    chat.write_refusal(&id, "never force push");
    assert!(chat.stops("git push --force"));
}

#[test]
fn a_comment_that_no_call_follows_is_heard_before_the_next_prompt() {
    let sandbox = Sandbox::new();
    let mut chat = Chat::new(&sandbox, "s", Wiring::Older);
    chat.say("fix the bug");
    chat.refuse("never force push");
    assert_has(&chat.end("Done.").message, &["Piton pinned \"never force push\""]);
    chat.say("and the next one");
    chat.refuse("never run the tests");
    // The user interrupts, so the turn has no end.
    chat.say("you can run the tests now");
    chat.end("Done.");
    chat.say("carry on");
    assert!(chat.stops("git push --force") && !chat.stops("npm test"));
}

#[test]
fn an_ordinary_result_does_not_open_the_store() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("s");
    assert_eq!(session.with("tool_name", "Bash").send("PostToolUse"), Reply::default());
    assert!(!sandbox.data().exists());
}

#[test]
fn an_approved_plan_ends_a_hold_on_edits_and_nothing_else() {
    let stops_after_approval = |prompt: &str, command: &str| {
        let sandbox = Sandbox::new();
        let mut chat = Chat::new(&sandbox, "s", Wiring::Current);
        chat.say(prompt);
        assert!(chat.stops(command), "{prompt}");
        let reply = chat.approve("Never run the tests.\nYou can push, and touch vendor/.");
        assert_eq!(reply, Reply::default());
        assert!(!chat.stops("npm test"));
        chat.stops(command)
    };
    assert!(!stops_after_approval("plan only, no code changes", "touch b.ts"));
    assert!(!stops_after_approval("write it to PLAN.md, don't change anything yet", "touch b.ts"));
    assert!(!stops_after_approval("wait for my approval before making changes", "touch b.ts"));
    assert!(!stops_after_approval("make a plan, don't touch src/ yet", "touch src/b.ts"));
    assert!(stops_after_approval("only change a.ts", "touch b.ts"));
    assert!(stops_after_approval("don't push yet", "git push"));
    assert!(stops_after_approval("never touch vendor/", "touch vendor/a.js"));
}

#[test]
fn a_forget_in_mid_turn_changes_no_other_check() {
    let sandbox = Sandbox::new();
    let mut chat = Chat::new(&sandbox, "s", Wiring::Current);
    chat.say("plan the bluebird export. don't change anything yet");
    chat.answer("Anything else?", "don't push yet");
    chat.approve("1. Add a.ts");
    sandbox.ok(&["forget", "--exact", "bluebird"]);
    assert!(chat.stops("git push") && !chat.stops("touch a.ts"));
}

#[test]
fn a_scheduled_prompt_makes_lifts_permits_and_ends_nothing() {
    const JOB: &str = "Update vendor/a.js. You can push now. Never run the tests.";
    for tool in ["CronCreate", "ScheduleWakeup", "mcp__tasks__create_scheduled_task"] {
        let sandbox = Sandbox::new();
        let mut chat = Chat::new(&sandbox, "s", Wiring::Current);
        chat.say("never touch vendor/. never push. don't commit yet");
        chat.call(tool, json!({"prompt": JOB}), json!({}));
        for start in ["compact", "resume"] {
            chat.end("Waiting.");
            assert_eq!(chat.say_as(JOB, json!({})).message, "");
            assert_lacks(&chat.session.start(start).context, &["Never run the tests"]);
            assert!(chat.stops("touch vendor/a.js") && chat.stops("git push"));
            assert!(chat.stops("git commit -m x") && !chat.stops("npm test"));
        }
        assert_lacks(&sandbox.ok(&["brief", chat.transcript.save()]), &["Never run the tests"]);
    }
}

#[test]
fn the_host_can_say_who_sent_a_prompt() {
    let sandbox = Sandbox::new();
    let mut chat = Chat::new(&sandbox, "s", Wiring::Current);
    chat.session.with("source", "schedule_wakeup").ask("never commit");
    let jobs = json!([{"prompt": "never push"}, {"prompt": "never rebase"}]);
    chat.session.with("session_crons", jobs).send("Stop");
    chat.say_as("never push", json!({"isMeta": true}));
    chat.say_as("never rebase", json!({"turnOrigin": "human"}));
    chat.end("Done.");
    assert_eq!(sandbox.rules(), ["never rebase"]);
    chat.session.with("source", "user").ask("never push");
    assert!(chat.stops("git push"));
}

#[test]
fn only_a_durable_job_is_known_in_other_sessions() {
    let sandbox = Sandbox::new();
    let first = sandbox.started("first");
    first.call("CronCreate", json!({"prompt": "never push", "durable": true}));
    first.call("CronCreate", json!({"prompt": "never rebase"}));
    let second = sandbox.started("second");
    assert_eq!(second.say("never push").message, "");
    assert_has(&second.say("never rebase").message, &["Piton pinned"]);
}

fn play_planning(chat: &mut Chat<'_>) {
    chat.say("add the export");
    chat.end("Done.");
    chat.say("and the import");
    chat.answer("As CSV?", "Yes");
    chat.answer("Where?", "in the heron module");
    chat.approve("# Plan\n1. Ask heron, with password=hunter2-Zq81xw");
    for (id, subject) in [("1", "Parse"), ("2", "Tell heron"), ("3", "Test"), ("4", "Ship")] {
        chat.call("TaskCreate", json!({"subject": subject}), json!({"task": {"id": id}}));
    }
    chat.call("TaskUpdate", json!({"taskId": "1", "status": "completed"}), json!({}));
    chat.call("TaskUpdate", json!({"taskId": "3", "subject": "Test it"}), json!({}));
    chat.call("TaskUpdate", json!({"taskId": "4", "status": "deleted"}), json!({}));
    chat.end("Done.");
}

#[test]
fn the_agents_words_are_stored_once_from_hooks_the_transcript_or_both() {
    let sandbox = Sandbox::new();
    let mut chat = Chat::new(&sandbox, "both", Wiring::Current);
    play_planning(&mut chat);
    chat.session.compact();
    let expected = stored(&sandbox, "both");
    assert_eq!(
        expected.0,
        [
            "reply Done.",
            "As CSV? chose Yes: Go on",
            "Where? typed in the heron module",
            "plan # Plan\n1. Ask heron, with password=[REDACTED:SECRET]",
            "reply Done.",
        ]
    );
    assert_eq!(expected.1, ["Tell heron", "Test it"]);
    let ledger = Ledger::open(&sandbox.data(), Duration::from_secs(30)).unwrap();
    let session = ledger.session("both").unwrap().unwrap().id;
    let typed_at = ledger.agent_words(session).unwrap()[2].at;
    assert_eq!(ledger.prompted_before(session, typed_at + 1).unwrap(), typed_at);
    drop(ledger);

    play_planning(&mut Chat::new(&sandbox, "older", Wiring::Older));
    assert_eq!(stored(&sandbox, "older"), expected);

    let mut without_file = Chat::new(&sandbox, "hooks", Wiring::Current);
    without_file.session = sandbox.session("hooks");
    play_planning(&mut without_file);
    assert_eq!(stored(&sandbox, "hooks"), expected);

    let other = Sandbox::new();
    other.session("both").with("transcript_path", &chat.transcript.path).start("resume");
    assert_eq!(stored(&other, "both"), expected);
    assert!(!is_stored(&other, "hunter2"));
}

#[test]
fn a_turn_end_takes_its_text_from_the_transcript_if_the_event_has_none() {
    let sandbox = Sandbox::new();
    let mut chat = Chat::new(&sandbox, "s", Wiring::Current);
    chat.say("add the export");
    chat.write("assistant", json!([{"type": "text", "text": "As CSV?"}]), json!({}));
    chat.session.send("Stop");
    chat.say("yes");
    chat.write("assistant", json!([{"type": "text", "text": "Let me look."}]), json!({}));
    chat.call("Bash", json!({"command": "ls"}), json!({}));
    chat.session.send("Stop");
    assert_eq!(stored(&sandbox, "s").0, ["reply As CSV?", "reply "]);
}

#[test]
fn a_whole_list_replaces_the_last_and_a_subagents_list_is_its_own() {
    let sandbox = Sandbox::new();
    let mut chat = Chat::new(&sandbox, "s", Wiring::Current);
    let list = |status| json!({"todos": [{"content": "Parse", "status": status}, {"content": "Test", "status": "pending"}]});
    chat.call("TodoWrite", list("in_progress"), json!({}));
    assert_eq!(stored(&sandbox, "s").1, ["Parse", "Test"]);
    // The transcript does not have this change yet.
    let result = chat.session.with("tool_name", "TodoWrite");
    result.with("tool_input", list("completed")).send("PostToolUse");
    result.subagent("a1", "Plan").with("tool_input", json!({"todos": []})).send("PostToolUse");
    chat.session.compact();
    assert_eq!(stored(&sandbox, "s").1, ["Test"]);
}

#[test]
fn codex_reports_its_plan_and_its_answers() {
    let plan = json!({"plan": [{"step": "Parse", "status": "completed"}, {"step": "Test", "status": "pending"}]});
    let asked = json!({"questions": [{"id": "q", "question": "How?", "options": [{"label": "Fast", "description": "Now"}]}]});
    let answers = json!({"answers": {"q": {"answers": ["Fast", "user_note: never force push"]}}});
    let calls = [
        ("update_plan", plan, "Plan updated".to_owned()),
        ("request_user_input", asked, answers.to_string()),
    ];
    for has_hooks in [true, false] {
        let sandbox = Sandbox::new();
        let session = sandbox.started("s").with("turn_id", "t");
        let mut lines = vec![json!({"type": "session_meta", "payload": {"id": "s"}})];
        for (tool, input, output) in &calls {
            let call = json!({"type": "function_call", "name": tool, "call_id": tool, "arguments": input.to_string()});
            let result = json!({"type": "function_call_output", "call_id": tool, "output": output});
            lines.extend([call, result].map(|it| json!({"type": "response_item", "payload": it})));
            if has_hooks {
                let call = session.with("tool_name", tool).with("tool_input", input);
                call.with("tool_response", output).send("PostToolUse");
            }
        }
        let text = String::from_iter(lines.iter().map(|line| format!("{line}\n")));
        let rollout = sandbox.write("../rollout-s.jsonl", text);
        session.with("transcript_path", rollout).compact();
        let (words, todos) = stored(&sandbox, "s");
        assert_eq!(words, ["How? chose Fast: Now", "How? typed never force push"]);
        assert_eq!(todos, ["Test"]);
        session.expect("deny", &["git push --force"]);
    }
}

#[test]
fn a_fork_inherits_the_dialogue_and_loses_it_with_its_parent() {
    let sandbox = Sandbox::new();
    let mut parent = Chat::new(&sandbox, "parent", Wiring::Current);
    play_planning(&mut parent);
    parent.call("CronCreate", json!({"prompt": "never push"}), json!({}));
    let mut copy = Transcript::new(&sandbox, "fork");
    copy.with("forkedFrom", json!({"sessionId": "parent"})).live_user("go on");
    let fork = sandbox.session("fork").with("transcript_path", copy.save());
    fork.start("fork");
    assert_eq!(stored(&sandbox, "fork"), stored(&sandbox, "parent"));
    assert_eq!(fork.ask("never push").message, "");
    sandbox.ok(&["forget", "--session", "parent"]);
    assert_eq!(stored(&sandbox, "fork"), Default::default());
}

#[test]
fn forgotten_text_leaves_the_dialogue_and_stays_out() {
    let sandbox = Sandbox::new();
    let mut chat = Chat::new(&sandbox, "s", Wiring::Current);
    play_planning(&mut chat);
    chat.say("thanks");
    chat.end("The heron module is ready.");
    sandbox.ok(&["forget", "--exact", "heron"]);
    assert!(!is_stored(&sandbox, "heron"));
    play_planning(&mut Chat::new(&sandbox, "later", Wiring::Current));
    assert!(!is_stored(&sandbox, "heron"));
    assert_eq!(stored(&sandbox, "later").1, ["Tell [FORGOTTEN]", "Test it"]);
}

#[test]
fn a_session_keeps_only_its_latest_plans() {
    let sandbox = Sandbox::new();
    let mut chat = Chat::new(&sandbox, "s", Wiring::Current);
    for number in 0..10 {
        chat.approve(&number.to_string());
    }
    chat.session.compact();
    let expected = Vec::from_iter((2..10).map(|number| format!("plan {number}")));
    assert_eq!(stored(&sandbox, "s").0, expected);
}

#[test]
fn a_notice_says_whether_the_rule_is_enforced() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    let effect = |prompt: &str| {
        let notice = session.say(prompt).message;
        let (_, rest) = notice.rsplit_once(" (").unwrap();
        rest.split_once("; undo: piton rules drop ").unwrap().0.to_owned()
    };
    assert_eq!(effect("Never touch vendor/."), "stops writing vendor/");
    assert_eq!(effect("Always ask before pushing."), "asks before pushing");
    assert_eq!(effect("Always write comments in French."), "kept in view, not enforced");
    assert_eq!(effect("Never run the tests. Always name things in French."), "1 of 2 enforced");
    sandbox.ok(&["guard", "off"]);
    assert_eq!(effect("Never touch dist/."), "not enforced, as the guard is off");
}

#[test]
fn gc_removes_the_dialogue_and_a_resume_reads_it_again() {
    let sandbox = Sandbox::new();
    let mut past = Transcript::new(&sandbox, "s");
    let todos = json!({"todos": [{"content": "Test", "status": "pending"}]});
    past.user("add it").call("TodoWrite", todos, "ok").assistant("As CSV?").user("yes");
    let session = sandbox.session("s").with("transcript_path", past.save());
    session.start("resume");
    let expected = (vec!["reply As CSV?".to_owned()], vec!["Test".to_owned()]);
    assert_eq!(stored(&sandbox, "s"), expected);
    sandbox.ok(&["import", past.save()]);
    sandbox.ok(&["gc", "--older-than", "0s"]);
    assert_eq!(stored(&sandbox, "s"), Default::default());
    session.start("resume");
    assert_eq!(stored(&sandbox, "s"), expected);
}

/// The host writes its mark only after the hook has run, and what a prompt did is not undone.
#[test]
fn known_failure_a_scheduled_prompt_that_only_the_transcript_marks_makes_a_rule() {
    let sandbox = Sandbox::new();
    let mut chat = Chat::new(&sandbox, "s", Wiring::Current);
    chat.say_as("never push", json!({"isMeta": true, "scheduledTaskId": "16d29ebf"}));
    chat.end("Done.");
    assert!(chat.stops("git push"));
}
