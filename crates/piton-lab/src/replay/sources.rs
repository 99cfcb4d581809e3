//! Sorts transcripts into sessions. Hosts give each subagent a file of its own.

use std::path::{Path, PathBuf};

use piton_hosts::transcript;
use piton_session::archive::{self, SourceFile};
use rayon::prelude::*;

/// The transcripts of one session.
pub struct SessionFiles {
    /// The main agent's comes first.
    pub(super) paths: Vec<PathBuf>,
    name: Option<String>,
    /// Where the agent was started. Empty if the transcript does not say.
    pub(super) folder: PathBuf,
    /// True if the user named the main agent's file.
    pub(super) is_named: bool,
}

impl SessionFiles {
    /// Passes over files that cannot be read. A file that the user named brings its subagents'.
    pub fn among(sources: &[SourceFile]) -> Vec<Self> {
        let mut files = Vec::new();
        for SourceFile { path, is_named } in sources {
            let found = if *is_named { archive::sources_at(path) } else { Vec::new() };
            files.push((path.clone(), *is_named));
            files.extend(found.into_iter().skip(1).map(|subagents| (subagents.path, false)));
        }
        files.sort();
        files.dedup_by(|later, first| later.0 == first.0);

        let open = |(path, is_named): (PathBuf, bool)| {
            let header = transcript::first_message(&path).ok()??;
            let folder = header.folder.unwrap_or_default().into();
            let files = Self { paths: vec![path], name: header.session, folder, is_named };
            Some((files, header.subagent.is_some()))
        };
        let opened: Vec<(Self, bool)> = files.into_par_iter().filter_map(open).collect();
        let (subagents, mains): (Vec<_>, Vec<_>) = opened.into_iter().partition(|(_, it)| *it);
        let mut sessions = Vec::from_iter(mains.into_iter().map(|(files, _)| files));
        for (subagent, _) in subagents {
            let Some(name) = &subagent.name else { continue };
            // A fork's first message can still name its parent, so a file's name says more.
            let by_file = sessions.iter().position(|it| is_called(&it.paths[0], name));
            let owner = by_file.or_else(|| sessions.iter().position(|it| it.name == subagent.name));
            if let Some(owner) = owner {
                sessions[owner].paths.extend(subagent.paths);
            }
        }
        sessions
    }
}

fn is_called(path: &Path, session: &str) -> bool {
    path.file_stem().is_some_and(|stem| stem == session)
}
