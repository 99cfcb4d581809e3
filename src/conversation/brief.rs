//! The whole brief, for a context that has just started or been compacted.

use piton_core::brief::{self, Material, Request};
use piton_core::prompt;
use piton_store::{Given, Result, State};

use super::offer::groups;
use super::{Conversation, Outcome};
use crate::rulebook::Source;

impl Conversation<'_> {
    /// Everything in scope, for a context that has none of it.
    pub fn brief(&self, outcome: &mut Outcome) -> Result<()> {
        let touched = self.ledger.touched(self.session.id)?;
        let rulebook = self.rulebook(&touched)?;
        let mut material = Material { for_subagent: self.is_subagent(), ..Material::default() };
        let from_host = self.delivered_by_host(&rulebook)?;
        let waivers = self.ledger.waivers(&self.session)?;
        let is_in_scope =
            |source: &&Source| source.scope.is_standing() || source.scope.covers_any(&touched);
        for source in
            rulebook.sources.iter().filter(|source| !self.has_from_host(source)).filter(is_in_scope)
        {
            let mut rules = self.ledger.rules(&source.book)?;
            let ended = rules.extract_if(.., |rule| {
                rule.state != State::Active || source.is_waived(rule, &waivers)
            });
            material.withheld.extend(ended.map(|rule| rule.item.id));
            material.groups.extend(groups(source, rules, &from_host));
        }
        // Dropped from one book but said again since, and so active in another.
        for entry in material.groups.iter().flat_map(|group| &group.entries) {
            if !material.withheld.is_empty() && !entry.item.pasted {
                material.withheld.remove(&entry.item.id);
            }
        }
        if !self.is_subagent() {
            material.requests = self.requests()?;
        }
        let brief = brief::compose(&material, self.agent.budget);

        let rules = brief.iter().flat_map(|brief| brief.delivered.iter().copied()).collect();
        self.ledger.set_given(
            self.reader(),
            &Given { briefed_at: self.offered_until(&rulebook), rules },
        )?;
        self.ledger.commit()?;
        rulebook.warnings.iter().for_each(|warning| outcome.warn(&warning.text));
        if let Some(warning) = brief.as_ref().and_then(|brief| brief.safety.warning()) {
            outcome.warn(&warning);
        }
        outcome.brief = brief;
        Ok(())
    }

    /// The prompts of the running turn, oldest first. A mere "continue" takes up the turn before
    /// it.
    fn requests(&self) -> Result<Vec<Request>> {
        const MOST_CONSIDERED: u32 = 32;
        const MOST_QUEUED: usize = 3;
        let unanswered = self.ledger.unanswered(self.session.id, MOST_CONSIDERED)?;
        let mut requests = Vec::new();
        for turn in unanswered.chunk_by(|(_, a), (_, b)| a.is_some() && a == b) {
            // The prompt that began the turn, and the newest of those queued since; any others are
            // history.
            let Some((first, queued)) = turn.split_last() else { continue };
            for &(id, _) in queued.iter().take(MOST_QUEUED).chain([first]) {
                let stored = self.ledger.prompts(&(id..=id))?;
                requests.extend(
                    stored.into_iter().map(|prompt| Request { reference: id, text: prompt.text }),
                );
            }
            if !requests.iter().all(|request| prompt::is_acknowledgement(&request.text)) {
                break;
            }
        }
        requests.reverse();
        Ok(requests)
    }
}
