//! What the binary has read from its process, as plain values.

use std::path::{Path, PathBuf};

use piton_hosts::UserEnvironment;
use piton_hosts::hook_options::DEFAULT_RULES_MAX_CHARS;
use piton_store::Micros;

use crate::models::{Embeddings, Endpoint};
use crate::time;

#[derive(Clone)]
pub struct Environment {
    /// The folder that holds the ledger and the archive.
    pub data_dir: PathBuf,
    pub user: UserEnvironment,
    pub embeddings: Embeddings,
    pub judge: Option<Endpoint>,
    /// How many characters of rules a brief has room for, where the host passes on that much.
    pub rules_max_chars: usize,
    /// Starts a job in a folder and does not wait for it.
    pub start_job: fn(BackgroundJob<'_>, &Path),
    pub now: Micros,
}

/// Work that is too slow for a hook, and so gets a process of its own.
#[derive(Clone, Copy)]
pub enum BackgroundJob<'a> {
    /// Adds the new lines of a transcript to the archive.
    Import(&'a Path),
    /// Compiles the checks that a brief postponed. A hook that comes sooner does so itself.
    Compile,
    /// Embeds the project's new rules.
    Embed,
    /// Exchanges rules with the team, if the user has one.
    Sync,
}

impl Environment {
    /// A copy with the current time, for a process that lives longer than one event.
    pub fn as_of_now(&self) -> Self {
        Self { now: time::now(), ..self.clone() }
    }

    /// For replaying a session at some time, with none of the user's own files and models.
    pub fn detached(now: Micros) -> Self {
        Self {
            data_dir: PathBuf::new(),
            user: UserEnvironment::EMPTY,
            embeddings: Embeddings::default(),
            judge: None,
            rules_max_chars: DEFAULT_RULES_MAX_CHARS,
            start_job: |_, _| {},
            now,
        }
    }

    pub fn home(&self) -> Option<&Path> {
        self.user.home.as_deref()
    }

    /// A path as a person would write it: relative to `base` if it is inside, else to `~`.
    pub fn display(&self, path: &Path, base: &Path) -> String {
        self.user.display(path, base)
    }
}
