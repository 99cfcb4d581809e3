"""Measures what Piton keeps of real text.

    python3 benches/survival.py PITON DATA

DATA is a folder with `triage.jsonl` (lines of `text` and `label`, among them `standing` and
`oneoff` prompts), `transcripts/*/*.jsonl`, and `rulefiles/` with an `index.tsv` of each `file`,
its `kind` and its `scope_key`. It is other people's text, so none of it is in this repository.
"""

from __future__ import annotations

import csv
import json
import random
import re
import sys
from pathlib import Path

from scratch import scratch

SESSIONS = 100
RULES_PER_SESSION = 5
PLACES = {
    "claude-root": "CLAUDE.md",
    "claude-nested": "sub/CLAUDE.md",
    "claude-rule": ".claude/rules/rule.md",
    "agents-root": "AGENTS.md",
    "agents-nested": "sub/AGENTS.md",
    "cursor-mdc": ".cursor/rules/rule.mdc",
    "copilot-root": ".github/copilot-instructions.md",
    "copilot-scoped": ".github/instructions/rule.instructions.md",
}


def measure_sessions(piton: Path, data: Path, length: int, within: int) -> None:
    """Rules among the first `within` prompts, looked for word for word after the last prompt."""
    lines = [json.loads(line) for line in (data / "triage.jsonl").open(encoding="utf-8")]
    standing = [line["text"] for line in lines if line["label"] == "standing"]
    oneoff = [line["text"] for line in lines if line["label"] == "oneoff"]
    kept = 0
    for seed in range(SESSIONS):
        draw = random.Random(seed)
        rules = draw.sample(standing, RULES_PER_SESSION)
        others = (draw.sample(oneoff, len(oneoff)) * 2)[: length - len(rules)]
        early = within - len(rules)
        prompts = draw.sample(rules + others[:early], within) + others[early:]
        with scratch(piton) as project:
            for prompt in prompts:
                project.hook("UserPromptSubmit", prompt=prompt)
            brief = project.hook("SessionStart", source="compact")
        kept += sum(rule in brief for rule in rules)
    total = SESSIONS * RULES_PER_SESSION
    print(f"Said in the first {within} of {length} prompts: {kept} of {total} rules survive")


def measure_rule_files(piton: Path, data: Path) -> None:
    with (data / "rulefiles/index.tsv").open(encoding="utf-8") as index:
        rows = list(csv.DictReader(index, delimiter="\t"))
    directives = intact = scoped = scopes_read = 0
    for row in rows:
        text = (data / "rulefiles" / row["file"]).read_text(encoding="utf-8")
        with scratch(piton) as project:
            file = project.folder / PLACES[row["kind"]]
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
            items = project.run("rules", "list", "--json")
        loaded = "\n".join(item["text"] for item in items)
        body = re.sub(r"\A---\n.*?\n---", "", text, count=1, flags=re.DOTALL)
        for line in body.splitlines():
            if re.search(r"\b(never|must)\b", line, re.IGNORECASE):
                directives += 1
                if re.sub(r"^[-*+]\s+", "", line.strip()) in loaded:
                    intact += 1
                else:
                    print(f"  altered in {row['file']}: {line}")
        # A file for every path is listed without patterns.
        is_for_all = re.search(
            r"""alwaysApply: true|[ "'\[]\*\*(/\*)?["']?(\]|$)""", text, re.MULTILINE
        )
        if row["scope_key"] not in ("-", "globs:empty") and not is_for_all:
            scoped += 1
            scopes_read += all(item["paths"] for item in items)
    print(f"{len(rows)} rule files: {intact} of {directives} never/must lines intact")
    print(f"{scopes_read} of {scoped} files for some paths have their patterns")


def measure_transcripts(piton: Path, data: Path) -> None:
    for file in sorted(data.glob("transcripts/*/*.jsonl")):
        with scratch(piton) as project:
            (brief,) = project.run("brief", "--json", str(file))
        print(f"{file.name}: {len(brief['text'])} characters, {brief['missing']} pinned missing")


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    piton, data = (Path(argument).resolve() for argument in sys.argv[1:])
    measure_sessions(piton, data, 40, 40)
    measure_sessions(piton, data, 240, 40)
    measure_sessions(piton, data, 240, 240)
    measure_rule_files(piton, data)
    measure_transcripts(piton, data)


if __name__ == "__main__":
    main()
