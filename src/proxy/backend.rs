//! Gives the proxy the ledger's rules, and a way to the user.

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use piton_core::brief::Material;
use piton_core::cut::{CutContext, Delivery};
use piton_hosts::Agent;
use piton_proxy::{AgentId, Backend, Fleet, LogLevel, SharedStore};
use piton_session::conversation::{self, Conversation};
use piton_session::project::{NamedProjects, Project};
use piton_session::{Environment, faults};
use piton_store::{Ledger, Result};
use piton_team::Replica;

use crate::{environment, terminal};

/// Where the proxy's lines go.
pub enum Log {
    /// To standard error, from this level up.
    Printed(LogLevel),
    /// A command has the terminal, so notices and warnings wait until it ends.
    Held(Mutex<Vec<String>>),
}

pub struct LedgerBackend {
    env: Environment,
    /// Where the proxy was started: the project of a session that has no hooks and names no folder.
    project: Project,
    named_projects: NamedProjects,
    ledger: SharedStore<Ledger>,
    log: Log,
    program: Option<(PathBuf, SystemTime)>,
    replica: Option<Arc<Replica>>,
}

impl LedgerBackend {
    pub fn new(
        env: Environment,
        project: Project,
        log: Log,
        replica: Option<Arc<Replica>>,
    ) -> Self {
        let program =
            environment::own_path().ok().and_then(|path| Some((path.clone(), changed_at(&path)?)));
        Self {
            ledger: SharedStore::new(&env.data_dir, Ledger::open),
            env,
            project,
            named_projects: NamedProjects::default(),
            log,
            program,
            replica,
        }
    }

    pub fn print_held(&self) {
        if let Log::Held(lines) = &self.log {
            for line in lines.lock().unwrap_or_else(PoisonError::into_inner).iter() {
                terminal::warn(line);
            }
        }
    }

    /// The project of an agent without hooks.
    fn project_of(&self, reader: &AgentId) -> Project {
        let named = reader.folder.as_deref().and_then(|folder| {
            let env = self.env.as_of_now();
            self.named_projects.find(folder, &env, |project| {
                self.ledger.with(|ledger| ledger.change(|| project.identify(ledger, env.now)))
            })
        });
        named.unwrap_or_else(|| self.project.clone())
    }

    /// Works on the reader's session, which is `None` unless hooks follow it.
    fn in_session<T>(
        &self,
        reader: &AgentId,
        work: impl FnOnce(&Ledger, &Environment, Option<Conversation<'_>>) -> Result<T>,
    ) -> Result<T> {
        let env = self.env.as_of_now();
        // Some kinds of subagent get no rule files. What the head does hold is not sent again.
        let agent =
            Agent { id: &reader.agent, has_host_files: reader.agent.is_empty(), ..Agent::MAIN };
        self.ledger.with(|ledger| {
            ledger.change(|| {
                let session = reader
                    .session
                    .as_deref()
                    .map(|name| ledger.session(name))
                    .transpose()?
                    .flatten();
                work(
                    ledger,
                    &env,
                    session.map(|session| Conversation::of(ledger, &env, session, agent)),
                )
            })
        })
    }
}

impl Backend for LedgerBackend {
    fn log(&self, level: LogLevel, line: &str) {
        const MAX_HELD: usize = 10;
        if level == LogLevel::Warning {
            faults::record(&self.env.data_dir, "proxy", line);
        }
        match &self.log {
            Log::Printed(least) if level < *least => {}
            Log::Printed(_) if level == LogLevel::Warning => terminal::warn(line),
            Log::Printed(_) => terminal::note(line),
            Log::Held(lines) => {
                let mut lines = lines.lock().unwrap_or_else(PoisonError::into_inner);
                if level >= LogLevel::Notice
                    && lines.len() < MAX_HELD
                    && !lines.iter().any(|held| held == line)
                {
                    lines.push(line.to_owned());
                }
            }
        }
    }

    fn fleet(&self) -> Option<&dyn Fleet> {
        Some(self.replica.as_deref()?)
    }

    fn is_outdated(&self) -> bool {
        self.program.as_ref().is_some_and(|(path, then)| changed_at(path) != Some(*then))
    }

    fn revision(&self) -> Result<i64> {
        self.ledger.with(|ledger| ledger.revision())
    }

    fn is_hooked(&self, reader: &AgentId) -> Result<bool> {
        self.in_session(reader, |_, _, conversation| Ok(conversation.is_some()))
    }

    fn project(&self, reader: &AgentId) -> String {
        let hooked = reader
            .session
            .as_ref()
            .and_then(|name| self.ledger.with(|ledger| ledger.session(name)).ok()?);
        hooked.map_or_else(|| self.project_of(reader).id, |session| session.location.project)
    }

    fn memory(&self, reader: &AgentId) -> Result<CutContext> {
        let project = self.project_of(reader);
        self.in_session(reader, |ledger, env, conversation| {
            let material: Material = match &conversation {
                Some(conversation) => conversation.standing()?,
                None => conversation::saved_rules(ledger, env, &project)?,
            };
            Ok(CutContext { material, is_hooked: conversation.is_some(), ..CutContext::default() })
        })
    }

    fn delivered(&self, reader: &AgentId, delivery: &Delivery) -> Result<()> {
        if reader.session.is_none() {
            return Ok(());
        }
        self.in_session(reader, |_, _, conversation| {
            conversation.map_or(Ok(()), |conversation| conversation.was_cut(delivery))
        })
    }
}

fn changed_at(path: &std::path::Path) -> Option<SystemTime> {
    fs::metadata(path).ok()?.modified().ok()
}
