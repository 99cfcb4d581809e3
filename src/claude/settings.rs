//! Piton's entries in a Claude Code settings file.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::event::WIRED;
use super::json_edit::Document;
use super::servers;
use crate::environment::Environment;
use crate::project::Project;
use crate::text_file;

/// Seconds after which the host gives up on a hook and goes on.
const TIMEOUT: u32 = 10;
const APPROVED: &str = "enabledMcpjsonServers";

/// What a file that Piton creates starts as. One that is back to this is deleted again.
const BLANK: &str =
    "{\n  \"$schema\": \"https://json.schemastore.org/claude-code-settings.json\"\n}\n";

/// The settings that are not shared with the team, as the hooks name a path on this machine.
pub const LOCAL: &str = ".claude/settings.local.json";

/// A project's settings files; Piton writes to the first.
pub fn project_files(project: &Project) -> Vec<PathBuf> {
    vec![project.worktree.join(LOCAL), project.worktree.join(".claude/settings.json")]
}

pub fn user_file(env: &Environment) -> Result<PathBuf> {
    Ok(env
        .claude_dir
        .as_ref()
        .context("there is no home folder; set HOME or CLAUDE_CONFIG_DIR")?
        .join("settings.json"))
}

pub struct Settings {
    pub path: PathBuf,
    /// `None` if there is no file.
    original: Option<String>,
    document: Document,
}

/// One of Piton's hooks.
pub struct Entry {
    pub event: String,
    /// The binary that it runs.
    pub program: PathBuf,
    group: String,
    index: String,
}

impl Settings {
    pub fn load(path: &Path) -> Result<Self> {
        let original = match fs::read_to_string(path) {
            Ok(text) => Some(text),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => bail!("cannot read {} ({error}); it was left as it is", path.display()),
        };
        let text = original
            .as_deref()
            .filter(|text| !text.trim_start_matches('\u{feff}').trim().is_empty());
        let document = match Document::parse(text.unwrap_or(BLANK)) {
            Ok(document) => document,
            Err(error) => bail!(
                "{} is not valid JSON ({error}); it was left as it is, so fix it and try again",
                path.display()
            ),
        };
        let value = document.value()?;
        let is_well_formed = value.is_object()
            && value.get("hooks").is_none_or(|hooks| {
                hooks.is_object()
                    && WIRED.iter().all(|event| hooks.get(event).is_none_or(Value::is_array))
            });
        ensure!(
            is_well_formed,
            "{} is not an object whose \"hooks\" maps events to lists; it was left as it is, so fix it and try again",
            path.display()
        );
        Ok(Self { path: path.to_owned(), original, document })
    }

    pub fn exists(&self) -> bool {
        self.original.is_some()
    }

    pub fn text(&self) -> &str {
        self.document.text()
    }

    pub fn is_changed(&self) -> bool {
        self.original.as_deref() != Some(self.text())
    }

    pub fn disables_hooks(&self) -> bool {
        self.document.value().is_ok_and(|settings| settings["disableAllHooks"] == true)
    }

    /// Piton's hooks, in the order written.
    pub fn entries(&self) -> Result<Vec<Entry>> {
        let settings = self.document.value()?;
        let mut entries = Vec::new();
        for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
            for (group, hooks) in elements(groups) {
                for (index, hook) in elements(&hooks["hooks"]) {
                    if let Some(program) = hook["command"].as_str().and_then(piton_run_by) {
                        entries.push(Entry {
                            event: event.clone(),
                            program,
                            group: group.clone(),
                            index,
                        });
                    }
                }
            }
        }
        Ok(entries)
    }

    /// Makes every event that Piton needs run `program`.
    pub fn wire(&mut self, program: &Path) -> Result<()> {
        let quoted = program.to_str().and_then(|program| shlex::try_quote(program).ok());
        let command = format!(
            "{} hook",
            quoted.context("Piton's own path is not valid text; install it elsewhere")?
        );
        let entries = self.entries()?;
        for entry in entries.iter().filter(|entry| entry.program != program) {
            self.document.replace(
                &["hooks", &entry.event, &entry.group, "hooks", &entry.index, "command"],
                &json!(command),
            )?;
        }
        let group = json!({"hooks": [{"type": "command", "command": command, "timeout": TIMEOUT}]});
        for event in
            WIRED.into_iter().filter(|event| entries.iter().all(|entry| entry.event != *event))
        {
            match self.document.value()?.get("hooks").map(|hooks| hooks.get(event)) {
                None => self.document.append(&[], Some("hooks"), &json!({event: [group]}))?,
                Some(None) => self.document.append(&["hooks"], Some(event), &json!([group]))?,
                Some(Some(_)) => self.document.append(&["hooks", event], None, &group)?,
            }
        }
        Ok(())
    }

    /// Spares the user the question whether the project's MCP server may run.
    pub fn approve_server(&mut self) -> Result<()> {
        match self.document.value()?.get(APPROVED).map(Value::as_array) {
            None => self.document.append(&[], Some(APPROVED), &json!([servers::NAME])),
            Some(Some(names)) if !names.contains(&json!(servers::NAME)) => {
                self.document.append(&[APPROVED], None, &json!(servers::NAME))
            }
            Some(_) => Ok(()),
        }
    }

    /// Removes Piton's hooks, and the containers that held nothing else. Returns whether there were any.
    pub fn unwire(&mut self) -> Result<bool> {
        let settings = self.document.value()?;
        let approved = Vec::from_iter(elements(&settings[APPROVED]));
        if let Some((index, _)) = approved.iter().find(|(_, name)| *name == servers::NAME) {
            self.document.remove(&[APPROVED, index][..approved.len().min(2)])?;
        }
        let entries = self.entries()?;
        for entry in entries.iter().rev() {
            let path = ["hooks", &entry.event, &entry.group, "hooks", &entry.index];
            let settings = self.document.value()?;
            let is_alone = |container: &Value| {
                container.as_array().map(Vec::len).or(container.as_object().map(|map| map.len()))
                    == Some(1)
            };
            let (events, groups) = (&settings["hooks"], &settings["hooks"][&entry.event]);
            let depth = match (
                is_alone(&groups[entry.group.parse::<usize>()?]["hooks"]),
                is_alone(groups),
                is_alone(events),
            ) {
                (false, _, _) => 5,
                (true, false, _) => 3,
                (true, true, false) => 2,
                (true, true, true) => 1,
            };
            self.document.remove(&path[..depth])?;
        }
        Ok(!entries.is_empty())
    }

    /// Replaces the file in one step, so that a crash leaves the old one or the new one.
    pub fn save(&self) -> Result<()> {
        self.write()
            .with_context(|| format!("cannot write {}; it was left as it is", self.path.display()))
    }

    fn write(&self) -> io::Result<()> {
        if self.text() != BLANK || self.path.is_symlink() {
            return text_file::replace(&self.path, self.text().as_bytes());
        }
        fs::remove_file(&self.path)?;
        // Fails, as it should, unless the folder is empty.
        _ = self.path.parent().map(fs::remove_dir);
        Ok(())
    }
}

fn elements(list: &Value) -> impl Iterator<Item = (String, &Value)> {
    list.as_array()
        .into_iter()
        .flatten()
        .enumerate()
        .map(|(index, element)| (index.to_string(), element))
}

/// The program in a command that is `piton hook` and nothing else.
fn piton_run_by(command: &str) -> Option<PathBuf> {
    let [program, argument] = <[String; 2]>::try_from(shlex::split(command)?).ok()?;
    let program = PathBuf::from(program);
    let name = program.file_stem()?;
    let is_piton =
        name == "piton" || crate::environment::own_path().is_ok_and(|own| own == program);
    (argument == "hook" && is_piton).then_some(program)
}
