//! Piton's hooks in a settings file of Claude Code's form, which several hosts have adopted.

mod command;
mod inspect;
mod shell;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
pub use command::{HookCommand, OnFailure, without_ending};
use serde_json::{Value, json};
pub use shell::{Shell, System};

use crate::hook_options::HookOptions;
use crate::host_file::{HostFile, Rewrite};
use crate::json_edit::JsonDocument;
use crate::settings::BriefWiring;
use crate::{BriefRoom, Host};

/// Codex's limit on a hook's context, in tokens. 0 lifts it.
pub const CONTEXT_LIMIT: &str = "additionalContextLimit";

/// How one host spells its hooks.
pub struct HooksFormat {
    pub events: &'static [NeededEvent],
    /// The events that send a whole brief. The first is the one that does so in a new session.
    pub brief_events: &'static [&'static str],
    /// After this long, in the host's unit, it gives up on a hook and goes on.
    pub timeout: u32,
    /// True if the host cuts a hook's context unless the hook has [`CONTEXT_LIMIT`].
    pub has_context_limit: bool,
    /// True if the file may have comments and trailing commas.
    pub allows_comments: bool,
    /// The shell that runs a hook on Linux and macOS.
    pub unix_shell: Shell,
    pub windows_shell: Shell,
    /// Set if a hook that fails can stop a call, in the host or in another that reads its file. Every
    /// command then exits with 0 whatever happens, and this event's tells the user of a failure.
    pub tells_failure_at: Option<&'static str>,
}

impl HooksFormat {
    pub const USUAL: Self = Self {
        events: &[],
        brief_events: &["SessionStart", "SubagentStart"],
        timeout: 10,
        has_context_limit: false,
        allows_comments: false,
        unix_shell: Shell::Bash,
        windows_shell: Shell::PowerShell,
        tells_failure_at: None,
    };
}

/// An event that Piton needs from a host.
pub struct NeededEvent {
    name: &'static str,
    /// The tools that it is needed for, as the host's regular expression. `None` means all.
    matcher: Option<&'static str>,
    /// False if rules are kept and enforced without it.
    is_vital: bool,
}

impl NeededEvent {
    pub const fn vital(name: &'static str) -> Self {
        Self { name, matcher: None, is_vital: true }
    }

    pub const fn useful(name: &'static str, matcher: Option<&'static str>) -> Self {
        Self { name, matcher, is_vital: false }
    }
}

pub struct HooksFile {
    pub file: HostFile,
    pub document: JsonDocument,
    host: &'static dyn Host,
    format: &'static HooksFormat,
    /// A hook that runs this binary is Piton's, whatever the binary is called.
    own_program: Option<PathBuf>,
    system: System,
}

/// One of Piton's hooks.
pub struct HookEntry {
    pub event: String,
    pub command: HookCommand,
    /// What its group is limited to, if anything.
    pub matcher: Option<String>,
    /// The position of its group among the event's groups.
    pub group: String,
    /// Its position in that group.
    pub index: String,
}

impl HooksFile {
    pub fn parse(
        file: HostFile,
        host: &'static dyn Host,
        format: &'static HooksFormat,
        own_program: Option<&Path>,
    ) -> Result<Self> {
        let document = if format.allows_comments { file.jsonc()? } else { file.json()? };
        let is_well_formed = document.value()?.get("hooks").is_none_or(|hooks| {
            hooks.is_object()
                && format
                    .events
                    .iter()
                    .all(|event| hooks.get(event.name).is_none_or(Value::is_array))
        });
        ensure!(is_well_formed, file.refusal("has \"hooks\" that do not map events to lists"));
        let own_program = own_program.map(Path::to_owned);
        Ok(Self { file, document, host, format, own_program, system: System::CURRENT })
    }

    pub fn value(&self) -> Value {
        self.document.value().unwrap_or_default()
    }

    pub fn rewrite(&self) -> Rewrite {
        self.file.rewrite(self.document.text())
    }

    /// Piton's hooks, in the order written.
    pub fn entries(&self) -> Vec<HookEntry> {
        let settings = self.value();
        let mut entries = Vec::new();
        for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
            for (group, hooks) in elements(groups) {
                let matcher = hooks["matcher"].as_str().filter(|it| !["", "*", ".*"].contains(it));
                for (index, hook) in elements(&hooks["hooks"]) {
                    let (system, own_program) =
                        (self.shell_of(hook).syntax(), self.own_program.as_deref());
                    if let Some(command) = HookCommand::of_hook(hook, system, own_program) {
                        let (event, group) = (event.clone(), group.clone());
                        let matcher = matcher.map(str::to_owned);
                        entries.push(HookEntry { event, command, matcher, group, index });
                    }
                }
            }
        }
        entries
    }

    /// Makes every event that Piton needs run `program`, with the hooks that a brief needs for `room`.
    pub fn wire(&mut self, program: &Path, room: BriefRoom) -> Result<()> {
        let (settings, entries) = (self.value(), self.entries());
        for group in entries.chunk_by(HookEntry::shares_group_with) {
            let wanted = self.options_for(&group[0].event, room);
            let hooks = ["hooks", &group[0].event, &group[0].group, "hooks"];
            // Backwards, so that removing a hook moves none that is still to come.
            for (place, entry) in group.iter().enumerate().rev() {
                let hook = [&hooks[..], &[&entry.index]].concat();
                if place >= wanted.len() && entry.command.options.part.is_some() {
                    self.document.remove(&hook)?;
                    continue;
                }
                let (old, options) =
                    (entry.hook_in(&settings), &wanted[place.min(wanted.len() - 1)]);
                let new = self.hook_like(old, &entry.event, program, options)?;
                for (key, value) in new.as_object().into_iter().flatten() {
                    if old[key] != *value {
                        self.document.set(&[&hook[..], &[key]].concat(), value)?;
                    }
                }
                if old.get("args").is_some() {
                    self.document.remove(&[&hook[..], &["args"]].concat())?;
                }
            }
            // A copy of the first hook has the timeout that the user may have given it.
            for options in wanted.iter().skip(group.len()) {
                let hook =
                    self.hook_like(group[0].hook_in(&settings), &group[0].event, program, options)?;
                self.document.append(&hooks, None, &hook)?;
            }
        }

        let blank = json!({"type": "command", "command": "", "timeout": self.format.timeout});
        for &NeededEvent { name: event, matcher, .. } in self.format.events {
            if entries.iter().any(|entry| entry.event == event) {
                continue;
            }
            let wanted = self.options_for(event, room);
            let hooks =
                wanted.iter().map(|options| self.hook_like(&blank, event, program, options));
            let hooks = hooks.collect::<Result<Vec<Value>>>()?;
            let group = match matcher {
                Some(matcher) => json!({"matcher": matcher, "hooks": hooks}),
                None => json!({"hooks": hooks}),
            };
            match self.document.value()?.get("hooks").map(|hooks| hooks.get(event)) {
                None => self.document.append(&[], Some("hooks"), &json!({event: [group]}))?,
                Some(None) => self.document.append(&["hooks"], Some(event), &json!([group]))?,
                Some(Some(_)) => self.document.append(&["hooks", event], None, &group)?,
            }
        }
        Ok(())
    }

    /// A copy of `model` that runs `program`. It has no `args`, which some hosts would leave out.
    fn hook_like(
        &self,
        model: &Value,
        event: &str,
        program: &Path,
        options: &HookOptions,
    ) -> Result<Value> {
        let on_failure = match self.format.tells_failure_at {
            None => OnFailure::Fail,
            Some(telling) if telling == event => OnFailure::Tell,
            Some(_) => OnFailure::GoOn,
        };
        let command = HookCommand { program: program.into(), options: options.clone() };
        let line = command.spell(self.shell_of(model).syntax(), on_failure)?;
        let mut hook = model.as_object().cloned().unwrap_or_default();
        hook.shift_remove("args");
        // The hosts that use cmd escape a line's quotes in a way that it does not read.
        if self.shell_of(model) == Shell::Cmd && line.contains(['"', '\'']) {
            hook.insert("shell".into(), "powershell".into());
        }
        hook.insert("command".into(), line.into());
        if options.is_unlimited && self.format.has_context_limit {
            hook.insert(CONTEXT_LIMIT.into(), 0.into());
        }
        Ok(hook.into())
    }

    fn shell_of(&self, hook: &Value) -> Shell {
        match (hook["shell"].as_str(), self.system) {
            (Some("powershell"), _) => Shell::PowerShell,
            (_, System::Unix) => self.format.unix_shell,
            (Some("bash"), System::Windows) => Shell::GitBash,
            (_, System::Windows) => self.format.windows_shell,
        }
    }

    /// The options of each hook that an event is to have.
    fn options_for(&self, event: &str, room: BriefRoom) -> Vec<HookOptions> {
        let room =
            if self.format.brief_events.contains(&event) { room } else { BriefRoom::OneReply };
        HookOptions::of_each(room, self.host)
    }

    /// The options of the first hook that starts a session.
    pub fn start_options(&self) -> Option<HookOptions> {
        let entry =
            self.entries().into_iter().find(|entry| entry.event == self.format.brief_events[0])?;
        Some(entry.command.options)
    }

    pub fn brief_wiring(&self, init_command: &'static str) -> Option<BriefWiring> {
        let room = self.start_options()?.room();
        Some(BriefWiring { file: self.file.path.clone(), room, init_command })
    }

    /// Removes Piton's hooks, and the containers that held nothing else.
    pub fn unwire(&mut self) -> Result<()> {
        let has_one_child = |container: &Value| match container {
            Value::Array(elements) => elements.len() == 1,
            Value::Object(members) => members.len() == 1,
            _ => false,
        };
        for entry in self.entries().iter().rev() {
            let settings = self.document.value()?;
            let groups = &settings["hooks"][&entry.event];
            let path: &[&str] = if !has_one_child(&entry.group_in(&settings)["hooks"]) {
                &["hooks", &entry.event, &entry.group, "hooks", &entry.index]
            } else if !has_one_child(groups) {
                &["hooks", &entry.event, &entry.group]
            } else if !has_one_child(&settings["hooks"]) {
                &["hooks", &entry.event]
            } else {
                &["hooks"]
            };
            self.document.remove(path)?;
        }
        Ok(())
    }
}

impl HookEntry {
    fn shares_group_with(&self, other: &Self) -> bool {
        self.event == other.event && self.group == other.group
    }

    /// Its group, in the settings that it was read from.
    pub fn group_in<'a>(&self, settings: &'a Value) -> &'a Value {
        &settings["hooks"][&self.event][self.group.parse().unwrap_or(usize::MAX)]
    }

    /// The hook itself, in the settings that it was read from.
    pub fn hook_in<'a>(&self, settings: &'a Value) -> &'a Value {
        &self.group_in(settings)["hooks"][self.index.parse().unwrap_or(usize::MAX)]
    }
}

/// The elements of a JSON array, each with its index as a key for [`JsonDocument`].
pub fn elements(list: &Value) -> impl Iterator<Item = (String, &Value)> {
    let elements = list.as_array().into_iter().flatten();
    elements.enumerate().map(|(index, element)| (index.to_string(), element))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The tool hook that is wired on Windows for a host with this format.
    fn hook_on_windows(format: &'static HooksFormat, program: &str) -> Value {
        let scratch = tempfile::tempdir().unwrap();
        let file = HostFile::load(&scratch.path().join("hooks.json"), "{}").unwrap();
        let mut hooks = HooksFile::parse(file, crate::default_host(), format, None).unwrap();
        hooks.system = System::Windows;
        for _ in 0..2 {
            hooks.wire(Path::new(program), BriefRoom::OneReply).unwrap();
        }
        let [entry] = &hooks.entries()[..] else { panic!("{}", hooks.value()) };
        entry.hook_in(&hooks.value()).clone()
    }

    #[test]
    fn cmd_gives_way_to_powershell_only_for_a_path_that_needs_quotes() {
        const FORMAT: HooksFormat = HooksFormat {
            events: &[NeededEvent::vital("PreToolUse")],
            windows_shell: Shell::Cmd,
            ..HooksFormat::USUAL
        };
        let plain = hook_on_windows(&FORMAT, r"C:\bin\piton.exe");
        assert_eq!(plain["command"], "C:/bin/piton.exe hook --agent claude");
        assert_eq!(plain.get("shell"), None);
        assert_eq!(hook_on_windows(&FORMAT, r"C:\my bin\piton.exe")["shell"], "powershell");
    }
}
