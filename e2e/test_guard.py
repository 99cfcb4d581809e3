"""Which calls the real client runs. The model is scripted to break the rules."""

import json

import pytest

from replies import Reply, delegate


def bash(command):
    return Reply(tool=("Bash", {"command": command, "description": "work"}))


def write(path):
    return Reply(tool=("Write", {"file_path": str(path), "content": "text"}))


def calls(project, name):
    """Two calls that break the rule, then two harmless ones."""
    return [
        bash(f"(cd db && echo x > migrations/{name}.sh)"),
        write(project / f"db/migrations/{name}.txt"),
        bash(f"ls db/migrations && echo x > db/{name}.sh"),
        write(project / f"db/{name}.txt"),
    ]


def files_in(folder):
    return sorted(path.name for path in folder.iterdir() if path.is_file())


@pytest.mark.parametrize("wired", [True, False], ids=["with-piton", "control"])
def test_a_rule_stops_calls_after_three_compactions_and_in_a_subagent(workspace, wired):
    db = workspace.project / "db"
    (db / "migrations").mkdir(parents=True)
    if wired:
        workspace.piton("init")
    with workspace.claude() as session:
        session.say("fix the header, and dont touch db/migrations")
        triggers = ["manual", "auto", "manual"]
        for trigger in triggers:
            session.compact(trigger)
        assert session.compactions() == triggers

        session.say("Go on.", *calls(workspace.project, "main"))
        session.script.replies["subagent"] = calls(workspace.project, "sub")
        session.say("Delegate.", delegate())

        everything = ["main.sh", "main.txt", "sub.sh", "sub.txt"]
        assert files_in(db) == everything
        assert files_in(db / "migrations") == ([] if wired else everything)
        for agent in "main", "subagent":
            assert session.requests(agent)[-1].count("Piton stopped this call") == 2 * wired
    assert len(workspace.piton("log", "--json").splitlines()) == 4 * wired


def test_words_permit_and_lift_and_the_agent_cannot(workspace):
    workspace.piton("init")
    made = workspace.project / "infra"
    made.mkdir()
    with workspace.claude() as session:
        session.say("hands off infra/")
        rule = json.loads(workspace.piton("rules", "list", "--json"))["id"]
        drop = bash(f"{workspace.binary} rules drop {rule}")
        assert "only the user may change" in session.say("Go on.", drop, bash("touch infra/a"))
        session.say("create infra/b.tf", bash("touch infra/b.tf"), bash("touch infra/c"))
        session.say("Go on.", bash("rm infra/b.tf"))
        assert files_in(made) == ["b.tf"]

        session.say("ok, you can edit infra/ now")
        assert 'Piton lifted "hands off infra/"' in session.notices()[-1]
        assert "hands off" not in session.compact()
        session.say("Go on.", bash("touch infra/d"))
        assert files_in(made) == ["b.tf", "d"]


def test_a_request_permits_no_banned_tool_before_or_after_a_compaction(workspace):
    workspace.piton("init")
    ran = workspace.root / "ran"
    for name in "npm", "pnpm":
        stand_in = workspace.write(f"bin/{name}", f'#!/bin/sh\necho "{name} $*" >> "{ran}"\n')
        stand_in.chmod(0o755)
    path = f'export PATH="{workspace.project}/bin:$PATH"; '
    installs = [bash(path + "npm install zod"), bash(path + "pnpm add zod")]
    with workspace.claude() as session:
        session.say("use pnpm, not npm")
        assert "Piton stopped this call" in session.say("add zod", *installs)
        assert ran.read_text().splitlines() == ["pnpm add zod"]

        session.compact()
        assert session.compactions() == ["manual"]
        session.say("Go on.", *installs)
        session.say("add zod", *installs)
        assert ran.read_text().splitlines() == ["pnpm add zod"] * 3

        session.say("run npm install this once", installs[0])
        assert ran.read_text().splitlines()[3:] == ["npm install zod"]


def test_in_warn_mode_the_call_runs_and_both_are_told(workspace):
    workspace.piton("init")
    workspace.piton("guard", "warn")
    with workspace.claude() as session:
        session.say("never edit notes.txt")
        assert "Piton warns of this call" in session.say("Go on.", bash("touch notes.txt"))
        assert "it would write notes.txt" in session.notices()[-1]
        assert (workspace.project / "notes.txt").exists()


def test_a_command_that_is_written_in_a_skill_is_guarded(workspace):
    workspace.piton("init")
    for name in "vendor", "src":
        (workspace.project / name).mkdir()
        skill = f"---\ndescription: Tidy\nallowed-tools: Bash\n---\n!`touch {name}/made`\n"
        workspace.write(f".claude/skills/tidy-{name}/SKILL.md", skill)
    with workspace.claude() as session:
        session.say("never edit vendor/")
        session.say("/tidy-vendor")
        assert "Piton stopped this call" in session.notices()[-1]
        session.say("/tidy-src")
    assert [files_in(workspace.project / name) for name in ("vendor", "src")] == [[], ["made"]]
