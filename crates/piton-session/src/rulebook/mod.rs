//! The books in force: saved rules, a session's words, and the rule files on disk right now.

mod audience;
mod cache;
mod gather;
pub(crate) mod indexing;
pub mod phrases;
mod places;
pub mod search;
mod source;
mod stamp;
pub mod written;

use std::collections::HashMap;
use std::path::Path;

pub use audience::Audience;
use gather::Gatherer;
use piton_hosts::{HOSTS, Host, HostSet};
use piton_store::{BookId, BookKey, Ledger, Result, Session, SessionId};
pub use places::all_files;
pub use source::{Delivery, Scope, Source};

use crate::Environment;
use crate::project::{self, Project};

pub const TOO_MANY_RULES: &str =
    "a project holds at most 100,000 rules; drop some, or shorten its rule files";

#[derive(Clone)]
pub struct Rulebook {
    /// The project's id.
    pub project: String,
    pub sources: Vec<Source>,
    /// The hosts that it was gathered for.
    pub hosts: Vec<&'static dyn Host>,
    /// The names of the rule files that the user has excluded.
    pub excluded: Vec<String>,
    pub warnings: Vec<Warning>,
    /// True if some checks were [postponed](RuleFileSearch::may_postpone_checks).
    pub lacks_checks: bool,
}

/// Something wrong with a rule file.
#[derive(Clone)]
pub struct Warning {
    pub text: String,
    /// True if the file was read just now, so that the user cannot have been told yet.
    pub is_new: bool,
}

/// Where to look for rule files.
#[derive(Default)]
pub struct RuleFileSearch<'a> {
    /// Only the files that hold for this host are read. `None` for every file.
    pub host: Option<&'static dyn Host>,
    pub session: Option<SessionId>,
    /// The folder that the agent was started in, relative to the worktree.
    pub launch_dir: &'a str,
    /// The files that belong to the folders above these are found too.
    pub paths: &'a [String],
    /// True once the host has had time to report the files that it loaded at its start.
    pub has_host_reported: bool,
    /// True if no checks will be used. Those of a large new file are then left for the next search.
    pub may_postpone_checks: bool,
}

impl Rulebook {
    /// What concerns an agent that works on some paths.
    pub fn find(
        ledger: &Ledger,
        env: &Environment,
        project: &Project,
        search: &RuleFileSearch<'_>,
    ) -> Result<Self> {
        let Gatherer { rulebook, cache, .. } = Gatherer::gather(ledger, env, project, search)?;
        rulebook.compiled(ledger, &cache.postponed)
    }

    /// Every file in the project, for commands: this walks the whole worktree. A file that holds
    /// for no host in use is included; see [`Source::is_used`].
    pub fn whole(ledger: &Ledger, env: &Environment, project: &Project) -> Result<Self> {
        let paths = folder_paths(project);
        let gatherer = Gatherer::gather(
            ledger,
            env,
            project,
            &RuleFileSearch { paths: &paths, ..RuleFileSearch::default() },
        )?;
        gatherer.cache.prune()?;
        let mut rulebook = gatherer.rulebook;
        rulebook.sources = without_copies(ledger, rulebook.sources)?;
        rulebook.hosts = hosts_in_use(ledger, env, project)?;
        for Source { audience, .. } in &mut rulebook.sources {
            let holds_for = audience.holds_for;
            audience.holds_for = HostSet::matching(|host| {
                holds_for.contains(host) && rulebook.hosts.contains(&host)
            });
        }
        rulebook
            .sources
            .extend(ledger.chat_books(&project.id, u32::MAX)?.into_iter().map(Source::stored));
        rulebook.warn_of_lapses(ledger)?;
        rulebook.compiled(ledger, &[])
    }

    fn compiled(self, ledger: &Ledger, postponed: &[BookId]) -> Result<Self> {
        for source in self.sources.iter().filter(|source| !postponed.contains(&source.book.id)) {
            ledger.refresh_checks(&source.book)?;
        }
        Ok(Self { lacks_checks: !postponed.is_empty(), ..self })
    }

    /// The sources that are the file at `path`, or the file that it links to.
    pub fn file(&self, path: &Path) -> impl Iterator<Item = &Source> {
        let paths = [path.to_owned(), project::resolve(path)];
        self.sources.iter().filter(move |source| {
            matches!(&source.book.key, BookKey::File { path: own, .. } if paths.contains(&own.into()))
        })
    }
}

/// The paths with which a search finds every rule file. This walks the whole worktree.
pub(crate) fn folder_paths(project: &Project) -> Vec<String> {
    places::all_folders(project).into_iter().map(|folder| folder + "/").collect()
}

/// The name under which a file is excluded. It is the same for a link and its target, and in every
/// worktree.
pub fn mark_name(project: &Project, path: &Path) -> String {
    let target = project::resolve(path);
    let inside = project.relative(&target).or_else(|| project.relative(path));
    inside.unwrap_or_else(|| project::text_of(&target))
}

/// The hosts whose hooks are wired here or have had a session here, or else the default one.
fn hosts_in_use(
    ledger: &Ledger,
    env: &Environment,
    project: &Project,
) -> Result<Vec<&'static dyn Host>> {
    let sessions = ledger.sessions(&project.id)?;
    let is_in_use = |host: &&'static dyn Host| {
        let had_session = |session: &Session| {
            session.host.as_deref().unwrap_or(piton_hosts::default_host().id()) == host.id()
        };
        host.settings().brief_wiring(&env.user, &project.worktree).is_some()
            || (host.has_hooks() && sessions.iter().any(had_session))
    };
    let hosts = Vec::from_iter(HOSTS.iter().copied().filter(is_in_use));
    Ok(if hosts.is_empty() { vec![piton_hosts::default_host()] } else { hosts })
}

/// Makes one source of the files that have the same owner, rules and scope.
fn without_copies(ledger: &Ledger, sources: Vec<Source>) -> Result<Vec<Source>> {
    let mut unique: Vec<Source> = Vec::new();
    let mut places: HashMap<_, usize> = HashMap::new();
    for source in sources {
        if let BookKey::File { project, .. } = &source.book.key
            && !source.is_check_file
            && let ids = ledger.rule_ids(&source.book)?
            && !ids.is_empty()
        {
            let key = (project.clone(), source.scope.patterns(), source.scope.is_delivered(), ids);
            let place = *places.entry(key).or_insert(unique.len());
            if let Some(first) = unique.get_mut(place) {
                first.absorb(source);
                continue;
            }
        }
        unique.push(source);
    }
    Ok(unique)
}
