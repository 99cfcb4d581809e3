"""A loopback model API that records requests, or only swallows them."""

from __future__ import annotations

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]

PATHS = {"anthropic": "/v1/messages", "chat": "/v1/chat/completions", "responses": "/v1/responses"}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Upstream

    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_POST(self) -> None:
        self.server.last = self.rfile.read(int(self.headers["content-length"]))
        is_held = "x-hold" in self.headers
        body = b'data: {"type":"content_block_delta"}\n\n' if is_held else b"{}"
        self.send_response(200)
        self.send_header("content-type", "text/event-stream" if is_held else "application/json")
        self.send_header("content-length", str(len(body) * (1 + is_held)))
        self.end_headers()
        self.wfile.write(body)
        if is_held:
            self.server.release.wait()
            self.wfile.write(body)


class Upstream(ThreadingHTTPServer):
    """A request with an `x-hold` header gets a stream that stays open until `release` is set."""

    request_queue_size = 2048

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.last = b""
        self.release = threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request: object, client_address: object) -> None:
        """Proxies are killed with their connections open."""
