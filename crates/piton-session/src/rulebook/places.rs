//! Where rule files are kept. A hook looks only in the folders that concern it and never walks the
//! project, so its cost does not grow with the repository.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use piton_hosts::rule_files::{self, Loading, RuleFileName, ToolFolder};
use piton_hosts::{HOSTS, HostSet, UserEnvironment};

use crate::project::Project;

pub struct FoundFile {
    pub path: PathBuf,
    pub metadata: Metadata,
    /// `None` for a file that no host finds by its name: an import, or a misspelled one.
    name: Option<RuleFileName>,
}

impl FoundFile {
    /// Returns `None` unless there is a regular file at `path`.
    pub fn at(path: PathBuf, name: Option<RuleFileName>) -> Option<Self> {
        let metadata = fs::metadata(&path).ok().filter(Metadata::is_file)?;
        Some(Self { path, metadata, name })
    }

    /// The hosts that treat the file in this way.
    pub fn hosts_with(&self, loading: Loading) -> HostSet {
        let Some(name) = self.name else { return HostSet::EMPTY };
        let hosts = HOSTS.iter().filter(|host| host.loading(name, self.metadata.len()) == loading);
        hosts.fold(HostSet::EMPTY, |set, &host| set | HostSet::of(host))
    }

    /// True if the file is where some host looks for it.
    pub fn is_known_to_a_host(&self) -> bool {
        self.name.is_some_and(|name| {
            HOSTS.iter().any(|host| host.loading(name, self.metadata.len()) != Loading::Never)
        })
    }
}

/// The rule files that belong to a folder of the project.
pub fn in_folder(folder: &Path, relative: &str) -> Vec<FoundFile> {
    // `docs/agents.md` is a page about agents.
    let is_documentation =
        relative.split('/').any(|part| matches!(part, "doc" | "docs" | "content"));
    let mut found = Vec::new();
    for spellings in rule_files::layouts().flat_map(|layout| layout.files) {
        let Some((&name, misspellings)) = spellings.split_first() else { continue };
        let mut file = FoundFile::at(folder.join(name), Some(RuleFileName { folder: "", name }));
        if file.is_none() && !is_documentation {
            file = misspellings.iter().find_map(|name| FoundFile::at(folder.join(name), None));
        }
        found.extend(file);
    }
    for tool in tool_folders() {
        found.extend(in_tool_folder(&folder.join(tool.name), tool));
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
        // The outer option says whether it is listed, and the inner one whether it is spelled right.
        let look_up = |names: &[&'static str]| {
            let name = *names.iter().find(|name| written.eq_ignore_ascii_case(name))?;
            Some(if written == name {
                Some(RuleFileName { folder: tool.name, name })
            } else {
                None
            })
        };
        if let Some(name) = look_up(tool.files).or_else(|| look_up(tool.pinned_files)) {
            found.extend(FoundFile::at(entry.path(), name));
        } else if let Some(name) = look_up(tool.trees) {
            found.extend(in_tree(&entry.path(), name));
        }
    }
    found.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    found
}

/// The Markdown files below a folder. Hosts find only those that end in `.md`.
fn in_tree(folder: &Path, name: Option<RuleFileName>) -> impl Iterator<Item = FoundFile> {
    let entries = walkdir::WalkDir::new(folder).follow_links(true).into_iter().flatten();
    let paths = entries.map(walkdir::DirEntry::into_path).filter(|path| is_markdown(path));
    paths.filter_map(move |path| {
        let name = if path.extension() == Some(OsStr::new("md")) { name } else { None };
        FoundFile::at(path, name)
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
