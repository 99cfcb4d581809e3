//! Where rule files are kept. A hook looks only in the folders that concern it and never walks the
//! project, so its cost does not grow with the repository.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use piton_hosts::rule_files::{self, RuleFileName, ToolFolder};
use piton_hosts::{HOSTS, UserEnvironment};

use crate::project::{self, Project};

pub struct FoundFile {
    pub path: PathBuf,
    /// For a link, that of its target.
    pub metadata: Metadata,
    is_link: bool,
    /// `None` for a file that was not found by its name, such as an import.
    pub name: Option<RuleFileName>,
    /// True if hosts miss the file because of its case or its extension.
    pub is_misspelled: bool,
}

impl FoundFile {
    /// Returns `None` unless there is a regular file at `path`, or a link to one.
    pub fn at(path: PathBuf) -> Option<Self> {
        let own = fs::symlink_metadata(&path).ok()?;
        let is_link = own.is_symlink();
        let metadata = if is_link { fs::metadata(&path).ok()? } else { own };
        if !metadata.is_file() {
            return None;
        }
        Some(Self { path, metadata, is_link, name: None, is_misspelled: false })
    }

    fn named(path: PathBuf, name: RuleFileName, is_misspelled: bool) -> Option<Self> {
        Some(Self { name: Some(name), is_misspelled, ..Self::at(path)? })
    }

    /// The path under which the file is read. A link within the project shares its target's book,
    /// unless the link's name pins every item.
    pub fn real_path(&self, project: &Project) -> PathBuf {
        if self.is_link && !is_pinned_whole(&self.path) {
            let target = project::resolve(&self.path);
            if target.starts_with(&project.worktree) {
                return target;
            }
        }
        self.path.clone()
    }
}

/// The rule files that belong to a folder of the project.
pub fn in_folder(folder: &Path, relative: &str) -> Vec<FoundFile> {
    let mut found = plain_files(folder, relative, FoundFile::named);
    for tool in tool_folders() {
        found.extend(in_tool_folder(&folder.join(tool.name), tool));
    }
    found
}

/// The files such as `AGENTS.md` that `look_up` finds directly in a folder.
fn plain_files(
    folder: &Path,
    relative: &str,
    look_up: fn(PathBuf, RuleFileName, bool) -> Option<FoundFile>,
) -> Vec<FoundFile> {
    // `docs/agents.md` is a page about agents.
    let is_documentation = relative
        .split('/')
        .any(|part| ["doc", "docs", "content"].iter().any(|name| part.eq_ignore_ascii_case(name)));
    // A disk that ignores case finds that page as `AGENTS.md`, and only a listing shows its name.
    let is_listed = |name: &str| {
        fs::read_dir(folder).into_iter().flatten().flatten().any(|it| it.file_name() == name)
    };
    let mut found = Vec::new();
    for spellings in rule_files::layouts().flat_map(|layout| layout.files) {
        let Some((&name, misspellings)) = spellings.split_first() else { continue };
        let find = |written: &str| {
            look_up(folder.join(written), RuleFileName::plain(name), written != name)
        };
        found.extend(match find(name) {
            file if is_documentation => file.filter(|_| is_listed(name)),
            None => misspellings.iter().find_map(|written| find(written)),
            file => file,
        });
    }
    found
}

fn tool_folders() -> impl Iterator<Item = &'static ToolFolder> {
    rule_files::layouts().flat_map(|layout| layout.folders)
}

/// The folders of the user's own rule files, such as `~/.claude`, each with its layout.
pub fn user_folders(env: &UserEnvironment) -> impl Iterator<Item = (PathBuf, &'static ToolFolder)> {
    HOSTS.iter().filter_map(|host| {
        let tool = host.profile().rule_files.folders.first()?;
        Some((host.user_dir(env)?, tool))
    })
}

/// The rule files in a folder such as `.claude` or `.cursor`.
pub fn in_tool_folder(folder: &Path, tool: &ToolFolder) -> Vec<FoundFile> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let written = entry.file_name();
        let look_up = |names: &[&'static str]| {
            let name = *names.iter().find(|name| written.eq_ignore_ascii_case(name))?;
            Some(RuleFileName { folder: tool.name, name })
        };
        if let Some(name) = look_up(tool.files).or_else(|| look_up(tool.pinned_files)) {
            found.extend(FoundFile::named(entry.path(), name, written != name.name));
        } else if let Some(name) = look_up(tool.trees) {
            found.extend(in_tree(&entry.path(), name, written != name.name));
        }
    }
    found.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    found
}

/// The Markdown files below a folder. Hosts find only those with the right ending.
fn in_tree(
    folder: &Path,
    name: RuleFileName,
    is_misspelled: bool,
) -> impl Iterator<Item = FoundFile> {
    let entries = walkdir::WalkDir::new(folder).follow_links(true).into_iter().flatten();
    let paths = entries.map(walkdir::DirEntry::into_path).filter(|path| is_markdown(path));
    paths.filter_map(move |path| {
        let is_misspelled =
            is_misspelled || !path.to_string_lossy().ends_with(name.ending_in_tree());
        FoundFile::named(path, name, is_misspelled)
    })
}

pub fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| {
        ["md", "mdc", "markdown"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    })
}

/// True if the file exists only to hold rules, so that every item in it is pinned.
pub fn is_pinned_whole(path: &Path) -> bool {
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return false };
    let tools = tool_folders().filter(|tool| folder.ends_with(tool.name));
    tools.flat_map(|tool| tool.pinned_files).any(|pinned| name.eq_ignore_ascii_case(pinned))
}

/// The folders above a relative path, outermost first, from the top of the worktree (`""`).
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    std::iter::once("").chain(path.match_indices('/').map(|(at, _)| &path[..at]))
}

/// Every folder of the worktree that git does not ignore, but for repositories inside it.
pub fn all_folders(project: &Project) -> BTreeSet<String> {
    walk(project, false).collect()
}

/// The same with the files in them. A folder's name ends in `/`.
pub fn all_files(project: &Project) -> Vec<String> {
    let folders = walk(project, false).map(|folder| folder + "/");
    folders.chain(walk(project, true)).collect()
}

fn walk(project: &Project, has_files: bool) -> impl Iterator<Item = String> {
    let is_entered = move |entry: &ignore::DirEntry| {
        if !entry.file_type().is_some_and(|kind| kind.is_dir()) {
            return has_files;
        }
        ![".git", "node_modules"].iter().any(|name| entry.file_name() == *name)
            && !entry.path().join(".git").exists()
    };
    let walk = ignore::WalkBuilder::new(&project.worktree)
        .hidden(false)
        .require_git(false)
        .filter_entry(is_entered)
        .build();
    walk.flatten().filter_map(|entry| project.relative(entry.path()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Finds a file as the usual disks of macOS and Windows do.
    fn ignoring_case(path: PathBuf, name: RuleFileName, is_misspelled: bool) -> Option<FoundFile> {
        let mut entries = fs::read_dir(path.parent()?).ok()?.flatten();
        let wanted = path.file_name()?;
        let entry = entries.find(|entry| entry.file_name().eq_ignore_ascii_case(wanted))?;
        Some(FoundFile {
            path: path.clone(),
            ..FoundFile::named(entry.path(), name, is_misspelled)?
        })
    }

    #[test]
    fn a_page_of_documentation_is_no_rule_file_on_a_disk_that_ignores_case() {
        for (relative, name, is_rule_file) in [
            ("docs", "agents.md", false),
            ("site/Docs/tools", "Claude.md", false),
            ("docs", "AGENTS.md", true),
            ("api", "agents.md", true),
        ] {
            let folder = tempfile::tempdir().unwrap();
            fs::write(folder.path().join(name), "Never rebase.").unwrap();
            let found = plain_files(folder.path(), relative, ignoring_case);
            assert_eq!(found.len(), usize::from(is_rule_file), "{relative}/{name}");
            assert!(found.iter().all(|file| !file.is_misspelled));
        }
    }
}
