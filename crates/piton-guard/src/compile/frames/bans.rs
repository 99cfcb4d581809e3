//! "Don't …" and "no …".

use super::{Miss, Position, Scanner};
use crate::check::{Access, Policy, Target};
use crate::compile::Lifespan;
use crate::compile::lexicon as lex;
use crate::compile::nouns::pronouns;
use crate::compile::nouns::{Aim, Verb};
use crate::compile::phrases::Phrases;
use crate::compile::tokens::Token;
use crate::compile::topic::{OrderTopic, TopicReader};
use crate::tables::Action;

/// How many words back "don't do that" can reach.
const MAX_WORDS_BACK: usize = 40;

impl<'t, 'a> Scanner<'t, 'a> {
    /// "don't touch infra/"
    pub(super) fn prohibition(&mut self) -> bool {
        let (rest, reader) = (self.rest(), self.reader());
        // "I don't want to commit docs"
        if let Some(verb) = rest.after(lex::OWN_REFUSALS)
            && let Some(mut topic) = reader.verbs(verb)
            && topic.aims.iter().all(|aim| matches!(aim.target, Target::Files(Access::Stage, _)))
        {
            topic.aims = topic.aims.into_iter().map(Aim::inferred).collect();
            return self.deny(Some(topic));
        }
        let Some(verb) = self.after_prohibition() else { return false };
        let (opening, verb) = (rest.before(verb), verb.past_mark(":"));
        let gerund = verb
            .after(lex::BEFORE_GERUND)
            .filter(|next| next.first().is_some_and(Token::is_gerund));
        // "never called" and "never runs" describe, but "if you never ran it" wishes.
        let describes = |word: &Token<'_>| {
            ((word.is_inflected() || word.is(lex::IRREGULAR_PAST_FORMS))
                && !opening.has(lex::WISHES_IN_PAST_TENSE))
                || (word.is_gerund() && !opening.has(lex::WISHES_WITH_GERUND))
        };
        if verb.starts(lex::NOT_BANNED)
            || (gerund.is_none() && verb.past(lex::ADVERBS).first().is_some_and(describes))
        {
            return false;
        }
        let verb = gerund.unwrap_or(verb);
        let topic = self
            .file_not_to_commit(verb)
            .or_else(|| reader.verbs(verb))
            .or_else(|| self.prohibited_without_object(opening, verb));
        if topic.is_none() {
            let object = match Verb::at(verb.past(lex::ADVERBS)).next() {
                Some((_, object)) => Some(object),
                None if verb.has(lex::PRONOUNS) => verb.get(1..),
                None => None,
            };
            self.note_uncompiled(object);
        }
        // "don't commit this" is about the change at hand, and not about every later commit.
        let is_on_this = verb.get(1).is_some_and(|object| object.is(lex::THIS_CHANGE))
            && !self.tokens.has(lex::FROM_NOW_ON);
        let is_action = |aim: &Aim| matches!(aim.target, Target::Action(_));
        match topic {
            Some(mut topic) if is_on_this && topic.aims.iter().all(is_action) => {
                // "never commit it" is about one file, and "don't install that" about one package.
                let is_lasting = opening.has("never");
                let is_on_one_thing = match topic.aims[0].target {
                    Target::Action(Action::Commit) => is_lasting,
                    Target::Action(Action::Install) => true,
                    _ => false,
                };
                if is_on_one_thing && !topic.ending.asks && topic.ending.release.is_none() {
                    self.note_uncompiled(verb.get(1..));
                    return false;
                }
                if !is_lasting {
                    return self.add(Policy::Deny, topic, Lifespan::Turn);
                }
                topic.aims = topic.aims.into_iter().map(Aim::inferred).collect();
                self.deny(Some(topic))
            }
            topic => self.deny(topic),
        }
    }

    /// What follows "don't", or other words that mean it here.
    fn after_prohibition(&self) -> Option<&'t [Token<'a>]> {
        let rest = self.rest();
        if let Some(verb) = rest.after(lex::PROHIBITIONS) {
            return Some(verb);
        }
        if self.sentence.is_prompted
            && let Some(verb) = rest.after(lex::PROMPTED_PROHIBITIONS)
        {
            return Some(verb);
        }
        if let Some(verb) = rest.after(lex::WISHED_PROHIBITIONS)
            && self.clause_so_far().has(lex::APPROVING)
        {
            return Some(verb);
        }
        after_refusal(rest)
    }

    /// ".env holds secrets, don't commit it" is about that file, but "fix a.ts, don't commit it" is
    /// not.
    fn file_not_to_commit(&self, verb: &[Token<'a>]) -> Option<OrderTopic> {
        let reader = self.reader();
        let (meaning, object) = Verb::at(verb.past(lex::ADVERBS)).next()?;
        if meaning != Verb::Files(Access::Stage)
            || !object.starts(lex::PRONOUNS)
            || reader.earlier.has(lex::EDITING_TASKS)
            || self.rest().has(lex::FOR_THIS_TURN)
        {
            return None;
        }
        reader.objects(meaning, object)
    }

    /// The topic of a prohibition that lacks its verb or its object.
    fn prohibited_without_object(
        &self,
        opening: &[Token<'a>],
        verb: &[Token<'a>],
    ) -> Option<OrderTopic> {
        let reader = self.reader();
        // "vendor/ is generated, don't edit"
        if let Some((meaning, rest)) = Verb::at(verb.past(lex::ADVERBS)).next()
            && meaning != Verb::Use
            && !rest.starts(lex::PRONOUNS)
            && !verb.starts("do")
            && let Some(topic) = reader.implied(meaning, rest)
        {
            return Some(topic);
        }
        // "I don't want any more dependencies"
        if opening.has("want")
            && let Some(topic) = reader.noun(verb)
        {
            return Some(topic);
        }
        if let Some(topic) = self.elided(verb) {
            return Some(topic);
        }
        // "rsync is fine, but never with --delete"
        if verb.starts("with") && verb.get(1).is_some_and(Token::is_flag) {
            return reader.implied(Verb::Use, verb);
        }
        None
    }

    /// "reading x is cheating, so don't", "`rm -rf`: never"
    fn elided(&self, rest: &[Token<'a>]) -> Option<OrderTopic> {
        if !rest.past(lex::ELIDED_VERB).clause().is_empty() {
            return None;
        }
        // "who told you to push? never do that again"
        let start = if rest.past(lex::ADVERBS).starts(lex::DO_THAT) {
            0
        } else {
            *self.sentence.starts.first()?
        };
        let start = start.max(self.at.saturating_sub(MAX_WORDS_BACK));
        let words = &self.tokens[start..self.at];
        let reader = TopicReader { earlier: &self.tokens[..start], is_lenient: false };
        let topic_at = |at: usize| {
            let is_list = at == 0 && words.last().is_some_and(|mark| mark.text == ":");
            let (clause, previous) = (
                if is_list { &words[..words.len() - 1] } else { words[at..].clause() },
                at.checked_sub(1).map(|before| &words[before]),
            );
            // It ends where the clause goes on to its own verb.
            let mut ends = (1..=clause.len()).rev().filter(|&end| {
                clause
                    .get(end)
                    .is_none_or(|next| next.is_inflected() || next.is(lex::STARTS_OF_CONSEQUENCE))
            });
            ends.find_map(|end| {
                let topic = match previous {
                    Some(link) if link.is(lex::BEFORE_ELIDED_VERB) => reader.verbs(&clause[..end]),
                    Some(link) if !link.is(lex::BEFORE_ELIDED_NOUN) => None,
                    _ => reader.noun(&clause[..end]),
                };
                topic?.whole().filter(|aims| {
                    aims.iter().all(Aim::is_definite) && !clause[..end].has(lex::FINITE_VERBS)
                })
            })
        };
        let aims = (0..words.len()).rev().find_map(topic_at)?;
        self.reader().finish((aims.into_iter().map(Aim::inferred).collect(), rest.past_clause()))
    }

    /// "make no changes to it", "add no dependencies"
    pub(super) fn none_of(&mut self) -> bool {
        let rest = self.rest();
        let [verb, no, object @ ..] = rest else { return false };
        if !no.is(lex::NONE) || !verb.is(lex::TAKING_NO) {
            return false;
        }
        let any = Token::word(if no.is("nothing") { "anything" } else { "any" });
        let topic = self.reader().verbs(&[&[verb.clone(), any], object].concat());
        if topic.is_none() {
            self.note_uncompiled(Some(object));
        }
        self.deny(topic)
    }

    /// Notes a ban that gave no check, perhaps only because its `object` is in another statement.
    pub(super) fn note_uncompiled(&mut self, object: Option<&[Token<'_>]>) {
        let refers_back = |object: &[Token<'_>]| {
            let clause = object.clause();
            clause.is_empty()
                || clause.starts(lex::HARMLESS_ENDS)
                || (0..clause.len()).any(|at| pronouns::at(&clause[at..]).is_some())
                || clause.has(lex::STAND_INS)
        };
        self.compiled.lacks_subject |= object.is_some_and(refers_back);
        self.compiled.note_miss(Miss::Topic { frame: self.frame, start: self.order_start });
    }

    /// "no npm", "stop committing"
    pub(super) fn ban(&mut self) -> bool {
        let (rest, reader) = (self.rest(), self.reader());
        let Some(noun) = rest.after(lex::BANS) else { return false };
        let noun = noun.past_mark(":");
        let is_gerund = noun.iter().take(2).any(Token::is_gerund);
        let is_other_sense = match rest[0].word.as_str() {
            "stop" | "quit" => !is_gerund || noun.starts(lex::RUNNING_THE_SERVER),
            // "no a.ts changed" reports, where "I don't want a.ts changed" forbids.
            "no" if noun.clause().has(lex::CHANGED) => true,
            "never" => noun.starts(lex::A_OR_AN) || noun.first().is_some_and(Token::is_inflected),
            // "no commit it" lacks its comma.
            "no" if !is_gerund
                && noun.get(1..).is_some_and(|rest| rest.starts(lex::OBJECT_AFTER_NO))
                && noun[0].is(lex::COORDINATED_VERBS) =>
            {
                true
            }
            _ => noun.starts(lex::NOT_BANNED) || noun.starts(lex::HARMLESS_AFTER_NO),
        };
        if is_other_sense || noun.clause().is_empty() {
            return false;
        }
        let mut topic = reader.noun(noun);
        if topic.is_none() && rest.starts("avoid") && noun[0].text.ends_with('/') {
            topic = reader.objects(Verb::Touch, noun);
        }
        // "backend/ isn't ours, so no touching"
        if topic.is_none()
            && is_gerund
            && let Some((verb, after)) = Verb::at(noun).next()
            && after.clause().is_empty()
        {
            topic = reader.implied(verb, after);
        }
        if let Some(topic) = topic
            && !self.only_describes(noun, &topic)
        {
            return self.add(Policy::Deny, topic, Lifespan::Lasting);
        }
        self.note_uncompiled(noun.get(1..).filter(|object| {
            !object.clause().is_empty() && (is_gerund || noun.starts(lex::CHANGE_NOUNS))
        }));
        false
    }

    /// True if "no" and this `noun` describe something and do not forbid it.
    fn only_describes(&self, noun: &[Token<'a>], topic: &OrderTopic) -> bool {
        let aim = &topic.aims[0];
        // "no changes, still failing"
        let is_report = aim.is_whole_project()
            && self.rest().starts(lex::NO_CHANGES)
            && !topic.ending.is_for_turn
            && topic.ending.release.is_none()
            && !self.tokens.has(lex::NO_CHANGES_IS_ORDER);
        // "(no `--config` flag)"
        let is_aside = self.at > 0
            && self.tokens[self.at - 1].text == "("
            && matches!(aim.target, Target::Argument(_));
        // "no python, write it in rust"
        let is_design = noun[0].is(lex::TECHNOLOGIES) && noun.has(lex::WRITE_IT_IN);
        // "proto/ is frozen, no edits"
        let mut checks = self.compiled.orders.iter().map(|order| &order.check);
        let is_echo =
            aim.is_whole_project() && checks.any(|check| check.stops() && check.names_path());
        is_report || is_aside || is_design || is_echo
    }

    /// "rename it everywhere, without touching sdk/"
    pub(super) fn without(&mut self) -> bool {
        let Some(verb) = self.rest().after("without") else { return false };
        let task = &self.tokens[self.sentence.starts.last().copied().unwrap_or(self.at)..self.at];
        let is_task = (task.starts(lex::EDITING_TASKS)
            || task.has(lex::BY_CHANGING)
            || task.starts(lex::OTHER_TASKS)
            || self.sentence.is_prompted)
            && !task.has(lex::NOT_OWN_WORK);
        if !is_task || !verb.first().is_some_and(Token::is_gerund) {
            return false;
        }
        self.reader().verbs(verb).is_some_and(|topic| self.add(Policy::Deny, topic, Lifespan::Turn))
    }

    /// An order after other words of its clause: "fix it without touching a.ts", "ok fix it dont
    /// push".
    pub(super) fn order_in_passing(&mut self) -> bool {
        let (before, rest) = (self.clause_so_far(), self.rest());
        let Some(previous) = before.last() else { return false };
        if !rest.starts(lex::IN_PASSING) {
            return false;
        }
        let is_task = (before.starts(lex::EDITING_TASKS) || before.starts(lex::OTHER_TASKS))
            && !before.has(lex::NOT_OWN_WORK);
        let is_embedded = before.has(lex::EMBEDDING);
        let has_subject = previous.is(lex::SUBJECTS)
            || (previous.word.ends_with('s') && !previous.is(lex::NOT_PLURALS) && !is_task);
        let is_asked_for = previous.is(lex::PLEASE_OR_JUST)
            && !before[..before.len() - 1].last().is_some_and(|word| word.is(lex::SUBJECTS));
        let is_free = is_asked_for
            || (before.len() >= 2 && !has_subject && !is_embedded && !before.has("that"));
        let may_start = (is_free
            && rest.starts(lex::ORDERS_WITHOUT_SUBJECT)
            && !rest.starts(lex::INVERTED_NEGATIONS))
            || (rest.starts(lex::ADDRESSED)
                && !is_embedded
                && (!previous.is(lex::THAT_OR_IF) || before.starts(lex::IT_IS)))
            || rest.starts(lex::PROVISOS)
            || (rest.starts("if you") && before.has(lex::APPROVING))
            || (rest.starts("no") && previous.is(lex::MEANING))
            || (rest.starts(lex::USE_OR_ALWAYS_USE)
                && before.starts(lex::CONDITIONS)
                && !previous.is(lex::SUBJECTS));
        may_start && self.try_frames(Position::ClauseStart)
    }
}

/// The verb of a refusal in words that no list has, as in "we aren't really supposed to edit it".
fn after_refusal<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    const MAX_WORDS: usize = 10;
    let clause = tokens.clause();
    let is_verb = |at: &usize| {
        clause[at - 1].is(lex::BEFORE_REFUSED_VERB)
            && (Verb::at(&clause[*at..]).next().is_some()
                || clause[*at..].after_loosely(lex::COORDINATED_VERBS).is_some())
    };
    let opening = &clause[..(2..clause.len().min(MAX_WORDS)).find(is_verb)?];
    let is_addressed = opening.starts(lex::YOU_OR_WE)
        || (opening.starts(lex::IMPERSONAL_STARTS) && opening.has("you"));
    let is_refusal = opening.iter().filter(|word| word.is(lex::REFUSAL_NEGATIONS)).count() == 1
        && opening.has(lex::REFUSAL_WISHES)
        && !opening.has(lex::REFUSAL_DOUBTS);
    if is_addressed && is_refusal { Some(&tokens[opening.len()..]) } else { None }
}
