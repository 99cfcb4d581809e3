"""Measures a team: 16 machines that sync at once, then searches, an idle sync and hooks.

    python3 benches/team.py PITON URL MESSAGES FOLDER...

URL names a PostgreSQL database without a schema `piton`; the run leaves its own there. It needs
`psql`. The messages are made from the source files in the folders, as in `archive.py`.
"""

from __future__ import annotations

import json
import random
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import islice
from pathlib import Path

from archive import NEEDLE, PATTERNS, WORDS, milliseconds, passages, session
from scratch import Project, scratch

MACHINES = 16
SESSION = 625
RULES = 20


def sql(url: str, query: str) -> str:
    return subprocess.check_output(["psql", "-XAtqc", query, url], encoding="utf-8").strip()


def fill(machine: Project, lines: Iterator[dict[str, object]]) -> None:
    kept = ({**line, "cwd": str(machine.folder), "toolUseResult": None} for line in lines)
    machine.write("session.jsonl", "".join(f"{json.dumps(line)}\n" for line in kept))
    machine.run("import", "--json", "session.jsonl")


def prepare(machines: list[Project], messages: int, folders: list[Path]) -> int:
    """Returns how many distinct messages there are. Every machine has one session in common."""
    draw = random.Random(1)
    source = passages(folders, draw)
    common = list(islice(session(source, draw, Path()), SESSION))
    common[50]["message"] = {"role": "user", "content": NEEDLE}
    for number, machine in enumerate(machines):
        machine.write(".git/config", '[remote "origin"]\nurl = git@example.com:acme/shop.git\n')
        fill(machine, iter(common))
        for rule in range(RULES):
            machine.run("rules", "add", "--json", "--team", f"Never call service {number}-{rule}.")
    others = messages // SESSION - 1
    for number in range(others):
        fill(machines[number % MACHINES], islice(session(source, draw, Path()), SESSION))
    return SESSION * (others + 1)


def measure(machines: list[Project], url: str, messages: int) -> None:
    def sync(machine: Project) -> int:
        return int(machine.run("sync", "--archive", "--json")[0]["entries_sent"])

    for machine in machines:
        machine.variables["PITON_TEAM_URL"] = url
    began = time.perf_counter()
    with ThreadPoolExecutor(MACHINES) as pool:
        sent = sum(pool.map(sync, machines))
    seconds = time.perf_counter() - began
    stored = int(sql(url, "SELECT count(*) FROM piton.entries"))
    print(f"{messages} messages, {sent} sent as new, {stored} stored")
    again = sum(map(sync, machines))
    rules = {len(machine.run("rules", "list", "--json")) for machine in machines}
    print(f"{again} sent again; machines have {rules} of {MACHINES * RULES} rules")
    assert (sent, stored, again, rules) == (messages, messages, 0, {MACHINES * RULES})
    text = int(sql(url, "SELECT sum(length(text)) FROM piton.originals"))
    size = int(sql(url, "SELECT pg_database_size(current_database())"))
    print(f"{seconds:.1f} s, {messages / seconds:.0f} a second")
    print(f"{text / 1e6:.0f} MB of text in a database of {size / 1e6:.0f} MB")

    # What autovacuum does within a minute.
    sql(url, "VACUUM ANALYZE")
    machine = machines[0]
    commands = [(["sync", "--archive"], 21)]
    commands += [(["search", "--team", words], 11) for words in WORDS]
    commands += [(["search", "--team", "--exact", NEEDLE], 3)]
    commands += [(["search", "--team", "--regex", PATTERNS[0]], 1)]
    for command, runs in commands:
        took = milliseconds(partial(machine.run, *command, "--json"), runs)
        print(f"{took:8.1f} ms  {' '.join(command)}")


def hooks(machine: Project, url: str) -> None:
    events = [
        partial(machine.answer, "SessionStart", source="compact"),
        partial(machine.answer, "PreToolUse", tool_name="Bash", tool_input={"command": "ls"}),
    ]
    with socket.socket() as stopped, socket.create_server(("127.0.0.1", 0)) as silent:
        stopped.bind(("127.0.0.1", 0))
        dead = [f"postgres://127.0.0.1:{it.getsockname()[1]}/none" for it in (stopped, silent)]
        for state, address in zip(
            ["unset", "up", "stopped", "silent"], ["", url, *dead], strict=True
        ):
            machine.variables["PITON_TEAM_URL"] = address
            start, call = (milliseconds(event, 51) for event in events)
            print(f"database {state}: {start:.1f} ms for a session's start, {call:.1f} for a call")


def main() -> None:
    piton, url, messages, *folders = sys.argv[1:]
    if sql(url, "SELECT to_regnamespace('piton')"):
        sys.exit("the database has a schema piton already; give an empty one")
    with ExitStack() as stack:
        machines = [stack.enter_context(scratch(Path(piton).resolve())) for _ in range(MACHINES)]
        count = prepare(machines, int(messages), [Path(folder) for folder in folders])
        measure(machines, url, count)
        hooks(machines[0], url)


if __name__ == "__main__":
    main()
