//! `piton sessions` and `piton export`.

use std::fmt::Write;

use anyhow::Result;
use piton_store::{Filter, SessionSummary};
use serde_json::json;

use super::{json_of, label_of};
use crate::commands::Context;
use crate::terminal::{self, DIM, ID, abridged, grouped, inert};

pub(super) fn list(context: &Context, all: bool) -> Result<()> {
    let archive = context.fresh_archive()?;
    let sessions = archive.sessions(if all { None } else { Some(&context.project.id) })?;
    let (folders, mut text) = (context.project_folders(), String::new());
    for SessionSummary { name, project, active_at } in &sessions {
        let project = folders.of(project);
        let (entries, subagents, first) = archive.extent(name)?;
        let opening =
            abridged(&first.map(|entry| archive.text(&entry)).transpose()?.unwrap_or_default(), 90);
        let at = terminal::timestamp(*active_at);
        if context.json {
            let json = json!({"session": name, "project": project, "last_active": at, "entries": entries, "subagents": subagents, "opening": opening});
            terminal::print_json([json])?;
        }
        let place = if all { format!(", {}", inert(project)) } else { String::new() };
        writeln!(
            text,
            "{ID}{}{ID:#} {DIM}{at}, {} entries{place}{DIM:#}\n  {opening}",
            inert(name),
            grouped(entries.into())
        )?;
    }
    if sessions.is_empty() && !context.json {
        terminal::note(if all {
            "the archive is empty; try `piton import --all`"
        } else {
            "this project has no archived session; --all lists every project's"
        });
    } else if !context.json {
        terminal::print(&text)?;
    }
    Ok(())
}

pub(super) fn export(context: &Context, session: Option<&str>) -> Result<()> {
    let archive = context.fresh_archive()?;
    let filter =
        Filter { session: Some(context.session_named(&archive, session)?), ..Filter::default() };
    let is_terminal = std::io::IsTerminal::is_terminal(&std::io::stdout());
    let folders = context.project_folders();
    for entry in archive.entries(&filter)? {
        let text = archive.text(&entry)?;
        if context.json {
            let mut json = json_of(&entry, &folders);
            json["text"] = text.into();
            terminal::print_json([json])?;
            continue;
        }
        // Longer than any fence in the text, which therefore stays text.
        let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let (fence, text) =
            ("`".repeat(longest.max(2) + 1), if is_terminal { inert(&text) } else { text });
        terminal::print_verbatim(&format!(
            "## {} `{}`\n\n{fence}\n{text}\n{fence}\n",
            entry.reference,
            label_of(&entry).replace('`', "'")
        ))?;
    }
    Ok(())
}
