//! Codex: its settings, and how its hooks differ from Claude Code's.

use serde_json::{Value, json};

use crate::sandbox::{PITON, Reply, Sandbox, assert_has, assert_lacks, reply_of, spawn};

const CONFIG: &str = "../home/.codex/config.toml";
const HOOKS: &str = "../home/.codex/hooks.json";
const INIT: [&str; 5] = ["init", "--agent", "codex", "--trust", "--proxy"];

#[test]
fn init_keeps_comments_and_uninstall_restores_every_byte() {
    let theirs = "# Mine\nmodel = 'big'  # for now\n\n[mcp_servers.db]\ncommand = \"db\"\n\n# Later\n[tui]\nx = [\n  1, # one\n]\n# The end\n";
    let windows = format!("\u{feff}{}", theirs.replace('\n', "\r\n"));
    let hooks =
        json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}})
            .to_string();
    for original in [
        theirs,
        &windows,
        theirs.trim_end(),
        "model = 'big'",
        "",
        "model = 'big'\r\n\n[mcp_servers.db]\ncommand = 'db'\r\n\n[tui]\r\nx = '''\na\r\nb'''",
        "a.x = 1\nb = 2\r\na.y = 3\n[ 'mcp_servers' . db ]\ncommand = 'db'\n[mcp_servers.\"ci\"]\n",
        "[hooks.state]\n",
        "mcp_servers.db.command = 'db'\n",
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(CONFIG, original);
        sandbox.write(HOOKS, &hooks);
        sandbox.ok(&INIT);
        let wired = sandbox.read(CONFIG);
        assert_has(
            &wired,
            &Vec::from_iter(original.lines().chain([PITON, "hooks.json:stop:1:0", "8257/v1"])),
        );
        assert_has(&sandbox.ok(&INIT), &["already wired"]);
        sandbox.ok(&["uninstall", "--agent", "codex"]);
        assert_eq!((sandbox.read(CONFIG).as_str(), sandbox.read(HOOKS)), (original, hooks.clone()));
    }
}

#[test]
fn mixed_line_ends_stay_while_wired_and_after_the_users_own_edits() {
    let (top, rest) =
        ("\u{feff}model = 'big'\n[mcp_servers.db]\ncommand = 'db'\r\n", "\n[tui]\r\nx = 1\ny = 2");
    let sandbox = Sandbox::new();
    sandbox.write(CONFIG, format!("{top}{rest}"));
    sandbox.ok(&INIT);
    let wired = sandbox.read(CONFIG);
    assert_has(&wired, &[top, rest]);
    sandbox.write(CONFIG, wired.replace("'big'", "'small'"));
    sandbox.ok(&["uninstall"]);
    assert_eq!(sandbox.read(CONFIG), format!("{top}{rest}").replace("'big'", "'small'"));
}

#[test]
fn uninstall_spares_a_provider_of_the_users_and_goes_on_past_another_hosts_fault() {
    let (sandbox, theirs) = (Sandbox::new(), "[model_providers.piton]\nbase_url = 'http://mine'\n");
    sandbox.write(CONFIG, theirs);
    sandbox.ok(&INIT[..3]);
    sandbox.ok(&["init"]);
    sandbox.write(".claude/settings.local.json", sandbox.read(".claude/settings.local.json") + "{");
    assert_has(&sandbox.error(&["uninstall"]), &["settings.local.json is not valid JSON"]);
    assert_eq!(sandbox.read(CONFIG), theirs);
}

#[test]
fn init_explains_trust_and_leaves_it_to_the_user() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.ok(&INIT[..3]), &["until you trust them", "/hooks", "--trust"]);
    assert_lacks(&sandbox.read(CONFIG), &["trusted_hash", "model_providers"]);
    assert_eq!(sandbox.json(&["status"])[0]["wired"], json!(["~/.codex/hooks.json"]));
    sandbox.ok(&["uninstall"]);
    assert!(!sandbox.home.join(".codex").exists());
}

#[test]
#[cfg(unix)]
fn trust_is_recorded_under_the_path_that_codex_uses() {
    let sandbox = Sandbox::new();
    let link = sandbox.root.join("link");
    std::os::unix::fs::symlink(&sandbox.home, &link).unwrap();
    for (variable, value, right, wrong) in [
        ("HOME", link.clone(), "/link/.codex", "/home/.codex"),
        ("CODEX_HOME", link.join(".codex"), "/home/.codex", "/link/.codex"),
    ] {
        let succeeds = |arguments: &[&str]| {
            sandbox
                .command(PITON)
                .env(variable, &value)
                .args(arguments)
                .output()
                .unwrap()
                .status
                .success()
        };
        assert!(succeeds(&INIT[..4]) && succeeds(&["doctor"]));
        let config = sandbox.read(CONFIG);
        assert_has(&config, &[&format!("{right}/hooks.json:stop:0:0")]);

        // This is what the first release wrote.
        sandbox.write(CONFIG, config.replace(right, wrong));
        assert!(!succeeds(&["doctor"]));
        assert!(succeeds(&INIT[..3]) && succeeds(&["doctor"]) && succeeds(&["uninstall"]));
        assert!(!sandbox.home.join(".codex").exists());
    }
}

#[test]
fn broken_settings_change_nothing_and_are_not_quoted() {
    let sandbox = Sandbox::new();
    sandbox.write(CONFIG, "model = 'big'\ntoken = hunter2\n");
    let error = sandbox.error(&INIT);
    assert_has(&error, &["config.toml is not valid TOML (line 2", "left as it is"]);
    assert!(!error.contains("hunter2") && !sandbox.project.join(HOOKS).exists());
}

#[test]
fn what_would_be_asked_is_denied_until_the_user_agrees() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.with("turn_id", "1").say("Ask before you push.");
    let reply = session.with("turn_id", "1").bash("git push");
    assert_eq!(reply.decision, "deny");
    assert_has(&reply.reason, &["Ask before you push.", "ask the user"]);
    session.with("turn_id", "2").ask("yes, go ahead");
    session.with("turn_id", "2").expect("", &["git push"]);
}

#[test]
fn a_brief_has_what_codex_does_not_load_within_its_bytes() {
    let sandbox = with_a_rule_file_for_each_host();
    let session =
        sandbox.session("s").with("transcript_path", sandbox.home.join("rollout-1.jsonl"));
    let brief = session.start("startup").context;
    assert!(brief.contains("Never force push.") && !brief.contains("Never rebase."), "{brief}");
    assert_eq!(session.start("resume").context, "");
    (0..30).for_each(|n| {
        _ = session.say(&format!("{n}{}。", "設定ファイルは変更しないでください、".repeat(12)))
    });
    assert!((8000..=9900).contains(&session.compact().len()));
}

#[test]
fn the_agent_may_not_edit_its_own_hooks() {
    let sandbox = Sandbox::new();
    sandbox.ok(&INIT);
    sandbox.started("s").with("turn_id", "1").expect("deny", &["rm ~/.codex/hooks.json"]);
}

/// Runs the command that `init` wired for an event, through a shell as Codex does.
fn run_wired(sandbox: &Sandbox, name: &str, mut event: Value) -> Reply {
    let hooks: Value = serde_json::from_str(&sandbox.read(HOOKS)).unwrap();
    let command = hooks["hooks"][name][0]["hooks"][0]["command"].as_str().unwrap();
    event["hook_event_name"] = name.into();
    event["session_id"] = "s".into();
    let event = event.to_string().into_bytes();
    reply_of(spawn(sandbox.command("/bin/sh").args(["-c", command]), &event), &event)
}

fn with_a_rule_file_for_each_host() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", "Never rebase.\n\n@docs/git.md");
    sandbox.write("docs/git.md", "Never force push.");
    sandbox.write("CLAUDE.md", "Never squash.");
    sandbox
}

#[track_caller]
fn assert_is_for_codex(brief: &str) {
    assert_has(brief, &["Never force push."]);
    assert_lacks(brief, &["Never rebase.", "Never squash."]);
}

#[test]
fn a_session_without_a_transcript_is_still_taken_for_codex() {
    let sandbox = with_a_rule_file_for_each_host();
    sandbox.ok(&INIT);
    let event = json!({"source": "startup", "transcript_path": null});
    assert_is_for_codex(&run_wired(&sandbox, "SessionStart", event).context);
}

#[test]
fn previews_are_for_the_host_of_the_latest_session() {
    let sandbox = with_a_rule_file_for_each_host();
    // Without a transcript, a bare `piton hook` can tell the host only from the first prompt on.
    let session = sandbox.session("s").with("transcript_path", Value::Null);
    session.start("startup");
    session.with("turn_id", "1").say("Ask before you push.");
    assert_is_for_codex(&session.compact());
    assert_is_for_codex(&sandbox.ok(&["brief"]));
    assert_eq!(sandbox.json(&["check", "--write", "a.txt"])[0]["verdict"], "pass");
    assert!(sandbox.ok(&["check", "git push"]).starts_with("deny"));
}

#[test]
fn a_preview_of_a_rollout_is_for_codex() {
    let sandbox = with_a_rule_file_for_each_host();
    let lines = [
        json!({"type": "session_meta", "payload": {"id": "s", "cwd": sandbox.project}}),
        json!({"type": "event_msg", "payload": {"type": "user_message", "message": "Fix it."}}),
    ];
    let rollout = sandbox.write("../home/rollout-1.jsonl", format!("{}\n{}\n", lines[0], lines[1]));
    assert_is_for_codex(&sandbox.ok(&["brief", rollout.to_str().unwrap()]));
}

#[test]
fn hooks_that_name_no_host_are_recognised_and_moved_over_with_their_trust() {
    let sandbox = Sandbox::new();
    sandbox.ok(&INIT[..3]);
    let named = sandbox.read(HOOKS);
    assert_has(&named, &["hook --agent codex"]);
    let bare = named.replace(" --agent codex", "");
    sandbox.write(HOOKS, &bare);
    assert_eq!(sandbox.json(&["status"])[0]["wired"], json!(["~/.codex/hooks.json"]));

    sandbox.ok(&INIT[..4]);
    assert_eq!(sandbox.read(HOOKS), named);
    sandbox.ok(&["doctor"]);

    sandbox.write(HOOKS, &bare);
    sandbox.ok(&["uninstall"]);
    assert!(!sandbox.home.join(".codex").exists());
}
