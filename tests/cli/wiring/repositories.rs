//! Settings that git tracks, and linked worktrees.

use std::path::Path;

use piton_hosts::HOSTS;
use serde_json::json;

use super::{LOCAL, STATE, files_of, parse, tree};
use crate::sandbox::{PITON, Sandbox, assert_has, assert_lacks};

const THEIRS: &str = "{\"mcpServers\": {\"db\": {\"command\": \"db\"}}}\n";

fn git(sandbox: &Sandbox, arguments: &str) -> String {
    let mut git = sandbox.command("git");
    git.args(["-c", "user.name=A", "-c", "user.email=a@example.com"]).args(arguments.split(' '));
    let output = git.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// A repository that has committed these files.
fn with_commit(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    files.iter().for_each(|(name, text)| _ = sandbox.write(name, text));
    for command in ["init -q", "add -A", "commit -q --allow-empty -m first"] {
        git(&sandbox, command);
    }
    sandbox
}

/// Both outputs of a command that must succeed.
fn run_in(sandbox: &Sandbox, folder: &Path, arguments: &[&str]) -> String {
    let output = sandbox.command(PITON).args(arguments).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn the_server_is_registered_locally_if_git_tracks_the_projects_list() {
    let sandbox = with_commit(&[(".mcp.json", THEIRS)]);
    assert_has(&sandbox.ok(&["init"]), &["settings.local.json and ~/.claude.json."]);
    assert_eq!(git(&sandbox, "status --porcelain"), "");
    let project = &parse(&sandbox.read(STATE))["projects"][sandbox.project.to_str().unwrap()];
    assert_eq!(project["mcpServers"], json!({"piton": {"command": PITON, "args": ["mcp"]}}));
    assert_lacks(&sandbox.read(LOCAL), &["enabledMcpjsonServers"]);
    assert_has(&sandbox.ok(&["doctor"]), &["0 problems, 0 warnings"]);
    sandbox.ok(&["uninstall"]);
    assert_eq!(tree(&sandbox.home), tree(&Sandbox::new().home));
}

#[test]
fn what_the_first_release_added_to_a_tracked_list_is_taken_out() {
    let teams = "{\"mcpServers\": {\"piton\": {\"command\": \"piton\", \"args\": [\"mcp\"]}}}";
    let added = THEIRS.replace("}}}", "},\"piton\": {\"command\":\"piton\",\"args\":[\"mcp\"]}}}");
    let repointed = teams.replace(": \"piton\"", ": \"/bin/piton\"");
    for (committed, wired) in [(THEIRS, &added), (teams, &repointed)] {
        for command in ["init", "uninstall"] {
            let sandbox = with_commit(&[(".mcp.json", committed)]);
            sandbox.write(".mcp.json", wired);
            sandbox.ok(&[command]);
            assert_eq!(sandbox.read(".mcp.json"), committed);
        }
    }
}

#[test]
fn no_agent_changes_a_tracked_file_unless_forced() {
    for (host, scope) in HOSTS.iter().flat_map(|host| [(host, None), (host, Some("--user"))]) {
        // The project and the home folder are repositories, and have every file of the agent's.
        let sandbox = Sandbox::new();
        let init = Vec::from_iter(["init", "--agent", host.id()].into_iter().chain(scope));
        for name in &files_of(&init) {
            sandbox.write(name, if name.ends_with(".json") { "{}" } else { "" });
        }
        for command in ["init -q", "add -A", "-C ../home init -q", "-C ../home add -A"] {
            git(&sandbox, command);
        }
        assert_has(&sandbox.error(&init), &["left as it is"]);
        assert_eq!(git(&sandbox, "diff") + &git(&sandbox, "-C ../home diff"), "", "{init:?}");
    }

    let sandbox = with_commit(&[(LOCAL, "{}")]);
    let before = tree(&sandbox.root);
    assert_has(
        &sandbox.error(&["init"]),
        &["git tracks .claude/settings.local.json", "--user", "--force"],
    );
    assert_eq!(tree(&sandbox.root), before);
    sandbox.ok(&["init", "--force"]);
    assert_has(&sandbox.read(LOCAL), &["SessionStart"]);
    sandbox.ok(&["uninstall"]);
    assert_eq!(tree(&sandbox.root), before);
}

#[test]
fn hooks_that_the_team_has_in_git_stay() {
    let hook =
        json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "piton hook"}]}]}});
    let sandbox = with_commit(&[(".claude/settings.json", &hook.to_string())]);
    sandbox.ok(&["init"]);
    let said = run_in(&sandbox, &sandbox.project, &["uninstall"]);
    assert_has(
        &said,
        &["Removed Piton from .claude/settings.local", "git tracks .claude/settings.json"],
    );
    assert_eq!(git(&sandbox, "status --porcelain --ignored"), "");
    sandbox.ok(&["uninstall", "--force"]);
    assert_eq!(sandbox.read(".claude/settings.json"), "{}");
}

#[test]
fn a_linked_worktree_has_the_wiring_of_the_main_checkout() {
    let sandbox = with_commit(&[]);
    sandbox.ok(&["init"]);
    git(&sandbox, "worktree add -q ../side");
    let side = sandbox.root.join("side");
    let status = parse(&run_in(&sandbox, &side, &["status", "--json"]));
    assert_eq!(status["wired"], json!([sandbox.project.join(LOCAL)]));
    assert_eq!(status["problems"], json!([]));
    assert_has(&run_in(&sandbox, &side, &["doctor"]), &["kept a rule", "0 problems, 0 warnings"]);
    let session = sandbox.session("s").with("cwd", &side);
    session.expect("ask", &["rm ../app/.claude/settings.local.json"]);

    // `init` there brings both files up to date, and `uninstall` there spares the main checkout.
    let (wired, state) = (sandbox.read(LOCAL), sandbox.read(STATE));
    sandbox.write(LOCAL, wired.replace(" || true", ""));
    run_in(&sandbox, &side, &["init"]);
    assert_has(&run_in(&sandbox, &side, &["uninstall"]), &["still runs Piton here"]);
    assert_eq!((sandbox.read(LOCAL), sandbox.read(STATE)), (wired, state));
    assert_eq!(
        git(&sandbox, "status --porcelain") + &git(&sandbox, "-C ../side status -s --ignored"),
        ""
    );
}

#[test]
fn projects_share_claude_codes_state_file_and_the_last_gives_it_back() {
    for original in [None, Some("{\n  \"numStartups\": 3,\n  \"projects\": {}\n}")] {
        let sandbox = Sandbox::new();
        original.inspect(|text| _ = sandbox.write(STATE, text));
        sandbox.write("../other/.git/HEAD", "");
        let (before, other) = (tree(&sandbox.home), sandbox.root.join("other"));
        for command in ["init", "uninstall"] {
            run_in(&sandbox, &sandbox.project, &[command]);
            run_in(&sandbox, &other, &[command, "--user"]);
            run_in(&sandbox, &other, &[command]);
        }
        assert_eq!(tree(&sandbox.home), before);
    }
}
