"""Drives the real Claude Code, with a scratch home, a dummy key and no network but loopback."""

from __future__ import annotations

import json
import os
import queue
import re
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from mock_model import MockModel, Script
from replies import Json, Reply

TIMEOUT = 90
# Over the limit that `--autocompact 100000` sets, and under every model's real window.
FULL_CONTEXT = 95_000


class Workspace:
    """A scratch home and git project."""

    def __init__(self, root: Path, piton: Path, claude: Path) -> None:
        if [name for _, name in socket.if_nameindex()] != ["lo"]:
            raise RuntimeError("start these tests with e2e/run, which cuts off the network")
        self.root = root
        self.project = root / "app"
        self.binary = piton
        self.claude_binary = claude
        self.env = {
            # `e2e/run` has reduced it to the system's folders and the one with Node.js.
            "PATH": os.environ["PATH"],
            "HOME": str(root / "home"),
            "ANTHROPIC_API_KEY": "dummy-key",
            **dict.fromkeys(["TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"], str(root)),
        }
        (root / "home").mkdir()
        self.project.mkdir()
        self.run("git", "init", "--quiet")

    def write(self, path: str, text: str) -> Path:
        file = self.project / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
        return file

    def run(self, *command: str | Path) -> str:
        return subprocess.check_output(
            command,
            cwd=self.project,
            env=self.env,
            stdin=subprocess.DEVNULL,
            encoding="utf-8",
            timeout=TIMEOUT,
        )

    def piton(self, *arguments: str) -> str:
        return self.run(self.binary, *arguments)

    def settle(self) -> None:
        """Waits for the import that a hook starts at the end of a turn."""

        def is_import(file: Path) -> bool:
            try:
                return file.read_bytes().startswith(bytes(self.binary) + b"\0import")
            except OSError:
                return False

        deadline = time.monotonic() + TIMEOUT
        while any(map(is_import, Path("/proc").glob("[0-9]*/cmdline"))):
            if time.monotonic() > deadline:
                raise TimeoutError("an import is still running")
            time.sleep(0.02)

    @contextmanager
    def proxy(self, upstream: str, *flags: str) -> Iterator[str]:
        """Runs `piton serve`, and gives its URL."""
        upstreams = ["--anthropic-upstream", upstream, "--openai-upstream", upstream]
        with subprocess.Popen(
            [self.binary, "serve", "--port", "0", *upstreams, *flags],
            cwd=self.project,
            env=self.env,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        ) as process:
            try:
                assert process.stderr
                found = (re.search(r"listening on (\S+),", line) for line in process.stderr)
                yield next(filter(None, found))[1]
            finally:
                process.terminate()

    @contextmanager
    def claude(
        self, *arguments: str, proxy: list[str] | None = None, model: MockModel | None = None
    ) -> Iterator[Session]:
        """With `proxy`, the client runs under `piton run` with those flags."""
        wrapper = [] if proxy is None else [str(self.binary), "run", *proxy, "--"]
        options = (
            "-p --input-format stream-json --output-format stream-json --verbose"
            " --include-hook-events --autocompact 100000 --permission-mode manual"
            " --allowedTools Read,Agent,Bash,Write,mcp__piton"
        )
        with (
            nullcontext(model) if model else MockModel() as server,
            subprocess.Popen(
                [*wrapper, self.claude_binary, *options.split(), *arguments],
                cwd=self.project,
                env={**self.env, "ANTHROPIC_BASE_URL": server.url, "OPENAI_BASE_URL": server.url},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                encoding="utf-8",
            ) as process,
        ):
            session = Session(process, server.script)
            try:
                yield session
                session.end()
            finally:
                process.terminate()


class Session:
    """One `claude -p` process."""

    def __init__(self, process: subprocess.Popen[str], script: Script) -> None:
        assert process.stdin and process.stdout
        self.script = script
        self.events: list[Json] = []
        self._process = process
        self._input = process.stdin
        self._output = process.stdout
        self._lines: queue.Queue[str] = queue.Queue()
        threading.Thread(target=self._pump, daemon=True).start()

    def _pump(self) -> None:
        for line in self._output:
            self._lines.put(line)
        self._lines.put("")

    @property
    def id(self) -> str:
        return str(self.events[-1]["session_id"])

    def say(self, prompt: str, *replies: Reply) -> str:
        """Runs one turn, and returns the last request that the main agent made."""
        self.script.replies["main"] = list(replies)
        message = {"type": "user", "message": {"role": "user", "content": prompt}}
        print(json.dumps(message), file=self._input, flush=True)
        while line := self._lines.get(timeout=TIMEOUT):
            self.events.append(json.loads(line))
            if self.events[-1]["type"] == "result":
                if self.events[-1].get("is_error"):
                    raise RuntimeError(f"the turn failed: {self.events[-1]}")
                return self.requests("main")[-1]
        raise RuntimeError(f"the client exited during {prompt!r}")

    def compact(self, trigger: str = "manual") -> str:
        """Compacts, and returns the first request after that."""
        # Filler keeps earlier turns out of the tail that the client preserves, and spaces
        # automatic compactions enough to pass its check for thrashing.
        for turn in range(3):
            self.say(f"Filler turn {len(self.events)}.{turn}.")
        if trigger == "auto":
            self.say("This turn fills the context.", Reply("ok", input_tokens=FULL_CONTEXT))
        else:
            self.say("/compact")
        return self.say("Carry on.")

    def requests(self, agent: str) -> list[str]:
        requests = self.script.requests
        return [r.text for r in requests if r.agent == agent and not r.is_compaction]

    def compactions(self) -> list[str]:
        """The trigger of each compaction that the client reported."""
        boundaries = [event for event in self.events if event.get("subtype") == "compact_boundary"]
        return [event["compact_metadata"]["trigger"] for event in boundaries]

    def notices(self) -> list[str]:
        """What the client showed to the user on a hook's behalf."""
        shown = [event for event in self.events if event.get("subtype") == "informational"]
        return [event["content"] for event in shown]

    def end(self) -> None:
        self._input.close()
        self._process.wait(TIMEOUT)
