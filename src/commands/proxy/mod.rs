//! The proxy's commands.

mod enabled;
mod run;
mod serve;
mod service;
mod watch;

use anyhow::{Context as _, Result};
pub(super) use enabled::Enabled;
pub use run::Exit;

use super::Context;
use crate::cli::proxy::{Instance, ProxyCommand};
use crate::proxy::{ProxyRecord, RecordKind, resolve, urls};
use crate::settings;

pub(super) fn run(context: &Context, command: ProxyCommand) -> Result<()> {
    match command {
        ProxyCommand::Serve { instance, sharing, flags } => {
            serve::serve(context, &instance, &flags, &sharing)
        }
        ProxyCommand::Run { command, flags } => run::run(context, &command, flags),
        ProxyCommand::Enable { instance, profile, no_env, flags } => {
            service::enable(context, &instance, profile, no_env, flags)
        }
        ProxyCommand::Disable { name, profile } => {
            service::disable(context, &name.unwrap_or_default(), profile)
        }
        ProxyCommand::Restart(instance) => service::restart(context, &instance),
        ProxyCommand::Watch(instance) => {
            let address =
                locate(context, &instance)?.unwrap_or_else(|| local(settings::DEFAULT_PORT));
            watch::run(context, &address)
        }
    }
}

/// The address of the proxy that is meant, if there is any sign of one.
pub(super) fn locate(context: &Context, instance: &Instance) -> Result<Option<String>> {
    let record = |role| {
        ProxyRecord::read(&context.env.data_dir, instance.name.as_deref().unwrap_or_default(), role)
    };
    let recorded = record(RecordKind::Running)
        .or_else(|| record(RecordKind::Service))
        .map(|record| record.address);
    match (&instance.name, instance.port) {
        (_, Some(port)) => Ok(recorded
            .filter(|address| address.ends_with(&format!(":{port}")))
            .or(Some(local(port)))),
        (None, None) => Ok(resolve::port(instance)?.map(local).or(recorded)),
        (Some(name), None) => {
            recorded.map(Some).with_context(|| format!("no proxy is named {name}; give its --port"))
        }
    }
}

/// The address of the usual proxy: as it runs, or else as it would start.
pub(super) fn expected(context: &Context) -> Result<String> {
    Ok(locate(context, &Instance::default())?.unwrap_or_else(|| local(settings::DEFAULT_PORT)))
}

fn local(port: u16) -> String {
    urls::address("127.0.0.1", port)
}
