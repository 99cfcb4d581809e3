//! Each finding of `piton doctor`, caused on purpose.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::sandbox::{PITON, Sandbox, assert_has, assert_lacks, numbered_rules};

const LOCAL: &str = ".claude/settings.local.json";

fn wired() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok(&["init"]);
    sandbox
}

/// The findings of one level with their fixes. The exit code must say whether there is a problem.
#[track_caller]
fn found(sandbox: &Sandbox, level: &str) -> String {
    let output = sandbox.run(&["doctor", "--json"]);
    let lines = String::from_utf8(output.stdout).unwrap();
    let findings =
        Vec::from_iter(lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    assert_eq!(output.status.success(), findings.iter().all(|it| it["level"] != "problem"));
    let own = findings.iter().filter(|it| it["level"] == level);
    own.map(|it| format!("{}; {}\n", it["text"].as_str().unwrap(), it["fix"].as_str().unwrap()))
        .collect()
}

fn edit(sandbox: &Sandbox, change: impl FnOnce(&mut Value)) {
    let mut settings = serde_json::from_str(&sandbox.read(LOCAL)).unwrap();
    change(&mut settings);
    sandbox.write(LOCAL, settings.to_string());
}

fn install_script(sandbox: &Sandbox, path: &str, script: &str) {
    let program = sandbox.write(path, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    sandbox.write(LOCAL, sandbox.read(LOCAL).replace(PITON, program.to_str().unwrap()));
}

#[test]
fn a_sound_set_up_passes_and_the_trial_leaves_nothing() {
    let sandbox = Sandbox::new();
    assert_has(&found(&sandbox, "problem"), &["does not run Piton here; run `piton init`"]);
    sandbox.ok(&["init"]);
    sandbox.write("CLAUDE.md", "- Use pnpm, not npm.\n- Never force push.\n");
    insta::with_settings!({filters => vec![(r"\d+ ms", "[n] ms")]}, { insta::assert_snapshot!(sandbox.ok(&["doctor"])) });
    assert_eq!(sandbox.json(&["status"])[0]["sessions"], 0);
}

#[test]
fn a_binary_that_is_gone_or_does_not_work() {
    for (script, cause) in
        [("exit 3", "exit status: 3"), ("echo hello", "not JSON"), ("true", "did not come back")]
    {
        let sandbox = wired();
        install_script(&sandbox, "../bin/piton", script);
        assert_has(&found(&sandbox, "problem"), &[cause, "run `piton init` again"]);
        assert_has(&found(&sandbox, "warning"), &["another binary"]);
        fs::remove_file(sandbox.root.join("bin/piton")).unwrap();
        assert_has(&found(&sandbox, "problem"), &["which is gone"]);
        sandbox.ok(&["init"]);
        assert_eq!(found(&sandbox, "problem"), "");
    }
}

#[test]
fn a_program_that_the_repository_brings_is_not_run() {
    let sandbox = wired();
    install_script(&sandbox, "tools/piton", &format!("echo > {}/ran", sandbox.root.display()));
    assert_has(&found(&sandbox, "warning"), &["was not tried"]);
    assert!(!sandbox.root.join("ran").exists());
}

#[test]
fn settings_that_keep_hooks_or_the_server_from_running() {
    type Damage = fn(&mut Value);
    let cases: [(Damage, &str); 6] = [
        (|it| it["hooks"]["SessionStart"][0]["matcher"] = "startup".into(), "only for startup"),
        (|it| it["disableAllHooks"] = true.into(), "disableAllHooks"),
        (|it| it["hooks"]["Stop"] = json!([]), "the Stop hook is missing"),
        (|it| it["enabledMcpjsonServers"] = json!([]), "is not approved"),
        (|it| it["disabledMcpjsonServers"] = json!(["piton"]), "was refused"),
        (|it| it["hooks"] = 1.into(), "events to lists"),
    ];
    for (change, cause) in cases {
        let sandbox = wired();
        // The server in .mcp.json is then the only one.
        fs::remove_file(sandbox.home.join(".claude.json")).unwrap();
        edit(&sandbox, change);
        assert_has(&found(&sandbox, "problem"), &[cause]);
    }
    let sandbox = wired();
    fs::remove_file(sandbox.project.join(".mcp.json")).unwrap();
    fs::remove_file(sandbox.home.join(".claude.json")).unwrap();
    edit(&sandbox, |it| it["enabledPlugins"] = json!({"piton@piton": true}));
    assert_has(&found(&sandbox, "warning"), &["no MCP server", "briefs come twice"]);
    sandbox.write("../home/.config/piton/config.toml", "[");
    assert_has(&found(&sandbox, "problem"), &["config.toml is not valid TOML"]);
    sandbox.write("../home/.config/piton/config.toml", "proxy.openai-upstream = 'localhost:80'");
    assert_has(&found(&sandbox, "problem"), &["config.toml: proxy.openai-upstream"]);
}

#[test]
fn managed_settings_that_keep_piton_from_running() {
    let sandbox = wired();
    let run = |command: &str| {
        let mut piton = sandbox.command(PITON);
        piton.env("CLAUDE_CODE_MANAGED_SETTINGS_PATH", sandbox.root.join("policy"));
        let output = piton.arg(command).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    for (key, value) in [
        ("disableAllHooks", json!(true)),
        ("strictPluginOnlyCustomization", json!(["hooks"])),
        ("allowManagedHooksOnly", json!(true)),
    ] {
        sandbox.write("../policy/managed-settings.json", json!({key: value}).to_string());
        for command in ["doctor", "status", "init"] {
            assert_has(
                &run(command),
                &[&format!("managed-settings.json sets \"{key}\""), "administrator"],
            );
        }
    }
    let later = "../policy/managed-settings.d/10-piton.json";
    sandbox.write(later, r#"{"allowManagedHooksOnly": false, "allowedMcpServers": []}"#);
    assert_has(&run("doctor"), &["0 problems", "does not allow Piton's MCP server"]);

    // Hooks that the organisation has wired run in any case.
    sandbox.write(later, sandbox.read(LOCAL));
    sandbox.ok(&["uninstall"]);
    assert_has(&run("doctor"), &["10-piton.json kept a rule", "0 problems"]);
}

#[test]
fn codex_hooks_that_are_untrusted_changed_or_off() {
    let (sandbox, hooks) = (Sandbox::new(), "../home/.codex/hooks.json");
    sandbox.ok(&["init", "--agent", "codex"]);
    assert_has(&found(&sandbox, "problem"), &["does not trust", "--trust"]);
    sandbox.ok(&["init", "--agent", "codex", "--trust"]);
    assert_eq!(found(&sandbox, "problem"), "");
    sandbox.write(hooks, sandbox.read(hooks).replace(": 10", ": 20"));
    assert_has(&found(&sandbox, "problem"), &["does not trust"]);
    sandbox.write("../home/.codex/config.toml", "features.hooks = false");
    assert_has(&found(&sandbox, "problem"), &["turns hooks off"]);
    sandbox.write("../home/.codex/config.toml", "x = =");
    assert_has(&found(&sandbox, "problem"), &["not valid TOML"]);
}

#[test]
fn a_proxy_that_a_host_needs_and_that_is_dead() {
    let (sandbox, listener) = (Sandbox::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let port = listener.local_addr().unwrap().port().to_string();
    drop(listener);
    sandbox.write("../home/.codex/config.toml", "model_provider = 'piton'\n");
    assert!(
        sandbox
            .command(PITON)
            .args(["init", "--agent", "codex", "--proxy"])
            .env("PITON_PORT", &port)
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_has(
        &found(&sandbox, "problem"),
        &[&format!("127.0.0.1:{port} does not answer"), "piton enable"],
    );
}

#[test]
fn a_damaged_store_and_the_faults_that_it_caused() {
    let sandbox = wired();
    sandbox.write("../home/data/ledger.db", "not a database");
    (0..2).for_each(|_| _ = sandbox.session("s").ask("Never push."));
    assert_has(&found(&sandbox, "problem"), &["damaged", "move its folder aside"]);
    fs::remove_file(sandbox.ledger()).unwrap();
    assert_has(&found(&sandbox, "warning"), &["a hook met a fault 2 times", "damaged"]);
}

#[test]
fn rules_that_are_badly_placed() {
    let sandbox = Sandbox::new();
    sandbox.write("src/a.rs", "");
    sandbox.write(
        ".claude/rules/rust.md",
        "---\npaths: [\"src/**/*.rs\", \"lib/**\"]\n---\nNever use unwrap.",
    );
    sandbox.write(".claude/rules/idle.mdc", "---\nalwaysApply: false\n---\nNever rebase.");
    let warnings = found(&sandbox, "warning");
    assert_has(
        &warnings,
        &[
            "rust.md has 1 rule that the agent may lack",
            "idle.mdc has 1 rule that nothing",
            "glob lib/**",
        ],
    );
    assert_lacks(&warnings, &["glob src"]);

    sandbox.ok(&["init"]);
    let session = sandbox.started("s");
    session.say("Leave db/migrations alone.");
    // Later sessions are shown this one, so it needs no warning.
    session.say("Never force push.");
    sandbox.write(".claude/constraints.md", numbered_rules(1000));
    let warnings = found(&sandbox, "warning");
    assert_has(
        &warnings,
        &[
            "1 rule of the latest session will end with it",
            "rules keep 6smbcqfggk",
            "a brief has no room",
            "move parts of .claude/constraints.md",
        ],
    );
    assert_lacks(&warnings, &["may lack", "contradict"]);
}

#[test]
fn warnings_of_one_kind_are_one_entry() {
    let sandbox = wired();
    for name in ["a", "b", "c", "d", "e"] {
        let rule = format!("---\npaths: {name}/**\n---\nNever edit {name}/gen.rs.");
        sandbox.write(&format!(".claude/rules/{name}.md"), rule);
    }
    let report = sandbox.ok(&["doctor"]);
    assert_has(
        &report,
        &[
            "5 globs match no file:",
            "glob c/**",
            "and 2 more (see: piton doctor --all)",
            "1 warning",
        ],
    );
    assert_lacks(&report, &["glob d/**"]);
    assert_eq!(report.matches("fix:").count(), 1);
    assert_has(&sandbox.ok(&["doctor", "--all"]), &["glob d/**", "glob e/**"]);
    assert_eq!(found(&sandbox, "warning").lines().count(), 5);
}

#[test]
fn contradictions_are_told_from_rules_that_agree() {
    for (one, other, is_opposed) in [
        ("Use pnpm, not npm.", "Use npm, not pnpm.", true),
        ("Always squash merge commits.", "Never squash merge commits.", true),
        ("Always use semicolons.", "Never use semicolons.", true),
        ("Use tabs for indentation.", "Use spaces for indentation.", true),
        ("Use pnpm, not npm.", "Never use npm.", false),
        ("Use tabs in Makefiles.", "Use spaces in Python.", false),
        ("Never use npm.", "Use npm.", true),
        ("- **Use `pnpm`** instead of `npm`", "Use npm instead of pnpm.", true),
        ("## Style\n\nAlways use single quotes.", "Always use double quotes.", true),
        ("Never force push.", "Never push to main.", false),
        ("Use pnpm, not npm.", "Always run the tests against a mock npm registry.", false),
        ("Use pnpm.", "Use npm for publishing.", false),
        ("Always trust the tests.", "Always trust the tests, not it.", false),
        ("Keep files under 300 lines.", "Use 200 ms for animations.", false),
        ("## Python\n\nUse spaces for indentation.", "Use tabs for indentation.", false),
        ("## Don't\n\nAlways use semicolons.", "Never use semicolons.", false),
    ] {
        let sandbox = wired();
        sandbox.write("CLAUDE.md", one);
        sandbox.ok(&["rules", "add", other]);
        assert_eq!(
            found(&sandbox, "warning").contains("may contradict"),
            is_opposed,
            "{one} {other}"
        );
    }
}

#[test]
fn a_hook_that_names_no_host_or_the_wrong_one() {
    let (sandbox, users) = (Sandbox::new(), "../home/.claude/settings.json");
    sandbox.ok(&["init", "--user"]);
    let named = sandbox.read(users);
    sandbox.write(users, named.replace(" --agent claude", ""));
    assert_eq!(found(&sandbox, "problem") + &found(&sandbox, "warning"), "");

    // Claude Code runs a hook from both files unless its command is the same in each.
    let twice = ["briefs come twice", "run `piton init --user` again"];
    assert_has(&String::from_utf8_lossy(&sandbox.run(&["init"]).stderr), &twice);
    assert_has(&found(&sandbox, "warning"), &twice);
    sandbox.ok(&["init", "--user"]);
    assert_eq!((sandbox.read(users), found(&sandbox, "warning")), (named.clone(), String::new()));

    sandbox.write(users, named.replace("--agent claude", "--agent=codex"));
    assert_has(&found(&sandbox, "problem"), &["`--agent codex`, which is another host"]);
}
