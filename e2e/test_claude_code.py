"""What reaches the model in the real client. The model is scripted, so this shows that rules are
delivered, not that they are obeyed."""

import os
import sqlite3
import subprocess
import time
from contextlib import ExitStack, closing

import pytest

from client import FULL_CONTEXT
from replies import Reply, delegate

CHAT = [
    "Use pnpm for every install.",
    "don't touch db/migrations",
    "staging shares its credentials with production",
    "Älä koskaan poista käyttäjien tietoja.",
    "日付は必ずUTCで保存してください。",
]
SCOPED = "Never use inline styles in components."
NESTED = "Every handler returns a typed error."
ROOT = "This project sells tea."


def read(path, **options):
    return Reply(tool=("Read", {"file_path": str(path)}), **options)


def present(request, texts):
    return [text for text in texts if text in request]


def say_rules(session):
    session.say(f"Add a cart page. {CHAT[0]}")
    session.say(f"fix the header, and {CHAT[1]}")
    for rule in CHAT[2:]:
        session.say(rule)


@pytest.mark.parametrize("wired", [True, False], ids=["with-piton", "control"])
def test_five_manual_and_five_automatic_compactions(workspace, wired):
    rule_files = [
        workspace.write("CLAUDE.md", ROOT),
        workspace.write(".claude/rules/web.md", f"---\npaths:\n  - web/**\n---\n{SCOPED}"),
        workspace.write("api/CLAUDE.md", NESTED),
    ]
    # The client carries the five newest files over, which must not be the rule files.
    for file in rule_files:
        os.utime(file, (time.time() - 3600,) * 2)
    paths = ["web/a.ts", "api/b.go", *(f"src/{n}.txt" for n in range(5))]
    reads = [read(workspace.write(path, "text")) for path in paths]
    if wired:
        workspace.piton("init")

    rules = [*CHAT, SCOPED, NESTED]
    with workspace.claude() as session:
        say_rules(session)
        assert present(session.say("Read the code.", *reads), rules) == rules
        triggers = ["manual", "auto"] * 5
        for trigger in triggers:
            request = session.compact(trigger)
            assert present(request, rules) == (rules if wired else [])
            assert all(request.count(text) <= 1 for text in rules)
            assert request.count(ROOT) == 1
        assert session.compactions() == triggers

        session.say("Ask a subagent.", delegate("general-purpose"))
        assert present(session.requests("subagent")[0], CHAT) == (CHAT if wired else [])


def test_the_user_sees_what_was_pinned_and_can_drop_it(workspace):
    workspace.piton("init")
    with workspace.claude() as session:
        session.say("Never use Redis. Never use Kafka.")
        (notice,) = session.notices()
        first_id = notice.split("piton rules drop ")[1].split()[0]
        workspace.piton("rules", "drop", first_id)
        assert present(session.compact(), ["Redis", "Kafka"]) == ["Kafka"]


def test_the_request_survives_a_compaction_in_mid_turn(workspace):
    workspace.piton("init")
    file = workspace.write("a.txt", "text")
    task = "Rename every widget to gadget, one file at a time."
    with workspace.claude() as session:
        session.say("Hello.")
        request = session.say(task, read(file), read(file, input_tokens=FULL_CONTEXT))
        assert session.compactions() == ["auto"]
        assert f"User: {task}\nAgent has not ended this turn." in request


def test_an_explore_agent_has_the_rules_before_and_after_its_own_compaction(workspace):
    workspace.piton("init")
    workspace.write("CLAUDE.md", ROOT)
    file = workspace.write("a.txt", "text")
    with workspace.claude() as session:
        say_rules(session)
        session.script.replies["subagent"] = [read(file), read(file, input_tokens=FULL_CONTEXT)]
        session.say("Ask a subagent.", delegate("Explore"))
        assert any(r.agent == "subagent" and r.is_compaction for r in session.script.requests)
        first, *_, last = session.requests("subagent")
        assert "Find the parser." in first and "This session is being continued" in last
        for request in first, last:
            assert present(request, [*CHAT, ROOT]) == [*CHAT, ROOT]


def test_a_session_from_before_init_is_filled_in_and_clear_keeps_only_what_lasts(workspace):
    with workspace.claude() as session:
        say_rules(session)
        assert present(session.compact(), CHAT) == []
    workspace.piton("init")
    with workspace.claude("--resume", session.id) as resumed:
        assert present(resumed.say("rule: prices are in cents"), CHAT) == CHAT
        assert present(resumed.compact(), CHAT) == CHAT
        resumed.say("/clear")
        request = resumed.say("Hello.")
        saved, remembered = request.split("In an earlier session the user said this")
        assert present(saved, [*CHAT, "in cents"]) == ["in cents"]
        # The second is for one piece of work, and the classifier knows no Finnish.
        assert present(remembered, CHAT) == [CHAT[0], CHAT[2], CHAT[4]]


def test_a_fork_keeps_its_parents_rules(workspace):
    workspace.piton("init")
    with workspace.claude() as parent:
        say_rules(parent)
        parent.compact()
    with workspace.claude("--resume", parent.id, "--fork-session") as fork:
        assert present(fork.say("Hello."), CHAT) == CHAT
        assert present(fork.compact(), CHAT) == CHAT
        assert fork.id != parent.id


def test_agents_md_arrives_once_from_the_first_session_on(workspace):
    workspace.piton("init")
    workspace.write("AGENTS.md", ROOT)
    with workspace.claude() as session:
        assert session.say("Hello.").count(ROOT) == 1
        assert session.compact().count(ROOT) == 1


def test_a_scoped_rule_arrives_once_at_a_first_read_and_again_after_a_compaction(workspace):
    workspace.piton("init")
    rule_file = workspace.write(".claude/rules/web.md", f"---\npaths: web/**\n---\n{SCOPED}")
    # The client carries the five newest files over, which must not be the rule file.
    os.utime(rule_file, (time.time() - 3600,) * 2)
    others = [read(workspace.write(f"src/{n}.txt", "text")) for n in range(5)]
    with workspace.claude() as session:
        assert session.say("Read the rest.", *others).count(SCOPED) == 0
        page = workspace.write("web/a.ts", "text")
        assert session.say("Read the page.", read(page)).count(SCOPED) == 1
        assert session.compact().count(SCOPED) == 1


def test_a_nested_file_arrives_once_whichever_way_the_agent_comes_to_it(workspace):
    workspace.piton("init")

    def bash(command):
        return Reply(tool=("Bash", {"command": command}))

    def write(path):
        return Reply(tool=("Write", {"file_path": str(workspace.project / path), "content": "x"}))

    ways = {
        "written": [write("written/new.txt"), bash("echo x > written/a.txt")],
        "printed": [bash("cat printed/a.txt")],
        "listed": [bash("ls listed"), read(workspace.project / "listed/a.txt")],
        "changed": [bash("sed -i s/text/words/ changed/a.txt")],
    }
    for folder in ways:
        workspace.write(f"{folder}/CLAUDE.md", f"Keep {folder} tidy.")
        workspace.write(f"{folder}/a.txt", "text")
    workspace.write(".claude/rules/all.md", f"---\nglobs: changed/**\n---\n{SCOPED}")
    with workspace.claude() as session:
        assert session.say("Hello.").count(SCOPED) == 1
        for folder, calls in ways.items():
            request = session.say("Go on.", *calls)
            assert (request.count(f"Keep {folder} tidy."), request.count(SCOPED)) == (1, 1)


@pytest.mark.parametrize("fault", ["full", "read-only", "damaged"])
def test_the_agent_goes_on_and_the_user_is_told_of_a_bad_store(workspace, fault):
    data = workspace.root / "data"
    data.mkdir()
    workspace.env["PITON_HOME"] = str(data)
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", data], check=True)
    try:
        workspace.piton("init")
        with workspace.claude() as session, ExitStack() as stack:
            session.say(CHAT[0])
            workspace.settle()
            if fault == "full":
                # A write that fits in the log's spare room would succeed on a full disk.
                ledger = stack.enter_context(closing(sqlite3.connect(data / "ledger.db")))
                assert ledger.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone() == (0, 0, 0)
                with pytest.raises(OSError, match="No space"):
                    (data / "filler").write_bytes(bytes(2 << 20))
            elif fault == "read-only":
                subprocess.run(["mount", "-o", "remount,ro", data], check=True)
            else:
                (data / "ledger.db").write_text("not a database")
            file = workspace.write("a.txt", "the call ran")
            assert "the call ran" in session.say(CHAT[1], read(file))
            assert "Piton: the store" in session.notices()[1]
            assert present(session.compact(), CHAT) == CHAT[:2]
    finally:
        subprocess.run(["umount", "--lazy", data], check=True)
