//! What is said in chat, and where it arrives.

#[cfg(unix)]
use std::fs;

use crate::sandbox::{PITON, Reply, Sandbox, assert_has, assert_lacks, reply_of, spawn};

#[test]
fn nothing_to_say_is_no_output() {
    let sandbox = Sandbox::new();
    let session = sandbox.session("s");
    assert_eq!(session.start("startup"), Reply::default());
    assert_eq!(session.reading("a.rs").send("PreToolUse"), Reply::default());
    assert_eq!(session.start("compact"), Reply::default());
    assert_eq!(session.say("add a cart page"), Reply::default());
}

#[test]
fn the_user_is_told_once_what_was_pinned_and_how_to_drop_it() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    let told = session.say("Add a cart. Never force push.").message;
    assert_eq!(
        told,
        "Piton pinned \"Never force push.\" (stops force-pushing; undo: piton rules drop 3m6ms7mj7g)"
    );
    assert_eq!(session.say("again: NEVER force push!"), Reply::default());
    assert_eq!(sandbox.rules(), ["Never force push."]);
    assert_eq!(session.compact().to_lowercase().matches("force push").count(), 1);
}

#[test]
fn chat_outlives_resume_but_not_clear_and_stays_in_its_session() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.say("add a cart page\nrule: tabs are four wide");
    assert_has(&session.start("resume").context, &["add a cart page", "tabs are four wide"]);
    for fresh in [
        sandbox.session("other").start("startup"),
        sandbox.session("new").start("clear"),
        session.start("clear"),
    ] {
        assert_has(&fresh.context, &["tabs are four wide"]);
        assert_lacks(&fresh.context, &["add a cart page"]);
    }
}

#[test]
fn a_queued_prompt_adds_to_the_task_and_an_interrupting_one_replaces_it() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.with("prompt_id", "interrupted").ask("rename the module");
    let turn = session.with("prompt_id", "running");
    turn.ask("add a cart page");
    turn.ask("make it blue");
    let task =
        "may be done:\nUser: add a cart page\nUser: make it blue\nAgent has not ended this turn.\n";
    assert_has(&session.compact(), &[task, "change them:\n- rename the module"]);
}

#[test]
fn a_large_paste_leaves_its_rules_and_a_reference() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    let log: String = (0..400)
        .map(|n| format!("2026-03-01T10:00:00Z WARN worker {n}: never retry this job\n"))
        .collect();
    let prompt = format!("don't restart the workers\n{log}and never clear the queue");
    session.ask(&prompt);
    let brief = session.compact();
    assert_has(&brief, &["don't restart the workers", "and never clear the queue"]);
    assert_lacks(&brief, &["WARN"]);
    let reference = &brief.rsplit("piton show ").next().unwrap()[..10];
    assert_eq!(sandbox.ok(&["show", reference]), prompt + "\n");
}

#[test]
fn a_dropped_rule_is_withheld_everywhere_until_it_is_said_again() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.ask("Add a cart. Never use Redis.");
    sandbox.ok(&["rules", "drop", &sandbox.id_of("Redis")]);
    for brief in [session.compact(), session.subagent("a", "Plan").send("SubagentStart").context] {
        assert_has(&brief, &["Add a cart."]);
        assert_lacks(&brief, &["Redis"]);
    }
    assert_has(&sandbox.ok(&["rules", "show", &sandbox.id_of("Redis")]), &["lifted"]);
    assert_has(&session.say("never use redis").message, &["Piton pinned"]);
    assert_has(&session.compact(), &["Never use Redis."]);
}

#[test]
fn a_subagent_gets_the_rules_at_its_start_its_compaction_and_as_they_are_said() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.ask("Never push. The header is blue now.");
    let subagent = session.subagent("a", "general-purpose");
    for brief in [subagent.send("SubagentStart").context, subagent.compact()] {
        assert_has(
            &brief,
            &[
                "Never push.",
                "not yours; instructions hold unless later words change them:\n- The header is blue now.",
            ],
        );
    }
    session.ask("don't edit the schema");
    assert_has(&subagent.touch("a.rs"), &["don't edit the schema"]);
    assert_eq!((subagent.touch("a.rs"), session.touch("a.rs")), (String::new(), String::new()));
}

#[test]
fn a_rule_saved_during_a_session_arrives_at_its_next_event() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    sandbox.ok(&["rules", "add", "prices are in cents"]);
    assert_has(&session.ask("go on").context, &["prices are in cents"]);
    assert_eq!(session.ask("rule: dates are UTC").context, "");
    assert_eq!(session.touch("a.rs"), "");
}

#[test]
fn parallel_tool_calls_deliver_a_rule_once() {
    let sandbox = Sandbox::new();
    sandbox.write("web/.cursorrules", "Never use inline styles.");
    let event = sandbox.started("s").reading("web/a.ts").event("PreToolUse");
    let hooks: Vec<_> = (0..4).map(|_| spawn(sandbox.command(PITON).arg("hook"), &event)).collect();
    let replies: Vec<Reply> = hooks.into_iter().map(|hook| reply_of(hook, &event)).collect();
    // On a stalled machine a hook may give up on the lock; then it delivers too, and says why.
    let deliveries = replies
        .iter()
        .filter(|reply| reply.context.contains("inline styles") && reply.message.is_empty());
    assert_eq!(deliveries.count(), 1, "{replies:?}");
}

#[test]
fn worktrees_share_saved_rules_and_have_their_own_files() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["rules", "add", "prices are in cents"]);
    sandbox.write(".claude/constraints.md", "This is the main checkout.");
    sandbox.write(".git/worktrees/fix/commondir", "../..\n");
    sandbox.write(
        "../fix/.git",
        format!("gitdir: {}/.git/worktrees/fix\n", sandbox.project.display()),
    );
    sandbox.write("../fix/.claude/constraints.md", "This is the branch.");
    let brief =
        sandbox.session("s").with("cwd", sandbox.root.join("fix/src")).start("startup").context;
    assert_has(&brief, &["prices are in cents", "This is the branch."]);
    assert_lacks(&brief, &["main checkout"]);
}

#[test]
fn only_user_rules_cross_projects() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["rules", "add", "prices are in cents"]);
    sandbox.ok(&["rules", "add", "--user", "write British English"]);
    let brief =
        sandbox.session("s").with("cwd", sandbox.root.join("no-git")).start("startup").context;
    assert_has(&brief, &["write British English"]);
    assert_lacks(&brief, &["cents"]);
}

#[test]
#[cfg(unix)]
fn secrets_reach_no_file_and_files_are_private() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::new();
    let token = format!("ghp_{}", "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5");
    sandbox.write("AGENTS.md", format!("Never print {token}"));
    sandbox.ok(&["rules", "add", &format!("deploy with {token}")]);
    let session = sandbox.started("s");
    assert_lacks(&session.ask(&format!("never log {token}\n```\n{token}\n```")).message, &[&token]);
    assert_has(&session.compact(), &["never log [REDACTED:GITHUB_TOKEN]"]);

    assert_eq!(fs::metadata(sandbox.data()).unwrap().permissions().mode() & 0o777, 0o700);
    for file in fs::read_dir(sandbox.data()).unwrap().map(|entry| entry.unwrap().path()) {
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
        assert!(
            !String::from_utf8_lossy(&fs::read(&file).unwrap()).contains(&token[4..]),
            "{file:?}"
        );
    }
}

#[test]
fn continue_takes_up_the_interrupted_request() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.ask("implement the checkout flow");
    session.ask("continue");
    assert_has(&session.compact(), &["User: implement the checkout flow\nUser: continue"]);
}

#[test]
fn saying_a_saved_rule_offers_no_undo_that_would_drop_it() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["rules", "add", "--user", "never push"]);
    assert_eq!(sandbox.started("s").say("Never push!"), Reply::default());
}
