//! What a prompt or a tool call needs from a rulebook too large for a brief.

use std::collections::HashSet;

use piton_core::{Id, prompt, retrieval};
use piton_guard::ToolCall;
use piton_store::{BookId, Result};

use super::selection::Selection;
use super::{Conversation, Outcome, log};
use crate::BackgroundJob;
use crate::rulebook::search::{self, Question, RuleHit};
use crate::rulebook::{Rulebook, Source};

/// The most that a prompt brings, and a tool call.
pub(super) const PROMPT_BUDGET: usize = 2000;
pub(super) const CALL_BUDGET: usize = 1000;
const RECENT_PATHS: usize = 8;
const MAX_NAMES: usize = 64;

impl Conversation<'_> {
    /// Adds the rules that a prompt needs and the last brief had no room for.
    pub(super) fn relate(
        &self,
        text: &str,
        mut rulebook: Rulebook,
        outcome: &mut Outcome,
    ) -> Result<()> {
        if prompt::is_acknowledgement(text) {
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
            if hit.length <= selection.room() {
                selection.offer(hit.source, hit.id, hit.odds >= retrieval::CLEAR)?;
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
        let fits =
            |hit: &&RuleHit<'_>| room.checked_sub(hit.length).map(|rest| room = rest).is_some();
        Ok(hits.iter().filter(fits).map(|hit| hit.id).collect())
    }

    /// Adds the rules that name a call's commands or paths, if the agent may lack any.
    pub(super) fn relate_call(
        &self,
        call: &ToolCall,
        paths: &[String],
        rulebook: &Rulebook,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let commands = call
            .programs()
            .flat_map(|(program, first)| retrieval::names_of_command(program, first));
        let names = commands.chain(paths.iter().flat_map(|path| retrieval::names_of_path(path)));
        let sources: Vec<&Source> = self.in_scope(rulebook, paths).collect();
        let mut named = self.naming(&sources, names)?;
        if named.is_empty() {
            return Ok(());
        }
        let given = self.given()?;
        named.retain(|(source, id)| !given.has(*id, &source.scope.patterns()));
        if !named.is_empty() {
            let mut selection = Selection::new(self, rulebook, given, CALL_BUDGET)?;
            for (source, id) in named {
                selection.offer(source, id, false)?;
            }
            outcome.related = selection.deliver()?;
            log::sent(
                outcome.related.as_ref(),
                "the agent lacks these rules and they name what the call does",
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
        let embeddings = Some(&self.env.embeddings).filter(|it| it.is_expected());
        let question = Question { text, background: &background, embeddings };
        let mut ranking = search::rank(self.ledger, sources, &question)?;
        if let Some(fault) = &ranking.fault
            && self.ledger.tell_once(fault)?
        {
            outcome.warn(fault);
        }
        if ranking.is_behind {
            (self.env.start_job)(BackgroundJob::Embed, &self.project.worktree);
        }

        let own_paths = self.paths_named_in(text);
        let scoped: Vec<BookId> = (sources.iter())
            .filter(|source| !source.scope.is_standing() && source.scope.covers_any(&own_paths))
            .map(|source| source.book.id)
            .collect();
        let names = own_paths.iter().flat_map(|path| retrieval::names_of_path(path));
        let named: HashSet<Id> = self.naming(sources, names)?.iter().map(|&(_, id)| id).collect();
        let is_first =
            |hit: &RuleHit<'_>| scoped.contains(&hit.source.book.id) || named.contains(&hit.id);
        ranking.hits.retain(|hit| hit.odds >= retrieval::PLAUSIBLE || is_first(hit));
        ranking
            .hits
            .sort_by(|a, b| is_first(b).cmp(&is_first(a)).then(b.worth.total_cmp(&a.worth)));
        Ok(ranking.hits)
    }

    fn naming<'s>(
        &self,
        sources: &[&'s Source],
        names: impl Iterator<Item = String>,
    ) -> Result<Vec<(&'s Source, Id)>> {
        let names: Vec<String> = names.take(MAX_NAMES).collect();
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let books: Vec<BookId> = sources.iter().map(|source| source.book.id).collect();
        let source_of = |book| sources.iter().copied().find(|source| source.book.id == book);
        let found = self.ledger.naming(&books, &names)?.into_iter();
        Ok(found.filter_map(|(book, id)| Some((source_of(book)?, id))).collect())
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
