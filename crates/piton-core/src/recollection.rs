//! Replays a list of prompts to find which rules are in force after them, using only their text.
//! The ledger does the same for hooks, one prompt at a time.

use std::collections::HashMap;
use std::sync::Arc;

use crate::brief::{BriefItem, Group, GroupSource, Material};
use crate::checks::lasting_checks;
use crate::prompt::{LazyChecks, Reading};
use crate::revise::{Revisions, RuleChange, RuleHome, RuleInForce};
use crate::{Id, Triage};

/// The `said_at` of rules that did not come from these prompts: earlier than any prompt.
const BEFORE_ALL: i64 = -1;

struct RecalledRule {
    entry: BriefItem,
    /// The index of its group in the material, or `None` if it came from these prompts.
    group: Option<usize>,
    home: RuleHome,
    said_at: i64,
    ended_by: Option<Id>,
    checks: LazyChecks,
}

#[derive(Default)]
struct Recollection {
    records: Vec<RecalledRule>,
    /// The index in `records` of each statement from the prompts.
    said: HashMap<Id, usize>,
}

/// Adds the prompts' statements to `material`, and withholds whatever they lift or replace. Also
/// returns the texts of the pinned rules that were lifted or replaced.
pub(crate) fn recollect(
    mut material: Material,
    prompts: &[Arc<Reading>],
) -> (Material, Vec<String>) {
    let mut recollection = Recollection::default();
    for (index, group) in material.groups.iter_mut().enumerate() {
        let home = match group.source {
            GroupSource::File { .. } => RuleHome::File,
            _ => RuleHome::Saved { is_from_prompt: false },
        };
        for entry in group.entries.drain(..) {
            recollection.records.push(RecalledRule::new(entry, Some(index), home, BEFORE_ALL));
        }
    }
    for (at, prompt) in (1..).zip(prompts) {
        for (statement, checks) in prompt.statements.iter().zip(&prompt.checks) {
            let entry = BriefItem::said_in(prompt.reference, statement.item.clone());
            let record = RecalledRule::new(entry, None, RuleHome::Chat, at);
            let record = RecalledRule { checks: Arc::clone(checks), ..record };
            recollection.add_statement(record, statement.may_have_checks);
        }
        if prompt.may_revise
            && let Some(revisions) = Revisions::of(&prompt.statements)
        {
            recollection.revise(&revisions, at);
        }
    }

    let mut records = recollection.records;
    // Saved rules keep their order, and statements go in the order in which they were last said.
    records.sort_by_key(|record| match record.group {
        Some(_) => None,
        None => Some((record.said_at, record.entry.item.position)),
    });
    let mut ended = Vec::new();
    for record in records.iter().filter(|record| record.ended_by.is_some()) {
        let item = &record.entry.item;
        material.withheld.insert(item.id);
        if item.triage.pinned {
            ended.push(item.text.clone());
        }
    }
    let mut chat = Group { source: GroupSource::Chat, entries: Vec::new() };
    for RecalledRule { entry, group, ended_by, .. } in records {
        if ended_by.is_some() {
            continue;
        }
        if group.is_none() && !entry.item.pasted {
            material.withheld.remove(&entry.item.id);
        }
        match group {
            Some(index) => material.groups[index].entries.push(entry),
            None => chat.entries.push(entry),
        }
    }
    material.groups.push(chat);
    (material, ended)
}

impl RecalledRule {
    fn new(entry: BriefItem, group: Option<usize>, home: RuleHome, said_at: i64) -> Self {
        Self { entry, group, home, said_at, ended_by: None, checks: LazyChecks::default() }
    }

    fn in_force(&self) -> RuleInForce<'_> {
        let BriefItem { item, check_origin, .. } = &self.entry;
        let checks = self.checks.get_or_init(|| lasting_checks(item, check_origin));
        RuleInForce { item, checks, home: self.home, said_at: self.said_at }
    }
}

impl Recollection {
    /// Adds a statement. One that is repeated is in force again, and counts as said at the later
    /// time.
    fn add_statement(&mut self, mut record: RecalledRule, may_have_checks: bool) {
        let item = &mut record.entry.item;
        match self.said.get(&item.id) {
            Some(_) if item.pasted => {}
            Some(&index) => {
                let (old, new) = (self.records[index].entry.item.triage, item.triage);
                let best = if old.score > new.score { old } else { new };
                item.triage = Triage { pinned: old.pinned || new.pinned, ..best };
                // Checks depend on the rank, so it can no longer share those of its prompt.
                if item.triage != new && may_have_checks {
                    record.checks = LazyChecks::default();
                }
                self.records[index] = record;
            }
            None => {
                self.said.insert(item.id, self.records.len());
                self.records.push(record);
            }
        }
    }

    fn revise(&mut self, revisions: &Revisions<'_>, at: i64) {
        let active =
            (0..self.records.len()).filter(|&index| self.records[index].ended_by.is_none());
        let active = Vec::from_iter(active);
        let in_force = Vec::from_iter(active.iter().map(|&index| self.records[index].in_force()));
        for change in revisions.changes(&in_force, at - 1, at) {
            match change {
                RuleChange::End { rule, by, .. } => {
                    self.records[active[rule]].ended_by = Some(by.id)
                }
                RuleChange::Keep { .. } => {}
                RuleChange::Pin(id) => {
                    let triage = &mut self.records[self.said[&id]].entry.item.triage;
                    *triage = triage.as_exception();
                }
                RuleChange::Limit { statement, limits } => {
                    self.records[self.said[&statement]].entry.limits = Some(limits);
                }
                RuleChange::RestoreEndedBy(id) => {
                    for record in &mut self.records {
                        if record.ended_by == Some(id) && record.entry.item.id != id {
                            record.ended_by = None;
                        }
                    }
                }
                RuleChange::Withdraw { rule } => {
                    let own = &mut self.records[active[rule]];
                    own.ended_by = Some(own.entry.item.id);
                }
            }
        }
    }
}
