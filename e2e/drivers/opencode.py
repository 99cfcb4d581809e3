"""Drives the real opencode: through its server as the terminal client does, or by `opencode run`."""

from __future__ import annotations

import json
import re
import subprocess
import urllib.request
from pathlib import Path
from typing import Any

from client import TIMEOUT, Workspace
from drivers import CLIENTS, Driver
from mock_model import MockModel, text_of
from replies import Json, Reply

CONTEXT = 100_000
FULL_CONTEXT = CONTEXT - 1000
MODEL = {"providerID": "mock", "modelID": "big"}


class Opencode(Driver):
    init_flags = ("--agent", "opencode")

    def __init__(self, workspace: Workspace, model: MockModel) -> None:
        super().__init__(workspace, model)
        (self.program,) = CLIENTS.glob("opencode-linux-*[4]/bin/opencode")
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{model.url}/v1", "apiKey": "dummy-key"},
            "models": {"big": {"limit": {"context": CONTEXT, "output": 4000}}},
        }
        settings = {
            "$schema": "https://opencode.ai/config.json",
            "model": "mock/big",
            "snapshot": False,
            "provider": {"mock": provider},
        }
        self.config = workspace.write("opencode.json", json.dumps(settings, indent=2))
        workspace.env |= {
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "npm_config_offline": "true",
            "PWD": str(workspace.project),
        }
        # The text of each request for a title.
        self.titles: list[str] = []
        self.script.is_summary_request = self._is_summary_request
        self._server: subprocess.Popen[str] | None = None
        self._url = self._session = ""

    def say(self, prompt: str, *replies: Reply) -> str:
        self.script.replies["main"] = list(replies)
        self.post("message", {"parts": [{"type": "text", "text": prompt}]})
        return self.script.requests[-1].text

    def run(self, prompt: str, *replies: Reply) -> str:
        """Runs one turn in a process of its own, and returns what that wrote to stderr."""
        self.script.replies["main"] = list(replies)
        return subprocess.run(
            [self.program, "run", *["--continue"] * bool(self.script.requests), prompt],
            cwd=self.workspace.project,
            env=self.workspace.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=TIMEOUT,
            check=True,
        ).stderr

    def compact(self) -> str:
        for turn in range(2):
            self.say(f"Filler turn {len(self.script.requests)}.{turn}.")
        self.post("summarize", MODEL)
        assert self.script.requests[-1].is_compaction
        return self.say("Carry on.")

    def shell(self, command: str) -> Reply:
        return Reply(tool=("bash", {"command": command, "description": "A step"}))

    def write(self, path: Path, text: str) -> Reply:
        return Reply(tool=("write", {"filePath": str(path), "content": text}))

    def post(self, action: str, body: Json) -> None:
        """Acts on the session, and waits for the turn that this starts."""
        if not self._server:
            self._start()
        self.call(f"session/{self._session}/{action}", body)

    def call(self, path: str, body: Json | None = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        headers = {"content-type": "application/json"}
        request = urllib.request.Request(f"{self._url}/{path}", data, headers)
        with urllib.request.urlopen(request, timeout=TIMEOUT) as response:
            return json.loads(response.read() or "null")

    def close(self) -> None:
        if self._server:
            try:
                # It waits for the plugin's work at the end of a turn.
                self.call("instance/dispose", {})
            finally:
                self._server.kill()
                self._server.wait()
        self._server = None

    def _start(self) -> None:
        self._server = subprocess.Popen(
            [self.program, "serve", "--hostname", "127.0.0.1", "--port", "0"],
            cwd=self.workspace.project,
            env=self.workspace.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        found = (re.search(r"listening on (\S+)", line) for line in self._server.stdout or [])
        self._url = next(filter(None, found))[1]
        self._session = self._session or self.call("session", {})["id"]

    def _is_summary_request(self, body: Json) -> bool:
        text = text_of(body["messages"])
        is_title = "You are a title generator" in text
        if is_title:
            self.titles.append(text)
        return not is_title and not body.get("tools")


DRIVER = Opencode
