//! "Use A, not B", and "use A" by itself.

use super::{Condition, Scanner};
use crate::check::{Policy, Target};
use crate::compile::Lifespan;
use crate::compile::lexicon as lex;
use crate::compile::nouns::pronouns::{self, Pronoun};
use crate::compile::nouns::{self, Aim, Verb, commands};
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Token, TokenKind};
use crate::compile::topic::OrderTopic;

/// The most words between "use" and "not".
const MAX_CHOICE_WORDS: usize = 8;

/// What a statement says to use.
pub(in crate::compile) struct Choice {
    pub aim: Aim,
    /// True if that rules out its rivals, though they are not named.
    pub is_exclusive: bool,
    /// The name of the frame that matched.
    pub frame: &'static str,
}

impl<'t, 'a> Scanner<'t, 'a> {
    /// "instead of npm, use pnpm"
    pub(super) fn rejection_first(&mut self) -> bool {
        let Some(words) =
            self.rest().after(lex::INSTEAD_OF).map(|words| words.past(lex::USING_OR_RUNNING))
        else {
            return false;
        };
        let Some(length) =
            words.iter().take(MAX_CHOICE_WORDS).position(|word| word.is(lex::STARTS_OF_CHOICE))
        else {
            return false;
        };
        let rejected = words[..length].split(Token::is_break).next().unwrap_or_default();
        let aims = self.reader().objects(Verb::Use, rejected).and_then(OrderTopic::whole);
        let topic = aims.and_then(|aims| self.reader().finish((aims, &[]))).map(|mut topic| {
            topic.ending.left = words.len() - length;
            topic
        });
        self.deny(topic)
    }

    /// "use pnpm, not npm", "lint with ruff rather than flake8", "it's podman here not docker"
    pub(super) fn contrast(&mut self) -> bool {
        let (rest, reader) = (self.rest(), self.reader());
        let lead = rest.after(lex::CHOOSING).or(rest.after(lex::WORKING_WITH));
        let words = lead.unwrap_or(rest.past(lex::BEFORE_VERBLESS_CHOICE));
        let contrast_at =
            |at: usize| Some((at, words[at..].past_mark(",-(;").after(lex::CONTRASTS)?));
        let reach = words
            .iter()
            .take(MAX_CHOICE_WORDS)
            .take_while(|word| word.kind != TokenKind::Stop && !word.is(lex::FINITE_VERBS))
            .count();
        let Some((length, rejected)) = (1..=reach).find_map(contrast_at) else { return false };
        let chosen = &words[..length];
        let command = (0..length).rev().find_map(|at| {
            let is_start = at == 0 || chosen[at - 1].is(lex::BY_MEANS_OF);
            if is_start { nouns::one(Verb::Use, &chosen[at..]) } else { None }
        });
        // "use npm in web/, not yarn" holds for one folder.
        let is_whole = |(aims, after): &(Vec<Aim>, &[Token<'a>])| {
            reader
                .finish((aims.clone(), after.past(lex::REPLACING_CHOICE).past(lex::PROJECT_NOUNS)))
                .is_some()
        };
        // With no verb, "it's git, not npm" may only say where a fault lies.
        let is_alike = |old: &Token<'_>| {
            let is_variant = |new: &Token<'_>| {
                new.text.contains(old.text)
                    || (new.kind == TokenKind::Code && old.kind == TokenKind::Code)
            };
            chosen.iter().any(|new| {
                is_variant(new) || lex::RIVALS.iter().any(|family| new.is(family) && old.is(family))
            })
        };
        let is_plain = command.as_ref().map_or(chosen.len() <= 4, is_whole);
        if !is_plain
            || (lead.is_none() && !(chosen.len() <= 3 && rejected.first().is_some_and(is_alike)))
        {
            return false;
        }
        // "use https instead of ssh"
        if command.is_none()
            && rejected.first().is_some_and(|name| name.is(lex::TECHNOLOGIES))
            && rejected[1..].clause().is_empty()
        {
            return false;
        }
        let chosen_aim = command.map(|(mut aims, _)| aims.remove(0));
        let rejected = rejected.past(lex::BEFORE_REJECTED);
        // "use fd, not find" is about a program, and "use map, not find" is not.
        let is_program = chosen_aim.is_some()
            && !rejected.starts(lex::ENGLISH_AFTER_NOT)
            && rejected.first().is_some_and(|first| {
                Token::word(first.text.split(' ').next().unwrap_or_default())
                    .is(lex::AMBIGUOUS_PROGRAMS)
            });
        let sibling = || reader.finish(commands::sibling(chosen_aim.as_ref()?, rejected)?);
        let Some(topic) = reader
            .objects(if is_program { Verb::Run } else { Verb::Use }, rejected)
            .or_else(sibling)
        else {
            return false;
        };

        let is_for_turn = chosen.has(lex::FOR_THIS_TURN) || topic.ending.is_for_turn;
        let span = if is_for_turn { Lifespan::Turn } else { Lifespan::Lasting };
        let unknown =
            || commands::at(&chosen[length - 1..], true).map(|(mut aims, _)| aims.remove(0));
        if let Some(aim) = chosen_aim.or_else(unknown) {
            self.choose(aim, span, rest.before(rejected).has(lex::EXCLUSIVELY));
        }
        self.add(Policy::Deny, topic, span)
    }

    /// "use pnpm", "pnpm only", "always run pytest through uv"
    pub(super) fn plain_choice(&mut self) -> bool {
        let (rest, reader) = (self.rest(), self.reader());
        let is_terse =
            rest.first().is_some_and(|first| first.is(lex::PROGRAMS)) && rest[1..].starts("only");
        let object = match rest.after(lex::CHOOSING) {
            Some(object) => object,
            None if is_terse => rest,
            None => return false,
        };
        let lead = rest.before(object);
        let is_habit = lead.has(lex::HABIT_CUES);
        let is_link = |word: &Token<'_>| word.is(lex::BY_MEANS_OF);
        let means =
            if lead.has("run") { object.clause().iter().take(4).position(is_link) } else { None };
        let named = means.map_or(object, |at| &object[at + 1..]);
        let Some((aims, after)) = nouns::one(Verb::Use, named) else { return false };
        let Some(mut topic) = reader.finish((aims, after.past(lex::REPLACING_CHOICE))) else {
            return false;
        };
        // Running something once is a request.
        if lead.has(lex::RUN_OR_CALL)
            && !is_habit
            && !after.starts("instead")
            && !self.compiled.has_bans()
        {
            return false;
        }
        let span = if topic.ending.is_for_turn || self.sentence.is_for_turn {
            Lifespan::Turn
        } else {
            Lifespan::Lasting
        };
        let has_purpose = after.past(lex::REPLACING_CHOICE).starts(lex::TO_OR_FOR)
            && !is_habit
            && !after.starts(lex::FOR_EVERYTHING);
        let mut bare = None;
        if is_habit && let Some(at) = means {
            bare = reader.objects(Verb::Use, &object[..at]).and_then(OrderTopic::whole);
        }
        // "you keep calling npx. use pnpm exec instead"
        let is_replacement =
            lead.has("use") && after.starts(lex::INSTEAD) && !self.compiled.has_bans();
        let is_other_program =
            |aims: &Vec<Aim>| match (aims[0].target.words(), topic.aims[0].target.words()) {
                ([old], [new, ..]) => old != new,
                _ => false,
            };
        if bare.is_none() && is_replacement {
            bare = pronouns::antecedent(Verb::Use, Pronoun::Typed, reader.earlier)
                .filter(is_other_program);
        }
        self.choose(
            topic.aims[0].clone(),
            if has_purpose { Lifespan::Turn } else { span },
            !lead.has(lex::RUN_OR_CALL),
        );
        topic.aims = bare.unwrap_or_default();
        self.add(Policy::Deny, topic, span)
    }

    fn choose(&mut self, aim: Aim, span: Lifespan, is_exclusive: bool) {
        if matches!(aim.target, Target::Command(_) | Target::Argument(_) | Target::Tool(_)) {
            let is_exclusive = is_exclusive
                && span == Lifespan::Lasting
                && self.sentence.condition == Condition::None;
            self.record(Policy::Permit, aim.clone(), span);
            self.choices.push(Choice { aim, is_exclusive, frame: self.frame });
        }
    }
}
