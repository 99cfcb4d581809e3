"""What reaches the scripted model from a rulebook too large for a brief."""

from replies import Reply, delegate

AGREED = ", as was agreed after a long and tedious talk between the people concerned."
MONEY = f"Amounts are integers in cents{AGREED}"
DATES = f"Timestamps are stored in UTC{AGREED}"
SEEDS = f"The files in db/seeds are read by the demo{AGREED}"


def test_prompts_calls_and_errands_bring_their_rules(workspace):
    rules = [f"Never leak secret {n}." for n in range(1000)] + [MONEY, DATES, SEEDS]
    workspace.write(".claude/constraints.md", "".join(f"- {rule}\n" for rule in rules))
    seeds = workspace.write("db/seeds/a.sql", "select 1;\n")
    workspace.env["PITON_RULES_MAX_CHARS"] = "6000"
    workspace.piton("init")
    # Reads the file now, so that no hook has to within its timeout.
    workspace.piton("status")
    with workspace.claude() as session:
        assert MONEY not in session.say("hello")
        session.say("add a discount to the invoice")
        assert session.say("and a refund on the invoice").count(MONEY) == 1

        assert SEEDS not in session.requests("main")[-1]
        session.say("Go on.", Reply(tool=("Read", {"file_path": str(seeds)})))
        assert SEEDS in session.requests("main")[-1]

        session.say("Delegate.", delegate(prompt="Show the date in the user's time zone."))
        assert DATES in session.requests("subagent")[0]
