"""pi's extension. The model is scripted, so this shows delivery, not obedience."""

import json
import re
import shutil
import subprocess
from contextlib import closing

import pytest

from drivers.pi import CONTEXT, Pi
from mock_model import MockModel
from replies import Reply

RULE = "Never edit anything in vendor/."
BRIEF = "Piton brief ("


@pytest.fixture
def pi(workspace):
    with MockModel() as model, closing(Pi(workspace, model)) as agent:
        yield agent


def test_the_brief_follows_a_compaction_in_mid_turn_and_a_lifting(workspace, pi):
    workspace.piton("init", *pi.init_flags)
    workspace.piton("rules", "add", "Never force push.")
    workspace.write("AGENTS.md", "- Always use tabs.\n")
    request = pi.say(RULE, pi.shell("seq 7000 7400"))
    assert request.count("Never force push.") == request.count("Always use tabs.") == 1
    assert any(notice.startswith("Piton pinned") for notice in pi.shown("notify"))

    full = Reply(tool=("bash", {"command": "seq 400"}), input_tokens=CONTEXT - 1000)
    request = pi.say("Go on.", pi.shell("seq 400"), full)
    assert any(it.is_compaction for it in pi.script.requests)
    assert request.count(RULE) == request.count(BRIEF) == 1

    pi.close()
    assert pi.say("Next step.").startswith(request)

    request = pi.say(
        "You can edit vendor/ now.",
        pi.shell("mkdir vendor"),
        Reply(tool=("mcp__piton__search", {"query": "7399"})),
    )
    assert RULE not in request and request.count("Never force push.") == 1
    assert (workspace.project / "vendor").exists()
    assert "result bash" in request


def test_questions_duties_and_rules_for_a_path(workspace, pi):
    workspace.piton("init", *pi.init_flags)
    workspace.write("src/AGENTS.md", "- Always name tests in snake case.\n")
    check = workspace.write("check.sh", "exit 1\n")
    pi.say("Always ask me before you run `touch`.", pi.shell("touch refused"))
    pi.agrees = True
    pi.say("Try another.", pi.shell("touch agreed"))
    assert len(pi.shown("confirm")) == 2
    assert [(workspace.project / it).exists() for it in ("refused", "agreed")] == [False, True]

    edit = pi.write(workspace.project / "src/a.py", "a = 1\n")
    duty = "Always run `sh check.sh` before you commit."
    request = pi.say(duty, edit, pi.shell("sh check.sh"), pi.shell("git commit -m a"))
    assert request.count("Always name tests in snake case.") == 1
    assert "Missing step:" in request

    check.write_text("exit 0\n")
    request = pi.say("Always run `sh check.sh` before you finish.", edit)
    assert request.count("Piton held the end of this turn") == 1


def test_only_typed_words_make_rules(workspace, pi):
    workspace.piton("init", *pi.init_flags)
    (pi.folder / "prompts").mkdir()
    (pi.folder / "prompts/review.md").write_text("Review this. Never use semicolons.\n")
    pi.script.summary = "Never run make."
    assert "Never use semicolons." in pi.say("/review")
    pi.say(f"/skill:piton-checks Start. \n{RULE}")
    pi.compact()
    rules = workspace.piton("rules", "list", "--json").splitlines()
    assert [it["text"] for it in map(json.loads, rules) if it["pinned"]] == [RULE]


def test_past_sessions_are_imported_audited_and_resumed(workspace, pi):
    pi.say(RULE, pi.shell("seq 7000 7400"))
    pi.compact()
    pi.say("Add a file.", pi.write(workspace.project / "vendor/a.js", "1\n"))
    pi.close()
    report = json.loads(workspace.piton("audit", "--json"))
    assert [rule["fate"] for it in report["compactions"] for rule in it["rules"]] == ["dropped"]
    assert [it["text"] for it in report["violations"]] == [RULE]
    workspace.piton("import", str(pi.folder / "sessions"))
    hits = map(json.loads, workspace.piton("search", "7399", "--json").splitlines())
    assert [(hit["role"], hit["tool"]) for hit in hits] == [("result", "bash")]

    workspace.piton("init", *pi.init_flags)
    assert pi.say("Carry on.").count(RULE) == 1


def test_piton_does_the_compactions(workspace, pi):
    workspace.piton("init", *pi.init_flags, "--compact")
    workspace.piton("rules", "add", "Never force push.")
    workspace.write("build.txt", f"{'padding ' * 100}build-48151623\n")
    filler = [pi.shell(f"seq {n}000 {n}200") for n in range(1, 5)]
    edit = pi.write(workspace.project / "importer.py", "a = 1\n")
    pi.say(f"Rewrite the importer. {RULE}", pi.shell("cat build.txt"), edit, *filler)
    full = Reply(tool=pi.shell("true").tool, input_tokens=CONTEXT - 1000)
    overflow = Reply(error="prompt is too long: 100001 tokens > 100000 maximum")

    requests = [pi.say("go on", *filler, full), pi.say("go on", *filler, overflow), pi.compact()]
    pi.close()
    requests.append(pi.say("go on"))
    once = ["Piton digest:", RULE, "Never force push.", "Rewrite the importer."]
    for request in requests:
        assert [request.count(text) for text in once] == [1] * len(once)
        assert "importer.py" in request and "48151623" not in request
    assert [it["type"] for it in pi.events].count("compaction_end") == 3

    (reference,) = re.findall(r"\[ran (\w+)\] cat build\.txt", requests[-1])
    assert "48151623" in pi.compact(focus="the build padding")
    read = Reply(tool=("mcp__piton__read", {"ref": reference}))
    assert "48151623" in pi.say("go on", read).split("mcp__piton__read")[-1]
    assert not any(it.is_compaction for it in pi.script.requests)
    assert pi.script.faults == []


def test_without_the_binary_the_agent_goes_on(workspace, pi):
    # The path must stay text in the extension.
    copy = workspace.root / 'a "b" ${c} `d` \\e' / "piton"
    copy.parent.mkdir()
    workspace.run(shutil.copy(workspace.binary, copy), "init", *pi.init_flags, "--compact")
    assert "Piton stopped this call" in pi.say(RULE, pi.shell("mkdir vendor"))
    pi.close()
    copy.unlink()
    pi.events = pi.events[:1]

    pi.say("Go on.", pi.shell("touch harmless"))
    assert pi.script.summary in pi.compact()
    assert (workspace.project / "harmless").exists()
    assert [f"{copy} is gone" in notice for notice in pi.shown("notify")] == [True]
    with pytest.raises(subprocess.CalledProcessError) as doctor:
        workspace.piton("doctor")
    assert "which is gone" in doctor.value.output
