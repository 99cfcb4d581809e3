//! One of opencode's settings files, and Piton's entries in it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::Opencode;
use crate::Host;
use crate::host_file::{HostFile, Rewrite};
use crate::json_edit::JsonDocument;
use crate::settings::{SettingsScope, SetupContext};

/// The empty fragment tells Piton's file from the one that opencode creates.
const BLANK: &str = "{\n  \"$schema\": \"https://opencode.ai/config.json#\"\n}\n";
/// Marks a provider that Piton has rerouted. It holds the base URL that the file had, or nothing.
pub const REPLACED: &str = "pitonReplaced";

pub struct OpencodeConfig {
    pub file: HostFile,
    document: JsonDocument,
}

impl OpencodeConfig {
    /// Loads both files that can hold the settings of a scope.
    pub fn load_both(setup: &SetupContext<'_>, scope: SettingsScope) -> Result<[Self; 2]> {
        let [plain, commented] = files_in(&folder(setup, scope)?);
        Ok([Self::load(&plain)?, Self::load(&commented)?])
    }

    pub fn load(path: &Path) -> Result<Self> {
        let file = HostFile::load(path, BLANK)?;
        Ok(Self { document: file.jsonc()?, file })
    }

    pub fn value(&self) -> Value {
        self.document.value().unwrap_or_default()
    }

    /// The program that Piton's MCP server runs, if it is registered.
    pub fn server(&self) -> Option<String> {
        let command = self.value()["mcp"]["piton"]["command"].clone();
        if command[1] == "mcp" { command[0].as_str().map(str::to_owned) } else { None }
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
        if self.server().is_some() {
            self.document.unset(&["mcp", "piton"])?;
        }
        Ok(())
    }

    pub fn rewrite(&self) -> Rewrite {
        self.file.rewrite(self.document.text())
    }
}

/// The settings files that a folder may have, in the order that opencode reads them.
pub fn files_in(folder: &Path) -> [PathBuf; 2] {
    ["opencode.json", "opencode.jsonc"].map(|name| folder.join(name))
}

pub fn folder(setup: &SetupContext<'_>, scope: SettingsScope) -> Result<PathBuf> {
    match scope {
        SettingsScope::Project => Ok(setup.worktree.to_owned()),
        SettingsScope::User => {
            Opencode.user_dir(setup.env).context("there is no home folder; set HOME")
        }
    }
}
