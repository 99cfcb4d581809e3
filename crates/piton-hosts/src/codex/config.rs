//! Piton's tables in Codex's `config.toml`. Comments and layout stay as they are.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use toml_edit::{Array, DocumentMut, Item, Table, TableLike, value};

use super::lines;
use super::trust::TrustRecord;
use crate::host_file::{HostFile, Rewrite, parse_toml};

const SERVER: [&str; 2] = ["mcp_servers", "piton"];
const PROVIDER: [&str; 2] = ["model_providers", "piton"];
const BLANK: &str = "# Made by piton init\n";
/// Codex gives an MCP server only the variables that are named.
const VARIABLES: [&str; 4] = ["PITON_HOME", "PITON_TEAM_URL", "XDG_CONFIG_HOME", "XDG_DATA_HOME"];

pub struct CodexConfig {
    pub file: HostFile,
    document: DocumentMut,
    /// The document as `toml_edit` printed it before any edit.
    unedited: String,
}

impl CodexConfig {
    pub fn load(path: &Path) -> Result<Self> {
        let file = HostFile::load(path, BLANK)?;
        let document = parse_toml(file.text()).map_err(|cause| file.refusal(&cause))?;
        Ok(Self { file, unedited: document.to_string(), document })
    }

    /// The program that Piton's MCP server runs, if it is registered.
    pub fn server(&self) -> Option<&str> {
        self.get(&SERVER)?.get("command")?.as_str()
    }

    pub fn register(&mut self, program: &Path) -> Result<()> {
        ensure!(
            self.get(&SERVER).is_none() || self.has_own_server(),
            self.file.refusal("has another MCP server named piton")
        );
        let (program, is_new) =
            (program.to_string_lossy().into_owned(), self.get(&SERVER).is_none());
        if self.server() != Some(&program) {
            self.table(&SERVER)?.insert("command", value(program));
        }
        if is_new {
            self.table(&SERVER)?.insert("args", value(Array::from_iter(["mcp"])));
            self.table(&SERVER)?.insert("env_vars", value(Array::from_iter(VARIABLES)));
        }
        Ok(())
    }

    /// Adds a provider that goes through the proxy. Choosing it is left to the user.
    pub fn add_provider(&mut self, address: &str) -> Result<()> {
        let (table, url) = (self.table(&PROVIDER)?, format!("http://{address}/v1"));
        for (key, text) in
            [("name", "Piton"), ("wire_api", "responses"), ("env_key", "OPENAI_API_KEY")]
        {
            table.entry(key).or_insert(value(text));
        }
        table.insert("base_url", value(url));
        Ok(())
    }

    /// The base URL of Piton's provider, if Codex uses it by default.
    pub fn chosen_proxy(&self) -> Option<&str> {
        self.get(&["model_provider"])?.as_str().filter(|&name| name == PROVIDER[1])?;
        self.get(&PROVIDER)?.get("base_url")?.as_str()
    }

    pub fn disables_hooks(&self) -> bool {
        let is_off = |name| self.get(&["features", name]).and_then(Item::as_bool) == Some(false);
        is_off("hooks") || is_off("codex_hooks")
    }

    /// True if Codex will run the hook.
    pub fn trusts(&self, record: &TrustRecord) -> bool {
        let state = |field| self.get(&["hooks", "state", &record.key, field]);
        state("trusted_hash").and_then(Item::as_str) == Some(&record.hash)
            && state("enabled").and_then(Item::as_bool) != Some(false)
    }

    pub fn trust(&mut self, record: &TrustRecord) -> Result<()> {
        if !self.trusts(record) {
            let state = self.table(&["hooks", "state", &record.key])?;
            state.insert("trusted_hash", value(&record.hash));
            state.remove("enabled");
        }
        Ok(())
    }

    /// Takes out the server, the provider and the trust in some hooks.
    pub fn unwire(&mut self, records: &[TrustRecord]) {
        let (has_server, is_chosen) = (self.has_own_server(), self.chosen_proxy().is_some());
        let is_own = self.get(&PROVIDER).and_then(|it| it.get("name")?.as_str()) == Some("Piton");
        let top = self.document.as_table_mut();
        if has_server {
            remove(top, &SERVER);
        }
        // Codex does not start with a provider that is chosen and missing.
        if is_own && !is_chosen {
            remove(top, &PROVIDER);
        }
        for record in records {
            remove(top, &["hooks", "state", &record.key]);
        }
    }

    pub fn rewrite(&self) -> Rewrite {
        let (original, printed) = (self.file.text(), self.document.to_string());
        if printed == self.unedited {
            return self.file.rewrite(original);
        }
        let text = lines::carry_over(original, &self.unedited, &printed);
        // A layout that the printer rearranges too much must not cost the file its meaning.
        let is_sound = parse_toml(&text)
            .is_ok_and(|reread| lines::content(&reread.to_string()) == lines::content(&printed));
        self.file.rewrite(if is_sound { &text } else { &printed })
    }

    fn has_own_server(&self) -> bool {
        let first = || self.get(&SERVER)?.get("args")?.get(0)?.as_str();
        first() == Some("mcp")
    }

    fn get(&self, path: &[&str]) -> Option<&Item> {
        path.iter().try_fold(self.document.as_item(), |item, key| item.get(key))
    }

    /// Finds or adds a table. Those above it get no header of their own.
    fn table(&mut self, path: &[&str]) -> Result<&mut dyn TableLike> {
        let refusal = self.file.refusal(&format!("has a {} that is not a table", path[0]));
        let top: &mut dyn TableLike = self.document.as_table_mut();
        let found = path.iter().try_fold(top, |table, key| {
            if !table.contains_key(key) {
                let mut new = Table::new();
                new.set_implicit(true);
                table.insert(key, Item::Table(new));
            }
            table.get_mut(key)?.as_table_like_mut()
        });
        found.context(refusal)
    }
}

/// A table that has no header of its own is not printed once it is empty.
fn remove(table: &mut dyn TableLike, path: &[&str]) {
    match path {
        [key] => _ = table.remove(key),
        [key, rest @ ..] => {
            if let Some(inner) = table.get_mut(key).and_then(Item::as_table_like_mut) {
                remove(inner, rest);
            }
        }
        [] => {}
    }
}
