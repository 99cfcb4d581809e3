//! opencode has no hooks for Piton, so it gets the proxy and the MCP server.

use anyhow::Result;
use piton_hosts::opencode::{self, Config};

use super::{Context, Plan};
use crate::commands::proxy;
use crate::environment;

pub(super) fn init(context: &Context, is_users: bool) -> Result<Plan> {
    let mut config = Config::load(&context.setup(), is_users)?;
    config.register(&environment::own_path()?)?;
    let (address, settings) = proxy::expected(context)?;
    let mut advice = String::new();
    for (name, provider) in opencode::providers(&context.setup(), is_users, &address)? {
        let url = provider.base_url.as_ref().filter(|url| !url.contains('{'));
        let Some((flag, url)) = provider.upstream_setting().zip(url) else {
            advice += &format!("The proxy does not know the API or the address of {name}.\n");
            continue;
        };
        // A key must go only where it went before.
        let upstream = settings[flag].as_str().unwrap_or_default().trim_end_matches('/');
        match url.strip_prefix(upstream).filter(|path| path.is_empty() || path.starts_with('/')) {
            Some(path) => {
                config.route(&name, &format!("http://{address}{path}"))?;
                advice += &format!("Requests to {name} now go through the proxy on {address}.\n");
            }
            None => {
                let url = url.trim_end_matches('/').trim_end_matches("/v1");
                advice += &format!(
                    "For {name}, run `piton enable --{flag} {url}` and then this command again.\n"
                );
            }
        }
    }
    advice += match config.routed().is_empty() {
        true => "No rule is kept yet, as no provider goes through the proxy.",
        false => "opencode needs the proxy from now on: `piton enable` keeps it running.",
    };
    if config.file.exists() && !is_users && config.rewrite().is_changed {
        advice += "\nThe change is for this machine: keep it out of your commits, or use --user.";
    }
    Ok(Plan { files: vec![config.rewrite()], advice, ..Plan::default() })
}

pub(super) fn uninstall(context: &Context, is_users: bool) -> Result<Plan> {
    let mut configs = Config::both(&context.setup(), is_users)?;
    configs.iter_mut().try_for_each(Config::unwire)?;
    Ok(Plan { files: configs.iter().map(Config::rewrite).collect(), ..Plan::default() })
}
