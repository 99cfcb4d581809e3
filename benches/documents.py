"""Measures `piton compact` and `piton split` on real files.

    python3 benches/documents.py PITON DATA

DATA is a folder with `rulefiles/` and its `index.tsv` of each `file`, `repo` and `original_path`,
`policies/`, and `triage.jsonl`, whose `constraint` lines are the labels. It is other people's
text, so none of it is in this repository.
"""

from __future__ import annotations

import csv
import json
import re
import statistics
import subprocess
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from scratch import Json, Project, scratch

UNSAFE = 3
RUNS = {"50%": [0.5], "25%": [0.25], "10%": [0.1], "five halvings": [0.5] * 5}
# Policies have no labels, so the lines that oblige in so many words stand in for them.
OBLIGATION = re.compile(r"\b(must|have to|should|can only|cannot)\b")


@dataclass
class Document:
    text: str
    constraints: list[str]


def flat(text: str) -> str:
    return " ".join(text.split())


def rule_files(data: Path) -> list[Document]:
    labels = defaultdict(list)
    for line in map(json.loads, (data / "triage.jsonl").open(encoding="utf-8")):
        if line["label"] == "constraint":
            labels[re.sub(r"@\w+:", ":", line["source"])].append(flat(line["text"]))
    documents = []
    with (data / "rulefiles/index.tsv").open(encoding="utf-8") as index:
        for row in csv.DictReader(index, delimiter="\t"):
            text = (data / "rulefiles" / row["file"]).read_text(encoding="utf-8")
            own = labels[f"{row['repo']}:{row['original_path']}"]
            documents.append(Document(text, [label for label in own if label in flat(text)]))
    return documents


def policies(data: Path) -> list[Document]:
    texts = [path.read_text(encoding="utf-8") for path in sorted((data / "policies").iterdir())]
    return [Document(text, obligations(text)) for text in texts]


def obligations(text: str) -> list[str]:
    sentences = re.split(r"(?<=[.!])\s+|\n", text)
    return [flat(it).removeprefix("- ") for it in sentences if OBLIGATION.search(it)]


def run(project: Project, text: str, *arguments: str) -> tuple[bool, list[Json]]:
    """Whether the command was safe, and what it printed."""
    try:
        return True, project.run(*arguments, "-", "--json", stdin=text)
    except subprocess.CalledProcessError as error:
        if error.returncode != UNSAFE:
            raise
        return False, [json.loads(line) for line in error.stdout.split("\n") if line]


def measure_compact(project: Project, documents: list[Document]) -> None:
    total = sum(len(document.constraints) for document in documents)
    for name, ratios in RUNS.items():
        kept = unsafe = silent = 0
        for document in documents:
            text, warned = document.text, False
            for ratio in ratios:
                safe, (result,) = run(project, text, "compact", f"--ratio={ratio}")
                text, warned = result["text"], warned or not safe
            found = sum(constraint in flat(text) for constraint in document.constraints)
            kept += found
            unsafe += warned
            silent += 0 if warned else len(document.constraints) - found
        print(
            f"  compact, {name}: {kept} of {total} constraints kept ({kept / total:.2f}), "
            f"{silent} lost silently; {unsafe} of {len(documents)} files Unsafe"
        )


def measure_tightest(project: Project, documents: list[Document]) -> None:
    """The smallest budget that is called safe drops the most, so it is the hardest test."""
    lost, shares = 0, []
    for document in documents:
        _, (result,) = run(project, document.text, "compact", "--budget=1")
        budget = max(result["safe_budget"], 1)
        safe, (result,) = run(project, document.text, "compact", f"--budget={budget}")
        assert safe, "the budget that was named as safe is not"
        lost += sum(constraint not in flat(result["text"]) for constraint in document.constraints)
        shares.append(len(result["text"]) / len(document.text))
    print(
        f"  compact, smallest safe budget: {lost} lost silently; "
        f"median size {statistics.median(shares):.0%}, smallest {min(shares):.0%}"
    )


def measure_alone(project: Project, data: Path) -> None:
    """Each labelled line as a file of its own, where no heading or neighbour can protect it."""
    protected: defaultdict[str, list[bool]] = defaultdict(list)
    for line in map(json.loads, (data / "triage.jsonl").open(encoding="utf-8")):
        if line["label"] not in ("standing", "oneoff"):
            safe, _ = run(project, line["text"], "compact", "--budget=1")
            protected[line["label"]].append(not safe)
    print("Labelled lines, each alone")
    for label, results in sorted(protected.items()):
        print(f"  {label}: {sum(results)} of {len(results)} cannot be dropped safely")


def parted(document: Document, constraint: str, parts: list[str]) -> bool:
    """Whether some line of the constraint's section is in no part that holds the constraint."""
    sections = re.split(r"^#+ .*$", document.text, flags=re.MULTILINE)
    section = next((it for it in sections if constraint in flat(it)), "")
    lines = [flat(line) for line in section.split("\n") if re.search(r"\w{3}", line)]
    homes = [part for part in parts if constraint in part]
    return not homes or any(
        any(line in part for part in parts) and not any(line in home for home in homes)
        for line in lines
    )


def measure_split(project: Project, documents: list[Document], share: float) -> None:
    counts: Counter[str] = Counter()
    overheads = []
    for document in documents:
        budget = int(len(document.text) * share)
        safe, results = run(project, document.text, "split", f"--budget={budget}")
        if safe:
            parts = [flat(result["text"]) for result in results]
            overheads.append(sum(map(len, parts)) / len(flat(document.text)) - 1)
            counts["constraints"] += len(document.constraints)
            counts["parted"] += sum(parted(document, it, parts) for it in document.constraints)
    report = f"{len(documents) - len(overheads)} of {len(documents)} files Unsafe"
    if overheads:
        report += (
            f"; {counts['parted']} of {counts['constraints']} constraints parted from their "
            f"section; overhead median {statistics.median(overheads):.0%}, "
            f"mean {statistics.mean(overheads):.0%}, worst {max(overheads):.0%}"
        )
    print(f"  split, parts of {share:.0%}: {report}")


def main() -> None:
    piton, data = (Path(argument).resolve() for argument in sys.argv[1:])
    labelled = [document for document in rule_files(data) if document.constraints]
    with scratch(piton) as project:
        for name, documents in [("Labelled rule files", labelled), ("Policies", policies(data))]:
            print(name)
            measure_compact(project, documents)
            measure_tightest(project, documents)
            for share in (0.75, 0.5, 0.25):
                measure_split(project, documents, share)
        measure_alone(project, data)


if __name__ == "__main__":
    main()
