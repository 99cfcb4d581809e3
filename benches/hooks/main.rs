//! Times whole `piton hook` processes against `cat` on the same event: `cargo bench`.
//!
//! The project is a git repository with nested instruction files, a session of 200 prompts and
//! 5 MB of stored pastes. Each case checks its output, so that an early exit cannot pass for speed.
//! An event's time is that of all the hooks that `init` wires for it, run at once. A tool call's
//! includes those for its result. Peak memory is that of one bare hook, from GNU time. With `PITON_MODEL_DIR` set, the hooks use the model in it.
//!
//! `cargo bench -- files` times the reading of rule files instead.

mod bench;
mod events;
mod files;
mod rules;
mod timing;

use anyhow::Result;
use bench::Bench;
use events::{bash, edit, prompt, read, start, subagent, tool};
use rules::Kept;
use serde_json::{Value, json};
use timing::{percentile, time};

struct Case {
    name: &'static str,
    event: fn(usize) -> Value,
    /// What the answer must contain; `None` if there must be no answer.
    expected: Option<&'static str>,
}

const CASES: &[Case] = &[
    Case { name: "tool: shell", expected: None, event: |_| bash("cargo test") },
    Case {
        name: "tool: shell with paths",
        expected: None,
        event: |_| {
            bash(
                "cd src/part0 && sed -i 's/a/b/' deep/a.rs && git diff --stat | tail -5 > /tmp/out",
            )
        },
    },
    Case {
        name: "tool: edit",
        expected: None,
        event: |_| edit(&"let total = sum(items);\n".repeat(20)),
    },
    Case {
        name: "tool: test and commit",
        expected: None,
        event: |run| bash(&format!("cargo test && git commit -am 'Round total {run}'")),
    },
    Case {
        name: "tool: removes a folder",
        expected: None,
        event: |_| bash("rm -rf src/part7/deep"),
    },
    Case {
        name: "tool: denied",
        expected: Some("\"deny\""),
        event: |_| tool("Write", json!({"file_path": "gen/client8/a.ts"})),
    },
    Case { name: "tool: known path", expected: None, event: |_| read("src/part0/deep/a.rs") },
    Case {
        name: "tool: new path",
        expected: None,
        event: |run| read(&format!("src/part0/deep/new{run}.rs")),
    },
    Case {
        name: "tool: delivers rules",
        expected: Some("fixtures are frozen"),
        event: |run| {
            let mut event = read("src/part0/deep/a.rs");
            event["session_id"] = format!("fresh{run}").into();
            event
        },
    },
    Case { name: "session: compact", expected: Some("Piton brief"), event: |_| start("compact") },
    Case { name: "subagent start", expected: Some("Piton brief"), event: subagent },
    Case { name: "stop", expected: None, event: |_| json!({"hook_event_name": "Stop"}) },
    // Last, because each run adds to the session.
    Case {
        name: "prompt: brings rules",
        expected: Some("Piton brief"),
        event: |run| {
            let mut event = prompt("why does the nightly job for src/part0/deep/a.rs fail?");
            event["session_id"] = format!("asking{run}").into();
            event
        },
    },
    Case {
        name: "prompt: pins a rule",
        expected: Some("Piton pinned"),
        event: |run| {
            prompt(&format!("Fix the flaky test in module {run}. Never touch table t{run}."))
        },
    },
];

fn main() -> Result<()> {
    let mut arguments = std::env::args().filter(|argument| !argument.starts_with("--")).skip(1);
    if arguments.next().is_some_and(|first| first == "files") {
        return files::run(arguments.next());
    }
    println!("| Rules | Kept | Event | p50 ms | p99 ms | `cat` p50 ms | p50 ÷ `cat` | Peak MB |");
    println!("|---|---|---|---|---|---|---|---|");
    // `cargo bench -- 1000` runs one size.
    let only: Option<usize> = std::env::args().find_map(|argument| argument.parse().ok());
    for rules in [1_000, 10_000].into_iter().filter(|&rules| only.is_none_or(|only| only == rules))
    {
        for kept in [Kept::Saved, Kept::Files, Kept::Checks] {
            let bench = Bench::new(rules, kept)?;
            for case in CASES {
                println!("| {rules} | {kept:?} | {} |", bench.run(case)?);
            }
        }
    }

    let bench = Bench::new(1_000, Kept::Checks)?;
    println!("\n| Call | Slowest of 5, ms |\n|---|---|");
    let commands = [
        (
            "1 MB heredoc",
            format!("cat > a.txt <<'E'\n{}E", "some text that is only data\n".repeat(38_000)),
        ),
        (
            "1 MB of commands",
            (0..52_000).map(|n| format!("rm tmp/f{n}.txt && ")).collect::<String>() + "ls",
        ),
        (
            "1 MB of arguments",
            format!("rm {}", (0..75_000).map(|n| format!("tmp/f{n}.rs ")).collect::<String>()),
        ),
        ("1 MB of `(`", "(".repeat(1 << 20)),
        ("5,000 `(`", "(".repeat(5000)),
        ("5,000 `$(`", "$(".repeat(5000)),
        ("5,000 `[`, `{` or `\"`", "[{\"".repeat(5000)),
    ];
    let edits = [
        ("1 MB edit", "let total = sum(items); // in cents\n".repeat(29_000)),
        ("1 MB edit that nearly matches `(a+)+$`", "a".repeat(1 << 20) + "!"),
        ("1 MB edit that nearly matches `(\\w+\\s*)+x;`", "x word ".repeat(150_000) + ";"),
        (
            "1 MB edit with every pattern's text in comments",
            (0..42_000).map(|n| format!("// legacy{}(items)\n", n % 1000)).collect(),
        ),
    ];
    let commands = commands.into_iter().map(|(name, command)| (name, bash(&command)));
    for (name, event) in commands.chain(edits.map(|(name, text)| (name, edit(&text)))) {
        let event = bench.save(event)?;
        let times = (0..5).map(|_| Ok(time(bench.piton(&[]).arg("hook"), &event)?.0));
        println!("| {name} | {:.0} |", percentile(&mut times.collect::<Result<Vec<_>>>()?, 100));
    }
    Ok(())
}
