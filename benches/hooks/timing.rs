//! Runs processes against the clock.

use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

pub fn time(command: &mut Command, event: &Path) -> Result<(Duration, String)> {
    command.stdin(File::open(event)?).stderr(Stdio::inherit());
    let started = Instant::now();
    let output = command.output()?;
    Ok((started.elapsed(), String::from_utf8(output.stdout)?))
}

/// Runs several hooks at once, as Claude Code does, and times them until the last has ended.
pub fn time_together(mut hooks: Vec<Command>, event: &Path) -> Result<(Duration, String)> {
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
pub fn percentile(times: &mut [Duration], percent: usize) -> f64 {
    times.sort();
    times[(times.len() * percent).div_ceil(100) - 1].as_secs_f64() * 1000.0
}
