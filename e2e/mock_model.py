"""A scripted Anthropic Messages server that records what a client sends."""

from __future__ import annotations

import itertools
import json
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]

SUMMARY = "<summary>The user and the assistant worked on the project.</summary>"

_ids = itertools.count(1)


@dataclass
class Reply:
    text: str = ""
    tool: tuple[str, Json] | None = None
    input_tokens: int = 1000  # a large number makes the client compact


@dataclass
class Request:
    agent: str  # "main" or "subagent"
    is_compaction: bool
    text: str  # every string of the system prompt and the messages


@dataclass
class Script:
    """Each agent gets its queued replies, then "ok". Every summary omits everything."""

    replies: dict[str, list[Reply]] = field(default_factory=lambda: {"main": [], "subagent": []})
    requests: list[Request] = field(default_factory=list)

    def answer(self, body: Json, is_subagent: bool) -> Reply:
        if not body.get("tools"):
            return Reply("ok")
        last_user = [message for message in body["messages"] if message["role"] == "user"][-1]
        request = Request(
            agent="subagent" if is_subagent else "main",
            is_compaction="create a detailed summary of the conversation" in _text(last_user),
            text=_text([body.get("system"), body["messages"]]),
        )
        self.requests.append(request)
        if request.is_compaction:
            return Reply(SUMMARY)
        queued = self.replies[request.agent]
        return queued.pop(0) if queued else Reply("ok")


def _text(value: object) -> str:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(map(_text, value))
    return value if isinstance(value, str) else ""


def _events(model: str, reply: Reply) -> Iterator[Json]:
    usage = {"input_tokens": reply.input_tokens, "output_tokens": 10}
    message = {"id": f"msg_{next(_ids)}", "type": "message", "role": "assistant", "model": model}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    block: Json = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": reply.text}
    if reply.tool:
        name, arguments = reply.tool
        block = {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    stop = {"stop_reason": "tool_use" if reply.tool else "end_turn", "stop_sequence": None}
    yield {"type": "message_delta", "delta": stop, "usage": usage}
    yield {"type": "message_stop"}


class _Handler(BaseHTTPRequestHandler):
    server: MockModel

    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if not self.path.split("?")[0].endswith("/messages"):
            self.send_error(404)
            return
        reply = self.server.script.answer(body, "x-claude-code-agent-id" in self.headers)
        events = _events(body["model"], reply)
        data = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events).encode()
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


class MockModel(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = Script()
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def server_close(self) -> None:
        self.shutdown()
        super().server_close()
