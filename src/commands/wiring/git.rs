//! Keeps the settings files that Piton creates out of commits, as they name paths on this machine.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use piton_session::project::{self, Project};

use crate::terminal;

/// The text that git has for a file, or for the one that it links to, if that is tracked.
pub fn tracked_text(file: &Path) -> Option<String> {
    let file = project::resolve(file);
    let folder = file.ancestors().skip(1).find(|folder| folder.is_dir())?;
    let name = file.strip_prefix(folder).ok()?.to_str()?.replace(MAIN_SEPARATOR, "/");
    let mut git = Command::new("git");
    git.args(["cat-file", "blob", &format!(":./{name}")]).current_dir(folder).stdin(Stdio::null());
    let output = git.output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// True if [`exclude`] has listed the file.
pub(super) fn is_excluded(project: &Project, file: &Path) -> bool {
    let Some((git_dir, file)) = locate(project, file) else { return false };
    fs::read_to_string(git_dir.join("info/exclude")).is_ok_and(|text| text.contains(&entry(&file)))
}

/// Does nothing for a file outside the project.
pub(super) fn exclude(project: &Project, file: &Path, is_excluded: bool) {
    let Some((git_dir, file)) = locate(project, file) else { return };
    // All worktrees share the list.
    if !is_excluded && worktrees(project, &git_dir).any(|top| top.join(&file).exists()) {
        return;
    }
    let (path, entry) = (git_dir.join("info/exclude"), entry(&file));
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

/// The project's git folder, and the file's name in the project.
fn locate(project: &Project, file: &Path) -> Option<(PathBuf, String)> {
    project::common_git_dir(&project.worktree).zip(project.relative(&project::resolve_folder(file)))
}

fn worktrees(project: &Project, git_dir: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(git_dir.join("worktrees")).into_iter().flatten().flatten();
    let linked = entries.filter_map(|entry| {
        let dot_git = fs::read_to_string(entry.path().join("gitdir")).ok()?;
        Some(entry.path().join(dot_git.trim()).with_file_name(""))
    });
    linked.chain([project.folder.clone()])
}

fn entry(file: &str) -> String {
    format!("\n# Added by piton init\n/{file}\n")
}
