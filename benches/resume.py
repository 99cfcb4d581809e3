"""Times `resume`, as a command and as an MCP tool, on a tenth of some transcripts and on all.

    python3 benches/resume.py PITON TRANSCRIPTS

TRANSCRIPTS is as for scale.py. The sessions are imported, which is the slower case: their rules
are worked out from the archive at each call.
"""

from __future__ import annotations

import sys
from functools import partial
from pathlib import Path
from statistics import median

from mcp_client import connect
from scale import command, fill, once, race
from scratch import Project, scratch

SAMPLE = 40


def time_latest_and_longest(project: Project) -> None:
    sessions = project.run("sessions", "--json")
    longest = max(sessions, key=lambda it: it["entries"])
    cases = {
        f"The latest of {len(sessions)} sessions": {},
        f"The longest, of {longest['entries']} entries": {"session": longest["session"]},
    }
    with connect(project) as client:
        for name, arguments in cases.items():
            own, tool = race(
                command(project, project.piton, "resume", *arguments.values()),
                partial(client.call, "resume", **arguments),
            )
            print(f"{name}: {own:.0f} ms, MCP {tool:.0f} ms")


def time_sample(project: Project) -> None:
    names = [it["session"] for it in project.run("sessions", "--json")]
    names = names[:: max(1, len(names) // SAMPLE)]
    times = [once(command(project, project.piton, "resume", name)) for name in names]
    sizes = [len(project.run("resume", "--json", name)[0]["text"]) for name in names]
    print(
        f"{len(names)} sessions: median {median(times):.0f} ms and {median(sizes):.0f} characters,",
        f"at most {max(times):.0f} ms and {max(sizes)} characters",
    )


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    for divisor in (10, 1):
        with scratch(Path(sys.argv[1]).resolve()) as project:
            fill(project, Path(sys.argv[2]), divisor)
            time_latest_and_longest(project)
            time_sample(project)


if __name__ == "__main__":
    main()
