//! `piton enable`, `disable` and `restart`.

use std::net::TcpListener;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail, ensure};
use piton_hosts::routing;
use piton_proxy::monitor::is_up;
use piton_proxy::{ProxyConfig, Upstream};
use piton_service::profile::{self, ProfileEdit};
use piton_service::{Launch, Service};
use piton_session::project;
use serde_json::{Value, json};

use super::enabled::disable_command;
use super::{Enabled, serve};
use crate::cli::proxy::{Instance, ProxyFlags};
use crate::commands::Context;
use crate::environment::{self, variable};
use crate::proxy::{ProxyRecord, RecordKind, resolve, urls};
use crate::settings::{self, ANTHROPIC_UPSTREAM, OPENAI_UPSTREAM};
use crate::terminal;

const START_TIMEOUT: Duration = Duration::from_secs(10);
/// A service gets none of the shell's variables, and needs these to reach its upstream.
const PASSED_ON: [&str; 8] = [
    "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "NO_PROXY", "no_proxy",
    "SSL_CERT_FILE", "SSL_CERT_DIR",
];

pub(super) fn enable(
    context: &Context,
    instance: &Instance,
    profile: Option<PathBuf>,
    no_env: bool,
    mut flags: ProxyFlags,
) -> Result<()> {
    let (name, data_dir) = (instance.name.as_deref().unwrap_or_default(), &context.env.data_dir);
    let service = Service::named(name, &context.env.user)?;
    let old = ProxyRecord::read(data_dir, name, RecordKind::Service).unwrap_or_default();
    let sets_variables = name.is_empty() && !no_env;
    let mut record = if sets_variables {
        take_over_variables(instance, &mut flags, &old)?
    } else {
        ProxyRecord::default()
    };
    let config = serve::checked(context, instance, &flags)?;
    ensure!(config.port != 0, "a service needs a fixed --port");
    record.address = urls::address(&config.host, config.port);
    if record.address != old.address {
        TcpListener::bind(&record.address).with_context(|| {
            format!("cannot listen on {}; choose another --port", record.address)
        })?;
    }
    let mut edits = Vec::new();
    if sets_variables {
        let path = std::path::absolute(
            profile
                .or(old.profile.clone())
                .map_or_else(|| profile::of_shell(&context.env.user), Ok)?,
        )?;
        edits.push(ProfileEdit::new(
            &path,
            &urls::base_urls(&record.address, record.openai_path.as_deref().unwrap_or("/v1")),
        )?);
        record.profile = Some(path);
    }
    // An earlier block would point at a port that nothing has.
    if let Some(stale) =
        old.profile.as_ref().filter(|&stale| Some(stale) != record.profile.as_ref())
    {
        edits.push(ProfileEdit::new(stale, &[])?);
    }

    let working = service.definition().filter(|_| !old.address.is_empty() && is_up(&old.address));
    service.install(&launch(&config)?)?;
    if !comes_up(&record.address) {
        let failure = format!(
            "the proxy does not answer on {}, so your shell's profile was left as it is; see {}",
            record.address,
            service.log_hint()
        );
        if let Some(definition) = working {
            service.define(&definition).context(failure.clone())?;
            bail!("{failure}. The earlier service is back");
        }
        if old.address.is_empty() {
            // So that `status` and `uninstall` find it.
            ProxyRecord::at(record.address).write(data_dir, name, RecordKind::Service)?;
        }
        service.stop().context(failure.clone())?;
        let (command, file) = (disable_command(name), service.file.display());
        bail!("{failure}. The service is stopped, and `{command}` removes {file}");
    }
    record.write(data_dir, name, RecordKind::Service)?;
    for edit in &edits {
        edit.save()?;
    }
    let (next, caveats) = match &record.profile {
        Some(path) => (
            format!("New shells use it, through {}.", path.display()),
            routing::caveats(&context.env.user),
        ),
        None => ("Set it as your agent's base URL.".into(), Vec::new()),
    };
    let text = format!(
        "The proxy runs on http://{} as {}.\n{next}",
        record.address,
        service.file.display()
    );
    report(
        context,
        &caveats.iter().fold(text, |text, caveat| format!("{text}\n\n{caveat}")),
        &json!({
            "address": record.address, "service": service.file, "profile": record.profile,
            "caveats": caveats,
        }),
    )
}

/// The profile is about to replace the user's base URLs, so they become the upstreams.
fn take_over_variables(
    instance: &Instance,
    flags: &mut ProxyFlags,
    old: &ProxyRecord,
) -> Result<ProxyRecord> {
    let port = resolve::port(instance)?.unwrap_or(settings::DEFAULT_PORT);
    let is_own = |upstream: &Upstream| {
        urls::is_at(upstream, port) || upstream.url().authority() == old.address
    };
    let inherits_anthropic = !flags.is_given(&ANTHROPIC_UPSTREAM);
    let inherits_openai = !flags.is_given(&OPENAI_UPSTREAM);
    let path = urls::inherit_upstreams(flags, is_own)?;
    let inherited = |setting| flags.get(setting).map(|url| url.to_string_lossy().into_owned());
    let mut record = ProxyRecord::default();
    if inherits_anthropic {
        record.anthropic_upstream =
            inherited(&ANTHROPIC_UPSTREAM).or(old.anthropic_upstream.clone());
    }
    if inherits_openai {
        (record.openai_upstream, record.openai_path) = match inherited(&OPENAI_UPSTREAM) {
            Some(upstream) => (Some(upstream), Some(path)),
            None => (old.openai_upstream.clone(), old.openai_path.clone()),
        };
    }
    if let Some(url) = &record.anthropic_upstream {
        flags.set(&ANTHROPIC_UPSTREAM, url);
    }
    if let Some(url) = &record.openai_upstream {
        flags.set(&OPENAI_UPSTREAM, url);
    }
    Ok(record)
}

fn launch(config: &ProxyConfig) -> Result<Launch> {
    for url in [config.anthropic.url(), config.openai.url()] {
        let is_plain =
            url.username().is_empty() && url.password().is_none() && url.query().is_none();
        ensure!(
            is_plain,
            "an upstream has a login or a query, which Piton does not store; use `piton serve`"
        );
    }
    let mut command = vec![
        project::text_of(&environment::own_path()?),
        "serve".into(),
        "--port".into(),
        config.port.to_string(),
        "--private".into(),
    ];
    if !config.name.is_empty() {
        command.push(format!("--name={}", config.name));
    }
    for (flag, value) in &config.shown {
        match value {
            Value::Null | Value::Bool(false) => {}
            Value::Bool(true) => command.push(format!("--{flag}")),
            Value::String(text) => command.extend([format!("--{flag}"), text.clone()]),
            number => command.extend([format!("--{flag}"), number.to_string()]),
        }
    }
    let mut variables = vec![("PITON_HOME", project::text_of(&config.data_dir))];
    for (name, value) in PASSED_ON.into_iter().filter_map(|name| Some((name, variable(name)?))) {
        if value.contains('@') {
            terminal::warn(&format!("{name} has a login, so the service does not get it"));
        } else {
            variables.push((name, value));
        }
    }
    Ok(Launch { command, variables })
}

pub(super) fn disable(context: &Context, name: &str, profile: Option<PathBuf>) -> Result<()> {
    let enabled = Enabled::find(context, name, profile)?;
    enabled.remove(context)?;
    let service = enabled.service.as_ref().map(|service| &service.file);
    report(
        context,
        &enabled.summary(),
        &json!({"service": service, "profile": enabled.profiles.last()}),
    )
}

pub(super) fn restart(context: &Context, instance: &Instance) -> Result<()> {
    let service = Service::named(instance.name.as_deref().unwrap_or_default(), &context.env.user)?;
    ensure!(service.is_installed(), "there is no such service; `piton enable` installs one");
    service.restart()?;
    let address = super::locate(context, instance)?;
    if let Some(address) = &address {
        ensure!(
            comes_up(address),
            "the proxy does not answer on {address}; see {}",
            service.log_hint()
        );
    }
    report(
        context,
        "The proxy has restarted.",
        &json!({"address": address, "service": service.file}),
    )
}

/// Waits for a proxy that has just been started.
fn comes_up(address: &str) -> bool {
    let deadline = Instant::now() + START_TIMEOUT;
    while !is_up(address) {
        if Instant::now() > deadline {
            return false;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    true
}

fn report(context: &Context, text: &str, json: &Value) -> Result<()> {
    Ok(if context.json { terminal::print_json([json]) } else { terminal::print(text) }?)
}
