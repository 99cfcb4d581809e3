"""Seeded coding-agent sessions, rendered in each API dialect."""

import json
import random
from dataclasses import dataclass

from upstream import Json

RULES = {
    "use": [
        "Use pnpm for every install.",
        "Use tabs in the Makefile templates.",
        "Always use the staging bucket for uploads.",
        "From now on use UTC in log lines.",
    ],
    "dont": [
        "Don't touch anything under vendor/.",
        "Never push to the release branch.",
        "Do not add new runtime dependencies.",
        "Don't rename public functions.",
    ],
    "fact": [
        "The test database listens on port 6543.",
        "Our customers are still on glibc 2.17.",
        "The payments team owns billing.",
        "The flaky test is test_retry_backoff.",
    ],
}
PROSE = (
    "the parser cache request handler config buffer index token stream retry value path error state should "
    "returns before after when check update module test fails because missing empty field we need to"
)
WORDS = PROSE.split()
LINES = [
    '    let {0}_{1} = self.{2}.get("{0}")?;',
    "\tif ({0}.{1} != null) {{ return {2}[{3}]; }}",
    "def {0}_{1}({2}: str) -> int:",
    '    log.info("{0} {1}: %s\\n", {2})',
    "    // {0} {1} {2}",
    "}}",
    "",
    "src/{0}/{1}.rs:{3}: warning: unused `{2}`",
    '  "{0}": "C:\\\\{1}\\\\{2}",',
    "    {0}.{1}({2}, {3});",
]
RARE = ["\x1b[32m✓\x1b[0m {0}::{1} ({3} ms)", "# 检查缓存 {0}: naïve café 🚀"]


@dataclass
class Step:
    """One model turn and what answers it: a tool result if `tool` is set, else the user's words."""

    thinking: str
    text: str
    tool: str
    args: Json
    answer: str


def prose(rng: random.Random, words: int) -> str:
    return " ".join(rng.choices(WORDS, k=words)).capitalize() + "."


def code(rng: random.Random, size: int) -> str:
    shapes = (rng.choice(RARE if rng.random() < 0.03 else LINES) for _ in range(size // 26 + 1))
    return "\n".join(s.format(*rng.choices(WORDS, k=3), rng.randrange(999)) for s in shapes)


def generate(seed: int, count: int) -> list[Step]:
    """The user states RULES at steps 1, 3, ... 23 (nobody repeats them), then speaks every 25th step."""
    rng, steps = random.Random(seed), []
    unsaid = rng.sample([rule for group in RULES.values() for rule in group], 12)
    for i in range(count):
        tool = rng.choices(["Read", "Bash", "Grep", "Edit"], [35, 30, 15, 20])[0]
        args: Json = {"path": f"src/{rng.choice(WORDS)}_{i}.rs"}
        size = min(
            40_000,
            int(
                rng.lognormvariate({"Read": 8.3, "Bash": 6.6, "Grep": 6.8, "Edit": 4.5}[tool], 1.0)
            ),
        )
        answer = code(rng, size)
        if tool == "Edit":
            args |= {"old": code(rng, 200), "new": code(rng, rng.randrange(200, 1500))}
        if (i % 2 and unsaid) or (i and i % 25 == 0):
            tool, answer = "", f"{prose(rng, 12)} {unsaid.pop() if unsaid else prose(rng, 20)}"
        thinking = prose(rng, rng.randrange(20, 150)) if rng.random() < 0.5 else ""
        steps.append(Step(thinking, prose(rng, rng.randrange(8, 50)), tool, args, answer))
    return steps


def items(dialect: str, step: Step, call: str) -> list[Json]:
    user: Json = {"role": "user", "content": step.answer}
    function = {"name": step.tool, "arguments": json.dumps(step.args)}
    if dialect == "anthropic":
        blocks: list[Json] = (
            [{"type": "thinking", "thinking": step.thinking, "signature": "c2ln" * 60}]
            if step.thinking
            else []
        )
        blocks.append({"type": "text", "text": step.text})
        back: Json = {"type": "text", "text": step.answer}
        if step.tool:
            blocks.append({"type": "tool_use", "id": call, "name": step.tool, "input": step.args})
            back = {"type": "tool_result", "tool_use_id": call, "content": step.answer}
        return [{"role": "assistant", "content": blocks}, {"role": "user", "content": [back]}]
    said: Json = {"role": "assistant", "content": step.text}
    if dialect == "chat":
        return (
            [
                said | {"tool_calls": [{"id": call, "type": "function", "function": function}]},
                {"role": "tool", "tool_call_id": call, "content": step.answer},
            ]
            if step.tool
            else [said, user]
        )
    thought: list[Json] = (
        [
            {
                "type": "reasoning",
                "encrypted_content": "ZW5j" * 200,
                "summary": [{"type": "summary_text", "text": step.thinking}],
            }
        ]
        if step.thinking
        else []
    )
    return [
        *thought,
        said,
        *(
            [
                {"type": "function_call", "call_id": call, **function},
                {"type": "function_call_output", "call_id": call, "output": step.answer},
            ]
            if step.tool
            else [user]
        ),
    ]


def request(
    dialect: str, steps: list[Step], task: str = "Fix the build.", stream: bool = False
) -> Json:
    """The full request a stateless client sends after `steps`; the system prompt is about 3k tokens."""
    system, mark = prose(random.Random(0), 2000), {"cache_control": {"type": "ephemeral"}}
    log: list[Json] = [{"role": "user", "content": task}]
    log += [m for i, step in enumerate(steps) for m in items(dialect, step, f"call_{i:06}")]
    base: Json = {"model": "mock-1", "stream": stream}
    if dialect == "chat":
        return base | {"messages": [{"role": "system", "content": system}, *log]}
    if dialect == "responses":
        return base | {"instructions": system, "store": False, "input": log}
    if steps:
        log[-1]["content"][-1] |= mark
    return base | {
        "max_tokens": 4096,
        "system": [{"type": "text", "text": system, **mark}],
        "messages": log,
    }


def encode(body: object) -> bytes:
    return json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode()


def steps_within(size: int, seed: int) -> list[Step]:
    """As many steps as an Anthropic request of about `size` bytes holds."""
    steps, used = [], 12_000
    for step in generate(seed, size // 2000):
        if (used := used + len(encode(items("anthropic", step, "call_000000")))) > size:
            break
        steps.append(step)
    return steps


def sized(size: int, seed: int = 1) -> bytes:
    """An Anthropic request of about `size` bytes, whose task is @TASK@."""
    return encode(request("anthropic", steps_within(size, seed), "@TASK@"))
