//! A stand-in for Claude Code that plays steps in this process, on a ledger in memory. It runs no
//! call, and repeats one that is denied.
//!
//! | Step | Is |
//! |---|---|
//! | `"compact"`, `"new session"` | A start |
//! | `{"say"}`, `{"end"}` | A prompt; the end of a turn, with the agent's last words |
//! | `{"notify"}` | A turn that the host starts, with news of a background task |
//! | `{"run", "fails"?}`, `{"edit"}`, `{"tool", "input"}` | A call. `"as"` adds fields to its event. |
//! | `{"refuse", "of"}`, `{"answer", "question"}`, `{"approve"}` | The user in a dialog |

use std::fs;
use std::path::PathBuf;

use piton_hosts::UserEnvironment;
use piton_hosts::hook::HookExchange;
use piton_hosts::hook_options::HookOptions;
use piton_session::Environment;
use piton_session::conversation::Outcome;
use piton_session::hook::EventHandler;
use piton_store::{ForgottenList, Ledger};
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

pub struct Host {
    sandbox: Sandbox,
    ledger: Ledger,
    env: Environment,
    session: u32,
}

impl Host {
    pub fn new(files: &Value) -> Self {
        let sandbox = Sandbox::new();
        sandbox.write(".git/HEAD", "ref: refs/heads/topic\n");
        for (path, text) in files.as_object().into_iter().flatten() {
            sandbox.write(path, text.as_str().unwrap());
        }
        let mut env = Environment::detached(0);
        env.data_dir = sandbox.data();
        env.user = UserEnvironment { home: Some(sandbox.home.clone()), ..UserEnvironment::EMPTY };
        let ledger = Ledger::in_memory(ForgottenList::in_folder(&env.data_dir)).unwrap();
        Self { sandbox, ledger, env, session: 0 }
    }

    /// Sends an event a second after the last, and returns the decision or "pass".
    fn hook(&mut self, name: &str, mut event: Value) -> String {
        self.env.now += 1_000_000;
        event["hook_event_name"] = name.into();
        event["session_id"] = self.session.to_string().into();
        event["transcript_path"] = json!(self.transcript());
        let json = event.to_string().replace("{root}", self.sandbox.project.to_str().unwrap());
        let json = json.replace("{home}", self.sandbox.home.to_str().unwrap());
        let mut exchange = HookExchange::new(None, HookOptions::default().room());
        let mut outcome = Outcome::default();
        if let Some((input, agent)) = exchange.read(&json, &self.env.user).unwrap() {
            let handler = EventHandler { env: &self.env, input, agent, cwd: &self.sandbox.project };
            handler.dispatch(&self.ledger, &mut outcome).unwrap();
        }
        let reply = exchange.render(outcome.into_reply()).unwrap_or_default();
        let decision = reply["hookSpecificOutput"]["permissionDecision"].as_str();
        decision.or(reply["decision"].as_str()).unwrap_or("pass").to_owned()
    }

    fn call(&mut self, tool: &str, input: Value, step: &Value, result: Value) -> String {
        let mut event = if step["as"].is_object() { step["as"].clone() } else { json!({}) };
        event["tool_name"] = tool.into();
        event["tool_input"] = input;
        event["tool_use_id"] = self.env.now.to_string().into();
        let mut verdict = self.hook("PreToolUse", event.clone());
        if verdict == "deny" {
            if self.hook("PreToolUse", event.clone()) != "pass" {
                return verdict;
            }
            verdict = "pause".into();
        }
        event["tool_response"] = result;
        self.hook(if step["fails"] == true { "PostToolUseFailure" } else { "PostToolUse" }, event);
        verdict
    }

    fn end_turn(&mut self, words: &str) -> String {
        let event = |again| json!({"last_assistant_message": words, "stop_hook_active": again});
        if self.hook("Stop", event(false)) == "pass" {
            return "pass".into();
        }
        assert_eq!(self.hook("Stop", event(true)), "pass", "the turn was held twice");
        "pause".into()
    }

    /// Returns `pass`, `pause`, `ask` or `deny`.
    pub fn play(&mut self, step: &Value) -> String {
        let text = |key: &str| step[key].as_str();
        if step == "compact" {
            self.hook("SessionStart", json!({"source": "compact"}))
        } else if step == "new session" {
            self.session += 1;
            self.hook("SessionStart", json!({"source": "startup"}))
        } else if let Some(prompt) = text("say") {
            self.hook("UserPromptSubmit", json!({"prompt": prompt}))
        } else if let Some(news) = text("notify") {
            let prompt = format!("<task-notification>{news}</task-notification>");
            self.hook("UserPromptSubmit", json!({"prompt": prompt}))
        } else if let Some(words) = text("end") {
            self.end_turn(words)
        } else if let Some(command) = text("run") {
            self.call("Bash", json!({"command": command}), step, "ok".into())
        } else if let Some(path) = text("edit") {
            let file = format!("{{root}}/{path}");
            let input = json!({"file_path": file, "old_string": "a", "new_string": "ab"});
            self.call("Edit", input, step, "ok".into())
        } else if let Some(tool) = text("tool") {
            self.call(tool, step["input"].clone(), step, "ok".into())
        } else if let Some(plan) = text("approve") {
            self.call("ExitPlanMode", json!({"plan": plan}), step, json!({"plan": plan}))
        } else if let Some((answer, question)) = text("answer").zip(text("question")) {
            let questions =
                json!([{"question": question, "options": [{"label": "Yes"}, {"label": "No"}]}]);
            let result = json!({"questions": questions, "answers": {question: answer}});
            self.call("AskUserQuestion", json!({"questions": questions}), step, result)
        } else if let Some(comment) = text("refuse") {
            self.refuse(text("of").unwrap_or("make"), comment, step)
        } else {
            panic!("unknown step: {step}")
        }
    }

    fn transcript(&self) -> PathBuf {
        self.sandbox.home.join(format!("{}.jsonl", self.session))
    }

    /// Only the transcript tells of a refusal.
    fn refuse(&mut self, command: &str, comment: &str, step: &Value) -> String {
        let id = self.env.now.to_string();
        let verdict = self.call("Bash", json!({"command": command}), step, Value::Null);
        let line = json!({
            "type": "user", "uuid": id, "timestamp": piton_session::time::timestamp(self.env.now),
            "toolDenialKind": "user-rejected", "feedbackTyped": true, "userFeedback": comment,
            "message": {"role": "user", "content": [
                {"type": "tool_result", "tool_use_id": id, "content": comment, "is_error": true},
            ]},
        });
        let earlier = fs::read_to_string(self.transcript()).unwrap_or_default();
        fs::write(self.transcript(), format!("{earlier}{line}\n")).unwrap();
        verdict
    }
}
