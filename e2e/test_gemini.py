"""The real Gemini CLI and its fork Qwen Code, beyond what every agent is tested for."""

import base64
import json
import shutil

import pytest

from drivers.gemini import Gemini
from drivers.headless import SUMMARY
from drivers.qwen import Qwen
from mock_model import MockModel
from replies import Reply

RULE = "Never edit anything in vendor/."
VALUE = "zq81x7-4410"
PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="


@pytest.fixture(params=[Gemini, Qwen])
def agent(request, workspace):
    with MockModel() as model:
        yield request.param(workspace, model)


def test_a_turn_brings_rules_for_paths_and_is_held_after_a_failed_step(workspace, agent):
    workspace.write("GEMINI.md", "- Always write British English.\n")
    workspace.write("QWEN.md", "- Always write British English.\n")
    workspace.write(
        ".piton/rules.toml", '[[rule]]\ntext = "Always use cents here."\npaths = ["pay/**"]\n'
    )
    price = workspace.write("pay/price.js", "old\n")
    workspace.write("Makefile", "test:\n\tfalse\n")
    workspace.piton("init", *agent.init_flags)

    last = agent.say(
        f"Fix the price. {RULE} Always run `make test` before you finish.",
        Reply(tool=("read_file", {"file_path": str(price)})),
        agent.edit(price, "old", "new"),
        agent.shell("make test"),
        *agent.delegate("Look around."),
        Reply("Done."),
    )
    first, after_reading, *_, of_subagent, _, _ = (it.text for it in agent.script.requests)
    assert "use cents" not in first
    assert "use cents" in after_reading
    assert "Look around." in of_subagent
    assert "Fix the price." not in of_subagent.split("Piton brief")[0]
    assert of_subagent.count(RULE) == 1
    assert last.count("British English") == last.count("use cents") == 1
    assert last.count("Piton held the end of this turn") == 1
    assert "Piton held" not in json.loads(workspace.piton("brief", "--json"))["text"]


def test_the_transcript_is_archived_audited_and_searched_through_mcp(workspace, agent):
    workspace.write("shard.txt", f"the shard is {VALUE}\n")
    workspace.write("notes.txt", "Never use tabs.\n")
    agent.say(f"Read @notes.txt first. {RULE}", agent.shell("cat shard.txt; exit 3"))
    workspace.piton("init", *agent.init_flags)
    assert agent.compact().count(RULE) == 1
    workspace.settle()

    (compaction,) = json.loads(workspace.piton("audit", "--json"))["compactions"]
    assert [rule["text"] for rule in compaction["rules"]] == [RULE]
    workspace.piton("import", "--all")
    entries = [json.loads(line) for line in workspace.piton("export", "--json").splitlines()]
    texts = {it["role"]: [e["text"] for e in entries if e["role"] == it["role"]] for it in entries}
    assert texts["user"] == [f"Read @notes.txt first. {RULE}", "Carry on."]
    assert [it.startswith(SUMMARY) for it in texts["summary"]] == [True]
    assert len(texts["call"]) == len(texts["result"]) == 3

    request = agent.say("Which shard?", *agent.mcp("search", {"query": "zq81x7"}))
    assert VALUE in request
    assert request.count(RULE) == 1


def test_calls_run_with_the_binary_gone(workspace, agent):
    workspace.binary = shutil.copy(workspace.binary, workspace.root / "piton")
    workspace.piton("init", *agent.init_flags)
    workspace.binary.unlink()
    agent.say("Add the file.", agent.shell("touch harmless.txt"))
    assert (workspace.project / "harmless.txt").exists()


def test_gemini_is_sent_one_brief_after_a_compression_and_nothing_else_changes(workspace):
    with MockModel() as model:
        agent = Gemini(workspace, model)
        workspace.piton("init", *agent.init_flags)
        agent.say(f"Fix the build. {RULE}", Reply(" ".join(map(str, range(4000)))))
        image = workspace.project / "dot.png"
        image.write_bytes(base64.b64decode(PNG))
        looking = Reply(tool=("read_file", {"file_path": str(image)}))
        briefed = agent.requests_after_compacting(looking)
        agent.say("Go on.")
    resumed = model.script.requests[-1]
    assert [it.text.count(RULE) for it in [*briefed, resumed]] == [1, 1, 1]
    # The provider's cache needs the start of a history to stay the same.
    first, second = (it.body["contents"] for it in briefed)
    assert second[: len(first)] == first
    parts = [part for message in second for part in message["parts"]]
    signatures = [part["thoughtSignature"] for part in parts if "functionCall" in part]
    assert [it.startswith("signature_") for it in signatures] == [True] * 3
    assert sum("functionResponse" in part for part in parts) == 3
    assert [part["inlineData"]["data"] for part in parts if "inlineData" in part] == [PNG]
    assert briefed[0].body["generationConfig"] == model.script.requests[0].body["generationConfig"]
    assert RULE in resumed.body["contents"][-1]["parts"][-1]["text"]
