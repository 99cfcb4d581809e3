//! Gathers what the ledger and the archive know of one past session.

use std::path::{Path, PathBuf};
use std::time::Duration;

use piton_core::Id;
use piton_core::brief::{GroupSource, Material};
use piton_core::cut::PastCall;
use piton_core::history::Role;
use piton_core::resume::Past;
use piton_hosts::{Agent, dialogue, transcript};
use piton_store::{ArchiveWindow, ArchivedEntry, ContextWindow, Ledger, Result, SessionLocation};

use super::Resumer;
use super::replay::Replay;
use super::sessions::PastSession;
use crate::archive::{self, past_work::PastWorkReader};
use crate::conversation::{Conversation, Outcome};
use crate::project::{self, Project};

const LOCK_TIMEOUT: Duration = Duration::from_secs(10);

impl Resumer<'_> {
    /// Returns it with the references to replace in its text, as in [`Replay::references`].
    pub(super) fn past_of(
        &self,
        session: &PastSession,
        entries: &[ArchivedEntry],
    ) -> Result<(Past, Vec<(Id, Id)>)> {
        let own = &entries[..entries.partition_point(|entry| entry.agent.is_empty())];
        let (mut material, references) = match &session.hooked {
            Some(hooked) if !session.is_cleared() && (!hooked.is_behind || own.is_empty()) => {
                let conversation =
                    Conversation::of(self.ledger, self.env, hooked.clone(), Agent::MAIN);
                (conversation.standing()?, Vec::new())
            }
            _ => self.replayed(session, own)?,
        };
        self.withhold_ended_since(session, &mut material)?;
        let last_turn = own.iter().rev().take_while(|entry| entry.role != Role::User);
        let last_said = last_turn.clone().find(|entry| entry.role == Role::Assistant);
        // Hooks may have reported a prompt that is not archived yet.
        let last_said = last_said.filter(|entry| {
            !material.task.is_turn_open
                || session.hooked.as_ref().is_none_or(|hooked| entry.at >= hooked.turn_at)
        });
        let past = Past {
            last_said: match last_said {
                Some(entry) => {
                    let text = self.archive.text(entry)?;
                    Some((entry.reference, dialogue::shown_part_of(&text).to_owned()))
                }
                None => None,
            },
            calls: self.calls(session, entries)?,
            touched: self.touched(session)?,
            folder: self.project_of(session)?.worktree_name(),
            material,
        };
        Ok((past, references))
    }

    /// Works out in a copy of the ledger what hooks would have made of a session.
    fn replayed(
        &self,
        session: &PastSession,
        entries: &[ArchivedEntry],
    ) -> Result<(Material, Vec<(Id, Id)>)> {
        let copy = Ledger::copy_of(&self.env.data_dir, LOCK_TIMEOUT)?;
        let known = match &session.hooked {
            Some(hooked) => hooked.clone(),
            None => {
                let location = SessionLocation {
                    project: session.project.clone(),
                    worktree: self.project_of(session)?.worktree_name(),
                    launch_dir: String::new(),
                };
                let started_at = entries.first().map_or(session.active_at, |first| first.at);
                copy.start_session(&session.name, &location, None, false, started_at)?
            }
        };
        let replay = if session.is_cleared() {
            copy.restore_cleared(&known)?;
            Replay::default()
        } else {
            Replay::of(self.archive, &session.name, entries)?
        };
        let conversation = Conversation::of(&copy, self.env, known, Agent::MAIN);
        conversation.take_in(&replay.scan, Path::new(""), &mut Outcome::default())?;
        Ok((conversation.standing()?, replay.references))
    }

    /// Takes out the session's rules that the user has lifted since, in another session or by a
    /// command.
    fn withhold_ended_since(&self, session: &PastSession, material: &mut Material) -> Result<()> {
        let ended = self.ledger.ended_statements(&session.project)?;
        let is_ended = |id: Id| ended.get(&id).is_some_and(|&at| at > session.active_at);
        let is_chat = |source: &GroupSource| {
            matches!(source, GroupSource::Chat | GroupSource::Earlier { .. })
        };
        for group in material.groups.iter_mut().filter(|group| is_chat(&group.source)) {
            for entry in group
                .entries
                .extract_if(.., |entry| entry.item.triage.pinned && is_ended(entry.item.id))
            {
                material.withheld.insert(entry.item.id);
                material.ended.push(entry.item.text);
            }
        }
        Ok(())
    }

    /// The main agent's dialogue and calls, oldest first, and then each subagent's.
    pub(super) fn entries(&self, session: &PastSession) -> Result<Vec<ArchivedEntry>> {
        session.entries(self.archive, &[Role::User, Role::Assistant, Role::Call, Role::Result])
    }

    pub(super) fn calls(
        &self,
        session: &PastSession,
        entries: &[ArchivedEntry],
    ) -> Result<Vec<PastCall>> {
        let project = self.project_of(session)?;
        let window = ArchiveWindow {
            session: session.host_name.clone(),
            agent: String::new(),
            project: project.id.clone(),
        };
        PastWorkReader::new(self.archive, &window, &project, self.env).calls_among(entries)
    }

    pub(super) fn touched(&self, session: &PastSession) -> Result<Vec<String>> {
        let Some(hooked) = &session.hooked else { return Ok(Vec::new()) };
        let mut paths =
            self.ledger.recently_touched(ContextWindow { session: hooked.id, agent: "" })?;
        paths.retain(|path| !path.ends_with('/'));
        Ok(paths)
    }

    /// The session's project, in the checkout where it ran if that is known.
    fn project_of(&self, session: &PastSession) -> Result<Project> {
        let worktree = match &session.hooked {
            Some(hooked) => PathBuf::from(&hooked.location.worktree),
            None => project::folder_of(self.ledger, &session.project)?
                .unwrap_or_else(|| self.project.worktree.clone()),
        };
        Ok(Project::known(&session.project, &worktree))
    }

    /// Archives a session that was cut off in its first turn, as by a usage limit. Hooks have a
    /// transcript read only when a turn ends.
    pub(super) fn archive_first_turn(&self, session: &PastSession) -> Result<()> {
        let Some(hooked) = &session.hooked else { return Ok(()) };
        if !self.ledger.agent_words(hooked.id)?.is_empty()
            || !self.archive.transcripts_of(&hooked.name)?.is_empty()
        {
            return Ok(());
        }
        let is_own = |path: &PathBuf| {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let before = stem.strip_suffix(&hooked.name);
            before.is_some_and(|before| before.is_empty() || before.ends_with(['-', '_']))
        };
        let folders = transcript::folders(&self.env.user);
        let files = folders.iter().flat_map(|folder| archive::sources_at(folder));
        if let Some(path) = files.map(|source| source.path).find(is_own) {
            // An import takes the ledger's lock to look up its project.
            self.ledger.commit()?;
            // Without it there is still what hooks reported.
            _ = archive::import(
                self.archive,
                self.env,
                self.project,
                &archive::sources_at(&path),
                |_| {},
            );
        }
        Ok(())
    }
}
