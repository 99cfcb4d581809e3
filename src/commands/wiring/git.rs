//! Keeps the settings files that Piton creates out of commits, as they name paths on this machine.

use std::path::Path;
use std::{fs, io};

use crate::project::{self, Project};
use crate::terminal;

/// Does nothing for a file outside the project.
pub(super) fn exclude(project: &Project, file: &Path, is_excluded: bool) {
    let Some((git_dir, file)) =
        project::common_git_dir(&project.worktree).zip(project.relative(file))
    else {
        return;
    };
    let (path, entry) =
        (git_dir.join("info/exclude"), format!("\n# Added by piton init\n/{file}\n"));
    let edit = || -> io::Result<()> {
        let old = if path.exists() { fs::read_to_string(&path)? } else { String::new() };
        let new = old.replace(&entry, "") + if is_excluded { &entry } else { "" };
        if new != old {
            fs::create_dir_all(git_dir.join("info"))?;
            fs::write(&path, new)?;
        }
        Ok(())
    };
    if let Err(error) = edit() {
        terminal::warn(&format!(
            "cannot update {} ({error}); keep {file} out of your commits",
            path.display()
        ));
    }
}
