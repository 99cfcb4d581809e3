//! The ledger's file. The modules beside this one hold its queries.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::time::Duration;

use piton_core::forgotten::Secrets;

use crate::database::Database;
use crate::migrations::LEDGER;
use crate::{ForgottenList, Result};

/// A connection to the ledger. Dropping it discards what was not committed.
pub struct Ledger {
    database: Database,
    forgotten: ForgottenList,
}

impl Ledger {
    /// Where the ledger of a data folder is.
    pub fn path_in(folder: &Path) -> PathBuf {
        folder.join(LEDGER.file_name)
    }

    /// Opens or creates the ledger, and waits up to `timeout` whenever it is locked.
    pub fn open(folder: &Path, timeout: Duration) -> Result<Self> {
        Self::of(Database::open(folder, &LEDGER, timeout)?, folder)
    }

    /// A private copy in memory, for previews and for carrying on when the file cannot be written.
    pub fn copy_of(folder: &Path, timeout: Duration) -> Result<Self> {
        Self::of(Database::copy_of(folder, &LEDGER, timeout)?, folder)
    }

    fn of(database: Database, folder: &Path) -> Result<Self> {
        let ledger = Self { database, forgotten: ForgottenList::in_folder(folder) };
        ledger.mask_if_due(|| ledger.change(|| ledger.redact(None, &Secrets)).map(drop))?;
        Ok(ledger)
    }

    /// An in-memory copy of what is committed, with an empty forgotten list.
    pub fn fork(&self) -> Result<Self> {
        Ok(Self { database: self.database.fork()?, forgotten: ForgottenList::default() })
    }

    /// A ledger that starts empty and is never saved. It still keeps out what is on `forgotten`.
    pub fn in_memory(forgotten: ForgottenList) -> Result<Self> {
        Ok(Self { database: Database::in_memory(&LEDGER)?, forgotten })
    }

    /// The list of what must be kept out of the ledger.
    pub fn forgotten(&self) -> &ForgottenList {
        &self.forgotten
    }
}

impl Deref for Ledger {
    type Target = Database;

    fn deref(&self) -> &Database {
        &self.database
    }
}
