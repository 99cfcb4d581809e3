//! opencode has no hooks for Piton, so it gets the proxy and the MCP server.

use anyhow::Result;

use super::{Context, Plan};
use crate::commands::proxy;
use crate::environment;
use crate::opencode::{self, Config};

pub(super) fn init(context: &Context, is_users: bool) -> Result<Plan> {
    let mut config = Config::load(&context.project, &context.env, is_users)?;
    config.register(&environment::own_path()?)?;
    let (address, settings) = proxy::expected(context)?;
    let mut advice = String::new();
    for (name, provider) in opencode::providers(&context.project, &context.env, is_users)? {
        let Some((flag, url)) = provider.upstream_setting().zip(provider.base_url) else {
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
    if !config.routed().is_empty() {
        advice += "opencode needs the proxy from now on: `piton enable` keeps it running.";
    }
    Ok(Plan { files: vec![config.rewrite()], advice })
}

pub(super) fn uninstall(context: &Context, is_users: bool) -> Result<Plan> {
    let mut config = Config::load(&context.project, &context.env, is_users)?;
    config.unwire()?;
    Ok(Plan { files: vec![config.rewrite()], advice: String::new() })
}
