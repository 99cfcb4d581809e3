"""A session with a real llama.cpp server, whose context is small and whose template is strict.

The model's weights are random, so the test writes the assistant's turns itself.
"""

import json
import re

import openai
import pytest

import llama

CONTEXT = 4096
SAVED, SAVED_LATER, SAID = "Never force push.", "Don't touch vendor/.", "Use pnpm, not npm."
TOOLS = [{"type": "function", "function": {"name": "read", "parameters": {"type": "object"}}}]


def ask(url, messages, is_streamed=False):
    """Returns the prompt as the server's template has written it."""
    client = openai.OpenAI(base_url=f"{url}/v1", api_key="dummy-key", max_retries=0)
    reply = client.chat.completions.create(
        model="tiny",
        messages=messages,
        tools=TOOLS,
        max_tokens=2,
        stream=is_streamed,
        extra_body={"verbose": True},
    )
    replies = list(reply) if is_streamed else [reply]
    (details,) = filter(None, (it.model_extra.get("__verbose") for it in replies))
    return details["prompt"]


def call(number):
    function = {"name": "read", "arguments": json.dumps({"path": f"src/{number}.rs"})}
    tool_call = {"id": f"call{number:05}", "type": "function", "function": function}
    lines = (f"let value_{number}_{row} = compute(first, second);\n" for row in range(14))
    return [
        {"role": "assistant", "content": None, "tool_calls": [tool_call]},
        {"role": "tool", "tool_call_id": tool_call["id"], "content": "".join(lines)},
    ]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with llama.serve(tmp_path_factory.mktemp("llama"), CONTEXT) as url:
        yield url


def test_the_server_refuses_what_its_template_and_its_context_do_not_take(server):
    prompt = {"role": "user", "content": "Hello."}
    for messages, cause in [
        ([prompt, prompt], "must alternate"),
        ([prompt, *call(0), prompt], "must not follow a tool result"),
        ([prompt, *(message for number in range(20) for message in call(number))], "context size"),
    ]:
        with pytest.raises(openai.BadRequestError, match=cause):
            ask(server, messages)


@pytest.mark.parametrize("flags", [["--threshold", "3000"], []], ids=["threshold", "no threshold"])
def test_a_session_goes_through_five_cuts(workspace, server, flags):
    workspace.piton("rules", "add", SAVED)
    rules, digests = [SAVED, SAID], set()
    messages = [
        {"role": "system", "content": "You are a coding agent."},
        {"role": "user", "content": f"Fix the build. {SAID}"},
    ]
    with workspace.proxy(server, *flags) as url:
        for step in range(60):
            prompt = ask(url, messages, is_streamed=step % 2 == 1)
            assert [prompt.count(rule) for rule in rules] == [1] * len(rules), step
            assert messages[-1]["content"] in prompt
            digests.update(re.findall(r"`piton show (\w{10})` lists", prompt))
            if step % 7 == 6:
                messages.append({"role": "assistant", "content": "That part is done."})
                messages.append({"role": "user", "content": f"Now look at part {step}."})
            else:
                messages += call(step)
            if step == 15:
                workspace.piton("rules", "add", SAVED_LATER)
                rules.append(SAVED_LATER)
    assert len(digests) >= 5
    assert json.loads(workspace.piton("stats", "--json"))["cuts"] >= 5
