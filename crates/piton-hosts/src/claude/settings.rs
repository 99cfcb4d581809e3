//! Piton's hooks in a Claude Code settings file. Codex's `hooks.json` has the same form.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::event::WIRED;
use super::servers;
use crate::host_file::{HostFile, Rewrite};
use crate::json_edit::Document;
use crate::{SetupContext, UserEnvironment};

/// Seconds after which the host gives up on a hook and goes on.
const TIMEOUT: u32 = 10;
pub const APPROVED: &str = "enabledMcpjsonServers";

const BLANK: &str =
    "{\n  \"$schema\": \"https://json.schemastore.org/claude-code-settings.json\"\n}\n";

/// The settings that are not shared with the team, as the hooks name a path on this machine.
const LOCAL: &str = ".claude/settings.local.json";

/// A project's settings files; Piton writes to the first.
pub fn project_files(worktree: &Path) -> Vec<PathBuf> {
    vec![worktree.join(LOCAL), worktree.join(".claude/settings.json")]
}

pub fn user_file(env: &UserEnvironment) -> Result<PathBuf> {
    Ok(super::user_dir(env)
        .context("there is no home folder; set HOME or CLAUDE_CONFIG_DIR")?
        .join("settings.json"))
}

pub struct Settings {
    pub file: HostFile,
    /// The events that Piton needs from this host.
    pub events: &'static [&'static str],
    document: Document,
    /// A hook that runs this binary is Piton's, whatever the binary is called.
    own_program: Option<PathBuf>,
}

/// One of Piton's hooks.
pub struct Entry {
    pub event: String,
    /// The binary that it runs.
    pub program: PathBuf,
    /// What its group is limited to, if anything.
    pub matcher: Option<String>,
    /// Its place among the event's groups, and in its group.
    pub group: String,
    pub index: String,
}

impl Settings {
    pub fn load(path: &Path, setup: &SetupContext<'_>) -> Result<Self> {
        Self::of(HostFile::load(path, BLANK)?, &WIRED, setup)
    }

    pub fn of(
        file: HostFile,
        events: &'static [&'static str],
        setup: &SetupContext<'_>,
    ) -> Result<Self> {
        let document = file.json(false)?;
        let is_well_formed = document.value()?.get("hooks").is_none_or(|hooks| {
            hooks.is_object()
                && events.iter().all(|event| hooks.get(event).is_none_or(Value::is_array))
        });
        ensure!(is_well_formed, file.refusal("has \"hooks\" that do not map events to lists"));
        Ok(Self { file, events, document, own_program: setup.program.clone() })
    }

    pub fn value(&self) -> Value {
        self.document.value().unwrap_or_default()
    }

    pub fn rewrite(&self) -> Rewrite {
        self.file.rewrite(self.document.text())
    }

    /// Whether it turns on Piton's plugin, which brings the hooks and the MCP server.
    pub fn enables_plugin(&self) -> bool {
        let settings = self.value();
        let mut plugins = settings["enabledPlugins"].as_object().into_iter().flatten();
        plugins.any(|(name, is_on)| name.starts_with("piton@") && *is_on == true)
    }

    pub fn disables_hooks(&self) -> bool {
        self.value()["disableAllHooks"] == true
    }

    /// Piton's hooks, in the order written.
    pub fn entries(&self) -> Result<Vec<Entry>> {
        let settings = self.document.value()?;
        let mut entries = Vec::new();
        for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
            for (group, hooks) in elements(groups) {
                let matcher = hooks["matcher"].as_str().filter(|it| !["", "*", ".*"].contains(it));
                for (index, hook) in elements(&hooks["hooks"]) {
                    if let Some(program) = hook["command"]
                        .as_str()
                        .and_then(|command| piton_run_by(command, self.own_program.as_deref()))
                    {
                        entries.push(Entry {
                            event: event.clone(),
                            program,
                            matcher: matcher.map(str::to_owned),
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
        let is_missing = |event: &&&str| entries.iter().all(|entry| entry.event != **event);
        for &event in self.events.iter().filter(is_missing) {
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

    /// Removes Piton's hooks, and the containers that held nothing else.
    pub fn unwire(&mut self) -> Result<()> {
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
fn piton_run_by(command: &str, own_program: Option<&Path>) -> Option<PathBuf> {
    let [program, argument] = <[String; 2]>::try_from(shlex::split(command)?).ok()?;
    let program = PathBuf::from(program);
    let name = program.file_stem()?;
    let is_piton = name == "piton" || own_program == Some(&program);
    (argument == "hook" && is_piton).then_some(program)
}
