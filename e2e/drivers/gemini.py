"""Gemini CLI."""

from __future__ import annotations

from pathlib import Path

from client import Workspace
from drivers import CLIENTS
from drivers.headless import HeadlessDriver
from mock_model import MockModel
from replies import Json, Reply


class Gemini(HeadlessDriver):
    init_flags = ("--agent", "gemini")
    folder = ".gemini"
    command = (CLIENTS / "@google/gemini-cli/bundle/gemini.js", "--model", "gemini-2.5-pro")
    resume_flags = ("--resume", "latest")
    full_context = 700_000

    def __init__(self, workspace: Workspace, model: MockModel) -> None:
        security = {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}}
        env = {
            "GEMINI_API_KEY": "dummy-key",
            "GOOGLE_GEMINI_BASE_URL": model.url,
            # Otherwise it starts itself a second time, with more memory.
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }
        super().__init__(workspace, model, {"security": security}, env)

    def compact(self) -> str:
        return self.requests_after_compacting()[0].text

    def edit(self, path: Path, old: str, new: str) -> Reply:
        change = {"old_string": old, "new_string": new, "instruction": "Change it."}
        return Reply(tool=("replace", {"file_path": str(path), **change}))

    def delegate(self, prompt: str) -> list[Reply]:
        """Starts a subagent, which makes one call and finishes."""
        return [
            Reply(tool=("invoke_agent", {"agent_name": "generalist", "prompt": prompt})),
            self.shell("ls"),
            Reply(tool=("complete_task", {"result": {"response": "Nothing found."}})),
        ]

    def mcp(self, tool: str, arguments: Json) -> list[Reply]:
        """Calls one of Piton's tools."""
        return [Reply(tool=(f"mcp_piton_{tool}", arguments))]


DRIVER = Gemini
