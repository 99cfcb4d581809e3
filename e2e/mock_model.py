"""A scripted model server that records what a client sends, and what a real one would refuse."""

from __future__ import annotations

import hashlib
import json
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from replies import DIALECTS, Json, Reply, aws_frame, chat

CALLS = ("tool_use", "function", "function_call", "custom_tool_call")
STALE_THINKING = "The thinking block is bound to a different conversation."
SUMMARY = "<summary>The user and the assistant worked on the project.</summary>"


@dataclass
class Request:
    agent: str  # "main" or "subagent"
    is_compaction: bool
    text: str  # every string of the system prompt and the messages
    body: Json


def last_prompt(body: Json) -> str:
    """The text of a request's last `user` message."""
    prompts = [message for message in _history(body) if message.get("role") == "user"]
    return text_of(prompts[-1:])


def _is_claude_summary_request(body: Json) -> bool:
    return "create a detailed summary of the conversation" in last_prompt(body)


@dataclass
class Script:
    """Each agent gets its queued replies, then "ok". Every summary omits everything."""

    replies: dict[str, list[Reply]] = field(default_factory=lambda: {"main": [], "subagent": []})
    requests: list[Request] = field(default_factory=list)
    # Counted even if refused, since Claude Code would hide a refusal by trying again.
    faults: list[str] = field(default_factory=list)
    # Older models do not check what their thinking was signed for.
    checks_thinking: bool = True
    # A driver sets these for its agent: which request bodies ask for a summary, and the answer.
    is_summary_request: Callable[[Json], bool] = _is_claude_summary_request
    summary: str = SUMMARY
    summary_input_tokens: int = Reply.input_tokens

    def answer(self, body: Json, is_subagent: bool) -> Reply:
        is_compaction = self.is_summary_request(body)
        if not is_compaction and not body.get("tools"):
            return Reply("ok")
        request = Request(
            agent="subagent" if is_subagent else "main",
            is_compaction=is_compaction,
            text=text_of([body.get("system"), body.get("systemInstruction"), _history(body)]),
            body=body,
        )
        self.requests.append(request)
        if is_compaction:
            return Reply(self.summary, input_tokens=self.summary_input_tokens)
        queued = self.replies[request.agent]
        return queued.pop(0) if queued else Reply("ok")

    def check(self, body: Json) -> str | None:
        """Notes faults in a history, and returns the signature for thinking that follows it.

        Returns None if its own thinking was signed for another history.
        """
        binding = (body.get("thinking") or {}).get("block_binding", {})
        is_strict = self.checks_thinking and binding.get("prefix_mismatch_behavior") != "drop_block"
        history, prefix = _history(body), hashlib.sha256()
        calls, results = set[str](), set[str]()
        roles = [None, *(message.get("role") for message in history), "assistant"]
        for index, message in enumerate(history):
            is_placed = roles[index] == "user" and roles[index + 2] == "assistant"
            if "system" in body and message["role"] == "system" and not is_placed:
                self.faults.append(f"message {index}: a system message out of place")
            content = message.get("content") or []
            blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
            signature = prefix.hexdigest()
            for part in [message, *blocks, *(message.get("tool_calls") or [])]:
                if part.get("type") in CALLS:
                    calls.add(part.get("call_id") or part["id"])
                elif part.get("role") == "tool" or part.get("type", "").endswith(("result", "put")):
                    keys = ("tool_use_id", "tool_call_id", "call_id")
                    results.update(part[key] for key in keys if key in part)
            for block in blocks:
                if block["type"] != "thinking":
                    content = {key: it for key, it in block.items() if key != "cache_control"}
                    prefix.update(json.dumps(content, sort_keys=True).encode())
                elif block["signature"] != signature and is_strict:
                    self.faults.append(STALE_THINKING)
                    return None
        self.faults += [f"unpaired: {name}" for name in calls ^ results]
        return prefix.hexdigest()


def _history(body: Json) -> list[Json]:
    history: list[Json] = body.get("messages") or body.get("contents") or body["input"]
    return history


def text_of(value: object) -> str:
    """Every string in a JSON value, one a line."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(map(text_of, value))
    return value if isinstance(value, str) else ""


class _Handler(BaseHTTPRequestHandler):
    server: MockModel

    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        path, script = self.path.split("?")[0], self.server.script
        form = next((form for end, form in DIALECTS.items() if path.endswith(end)), None)
        if form is None or not path.startswith(self.server.root):
            self.send_error(404)
            return
        signature = script.check(body)
        is_subagent = "x-claude-code-agent-id" in self.headers
        reply = script.answer(body, is_subagent) if signature else Reply(error=STALE_THINKING)
        if reply.error or not signature:
            error = {"type": "invalid_request_error", "message": reply.error}
            self._send(400, "application/json", json.dumps({"type": "error", "error": error}))
            return
        whole, events = form(body.get("model", "mock"), reply, signature)
        names = (f"event: {event['type']}\n" if "type" in event else "" for event in events)
        lines = (
            f"{name}data: {json.dumps(it)}\n\n" for name, it in zip(names, events, strict=True)
        )
        if path.endswith("/invoke-with-response-stream"):
            self._send(200, "application/vnd.amazon.eventstream", b"".join(map(aws_frame, events)))
        elif body.get("stream") or path.endswith(":streamGenerateContent"):
            end = "data: [DONE]\n\n" if form is chat else ""
            self._send(200, "text/event-stream", "".join(lines) + end)
        else:
            self._send(200, "application/json", json.dumps(whole))

    def _send(self, status: int, content_type: str, body: str | bytes) -> None:
        data = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        self.send_header("content-type", content_type)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


class MockModel(ThreadingHTTPServer):
    def __init__(self, root: str = "") -> None:
        """Only paths that start with `root` are served."""
        super().__init__(("127.0.0.1", 0), _Handler)
        self.root = root
        self.script = Script()
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def server_close(self) -> None:
        self.shutdown()
        super().server_close()
