"""Drives the real pi, as one process in its RPC mode."""

from __future__ import annotations

import json
import queue
import subprocess
import threading
from pathlib import Path

from client import TIMEOUT, Workspace
from drivers import CLIENTS, Driver
from mock_model import MockModel
from replies import Json, Reply

CONTEXT = 100_000


class Pi(Driver):
    init_flags = ("--agent", "pi")

    def __init__(self, workspace: Workspace, model: MockModel) -> None:
        super().__init__(workspace, model)
        self.folder = workspace.root / "home/.pi/agent"
        self.folder.mkdir(parents=True, exist_ok=True)
        provider = {
            "baseUrl": f"{model.url}/v1",
            "api": "openai-completions",
            "apiKey": "dummy-key",
            "models": [{"id": "big", "contextWindow": CONTEXT}],
        }
        settings = {"compaction": {"keepRecentTokens": 200}}
        (self.folder / "models.json").write_text(json.dumps({"providers": {"mock": provider}}))
        (self.folder / "settings.json").write_text(json.dumps(settings))
        workspace.env["PI_OFFLINE"] = "1"
        self.script.is_summary_request = lambda body: not body.get("tools")
        self.command = [str(CLIENTS / ".bin/pi"), "--provider", "mock", "--model", "big"]
        self.events: list[Json] = []
        # What the user answers when a dialog asks.
        self.agrees = False
        self._process: subprocess.Popen[str] | None = None
        self._lines: queue.Queue[str] = queue.Queue()

    def say(self, prompt: str, *replies: Reply) -> str:
        self.script.replies["main"] = list(replies)
        self._request({"type": "prompt", "message": prompt}, until="agent_settled")
        return [it.text for it in self.script.requests if not it.is_compaction][-1]

    def compact(self, focus: str | None = None) -> str:
        for turn in range(2):
            self.say(f"Filler turn {len(self.events)}.{turn}.", Reply("Filler. " * 200))
        instructions = {"customInstructions": focus} if focus else {}
        self._request({"type": "compact", **instructions}, until="response")
        return self.say("Carry on.")

    def shell(self, command: str) -> Reply:
        return Reply(tool=("bash", {"command": command}))

    def write(self, path: Path, text: str) -> Reply:
        return Reply(tool=("write", {"path": str(path), "content": text}))

    def shown(self, method: str) -> list[str]:
        """The text of each notice (`notify`) or question (`confirm`) that the user got."""
        return [event["message"] for event in self.events if event.get("method") == method]

    def close(self) -> None:
        """Ends the process. The next prompt resumes its session."""
        if self._process and self._process.stdin:
            self._process.stdin.close()
            try:
                self._process.wait(TIMEOUT)
            finally:
                self._process.kill()
        self._process = None

    def _request(self, command: Json, until: str) -> None:
        self._send(command)
        while line := self._lines.get(timeout=TIMEOUT):
            event = json.loads(line)
            self.events.append(event)
            if event["type"] == "extension_error" or event.get("success") is False:
                raise RuntimeError(f"pi reports a fault: {event}")
            if event.get("method") == "confirm":
                answer = {"id": event["id"], "confirmed": self.agrees}
                self._send({"type": "extension_ui_response", **answer})
            if event["type"] == until:
                return
        raise RuntimeError(f"pi exited during {command}")

    def _send(self, message: Json) -> None:
        self._process = self._process or self._start()
        print(json.dumps(message), file=self._process.stdin, flush=True)

    def _start(self) -> subprocess.Popen[str]:
        process = subprocess.Popen(
            [*self.command, "--mode", "rpc", *["--continue"] * bool(self.events)],
            cwd=self.workspace.project,
            env=self.workspace.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        lines = self._lines = queue.Queue()

        def pump() -> None:
            for line in process.stdout or []:
                lines.put(line)
            lines.put("")

        threading.Thread(target=pump, daemon=True).start()
        return process


DRIVER = Pi
