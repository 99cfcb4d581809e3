//! Finds the checkout that a past session ran in, and moves its paths to today's.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use piton_guard::{FileEffect, ToolInput, paths_in_patch};
use piton_session::project::{Project, remote};
use piton_session::{Environment, disk};

use super::past::{PastEvent, PastSession};

/// This many of a session's files show that a deleted folder of any name was the project.
const TELLING_FILES: usize = 5;

/// What a session's folder is to the project.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Place {
    /// It is in the worktree or clone that has this top.
    Checkout(PathBuf),
    Elsewhere,
    /// It no longer exists, so only the session's calls can tell.
    Gone,
}

pub(super) struct Checkouts<'a> {
    project: &'a Project,
    env: &'a Environment,
    remote: Option<String>,
    /// Where the project is known to have been.
    former: Vec<PathBuf>,
    places: Mutex<HashMap<PathBuf, Place>>,
}

impl<'a> Checkouts<'a> {
    pub fn new(project: &'a Project, env: &'a Environment, former: Vec<PathBuf>) -> Self {
        Self { project, env, remote: remote_of(project), former, places: Mutex::default() }
    }

    pub fn place_of(&self, folder: &Path) -> Place {
        let mut places = self.places.lock().unwrap_or_else(PoisonError::into_inner);
        places.entry(folder.to_owned()).or_insert_with(|| self.look_at(folder)).clone()
    }

    fn look_at(&self, folder: &Path) -> Place {
        if !folder.has_root() {
            return Place::Gone;
        }
        let other = Project::around(folder, self.env);
        let is_clone = || self.remote.is_some() && remote_of(&other) == self.remote;
        if other.folder == self.project.folder || is_clone() {
            Place::Checkout(other.worktree)
        } else if folder.is_dir() {
            Place::Elsewhere
        } else {
            let former = self.former.iter().find(|top| folder.starts_with(top));
            former.cloned().map_or(Place::Gone, Place::Checkout)
        }
    }

    /// The top of the session's checkout, if that was one of the project.
    pub fn top_of(&self, session: &PastSession) -> Option<PathBuf> {
        match self.place_of(&session.folder) {
            Place::Checkout(top) => Some(top),
            Place::Elsewhere => None,
            Place::Gone => self.top_by_files(session),
        }
    }

    /// Like [`Checkouts::top_of`], for a transcript that the user names. It may come from another
    /// machine, so it is the project's unless its folder and its files both speak against that.
    pub fn top_of_named(&self, session: &PastSession) -> Option<PathBuf> {
        let has_same_name = session.folder.file_name() == self.project.folder.file_name();
        let may_be_own =
            || has_same_name || nested(&opened_files(session), &session.folder).is_empty();
        self.top_of(session).or_else(|| may_be_own().then(|| session.folder.clone()))
    }

    /// The folder from which most files that the session opened have names that the project has too.
    fn top_by_files(&self, session: &PastSession) -> Option<PathBuf> {
        let opened = opened_files(session);
        let name = self.project.folder.file_name()?.to_string_lossy();
        let needed =
            if session.folder.to_string_lossy().contains(&*name) { 1 } else { TELLING_FILES };
        let fits = |top: &&Path| {
            let nested = nested(&opened, top);
            let found = nested.iter().filter(|it| self.project.worktree.join(it).is_file()).count();
            found >= needed && found * 3 >= nested.len() * 2
        };
        let mut gone = session.folder.ancestors().take_while(|top| top.has_root() && !top.is_dir());
        gone.find(fits).map(Path::to_owned)
    }
}

fn remote_of(project: &Project) -> Option<String> {
    remote::name_of(&project.folder).ok().flatten()
}

fn opened_files(session: &PastSession) -> BTreeSet<PathBuf> {
    let mut opened = BTreeSet::new();
    for call in session.calls() {
        let paths = match &call.input {
            ToolInput::Patch(patch) => paths_in_patch(patch),
            ToolInput::Files(files) => {
                let is_opened = |effect| matches!(effect, FileEffect::Read | FileEffect::Edit);
                files.iter().filter(|it| is_opened(it.0)).map(|(_, path, _)| path.clone()).collect()
            }
            _ => continue,
        };
        let folder = session.folder.join(&call.folder);
        opened.extend(paths.iter().map(|it| folder.join(it)).filter(|it| it.extension().is_some()));
    }
    opened
}

/// The files in the folders below `top`, named from there. Those at the top tell nothing, since
/// every project has a `README.md`.
fn nested<'a>(files: &'a BTreeSet<PathBuf>, top: &Path) -> Vec<&'a Path> {
    let inside = files.iter().filter_map(|path| path.strip_prefix(top).ok());
    inside.filter(|path| path.components().count() > 1).collect()
}

impl PastSession {
    /// Rewrites the session as if its checkout had been at `new` instead of `old`. Each call's folder
    /// becomes absolute.
    pub fn move_checkout(&mut self, old: &Path, new: &Path) {
        let (old, new) = (disk::slashed(old), disk::slashed(new));
        let move_text = |text: &mut String| *text = moved(text, &old, &new);
        let move_folder = |folder: &Path| match folder.has_root() {
            true => PathBuf::from(moved(&disk::slashed(folder), &old, &new)),
            false => Path::new(&new).join(folder),
        };
        for (_, event) in &mut self.events {
            let PastEvent::Call(call) = event else { continue };
            let folder = self.folder.join(&call.folder);
            let texts = call.input.texts_with_paths();
            // The recorded branch is that of the agent's own folder.
            let names_worktree = |text: &str| text.contains("worktrees/");
            if texts.iter().any(|it| names_worktree(it)) && !names_worktree(&disk::slashed(&folder))
            {
                call.branch = None;
            }
            texts.into_iter().for_each(move_text);
            call.folder = move_folder(&folder);
        }
        self.folder = move_folder(&self.folder);
    }
}

/// Puts `new` for each mention of the folder `old`, or of a worktree inside it.
fn moved(text: &str, old: &str, new: &str) -> String {
    let (mut moved, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once(old).filter(|_| old.len() > 1) {
        moved += before;
        if before.ends_with(is_in_name) || after.starts_with(is_in_name) {
            moved += old;
            rest = after;
        } else {
            moved += new;
            rest = after_worktree(after).unwrap_or(after);
        }
    }
    moved + rest
}

/// What follows `/.worktrees/NAME` or `/.TOOL/worktrees/NAME`, where tools keep their worktrees.
fn after_worktree(path: &str) -> Option<&str> {
    let hidden = path.strip_prefix("/.")?;
    let in_tool_folder = || hidden.trim_start_matches(is_in_name).strip_prefix("/worktrees/");
    let name = hidden.strip_prefix("worktrees/").or_else(in_tool_folder)?;
    Some(name.trim_start_matches(is_in_name))
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || "-_.+".contains(character)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_names_are_moved() {
        for (text, expected) in [
            ("cd /app && cat /app/a.ts", "cd /new && cat /new/a.ts"),
            ("ls /app-2 /srv/app/x", "ls /app-2 /srv/app/x"),
            ("/app/.tool/worktrees/fix-1/src/a.ts", "/new/src/a.ts"),
            ("cd '/app/.worktrees/one'; ls /app/.github/x", "cd '/new'; ls /new/.github/x"),
        ] {
            assert_eq!(moved(text, "/app", "/new"), expected);
        }
    }
}
