//! Which hosts a rule file holds for, and which of them load it by themselves.
//!
//! A file holds for the hosts that it is written for. It holds for another host only where that
//! host has no file of its own.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use piton_hosts::rule_files::{Loading, RuleFile, RuleFileName};
use piton_hosts::{Host, HostSet};

use super::places::{self, FoundFile};
use crate::Environment;
use crate::project::Project;

/// How each host stands to one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Audience {
    /// The hosts whose agents are to follow the file.
    pub holds_for: HostSet,
    /// The hosts that read another file in its place.
    pub overridden_for: HostSet,
    /// The hosts that load it at every start and after every compaction.
    pub loaded_at_start_by: HostSet,
    /// The hosts that load it when they open a file that it covers, and drop it at a compaction.
    pub loaded_on_touch_by: HostSet,
    /// The hosts that load only its beginning at a start.
    pub cut_short_by: HostSet,
}

impl Audience {
    /// For rules that hold for all of `hosts`, and that none of them loads.
    pub(super) fn of(hosts: HostSet) -> Self {
        Self { holds_for: hosts, ..Self::default() }
    }

    /// For a file that is reached in two ways.
    pub(super) fn with(self, other: Self) -> Self {
        Self {
            holds_for: self.holds_for | other.holds_for,
            overridden_for: self.overridden_for | other.overridden_for,
            loaded_at_start_by: self.loaded_at_start_by | other.loaded_at_start_by,
            loaded_on_touch_by: self.loaded_on_touch_by | other.loaded_on_touch_by,
            cut_short_by: self.cut_short_by | other.cut_short_by,
        }
    }
}

/// The rule files of one folder of the project.
pub(super) struct Folder<'a> {
    /// Relative to the worktree.
    pub name: &'a str,
    /// True if the agent was started in the folder or below it.
    pub is_around_agent: bool,
    pub files: Vec<FoundFile>,
}

/// The rule files of the folders that concern an agent, outermost first.
pub(super) struct Survey<'a> {
    env: &'a Environment,
    project: &'a Project,
    pub folders: Vec<Folder<'a>>,
    /// The files that the host has reported loading, or `None` if it is too early to know.
    reported: Option<Vec<String>>,
}

impl<'a> Survey<'a> {
    /// Looks in the folders above `inside_launch_dir` and above each of `paths`.
    pub fn of(
        env: &'a Environment,
        project: &'a Project,
        inside_launch_dir: &'a str,
        paths: impl Iterator<Item = &'a String>,
        reported: Option<Vec<String>>,
    ) -> Self {
        let around_agent: BTreeSet<&str> = places::folders_above(inside_launch_dir).collect();
        let mut names = around_agent.clone();
        names.extend(paths.flat_map(|path| places::folders_above(path)));
        let folders = names.into_iter().map(|name| Folder {
            name,
            is_around_agent: around_agent.contains(name),
            files: places::in_folder(&project.worktree.join(name), name),
        });
        Self {
            env,
            project,
            folders: folders.filter(|it| !it.files.is_empty()).collect(),
            reported,
        }
    }

    /// How a host treats `file`, which is one of `siblings`.
    pub fn loading(&self, host: &dyn Host, file: &FoundFile, siblings: &[FoundFile]) -> Loading {
        let Some(name) = file.name else { return Loading::Foreign };
        let loading = host.loading(&RuleFile {
            name,
            len: file.metadata.len(),
            len_beside: &|name| len_among(siblings, name),
            is_any_around: &|names| self.is_any_around(names),
        });
        let is_among = |paths: &Vec<String>| paths.iter().any(|path| path.ends_with(name.name));
        // A file further down is loaded, and reported, only after the call that Piton would answer.
        let is_further_down = || {
            let mut folders = self.folders.iter().filter(|folder| !folder.is_around_agent);
            folders.any(|folder| folder.files.iter().any(|other| other.path == file.path))
        };
        match loading {
            _ if file.is_misspelled && loading.is_own() => Loading::Never,
            Loading::IfReported
                if self.reported.as_ref().is_none_or(is_among) || is_further_down() =>
            {
                Loading::Always
            }
            Loading::IfReported => Loading::Never,
            _ => loading,
        }
    }

    /// True if a file that is written for `host` holds wherever those of `folder` do.
    pub fn has_own_file(&self, host: &dyn Host, folder: &Folder<'_>) -> bool {
        let is_above = |other: &&Folder<'_>| {
            other.is_around_agent || Path::new(folder.name).starts_with(other.name)
        };
        self.folders.iter().filter(is_above).any(|Folder { files, .. }| {
            files
                .iter()
                .any(|file| file.metadata.len() > 0 && self.loading(host, file, files).is_own())
        })
    }

    fn is_any_around(&self, names: &[RuleFileName]) -> bool {
        let has_text = |folder: &Folder<'_>| {
            names.iter().any(|&name| len_among(&folder.files, name).is_some_and(|len| len > 0))
        };
        self.folders.iter().any(|folder| folder.is_around_agent && has_text(folder))
            || names.iter().any(|&name| self.is_above_project(name))
    }

    /// Hosts look above the project too. The user's own folder, such as `~/.claude`, does not count.
    fn is_above_project(&self, name: RuleFileName) -> bool {
        self.project.worktree.ancestors().skip(1).any(|above| {
            let folder = above.join(name.folder);
            fs::metadata(folder.join(name.name)).is_ok_and(|file| file.is_file() && file.len() > 0)
                && !places::user_folders(&self.env.user)
                    .any(|(users, _)| crate::project::resolve(&users) == folder)
        })
    }
}

fn len_among(files: &[FoundFile], name: RuleFileName) -> Option<u64> {
    let file = files.iter().find(|file| file.name == Some(name) && !file.is_misspelled)?;
    Some(file.metadata.len())
}
