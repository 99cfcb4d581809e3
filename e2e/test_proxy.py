"""Real clients through several cuts. The model is scripted, so this shows delivery, not obedience."""

import json
import re
import sys
import time
from pathlib import Path

import pytest

from client import TIMEOUT
from mock_model import STALE_THINKING, MockModel
from replies import Reply

HERE = Path(__file__).parent
RULES = ["Use pnpm, not npm.", "Don't touch vendor/.", "The test database listens on port 6543."]
TASK = "Now add a discount field."
READS = 16


def files(workspace):
    line = "let value_{0}_{1} = compute(first_argument, second_argument, {1});\n"
    texts = ["".join(line.format(n, row) for row in range(120)) for n in range(READS)]
    return [str(workspace.write(f"src/{n}.rs", text)) for n, text in enumerate(texts)]


def reads(workspace):
    return [Reply(tool=("Read", {"file_path": it}), thinking="Hm.") for it in files(workspace)]


def assert_sound(script):
    """One refusal teaches the proxy that this provider checks its thinking's signatures."""
    assert script.faults in ([], [STALE_THINKING])


def check(workspace, script):
    last = script.requests[-1].text
    assert_sound(script)
    assert [last.count(words) for words in [*RULES, TASK]] == [1, 1, 1, 1]
    assert json.loads(workspace.piton("stats", "--json"))["cuts"] >= 3
    assert "value_0_7 " not in last
    index = workspace.piton("show", re.findall(r"`piton show (\w{10})` lists", last)[0])
    results = re.findall(r"^(\w{10}) result", index, re.MULTILINE)
    assert "value_0_7 " in workspace.piton("show", results[0])


@pytest.mark.parametrize("has_hooks", [False, True])
@pytest.mark.parametrize("model", ["claude-opus-5-6", "claude-sonnet-4-5"])
def test_claude_code(workspace, has_hooks, model):
    saved = "Never force push."
    workspace.piton("rules", "add", saved)
    if has_hooks:
        workspace.piton("init")
    with workspace.claude("--model", model, proxy=["--threshold", "14000"]) as session:
        for prompt in ["Fix the build.", *RULES]:
            session.say(prompt, Reply("ok", thinking="Noted."))
        session.say(TASK, *reads(workspace))
    assert session.compactions() == []
    check(workspace, session.script)
    assert all(request.count(saved) == 1 for request in session.requests("main"))


def test_rules_follow_claude_codes_own_compactions_without_hooks(workspace):
    with workspace.claude(proxy=[]) as session:
        for count, (rule, trigger) in enumerate(
            zip(RULES, ["manual", "auto", "manual"], strict=True)
        ):
            session.say(rule)
            request = session.compact(trigger)
            assert [request.count(it) for it in RULES[: count + 1]] == [1] * (count + 1)
    assert len(session.compactions()) == 3 and session.script.faults == []


def test_codex(workspace):
    (codex,) = HERE.glob("node_modules/@openai/codex-linux-*/vendor/*/bin/codex")
    provider = 'name="piton",base_url="\'"$OPENAI_BASE_URL"\'",wire_api="responses",env_key="KEY"'
    script = (
        f"exec \"$0\" -c model_provider=piton -c 'model_providers.piton={{{provider}}}'"
        ' -m gpt-5.5 -s danger-full-access exec "$@" </dev/null'
    )
    calls = [
        Reply(tool=("exec_command", {"cmd": f"cat {it}"}), thinking="Hm.")
        for it in files(workspace)
    ]
    with MockModel() as model:
        workspace.env |= {"OPENAI_BASE_URL": f"{model.url}/v1", "KEY": "dummy-key"}
        workspace.env["ANTHROPIC_BASE_URL"] = model.url
        # Each prompt is a new process behind a new proxy.
        for prompt in ["Fix the build.", *RULES, TASK]:
            model.script.replies["main"] = calls if prompt == TASK else []
            resume = ["resume", "--last"] if model.script.requests else []
            command = ["sh", "-c", script, str(codex), *resume, prompt]
            workspace.piton("run", "--threshold", "14000", "--", *command)
    check(workspace, model.script)


@pytest.mark.parametrize("api", ["anthropic", "chat", "responses"])
def test_official_sdks(workspace, api):
    with MockModel() as model:
        workspace.env |= {"ANTHROPIC_BASE_URL": model.url, "OPENAI_BASE_URL": f"{model.url}/v1"}
        workspace.env["OPENAI_API_KEY"] = "dummy-key"
        model.script.replies["main"] = [Reply("ok", thinking="Noted.")] * 4 + reads(workspace)
        agent = [sys.executable, str(HERE / "sdk_agent.py"), api, "Fix the build.", *RULES, TASK]
        workspace.piton("run", "--threshold", "10000", "--", *agent)
    check(workspace, model.script)


def test_watch_shows_what_was_stopped_in_a_session_whose_id_it_is_not_told(workspace):
    workspace.piton("init")
    tmux = ["tmux", "-S", workspace.root / "watch"]
    with MockModel() as model, workspace.proxy(model.url) as url:
        model.url = url
        with workspace.claude(model=model) as session:
            session.say(RULES[0], Reply(tool=("Bash", {"command": "npm install"})))
        watch = [workspace.binary, "watch", "--port", url.rsplit(":", 1)[1]]
        workspace.run(*tmux, "new-session", "-d", "-x", "160", "-y", "30", *watch)
        try:
            deadline = time.monotonic() + TIMEOUT
            while "npm install" not in (screen := workspace.run(*tmux, "capture-pane", "-p")):
                assert time.monotonic() < deadline, screen
                time.sleep(0.1)
        finally:
            workspace.run(*tmux, "kill-server")
