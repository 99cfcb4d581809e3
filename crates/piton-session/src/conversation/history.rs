//! Takes in a session whose host keeps no transcript, and sends its history to the hook instead.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use piton_core::Address;
use piton_store::{Archive, Result, private_options, short_lived_path};

use super::{Conversation, Outcome};
use crate::archive::{self, SourceFile};

const ARCHIVE_TIMEOUT: Duration = Duration::from_secs(2);

impl Conversation<'_> {
    /// Archives `transcript`, and hears it if the session began without Piton. Its secrets are not
    /// masked yet, so its file is there only while it is read.
    pub fn take_history(&self, transcript: &str, outcome: &mut Outcome) -> Result<()> {
        // Under the same name, an import goes on where the last one stopped.
        let name = Address::of(&format!("{} {}", self.session.name, self.agent.id)).reference();
        let path = short_lived_path(&self.env.data_dir, &format!("history-{name}.jsonl"))?;
        let file = private_options().write(true).create(true).truncate(true).open(&path);
        let result = match file.and_then(|mut file| file.write_all(transcript.as_bytes())) {
            Ok(()) => self.read_history(&path, outcome),
            Err(error) => {
                outcome.warn(&format!("cannot archive this session ({error})"));
                Ok(())
            }
        };
        _ = fs::remove_file(path);
        result
    }

    fn read_history(&self, path: &Path, outcome: &mut Outcome) -> Result<()> {
        if !self.is_subagent() && !self.was_briefed()? {
            self.catch_up(Some(path), outcome)?;
        }
        self.ledger.commit()?;
        // The next event has the same history, and makes good a failure.
        if let Ok(archive) = Archive::open(&self.env.data_dir, ARCHIVE_TIMEOUT) {
            let sources = [SourceFile { path: path.to_owned(), is_named: false }];
            _ = archive::import(&archive, self.env, &self.project, &sources, |_| {});
        }
        Ok(())
    }
}
