//! Passes the parts of a brief between the hooks that a host runs for one event.
//!
//! The hooks lock one file in turn. The first makes the brief and leaves its other parts there,
//! each later one takes the next part, and the last deletes the file. It is a file and not a table
//! so that it works while the ledger is locked or damaged, and so that a hook with no part to send
//! need not open the ledger.
//!
//! The file has a line with the parts as a JSON list, and a line with the number of each hook that
//! has had its turn.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use piton_core::Id;

use crate::{create_folder, private_options};

pub(crate) const FOLDER: &str = "parts";
/// A file that no hook has written for this long was left by one that was killed.
const LIFETIME: Duration = Duration::from_secs(30);

/// One hook's turn at the queue. The others wait until it is dropped, or its process dies.
pub struct PartQueue {
    file: File,
    path: PathBuf,
    /// How many hooks have had their turn, including this one.
    turns: usize,
    hook_count: usize,
    /// The parts after the first. `None` if this hook has to make the brief.
    parts: Option<Vec<String>>,
}

impl PartQueue {
    /// Waits for the turn of hook `number` out of `hook_count`. `event` is the same for all of them.
    pub fn join(data_dir: &Path, event: Id, number: usize, hook_count: usize) -> io::Result<Self> {
        let folder = data_dir.join(FOLDER);
        create_folder(&folder)?;
        let path = folder.join(event.to_string());
        let mut file = private_options().read(true).append(true).create(true).open(&path)?;
        file.lock()?;
        let mut bytes = Vec::new();
        if !is_stale(&file.metadata()?) {
            file.read_to_end(&mut bytes)?;
        }
        let text = String::from_utf8_lossy(&bytes);
        let (lists, numbers): (Vec<_>, Vec<_>) =
            text.lines().partition(|line| line.starts_with('['));
        // A hook that comes a second time belongs to a new event that reads like the last.
        let is_new_event = numbers.contains(&number.to_string().as_str());
        let parts: Option<Vec<String>> = match lists.first() {
            Some(list) if !is_new_event => serde_json::from_str(list).ok(),
            _ => None,
        };
        let mut turns = numbers.len() + 1;
        if parts.is_none() {
            file.set_len(0)?;
            turns = 1;
        }
        file.write_all(format!("{number}\n").as_bytes())?;
        Ok(Self { file, path, turns, hook_count, parts })
    }

    /// True if no other hook has made the brief, so that this one must.
    pub fn is_first(&self) -> bool {
        self.parts.is_none()
    }

    /// Leaves the parts after the first for the other hooks.
    pub fn leave(mut self, parts: &[String]) -> io::Result<()> {
        self.file.write_all(format!("{}\n", serde_json::to_string(parts)?).as_bytes())?;
        remove_stale(&self.path.with_file_name(""));
        Ok(())
    }

    /// The next part, unless all have been taken.
    pub fn take(mut self) -> Option<String> {
        self.parts.take()?.into_iter().nth(self.turns - 2)
    }

    /// Deletes the parts that killed hooks have left behind.
    pub(crate) fn clear(data_dir: &Path) -> io::Result<()> {
        match fs::remove_dir_all(data_dir.join(FOLDER)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            result => result,
        }
    }
}

impl Drop for PartQueue {
    fn drop(&mut self) {
        if self.turns >= self.hook_count {
            _ = fs::remove_file(&self.path);
        }
    }
}

/// The path for another file that a hook needs only while it runs. It is beside the queues, so if
/// the hook is killed, a later one or `forget` deletes it.
pub fn short_lived_path(data_dir: &Path, name: &str) -> io::Result<PathBuf> {
    let folder = data_dir.join(FOLDER);
    create_folder(&folder)?;
    remove_stale(&folder);
    Ok(folder.join(name))
}

fn remove_stale(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.metadata().is_ok_and(|metadata| is_stale(&metadata)) {
            _ = fs::remove_file(entry.path());
        }
    }
}

fn is_stale(metadata: &Metadata) -> bool {
    metadata.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > LIFETIME))
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    fn join(folder: &Path, event: i64, number: usize) -> PartQueue {
        PartQueue::join(folder, event.into(), number, 4).unwrap()
    }

    fn leave(queue: PartQueue, parts: [&str; 2]) {
        assert!(queue.is_first());
        queue.leave(&parts.map(String::from)).unwrap();
    }

    fn files(folder: &Path) -> Vec<PathBuf> {
        fs::read_dir(folder.join(FOLDER)).unwrap().map(|entry| entry.unwrap().path()).collect()
    }

    #[test]
    fn parts_go_to_the_hooks_in_the_order_that_they_come() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path();
        leave(join(folder, 1, 3), ["b", "c\nd"]);
        leave(join(folder, 2, 1), ["x", "y"]);
        let taken = [4, 1, 2].map(|number| join(folder, 1, number).take());
        assert_eq!(taken, [Some("b".into()), Some("c\nd".into()), None]);
        assert_eq!(files(folder).len(), 1);
    }

    #[test]
    fn the_next_hook_takes_over_from_one_that_died_at_work() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path();
        drop(join(folder, 1, 1));
        join(folder, 1, 2).file.write_all(b"[\"cut sho").unwrap();
        leave(join(folder, 1, 3), ["b", "c"]);
        assert_eq!(join(folder, 1, 4).take().as_deref(), Some("b"));
    }

    #[test]
    fn parts_that_were_never_taken_do_not_reach_a_later_event() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path();
        let make_stale = || {
            let file = File::options().append(true).open(&files(folder)[0]).unwrap();
            file.set_modified(SystemTime::now() - 2 * LIFETIME).unwrap();
        };
        leave(join(folder, 1, 1), ["old", "old"]);
        leave(join(folder, 1, 1), ["b", "c"]);
        assert_eq!(join(folder, 1, 2).take().as_deref(), Some("b"));

        make_stale();
        leave(join(folder, 1, 3), ["d", "e"]);
        make_stale();
        leave(join(folder, 2, 1), ["x", "y"]);
        assert_eq!(files(folder).len(), 1);
    }
}
