//! Undoes what earlier releases put in opencode's settings: the MCP server, and providers that go
//! through the proxy.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::Opencode;
use crate::Host;
use crate::diagnostics::Severity;
use crate::host_file::{HostFile, Rewrite, has_trace_of_piton};
use crate::inspection::Inspection;
use crate::settings::SetupContext;

/// What they started a new file with. The empty fragment tells it from the one that opencode creates.
const BLANK: &str = "{\n  \"$schema\": \"https://opencode.ai/config.json#\"\n}\n";
/// Marks a rerouted provider. It holds the base URL that the file had, or nothing.
const REPLACED: &str = "pitonReplaced";

/// The project's settings files and the user's.
pub fn files(setup: &SetupContext<'_>) -> Vec<PathBuf> {
    let folders = [setup.worktree.to_owned()].into_iter().chain(Opencode.user_dir(setup.env));
    folders.flat_map(|it| ["opencode.json", "opencode.jsonc"].map(|name| it.join(name))).collect()
}

/// The file without the wiring, or `None` if it has none.
pub fn undo(path: &Path) -> Result<Option<Rewrite>> {
    if !has_trace_of_piton(path) {
        return Ok(None);
    }
    let file = HostFile::load(path, BLANK)?;
    let mut document = file.jsonc()?;
    let settings = document.value()?;
    for (provider, options) in rerouted(&settings).into_iter().rev() {
        document.remove(&["provider", provider, "options", REPLACED])?;
        let url = ["provider", provider, "options", "baseURL"];
        if options[REPLACED] == "" {
            document.unset(&url)?;
        } else {
            document.replace(&url, &options[REPLACED])?;
        }
    }
    if settings["mcp"]["piton"]["command"][1] == "mcp" {
        document.unset(&["mcp", "piton"])?;
    }
    Ok(Some(file.rewrite(document.text())).filter(|rewrite| rewrite.is_changed))
}

pub fn inspect(inspection: &mut Inspection<'_>, path: &Path, init_command: &str) {
    if !has_trace_of_piton(path) {
        return;
    }
    let settings = match HostFile::load(path, BLANK).and_then(|file| Ok(file.jsonc()?.value()?)) {
        Ok(settings) => settings,
        Err(error) => return inspection.diagnostics.error("settings", Severity::Warning, &error),
    };
    let (file, providers) = (inspection.display(path), rerouted(&settings));
    let init_again = format!("run `{init_command}` again");
    if let Some(program) = settings["mcp"]["piton"]["command"][0].as_str() {
        inspection.check_program(&file, Path::new(program), init_command);
        inspection.add_file(&file);
    }
    if !providers.is_empty() {
        let text = format!("{file} sends opencode through the proxy, which its plugin replaces");
        inspection.diagnostics.warning("settings", text, init_again);
    }
    let urls = providers.iter().filter_map(|(_, options)| options["baseURL"].as_str());
    inspection.installation.proxies.extend(urls.map(str::to_owned));
}

/// The name and the options of each provider that goes through the proxy.
fn rerouted(settings: &Value) -> Vec<(&str, &Value)> {
    let providers = settings["provider"].as_object().into_iter().flatten();
    let options = providers.map(|(name, provider)| (name.as_str(), &provider["options"]));
    options.filter(|(_, it)| it.get(REPLACED).is_some() && it["baseURL"].is_string()).collect()
}
