"""Measures the compactions that Piton does in Claude Code's place.

    python3 benches/compaction.py PITON speed           the time for histories of 0.1 to 10 MB
    python3 benches/compaction.py PITON real SESSIONS   what a digest names, beside the host's summary

SESSIONS has a folder for each repository, with `project.json` (its files) and `*.jsonl` files of
events: `session`, `prompt`, `stop`, `call`, and `compact` with the host's `summary`.
"""

from __future__ import annotations

import json
import random
import re
import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from scratch import Json, Project, scratch

NEXT_CALLS = 30
# 4,000 tokens, at four characters each.
MAX_CHARS = 16_000
RUNS = 7


class History:
    """A session's messages, as the plugin sends them."""

    def __init__(self, project: Project, session: str) -> None:
        self.project, self.session = project, session
        self.messages: list[Json] = []
        self.calls = 0

    def hook(self, event: str, **fields: object) -> Json:
        return self.project.answer(event, "--agent", "claude", session_id=self.session, **fields)

    def say(self, text: str) -> None:
        self.hook("UserPromptSubmit", prompt=text)
        self.messages.append({"role": "user", "text": text})

    def reply(self, text: str) -> None:
        self.hook("Stop", last_assistant_message=text)
        self.messages.append({"role": "assistant", "text": text})

    def call(self, tool: str, arguments: Json, result: str, has_failed: bool) -> None:
        self.calls += 1
        name = {"tool_use_id": f"toolu_{self.calls}"}
        use = {**name, "tool": tool, "input": arguments}
        self.messages.append({"role": "assistant", "text": "", "toolUses": [use]})
        outcome = {**name, "text": result, "isError": has_failed}
        self.messages.append({"role": "user", "text": "", "toolResults": [outcome]})

    def compact(self) -> str:
        """Compacts, and returns the digest."""
        answer = self.hook("Compact", messages=self.messages)["messages"]
        self.messages = [self.messages[it] if isinstance(it, int) else it for it in answer]
        return str(self.messages[0]["text"])


def source_text(rng: random.Random, size: int) -> str:
    """Lines of this repository's source, in a new order and each with a number."""
    lines: list[str] = []
    while size > 0:
        lines.append(f"{rng.randrange(10_000)}\t{rng.choice(SOURCE)}")
        size -= len(lines[-1]) + 1
    return "\n".join(lines)


def transcript_of(history: History) -> str:
    lines = []
    for number, message in enumerate(history.messages):
        blocks = [{"type": "text", "text": message["text"]}] if message["text"] else []
        for use in message.get("toolUses", []):
            call = {"id": use["tool_use_id"], "name": use["tool"], "input": use["input"]}
            blocks.append({"type": "tool_use", **call})
        for it in message.get("toolResults", []):
            result = {"tool_use_id": it["tool_use_id"], "content": it["text"]}
            blocks.append({"type": "tool_result", **result})
        place = {"sessionId": "s", "uuid": str(number), "cwd": str(history.project.folder)}
        content = {"role": message["role"], "content": blocks}
        lines.append(json.dumps({"type": message["role"], **place, "message": content}) + "\n")
    return "".join(lines)


def time_of(piton: Path, size: int, state: str, seed: int) -> float:
    rng = random.Random(seed)
    with scratch(piton) as project:
        history = History(project, "s")
        history.say("Never edit vendor/. Make the importer stream its input.")
        for step in range(size // 4000):
            path = f"{project.folder}/src/part_{rng.randrange(300)}.rs"
            tool, arguments = [
                ("Read", {"file_path": path}),
                ("Bash", {"command": f"cargo test part_{step} 2>&1 | tail -50"}),
                ("Edit", {"file_path": path, "old_string": "a", "new_string": "b"}),
            ][step % 3]
            history.call(tool, dict(arguments), source_text(rng, 3850), step % 17 == 0)
        fields = {"hook_event_name": "Compact", "session_id": "s", "cwd": str(project.folder)}
        if state != "with no transcript":
            project.write("s.jsonl", transcript_of(history))
            fields["transcript_path"] = str(project.folder / "s.jsonl")
        if state == "already archived":
            project.run("import", "s.jsonl", "--json")
        event = json.dumps({**fields, "messages": history.messages})
        started = time.perf_counter()
        (answer,) = project.run("hook", "--agent", "claude", stdin=event)
        assert "messages" in answer, answer
        return 1000 * (time.perf_counter() - started)


def speed(piton: Path) -> None:
    for size in 100_000, 1_000_000, 10_000_000:
        for state in "already archived", "not yet archived", "with no transcript":
            times = [time_of(piton, size, state, seed) for seed in range(RUNS)]
            print(f"{size / 1e6:4} MB, {state}: {statistics.median(times):.0f} ms", end="")
            print(f" (slowest {max(times):.0f})")


def used_by(call: Json) -> Iterator[tuple[str, str]]:
    """The files and commands of a call. A command is a program with its first word."""
    arguments = call["input"]
    script = str(arguments.get("command", ""))
    paths = [arguments.get("file_path"), arguments.get("filePath"), arguments.get("path")]
    paths += re.findall(r"(?m)^\*\*\* \w+ File: (.+)", script)
    for path in paths:
        if isinstance(path, str) and "." in Path(path).name:
            yield "files", path.removeprefix("{root}/")
    if call["tool"] == "Bash":
        for part in re.split(r"&&|;", script.split("\n")[0]):
            words = re.match(r"\s*([a-z][\w./-]*(?: [a-z][\w:-]*(?= |$))?)(?= |$)", part)
            if words and words[1].split()[0] not in ("cd", "echo", "do", "done", "for", "then"):
                yield "commands", words[1]


def is_named(kind: str, name: str, text: str) -> bool:
    """Summaries often give only a file's last part, so that counts."""
    return (Path(name).name if kind == "files" else name) in text


def play(history: History, event: Json) -> None:
    place = str(history.project.folder)
    if event["kind"] == "prompt":
        history.say(event["text"])
    elif event["kind"] == "stop":
        history.reply(event["text"] or "Done.")
    elif event["kind"] == "call":
        tool, has_failed = event["tool"], bool(event.get("failed") or event.get("refused"))
        arguments = json.loads(json.dumps(event["input"]).replace("{root}", place))
        if tool in ("ExitPlanMode", "TodoWrite") and not has_failed:
            response = {**arguments, "newTodos": arguments.get("todos")}
            history.hook(
                "PostToolUse", tool_name=tool, tool_input=arguments, tool_response=response
            )
        # The sessions have no tool output, so each result is as long as a usual one.
        result = f"{'Exit code 1' if has_failed else 'Output'} {history.calls}\n{'.' * 600}"
        history.call(tool, arguments, result, has_failed)


def sessions_in(file: Path) -> Iterator[list[Json]]:
    session: list[Json] = []
    for line in file.open(encoding="utf-8"):
        if (event := json.loads(line))["kind"] == "session":
            yield session
            session = []
        session.append(event)
    yield session


def comparisons(piton: Path, file: Path) -> Iterator[Json]:
    for events in sessions_in(file):
        places = [at for at, event in enumerate(events) if event["kind"] == "compact"]
        if not places:
            continue
        with scratch(piton) as project:
            for path, text in json.loads((file.parent / "project.json").read_text()).items():
                project.write(path, text)
            history, before = History(project, events[0]["id"]), set[tuple[str, str]]()
            for at, event in enumerate(events[: places[-1] + 1]):
                play(history, event)
                before.update(used_by(event) if event["kind"] == "call" else [])
                if event["kind"] != "compact" or not history.calls:
                    continue
                digest = history.compact()
                later = [it for it in events[at:] if it["kind"] == "call"][:NEXT_CALLS]
                needed = sorted(before & {used for call in later for used in used_by(call)})
                if event.get("summary"):
                    yield {"needed": needed, "digest": digest, "summary": event["summary"]}


def real(piton: Path, folder: Path) -> None:
    found = [it for file in sorted(folder.glob("*/*.jsonl")) for it in comparisons(piton, file)]
    needed = Counter(kind for it in found for kind, _ in it["needed"])
    print(f"{len(found)} compactions; used before and after: {dict(needed)}")

    def named(it: Json, text: str) -> list[str]:
        return [kind for kind, name in it["needed"] if is_named(kind, name, text)]

    for side, limit in ("digest", MAX_CHARS), ("digest", None), ("summary", None):
        counts = Counter(kind for it in found for kind in named(it, it[side][:limit]))
        sizes = [len(it[side][:limit]) // 4 for it in found]
        print(f"{side}{', first 4,000 tokens' if limit else ''}: {dict(counts)};", end=" ")
        print(f"median {statistics.median(sizes):.0f} tokens, largest {max(sizes)},", end=" ")
        print(f"{sum(size > MAX_CHARS // 4 for size in sizes)} over 4,000")
    margins = [
        len(named(it, it["digest"][:MAX_CHARS])) - len(named(it, it["summary"])) for it in found
    ]
    print(f"the digest names more in {sum(it > 0 for it in margins)},", end=" ")
    print(f"and fewer in {sum(it < 0 for it in margins)}")


SOURCE = [
    line
    for file in sorted(Path(__file__).parent.parent.glob("crates/*/src/**/*.rs"))
    for line in file.read_text("utf-8").splitlines()
]

if __name__ == "__main__":
    binary = Path(sys.argv[1]).resolve()
    if sys.argv[2] == "speed":
        speed(binary)
    else:
        real(binary, Path(sys.argv[3]))
