//! Piton's entries in opencode's settings: the MCP server, and providers that go through the proxy.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::host_file::{HostFile, Rewrite};
use crate::json_edit::Document;
use crate::{SetupContext, UserEnvironment};

/// The empty fragment tells Piton's file from the one that opencode creates.
const BLANK: &str = "{\n  \"$schema\": \"https://opencode.ai/config.json#\"\n}\n";
/// In the order that opencode reads them.
const NAMES: [&str; 2] = ["opencode.json", "opencode.jsonc"];
/// Marks a provider that Piton has rerouted. It holds the base URL that the file had, or nothing.
const REPLACED: &str = "pitonReplaced";

pub struct Config {
    pub file: HostFile,
    document: Document,
}

/// A provider that the settings name.
#[derive(Default)]
pub struct Provider {
    /// Where it goes without Piton, if the settings say.
    pub base_url: Option<String>,
    package: Option<String>,
}

impl Config {
    /// The user's settings, or a project's.
    pub fn load(setup: &SetupContext<'_>, is_users: bool) -> Result<Self> {
        let [plain, commented] = Self::both(setup, is_users)?;
        Ok(if commented.file.exists() { commented } else { plain })
    }

    /// Both files that can hold them.
    pub fn both(setup: &SetupContext<'_>, is_users: bool) -> Result<[Self; 2]> {
        let folder = folder(setup, is_users)?;
        let [plain, commented] = NAMES.map(|name| Self::at(&folder.join(name)));
        Ok([plain?, commented?])
    }

    fn at(path: &Path) -> Result<Self> {
        let file = HostFile::load(path, BLANK)?;
        Ok(Self { document: file.json(true)?, file })
    }

    fn value(&self) -> Value {
        self.document.value().unwrap_or_default()
    }

    /// The program that Piton's MCP server runs, if it is registered.
    pub fn server(&self) -> Option<String> {
        let command = self.value()["mcp"]["piton"]["command"].clone();
        command[0].as_str().filter(|_| command[1] == "mcp").map(str::to_owned)
    }

    pub fn register(&mut self, program: &Path) -> Result<()> {
        let (program, known) = (program.to_string_lossy().into_owned(), self.server());
        match known {
            Some(known) if known == program => Ok(()),
            Some(_) => self.document.replace(&["mcp", "piton", "command", "0"], &json!(program)),
            None => {
                let is_free = self.value()["mcp"]["piton"].is_null();
                ensure!(is_free, self.file.refusal("has another MCP server named piton"));
                let server = json!({"type": "local", "command": [program, "mcp"]});
                self.document.set(&["mcp", "piton"], &server)
            }
        }
    }

    /// The providers that go through the proxy, each with its base URL.
    pub fn routed(&self) -> Vec<(String, String)> {
        let settings = self.value();
        let providers = settings["provider"].as_object().into_iter().flatten();
        let routed = providers.filter_map(|(name, provider)| {
            provider["options"].get(REPLACED)?;
            Some((name.clone(), provider["options"]["baseURL"].as_str()?.to_owned()))
        });
        routed.collect()
    }

    pub fn route(&mut self, provider: &str, url: &str) -> Result<()> {
        let options = self.value()["provider"][provider]["options"].clone();
        self.document.set(&["provider", provider, "options", "baseURL"], &json!(url))?;
        if options.get(REPLACED).is_none() {
            let replaced = json!(options["baseURL"].as_str().unwrap_or_default());
            self.document.set(&["provider", provider, "options", REPLACED], &replaced)?;
        }
        Ok(())
    }

    pub fn unwire(&mut self) -> Result<()> {
        for (provider, _) in self.routed().iter().rev() {
            let replaced = self.value()["provider"][provider]["options"][REPLACED].clone();
            self.document.remove(&["provider", provider, "options", REPLACED])?;
            let url = ["provider", provider, "options", "baseURL"];
            if replaced == "" {
                self.document.unset(&url)?;
            } else {
                self.document.replace(&url, &replaced)?;
            }
        }
        self.server().map_or(Ok(()), |_| self.document.unset(&["mcp", "piton"]))
    }

    pub fn rewrite(&self) -> Rewrite {
        self.file.rewrite(self.document.text())
    }
}

/// The providers that the settings in force name or use; if none, the two that the proxy knows.
/// `proxy` is its address.
pub fn providers(
    setup: &SetupContext<'_>,
    is_users: bool,
    proxy: &str,
) -> Result<BTreeMap<String, Provider>> {
    let mut providers = BTreeMap::<String, Provider>::new();
    let (users, own) = (folder(setup, true)?, folder(setup, is_users)?);
    let within = |folder: &Path| NAMES.map(|name| folder.join(name));
    let paths = [users.join("config.json")].into_iter().chain(within(&users));
    let paths = paths.chain(setup.env.text("OPENCODE_CONFIG").map(PathBuf::from));
    for path in paths.chain(within(&own)).chain(within(&own.join(".opencode"))) {
        let settings = Config::at(&path)?.value();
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

/// The files that Piton may write to.
pub fn files(setup: &SetupContext<'_>, is_users: bool) -> Result<Vec<PathBuf>> {
    let folder = folder(setup, is_users)?;
    Ok(NAMES.map(|name| folder.join(name)).into())
}

fn folder(setup: &SetupContext<'_>, is_users: bool) -> Result<PathBuf> {
    if !is_users {
        return Ok(setup.worktree.to_owned());
    }
    Ok(setup.env.config_dir.as_ref().context("there is no home folder; set HOME")?.join("opencode"))
}
