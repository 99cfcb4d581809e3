//! Has the team forget the same. Erasures are queued first, so that a database that cannot be reached
//! gets them at a later sync. Each function returns the sentences to report.

use std::collections::BTreeSet;

use anyhow::Result;
use piton_core::Forgotten;
use piton_core::forgotten::Fingerprint;
use piton_core::search::Pattern;
use piton_store::{Erased, Erasure, Stores, TeamLink};
use piton_team::{Matches, Syncer, Team};

use crate::commands::Context;
use crate::team;
use crate::terminal::{self, counted};

const READ_ONLY: &str = "The team keeps its copy, as your role may only read it.";

/// The way to the team, and the projects there that are concerned.
pub(super) struct TeamErasure<'a> {
    context: &'a Context,
    stores: &'a Stores,
    links: Vec<TeamLink>,
    names: BTreeSet<String>,
    team: Result<Team>,
}

impl<'a> TeamErasure<'a> {
    /// For this project, or for all of the team's. `None` if there is no sign of a team.
    pub fn of(context: &'a Context, stores: &'a Stores, is_all: bool) -> Result<Option<Self>> {
        let links = stores.ledger.links()?;
        if !team::is_set() && links.is_empty() {
            return Ok(None);
        }
        let mut names = BTreeSet::from([context.team_name()?]);
        let mut team = team::connect();
        if is_all {
            names.extend(links.iter().map(|link| link.name.clone()));
            team = team.and_then(|team| {
                names.extend(team.projects()?);
                Ok(team)
            });
        }
        Ok(Some(Self { context, stores, links, names, team }))
    }

    /// Shows `visit` the team's texts that may match.
    pub fn each_text(&self, pattern: &Pattern, visit: &mut dyn FnMut(&str)) {
        let result = self.team.as_ref().map_err(ToString::to_string).and_then(|team| {
            let mut names = self.names.iter();
            names
                .try_for_each(|name| team.each_text(name, pattern, visit))
                .map_err(|it| it.to_string())
        });
        if let Err(fault) = result {
            terminal::warn(&format!("run this again later for what only the team has, as {fault}"));
        }
    }

    pub fn preview(self, fingerprints: &[Fingerprint]) -> Vec<String> {
        let forgotten = Forgotten::from_iter(fingerprints.iter().cloned());
        let count = self.team.and_then(|team| {
            let mut sentences = Vec::new();
            for name in &self.names {
                let matches = describe(team.count_matches(name, &forgotten)?);
                sentences.push(format!("The team has it in {matches} of {name}."));
            }
            Ok(sentences)
        });
        count.unwrap_or_else(|fault| vec![format!("The team was not asked, as {fault}.")])
    }

    pub fn erase_words(self, erased: &Erased, fingerprints: &[Fingerprint]) -> Result<Vec<String>> {
        let erasures = Vec::from_iter(fingerprints.iter().cloned().map(Erasure::Words));
        let (names, others) = (self.names.clone(), self.other_names(erased));
        let mut sentences = self.send(&erasures, |team, syncer| {
            let matches = syncer.erasures()?;
            let mut sentences = Vec::new();
            if matches != Matches::default() {
                sentences.push(format!(
                    "Erased it from {} of the team's. Other machines do the same at their next sync.",
                    describe(matches)
                ));
            }
            let forgotten = Forgotten::from_iter(fingerprints.iter().cloned());
            for name in &names {
                if !team.may_write(name)? && team.count_matches(name, &forgotten)? != Matches::default() {
                    sentences.push(READ_ONLY.into());
                    break;
                }
            }
            Ok(sentences)
        })?;
        if !others.is_empty() {
            sentences.push(format!(
                "What was shared of {} may have it too; add --all to erase it there.",
                Vec::from_iter(others).join(" and ")
            ));
        }
        Ok(sentences)
    }

    /// The team's names for the other projects in which something was erased here.
    fn other_names(&self, erased: &Erased) -> BTreeSet<String> {
        let touched = self.links.iter().filter(|link| erased.projects.contains(&link.project));
        touched.map(|link| link.name.clone()).filter(|name| !self.names.contains(name)).collect()
    }

    fn send(
        self,
        erasures: &[Erasure],
        exchange: impl FnOnce(&Team, &Syncer<'_>) -> Result<Vec<String>>,
    ) -> Result<Vec<String>> {
        for name in &self.names {
            self.stores.archive.queue_erasures(name, erasures)?;
        }
        let folder = &self.context.env.data_dir;
        let sent = self.team.and_then(|team| exchange(&team, &Syncer::new(&team, folder)?));
        Ok(sent.unwrap_or_else(|fault| {
            terminal::warn(&format!("the team is told at a later sync, as {fault}"));
            Vec::new()
        }))
    }
}

/// Erases a session or whole texts, in whichever of the team's projects has them.
pub(super) fn erase_entries(
    context: &Context,
    stores: &Stores,
    erased: &Erased,
    erasures: &[Erasure],
) -> Result<Vec<String>> {
    let Some(mut sharing) = TeamErasure::of(context, stores, false)? else { return Ok(Vec::new()) };
    sharing.names.extend(sharing.other_names(erased));
    sharing.send(erasures, |team, syncer| {
        let held = counted(team.count_entries(erasures)? as usize, "entry");
        syncer.erasures()?;
        Ok(vec![match team.count_entries(erasures)? {
            0 => format!(
                "Erased {held} of the team's. Other machines do the same at their next sync."
            ),
            _ => READ_ONLY.into(),
        }])
    })
}

fn describe(Matches { entries, rules }: Matches) -> String {
    format!("{} and {}", counted(entries, "entry"), counted(rules, "rule"))
}
