//! Piton's hooks in a settings file of Claude Code's form, which several hosts have adopted.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use piton_core::display::grouped;
use serde_json::{Value, json};

use crate::diagnostics::Severity;
use crate::hook_options::HookOptions;
use crate::host_file::{HostFile, Rewrite};
use crate::inspection::Inspection;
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
    /// True if the file may have comments and trailing commas.
    pub allows_comments: bool,
}

impl HooksFormat {
    pub const USUAL: Self = Self {
        events: &[],
        brief_events: &["SessionStart", "SubagentStart"],
        timeout: 10,
        allows_comments: false,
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

/// `PROGRAM hook`, with any options.
pub struct HookCommand {
    pub program: PathBuf,
    pub options: HookOptions,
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
        Ok(Self { file, document, host, format, own_program: own_program.map(Path::to_owned) })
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

    /// Makes every event that Piton needs run `program`, with the hooks that a brief needs for `room`.
    pub fn wire(&mut self, program: &Path, room: BriefRoom) -> Result<()> {
        let quoted = program.to_str().and_then(|program| shlex::try_quote(program).ok());
        let quoted = quoted.context("Piton's own path is not valid text; install it elsewhere")?;
        let command = |options: &HookOptions| json!(format!("{quoted} hook{options}"));
        let with_options = |hook: &Value, options: &HookOptions| {
            let mut hook = hook.clone();
            hook["command"] = command(options);
            if options.is_unlimited {
                hook[CONTEXT_LIMIT] = 0.into();
            }
            hook
        };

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
                let options = &wanted[place.min(wanted.len() - 1)];
                if entry.command.program != program || entry.command.options != *options {
                    self.document
                        .replace(&[&hook[..], &["command"]].concat(), &command(options))?;
                }
                if options.is_unlimited {
                    self.document.set(&[&hook[..], &[CONTEXT_LIMIT]].concat(), &0.into())?;
                }
            }
            // A copy of the first hook has the timeout that the user may have given it.
            for options in wanted.iter().skip(group.len()) {
                let hook = with_options(group[0].hook_in(&settings), options);
                self.document.append(&hooks, None, &hook)?;
            }
        }

        let blank = json!({"type": "command", "command": "", "timeout": self.format.timeout});
        for &NeededEvent { name: event, matcher, .. } in self.format.events {
            if entries.iter().any(|entry| entry.event == event) {
                continue;
            }
            let wanted = self.options_for(event, room);
            let hooks = Vec::from_iter(wanted.iter().map(|options| with_options(&blank, options)));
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

    /// False if a brief would have less than `room`, or would be cut by the host.
    fn has_room(&self, room: BriefRoom) -> bool {
        let (settings, entries) = (self.value(), self.entries());
        entries.chunk_by(HookEntry::shares_group_with).all(|group| {
            self.options_for(&group[0].event, room).iter().all(|wanted| {
                group.iter().any(|entry| {
                    let HookOptions { part, is_unlimited, .. } = entry.command.options;
                    (part, is_unlimited) == (wanted.part, wanted.is_unlimited)
                        && (!is_unlimited || entry.hook_in(&settings)[CONTEXT_LIMIT] == 0)
                })
            })
        })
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

    /// Reports Piton's hooks in this file, and returns the events that have one.
    pub fn inspect(&self, inspection: &mut Inspection<'_>, init_command: &str) -> HashSet<String> {
        let (file, entries) = (inspection.display(&self.file.path), self.entries());
        let mut programs = HashSet::new();
        for entry in &entries {
            if programs.insert(&entry.command.program) {
                inspection.add_hook(&file, &entry.command.program, init_command);
            }
        }
        let mut named = entries.iter().filter_map(|entry| entry.command.options.agent.as_deref());
        if let Some(name) = named.find(|name| crate::find(name) != Some(self.host)) {
            let text = format!("{file} runs the hook with `--agent {name}`, which is another host");
            inspection.diagnostics.problem("hooks", text, format!("run `{init_command}` again"));
        }
        if !self.has_room(BriefRoom::for_rules(inspection.setup.rules_max_chars, self.host)) {
            let rules = grouped(inspection.setup.rules_max_chars as i64);
            let text = format!("{file} is not wired for briefs with {rules} characters of rules");
            inspection.diagnostics.warning("hooks", text, format!("run `{init_command}` again"));
        }
        for HookEntry { event, matcher, .. } in &entries {
            let Some(matcher) = matcher else { continue };
            let needed = self.format.events.iter().find(|needed| needed.name == event);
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
        if let Some(event) = self.format.events.iter().find(|event| !wired.contains(event.name)) {
            let text = format!("the {} hook is missing", event.name);
            let fix = format!("run `{init_command}` again");
            if event.is_vital {
                inspection.diagnostics.problem("hooks", text, fix);
            } else {
                inspection.diagnostics.warning("hooks", text, fix);
            }
        }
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

impl HookCommand {
    /// Returns `None` unless the command runs Piton's hook and does nothing else.
    fn parse(command: &str, own_program: Option<&Path>) -> Option<Self> {
        let words = shlex::split(command)?;
        let [program, subcommand, arguments @ ..] = words.as_slice() else { return None };
        let (program, options) = (Path::new(program), HookOptions::parse(arguments));
        let is_piton = program.file_stem()? == "piton" || own_program == Some(program);
        if is_piton && subcommand == "hook" && options.unknown.is_empty() {
            Some(Self { program: program.into(), options })
        } else {
            None
        }
    }
}

/// The elements of a JSON array, each with its index as a key for [`JsonDocument`].
pub fn elements(list: &Value) -> impl Iterator<Item = (String, &Value)> {
    let elements = list.as_array().into_iter().flatten();
    elements.enumerate().map(|(index, element)| (index.to_string(), element))
}
