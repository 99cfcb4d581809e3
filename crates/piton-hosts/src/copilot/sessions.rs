//! Finds a session's transcript, which most of Copilot's events do not name.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use memchr::memmem;

use super::Copilot;
use crate::{Host, UserEnvironment};

/// Each session has a folder, named by its id, with this file in it.
pub const TRANSCRIPT: &str = "events.jsonl";
/// A nested subagent is looked for at the end of the transcripts that changed last.
const MAX_SEARCHED_SESSIONS: usize = 16;
const MAX_SEARCHED_BYTES: u64 = 1 << 20;

/// The folder that holds the folders of all sessions.
pub fn folder(env: &UserEnvironment) -> Option<PathBuf> {
    Some(Copilot.user_dir(env)?.join("session-state"))
}

pub fn transcript_of(session: &str, env: &UserEnvironment) -> Option<PathBuf> {
    let is_one_name = Path::new(session).file_name()? == session;
    Some(folder(env).filter(|_| is_one_name)?.join(session).join(TRANSCRIPT))
}

pub fn session_of(transcript: &Path) -> Option<String> {
    Some(transcript.parent()?.file_name()?.to_str()?.to_owned())
}

/// The session of a subagent. Its events name only its parent, which may be a subagent too.
pub fn around_subagent(agent: &str, parent: &str, env: &UserEnvironment) -> Option<String> {
    if transcript_of(parent, env)?.is_file() {
        return Some(parent.to_owned());
    }
    let sessions = fs::read_dir(folder(env)?).ok()?.flatten();
    let mut transcripts = Vec::from_iter(sessions.filter_map(|session| {
        let path = session.path().join(TRANSCRIPT);
        Some((Reverse(path.metadata().ok()?.modified().ok()?), path))
    }));
    transcripts.sort();
    let mark = format!("\"agentId\":\"{agent}\"");
    let mut latest = transcripts.iter().map(|(_, path)| path).take(MAX_SEARCHED_SESSIONS);
    session_of(latest.find(|path| has_near_end(path, &mark).unwrap_or(false))?)
}

fn has_near_end(path: &Path, text: &str) -> io::Result<bool> {
    let (mut file, mut end) = (File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(MAX_SEARCHED_BYTES)))?;
    file.read_to_end(&mut end)?;
    Ok(memmem::find(&end, text.as_bytes()).is_some())
}
