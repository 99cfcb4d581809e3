"""Measures the archive: import, size, search beside ripgrep, and evidence recall beside BM25.

    python3 benches/archive.py PITON speed MEGABYTES FOLDER...
    python3 benches/archive.py PITON recall MEETINGS

`speed` writes seeded transcripts whose tool results are passages of the source files in the
folders, and needs `rg`. MEETINGS has lines of QMSum's `turns`, and `queries` with their `evidence`.
"""

from __future__ import annotations

import json
import os
import random
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean, median

from retrieval import bm25
from scratch import Json, Project, scratch

SUFFIXES = {".c", ".h", ".js", ".md", ".py", ".rs", ".toml", ".ts"}
SESSION_BYTES = 3_000_000
NEEDLE = "checksum mismatch in shard zq81x7"
WORDS = ["zq81x7", "checksum mismatch shard", "connection timeout retry", "error"]
PATTERNS = [r"shard \w+x7", r"(?i)checksum mis\w+ in", r"\b[a-z]{2}\d{2}x\d\b"]


def passages(folders: list[Path], draw: random.Random) -> Iterator[tuple[str, str]]:
    files = sorted(it for folder in folders for it in folder.rglob("*") if it.suffix in SUFFIXES)
    files = [it for it in files if it.is_file() and 2000 < it.stat().st_size < 400_000]
    while True:
        file = draw.choice(files)
        lines = file.read_text(encoding="utf-8", errors="replace").split("\n")
        start = draw.randrange(len(lines))
        shown = enumerate(lines[start : start + int(draw.lognormvariate(3.6, 1.1)) + 1], start + 1)
        yield "/".join(file.parts[-3:]), "\n".join(f"{at}\t{line[:300]}" for at, line in shown)


def session(source: Iterator[tuple[str, str]], draw: random.Random, folder: Path) -> Iterator[Json]:
    """Lines of Claude Code's, which repeats each result in a field of its own."""

    def new_id() -> str:
        return str(uuid.UUID(int=draw.getrandbits(128)))

    def line(role: str, content: object, **more: object) -> Json:
        common = {"sessionId": name, "uuid": new_id(), "parentUuid": new_id(), "cwd": str(folder)}
        return {**common, "type": role, "message": {"role": role, "content": content}, **more}

    name = new_id()
    while True:
        path, text = next(source)
        words, call = text.split(), f"toolu_{draw.getrandbits(96):x}"
        if draw.random() < 0.1:
            yield line("user", " ".join(draw.choices(words, k=20)))
        yield line("assistant", [{"type": "text", "text": " ".join(draw.choices(words, k=30))}])
        use = {"type": "tool_use", "id": call, "name": "Read", "input": {"file_path": path}}
        yield line("assistant", [use])
        result = {"type": "tool_result", "tool_use_id": call, "content": text}
        yield line("user", [result], toolUseResult={"file": {"content": text}})


def write_transcripts(project: Project, megabytes: int, folders: list[Path]) -> Path:
    draw, root = random.Random(1), project.folder / "transcripts"
    source = passages(folders, draw)
    root.mkdir()
    for number in range(megabytes * 1_000_000 // SESSION_BYTES + 1):
        with (root / f"{number:04}.jsonl").open("w", encoding="utf-8") as file:
            for count, record in enumerate(session(source, draw, project.folder)):
                if (number, count) == (2, 50):
                    record["message"] = {"role": "user", "content": NEEDLE}
                if file.tell() > SESSION_BYTES:
                    break
                print(json.dumps(record, ensure_ascii=False, separators=(",", ":")), file=file)
    return root


def milliseconds(work: Callable[[], object], runs: int) -> float:
    def once() -> float:
        began = time.perf_counter()
        work()
        return (time.perf_counter() - began) * 1000

    return median(once() for _ in range(runs))


def speed(project: Project, megabytes: int, folders: list[Path]) -> None:
    root = write_transcripts(project, megabytes, folders)
    size = sum(file.stat().st_size for file in root.iterdir())
    os.sync()

    def run(*command: str | Path) -> None:
        # Finding nothing is a failure to rg.
        subprocess.run(
            command,
            cwd=project.folder,
            env=project.variables,
            capture_output=True,
            check=command[0] == project.piton,
        )

    def hook() -> None:
        project.answer("PreToolUse", tool_name="Bash", tool_input={"command": "ls"})

    def start_import() -> subprocess.Popen[bytes]:
        command: list[str | Path] = [project.piton, "import", root]
        return subprocess.Popen(command, env=project.variables, stdout=subprocess.DEVNULL)

    quiet, began = milliseconds(hook, 100), time.perf_counter()
    _, _, usage = os.wait4(start_import().pid, 0)
    rate = size / 1e6 / (time.perf_counter() - began)
    stores = list(project.home.rglob("archive.db*"))
    share = sum(file.stat().st_size for file in stores) / size
    print(
        f"{size / 1e6:.0f} MB: {rate:.0f} MB/s in {usage.ru_maxrss / 1000:.0f} MB, {share:.0%} of the size"
    )

    queries = [("", words) for words in WORDS] + [("--regex", pattern) for pattern in PATTERNS]
    for flag, query in queries:
        own = milliseconds(lambda: run(project.piton, "search", *flag.split(), "--", query), 7)  # noqa: B023
        peer = milliseconds(lambda: run("/usr/bin/rg", "--count", "--", query, root), 5)  # noqa: B023
        print(f"{flag or 'words'} {query!r}: {own:.0f} ms, rg {peer:.0f} ms")

    for file in stores:
        file.unlink()
    with start_import() as importing:
        busy = milliseconds(hook, 100)
        importing.kill()
    print(f"A tool call's hook: {quiet:.1f} ms, and {busy:.1f} ms during an import")


def recall(project: Project, meetings: Path) -> None:
    """The share of questions with evidence among the ten best turns, and of the evidence found."""
    found: dict[str, list[tuple[bool, float]]] = {"Piton": [], "BM25": []}
    for meeting in map(json.loads, meetings.open(encoding="utf-8")):
        turns = [f"{turn['speaker']}: {turn['text']}" for turn in meeting["turns"]]
        lines = (
            {
                "type": "user",
                "sessionId": meeting["id"],
                "message": {"role": "user", "content": turn},
            }
            for turn in turns
        )
        project.write("meeting.jsonl", "".join(json.dumps(line) + "\n" for line in lines))
        project.run("import", "--json", "meeting.jsonl")
        places = {
            it["ref"]: at for at, it in enumerate(project.run("export", meeting["id"], "--json"))
        }
        for query in meeting["queries"]:
            wanted = {at for first, last in query["evidence"] for at in range(first, last + 1)}
            options = ("--json", "--session", meeting["id"], "--limit", "10", "--", query["query"])
            (scores,) = bm25(turns, [query["query"]])
            best = {
                "Piton": {places[hit["ref"]] for hit in project.run("search", *options)},
                "BM25": set(sorted(range(len(turns)), key=scores.__getitem__, reverse=True)[:10]),
            }
            for name, hits in best.items():
                found[name].append((bool(hits & wanted), len(hits & wanted) / len(wanted)))
    for name, results in found.items():
        any_found, shares = zip(*results, strict=True)
        print(f"{name}: evidence for {sum(any_found)} of {len(results)}; recall {mean(shares):.1%}")


def main() -> None:
    with scratch(Path(sys.argv[1]).resolve()) as project:
        if sys.argv[2] == "speed":
            speed(project, int(sys.argv[3]), [Path(folder) for folder in sys.argv[4:]])
        else:
            recall(project, Path(sys.argv[3]))


if __name__ == "__main__":
    main()
