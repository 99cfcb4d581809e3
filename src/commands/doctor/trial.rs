//! Plays the host to an installed hook, with a scratch store so that nothing of it is kept.

use std::io::{Read, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail, ensure};
use piton_hosts::Host;
use piton_hosts::diagnostics::Diagnostics;
use piton_hosts::inspection::InstalledHook;
use piton_session::project;
use serde_json::Value;
use wait_timeout::ChildExt;

use super::Context;
use crate::{environment, settings};

/// How long a host waits for a hook.
const TIMEOUT: Duration = Duration::from_secs(10);

pub(super) fn run(
    context: &Context,
    InstalledHook { host, file, program, init_command }: &InstalledHook,
    diagnostics: &mut Diagnostics,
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
        return diagnostics.warning(
            "hooks",
            text,
            format!("run `{init_command}` to use this binary"),
        );
    }
    match attempt(program, *host) {
        Ok(slowest) => diagnostics.ok("hooks", format!(
            "the hooks in {file} kept a rule across a compaction and stopped a call, in at most {} ms each",
            slowest.as_millis().max(1)
        )),
        Err(error) => {
            diagnostics.problem("hooks", format!("the hooks in {file} failed: {error:#}"), format!("run `{init_command}` again"));
        }
    }
    if !is_own {
        let text =
            format!("{file} runs {}, which is another binary than this one", program.display());
        diagnostics.warning(
            "binary",
            text,
            format!("run `{init_command}` with the one that you want"),
        );
    }
}

/// Returns the time of the slowest event.
fn attempt(program: &Path, host: &'static dyn Host) -> Result<Duration> {
    let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
    let protocol = host.hook_protocol().context("the host has no hooks")?;
    let mut slowest = Duration::ZERO;
    protocol.run_trial(scratch.path(), &mut |event| {
        let started = Instant::now();
        let reply = run_hook(program, host, event, scratch.path());
        slowest = slowest.max(started.elapsed());
        reply
    })?;
    Ok(slowest)
}

fn run_hook(
    program: &Path,
    host: &'static dyn Host,
    event: &Value,
    scratch: &Path,
) -> Result<Value> {
    let mut output = tempfile::tempfile()?;
    let mut command = Command::new(program);
    command.args(["hook", "--agent", host.id()]).current_dir(scratch);
    command.env("PITON_HOME", scratch.join("data")).env("XDG_CONFIG_HOME", scratch);
    command.env_remove(settings::TEAM_URL.variable);
    if let Some(variable) = host.profile().launch_dir_variable {
        command.env_remove(variable);
    }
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
