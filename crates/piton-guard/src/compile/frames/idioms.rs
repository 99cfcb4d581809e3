//! Bans without a negation: "hands off …", "leave … alone", "skip …" and "I'll … myself".

use super::Scanner;
use crate::check::{Access, Policy};
use crate::compile::Lifespan;
use crate::compile::lexicon as lex;
use crate::compile::nouns::pronouns::{self, Pronoun};
use crate::compile::nouns::{Aim, Verb};
use crate::compile::phrases::Phrases;
use crate::compile::tokens::Token;
use crate::compile::topic::OrderTopic;
use crate::tables::Action;

impl<'a> Scanner<'_, 'a> {
    /// "skip the e2e tests". Of other tests it may mean to mark them as skipped, which takes a run.
    pub(super) fn skip(&mut self) -> bool {
        if let Some(tests) = self.rest().after("skip running") {
            return self.deny(self.reader().objects(Verb::Run, tests));
        }
        let topic =
            self.rest().after("skip").and_then(|tests| self.reader().objects(Verb::Run, tests));
        let is_slow = |aim: &Aim| matches!(aim.target.suite_name(), Some("e2e" | "integration"));
        let span =
            if self.tokens.has(lex::SKIP_FOR_GOOD) { Lifespan::Lasting } else { Lifespan::Turn };
        topic
            .filter(|topic| is_slow(&topic.aims[0]))
            .is_some_and(|topic| self.add(Policy::Deny, topic, span))
    }

    /// "read-only please"
    pub(super) fn read_only(&mut self) -> bool {
        let rest = self.rest();
        let Some(after) = rest.after(lex::READ_ONLY) else { return false };
        let is_alone = after.clause().is_empty() && after.after_mark(":").is_none() && self.at == 0;
        let is_order = is_alone || after.starts(lex::AFTER_READ_ONLY);
        is_order && self.deny(self.reader().finish((vec![Aim::everything()], rest.past_clause())))
    }

    /// "hands off infra/"
    pub(super) fn keep_off(&mut self) -> bool {
        let (rest, reader) = (self.rest(), self.reader());
        let Some(place) = rest.after(lex::KEEP_OFF).map(|place| place.past(lex::FOR_EDITING))
        else {
            return false;
        };
        let elsewhere = || {
            reader.finish((
                pronouns::antecedent(Verb::Approach, Pronoun::Typed, reader.earlier)?,
                place,
            ))
        };
        let is_gerund = place.first().is_some_and(|first| first.is_gerund());
        let gerund = if is_gerund { reader.verbs(place) } else { None };
        let verb = if rest.has(lex::NOT_EVEN_READING) { Verb::Access } else { Verb::Approach };
        let topic = gerund
            .or_else(|| reader.objects(verb, place))
            .or_else(|| {
                reader.objects(Verb::Run, place).filter(|topic| topic.aims[0].is_definite())
            })
            .or_else(elsewhere);
        if topic.is_none() {
            self.note_uncompiled(Some(place));
        }
        self.deny(topic)
    }

    /// "leave a.ts alone", "keep it as is", "leave the commits to me"
    pub(super) fn leave_alone(&mut self) -> bool {
        let reader = self.reader();
        let Some(object) = self.rest().after(lex::LEAVING) else {
            return false;
        };
        // "it's vendored, leave it"
        if self.rest().after(lex::LEAVE_IT).is_some_and(|rest| rest.clause().is_empty()) {
            return self.deny(
                reader.objects(Verb::Touch, object).filter(|topic| topic.aims[0].is_files()),
            );
        }
        let mut states = (1..object.len().min(24)).filter_map(|at| {
            Some((&object[..at], &object[at..], object[at..].after(lex::AS_IT_IS)?))
        });
        let Some((words, state, after)) = states
            .next()
            .filter(|(words, ..)| words.iter().all(|word| word.text != "." || !word.is_break()))
        else {
            return false;
        };
        if state.starts(lex::UNCOMMITTED) {
            return self.leave_uncommitted(words, after);
        }
        let job = if state.starts(lex::TO_ME) {
            reader.noun(words).or_else(|| reader.verbs(words))
        } else {
            None
        };
        let aims = job.or_else(|| reader.objects(Verb::Touch, words)).and_then(OrderTopic::whole);
        if aims.is_none() {
            self.note_uncompiled(Some(words));
        }
        self.deny(aims.and_then(|aims| reader.finish((aims, after))))
    }

    /// "leave a.ts unstaged" is about that file, and "leave your changes uncommitted" about any commit.
    fn leave_uncommitted(&mut self, object: &[Token<'a>], after: &[Token<'a>]) -> bool {
        let reader = self.reader();
        let files = reader.objects(Verb::Files(Access::Stage), object).and_then(OrderTopic::whole);
        let (aims, span) = match files {
            Some(aims) if !object.starts(lex::PRONOUNS) => (aims, Lifespan::Lasting),
            // In "commit the fix and leave the rest unstaged", there is to be a commit.
            _ if reader.earlier.has(lex::COMMIT_WORDS) => return false,
            _ if object.has(lex::ALL_WORK) => {
                (vec![Aim::action(Action::Commit)], Lifespan::Lasting)
            }
            _ => (vec![Aim::action(Action::Commit)], Lifespan::Turn),
        };
        reader.finish((aims, after)).is_some_and(|topic| self.add(Policy::Deny, topic, span))
    }

    /// "I'll push it myself", "I handle the commits, not you"
    pub(super) fn own_job(&mut self) -> bool {
        let (rest, reader) = (self.rest(), self.reader());
        let Some(job) = rest.after(lex::OWN_JOB_STARTS) else { return false };
        let clause = job.clause();
        let words = clause.split(|word| word.is("myself")).next().unwrap_or(clause);
        let excludes_agent = words.len() < clause.len()
            || rest.starts("only")
            || job.past_clause().past_mark(",").starts(lex::NOT_YOU);
        let topic = match words.after(lex::HANDLING) {
            Some(noun) => reader.noun(noun),
            None if words.first().is_some_and(|verb| verb.is_inflected()) => None,
            None => reader.verbs(words),
        };
        let aims = topic
            .and_then(|topic| topic.whole())
            // "I handle git myself" leaves `git status` free.
            .filter(|aims| {
                excludes_agent && !aims[0].is_files() && aims[0].target.words() != ["git"]
            });
        // "I'll" is about the work at hand; "I" is a habit.
        let span = if rest.starts(lex::I_WILL) && !job.starts(lex::HANDLING_FOR_GOOD) {
            Lifespan::Turn
        } else {
            Lifespan::Lasting
        };
        aims.and_then(|aims| reader.finish((aims, job.past_clause())))
            .is_some_and(|topic| self.add(Policy::Deny, topic, span))
    }
}
