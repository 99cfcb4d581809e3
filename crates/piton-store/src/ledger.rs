//! Opening, locking and closing the ledger file.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use rusqlite::backup::{Backup, StepResult};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, Params, Row};

use crate::{Error, Result, migrations};

const FILE_NAME: &str = "ledger.db";
const SQLITE_MAGIC: &[u8] = b"SQLite format 3\0";

/// Rows are small, and a hook pays for each page that it touches.
const FORMAT: &str = "PRAGMA page_size = 2048; PRAGMA journal_mode = WAL";

/// Each process reads the whole log as it opens the file, so the log is kept short.
const LONGEST_LOG: u64 = 128 * 1024;
const RETRY_INTERVAL: Duration = Duration::from_millis(1);

/// A connection to the ledger. Dropping it discards what was not committed.
pub struct Ledger {
    connection: Connection,
    /// The write-ahead log; `None` in memory.
    log: Option<PathBuf>,
}

impl Ledger {
    /// Where the ledger of a data folder is.
    pub fn path_in(folder: &Path) -> PathBuf {
        folder.join(FILE_NAME)
    }

    /// Opens or creates the ledger, and waits up to `patience` whenever it is locked.
    pub fn open(folder: &Path, patience: Duration) -> Result<Self> {
        let path = Self::path_in(folder);
        if !exists_intact(&path)? {
            create_private(folder, &path)?;
        }
        let mut connection = connect(&path, OpenFlags::SQLITE_OPEN_READ_WRITE, patience)?;
        let is_outdated = migrations::are_pending(&connection)?;
        if is_outdated {
            enable_log(&connection, patience)?;
            migrations::apply(&mut connection)?;
        }
        // A commit survives the death of its process; only a power cut can lose the last ones.
        // A short process reads most pages once, and fresh memory costs more than reading one again.
        connection.execute_batch(
            "PRAGMA synchronous = NORMAL; PRAGMA cache_size = 24; PRAGMA cache_spill = OFF",
        )?;
        let ledger = Self { connection, log: Some(log_of(&path)) };
        if is_outdated {
            ledger.checkpoint();
        }
        Ok(ledger)
    }

    /// A private copy in memory, for previews and for carrying on when the file cannot be written.
    pub fn copy_of(folder: &Path, patience: Duration) -> Result<Self> {
        let path = Self::path_in(folder);
        let mut connection = Connection::open_in_memory()?;
        if exists_intact(&path)? {
            let original = connect(&path, OpenFlags::SQLITE_OPEN_READ_ONLY, patience)?;
            if Backup::new(&original, &mut connection)?.step(-1)? != StepResult::Done {
                return Err(Error::Locked);
            }
        }
        migrations::apply(&mut connection)?;
        Ok(Self { connection, log: None })
    }

    /// A ledger that starts empty and is never saved.
    pub fn in_memory() -> Result<Self> {
        let mut connection = Connection::open_in_memory()?;
        migrations::apply(&mut connection)?;
        Ok(Self { connection, log: None })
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
            self.connection.execute_batch("COMMIT")?;
            if self.log.as_ref().is_some_and(|log| size_of(log) > LONGEST_LOG) {
                self.checkpoint();
            }
        }
        Ok(())
    }

    /// Reads every page, to find damage that ordinary queries have not met.
    pub fn verify(&self) -> Result<()> {
        let finding: String =
            self.connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        if finding == "ok" { Ok(()) } else { Err(Error::Damaged) }
    }

    /// Empties the log if nobody is using it. If that fails, the log still holds everything.
    fn checkpoint(&self) {
        // A second connection, because this one would wait for readers.
        let Some(log) = &self.log else { return };
        if let Ok(eager) = connect(
            &log.with_file_name(FILE_NAME),
            OpenFlags::SQLITE_OPEN_READ_WRITE,
            Duration::ZERO,
        ) {
            _ = eager.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA wal_checkpoint(TRUNCATE)");
        }
    }

    pub(crate) fn write(&self, sql: &str, params: impl Params) -> Result<usize> {
        self.lock()?;
        Ok(self.connection.prepare_cached(sql)?.execute(params)?)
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

fn connect(path: &Path, access: OpenFlags, patience: Duration) -> Result<Connection> {
    let mut connection =
        Connection::open_with_flags(path, access | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    // SQLite's own handler backs off to 100 ms, which lets newcomers starve a waiting writer.
    let mut since = Instant::now();
    connection.busy_handler(Some(move |attempt| {
        if attempt == 0 {
            since = Instant::now();
        }
        let waits = since.elapsed() < patience;
        if waits {
            thread::sleep(RETRY_INTERVAL);
        }
        waits
    }))?;
    // A checkpoint at every close would cost each hook two disk syncs.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    Ok(connection)
}

/// Changing the journal mode reports a lock without consulting the busy handler.
fn enable_log(connection: &Connection, patience: Duration) -> Result<()> {
    let since = Instant::now();
    loop {
        match connection.execute_batch(FORMAT).map_err(Error::from) {
            Err(Error::Locked) if since.elapsed() < patience => thread::sleep(RETRY_INTERVAL),
            result => return result,
        }
    }
}

/// SQLite would take an emptied file for a new one and delete its log, and would read an
/// overwritten one through its log until a checkpoint destroyed the evidence.
fn exists_intact(path: &Path) -> Result<bool> {
    let has_log = size_of(&log_of(path)) > 0;
    let mut start = Vec::new();
    let exists = match File::open(path) {
        Ok(file) => file.take(SQLITE_MAGIC.len() as u64).read_to_end(&mut start).map(|_| true)?,
        Err(error) if error.kind() == io::ErrorKind::NotFound => false,
        Err(error) => return Err(error.into()),
    };
    if start == SQLITE_MAGIC || (start.is_empty() && !has_log) {
        Ok(exists)
    } else {
        Err(Error::Damaged)
    }
}

/// SQLite gives its side files the permissions of this one.
fn create_private(folder: &Path, path: &Path) -> io::Result<()> {
    let (mut folders, mut file) = (DirBuilder::new(), File::options());
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
        folders.mode(0o700);
        file.mode(0o600);
    }
    folders.recursive(true).create(folder)?;
    file.append(true).create(true).open(path).map(drop)
}

fn log_of(path: &Path) -> PathBuf {
    path.with_extension("db-wal")
}

fn size_of(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |metadata| metadata.len())
}
