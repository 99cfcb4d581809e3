//! Connects to one of the SQLite files, with the kind of journal that is safe where it is.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use crate::migrations::Schema;
use crate::{Error, Result, is_on_share};

const RETRY_INTERVAL: Duration = Duration::from_millis(1);
/// On a share each commit waits for the network, so a lock is held for longer.
const SHARE_TIMEOUT_FACTOR: u32 = 4;

/// Connects to an existing file for writing, and migrates it. Returns whether it was outdated.
pub(crate) fn open(
    folder: &Path,
    schema: &Schema,
    timeout: Duration,
) -> Result<(Connection, bool)> {
    let path = folder.join(schema.file_name);
    let is_shared = is_on_share(folder);
    let timeout = if is_shared { timeout.saturating_mul(SHARE_TIMEOUT_FACTOR) } else { timeout };
    if is_shared {
        retry(timeout, || leave_wal(&path, schema)).map_err(|error| match error {
            Error::Locked if wal_path(&path).exists() => Error::LogOnShare,
            error => error,
        })?;
    }
    let mut connection = connect(&path, OpenFlags::SQLITE_OPEN_READ_WRITE, timeout)?;
    let is_outdated = schema.is_pending(&connection)?;
    if is_outdated {
        retry(timeout, || Ok(connection.execute_batch(schema.format)?))?;
    }
    // The file may have no log because another machine has only just marked the folder.
    if !is_shared && (wal_path(&path).exists() || !is_on_share(folder)) {
        // A commit survives the death of its process; only a power cut can lose the last ones.
        let pragmas = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL";
        retry(timeout, || Ok(connection.execute_batch(pragmas)?))?;
    }
    if is_outdated {
        schema.apply(&mut connection)?;
    }
    connection.execute_batch(schema.tuning)?;
    Ok((connection, is_outdated))
}

/// Connects to an existing file for reading, and changes nothing.
pub(crate) fn open_read_only(
    folder: &Path,
    schema: &Schema,
    timeout: Duration,
) -> Result<Connection> {
    let path = folder.join(schema.file_name);
    let access = OpenFlags::SQLITE_OPEN_READ_ONLY;
    if !(is_on_share(folder) && wal_path(&path).exists()) {
        return connect(&path, access, timeout);
    }
    // Even a reader writes to the log's index, unless it is exclusive and so keeps its own. With
    // no locks it can be that while another machine has the file open.
    let without_locks = if cfg!(windows) { c"win32-none" } else { c"unix-none" };
    let connection = Connection::open_with_flags_and_vfs(&path, access, without_locks)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
    Ok(connection)
}

/// Moves the log, if there is one, into the file, and changes to a rollback journal. An exclusive
/// connection does this without shared memory, and only while nobody else has the log open.
fn leave_wal(path: &Path, schema: &Schema) -> Result<()> {
    let connection = connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE, Duration::ZERO)?;
    connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
    // A file that is not Piton's, or is from a later release, is left as it is.
    schema.is_pending(&connection)?;
    Ok(connection.execute_batch("PRAGMA journal_mode = DELETE")?)
}

pub(crate) fn connect(path: &Path, access: OpenFlags, timeout: Duration) -> Result<Connection> {
    let mut connection =
        Connection::open_with_flags(path, access | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    // SQLite's own handler backs off to 100 ms, which lets newcomers starve a waiting writer.
    let mut since = Instant::now();
    connection.busy_handler(Some(move |attempt| {
        if attempt == 0 {
            since = Instant::now();
        }
        let waits = since.elapsed() < timeout;
        if waits {
            thread::sleep(RETRY_INTERVAL);
        }
        waits
    }))?;
    connection.set_prepared_statement_cache_capacity(32);
    // A checkpoint at every close would cost each hook two disk syncs.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    Ok(connection)
}

/// Changing the journal mode reports a lock without consulting the busy handler.
fn retry(timeout: Duration, work: impl Fn() -> Result<()>) -> Result<()> {
    let since = Instant::now();
    loop {
        match work() {
            Err(Error::Locked) if since.elapsed() < timeout => thread::sleep(RETRY_INTERVAL),
            result => return result,
        }
    }
}

pub(crate) fn wal_path(path: &Path) -> PathBuf {
    path.with_extension("db-wal")
}
