"""A client of `piton mcp`, for measuring its tools. Memory is read from Linux's /proc."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scratch import Json, Project


class Client:
    def __init__(self, server: subprocess.Popen[str]) -> None:
        self.server = server
        about = {"name": "bench", "version": "1"}
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=about)
        self.send({"method": "notifications/initialized"})

    def send(self, message: Json) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.server.stdin, flush=True)

    def ask(self, method: str, **params: object) -> Json:
        self.send({"id": 1, "method": method, "params": params})
        assert self.server.stdout
        return dict(json.loads(self.server.stdout.readline())["result"])

    def call(self, tool: str, **arguments: object) -> str:
        result = self.ask("tools/call", name=tool, arguments=arguments)
        text = str(result["content"][0]["text"])
        assert not result.get("isError"), text
        return text

    def peak_mebibytes(self) -> float:
        """The most resident memory that the server and its sandbox have had, added up."""
        lists = Path(f"/proc/{self.server.pid}/task").glob("*/children")
        children = [pid for file in lists for pid in file.read_text().split()]
        statuses = [Path(f"/proc/{pid}/status").read_text() for pid in [self.server.pid, *children]]
        return sum(int(status.split("VmHWM:")[1].split()[0]) for status in statuses) / 1024


@contextmanager
def connect(project: Project) -> Iterator[Client]:
    with subprocess.Popen(
        [project.piton, "mcp"],
        cwd=project.folder,
        env=project.variables,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as server:
        yield Client(server)
