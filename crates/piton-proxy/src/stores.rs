//! A store that is opened on first use, and tried again at each use until that works.

use std::path::{Path, PathBuf};
use std::time::Duration;

use parking_lot::Mutex;
use piton_store::Result;

/// A request would sooner go on without the store than wait longer for another process.
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);

/// One connection, shared by threads that take turns.
pub struct SharedStore<T> {
    folder: PathBuf,
    open: fn(&Path, Duration) -> Result<T>,
    store: Mutex<Option<T>>,
}

impl<T> SharedStore<T> {
    /// Opens nothing yet.
    pub fn new(folder: &Path, open: fn(&Path, Duration) -> Result<T>) -> Self {
        Self { folder: folder.to_owned(), open, store: Mutex::new(None) }
    }

    /// Works on the store.
    pub fn with<R>(&self, work: impl FnOnce(&T) -> Result<R>) -> Result<R> {
        match &mut *self.store.lock() {
            Some(store) => work(store),
            empty => work(empty.insert((self.open)(&self.folder, LOCK_TIMEOUT)?)),
        }
    }
}
