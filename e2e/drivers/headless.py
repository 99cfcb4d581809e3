"""What Gemini CLI and its fork Qwen Code have in common: one `-p` process for each turn."""

from __future__ import annotations

import json
import subprocess
from pathlib import Path

from client import TIMEOUT, Workspace
from drivers import Driver
from mock_model import MockModel, Request, last_prompt, text_of
from replies import Json, Reply

SUMMARY = "<state_snapshot>The user and the assistant worked on the project.</state_snapshot>"


def _is_summary_request(body: Json) -> bool:
    instructions = text_of([body.get("systemInstruction"), last_prompt(body)])
    return "<state_snapshot>" in instructions and SUMMARY not in last_prompt(body)


class HeadlessDriver(Driver):
    folder: str  # of the user's settings
    command: tuple[str | Path, ...]
    resume_flags: tuple[str, ...]
    full_context: int  # a number of tokens at which the agent compacts

    def __init__(
        self, workspace: Workspace, model: MockModel, settings: Json, env: dict[str, str]
    ) -> None:
        super().__init__(workspace, model)
        self.script.is_summary_request = _is_summary_request
        self.script.summary = SUMMARY
        self.home = workspace.root / "home" / self.folder
        self.home.mkdir()
        quiet = {
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
        }
        (self.home / "settings.json").write_text(json.dumps(quiet | settings, indent=2))
        self._env = workspace.env | env

    def say(self, prompt: str, *replies: Reply) -> str:
        resume = self.resume_flags if self.script.requests else ()
        self.script.replies["main"] = list(replies)
        subprocess.run(
            ["node", *self.command, "--yolo", *resume, "-p", prompt],
            cwd=self.workspace.project,
            env=self._env,
            stdin=subprocess.DEVNULL,
            timeout=TIMEOUT,
            check=True,
        )
        return self.script.requests[-1].text

    def requests_after_compacting(self, *earlier: Reply) -> list[Request]:
        """Fills the context in the middle of a turn, which then makes one more call."""
        start = len(self.script.requests)
        filling = self.shell("echo filling")
        filling.input_tokens = self.full_context
        self.say("Carry on.", *earlier, filling, self.shell("echo compacted"))
        requests = self.script.requests[start:]
        last = max(index for index, request in enumerate(requests) if request.is_compaction)
        assert SUMMARY in requests[last + 1].text
        return requests[last + 1 :]

    def shell(self, command: str) -> Reply:
        return Reply(tool=("run_shell_command", {"command": command, "is_background": False}))

    def write(self, path: Path, text: str) -> Reply:
        return Reply(tool=("write_file", {"file_path": str(path), "content": text}))
