"""Measures how often the rule that a prompt needs reaches the model, among many real rules.

    python3 benches/retrieval.py PITON DATA PROBES [MODELS [SIZE...]]

PROBES has lines of `rule` and `prompt`. The other rules are list entries drawn from the rule files
in DATA, which is as for survival.py. MODELS is a folder for PITON_MODEL_DIR. A rule is delivered if
a new session's brief or its first prompt brings it. Plain BM25 and the model alone are given the 2,000
characters that a prompt may bring.
"""

from __future__ import annotations

import json
import math
import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from scratch import Json, scratch

SIZES = (10, 50, 200, 1000, 10000)
PROBES_PER_BOOK = 20
PROMPT_BUDGET = 2000
MODEL = "sentence-transformers/all-MiniLM-L6-v2"
SIMILARITY = "cargo run --quiet --package piton-model --example similarity --"
DIRECTIVE = re.compile(
    r"\b(must|never|always|use|keep|do not|don.t|avoid|should|prefer|only)\b", re.IGNORECASE
)


def real_rules(data: Path, count: int) -> list[str]:
    """Directives first, then other entries, then numbered repeats."""
    entries: set[str] = set()
    for file in data.glob("rulefiles/*.txt"):
        text = re.sub(r"```.*?```", "", file.read_text(encoding="utf-8"), flags=re.DOTALL)
        entries.update(
            entry.strip() for entry in re.findall(r"^\s*[-*] (.{20,300})$", text, re.MULTILINE)
        )
    rules = random.Random(0).sample(sorted(entries), len(entries))
    rules.sort(key=lambda rule: not DIRECTIVE.search(rule))
    repeats = [f"{rule} ({n})" for n in range(count // len(rules)) for rule in rules]
    return (rules + repeats)[:count]


def within_budget(book: list[str], scores: Sequence[float]) -> str:
    text = ""
    for _, rule in sorted(zip(scores, book, strict=True), key=lambda pair: -pair[0]):
        if len(text) + len(rule) + 3 > PROMPT_BUDGET:
            break
        text += f"\n- {rule}"
    return text


def bm25(texts: list[str], queries: list[str]) -> list[list[float]]:
    """For each query, the score of each text."""
    counts = [Counter(re.findall(r"\w+", text.lower())) for text in texts]
    holders = Counter(word for text in counts for word in text)
    mean = sum(text.total() for text in counts) / len(counts)

    def score(text: Counter[str], words: set[str]) -> float:
        damping = 1.2 * (0.25 + 0.75 * text.total() / mean)
        return sum(
            math.log(1 + (len(counts) - holders[word] + 0.5) / (holders[word] + 0.5))
            * text[word]
            / (text[word] + damping)
            for word in words & text.keys()
        )

    asked = [set(re.findall(r"\w+", query.lower())) for query in queries]
    return [[score(text, words) for text in counts] for words in asked]


def by_bm25(book: list[str], probes: list[Json]) -> int:
    rows = bm25(book, [probe["prompt"] for probe in probes])
    return sum(
        probe["rule"] in within_budget(book, row) for probe, row in zip(probes, rows, strict=True)
    )


def by_model(batches: list[tuple[list[str], list[Json]]], models: Path) -> int:
    lines = [json.dumps([book, [it["prompt"] for it in probes]]) for book, probes in batches]
    command = [*SIMILARITY.split(), str(models / MODEL)]
    answers = subprocess.check_output(command, input="\n".join(lines), text=True).splitlines()
    return sum(
        probe["rule"] in within_budget(book, scores)
        for (book, probes), answer in zip(batches, answers, strict=True)
        for probe, scores in zip(probes, json.loads(answer), strict=True)
    )


def by_piton(piton: Path, book: list[str], probes: list[Json], models: Path | None) -> Counter[str]:
    found: Counter[str] = Counter()
    with scratch(piton) as project:
        project.run("rules", "import", "--json", "-", stdin="".join(f"- {it}\n" for it in book))
        for name in ("words", "model") if models else ("words",):
            if name == "model":
                project.variables["PITON_MODEL_DIR"] = str(models)
                project.run("model", "embed", "--json")
            for number, probe in enumerate(probes):
                session = f"{name}-{number}"
                brief = project.hook("SessionStart", source="startup", session_id=session)
                more = project.hook("UserPromptSubmit", prompt=probe["prompt"], session_id=session)
                assert len(more) <= PROMPT_BUDGET
                found[name] += probe["rule"] in brief + more
                found["brief alone"] += name == "words" and probe["rule"] in brief
    return found


def main() -> None:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    piton, data, file, *rest = (Path(argument).resolve() for argument in sys.argv[1:5])
    probes = [json.loads(line) for line in file.open(encoding="utf-8")]
    for size in [int(size) for size in sys.argv[5:]] or SIZES:
        found: Counter[str] = Counter()
        step = min(size, PROBES_PER_BOOK) if size <= 1000 else len(probes)
        batches = []
        for start in range(0, len(probes), step):
            batch = probes[start : start + step]
            book = real_rules(data, size - len(batch)) + [probe["rule"] for probe in batch]
            random.Random(start).shuffle(book)
            found.update(by_piton(piton, book, batch, next(iter(rest), None)))
            found["BM25"] += by_bm25(book, batch)
            batches.append((book, batch))
        if rest:
            found["model alone"] = by_model(batches, rest[0])
        print(f"{size} rules, of {len(probes)} probes: {dict(found)}", flush=True)


if __name__ == "__main__":
    main()
