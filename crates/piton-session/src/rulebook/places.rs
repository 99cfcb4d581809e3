//! Where rule files are kept. A hook looks only in the folders that concern it and never walks the
//! project, so its cost does not grow with the repository.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use crate::project::Project;

/// What a file is to Claude Code, which decides whether Piton has to deliver it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A `CLAUDE.md`, which it loads whatever the frontmatter says.
    Memory,
    /// In `.claude/rules`, which it loads unless the file is scoped.
    ClaudeRule,
    /// An `AGENTS.md`, which some versions load if there is no `CLAUDE.md`.
    Agents,
    /// A file that it does not know.
    Foreign,
}

pub struct Found {
    pub path: PathBuf,
    pub metadata: Metadata,
    pub role: Role,
}

impl Found {
    pub fn at(path: PathBuf, role: Role) -> Option<Self> {
        let metadata = fs::metadata(&path).ok().filter(Metadata::is_file)?;
        Some(Self { path, metadata, role })
    }
}

/// The proper spelling, then those that work on macOS and Windows and so end up in repositories.
const NAMED_FILES: &[(Role, &[&str])] = &[
    (Role::Memory, &["CLAUDE.md", "claude.md", "Claude.md", "CLAUDE.MD"]),
    (Role::Memory, &["CLAUDE.local.md", "claude.local.md", "Claude.local.md", "CLAUDE.LOCAL.md"]),
    (Role::Agents, &["AGENTS.md", "agents.md", "Agents.md", "AGENTS.MD"]),
    (Role::Foreign, &[".cursorrules"]),
];
const TOOL_FOLDERS: [&str; 3] = [".claude", ".cursor", ".github"];
const PINNED_WHOLE: [&str; 2] = ["constraints.md", "reinject.md"];

/// The rule files that belong to a folder of the project.
pub fn in_folder(folder: &Path, relative: &str) -> Vec<Found> {
    // `docs/agents.md` is a page about agents.
    let is_documentation =
        relative.split('/').any(|part| matches!(part, "doc" | "docs" | "content"));
    let mut found = Vec::new();
    for (role, spellings) in NAMED_FILES {
        let mut spellings =
            spellings.iter().take(if is_documentation { 1 } else { usize::MAX }).enumerate();
        found.extend(spellings.find_map(|(index, name)| {
            Found::at(folder.join(name), if index == 0 { *role } else { Role::Foreign })
        }));
    }
    for tool in TOOL_FOLDERS {
        found.extend(in_tool_folder(&folder.join(tool), tool));
    }
    found
}

/// The rule files in a `.claude`, `.cursor` or `.github` folder.
pub fn in_tool_folder(folder: &Path, tool: &str) -> Vec<Found> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let role_if = |proper: &str, role| if name == proper { role } else { Role::Foreign };
        match (tool, name.to_string_lossy().to_lowercase().as_str()) {
            (".claude", "claude.md") => {
                found.extend(Found::at(entry.path(), role_if("CLAUDE.md", Role::Memory)))
            }
            (".claude", "rules") => {
                found.extend(below(&entry.path(), role_if("rules", Role::ClaudeRule)))
            }
            (".cursor", "rules") | (".github", "instructions") => {
                found.extend(below(&entry.path(), Role::Foreign))
            }
            (".github", "copilot-instructions.md") => {
                found.extend(Found::at(entry.path(), Role::Foreign))
            }
            (".claude", name) if PINNED_WHOLE.contains(&name) => {
                found.extend(Found::at(entry.path(), Role::Foreign))
            }
            _ => {}
        }
    }
    found.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    found
}

fn below(folder: &Path, role: Role) -> impl Iterator<Item = Found> {
    let entries = walkdir::WalkDir::new(folder).follow_links(true).into_iter().flatten();
    entries.map(walkdir::DirEntry::into_path).filter(|path| is_markdown(path)).filter_map(
        move |path| {
            let role =
                if path.extension() == Some(OsStr::new("md")) { role } else { Role::Foreign };
            Found::at(path, role)
        },
    )
}

pub fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| {
        ["md", "mdc", "markdown"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    })
}

/// Whether the file exists only to hold rules, so that every item in it is pinned.
pub fn is_pinned_whole(path: &Path) -> bool {
    path.parent().is_some_and(|folder| folder.ends_with(".claude"))
        && path
            .file_name()
            .is_some_and(|name| PINNED_WHOLE.iter().any(|known| name.eq_ignore_ascii_case(known)))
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
