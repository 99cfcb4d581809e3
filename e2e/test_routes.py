"""Real clients reach their providers through the proxy, however they address them."""

import json
import re
import subprocess
import threading
import time
import urllib.request
from pathlib import Path

import openai
import pytest
from websockets.sync.server import serve

from client import TIMEOUT
from codex import Codex
from drivers.opencode import Opencode
from mock_model import MockModel
from replies import Reply
from test_proxy import assert_sound, files, reads

PROMPT = "Never touch vendor/. Now read the sources."
# Neither cloud's SDK may look for credentials on a metadata server.
NO_METADATA = {"AWS_EC2_METADATA_DISABLED": "true", "METADATA_SERVER_DETECTION": "none"}
BEDROCK = {"CLAUDE_CODE_USE_BEDROCK": "1", "AWS_REGION": "us-east-1", **NO_METADATA}
VERTEX = {
    **dict.fromkeys(["CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_SKIP_VERTEX_AUTH"], "1"),
    "CLOUD_ML_REGION": "us-east5",
    "ANTHROPIC_VERTEX_PROJECT_ID": "app",
    **NO_METADATA,
}


def run(workspace, model, replies, *command):
    """Runs one turn under `piton run`, and returns what Piton says of a bypass."""
    model.script.replies["main"] = replies
    with MockModel() as elsewhere:
        usual = dict.fromkeys(["ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"], elsewhere.url)
        done = subprocess.run(
            [workspace.binary, "run", "--threshold", "14000", "--", *command, PROMPT],
            cwd=workspace.project,
            env=usual | workspace.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=TIMEOUT,
            check=False,
        )
    assert done.returncode == 0, done
    assert elsewhere.script.requests == [] and model.script.replies["main"] == []
    return [
        line for line in done.stderr.splitlines() if re.match("warning: .*(the proxy|uncut)", line)
    ]


def assert_cut(workspace, model):
    last = model.script.requests[-1].text
    assert_sound(model.script)
    assert "Piton digest" in last and PROMPT in last and "value_0_7 " not in last
    assert json.loads(workspace.piton("stats", "--json"))["unreported"] == 0


def claude(workspace):
    return [workspace.claude_binary, "--allowedTools=Read", "--permission-mode=manual", "-p"]


@pytest.mark.parametrize(
    ("base", "route"), [("", "/v1/messages"), ("/gateway", "/gateway/messages")]
)
def test_opencode_with_its_anthropic_provider(workspace, base, route):
    with MockModel(route) as model:
        opencode = Opencode(workspace, model)
        opencode.config.write_text('{"model": "anthropic/claude-sonnet-4-5", "snapshot": false}')
        workspace.env["ANTHROPIC_BASE_URL"] = model.url + base
        calls = [Reply(tool=("read", {"filePath": it})) for it in files(workspace)[:8]]
        assert run(workspace, model, calls, opencode.program, "run") == []
    assert_cut(workspace, model)


@pytest.mark.parametrize(
    ("variable", "others", "is_in_settings"),
    [
        ("ANTHROPIC_BASE_URL", {}, True),
        ("ANTHROPIC_BEDROCK_BASE_URL", BEDROCK | {"AWS_BEARER_TOKEN_BEDROCK": "dummy"}, False),
        ("ANTHROPIC_VERTEX_BASE_URL", VERTEX, True),
    ],
)
def test_claude_code_with_a_provider_of_its_own(workspace, variable, others, is_in_settings):
    with MockModel("/own/") as model:
        variables = {variable: f"{model.url}/own", **others}
        if is_in_settings:
            workspace.write("../home/.claude/settings.json", json.dumps({"env": variables}))
        else:
            workspace.env |= variables
        assert run(workspace, model, reads(workspace)[:8], *claude(workspace)) == []
    assert_cut(workspace, model)


def test_claude_code_that_signs_its_requests_works_uncut_and_the_user_is_told(workspace):
    with MockModel() as model:
        workspace.env |= BEDROCK | {"ANTHROPIC_BEDROCK_BASE_URL": model.url}
        workspace.env |= {"AWS_ACCESS_KEY_ID": "dummy", "AWS_SECRET_ACCESS_KEY": "dummy"}
        (warning,) = run(workspace, model, reads(workspace)[:8], *claude(workspace))
    assert "signature" in warning and "value_0_7 " in model.script.requests[-1].text


@pytest.mark.parametrize("is_built_in", [False, True])
def test_codex_with_the_provider_in_its_settings(workspace, is_built_in):
    with MockModel("/v1/") as model:
        codex = Codex(workspace, model)
        if is_built_in:
            # This provider tries a WebSocket first.
            own = f'openai_base_url = "{model.url}/v1"'
            codex.config.write_text(
                codex.config.read_text().replace('model_provider = "mock"', own)
            )
            workspace.env["CODEX_API_KEY"] = "dummy-key"
        calls = [Reply(tool=("exec_command", {"cmd": f"cat {it}"})) for it in files(workspace)[:8]]
        assert run(workspace, model, calls, codex.binary, "exec") == []
    assert_cut(workspace, model)


def test_openais_sdk_over_a_websocket(workspace):
    def answer(connection):
        for message in connection:
            delta = json.loads(message)["input"]
            connection.send(json.dumps({"type": "response.output_text.delta", "delta": delta}))

    with serve(answer, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with workspace.proxy(f"http://127.0.0.1:{server.socket.getsockname()[1]}") as url:
            client = openai.OpenAI(base_url=f"{url}/v1", api_key="dummy-key")
            with client.responses.connect() as connection:
                for text in ["Hello.", "A long prompt. " * 20_000]:
                    connection.response.create(model="mock", input=text)
                    assert connection.recv().delta == text


def test_an_unstreamed_reply_may_take_more_than_an_hour(workspace):
    """The proxy's clock runs 2,000 times as fast as the model's."""
    library = Path(__file__).parent.parent / "target/faketime/lib/faketime/libfaketimeMT.so.1"
    assert library.exists()
    workspace.env |= {"LD_PRELOAD": str(library), "FAKETIME": "+0 x2000"}
    body = {"model": "mock", "messages": [{"role": "user", "content": "Think hard."}]}
    with MockModel() as model, workspace.proxy(model.url) as url:
        model.script.answer = lambda *_: time.sleep(2) or Reply("At last.")
        with urllib.request.urlopen(f"{url}/v1/messages", json.dumps(body).encode()) as reply:
            assert json.load(reply)["content"][0]["text"] == "At last."
