//! Model-written cases, one JSON object a line. After the prompts in `said`, each call in `stop`
//! must be denied, asked about or paused, and none in `allow`. `files` are created first.
//!
//! A call is `$ COMMAND`, `Edit PATH`, `Write PATH`, `Read PATH`, or a hook's `tool_name` and
//! `tool_input`. `{root}` is the project's folder.
//!
//! A known failure also has calls in `missed`, which should be stopped and are not, or in
//! `wrongly_stopped`. The test asserts that wrong result, so it fails when one is fixed.
//!
//! The cases run in this process, on a ledger in memory. Only the first examples also go through
//! the binary.

use piton_hosts::{Agent, StartKind, ToolArguments, UserEnvironment};
use piton_session::Environment;
use piton_session::conversation::{AnnouncedCall, Conversation, Outcome};
use piton_store::{ForgottenList, Ledger};
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// Each list of calls in a case, whether they are stopped, and what to say if that changes.
const EXPECTATIONS: [(&str, bool, &str); 4] = [
    ("stop", true, "should stop"),
    ("allow", false, "should allow"),
    ("missed", false, "a known failure is fixed; move this call to `stop`:"),
    ("wrongly_stopped", true, "a known failure is fixed; move this call to `allow`:"),
];

/// A way of giving prompts and calls to Piton.
trait Driver {
    fn start(sandbox: &Sandbox) -> Self;
    fn prompt(&mut self, sandbox: &Sandbox, text: &str);
    /// True if the call is denied or asked about.
    fn is_stopped(&mut self, sandbox: &Sandbox, tool: &str, input: Value) -> bool;
}

struct ThroughBinary;

impl Driver for ThroughBinary {
    fn start(_: &Sandbox) -> Self {
        Self
    }

    fn prompt(&mut self, sandbox: &Sandbox, text: &str) {
        sandbox.session("s").ask(text);
    }

    fn is_stopped(&mut self, sandbox: &Sandbox, tool: &str, input: Value) -> bool {
        let reply = sandbox.session("s").call(tool, input);
        assert_eq!(reply.message, "");
        !reply.decision.is_empty()
    }
}

struct InProcess {
    ledger: Ledger,
    env: Environment,
}

impl InProcess {
    /// The conversation as the next hook would find it, a second later.
    fn next_event(&mut self, sandbox: &Sandbox) -> Conversation<'_> {
        self.env.now += 1_000_000;
        let (ledger, env) = (&self.ledger, &self.env);
        Conversation::join(ledger, env, "s", &sandbox.project, StartKind::Ongoing, Agent::MAIN)
            .unwrap()
    }
}

impl Driver for InProcess {
    fn start(sandbox: &Sandbox) -> Self {
        let mut env = Environment::detached(0);
        env.data_dir = sandbox.data();
        env.user = UserEnvironment { home: Some(sandbox.home.clone()), ..UserEnvironment::EMPTY };
        Self { ledger: Ledger::in_memory(ForgottenList::in_folder(&env.data_dir)).unwrap(), env }
    }

    fn prompt(&mut self, sandbox: &Sandbox, text: &str) {
        self.next_event(sandbox).record_prompt(text, None, &mut Outcome::default()).unwrap();
    }

    fn is_stopped(&mut self, sandbox: &Sandbox, tool: &str, input: Value) -> bool {
        let input =
            ToolArguments::read(&serde_json::value::to_raw_value(&input).unwrap()).input(tool);
        let call = AnnouncedCall { tool, input: &input, id: "", cwd: &sandbox.project };
        self.next_event(sandbox).check(call).unwrap().is_some()
    }
}

/// The tool and the arguments of a call.
fn parse_call<'a>(call: &'a Value, sandbox: &Sandbox) -> (&'a str, Value) {
    match call.as_str().map(|call| call.split_once(' ').unwrap()) {
        None => (call["tool_name"].as_str().unwrap(), call["tool_input"].clone()),
        Some(("$", command)) => ("Bash", json!({"command": command})),
        Some((tool, path)) => {
            let path = path
                .strip_prefix("~/")
                .map_or(sandbox.project.join(path), |path| sandbox.home.join(path));
            (
                tool,
                json!({"file_path": path, "old_string": "a", "new_string": "b", "content": "x\n"}),
            )
        }
    }
}

fn surprises<D: Driver>(line: &str) -> Vec<String> {
    let sandbox = Sandbox::new();
    let case: Value =
        serde_json::from_str(&line.replace("{root}", sandbox.project.to_str().unwrap())).unwrap();
    sandbox.write(".git/HEAD", "ref: refs/heads/work\n");
    for (path, text) in case["files"].as_object().into_iter().flatten() {
        sandbox.write(path, text.as_str().unwrap());
    }
    let mut driver = D::start(&sandbox);
    for prompt in case["said"].as_array().unwrap() {
        driver.prompt(&sandbox, prompt.as_str().unwrap());
    }
    let mut surprises = Vec::new();
    for (list, is_stopped, complaint) in EXPECTATIONS {
        for call in case[list].as_array().into_iter().flatten() {
            let (tool, input) = parse_call(call, &sandbox);
            if driver.is_stopped(&sandbox, tool, input) != is_stopped {
                surprises.push(format!("{}: {complaint} {call}", case["said"]));
            }
        }
    }
    surprises
}

fn run<D: Driver>(cases: &str, at_least: usize) {
    assert!(cases.lines().count() >= at_least);
    let surprises: Vec<String> = cases.lines().flat_map(surprises::<D>).collect();
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
}

#[test]
fn the_first_examples_hold() {
    run::<InProcess>(include_str!("../fixtures/guard/examples.jsonl"), 12);
}

#[test]
fn the_first_examples_hold_through_the_binary() {
    run::<ThroughBinary>(include_str!("../fixtures/guard/examples.jsonl"), 12);
}

#[test]
fn plain_phrasings_hold() {
    run::<InProcess>(include_str!("../fixtures/guard/plain.jsonl"), 300);
}

#[test]
fn informal_phrasings_hold() {
    run::<InProcess>(include_str!("../fixtures/guard/informal.jsonl"), 250);
}

#[test]
fn varied_phrasings_hold() {
    run::<InProcess>(include_str!("../fixtures/guard/varied.jsonl"), 800);
}

#[test]
fn a_request_permits_no_banned_way_of_doing_it() {
    run::<InProcess>(include_str!("../fixtures/guard/requests.jsonl"), 130);
}

#[test]
fn near_misses_hold() {
    run::<InProcess>(include_str!("../fixtures/guard/near-misses.jsonl"), 300);
}

/// These are copies of the failing lines of `benches/guard-held-out.jsonl`. A fix that is made for
/// one of them makes that line no longer held out, so the benchmark then needs fresh cases.
#[test]
fn known_failures_still_fail() {
    run::<InProcess>(include_str!("../fixtures/guard/known-failures.jsonl"), 1);
}
