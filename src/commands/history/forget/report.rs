//! Says what `piton forget` erased.

use std::path::Path;

use anyhow::Result;
use piton_store::{ChangedRule, Erased};
use serde_json::json;

use crate::commands::Context;
use crate::terminal::{self, counted};

pub(super) struct ForgetReport {
    pub erased: Erased,
    /// What happened to the team's copy, in sentences.
    pub team: Vec<String>,
}

impl ForgetReport {
    /// `bytes` is the archive's size.
    pub fn print(&self, context: &Context, bytes: u64, is_dry: bool) -> Result<()> {
        let Erased { entries, sessions, prompts, rules, files, .. } = &self.erased;
        if self.erased.has_traces {
            terminal::warn(
                "the disk has no room to rewrite the store, so its unused space may hold traces; free some space and run this again",
            );
        }
        if context.json {
            let rules = Vec::from_iter(rules.iter().map(|ChangedRule { id, text, has_lost_checks }| {
                json!({"id": id.to_string(), "text": text, "lost_checks": has_lost_checks})
            }));
            return Ok(terminal::print_json([json!({
                "entries": entries, "sessions": sessions, "prompts": prompts, "rules": rules,
                "files": files, "bytes": bytes,
            })])?);
        }

        let mut lines = vec![format!(
            "{} it in {} of {}, {} and {}.",
            if is_dry { "Would forget" } else { "Forgot" },
            counted(*entries, "entry"),
            counted(sessions.len(), "session"),
            counted(*prompts, "prompt"),
            counted(rules.len(), "rule"),
        )];
        lines.extend(rules.iter().map(|rule| format!("- {}", rule.describe())));
        if self.erased.saved_rules_kept > 0 {
            lines.push(format!(
                "The project keeps {} that the session saved; `piton rules list` shows them.",
                counted(self.erased.saved_rules_kept, "rule")
            ));
        }
        for file in files {
            let name = context.env.display(Path::new(file), &context.project.worktree);
            lines.push(format!("{name} still has it, since Piton never changes your files."));
        }
        lines.extend_from_slice(&self.team);
        lines.push("The hosts' own transcripts are not touched.".into());
        Ok(terminal::print(&terminal::inert(&lines.join("\n")))?)
    }
}
