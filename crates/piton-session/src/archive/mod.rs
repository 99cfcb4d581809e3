//! Brings transcripts into the archive. One thread reads, all cores parse and pack, and one thread writes.

pub mod background;
mod batches;
mod document;
mod lines;
pub mod meaning;
pub(crate) mod past_work;

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::{fs, thread};

use anyhow::Result;
use batches::{Batch, BatchMaker};
use piton_store::Archive;

use crate::Environment;
use crate::project::Project;

/// This many of a project's latest transcripts are checked for growth before a search.
const MAX_FOLLOWED_TRANSCRIPTS: u32 = 20;

/// A file to read.
pub struct SourceFile {
    pub path: PathBuf,
    /// True if the user named it, so that it must be a transcript.
    pub is_named: bool,
}

/// The outcome of an import.
#[derive(Default)]
pub struct Imported {
    /// How many entries were new to the archive.
    pub added: usize,
    /// How many entries were read, new or not.
    pub read: usize,
    /// The projects that gained entries or already had them.
    pub projects: Vec<String>,
    pub warnings: Vec<String>,
    /// Why a file was not read.
    pub errors: Vec<String>,
}

/// The transcripts at a path: a folder's, or a file and those of its subagents.
pub fn sources_at(path: &Path) -> Vec<SourceFile> {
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
                .map(|path| SourceFile { path, is_named: false }),
        )
    };
    if path.is_dir() {
        return within(path);
    }
    let own = SourceFile { path: path.to_owned(), is_named: true };
    [own].into_iter().chain(within(&path.with_extension("").join("subagents"))).collect()
}

/// Imports what is new in some files. `project` is for those that name no folder, and `progress`
/// is told how many more bytes are done.
pub fn import(
    archive: &Archive,
    env: &Environment,
    project: &Project,
    sources: &[SourceFile],
    mut progress: impl FnMut(u64),
) -> Result<Imported> {
    let (sender, batches) = mpsc::sync_channel::<Batch>(2);
    let reader = BatchMaker::new(archive.reopen()?, env, project, sender);
    thread::scope(|scope| {
        let reading = scope.spawn(|| reader.read_all(sources));
        let mut added = 0;
        for batch in batches {
            added += archive.add(&batch.runs, &batch.bookmarks)?;
            progress(batch.bytes);
        }
        let report = reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        for project in &report.projects {
            archive.update_catalogs(Some(project))?;
        }
        archive.settle();
        Ok(Imported { added, ..report })
    })
}

/// Reads what a project's latest transcripts have gained since a hook last had them read.
pub fn catch_up(archive: &Archive, env: &Environment, project: &Project) -> Result<()> {
    let known = archive.latest_sources(&project.id, MAX_FOLLOWED_TRANSCRIPTS)?.into_iter();
    let grown =
        known.filter(|(path, read)| fs::metadata(path).is_ok_and(|file| file.len() > *read));
    let sources =
        Vec::from_iter(grown.map(|(path, _)| SourceFile { path: path.into(), is_named: false }));
    if sources.is_empty() {
        Ok(())
    } else {
        import(archive, env, project, &sources, |_| {}).map(drop)
    }
}
