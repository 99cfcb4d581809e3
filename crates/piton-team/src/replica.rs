//! A proxy's link to the team. It fetches rules and erasures, and shares history only if asked to.
//!
//! Requests use a connection if one is open, and never wait for one. A background thread opens that
//! connection, and on a second one sends entries and fetches rules and erasures.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use piton_core::wire::Chain;
use piton_core::{Address, Masked};
use piton_store::{Fleet, Handover, SharedPlan};

use crate::{Error, Result, Syncer, Team, Url};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
/// The longest that a statement of the background thread may take.
const SYNC_TIMEOUT: Duration = Duration::from_secs(30);
/// The longest that a request waits for an answer.
const REQUEST_TIMEOUT: Duration = Duration::from_millis(750);
/// How long to wait before reconnecting after a timeout or a refusal.
const SLOW_BACKOFF: Duration = Duration::from_secs(10);
/// How long to wait after a failed background sync, or when the database is unreachable.
const RETRY_DELAY: Duration = Duration::from_secs(1);
const RULE_FETCH_INTERVAL: Duration = Duration::from_secs(10);

pub struct ReplicaConfig {
    pub url: Url,
    pub data_dir: PathBuf,
    /// The project's id in the local stores.
    pub project: String,
    /// The project's name in the team.
    pub name: String,
    /// If false, no plan, prompt or original leaves this machine.
    pub shares_history: bool,
    /// Called with the data folder and the message of each new fault.
    pub report_fault: fn(&Path, &str),
}

pub struct Replica {
    config: ReplicaConfig,
    /// The connection for requests, or else when to try connecting again.
    connection: Mutex<std::result::Result<Arc<Team>, Instant>>,
    /// The sessions with entries to send.
    due: Mutex<HashSet<String>>,
    is_due: Condvar,
    /// The last error that was reported, so that it is not repeated.
    last_reported: Mutex<String>,
}

impl Replica {
    /// Connects and fetches the rules first, if that is quick, so that the first request has them.
    pub fn start(config: ReplicaConfig) -> Arc<Self> {
        let replica = Arc::new(Self {
            config,
            connection: Mutex::new(Err(Instant::now())),
            due: Mutex::default(),
            is_due: Condvar::new(),
            last_reported: Mutex::default(),
        });
        let ReplicaConfig { data_dir, project, name, .. } = &replica.config;
        replica.reconnect();
        replica.with_connection(|team| Syncer::new(team, data_dir)?.rules(project, name));
        let worker = Arc::clone(&replica);
        thread::spawn(move || worker.work());
        replica
    }

    /// Sends the last entries. What is left goes with the session's next request, or with `piton
    /// sync --archive`.
    pub fn finish(&self) {
        self.with_connection(|team| self.send_due(&Syncer::new(team, &self.config.data_dir)?));
    }

    fn work(&self) {
        let mut sync_connection: Option<Team> = None;
        let mut fetched_at: Option<Instant> = None;
        loop {
            self.reconnect();
            let must_fetch = fetched_at.is_none_or(|at| at.elapsed() > RULE_FETCH_INTERVAL);
            if self.is_connected() && (must_fetch || !self.due.lock().is_empty()) {
                let result = self.sync(&mut sync_connection, must_fetch);
                if must_fetch {
                    fetched_at = Some(Instant::now());
                }
                if let Err(error) = result {
                    sync_connection = None;
                    self.warn(&error);
                    thread::sleep(RETRY_DELAY);
                }
            }
            let mut due = self.due.lock();
            if due.is_empty() || !self.is_connected() {
                self.is_due.wait_for(&mut due, RETRY_DELAY / 4);
            }
        }
    }

    fn sync(&self, sync_connection: &mut Option<Team>, must_fetch: bool) -> Result<()> {
        let team = match sync_connection.take().filter(|team| !team.is_closed()) {
            Some(team) => sync_connection.insert(team),
            None => sync_connection.insert(
                Team::connect(&self.config.url, CONNECT_TIMEOUT)?.with_timeout(SYNC_TIMEOUT),
            ),
        };
        let syncer = Syncer::new(team, &self.config.data_dir)?;
        if must_fetch {
            syncer.rules(&self.config.project, &self.config.name)?;
            syncer.erasures()?;
        }
        self.send_due(&syncer)
    }

    fn send_due(&self, syncer: &Syncer<'_>) -> Result<()> {
        let due = std::mem::take(&mut *self.due.lock());
        let sent = due.iter().try_for_each(|session| {
            syncer.history(&self.config.project, &self.config.name, Some(session), |_| {}).map(drop)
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
        match Team::connect(&self.config.url, CONNECT_TIMEOUT) {
            Ok(team) => *self.connection.lock() = Ok(Arc::new(team.with_timeout(REQUEST_TIMEOUT))),
            Err(error) => self.fail(&error),
        }
    }

    fn with_connection<T>(&self, work: impl FnOnce(&Team) -> Result<T>) -> Option<T> {
        let team = self.connection.lock().clone().ok()?;
        work(&team).inspect_err(|error| self.fail(error)).ok()
    }

    fn fail(&self, error: &Error) {
        let backoff =
            if matches!(error, Error::Unreachable(_)) { RETRY_DELAY } else { SLOW_BACKOFF };
        *self.connection.lock() = Err(Instant::now() + backoff);
        self.warn(error);
    }

    fn warn(&self, error: &Error) {
        let text = error.to_string();
        if std::mem::replace(&mut *self.last_reported.lock(), text.clone()) != text {
            (self.config.report_fault)(&self.config.data_dir, &text);
        }
    }
}

impl Fleet for Replica {
    fn serves(&self, project: &str) -> bool {
        self.config.shares_history && project == self.config.project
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
        self.with_connection(|team| team.handover(&self.config.name, thread, session, known))
    }

    fn plan(&self, thread: Address, chain: Chain) -> Option<String> {
        self.with_connection(|team| team.plan(&self.config.name, thread, chain))?
    }

    fn offer_plan(&self, plan: &SharedPlan<'_>) -> Option<String> {
        Some(
            self.with_connection(|team| team.offer_plan(&self.config.name, plan))?
                .unwrap_or_else(|| plan.json.to_owned()),
        )
    }

    fn offer_state(&self, session: Address, name: &str, state: &str) -> Option<()> {
        self.with_connection(|team| team.offer_state(&self.config.name, session, name, state))
    }

    fn archived(&self, session: &str) {
        self.due.lock().insert(Masked::exactly(session));
        self.is_due.notify_one();
    }
}
