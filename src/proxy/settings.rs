//! Settles each setting: the flag, else `PITON_…`, else `CLIFF_…`, else the preset or the default.

use std::fmt::Display;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::ValueEnum;
use heck::ToKebabCase;
use piton_core::cut::{CutSettings, Strategy};
use piton_core::wire::UserTurns;
use piton_proxy::{ProxyConfig, Upstream};
use serde_json::{Map, Value, json};

use crate::cli::proxy::{self as cli, Instance, Preset, Tuning};
use crate::environment::{proxy_variable, text_from};

pub const DEFAULT_PORT: u16 = 8257;

pub fn resolve(instance: &Instance, tuning: &Tuning, data_dir: &Path) -> Result<ProxyConfig> {
    let mut cut = CutSettings::default();
    if let Some(Preset::Paper) = choice(tuning.preset, "PRESET")? {
        (cut.threshold, cut.thinking_max_chars) = (16_000, 300);
    }
    for (setting, flag, variable) in [
        (&mut cut.threshold, tuning.threshold, "THRESHOLD_TOKENS"),
        (&mut cut.keep_recent, tuning.keep_recent, "KEEP_RECENT"),
        (&mut cut.result_max_chars, tuning.result_max_chars, "RESULT_MAX_CHARS"),
        (&mut cut.thought_max_chars, tuning.thought_max_chars, "THOUGHT_MAX_CHARS"),
        (&mut cut.thinking_max_chars, tuning.thinking_max_chars, "THINKING_MAX_CHARS"),
        (&mut cut.cmd_max_chars, tuning.cmd_max_chars, "CMD_MAX_CHARS"),
        (&mut cut.human_max_chars, tuning.human_max_chars, "HUMAN_MAX_CHARS"),
    ] {
        *setting = value(flag, variable)?.unwrap_or(*setting);
    }
    ensure!(cut.threshold > 0, "the threshold must be above 0");
    cut.keep_thinking = !tuning.drop_thinking && switch("KEEP_THINKING")?.unwrap_or(true);
    let strategy = choice(tuning.strategy, "STRATEGY")?.unwrap_or(cli::Strategy::Digest);
    cut.strategy = match strategy {
        cli::Strategy::Digest => Strategy::Digest,
        cli::Strategy::Clear => Strategy::Clear,
    };
    let user_turns = choice(tuning.user_turns, "USER_TURNS")?.unwrap_or(cli::UserTurns::Auto);
    cut.user_turns = match user_turns {
        cli::UserTurns::Auto => UserTurns::Auto,
        cli::UserTurns::Person => UserTurns::Person,
        cli::UserTurns::Tool => UserTurns::Tool,
    };
    let debug_dir: Option<PathBuf> = value(tuning.debug_dir.clone(), "DEBUG_DIR")?;
    let mut config = ProxyConfig {
        name: instance.name.clone().unwrap_or_default(),
        host: value(tuning.host.clone(), "HOST")?
            .unwrap_or_else(|| Ipv4Addr::LOCALHOST.to_string()),
        port: port(instance)?.unwrap_or(DEFAULT_PORT),
        anthropic: upstream(&tuning.anthropic_upstream, "ANTHROPIC_UPSTREAM", Upstream::ANTHROPIC)?,
        openai: upstream(&tuning.openai_upstream, "OPENAI_UPSTREAM", Upstream::OPENAI)?,
        shadow: tuning.shadow || switch("SHADOW")?.unwrap_or(false),
        strict: tuning.strict || switch("STRICT")?.unwrap_or(false),
        debug_dir: debug_dir.map(std::path::absolute).transpose()?,
        store_max_entries: value(tuning.store_max_entries, "STORE_MAX_ENTRIES")?.unwrap_or(4096),
        store_max_bytes: value(tuning.store_max_bytes, "STORE_MAX_BYTES")?.unwrap_or(64 << 20),
        token: super::monitor::token(),
        data_dir: data_dir.to_owned(),
        shown: Map::new(),
        cut,
    };
    config.shown = by_flag(&config, name_of(&strategy), name_of(&user_turns), tuning.verbose);
    Ok(config)
}

pub fn port(instance: &Instance) -> Result<Option<u16>> {
    value(instance.port, "PORT")
}

/// Every setting under its flag's name. `enable` turns them back into flags.
fn by_flag(
    config: &ProxyConfig,
    strategy: String,
    user_turns: String,
    verbose: bool,
) -> Map<String, Value> {
    let cut = &config.cut;
    let settings = [
        ("host", json!(config.host)),
        ("anthropic-upstream", json!(config.anthropic.to_string())),
        ("openai-upstream", json!(config.openai.to_string())),
        ("threshold", json!(cut.threshold)),
        ("keep-recent", json!(cut.keep_recent)),
        ("strategy", json!(strategy)),
        ("user-turns", json!(user_turns)),
        ("result-max-chars", json!(cut.result_max_chars)),
        ("thought-max-chars", json!(cut.thought_max_chars)),
        ("thinking-max-chars", json!(cut.thinking_max_chars)),
        ("drop-thinking", json!(!cut.keep_thinking)),
        ("cmd-max-chars", json!(cut.cmd_max_chars)),
        ("human-max-chars", json!(cut.human_max_chars)),
        ("shadow", json!(config.shadow)),
        ("strict", json!(config.strict)),
        ("store-max-entries", json!(config.store_max_entries)),
        ("store-max-bytes", json!(config.store_max_bytes)),
        ("debug-dir", json!(config.debug_dir.as_deref().map(Path::to_string_lossy))),
        ("verbose", json!(verbose)),
    ];
    settings.into_iter().map(|(flag, value)| (flag.to_owned(), value)).collect()
}

/// Takes the base URLs that the user's programs have now as upstreams, where none is named.
/// `is_own` tells the proxy's own address. Returns the path that OpenAI's base URL must keep.
pub fn inherit_upstreams(
    tuning: &mut Tuning,
    is_own: impl Fn(&Upstream) -> bool,
) -> Result<String> {
    let existing = |flag: &Option<String>,
                    setting: &str,
                    variables: &[&str]|
     -> Result<Option<Upstream>> {
        let found = variables.iter().find_map(|&variable| Some((variable, text_from(variable)?)));
        let Some((variable, url)) =
            found.filter(|_| flag.is_none() && proxy_variable(setting).is_none())
        else {
            return Ok(None);
        };
        let upstream = url.parse().map_err(|fault| anyhow!("cannot use {variable}: {fault}"))?;
        Ok(Some(upstream).filter(|upstream| !is_own(upstream)))
    };
    if let Some(base) =
        existing(&tuning.anthropic_upstream, "ANTHROPIC_UPSTREAM", &["ANTHROPIC_BASE_URL"])?
    {
        tuning.anthropic_upstream = Some(base.url().to_string());
    }
    let Some(base) = existing(
        &tuning.openai_upstream,
        "OPENAI_UPSTREAM",
        &["OPENAI_BASE_URL", "OPENAI_API_BASE"],
    )?
    else {
        return Ok("/v1".into());
    };
    // Clients add `/chat/completions` to the base, which need not end in `/v1`.
    let (mut url, path) = (base.url().clone(), base.url().path().trim_end_matches('/'));
    let (prefix, kept) = path.strip_suffix("/v1").map_or((path, ""), |prefix| (prefix, "/v1"));
    url.set_path(prefix);
    tuning.openai_upstream = Some(url.to_string());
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

/// Whether an upstream is a port of this machine.
pub fn is_at(upstream: &Upstream, port: u16) -> bool {
    upstream.is_local() && upstream.url().port_or_known_default() == Some(port)
}

fn upstream(flag: &Option<String>, setting: &str, default: &str) -> Result<Upstream> {
    let flag = flag.clone().map(|url| (format!("--{}", setting.to_kebab_case()), url));
    let (origin, url) = flag.or_else(|| proxy_variable(setting)).unzip();
    let url = url.as_deref().unwrap_or(default).trim().parse();
    url.map_err(|fault| anyhow!("cannot use {}: {fault}", origin.unwrap_or_default()))
}

fn value<T: FromStr<Err: Display>>(flag: Option<T>, setting: &str) -> Result<Option<T>> {
    let Some((variable, text)) = proxy_variable(setting).filter(|_| flag.is_none()) else {
        return Ok(flag);
    };
    text.trim().parse().map(Some).map_err(|fault| anyhow!("cannot use {variable}={text}: {fault}"))
}

fn choice<T: ValueEnum>(flag: Option<T>, setting: &str) -> Result<Option<T>> {
    let Some((variable, text)) = proxy_variable(setting).filter(|_| flag.is_none()) else {
        return Ok(flag);
    };
    let names = || Vec::from_iter(T::value_variants().iter().map(name_of)).join(", ");
    T::from_str(text.trim(), true)
        .ok()
        .map(Some)
        .with_context(|| format!("{variable} must be one of {}", names()))
}

fn switch(setting: &str) -> Result<Option<bool>> {
    let Some((variable, text)) = proxy_variable(setting) else { return Ok(None) };
    match text.trim().to_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Ok(Some(true)),
        "0" | "false" | "no" | "off" => Ok(Some(false)),
        _ => bail!("{variable} must be 1, true, yes or on, or 0, false, no or off"),
    }
}

fn name_of(choice: &impl ValueEnum) -> String {
    choice.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}
