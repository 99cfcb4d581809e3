//! "You can … now", "… is fine again" and "forget the rule about …".

use super::{Miss, Scanner};
use crate::check::{Policy, Target};
use crate::compile::Lifespan;
use crate::compile::inflection::is_same_word;
use crate::compile::lexicon as lex;
use crate::compile::nouns::{Aim, Verb};
use crate::compile::phrases::Phrases;
use crate::compile::tokens::Token;
use crate::compile::topic::OrderTopic;

impl<'t, 'a> Scanner<'t, 'a> {
    /// "no need to ask before pushing", "forget the npm rule"
    pub(super) fn retraction(&mut self) -> bool {
        let (rest, reader) = (self.rest(), self.reader());
        let waived = || reader.anything(rest.after(lex::WAIVERS)?.past("you"));
        let retracted = || {
            let aims = reader
                .anything(retracted_topic(rest)?.past(lex::BEFORE_RETRACTED_TOPIC))?
                .whole()?;
            reader.finish((aims, rest.past_clause()))
        };
        waived()
            .or_else(retracted)
            .is_some_and(|topic| self.add(Policy::Trust, topic, Lifespan::Lasting))
    }

    /// "you can edit infra/ now", "commit freely"
    pub(super) fn permission(&mut self) -> bool {
        let (rest, reader) = (self.rest(), self.reader());
        let verb = match rest.after(lex::PERMISSIONS) {
            Some(verb) => verb,
            None if rest.clause().has(lex::AS_YOU_LIKE) => rest,
            None => return false,
        };
        if verb.starts(lex::NOT_PERMITTING) {
            return false;
        }
        let to_its_end = |aims: Vec<Aim>| reader.finish((aims, verb.past_clause()));
        let freely = verb.clause().iter().position(|word| word.is(lex::STARTS_OF_FREELY));
        if let Some(length) = freely
            && verb.clause().has(lex::FREELY)
            && let Some(permitted) = reader.verbs(&verb[..length])
            && let Some(topic) = to_its_end(permitted.aims)
        {
            return self.add(Policy::Trust, topic, Lifespan::Lasting);
        }
        let is_anywhere = verb
            .after(lex::ANYWHERE)
            .is_some_and(|after| !after.starts(lex::WITHIN) || verb.clause().has("outside"));
        let topic =
            if is_anywhere { to_its_end(vec![Aim::everything()]) } else { reader.verbs(verb) };
        if let Some(topic) = topic {
            let policy =
                if self.tokens.has(lex::FROM_NOW_ON) { Policy::Trust } else { Policy::Permit };
            let is_once =
                rest.before(verb).has(lex::PERMITS_ONCE) && !self.tokens.has(lex::NOW_OR_AGAIN);
            return self.add(
                policy,
                topic,
                if is_once { Lifespan::Turn } else { Lifespan::Lasting },
            );
        }
        // With a condition or a purpose, it is only known to hold now.
        self.permit_what_is_asked(verb);
        false
    }

    /// "npm is fine now"
    pub(super) fn permitted_subject(&mut self) -> bool {
        let Some(state) = self.state() else { return false };
        let Some(after) = state.after(lex::ALLOWED) else { return false };
        let named = after.after("to").and_then(|verb| Verb::at(verb).next());
        // What is no longer off limits may be read too.
        let is_open = state.before(after).has(lex::OPEN_TO_READ);
        let verb = if named.is_none() && is_open { Some((Verb::Access, after)) } else { named };
        let aims = self.subject(|reader, words| {
            let mut topic = verb.and_then(|(verb, _)| reader.objects(verb, words));
            if topic.is_none() && named.is_none() {
                topic = reader.anything(words);
            }
            topic.and_then(OrderTopic::whole).filter(|aims| aims.iter().all(Aim::is_definite))
        });
        let Some(aims) = aims else {
            self.drop_actions_with_unknown_exception();
            return false;
        };
        let is_exception = self.compiled.has_bans();
        // "the tests are fine now" reports, where "npm is fine now" and "pushing is fine now"
        // permit.
        let is_activity =
            matches!(aims[0].target, Target::Command(_) | Target::Argument(_) | Target::Tool(_))
                || (matches!(aims[0].target, Target::Action(_))
                    && !self.clause_so_far().starts("the"))
                || self.clause_so_far().first().is_some_and(Token::is_gerund);
        let is_permission = verb.is_some()
            || is_exception
            || self.tokens.has(lex::IS_PERMISSION)
            || (is_activity && self.tokens.has(lex::CHANGE_OF_MIND));
        let topic =
            self.reader().finish((aims, verb.map_or(after, |(_, after)| after).past("after all")));
        is_permission
            && topic.is_some_and(|topic| self.add(Policy::Permit, topic, Lifespan::Lasting))
    }

    /// "no new dependencies, dev dependencies are fine": no check can tell the two apart.
    fn drop_actions_with_unknown_exception(&mut self) {
        let subject = self.clause_so_far();
        let earlier = &self.tokens[..self.at - subject.len()];
        let is_repeated = |word: &Token<'_>| {
            word.word.len() > 3 && earlier.iter().any(|other| is_same_word(&other.word, &word.word))
        };
        if (subject.has(lex::ACTION_EXCEPTION_NOUNS) || subject.iter().any(is_repeated))
            && !subject.has(lex::ORDINARY)
        {
            self.compiled.orders.retain(|order| {
                !matches!(order.check.target, Target::Action(_)) || !order.check.naming.is_empty()
            });
            self.compiled.note_miss(Miss::Topic { frame: self.frame, start: self.order_start });
        }
    }
}

/// The "npm" of "forget what I said about npm", "drop the npm rule" and "the npm ban is lifted".
pub fn retracted_topic<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let clause = tokens.clause();
    let ended = || {
        (1..clause.len())
            .find(|&at| clause[at..].starts(lex::NO_LONGER_HOLDS))
            .map(|at| &clause[..at])
    };
    let rule = clause.after(lex::RETRACTIONS).or_else(ended)?;
    // "remove the eslint rule" is a task.
    let is_about_code = rule.has(lex::RULES_IN_CODE)
        || (clause.starts(lex::REMOVING_FROM_CODE) && rule.has(lex::FROM_OR_IN));
    let before_noun = || {
        let words = rule.past(lex::BEFORE_RULE_NAME);
        Some(&words[..words.iter().position(|word| word.is(lex::RULE_NOUNS))?])
    };
    let about = clause.after(lex::NEVER_MIND_ABOUT);
    rule.after(lex::RULE_ABOUT)
        .or(about)
        .or_else(before_noun)
        .filter(|topic| !topic.is_empty() && !is_about_code)
}
