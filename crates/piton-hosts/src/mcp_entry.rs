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

/// The object that has the list of servers, given its keys from the top of the document.
pub fn owner(document: &JsonDocument, keys: &[&str]) -> Value {
    let top = document.value().unwrap_or_default();
    keys.iter().fold(&top, |object, key| &object[key]).clone()
}

/// Adds the entry to `document`, which was read from `file`, or points it at `command`.
pub fn register(file: &HostFile, document: &mut JsonDocument, command: &str) -> Result<()> {
    register_in(file, document, &[], command)
}

/// Like [`register`], for a list in the object at `keys`.
pub fn register_in(
    file: &HostFile,
    document: &mut JsonDocument,
    keys: &[&str],
    command: &str,
) -> Result<()> {
    let (value, entry) = (owner(document, keys), [keys, &[SERVERS, NAME]].concat());
    ensure!(
        value.get(SERVERS).is_none_or(Value::is_object),
        file.refusal("has no object of servers")
    );
    let known = value[SERVERS][NAME]["command"].as_str();
    let server = json!({"command": command, "args": ["mcp"]});
    match value[SERVERS].get(NAME) {
        _ if known == Some(command) => Ok(()),
        None => document.set(&entry, &server),
        Some(old) => {
            ensure!(
                known.is_some() && old["args"] == server["args"],
                "{} has another server named {NAME}",
                file.path.display()
            );
            document.replace(&[&entry[..], &["command"]].concat(), &server["command"])
        }
    }
}

pub fn unregister(document: &mut JsonDocument) -> Result<()> {
    unregister_in(document, &[])
}

/// Like [`unregister`], for a list in the object at `keys`.
pub fn unregister_in(document: &mut JsonDocument, keys: &[&str]) -> Result<()> {
    let (value, entry) = (owner(document, keys), [keys, &[SERVERS, NAME]].concat());
    if value[SERVERS][NAME]["args"] != json!(["mcp"]) {
        return Ok(());
    }
    let has_more = value.as_object().is_some_and(|fields| fields.len() > 1);
    // An empty list stays in a file that has nothing else, and in an object that the host keeps.
    let keeps_list = if keys.is_empty() { !has_more } else { has_more };
    if keeps_list { document.remove(&entry) } else { document.unset(&entry) }
}
