//! The sessions that can be picked up: those that hooks followed, and those that are archived.

use std::cmp::Reverse;
use std::ops::Range;

use piton_core::history::Role;
use piton_core::{Id, Masked};
use piton_store::{
    Archive, ArchivedEntry, Filter, Ledger, Micros, Result, Session, SessionSummary,
};

pub(super) struct PastSession {
    /// What the user calls it. Where a host keeps a session's name as it clears it, `NAME~1` is the
    /// part before the last clearing, and `NAME~2` the one before that.
    pub name: String,
    /// The host's name for it.
    pub host_name: String,
    pub project: String,
    pub active_at: Micros,
    /// `None` unless hooks followed it.
    pub hooked: Option<Session>,
    /// The times of its entries, among all that are archived under `host_name`.
    span: Range<Micros>,
}

impl PastSession {
    fn of_hooks(session: Session) -> Self {
        Self {
            name: session.name.clone(),
            host_name: session.name.clone(),
            project: session.location.project.clone(),
            active_at: session.active_at,
            hooked: Some(session),
            span: Micros::MIN..Micros::MAX,
        }
    }

    fn of_archive(SessionSummary { name, project, active_at }: SessionSummary) -> Self {
        let span = Micros::MIN..Micros::MAX;
        Self { host_name: name.clone(), name, project, active_at, hooked: None, span }
    }

    pub fn is_cleared(&self) -> bool {
        self.name != self.host_name
    }

    /// The main agent's entries with these roles, oldest first, and then each subagent's.
    pub fn entries(&self, archive: &Archive, roles: &[Role]) -> Result<Vec<ArchivedEntry>> {
        archive.entries(&Filter {
            session: Some(Masked::exactly(&self.host_name)),
            roles: roles.to_vec(),
            since: Some(self.span.start),
            until: Some(self.span.end),
            ..Filter::default()
        })
    }
}

/// A project's sessions, the latest first.
pub(super) fn of_project(
    ledger: &Ledger,
    archive: &Archive,
    project: &str,
) -> Result<Vec<PastSession>> {
    let mut sessions =
        Vec::from_iter(ledger.sessions(project)?.into_iter().map(PastSession::of_hooks));
    let hooked = sessions.len();
    for archived in archive.sessions(Some(project))? {
        match sessions[..hooked].iter_mut().find(|known| known.name == archived.name) {
            Some(known) => known.active_at = known.active_at.max(archived.active_at),
            None => sessions.push(PastSession::of_archive(archived)),
        }
    }
    for cleared in ledger.cleared_sessions(project)? {
        add_cleared(ledger, cleared, &mut sessions)?;
    }
    sessions.sort_by_key(|session| Reverse(session.active_at));
    Ok(sessions)
}

/// Adds a session that gave up its name. The later ones of that name must be among `sessions`.
fn add_cleared(
    ledger: &Ledger,
    mut cleared: Session,
    sessions: &mut Vec<PastSession>,
) -> Result<()> {
    // A prompt's id is made from its words and the name that its session had.
    let mut name = None;
    for outlined in ledger.prompt_outline(&cleared)? {
        let Some(prompt) = ledger.prompts(&(outlined.id..=outlined.id))?.pop() else { continue };
        let mut names = sessions.iter().map(|session| &session.host_name);
        name = names.find(|name| Id::of_prompt(name, &prompt.text) == prompt.id).cloned();
        if name.is_some() {
            break;
        }
    }
    let Some(name) = name else { return Ok(()) };
    if ledger.forgotten().session_until(&name)?.is_some_and(|until| cleared.started_at <= until) {
        return Ok(());
    }
    let later = sessions.iter().filter(|session| session.host_name == name).count();
    let Some(next) = sessions.iter_mut().rfind(|session| session.host_name == name) else {
        return Ok(());
    };
    let cleared_at = next.hooked.as_ref().map_or(Micros::MAX, |session| session.started_at);
    next.span.start = cleared_at;
    cleared.name.clone_from(&name);
    sessions.push(PastSession {
        name: format!("{name}~{later}"),
        span: Micros::MIN..cleared_at,
        ..PastSession::of_hooks(cleared)
    });
    Ok(())
}

/// The projects that have a session whose name starts with `start`.
pub(super) fn projects_with(
    ledger: &Ledger,
    archive: &Archive,
    start: &str,
) -> Result<Vec<String>> {
    let archived = archive.sessions(None)?.into_iter().filter(|it| it.name.starts_with(start));
    let mut projects = Vec::from_iter(archived.map(|session| session.project));
    projects.extend(ledger.projects_with_session(start)?);
    projects.sort();
    projects.dedup();
    Ok(projects)
}
