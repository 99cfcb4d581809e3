//! Turns stored rules into material for a brief, less what the host delivers by itself.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use piton_core::brief::{self, Brief, BriefItem, Group, Material};
use piton_core::{Id, Item};
use piton_store::{BookKey, Ledger, Micros, Result, Rule, RuleOrigin, RuleState};

use super::Conversation;
use crate::Environment;
use crate::project::Project;
use crate::rulebook::{Delivery, RuleFileSearch, Rulebook, Source};

impl Conversation<'_> {
    /// The time up to which an offer from `rulebook` is complete. A hook that started later than
    /// this one may have read a file first.
    pub(super) fn offered_until(&self, rulebook: &Rulebook) -> Micros {
        rulebook.sources.iter().map(|source| source.book.changed_at).fold(self.env.now, Micros::max)
    }

    /// True if the host gives this agent the file at every start and after every compaction.
    pub(super) fn has_from_host(&self, source: &Source) -> bool {
        self.agent.has_host_files && source.audience.loaded_at_start_by.contains(self.host)
    }

    /// True if the host loads the file when the agent opens one that it covers. It does that for
    /// every subagent too.
    pub(super) fn waits_for_host(&self, source: &Source) -> bool {
        source.delivery(self.host) == Delivery::HostOnTouch
    }

    /// A brief within `budget`, as the host counts it.
    pub(super) fn compose(&self, material: &Material, budget: usize) -> Option<Brief> {
        const MAX_TRIES: usize = 8;
        let mut composed = brief::compose(material, budget)?;
        for _ in 0..MAX_TRIES {
            if !self.host.capabilities().counts_bytes || composed.text.len() <= budget {
                break;
            }
            let units = brief::length(&composed.text) * budget / composed.text.len();
            composed = brief::compose(material, units - 1)?;
        }
        Some(composed)
    }

    /// By id, so that a copy of `CLAUDE.md` or a link to it is not sent either.
    pub(super) fn delivered_by_host(&self, rulebook: &Rulebook) -> Result<HashSet<Id>> {
        let mut ids = HashSet::new();
        if rulebook.sources.iter().any(|source| source.is_file() && !self.has_from_host(source)) {
            for source in rulebook.sources.iter().filter(|source| self.has_from_host(source)) {
                ids.extend(self.ledger.rule_ids(&source.book)?);
            }
        }
        for source in &rulebook.sources {
            if source.audience.cut_short_by.contains(self.host) {
                ids.extend(self.ids_before_cut(source)?);
            }
        }
        Ok(ids)
    }

    /// The items that are whole in the part of a long file that the host loads.
    fn ids_before_cut(&self, source: &Source) -> Result<Vec<Id>> {
        let BookKey::File { path, .. } = &source.book.key else { return Ok(Vec::new()) };
        let mut head = Vec::new();
        // A file that cannot be read now is sent whole.
        _ = File::open(path)
            .and_then(|file| file.take(self.host.max_rule_file_len()).read_to_end(&mut head));
        let whole_lines = head.iter().filter(|&&byte| byte == b'\n').count();
        let items = self.ledger.rules(&source.book)?.into_iter().map(|rule| rule.item);
        let is_whole =
            |item: &Item| item.position as usize + item.text.lines().count() <= whole_lines;
        Ok(items.filter(is_whole).map(|item| item.id).collect())
    }
}

/// What the user has saved or imported, for an agent that no hook follows. Which paths it touches
/// is unknown, so it gets the rules for all of them. Other rule files are its own business.
pub fn saved_rules(ledger: &Ledger, env: &Environment, project: &Project) -> Result<Material> {
    let rulebook = Rulebook::find(ledger, env, project, &RuleFileSearch::default())?;
    let mut material = Material::default();
    for source in rulebook.sources.iter().filter(|source| !source.is_file() || source.is_followed) {
        let mut rules = ledger.rules(&source.book)?;
        let dropped = rules.extract_if(.., |rule| rule.state != RuleState::Active);
        material.withheld.extend(dropped.map(|rule| rule.item.id));
        material.groups.extend(groups(source, rules, &HashSet::new()));
    }
    keep_restated(&mut material);
    Ok(material)
}

/// A rule that was dropped from one book but said again since is active in another.
pub(super) fn keep_restated(material: &mut Material) {
    for entry in material.groups.iter().flat_map(|group| &group.entries) {
        if !material.withheld.is_empty() && !entry.item.pasted {
            material.withheld.remove(&entry.item.id);
        }
    }
}

/// A source's rules for a brief, in a group for each heading.
pub(super) fn groups(source: &Source, rules: Vec<Rule>, from_host: &HashSet<Id>) -> Vec<Group> {
    let mut groups =
        vec![Group { source: source.in_brief(), entries: Vec::with_capacity(rules.len()) }];
    let mut copied_from = None;
    for Rule { item, origin, basis, limits, .. } in rules {
        let (index, prompt) = match origin {
            _ if source.is_file() && from_host.contains(&item.id) => continue,
            RuleOrigin::Direct => (0, None),
            RuleOrigin::Prompt(id) => (0, Some(id)),
            RuleOrigin::Copied(_) | RuleOrigin::Agent => {
                if copied_from.as_ref() != Some(&origin) {
                    groups
                        .push(Group { source: attribution(source, &origin), entries: Vec::new() });
                    copied_from = Some(origin);
                }
                (groups.len() - 1, None)
            }
        };
        groups[index].entries.push(BriefItem { item, prompt, check_origin: basis, limits });
    }
    groups
}

/// Whose words a rule is. One that was copied from a file is still that file's.
pub(super) fn attribution(source: &Source, origin: &RuleOrigin) -> brief::GroupSource {
    if *origin == RuleOrigin::Agent {
        return brief::GroupSource::Agent;
    }
    let RuleOrigin::Copied(file) = origin else { return source.in_brief() };
    let name = Path::new(file).file_name().unwrap_or_default().to_string_lossy().into_owned();
    brief::GroupSource::File { name, paths: source.scope.patterns() }
}
