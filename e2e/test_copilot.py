"""Piton in the real Copilot CLI, beyond what must hold in every agent."""

import json
import shutil
import time

import pytest

from drivers.copilot import Copilot
from mock_model import MockModel
from replies import Reply

RULE = "Never edit anything in vendor/."
CHAT_RULE = f"The user set these rules in this session, oldest first:\n- {RULE}"
CALL_CONTEXT = "Additional context from preToolUse hook"
STOPPED = "Piton stopped this call"


@pytest.fixture
def copilot(workspace):
    workspace.write("vendor/kept.js", "old\n")
    with MockModel() as model:
        yield Copilot(workspace, model)


def vendor(workspace):
    return {it.name: it.read_text() for it in (workspace.project / "vendor").iterdir()}


def delegate(prompt):
    task = {"agent_type": "general-purpose", "name": "helper", "description": "Help"}
    return Reply(tool=("task", {**task, "prompt": prompt, "mode": "sync"}))


def delay_summary_until_brief(script):
    """Lets a compaction end only once a call has brought a brief, which it could then drop."""
    is_summary_request = script.is_summary_request

    def is_summary_request_after_waiting(body):
        if not is_summary_request(body):
            return False
        deadline = time.monotonic() + 20
        while CALL_CONTEXT not in script.requests[-1].text and time.monotonic() < deadline:
            time.sleep(0.02)
        return True

    script.is_summary_request = is_summary_request_after_waiting


def test_claude_codes_hooks_brief_and_guard_without_one_for_compaction(workspace, copilot):
    workspace.piton("init")
    copilot.trust_project()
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

    delay_summary_until_brief(copilot.script)
    assert {it.count(CHAT_RULE) for it in copilot.requests_after_compaction()} == {1}
    assert "no fault was logged" in workspace.piton("doctor")


def test_the_clients_transcript_is_imported_and_audited(workspace, copilot):
    copilot.say(f"Fix the build. {RULE}", copilot.shell("echo $((6 * 7007)) | tee vendor/a.js"))
    copilot.script.summary = "<overview>The work was about zebras.</overview>"
    copilot.compact()

    workspace.piton("import", "--all")

    def roles(words):
        found = workspace.piton("search", "--json", words).splitlines()
        return sorted(json.loads(line)["role"] for line in found)

    assert roles("vendor") == ["call", "user"]
    assert roles("42042") == ["result"]
    assert roles("zebras") == ["summary"]

    audit = json.loads(workspace.piton("audit", "--json"))
    (compaction,) = audit["compactions"]
    assert (compaction["host"], compaction["trigger"]) == ("copilot", "auto")
    # The summary omits the rule, but the client keeps short prompts beside it.
    assert [(it["text"], it["fate"]) for it in compaction["rules"]] == [(RULE, "kept")]
    assert [it["deed"] for it in audit["violations"]] == ["write vendor/a.js"]


def test_with_both_wirings_each_event_is_handled_once(workspace, copilot):
    workspace.piton("init")
    workspace.piton("init", "--agent", "copilot")
    copilot.trust_project()
    workspace.piton("rules", "add", "Always run `./check.sh` before you finish.")
    workspace.write("check.sh", "#!/bin/sh\n").chmod(0o755)

    request = copilot.say(
        f"Fix the build. {RULE}",
        delegate("Never use tabs."),
        delegate("Never use spaces."),
        copilot.shell("touch vendor/by_nested_subagent.js"),
        Reply("The inner subagent is done."),
        Reply("The outer subagent is done."),
        copilot.write(workspace.project / "main.js", "new\n"),
        Reply("Done."),
    )
    assert vendor(workspace) == {"kept.js": "old\n"}
    assert request.count("Piton brief") == 1
    assert request.count("Piton held the end of this turn") == 1
    assert len(workspace.piton("log", "--json").splitlines()) == 2
    said = workspace.piton("rules", "list", "--all")
    assert RULE in said
    assert not any(words in said for words in ["tabs", "spaces", "Piton held"])


def test_its_own_wiring_has_the_tools_asks_and_sees_failures(workspace, copilot):
    workspace.piton("init", "--agent", "copilot")
    workspace.piton("rules", "add", "Never commit unless `./check.sh` passes.")
    workspace.write("check.sh", "#!/bin/sh\nexit 1\n").chmod(0o755)
    request = copilot.say(
        "Fix the build. Always ask me before you push.",
        Reply(tool=("piton-search", {"query": "zebra"})),
        copilot.write(workspace.project / "main.js", "new\n"),
        copilot.shell("./check.sh"),
        copilot.shell("git commit -m fix"),
        copilot.shell("git push"),
    )
    assert "Nothing was found in this project's history" in request
    assert "Missing step" in request
    assert "(unable to ask user for confirmation): Piton asks" in request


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
    workspace.settle()
    assert "call apply_patch vendor/by_patch.js" in workspace.piton("search", "by_patch")


def test_calls_run_once_the_binary_is_gone(workspace, copilot):
    copy = shutil.copy(workspace.binary, workspace.root / "piton")
    workspace.run(copy, "init")
    workspace.run(copy, "init", "--agent", "copilot")
    copy.unlink()
    copilot.trust_project()
    copilot.say("Make the file.", copilot.shell("touch harmless.txt"))
    assert (workspace.project / "harmless.txt").exists()
