//! Picks a past session up again: chooses it, and gives its rules, task and last steps.

mod choice;
mod record;
mod replay;
mod sessions;

use anyhow::{Context, Result, bail};
use choice::Content;
use piton_core::display::{abridged, inert};
use piton_core::history::Role;
use piton_core::resume::{self, Resume};
use piton_core::task;
use piton_store::{Archive, ArchivedEntry, Ledger};
use serde::Serialize;
use sessions::PastSession;

use crate::project::Project;
use crate::{Environment, time};

/// How many other sessions are named, and how many are looked at to find them.
const MAX_OTHERS: usize = 4;
const MAX_LOOKED_AT: usize = 200;
const MAX_SUBJECT_LEN: usize = 100;

const NO_DIALOGUE: &str =
    "Its own dialogue is not archived; `piton import FILE` reads that from its transcript.";
const OTHERS: &str = "If the user means other work, `piton resume SESSION` or Piton's `resume` tool gives one of these, each with the user's first words:";

pub struct Resumer<'a> {
    pub ledger: &'a Ledger,
    pub archive: &'a Archive,
    pub env: &'a Environment,
    /// The project that the user is in.
    pub project: &'a Project,
    /// True if no other project's session may be given.
    pub is_confined: bool,
}

/// The answer to "where were we?".
#[derive(Serialize)]
pub struct Resumed {
    pub session: String,
    /// The agent that ran it, if hooks showed that.
    pub agent: Option<&'static str>,
    /// The checkout, from which relative paths start.
    pub folder: String,
    pub last_active: String,
    /// All of it, for an agent to read.
    pub text: String,
    #[serde(flatten)]
    pub resume: Resume,
    /// The project's other recent sessions, the latest first.
    pub others: Vec<OtherSession>,
}

#[derive(Serialize)]
pub struct OtherSession {
    pub session: String,
    pub last_active: String,
    pub opening: String,
}

impl Resumer<'_> {
    /// The session whose name starts with `name`, or else the latest that holds work.
    pub fn resume(&self, name: Option<&str>) -> Result<Resumed> {
        let (sessions, named) = match name {
            Some(name) => self.named(name).map(|(sessions, place)| (sessions, Some(place)))?,
            None => (sessions::of_project(self.ledger, self.archive, &self.project.id)?, None),
        };
        let mut recent = self.recent(&sessions)?;
        let chosen = named.or(recent.first().map(|(place, _)| *place)).context(
            "this project has no earlier session; `piton import --all` reads those from before Piton",
        )?;
        recent.retain(|(place, _)| *place != chosen);
        recent.truncate(MAX_OTHERS);
        recent.sort();
        let ended = self.ledger.ended_statements(&sessions[chosen].project)?;
        let other = |(place, prompts): (usize, Vec<String>)| {
            let subjects =
                prompts.iter().map(|it| task::subject_of(it, |id| ended.contains_key(&id)));
            let subjects = subjects.filter(|subject| !task::names_no_work(subject));
            // A slash command alone starts many sessions, and tells none from the others.
            let subject = subjects.min_by_key(|it| it.starts_with('/') && !it.contains(' '));
            OtherSession {
                session: sessions[place].name.clone(),
                last_active: time::timestamp(sessions[place].active_at),
                opening: abridged(&subject.unwrap_or_default(), MAX_SUBJECT_LEN),
            }
        };
        self.describe(&sessions[chosen], recent.into_iter().map(other).collect())
    }

    /// The places of the latest sessions that hold something, with their first prompts. The one that
    /// the user most likely means is first.
    fn recent(&self, sessions: &[PastSession]) -> Result<Vec<(usize, Vec<String>)>> {
        let (mut likely, mut elsewhere, mut doubtful) = (Vec::new(), Vec::new(), Vec::new());
        for (place, session) in sessions.iter().enumerate().take(MAX_LOOKED_AT) {
            let prompts = self.first_prompts(session)?;
            match self.content_of(session, &prompts)? {
                Content::Work if self.is_elsewhere(session) => elsewhere.push((place, prompts)),
                Content::Work => likely.push((place, prompts)),
                Content::MaybeQuestion => doubtful.push((place, prompts)),
                Content::Nothing => {}
            }
            if !likely.is_empty() && likely.len() + elsewhere.len() > MAX_OTHERS {
                break;
            }
        }
        let mut all = Vec::from_iter(likely.into_iter().chain(elsewhere).chain(doubtful));
        if let Some(others) = all.get_mut(1..) {
            others.sort();
        }
        Ok(all)
    }

    /// The sessions of the project that has the named one, and its place among them. The user's
    /// own project is searched first.
    fn named(&self, name: &str) -> Result<(Vec<PastSession>, usize)> {
        let own = sessions::of_project(self.ledger, self.archive, &self.project.id)?;
        let is_match = |session: &PastSession| !name.is_empty() && session.name.starts_with(name);
        let mut sessions = own;
        if !self.is_confined && !sessions.iter().any(is_match) {
            sessions.clear();
            for project in sessions::projects_with(self.ledger, self.archive, name)? {
                sessions.extend(sessions::of_project(self.ledger, self.archive, &project)?);
            }
        }
        let matching = Vec::from_iter(sessions.iter().filter(|session| is_match(session)));
        let found = match (matching.iter().find(|session| session.name == name), &matching[..]) {
            (Some(session), _) | (None, [session]) => session,
            (None, []) => bail!("no session is named {name}; `piton sessions` lists them"),
            _ => bail!("several sessions start with {name}; give more of the name"),
        };
        let (name, project) = (found.name.clone(), found.project.clone());
        sessions.retain(|session| session.project == project);
        let place = sessions.iter().position(|session| session.name == name).unwrap_or_default();
        Ok((sessions, place))
    }

    fn describe(&self, session: &PastSession, others: Vec<OtherSession>) -> Result<Resumed> {
        self.archive_first_turn(session)?;
        let entries = self.entries(session)?;
        let (past, references) = self.past_of(session, &entries)?;
        let folder = past.folder.clone();
        let mut resume = Resume::of(past);
        for (in_ledger, in_archive) in references {
            resume.replace_reference(in_ledger, in_archive);
        }

        let host =
            session.hooked.as_ref().and_then(|hooked| piton_hosts::find(hooked.host.as_deref()?));
        let agent = host.map(|host| host.name());
        let last_active = time::timestamp(session.active_at);
        let mut about = vec![format!(
            "\"This session\" below is that one. It ran in {folder}{} until {last_active}. `piton show REF` or Piton's `read` tool prints an original.",
            agent.map(|name| format!(", in {name},")).unwrap_or_default(),
        )];
        if session.hooked.is_none() && entries.iter().all(|entry| !entry.agent.is_empty()) {
            about.push(NO_DIALOGUE.to_owned());
        }
        if let Some(earlier) = self.picked_up_in(&entries)? {
            about.push(format!(
                "It began by picking up session {earlier}, which has the user's earlier rules and words."
            ));
        }
        let line = |other: &OtherSession| {
            format!("\n- {}, {}: {}", other.session, other.last_active, other.opening)
        };
        let list = String::from_iter(others.iter().map(line));
        let closing = (!others.is_empty()).then(|| format!("{OTHERS}{list}"));
        let text = inert(&resume.text(&session.name, &about, closing).replace("\r\n", "\n"));
        Ok(Resumed {
            session: session.name.clone(),
            agent,
            folder,
            last_active,
            text,
            resume,
            others,
        })
    }

    /// The session that Piton gave the agent as it began.
    fn picked_up_in(&self, entries: &[ArchivedEntry]) -> Result<Option<String>> {
        let Some(place) = self.call_of_resume(entries)? else { return Ok(None) };
        let is_result = |entry: &&ArchivedEntry| {
            entry.role == Role::Result && entry.call == entries[place].call
        };
        let Some(result) = entries[place..].iter().find(is_result) else { return Ok(None) };
        Ok(resume::session_named_in(&self.archive.text(result)?).map(str::to_owned))
    }
}
