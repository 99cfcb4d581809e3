"""A plain tool loop on an official SDK, which finds the proxy by its usual variable.

python sdk_agent.py anthropic|chat|responses PROMPT...
"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

import anthropic
import openai

SCHEMA: Any = {"type": "object", "properties": {"file_path": {"type": "string"}}}


def read(arguments: Any) -> str:
    return Path(arguments["file_path"]).read_text(encoding="utf-8")


def messages_step(history: list[Any]) -> bool:
    """Adds the model's turn and its results. Returns whether there were any."""
    with anthropic.Anthropic(max_retries=0).messages.stream(
        model="mock",
        max_tokens=1024,
        tools=[{"name": "Read", "input_schema": SCHEMA}],
        messages=history,
    ) as stream:
        content = stream.get_final_message().content
    history.append({"role": "assistant", "content": content})
    results = [
        {"type": "tool_result", "tool_use_id": block.id, "content": read(block.input)}
        for block in content
        if block.type == "tool_use"
    ]
    history += [{"role": "user", "content": results}] if results else []
    return bool(results)


def chat_step(history: list[Any]) -> bool:
    tool: Any = {"type": "function", "function": {"name": "Read", "parameters": SCHEMA}}
    completions = openai.OpenAI(max_retries=0).chat.completions
    message = completions.create(model="mock", tools=[tool], messages=history).choices[0].message
    history.append(message)
    for call in message.tool_calls or []:
        if call.type == "function":
            content = read(json.loads(call.function.arguments))
            history.append({"role": "tool", "tool_call_id": call.id, "content": content})
    return bool(message.tool_calls)


def responses_step(history: list[Any]) -> bool:
    tool: Any = {"type": "function", "name": "Read", "parameters": SCHEMA}
    responses = openai.OpenAI(max_retries=0).responses
    events = responses.create(model="mock", tools=[tool], input=history, stream=True)
    items = [event.item for event in events if event.type == "response.output_item.done"]
    calls = [item for item in items if item.type == "function_call"]
    history += items
    for call in calls:
        output = read(json.loads(call.arguments))
        history.append({"type": "function_call_output", "call_id": call.call_id, "output": output})
    return bool(calls)


def main() -> None:
    steps = {"anthropic": messages_step, "chat": chat_step, "responses": responses_step}
    history: list[Any] = []
    for prompt in sys.argv[2:]:
        history.append({"role": "user", "content": prompt})
        while steps[sys.argv[1]](history):
            pass


if __name__ == "__main__":
    main()
