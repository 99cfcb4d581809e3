"""Codex, with a `codex exec` process for each turn."""

from pathlib import Path

import codex
from client import Workspace
from drivers import Driver
from mock_model import MockModel
from replies import Reply


class Codex(Driver):
    init_flags = ("--agent", "codex", "--trust")

    def __init__(self, workspace: Workspace, model: MockModel) -> None:
        super().__init__(workspace, model)
        self._codex = codex.Codex(workspace, model)

    def say(self, prompt: str, *replies: Reply) -> str:
        return self._codex.say(prompt, *replies)

    def compact(self) -> str:
        # Codex keeps the newest 20,000 tokens of prompts across a compaction.
        log = "".join(f"12:00:{n % 60:02} INFO worker {n} took job {n * 7}\n" for n in range(1500))
        self.say(f"Why is this slow?\n```\n{log}```")
        self.say(f"And this?\n```\n{log}```", Reply("ok", input_tokens=900_000))
        request = self.say("Carry on.")
        assert "Another language model started" in request
        return request

    def shell(self, command: str) -> Reply:
        return Reply(tool=("exec_command", {"cmd": command}))

    def write(self, path: Path, text: str) -> Reply:
        lines = "".join(f"+{line}\n" for line in text.splitlines())
        patch = f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n"
        return Reply(tool=("apply_patch", {"input": patch}))


DRIVER = Codex
