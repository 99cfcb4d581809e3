"""Pauses and held turns in the real clients. The model is scripted: this shows what reaches it and
which calls run, not what a model would make of a pause."""

import json

import pytest

from codex import Codex
from mock_model import MockModel
from replies import Reply

RULES = "- Run `make test` before every commit.\n- Run `make lint` before you finish.\n"
COMMIT = "git add -A && git commit -qm round"
PAUSED = "Piton paused this call"
HELD = "Piton held the end of this turn"


@pytest.fixture(params=["claude", "codex"])
def client(request, workspace):
    """A `say` that runs one turn, whose replies are shell commands or `None` to end the turn."""
    is_codex = request.param == "codex"
    workspace.write("AGENTS.md" if is_codex else "CLAUDE.md", RULES)
    stand_in = workspace.write(
        "../bin/make", '#!/bin/sh\necho "$1" >> ../ran\n[ ! -e ../broken ]\n'
    )
    stand_in.chmod(0o755)
    workspace.env["PATH"] = f"{stand_in.parent}:{workspace.env['PATH']}"
    workspace.write("../home/.profile", f'PATH="{stand_in.parent}:$PATH"\n')
    workspace.write("../home/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n")

    def reply(command):
        if command is None:
            return Reply("Done.")
        return Reply(
            tool=("exec_command", {"cmd": command}) if is_codex else ("Bash", {"command": command})
        )

    if is_codex:
        with MockModel() as model:
            codex = Codex(workspace, model)
            workspace.piton("init", "--agent", "codex", "--trust")
            yield lambda prompt, *commands: codex.say(prompt, *map(reply, commands))
    else:
        workspace.piton("init")
        with workspace.claude() as session:
            yield lambda prompt, *commands: session.say(prompt, *map(reply, commands))


def commits(workspace):
    return int(workspace.run("git", "rev-list", "--all", "--count"))


def holds(workspace):
    return workspace.piton("log").count("End of turn")


def test_a_commit_without_the_test_is_paused_and_runs_after_it(workspace, client):
    request = client("Fix the rounding.", "echo 1 > a.py", COMMIT, "make lint")
    assert (request.count(PAUSED), commits(workspace)) == (1, 0)
    assert "Run `make test` before every commit." in request

    request = client("Go on.", "echo 2 > a.py", "make test", COMMIT, "make lint")
    assert (request.count(PAUSED), commits(workspace)) == (1, 1)

    request = client("Go on.", "echo 3 > a.py", COMMIT, COMMIT, "make lint")
    assert (request.count(PAUSED), commits(workspace)) == (2, 2)
    assert HELD not in request


def test_a_turn_is_held_once_and_never_loops(workspace, client):
    assert HELD not in client("Why is it slow?", "ls")

    # The model ignores the hold, changes more, and ends its turn again.
    request = client("Rename the helper.", "echo 1 > a.py", None, "echo 2 > a.py", None)
    # Claude Code gives the model the reason twice.
    mentions = request.count(HELD)
    assert (mentions > 0, holds(workspace)) == (True, 1)

    request = client("Rename the other one.", "echo 3 > a.py", None, "make lint", None)
    assert (request.count(HELD), holds(workspace)) == (2 * mentions, 2)
    assert (workspace.root / "ran").read_text() == "lint\n"

    # The host hands the reason to the model in the user's role.
    client("Thanks.")
    assert "Piton held" not in json.loads(workspace.piton("brief", "--json"))["text"]


@pytest.mark.parametrize("client", ["claude"], indirect=True)
def test_a_failed_test_meets_no_duty(workspace, client):
    workspace.write("../broken", "")
    request = client("Fix the rounding.", "echo 1 > a.py", "make test", COMMIT)
    assert "it has only failed since a.py changed" in request
    assert commits(workspace) == 0
