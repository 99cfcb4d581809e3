//! Codex gets hooks, the MCP server and, on request, a provider that goes through the proxy.

use anyhow::Result;
use piton_hosts::codex::{self, Config, Seal};

use super::{Context, Plan};
use crate::cli::Init;
use crate::commands::proxy;
use crate::environment;

const UNTRUSTED: &str = "One step is left: Codex skips hooks in silence until you trust them.\n\
    Start `codex` and review them with /hooks, or run `piton init --agent codex --trust`.";
const READY: &str = "Start or resume a session: what you say in it now survives compaction.";
const PROVIDER: &str = "\nTo go through the proxy, keep it running (`piton enable`) and start \
    `codex -c model_provider=piton`.";

pub(super) fn init(context: &Context, init: &Init) -> Result<Plan> {
    let (mut hooks, mut config) =
        (codex::hooks(&context.setup())?, Config::load(&context.env.user)?);
    let program = environment::own_path()?;
    hooks.wire(&program)?;
    config.register(&program)?;
    if init.proxy {
        config.add_provider(&proxy::expected(context)?.0)?;
    }
    let seals = Seal::of_each(&hooks)?;
    if init.trust {
        seals.iter().try_for_each(|seal| config.trust(seal))?;
    }
    let next = if seals.iter().all(|seal| config.trusts(seal)) { READY } else { UNTRUSTED };
    Ok(Plan {
        files: vec![hooks.rewrite(), config.rewrite()],
        advice: format!("{next}{}", if init.proxy { PROVIDER } else { "" }),
        ..Plan::default()
    })
}

pub(super) fn uninstall(context: &Context) -> Result<Plan> {
    let (mut hooks, mut config) =
        (codex::hooks(&context.setup())?, Config::load(&context.env.user)?);
    config.unwire(&Seal::of_each(&hooks)?);
    hooks.unwire()?;
    let advice = config.chosen_proxy().map(|_| {
        "Codex still goes through the proxy. Take out `model_provider = \"piton\"`, and uninstall again."
    });
    Ok(Plan {
        files: vec![hooks.rewrite(), config.rewrite()],
        advice: advice.unwrap_or_default().into(),
        ..Plan::default()
    })
}
