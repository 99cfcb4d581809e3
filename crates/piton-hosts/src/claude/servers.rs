//! Piton's entry among Claude Code's MCP servers. Everything else in the file keeps its bytes.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::NO_HOME;
use super::settings::places;
use crate::host_file::{HostFile, Rewrite};
use crate::json_edit::JsonDocument;
use crate::mcp_entry::{self, NAME, SERVERS};
use crate::settings::SetupContext;

const BLANK: &str = "{\n  \"mcpServers\": {}\n}\n";

/// The lists of servers, by Claude Code's names for them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ServerScope {
    /// The repository's entry in `~/.claude.json`, which holds in all of its worktrees.
    Local,
    /// `.mcp.json`, which other agents read too.
    Project,
    User,
}

impl ServerScope {
    pub fn path(self, setup: &SetupContext<'_>) -> Result<PathBuf> {
        if self == Self::Project {
            return Ok(setup.worktree.join(".mcp.json"));
        }
        places::state_file(setup.env).context(NO_HOME)
    }
}

pub struct ServersFile {
    pub file: HostFile,
    pub scope: ServerScope,
    document: JsonDocument,
    /// The repository's key under `projects`.
    project: String,
}

impl ServersFile {
    pub fn load(setup: &SetupContext<'_>, scope: ServerScope) -> Result<Self> {
        let file = HostFile::load(&scope.path(setup)?, BLANK)?;
        let project = places::project_key(setup.worktree);
        Ok(Self { document: file.json()?, file, scope, project })
    }

    /// The object that holds the list.
    pub fn owner(&self) -> Value {
        mcp_entry::owner(&self.document, &keys_of(self.scope, &self.project))
    }

    /// The program that Piton's entry runs, if there is one.
    pub fn program(&self) -> Option<String> {
        self.owner()[SERVERS][NAME]["command"].as_str().map(str::to_owned)
    }

    pub fn register(&mut self, setup: &SetupContext<'_>) -> Result<()> {
        let program = setup.program()?;
        // A project's file may come to be shared with a team, which has the binary elsewhere.
        let is_shared = self.scope == ServerScope::Project && self.file.exists();
        let is_bare = is_shared
            && setup.is_program_on_path
            && self.program().is_none_or(|known| known == NAME);
        let command = if is_bare { NAME.into() } else { program.to_string_lossy() };
        let keys = keys_of(self.scope, &self.project);
        mcp_entry::register_in(&self.file, &mut self.document, &keys, &command)
    }

    /// Takes Piton's entry out, or leaves it as git has it. Returns true if it stays.
    pub fn unregister(&mut self, setup: &SetupContext<'_>) -> Result<bool> {
        let Some(program) = self.program() else { return Ok(false) };
        let tracked = (setup.tracked_text)(&self.file.path).unwrap_or_default();
        let shared = JsonDocument::parse(&tracked, false).ok();
        match shared.and_then(|it| mcp_entry::program(&it)) {
            Some(shared) if self.scope == ServerScope::Project => {
                if program != shared {
                    self.document.replace(&[SERVERS, NAME, "command"], &json!(shared))?;
                }
                Ok(true)
            }
            _ => {
                let keys = keys_of(self.scope, &self.project);
                mcp_entry::unregister_in(&mut self.document, &keys).map(|()| false)
            }
        }
    }

    /// The hooks work without the server, so the change is optional.
    pub fn rewrite(&self) -> Rewrite {
        let mut rewrite = self.file.rewrite(self.document.text());
        rewrite.is_blank |= self.document.value().is_ok_and(|value| value == json!({}));
        rewrite.optional()
    }
}

/// The keys of the object that holds a scope's list.
fn keys_of(scope: ServerScope, project: &str) -> Vec<&str> {
    if scope == ServerScope::Local { vec!["projects", project] } else { Vec::new() }
}
