//! The archive: every message, call and result, masked and compressed. It is a file of its own, so
//! that a hook never waits for it.

mod catalog;
mod collect;
mod erase;
mod grep;
mod listing;
mod read;
mod reindex;
mod search;
mod sharing;
mod sheets;
mod vectors;
mod write;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub use listing::Listing;
use piton_core::history::{Role, Tool};
use piton_core::{Address, Id};
pub use read::{Filter, SessionSummary};
pub use search::{Hit, WordQuery};
pub use sharing::{Erasure, SharedEntry};
pub use vectors::{Meaning, Unembedded};
pub use write::{ArchiveWindow, Bookmark, NewEntry, Packed};

use crate::database::Database;
use crate::{ForgottenList, Journal, Micros, Result, migrations};

/// A connection to the archive. Each method commits.
pub struct Archive {
    database: Database,
    forgotten: ForgottenList,
    folder: PathBuf,
    timeout: Duration,
}

/// An entry, without its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ArchivedEntry {
    pub reference: Id,
    /// The content hash of the entry's text.
    pub address: Address,
    /// The session's name.
    pub session: String,
    /// The subagent's id, or empty for the main agent.
    pub agent: String,
    /// The session's project.
    pub project: String,
    pub role: Role,
    /// When it was written, or else first seen.
    pub at: Micros,
    /// The tool, if the entry is a call or a result.
    pub tool: Tool,
    /// Links a result to its call.
    pub call: u64,
    /// True for a tool result that reports a failure.
    pub is_error: bool,
    id: i64,
    window: i64,
    original: i64,
}

impl ArchivedEntry {
    /// An entry that is not in the local archive. It has no tool data and no row ids.
    pub fn elsewhere(address: Address, window: ArchiveWindow, role: Role, at: Micros) -> Self {
        let ArchiveWindow { session, agent, project } = window;
        Self {
            reference: address.reference(),
            address,
            session,
            agent,
            project,
            role,
            at,
            tool: Tool::default(),
            call: 0,
            is_error: false,
            id: 0,
            window: 0,
            original: 0,
        }
    }
}

impl Archive {
    /// Opens or creates the archive, and waits up to `timeout` whenever it is locked.
    pub fn open(folder: &Path, timeout: Duration) -> Result<Self> {
        let database = Database::open(folder, &migrations::ARCHIVE, timeout)?;
        let forgotten = ForgottenList::in_folder(folder);
        let archive = Self { database, forgotten, folder: folder.to_owned(), timeout };
        archive.database.mask_if_due(|| {
            // Opening the journal masks it too, and no proxy may ever run again to do that.
            if Journal::exists_in(folder) {
                _ = Journal::open(folder, timeout);
            }
            archive.mask_again()
        })?;
        archive.reindex_if_stale()?;
        archive.remake_stale_sketches()?;
        Ok(archive)
    }

    pub(crate) fn database(&self) -> &Database {
        &self.database
    }

    /// Where the archive of a data folder is.
    pub fn path_in(folder: &Path) -> PathBuf {
        folder.join(migrations::ARCHIVE.file_name)
    }

    /// Moves a long log into the file, after much has been added. Until then the file has yet to grow
    /// by the log's size, and a disk that fills up meanwhile would leave no room even for `gc`.
    pub fn settle(&self) {
        self.database.checkpoint_above(1 << 20);
    }

    /// Another connection, for another thread.
    pub fn reopen(&self) -> Result<Self> {
        Self::open(&self.folder, self.timeout)
    }

    /// The file's size in bytes, not counting free pages.
    pub fn size(&self) -> Result<u64> {
        self.database.size()
    }
}
