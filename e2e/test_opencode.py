"""opencode's plugin. The model is scripted, so this shows delivery, not obedience."""

import json
import shutil
import time
from contextlib import closing

import pytest

from client import TIMEOUT
from drivers.opencode import FULL_CONTEXT, Opencode
from mock_model import MockModel
from replies import Reply

RULE = "Never edit anything in vendor/."
DUTY = "Always run `make check` before you finish."
BRIEF = "Piton brief ("
STOPPED = "Piton stopped this call"


@pytest.fixture
def opencode(workspace):
    with MockModel() as model, closing(Opencode(workspace, model)) as agent:
        yield agent


def test_a_session_of_several_runs(workspace, opencode):
    workspace.piton("init", *opencode.init_flags)
    workspace.piton("rules", "add", "Never force push.")
    requests = opencode.script.requests
    full = Reply(tool=opencode.shell("seq 400").tool, input_tokens=FULL_CONTEXT)
    notices = opencode.run(
        f"Fix the build. {RULE}",
        opencode.shell("seq 7000 7400"),
        full,
        Reply(tool=("piton_search", {"query": "7399"})),
        Reply("The last reply."),
    )
    assert f'Piton pinned "{RULE}"' in notices
    assert requests[0].text.count("Never force push.") == 1
    (summary,) = (it.text for it in requests if it.is_compaction)
    assert opencode.titles and BRIEF not in "".join([*opencode.titles, summary])
    request = requests[-1].text
    assert request.count(BRIEF) == 1 and f"oldest first:\n- {RULE}" in request
    assert "result bash" in request
    assert "The last reply." in workspace.piton("search", "last reply")

    edit = opencode.write(workspace.project / "a.py", "a = 1\n")
    notices = opencode.run(DUTY, edit)
    assert requests[-1].text.startswith(request)
    assert "the agent did not get this:\nPiton held" in notices
    assert not (workspace.project / ".opencode").exists()


def test_subagents_edits_commands_liftings_and_duties(workspace, opencode):
    workspace.piton("init", *opencode.init_flags)
    kept = workspace.write("vendor/kept.js", "old\n")
    workspace.write("src/AGENTS.md", "- Always name tests in snake case.\n")
    commands = workspace.root / "home/.config/opencode/commands"
    commands.mkdir()
    (commands / "review.md").write_text("Review this. Never use semicolons.\n")
    request = opencode.say(
        RULE,
        Reply(tool=("edit", {"filePath": str(kept), "oldString": "old", "newString": "new"})),
        Reply(tool=("bash", {"command": "rm kept.js", "workdir": "vendor", "description": "a"})),
        opencode.write(workspace.project / "src/a.py", "a = 1\n"),
    )
    assert request.count(STOPPED) == 2
    assert request.count("Always name tests in snake case.") == 1

    task = {"description": "work", "prompt": "Never run make.", "subagent_type": "general"}
    opencode.say("Delegate.", Reply(tool=("task", task)), opencode.shell("rm vendor/kept.js"))
    subagents = opencode.script.requests[-2].text
    assert "Never run make." in subagents and "src/a.py" not in subagents
    assert f"oldest first:\n- {RULE}" in subagents and STOPPED in subagents
    assert kept.read_text() == "old\n"

    opencode.post("command", {"command": "review", "arguments": ""})
    assert "Never use semicolons." in opencode.script.requests[-1].text
    assert f"oldest first:\n- {RULE}" in opencode.compact()
    rules = workspace.piton("rules", "list", "--json").splitlines()
    chat = [it for it in map(json.loads, rules) if it["pinned"] and "snake" not in it["text"]]
    assert [it["text"] for it in chat] == [RULE]

    assert f"- {RULE}" not in opencode.say("You can edit vendor/ now.")

    edit = opencode.write(workspace.project / "b.py", "b = 1\n")
    opencode.say(DUTY, edit, opencode.shell("make check"))
    deadline = time.monotonic() + TIMEOUT
    while "Piton held the end of this turn" not in opencode.script.requests[-1].text:
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_init_moves_a_session_off_the_proxy_and_it_outlives_the_binary(workspace, opencode):
    opencode.say(RULE)
    opencode.close()
    original = opencode.config.read_text()
    workspace.run("git", "add", opencode.config)
    settings = json.loads(original)
    options = settings["provider"]["mock"]["options"]
    options |= {"baseURL": "http://127.0.0.1:8257/v1", "pitonReplaced": options["baseURL"]}
    settings["mcp"] = {"piton": {"type": "local", "command": [str(workspace.binary), "mcp"]}}
    opencode.config.write_text(json.dumps(settings, indent=2))

    copy = shutil.copy(workspace.binary, workspace.root / "piton")
    workspace.run(copy, "init", *opencode.init_flags)
    assert opencode.config.read_text() == original
    assert STOPPED in opencode.say("Go on.", opencode.shell("mkdir vendor"))
    opencode.close()

    copy.unlink()
    notices = opencode.run("Go on.", opencode.shell("touch harmless"))
    assert (workspace.project / "harmless").exists()
    assert notices.count(f"{copy} is gone") == 1
