//! Times whole `piton hook` processes against `cat` on the same event: `cargo bench`.
//!
//! The project is a git repository with nested instruction files, a session of 200 prompts and
//! 5 MB of stored pastes. Each case checks its output, so that an early exit cannot pass for speed.
//! An event's time is that of all the hooks that `init` wires for it, run at once. Peak memory is
//! that of one bare hook, from GNU time. With `PITON_MODEL_DIR` set, the hooks use the model in it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

const RUNS: usize = 300;
const RULES_PER_FILE: usize = 20;

#[derive(Clone, Copy, Debug)]
enum Kept {
    /// All in the store, and all in scope of every brief.
    Saved,
    /// In path-scoped files under `.claude/rules`, each of which a hook must check for changes.
    Files,
}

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

/// Each compiles to one check.
fn rule(n: usize) -> String {
    let order = match n % 4 {
        0 => format!("edit `gen/client{n}/`"),
        1 => format!("run `git alias{n} --force`"),
        2 => format!("read `keys/service{n}.pem`"),
        _ => format!("run `cargo task{n}`"),
    };
    format!("- Never {order}, because the nightly job of another team depends on it.\n")
}

fn bash(command: &str) -> Value {
    tool("Bash", json!({"command": command}))
}

fn tool(name: &str, input: Value) -> Value {
    json!({"hook_event_name": "PreToolUse", "tool_name": name, "tool_input": input})
}

fn read(path: &str) -> Value {
    tool("Read", json!({"file_path": path}))
}

fn prompt(text: &str) -> Value {
    json!({"hook_event_name": "UserPromptSubmit", "prompt": text})
}

fn start(source: &str) -> Value {
    json!({"hook_event_name": "SessionStart", "source": source})
}

fn subagent(run: usize) -> Value {
    json!({"hook_event_name": "SubagentStart", "agent_id": format!("agent{run}"), "agent_type": "general-purpose"})
}

struct Bench {
    scratch: tempfile::TempDir,
    project: PathBuf,
}

impl Bench {
    fn new(rules: usize, kept: Kept) -> Result<Self> {
        let scratch = tempfile::tempdir()?;
        let bench = Self { project: scratch.path().join("project"), scratch };
        let write = |path: &str, text: &str| -> Result<()> {
            let path = bench.project.join(path);
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            Ok(fs::write(path, text)?)
        };
        write(".git/HEAD", "ref: refs/heads/main\n")?;
        write("CLAUDE.md", "# Project\n\n- Run the tests before you commit.\n")?;
        write("src/part0/CLAUDE.md", "- The fixtures are generated.\n")?;
        for file in 0..2000 {
            write(&format!("src/part{}/deep/file{file}.rs", file % 100), "")?;
        }
        match kept {
            Kept::Saved => {
                write("../rules.md", &(0..rules).map(rule).collect::<String>())?;
                ensure!(
                    bench
                        .piton(&[])
                        .args(["rules", "import", "../rules.md"])
                        .output()?
                        .status
                        .success()
                );
            }
            Kept::Files => {
                for file in 0..rules / RULES_PER_FILE {
                    let items: String =
                        (file * RULES_PER_FILE..).take(RULES_PER_FILE).map(rule).collect();
                    write(
                        &format!(".claude/rules/part{file}.md"),
                        &format!("---\npaths: src/part{file}/**/*.rs\n---\n{items}"),
                    )?;
                }
            }
        }
        let status: Value =
            serde_json::from_slice(&bench.piton(&[]).args(["status", "--json"]).output()?.stdout)?;
        ensure!(status["enforced"] == rules, "not every rule is enforced: {status}");
        if !status["embeddings"].is_null() {
            ensure!(bench.piton(&[]).args(["model", "embed"]).output()?.status.success());
        }
        // Claude Code loads the scoped files itself, so this is the rule that a Read brings.
        let scoped = ["rules", "add", "--path", "src/part0/**", "The fixtures are frozen."];
        ensure!(bench.piton(&[]).args(scoped).output()?.status.success());
        ensure!(bench.piton(&[]).arg("init").output()?.status.success());
        bench.send(start("startup"))?;
        for turn in 0..200 {
            let paste = if turn % 20 == 0 {
                format!("\n```\n{}```", "a line of some log\n".repeat(27_000))
            } else {
                String::new()
            };
            bench.send(prompt(&format!(
                "Look at the handler for route {turn}. It was slow yesterday.{paste}"
            )))?;
            bench.send(read(&format!("src/part{}/deep/file{turn}.rs", turn % 10)))?;
        }
        Ok(bench)
    }

    /// `wrapper` is a program, with its arguments, to run Piton under.
    fn piton(&self, wrapper: &[&str]) -> Command {
        let words = [wrapper, &[env!("CARGO_BIN_EXE_piton")]].concat();
        let mut command = self.command(words[0]);
        command.args(&words[1..]);
        command
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("HOME", self.scratch.path().join("home"))
            .envs(std::env::var_os("PITON_MODEL_DIR").map(|models| ("PITON_MODEL_DIR", models)))
            .current_dir(&self.project);
        command
    }

    fn save(&self, mut event: Value) -> Result<PathBuf> {
        event["cwd"] = json!(self.project);
        if event["session_id"].is_null() {
            event["session_id"] = "bench".into();
        }
        let path = self.scratch.path().join("event.json");
        fs::write(&path, event.to_string())?;
        Ok(path)
    }

    fn send(&self, event: Value) -> Result<()> {
        time(self.piton(&[]).arg("hook"), &self.save(event)?).map(drop)
    }

    /// The hooks that `init` wired for an event. A start has one for each part of the brief.
    fn wired(&self, event: &Value) -> Result<Vec<Command>> {
        let settings = fs::read(self.project.join(".claude/settings.local.json"))?;
        let settings: Value = serde_json::from_slice(&settings)?;
        let name = event["hook_event_name"].as_str().unwrap_or_default();
        let mut commands = Vec::new();
        for hook in settings["hooks"][name][0]["hooks"].as_array().context("it is not wired")? {
            let line = hook["command"].as_str().unwrap_or_default();
            let (_, options) = line.rsplit_once(" hook ").context("it is not Piton's hook")?;
            let mut command = self.piton(&[]);
            command.arg("hook").args(options.split(' '));
            commands.push(command);
        }
        Ok(commands)
    }

    fn run(&self, case: &Case) -> Result<String> {
        let (mut hook, mut cat) = (Vec::new(), Vec::new());
        for run in 0..RUNS {
            let event = (case.event)(run);
            let (hooks, event) = (self.wired(&event)?, self.save(event)?);
            cat.push(time(&mut self.command("/bin/cat"), &event)?.0);
            let (elapsed, answer) = time_together(hooks, &event)?;
            ensure!(
                case.expected.map_or(answer.is_empty(), |text| answer.contains(text)),
                "{}: {answer}",
                case.name
            );
            hook.push(elapsed);
        }
        let event = File::open(self.save((case.event)(RUNS))?)?;
        let measured =
            self.piton(&["/usr/bin/time", "-f", "%M"]).arg("hook").stdin(event).output()?;
        let megabytes = String::from_utf8(measured.stderr)?.trim().parse::<f64>()? / 1024.0;
        let [p50, p99, cat] =
            [percentile(&mut hook, 50), percentile(&mut hook, 99), percentile(&mut cat, 50)];
        Ok(format!(
            "{} | {p50:.1} | {p99:.1} | {cat:.2} | {:.1} | {megabytes:.1}",
            case.name,
            p50 / cat
        ))
    }
}

fn time(command: &mut Command, event: &Path) -> Result<(Duration, String)> {
    command.stdin(File::open(event)?).stderr(Stdio::inherit());
    let started = Instant::now();
    let output = command.output()?;
    Ok((started.elapsed(), String::from_utf8(output.stdout)?))
}

/// Runs several hooks at once, as Claude Code does, and times them until the last has ended.
fn time_together(mut hooks: Vec<Command>, event: &Path) -> Result<(Duration, String)> {
    if let [hook] = &mut hooks[..] {
        return time(hook, event);
    }
    let started = Instant::now();
    let answers = thread::scope(|scope| {
        let running =
            Vec::from_iter(hooks.iter_mut().map(|hook| scope.spawn(|| time(hook, event))));
        let answers = running.into_iter().map(|hook| Ok(hook.join().ok().context("a panic")??.1));
        answers.collect::<Result<String>>()
    })?;
    Ok((started.elapsed(), answers))
}

/// In milliseconds.
fn percentile(times: &mut [Duration], percent: usize) -> f64 {
    times.sort();
    times[(times.len() * percent).div_ceil(100) - 1].as_secs_f64() * 1000.0
}

fn main() -> Result<()> {
    println!("| Rules | Kept | Event | p50 ms | p99 ms | `cat` p50 ms | p50 ÷ `cat` | Peak MB |");
    println!("|---|---|---|---|---|---|---|---|");
    // `cargo bench -- 1000` runs one size.
    let only: Option<usize> = std::env::args().find_map(|argument| argument.parse().ok());
    for rules in [1_000, 10_000].into_iter().filter(|&rules| only.is_none_or(|only| only == rules))
    {
        for kept in [Kept::Saved, Kept::Files] {
            let bench = Bench::new(rules, kept)?;
            for case in CASES {
                println!("| {rules} | {kept:?} | {} |", bench.run(case)?);
            }
        }
    }

    let bench = Bench::new(1_000, Kept::Saved)?;
    println!("\n| Command | Slowest of 5, ms |\n|---|---|");
    for (name, command) in [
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
    ] {
        let event = bench.save(bash(&command))?;
        let times = (0..5).map(|_| Ok(time(bench.piton(&[]).arg("hook"), &event)?.0));
        println!("| {name} | {:.0} |", percentile(&mut times.collect::<Result<Vec<_>>>()?, 100));
    }
    Ok(())
}
