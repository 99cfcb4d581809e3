"""Qwen Code."""

from __future__ import annotations

from client import Workspace
from drivers import CLIENTS
from drivers.headless import HeadlessDriver
from mock_model import MockModel


class Qwen(HeadlessDriver):
    init_flags = ("--agent", "qwen")
    folder = ".qwen"
    command = (CLIENTS / "@qwen-code/qwen-code/cli-entry.js",)
    resume_flags = ("--continue",)
    full_context = 185_000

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

    def compact(self) -> str:
        # It sends the first request without waiting for the hook.
        return self.requests_after_compacting()[1].text


DRIVER = Qwen
