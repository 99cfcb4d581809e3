"""Measures how often the rule that a prompt needs reaches the model, among many real rules.

    python3 benches/retrieval.py PITON DATA PROBES [MODELS [SIZE...]] [--phrases FILE]

PROBES has lines of `rule` and `prompt`. The other rules are list entries drawn from the rule files
in DATA, which is as for survival.py. MODELS is a folder for PITON_MODEL_DIR, or - for none. A rule is
delivered if a new session's brief or its first prompt brings it. Plain BM25 and the model alone are
given the 5,000 characters that a prompt may bring.

FILE has lines of `rule` and `phrases`, and adds a run with those in .piton/rules.toml. A rule that it
lacks borrows phrases from rules that are not asked for, or only the needed rules would have any.
"""

from __future__ import annotations

import argparse
import json
import math
import random
import re
import subprocess
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from scratch import Json, Project

# A rulebook, and the probes whose rules are in it.
Batch = tuple[list[str], list[Json]]
Phrases = dict[str, list[str]]

SIZES = (10, 50, 200, 1000, 10000)
PROBES_PER_BOOK = 20
PROMPT_BUDGET = 5000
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


def by_model(batches: list[Batch], models: Path) -> int:
    lines = [json.dumps([book, [it["prompt"] for it in probes]]) for book, probes in batches]
    command = [*SIMILARITY.split(), str(models / MODEL)]
    answers = subprocess.check_output(command, input="\n".join(lines), text=True).splitlines()
    return sum(
        probe["rule"] in within_budget(book, scores)
        for (book, probes), answer in zip(batches, answers, strict=True)
        for probe, scores in zip(probes, json.loads(answer), strict=True)
    )


def check_file(book: list[str], phrases: Phrases) -> str:
    def entry(rule: str) -> str:
        quotation, when = (json.dumps(it, ensure_ascii=False) for it in (rule, phrases[rule]))
        return f"[[phrases]]\nrule = {quotation}\nwhen = {when}\n"

    return "\n".join(map(entry, book))


def with_borrowed(phrases: Phrases, rules: list[str]) -> Phrases:
    """Gives each rule that lacks phrases three of the other `rules`, or failing that of any."""
    spare = [phrase for rule in rules for phrase in phrases.get(rule, [])]
    spare = spare or [phrase for own in phrases.values() for phrase in own]
    lender = random.Random(0)
    return {rule: lender.sample(spare, 3) for rule in rules} | phrases


def submit(project: Project, name: str, probes: list[Json]) -> Counter[str]:
    """Gives each prompt a new session. A rule that is in the brief needs no prompt."""
    found: Counter[str] = Counter()
    brief = None
    for probe in probes:
        if brief is None:
            session = str(uuid4())
            brief = project.hook("SessionStart", source="startup", session_id=session)
        if probe["rule"] in brief:
            found.update([name, "brief alone"] if name == "words" else [name])
            continue
        more = project.hook("UserPromptSubmit", prompt=probe["prompt"], session_id=session)
        assert len(more) <= PROMPT_BUDGET
        found[name] += probe["rule"] in more
        brief = None
    return found


def by_piton(
    piton: Path, batches: list[Batch], models: Path | None, phrases: Phrases
) -> Counter[str]:
    """The books are projects in one home, so that a rule is embedded once."""
    found: Counter[str] = Counter()
    suffix = " with phrases" if phrases else ""
    with TemporaryDirectory() as root:
        for number, (book, probes) in enumerate(batches):
            project = Project(piton, Path(root, str(number)))
            project.variables["HOME"] = root
            project.run("rules", "import", "--json", "-", stdin="".join(f"- {r}\n" for r in book))
            if phrases:
                project.write(".piton/rules.toml", check_file(book, phrases))
            found.update(submit(project, "words" + suffix, probes))
            if models:
                project.variables["PITON_MODEL_DIR"] = str(models)
                project.run("model", "embed", "--json")
                found.update(submit(project, "model" + suffix, probes))
    return found


def read_lines(file: Path) -> list[Json]:
    lines = file.read_text(encoding="utf-8-sig").split("\n")
    return [json.loads(line) for line in lines if line.strip()]


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    for name in ("piton", "data", "probes"):
        parser.add_argument(name, type=lambda path: Path(path).resolve())
    parser.add_argument("models", nargs="?", default="-")
    parser.add_argument("sizes", nargs="*", type=int, default=SIZES)
    parser.add_argument("--phrases", type=Path)
    options = parser.parse_args()
    models = None if options.models == "-" else Path(options.models).resolve()
    probes = read_lines(options.probes)
    lines = read_lines(options.phrases) if options.phrases else []
    phrases = {line["rule"]: line["phrases"] for line in lines}

    for size in options.sizes:
        found: Counter[str] = Counter()
        real = real_rules(options.data, size)
        step = min(size, PROBES_PER_BOOK) if size <= 1000 else len(probes)
        batches = []
        for start in range(0, len(probes), step):
            batch = probes[start : start + step]
            needed = list(dict.fromkeys(probe["rule"] for probe in batch))
            book = [rule for rule in real if rule not in needed][: size - len(needed)] + needed
            random.Random(start).shuffle(book)
            found["BM25"] += by_bm25(book, batch)
            batches.append((book, batch))
        found.update(by_piton(options.piton, batches, models, {}))
        if phrases:
            found.update(by_piton(options.piton, batches, models, with_borrowed(phrases, real)))
        if models:
            found["model alone"] = by_model(batches, models)
        print(f"{size} rules, of {len(probes)} probes: {dict(found)}", flush=True)


if __name__ == "__main__":
    main()
