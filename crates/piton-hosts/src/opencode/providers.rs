//! The model providers that opencode would use, and where their requests go without Piton.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::Value;

use super::config::{OpencodeConfig, REPLACED, files_in, folder};
use crate::UserEnvironment;
use crate::settings::{SettingsScope, SetupContext};

/// A provider that the settings name.
#[derive(Default)]
pub struct Provider {
    /// Where it goes without Piton, if the settings say.
    pub base_url: Option<String>,
    package: Option<String>,
}

/// The providers that the settings in force name or use; if none, the two that the proxy knows.
/// `proxy` is the proxy's address.
pub fn in_force(
    setup: &SetupContext<'_>,
    scope: SettingsScope,
    proxy: &str,
) -> Result<BTreeMap<String, Provider>> {
    let mut providers = BTreeMap::<String, Provider>::new();
    let (users, own) = (folder(setup, SettingsScope::User)?, folder(setup, scope)?);
    let paths = [users.join("config.json")].into_iter().chain(files_in(&users));
    let paths = paths.chain(setup.env.text("OPENCODE_CONFIG").map(PathBuf::from));
    for path in paths.chain(files_in(&own)).chain(files_in(&own.join(".opencode"))) {
        let settings = OpencodeConfig::load(&path)?.value();
        if let Some((name, _)) = settings["model"].as_str().and_then(|it| it.split_once('/')) {
            providers.entry(name.to_owned()).or_default();
        }
        for (name, entry) in settings["provider"].as_object().into_iter().flatten() {
            let text =
                |value: &Value| value.as_str().filter(|it| !it.is_empty()).map(str::to_owned);
            let (known, options) = (providers.entry(name.clone()).or_default(), &entry["options"]);
            known.base_url = text(options.get(REPLACED).unwrap_or(&options["baseURL"]))
                .map(|url| expanded(url, setup.env))
                .or(known.base_url.take());
            known.package = text(&entry["npm"]).or(known.package.take());
        }
    }
    if providers.is_empty() {
        providers
            .extend(["anthropic", "openai"].map(|name| (name.to_owned(), Provider::default())));
    }
    for (name, provider) in &mut providers {
        let usual = match name.as_str() {
            "anthropic" => "https://api.anthropic.com",
            "openai" => "https://api.openai.com",
            _ => continue,
        };
        let inherited = setup.env.text(&format!("{}_BASE_URL", name.to_uppercase()));
        let inherited = inherited.filter(|url| !url.contains(proxy));
        provider.base_url.get_or_insert(inherited.unwrap_or_else(|| format!("{usual}/v1")));
        provider.package.get_or_insert_with(|| format!("@ai-sdk/{name}"));
    }
    Ok(providers)
}

impl Provider {
    /// The proxy's setting that decides where its requests would go, if the proxy knows its API.
    pub fn upstream_setting(&self) -> Option<&'static str> {
        match self.package.as_deref().unwrap_or("@ai-sdk/openai-compatible") {
            "@ai-sdk/anthropic" => Some("anthropic-upstream"),
            "@ai-sdk/openai" | "@ai-sdk/openai-compatible" => Some("openai-upstream"),
            _ => None,
        }
    }
}

/// The value of a variable that stands for a whole URL, if it is set here.
fn expanded(url: String, env: &UserEnvironment) -> String {
    let name = url.strip_prefix("{env:").and_then(|rest| rest.strip_suffix('}'));
    name.and_then(|name| env.text(name)).unwrap_or(url)
}
