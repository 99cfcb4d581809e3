//! Spots the commands, actions, tools and files that a ban lists or gives as examples.

use super::clauses::Ban;
use super::{deny, doubts, hints, narrow_bare_runner, own, values};
use crate::check::{Check, Target};
use crate::compile::guess::spot::topic_at;
use crate::compile::lexicon as lex;
use crate::compile::nouns::{Aim, Verb};
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Token, TokenKind};
use crate::tables::Action;

/// Something that a ban names.
pub(super) struct Spotted {
    pub aim: Aim,
    /// True if words follow that narrow it in a way that no call shows.
    pub is_narrowed: bool,
}

pub(super) fn banned(ban: &Ban<'_, '_>) -> Vec<Check> {
    let mut spotted = listed(ban);
    spotted.extend(examples(ban, &spotted));
    spotted.retain(|it| doubts::is_real(&it.aim, ban));
    for it in &mut spotted {
        narrow_bare_runner(&mut it.aim.target, &ban.words);
    }
    spotted.retain(|it| !(it.is_narrowed || ban.has_condition) || doubts::is_rare(&it.aim));
    let check_of = |Spotted { aim, .. }| {
        let mut check = Check { naming: aim.naming, except: aim.except, ..deny(aim.target) };
        values::narrow(&mut check, ban);
        check
    };
    spotted.into_iter().map(check_of).collect()
}

fn is_joiner(token: &Token<'_>) -> bool {
    token.text == "," || token.is(lex::LIST_JOINERS)
}

/// The verb that the ban starts with, if any.
fn verb_of<'t, 'a>(words: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let objects = Verb::at(words).map(|(_, object)| object);
    objects.min_by_key(|object| object.len()).map_or(&[], |object| words.before(object))
}

/// Reads "run builds, restart services or deploy" entry by entry.
fn listed(ban: &Ban<'_, '_>) -> Vec<Spotted> {
    let (mut found, mut rest, mut verb) = (Vec::new(), &ban.words[..], &ban.words[..0]);
    // After an entry that was not understood, "build" may be a noun: "skip lint or build".
    let mut may_be_bare = true;
    while !rest.is_empty() {
        let own_verb = verb_of(rest);
        let hinted = hints::at(rest, ban.earlier);
        let with_verb = || named(&[verb, rest].concat(), ban).filter(|_| !verb.is_empty());
        let bare = || named(rest, ban).filter(|_| may_be_bare || !own_verb.is_empty());
        let read = if own_verb.is_empty() { with_verb().or_else(bare) } else { bare() };
        let (aims, left) = read.unwrap_or((Vec::new(), rest.len()));
        let after = &rest[rest.len() - left.min(rest.len())..];
        let length = after.iter().position(is_joiner).unwrap_or(after.len());

        may_be_bare = !aims.is_empty() || !hinted.is_empty() || length == 1;
        let is_narrowed = after.first().is_some_and(|next| !next.is_break() && !is_joiner(next))
            && !after.starts(own::BEFORE_EXAMPLES)
            && !after.starts(own::WHOLLY);
        found.extend(aims.into_iter().map(|aim| Spotted { aim, is_narrowed }));
        found.extend(hinted.into_iter().map(|aim| Spotted { aim, is_narrowed: false }));
        // A list after a preposition or a condition is not a list of bans.
        if after[..length].has(own::PHRASE_ENDS) || after[..length].iter().any(Token::is_break) {
            break;
        }
        if !own_verb.is_empty() {
            verb = own_verb;
        }
        let joiners = after[length..].iter().take_while(|token| is_joiner(token)).count();
        rest = after[length + joiners..].past(lex::ADVERBS);
    }
    found
}

/// What the start of `words` names, and how many words are left after it.
fn named(words: &[Token<'_>], ban: &Ban<'_, '_>) -> Option<(Vec<Aim>, usize)> {
    let object = words[verb_of(words).len()..].past(lex::DETERMINERS);
    if let [name, rest @ ..] = object
        && Token::word(name.text).is(own::NAMED_TOOLS)
    {
        let aim = Aim::loose(Target::Tool(name.text.to_lowercase()));
        return Some((vec![aim], rest.past(lex::SERVICE_NOUNS).past("tool").len()));
    }
    let (aims, rest) = topic_at(words, ban.earlier)?;
    // In "commit or expose secrets" the object is still to come.
    let is_lone_verb = words.len() - rest.len() == 1 && words[0].kind == TokenKind::Word;
    let is_cut = match rest.first() {
        Some(next) if is_joiner(next) => is_lone_verb && aims[0].target.words().is_empty(),
        // "push notifications" is not pushing.
        Some(next) => !next.is_break() && !rest.starts(own::PHRASE_ENDS),
        None => false,
    };
    // "never commit it" is about one thing.
    let is_about_one = matches!(aims[0].target, Target::Action(action) if action.is_routine())
        && words[1..].starts(lex::PRONOUNS);
    (!is_cut && !is_about_one).then_some((aims, rest.len()))
}

/// "commands such as `git commit` and `git push`", "secret files (`.env`, `*.pem`)".
fn examples(ban: &Ban<'_, '_>, listed: &[Spotted]) -> Vec<Spotted> {
    let opens = |token: &Token<'_>| token.is_break() && ["(", ":"].contains(&token.text);
    let words = &ban.words[..];
    let start =
        (1..words.len()).find(|&at| opens(&words[at]) || words[at..].starts(own::BEFORE_EXAMPLES));
    let Some(start) = start else { return Vec::new() };
    let (head, verb) = (&words[..start], verb_of(words));
    let is_marked = words[start..].past_mark("(:").starts(own::BEFORE_EXAMPLES);
    let is_action = listed.iter().any(|it| matches!(it.aim.target, Target::Action(_)));
    let is_run = Verb::at(words).any(|(verb, _)| matches!(verb, Verb::Run | Verb::Use));
    // "never edit go.sum (`go mod tidy`)" gives advice, and so does "never skip commands like …".
    let verb = match head.has(own::KINDS_OF_CALL) {
        _ if head.has(own::LIMITING) || head.starts(own::PASSING_OVER) => return Vec::new(),
        true if is_run || verb.is_empty() => &[][..],
        _ if is_action && is_marked => &[],
        _ if head.has(lex::FILE_OR_FILES) && !verb.is_empty() && !is_run => verb,
        _ => return Vec::new(),
    };
    let is_narrowed = head.has(own::PURPOSES) && !is_action;
    let list = words[start..].split(|token| token.text == ")").next().unwrap_or_default();
    let entries = list.split(|token| token.is_break() || is_joiner(token));
    let entries =
        entries.map(|entry| entry.past(own::BEFORE_EXAMPLES)).filter(|entry| !entry.is_empty());
    let read = entries.filter_map(|entry| named(&[verb, entry].concat(), ban));
    read.flat_map(|(aims, left)| {
        aims.into_iter().map(move |aim| Spotted { aim, is_narrowed: is_narrowed || left > 0 })
    })
    .collect()
}

/// "only use read-only git commands", "treat the production database as read-only".
pub(super) fn read_only(sentence: &[Token<'_>]) -> Vec<Check> {
    let is_restricted = sentence.has(lex::READ_ONLY) && sentence.has(own::RESTRICTING);
    if !(is_restricted || sentence.has(own::ONLY_LOOKING)) || sentence.len() > 20 {
        return Vec::new();
    }
    let systems = [
        ("git", Action::ChangeRepository),
        (own::CLUSTERS, Action::ChangeCluster),
        (own::DATABASE_NAMES, Action::WriteDatabase),
    ];
    let named = systems.into_iter().filter(|(names, _)| sentence.has(names));
    named
        .map(|(_, action)| Check {
            naming: values::environments(sentence),
            ..deny(Target::Action(action))
        })
        .collect()
}
