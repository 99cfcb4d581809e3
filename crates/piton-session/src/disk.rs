//! The real disk, as the guard sees it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::fs::{self, File};
use std::path::Path;

use piton_guard::FileSystem;
use piton_hosts::transcript::FileBefore;

use crate::past::Past;
use crate::project::{self, Project};
use crate::{Environment, text_file};

/// A call looks at no more entries than this, however many folders it names.
const MAX_WALKED: usize = 250_000;
/// Each walk starts at the top, so after this many, one walk of the whole project serves the rest.
const MAX_WALKS: usize = 32;
/// Folders that are removed without a thought, whether or not git is told to ignore them.
const DISPOSABLE: [&str; 6] = [".git", ".venv", "__pycache__", "dist", "node_modules", "target"];

pub struct Disk<'a> {
    project: &'a Project,
    env: &'a Environment,
    root: String,
    home: Option<String>,
    /// By the folder and depth that were walked.
    listings: RefCell<HashMap<(String, Option<usize>), WalkResult>>,
    entries_left: Cell<usize>,
    past: Option<Past<'a>>,
}

/// What a walk found.
struct WalkResult {
    /// Sorted.
    paths: Vec<String>,
    /// False if the walk reached [`MAX_WALKED`].
    is_whole: bool,
}

impl<'a> Disk<'a> {
    pub fn new(project: &'a Project, env: &'a Environment) -> Self {
        let (root, home) = (slashed(&project.worktree), env.home().map(slashed));
        Self {
            project,
            env,
            root,
            home,
            listings: RefCell::default(),
            entries_left: Cell::new(MAX_WALKED),
            past: None,
        }
    }

    /// The disk as a past call met it.
    pub fn as_of(self, past: Option<Past<'a>>) -> Self {
        Self { past, ..self }
    }

    /// An absolute path from the top of the project, if it is inside.
    pub fn name_of<'p>(&self, path: &'p str) -> Option<&'p str> {
        path.strip_prefix(&self.root)?.strip_prefix('/').filter(|name| !name.is_empty())
    }

    /// Walks `folder`, down to `depth` levels below it.
    fn walk(&self, folder: &Path, depth: Option<usize>) -> WalkResult {
        // From the top, so that a folder that is itself ignored is never entered.
        let wanted = folder.to_owned();
        let is_entered = move |entry: &ignore::DirEntry| {
            (entry.path().starts_with(&wanted) || wanted.starts_with(entry.path()))
                && !DISPOSABLE.iter().any(|name| entry.file_name() == *name)
        };
        let top = &self.project.worktree;
        let levels_above = folder.components().count().saturating_sub(top.components().count());
        let mut walk = ignore::WalkBuilder::new(top)
            .hidden(false)
            .require_git(false)
            .max_depth(depth.map(|depth| levels_above + depth))
            .filter_entry(is_entered)
            .build()
            .flatten();
        let budget = self.entries_left.get();
        let mut paths: Vec<String> =
            walk.by_ref().take(budget).map(|entry| slashed(entry.path())).collect();
        self.entries_left.set(budget - paths.len());
        paths.sort_unstable();
        WalkResult { paths, is_whole: walk.next().is_none() }
    }
}

fn read_text(path: &Path) -> Option<String> {
    // Opening a named pipe would wait for a writer.
    if !path.is_file() {
        return None;
    }
    Some(text_file::read_unmasked(File::open(path).ok()?).ok()?.0)
}

/// A path with `/` between its parts on every system.
pub fn slashed(path: &Path) -> String {
    project::text_of(path).replace(std::path::MAIN_SEPARATOR, "/")
}

impl FileSystem for Disk<'_> {
    fn root(&self) -> &str {
        &self.root
    }

    fn home(&self) -> Option<&str> {
        self.home.as_deref()
    }

    fn spellings(&self, path: &str, follows_last_link: bool) -> Vec<String> {
        let path = Path::new(path);
        let has_name = path.file_name().is_some();
        let resolved = if follows_last_link || !has_name {
            project::resolve(path)
        } else {
            project::resolve_folder(path)
        };
        self.project.spellings(path, resolved, self.env).iter().map(|path| slashed(path)).collect()
    }

    fn exists(&self, path: &str) -> bool {
        match self.past.as_ref().and_then(|past| past.file(path)) {
            Some(before) => *before != FileBefore::Absent,
            None => fs::symlink_metadata(path).is_ok(),
        }
    }

    fn is_folder(&self, path: &str) -> bool {
        Path::new(path).is_dir()
    }

    fn text_of(&self, path: &str) -> Option<String> {
        self.past.map_or_else(|| read_text(Path::new(path)), |past| past.text_of(path))
    }

    fn setup_file(&self, name: &str) -> Option<String> {
        read_text(&self.project.worktree.join(name))
    }

    fn any_below(
        &self,
        folder: &str,
        depth: Option<usize>,
        test: &dyn Fn(&str) -> bool,
    ) -> Option<bool> {
        if !self.is_folder(folder) {
            return Some(false);
        }
        let mut listings = self.listings.borrow_mut();
        let mut key = (folder.to_owned(), depth);
        if listings.len() >= MAX_WALKS && !listings.contains_key(&key) {
            key = (self.root.clone(), None);
        }
        let WalkResult { paths, is_whole } = listings
            .entry(key)
            .or_insert_with_key(|(folder, depth)| self.walk(Path::new(folder), *depth));
        let prefix = format!("{}/", folder.trim_end_matches('/'));
        let first = paths.partition_point(|path| *path < prefix);
        let mut below = paths[first..].iter().take_while(|path| path.starts_with(&prefix));
        let is_found = test(folder) || below.any(|path| test(path));
        if is_found || *is_whole { Some(is_found) } else { None }
    }

    fn names_below(&self, folder: &str, most: usize) -> Option<Vec<String>> {
        let (mut names, mut walk) = (Vec::new(), walkdir::WalkDir::new(folder).into_iter());
        while names.len() <= most
            && let Some(entry) = walk.next()
        {
            let Ok(entry) = entry else { continue };
            if entry.file_type().is_dir()
                && DISPOSABLE.iter().any(|name| entry.file_name() == *name)
            {
                walk.skip_current_dir();
            }
            names.push(entry.file_name().to_string_lossy().into_owned());
        }
        if names.len() <= most { Some(names) } else { None }
    }

    fn branch_in(&self, folder: &str) -> Option<String> {
        if let Some(past) = &self.past {
            let is_inside = project::normalise(Path::new(folder)).starts_with(&self.root);
            return past.branch.filter(|_| is_inside).map(str::to_owned);
        }
        let git_dir =
            project::normalise(Path::new(folder)).ancestors().find_map(project::git_dir)?;
        let head = fs::read_to_string(git_dir.join("HEAD")).ok()?;
        Some(head.trim().strip_prefix("ref: refs/heads/")?.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_walk_that_is_cut_short_says_so() {
        let scratch = tempfile::tempdir().unwrap();
        let top = project::resolve(scratch.path());
        fs::create_dir(top.join("big")).unwrap();
        for number in 0..50 {
            fs::write(top.join(format!("big/{number}")), "").unwrap();
        }
        let project = Project::known("", &top);
        let env = Environment::detached(0);
        let finds_nothing = |depth| {
            let disk = Disk::new(&project, &env);
            disk.entries_left.set(10);
            disk.any_below(&slashed(&top), depth, &|_| false)
        };
        assert_eq!(finds_nothing(None), None);
        assert_eq!(finds_nothing(Some(1)), Some(false));
    }
}
