"""One driver for each real agent, so that the same tests run against all of them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from pathlib import Path

from client import Workspace
from mock_model import MockModel
from replies import Reply

CLIENTS = Path(__file__).parent.parent / "node_modules"


class Driver(ABC):
    """One session of an agent, against a scripted model.

    A subclass's constructor writes the settings that a user would have before `piton init`.
    """

    # What follows `piton init` to wire this agent.
    init_flags: tuple[str, ...]

    def __init__(self, workspace: Workspace, model: MockModel) -> None:
        self.workspace = workspace
        self.script = model.script

    @abstractmethod
    def say(self, prompt: str, *replies: Reply) -> str:
        """Runs one turn, and returns the text of its last request."""

    @abstractmethod
    def compact(self) -> str:
        """Has the agent compact until the first prompt is out of its history.

        Returns the text of the first request after that which Piton can reach, and fails if there
        was no compaction.
        """

    @abstractmethod
    def shell(self, command: str) -> Reply:
        """A call of the agent's shell tool."""

    @abstractmethod
    def write(self, path: Path, text: str) -> Reply:
        """A call of the agent's tool for writing a file."""

    def close(self) -> None:  # noqa: B027
        """Ends the agent's process, if one is still running."""
