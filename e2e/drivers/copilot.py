"""Drives the real GitHub Copilot CLI, offline, with one process for each turn."""

from __future__ import annotations

import tempfile
from pathlib import Path

from client import Workspace
from drivers import CLIENTS, Driver
from mock_model import MockModel
from replies import Reply

# The client takes seconds to unpack itself, so the tests share one copy.
_CACHE = tempfile.TemporaryDirectory(prefix="e2e-copilot-")
# Enough of 100,000 tokens for a compaction in the background, and too few to make the turn wait.
_NEARLY_FULL = 85_000
_SUMMARY_OPENING = "Some of the conversation history has been summarized"


class Copilot(Driver):
    init_flags = ("--agent", "copilot")

    def __init__(self, workspace: Workspace, model: MockModel) -> None:
        super().__init__(workspace, model)
        (self.binary,) = CLIENTS.glob("@github/copilot-*/copilot")
        self.settings = {
            "XDG_CACHE_HOME": _CACHE.name,
            "COPILOT_OFFLINE": "true",
            "COPILOT_MODEL": "mock",
            "COPILOT_PROVIDER_BASE_URL": f"{model.url}/v1",
            "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": "100000",
        }
        # What the client printed in the last turn.
        self.output = ""

    def trust_project(self) -> None:
        """Lets the client load the project's own hooks and MCP servers."""
        self.settings["COPILOT_ALLOW_ALL"] = "true"

    def say(self, prompt: str, *replies: Reply) -> str:
        resume = ["--continue"] if self.script.requests else []
        self.script.replies["main"] = list(replies)
        variables = [f"{name}={value}" for name, value in self.settings.items()]
        command = [str(self.binary), "--allow-all-tools", *resume, "-p", prompt]
        self.output = self.workspace.run("env", *variables, *command)
        return self.script.requests[-1].text

    def compact(self) -> str:
        # The summary may be ready before any call has run a hook, and so before Piton can speak.
        return self.requests_after_compaction()[1]

    def requests_after_compaction(self) -> list[str]:
        """Compacts in mid-turn, so that no start of a process can bring the brief."""
        start = len(self.script.requests)
        full = Reply(tool=self.shell("true").tool, input_tokens=_NEARLY_FULL)
        # The client writes its transcript about a second late, and then needs time for the summary.
        commands = ["true", "sleep 2", "true", "sleep 1", "true"]
        self.say("Fill the context.", full, *map(self.shell, commands))
        later = [it.text for it in self.script.requests[start:] if _SUMMARY_OPENING in it.text]
        if not later:
            raise RuntimeError("the client did not compact")
        return later

    def shell(self, command: str) -> Reply:
        return Reply(tool=("bash", {"command": command, "description": "Run a command"}))

    def write(self, path: Path, text: str) -> Reply:
        return Reply(tool=("create", {"path": str(path), "file_text": text}))


DRIVER = Copilot
