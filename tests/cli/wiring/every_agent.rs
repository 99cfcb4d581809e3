//! `--agent all`, and what holds for each agent.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use piton_hosts::HOSTS;
use serde_json::Value;

use super::{LOCAL, files_of, parse, tree};
use crate::sandbox::{PITON, Sandbox, assert_has, assert_lacks};

const ALL: [&str; 3] = ["init", "--agent", "all"];

fn with_folders(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    names.iter().for_each(|name| fs::create_dir_all(sandbox.home.join(name)).unwrap());
    sandbox
}

#[test]
fn all_wires_the_agents_that_are_found_and_names_the_others() {
    assert_has(&Sandbox::new().error(&ALL), &["no agent was found"]);

    let sandbox = with_folders(&[".codex"]);
    let program = sandbox.write("../bin/claude", "");
    fs::set_permissions(&program, Permissions::from_mode(0o755)).unwrap();
    let before = tree(&sandbox.root);
    let init = |flags: &[&str]| {
        let mut command = sandbox.command(PITON);
        let output = command.args(ALL).args(flags).env("PATH", sandbox.root.join("bin")).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    let lines: Vec<Value> = init(&["--dry-run", "--json"]).lines().map(parse).collect();
    let changed = lines.iter().filter(|line| line["changed"] == true).map(|line| &line["agent"]);
    assert_eq!(Vec::from_iter(changed), ["claude", "codex"]);
    assert_eq!(lines.iter().filter(|line| line["skipped"].is_string()).count(), HOSTS.len() - 2);
    assert_eq!(tree(&sandbox.root), before);

    let said = init(&["--trust"]);
    assert_has(
        &said,
        &["Wired Claude Code for this project", "Wired Codex", "not found: opencode, "],
    );
    assert_eq!(said.matches("Start or resume").count(), 1, "{said}");
    assert_has(&sandbox.read("../home/.codex/config.toml"), &["trusted_hash"]);
    sandbox.ok(&["uninstall", "--agent", "all"]);
    assert_eq!(tree(&sandbox.root), before);
}

#[test]
fn all_goes_on_past_an_agent_that_fails() {
    let sandbox = with_folders(&[".claude", ".codex"]);
    sandbox.write(LOCAL, "{");
    assert_has(&sandbox.error(&ALL), &["is not valid JSON", "could not wire Claude Code"]);
    assert!(sandbox.home.join(".codex/hooks.json").exists());
    assert_has(
        &sandbox.ok(&[&ALL[..], &["--user"]].concat()),
        &["Wired Claude Code for every", "Codex is already"],
    );
}

#[test]
fn a_flag_that_the_agent_cannot_use_is_an_error() {
    let sandbox = Sandbox::new();
    assert_has(
        &sandbox.error(&["init", "--agent", "codex", "--compact"]),
        &["--compact goes with --agent claude"],
    );
    assert_has(&sandbox.error(&["init", "--trust"]), &["--trust goes with --agent codex"]);
    assert_eq!(tree(&sandbox.root), tree(&Sandbox::new().root));
}

#[test]
fn uninstall_deletes_the_folders_that_init_created_and_no_others() {
    for host in HOSTS {
        for (scope, has_folder) in [(None, false), (Some("--user"), false), (Some("--user"), true)]
        {
            let folder = [host.settings().folder_name()];
            let sandbox = with_folders(if has_folder { &folder } else { &[] });
            let before = tree(&sandbox.root);
            let run = |command| {
                sandbox
                    .ok(&Vec::from_iter([command, "--agent", host.id()].into_iter().chain(scope)))
            };
            run("init");
            assert_has(&run("init"), &["already wired"]);
            run("uninstall");
            assert_eq!(tree(&sandbox.root), before, "{host:?} {scope:?}");
        }
    }
}

#[test]
fn broken_settings_of_agents_that_were_never_wired_concern_no_command() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["init"]);
    for host in &HOSTS[1..] {
        for scope in [None, Some("--user")] {
            let init = ["init", "--agent", host.id()].into_iter().chain(scope);
            for file in files_of(&Vec::from_iter(init)) {
                sandbox.write(&file, "[projects.\"/src/piton\"]\nmodel = big");
            }
        }
    }
    assert_has(&sandbox.ok(&["doctor"]), &["0 problems, 0 warnings"]);
    assert_lacks(&sandbox.ok(&["status"]), &["problem"]);
    for host in HOSTS {
        let output = sandbox.run(&["uninstall", "--agent", host.id()]);
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
    sandbox.write(LOCAL, "{");
    assert_eq!(sandbox.json(&["uninstall"])[0]["changed"], false);
}
