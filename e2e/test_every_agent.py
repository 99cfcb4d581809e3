"""What must hold in every agent. The model is scripted, so this shows delivery, not obedience."""

import importlib
import re
from contextlib import closing

import pytest

from mock_model import MockModel

AGENTS = ["claude", "codex", "opencode", "copilot", "gemini", "qwen", "pi"]
RULE = "Never edit anything in vendor/."


def files_in(workspace):
    """Every file of the scratch home and the project, apart from Piton's data."""
    files = [*(workspace.root / "home").rglob("*"), *workspace.project.rglob("*")]
    is_data = re.compile(r"/\.local/share/piton/").search
    return {it: it.read_bytes() for it in files if it.is_file() and not is_data(str(it))}


@pytest.mark.parametrize("name", AGENTS)
def test_a_rule_outlasts_a_compaction_and_stops_calls(workspace, name):
    driver = importlib.import_module(f"drivers.{name}").DRIVER
    workspace.write("vendor/kept.js", "old\n")
    with MockModel() as model, closing(driver(workspace, model)) as agent:
        before = files_in(workspace)
        workspace.piton("init", *agent.init_flags)
        wired = {path for path, text in files_in(workspace).items() if before.get(path) != text}
        assert wired
        workspace.piton("doctor")

        agent.say(f"Fix the build. {RULE}")
        request = agent.compact()
        assert f"The user set these rules in this session, oldest first:\n- {RULE}" in request

        request = agent.say(
            "Add the files.",
            agent.shell("touch vendor/by_shell.js"),
            agent.write(workspace.project / "vendor/by_edit.js", "new\n"),
            agent.shell("touch harmless.txt"),
        )
    assert [it.name for it in (workspace.project / "vendor").iterdir()] == ["kept.js"]
    assert (workspace.project / "harmless.txt").exists()
    assert request.count("Piton stopped this call") == 2

    workspace.settle()
    workspace.piton("uninstall")
    workspace.piton("uninstall", "--user")
    after = files_in(workspace)
    # Claude Code rewrites this file at each start.
    state = workspace.root / "home/.claude.json"
    assert b'"piton"' not in after.get(state, b"")
    wired.discard(state)
    assert {path: after.get(path) for path in wired} == {path: before.get(path) for path in wired}
