//! Piton's hooks in Cursor's `hooks.json`, where each event has a plain list of commands.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::PROFILE;
use crate::hook_options::HookOptions;
use crate::hooks_file::{HookCommand, OnFailure, System, elements};
use crate::host_file::{HostFile, Rewrite};
use crate::json_edit::JsonDocument;

/// The events that Piton needs, each with the tools that it is limited to.
pub const EVENTS: [(&str, Option<&str>); 7] = [
    ("sessionStart", None),
    ("beforeSubmitPrompt", None),
    ("preToolUse", None),
    ("postToolUse", None),
    ("postToolUseFailure", Some("Shell")),
    ("preCompact", None),
    ("stop", None),
];
const TIMEOUT_SECONDS: u32 = 10;
const BLANK: &str = "{\n  \"version\": 1\n}\n";

pub struct CursorHooks {
    pub file: HostFile,
    document: JsonDocument,
    /// A hook that runs this binary is Piton's, whatever the binary is called.
    own_program: Option<PathBuf>,
}

/// One of Piton's hooks.
pub struct CursorHook {
    pub event: String,
    /// Its position among the event's hooks.
    index: String,
    pub line: String,
    pub command: HookCommand,
    /// True if it is set to block what it gives no answer to.
    pub fails_closed: bool,
}

impl CursorHooks {
    pub fn load(path: &Path, own_program: Option<&Path>) -> Result<Self> {
        let file = HostFile::load(path, BLANK)?;
        let document = file.jsonc()?;
        let has_lists = |hooks: &Value| {
            hooks.as_object().is_some_and(|events| events.values().all(Value::is_array))
        };
        ensure!(
            document.value()?.get("hooks").is_none_or(has_lists),
            file.refusal("has \"hooks\" that do not map events to lists")
        );
        Ok(Self { file, document, own_program: own_program.map(Path::to_owned) })
    }

    pub fn rewrite(&self) -> Rewrite {
        self.file.rewrite(self.document.text())
    }

    /// Cursor needs a `version`, which a file that was started by hand may lack.
    pub fn has_version(&self) -> bool {
        self.document.value().is_ok_and(|settings| settings["version"].is_number())
    }

    /// Piton's hooks, in the order written.
    pub fn entries(&self) -> Vec<CursorHook> {
        let settings = self.document.value().unwrap_or_default();
        let mut entries = Vec::new();
        for (event, hooks) in settings["hooks"].as_object().into_iter().flatten() {
            for (index, hook) in elements(hooks) {
                let line = hook["command"].as_str().unwrap_or_default().to_owned();
                let own_program = self.own_program.as_deref();
                if let Some(command) = HookCommand::parse(&line, System::CURRENT, own_program) {
                    let (event, fails_closed) = (event.clone(), hook["failClosed"] == true);
                    entries.push(CursorHook { event, index, line, command, fails_closed });
                }
            }
        }
        entries
    }

    /// Makes every event that Piton needs run `program`.
    pub fn wire(&mut self, program: &Path) -> Result<()> {
        let options = HookOptions { agent: Some(PROFILE.id.into()), ..HookOptions::default() };
        let command = HookCommand { program: program.into(), options };
        // Cursor goes on after any exit code but 2, with which Piton's hook never ends.
        let line = json!(command.spell(System::CURRENT, OnFailure::Fail)?);
        let entries = self.entries();
        for CursorHook { event, index, .. } in entries.iter().filter(|it| line != it.line) {
            self.document.replace(&["hooks", event, index, "command"], &line)?;
        }
        for (event, matcher) in EVENTS {
            if entries.iter().any(|entry| entry.event == event) {
                continue;
            }
            let mut hook = json!({"command": line, "timeout": TIMEOUT_SECONDS});
            if let Some(matcher) = matcher {
                hook["matcher"] = matcher.into();
            }
            if self.document.value()?["hooks"][event].is_array() {
                self.document.append(&["hooks", event], None, &hook)?;
            } else {
                self.document.set(&["hooks", event], &json!([hook]))?;
            }
        }
        Ok(())
    }

    /// Removes Piton's hooks, and the containers that held nothing else.
    pub fn unwire(&mut self) -> Result<()> {
        for CursorHook { event, index, .. } in self.entries().iter().rev() {
            self.document.unset(&["hooks", event, index])?;
        }
        Ok(())
    }
}
