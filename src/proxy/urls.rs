//! The base URLs by which programs reach a model API, with and without the proxy.

use std::net::{Ipv4Addr, SocketAddr};

use anyhow::{Result, anyhow};
use piton_proxy::Upstream;

use crate::cli::proxy::ProxyFlags;
use crate::environment::variable;
use crate::settings::{ANTHROPIC_UPSTREAM, OPENAI_UPSTREAM};

/// Takes the base URLs that the user's programs have now as upstreams, where none is named.
/// `is_own` tells the proxy's own address. Returns the path that OpenAI's base URL must keep.
pub fn inherit_upstreams(
    flags: &mut ProxyFlags,
    is_own: impl Fn(&Upstream) -> bool,
) -> Result<String> {
    let current = |names: &[&str]| -> Result<Option<Upstream>> {
        let Some((name, url)) = names.iter().find_map(|&name| Some((name, variable(name)?))) else {
            return Ok(None);
        };
        let upstream = url.parse().map_err(|error| anyhow!("cannot use {name}: {error}"))?;
        Ok(if is_own(&upstream) { None } else { Some(upstream) })
    };
    if !flags.is_given(&ANTHROPIC_UPSTREAM)
        && let Some(base) = current(&["ANTHROPIC_BASE_URL"])?
    {
        flags.set(&ANTHROPIC_UPSTREAM, base.url().as_str());
    }
    if flags.is_given(&OPENAI_UPSTREAM) {
        return Ok("/v1".into());
    }
    let Some(base) = current(&["OPENAI_BASE_URL", "OPENAI_API_BASE"])? else {
        return Ok("/v1".into());
    };
    // Clients add `/chat/completions` to the base, which need not end in `/v1`.
    let (mut url, path) = (base.url().clone(), base.url().path().trim_end_matches('/'));
    let (prefix, kept) = path.strip_suffix("/v1").map_or((path, ""), |prefix| (prefix, "/v1"));
    url.set_path(prefix);
    flags.set(&OPENAI_UPSTREAM, url.as_str());
    Ok(kept.into())
}

/// The variables that point a program at the proxy.
pub fn base_urls(address: &str, openai_path: &str) -> [(&'static str, String); 3] {
    let (base, openai) = (format!("http://{address}"), format!("http://{address}{openai_path}"));
    [("ANTHROPIC_BASE_URL", base), ("OPENAI_BASE_URL", openai.clone()), ("OPENAI_API_BASE", openai)]
}

/// How to reach, from this machine, a proxy that listens on `host`.
pub fn address(host: &str, port: u16) -> String {
    match host.trim_matches(['[', ']']).parse::<std::net::IpAddr>() {
        Ok(ip) if ip.is_unspecified() => format!("{}:{port}", Ipv4Addr::LOCALHOST),
        Ok(ip) => SocketAddr::new(ip, port).to_string(),
        Err(_) => format!("{host}:{port}"),
    }
}

/// True if an upstream is a port of this machine.
pub fn is_at(upstream: &Upstream, port: u16) -> bool {
    upstream.is_local() && upstream.url().port_or_known_default() == Some(port)
}
