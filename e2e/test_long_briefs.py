"""Rules that take several times what a host passes on from one hook."""

import json
import re

import pytest

from codex import Codex
from mock_model import MockModel
from replies import Reply, delegate

RULES = [
    f"Never call service {n} from a request handler, since the nightly job of team {n} holds "
    "its only connection until the morning."
    for n in range(300)
]


@pytest.fixture(autouse=True)
def saved_rules(workspace):
    workspace.write("../rules.md", "".join(f"- {rule}\n" for rule in RULES))
    workspace.piton("rules", "import", "../rules.md")


def not_once(request):
    return {rule: request.count(rule) for rule in RULES if request.count(rule) != 1}


def test_claude_code_gets_each_rule_once(workspace):
    workspace.piton("init")
    with workspace.claude() as session:
        assert not_once(session.say("Fix the build.")) == {}
        for trigger in ["manual", "auto"]:
            request = session.compact(trigger)
            assert not_once(request) == {}
            parts = re.findall(r"lines\): part (\d) of (\d)", request)
            assert sorted(parts) == [(str(n + 1), str(len(parts))) for n in range(len(parts))]
        assert session.compactions() == ["manual", "auto"]

        session.say("Delegate.", delegate())
        assert not_once(session.requests("subagent")[0]) == {}
        assert session.notices() == []
    assert json.loads(workspace.piton("stats", "--json"))["briefs"] == 4


def test_codex_gets_each_rule_once(workspace):
    with MockModel() as model:
        codex = Codex(workspace, model)
        workspace.piton("init", "--agent", "codex", "--trust")
        assert not_once(codex.say("Fix the build.", Reply("ok", input_tokens=900_000))) == {}
        request = codex.say("Carry on.")
    assert "Another language model started" in request
    assert not_once(request) == {}
