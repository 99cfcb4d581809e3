//! Gathers the rules for a short addition to the context, best first, and sends none twice.

use std::collections::HashSet;

use piton_core::Id;
use piton_core::brief::{self, Brief, BriefItem, Group, Material};
use piton_store::{Delivered, Result, RuleState, Waivers};

use super::Conversation;
use super::offer::attribution;
use crate::rulebook::{Rulebook, Source};

/// About what the first line takes, and a heading.
const HEADER_ROOM: usize = 100;
const HEADING_ROOM: usize = 40;

pub(super) struct Selection<'a> {
    conversation: &'a Conversation<'a>,
    given: Delivered,
    waivers: Waivers,
    from_host: HashSet<Id>,
    budget: usize,
    room: usize,
    chosen: Vec<(brief::GroupSource, BriefItem)>,
}

impl<'a> Selection<'a> {
    pub(super) fn new(
        conversation: &'a Conversation<'a>,
        rulebook: &Rulebook,
        given: Delivered,
        budget: usize,
    ) -> Result<Self> {
        Ok(Self {
            waivers: conversation.ledger.waivers(&conversation.session)?,
            from_host: conversation.delivered_by_host(rulebook)?,
            conversation,
            given,
            budget,
            room: budget - HEADER_ROOM,
            chosen: Vec::new(),
        })
    }

    pub(super) fn room(&self) -> usize {
        self.room
    }

    /// Takes a rule if it is in force, new to the agent, and fits. Words from chat that are no
    /// rule are taken only if it `is_clear` that they are wanted.
    pub(super) fn offer(&mut self, source: &Source, id: Id, is_clear: bool) -> Result<()> {
        if self.room < HEADING_ROOM
            || self.given.has(id, &source.scope.patterns())
            || self.from_host.contains(&id)
            || self.chosen.iter().any(|(_, entry)| entry.item.id == id)
        {
            return Ok(());
        }
        let rule = self.conversation.ledger.rule(&source.book, id)?;
        let Some(rule) = rule.filter(|rule| rule.state == RuleState::Active) else { return Ok(()) };
        let is_in_context = source.is_chat()
            && !self.conversation.is_subagent()
            && rule.said_at > self.given.began_at;
        let is_remark = source.is_chat() && !rule.item.triage.pinned;
        if is_in_context || (is_remark && !is_clear) || source.is_waived(&rule, &self.waivers) {
            return Ok(());
        }
        let heading = attribution(source, &rule.origin);
        let is_headed = self.chosen.iter().any(|(other, _)| *other == heading);
        let cost = "\n- ".len()
            + brief::length(&rule.item.full_text())
            + if is_headed { 0 } else { HEADING_ROOM };
        if let Some(rest) = self.room.checked_sub(cost) {
            self.room = rest;
            self.chosen.push((
                heading,
                BriefItem {
                    item: rule.item,
                    prompt: None,
                    check_origin: rule.basis,
                    limits: rule.limits,
                },
            ));
        }
        Ok(())
    }

    /// Composes what was taken, and notes that the agent has it.
    pub(super) fn deliver(mut self) -> Result<Option<Brief>> {
        if self.chosen.is_empty() {
            return Ok(None);
        }
        // Parallel tool calls run their hooks at once, and only one of them should deliver.
        let conversation = self.conversation;
        conversation.ledger.lock()?;
        let mut given = conversation.given()?;
        self.chosen.retain(|(heading, entry)| !given.has(entry.item.id, heading.paths()));
        // Costs were estimates, so the last may have to go.
        let brief = loop {
            match conversation.compose(&self.material(), self.budget) {
                Some(brief) if brief.delivered.len() == self.chosen.len() => break Some(brief),
                _ if self.chosen.pop().is_none() => break None,
                _ => {}
            }
        };
        given.rules.extend(brief.iter().flat_map(|brief| &brief.delivered));
        conversation.ledger.set_given(conversation.reader(), &given)?;
        conversation.ledger.commit()?;
        Ok(brief)
    }

    fn material(&self) -> Material {
        let mut groups: Vec<Group> = Vec::new();
        for (source, entry) in self.chosen.iter().cloned() {
            match groups.iter_mut().find(|group| group.source == source) {
                Some(group) => group.entries.push(entry),
                None => groups.push(Group { source, entries: vec![entry] }),
            }
        }
        for group in &mut groups {
            group.entries.sort_by_key(|entry| entry.item.position);
        }
        Material { groups, for_subagent: self.conversation.is_subagent(), ..Material::default() }
    }
}
