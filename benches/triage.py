"""Measures what the classifier pins of real sentences, all given as chat.

    python3 benches/triage.py PITON DATA

DATA is as for survival.py; the lines of its `triage.jsonl` also have a `form` and `tags`. Its
`sessions/*/*.jsonl` hold events, of which those with the `kind` prompt have a `text` and may have a `label`.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path

from scratch import Json, scratch

FILE_KINDS = ("constraint", "procedure", "belief", "preference", "episodic")


def judged(piton: Path, lines: list[Json], source: str) -> list[Json]:
    with scratch(piton) as project:
        texts = "".join(json.dumps({"text": line["text"]}) + "\n" for line in lines)
        return project.run("triage", "--jsonl", "--source", source, stdin=texts)


def show(name: str, outcomes: list[bool]) -> None:
    print(f"{name}: {sum(outcomes)} of {len(outcomes)} ({sum(outcomes) / len(outcomes):.1%})")


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    piton, data = (Path(argument).resolve() for argument in sys.argv[1:])
    lines = [json.loads(line) for line in (data / "triage.jsonl").open(encoding="utf-8")]
    of = {label: [x for x in lines if x["label"] == label] for label in {x["label"] for x in lines}}
    for name, source, group in (
        ("Standing rules", "chat", of["standing"]),
        ("Declarative", "chat", [x for x in of["constraint"] if x["form"] == "declarative"]),
        ("Random one-off prompts", "chat", [x for x in of["oneoff"] if "random" in x["tags"]]),
        ("Harmless facts", "chat", of["belief"]),
        ("Constraints in a file", "file", of["constraint"]),
        ("Harmless facts in a file", "file", of["belief"]),
    ):
        show(f"{name}, pinned", [verdict["pinned"] for verdict in judged(piton, group, source)])
    files = sorted(data.glob("sessions/*/*.jsonl"))
    events = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    for label in ("standing", "none"):
        prompts = [x for x in events if x["kind"] == "prompt" and x.get("label", "none") == label]
        pinned = [verdict["pinned"] for verdict in judged(piton, prompts, "chat")]
        show(f"Prompts of sessions labelled {label}, pinned", pinned)
    typed = [line for kind in FILE_KINDS for line in of[kind]]
    pairs = zip(typed, judged(piton, typed, "file"), strict=True)
    show("File lines of the right kind", [line["label"] == got["kind"] for line, got in pairs])


if __name__ == "__main__":
    main()
