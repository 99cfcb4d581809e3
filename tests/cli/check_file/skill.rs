//! The skill that `piton init` installs.

use std::fs;

use crate::sandbox::{Sandbox, assert_has, assert_lacks};

const TEXT: &str = include_str!("../../../plugin/skills/piton-checks/SKILL.md");
const IN_PROJECT: &str = ".claude/skills/piton-checks/SKILL.md";

#[test]
fn init_installs_and_refreshes_it_and_uninstall_removes_it() {
    for (flags, path, top) in [
        (&[][..], IN_PROJECT, ".claude"),
        (&["--user"], "../home/.claude/skills/piton-checks/SKILL.md", "../home/.claude"),
        (&["--agent", "codex"], "../home/.agents/skills/piton-checks/SKILL.md", "../home/.agents"),
    ] {
        let sandbox = Sandbox::new();
        let run = |command: &[&str]| sandbox.ok(&[command, flags].concat());
        run(&["init", "--dry-run"]);
        assert!(!sandbox.project.join(top).exists());
        assert_eq!(run(&["init"]).matches("the skill piton-checks").count(), 1);
        assert_eq!(sandbox.read(path), TEXT);

        sandbox.write(path, &TEXT[..TEXT.find("# Write").unwrap()]);
        run(&["init"]);
        run(&["uninstall", "--dry-run"]);
        assert_eq!(sandbox.read(path), TEXT);
        run(&["uninstall"]);
        assert!(!sandbox.project.join(top).exists());
    }
}

#[test]
fn it_is_kept_out_of_git_and_leaves_other_skills_alone() {
    let sandbox = Sandbox::new();
    let other = sandbox.write(".claude/skills/other/SKILL.md", "Another skill.");
    sandbox.ok(&["init"]);
    assert_has(&sandbox.read(".git/info/exclude"), &[&format!("\n/{IN_PROJECT}\n")]);
    fs::remove_file(sandbox.project.join(".claude/settings.local.json")).unwrap();
    fs::remove_file(sandbox.project.join(".mcp.json")).unwrap();
    fs::remove_file(sandbox.home.join(".claude.json")).unwrap();
    assert_has(&sandbox.ok(&["uninstall"]), &[&format!("Removed {IN_PROJECT}")]);
    assert_lacks(&sandbox.read(".git/info/exclude"), &["skills"]);
    assert!(other.exists());
}

#[test]
fn a_copy_that_the_user_has_taken_over_stays() {
    let sandbox = Sandbox::new();
    sandbox.write(IN_PROJECT, "My own way.");
    sandbox.ok(&["init"]);
    sandbox.ok(&["uninstall"]);
    assert_eq!(sandbox.read(IN_PROJECT), "My own way.");
}
