//! Where Claude Code's settings files are.

use std::fs;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use super::{INIT, INIT_USER};
use crate::claude::{ClaudeCode, USER_DIR_VARIABLE};
use crate::{Host, UserEnvironment};

const LOCAL_FILE: &str = ".claude/settings.local.json";

/// Piton writes to the first, which is not shared with the team, as the hooks name a local path.
pub fn project_files(worktree: &Path) -> [PathBuf; 2] {
    [LOCAL_FILE, ".claude/settings.json"].map(|name| worktree.join(name))
}

/// The local settings of the main checkout, which Claude Code also reads in a linked worktree.
pub fn inherited_file(worktree: &Path) -> Option<PathBuf> {
    Some(main_checkout(worktree)?.join(LOCAL_FILE))
}

pub fn user_file(env: &UserEnvironment) -> Option<PathBuf> {
    Some(ClaudeCode.user_dir(env)?.join("settings.json"))
}

/// `~/.claude.json`, in which Claude Code keeps what it knows of the user and of each project.
pub fn state_file(env: &UserEnvironment) -> Option<PathBuf> {
    Some(env.folder(USER_DIR_VARIABLE).or(env.home.clone())?.join(".claude.json"))
}

/// A checkout's key among the `projects` of the state file.
pub fn project_key(worktree: &Path) -> String {
    let folder = main_checkout(worktree).unwrap_or(worktree.into());
    folder.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// The files that apply in a worktree, each with the command that wires it.
pub fn all_files(
    env: &UserEnvironment,
    worktree: &Path,
) -> impl Iterator<Item = (PathBuf, &'static str)> {
    let projects = project_files(worktree).into_iter().chain(inherited_file(worktree));
    projects.map(|path| (path, INIT)).chain(user_file(env).map(|path| (path, INIT_USER)))
}

/// The folder by which Claude Code knows the repository. `None` unless `worktree` is a linked one.
pub fn main_checkout(worktree: &Path) -> Option<PathBuf> {
    let link = fs::read_to_string(worktree.join(".git")).ok()?;
    let git_dir = worktree.join(link.strip_prefix("gitdir:")?.trim());
    let common = fs::read_to_string(git_dir.join("commondir")).ok()?;
    let mut folder = dunce::canonicalize(git_dir.join(common.trim())).ok()?;
    if folder.ends_with(".git") {
        folder.pop();
    }
    Some(folder)
}
