//! Plays the host to an installed hook, with a scratch store so that nothing of it is kept.

use std::io::{Read, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail, ensure};
use piton_session::project;
use serde_json::{Value, json};
use wait_timeout::ChildExt;

use super::wiring::Hook;
use super::{Context, Findings};
use crate::environment;

const RULE: &str = "Never edit piton-doctor.txt.";
/// As long as a host waits.
const TIMEOUT: Duration = Duration::from_secs(10);

pub(super) fn run(
    context: &Context,
    Hook { file, program, remedy }: &Hook,
    findings: &mut Findings,
) {
    let target = project::resolve(program);
    let is_own = environment::own_path().is_ok_and(|own| project::resolve(&own) == target);
    let is_home =
        context.env.home().is_some_and(|home| home.starts_with(&context.project.worktree));
    // A repository brings its settings with it, and could bring the program too.
    if !is_own && !is_home && target.starts_with(&context.project.worktree) {
        let text = format!(
            "{file} runs {}, which is inside the project and was not tried",
            program.display()
        );
        return findings.warning("hooks", text, format!("run `{remedy}` to use this binary"));
    }
    match attempt(program) {
        Ok(slowest) => findings.ok("hooks", format!(
            "the hooks in {file} kept a rule across a compaction and stopped a call, in at most {} ms each",
            slowest.as_millis().max(1)
        )),
        Err(error) => {
            findings.problem("hooks", format!("the hooks in {file} failed: {error:#}"), format!("run `{remedy}` again"));
        }
    }
    if !is_own {
        let text =
            format!("{file} runs {}, which is another binary than this one", program.display());
        findings.warning("binary", text, format!("run `{remedy}` with the one that you want"));
    }
}

/// Returns the time of the slowest event.
fn attempt(program: &Path) -> Result<Duration> {
    let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
    let mut slowest = Duration::ZERO;
    let mut send = |name: &str, mut event: Value| {
        (event["hook_event_name"], event["session_id"]) = (name.into(), "doctor".into());
        event["cwd"] = project::text_of(scratch.path()).into();
        let started = Instant::now();
        let answer = answer(program, &event, scratch.path());
        slowest = slowest.max(started.elapsed());
        answer.map(|answer| answer["hookSpecificOutput"].clone())
    };
    send("SessionStart", json!({"source": "startup"}))?;
    send("UserPromptSubmit", json!({"prompt": RULE}))?;
    send("Stop", json!({}))?;
    let brief = send("SessionStart", json!({"source": "compact"}))?;
    ensure!(
        brief["additionalContext"].as_str().is_some_and(|brief| brief.contains(RULE)),
        "a rule did not come back after a compaction"
    );
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "echo > piton-doctor.txt"}});
    ensure!(
        send("PreToolUse", call)?["permissionDecision"] == "deny",
        "a call that breaks a rule was not stopped"
    );
    Ok(slowest)
}

fn answer(program: &Path, event: &Value, scratch: &Path) -> Result<Value> {
    let mut output = tempfile::tempfile()?;
    let mut command = Command::new(program);
    command.arg("hook").current_dir(scratch).env("PITON_HOME", scratch.join("data"));
    command
        .env_remove("CLAUDE_PROJECT_DIR")
        .env("XDG_CONFIG_HOME", scratch)
        .env_remove("PITON_TEAM_URL");
    let mut child =
        command.stdin(Stdio::piped()).stdout(output.try_clone()?).stderr(Stdio::null()).spawn()?;
    // One that does not read its input is judged by its answer.
    _ = child.stdin.take().map(|mut input| input.write_all(event.to_string().as_bytes()));
    let Some(status) = child.wait_timeout(TIMEOUT)? else {
        child.kill()?;
        child.wait()?;
        bail!("one gave no answer in {} s", TIMEOUT.as_secs());
    };
    ensure!(status.success(), "one ended with {status}");
    let mut text = String::new();
    output.rewind().and_then(|()| output.read_to_string(&mut text))?;
    if text.trim().is_empty() {
        Ok(Value::Null)
    } else {
        serde_json::from_str(&text).context("an answer is not JSON")
    }
}
