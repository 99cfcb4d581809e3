"""A scratch home and project for measuring the binary."""

from __future__ import annotations

import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# How many hooks `piton init` wires for the start of a context in Claude Code.
PARTS = 6


class Project:
    def __init__(self, piton: Path, root: Path) -> None:
        self.piton = piton
        self.home = root / "home"
        self.variables = {"HOME": str(self.home)}
        self.folder = root / "project"
        self.write(".git/HEAD", "ref: refs/heads/work\n")

    def write(self, path: str, text: str) -> None:
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_text(text, encoding="utf-8")

    def run(self, *arguments: str, stdin: str = "") -> list[Json]:
        output = subprocess.run(
            [self.piton, *arguments],
            input=stdin,
            cwd=self.folder,
            env=self.variables,
            capture_output=True,
            encoding="utf-8",
            check=True,
        )
        return [json.loads(line) for line in output.stdout.split("\n") if line]

    def answer(self, event: str, *flags: str, **fields: object) -> Json:
        """A hook's answer, flattened."""
        wire = {"hook_event_name": event, "session_id": "s", "cwd": str(self.folder), **fields}
        answer, *_ = self.run("hook", *flags, stdin=json.dumps(wire)) or [{}]
        return {**answer, **answer.get("hookSpecificOutput", {})}

    def hook(self, event: str, **fields: object) -> str:
        """What the hooks of an event give to the model."""
        hooks: list[list[str]] = [[]]
        if event in ("SessionStart", "SubagentStart"):
            hooks = [["--agent", "claude", "--part", f"{n + 1}/{PARTS}"] for n in range(PARTS)]
        answers = [self.answer(event, *flags, **fields) for flags in hooks]
        return "\n".join(filter(None, (it.get("additionalContext") for it in answers)))


@contextmanager
def scratch(piton: Path) -> Iterator[Project]:
    with tempfile.TemporaryDirectory() as root:
        yield Project(piton, Path(root))
