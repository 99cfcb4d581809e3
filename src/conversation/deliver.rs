//! Decides what the agent is given: a whole brief when its context starts or is compacted, and in
//! between only the rules that are new to it.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use piton_core::Id;
use piton_core::brief::{self, Brief, Entry, Group, Material, Request, Safety};
use piton_store::{Given, Micros, Origin, Result, Rule, State};

use super::{Conversation, Outcome};
use crate::project;
use crate::rulebook::{Rulebook, Source};
use crate::terminal::counted;

impl Conversation<'_> {
    /// Everything in scope, for a context that has none of it.
    pub fn brief(&self, outcome: &mut Outcome) -> Result<()> {
        let touched = self.ledger.touched(self.session.id)?;
        let rulebook = self.rulebook(&touched)?;
        let mut material = Material { for_subagent: self.is_subagent(), ..Material::default() };
        let from_host = self.delivered_by_host(&rulebook)?;
        let is_in_scope =
            |source: &&Source| source.scope.is_standing() || source.scope.covers_any(&touched);
        for source in
            rulebook.sources.iter().filter(|source| !self.has_from_host(source)).filter(is_in_scope)
        {
            let mut rules = self.ledger.rules(&source.book)?;
            let lifted = rules.iter().filter(|rule| rule.state == State::Lifted);
            material.withheld.extend(lifted.map(|rule| rule.item.id));
            rules.retain(|rule| rule.state == State::Active);
            material.groups.extend(groups(source, rules, &from_host));
        }
        // Dropped from one book but said again since, and so active in another.
        for entry in material.groups.iter().flat_map(|group| &group.entries) {
            if !material.withheld.is_empty() && !entry.item.pasted {
                material.withheld.remove(&entry.item.id);
            }
        }
        if !self.is_subagent() {
            let prompts = self.ledger.prompts_in_progress(self.session.id)?;
            material.requests = prompts
                .into_iter()
                .map(|prompt| Request { reference: prompt.id, text: prompt.text })
                .collect();
        }
        let brief = brief::compose(&material, self.agent.budget);

        let rules = brief.iter().flat_map(|brief| brief.delivered.iter().copied()).collect();
        self.ledger.set_given(self.reader(), &Given { briefed_at: self.env.now, rules })?;
        self.ledger.commit()?;
        outcome
            .notices
            .extend(rulebook.warnings.iter().map(|warning| format!("Piton: {}.", warning.text)));
        outcome.notices.extend(
            brief
                .as_ref()
                .and_then(|brief| brief.safety.warning())
                .map(|warning| format!("Piton: {warning}")),
        );
        outcome.brief = brief;
        Ok(())
    }

    /// The rules that cover these absolute paths, and those written since the last brief, but for
    /// what the agent already has. The usual case, nothing, takes no lock.
    pub fn update(&self, paths: &[PathBuf], outcome: &mut Outcome) -> Result<()> {
        let mut names = Vec::new();
        for path in paths {
            names.extend(self.touch(path, self.env.now)?);
        }
        let rulebook = self.rulebook(&names)?;
        let mut brief = None;
        let given = self.given()?;
        let due = self.due(&rulebook, &names, &given)?;
        if due.iter().any(|(source, rules)| !rules.is_empty() || source.has_news_for(&given)) {
            // Parallel tool calls run their hooks at once, and only one of them should deliver.
            self.ledger.lock()?;
            let latest = self.given()?;
            let due = if latest == given { due } else { self.due(&rulebook, &names, &latest)? };
            brief = self.deliver(&rulebook, due, latest)?;
        }
        self.ledger.commit()?;

        let new_warnings = rulebook.warnings.iter().filter(|warning| warning.is_new);
        outcome.notices.extend(new_warnings.map(|warning| format!("Piton: {}.", warning.text)));
        if let Some(Brief { safety: Safety::Unsafe { missing_rules, .. }, .. }) = brief {
            let rules = counted(missing_rules, "pinned rule");
            outcome.notices.push(format!("Piton: Unsafe: {rules} did not fit in this call; `piton rules list` prints all of them."));
        }
        outcome.brief = brief;
        Ok(())
    }

    /// Notes that the host has put a rule file into the context by itself.
    pub fn host_loaded(&self, path: &Path, is_standing: bool) -> Result<()> {
        let path = project::resolve(path.parent().unwrap_or(path))
            .join(path.file_name().unwrap_or_default());
        if is_standing {
            self.ledger.mark_host_loaded(&self.project.id, &project::text_of(&path))?;
        } else if let Some(source) =
            self.rulebook(self.project.relative(&path).as_slice())?.file(&path)
        {
            self.mark_given(self.ledger.rule_ids(&source.book)?)?;
        }
        self.ledger.commit()
    }

    /// Notes that the agent has these rules by some other way than a brief.
    pub(super) fn mark_given(&self, rules: Vec<Id>) -> Result<()> {
        if rules.is_empty() {
            return Ok(());
        }
        self.ledger.lock()?;
        let mut given = self.given()?;
        given.rules.extend(rules);
        self.ledger.set_given(self.reader(), &given)
    }

    fn given(&self) -> Result<Given> {
        let nothing_yet = Given { briefed_at: self.session.started_at, rules: BTreeSet::new() };
        Ok(self.ledger.given(self.reader())?.unwrap_or(nothing_yet))
    }

    /// The sources that cover `paths` or have news, each with the rules that the agent lacks.
    fn due<'r>(
        &self,
        rulebook: &'r Rulebook,
        paths: &[String],
        given: &Given,
    ) -> Result<Vec<(&'r Source, Vec<Rule>)>> {
        let mut due = Vec::new();
        for source in &rulebook.sources {
            let since = match source {
                _ if self.has_from_host(source) || (source.is_chat() && !self.is_subagent()) => {
                    continue;
                }
                _ if source.scope.covers_any(paths) => Micros::MIN,
                _ if source.has_news_for(given) => given.briefed_at,
                _ => continue,
            };
            due.push((source, self.ledger.undelivered(&source.book, given, since)?));
        }
        Ok(due)
    }

    fn deliver(
        &self,
        rulebook: &Rulebook,
        due: Vec<(&Source, Vec<Rule>)>,
        mut given: Given,
    ) -> Result<Option<Brief>> {
        let from_host = self.delivered_by_host(rulebook)?;
        let mut material = Material { for_subagent: self.is_subagent(), ..Material::default() };
        let mut offered = Vec::new();
        for (source, rules) in due {
            offered.extend(rules.iter().map(|rule| rule.item.id));
            material.groups.extend(groups(source, rules, &from_host));
        }
        let brief = brief::compose(&material, self.agent.budget);
        // What did not fit stays due for the next call, unless it can never fit.
        let delivered: HashSet<Id> =
            brief.iter().flat_map(|brief| brief.delivered.iter().copied()).collect();
        offered
            .retain(|id| delivered.is_empty() || delivered.contains(id) || from_host.contains(id));
        given.rules.extend(offered);
        self.ledger.set_given(self.reader(), &Given { briefed_at: self.env.now, ..given })?;
        Ok(brief)
    }

    fn has_from_host(&self, source: &Source) -> bool {
        source.host_loads && self.agent.has_host_files
    }

    /// By id, so that a copy of `CLAUDE.md` or a link to it is not sent either.
    fn delivered_by_host(&self, rulebook: &Rulebook) -> Result<HashSet<Id>> {
        let mut ids = HashSet::new();
        if rulebook.sources.iter().any(|source| source.is_file() && !self.has_from_host(source)) {
            for source in rulebook.sources.iter().filter(|source| self.has_from_host(source)) {
                ids.extend(self.ledger.rule_ids(&source.book)?);
            }
        }
        Ok(ids)
    }
}

/// A source's rules for a brief. Rules that were copied from a file are attributed to that file.
fn groups(source: &Source, rules: Vec<Rule>, from_host: &HashSet<Id>) -> Vec<Group> {
    let mut groups =
        vec![Group { source: source.in_brief(), entries: Vec::with_capacity(rules.len()) }];
    let mut copied_from = None;
    for Rule { item, origin, .. } in rules {
        let (index, prompt) = match origin {
            _ if source.is_file() && from_host.contains(&item.id) => continue,
            Origin::Direct => (0, None),
            Origin::Prompt(id) => (0, Some(id)),
            Origin::Copied(file) => {
                if copied_from.as_ref() != Some(&file) {
                    let name = Path::new(&file)
                        .file_name()
                        .unwrap_or_default()
                        .to_string_lossy()
                        .into_owned();
                    groups.push(Group {
                        source: brief::Source::File { name, paths: source.scope.patterns() },
                        entries: Vec::new(),
                    });
                    copied_from = Some(file);
                }
                (groups.len() - 1, None)
            }
        };
        groups[index].entries.push(Entry { item, prompt });
    }
    groups
}
