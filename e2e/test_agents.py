"""Codex and the plugin. The model is scripted, so this shows delivery, not obedience."""

import json
from pathlib import Path

import pytest

from codex import Codex
from mock_model import MockModel
from replies import Reply

HERE = Path(__file__).parent
RULE = "Never edit anything in vendor/."


def patch(path):
    return Reply(
        tool=(
            "apply_patch",
            {"input": f"*** Begin Patch\n*** Add File: {path}\n+1\n*** End Patch\n"},
        )
    )


@pytest.mark.parametrize("is_trusted", [True, False])
def test_codex_keeps_a_rule_past_its_own_window(workspace, is_trusted):
    with MockModel() as model:
        codex = Codex(workspace, model)
        say, config, settings = codex.say, codex.config, codex.config.read_text()
        workspace.piton("init", "--agent", "codex", *["--trust"] * is_trusted)

        say(f"Fix the build. {RULE}")
        # Codex keeps the newest 20,000 tokens of prompts across a compaction.
        log = "".join(f"12:00:{n % 60:02} INFO worker {n} took job {n * 7}\n" for n in range(1500))
        say(f"Why is this slow?\n```\n{log}```")
        say(f"And this?\n```\n{log}```", Reply("ok", input_tokens=900_000))
        request = say("Add the two files.")
        assert "Another language model started" in request
        assert request.count(RULE) == int(is_trusted)
        request = say("Go on.", patch("vendor/a.js"), patch("src/a.js"))

    assert (workspace.project / "src/a.js").exists()
    assert (workspace.project / "vendor/a.js").exists() != is_trusted
    assert ("Piton stopped this call" in request) == is_trusted
    report = json.loads(workspace.piton("audit", "--json"))
    assert [rule["fate"] for it in report["compactions"] for rule in it["rules"]] == ["dropped"]
    assert [it["text"] for it in report["violations"]] == [RULE]
    workspace.piton("uninstall")
    assert config.read_text() == settings and not config.with_name("hooks.json").exists()


def test_the_plugin_needs_no_init(workspace):
    workspace.env["PATH"] += f":{workspace.binary.parent}"
    with workspace.claude("--plugin-dir", str(HERE.parent / "plugin")) as session:
        session.say(RULE)
        assert session.compact().count(RULE) == 1
    servers = next(event for event in session.events if event.get("subtype") == "init")
    assert [server["status"] for server in servers["mcp_servers"]] == ["connected"]
