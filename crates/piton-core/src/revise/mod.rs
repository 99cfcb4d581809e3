//! Which earlier rule a statement lifts or replaces.
//!
//! A rule ends only if the statement leaves no doubt that it is the one meant, and means all of it.
//! Otherwise both stay, and the user is shown the pair if they surely have the same subject.

mod apply;
mod by_checks;
mod by_topic;
mod by_value;
mod contradictions;
mod lexicon;
mod words;

pub use apply::{Revisions, RuleChange, RuleHome, RuleInForce};
pub use contradictions::contradictions;

use piton_guard::Check;
use piton_guard::compile::phrases::Phrases;
use piton_guard::compile::tokens::{Token, tokenize};
use piton_guard::compile::{self, CompiledStatement};
use piton_text::cues::{self, CueSignal, Words};

use self::lexicon as lex;
use crate::prompt::Statement;
use crate::{Id, Item, Kind};

/// What becomes of an earlier rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// The rule no longer holds.
    Lifted,
    /// The statement replaces the rule.
    Superseded,
    /// The rule holds, but for the exception that the statement makes.
    Narrowed,
    /// The statement may contradict the rule. Both stay.
    InConflict,
}

/// A statement that may be about an earlier rule.
pub struct Revision<'a> {
    tokens: Vec<Token<'a>>,
    compiled: CompiledStatement,
    topic: Option<by_topic::RevisedTopic>,
}

/// An earlier rule that is in force.
#[derive(Clone, Copy)]
pub struct Earlier<'a> {
    pub item: &'a Item,
    /// The rule's lasting checks.
    pub checks: &'a [Check],
    /// True if the rule is in the last thing that the user said before the statement.
    pub is_latest: bool,
    /// True if the rule was said in this session.
    pub is_chat: bool,
}

impl Earlier<'_> {
    /// True if it is pinned, enforced or worded as an order, and so more than a task or a remark.
    fn is_rule(&self) -> bool {
        let Item { text, context, triage, pasted, .. } = self.item;
        let is_order = |text: &str| CueSignal::of(text, &Words::new(text)).is_rule();
        !pasted
            && (triage.pinned
                || triage.kind == Kind::Constraint
                || self.is_enforced()
                || is_order(text)
                || cues::labels_rules(context))
    }

    fn is_enforced(&self) -> bool {
        self.checks.iter().any(|check| check.stops() && !check.is_guess)
    }
}

impl<'a> Revision<'a> {
    /// Returns `None` if the statement has no sign of changing a rule, as most have not.
    pub fn of(Statement { item: statement, may_have_checks, .. }: &'a Statement) -> Option<Self> {
        if statement.pasted {
            return None;
        }
        let tokens = tokenize(&statement.text);
        if tokens.last()?.text == "?" && !tokens.has(lex::CAN_YOU) {
            return None;
        }
        let compiled = if *may_have_checks {
            compile::read_lasting(&statement.context, &statement.text)
        } else {
            CompiledStatement::default()
        };
        let revision = Self { topic: by_topic::RevisedTopic::of(&tokens), compiled, tokens };
        let has_cue = revision.has_permits()
            || by_checks::has_fence(&revision.compiled)
            || revision.ends_task()
            || revision.taken_back().is_some()
            || revision.is_bare_exception()
            || revision.relaxes()
            || revision.topic.is_some()
            || by_value::NewValue::of(&revision.tokens).is_some();
        if has_cue { Some(revision) } else { None }
    }

    /// The index and the fate of each of `rules` that the statement is about.
    pub fn fates(&self, rules: &[Earlier<'_>]) -> Vec<(usize, Fate)> {
        let each = |fate: &dyn Fn(&Earlier<'_>) -> Option<Fate>| {
            let fates =
                rules.iter().enumerate().filter_map(|(index, rule)| Some((index, fate(rule)?)));
            Some(fates.collect::<Vec<_>>()).filter(|fates| !fates.is_empty())
        };
        let is_for_task = |rule: &Earlier<'_>| {
            rule.is_chat
                && rule.item.text.to_lowercase().contains("for this task")
                && rule.is_rule()
        };
        let by_task = |rule: &Earlier<'_>| {
            if self.ends_task() && is_for_task(rule) { Some(Fate::Lifted) } else { None }
        };
        let by_checks = |rule: &Earlier<'_>| {
            let is_restated = self.relaxes() && by_checks::is_restated(&self.compiled, rule);
            if is_restated { Some(Fate::Superseded) } else { by_checks::fate(&self.compiled, rule) }
        };
        if let Some(fates) = each(&|rule| by_checks(rule).or_else(|| by_task(rule))) {
            return fates;
        }
        if self.is_bare_exception() {
            let latest = rules.iter().enumerate().filter(|(_, rule)| rule.is_latest);
            let last = latest.max_by_key(|(_, rule)| rule.item.position);
            if let Some((index, _)) = last.filter(|(_, rule)| rule.is_rule()) {
                return vec![(index, Fate::Narrowed)];
            }
        }
        let by_topic = || self.topic.as_ref().and_then(|topic| each(&|rule| topic.fate(rule)));
        let by_value = || {
            by_value::NewValue::of(&self.tokens).and_then(|change| each(&|rule| change.fate(rule)))
        };
        let by_position =
            || self.taken_back().and_then(|_| each(&|rule| self.fate_of_latest(rule)));
        let by_subject = || each(&|rule| self.may_relax(rule).then_some(Fate::Narrowed));
        let fates = by_topic().or_else(by_value).or_else(by_position).or_else(by_subject);
        let mut fates = fates.unwrap_or_default();

        // Words are weaker evidence than checks, so they must point at one rule, in however many
        // books.
        if fates.iter().any(|&(index, _)| rules[index].item.id != rules[fates[0].0].item.id) {
            for (_, fate) in fates.iter_mut().filter(|(_, fate)| *fate != Fate::Narrowed) {
                *fate = Fate::InConflict;
            }
        }
        // A task or a remark that is taken back needs no notice, and "scratch that, call it b" says
        // which of several things it is about.
        let is_about_task = self.taken_back().is_some() && !self.is_only_retraction();
        fates.retain(|&(index, fate)| match fate {
            Fate::InConflict => rules[index].is_rule() && !is_about_task,
            Fate::Superseded => true,
            Fate::Lifted | Fate::Narrowed => {
                rules[index].is_rule() || !rules[index].checks.is_empty()
            }
        });
        fates
    }

    /// True for "except in scripts/", which does not say what it is an exception to.
    fn is_bare_exception(&self) -> bool {
        let said = words::past_correction(&self.tokens);
        let is_one_name = |rest: &[Token<'_>]| rest.clause().len() == 1;
        said.starts(lex::EXCEPTING)
            || said.after("except").is_some_and(is_one_name)
            || self.tokens.starts(lex::EXCEPTING)
    }

    /// True for "that was too strict" and "… is ok, just not …".
    fn relaxes(&self) -> bool {
        let words = Vec::from_iter(self.tokens.iter().filter(|it| !it.is_break()).cloned());
        words.has(lex::RELAXING)
    }

    /// True if the statement relaxes something, and names what one of the rule's firm checks stops.
    fn may_relax(&self, rule: &Earlier<'_>) -> bool {
        let is_named = |check: &Check| {
            let stopped = words::subject(&tokenize(&check.target.to_string()));
            let named = &stopped & &words::subject(&tokenize(&rule.item.text));
            !named.is_disjoint(&words::subject(&self.tokens))
        };
        self.relaxes() && rule.checks.iter().filter(|it| it.stops() && !it.is_guess).any(is_named)
    }

    /// True if the guard lets through what the statement permits.
    fn has_permits(&self) -> bool {
        by_checks::permits(&self.compiled).next().is_some()
    }

    fn ends_task(&self) -> bool {
        words::clause_starts(&self.tokens).any(|clause| clause.starts(lex::NEW_TASK))
    }

    /// True if the statement is only "scratch that", and so need not be kept once it is applied.
    pub fn is_only_retraction(&self) -> bool {
        self.taken_back().is_some_and(|rest| {
            rest.iter().all(|token| token.is_break() || token.is(lex::PREFIXES))
        })
    }

    /// What "that" in "scratch that" may be: the statement before it, or else all of the previous
    /// prompt. `said` holds the session's earlier statements, each with its prompt's time.
    fn latest(&self, said: &[(Earlier<'_>, i64)], previous_prompt: i64, at: i64) -> Vec<Id> {
        let is_a_rule = self.names_rule();
        let said = || said.iter().filter(|(it, _)| it.item.triage.score > 0.0 && !it.item.pasted);
        let last = said()
            .filter(|(it, _)| !is_a_rule || it.is_rule())
            .max_by_key(|(it, said_at)| (said_at, it.item.position));
        match last {
            Some((last, said_at)) if is_a_rule || *said_at == at => vec![last.item.id],
            _ => {
                said().filter(|(_, at)| *at == previous_prompt).map(|(it, _)| it.item.id).collect()
            }
        }
    }

    /// True if "that" in "scratch that" is said to be a rule, so that it is not the task beside it.
    fn names_rule(&self) -> bool {
        self.taken_back().is_some_and(|rest| self.tokens.before(rest).has(lex::RULE_OR_RESTRICTION))
    }

    /// What follows "scratch that".
    fn taken_back(&self) -> Option<&[Token<'a>]> {
        let is_filler = |token: &Token<'_>| token.is_break() || token.is(lex::BEFORE_TAKE_BACK);
        let start = self.tokens.iter().position(|token| !is_filler(token))?;
        self.tokens[start..].after(lex::TAKE_BACK).filter(|rest| {
            rest.clause().is_empty() || rest.starts(lex::NEW_CLAUSES) || rest.starts("go ahead")
        })
    }

    fn fate_of_latest(&self, rule: &Earlier<'_>) -> Option<Fate> {
        // "nvm, found it" is about the work.
        let is_weak = self.tokens.has(lex::WEAK_TAKE_BACK) && !self.tokens.has("go ahead");
        if !rule.is_latest || (is_weak && !self.is_only_retraction() && !self.names_rule()) {
            return None;
        }
        let has_task = words::has_task(&tokenize(&rule.item.text));
        Some(if self.names_rule() || !has_task { Fate::Lifted } else { Fate::InConflict })
    }
}
