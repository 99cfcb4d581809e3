//! The real disk, as the guard sees it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::{self, File};
use std::path::Path;

use piton_core::guard::Surroundings;

use crate::project::{self, Project};
use crate::{Environment, text_file};

/// A call looks at no more entries than this, however many folders it names.
const MOST_WALKED: usize = 5000;
/// Folders that are removed without a thought, whether or not git is told to ignore them.
const DISPOSABLE: [&str; 6] = [".git", ".venv", "__pycache__", "dist", "node_modules", "target"];

pub struct Disk<'a> {
    project: &'a Project,
    env: &'a Environment,
    root: String,
    home: Option<String>,
    walked: RefCell<(usize, HashMap<String, Vec<String>>)>,
}

impl<'a> Disk<'a> {
    pub fn new(project: &'a Project, env: &'a Environment) -> Self {
        let (root, home) = (slashed(&project.worktree), env.home().map(slashed));
        Self { project, env, root, home, walked: RefCell::default() }
    }

    /// An absolute path from the top of the project, if it is inside.
    pub fn name_of<'p>(&self, path: &'p str) -> Option<&'p str> {
        path.strip_prefix(&self.root)?.strip_prefix('/').filter(|name| !name.is_empty())
    }

    fn walk(&self, folder: &Path, budget: &mut usize) -> Vec<String> {
        // From the top, so that a folder that is itself ignored is never entered.
        let wanted = folder.to_owned();
        let is_entered = move |entry: &ignore::DirEntry| {
            (entry.path().starts_with(&wanted) || wanted.starts_with(entry.path()))
                && !DISPOSABLE.iter().any(|name| entry.file_name() == *name)
        };
        let walk = ignore::WalkBuilder::new(&self.project.worktree)
            .hidden(false)
            .require_git(false)
            .filter_entry(is_entered)
            .build();
        let found: Vec<String> =
            walk.flatten().take(*budget).map(|entry| slashed(entry.path())).collect();
        *budget -= found.len();
        found
    }
}

/// A path with `/` between its parts on every system.
pub fn slashed(path: &Path) -> String {
    project::text_of(path).replace(std::path::MAIN_SEPARATOR, "/")
}

impl Surroundings for Disk<'_> {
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
        fs::symlink_metadata(path).is_ok()
    }

    fn is_folder(&self, path: &str) -> bool {
        Path::new(path).is_dir()
    }

    fn text_of(&self, path: &str) -> Option<String> {
        // Opening a named pipe would wait for a writer.
        let file = Path::new(path).is_file().then(|| File::open(path).ok())??;
        Some(text_file::read(file).ok()?.text.as_str().to_owned())
    }

    fn files_below(&self, folder: &str) -> Vec<String> {
        let (count, by_folder) = &mut *self.walked.borrow_mut();
        let found = by_folder.entry(folder.to_owned()).or_insert_with(|| {
            let mut budget = MOST_WALKED.saturating_sub(*count);
            let found = if self.is_folder(folder) {
                self.walk(Path::new(folder), &mut budget)
            } else {
                Vec::new()
            };
            *count = MOST_WALKED - budget;
            found
        });
        found.clone()
    }

    fn names_below(&self, folder: &str, most: usize) -> Option<Vec<String>> {
        let (mut names, mut walk) = (Vec::new(), walkdir::WalkDir::new(folder).into_iter());
        while let Some(entry) = walk.next().filter(|_| names.len() <= most) {
            let Ok(entry) = entry else { continue };
            if entry.file_type().is_dir()
                && DISPOSABLE.iter().any(|name| entry.file_name() == *name)
            {
                walk.skip_current_dir();
            }
            names.push(entry.file_name().to_string_lossy().into_owned());
        }
        (names.len() <= most).then_some(names)
    }

    fn branch_in(&self, folder: &str) -> Option<String> {
        let git_dir =
            project::normalise(Path::new(folder)).ancestors().find_map(project::git_dir)?;
        let head = fs::read_to_string(git_dir.join("HEAD")).ok()?;
        Some(head.trim().strip_prefix("ref: refs/heads/")?.to_owned())
    }
}
