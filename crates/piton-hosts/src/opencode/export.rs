//! Reads the file that `opencode export` prints: one JSON object with a session's `info` and its
//! `messages`.

use anyhow::{Result, anyhow};

use super::history::{self, Origin};
use crate::json_fields::JsonFields;

/// The command that makes such a file, for help and messages.
pub const COMMAND: &str = "opencode export";

/// The session in `document` as the lines of a transcript, or `None` if it is not an export.
pub fn transcript(document: &str) -> Result<Option<String>> {
    let root = match JsonFields::parse(document) {
        Ok(root) => root,
        Err(error) if starts_as_export(document) => {
            return Err(anyhow!("{error}; run `{COMMAND}` again, straight into a file"));
        }
        Err(_) => return Ok(None),
    };
    let info = root.object("info");
    let (Some(folder), Some(messages)) =
        (info.text("directory"), root.get::<Vec<JsonFields<'_>>>("messages"))
    else {
        return Ok(None);
    };
    // A tool that scrubs secrets can leave the same placeholder for the ids of many sessions.
    let id_in = |field| info.text(field).filter(|id| id.starts_with("ses_"));
    let created: i64 = info.object("time").get("created").unwrap_or_default();
    let id = id_in("id").unwrap_or_else(|| format!("ses_{created}"));
    let is_subagent = info.text("parentID").is_some();
    let origin = Origin {
        session: &id_in("parentID").unwrap_or_else(|| id.clone()),
        subagent: if is_subagent { &id } else { "" },
        folder: Some(folder.as_ref()),
    };
    Ok(Some(history::transcript(&origin, &messages)))
}

fn starts_as_export(document: &str) -> bool {
    const START: &str = r#"{"info":{"id":"ses_"#;
    document.chars().filter(|it| !it.is_whitespace()).take(START.len()).eq(START.chars())
}
