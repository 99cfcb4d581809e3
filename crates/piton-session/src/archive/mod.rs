//! Brings transcripts into the archive. One thread reads, all cores parse and pack, and one thread writes.

pub mod background;
mod lines;
mod reader;

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::{fs, thread};

use anyhow::Result;
use piton_store::Archive;
use reader::{Batch, Reader};

use crate::Environment;
use crate::project::Project;

/// So many of a project's transcripts are checked for growth before it is searched.
const FOLLOWED: u32 = 20;

/// A file to read.
pub struct Source {
    pub path: PathBuf,
    /// Whether the user named it, so that it must be a transcript.
    pub is_named: bool,
}

#[derive(Default)]
pub struct Imported {
    pub added: usize,
    pub read: usize,
    /// The projects that gained entries or already had them.
    pub projects: Vec<String>,
    pub warnings: Vec<String>,
    /// Why a file was not read.
    pub errors: Vec<String>,
}

/// Where Claude Code and Codex keep their transcripts on this machine.
pub fn host_folders(env: &Environment) -> Vec<PathBuf> {
    let claude =
        piton_hosts::claude::user_dir(&env.user).into_iter().map(|folder| folder.join("projects"));
    let codex = piton_hosts::codex::user_dir(&env.user)
        .into_iter()
        .flat_map(|it| ["sessions", "archived_sessions"].map(|name| it.join(name)));
    claude.chain(codex).filter(|folder| folder.is_dir()).collect()
}

/// The transcripts at a path: a folder's, or a file and those of its subagents.
pub fn sources_at(path: &Path) -> Vec<Source> {
    let is_json = |path: &PathBuf| {
        path.extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("jsonl") || it.eq_ignore_ascii_case("json"))
    };
    let within = |folder: &Path| {
        let files = walkdir::WalkDir::new(folder)
            .sort_by_file_name()
            .into_iter()
            .flatten()
            .map(|entry| entry.into_path());
        Vec::from_iter(
            files
                .filter(|path| is_json(path) && path.is_file())
                .map(|path| Source { path, is_named: false }),
        )
    };
    if path.is_dir() {
        return within(path);
    }
    let own = Source { path: path.to_owned(), is_named: true };
    [own].into_iter().chain(within(&path.with_extension("").join("subagents"))).collect()
}

/// Imports what is new in some files. `project` is for those that name no folder, and `progress`
/// is told how many more bytes are done.
pub fn import(
    archive: &Archive,
    env: &Environment,
    project: &Project,
    sources: &[Source],
    mut progress: impl FnMut(u64),
) -> Result<Imported> {
    let (sender, batches) = mpsc::sync_channel::<Batch>(2);
    let reader = Reader::new(archive.reopen()?, env, project, sender);
    thread::scope(|scope| {
        let reading = scope.spawn(|| reader.read_all(sources));
        let mut added = 0;
        for batch in batches {
            added += archive.add(&batch.runs, &batch.bookmarks)?;
            progress(batch.bytes);
        }
        Ok(Imported {
            added,
            ..reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    })
}

/// Reads what a project's latest transcripts have gained since a hook last had them read.
pub fn catch_up(archive: &Archive, env: &Environment, project: &Project) -> Result<()> {
    let known = archive.latest_sources(&project.id, FOLLOWED)?.into_iter();
    let grown =
        known.filter(|(path, read)| fs::metadata(path).is_ok_and(|file| file.len() > *read));
    let sources =
        Vec::from_iter(grown.map(|(path, _)| Source { path: path.into(), is_named: false }));
    if sources.is_empty() {
        Ok(())
    } else {
        import(archive, env, project, &sources, |_| {}).map(drop)
    }
}
