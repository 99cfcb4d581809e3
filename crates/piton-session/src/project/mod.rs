//! Which project a folder belongs to, and where a path lies in it.

mod checkout;
mod identity;
mod named;
pub mod remote;

use std::fs;
use std::path::{Component, Path, PathBuf};

pub use identity::{folder_of, id_in_the_past};
pub use named::NamedProjects;

use crate::Environment;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Project {
    /// Its key in the stores, which [`Project::identify`] finds. Until then it is `folder`'s path.
    pub id: String,
    /// Where it is now; the same for every subfolder and worktree of a repository.
    pub folder: PathBuf,
    /// The top of this checkout.
    pub worktree: PathBuf,
}

impl Project {
    /// The git repository around `folder`. Without one, the nearest folder that has a host's
    /// settings folder, or else the folder itself.
    pub fn around(folder: &Path, env: &Environment) -> Self {
        Self::around_resolved(&resolve(folder), env)
    }

    /// [`Project::around`] for a path that is known to have no links in it.
    pub fn around_resolved(folder: &Path, env: &Environment) -> Self {
        // A repository of dotfiles at home does not make one project of everything below it.
        let candidates =
            || folder.ancestors().take_while(|&above| above == folder || Some(above) != env.home());
        let repository = candidates().find_map(|top| Some((top, repository_folder(top)?)));
        let (worktree, folder) = repository.unwrap_or_else(|| {
            let top = candidates().find(|top| has_host_folder(top)).unwrap_or(folder);
            (top, top.to_owned())
        });
        Self { id: text_of(&folder), folder, worktree: worktree.to_owned() }
    }

    /// A project whose id is known, in one of its worktrees.
    pub fn known(id: &str, worktree: &Path) -> Self {
        let folder = repository_folder(worktree).unwrap_or_else(|| worktree.to_owned());
        Self { id: id.to_owned(), folder, worktree: worktree.to_owned() }
    }

    pub fn worktree_name(&self) -> String {
        text_of(&self.worktree)
    }

    /// `path` relative to this worktree, with `/` between its parts, if it is inside.
    pub fn relative(&self, path: &Path) -> Option<String> {
        let parts =
            path.strip_prefix(&self.worktree).ok()?.iter().map(|part| part.to_string_lossy());
        Some(parts.collect::<Vec<_>>().join("/"))
    }

    /// The names in this project of an absolute path, which need not exist and may be in another of
    /// its worktrees. A path through a link has two: as written, and as resolved.
    pub fn names_of(&self, path: &Path, env: &Environment) -> Vec<String> {
        let spellings = self.spellings(path, resolve(path), env);
        spellings
            .iter()
            .filter_map(|path| self.relative(path))
            .filter(|name| !name.is_empty())
            .collect()
    }

    /// A path as written and as resolved, each moved into this worktree if it is in another.
    pub fn spellings(&self, path: &Path, resolved: PathBuf, env: &Environment) -> Vec<PathBuf> {
        let owner = Self::around_resolved(resolved.parent().unwrap_or(&resolved), env);
        let moved = |path: PathBuf| match path.strip_prefix(&owner.worktree) {
            Ok(inside) if owner.folder == self.folder => self.worktree.join(inside),
            _ => path,
        };
        let mut spellings = vec![moved(normalise(path)), moved(resolved)];
        spellings.dedup();
        spellings
    }
}

fn has_host_folder(folder: &Path) -> bool {
    let mut tools = piton_hosts::HOSTS.iter().flat_map(|host| host.profile().rule_files.folders);
    tools.any(|tool| folder.join(tool.name).is_dir())
}

/// The folder of the repository whose worktree starts at `top`: its main worktree, if it has one.
fn repository_folder(top: &Path) -> Option<PathBuf> {
    let mut folder = common_git_dir(top)?;
    if folder.ends_with(".git") {
        folder.pop();
    }
    Some(folder)
}

/// The git folder of the worktree whose top is `top`, if it is one.
pub fn git_dir(top: &Path) -> Option<PathBuf> {
    let dot_git = top.join(".git");
    if fs::metadata(&dot_git).ok()?.is_dir() {
        return Some(dot_git);
    }
    Some(top.join(fs::read_to_string(dot_git).ok()?.strip_prefix("gitdir:")?.trim()))
}

/// The git folder that all worktrees share, if `top` is the top of one.
pub fn common_git_dir(top: &Path) -> Option<PathBuf> {
    let git_dir = git_dir(top)?;
    if git_dir == top.join(".git") {
        return Some(git_dir);
    }
    let common = match fs::read_to_string(git_dir.join("commondir")) {
        Ok(common) => common,
        // A linked worktree names the old path of a moved repository until `git worktree repair`.
        Err(_) if git_dir.parent().is_some_and(|it| it.ends_with(".git/worktrees")) => {
            "../..".into()
        }
        Err(_) => String::new(),
    };
    Some(resolve(&git_dir.join(common.trim())))
}

/// Follows links as far as the path exists.
pub fn resolve(path: &Path) -> PathBuf {
    let resolved = path.ancestors().find_map(|existing| {
        Some(dunce::canonicalize(existing).ok()?.join(path.strip_prefix(existing).ok()?))
    });
    normalise(resolved.as_deref().unwrap_or(path))
}

/// Follows links to the folders above a file, but not a link that is the file itself.
pub fn resolve_folder(file: &Path) -> PathBuf {
    resolve(file.parent().unwrap_or(file)).join(file.file_name().unwrap_or_default())
}

/// Removes `.` and `..` without looking at the disk.
pub fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = normal.pop(),
            Component::CurDir => {}
            _ => normal.push(component),
        }
    }
    normal
}

pub fn text_of(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
