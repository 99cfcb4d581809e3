"""The archive through MCP. The model is scripted, so this shows that the way back is open."""

import asyncio
import json
import re

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from replies import Reply

VALUE = "zq81x7-4410"


def test_an_early_result_is_fetched_after_five_compactions(workspace):
    file = workspace.write("shard.txt", "a line\n" * 50 + f"the shard is {VALUE}\n")
    workspace.piton("init")
    with workspace.claude() as session:
        session.say(
            "Look at the file.", Reply(tool=("Bash", {"command": f"cat {file}; rm {file}"}))
        )
        for trigger in ["manual", "auto", "manual", "auto", "manual"]:
            assert VALUE not in session.compact(trigger)
        search = {"query": "a line", "role": "result", "tool": "Bash"}
        found = session.say("Which was it?", Reply(tool=("mcp__piton__search", search)))
        assert VALUE not in found
        reference = re.findall(r"^(\w{10}) result Bash", found, re.MULTILINE)[0]
        assert VALUE in session.say("Go on.", Reply(tool=("mcp__piton__read", {"ref": reference})))
    assert len(session.compactions()) == 5


def test_the_work_before_a_clear_is_picked_up_by_the_tool_and_in_the_shell(workspace):
    workspace.piton("init")
    with workspace.claude() as session:
        session.say(
            "Count the shards. Never touch the ledger.",
            Reply(tool=("Bash", {"command": f"echo {VALUE}"})),
        )
        for tool in [
            ("mcp__piton__resume", {}),
            ("Bash", {"command": f"{workspace.binary} resume"}),
        ]:
            session.say("/clear")
            found = session.say("Wo waren wir stehen geblieben?", Reply(tool=tool))
            assert "User: Count the shards." in found
            assert f"] echo {VALUE}" in found


def test_the_official_client_lists_and_calls_every_tool(workspace):
    messages = [
        {"role": "user", "content": "Which shard?"},
        {"role": "assistant", "content": VALUE},
    ]
    workspace.piton("import", str(workspace.write("run.json", json.dumps(messages))))
    reference = json.loads(workspace.piton("search", "--json", VALUE))["ref"]
    calls = {
        "search": ({"query": "zq81x7"}, reference),
        "read": ({"ref": reference}, VALUE),
        "outline": ({}, "Which shard?"),
        "resume": ({}, f"> {VALUE}"),
        "script": ({"code": "history.length * 21"}, "| 42"),
        "record_rule": ({"text": "The shards are numbered."}, "Recorded"),
        "rules": ({}, "The shards are numbered."),
    }
    server = StdioServerParameters(
        command=str(workspace.binary), args=["mcp"], env=workspace.env, cwd=workspace.project
    )

    async def talk():
        async with stdio_client(server) as streams, ClientSession(*streams) as client:
            await client.initialize()
            tools = (await client.list_tools()).tools
            return tools, [await client.call_tool(name, it[0]) for name, it in calls.items()]

    tools, results = asyncio.run(talk())
    assert {tool.name for tool in tools} == set(calls)
    for result, (_, expected) in zip(results, calls.values(), strict=True):
        assert expected in result.content[0].text
