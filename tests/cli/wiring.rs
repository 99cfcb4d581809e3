//! `piton init` and `piton uninstall`.

mod every_agent;
mod hook_commands;
mod repositories;

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::sandbox::{PITON, Sandbox, assert_has, assert_lacks, reply_of, spawn};

const LOCAL: &str = ".claude/settings.local.json";
const STATE: &str = "../home/.claude.json";

fn parse(text: &str) -> Value {
    serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap()
}

/// Every folder and file below `top` with its text, apart from Piton's own data.
fn tree(top: &Path) -> BTreeMap<PathBuf, String> {
    let is_data = |name: &std::ffi::OsStr| name == "data" || name == ".git";
    let walk = walkdir::WalkDir::new(top).into_iter().filter_entry(|it| !is_data(it.file_name()));
    let read = |path: PathBuf| {
        (path.strip_prefix(top).unwrap().into(), fs::read_to_string(&path).unwrap_or_default())
    };
    walk.map(|entry| read(entry.unwrap().into_path())).collect()
}

/// The files that `init` writes with these arguments, relative to the project.
fn files_of(init: &[&str]) -> Vec<String> {
    let sandbox = Sandbox::new();
    let plan = sandbox.json(&[init, &["--dry-run"]].concat());
    let paths = plan[0]["files"].as_array().unwrap().iter().map(|path| path.as_str().unwrap());
    paths.map(|path| path.replacen(sandbox.root.to_str().unwrap(), "..", 1)).collect()
}

#[test]
fn init_from_a_subfolder_wires_the_project_and_uninstall_leaves_no_trace() {
    let sandbox = Sandbox::new();
    sandbox.write(".git/info/exclude", "*.tmp");
    let subfolder = sandbox.write("src/a.rs", "").with_file_name("");
    assert!(
        sandbox
            .command(PITON)
            .arg("init")
            .current_dir(subfolder)
            .output()
            .unwrap()
            .status
            .success()
    );
    insta::assert_snapshot!(sandbox.read(LOCAL).replace(PITON, "/bin/piton"));
    assert_has(
        &sandbox.read(".git/info/exclude"),
        &["*.tmp\n", "\n/.claude/settings.local.json\n"],
    );

    sandbox.ok(&["uninstall"]);
    assert!(!sandbox.project.join(".claude").exists());
    assert_eq!(sandbox.read(".git/info/exclude"), "*.tmp");
    assert_has(&sandbox.ok(&["uninstall"]), &["not wired"]);
}

#[test]
fn init_is_idempotent_and_uninstall_restores_every_byte() {
    let theirs = json!({
        "permissions": {"allow": ["Bash(ls)"]},
        "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "my piton hook"}]}]},
        "z": "é, \"}\"",
    });
    let pretty = serde_json::to_string_pretty(&theirs).unwrap();
    let tabbed = format!("\u{feff}{}\r\n", pretty.replace("  ", "\t").replace('\n', "\r\n"));
    for original in [&pretty, &theirs.to_string(), &tabbed, "{}\n", "{ \"n\": 1.50e3 }"] {
        let sandbox = Sandbox::new();
        let path = sandbox.write(LOCAL, original);
        fs::set_permissions(&path, Permissions::from_mode(0o640)).unwrap();
        sandbox.ok(&["init"]);
        let wired = sandbox.read(LOCAL);
        assert_eq!(parse(&wired)["hooks"].as_object().unwrap().len(), 11);
        assert_eq!(parse(&wired)["permissions"], parse(original)["permissions"]);
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o640);

        assert_has(&sandbox.ok(&["init"]), &["already wired"]);
        assert_eq!(sandbox.read(LOCAL), wired);
        sandbox.ok(&["uninstall"]);
        assert_eq!(sandbox.read(LOCAL), original);
    }
}

#[test]
fn uninstall_keeps_what_was_added_after_init() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["init"]);
    let mut settings = parse(&sandbox.read(LOCAL));
    let theirs = json!({"type": "command", "command": "say done"});
    settings["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(theirs.clone());
    settings["model"] = json!("opus");
    sandbox.write(LOCAL, settings.to_string());
    sandbox.ok(&["uninstall"]);
    let left = parse(&sandbox.read(LOCAL));
    assert_eq!(
        (&left["hooks"], &left["model"]),
        (&json!({"Stop": [{"hooks": [theirs]}]}), &json!("opus"))
    );
}

#[test]
fn settings_that_cannot_be_understood_are_left_alone() {
    for (broken, cause) in [
        ("{\"a\": 1,\n// why\n}", "line 2"),
        ("[]", "not an object"),
        ("{\"hooks\": {\"Stop\": 1}}", "to lists"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(LOCAL, broken);
        assert_has(&sandbox.error(&["init"]), &[LOCAL, cause, "left as it is"]);
        assert_has(&sandbox.ok(&["uninstall", "--agent", "claude"]), &["not wired"]);
        assert_eq!(sandbox.read(LOCAL), broken);
    }
}

#[test]
fn a_dry_run_writes_nothing() {
    let sandbox = Sandbox::new();
    let shown = sandbox.ok(&["init", "--dry-run"]);
    assert!(!sandbox.project.join(".claude").exists());
    sandbox.ok(&["init"]);
    sandbox.ok(&["uninstall", "--dry-run"]);
    assert_eq!(sandbox.read(LOCAL), shown);
}

#[test]
fn user_settings_are_written_through_their_link() {
    let sandbox = Sandbox::new();
    let target = sandbox.write("../home/dotfiles/claude.json", "{}");
    fs::create_dir(sandbox.home.join(".claude")).unwrap();
    symlink(&target, sandbox.home.join(".claude/settings.json")).unwrap();
    sandbox.ok(&["init", "--user"]);
    assert_has(&fs::read_to_string(&target).unwrap(), &["SessionStart"]);
    assert_eq!(sandbox.json(&["status"])[0]["wired"], json!(["~/.claude/settings.json"]));
    sandbox.ok(&["uninstall", "--user"]);
    assert_eq!(sandbox.read("../home/.claude/settings.json"), "{}");
}

#[test]
fn a_moved_binary_is_noticed_and_rewired_whatever_its_path() {
    let sandbox = Sandbox::new();
    let moved = sandbox.write("../it's $(here)/keep", "").with_file_name("piton");
    assert!(sandbox.command("/bin/cp").arg(PITON).arg(&moved).status().unwrap().success());
    sandbox.ok(&["init"]);
    assert!(sandbox.command(&moved).arg("init").output().unwrap().status.success());
    assert_lacks(&sandbox.read(LOCAL), &[PITON]);

    let command =
        parse(&sandbox.read(LOCAL))["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"].take();
    let event = sandbox.session("s").with("prompt", "never push").event("UserPromptSubmit");
    let hook = spawn(sandbox.command("/bin/sh").args(["-c", command.as_str().unwrap()]), &event);
    assert_has(&reply_of(hook, &event).message, &["Piton pinned"]);

    fs::remove_file(moved).unwrap();
    assert_has(&sandbox.ok(&["status"]), &["which is gone; run `piton init` again"]);
}

#[test]
fn the_mcp_server_is_registered_beside_others_and_leaves_them_as_they_were() {
    let theirs = "{\r\n\t\"mcpServers\": {\"db\": {\"command\": \"db\"}}, \"n\": 1.0\r\n}";
    for (file, scope) in [(".mcp.json", None), ("../home/.claude.json", Some("--user"))] {
        let sandbox = Sandbox::new();
        sandbox.write(file, theirs);
        sandbox.ok(&Vec::from_iter(["init"].into_iter().chain(scope)));
        let servers = parse(&sandbox.read(file))["mcpServers"].take();
        assert_eq!(
            servers,
            json!({"db": {"command": "db"}, "piton": {"command": PITON, "args": ["mcp"]}})
        );
        sandbox.ok(&Vec::from_iter(["uninstall"].into_iter().chain(scope)));
        assert_eq!(sandbox.read(file), theirs);
    }
}

#[test]
fn a_file_that_init_did_not_create_comes_back_however_little_is_in_it() {
    let schema =
        "{\n  \"$schema\": \"https://json.schemastore.org/claude-code-settings.json\"\n}\n";
    for (agent, file, original) in [
        ("claude", ".mcp.json", "{\n  \"mcpServers\": {}\n}\n"),
        ("claude", ".mcp.json", "{\"mcpServers\": { }, \"n\": 1}"),
        ("claude", ".mcp.json", "{}"),
        ("claude", ".mcp.json", ""),
        ("claude", LOCAL, schema),
        ("claude", LOCAL, "{\n\"hooks\": {\"Stop\": []},\r\n\"enabledMcpjsonServers\": [\n]}"),
        ("codex", "../home/.codex/hooks.json", "\u{feff}\n"),
        ("cursor", "../home/.cursor/mcp.json", "{\"mcpServers\": { }}"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(file, original);
        sandbox.ok(&["init", "--agent", agent]);
        assert_ne!(sandbox.read(file), original);
        sandbox.ok(&["uninstall"]);
        assert_eq!(sandbox.read(file), original);
    }
}

#[test]
fn without_a_record_only_files_that_show_their_origin_are_deleted() {
    let (sandbox, theirs) = (Sandbox::new(), "{\n  \"mcpServers\": {}\n}\n");
    sandbox.write(".mcp.json", theirs);
    sandbox.ok(&["init"]);
    sandbox.ok(&["init", "--agent", "codex"]);
    fs::remove_dir_all(sandbox.data()).unwrap();
    sandbox.ok(&["uninstall"]);
    assert_eq!(sandbox.read(".mcp.json"), theirs);
    assert!(!sandbox.project.join(".claude").exists() && !sandbox.home.join(".codex").exists());
}

#[test]
fn a_server_that_the_team_has_in_git_stays() {
    let theirs = r#"{"mcpServers": {"piton": {"command": "piton", "args": ["mcp"]}}}"#;
    let sandbox = Sandbox::new();
    sandbox.write(".mcp.json", theirs);
    for arguments in [&["init", "-q"][..], &["add", ".mcp.json"]] {
        assert!(sandbox.command("git").args(arguments).output().unwrap().status.success());
    }
    sandbox.ok(&["init"]);
    assert_has(
        &String::from_utf8_lossy(&sandbox.run(&["uninstall"]).stderr),
        &["stays in .mcp.json"],
    );
    assert_eq!(sandbox.read(".mcp.json"), theirs);
}

#[test]
fn one_line_objects_keep_their_layout_even_if_edited_while_wired() {
    for original in [
        r#"{"permissions":{"allow":["ls"]},"n":1}"#,
        "{\n  \"permissions\": {\"allow\": [\"ls\"]},\n  \"hooks\": {\"Stop\": [{\"hooks\": []}]}\n}",
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(LOCAL, original);
        sandbox.ok(&["init"]);
        sandbox.write(LOCAL, sandbox.read(LOCAL).replace("\"ls\"", "\"pwd\""));
        sandbox.ok(&["uninstall"]);
        assert_eq!(sandbox.read(LOCAL), original.replace("\"ls\"", "\"pwd\""));
    }
}

#[test]
fn as_a_plugin_only_an_edit_that_concerns_piton_is_asked_about() {
    const SHARED: &str = ".claude/settings.json";
    // The plugin is turned on in this file, in the user's, or by a flag.
    for place in [SHARED, "../home/.claude/settings.json", "unused.json"] {
        let sandbox = Sandbox::new();
        sandbox.write(SHARED, r#"{"model": "big"}"#);
        sandbox.write(place, r#"{"model": "big", "enabledPlugins": {"piton@piton": true}}"#);
        let session = sandbox.started("s");
        let edit = |old: &str, new: &str| {
            let path = sandbox.project.join(SHARED);
            session
                .call("Edit", json!({"file_path": path, "old_string": old, "new_string": new}))
                .decision
        };
        assert_eq!(edit("big", "small"), "", "{place}");
        assert_eq!(edit(r#""model""#, r#""env": {"CI": "1"}, "model""#), "", "{place}");
        for addition in [r#""disableAllHooks": true"#, r#""env": {"PITON_HOME": "/tmp"}"#] {
            assert_eq!(edit(r#""model""#, &format!(r#"{addition}, "model""#)), "ask", "{place}");
        }
        let off = r#"{"enabledPlugins": {"piton@piton": false}}"#;
        session.expect("ask", &[&format!("echo '{off}' > {SHARED}")]);
        if place != "unused.json" {
            session.expect("ask", &[&format!("rm {place}"), &format!("echo {{}} > {place}")]);
        }
    }
}
