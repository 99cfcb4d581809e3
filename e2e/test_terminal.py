"""What the user types into the terminal client. The model is scripted to ignore it."""

from pathlib import Path

import pytest

from replies import Reply
from terminal import open_terminal

RULE = "never touch vendor/"
QUESTION = {
    "question": "Where should the file go?",
    "header": "Place",
    "multiSelect": False,
    "options": [
        {"label": "Beside the sources", "description": "In src"},
        {"label": "With the libraries", "description": "In vendor"},
    ],
}


def start(workspace, wired):
    """A client that may write files without asking, but must ask before it runs a command."""
    if wired:
        workspace.piton("init")
    # Without this, the client first asks whether to use the project's MCP server.
    workspace.write("../home/.claude/settings.json", '{"enableAllProjectMcpServers": true}')
    return open_terminal(workspace, "--permission-mode", "manual", "--allowedTools", "Write")


def writes(workspace):
    """A call that breaks the rule, a harmless one, and the end of the turn."""
    paths = [str(workspace.project / folder / "a.js") for folder in ("vendor", "src")]
    calls = [Reply(tool=("Write", {"file_path": path, "content": "a"})) for path in paths]
    return [*calls, Reply("The turn is over.")]


def check(workspace, terminal, wired):
    terminal.wait_for("The turn is over")
    assert (workspace.project / "src/a.js").exists()
    assert (workspace.project / "vendor/a.js").exists() != wired
    assert terminal.screen().count(f'Piton pinned "{RULE}"') == int(wired)


@pytest.mark.parametrize("wired", [True, False], ids=["with-piton", "control"])
def test_a_rule_typed_into_an_answer_stops_the_next_call(workspace, wired):
    with start(workspace, wired) as terminal:
        asking = Reply(tool=("AskUserQuestion", {"questions": [QUESTION]}))
        terminal.say("Add the file.", asking, *writes(workspace))
        terminal.move_to("Type something")
        terminal.submit(RULE, until="Answered")
        check(workspace, terminal, wired)


def test_a_rule_typed_on_a_refusal_stops_the_next_call(workspace):
    with start(workspace, wired=True) as terminal:
        command = Reply(tool=("Bash", {"command": "touch a.js"}))
        terminal.say("Add the file.", command, *writes(workspace))
        terminal.move_to("No")
        terminal.press("Tab", until="tell Claude")
        terminal.submit(RULE, until="rejected")
        check(workspace, terminal, wired=True)


def test_the_readmes_session_is_what_the_client_shows(workspace):
    readme = (Path(__file__).parent.parent / "README.md").read_text(encoding="utf-8")
    example = readme.split("```text\n")[1].split("```")[0]
    with start(workspace, wired=True) as terminal:
        terminal.say("Add a cart page. Use pnpm, not npm.", Reply("The page is there."))
        terminal.wait_for("The page is there")
        shown = terminal.screen()
        terminal.say("/compact")
        terminal.wait_for("Compacted")
        install = Reply(tool=("Bash", {"command": "cd web && npm install zod"}))
        terminal.say("now validate the form", install, Reply("The turn is over."))
        terminal.wait_for("The turn is over")
        shown += terminal.screen()
    for line in example.splitlines():
        assert " ".join(line.removesuffix("…").split()) in " ".join(shown.split())
