//! `piton sync`, and how far this machine is behind the team.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use piton_session::project::remote;
use piton_store::Archive;
use piton_team::{Error, Synced, Syncer, Team};
use serde::Serialize;
use serde_json::json;

use super::Context;
use crate::cli::history::SyncArgs;
use crate::team;
use crate::terminal::{self, counted, grouped};

pub const NO_REMOTE: &str = "this project has no git remote, by which other machines would know it; \
    add one, or run `git config piton.project NAME`";

/// What has yet to pass between this machine and the team.
#[derive(Default, Serialize)]
pub struct Lag {
    /// The team's name for the project.
    project: Option<String>,
    synced_at: Option<String>,
    rules_to_send: usize,
    erasures_to_send: usize,
    /// `None` if the project's history was never shared.
    entries_to_send: Option<u32>,
    /// `None` if the database does not answer.
    changes_to_receive: Option<i64>,
    #[serde(skip)]
    pub fault: Option<String>,
    /// True if the role is not a member of the project.
    #[serde(skip)]
    pub is_outsider: bool,
}

pub(super) fn run(context: &Context, syncing: &SyncArgs) -> Result<()> {
    if syncing.background {
        return team::sync_quietly(&context.env.data_dir, &context.project);
    }
    let team = team::connect()?;
    let syncer = Syncer::new(&team, &context.env.data_dir)?;
    let archive = if syncing.archive { context.fresh_archive() } else { context.archive() }?;
    let mut projects = BTreeSet::from([context.project.id.clone()]);
    if syncing.all {
        projects.extend(context.query(|ledger| ledger.projects())?);
        projects.extend(archive.unshared_projects()?);
    }
    let (mut reports, mut refusals) = (Vec::new(), Vec::new());
    for project in projects {
        let sends_history =
            || Ok::<_, Error>(syncing.archive && archive.unshared_projects()?.contains(&project));
        let name = match context.team_name_of(&project)? {
            Some(name) => name,
            None if sends_history()? => project.clone(),
            None if syncing.all => continue,
            None => {
                terminal::note(NO_REMOTE);
                continue;
            }
        };
        let sync = || {
            let synced = syncer.rules(&project, &name)?;
            let style = ProgressStyle::with_template("{human_pos} entries sent")
                .unwrap_or(ProgressStyle::default_spinner());
            let bar =
                ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
            // Only now, as a new name or database makes all of it unshared.
            if !sends_history()? {
                return Ok((synced, 0));
            }
            Ok((synced, syncer.history(&project, &name, None, |count| bar.inc(count as u64))?))
        };
        match sync() {
            Ok((synced, entries)) => {
                refusals.extend(synced.refusal(&name));
                synced.renaming(&name).inspect(|warning| terminal::warn(warning));
                reports.push((name, synced, entries));
            }
            Err(Error::NoMember(_))
                if syncing.all
                    && context.query(|ledger| ledger.unsent_rules(&project))?.is_empty() =>
            {
                terminal::note(&format!("skipped {name}, as your role is not a member of it"));
            }
            Err(error @ (Error::NoMember(_) | Error::ReadOnly(_))) => {
                refusals.push(error.to_string())
            }
            Err(error) => return Err(error.into()),
        }
    }
    syncer.erasures()?;
    let erased = syncer.erased_here();
    for (name, Synced { sent, received, .. }, entries) in reports {
        if context.json {
            terminal::print_json([
                json!({"project": name, "rules_sent": sent, "rules_received": received, "entries_sent": entries}),
            ])?;
        } else {
            let mut done = format!("sent {} and received {received}", counted(sent, "rule change"));
            if syncing.archive {
                done += &format!("; shared {} new entries", grouped(entries as i64));
            }
            terminal::print(&terminal::inert(&format!("{name}: {done}.")))?;
        }
    }
    if erased > 0 {
        terminal::note(&format!("entries erased here, as the team has forgotten them: {erased}"));
    }
    if refusals.is_empty() { Ok(()) } else { bail!("{}", refusals.join("\n  and ")) }
}

/// Sends a change to the team's rules now, if that is quick. It is saved here in any case.
pub(super) fn after_change(context: &Context) -> Result<()> {
    if context.query(|ledger| ledger.unsent_rules(&context.project.id))?.is_empty() {
        return Ok(());
    }
    let Some(name) = remote::name_of(&context.project.folder)? else { return Ok(()) };
    let sync = || {
        anyhow::Ok(
            Syncer::new(&team::connect_briefly()?, &context.env.data_dir)?
                .rules(&context.project.id, &name)?,
        )
    };
    match sync() {
        Ok(synced) => {
            synced.renaming(&name).inspect(|warning| terminal::warn(warning));
            synced.refusal(&name).map_or(Ok(()), |refusal| bail!(refusal))
        }
        Err(error) => {
            terminal::warn(&format!("the team gets this with a later sync, as {error}"));
            Ok(())
        }
    }
}

impl Lag {
    /// `None` if there is no sign of a team.
    pub(super) fn of(context: &Context) -> Result<Option<Self>> {
        let project = &context.project.id;
        let (link, unsent) =
            context.query(|ledger| Ok((ledger.link(project)?, ledger.unsent_rules(project)?)))?;
        if !team::is_set() && unsent.is_empty() {
            return Ok(None);
        }
        let mut lag = Self {
            project: remote::name_of(&context.project.folder)?,
            rules_to_send: unsent.len(),
            ..Self::default()
        };
        let link = link.filter(|link| link.synced_at > 0);
        lag.synced_at = link.as_ref().map(|link| terminal::timestamp(link.synced_at));
        if Archive::path_in(&context.env.data_dir).exists() {
            let archive = context.archive()?;
            (lag.erasures_to_send, lag.entries_to_send) =
                (archive.queued_erasures()?.len(), archive.count_unshared(project)?);
        }
        let (link, name) = (link.unwrap_or_default(), lag.project.as_ref().unwrap_or(project));
        let ask = |team: Team| {
            Ok((team.count_news(name, link.rules_read, link.erasures_read)?, team.admits(name)?))
        };
        match team::connect_briefly().and_then(ask) {
            Ok((count, is_member)) => {
                lag.changes_to_receive = Some(count);
                lag.is_outsider = !is_member && lag.project.is_some();
            }
            Err(error) => lag.fault = Some(error.to_string()),
        }
        Ok(Some(lag))
    }

    pub(super) fn describe(&self) -> String {
        let amounts = [
            (self.rules_to_send, "rule change", "to send"),
            (self.erasures_to_send, "erasure", "to send"),
            (self.entries_to_send.unwrap_or(0) as usize, "archived item", "not shared"),
            (self.changes_to_receive.unwrap_or(0) as usize, "change", "to receive"),
        ];
        let behind = amounts
            .iter()
            .filter(|it| it.0 > 0)
            .map(|&(count, noun, state)| format!("{} {state}", counted(count, noun)));
        let behind = Vec::from_iter(behind).join(", ");
        format!(
            "{}, {}; {}",
            self.project.as_deref().unwrap_or("no git remote"),
            self.synced_at.as_ref().map_or("never synced".into(), |at| format!("last synced {at}")),
            match &self.fault {
                _ if self.is_outsider => "your role is not a member of it".into(),
                _ if !behind.is_empty() => format!("behind by {behind}"),
                Some(_) => "nothing to send".into(),
                None => "up to date".into(),
            }
        )
    }
}
