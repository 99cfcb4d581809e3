//! The skill with which the user's agent writes `.piton/rules.toml`. A copy that the user has taken
//! over, or that the team has committed, is left alone.

use std::io;
use std::path::PathBuf;

use piton_hosts::host_file::Rewrite;
use piton_hosts::inspection::has_traces;
use piton_hosts::{HOSTS, Host};

use super::editor::Editor;
use super::git;
use crate::terminal;

const TEXT: &str = include_str!("../../../plugin/skills/piton-checks/SKILL.md");
pub(super) const ADVICE: &str =
    "To enforce more of your rule files, ask the agent to use the skill piton-checks.";

/// Writes the skill or brings it up to date. Returns true if the host has it now. The hooks work
/// without it, so a failure is only a warning.
pub(super) fn install(editor: &mut Editor<'_>, host: &dyn Host) -> bool {
    let Some(path) = path_for(editor, host) else { return false };
    let Some(file) = Rewrite::own_file(&path, TEXT).ok().filter(is_due) else {
        return path.exists();
    };
    if editor.wiring.dry_run {
        terminal::note(&format!("{} would be written too", path.display()));
        return false;
    }
    let warn =
        |error| terminal::warn(&format!("cannot write the skill {} ({error})", path.display()));
    editor.write(&file).map_err(warn).is_ok()
}

/// Deletes Piton's copy, unless another wired host shares it. Returns its path if it did.
pub(super) fn remove(
    editor: &mut Editor<'_>,
    host: &'static dyn Host,
) -> io::Result<Option<PathBuf>> {
    let (setup, scope) = (editor.context.setup(), editor.wiring.scope());
    let path = path_for(editor, host);
    let file = path.as_ref().and_then(|path| Rewrite::without_own_file(path).ok());
    let is_needed_by = |&other: &&'static dyn Host| {
        other != host && path_for(editor, other) == path && has_traces(other, &setup, scope)
    };
    let Some(file) = file.filter(|file| is_due(file) && !HOSTS.iter().any(is_needed_by)) else {
        return Ok(None);
    };
    if editor.wiring.dry_run {
        terminal::note(&format!("{} would be deleted", file.path.display()));
    } else {
        editor.write(&file)?;
    }
    Ok(path)
}

fn path_for(editor: &Editor<'_>, host: &dyn Host) -> Option<PathBuf> {
    let folder = host.settings().skills_folder(&editor.context.setup(), editor.wiring.scope())?;
    Some(folder.join("piton-checks").join("SKILL.md"))
}

fn is_due(file: &Rewrite) -> bool {
    file.is_changed && git::tracked_text(&file.path).is_none()
}
