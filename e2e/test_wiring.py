"""Wiring that only the real clients can confirm: links, worktrees and files that git tracks."""

import pytest

from client import Workspace
from codex import Codex
from mock_model import MockModel

RULE = "Never edit anything in vendor/."


@pytest.mark.parametrize("link", ["HOME", "CODEX_HOME", "~/.codex"])
def test_codex_trusts_the_hooks_behind_a_link(workspace: Workspace, link: str) -> None:
    workspace.piton("rules", "add", RULE)
    with MockModel() as model:
        codex = Codex(workspace, model)
        other, folder = workspace.root / "other", workspace.root / "home/.codex"
        if link == "~/.codex":
            folder.symlink_to(folder.rename(other))
        else:
            other.symlink_to(folder.parent if link == "HOME" else folder)
            workspace.env[link] = str(other)
        workspace.piton("init", "--agent", "codex", "--trust")
        assert RULE in codex.say("Fix the build.")


def test_a_later_worktree_has_the_hooks_and_the_server(workspace: Workspace) -> None:
    workspace.write(".mcp.json", '{"mcpServers": {}}\n')
    workspace.run("git", "add", ".mcp.json")
    workspace.run("git", "-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-mfirst")
    workspace.piton("init")
    workspace.piton("rules", "add", RULE)
    assert workspace.run("git", "status", "--porcelain") == ""

    workspace.run("git", "worktree", "add", "--quiet", "../side")
    workspace.project = workspace.root / "side"
    workspace.piton("doctor")
    with workspace.claude() as session:
        assert session.say("Fix the build.").count(RULE) == 1
        start = next(event for event in session.events if event.get("subtype") == "init")
    assert [(it["name"], it["status"]) for it in start["mcp_servers"]] == [("piton", "connected")]
