//! The ledger's file. The modules beside this one hold its queries.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::Result;
use crate::database::Database;
use crate::migrations::LEDGER;

/// A connection to the ledger. Dropping it discards what was not committed.
pub struct Ledger(Database);

impl Ledger {
    /// Where the ledger of a data folder is.
    pub fn path_in(folder: &Path) -> PathBuf {
        folder.join(LEDGER.file_name)
    }

    /// Opens or creates the ledger, and waits up to `patience` whenever it is locked.
    pub fn open(folder: &Path, patience: Duration) -> Result<Self> {
        Database::open(folder, &LEDGER, patience).map(Self)
    }

    /// A private copy in memory, for previews and for carrying on when the file cannot be written.
    pub fn copy_of(folder: &Path, patience: Duration) -> Result<Self> {
        Database::copy_of(folder, &LEDGER, patience).map(Self)
    }

    /// A copy in memory of what is committed.
    pub fn fork(&self) -> Result<Self> {
        self.0.fork().map(Self)
    }

    /// A ledger that starts empty and is never saved.
    pub fn in_memory() -> Result<Self> {
        Database::in_memory(&LEDGER).map(Self)
    }
}

impl Deref for Ledger {
    type Target = Database;

    fn deref(&self) -> &Database {
        &self.0
    }
}
