//! One session as seen from one event: what it takes in, what its agent must be given, and what its
//! agent may not do.
//! Nothing here knows a host's wire format.

mod brief;
mod capture;
mod catch_up;
mod guard;
mod offer;
mod related;
mod revise;
mod selection;
mod update;

use std::path::Path;

pub use guard::Finding;
pub use offer::saved_rules;
use piton_core::brief::Brief;
use piton_hosts::{Agent, Arrival};
use piton_store::{ContextWindow, Ledger, Result, Session, SessionLocation};

use crate::Environment;
use crate::project::{self, Project};
use crate::rulebook::{Rulebook, Search};

/// What an event has to say.
#[derive(Debug, Default)]
pub struct Outcome {
    /// For the agent.
    pub brief: Option<Brief>,
    /// For the agent too: what this prompt or call needs, and no brief had room for.
    pub related: Option<Brief>,
    /// What is wrong with a tool call.
    pub finding: Option<Finding>,
    /// For the user, one line each.
    pub notices: Vec<String>,
}

impl Outcome {
    pub fn warn(&mut self, warning: &str) {
        self.notices.push(format!("Piton: {}.", warning.trim_end_matches('.')));
    }
}

pub struct Conversation<'a> {
    ledger: &'a Ledger,
    env: &'a Environment,
    session: Session,
    /// The session's project, in the worktree where the agent is now.
    project: Project,
    agent: Agent<'a>,
}

impl<'a> Conversation<'a> {
    /// Finds or starts the session that the host calls `name`. A session keeps its first project
    /// wherever the agent wanders, so its rules cannot be escaped by changing folder.
    pub fn join(
        ledger: &'a Ledger,
        env: &'a Environment,
        name: &str,
        cwd: &Path,
        arrival: Arrival,
        agent: Agent<'a>,
    ) -> Result<Self> {
        let cwd = project::resolve(cwd);
        let mut here = Project::around_resolved(&cwd, env);
        let mut known = ledger.session(name)?;
        match &known {
            Some(session) if arrival == Arrival::Ongoing => {
                here.identify_in(ledger, session, env.now)?
            }
            _ => here.identify(ledger, env.now)?,
        }
        if let Some(old) = known.take_if(|old| {
            arrival == Arrival::Cleared
                || (arrival == Arrival::Fresh && old.location.project != here.id)
        }) {
            ledger.retire_session(&old, env.now)?;
        }
        let session = match known {
            Some(session) if arrival == Arrival::Ongoing => session,
            _ => {
                let is_behind = matches!(arrival, Arrival::Resumed | Arrival::Ongoing);
                ledger.start_session(
                    name,
                    &location(ledger, &cwd, &here, arrival, env)?,
                    is_behind,
                    env.now,
                )?
            }
        };
        Ok(Self::of(ledger, env, session, agent).in_worktree(&here))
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
        Self { ledger, env, session, project, agent }
    }

    /// Notes that the agent has finished its turn.
    pub fn answered(&self) -> Result<()> {
        self.ledger.mark_answered(self.session.id, self.env.now)
    }

    fn reader(&self) -> ContextWindow<'a> {
        ContextWindow { session: self.session.id, agent: self.agent.id }
    }

    fn is_subagent(&self) -> bool {
        !self.agent.id.is_empty()
    }

    fn rulebook(&self, paths: &[String]) -> Result<Rulebook> {
        let search = Search {
            session: Some(self.session.id),
            launch_dir: &self.session.location.launch_dir,
            paths,
        };
        Rulebook::find(self.ledger, self.env, &self.project, &search)
    }
}

fn location(
    ledger: &Ledger,
    cwd: &Path,
    here: &Project,
    arrival: Arrival,
    env: &Environment,
) -> Result<SessionLocation> {
    let told = piton_hosts::claude::launch_dir(&env.user);
    let told = told.as_deref().filter(|launch_dir| cwd.starts_with(launch_dir));
    let mut project = here.clone();
    if let Some(folder) = told {
        project = Project::around_resolved(folder, env);
        project.identify(ledger, env.now)?;
    }
    // In mid-conversation the agent may have changed folder, which says nothing about the launch.
    let launch_dir = told.or((arrival != Arrival::Ongoing).then_some(cwd));
    Ok(SessionLocation {
        launch_dir: launch_dir.and_then(|folder| project.relative(folder)).unwrap_or_default(),
        worktree: project.worktree_name(),
        project: project.id,
    })
}
