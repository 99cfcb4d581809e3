//! Sends Codex through the proxy. It reads no base URL variable, so its settings are overridden.

use std::fs;
use std::path::Path;

use toml_edit::{DocumentMut, Item};

use super::Codex;
use super::settings::CONFIG;
use crate::Host;
use crate::host_file::parse_toml;
use crate::routing::{Invocation, Routing, Target};

pub const CAVEAT: &str = "Codex ignores the shell's base URL. Start it with `piton run -- codex`, \
    or see `piton init --agent codex --proxy`.";
const SYSTEM_CONFIG: &str = "/etc/codex/config.toml";
const BUILT_IN_URL: &str = "openai_base_url";
const USE_HOOKS: &str = "run `piton init --agent codex`, which keeps your rules without the proxy";

pub fn route(command: &Invocation<'_>) -> Result<Routing, String> {
    let home = Codex.user_dir(command.env).unwrap_or_default();
    let overrides = command.values(&["-c", "--config"]);
    let mut layers = Vec::from_iter(overrides.iter().rev().filter_map(|(_, it)| read_override(it)));
    let profile = command.values(&["-p", "--profile"]).pop();
    let files = [
        profile.map(|(_, name)| home.join(format!("{name}.{CONFIG}"))),
        (!command.has_option(&["--ignore-user-config"])).then(|| home.join(CONFIG)),
        Some(SYSTEM_CONFIG.into()),
    ];
    let texts = files.into_iter().flatten().filter_map(|path| fs::read_to_string(path).ok());
    layers.extend(texts.filter_map(|text| parse_toml(&text).ok()));
    let find = |path: &[&str]| {
        layers.iter().find_map(|layer| path.iter().try_fold(layer.as_item(), |it, key| it.get(key)))
    };
    let text = |path: &[&str]| find(path).and_then(Item::as_str).filter(|it| !it.is_empty());

    let unknown = || format!("Piton cannot route the provider that it is set to use; {USE_HOOKS}");
    let (key, url) = match text(&["model_provider"]).unwrap_or("openai") {
        _ if command.has_option(&["--oss", "--remote"]) => return Err(unknown()),
        "openai" if text(&[BUILT_IN_URL]).is_none() && !has_api_key(command, &home) => {
            return Err(format!(
                "Piton routes it with an API key, and not with a ChatGPT login; {USE_HOOKS}"
            ));
        }
        "openai" => (BUILT_IN_URL.to_owned(), text(&[BUILT_IN_URL])),
        // An override cannot name a key with a dot, and `aws` has requests signed.
        id if id.contains('.') || find(&["model_providers", id, "aws"]).is_some() => {
            return Err(unknown());
        }
        id => {
            let url = text(&["model_providers", id, "base_url"]).ok_or_else(unknown)?;
            (format!("model_providers.{id}.base_url"), Some(url))
        }
    };
    let url = toml_edit::Value::from((command.proxy_url)(Target::OpenAi(url))?);
    // The last override wins.
    let end = overrides.last().map_or(0, |(range, _)| range.end);
    let arguments = vec!["-c".into(), format!("{key}={url}")];
    Ok(Routing { arguments, replaced: end..end, ..Routing::default() })
}

/// A value that is not TOML is a string.
fn read_override(given: &str) -> Option<DocumentMut> {
    let (key, value) = given.split_once('=')?;
    let quoted = || format!("{key}={}", toml_edit::Value::from(value.trim()));
    parse_toml(given).or_else(|_| parse_toml(&quoted())).ok()
}

/// A ChatGPT login works only at an address that Codex finds for the account.
fn has_api_key(command: &Invocation<'_>, home: &Path) -> bool {
    let login = fs::read(home.join("auth.json")).unwrap_or_default();
    let login: serde_json::Value = serde_json::from_slice(&login).unwrap_or_default();
    let takes_variable = command.has_option(&["exec", "e"]);
    login["auth_mode"] == "apikey"
        || (login["OPENAI_API_KEY"].is_string() && login["tokens"].is_null())
        || (takes_variable && command.env.text("CODEX_API_KEY").is_some())
}
