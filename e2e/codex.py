"""Drives the real Codex against a scripted model."""

from pathlib import Path

from client import Workspace
from mock_model import MockModel
from replies import Reply


class Codex:
    """One session, with a `codex exec` process for each turn."""

    def __init__(self, workspace: Workspace, model: MockModel) -> None:
        clients = Path(__file__).parent / "node_modules"
        (self.binary,) = clients.glob("@openai/codex-linux-*/vendor/*/bin/codex")
        self._workspace = workspace
        self._script = model.script
        workspace.env["KEY"] = "dummy-key"
        self.config = workspace.write(
            "../home/.codex/config.toml",
            '# Mine\nmodel = "gpt-5.5"\nmodel_provider = "mock"\nsandbox_mode = "danger-full-access"\n\n'
            f'[model_providers.mock]\nname = "Mock"\nbase_url = "{model.url}/v1"\nenv_key = "KEY"\n'
            f'wire_api = "responses"\n\n[projects."{workspace.project}"]\ntrust_level = "trusted"\n',
        )

    def say(self, prompt: str, *replies: Reply) -> str:
        """Runs one turn, and returns its last request."""
        self._script.replies["main"] = list(replies)
        resume = ["resume", "--last"] if self._script.requests else []
        self._workspace.run(self.binary, "exec", *resume, prompt)
        return self._script.requests[-1].text
