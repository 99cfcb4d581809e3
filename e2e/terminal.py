"""Drives Claude Code's terminal client in tmux. Only that client shows questions and refusals."""

from __future__ import annotations

import json
import re
import shlex
import time
from collections.abc import Iterator
from contextlib import contextmanager

from client import TIMEOUT, Workspace
from mock_model import MockModel, Script
from replies import Reply

CURSOR = "\N{HEAVY RIGHT-POINTING ANGLE QUOTATION MARK ORNAMENT}"


@contextmanager
def open_terminal(workspace: Workspace, *arguments: str) -> Iterator[Terminal]:
    """Starts the client, past its first-run dialogs, in a tmux server of its own."""
    state = {
        "hasCompletedOnboarding": True,
        "theme": "dark",
        "customApiKeyResponses": {"approved": [workspace.env["ANTHROPIC_API_KEY"]]},
        "projects": {str(workspace.project): {"hasTrustDialogAccepted": True}},
    }
    workspace.write("../home/.claude.json", json.dumps(state))
    with MockModel() as model:
        workspace.env |= {"ANTHROPIC_BASE_URL": model.url, "ENABLE_TOOL_SEARCH": "false"}
        workspace.env |= {"TERM": "xterm-256color", "LANG": "C.UTF-8"}
        terminal = Terminal(workspace, model.script)
        command = shlex.join([str(workspace.claude_binary), *arguments])
        terminal.tmux("new-session", "-d", "-x", "200", "-y", "100", f"exec {command}")
        client = int(terminal.tmux("display-message", "-p", "#{pane_pid}"))
        try:
            terminal.wait_for(CURSOR)
            yield terminal
        finally:
            terminal.tmux("kill-server")
            _wait_for_exit(client)


def _wait_for_exit(process: int) -> None:
    """The client writes to the scratch home as it exits."""
    deadline = time.monotonic() + TIMEOUT
    while time.monotonic() < deadline:
        try:
            with open(f"/proc/{process}/cmdline", "rb") as file:
                if not file.read():
                    return
        except OSError:
            return
        time.sleep(0.05)
    raise TimeoutError("the client is still running")


class Terminal:
    """One client. Each step waits until the screen shows its effect."""

    def __init__(self, workspace: Workspace, script: Script) -> None:
        self.script = script
        self._workspace = workspace

    def tmux(self, *arguments: str) -> str:
        socket = self._workspace.root / "tmux"
        return self._workspace.run("tmux", "-f", "/dev/null", "-S", socket, *arguments)

    def screen(self) -> str:
        return self.tmux("capture-pane", "-p", "-J")

    def wait_for(self, pattern: str) -> None:
        if not self._shows(pattern, TIMEOUT):
            raise TimeoutError(f"no {pattern!r} in:\n{self.screen()}")

    def say(self, prompt: str, *replies: Reply) -> None:
        """Sends a prompt, and does not wait for the turn to end."""
        self.script.replies["main"] = list(replies)
        self.type(prompt)
        self.press("Enter", until=rf"{re.escape(prompt)}[\s\S]*\n *{CURSOR}")

    def move_to(self, option: str) -> None:
        """Moves the cursor of a dialog to the option that starts with these words."""
        line = rf" *(\d)\. {re.escape(option)}"
        self.wait_for(line)
        found = re.findall(line, self.screen())
        for number in range(2, int(found[-1]) + 1):
            self.press("Down", until=rf"{CURSOR} {number}\. ")

    def type(self, text: str) -> None:
        self.tmux("send-keys", "-l", text)
        self.wait_for(re.escape(text))

    def submit(self, text: str, until: str) -> None:
        """Types into a dialog's field and sends it.

        A field that has just got the focus can show text that it does not hold, and then ignores
        Enter. Nothing on the screen tells when it is ready, so the text is cleared and typed again.
        """
        for _ in range(TIMEOUT // 10):
            time.sleep(1)
            self.type(text)
            self.tmux("send-keys", "Enter")
            if self._shows(until, 10):
                return
            self.tmux("send-keys", "-N", str(len(text)), "BSpace")
        raise TimeoutError(f"Enter did not bring {until!r}:\n{self.screen()}")

    def press(self, key: str, until: str) -> None:
        """A dialog ignores keys just after it opens, so a key with no effect is pressed again."""
        for _ in range(TIMEOUT // 10):
            self.tmux("send-keys", key)
            if self._shows(until, 10):
                return
        raise TimeoutError(f"{key} did not bring {until!r}:\n{self.screen()}")

    def _shows(self, pattern: str, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not re.search(pattern, self.screen()):
            if time.monotonic() > deadline:
                return False
            time.sleep(0.1)
        return True
