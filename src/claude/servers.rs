//! Piton's entry among Claude Code's MCP servers. Everything else in the file keeps its bytes.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::json_edit::Document;
use crate::environment::{self, Environment};
use crate::project::Project;
use crate::text_file;

pub const NAME: &str = "piton";
pub const PROJECT_FILE: &str = ".mcp.json";
const SERVERS: &str = "mcpServers";
/// What a file that Piton creates starts as. One that is back to this is deleted again.
const BLANK: &str = "{\n  \"mcpServers\": {}\n}\n";

pub struct Servers {
    pub path: PathBuf,
    /// `None` if there is no file.
    original: Option<String>,
    document: Document,
}

impl Servers {
    pub fn load(project: &Project, env: &Environment, is_users: bool) -> Result<Self> {
        let path = match is_users {
            true => env
                .claude_state
                .clone()
                .context("there is no home folder; set HOME or CLAUDE_CONFIG_DIR")?,
            false => project.worktree.join(PROJECT_FILE),
        };
        let original = match fs::read_to_string(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            read => Some(read.with_context(|| format!("cannot read {}", path.display()))?),
        };
        let text = original
            .as_deref()
            .filter(|text| !text.trim_start_matches('\u{feff}').trim().is_empty());
        let document = Document::parse(text.unwrap_or(BLANK))
            .with_context(|| format!("{} is not valid JSON", path.display()))?;
        let value = document.value()?;
        ensure!(
            value.is_object() && value.get(SERVERS).is_none_or(Value::is_object),
            "{} has no object of servers",
            path.display()
        );
        Ok(Self { path, original, document })
    }

    pub fn exists(&self) -> bool {
        self.original.is_some()
    }

    /// Returns whether that changed anything.
    pub fn register(&mut self, program: &Path) -> Result<bool> {
        // A project's file may be shared with a team, which has the binary elsewhere.
        let is_shared = self.path.ends_with(PROJECT_FILE) && self.exists();
        let value = self.document.value()?;
        let known = value[SERVERS][NAME]["command"].as_str();
        let is_bare = is_shared
            && environment::is_on_path(program)
            && known.is_none_or(|known| known == NAME);
        let command = if is_bare { NAME.into() } else { program.to_string_lossy() };
        let server = json!({"command": command, "args": ["mcp"]});
        match (value.get(SERVERS), value[SERVERS].get(NAME)) {
            _ if known == Some(&command) => return Ok(false),
            (None, _) => self.document.append(&[], Some(SERVERS), &json!({NAME: server}))?,
            (Some(_), None) => self.document.append(&[SERVERS], Some(NAME), &server)?,
            (Some(_), Some(old)) => {
                ensure!(
                    known.is_some() && old["args"] == server["args"],
                    "{} has another server named {NAME}",
                    self.path.display()
                );
                self.document.replace(&[SERVERS, NAME, "command"], &server["command"])?;
            }
        }
        Ok(true)
    }

    /// Returns whether it was there.
    pub fn unregister(&mut self) -> Result<bool> {
        let value = self.document.value()?;
        if value[SERVERS][NAME]["args"] != json!(["mcp"]) {
            return Ok(false);
        }
        let is_alone = value[SERVERS].as_object().is_some_and(|servers| servers.len() == 1);
        let has_more = value.as_object().is_some_and(|fields| fields.len() > 1);
        self.document.remove(if is_alone && has_more { &[SERVERS] } else { &[SERVERS, NAME] })?;
        Ok(true)
    }

    pub fn save(&self) -> Result<()> {
        let saved = match self.document.text() {
            BLANK if !self.path.is_symlink() => fs::remove_file(&self.path),
            text => text_file::replace(&self.path, text.as_bytes()),
        };
        saved.with_context(|| format!("cannot write {}", self.path.display()))
    }
}
