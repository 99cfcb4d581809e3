//! The command lines that `init` writes, and what `doctor` makes of them.

use std::fs;

use serde_json::{Value, json};

use super::{LOCAL, parse};
use crate::sandbox::{PITON, Sandbox, assert_has, assert_lacks, spawn};

fn hooks_in(settings: &mut Value) -> impl Iterator<Item = &mut Value> {
    let groups = settings["hooks"].as_object_mut().unwrap().values_mut();
    groups.flat_map(|groups| groups[0]["hooks"].as_array_mut().unwrap())
}

fn change_hooks(sandbox: &Sandbox, change: impl FnMut(&mut Value)) {
    let mut settings = parse(&sandbox.read(LOCAL));
    hooks_in(&mut settings).for_each(change);
    sandbox.write(LOCAL, settings.to_string());
}

/// Wires a copy of the binary that is in `folder`.
fn wired_from(folder: &str) -> (Sandbox, std::path::PathBuf) {
    let sandbox = Sandbox::new();
    let copy = sandbox.write(&format!("../{folder}/keep"), "").with_file_name("piton");
    assert!(sandbox.command("/bin/cp").arg(PITON).arg(&copy).status().unwrap().success());
    assert!(sandbox.command(&copy).arg("init").output().unwrap().status.success());
    (sandbox, copy)
}

#[test]
fn with_the_binary_gone_every_hook_succeeds_and_one_tells_the_user() {
    let (sandbox, copy) = wired_from("my bin");
    fs::remove_file(copy).unwrap();
    let mut said = String::new();
    for hook in hooks_in(&mut parse(&sandbox.read(LOCAL))) {
        let mut shell = sandbox.command("/bin/sh");
        let child = spawn(shell.args(["-c", hook["command"].as_str().unwrap()]), b"");
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{hook}");
        said += &String::from_utf8_lossy(&output.stdout);
    }
    assert_has(parse(&said)["systemMessage"].as_str().unwrap(), &["did not run", "piton init"]);
}

#[test]
fn hooks_in_exec_form_or_of_the_first_release_are_brought_up_to_date_and_removed() {
    let older = |hook: &mut Value| hook["command"] = format!("{PITON} hook").into();
    let in_exec_form = |hook: &mut Value| {
        let line = hook["command"].as_str().unwrap().split(" ||").next().unwrap().to_owned();
        hook["args"] = line.split(' ').skip(1).collect();
        hook["command"] = PITON.into();
    };
    for change in [older, in_exec_form] {
        let sandbox = Sandbox::new();
        sandbox.ok(&["init"]);
        let wired = parse(&sandbox.read(LOCAL));
        change_hooks(&sandbox, change);
        assert_has(&sandbox.ok(&["doctor"]), &["kept a rule"]);
        sandbox.ok(&["init"]);
        assert_eq!(parse(&sandbox.read(LOCAL)), wired);
        change_hooks(&sandbox, change);
        sandbox.ok(&["uninstall"]);
        assert_lacks(&sandbox.read(LOCAL), &["hook"]);
    }
}

#[test]
fn doctor_runs_no_command_that_hides_in_a_hook_and_no_link_in_the_project() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["init"]);
    let (ran, link) = (sandbox.root.join("ran"), sandbox.project.join("piton"));
    std::os::unix::fs::symlink("/bin/sh", &link).unwrap();
    for line in [
        format!("{PITON} hook --agent \"$(: > {})\"", ran.display()),
        format!("{PITON} hook --agent claude>{}", ran.display()),
        format!("{} hook", link.display()),
    ] {
        change_hooks(&sandbox, |hook| hook["command"] = json!(line));
        let report = String::from_utf8(sandbox.run(&["doctor"]).stdout).unwrap();
        assert_has(&report, &["was not tried"]);
        assert!(!ran.exists(), "{line}");
    }
}

#[test]
#[ignore = "needs pwsh"]
fn doctor_finds_a_line_that_powershell_cannot_run_and_init_mends_it() {
    let (sandbox, copy) = wired_from("Ann O'Lee");
    change_hooks(&sandbox, |hook| hook["shell"] = "powershell".into());
    let run = |command: &str| {
        let mut piton = sandbox.command(&copy);
        piton
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("POWERSHELL_TELEMETRY_OPTOUT", "1");
        String::from_utf8(piton.arg(command).output().unwrap().stdout).unwrap()
    };
    assert_has(&run("doctor"), &["failed: one ended with exit status: 1"]);
    run("init");
    assert_has(&run("doctor"), &["kept a rule", "0 problems"]);
}
