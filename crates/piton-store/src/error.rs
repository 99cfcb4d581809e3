//! Why a store could not be used, in terms that tell a user what to do.

use rusqlite::ErrorCode;

/// The result of an operation on a store.
pub type Result<T> = std::result::Result<T, Error>;

/// An error from one of the databases.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Another process held the lock for longer than the caller would wait.
    #[error("the store is locked by another process; try again, or end that process")]
    Locked,
    /// A file on a network share still has a write-ahead log, which another process is using.
    #[error(
        "the store is on a network share, and a process that opened it earlier still uses it in a way that is unsafe there; restart Piton's proxy and your agents on each machine"
    )]
    LogOnShare,
    /// The file is corrupt or is not Piton's. It is never repaired or replaced automatically.
    #[error(
        "the store is damaged and was left as it is; restore it, or move its folder aside to start afresh"
    )]
    Damaged,
    /// The file or its folder cannot be written.
    #[error("the store is read-only or cannot be opened; fix its permissions, or set PITON_HOME")]
    ReadOnly,
    /// The disk or quota is exhausted.
    #[error("the store cannot grow; free some disk space")]
    Full,
    /// A later release has migrated the file.
    #[error("the store has format {0}, from a newer Piton; upgrade Piton")]
    Newer(usize),
    /// The folder or file could not be made or read.
    #[error("the store cannot be opened ({0}); fix its folder, or set PITON_HOME")]
    Folder(std::io::Error),
    /// Anything else that SQLite reports.
    #[error("the store failed ({0}); check the disk and its free space")]
    Sqlite(rusqlite::Error),
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Self::Locked,
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Damaged,
            Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
                Self::ReadOnly
            }
            Some(ErrorCode::DiskFull) => Self::Full,
            _ => Self::Sqlite(error),
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        if error.kind() == std::io::ErrorKind::StorageFull {
            Self::Full
        } else {
            Self::Folder(error)
        }
    }
}
