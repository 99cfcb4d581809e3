//! What stands after a run of prompts, worked out from their words alone. The ledger does the same
//! for hooks, a prompt at a time.

use std::cell::OnceCell;
use std::collections::HashMap;

use crate::brief::{BriefItem, Group, GroupSource, Material, Prompt};
use crate::checks::{CheckOrigin, lasting_checks};
use crate::revise::{Earlier, Fate, Revision};
use crate::{Id, Item, Kind, Triage, prompt};
use piton_guard::Check;

/// When the rules that were not said in these prompts count as said.
const BEFORE_ALL: i64 = -1;

struct RecalledRule {
    entry: BriefItem,
    /// Its group in the material, unless it was said here.
    group: Option<usize>,
    said_at: i64,
    ended_by: Option<Id>,
    checks: OnceCell<Vec<Check>>,
}

#[derive(Default)]
struct Recollection {
    records: Vec<RecalledRule>,
    said: HashMap<Id, usize>,
}

/// Adds the prompts' statements to some saved rules, and withholds whatever they lift or replace.
/// Also returns the words of those rules.
pub(crate) fn recollect(mut material: Material, prompts: &[Prompt]) -> (Material, Vec<String>) {
    let mut recollection = Recollection::default();
    for (index, group) in material.groups.iter_mut().enumerate() {
        let records =
            group.entries.drain(..).map(|entry| RecalledRule::new(entry, Some(index), BEFORE_ALL));
        recollection.records.extend(records);
    }
    for (at, Prompt { reference, text }) in (1..).zip(prompts) {
        let statements = prompt::split(text, &prompt::regions(text), *reference);
        for statement in &statements {
            let entry = BriefItem { item: statement.item.clone(), prompt: Some(*reference) };
            let checks =
                if statement.may_have_checks { OnceCell::new() } else { Vec::new().into() };
            recollection.file(RecalledRule { checks, ..RecalledRule::new(entry, None, at) });
        }
        let revisions = statements.iter().filter_map(|it| Some((&it.item, Revision::of(it)?)));
        for (item, revision) in revisions.take(Revision::MOST_IN_A_PROMPT) {
            recollection.revise(item, &revision, at);
        }
    }

    let mut records = recollection.records;
    records.sort_by_key(|record| {
        record.group.is_none().then_some((record.said_at, record.entry.item.position))
    });
    let ended = records.iter().filter(|it| it.ended_by.is_some() && it.entry.item.triage.pinned);
    let ended = ended.map(|it| it.entry.item.text.clone()).collect();
    let mut chat = Group { source: GroupSource::Chat, entries: Vec::new() };
    material
        .withheld
        .extend(records.iter().filter(|it| it.ended_by.is_some()).map(|it| it.entry.item.id));
    for RecalledRule { entry, group, .. } in records.into_iter().filter(|it| it.ended_by.is_none())
    {
        if group.is_none() && !entry.item.pasted {
            material.withheld.remove(&entry.item.id);
        }
        group.map_or(&mut chat, |index| &mut material.groups[index]).entries.push(entry);
    }
    material.groups.push(chat);
    (material, ended)
}

impl RecalledRule {
    fn new(entry: BriefItem, group: Option<usize>, said_at: i64) -> Self {
        Self { entry, group, said_at, ended_by: None, checks: OnceCell::new() }
    }

    fn view(&self, latest: &[Id]) -> Earlier<'_> {
        let (item, is_chat) = (&self.entry.item, self.group.is_none());
        let basis = if is_chat { CheckOrigin::Prompt } else { CheckOrigin::Command };
        let checks = self.checks.get_or_init(|| lasting_checks(item, &basis));
        Earlier { item, checks, is_latest: latest.contains(&item.id), is_chat }
    }
}

impl Recollection {
    /// Said again, a statement is in force again and moves to its new place in time.
    fn file(&mut self, mut record: RecalledRule) {
        let item = &mut record.entry.item;
        match self.said.get(&item.id) {
            Some(_) if item.pasted => {}
            Some(&index) => {
                let (old, new) = (self.records[index].entry.item.triage, item.triage);
                let best = if old.score > new.score { old } else { new };
                item.triage = Triage { pinned: old.pinned || new.pinned, ..best };
                self.records[index] = record;
            }
            None => {
                self.said.insert(item.id, self.records.len());
                self.records.push(record);
            }
        }
    }

    fn revise(&mut self, item: &Item, revision: &Revision<'_>, at: i64) {
        let is_earlier = |record: &RecalledRule| {
            let rule = &record.entry.item;
            record.ended_by.is_none()
                && rule.id != item.id
                && (record.said_at, rule.position) < (at, item.position)
        };
        let earlier = Vec::from_iter(
            (0..self.records.len()).filter(|&index| is_earlier(&self.records[index])),
        );
        let records = || earlier.iter().map(|&index| &self.records[index]);
        let said = records().filter(|it| it.group.is_none()).map(|it| (&it.entry.item, it.said_at));
        let latest = revision.latest(&Vec::from_iter(said), at - 1, at);
        let fates = revision.fates(&Vec::from_iter(records().map(|record| record.view(&latest))));

        let own = self.said[&item.id];
        for (index, fate) in fates {
            let rule = self.records[earlier[index]].entry.item.id;
            match fate {
                Fate::InConflict => {}
                Fate::Narrowed => {
                    let triage = &mut self.records[own].entry.item.triage;
                    *triage = Triage {
                        kind: Kind::Constraint,
                        score: triage.score.max(0.9),
                        pinned: true,
                    };
                }
                Fate::Lifted if revision.is_only_retraction() => {
                    let restored = self.records.iter_mut().filter(|it| it.ended_by == Some(rule));
                    restored.for_each(|record| record.ended_by = None);
                    self.records[earlier[index]].ended_by = Some(item.id);
                    // Left in the history, "scratch that" would seem to be about something else.
                    self.records[own].ended_by = Some(item.id);
                }
                Fate::Lifted | Fate::Superseded => {
                    self.records[earlier[index]].ended_by = Some(item.id)
                }
            }
        }
    }
}
