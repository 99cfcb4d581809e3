//! Piton's entry under `mcpServers`, the key by which most hosts list their MCP servers.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::host_file::HostFile;
use crate::json_edit::JsonDocument;

pub const NAME: &str = "piton";
pub const SERVERS: &str = "mcpServers";

/// The program that Piton's entry runs, if there is one.
pub fn program(document: &JsonDocument) -> Option<String> {
    document.value().ok()?[SERVERS][NAME]["command"].as_str().map(str::to_owned)
}

/// Adds the entry to `document`, which was read from `file`, or points it at `command`.
pub fn register(file: &HostFile, document: &mut JsonDocument, command: &str) -> Result<()> {
    let value = document.value()?;
    ensure!(
        value.get(SERVERS).is_none_or(Value::is_object),
        file.refusal("has no object of servers")
    );
    let known = value[SERVERS][NAME]["command"].as_str();
    let server = json!({"command": command, "args": ["mcp"]});
    match value[SERVERS].get(NAME) {
        _ if known == Some(command) => Ok(()),
        None => document.set(&[SERVERS, NAME], &server),
        Some(old) => {
            ensure!(
                known.is_some() && old["args"] == server["args"],
                "{} has another server named {NAME}",
                file.path.display()
            );
            document.replace(&[SERVERS, NAME, "command"], &server["command"])
        }
    }
}

pub fn unregister(document: &mut JsonDocument) -> Result<()> {
    let value = document.value()?;
    if value[SERVERS][NAME]["args"] != json!(["mcp"]) {
        return Ok(());
    }
    let is_alone = value[SERVERS].as_object().is_some_and(|servers| servers.len() == 1);
    let has_more = value.as_object().is_some_and(|fields| fields.len() > 1);
    document.remove(if is_alone && has_more { &[SERVERS] } else { &[SERVERS, NAME] })
}
