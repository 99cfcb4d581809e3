//! Piton's entry among Claude Code's MCP servers. Everything else in the file keeps its bytes.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{NO_HOME, USER_DIR_VARIABLE};
use crate::host_file::{HostFile, Rewrite};
use crate::json_edit::JsonDocument;
use crate::mcp_entry::{self, NAME, SERVERS};
use crate::settings::{SettingsScope, SetupContext};

const PROJECT_FILE: &str = ".mcp.json";
const BLANK: &str = "{\n  \"mcpServers\": {}\n}\n";

pub struct ServersFile {
    pub file: HostFile,
    document: JsonDocument,
}

impl ServersFile {
    pub fn load(setup: &SetupContext<'_>, scope: SettingsScope) -> Result<Self> {
        let path = match scope {
            SettingsScope::Project => setup.worktree.join(PROJECT_FILE),
            SettingsScope::User => {
                let folder = setup.env.folder(USER_DIR_VARIABLE).or(setup.env.home.clone());
                folder.context(NO_HOME)?.join(".claude.json")
            }
        };
        let file = HostFile::load(&path, BLANK)?;
        let document = file.json()?;
        ensure!(
            document.value()?.get(SERVERS).is_none_or(Value::is_object),
            file.refusal("has no object of servers")
        );
        Ok(Self { file, document })
    }

    pub fn value(&self) -> Value {
        self.document.value().unwrap_or_default()
    }

    /// The program that Piton's entry runs, if there is one.
    pub fn program(&self) -> Option<String> {
        mcp_entry::program(&self.document)
    }

    pub fn register(&mut self, setup: &SetupContext<'_>) -> Result<()> {
        let program = setup.program()?;
        // A project's file may be shared with a team, which has the binary elsewhere.
        let is_shared = self.file.path.ends_with(PROJECT_FILE) && self.file.exists();
        let is_bare = is_shared
            && setup.is_program_on_path
            && self.program().is_none_or(|known| known == NAME);
        let command = if is_bare { NAME.into() } else { program.to_string_lossy() };
        mcp_entry::register(&self.file, &mut self.document, &command)
    }

    /// Leaves Piton's entry as `shared`, another version of the file, has it. Returns false, and
    /// does nothing, unless both have one.
    pub fn revert_to(&mut self, shared: &str) -> Result<bool> {
        let shared =
            JsonDocument::parse(shared, false).and_then(|it| it.value()).unwrap_or_default();
        let (Some(program), Some(shared)) =
            (self.program(), shared[SERVERS][NAME]["command"].as_str())
        else {
            return Ok(false);
        };
        if program != shared {
            self.document.replace(&[SERVERS, NAME, "command"], &json!(shared))?;
        }
        Ok(true)
    }

    pub fn unregister(&mut self) -> Result<()> {
        mcp_entry::unregister(&mut self.document)
    }

    pub fn rewrite(&self) -> Rewrite {
        self.file.rewrite(self.document.text())
    }
}
