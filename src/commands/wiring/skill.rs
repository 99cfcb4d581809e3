//! The skill with which the user's agent writes `.piton/rules.toml`.

use std::path::{Path, PathBuf};
use std::{fs, io};

use piton_hosts::Host;
use piton_session::{project, text_file};

use super::{Context, git};
use crate::cli::WiringArgs;
use crate::terminal;

const NAME: &str = "piton-checks";
const TEXT: &str = include_str!("../../../plugin/skills/piton-checks/SKILL.md");
/// A copy without these words is the user's own.
const MARK: &str = "Made by piton init";

/// Writes the skill or brings it up to date. Returns a line for the user if the host has it now.
/// The hooks work without it, so a failure is only a warning.
pub(super) fn install(context: &Context, host: &dyn Host, wiring: &WiringArgs) -> Option<String> {
    let path = path_for(context, host, wiring)?;
    let name = context.env.display(&path, &context.project.worktree);
    let is_due = !path.exists() || is_pitons(&path);
    if is_due && fs::read_to_string(&path).ok().as_deref() != Some(TEXT) {
        if wiring.dry_run {
            terminal::note(&format!("{} would be written too", path.display()));
            return None;
        }
        if let Err(error) = text_file::replace(&path, TEXT.as_bytes()) {
            terminal::warn(&format!("cannot write the skill {name} ({error})"));
            return None;
        }
        git::exclude(&context.project, &project::resolve(&path), true);
    }
    Some(format!("To enforce more of your rule files, ask the agent to use the skill {NAME}."))
}

/// Deletes Piton's copy, and returns its path if there was one.
pub(super) fn remove(
    context: &Context,
    host: &dyn Host,
    wiring: &WiringArgs,
) -> io::Result<Option<PathBuf>> {
    let Some(path) = path_for(context, host, wiring).filter(|path| is_pitons(path)) else {
        return Ok(None);
    };
    if wiring.dry_run {
        terminal::note(&format!("{} would be deleted", path.display()));
        return Ok(Some(path));
    }
    let target = project::resolve(&path);
    fs::remove_file(&path)?;
    git::exclude(&context.project, &target, false);
    // Its own folder, `skills` and the one above. Each stays unless it is empty.
    _ = path.ancestors().skip(1).take(3).try_for_each(fs::remove_dir);
    Ok(Some(path))
}

fn path_for(context: &Context, host: &dyn Host, wiring: &WiringArgs) -> Option<PathBuf> {
    let folder = host.settings().skills_folder(&context.setup(), wiring.scope())?;
    Some(folder.join(NAME).join("SKILL.md"))
}

/// False for a copy that the user has taken over, or that the team has committed.
fn is_pitons(path: &Path) -> bool {
    fs::read_to_string(path).is_ok_and(|text| text.contains(MARK))
        && git::tracked_text(path).is_none()
}
