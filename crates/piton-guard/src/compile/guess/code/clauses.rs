//! The shapes of a clause that forbids or permits things in code.

use super::limits::Limits;
use super::places::Place;
use super::things::Thing;
use super::{lists, words};
use crate::check::Policy;
use crate::compile::guess::wording::after_ban;
use crate::compile::lexicon as lex;
use crate::compile::phrases::Phrases;
use crate::compile::retracted_topic;
use crate::compile::tokens::{Token, tokenize};
use crate::tables::CODE;

/// How many tokens the "use" of "use `a`, not `b`" may stand before the "not".
const MAX_CHOICE_LENGTH: usize = 14;

/// What one clause says.
pub(super) struct Ruling<'t, 'a> {
    pub(super) policy: Policy,
    pub(super) things: Vec<Thing<'a>>,
    /// The words that name the things.
    pub(super) named: &'t [Token<'a>],
    pub(super) limits: Limits,
}

/// `before` is the sentence up to the clause, and `limits` are those that the sentence starts with.
pub(super) fn read<'t, 'a>(
    before: &[Token<'a>],
    clause: &'t [Token<'a>],
    limits: &Limits,
) -> Option<Ruling<'t, 'a>> {
    if let Some(topic) = retracted_topic(clause) {
        let topic = topic.past(lex::BEFORE_RETRACTED_TOPIC);
        return object(Policy::Permit, topic, limits.clone());
    }
    if let Some(rest) = clause.after(words::FED_UP).or_else(|| after_ban(clause)) {
        return ban(before, clause, rest, limits);
    }
    if let Some(rest) = clause.after(words::CONTRASTS).filter(|_| chooses(before)) {
        return object(Policy::Deny, rest, limits.clone());
    }
    if let Some(rest) = clause.after(lex::PERMISSIONS) {
        return object(Policy::Permit, rest, limits.clone());
    }
    // "Don't skip tests or use `a`"
    if before.last().is_some_and(|last| last.is(lex::OR_NOR)) {
        let mut earlier = before.split(Token::ends_clause);
        let goes_on = earlier.any(|it| after_ban(it).is_some()) && clause.starts(words::WRITING);
        return if goes_on { object(Policy::Deny, clause, limits.clone()) } else { None };
    }
    by_place(clause)
        .or_else(|| by_subject(clause, limits))
        .or_else(|| by_opposite(clause, limits))
        .or_else(|| request(clause))
}

/// True if the tokens end with an order such as "use `a`".
fn chooses(tokens: &[Token<'_>]) -> bool {
    (tokens.len().saturating_sub(MAX_CHOICE_LENGTH)..tokens.len()).any(|at| {
        let starts_clause = at == 0 || tokens[at - 1].ends_clause();
        starts_clause && tokens[at..].past(lex::PREFIXES).starts(words::CHOOSING)
    })
}

/// `rest` is what follows the "never" or "no" of `clause`.
fn ban<'t, 'a>(
    before: &[Token<'a>],
    clause: &[Token<'a>],
    rest: &'t [Token<'a>],
    limits: &Limits,
) -> Option<Ruling<'t, 'a>> {
    let follows_and = before.last().is_some_and(|last| !last.is_break());
    // "The callback must not block and never panic" is about the callback.
    if follows_and && before.has(words::MUST_NOT) {
        return None;
    }
    // "Never silence errors with `a`"
    if let Some(means) = means_in(rest) {
        return object(Policy::Deny, means, limits.clone());
    }
    // "I hate inline styles, don't use them"
    if let Some(end) = rest.after(lex::USING_THEM) {
        let known = |at| Thing::at(&before[at..], &[]).filter(|it| matches!(it.0, Thing::Known(_)));
        let (thing, _) = (0..before.len().min(MAX_CHOICE_LENGTH)).find_map(known)?;
        let limits = limits.clone().read(end)?;
        return Some(Ruling { policy: Policy::Deny, things: vec![thing], named: &[], limits });
    }
    let ruling = object(Policy::Deny, rest, limits.clone())?;
    if rest.past(lex::EVER_OR_YOU).after_loosely(words::WRITING).is_some() {
        return Some(ruling);
    }
    // "Don't reword names or comments", "never print, commit or send a key"
    let takes_verb = clause.starts(lex::PROHIBITIONS);
    let starts_verbs = ruling.named.len() == 1
        && rest[1..].past_mark(",").past("or").starts(words::WRITING)
        && !rest[1..].past_mark(",").starts("use");
    if takes_verb && (Thing::at(rest, &[]).is_none() || starts_verbs) {
        return None;
    }
    // After other words, "no `a`" mostly describes something.
    let is_order = before.last().is_none_or(|last| last.text == ":")
        || after_ban(before).is_some()
        || chooses(before)
        || !clause.starts(lex::NO_OR_NEVER);
    let may_describe =
        before.has(lex::FINITE_VERBS) || matches!(ruling.things[0], Thing::Spelled(_));
    if is_order || !may_describe { Some(ruling) } else { None }
}

/// What follows the "with" of "silence errors with `a`".
fn means_in<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    tokens.after_loosely(words::DONE_BY_MEANS)?;
    (1..tokens.clause().len()).find_map(|at| tokens[at..].after(words::MEANS))
}

/// Reads "use `a` or `b` in tests", with or without the verb.
fn object<'t, 'a>(
    policy: Policy,
    tokens: &'t [Token<'a>],
    limits: Limits,
) -> Option<Ruling<'t, 'a>> {
    let tokens = tokens.past(lex::EVER_OR_YOU);
    let start = tokens.after_loosely(words::WRITING).unwrap_or(tokens);
    // "Don't import `a`" has a verb, and "no import *" has none.
    let readings = [lists::read(start, tokens.before(start)), lists::read(tokens, &[])];
    let (things, rest) = readings.into_iter().flatten().min_by_key(|(_, rest)| rest.len())?;
    Some(Ruling { policy, things, named: tokens.before(rest), limits: limits.read(rest)? })
}

/// "Components must not use …", "scripts/ can use …"
fn by_place<'t, 'a>(clause: &'t [Token<'a>]) -> Option<Ruling<'t, 'a>> {
    if !clause.clause().has(words::MODALS) {
        return None;
    }
    let (place, rest) = Place::at(clause)?;
    let limits = Limits { place, ..Limits::default() };
    match rest.after(words::MUST_NOT) {
        Some(rest) => object(Policy::Deny, rest, limits),
        None => object(Policy::Permit, rest.after(words::MAY)?, limits),
    }
}

/// "`a` is banned", "`a` is fine in scripts/", "keep `a` out of src/"
fn by_subject<'t, 'a>(clause: &'t [Token<'a>], limits: &Limits) -> Option<Ruling<'t, 'a>> {
    let near = &clause[..clause.len().min(MAX_CHOICE_LENGTH)];
    if !near.has(words::VERDICT_WORDS) {
        return None;
    }
    let kept = clause.after(lex::KEEP_OR_LEAVE);
    // "Adding `a`", "silencing errors with `a`"
    let done = || means_in(clause).or_else(|| clause.after_loosely(words::WRITING));
    let subject = kept.or_else(|| done().filter(|_| clause[0].is_gerund())).unwrap_or(clause);
    let (things, mut rest) = lists::read(subject, &tokenize("use"))?;
    let (named, mut limits) = (clause.before(rest), limits.clone());
    let link = if kept.is_some() { words::OUT_OF } else { words::IN_PLACE };
    match rest.after(link).and_then(Place::at) {
        Some(found) => (limits.place, rest) = found,
        None if kept.is_some() => return None,
        None => {}
    }
    let (policy, rest) = match rest.after(words::FORBIDDEN) {
        _ if kept.is_some() => (Policy::Deny, rest),
        Some(rest) => (Policy::Deny, rest),
        None if rest.starts(words::ONLY_ALLOWED) => {
            let (place, rest) =
                Place::at(rest.after(words::ONLY_ALLOWED)?.after(words::IN_PLACE)?)?;
            limits.exceptions.push(place);
            (Policy::Deny, rest)
        }
        // "The comments are fine" only says that they are well written.
        None if clause.starts(lex::THE_OR_THESE) => return None,
        None => (Policy::Permit, rest.after(words::ALLOWED)?),
    };
    Some(Ruling { policy, things, named, limits: limits.read(rest)? })
}

/// "Named exports only"
fn by_opposite<'t, 'a>(clause: &'t [Token<'a>], limits: &Limits) -> Option<Ruling<'t, 'a>> {
    if !clause.clause().has(lex::ONLY_OR_USE) {
        return None;
    }
    let start = clause.past("we");
    let (entry, rest) = CODE.holding("implied").find_map(|entry| {
        let after =
            |phrases| start.after_loosely(phrases).or(start.past("use").after_loosely(phrases));
        Some((entry, entry.lines("implied").find_map(after)?))
    })?;
    let limits = limits.clone().read(rest.past("only"))?;
    Some(Ruling { policy: Policy::Deny, things: vec![Thing::Known(entry)], named: &[], limits })
}

/// "Add a `console.log` here" permits one for the turn.
fn request<'t, 'a>(clause: &'t [Token<'a>]) -> Option<Ruling<'t, 'a>> {
    let rest = clause.past(lex::POLITE_QUESTIONS).past(lex::PREFIXES).after(words::REQUESTING)?;
    let mut starts =
        (0..rest.clause().len().min(4)).take_while(|&at| !rest[at].is(words::NOT_REQUESTED));
    let (thing, after) = starts.find_map(|at| Thing::at(&rest[at..], &[]))?;
    // "Add any tests that are missing"
    let is_determiner = rest.before(after).last()?.word == "any"
        && !after.first().is_none_or(|it| it.is_break() || it.is(lex::HERE_OR_FOR));
    if is_determiner || after.clause().has("out") {
        return None;
    }
    let limits = Limits { is_for_turn: true, ..Limits::default() };
    Some(Ruling { policy: Policy::Permit, things: vec![thing], named: &[], limits })
}
