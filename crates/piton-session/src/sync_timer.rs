//! When a project next exchanges rules with the team in the background.
//!
//! Each project has an empty file. Its modification time is when the next sync is due, so a hook
//! finds out with one `stat`. A running sync holds its lock, so there is never a second.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use piton_core::Address;

/// The time between syncs while an agent works.
pub const INTERVAL: Duration = Duration::from_secs(10);
/// The wait after the database could not be reached.
pub const AFTER_OUTAGE: Duration = Duration::from_secs(30);
/// The wait after a refusal, and in a project that is not the team's. Only a person changes those.
pub const AFTER_REFUSAL: Duration = Duration::from_secs(300);
/// A prompt need not wait out the interval, since its turn should start with the latest rules.
const GAP_BEFORE_PROMPT: Duration = Duration::from_secs(1);

/// What would start a sync.
#[derive(Clone, Copy)]
pub enum Occasion {
    SessionStart,
    Prompt,
    /// A tool call or any other sign that an agent is at work.
    Work,
}

pub struct SyncTimer {
    path: PathBuf,
}

impl SyncTimer {
    pub fn of(data_dir: &Path, project: &str) -> Self {
        Self { path: data_dir.join(format!("sync-{}.lock", Address::of(project).reference())) }
    }

    /// Whether the caller is to start a sync now. If so, the next one is put off.
    pub fn claim(&self, occasion: Occasion) -> bool {
        // The first sync makes the file, so a user without a team has none.
        let Ok(due_at) = fs::metadata(&self.path).and_then(|metadata| metadata.modified()) else {
            return !matches!(occasion, Occasion::Work);
        };
        let wait = due_at.duration_since(SystemTime::now()).unwrap_or_default();
        let is_due = match occasion {
            // No wait is that long, so the clock was set back.
            _ if wait > AFTER_REFUSAL => true,
            Occasion::SessionStart => true,
            Occasion::Prompt => wait <= INTERVAL - GAP_BEFORE_PROMPT,
            Occasion::Work => wait.is_zero(),
        };
        // No lock is tried here, as holding it for a moment would turn away a sync that is starting.
        is_due && self.put_off(INTERVAL).is_ok()
    }

    /// Takes the project's lock until the file is dropped. `None` if a sync is running.
    pub fn lock(&self) -> io::Result<Option<File>> {
        let file = self.open()?;
        // Some file systems have no locks, and there the timer alone limits the syncs.
        Ok((!matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock))).then_some(file))
    }

    /// Makes the next sync due after `wait`.
    pub fn put_off(&self, wait: Duration) -> io::Result<()> {
        self.open()?.set_modified(SystemTime::now() + wait)
    }

    fn open(&self) -> io::Result<File> {
        piton_store::private_options().write(true).create(true).truncate(false).open(&self.path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_start_never_waits_and_a_prompt_waits_only_after_a_failure() {
        let folder = tempfile::tempdir().unwrap();
        let timer = SyncTimer::of(folder.path(), "shop");
        assert!(timer.claim(Occasion::Prompt) && !timer.claim(Occasion::Work));
        drop(timer.lock().unwrap());
        assert!(timer.claim(Occasion::Work));
        assert!(!timer.claim(Occasion::Work));
        for (wait, expected) in [
            (Duration::ZERO, [true, true, true]),
            (INTERVAL - GAP_BEFORE_PROMPT, [true, true, false]),
            (AFTER_OUTAGE, [true, false, false]),
            (AFTER_REFUSAL, [true, false, false]),
            (10 * AFTER_REFUSAL, [true, true, true]),
        ] {
            let claims =
                [Occasion::SessionStart, Occasion::Prompt, Occasion::Work].map(|occasion| {
                    timer.put_off(wait).unwrap();
                    timer.claim(occasion)
                });
            assert_eq!(claims, expected, "{wait:?}");
        }
    }
}
