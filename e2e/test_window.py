"""With default settings, real clients grow past their own limit and never ask for a summary."""

import json
from contextlib import closing
from dataclasses import replace

import pytest

from drivers.opencode import Opencode
from mock_model import MockModel, Script, text_of
from replies import Json, Reply

# Both clients summarise a window of 200,000 tokens at about this size.
HOSTS_LIMIT = 168_000
READS = 18


class CountingScript(Script):
    """Reports the size of what it received, as a provider does."""

    def answer(self, body: Json, is_subagent: bool) -> Reply:
        return replace(super().answer(body, is_subagent), input_tokens=size_of(body))


def size_of(body: Json) -> int:
    return len(text_of(body)) // 3


def counting_model() -> MockModel:
    model = MockModel()
    model.script = CountingScript()
    return model


def files(workspace) -> list[str]:
    line = "let value_{0}_{1} = compute(first_argument, second_argument, {1});\n"
    texts = ["".join(line.format(n, row) for row in range(500)) for n in range(READS)]
    return [str(workspace.write(f"src/{n}.rs", text)) for n, text in enumerate(texts)]


def check(script: Script, is_proxied: bool) -> None:
    has_summarised = any(request.is_compaction for request in script.requests)
    assert has_summarised != is_proxied
    if is_proxied:
        sizes = [size_of(request.body) for request in script.requests]
        assert HOSTS_LIMIT * 0.7 < max(sizes) < HOSTS_LIMIT
        assert "Piton digest" in script.requests[-1].text
        assert f"value_{READS - 1}_499 " in script.requests[-1].text


@pytest.mark.parametrize("is_proxied", [False, True])
def test_claude_code(workspace, is_proxied):
    with counting_model() as model:
        workspace.env |= {"ANTHROPIC_BASE_URL": model.url, "OPENAI_BASE_URL": model.url}
        reads = [Reply(tool=("Read", {"file_path": it})) for it in files(workspace)]
        model.script.replies["main"] = reads
        wrapper = [workspace.binary, "run", "--"] if is_proxied else []
        options = "--model claude-sonnet-4-6 --permission-mode manual --allowedTools Read"
        workspace.run(*wrapper, workspace.claude_binary, "-p", "Read it all.", *options.split())
    check(model.script, is_proxied)


@pytest.mark.parametrize("is_proxied", [False, True])
def test_opencode(workspace, is_proxied):
    with (
        counting_model() as model,
        workspace.proxy(model.url) as proxy,
        closing(Opencode(workspace, model)) as opencode,
    ):
        # The window comes from opencode's own catalogue.
        options = {"baseURL": f"{proxy if is_proxied else model.url}/v1"}
        settings = {
            "model": "anthropic/claude-sonnet-4-5",
            "snapshot": False,
            "provider": {"anthropic": {"options": options}},
        }
        opencode.config.write_text(json.dumps(settings), encoding="utf-8")
        model.script.is_summary_request = lambda body: (
            not body.get("tools") and "You are a title generator" not in text_of(body)
        )
        reads = [Reply(tool=("read", {"filePath": it})) for it in files(workspace)]
        opencode.run("Read it all.", *reads)
    check(model.script, is_proxied)
