//! The way to the team's database, as the user has set it up. No hook connects to it.

use std::path::Path;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use piton_session::faults;
use piton_session::project::{Project, remote};
use piton_session::sync_timer::{AFTER_OUTAGE, AFTER_REFUSAL, INTERVAL, Occasion, SyncTimer};
use piton_team::{Error, Replica, ReplicaConfig, Syncer, Team, Url};

use crate::environment::variable;
use crate::{settings, terminal};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const STATEMENT_TIMEOUT: Duration = Duration::from_secs(30);
/// The limit for a command that has already done its work on this machine.
const SHORT_TIMEOUT: Duration = Duration::from_secs(2);

pub fn is_set() -> bool {
    settings::TEAM_URL.text().is_some()
}

pub fn url() -> Option<piton_team::Result<Url>> {
    Some(Url::parse(&settings::TEAM_URL.text()?, &variable, etcetera::home_dir().ok().as_deref()))
}

pub fn connect() -> Result<Team> {
    Ok(Team::connect(&required_url()?, CONNECT_TIMEOUT)?.with_timeout(STATEMENT_TIMEOUT))
}

pub fn connect_briefly() -> Result<Team> {
    Ok(Team::connect(&required_url()?, SHORT_TIMEOUT)?)
}

fn required_url() -> Result<Url> {
    Ok(url().context(
        "no team database is set; set PITON_TEAM_URL, or team.url in the settings file",
    )??)
}

/// The name that the team sees on a shared rule. If it is empty, the database uses the role's name.
pub fn author(worktree: &Path) -> String {
    remote::user_name(worktree).or_else(|| variable("USER")).unwrap_or_default()
}

/// Exchanges a project's rules and erasures, unless another process is doing so, and sets when that
/// is next due. Nobody is there to hear of a fault, so it is logged for `doctor`.
pub fn sync_quietly(data_dir: &Path, project: &Project) -> Result<()> {
    let timer = SyncTimer::of(data_dir, &project.id);
    let Some(_lock) = timer.lock()? else { return Ok(()) };
    let wait = exchange(data_dir, project).unwrap_or_else(|error| {
        faults::record_hourly(data_dir, "sync", &error.to_string());
        let is_temporary = error.downcast_ref().is_some_and(Error::is_temporary);
        if is_temporary { AFTER_OUTAGE } else { AFTER_REFUSAL }
    });
    Ok(timer.put_off(wait)?)
}

/// Keeps a project's rules current for as long as this process runs, if there is a team.
pub fn follow(data_dir: &Path, project: &Project) {
    if !is_set() {
        return;
    }
    let (data_dir, project) = (data_dir.to_owned(), project.clone());
    thread::spawn(move || {
        let timer = SyncTimer::of(&data_dir, &project.id);
        let mut occasion = Occasion::SessionStart;
        loop {
            if timer.claim(occasion) {
                _ = sync_quietly(&data_dir, &project);
            }
            occasion = Occasion::Work;
            thread::sleep(INTERVAL / 10);
        }
    });
}

/// Returns how long the next sync can wait.
fn exchange(data_dir: &Path, project: &Project) -> Result<Duration> {
    let Some(name) = remote::name_of(&project.folder)? else { return Ok(AFTER_REFUSAL) };
    let team = connect()?;
    let syncer = Syncer::new(&team, data_dir)?;
    let synced = match syncer.rules(&project.id, &name) {
        // Most of a user's repositories are not the team's.
        Err(Error::NoMember(_)) => None,
        synced => Some(synced?),
    };
    syncer.erasures()?;
    let Some(synced) = synced else { return Ok(AFTER_REFUSAL) };
    if let Some(fault) = synced.refusal(&name).or(synced.renaming(&name)) {
        faults::record(data_dir, "sync", &fault);
    }
    Ok(INTERVAL)
}

/// Links a proxy that was started in `project` to the team.
pub fn start_replica(
    url: Url,
    data_dir: &Path,
    project: &Project,
    shares_history: bool,
) -> Arc<Replica> {
    /// The team's name for a project that has no git remote.
    const NO_REMOTE: &str = "proxy";
    let name =
        remote::name_of(&project.folder).inspect_err(|error| terminal::warn(&error.to_string()));
    let name = name.ok().flatten().unwrap_or_else(|| NO_REMOTE.into());
    terminal::note(&if shares_history {
        format!("plans, prompts and history are shared with the team as {name}")
    } else {
        format!("the team's rules for {name} apply; history stays here without --share-history")
    });
    let (data_dir, project) = (data_dir.to_owned(), project.id.clone());
    Replica::start(ReplicaConfig { url, data_dir, project, name, shares_history, report_fault })
}

fn report_fault(data_dir: &Path, fault: &str) {
    terminal::warn(&format!("this proxy goes on alone for now, as {fault}"));
    faults::record(data_dir, "proxy", fault);
}
