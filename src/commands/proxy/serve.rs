//! `piton serve`, and starting a proxy for any command.

use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use piton_proxy::{LogLevel, ProxyConfig, ProxyServer};
use piton_team::Replica;

use crate::cli::proxy::{Instance, ProxyFlags, SharingArgs};
use crate::commands::Context;
use crate::proxy::{LedgerBackend, Log, ProxyRecord, RecordKind, resolve, urls};
use crate::{team, terminal};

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
    let threshold = if config.is_threshold_set {
        format!("of {} tokens", config.cut.threshold)
    } else {
        "that suits each model".into()
    };
    terminal::note(&format!(
        "listening on http://{}, with a threshold {threshold}; upstreams are {} and {}",
        server.address(),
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

pub(super) fn start<'a>(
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
pub(super) struct RecordGuard<'a> {
    context: &'a Context,
    name: String,
    pub address: String,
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
