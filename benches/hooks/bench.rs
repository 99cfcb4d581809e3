//! A scratch project with a long session, and the hooks that `init` wired in it.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use piton_hosts::inspection::without_ending;
use serde_json::{Value, json};

use crate::Case;
use crate::events::{prompt, read, start};
use crate::rules::{Kept, check, policy, rule};
use crate::timing::{percentile, time, time_together};

const RUNS: usize = 300;
const RULES_PER_FILE: usize = 20;

pub struct Bench {
    scratch: tempfile::TempDir,
    pub project: PathBuf,
}

impl Bench {
    /// A project without files.
    pub fn empty() -> Result<Self> {
        let scratch = tempfile::tempdir()?;
        Ok(Self { project: scratch.path().join("project"), scratch })
    }

    pub fn write(&self, path: &str, text: &str) -> Result<()> {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        Ok(fs::write(path, text)?)
    }

    /// The folder that holds all that Piton has stored.
    pub fn home(&self) -> PathBuf {
        self.scratch.path().join("home")
    }

    pub fn new(rules: usize, kept: Kept) -> Result<Self> {
        let bench = Self::empty()?;
        let write = |path: &str, text: &str| bench.write(path, text);
        write(".git/HEAD", "ref: refs/heads/main\n")?;
        write("CLAUDE.md", "# Project\n\n- Run the tests before you commit.\n")?;
        write("src/part0/CLAUDE.md", "- The fixtures are generated.\n")?;
        for file in 0..2000 {
            write(&format!("src/part{}/deep/file{file}.rs", file % 100), "")?;
        }
        write("src/part0/deep/file0.rs", &("fn total() {}\n".repeat(300) + "old\n"))?;
        match kept {
            Kept::Checks => {
                let policies: String = (0..rules).map(|n| format!("- {}\n", policy(n))).collect();
                write("CLAUDE.md", &policies)?;
                write(".piton/rules.toml", &(0..rules).map(check).collect::<String>())?;
                bench.succeed(&["rules", "test"])?;
                let scoped = ["rules", "add", "Never edit `gen/client8/`."];
                bench.succeed(&scoped)?;
            }
            Kept::Saved => {
                write("../rules.md", &(0..rules).map(rule).collect::<String>())?;
                bench.succeed(&["rules", "import", "../rules.md"])?;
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
        ensure!(
            status["enforced"].as_u64() >= Some(rules as u64),
            "not every rule is enforced: {status}"
        );
        if !status["embeddings"].is_null() {
            bench.succeed(&["model", "embed"])?;
        }
        // Claude Code loads the scoped files itself, so this is the rule that a Read brings.
        let scoped = ["rules", "add", "--path", "src/part0/**", "The fixtures are frozen."];
        bench.succeed(&scoped)?;
        bench.succeed(&["init"])?;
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
    pub fn piton(&self, wrapper: &[&str]) -> Command {
        let words = [wrapper, &[env!("CARGO_BIN_EXE_piton")]].concat();
        let mut command = self.command(words[0]);
        command.args(&words[1..]);
        command
    }

    /// Runs a command of Piton's that must succeed.
    pub fn succeed(&self, arguments: &[&str]) -> Result<()> {
        let status = self.piton(&[]).args(arguments).output()?.status;
        ensure!(status.success(), "piton {arguments:?}: {status}");
        Ok(())
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("HOME", self.home())
            .envs(std::env::var_os("PITON_MODEL_DIR").map(|models| ("PITON_MODEL_DIR", models)))
            .current_dir(&self.project);
        command
    }

    pub fn save(&self, mut event: Value) -> Result<PathBuf> {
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
        let group = &settings["hooks"][event["hook_event_name"].as_str().unwrap_or_default()][0];
        let is_other_tool = group["matcher"].as_str().is_some_and(|tools| {
            event["tool_name"].is_string()
                && !tools.split('|').any(|tool| event["tool_name"] == tool)
        });
        let mut commands = Vec::new();
        for hook in group["hooks"].as_array().filter(|_| !is_other_tool).into_iter().flatten() {
            let line = hook["command"].as_str().unwrap_or_default();
            let (_, options) =
                without_ending(line).rsplit_once(" hook ").context("it is not Piton's hook")?;
            let mut command = self.piton(&[]);
            command.arg("hook").args(options.split(' '));
            commands.push(command);
        }
        Ok(commands)
    }

    /// Times the hooks of an event, and for a tool call also those of the events that follow it.
    pub fn time_hooks(&self, mut event: Value) -> Result<(Duration, String)> {
        let hooks = self.wired(&event)?;
        ensure!(!hooks.is_empty(), "the event is not wired: {event}");
        let (mut elapsed, answer) = time_together(hooks, &self.save(event.clone())?)?;
        if event["hook_event_name"] == "PreToolUse" {
            for name in ["PostToolUse", "PostToolBatch"] {
                event["hook_event_name"] = name.into();
                elapsed += time_together(self.wired(&event)?, &self.save(event.clone())?)?.0;
            }
        }
        Ok((elapsed, answer))
    }

    pub fn run(&self, case: &Case) -> Result<String> {
        let (mut hook, mut cat) = (Vec::new(), Vec::new());
        for run in 0..RUNS {
            let event = (case.event)(run);
            cat.push(time(&mut self.command("/bin/cat"), &self.save(event.clone())?)?.0);
            let (elapsed, answer) = self.time_hooks(event)?;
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
