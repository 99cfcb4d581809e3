//! Opening, locking and closing one of the SQLite files.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, OpenFlags, Params, Row};

use crate::connection::{self, connect, wal_path};
use crate::erase::ScrubMark;
use crate::migrations::Schema;
use crate::{Error, ForgottenList, Result};

const SQLITE_MAGIC: &[u8] = b"SQLite format 3\0";

/// A connection. Reads take no lock; the first write opens a transaction, which dropping discards.
pub struct Database {
    connection: Connection,
    /// `None` for an in-memory database.
    path: Option<PathBuf>,
    schema: &'static Schema,
    /// The write-ahead log is truncated once a commit leaves it longer than this many bytes.
    max_wal_bytes: Cell<u64>,
    /// While text is being erased: how many rows this connection had changed at its last commit.
    changes_before: Cell<Option<u64>>,
}

impl Database {
    fn new(connection: Connection, path: Option<PathBuf>, schema: &'static Schema) -> Self {
        let max_wal_bytes = schema.max_wal_bytes.into();
        Self { connection, path, schema, max_wal_bytes, changes_before: Cell::default() }
    }

    /// Opens or creates the file, and waits up to `timeout` whenever it is locked.
    pub(crate) fn open(folder: &Path, schema: &'static Schema, timeout: Duration) -> Result<Self> {
        let path = folder.join(schema.file_name);
        let is_new = !exists_intact(&path)?;
        if is_new {
            create_folder(folder)?;
            create_private(&path)?;
        }
        let (connection, is_outdated) = connection::open(folder, schema, timeout)?;
        let database = Self::new(connection, Some(path), schema);
        if is_outdated {
            database.checkpoint();
            // An earlier release may not have recorded that it left a `forget` unfinished.
            if !is_new && ForgottenList::in_folder(folder).revision()? > 0 {
                ScrubMark::in_folder(folder).raise()?;
            }
        }
        Ok(database)
    }

    pub(crate) fn copy_of(
        folder: &Path,
        schema: &'static Schema,
        timeout: Duration,
    ) -> Result<Self> {
        let path = folder.join(schema.file_name);
        let mut connection = Connection::open_in_memory()?;
        if exists_intact(&path)? {
            let original = connection::open_read_only(folder, schema, timeout)?;
            if Backup::new(&original, &mut connection)?.step(-1)? != StepResult::Done {
                return Err(Error::Locked);
            }
        }
        schema.apply(&mut connection)?;
        Ok(Self::new(connection, None, schema))
    }

    pub(crate) fn fork(&self) -> Result<Self> {
        let mut connection = Connection::open_in_memory()?;
        Backup::new(&self.connection, &mut connection)?.step(-1)?;
        Ok(Self::new(connection, None, self.schema))
    }

    pub(crate) fn in_memory(schema: &'static Schema) -> Result<Self> {
        let mut connection = Connection::open_in_memory()?;
        schema.apply(&mut connection)?;
        Ok(Self::new(connection, None, schema))
    }

    /// Runs `work` and commits, or rolls back on an error so that the connection stays usable.
    pub fn change<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let result = work().and_then(|value| self.commit().map(|()| value));
        if !self.connection.is_autocommit() {
            self.connection.execute_batch("ROLLBACK")?;
        }
        // The failed writes are still in the log, where they take the disk's last free space.
        if matches!(result, Err(Error::Full)) {
            self.checkpoint();
        }
        result
    }

    /// The file's path, unless the database is in memory.
    pub(crate) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Changes settings of this connection.
    pub(crate) fn tune(&self, pragmas: &str) -> Result<()> {
        Ok(self.connection.execute_batch(pragmas)?)
    }

    /// Runs `read` in one transaction, which also spares each query its own locking.
    pub(crate) fn snapshot<T>(&self, read: impl FnOnce() -> Result<T>) -> Result<T> {
        let _transaction = self.connection.unchecked_transaction()?;
        read()
    }

    /// A number that changes whenever another connection commits.
    pub fn revision(&self) -> Result<i64> {
        Ok(self.row("PRAGMA data_version", [], |row| row.get(0))?.unwrap_or(0))
    }

    /// Becomes the only writer until the next commit. Every write does this by itself; call it
    /// first when a write depends on what is read.
    pub fn lock(&self) -> Result<()> {
        if self.connection.is_autocommit() {
            self.connection.execute_batch("BEGIN IMMEDIATE")?;
        }
        Ok(())
    }

    /// Makes the writes so far durable, and releases the lock.
    pub fn commit(&self) -> Result<()> {
        if !self.connection.is_autocommit() {
            self.mark_erasure()?;
            self.connection.execute_batch("COMMIT")?;
            self.checkpoint_above(self.max_wal_bytes.get());
        }
        Ok(())
    }

    /// Raises the folder's [`ScrubMark`] if rows were changed since [`Database::start_erasing`].
    fn mark_erasure(&self) -> Result<()> {
        let changes = self.total_changes();
        if self.changes_before.get().is_some_and(|before| before < changes)
            && let Some(folder) = self.path.as_deref().and_then(Path::parent)
        {
            ScrubMark::in_folder(folder).raise()?;
            self.changes_before.set(Some(changes));
        }
        Ok(())
    }

    /// Ends what [`Database::start_erasing`] began.
    pub(crate) fn stop_erasing(&self) {
        self.changes_before.set(None);
    }

    /// From now on, a commit that changes rows first records that the files need scrubbing.
    ///
    /// The disk may be nearly full, so the log is kept within a quarter of the free space, and what
    /// is deleted is overwritten where that takes no further writes.
    pub(crate) fn start_erasing(&self) -> Result<()> {
        self.changes_before.set(Some(self.total_changes()));
        if self.is_short_of_space()? {
            self.checkpoint();
        }
        self.max_wal_bytes.set(self.schema.max_wal_bytes.min(self.free_space()? / 4));
        self.tune("PRAGMA secure_delete = FAST")
    }

    /// The file's size in bytes, not counting free pages.
    pub(crate) fn size(&self) -> Result<u64> {
        let sql = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
        Ok(self.row(sql, [], |row| row.get::<_, i64>(0))?.unwrap_or(0).cast_unsigned())
    }

    /// Whether the disk lacks room for two more copies of the file's content.
    pub(crate) fn is_short_of_space(&self) -> Result<bool> {
        Ok(self.free_space()? / 2 <= self.size()?)
    }

    fn free_space(&self) -> Result<u64> {
        Ok(self.path.as_ref().map_or(Ok(u64::MAX), fs4::available_space)?)
    }

    /// Rewrites the file and empties its log, so that nothing deleted is left in either. That takes
    /// room for two copies of what stays. Without it the file is left as it is, and the result is
    /// false.
    pub(crate) fn scrub(&self) -> Result<bool> {
        let has_room = !self.is_short_of_space()?;
        if has_room {
            // A file from an earlier release takes on today's settings as it is rewritten.
            self.connection.execute_batch(self.schema.format)?;
            self.connection.execute_batch("VACUUM")?;
        }
        let is_busy = self.row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
        if is_busy == Some(true) { Err(Error::Locked) } else { Ok(has_room) }
    }

    /// Runs `mask` if the file holds text that an earlier release stored under weaker masking. If
    /// the disk is full or the file is in use, it runs again the next time, and the file can be
    /// used meanwhile.
    pub(crate) fn mask_if_due(&self, mask: impl FnOnce() -> Result<()>) -> Result<()> {
        if self.row("SELECT 1 FROM masking_due", [], |_| Ok(()))?.is_none() {
            return Ok(());
        }
        let finish = || {
            self.tune("PRAGMA secure_delete = ON")?;
            mask()?;
            self.scrub()?;
            self.change(|| self.write("DELETE FROM masking_due", []))
        };
        match finish() {
            Ok(_) | Err(Error::Full | Error::Locked) => Ok(()),
            Err(error) => Err(error),
        }
    }

    /// Reads every page, to find damage that ordinary queries have not met.
    pub fn verify(&self) -> Result<()> {
        let finding: String =
            self.connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        if finding == "ok" { Ok(()) } else { Err(Error::Damaged) }
    }

    /// Truncates the write-ahead log unless it is in use. If that fails, no data is lost.
    fn checkpoint(&self) {
        let Some(path) = self.path.as_ref().filter(|path| wal_path(path).exists()) else { return };
        // A checkpoint that runs out of disk space does not give back what it has taken.
        let growth = self.size().unwrap_or(0).saturating_sub(file_size(path));
        if self.free_space().is_ok_and(|free| free < growth) {
            return;
        }
        // A second connection, because this one would wait for readers.
        if let Ok(eager) = connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE, Duration::ZERO) {
            _ = eager.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA wal_checkpoint(TRUNCATE)");
        }
    }

    /// Empties the log if it is longer than `bytes`.
    pub(crate) fn checkpoint_above(&self, bytes: u64) {
        if self.path.as_ref().is_some_and(|path| file_size(&wal_path(path)) > bytes) {
            self.checkpoint();
        }
    }

    /// How many rows this connection has changed so far.
    pub(crate) fn total_changes(&self) -> u64 {
        self.connection.total_changes()
    }

    pub(crate) fn write(&self, sql: &str, params: impl Params) -> Result<usize> {
        self.lock()?;
        Ok(self.connection.prepare_cached(sql)?.execute(params)?)
    }

    /// Runs an `INSERT` and returns the new row's id.
    pub(crate) fn insert(&self, sql: &str, params: impl Params) -> Result<i64> {
        self.write(sql, params).map(|_| self.connection.last_insert_rowid())
    }

    pub(crate) fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self
            .connection
            .prepare_cached(sql)?
            .query_map(params, read)?
            .collect::<rusqlite::Result<_>>()?)
    }

    /// Calls `visit` with each row until it returns false.
    pub(crate) fn visit(
        &self,
        sql: &str,
        params: impl Params,
        mut visit: impl FnMut(&Row<'_>) -> Result<bool>,
    ) -> Result<()> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let mut rows = statement.query(params)?;
        while let Some(row) = rows.next()? {
            if !visit(row)? {
                break;
            }
        }
        Ok(())
    }

    pub(crate) fn row<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.connection.prepare_cached(sql)?.query_map(params, read)?.next().transpose()?)
    }

    /// Runs an upsert with a `RETURNING` clause.
    pub(crate) fn write_returning<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<T> {
        self.lock()?;
        Ok(self.connection.prepare_cached(sql)?.query_row(params, read)?)
    }
}

/// Whether the file exists. Fails if it was emptied or overwritten: SQLite would take an emptied
/// file for a new one and delete its log, and would read an overwritten one through its log until
/// a checkpoint destroyed the evidence.
///
/// Closing any descriptor of a file releases all POSIX locks that the process has on it, SQLite's
/// too. The header is therefore read only before the process first connects to the file.
fn exists_intact(path: &Path) -> Result<bool> {
    static CHECKED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    let mut checked = CHECKED.lock().unwrap_or_else(PoisonError::into_inner);
    let has_log = file_size(&wal_path(path)) > 0;
    let size = match fs::metadata(path) {
        Ok(metadata) => Some(metadata.len()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error.into()),
    };
    let is_intact = match size {
        None | Some(0) => !has_log,
        Some(_) => checked.contains(path) || has_sqlite_header(path)?,
    };
    if !is_intact {
        return Err(Error::Damaged);
    }
    checked.insert(path.to_owned());
    Ok(size.is_some())
}

fn has_sqlite_header(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(path)?.take(SQLITE_MAGIC.len() as u64).read_to_end(&mut start)?;
    Ok(start == SQLITE_MAGIC)
}

/// Creates an empty file for its owner alone, unless another process or thread just has. SQLite
/// gives its side files the same permissions.
fn create_private(path: &Path) -> io::Result<()> {
    match private_options().write(true).create_new(true).open(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

/// Creates the data folder, accessible only to its owner.
pub fn create_folder(folder: &Path) -> io::Result<()> {
    let mut folders = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
    folders.recursive(true).create(folder)
}

/// Opens a file for appending. If it is new, only its owner can access it.
pub fn open_private(path: &Path) -> io::Result<File> {
    private_options().append(true).create(true).open(path)
}

/// Open options that make a new file accessible only to its owner.
#[cfg_attr(not(unix), expect(unused_mut))]
pub fn private_options() -> OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

fn file_size(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |metadata| metadata.len())
}
