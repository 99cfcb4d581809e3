//! Piton's hooks in a Claude Code settings file. Codex's `hooks.json` has the same form.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::Host;
use crate::diagnostics::Severity;
use crate::host_file::{HostFile, Rewrite};
use crate::inspection::Inspection;
use crate::json_edit::JsonDocument;
use crate::settings::SetupContext;

/// After this long the host gives up on a hook and goes on.
const TIMEOUT_SECONDS: u32 = 10;

/// An event that Piton needs from a host.
pub struct NeededEvent {
    name: &'static str,
    /// The tools that it is needed for, as the host's regular expression. `None` means all.
    matcher: Option<&'static str>,
}

impl NeededEvent {
    pub const fn new(name: &'static str) -> Self {
        Self { name, matcher: None }
    }

    pub const fn for_tools(name: &'static str, matcher: &'static str) -> Self {
        Self { name, matcher: Some(matcher) }
    }
}

pub struct HooksFile {
    pub file: HostFile,
    pub document: JsonDocument,
    host: &'static dyn Host,
    events: &'static [NeededEvent],
    /// A hook that runs this binary is Piton's, whatever the binary is called.
    own_program: Option<PathBuf>,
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

/// `PROGRAM hook --agent HOST`, or a bare `PROGRAM hook`.
#[derive(PartialEq, Eq)]
pub struct HookCommand {
    pub program: PathBuf,
    pub host: Option<String>,
}

impl HooksFile {
    pub fn parse(
        file: HostFile,
        host: &'static dyn Host,
        events: &'static [NeededEvent],
        setup: &SetupContext<'_>,
    ) -> Result<Self> {
        let document = file.json()?;
        let is_well_formed = document.value()?.get("hooks").is_none_or(|hooks| {
            hooks.is_object()
                && events.iter().all(|event| hooks.get(event.name).is_none_or(Value::is_array))
        });
        ensure!(is_well_formed, file.refusal("has \"hooks\" that do not map events to lists"));
        Ok(Self { file, document, host, events, own_program: setup.program.clone() })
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
                    if let Some(text) = hook["command"].as_str()
                        && let Some(command) = HookCommand::parse(text, self.own_program.as_deref())
                    {
                        let (event, group) = (event.clone(), group.clone());
                        let matcher = matcher.map(str::to_owned);
                        entries.push(HookEntry { event, command, matcher, group, index });
                    }
                }
            }
        }
        entries
    }

    /// Makes every event that Piton needs run `program`, and name the host.
    pub fn wire(&mut self, program: &Path) -> Result<()> {
        let quoted = program.to_str().and_then(|program| shlex::try_quote(program).ok());
        let quoted = quoted.context("Piton's own path is not valid text; install it elsewhere")?;
        let command = json!(format!("{quoted} hook --agent {}", self.host.id()));
        let wanted = HookCommand { program: program.into(), host: Some(self.host.id().into()) };
        let entries = self.entries();
        for entry in entries.iter().filter(|entry| entry.command != wanted) {
            let path = ["hooks", &entry.event, &entry.group, "hooks", &entry.index, "command"];
            self.document.replace(&path, &command)?;
        }
        let hook = json!({"type": "command", "command": command, "timeout": TIMEOUT_SECONDS});
        for &NeededEvent { name: event, matcher } in self.events {
            if entries.iter().any(|entry| entry.event == event) {
                continue;
            }
            let group = match matcher {
                Some(matcher) => json!({"matcher": matcher, "hooks": [hook]}),
                None => json!({"hooks": [hook]}),
            };
            match self.document.value()?.get("hooks").map(|hooks| hooks.get(event)) {
                None => self.document.append(&[], Some("hooks"), &json!({event: [group]}))?,
                Some(None) => self.document.append(&["hooks"], Some(event), &json!([group]))?,
                Some(Some(_)) => self.document.append(&["hooks", event], None, &group)?,
            }
        }
        Ok(())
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
            let path: &[&str] = if !has_one_child(&groups[entry.group.parse::<usize>()?]["hooks"]) {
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

    /// Reports Piton's hooks in this file, and returns the events that have one.
    pub fn inspect(&self, inspection: &mut Inspection<'_>, init_command: &str) -> HashSet<String> {
        let (file, entries) = (inspection.display(&self.file.path), self.entries());
        let mut programs = HashSet::new();
        for entry in &entries {
            if programs.insert(&entry.command.program) {
                inspection.add_hook(&file, &entry.command.program, init_command);
            }
        }
        let mut named = entries.iter().filter_map(|entry| entry.command.host.as_deref());
        if let Some(name) = named.find(|name| crate::find(name) != Some(self.host)) {
            let text = format!("{file} runs the hook with `--agent {name}`, which is another host");
            inspection.diagnostics.problem("hooks", text, format!("run `{init_command}` again"));
        }
        for HookEntry { event, matcher, .. } in &entries {
            let Some(matcher) = matcher else { continue };
            let needed = self.events.iter().find(|needed| needed.name == event);
            let fix = match needed.and_then(|needed| needed.matcher) {
                Some(wanted) if wanted == matcher => continue,
                Some(wanted) => format!("set its \"matcher\" to {wanted}"),
                None => "remove its \"matcher\"".into(),
            };
            let loses_briefs = event == "SessionStart" && !matcher.contains("compact");
            let severity = if loses_briefs { Severity::Problem } else { Severity::Warning };
            let text = format!("{file} runs the {event} hook only for {matcher}; {fix}");
            inspection.diagnostics.error("hooks", severity, &text);
        }
        entries.into_iter().map(|entry| entry.event).collect()
    }

    /// Reports the first event that Piton needs and `wired` lacks.
    pub fn check_events(
        &self,
        wired: &HashSet<String>,
        inspection: &mut Inspection<'_>,
        init_command: &str,
    ) {
        if let Some(event) = self.events.iter().find(|event| !wired.contains(event.name)) {
            let text = format!("the {} hook is missing", event.name);
            inspection.diagnostics.problem("hooks", text, format!("run `{init_command}` again"));
        }
    }
}

impl HookCommand {
    /// Returns `None` unless the command runs Piton's hook and does nothing else.
    fn parse(command: &str, own_program: Option<&Path>) -> Option<Self> {
        let words = shlex::split(command)?;
        let (program, host) = match Vec::from_iter(words.iter().map(String::as_str))[..] {
            [program, "hook"] => (program, None),
            [program, "hook", "--agent", host] => (program, Some(host)),
            [program, "hook", flag] => (program, Some(flag.strip_prefix("--agent=")?)),
            _ => return None,
        };
        let program = Path::new(program);
        if program.file_stem()? != "piton" && own_program != Some(program) {
            return None;
        }
        Some(Self { program: program.into(), host: host.map(str::to_owned) })
    }
}

/// The elements of a JSON array, each with its index as a key for [`JsonDocument`].
pub fn elements(list: &Value) -> impl Iterator<Item = (String, &Value)> {
    let elements = list.as_array().into_iter().flatten();
    elements.enumerate().map(|(index, element)| (index.to_string(), element))
}
