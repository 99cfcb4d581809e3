"""Codex, opencode and the plugin. The model is scripted, so this shows delivery, not obedience."""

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


def test_opencode_keeps_a_rule_through_the_proxy(workspace):
    (opencode,) = HERE.glob("node_modules/opencode-linux-*[4]/bin/opencode")
    workspace.env |= {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}
    text = "".join(f"let value_{n} = compute(first_argument, {n});\n" for n in range(300))
    files = [str(workspace.write(f"src/{n}.rs", f"// {n}\n{text}")) for n in range(12)]
    with MockModel() as model, workspace.proxy(model.url, "--threshold", "24000"):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{model.url}/v1", "apiKey": "dummy-key"},
            "models": {"big": {"limit": {"context": 200_000, "output": 4000}}},
        }
        settings = json.dumps(
            {
                "$schema": "https://opencode.ai/config.json",
                "model": "mock/big",
                "provider": {"mock": provider},
            },
            indent=2,
        )
        config = workspace.write("opencode.json", settings)
        workspace.piton("init", "--agent", "opencode")

        def say(prompt, *replies):
            model.script.replies["main"] = list(replies)
            resume = ["--continue"] if model.script.requests else []
            workspace.run(opencode, "run", *resume, *prompt.split())
            return model.script.requests[-1].text

        say("Fix the build.")
        say(RULE)
        request = say(
            "Read the sources.", *(Reply(tool=("read", {"filePath": it})) for it in files)
        )
        assert "Piton digest" in request and request.count(RULE) == 1

        # Now opencode compacts by itself.
        say("This turn fills the context.", Reply("ok", input_tokens=199_000))
        request = say("Carry on.", Reply(tool=("piton_search", {"query": "value_77"})))
        assert "What did we do so far?" in request and request.count(RULE) == 1
        assert "value_77 = compute" in request
        assert "0 problems" in workspace.piton("doctor")
    assert model.script.faults == []
    workspace.piton("uninstall")
    assert config.read_text() == settings


def test_the_plugin_needs_no_init(workspace):
    workspace.env["PATH"] += f":{workspace.binary.parent}"
    with workspace.claude("--plugin-dir", str(HERE.parent / "plugin")) as session:
        session.say(RULE)
        assert session.compact().count(RULE) == 1
    servers = next(event for event in session.events if event.get("subtype") == "init")
    assert [server["status"] for server in servers["mcp_servers"]] == ["connected"]
