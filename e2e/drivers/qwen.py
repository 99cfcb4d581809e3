"""Qwen Code."""

from __future__ import annotations

from pathlib import Path

from client import Workspace
from drivers import CLIENTS
from drivers.headless import HeadlessDriver
from mock_model import MockModel
from replies import Json, Reply


class Qwen(HeadlessDriver):
    init_flags = ("--agent", "qwen")
    folder = ".qwen"
    command = (CLIENTS / "@qwen-code/qwen-code/cli-entry.js",)
    resume_flags = ("--continue",)
    full_context = 170_000

    def __init__(self, workspace: Workspace, model: MockModel) -> None:
        settings = {
            # Without its version, Qwen Code rewrites the file.
            "$version": 4,
            "security": {"auth": {"selectedType": "openai"}},
            "model": {"generationConfig": {"contextWindowSize": 200_000}},
            "memory": {"enableManagedAutoMemory": False},
        }
        env = {
            "OPENAI_API_KEY": "dummy-key",
            "OPENAI_BASE_URL": f"{model.url}/v1",
            "OPENAI_MODEL": "mock",
        }
        super().__init__(workspace, model, settings, env)
        # From this it works out how much a compaction has saved.
        self.script.summary_input_tokens = self.full_context - 10_000

    def compact(self) -> str:
        # It sends the first request without waiting for the hook.
        return self.requests_after_compacting()[1].text

    def edit(self, path: Path, old: str, new: str) -> Reply:
        return Reply(tool=("edit", {"file_path": str(path), "old_string": old, "new_string": new}))

    def delegate(self, prompt: str) -> list[Reply]:
        """Starts a subagent, which makes one call and finishes."""
        task = {"description": "work", "prompt": prompt, "subagent_type": "general-purpose"}
        start = Reply(tool=("agent", {**task, "run_in_background": False}))
        return [start, self.shell("ls"), Reply("Nothing found.")]

    def mcp(self, tool: str, arguments: Json) -> list[Reply]:
        """Loads one of Piton's tools, and calls it."""
        name = f"mcp__piton__{tool}"
        return [
            Reply(tool=("tool_search", {"query": f"select:{name}"})),
            Reply(tool=("tool_call", {"name": name, "arguments": arguments})),
        ]


DRIVER = Qwen
