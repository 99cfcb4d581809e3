//! Plays the host to an installed hook, with a scratch store so that nothing of it is kept.

use std::io::{Read, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail, ensure};
use piton_hosts::Host;
use piton_hosts::diagnostics::Diagnostics;
use piton_hosts::inspection::{InstalledHook, without_ending};
use piton_session::Environment;
use piton_session::project::{self, Project};
use serde_json::Value;
use wait_timeout::ChildExt;

use crate::{environment, settings};

/// How long a host waits for a hook.
const TIMEOUT: Duration = Duration::from_secs(10);

pub(super) fn run(
    env: &Environment,
    project: &Project,
    hook: &InstalledHook,
    diagnostics: &mut Diagnostics,
) {
    let InstalledHook { file, program, init_command, .. } = hook;
    let target = project::resolve(program);
    let is_own = environment::own_path().is_ok_and(|own| project::resolve(&own) == target);
    // A repository brings its settings with it, and could bring a program or a command too.
    let shells = hook.lines.iter().map(|line| &line.shell).filter(|shell| shell.is_absolute());
    let mut programs = shells.chain(Some(program).filter(|_| !is_own));
    let untried = match programs.find(|program| is_in_project(env, project, program)) {
        Some(program) => Some(format!("{}, which is inside the project", program.display())),
        None if hook.lines.iter().all(|line| line.is_plain) => None,
        None => Some("a command that may do more than start Piton".into()),
    };
    if let Some(what) = untried {
        let text = format!("{file} runs {what} and was not tried");
        let fix = format!("run `{init_command}` to use this binary");
        return diagnostics.warning("hooks", text, fix);
    }
    // A line may hide that its program failed, so the cause is looked for without that ending.
    let explain = |error| attempt(hook, without_ending).err().unwrap_or(error);
    match attempt(hook, |line| line).map_err(explain) {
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

/// True for a link in the project too, wherever it leads.
fn is_in_project(env: &Environment, project: &Project, program: &Path) -> bool {
    let program = std::path::absolute(program).unwrap_or(program.into());
    let has_program = |top: &Path| {
        let mut places =
            [project::resolve_folder(&program), project::resolve(&program)].into_iter();
        !env.home().is_some_and(|home| home.starts_with(top))
            && places.any(|place| place.starts_with(top))
    };
    has_program(&project.worktree) || has_program(&project.folder)
}

/// Returns the time of the slowest event.
fn attempt(hook: &InstalledHook, part_to_run: fn(&str) -> &str) -> Result<Duration> {
    let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
    let protocol = hook.host.hook_protocol().context("the host has no hooks")?;
    let mut slowest = Duration::ZERO;
    protocol.run_trial(scratch.path(), &mut |event| {
        let started = Instant::now();
        let reply =
            run_hook(command_for(hook, event, part_to_run), hook.host, event, scratch.path());
        slowest = slowest.max(started.elapsed());
        reply
    })?;
    Ok(slowest)
}

/// What the host would start for an event.
fn command_for(hook: &InstalledHook, event: &Value, part_to_run: fn(&str) -> &str) -> Command {
    let own = hook.lines.iter().find(|line| event["hook_event_name"] == *line.event);
    let Some(line) = own.or(hook.lines.first()) else {
        let mut command = Command::new(&hook.program);
        command.args(["hook", "--agent", hook.host.id()]);
        return command;
    };
    let mut command = Command::new(&line.shell);
    command.args(line.flags).arg(part_to_run(&line.line));
    command
}

fn run_hook(
    mut command: Command,
    host: &'static dyn Host,
    event: &Value,
    scratch: &Path,
) -> Result<Value> {
    let mut output = tempfile::tempfile()?;
    command.current_dir(scratch);
    command.env("PITON_HOME", scratch.join("data")).env("XDG_CONFIG_HOME", scratch);
    command.env_remove(settings::TEAM_URL.variable);
    if let Some(variable) = host.profile().launch_dir_variable {
        command.env_remove(variable);
    }
    command.stdin(Stdio::piped()).stdout(output.try_clone()?).stderr(Stdio::null());
    let name = command.get_program().to_string_lossy().into_owned();
    let mut child = command.spawn().with_context(|| format!("cannot start {name}"))?;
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
