"""Measures how often a word search puts the right session first, and how long it takes.

    python3 benches/search.py PITON TRANSCRIPTS QUERIES [--models FOLDER] [--agentsview PROGRAM]

TRANSCRIPTS has a folder for each project, with files named `claude-ID.jsonl` or `codex-ID.jsonl`.
QUERIES has lines of `query`, `kind` and `session`, which is the start of an ID. Every search covers
all projects, and a session's place is that of its first hit.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import median

from scratch import Json, Project, scratch

Search = Callable[[str], Iterable[str]]


def report(name: str, search: Search, queries: list[Json]) -> None:
    places: dict[str, list[int]] = {"all": []}
    times = []
    for query in queries:
        start = time.perf_counter()
        sessions = list(dict.fromkeys(search(query["query"])))
        times.append(time.perf_counter() - start)
        found = (n for n, it in enumerate(sessions, 1) if it.startswith(query["session"]))
        place = next(found, 0)
        places["all"].append(place)
        places.setdefault(query["kind"], []).append(place)
    print(f"{name}: median {median(times) * 1000:.0f} ms")
    for kind, own in places.items():
        first, five = (sum(0 < place <= top for place in own) for top in (1, 5))
        print(f"  {kind}: of {len(own)}, {first} first and {five} in the top five", flush=True)


def timed(name: str, work: Callable[[], object]) -> None:
    start = time.perf_counter()
    work()
    print(f"{name}: {time.perf_counter() - start:.1f} s", flush=True)


def by_piton(project: Project, transcripts: Path, queries: list[Json], models: Path | None) -> None:
    def search(query: str) -> list[str]:
        return [hit["session"] for hit in project.run("search", "--all", "--json", "--", query)]

    timed("Piton's import", lambda: project.run("import", "--json", str(transcripts)))
    report("Piton", search, queries)
    if models:
        project.variables["PITON_MODEL_DIR"] = str(models.resolve())
        timed("Embedding", lambda: project.run("model", "embed", "--json"))
        report("Piton with the model", search, queries)


def by_agentsview(program: Path, home: Path, transcripts: Path, queries: list[Json]) -> None:
    """It needs the files where the agents keep them, and starts a daemon for searches."""
    for file in transcripts.glob("*/*.jsonl"):
        agent, session = file.stem.split("-", 1)
        link = home / f".claude/projects/{file.parent.name}/{session}.jsonl"
        if agent == "codex":
            link = home / f".codex/sessions/2026/01/01/rollout-2026-01-01T00-00-00-{session}.jsonl"
        link.parent.mkdir(parents=True, exist_ok=True)
        link.write_bytes(file.read_bytes())

    def run(*arguments: str) -> str:
        variables = {"HOME": str(home), "PATH": "/usr/bin:/bin"}
        return subprocess.check_output([program, *arguments], env=variables, text=True)

    def search(query: str) -> list[str]:
        everything = ["--include-one-shot", "--include-automated", "--include-children"]
        answer = json.loads(run("session", "search", "--fts", "--json", *everything, "--", query))
        return [hit["session_id"].removeprefix("codex:") for hit in answer["matches"] or []]

    def search_any_word(query: str) -> list[str]:
        return search(" OR ".join(f'"{word}"' for word in re.findall(r"\w+", query)))

    try:
        timed("agentsview's import", lambda: run("sync"))
        report("agentsview", search, queries)
        report("agentsview, with OR between the words", search_any_word, queries)
    finally:
        run("daemon", "stop")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    for name in ("piton", "transcripts", "queries", "--models", "--agentsview"):
        parser.add_argument(name, type=Path)
    given = parser.parse_args()
    transcripts = given.transcripts.resolve()
    queries = [json.loads(line) for line in given.queries.open(encoding="utf-8")]
    with scratch(given.piton.resolve()) as project:
        by_piton(project, transcripts, queries, given.models)
        if given.agentsview:
            by_agentsview(given.agentsview.resolve(), project.home, transcripts, queries)


if __name__ == "__main__":
    main()
