"""Measures what should stay quick as the archive grows, on a tenth of some transcripts and on all.

    python3 benches/scale.py PITON TRANSCRIPTS

TRANSCRIPTS has a folder of Claude Code's or Codex's `.jsonl` files for each project. Commands run
in the largest project. Needs Linux and `rg`.
"""

from __future__ import annotations

import os
import random
import re
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from mcp_client import connect
from scratch import Project, scratch

RG = "/usr/bin/rg"
# A time is the median of the runs that start within this many seconds.
SECONDS = 0.4
SEARCHES = {
    "exact": ["e", "=>", "zq", "404", "OOM", "TODO", "EPIPE", "panic:", "no such host"],
    "regex": [
        *[r"v\d", r"E\d{4}", r"\d+ms", r"\bfoo\b", r"TS\d+", r"fail(ed|ure) to \w+ lock"],
        *[r"(?i)oom", r"(?i)segfault", r"(?i)todo|fixme"],
        *[r"[A-Z]{3}-\d+", r"\b[a-z]{2}\d{2}x\d\b", r"[A-Z]{30}"],
    ],
}
SCRIPTS = [
    "history.length",
    "history.slice(-20).map(it => it.text.length)",
    "grep(/ECONNREFUSED/).length",
    r"grep(/timed? ?out after \d+/i).length",
    "history.filter(it => it.role == 'user').length",
    "history.reduce((sum, it) => sum + it.text.length, 0)",
]
IDLE_ERASURES = [
    ["gc", "--older-than", "2000-01-01"],
    ["gc", "--max-size", "100GB"],
    ["forget", "--regex", r"zq81x7\d+"],
    ["forget", "--exact", "checksum mismatch in shard zq81x7"],
]


def files_in(folder: Path) -> list[Path]:
    return sorted(folder.rglob("*.jsonl"))


def size_of(folder: Path) -> int:
    return sum(file.stat().st_size for file in files_in(folder))


def once(work: Callable[[], object]) -> float:
    """How long some work takes, in milliseconds."""
    began = time.perf_counter()
    work()
    return (time.perf_counter() - began) * 1000


def race(*works: Callable[[], object]) -> list[float]:
    """The median time of each. They take turns, so that a busy machine slows them alike."""
    rounds: list[list[float]] = []
    deadline = time.perf_counter() + SECONDS * len(works)
    while not rounds or time.perf_counter() < deadline:
        rounds.append([once(work) for work in works])
    return [median(times) for times in zip(*rounds, strict=True)]


def command(project: Project, *words: str | Path) -> Callable[[], None]:
    def run() -> None:
        ended = subprocess.run(
            words, cwd=project.folder, env=project.variables, capture_output=True, check=False
        )
        # Finding nothing is a failure to rg.
        assert ended.returncode <= (words[0] == RG), ended.stderr

    return run


def copy_sample(source: Path, target: Path, divisor: int, project_folder: Path) -> None:
    """Copies a seeded sample of one project's transcripts, and moves them to `project_folder`."""
    files, room = files_in(source), size_of(source) // divisor
    random.Random(1).shuffle(files)
    target.mkdir(parents=True)
    project_folder.mkdir(exist_ok=True)
    cwd = f'"cwd":"{project_folder}"'.encode()
    for number, file in enumerate(files):
        if file.stat().st_size <= room:
            room -= file.stat().st_size
            lines = re.sub(rb'"cwd":"[^"]*"', cwd, file.read_bytes())
            (target / f"{number}.jsonl").write_bytes(lines)


def time_searches(project: Project, own: Path) -> None:
    """The command prints up to 1,000 hits, the tool 15, and rg only a count for each file."""
    print(f"{'Search':36} hits  command      MCP       rg |  hits    --all       rg  (ms)")
    ratios = []
    for mode, queries in SEARCHES.items():
        rg = [RG, "--count", *(["--fixed-strings"] if mode == "exact" else [])]
        for query in queries:
            columns = []
            for flags, folder in [([], own), (["--all"], own.parent)]:
                search = ["search", *flags, f"--{mode}", "--", query]
                times = [hit["at"] for hit in project.run("--json", *search)]
                assert times == sorted(times, reverse=True), "the hits are not newest first"
                with connect(project) as client:
                    tool = partial(client.call, "search", query=query, mode=mode)
                    figures = race(
                        command(project, project.piton, *search),
                        *([] if flags else [tool]),
                        command(project, *rg, "--", query, folder),
                    )
                ratios.append(figures[0] / figures[-1])
                columns.append(f"{len(times):5}" + "".join(f"{it:9.1f}" for it in figures))
            print(f"{mode} {query:30}{' | '.join(columns)}")
    print(
        f"The command is no slower than rg in {sum(it <= 1 for it in ratios)} of {len(ratios)}.",
        f"It takes {median(ratios):.2f} times as long at the median, and {max(ratios):.2f} at worst.",
    )


def time_reading(project: Project) -> None:
    (hit,) = project.run("search", "--json", "--exact", "--role", "result", "--limit", "1", "e")
    for around in (0, 2):
        with connect(project) as client:
            own, tool = race(
                command(project, project.piton, "show", hit["ref"], f"--around={around}"),
                partial(client.call, "read", ref=hit["ref"], around=around),
            )
        print(f"show --around {around}: {own:.1f} ms, MCP {tool:.1f} ms")


def time_scripts(project: Project) -> None:
    """Each is a new server's first call, which also starts the sandbox."""
    for code in SCRIPTS:
        times = []
        for _ in range(3):
            with connect(project) as client:
                times.append(once(partial(client.call, "script", code=code)))
                memory = client.peak_mebibytes()
        print(f"script {code}: {median(times):.0f} ms, {memory:.0f} MiB")


def time_idle_erasures(project: Project) -> None:
    def files() -> set[tuple[str, int, int]]:
        # SQLite rewrites a log's index even for a reader.
        paths = (it for it in project.home.rglob("*") if it.is_file() and it.suffix != ".db-shm")
        return {(it.name, it.stat().st_size, it.stat().st_mtime_ns) for it in paths}

    for words in IDLE_ERASURES:
        before = files()
        took = once(command(project, project.piton, *words))
        written = sorted(f"{name} ({size} bytes)" for name, size, _ in files() - before)
        print(f"{' '.join(words)}: {took:.0f} ms, wrote {', '.join(written) or 'nothing'}")


def fill(project: Project, source: Path, divisor: int) -> Path:
    """Imports a part of each project's transcripts. Returns the folder of this project's own."""
    largest, *others = sorted(filter(Path.is_dir, source.iterdir()), key=size_of, reverse=True)
    root = project.home.parent / "transcripts"
    own = root / largest.name
    copy_sample(largest, own, divisor, project.folder)
    for other in others:
        copy_sample(other, root / other.name, divisor, root.parent / f"project-{other.name}")
    took = once(command(project, project.piton, "import", root))
    stored = sum(file.stat().st_size for file in project.home.rglob("archive.db*"))
    print(
        f"# {size_of(root) / 1e6:.0f} MB, of which {size_of(own) / 1e6:.0f} MB in this project.",
        f"Imported in {took / 1000:.1f} s, as {stored / 1e6:.0f} MB.",
    )
    project.answer("UserPromptSubmit", prompt="Never push to main.")
    os.sync()
    return own


def main() -> None:
    for divisor in (10, 1):
        with scratch(Path(sys.argv[1]).resolve()) as project:
            own = fill(project, Path(sys.argv[2]), divisor)
            time_searches(project, own)
            time_reading(project)
            time_scripts(project)
            time_idle_erasures(project)


if __name__ == "__main__":
    main()
