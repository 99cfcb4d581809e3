//! What is wrong with Piton's hooks in one file.

use std::collections::HashSet;

use piton_core::display::grouped;

use super::{CONTEXT_LIMIT, HookEntry, HooksFile};
use crate::BriefRoom;
use crate::diagnostics::Severity;
use crate::hook_options::HookOptions;
use crate::inspection::{Inspection, WiredLine};

impl HooksFile {
    /// Reports Piton's hooks in this file, and returns the events that have one.
    pub fn inspect(&self, inspection: &mut Inspection<'_>, init_command: &str) -> HashSet<String> {
        let (file, entries) = (inspection.display(&self.file.path), self.entries());
        let settings = self.value();
        for entry in &entries {
            let hook = entry.hook_in(&settings);
            match hook["command"].as_str() {
                Some(line) if !hook["args"].is_array() => {
                    let (shell, command) = (self.shell_of(hook), &entry.command);
                    let wired = WiredLine { event: &entry.event, line, command, shell };
                    inspection.add_line(&file, &wired, init_command);
                }
                _ => inspection.add_hook(&file, &entry.command.program, init_command),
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

    /// True if a session starts with the command that `init` now writes, for whichever binary.
    pub fn starts_as_wired_now(&self, room: BriefRoom) -> bool {
        let (settings, event) = (self.value(), self.format.brief_events[0]);
        self.entries().iter().find(|entry| entry.event == event).is_some_and(|entry| {
            let (hook, options) = (entry.hook_in(&settings), self.options_for(event, room));
            self.hook_like(hook, event, &entry.command.program, &options[0])
                .is_ok_and(|new| new == *hook)
        })
    }

    /// False if a brief would have less than `room`, or would be cut by the host.
    fn has_room(&self, room: BriefRoom) -> bool {
        let (settings, entries) = (self.value(), self.entries());
        entries.chunk_by(HookEntry::shares_group_with).all(|group| {
            self.options_for(&group[0].event, room).iter().all(|wanted| {
                group.iter().any(|entry| {
                    let HookOptions { part, is_unlimited, .. } = entry.command.options;
                    let needs_lifting = is_unlimited && self.format.has_context_limit;
                    (part, is_unlimited) == (wanted.part, wanted.is_unlimited)
                        && (!needs_lifting || entry.hook_in(&settings)[CONTEXT_LIMIT] == 0)
                })
            })
        })
    }
}
