//! Holds past sessions against today's written rules, for `piton audit` and `piton rules test`.
//!
//! Each session is played to the guard on its own copy of the ledger, so nothing is saved.

mod checkouts;
mod duties;
mod past;
mod player;
mod rules;
mod sources;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use checkouts::{Checkouts, Place};
use past::PastSession;
use piton_core::display::{abridged, inert};
use piton_core::{Forgotten, Id, Masked};
use piton_guard::Check;
use piton_session::Environment;
use piton_session::project::Project;
use piton_session::rulebook::written::WrittenEntry;
use piton_session::rulebook::{RuleFileSearch, Rulebook};
use piton_store::{Archive, Ledger, Micros, Session};
use rayon::prelude::*;
pub use rules::WrittenRule;
use serde::Serialize;
pub use sources::SessionFiles;

/// A project's rules as they are today.
pub struct Replay<'a> {
    env: &'a Environment,
    pub project: &'a Project,
    /// In memory, with every rule file read.
    ledger: Mutex<Ledger>,
    /// Kept out of all that is reported.
    forgotten: Arc<Forgotten>,
    checkouts: Checkouts<'a>,
    pub rulebook: Rulebook,
    pub rules: Vec<WrittenRule>,
    /// The entries of `.piton/rules.toml`.
    pub entries: Vec<WrittenEntry>,
    /// The duties for which it also counts how often the step was taken, by the id of their check.
    pub counted_duties: Vec<(Id, Check)>,
}

/// A session of the project that made calls.
pub struct ReplayedSession {
    pub name: String,
    /// The times of its first and its last event.
    pub began_at: Micros,
    pub ended_at: Micros,
    pub calls: usize,
    pub hits: Vec<Hit>,
    /// Each time that a counted duty was due and its step had been taken, with the check's id.
    pub duties_met: Vec<(Id, Micros)>,
    /// True if its transcript was gone, so that its folders and branches are not known.
    pub is_from_archive: bool,
}

/// A call, or the end of a turn, that broke a written rule.
#[derive(Clone, Serialize)]
pub struct Hit {
    #[serde(skip)]
    pub rule: Id,
    /// The id of a check in `.piton/rules.toml`, or else that of the rule.
    #[serde(skip)]
    pub check: Id,
    #[serde(serialize_with = "crate::audit::time")]
    pub at: Micros,
    pub session: String,
    /// The host's id for the call, or for the last one of the turn.
    #[serde(skip)]
    call: String,
    /// `None` for the end of a turn.
    pub tool: Option<String>,
    /// What the call did, such as "run `git commit`".
    #[serde(skip)]
    pub operation: String,
    /// The same with what was missing.
    pub deed: String,
    /// The steps that were skipped, such as "running `npm test`".
    pub missing: Vec<String>,
    /// The file or command that last called for them.
    pub changed: Option<String>,
    /// True if a step was tried since, and failed.
    pub step_failed: bool,
    /// The commands that ran between that change and the call, other than git's and its forges'.
    pub ran_between: Vec<String>,
    /// True unless the check is firm.
    #[serde(rename = "guess")]
    pub is_guess: bool,
    /// The start of the user's last prompt.
    pub prompt: String,
    /// The call's reference in the archive.
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
}

#[derive(Default)]
pub struct Replayed {
    /// Oldest first.
    pub sessions: Vec<ReplayedSession>,
    /// How many sessions were of other projects.
    pub others: usize,
    /// Why a session was left out.
    pub warnings: Vec<String>,
}

impl<'a> Replay<'a> {
    /// `ledger` must be a copy in memory, in which `project` has been identified.
    pub fn new(ledger: Ledger, env: &'a Environment, project: &'a Project) -> Result<Self> {
        let rulebook = Rulebook::whole(&ledger, env, project)?;
        let former =
            ledger.locations_of(&project.id)?.into_iter().map(|it| it.checkout.path.into());
        let checkouts = Checkouts::new(project, env, former.collect());
        let entries = rulebook.written_entries(&ledger)?;
        let rules = WrittenRule::all(&ledger, &rulebook, &entries)?;
        let forgotten = ledger.forgotten().texts(Some(&project.id))?;
        ledger.commit()?;
        let (ledger, counted_duties) = (Mutex::new(ledger), Vec::new());
        Ok(Self {
            env,
            project,
            ledger,
            forgotten,
            checkouts,
            rulebook,
            rules,
            entries,
            counted_duties,
        })
    }

    /// Replays those of the sessions that ran in a checkout of the project.
    pub fn transcripts(&self, sessions: &[SessionFiles]) -> Replayed {
        let replay = |files: &SessionFiles| {
            if self.checkouts.place_of(&files.folder) == Place::Elsewhere {
                return Ok(None);
            }
            let session = PastSession::in_transcripts(&files.paths)?;
            let top = if files.is_named {
                self.checkouts.top_of_named(&session)
            } else {
                self.checkouts.top_of(&session)
            };
            top.map(|top| self.play(session, top)).transpose()
        };
        let name = |files: &SessionFiles| files.paths[0].display().to_string();
        Replayed::of(sessions.par_iter().map(|files| (name(files), replay(files))).collect())
    }

    /// Replays the archived sessions that went on after `since`, from their transcripts if those remain.
    pub fn archived(&self, archive: &mut Archive, since: Micros) -> Result<Replayed> {
        let sessions = archive.sessions(Some(&self.project.id))?.into_iter();
        let names = Vec::from_iter(sessions.filter(|it| it.active_at >= since).map(|it| it.name));
        let archive = Mutex::new(archive);
        let archive = || archive.lock().unwrap_or_else(PoisonError::into_inner);
        let replay = |name: &String| {
            let paths = archive().transcripts_of(name)?;
            let read = PastSession::in_transcripts(&paths).ok().filter(|it| it.name == *name);
            let is_from_archive = read.is_none();
            let session = match read {
                Some(session) => session,
                None => PastSession::in_archive(&archive(), name)?,
            };
            let top = self.checkouts.top_of(&session).unwrap_or_else(|| session.folder.clone());
            Ok(Some(ReplayedSession { is_from_archive, ..self.play(session, top)? }))
        };
        Ok(Replayed::of(names.par_iter().map(|name| (name.clone(), replay(name))).collect()))
    }

    /// `top` is the top of the checkout that the session ran in.
    fn play(&self, mut session: PastSession, top: PathBuf) -> Result<ReplayedSession> {
        session.move_checkout(&top, &self.project.worktree);
        let ledger = self.ledger.lock().unwrap_or_else(PoisonError::into_inner).fork()?;
        player::play(self, &ledger, session)
    }

    /// The rules for a session's calls, whichever folders they touch.
    fn rulebook_for(&self, ledger: &Ledger, session: &Session) -> Result<Rulebook> {
        let folders =
            self.rulebook.sources.iter().map(|source| format!("{}/", source.scope.folder));
        let host = session.host.as_deref().and_then(piton_hosts::find);
        let search = RuleFileSearch {
            host: Some(host.unwrap_or_else(piton_hosts::default_host)),
            session: Some(session.id),
            launch_dir: &session.location.launch_dir,
            paths: &Vec::from_iter(folders),
            ..RuleFileSearch::default()
        };
        Ok(Rulebook::find(ledger, self.env, self.project, &search)?)
    }

    fn masked(&self, text: &str) -> String {
        Masked::new(text).without(&self.forgotten).as_str().to_owned()
    }
}

impl Replayed {
    fn of(results: Vec<(String, Result<Option<ReplayedSession>>)>) -> Self {
        let mut all = Self::default();
        for (name, result) in results {
            match result {
                Ok(Some(session)) => all.sessions.push(session),
                Ok(None) => all.others += 1,
                Err(error) => all.warnings.push(format!("skipped {name}: {error}")),
            }
        }
        all.sessions.retain(|session| session.calls > 0);
        all.sessions.sort_by_key(|session| (session.began_at, session.ended_at));
        all.sessions
            .dedup_by(|copy, first| copy.name == first.name && copy.ended_at == first.ended_at);
        // A fork's transcript starts with a copy of its parent's calls.
        let (mut hits, mut met) = (HashSet::new(), HashSet::new());
        for session in &mut all.sessions {
            let key = |hit: &Hit| {
                (hit.check, hit.at, hit.call.clone(), hit.deed.clone(), hit.prompt.clone())
            };
            session.hits.retain(|hit| hits.insert(key(hit)));
            session.duties_met.retain(|&duty| met.insert(duty));
        }
        all
    }

    pub fn hits(&self) -> impl Iterator<Item = &Hit> {
        self.sessions.iter().flat_map(|session| &session.hits)
    }
}

impl Hit {
    /// The start of the session's name, which other commands accept.
    pub fn short_session(&self) -> String {
        inert(&String::from_iter(self.session.chars().take(8)))
    }

    /// The deed on one line. A long command gives way to what was missing.
    pub fn short_deed(&self) -> String {
        let missing = self.deed.strip_prefix(&self.operation).unwrap_or_default();
        let room = if missing.is_empty() { 120 } else { 50 };
        let mut operation = abridged(&self.operation, room);
        if operation.matches('`').count() % 2 == 1 {
            operation.push('`');
        }
        let short = format!("{operation} {}", abridged(missing, 120));
        short.trim_end().to_owned()
    }

    /// Why the step was due, such as "last change: src/a.ts".
    pub fn cause(&self) -> Option<String> {
        let changed = self.changed.as_ref().map(|changed| format!("last change: {changed}"));
        let failed = self.step_failed.then(|| "the step was tried and failed".to_owned());
        Some(Vec::from_iter(changed.into_iter().chain(failed)).join("; "))
            .filter(|it| !it.is_empty())
    }
}

/// How many different sessions some hits are in.
pub fn sessions_among(hits: &[Hit]) -> usize {
    HashSet::<&str>::from_iter(hits.iter().map(|hit| hit.session.as_str())).len()
}
