//! The whole brief, for a context that has just started or been compacted.

use piton_core::brief::{self, Brief, Material};
use piton_core::cut::Delivery;
use piton_core::{Id, Masked, Redactor};
use piton_hosts::BriefRoom;
use piton_store::{Delivered, Result, Rule, RuleState};

use super::offer::{groups, keep_restated};
use super::{Conversation, Outcome, dialogue, log};
use crate::BackgroundJob;
use crate::rulebook::{Rulebook, Source};

/// What a context is to be given as it begins.
pub(super) struct NewContext {
    pub material: Material,
    pub room: BriefRoom,
    rulebook: Rulebook,
}

impl Conversation<'_> {
    /// Everything in scope, for a context that has none of it.
    pub fn brief(&self, outcome: &mut Outcome) -> Result<()> {
        let context = self.context_to_brief(outcome)?;
        let (brief, parts) = self.compose_whole(&context.material, context.room).unzip();
        self.began(&context, brief.as_ref(), &[], outcome)?;
        outcome.brief = brief;
        outcome.parts = parts.unwrap_or_default();
        Ok(())
    }

    /// The same for one request, whose history does not keep it.
    pub fn brief_one_request(&self, outcome: &mut Outcome) -> Result<()> {
        let context = self.context_to_brief(&mut Outcome::default())?;
        let composed = self.compose_whole(&context.material, context.room);
        outcome.late_brief = composed.map(|(brief, _)| brief.text);
        Ok(())
    }

    fn context_to_brief(&self, outcome: &mut Outcome) -> Result<NewContext> {
        let subagent_prompt = if self.is_subagent() {
            self.ledger.take_subagent_prompt(self.session.id, self.env.now)?
        } else {
            None
        };
        let mut context = self.new_context(subagent_prompt, self.brief_room()?, outcome)?;
        let material = &mut context.material;
        if self.host.capabilities().restores_plan {
            dialogue::keep_only_titles(&mut material.task);
        }
        material.points_to_archive = !self.is_subagent()
            && material
                .groups
                .iter()
                .any(|group| group.source == brief::GroupSource::Chat && !group.entries.is_empty());
        Ok(context)
    }

    pub(super) fn new_context(
        &self,
        subagent_prompt: Option<String>,
        room: BriefRoom,
        outcome: &mut Outcome,
    ) -> Result<NewContext> {
        let recent = self.ledger.recently_touched(self.reader())?;
        let mut touched = recent.clone();
        touched.extend(
            subagent_prompt.iter().flat_map(|subagent_prompt| self.paths_named_in(subagent_prompt)),
        );
        let rulebook = self.rulebook_to_brief(&touched)?;
        let restored = self.dropped_by_host(&rulebook, &recent);
        let sources: Vec<&Source> = self.in_scope(&rulebook, &touched).chain(restored).collect();
        let mut material = self.material(&rulebook, &sources)?;
        let texts = Vec::from_iter(material.task.prompts().map(|prompt| prompt.text.as_str()));
        let task =
            subagent_prompt.or_else(|| Some(texts.join("\n")).filter(|task| !task.is_empty()));
        let books = material.groups.iter().filter(|group| group.source != brief::GroupSource::Chat);
        let size: usize =
            books.flat_map(|group| &group.entries).map(|entry| entry.item.text.len()).sum();
        if size > self.rules_budget(room) {
            let embeddings = &self.env.embeddings;
            if let Some(task) = task {
                material.needed = self.needed_for(&task, &sources, &touched, outcome)?;
            } else if embeddings.folder.exists()
                && !embeddings
                    .unembedded(self.ledger, sources.iter().map(|source| &source.book))?
                    .is_empty()
            {
                // The first prompt should find the rules embedded.
                (self.env.start_job)(BackgroundJob::Embed, &self.project.worktree);
            }
        }
        Ok(NewContext { material, room, rulebook })
    }

    /// Records that a context began with `brief`, and with the rules `in_sight` in its history.
    pub(super) fn began(
        &self,
        NewContext { material, rulebook, .. }: &NewContext,
        brief: Option<&Brief>,
        in_sight: &[Id],
        outcome: &mut Outcome,
    ) -> Result<()> {
        let given = Delivered {
            briefed_at: self.offered_until(rulebook),
            began_at: self.env.now,
            is_partial: brief.is_some_and(|brief| brief.is_partial),
            rules: brief
                .iter()
                .flat_map(|brief| &brief.delivered)
                .chain(in_sight)
                .copied()
                .collect(),
        };
        self.ledger.set_given(self.reader(), &given)?;
        let reminder = if self.is_subagent() { None } else { self.announce_remembered()? };
        self.ledger.commit()?;
        if rulebook.lacks_checks {
            (self.env.start_job)(BackgroundJob::Compile, &self.project.worktree);
        }
        outcome.notices.extend(reminder);
        for warning in &rulebook.warnings {
            outcome.warn(&warning.text);
        }
        if let Some(warning) = brief.and_then(|brief| brief.safety.notice()) {
            outcome.warn(&warning);
        }
        log::offered(material, brief);
        log::sent(brief, "the agent's context is new");
        Ok(())
    }

    /// Briefs again if `held`, which the host repeats in every request, has words that the user has
    /// lifted or had forgotten. Any other change can wait, since it costs the provider's cache.
    pub fn renew_brief(&self, held: &str, outcome: &mut Outcome) -> Result<()> {
        let material = self.standing()?;
        let items = material.groups.iter().flat_map(|group| &group.entries).map(|it| &it.item);
        let is_restated = |text: &str| items.clone().any(|item| item.text.contains(text));
        let forgotten = self.ledger.forgotten().texts(Some(&self.project.id))?;
        if material.ended.iter().any(|text| held.contains(text) && !is_restated(text))
            || forgotten.redact(held) != held
        {
            self.brief(outcome)?;
            outcome.parts.resize(1, String::new());
        }
        Ok(())
    }

    pub fn was_briefed(&self) -> Result<bool> {
        Ok(self.ledger.given(self.reader())?.is_some())
    }

    /// A brief's material before any budget, for the proxy to fit into a digest.
    pub fn standing(&self) -> Result<Material> {
        let touched = self.ledger.touched(self.session.id)?;
        let rulebook = self.rulebook(&touched)?;
        // The host knows nothing of a cut and loads no file again, so older work counts too.
        let restored = self.dropped_by_host(&rulebook, &touched);
        self.material(
            &rulebook,
            &Vec::from_iter(self.in_scope(&rulebook, &touched).chain(restored)),
        )
    }

    /// Notes that the proxy has cut the agent's history, so that it has only this now.
    pub fn was_cut(&self, Delivery { brief, in_sight, .. }: &Delivery) -> Result<()> {
        self.ledger.lock()?;
        let delivered = brief.iter().flat_map(|brief| &brief.delivered);
        let given = Delivered {
            began_at: self.env.now,
            is_partial: brief.as_ref().is_some_and(|brief| brief.is_partial),
            rules: delivered.chain(in_sight).copied().collect(),
            ..self.given()?
        };
        self.ledger.set_given(self.reader(), &given)
    }

    fn material(&self, rulebook: &Rulebook, sources: &[&Source]) -> Result<Material> {
        let mut material = Material { for_subagent: self.is_subagent(), ..Material::default() };
        let dialogue = self.dialogue()?;
        if !self.is_subagent() {
            material.task = dialogue.task()?;
        }
        material.questions = dialogue.questions();
        let from_host = self.delivered_by_host(rulebook)?;
        let waivers = self.ledger.waivers(&self.session)?;
        for &source in sources {
            let mut rules = self.ledger.rules(&source.book)?;
            if source.is_chat() {
                rules.extend(dialogue.choices());
                rules.sort_by_key(|rule| rule.said_at);
            }
            let ended = rules.extract_if(.., |rule| {
                rule.state != RuleState::Active || source.is_waived(rule, &waivers)
            });
            for Rule { item, .. } in ended {
                material.withheld.insert(item.id);
                // A mere "nvm" that was withdrawn is no rule, and any reply may hold its letters.
                if item.triage.pinned || item.text.contains(' ') {
                    material.ended.push(item.text);
                }
            }
            material.groups.extend(groups(source, rules, &from_host));
        }
        material.groups.extend(self.remembered_groups()?);
        keep_restated(&mut material);
        Ok(material)
    }

    /// Notes what a subagent is about to be asked, so that its brief can suit that.
    pub fn delegate(&self, subagent_prompt: &str) -> Result<()> {
        const MAX_LEN: usize = 8000;
        let start: String = Masked::new(subagent_prompt).as_str().chars().take(MAX_LEN).collect();
        self.ledger.add_subagent_prompt(self.session.id, &Masked::new(&start), self.env.now)
    }
}
