//! A store that is opened on first use, and tried again at each use until that works.

use std::path::{Path, PathBuf};
use std::time::Duration;

use parking_lot::Mutex;
use piton_store::Result;

/// How long a request waits for another process's lock before it goes on without the store.
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);

/// One connection, shared by threads that take turns.
pub struct SharedStore<T> {
    folder: PathBuf,
    open: fn(&Path, Duration) -> Result<T>,
    store: Mutex<Option<T>>,
}

impl<T> SharedStore<T> {
    /// The database is opened on first use.
    pub fn new(folder: &Path, open: fn(&Path, Duration) -> Result<T>) -> Self {
        Self { folder: folder.to_owned(), open, store: Mutex::new(None) }
    }

    pub fn with<R>(&self, work: impl FnOnce(&T) -> Result<R>) -> Result<R> {
        match &mut *self.store.lock() {
            Some(store) => work(store),
            empty => work(empty.insert((self.open)(&self.folder, LOCK_TIMEOUT)?)),
        }
    }
}
