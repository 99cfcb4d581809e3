//! One session as seen from one event: what it takes in, what its agent must be given, and what its
//! agent may not do.
//! Nothing here knows a host's wire format.

mod brief;
mod capture;
mod catch_up;
mod compaction;
mod dialogue;
mod guard;
mod hear;
mod history;
mod late_brief;
mod log;
mod memory;
mod offer;
mod outcome;
mod pin_notice;
mod related;
mod revise;
mod room;
mod selection;
mod update;

use std::path::Path;

pub use guard::{AnnouncedCall, Breach, BrokenRule, Finding};
pub use offer::saved_rules;
pub use outcome::Outcome;
use piton_hosts::{Agent, Host, StartKind};
use piton_store::{ContextWindow, Ledger, Result, Session, SessionLocation};

use crate::Environment;
use crate::past::Past;
use crate::project::{self, Project};
use crate::rulebook::{RuleFileSearch, Rulebook};

pub struct Conversation<'a> {
    ledger: &'a Ledger,
    env: &'a Environment,
    session: Session,
    /// The session's project, in the worktree where the agent is now.
    project: Project,
    agent: Agent<'a>,
    host: &'static dyn Host,
    /// True at the event with which the host's process begins the session.
    is_starting: bool,
    /// Set while a past call is judged.
    past: Option<Past<'a>>,
}

impl<'a> Conversation<'a> {
    /// Finds or starts the session that the host calls `name`. A session keeps its first project
    /// wherever the agent wanders, so its rules cannot be escaped by changing folder.
    pub fn join(
        ledger: &'a Ledger,
        env: &'a Environment,
        name: &str,
        cwd: &Path,
        start: StartKind,
        agent: Agent<'a>,
    ) -> Result<Self> {
        let cwd = project::resolve(cwd);
        let mut here = Project::around_resolved(&cwd, env);
        let mut known = ledger.session(name)?;
        match &known {
            Some(session) if start == StartKind::Ongoing => {
                here.identify_in(ledger, session, env.now)?
            }
            _ => here.identify(ledger, env.now)?,
        }
        if let Some(old) = known.take_if(|old| {
            start == StartKind::Cleared
                || (start == StartKind::Fresh && old.location.project != here.id)
        }) {
            ledger.retire_session(&old, env.now)?;
        }
        let session = match known {
            Some(session) if start == StartKind::Ongoing => {
                if let Some(host) = agent.host
                    && session.host.as_deref() != Some(host.id())
                {
                    ledger.set_session_host(session.id, host.id())?;
                }
                session
            }
            known => {
                let host = host_of(agent, known.as_ref());
                let is_behind = matches!(start, StartKind::Resumed | StartKind::Ongoing);
                ledger.start_session(
                    name,
                    &location(ledger, &cwd, &here, start, host, env)?,
                    agent.host.map(|host| host.id()),
                    is_behind,
                    env.now,
                )?
            }
        };
        let is_starting = start != StartKind::Ongoing;
        Ok(Self { is_starting, ..Self::of(ledger, env, session, agent) }.in_worktree(&here))
    }

    /// Moves to `here`, if that is a worktree of the session's project.
    pub fn in_worktree(mut self, here: &Project) -> Self {
        if here.id == self.project.id {
            self.project = here.clone();
        }
        self
    }

    /// A known session, where it started.
    pub fn of(
        ledger: &'a Ledger,
        env: &'a Environment,
        session: Session,
        agent: Agent<'a>,
    ) -> Self {
        let SessionLocation { project, worktree, .. } = &session.location;
        let project = Project::known(project, Path::new(worktree));
        let host = host_of(agent, Some(&session));
        Self { ledger, env, session, project, agent, host, is_starting: false, past: None }
    }

    /// Judges by what a transcript shows, and not by today's files and branch.
    pub fn as_of(self, past: Past<'a>) -> Self {
        Self { past: Some(past), ..self }
    }

    pub fn host(&self) -> &'static dyn Host {
        self.host
    }

    fn reader(&self) -> ContextWindow<'a> {
        ContextWindow { session: self.session.id, agent: self.agent.id }
    }

    fn is_subagent(&self) -> bool {
        !self.agent.id.is_empty()
    }

    fn rulebook(&self, paths: &[String]) -> Result<Rulebook> {
        self.find_rulebook(paths, false)
    }

    /// The same for a brief, which needs no checks.
    fn rulebook_to_brief(&self, paths: &[String]) -> Result<Rulebook> {
        self.find_rulebook(paths, true)
    }

    fn find_rulebook(&self, paths: &[String], may_postpone_checks: bool) -> Result<Rulebook> {
        if let Some(past) = &self.past {
            return Ok(past.rulebook.clone());
        }
        let search = RuleFileSearch {
            host: Some(self.host),
            session: Some(self.session.id),
            launch_dir: &self.session.location.launch_dir,
            paths,
            has_host_reported: !self.is_starting,
            may_postpone_checks,
        };
        Rulebook::find(self.ledger, self.env, &self.project, &search)
    }
}

/// The host that the event names, or else the one that an earlier event of the session named.
fn host_of(agent: Agent<'_>, session: Option<&Session>) -> &'static dyn Host {
    let stored = || piton_hosts::find(session?.host.as_deref()?);
    agent.host.or_else(stored).unwrap_or_else(piton_hosts::default_host)
}

fn location(
    ledger: &Ledger,
    cwd: &Path,
    here: &Project,
    start: StartKind,
    host: &'static dyn Host,
    env: &Environment,
) -> Result<SessionLocation> {
    let reported = host.launch_dir(&env.user);
    let reported = reported.as_deref().filter(|launch_dir| cwd.starts_with(launch_dir));
    let mut project = here.clone();
    if let Some(folder) = reported {
        project = Project::around_resolved(folder, env);
        project.identify(ledger, env.now)?;
    }
    // In mid-conversation the agent may have changed folder, which says nothing about the launch.
    let launch_dir = if start == StartKind::Ongoing { reported } else { reported.or(Some(cwd)) };
    Ok(SessionLocation {
        launch_dir: launch_dir.and_then(|folder| project.relative(folder)).unwrap_or_default(),
        worktree: project.worktree_name(),
        project: project.id,
    })
}
