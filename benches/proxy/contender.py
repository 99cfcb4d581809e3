"""Starts a proxy with a scratch home, and talks to it. Reads /proc, so it needs Linux."""

from __future__ import annotations

import http.client
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from upstream import PATHS, Upstream

Programs = dict[str, Path]


class Client(http.client.HTTPConnection):
    def __init__(self, port: int) -> None:
        super().__init__("127.0.0.1", port, timeout=60)

    def timed(self, body: bytes, dialect: str = "anthropic") -> float:
        """The milliseconds that a request takes."""
        began = time.perf_counter()
        self.request("POST", PATHS[dialect], body, {"content-type": "application/json"})
        reply = self.getresponse()
        text = reply.read()
        if reply.status != 200:
            raise RuntimeError(f"{reply.status}: {text!r}")
        return (time.perf_counter() - began) * 1000


@dataclass
class Running:
    pid: int
    port: int

    def mebibytes(self, field: str) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text(encoding="utf-8")
        return int(status.split(f"{field}:")[1].split()[0]) / 1024

    def wait_until_idle(self) -> None:
        """Work that goes on after a reply, such as archiving, must not slow the next measurement."""
        while self._is_busy():
            time.sleep(0.002)

    def _is_busy(self) -> bool:
        for thread in Path(f"/proc/{self.pid}/task").iterdir():
            with suppress(OSError):
                state = (thread / "stat").read_text(encoding="utf-8").rpartition(")")[2].split()[0]
                if state in ("R", "D"):
                    return True
        return False


@contextmanager
def launch(program: Path, upstream: Upstream, threshold: int) -> Iterator[Running]:
    """`program` is piton, cliff, or socat as a plain relay of bytes."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    target = f"127.0.0.1:{upstream.server_port}"
    arguments = (
        f"-b 1048576 TCP-LISTEN:{port},bind=127.0.0.1,fork,nodelay,backlog=256 TCP:{target},nodelay"
        if program.name == "socat"
        else f"serve --port {port} --threshold {threshold}"
        f" --anthropic-upstream http://{target} --openai-upstream http://{target}"
    )
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen(
            [program, *arguments.split()], env={"HOME": home}, cwd=home, stderr=subprocess.DEVNULL
        ) as child,
    ):
        try:
            while not _accepts(port):
                if child.poll() is not None:
                    raise RuntimeError(f"{program} did not start")
                time.sleep(0.01)
            yield Running(child.pid, port)
        finally:
            child.kill()


def _accepts(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
