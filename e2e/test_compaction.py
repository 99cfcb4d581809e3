"""`piton init --compact` in the real clients. The model is scripted, so this shows delivery."""

import json
import re
import shutil

from client import FULL_CONTEXT
from replies import Reply, delegate
from terminal import open_terminal

RULES = ["Never edit anything in vendor/.", "From now on, always use tabs in Makefiles."]
TASK = "Rewrite the importer so that it streams its input and reports each bad row."
SECRET_NUMBER = "build-number-48151623"


def bash(command, **fields):
    return Reply(tool=("Bash", {"command": command}), **fields)


def filler(count=4):
    """Enough turns to push what came before out of the tail."""
    return [bash(f"echo step {n}") for n in range(count)]


def summary_requests(session):
    return [request for request in session.script.requests if request.is_compaction]


def assert_kept_once(request):
    assert request.count("Piton digest:") == 1
    assert [request.count(text) for text in [*RULES, TASK]] == [1, 1, 1]


def start(workspace, session):
    workspace.write("build.txt", f"{'padding ' * 100}{SECRET_NUMBER}\n")
    session.say(" ".join(RULES))
    session.say(TASK, bash("cat build.txt"), *filler())


def test_fifty_compactions_and_a_resume_keep_everything(workspace):
    workspace.piton("init", "--compact")
    with workspace.claude() as session:
        start(workspace, session)
        for turn in range(50):
            if turn % 5:
                session.say("/compact")
                request = session.say("go on", Reply(f"Part {turn} is done."))
            else:
                request = session.say("go on", *filler(), bash("true", input_tokens=FULL_CONTEXT))
            assert_kept_once(request)
            assert SECRET_NUMBER not in request
        assert session.compactions().count("auto") == 10
        assert len(session.compactions()) == 50
        assert summary_requests(session) == []
        assert session.script.faults == []
        name = session.id

    with workspace.claude("--resume", name) as session:
        request = session.say("go on")
        assert request.count("Piton digest:") == 1
        assert all(text in request for text in [*RULES, TASK])
        assert SECRET_NUMBER not in request
        (reference,) = re.findall(r"\[ran (\w+)\] cat build\.txt", request)
        request = session.say("go on", Reply(tool=("mcp__piton__read", {"ref": reference})))
        assert SECRET_NUMBER in request
        assert summary_requests(session) == []

    workspace.settle()
    said = workspace.piton("search", "--role", "user", "--json", "digest")
    assert said == ""
    brief = json.loads(workspace.piton("brief", "--json"))
    assert brief["rules"] == RULES
    assert "digest" not in brief["text"]


def test_an_overflow_error_is_answered_by_a_digest(workspace):
    workspace.piton("init", "--compact")
    overflow = Reply(error="prompt is too long: 1200000 tokens > 1000000 maximum")
    with workspace.claude() as session:
        # Claude Code answers a refusal by removing the thinking, whoever has kept it.
        session.script.checks_thinking = False
        start(workspace, session)
        request = session.say("go on", bash("echo last", thinking="Nearly there."), overflow)
        assert session.compactions() == ["auto"]
        assert summary_requests(session) == []
    assert_kept_once(request)
    assert "Nearly there." in request


def test_huge_results_of_the_last_turn_are_clipped(workspace):
    workspace.piton("init", "--compact")
    workspace.env["CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS"] = "200000"
    rows = "".join(f"row {n}: {n * 7919:x} {n * 104729:o} {'é' * 12}\n" for n in range(4000))
    read = ("Read", {"file_path": str(workspace.write("rows.txt", rows)), "limit": 4000})
    with workspace.claude() as session:
        start(workspace, session)
        request = session.say("go on", Reply(tool=read, input_tokens=FULL_CONTEXT))
        assert summary_requests(session) == []
        assert session.script.faults == []
    assert "row 1:" in request and "row 3999:" in request and "row 2500:" not in request
    (reference,) = re.findall(r"Piton clipped this result .*`piton show (\w+)`", request)
    assert "row 2500:" in workspace.piton("show", reference)


def test_a_subagent_keeps_its_own_task(workspace):
    workspace.piton("init", "--compact")
    errand = "Find every caller of the old parser."
    with workspace.claude() as session:
        session.say(" ".join(RULES))
        full = bash("true", input_tokens=FULL_CONTEXT)
        session.script.replies["subagent"] = [bash("echo first"), *filler(), full, *filler(), full]
        session.say(TASK, delegate(prompt=errand))
        request = session.requests("subagent")[-1]
        assert summary_requests(session) == []
    assert request.count("Piton digest:") == 1
    assert [request.count(text) for text in [*RULES, errand, "echo first"]] == [1, 1, 1, 1]
    assert f"User: {errand}" not in request


def test_loaded_skills_and_running_commands_are_carried_over(workspace):
    workspace.piton("init", "--compact")
    header = "---\nname: deploy\ndescription: Deploys\n---\n"
    workspace.write(".claude/skills/deploy/SKILL.md", f"{header}Drain the node first.")
    workspace.write(".claude/commands/outline.md", "Draft three options for $ARGUMENTS.")
    server, brief_job = (
        Reply(tool=("Bash", {"command": command, "run_in_background": True}))
        for command in ["until [ -e stop ]; do sleep 0.1; done", "echo quick"]
    )
    skill = Reply(tool=("Skill", {"skill": "deploy"}), input_tokens=FULL_CONTEXT)
    with workspace.claude("--allowedTools", "Skill") as session:
        full = bash("true", input_tokens=FULL_CONTEXT)
        replies = [server, brief_job, bash("sleep 1"), *filler(), skill, *filler(), full]
        request = session.say("/outline the importer", *replies, bash("touch stop"))
        assert session.compactions() == ["auto", "auto"]
        assert summary_requests(session) == []
    # The first compaction keeps the skill's turn, and the second takes it out.
    for compacted in [it for it in session.requests("main") if "Piton digest:" in it]:
        texts = ["Drain the node first.", "Draft three options for the importer."]
        assert [compacted.count(text) for text in texts] == [1, 1]
    assert re.findall(r"\[started \w+\] (\w+)", request) == ["until"]


def test_a_turn_with_large_attachments_or_a_brief_is_not_kept(workspace):
    workspace.piton("init", "--compact")
    for n in range(5):
        lines = (f"the line {k} of the long file {n} goes here\n" for k in range(1100))
        workspace.write(f"r{n}.txt", "".join(lines))
    with workspace.claude() as session:
        start(workspace, session)
        name = session.id
    with workspace.claude("--resume", name) as session:
        session.say("go on")
        session.say("/compact")
        assert_kept_once(session.say("go on", *filler()))
        mentions = " ".join(f"@r{n}.txt" for n in range(5))
        request = session.say(f"See {mentions}", bash("sleep 0.5", input_tokens=FULL_CONTEXT))
        assert "the line 1000 of" in session.requests("main")[-2]
        assert summary_requests(session) == []
    assert "the line 1000 of" not in request and mentions in request


def test_a_focus_keeps_the_originals_that_match(workspace):
    workspace.piton("init", "--compact")
    with workspace.claude() as session:
        start(workspace, session)
        session.say("/compact")
        assert SECRET_NUMBER not in session.say("go on", *filler())
        session.say("/compact keep the build number")
        request = session.say("go on")
    assert_kept_once(request)
    assert SECRET_NUMBER in request


def test_the_session_goes_on_without_the_binary(workspace):
    own = workspace.root / "piton"
    shutil.copy(workspace.binary, own)
    workspace.run(own, "init", "--compact")
    with workspace.claude() as session:
        start(workspace, session)
        workspace.settle()
        own.unlink()
        session.say("/compact")
        session.say("go on", bash("touch made.txt"))
        assert len(summary_requests(session)) == 1
    assert (workspace.project / "made.txt").exists()


def test_the_terminal_client_takes_the_digest(workspace):
    workspace.piton("init", "--compact")
    with open_terminal(workspace, "--allowedTools", "Bash") as terminal:
        terminal.say(f"{RULES[0]} {RULES[1]}", Reply("Both are noted."))
        terminal.wait_for("Both are noted")
        terminal.say(
            TASK, *filler(), bash("true", input_tokens=990_000), Reply("The work is over.")
        )
        terminal.wait_for("The work is over")
        screen = terminal.screen()
        assert summary_requests(terminal) == []
        assert_kept_once(terminal.script.requests[-1].text)
    assert "compacted by itself" not in screen
