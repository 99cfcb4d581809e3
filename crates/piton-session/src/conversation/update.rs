//! Between briefs: only the rules that are new to the agent.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use piton_core::Id;
use piton_core::brief::{self, Brief, Material, Safety};
use piton_core::display::counted;
use piton_store::{Delivered, FileMark, Micros, Result, Rule};

use super::offer::groups;
use super::related::PROMPT_BUDGET;
use super::{Conversation, Outcome, log};
use crate::project;
use crate::rulebook::{Rulebook, Source};

/// The paths of a prompt or a tool call, from the top of the project.
pub(super) struct Touch<'a> {
    pub names: &'a [String],
    /// Those for which the host is about to load its own rule files.
    pub opened: &'a [String],
    /// Those that the agent changes or runs a program in. For the rest it only looks, and the host's
    /// own rule files can wait until it opens a file.
    pub worked_on: &'a [String],
}

/// The rules of one source that the agent lacks.
struct Due<'r> {
    source: &'r Source,
    rules: Vec<Rule>,
    /// True if the host is about to give them to the agent.
    is_from_host: bool,
}

impl Conversation<'_> {
    /// At a prompt: the rules that cover the absolute paths that it attaches, those written since
    /// the last brief, and those that it needs.
    pub fn update(&self, text: &str, paths: &[PathBuf], outcome: &mut Outcome) -> Result<()> {
        let mut names = Vec::new();
        for path in paths {
            names.extend(self.touch(path, self.env.now)?);
        }
        let rulebook = self.rulebook(&names)?;
        let files = Vec::from_iter(names.iter().filter(|name| !name.ends_with('/')).cloned());
        let touch = Touch { names: &names, opened: &files, worked_on: &[] };
        if self.update_from(&rulebook, &touch, PROMPT_BUDGET, outcome)? {
            self.relate(text, rulebook, outcome)?;
        }
        Ok(())
    }

    /// At a call's result: the rules that the call itself could not bring.
    pub fn update_after_call(&self, outcome: &mut Outcome) -> Result<()> {
        if self.host.capabilities().takes_context_with_call {
            return Ok(());
        }
        let names = self.ledger.recently_touched(self.reader())?;
        let touch = Touch { names: &names, opened: &names, worked_on: &[] };
        self.update_from(&self.rulebook(&names)?, &touch, 0, outcome).map(drop)
    }

    /// The rules that cover some paths of the project, and those written since the last brief, but
    /// for what the agent has. The usual case, nothing, takes no lock.
    ///
    /// `reserved` is kept free in the answer. Returns whether the agent lacks any rule in scope.
    pub(super) fn update_from(
        &self,
        rulebook: &Rulebook,
        touch: &Touch<'_>,
        reserved: usize,
        outcome: &mut Outcome,
    ) -> Result<bool> {
        // A warning from the guard shares the answer too.
        let warning = outcome.finding.as_ref().map_or(0, |found| brief::length(&found.reason()));
        let budget =
            self.host.capabilities().budget.saturating_sub(warning + reserved + 2 * "\n\n".len());
        let mut brief = None;
        let given = self.given()?;
        let due = self.due(rulebook, touch, &given)?;
        if due.iter().any(|due| !due.rules.is_empty() || due.source.has_news_for(&given)) {
            // Parallel tool calls run their hooks at once, and only one of them should deliver.
            self.ledger.lock()?;
            let latest = self.given()?;
            // A sync may have added more of the team's rules while this hook waited for the lock.
            let is_current = latest == given && !due.iter().any(|due| due.source.is_teams());
            let due = if is_current { due } else { self.due(rulebook, touch, &latest)? };
            brief = self.deliver(rulebook, due, latest, budget, outcome)?;
        }
        self.ledger.commit()?;

        let new_warnings = rulebook.warnings.iter().filter(|warning| warning.is_new);
        for warning in new_warnings {
            outcome.warn(&warning.text);
        }
        log::sent(brief.as_ref(), "these rules are new, or cover a path that was just touched");
        outcome.brief = brief;
        Ok(given.is_partial || outcome.brief.as_ref().is_some_and(|brief| brief.is_partial))
    }

    /// Notes that the host has put a rule file into the context by itself.
    pub fn host_loaded(&self, path: &Path) -> Result<()> {
        let path = project::resolve_folder(path);
        let rulebook = self.rulebook(self.project.relative(&path).as_slice())?;
        let given = self.given()?;
        for source in rulebook.file(&path).filter(|source| !self.has_from_host(source)) {
            let patterns = source.scope.patterns();
            let ids = self.ledger.rule_ids(&source.book)?;
            let new = ids.iter().filter(|&&id| !given.has(id, &patterns));
            self.mark_given(new.map(|id| id.for_paths(&patterns)).collect())?;
        }
        self.ledger.commit()
    }

    /// Notes that this version of the host loads a kind of rule file that not all of them do.
    pub fn host_reported(&self, name: &str) -> Result<()> {
        self.ledger.mark_file(&self.project.id, name, FileMark::HostLoaded)
    }

    /// Notes that the agent has these rules by some other way than a brief.
    pub(super) fn mark_given(&self, rules: Vec<Id>) -> Result<()> {
        // Noting them would make a brief that is still owed count as sent.
        if rules.is_empty() || (self.host.capabilities().is_briefed_late && !self.was_briefed()?) {
            return Ok(());
        }
        self.ledger.lock()?;
        let mut given = self.given()?;
        given.rules.extend(rules);
        self.ledger.set_given(self.reader(), &given)
    }

    pub(super) fn given(&self) -> Result<Delivered> {
        let began_at = self.session.started_at;
        let nothing_yet =
            Delivered { briefed_at: began_at, began_at, is_partial: true, rules: BTreeSet::new() };
        Ok(self.ledger.given(self.reader())?.unwrap_or(nothing_yet))
    }

    /// The sources that cover a touched path or have news.
    fn due<'r>(
        &self,
        rulebook: &'r Rulebook,
        touch: &Touch<'_>,
        given: &Delivered,
    ) -> Result<Vec<Due<'r>>> {
        let mut due = Vec::new();
        for source in &rulebook.sources {
            if self.has_from_host(source) || (source.is_chat() && !self.is_subagent()) {
                continue;
            }
            let waits = self.waits_for_host(source);
            let is_from_host = waits && source.scope.covers_any(touch.opened);
            let paths = if waits { touch.worked_on } else { touch.names };
            let rules = if is_from_host || source.scope.covers_any(paths) {
                let patterns = source.scope.patterns();
                self.ledger
                    .active_rules(&source.book, Micros::MIN, |id| !given.has(id, &patterns))?
            } else if !waits && source.has_news_for(given) {
                // A line of a file that was changed and changed back is news, though it was given
                // once.
                self.ledger.active_rules(&source.book, given.briefed_at, |id| {
                    source.is_file() || !given.has(id, &[])
                })?
            } else {
                continue;
            };
            due.push(Due { source, rules, is_from_host });
        }
        Ok(due)
    }

    fn deliver(
        &self,
        rulebook: &Rulebook,
        due: Vec<Due<'_>>,
        mut given: Delivered,
        budget: usize,
        outcome: &mut Outcome,
    ) -> Result<Option<Brief>> {
        let mut from_host = self.delivered_by_host(rulebook)?;
        let mut is_continued = false;
        for Due { source, rules, is_from_host } in &due {
            if *is_from_host {
                from_host.extend(rules.iter().map(|rule| rule.item.id));
            } else if !rules.is_empty() && !source.scope.is_standing() {
                let patterns = source.scope.patterns();
                let ids = self.ledger.rule_ids(&source.book)?;
                is_continued |= ids.iter().any(|id| given.rules.contains(&id.for_paths(&patterns)));
            }
        }

        let mut material = Material { for_subagent: self.is_subagent(), ..Material::default() };
        let mut offered = Vec::new();
        let waivers = self.ledger.waivers(&self.session)?;
        for Due { source, mut rules, .. } in due {
            let patterns = source.scope.patterns();
            let waived = rules.extract_if(.., |rule| source.is_waived(rule, &waivers));
            given.rules.extend(waived.map(|rule| rule.item.id.for_paths(&patterns)));
            offered
                .extend(rules.iter().map(|rule| (rule.item.id, rule.item.id.for_paths(&patterns))));
            material.groups.extend(groups(source, rules, &from_host));
        }
        let brief = self.compose(&material, budget);
        // The user hears of it with the first part, and not again with each of the others.
        if !is_continued
            && let Some(Brief { safety: Safety::Unsafe { missing_rules, .. }, .. }) = brief
        {
            outcome.warn(&overflow_notice(missing_rules));
        }
        // What did not fit stays due for the next call, unless it can never fit.
        let delivered: HashSet<Id> =
            brief.iter().flat_map(|brief| brief.delivered.iter().copied()).collect();
        offered.retain(|(id, key)| {
            delivered.is_empty() || delivered.contains(key) || from_host.contains(id)
        });
        given.rules.extend(offered.into_iter().map(|(_, key)| key));
        given.is_partial |= brief.as_ref().is_some_and(|brief| brief.is_partial);
        self.ledger.set_given(
            self.reader(),
            &Delivered { briefed_at: self.offered_until(rulebook), ..given },
        )?;
        Ok(brief)
    }
}

fn overflow_notice(missing_rules: usize) -> String {
    format!(
        "{} did not fit in one message, so the agent gets them as its work calls for them. \
         To have them sent at once, shorten or split their file (see: piton rules list)",
        counted(missing_rules, "rule")
    )
}
