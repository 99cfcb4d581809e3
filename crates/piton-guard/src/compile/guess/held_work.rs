//! Finds the work that a hold or an ask-first rule is about.

use super::spot::topic_at;
use crate::check::{Access, Check, Paths, Target};
use crate::compile::lexicon as lex;
use crate::compile::nouns::Aim;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::Token;
use crate::tables::{Action, FileKind};

/// What "I handle git myself" keeps from the agent.
const GIT_WRITES: [Action; 4] = [Action::Commit, Action::Push, Action::Merge, Action::Rebase];

/// What a hold on edits leaves free, since planning takes writing them.
pub(super) const PLANS: Target = Target::Files(Access::Write, Paths::Kind(FileKind::Plans));

impl Check {
    /// True for "don't change anything", but not for "only change a.ts", which still limits the work
    /// once it has begun.
    pub fn holds_all_edits(&self) -> bool {
        self.target == Target::Files(Access::Write, Paths::All)
            && self.when.is_empty()
            && self.except.iter().all(Target::is_notes)
    }
}

impl Action {
    /// True if the action records or sends out finished work, which people like to do themselves.
    pub fn is_outward(self) -> bool {
        let others = [Self::OpenPullRequest, Self::Deploy, Self::Publish, Self::Tag, Self::Migrate];
        GIT_WRITES.contains(&self) || others.contains(&self)
    }
}

impl Target {
    /// True for Markdown files that a plan could be written to.
    pub fn is_notes(&self) -> bool {
        let name = self.pattern().unwrap_or_default().to_lowercase();
        let is_markdown = name.ends_with(".md") && !name.contains("readme");
        *self == PLANS || (matches!(self, Self::Files(Access::Write, _)) && is_markdown)
    }
}

/// The entries of a list such as "commit, push or do anything risky" that a check can see.
pub(super) fn listed(words: &[Token<'_>]) -> Vec<Aim> {
    let (mut aims, mut rest) = (Vec::new(), words);
    while !rest.is_empty() {
        let entry = rest.past(lex::BEFORE_HELD_WORK);
        let (found, after) = entry_at(entry).unwrap_or((Vec::new(), entry));
        aims.extend(found);
        rest = match after.past_clause() {
            [link, next @ ..] if link.text == "," || link.is(lex::LIST_JOINERS) => next,
            _ => &[],
        };
    }
    aims
}

/// One entry, and the tokens after it. "change anything in the API" is not all edits, nor is "build
/// abstractions" a build.
fn entry_at<'t, 'a>(words: &'t [Token<'a>]) -> Option<(Vec<Aim>, &'t [Token<'a>])> {
    let is_end = |rest: &[Token<'_>]| rest.past(lex::HARMLESS_ENDS).clause().is_empty();
    let named = topic_at(words, &[]).filter(|(aims, rest)| {
        let is_plain = aims.iter().all(|aim| aim.is_definite() && !aim.is_whole_project());
        let is_all_files = aims.iter().all(Aim::is_whole_project);
        (is_end(rest) && (is_plain || is_all_files))
            || (is_plain && rest.starts(lex::AFTER_HELD_WORK))
    });
    let general = [
        (lex::ANY_EDIT, vec![Aim::everything()]),
        (lex::ANY_COMMAND, vec![Aim::loose(Target::Tool("bash".to_owned()))]),
        (lex::ANY_GIT_WRITE, GIT_WRITES.map(Aim::action).to_vec()),
    ];
    let general = general.into_iter().filter_map(|(phrases, aims)| {
        Some((aims, words.after_loosely(phrases).filter(|rest| is_end(rest))?))
    });
    general.chain(named).min_by_key(|(_, rest)| rest.len())
}

/// The actions and commands that the words start with, whatever follows: "commit the parser fix".
pub(in crate::compile) fn loosely_at(words: &[Token<'_>]) -> Vec<Aim> {
    let mut aims = topic_at(words, &[]).map(|(aims, _)| aims).unwrap_or_default();
    aims.retain(|aim| !aim.is_whole_project());
    aims
}
