"""Claude Code, as one process for the whole session."""

from contextlib import ExitStack
from pathlib import Path

from client import Session, Workspace
from drivers import Driver
from mock_model import MockModel
from replies import Reply


class Claude(Driver):
    init_flags = ()

    def __init__(self, workspace: Workspace, model: MockModel) -> None:
        super().__init__(workspace, model)
        workspace.write(".claude/settings.local.json", '{ "model": "opus" }\n')
        self._model = model
        self._running = ExitStack()
        self._session: Session | None = None

    def _started(self) -> Session:
        if self._session is None:
            self._session = self._running.enter_context(self.workspace.claude(model=self._model))
        return self._session

    def say(self, prompt: str, *replies: Reply) -> str:
        return self._started().say(prompt, *replies)

    def compact(self) -> str:
        request = self._started().compact("auto")
        assert self._started().compactions() == ["auto"]
        return request

    def shell(self, command: str) -> Reply:
        return Reply(tool=("Bash", {"command": command}))

    def write(self, path: Path, text: str) -> Reply:
        return Reply(tool=("Write", {"file_path": str(path), "content": text}))

    def close(self) -> None:
        self._running.close()


DRIVER = Claude
