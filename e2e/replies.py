"""A scripted reply in each API's form: whole, and as the events of a stream."""

from __future__ import annotations

import base64
import itertools
import json
import struct
import zlib
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

_ids = itertools.count(1)


@dataclass
class Reply:
    text: str = ""
    tool: tuple[str, Json] | None = None
    thinking: str = ""
    input_tokens: int = 1000  # a large number makes the client compact
    error: str = ""  # refuses the request with this message, and status 400


def delegate(kind: str = "general-purpose", prompt: str = "Find the parser.") -> Reply:
    """Has Claude Code start a subagent and wait for it."""
    task = {"description": "work", "prompt": prompt, "subagent_type": kind}
    return Reply(tool=("Agent", {**task, "run_in_background": False}))


def anthropic(model: str, reply: Reply, signature: str) -> tuple[Json, list[Json]]:
    # Each block as it ends, as it starts, and the deltas between the two.
    blocks: list[tuple[Json, Json, list[Json]]] = []
    if reply.thinking:
        thought = {"type": "thinking", "thinking": reply.thinking, "signature": signature}
        deltas = [
            {"type": "thinking_delta", "thinking": reply.thinking},
            {"type": "signature_delta", "signature": signature},
        ]
        blocks.append((thought, {"thinking": "", "signature": ""}, deltas))
    if reply.tool:
        name, arguments = reply.tool
        call = {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": name, "input": arguments}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
        blocks.append((call, {"input": {}}, [delta]))
    else:
        text = {"type": "text", "text": reply.text}
        blocks.append((text, {"text": ""}, [{**text, "type": "text_delta"}]))

    usage = {"input_tokens": reply.input_tokens, "output_tokens": 10}
    message = {"id": f"msg_{next(_ids)}", "type": "message", "role": "assistant", "model": model}
    stop = {"stop_reason": "tool_use" if reply.tool else "end_turn", "stop_sequence": None}
    events: list[Json] = [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    ]
    for index, (block, start, changes) in enumerate(blocks):
        events += [
            {"type": "content_block_start", "index": index, "content_block": block | start},
            *({"type": "content_block_delta", "index": index, "delta": it} for it in changes),
            {"type": "content_block_stop", "index": index},
        ]
    events += [{"type": "message_delta", "delta": stop, "usage": usage}, {"type": "message_stop"}]
    return {**message, **stop, "usage": usage, "content": [it for it, *_ in blocks]}, events


def responses(model: str, reply: Reply, signature: str) -> tuple[Json, list[Json]]:
    number, items = next(_ids), list[Json]()
    if reply.thinking:
        summary = [{"type": "summary_text", "text": reply.thinking}]
        items.append(
            {
                "type": "reasoning",
                "id": f"rs_{number}",
                "summary": summary,
                "encrypted_content": "e",
            }
        )
    if reply.tool and reply.tool[0] == "apply_patch":
        patch = {"call_id": f"call_{number}", "name": "apply_patch", **reply.tool[1]}
        items.append({"type": "custom_tool_call", "id": f"ctc_{number}", **patch})
    elif reply.tool:
        name, arguments = reply.tool
        call = {"call_id": f"call_{number}", "name": name, "arguments": json.dumps(arguments)}
        items.append({"type": "function_call", "id": f"fc_{number}", **call})
    else:
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        items.append(
            {"type": "message", "id": f"msg_{number}", "role": "assistant", "content": content}
        )
    usage = {"input_tokens": reply.input_tokens, "output_tokens": 0}
    whole: Json = {"id": f"resp_{number}", "object": "response", "model": model, "output": items}
    whole |= {"status": "completed", "usage": {**usage, "total_tokens": reply.input_tokens}}
    return whole, [
        {"type": "response.created", "response": {**whole, "status": "in_progress", "output": []}},
        *(
            {"type": "response.output_item.done", "output_index": index, "item": item}
            for index, item in enumerate(items)
        ),
        {"type": "response.completed", "response": whole},
    ]


def chat(model: str, reply: Reply, signature: str) -> tuple[Json, list[Json]]:
    message: Json = {"role": "assistant", "content": reply.text or None}
    if reply.tool:
        function = {"name": reply.tool[0], "arguments": json.dumps(reply.tool[1])}
        call = {"index": 0, "id": f"call_{next(_ids)}", "type": "function", "function": function}
        message["tool_calls"] = [call]
    tokens = reply.input_tokens
    usage = {"prompt_tokens": tokens, "completion_tokens": 10, "total_tokens": tokens + 10}
    head = {"id": f"chat_{next(_ids)}", "created": 0, "model": model, "usage": usage}
    choice = {"index": 0, "finish_reason": "tool_calls" if reply.tool else "stop"}
    whole = {**head, "object": "chat.completion", "choices": [{**choice, "message": message}]}
    chunk = {**head, "object": "chat.completion.chunk", "choices": [{**choice, "delta": message}]}
    return whole, [chunk]


def gemini(model: str, reply: Reply, signature: str) -> tuple[Json, list[Json]]:
    parts: list[Json] = [{"text": reply.thinking, "thought": True}] if reply.thinking else []
    if reply.text:
        parts.append({"text": reply.text})
    if reply.tool:
        call = {"name": reply.tool[0], "args": reply.tool[1]}
        parts.append({"functionCall": call, "thoughtSignature": f"signature_{next(_ids)}"})
    tokens = reply.input_tokens
    usage = {"promptTokenCount": tokens, "candidatesTokenCount": 10, "totalTokenCount": tokens + 10}
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    whole = {"candidates": [candidate], "usageMetadata": usage, "modelVersion": model}
    return whole, [whole]


def aws_frame(event: Json) -> bytes:
    """An event in Bedrock's binary stream."""
    headers = b"".join(
        struct.pack(f">B{len(name)}sBH", len(name), name, 7, len(value)) + value
        for name, value in [(b":message-type", b"event"), (b":event-type", b"chunk")]
    )
    payload = json.dumps({"bytes": base64.b64encode(json.dumps(event).encode()).decode()}).encode()
    frame = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    frame += struct.pack(">I", zlib.crc32(frame)) + headers + payload
    return frame + struct.pack(">I", zlib.crc32(frame))


DIALECTS = {
    "/messages": anthropic,
    "/invoke": anthropic,
    "/invoke-with-response-stream": anthropic,
    ":streamRawPredict": anthropic,
    "/responses": responses,
    "/chat/completions": chat,
    ":generateContent": gemini,
    ":streamGenerateContent": gemini,
}
