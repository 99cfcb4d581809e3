//! What a prompt or a tool call needs from a rulebook too large for a brief.

use std::collections::HashSet;

use piton_core::retrieval::RuleQuery;
use piton_core::{Id, prompt, retrieval};
use piton_guard::{ToolCall, ToolInput};
use piton_store::{BookId, Result};

use super::selection::Selection;
use super::{Conversation, Outcome, log};
use crate::BackgroundJob;
use crate::rulebook::search::{self, Question, RuleHit};
use crate::rulebook::{Rulebook, Source};

/// The most that a prompt brings, and a tool call.
pub(super) const PROMPT_BUDGET: usize = 5000;
pub(super) const CALL_BUDGET: usize = 1000;
/// Only the best few for a call count, whether or not the agent has them. Otherwise a run of like
/// calls would bring ever worse ones.
const BEST_FOR_CALL: usize = 3;
const RECENT_PATHS: usize = 8;
const MAX_NAMES: usize = 64;

/// What a call is about to do.
#[derive(Clone, Copy)]
pub(super) struct Deed<'a> {
    pub call: &'a ToolCall,
    pub input: &'a ToolInput,
    /// The agent's own account of it, or nothing.
    pub purpose: &'a str,
    /// From the top of the project.
    pub paths: &'a [String],
}

impl Conversation<'_> {
    /// Adds the rules that a prompt needs and the last brief had no room for.
    pub(super) fn relate(
        &self,
        text: &str,
        mut rulebook: Rulebook,
        outcome: &mut Outcome,
    ) -> Result<()> {
        // A single letter picks from a menu.
        if prompt::is_acknowledgement(text) || text.trim().len() == 1 {
            return Ok(());
        }
        let mut paths = self.ledger.recently_touched(self.reader())?;
        paths.truncate(RECENT_PATHS);
        paths.extend(self.paths_named_in(text));
        if !paths.is_empty() {
            rulebook = self.rulebook(&paths)?;
        }
        let sources: Vec<&Source> = self.in_scope(&rulebook, &paths).collect();
        let hits = self.ranked(text, &paths, &sources, outcome)?;
        if hits.is_empty() {
            return Ok(());
        }
        let mut selection = Selection::new(self, &rulebook, self.given()?, PROMPT_BUDGET)?;
        for hit in &hits {
            if hit.rule.length <= selection.room() {
                selection.offer(hit.source, hit.rule.id, hit.odds >= retrieval::CLEAR)?;
            }
        }
        outcome.related = selection.deliver()?;
        log::sent(
            outcome.related.as_ref(),
            "the agent lacks these rules and they rank best for the prompt",
        );
        Ok(())
    }

    /// The rules that a task needs most, as many as a prompt would bring.
    pub(super) fn needed_for(
        &self,
        task: &str,
        sources: &[&Source],
        touched: &[String],
        outcome: &mut Outcome,
    ) -> Result<HashSet<Id>> {
        let mut room = PROMPT_BUDGET;
        let hits = self.ranked(task, touched, sources, outcome)?;
        let fits = |hit: &&RuleHit<'_>| {
            room.checked_sub(hit.rule.length).map(|rest| room = rest).is_some()
        };
        Ok(hits.iter().filter(fits).map(|hit| hit.rule.id).collect())
    }

    /// Adds the rules that name a call's commands or paths, and those that are likely to concern
    /// what it is about to do, if the agent may lack any.
    pub(super) fn relate_call(
        &self,
        Deed { call, input, purpose, paths }: Deed<'_>,
        rulebook: &Rulebook,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let commands = call
            .programs()
            .flat_map(|(program, first)| retrieval::names_of_command(program, first));
        let names = commands.chain(paths.iter().flat_map(|path| retrieval::names_of_path(path)));
        let only_looks = call.worked_on().is_empty() && !matches!(input, ToolInput::Message(_));
        let query = if only_looks {
            RuleQuery::default()
        } else {
            RuleQuery::of_call(input, purpose, paths, &self.project.worktree_name())
        };
        let query = query.naming(names.take(MAX_NAMES));
        if query.keys().is_empty() {
            return Ok(());
        }
        let sources: Vec<&Source> = self.in_scope(rulebook, paths).collect();
        let is_wanted = |hit: &RuleHit<'_>| hit.name.is_some() || hit.odds >= retrieval::LIKELY;
        let question = Question { query: &query, meaning: None, is_wanted: &is_wanted };
        let mut hits = search::rank(self.ledger, &sources, &question)?.hits;
        if hits.is_empty() {
            return Ok(());
        }
        keep_best_and_named(&mut hits);

        let given = self.given()?;
        hits.retain(|hit| !given.has(hit.rule.id, &hit.source.scope.patterns()));
        if !hits.is_empty() {
            let mut selection = Selection::new(self, rulebook, given, CALL_BUDGET)?;
            for hit in hits {
                selection.offer(hit.source, hit.rule.id, false)?;
            }
            outcome.related = selection.deliver()?;
            log::sent(
                outcome.related.as_ref(),
                "the agent lacks these rules and they concern what the call does",
            );
        }
        Ok(())
    }

    /// The paths that a text names, as far as they could be in the project.
    pub(super) fn paths_named_in(&self, text: &str) -> Vec<String> {
        let paths = retrieval::paths_in(text).map(|path| self.project.worktree.join(path));
        let names = paths.filter_map(|path| {
            let name = self.project.relative(&crate::project::normalise(&path))?;
            Some(if path.is_dir() { name + "/" } else { name })
        });
        names.collect()
    }

    /// The rules that may suit a text, best first: those for the paths that it names, then those
    /// that name them, then the rest.
    fn ranked<'s>(
        &self,
        text: &str,
        paths: &[String],
        sources: &[&'s Source],
        outcome: &mut Outcome,
    ) -> Result<Vec<RuleHit<'s>>> {
        let previous = self.ledger.prompt_before(self.session.id, self.env.now)?;
        let recent = paths.iter().take(RECENT_PATHS).cloned().chain(previous);
        let background = recent.collect::<Vec<_>>().join(" ");
        let own_paths = self.paths_named_in(text);
        let names = own_paths.iter().flat_map(|path| retrieval::names_of_path(path));
        let scoped: Vec<BookId> = (sources.iter())
            .filter(|source| !source.scope.is_standing() && source.scope.covers_any(&own_paths))
            .map(|source| source.book.id)
            .collect();
        let is_first =
            |hit: &RuleHit<'_>| scoped.contains(&hit.source.book.id) || hit.name.is_some();
        let embeddings = &self.env.embeddings;
        let question = Question {
            query: &RuleQuery::new(text, &background).naming(names.take(MAX_NAMES)),
            meaning: embeddings.is_expected().then_some((embeddings, text)),
            is_wanted: &|hit| hit.odds >= retrieval::PLAUSIBLE || is_first(hit),
        };
        let mut ranking = search::rank(self.ledger, sources, &question)?;
        if let Some(fault) = &ranking.fault
            && self.ledger.tell_once(fault)?
        {
            outcome.warn(fault);
        }
        if ranking.is_behind {
            (self.env.start_job)(BackgroundJob::Embed, &self.project.worktree);
        }
        let worth = |hit: &RuleHit<'_>| hit.rule.worth(hit.odds);
        ranking
            .hits
            .sort_by(|a, b| is_first(b).cmp(&is_first(a)).then(worth(b).total_cmp(&worth(a))));
        Ok(ranking.hits)
    }

    /// The files that the host loaded for some paths, and that a compaction drops.
    pub(super) fn dropped_by_host<'r>(
        &self,
        rulebook: &'r Rulebook,
        paths: &[String],
    ) -> impl Iterator<Item = &'r Source> {
        let sources = rulebook.sources.iter();
        sources.filter(move |source| self.waits_for_host(source) && source.scope.covers_any(paths))
    }

    /// The books that hold for some paths, but for those that the host delivers.
    pub(super) fn in_scope<'r>(
        &self,
        rulebook: &'r Rulebook,
        paths: &[String],
    ) -> impl Iterator<Item = &'r Source> {
        rulebook.sources.iter().filter(move |source| {
            !self.has_from_host(source)
                && !self.waits_for_host(source)
                && (source.scope.is_standing() || source.scope.covers_any(paths))
        })
    }
}

/// Leaves the likely rules first, best first, and then those that only name the call, by their name.
fn keep_best_and_named(hits: &mut Vec<RuleHit<'_>>) {
    hits.sort_by(|a, b| b.odds.total_cmp(&a.odds));
    let rest = hits.split_off(hits.len().min(BEST_FOR_CALL));
    hits.extend(rest.into_iter().filter(|hit| hit.name.is_some()));
    hits.sort_by_key(|hit| if hit.odds >= retrieval::LIKELY { None } else { hit.name });
}
