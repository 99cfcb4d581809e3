//! A proxy's link to the team. It takes rules and erasures, and shares history only if asked to.
//!
//! Requests use a connection that is there, and never wait for one. A thread of its own makes that
//! connection, and on a second one sends originals and fetches rules and erasures.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use piton_core::wire::Chain;
use piton_core::{Address, Masked};
use piton_proxy::Fleet;
use piton_store::{Handover, SharedPlan};
use piton_team::{Error, Result, Syncer, Team, Url};

use super::{BRIEFLY, TIMEOUT};
use crate::project::Project;
use crate::{faults, terminal};

/// The project of a replica that was started outside a repository with a remote.
const NO_REMOTE: &str = "proxy";
/// The longest that a request waits for an answer.
const FOR_REQUESTS: Duration = Duration::from_millis(750);
/// How long a slow database is left alone, and one that is gone.
const RESTS: (Duration, Duration) = (Duration::from_secs(10), Duration::from_secs(1));
const RULES_EVERY: Duration = Duration::from_secs(10);

pub struct Replica {
    url: Url,
    data_dir: PathBuf,
    project: String,
    name: String,
    /// If false, no plan, prompt or original leaves this machine.
    shares_history: bool,
    /// For requests, or else when to try again.
    connection: Mutex<std::result::Result<Arc<Team>, Instant>>,
    /// The sessions with originals to send.
    due: Mutex<HashSet<String>>,
    is_due: Condvar,
    /// The last fault that the user was told of.
    told: Mutex<String>,
}

impl Replica {
    /// Connects and fetches the rules first, if that is quick, so that the first request has them.
    pub fn start(url: Url, data_dir: &Path, project: &Project, shares_history: bool) -> Arc<Self> {
        let name =
            super::name_of(&project.folder).inspect_err(|error| terminal::warn(&error.to_string()));
        let replica = Arc::new(Self {
            name: name.ok().flatten().unwrap_or_else(|| NO_REMOTE.into()),
            url,
            shares_history,
            data_dir: data_dir.to_owned(),
            project: project.id.clone(),
            connection: Mutex::new(Err(Instant::now())),
            due: Mutex::default(),
            is_due: Condvar::new(),
            told: Mutex::default(),
        });
        let name = &replica.name;
        terminal::note(&if shares_history {
            format!("plans, prompts and history are shared with the team as {name}")
        } else {
            format!("the team's rules for {name} apply; history stays here without --share-history")
        });
        replica.reconnect();
        replica.ask(|team| Syncer::new(team, data_dir)?.rules(&replica.project, &replica.name));
        let own = Arc::clone(&replica);
        thread::spawn(move || own.work());
        replica
    }

    /// Sends the last originals. What is left goes with the session's next request, or `piton sync --archive`.
    pub fn finish(&self) {
        self.ask(|team| self.send_due(&Syncer::new(team, &self.data_dir)?));
    }

    fn work(&self) {
        let (mut own, mut fetched_at): (Option<Team>, Option<Instant>) = (None, None);
        loop {
            self.reconnect();
            let must_fetch = fetched_at.is_none_or(|at| at.elapsed() > RULES_EVERY);
            if self.is_connected() && (must_fetch || !self.due.lock().is_empty()) {
                let result = self.exchange(&mut own, must_fetch);
                fetched_at = if must_fetch { Some(Instant::now()) } else { fetched_at };
                if let Err(error) = result {
                    own = None;
                    self.warn(&error);
                    thread::sleep(RESTS.1);
                }
            }
            let mut due = self.due.lock();
            if due.is_empty() || !self.is_connected() {
                self.is_due.wait_for(&mut due, RESTS.1 / 4);
            }
        }
    }

    fn exchange(&self, own: &mut Option<Team>, must_fetch: bool) -> Result<()> {
        let team = match own.take().filter(|team| !team.is_closed()) {
            Some(team) => own.insert(team),
            None => own.insert(Team::connect(&self.url, BRIEFLY)?.with_timeout(TIMEOUT.1)),
        };
        let syncer = Syncer::new(team, &self.data_dir)?;
        if must_fetch {
            syncer.rules(&self.project, &self.name)?;
            syncer.erasures()?;
        }
        self.send_due(&syncer)
    }

    fn send_due(&self, syncer: &Syncer<'_>) -> Result<()> {
        let due = std::mem::take(&mut *self.due.lock());
        let sent = due.iter().try_for_each(|session| {
            syncer.history(&self.project, &self.name, Some(session), |_| {}).map(drop)
        });
        sent.inspect_err(|_| self.due.lock().extend(due))
    }

    fn reconnect(&self) {
        let is_due = match &*self.connection.lock() {
            Ok(team) => team.is_closed(),
            Err(after) => Instant::now() >= *after,
        };
        if !is_due {
            return;
        }
        match Team::connect(&self.url, BRIEFLY) {
            Ok(team) => *self.connection.lock() = Ok(Arc::new(team.with_timeout(FOR_REQUESTS))),
            Err(error) => self.fail(&error),
        }
    }

    fn ask<T>(&self, work: impl FnOnce(&Team) -> Result<T>) -> Option<T> {
        let team = self.connection.lock().clone().ok()?;
        work(&team).inspect_err(|error| self.fail(error)).ok()
    }

    fn fail(&self, error: &Error) {
        let rest = if matches!(error, Error::Unreachable(_)) { RESTS.1 } else { RESTS.0 };
        *self.connection.lock() = Err(Instant::now() + rest);
        self.warn(error);
    }

    fn warn(&self, error: &Error) {
        let text = error.to_string();
        if std::mem::replace(&mut *self.told.lock(), text.clone()) != text {
            terminal::warn(&format!("this proxy goes on alone for now, as {text}"));
            faults::record(&self.data_dir, "proxy", &text);
        }
    }
}

impl Fleet for Replica {
    fn serves(&self, project: &str) -> bool {
        self.shares_history && project == self.project
    }

    fn is_connected(&self) -> bool {
        self.connection.lock().as_ref().is_ok_and(|team| !team.is_closed())
    }

    fn handover(
        &self,
        thread: Address,
        session: Address,
        known: Option<Address>,
    ) -> Option<Handover> {
        self.ask(|team| team.handover(&self.name, thread, session, known))
    }

    fn plan(&self, thread: Address, chain: Chain) -> Option<String> {
        self.ask(|team| team.plan(&self.name, thread, chain))?
    }

    fn offer_plan(&self, plan: &SharedPlan<'_>) -> Option<String> {
        Some(
            self.ask(|team| team.offer_plan(&self.name, plan))?
                .unwrap_or_else(|| plan.json.to_owned()),
        )
    }

    fn offer_state(&self, session: Address, name: &str, state: &str) -> Option<()> {
        self.ask(|team| team.offer_state(&self.name, session, name, state))
    }

    fn archived(&self, session: &str) {
        self.due.lock().insert(Masked::exactly(session));
        self.is_due.notify_one();
    }
}
