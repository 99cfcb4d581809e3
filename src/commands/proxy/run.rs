//! `piton run`.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::{fmt, io};

use anyhow::{Context as _, Result};
use piton_hosts::routing::{Invocation, Routing, Target};
use piton_proxy::{LogLevel, RunOutcome, Upstream};

use super::serve;
use crate::cli::proxy::{Instance, ProxyFlags};
use crate::commands::Context;
use crate::environment::{self, variable};
use crate::proxy::{Log, ProxyRecord, RecordKind, resolve, urls};
use crate::settings::{self, ANTHROPIC_UPSTREAM, OPENAI_UPSTREAM};
use crate::{team, terminal};

/// The exit code of a command that `piton run` ran, which has said all there is to say.
#[derive(Debug)]
pub struct Exit(pub u8);

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the command exited with {}", self.0)
    }
}

impl std::error::Error for Exit {}

pub(super) fn run(context: &Context, words: &[OsString], mut flags: ProxyFlags) -> Result<()> {
    let (program, arguments) = words.split_first().context("name a command to run")?;
    let [has_anthropic_flag, has_openai_flag] =
        [&ANTHROPIC_UPSTREAM, &OPENAI_UPSTREAM].map(|setting| flags.get(setting).is_some());
    let openai_path = urls::inherit_upstreams(&mut flags, |_| false)?;
    if flags.get(&settings::HOST).is_none() {
        // A variable or the file must not open this private proxy to other machines.
        flags.set(&settings::HOST, settings::HOST.default_text());
    }
    let config =
        resolve::config(&Instance { port: Some(0), name: None }, &flags, &context.env.data_dir)?;
    let log =
        if flags.verbose { Log::Printed(LogLevel::Detail) } else { Log::Held(Default::default()) };
    let (server, backend, announcement) = serve::start(context, &config, log, None)?;
    if !config.shadow {
        team::follow(&context.env.data_dir, &context.project);
    }

    // Only a flag beats the address in an agent's own settings, for which its key is meant.
    let proxy_url = |target: Target<'_>| {
        let path = match target {
            Target::Anthropic(_) | Target::CloudDefault(_) if has_anthropic_flag => String::new(),
            Target::OpenAi(Some(url)) if !has_openai_flag => server.mount(upstream(context, url)?),
            Target::OpenAi(_) => openai_path.clone(),
            Target::Anthropic(url) | Target::Cloud(url) => server.mount(upstream(context, url)?),
            Target::CloudDefault(url) => server.mount(upstream(context, url)?.with_sibling_hosts()),
        };
        Ok(format!("http://{}{path}", announcement.address))
    };
    let invocation = Invocation {
        program: Path::new(program),
        arguments,
        env: &context.env.user,
        folder: &environment::current_dir()?,
        worktree: &context.project.worktree,
        reaches_anthropic: config.anthropic.to_string() == Upstream::ANTHROPIC,
        has_upstream_flag: has_anthropic_flag,
        proxy_url: &proxy_url,
    };
    let is_inquiry = invocation.is_inquiry();
    let routing = if is_inquiry { Ok(Routing::default()) } else { invocation.routing() };
    let routing = routing.inspect_err(|obstacle| terminal::warn(obstacle));
    let expects_history = routing.is_ok() && !is_inquiry;
    let mut command = routed(&invocation, routing.unwrap_or_default());
    command.envs(urls::base_urls(&announcement.address, &openai_path));
    exempt_from_network_proxy(&mut command, &config.host);

    let outcome = server.run_beside(command);
    backend.print_held();
    let RunOutcome { status, has_seen_history } = outcome.map_err(|error| {
        terminal::error(&format!("cannot run {}: {error}", program.display()));
        Exit(if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 })
    })?;
    if expects_history && !has_seen_history {
        terminal::warn(&format!(
            "the proxy saw no request with a history. If {} did call a model, it took the address \
             from its own settings and not from ANTHROPIC_BASE_URL or OPENAI_BASE_URL; remove that \
             setting and give the address to --anthropic-upstream or --openai-upstream",
            program.display()
        ));
    }
    if status.success() { Ok(()) } else { Err(Exit(code_of(status)).into()) }
}

/// Reads a base URL from an agent's settings. The error does not quote it, as it may hold a secret.
fn upstream(context: &Context, url: &str) -> Result<Upstream, String> {
    let upstream: Upstream =
        url.parse().map_err(|error| format!("Piton cannot use its base URL, as {error}"))?;
    let service = ProxyRecord::read(&context.env.data_dir, "", RecordKind::Service);
    let is_service = service.is_some_and(|it| it.address == upstream.url().authority());
    if is_service || urls::is_at(&upstream, settings::DEFAULT_PORT) {
        return Err(format!("it is set to use Piton at {upstream}, and needs no `piton run`"));
    }
    Ok(upstream)
}

fn routed(Invocation { program, arguments, .. }: &Invocation<'_>, routing: Routing) -> Command {
    // Windows by itself finds only `.exe` files, and npm installs an agent as a `.cmd`.
    let mut command = Command::new(which::which(program).unwrap_or_else(|_| program.into()));
    let (before, after) =
        (&arguments[..routing.replaced.start], &arguments[routing.replaced.end..]);
    command.args(before).args(routing.arguments).args(after).envs(routing.variables);
    command
}

/// Otherwise the command would ask the network's proxy for this machine's port.
fn exempt_from_network_proxy(command: &mut Command, host: &str) {
    if ["HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy", "HTTPS_PROXY", "https_proxy"]
        .into_iter()
        .any(|name| variable(name).is_some())
    {
        let others = variable("no_proxy").or_else(|| variable("NO_PROXY"));
        let exempt = Vec::from_iter(others.into_iter().chain([host.to_owned()])).join(",");
        command.envs(["NO_PROXY", "no_proxy"].map(|name| (name, &exempt)));
    }
}

/// A command's exit code as a shell reports it: 128 plus the signal, if one ended it.
fn code_of(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal as u8;
    }
    status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1)
}
