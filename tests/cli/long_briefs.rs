//! Briefs that are longer than a host passes on from one hook.

use std::fs;

use serde_json::Value;

use crate::sandbox::{
    PITON, Reply, Sandbox, Session, assert_has, assert_lacks, is_stored, numbered_rules, reply_of,
    spawn,
};

const LOCAL: &str = ".claude/settings.local.json";
const CODEX_HOOKS: &str = "../home/.codex/hooks.json";
/// With [`numbered_rules`], about 40,000 characters.
const RULES: usize = 600;

fn with_rules(count: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("../rules.md", numbered_rules(count));
    sandbox.ok(&["rules", "import", "../rules.md"]);
    sandbox
}

fn commands(sandbox: &Sandbox, file: &str, event: &str) -> Vec<String> {
    let settings: Value = serde_json::from_str(&sandbox.read(file)).unwrap();
    let hooks = settings["hooks"][event][0]["hooks"].as_array().unwrap();
    hooks.iter().map(|hook| hook["command"].as_str().unwrap().to_owned()).collect()
}

fn start(sandbox: &Sandbox, command: &str, event: &[u8]) -> std::process::Child {
    spawn(sandbox.command("/bin/sh").args(["-c", command]), event)
}

/// Runs all hooks of each event at once, as Claude Code does. Returns what each event adds up to.
fn run_wired<const N: usize>(
    sandbox: &Sandbox,
    name: &str,
    events: [&Session<'_>; N],
) -> [Reply; N] {
    let commands = commands(sandbox, LOCAL, name);
    let running = events.map(|session| {
        let event = session.event(name);
        let hooks = commands.iter().rev().map(|command| start(sandbox, command, &event));
        (Vec::from_iter(hooks), event)
    });
    running.map(|(hooks, event)| {
        let mut sum = Reply::default();
        for reply in hooks.into_iter().map(|hook| reply_of(hook, &event)) {
            sum.context += &reply.context;
            sum.message += &reply.message;
        }
        sum
    })
}

fn start_wired(sandbox: &Sandbox, session: &str, source: &str) -> Reply {
    let [reply] =
        run_wired(sandbox, "SessionStart", [&sandbox.session(session).with("source", source)]);
    reply
}

#[track_caller]
fn assert_each_rule_once(text: &str, count: usize) {
    for rule in numbered_rules(count).lines() {
        assert_eq!(text.matches(rule).count(), 1, "{rule}");
    }
}

/// Wires Claude Code as the first release did.
fn wire_one_hook(sandbox: &Sandbox, file: &str) {
    let group =
        serde_json::json!([{"hooks": [{"type": "command", "command": format!("{PITON} hook")}]}]);
    let events = [
        "SessionStart", "UserPromptSubmit", "PreToolUse", "SubagentStart", "Stop",
        "InstructionsLoaded",
    ];
    let hooks = Value::from_iter(events.map(|event| (event, group.clone())));
    sandbox.write(file, serde_json::json!({"model": "opus", "hooks": hooks}).to_string());
}

#[test]
fn every_rule_arrives_once_at_every_start_and_in_parallel_subagents() {
    let sandbox = with_rules(RULES);
    sandbox.ok(&["init"]);
    for source in ["startup", "compact", "compact", "resume"] {
        let reply = start_wired(&sandbox, "s", source);
        assert_each_rule_once(&reply.context, RULES);
        assert_eq!(reply.message, "");
    }
    let [one, other] = ["a", "b"].map(|id| sandbox.session("s").subagent(id, "Explore"));
    for reply in run_wired(&sandbox, "SubagentStart", [&one, &other]) {
        assert_each_rule_once(&reply.context, RULES);
    }
    assert_eq!(sandbox.session("s").ask("Why is service 7 slow?").context, "");
    assert_each_rule_once(&sandbox.ok(&["brief"]), RULES);
    assert_lacks(&sandbox.ok(&["doctor"]), &["no room"]);
    assert_eq!(fs::read_dir(sandbox.data().join("parts")).unwrap().count(), 0);
}

#[test]
fn a_short_brief_and_its_notices_come_once_without_a_word_of_parts() {
    let sandbox = with_rules(3);
    sandbox.ok(&["init"]);
    sandbox.write("../home/.config/piton/config.toml", "[brief]\nrules-max-chars = 12");
    let reply = start_wired(&sandbox, "s", "startup");
    assert_eq!(reply, sandbox.session("t").start("startup"));
    assert_has(&reply.message, &["rules-max-chars must be a number from 1000"]);
}

#[test]
fn a_hook_that_never_runs_costs_nothing_and_forget_reaches_its_part() {
    let sandbox = with_rules(300);
    sandbox.ok(&["init"]);
    let commands = commands(&sandbox, LOCAL, "SessionStart");
    let event = sandbox.session("s").with("source", "compact").event("SessionStart");
    let context_of = |command: &String| reply_of(start(&sandbox, command, &event), &event).context;
    for _ in 0..2 {
        assert_each_rule_once(&String::from_iter(commands[1..].iter().map(context_of)), 300);
    }
    sandbox.ok(&["forget", "--exact", "service 299 from"]);
    assert!(!is_stored(&sandbox, "service 299 from"));
}

#[test]
fn all_parts_and_one_warning_come_while_the_store_is_at_fault() {
    let sandbox = with_rules(300);
    sandbox.ok(&["init"]);
    let lock = rusqlite::Connection::open(sandbox.ledger()).unwrap();
    lock.execute_batch("BEGIN IMMEDIATE").unwrap();
    for is_queue_blocked in [false, true] {
        if is_queue_blocked {
            fs::remove_dir(sandbox.data().join("parts")).unwrap();
            fs::write(sandbox.data().join("parts"), "").unwrap();
        }
        let reply = start_wired(&sandbox, "s", "compact");
        assert_each_rule_once(&reply.context, 300);
        assert_eq!(reply.message.matches("Rules still hold").count(), 1, "{}", reply.message);
    }
}

#[test]
fn rule_files_come_whole_without_a_ledger_or_room_on_the_disk() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/constraints.md", numbered_rules(300));
    sandbox.ok(&["init"]);
    sandbox.write("../home/data/ledger.db", "not a database");
    let reply = start_wired(&sandbox, "s", "compact");
    assert_each_rule_once(&reply.context, 300);
    assert_eq!(reply.message.matches("damaged").count(), 1, "{}", reply.message);

    // With no blocks nothing can be written, and with one block all but the parts.
    let settings = sandbox.read(LOCAL);
    for blocks in [0, 1] {
        sandbox.write(LOCAL, settings.replace(PITON, &format!("ulimit -f {blocks}; {PITON}")));
        let reply = start_wired(&sandbox, "s", "compact");
        assert_each_rule_once(&reply.context, 300);
        assert_eq!(reply.message.matches("damaged").count(), 1, "{}", reply.message);
    }
}

#[test]
fn the_setting_decides_how_many_hooks_are_wired() {
    let sandbox = with_rules(1000);
    sandbox.ok(&["init"]);
    let by_default = sandbox.read(LOCAL);
    assert_has(&start_wired(&sandbox, "s", "startup").message, &["`piton rules list`"]);

    let settings =
        sandbox.write("../home/.config/piton/config.toml", "brief.rules-max-chars = 80000");
    assert_has(&sandbox.ok(&["doctor"]), &["not wired for briefs with 80,000 characters"]);
    sandbox.ok(&["init"]);
    assert_each_rule_once(&start_wired(&sandbox, "s", "compact").context, 1000);

    fs::remove_file(settings).unwrap();
    sandbox.ok(&["init"]);
    assert_eq!(sandbox.read(LOCAL), by_default);
}

#[test]
fn an_older_wiring_works_with_one_part_and_is_mentioned_once() {
    let sandbox = with_rules(300);
    assert_eq!(sandbox.session("bare").start("startup").message.matches("piton init").count(), 0);
    wire_one_hook(&sandbox, LOCAL);
    let reply = start_wired(&sandbox, "s", "startup");
    assert_has(&reply.message, &[LOCAL, "older version", "run `piton init` again"]);
    assert_eq!(sandbox.json(&["brief"])[0]["text"], reply.context);
    assert_lacks(&start_wired(&sandbox, "t", "startup").message, &["piton init"]);
    assert_has(&sandbox.ok(&["doctor"]), &["not wired for briefs with 40,000", "0 problems"]);

    sandbox.ok(&["init"]);
    assert_each_rule_once(&start_wired(&sandbox, "s", "compact").context, 300);
    sandbox.session("s").expect("ask", &[&format!("rm {LOCAL}")]);
    sandbox.ok(&["uninstall"]);
    assert_eq!(sandbox.read(LOCAL), r#"{"model":"opus"}"#);
}

#[test]
fn init_warns_of_an_older_wiring_that_would_also_run() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["init", "--user"]);
    assert_eq!(sandbox.run(&["init"]).stderr, b"");
    let users = "../home/.claude/settings.json";
    sandbox.write(users, sandbox.read(users).replace(" --part 1/6", ""));
    let warning = String::from_utf8(sandbox.run(&["init"]).stderr).unwrap();
    assert_has(&warning, &["briefs come twice", "piton init --user"]);
}

#[test]
fn the_plugin_has_the_hooks_that_init_wires() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["init"]);
    let hooks = |text: &str| serde_json::from_str::<Value>(text).unwrap()["hooks"].take();
    let wired = sandbox.read(LOCAL).replace(PITON, "piton").replace(" --agent claude", "");
    // The plugin serves every system, and their shells share no way to go on after a failure.
    let lines = wired.lines().map(|line| match line.split_once(" || ") {
        Some((call, _)) => format!("{call}\","),
        None => line.into(),
    });
    let wired = String::from_iter(lines);
    assert_eq!(hooks(include_str!("../../plugin/hooks/hooks.json")), hooks(&wired));
}

#[test]
fn codex_gets_the_whole_brief_from_one_hook_while_its_limit_is_lifted() {
    let sandbox = with_rules(RULES);
    sandbox.ok(&["init", "--agent", "codex", "--trust"]);
    let [command] = &commands(&sandbox, CODEX_HOOKS, "SessionStart")[..] else { panic!() };
    let event = sandbox.session("s").with("source", "compact").event("SessionStart");
    let output = start(&sandbox, command, &event).wait_with_output().unwrap();
    assert_each_rule_once(&String::from_utf8(output.stdout).unwrap(), RULES);

    let wired = sandbox.read(CODEX_HOOKS);
    sandbox.write(CODEX_HOOKS, wired.replace("Limit\": 0", "Limit\": 100"));
    let report = String::from_utf8(sandbox.run(&["doctor"]).stdout).unwrap();
    assert_has(&report, &["not wired for briefs", "does not trust"]);
    sandbox.ok(&["init", "--agent", "codex"]);
    assert_eq!(sandbox.read(CODEX_HOOKS), wired);
}
