//! `piton hook`: one event in, one answer out.
//!
//! Whatever goes wrong, the agent goes on: a fault becomes a line for the user, the exit code is 0,
//! and only a rule can stop a call. The answer is never `allow`, so the host's own checks always
//! run.

use std::io::{self, IsTerminal, Read, Write};
use std::panic::{self, AssertUnwindSafe};

use anyhow::{Result, ensure};
use piton_core::Address;
use piton_hosts::hook::{HookEvent, HookExchange};
use piton_hosts::hook_options::HookOptions;
use piton_hosts::{Host, StartKind};
use piton_session::conversation::Outcome;
use piton_session::faults;
use piton_session::hook::EventHandler;

use crate::{environment, logging, settings, terminal};

const MAX_EVENT_BYTES: u64 = 32 * 1024 * 1024;

/// Arguments that are not understood are ignored, so that they cannot turn the rules off.
pub fn run(options: &HookOptions) {
    let mut outcome = Outcome::default();
    let host = options.agent.as_ref().and_then(|name| named_host(name, &mut outcome));
    let mut exchange = HookExchange::new(host, options.room());
    panic::set_hook(Box::new(|_| {}));
    let work = AssertUnwindSafe(|| handle(options, &mut exchange, &mut outcome));
    let cause = match panic::catch_unwind(work) {
        Ok(result) => result.err().map(|error| error.to_string()),
        Err(_) => Some("an internal error, which is a bug in Piton".into()),
    };
    // The other hooks of the event meet the same fault.
    let is_main_hook = options.part.is_none_or(|hook| hook.number == 1);
    if let Some(cause) = cause
        && is_main_hook
    {
        outcome.warn(&format!("{cause}. The event was skipped"));
        if let Ok(env) = environment::read() {
            faults::record(&env.data_dir, "hook", &cause);
        }
    }
    if let Some(reply) = exchange.render(outcome.into_reply()) {
        // If the host has stopped listening, there is nobody left to tell.
        _ = io::stdout().write_all(format!("{reply}\n").as_bytes());
    }
}

/// A wrong name must not turn the rules off, so the host is then detected as if none was named.
fn named_host(name: &str, outcome: &mut Outcome) -> Option<&'static dyn Host> {
    let host = piton_hosts::find(name).filter(|host| host.has_hooks());
    if host.is_none() {
        let name = terminal::abridged(name, 40);
        outcome
            .warn(&format!("this version has no hooks for `--agent {name}`; run `piton doctor`"));
    }
    host
}

fn handle(options: &HookOptions, exchange: &mut HookExchange, outcome: &mut Outcome) -> Result<()> {
    let json = read_input()?;
    let env = environment::read()?;
    let Some((input, agent)) = exchange.read(&json, &env.user)? else { return Ok(()) };
    if let Some(setting) = environment::log_setting()
        && let Err(error) = logging::start(&setting, &env.data_dir)
    {
        outcome.warn(&format!("cannot write the log {setting} ({error}); check PITON_LOG"));
    }
    let cwd = match &input.cwd {
        Some(cwd) if cwd.is_absolute() => cwd.clone(),
        _ => environment::current_dir()?,
    };
    if matches!(
        input.event,
        HookEvent::Start(StartKind::Fresh) | HookEvent::SilentStart(StartKind::Fresh)
    ) && let Some(fault) = &settings::fault()
    {
        outcome.warn(fault);
    }
    let handler = EventHandler { env: &env, input, agent, cwd: &cwd };
    match options.part {
        Some(hook) if matches!(input.event, HookEvent::Start(_)) => {
            // The hooks of a plugin and of a settings file may both run, each set for itself.
            let program = std::env::args_os().next().unwrap_or_default();
            let event = format!("{program:?} {:?} {} {json}", options.agent, hook.count);
            handler.handle_part(hook, Address::of(&event).reference(), outcome);
        }
        _ => handler.handle(outcome),
    }
    Ok(())
}

fn read_input() -> Result<String> {
    let mut stdin = io::stdin().lock();
    ensure!(
        !stdin.is_terminal(),
        "`piton hook` is for {} to run; see `piton hook --help`",
        piton_hosts::names(<dyn Host>::has_hooks, "or")
    );
    let mut bytes = Vec::new();
    (&mut stdin).take(MAX_EVENT_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_EVENT_BYTES {
        // A host that cannot finish writing reports a broken pipe instead of this answer.
        io::copy(&mut stdin.take(16 * MAX_EVENT_BYTES), &mut io::sink())?;
        anyhow::bail!("the hook event is over the limit of 32 MB");
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
