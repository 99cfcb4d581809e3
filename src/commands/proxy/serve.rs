//! `piton serve` and `piton run`.

use std::ffi::OsString;
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::{fmt, io};

use anyhow::{Context as _, Result, ensure};
use piton_proxy::{LogLevel, ProxyConfig, ProxyServer};
use piton_team::Replica;

use crate::cli::proxy::{Instance, ProxyFlags, SharingArgs};
use crate::commands::Context;
use crate::environment::variable;
use crate::proxy::{LedgerBackend, Log, ProxyRecord, RecordKind, resolve, urls};
use crate::{settings, team, terminal};

/// The exit code of a command that `piton run` ran, which has said all there is to say.
#[derive(Debug)]
pub struct Exit(pub u8);

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the command exited with {}", self.0)
    }
}

impl std::error::Error for Exit {}

pub(super) fn serve(
    context: &Context,
    instance: &Instance,
    flags: &ProxyFlags,
    sharing: &SharingArgs,
) -> Result<()> {
    let config = checked(context, instance, flags)?;
    let log = Log::Printed(if flags.verbose { LogLevel::Detail } else { LogLevel::News });
    let replica = join_team(context, &config, sharing)?;
    let (server, _, announcement) = start(context, &config, log, replica.clone())?;
    terminal::note(&format!(
        "listening on http://{}, with a threshold of {} tokens; upstreams are {} and {}",
        server.address(),
        config.cut.threshold,
        config.anthropic,
        config.openai
    ));
    if !server.address().ip().is_loopback() {
        terminal::warn(
            "other machines can connect, unencrypted, and their agents get your saved rules",
        );
        if config.token.is_none() {
            terminal::warn("Piton's own routes are closed, as PITON_TOKEN is not set");
        }
    }
    let served = server.run();
    if let Some(replica) = &replica {
        replica.finish();
    }
    drop(announcement);
    Ok(served?)
}

/// Returns `None` if this proxy has nothing to do with a team.
fn join_team(
    context: &Context,
    config: &ProxyConfig,
    sharing: &SharingArgs,
) -> Result<Option<Arc<Replica>>> {
    ensure!(
        team::is_set() || !sharing.share_history,
        "--share-history needs a team database; set PITON_TEAM_URL, or team.url in the settings file"
    );
    if sharing.private || config.shadow {
        return Ok(None);
    }
    let Some(url) = team::url().transpose()? else { return Ok(None) };
    Ok(Some(team::start_replica(
        url, &context.env.data_dir, &context.project, sharing.share_history,
    )))
}

pub(super) fn run(context: &Context, words: &[OsString], mut flags: ProxyFlags) -> Result<()> {
    let (program, arguments) = words.split_first().context("name a command to run")?;
    let openai_path = urls::inherit_upstreams(&mut flags, |_| false)?;
    if flags.get(&settings::HOST).is_none() {
        // A variable or the file must not open this private proxy to other machines.
        flags.set(&settings::HOST, settings::HOST.default_text());
    }
    let config =
        resolve::config(&Instance { port: Some(0), name: None }, &flags, &context.env.data_dir)?;
    let log =
        if flags.verbose { Log::Printed(LogLevel::Detail) } else { Log::Held(Default::default()) };
    let (server, host, announcement) = start(context, &config, log, None)?;

    // Windows by itself finds only `.exe` files, and npm installs an agent as a `.cmd`.
    let mut command = Command::new(which::which(program).unwrap_or_else(|_| program.into()));
    command.args(arguments).envs(urls::base_urls(&announcement.address, &openai_path));
    // Otherwise the command would ask the network's proxy for this machine's port.
    if ["HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy", "HTTPS_PROXY", "https_proxy"]
        .into_iter()
        .any(|name| variable(name).is_some())
    {
        let others = variable("no_proxy").or_else(|| variable("NO_PROXY"));
        let exempt = Vec::from_iter(others.into_iter().chain([config.host])).join(",");
        command.envs(["NO_PROXY", "no_proxy"].map(|name| (name, &exempt)));
    }
    let status = server.run_beside(command);
    host.print_held();
    match status {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(Exit(code_of(status)).into()),
        Err(error) => {
            terminal::error(&format!("cannot run {}: {error}", program.display()));
            Err(Exit(if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 }).into())
        }
    }
}

/// The settings of a proxy with a fixed port.
pub(super) fn checked(
    context: &Context,
    instance: &Instance,
    flags: &ProxyFlags,
) -> Result<ProxyConfig> {
    ensure!(
        instance.name.is_none() || instance.port.is_some(),
        "a named instance needs a --port of its own"
    );
    let config = resolve::config(instance, flags, &context.env.data_dir)?;
    for upstream in [&config.anthropic, &config.openai] {
        ensure!(
            !urls::is_at(upstream, config.port),
            "the upstream {upstream} is this proxy itself"
        );
    }
    Ok(config)
}

fn start<'a>(
    context: &'a Context,
    config: &ProxyConfig,
    log: Log,
    replica: Option<Arc<Replica>>,
) -> Result<(ProxyServer, Arc<LedgerBackend>, RecordGuard<'a>)> {
    let host =
        Arc::new(LedgerBackend::new(context.env.clone(), context.project.clone(), log, replica));
    let server = ProxyServer::bind(config.clone(), host.clone())
        .with_context(|| format!("cannot listen on {}:{}", config.host, config.port))?;
    let address = urls::address(&config.host, server.address().port());
    // Without the record, other commands need `--port`. The proxy has warned of an unusable folder.
    _ = ProxyRecord::at(address.clone()).write(
        &context.env.data_dir,
        &config.name,
        RecordKind::Running,
    );
    Ok((server, host, RecordGuard { context, name: config.name.clone(), address }))
}

/// Takes the proxy's record away again, unless a newer proxy has replaced it.
struct RecordGuard<'a> {
    context: &'a Context,
    name: String,
    address: String,
}

impl Drop for RecordGuard<'_> {
    fn drop(&mut self) {
        let data_dir = &self.context.env.data_dir;
        if ProxyRecord::read(data_dir, &self.name, RecordKind::Running)
            .is_some_and(|record| record.address == self.address)
        {
            ProxyRecord::remove(data_dir, &self.name, RecordKind::Running);
        }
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
