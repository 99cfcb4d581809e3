//! A compaction that Piton does in the host's place.

use std::collections::BTreeSet;
use std::time::Duration;

use piton_core::brief::Material;
use piton_core::cut::{self, CutContext, Delivery, PastWork, Replacement, Skill};
use piton_core::history::{self, Entry, Numbering, Role};
use piton_core::task::{Step, Task};
use piton_core::{Address, Forgotten, Masked, Redactor};
use piton_hosts::BriefRoom;
use piton_hosts::compaction::{HostHistory, Loaded};
use piton_hosts::hook_options::brief_budget;
use piton_store::{Archive, ArchiveWindow, Delivered, Micros, NewEntry, Packed, Result};
use rayon::prelude::*;

use super::{Conversation, Outcome};
use crate::archive::past_work::PastWorkReader;
use crate::{faults, time};

/// How long to wait for an import. After that the host compacts by itself.
const ARCHIVE_TIMEOUT: Duration = Duration::from_secs(5);
/// The user's own hooks run between a digest and the start that follows it, but not for this long.
const MAX_START_DELAY: Micros = 120_000_000;

impl Conversation<'_> {
    /// Archives the history, and puts what is to take its place into `outcome`.
    pub fn compact(&self, history: &HostHistory, outcome: &mut Outcome) -> Result<()> {
        // A subagent's first message stays, and with it the brief from its start.
        if self.is_subagent()
            && let Some(given) = self.ledger.given(self.reader())?
        {
            let ended = self.standing()?.ended;
            let material = Material { for_subagent: true, ended, ..Material::default() };
            outcome.replacement = self.replace(history, material, outcome)?;
            let at_start =
                Delivered { briefed_at: given.began_at, rules: BTreeSet::new(), ..given };
            self.ledger.set_given(self.reader(), &at_start)?;
        } else {
            let mut context = self.new_context(None, BriefRoom::Unlimited, outcome)?;
            self.add_last_plan(&mut context.material.task)?;
            let Some(replacement) = self.replace(history, context.material.clone(), outcome)?
            else {
                return Ok(());
            };
            let Delivery { brief, in_sight, .. } = &replacement.delivery;
            self.began(&context, brief.as_ref(), in_sight, outcome)?;
            outcome.brief.clone_from(brief);
            outcome.replacement = Some(replacement);
        }
        let awaits_start = history.is_followed_by_start && outcome.replacement.is_some();
        self.ledger.set_digested_at(self.reader(), awaits_start.then(time::now))
    }

    /// The host gives the agent an approved plan again only after a compaction of its own.
    fn add_last_plan(&self, task: &mut Task) -> Result<()> {
        if !self.is_subagent()
            && !task.steps.iter().any(|step| matches!(step, Step::Plan(_)))
            && let Some(plan) = self.dialogue()?.last_plan()
        {
            task.steps.insert(0, Step::Plan(plan));
        }
        Ok(())
    }

    fn replace(
        &self,
        history: &HostHistory,
        material: Material,
        outcome: &mut Outcome,
    ) -> Result<Option<Replacement>> {
        // Other sessions must not wait for the archive.
        self.ledger.commit()?;
        let archive = Archive::open(&self.env.data_dir, ARCHIVE_TIMEOUT)?;
        let window = ArchiveWindow {
            session: self.session.name.clone(),
            agent: self.agent.id.to_owned(),
            project: self.project.id.clone(),
        };
        // Indexing takes as long as all the rest, and the transcript's import will do it.
        let is_indexed = history.focus.is_some() || !history.has_transcript;
        self.archive(&archive, &window, originals(history), is_indexed)?;
        let forgotten = self.ledger.forgotten().texts(Some(&self.project.id))?;
        let focus = history.focus.as_ref().map(|text| Masked::new(text).without(&forgotten));
        let reader = PastWorkReader::new(&archive, &window, &self.project, self.env);
        let mut work = reader.read(history, focus.as_ref().map(Masked::as_str))?;
        add_loaded(&history.loaded, &forgotten, &mut work);
        let whole_brief_chars = Some(brief_budget(self.env.rules_max_chars));
        let context =
            CutContext { material, forgotten, whole_brief_chars, ..CutContext::default() };
        let replacement = cut::replace(&history.request, &context, &work, &history.facts);
        match &replacement {
            Some(Replacement { index, .. }) => {
                let skills = work.skills.into_iter().map(|it| Entry::new(Role::Aside, it.text));
                self.archive(&archive, &window, skills.chain([index.clone()]).collect(), false)?;
            }
            None => outcome.warn("the model has not replied yet, so there is no turn to take out"),
        }
        // All is committed, and exiting frees the connection faster than closing it.
        std::mem::forget(archive);
        Ok(replacement)
    }

    /// True, once, if the context has just begun with a digest, which holds the brief.
    pub fn takes_digest_for_brief(&self) -> Result<bool> {
        let Some(at) = self.ledger.digested_at(self.reader())? else { return Ok(false) };
        self.ledger.set_digested_at(self.reader(), None)?;
        Ok((0..MAX_START_DELAY).contains(&(self.env.now - at)))
    }

    /// Tells the user, once, that the host has compacted by itself though it was set not to.
    pub fn mention_skipped_plugin(&self, outcome: &mut Outcome) -> Result<()> {
        if self.is_subagent()
            || !self.host.hands_over_compaction(&self.env.user, &self.project.worktree)
        {
            return Ok(());
        }
        let name = self.host.name();
        let fault = format!(
            "{name} compacted by itself and not by Piton's plugin, so the hooks gave the agent your words; \
             the plugin needs a session that started after `piton init`, a current {name}, and an organisation that allows it"
        );
        faults::record(&self.env.data_dir, "hook", &fault);
        if self.ledger.tell_once(&format!("{name} skipped the compaction plugin"))? {
            outcome.warn(&fault);
        }
        Ok(())
    }

    fn archive(
        &self,
        archive: &Archive,
        window: &ArchiveWindow,
        entries: Vec<Entry>,
        is_indexed: bool,
    ) -> Result<()> {
        let mut new = archive.without_known(window, entries)?;
        let packed = new.par_drain(..).map(|entry| {
            let packed = Packed::of(&entry.text, is_indexed && entry.role.is_history()).ok();
            NewEntry { entry, at: self.env.now, line: None, packed }
        });
        archive.add(&[(window.clone(), packed.collect())], &[]).map(drop)
    }
}

/// The history's entries. The event does not say who wrote a text in the `user` role, so such a text
/// is stored only for its reference, and the transcript gives it its place.
fn originals(HostHistory { request, .. }: &HostHistory) -> Vec<Entry> {
    let messages = (0..request.length()).into_par_iter();
    let mut entries: Vec<Entry> =
        messages.flat_map_iter(|at| history::of_message_at(request, at)).collect();
    let mut numbering = Numbering::default();
    for entry in &mut entries {
        match entry.role {
            Role::System | Role::Summary => *entry = entry.aside(),
            _ => numbering.number(entry),
        }
    }
    entries
}

fn add_loaded(Loaded { skills, running }: &Loaded, forgotten: &Forgotten, work: &mut PastWork) {
    let masked = |text: &str| forgotten.redact(&Masked::exactly(text)).into_owned();
    work.skills = Vec::from_iter(skills.iter().map(|it| Skill { text: masked(&it.text), ..*it }));
    for result in running {
        let reference = Some(Address::of(&Masked::exactly(result)).reference());
        if let Some(call) = work.calls.iter_mut().rfind(|call| call.result == reference) {
            call.running = Some(masked(result));
        }
    }
}
