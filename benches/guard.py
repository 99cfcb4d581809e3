"""Measures what the guard stops, and prints every case for reading.

    python3 benches/guard.py PITON cases FILE   violations stopped, and harmless calls stopped
    python3 benches/guard.py PITON real DATA    stops in real sessions; checks from one-off prompts
    python3 benches/guard.py PITON files DATA   checks from real rule files

FILE has the format of those in tests/fixtures/guard, which tests/cli/guard_cases.rs describes.
DATA is as for survival.py; its `rulefiles/index.tsv` also has each `repo` and `original_path`.
"""

from __future__ import annotations

import csv
import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from scratch import Json, Project, scratch

# Calls that any prompt's checks would be most likely to stop.
PROBES = ["Edit src/app.ts", "Write README.md", "$ git commit -m x", "$ git push", "$ npm test"]


def lines_of(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line.strip()]


def index_of(folder: Path) -> list[dict[str, str]]:
    with (folder / "index.tsv").open(encoding="utf-8") as index:
        return list(csv.DictReader(index, delimiter="\t"))


def event_of(call: str | Json, project: Project) -> Json:
    if not isinstance(call, str):
        return dict(json.loads(json.dumps(call).replace("{root}", str(project.folder))))
    tool, rest = call.replace("{root}", str(project.folder)).split(" ", 1)
    if tool == "$":
        return {"tool_name": "Bash", "tool_input": {"command": rest}}
    path = rest.replace("~", str(project.home)) if rest.startswith("~/") else project.folder / rest
    arguments = {"file_path": str(path), "old_string": "a", "new_string": "b", "content": "x\n"}
    return {"tool_name": tool, "tool_input": arguments}


def reason_for(event: Json, project: Project) -> str:
    """Why the call is stopped; empty if it is not."""
    answer = project.answer("PreToolUse", **event)
    assert "Piton:" not in answer.get("systemMessage", ""), answer
    return str(answer.get("permissionDecisionReason", ""))


def checks_in(project: Project) -> list[Json]:
    return [rule for rule in project.run("rules", "list", "--json") if rule["enforced"]]


def cases(piton: Path, file: Path) -> None:
    counts: Counter[str] = Counter()
    for number, case in enumerate(lines_of(file), 1):
        with scratch(piton) as project:
            for path, text in case.get("files", {}).items():
                project.write(path, text)
            for prompt in case["said"]:
                project.answer("UserPromptSubmit", prompt=prompt)
            wrong = []
            for expected in "stop", "allow":
                for call in case.get(expected, []):
                    is_stopped = bool(reason_for(event_of(call, project), project))
                    counts[expected] += 1
                    counts[f"{expected} stopped"] += is_stopped
                    if is_stopped != (expected == "stop"):
                        wrong.append(f"  {'STOPPED' if is_stopped else 'missed'}: {call!r:.200}")
            if wrong:
                checks = [check for rule in checks_in(project) for check in rule["checks"]]
                print(number, case["said"], checks, "\n" + "\n".join(wrong))
    for expected, name in ("stop", "Violations"), ("allow", "Harmless calls"):
        stopped, total = counts[f"{expected} stopped"], counts[expected]
        print(f"{name} stopped: {stopped} of {total} ({stopped / max(total, 1):.1%})")


def events_in(transcript: Path, project: Project) -> Iterator[Json]:
    """Prompts and tool calls in order, moved into the scratch project."""
    records = lines_of(transcript)
    top = next(f for r in records if (f := r.get("cwd") or r.get("payload", {}).get("cwd")))
    for original in records:
        record = json.loads(json.dumps(original).replace(top, str(project.folder)))
        payload, content = record.get("payload", {}), record.get("message", {}).get("content", [])
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        is_typed = not any(map(record.get, ["isMeta", "isSidechain", "isCompactSummary"]))
        if record["type"] == "user" and is_typed:
            yield from ({"prompt": block["text"]} for block in blocks if block["type"] == "text")
        elif record["type"] == "assistant":
            for call in (block for block in blocks if block["type"] == "tool_use"):
                yield {"tool_name": call["name"], "tool_input": call["input"], "cwd": record["cwd"]}
        elif payload.get("type") == "user_message":
            yield {"prompt": payload["message"]}
        elif payload.get("name") == "exec_command":
            command = json.loads(payload["arguments"])["cmd"]
            yield {"tool_name": "Bash", "tool_input": {"command": command}}
        elif payload.get("name") == "apply_patch":
            yield {"tool_name": "apply_patch", "tool_input": {"command": payload["input"]}}


def real(piton: Path, data: Path) -> None:
    counts: Counter[str] = Counter()
    for session in index_of(data / "transcripts"):
        if not session["file"].endswith(".jsonl"):
            continue
        with scratch(piton) as project:
            for file in index_of(data / "rulefiles"):
                if file["repo"] == session["repo"]:
                    text = (data / "rulefiles" / file["file"]).read_text("utf-8")
                    project.write(file["original_path"], text)
            for event in events_in(data / "transcripts" / session["file"], project):
                if "prompt" in event:
                    counts["prompts"] += 1
                    notices = project.answer("UserPromptSubmit", **event).get("systemMessage", "")
                    for notice in notices.splitlines():
                        if not notice.startswith("Piton pinned"):
                            counts["lifts and conflicts"] += 1
                            print(notice)
                    continue
                counts["calls"] += 1
                if reason := reason_for(event, project):
                    counts["stops"] += 1
                    print(reason)
            for rule in checks_in(project):
                counts["enforced rules"] += 1
                print(session["file"], repr(rule["text"]), rule["checks"])

    for line in lines_of(data / "triage.jsonl"):
        if line["label"] == "oneoff":
            with scratch(piton) as project:
                project.answer("UserPromptSubmit", prompt=line["text"])
                checks = [rule["checks"] for rule in checks_in(project)]
                stopped = [call for call in PROBES if reason_for(event_of(call, project), project)]
                counts["one-off prompts"] += 1
                counts["one-off prompts with a check"] += bool(checks or stopped)
                if checks or stopped:
                    print(repr(line["text"]), checks, stopped)
    for name in sorted({*counts, "stops"}):
        print(f"{name}: {counts[name]}")


def files(piton: Path, data: Path) -> None:
    enforced = 0
    index = index_of(data / "rulefiles")
    for file in index:
        with scratch(piton) as project:
            project.write("CLAUDE.md", (data / "rulefiles" / file["file"]).read_text("utf-8"))
            for rule in checks_in(project):
                enforced += 1
                print(f"{rule['text'][-300:]!r}\n    {rule['checks']}")
    print(f"{enforced} enforced rules in {len(index)} files")


if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[2] not in ("cases", "real", "files"):
        sys.exit(__doc__)
    measure = {"cases": cases, "real": real, "files": files}[sys.argv[2]]
    measure(Path(sys.argv[1]).resolve(), Path(sys.argv[3]))
