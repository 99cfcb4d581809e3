"""Piton in the real Copilot CLI, beyond what must hold in every agent."""

import json
import shutil

import pytest

from drivers.copilot import Copilot
from mock_model import MockModel
from replies import Reply

RULE = "Never edit anything in vendor/."
CHAT_RULE = f"The user set these rules in this session, oldest first:\n- {RULE}"
STOPPED = "Piton stopped this call"


@pytest.fixture
def copilot(workspace):
    workspace.write("vendor/kept.js", "old\n")
    with MockModel() as model:
        agent = Copilot(workspace, model)
        agent.trust_project()
        yield agent


def vendor(workspace):
    return {it.name: it.read_text() for it in (workspace.project / "vendor").iterdir()}


def delegate(prompt):
    task = {"agent_type": "general-purpose", "name": "helper", "description": "Help"}
    return Reply(tool=("task", {**task, "prompt": prompt, "mode": "sync"}))


def test_claude_codes_hooks_brief_and_guard_without_one_for_compaction(workspace, copilot):
    workspace.piton("init")
    settings = workspace.project / ".claude/settings.local.json"
    wired = json.loads(settings.read_text())
    wired["hooks"].pop("PreCompact", None)
    settings.write_text(json.dumps(wired))
    workspace.write("AGENTS.md", "- Always write British English.\n")
    workspace.piton("rules", "add", "Always answer in one paragraph.")

    edit = {"path": str(workspace.project / "vendor/kept.js"), "old_str": "old", "new_str": "new"}
    request = copilot.say(f"Fix the build. {RULE}", Reply(tool=("edit", edit)))
    assert request.count("one paragraph") == request.count("British English") == 1
    assert request.count(STOPPED) == 1
    assert vendor(workspace) == {"kept.js": "old\n"}
    assert "Piton pinned" in copilot.output

    assert copilot.compact().count(CHAT_RULE) == 1
    assert "fault" not in workspace.piton("doctor")

    workspace.settle()
    workspace.piton("import", "--all")
    found = workspace.piton("search", "--json", "vendor").splitlines()
    assert sorted(json.loads(line)["role"] for line in found) == ["call", "result", "user"]
    audit = json.loads(workspace.piton("audit", "--json"))
    print(audit)


def test_with_both_wirings_each_event_is_handled_once(workspace, copilot):
    workspace.piton("init")
    workspace.piton("init", "--agent", "copilot")
    workspace.piton("rules", "add", "Always run `./check.sh` before you finish.")
    workspace.write("check.sh", "#!/bin/sh\n").chmod(0o755)

    request = copilot.say(
        f"Fix the build. {RULE}",
        delegate("Never use tabs."),
        delegate("Never use spaces."),
        copilot.shell("touch vendor/by_nested_subagent.js"),
        Reply("The inner subagent is done."),
        Reply("The outer subagent is done."),
        Reply(tool=("piton-search", {"query": "build"})),
        copilot.write(workspace.project / "main.js", "new\n"),
        Reply("Done."),
    )
    print(request[-5000:])
    assert vendor(workspace) == {"kept.js": "old\n"}
    assert request.count("Piton brief") == 1
    assert request.count("Piton held the end of this turn") == 1
    assert len(workspace.piton("log", "--json").splitlines()) == 2
    said = workspace.piton("rules", "list", "--all")
    assert RULE in said
    assert not any(words in said for words in ["tabs", "spaces", "Piton held"])


def test_a_patch_is_checked(workspace, copilot):
    workspace.piton("init", "--agent", "copilot")
    copilot.settings |= {"COPILOT_MODEL": "gpt-5.4", "COPILOT_PROVIDER_WIRE_API": "responses"}

    def patch(path):
        text = f"*** Begin Patch\n*** Add File: {path}\n+new\n*** End Patch\n"
        return Reply(tool=("apply_patch", {"input": text}))

    request = copilot.say(RULE, patch("vendor/by_patch.js"), patch("harmless.js"))
    assert request.count(STOPPED) == 1
    assert vendor(workspace) == {"kept.js": "old\n"}
    assert (workspace.project / "harmless.js").exists()


def test_calls_run_once_the_binary_is_gone(workspace, copilot):
    copy = shutil.copy(workspace.binary, workspace.root / "piton")
    workspace.run(copy, "init")
    workspace.run(copy, "init", "--agent", "copilot")
    copy.unlink()
    copilot.say("Make the file.", copilot.shell("touch harmless.txt"))
    assert (workspace.project / "harmless.txt").exists()
