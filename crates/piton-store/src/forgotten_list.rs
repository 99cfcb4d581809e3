//! The list of forgotten texts and sessions, which every writer consults.
//!
//! It is a plain file that only grows, so that it can be read when the ledger is locked or damaged,
//! and so that its length says whether it has changed.

use std::collections::HashMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use piton_core::Forgotten;
use piton_core::forgotten::{Fingerprint, MatchMode};
use serde::{Deserialize, Serialize};

use crate::{Micros, Result, create_folder, open_private};

const FILE_NAME: &str = "forgotten.jsonl";

/// One line of the file.
#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum ListEntry {
    /// A text that is kept out of one project, or out of all.
    Text { project: Option<String>, fingerprint: Fingerprint },
    /// A session whose history up to a time is kept out.
    Session { name: String, until: Micros },
    /// Cancels the earlier lines whose fingerprints have this salt.
    Undo { salt: u64 },
}

/// A data folder's list. The default belongs to no folder and is empty.
#[derive(Default)]
pub struct ForgottenList {
    folder: Option<PathBuf>,
    contents: Mutex<Contents>,
}

#[derive(Default)]
struct Contents {
    /// The file's length when it was read.
    length: u64,
    texts: Vec<(Option<String>, Fingerprint)>,
    sessions: HashMap<String, Micros>,
    /// Cached matchers by project. The key `None` covers the texts of every project.
    prepared: HashMap<Option<String>, Arc<Forgotten>>,
}

impl ForgottenList {
    /// The list of a data folder. The file is read on first use.
    pub fn in_folder(folder: &Path) -> Self {
        Self { folder: Some(folder.to_owned()), contents: Mutex::default() }
    }

    /// A number that changes whenever the list does.
    pub fn revision(&self) -> Result<u64> {
        Ok(self.contents()?.length)
    }

    /// The texts that are kept out of a project. With `None`, those of any project.
    pub fn texts(&self, project: Option<&str>) -> Result<Arc<Forgotten>> {
        let Contents { texts, prepared, .. } = &mut *self.contents()?;
        let applies = |own: Option<&str>| own.is_none() || project.is_none() || own == project;
        let forgotten = prepared.entry(project.map(str::to_owned)).or_insert_with(|| {
            let applying = texts.iter().filter(|(own, _)| applies(own.as_deref()));
            Arc::new(applying.map(|(_, fingerprint)| fingerprint.clone()).collect())
        });
        Ok(Arc::clone(forgotten))
    }

    /// When a session was last forgotten, if ever.
    pub fn session_until(&self, name: &str) -> Result<Option<Micros>> {
        Ok(self.contents()?.sessions.get(name).copied())
    }

    /// The fingerprints for a text: the same as last time, if it was forgotten before.
    pub fn fingerprints_of(&self, text: &str, reach: MatchMode) -> Result<Vec<Fingerprint>> {
        let salt = self.salts_of(text)?.pop().unwrap_or_else(|| fastrand::u64(..));
        Ok(Fingerprint::all_of(text, reach, salt))
    }

    /// Keeps texts out of one project, or out of all.
    pub(crate) fn add_texts(
        &self,
        project: Option<&str>,
        fingerprints: &[Fingerprint],
    ) -> Result<()> {
        let mut lines = Vec::new();
        let contents = self.contents()?;
        for fingerprint in fingerprints {
            let is_listed = contents.texts.iter().any(|(own, known)| {
                known == fingerprint && (own.is_none() || own.as_deref() == project)
            });
            if !is_listed {
                let (project, fingerprint) = (project.map(str::to_owned), fingerprint.clone());
                lines.push(ListEntry::Text { project, fingerprint });
            }
        }
        self.append(&lines)
    }

    pub(crate) fn add_session(&self, name: &str, until: Micros) -> Result<()> {
        self.append(&[ListEntry::Session { name: name.to_owned(), until }])
    }

    /// Lets a text be stored again from now on. Returns whether it was being kept out.
    pub fn undo(&self, text: &str) -> Result<bool> {
        let lines =
            Vec::from_iter(self.salts_of(text)?.into_iter().map(|salt| ListEntry::Undo { salt }));
        self.append(&lines)?;
        Ok(!lines.is_empty())
    }

    fn salts_of(&self, text: &str) -> Result<Vec<u64>> {
        let contents = self.contents()?;
        let fingerprints = contents.texts.iter().map(|(_, fingerprint)| fingerprint);
        Ok(fingerprints.filter(|it| it.is_of(text)).map(Fingerprint::salt).collect())
    }

    fn append(&self, lines: &[ListEntry]) -> Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        if lines.is_empty() {
            return Ok(());
        }
        // The leading newline separates these lines from any that a crash left unfinished.
        let mut bytes = b"\n".to_vec();
        for line in lines {
            serde_json::to_writer(&mut bytes, line).map_err(io::Error::from)?;
            bytes.push(b'\n');
        }
        create_folder(folder)?;
        let mut file = open_private(&folder.join(FILE_NAME))?;
        file.write_all(&bytes)?;
        Ok(file.sync_all()?)
    }

    /// Reads the file again if it has changed, which costs one `stat` to find out.
    fn contents(&self) -> Result<MutexGuard<'_, Contents>> {
        let mut contents = self.contents.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(folder) = &self.folder else { return Ok(contents) };
        let path = folder.join(FILE_NAME);
        match fs::metadata(&path).map_or(0, |metadata| metadata.len()) {
            length if length == contents.length => {}
            0 => *contents = Contents::default(),
            _ => *contents = Contents::parse(&fs::read(&path)?),
        }
        Ok(contents)
    }
}

impl Contents {
    fn parse(bytes: &[u8]) -> Self {
        let mut contents = Self { length: bytes.len() as u64, ..Self::default() };
        for line in bytes.split(|&byte| byte == b'\n') {
            match serde_json::from_slice(line) {
                Ok(ListEntry::Text { project, fingerprint }) => {
                    contents.texts.push((project, fingerprint));
                }
                Ok(ListEntry::Session { name, until }) => _ = contents.sessions.insert(name, until),
                Ok(ListEntry::Undo { salt }) => contents.texts.retain(|(_, it)| it.salt() != salt),
                // Blank, or unfinished and so never acknowledged.
                Err(_) => {}
            }
        }
        contents
    }
}
