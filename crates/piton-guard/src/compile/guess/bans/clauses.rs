//! Finds the clauses that forbid something, and where each one ends.

use std::ops::Range;

use super::blocks::CROSSES;
use super::{RuleText, own};
use crate::compile::labels;
use crate::compile::lexicon as lex;
use crate::compile::nouns::files::path_in;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Token, TokenKind, tokenize};

/// A ban is read no further than this.
const MAX_WORDS: usize = 60;
/// A statement is searched for no more bans than this.
const MAX_BANS: usize = 8;

pub(super) struct Ban<'t, 'a> {
    /// What is forbidden, verb first, with its examples and conditions.
    pub words: Vec<Token<'a>>,
    /// The statement up to there.
    pub earlier: &'t [Token<'a>],
    /// The sentence that holds the ban.
    pub sentence: &'t [Token<'a>],
    /// True if the ban holds only in some case, which no call shows.
    pub has_condition: bool,
}

/// What the heading, lead-in or sign before a statement makes of it.
pub(super) struct Label {
    /// "Forbidden:", "❌"
    forbids: bool,
    /// "When you release:"
    is_condition: bool,
}

impl Label {
    /// `None` if the statement cannot hold a ban.
    pub(super) fn of(rule: &RuleText<'_>) -> Option<Self> {
        let line = rule.context.lines().last().unwrap_or_default();
        let label = tokenize(line.trim_start_matches(['#', ' ']));
        let is_condition = label.past(lex::PREFIXES).starts(lex::CONDITIONS);
        let is_crossed = rule.text.trim_start_matches(['-', '*', ' ']).starts_with(CROSSES);
        let is_under_ban = labels::opening_of(&label)
            .is_some_and(|opening| opening.past(own::BARE_OPENINGS).is_empty());
        let forbids = is_crossed || is_under_ban;
        let is_quoted = labels::is_condition(&label) && !is_condition;
        (!is_quoted && (forbids || rule.tokens.has(own::BAN_CUES)))
            .then_some(Self { forbids, is_condition })
    }
}

/// Drops tags such as `<important>`, and the full stop of "e.g.", which ends no sentence.
pub(in crate::compile::guess) fn tidied<'a>(tokens: &[Token<'a>]) -> Vec<Token<'a>> {
    let is_false =
        |at: usize| at > 0 && tokens[at].is_break() && tokens[at - 1].is(own::ABBREVIATIONS);
    let is_tag = |token: &Token<'_>| token.word.starts_with('<') && token.word.ends_with('>');
    (0..tokens.len())
        .filter(|&at| !is_false(at) && !is_tag(&tokens[at]))
        .map(|at| tokens[at].clone())
        .collect()
}

/// The sentences that are not questions or someone else's words.
pub(super) fn sentences(tokens: &[Token<'_>]) -> Vec<Range<usize>> {
    let (mut found, mut start) = (Vec::new(), 0);
    for words in tokens.split(|token| token.kind == TokenKind::Stop) {
        let end = start + words.len();
        let is_question = tokens.get(end).is_some_and(|stop| stop.text == "?")
            && !words.last().is_some_and(|tag| tag.is(lex::ORDER_TAGS));
        if !words.is_empty() && !is_question && !words.has(own::REPORTED) {
            found.push(start..end);
        }
        start = end + 1;
    }
    found
}

pub(super) fn bans<'t, 'a>(
    tokens: &'t [Token<'a>],
    range: Range<usize>,
    label: &Label,
) -> Vec<Ban<'t, 'a>> {
    let sentence = &tokens[range.clone()];
    // "If it hangs, stop it. Do not run it again."
    let opens_with_condition = sentence.past(lex::PREFIXES).starts(lex::CONDITIONS)
        || (tokens.starts(lex::IF_OR_WHEN) && sentence.has(lex::CONDITION_GOES_ON));
    let ban = |at: usize, words: &[Token<'a>]| Ban {
        words: words.to_vec(),
        earlier: &tokens[..range.start + at],
        sentence,
        has_condition: label.is_condition || opens_with_condition || has_condition(words),
    };
    let mut bans = Vec::new();
    for at in 0..sentence.len() {
        let (before, rest) = sentence.split_at(at);
        if rest[0].text == ":" && introduces_text(before) {
            return bans;
        }
        if rest.starts(own::NEVER_AGAIN) && before.last().is_some_and(Token::ends_clause) {
            // "You dropped my stash, never again."
            let deed = (0..at).rev().find_map(|start| before[start..].after(own::YOU_DID));
            bans.extend(deed.map(|deed| ban(at, extent(deed))));
        } else if let Some(body) = after_prohibition(before, rest, !bans.is_empty()) {
            bans.push(ban(at, extent(body)));
        } else if let Some((verb, after)) = after_verdict(rest)
            && let subject @ [_, ..] = subject_in(before)
        {
            // "is not allowed in a container" holds in one place only.
            let limits = extent(after).past(lex::HARMLESS_ENDS).past(own::WHOLLY);
            if limits.starts("by") && !limits.starts(lex::BY_HAND) {
                continue;
            }
            let mut found = ban(at - subject.len(), &[verb.as_slice(), subject].concat());
            found.has_condition |= !limits.is_empty() && !limits.starts(lex::WITHOUT_ASKING);
            found.has_condition |= rest.starts(own::LEFT_TO_OTHERS);
            bans.push(found);
        }
        if bans.len() == MAX_BANS {
            break;
        }
    }
    // "❌ `npm i` fails offline" describes.
    if bans.is_empty()
        && label.forbids
        && range.start == 0
        && !sentence.clause().has(lex::FINITE_VERBS)
    {
        bans.push(ban(0, extent(sentence)));
    }
    bans.retain(|ban| !ban.words.is_empty());
    bans
}

/// True for "add a hook:" and "npm WARN:", after which come words that are not the user's orders.
fn introduces_text(lead_in: &[Token<'_>]) -> bool {
    lead_in.starts(own::ASKING_FOR_WORDS) || lead_in.has(own::LOG_LEVELS)
}

fn has_condition(words: &[Token<'_>]) -> bool {
    (0..words.len()).map(|at| &words[at..]).any(|rest| {
        rest.starts(own::LIMITING) && !rest.starts(lex::WITHOUT_ASKING) && !rest.starts(own::WHOLLY)
    })
}

/// What follows "never", "Claude must not" or "no", if those start a clause.
fn after_prohibition<'t, 'a>(
    before: &[Token<'a>],
    rest: &'t [Token<'a>],
    follows_ban: bool,
) -> Option<&'t [Token<'a>]> {
    let before_verb = rest.after(lex::PROHIBITIONS).or_else(|| {
        let predicate = rest.past(lex::DETERMINERS).after(own::AGENT_NAMES)?;
        predicate.after(own::AFTER_AGENT)
    });
    // "nobody pushes to main", "stop creating branches"
    let before_inflected = || {
        let body = rest.after(own::NOBODY).or(rest.after(own::STOPPING))?;
        body.first()
            .is_some_and(|verb| verb.is_gerund() != rest.starts(own::NOBODY))
            .then_some(body)
    };
    let limited = || rest.after(own::ONLY_USING).filter(|body| names_place(body));
    let body =
        before_verb.or(rest.after(own::BEFORE_NOUN)).or_else(before_inflected).or_else(limited)?;
    let body = body.past(lex::ADVERBS).past(own::UNBIDDEN);
    let clause = before.rsplit(Token::ends_clause).next().unwrap_or_default();
    let is_first = before.past(lex::PREFIXES).is_empty() || before.last()?.text == ":";
    // "the hooks read it and never push" describes them.
    let is_description = before.last().is_some_and(|last| last.is(lex::OR_AND))
        && !follows_ban
        && before.past(lex::PREFIXES).starts(own::THIRD_PERSON_STARTS);
    let is_order = match before_verb {
        Some(_) if rest.starts(own::NOBODY) => !body.first()?.word.ends_with("ed"),
        // "is a help, never a dependency"
        Some(_) => {
            !body.first()?.is_inflected()
                && !body.starts(lex::NOT_BANNED)
                && !body.starts(lex::A_OR_AN)
                && !body.starts(lex::IRREGULAR_PAST_FORMS)
        }
        // "runs in one process (no Docker)", "no migration is needed"
        // "no use npm" lacks a comma.
        None if rest.starts(own::NO_WITHOUT_COMMA) => false,
        None if rest.starts("no") => {
            let (words, after) = body.split_at(extent(body).len());
            (is_first || follows_ban) && !words.has(own::STATES) && !after.starts("since")
        }
        None => true,
    };
    (clause.past(lex::PREFIXES).is_empty() && is_order && !is_description).then_some(body)
}

/// What follows "should be avoided", "is only for /tmp" or "must not be deleted", and the verb that
/// such words apply to their subject.
fn after_verdict<'t, 'a>(rest: &'t [Token<'a>]) -> Option<(Option<Token<'a>>, &'t [Token<'a>])> {
    if let Some(passive) = rest.after(lex::PASSIVE_PROHIBITIONS) {
        let (verb, after) = passive.split_first()?;
        // "is never pushed" describes.
        let is_order = !rest.starts(lex::IS_NEVER) && !rest.starts(own::DESCRIBING_PASSIVES);
        return is_order
            .then(|| (Some(verb.clone()).filter(|verb| !verb.is(own::PERFORMED)), after));
    }

    if let Some(after) = rest
        .after(own::ONLY_FOR)
        .filter(|after| names_place(after))
        .or(rest.after(own::LEFT_TO_OTHERS))
    {
        return Some((None, after));
    }
    let verdict = rest.after(lex::COPULAS)?.past(lex::DEGREES);
    let forbidden = verdict.after(lex::FORBIDDEN).filter(|_| !verdict.starts(lex::NOT_A_VERDICT));
    match verdict.after(own::UNWANTED).or(forbidden) {
        Some(after) => Some((None, after)),
        None => Some((Some(Token::word("edit")), verdict.after(own::UNCHANGING)?)),
    }
}

/// True if a folder comes before the end of the ban, as in "only under build/".
fn names_place(words: &[Token<'_>]) -> bool {
    let is_folder = |path: &str| path.starts_with('/') || path.ends_with('/');
    extent(words).iter().filter_map(path_in).any(is_folder)
}

/// The subject that ends `before`, with its examples.
fn subject_in<'t, 'a>(before: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let is_boundary = |token: &Token<'_>| {
        (token.is_break() && [":", ";", "-", "|"].contains(&token.text)) || token.is(own::BAN_ENDS)
    };
    let subject = before.rsplit(is_boundary).next().unwrap_or_default();
    let subject = subject.past(lex::PREFIXES).past_mark(",").past(own::THE_USE_OF);
    if subject.len() > MAX_WORDS || subject.has(own::DOUBTS) { &[] } else { subject }
}

/// The start of `body` that still belongs to the ban. Reasons and advice do not.
fn extent<'t, 'a>(body: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let body = &body[..body.len().min(MAX_WORDS)];
    let goes_on = |at: usize| {
        let (token, next) = (&body[at], &body[at + 1..]);
        let is_lone_code = next.first().is_some_and(|code| code.kind == TokenKind::Code)
            && (next.get(1).is_none_or(Token::ends_clause)
                || next[1..].starts(own::BEFORE_EXAMPLES));
        match token.text {
            _ if token.is("and") => {
                is_lone_code
                    || next.first().and_then(path_in).is_some()
                    || body[..at].has(own::BEFORE_EXAMPLES)
            }
            _ if !token.is_break() => !body[at..].starts(own::BAN_ENDS),
            _ if next.starts(own::BEFORE_EXAMPLES) => true,
            _ if next.starts(own::ADVICE) || next.starts(lex::NEW_CLAUSES) => false,
            "," => {
                let mut list = next.split(|token| token.is_break() && token.text != ",");
                is_lone_code
                    || next.starts(own::LIMITING)
                    || next.starts(lex::EXCEPTIONS)
                    || list.next().is_some_and(|list| list.has(own::LIST_ENDS))
                    || body[..at]
                        .iter()
                        .rfind(|it| it.is_break() && it.text != ",")
                        .is_some_and(|it| it.text == "(")
            }
            "(" | ":" => {
                is_lone_code || body[..at].last().is_some_and(|it| it.is(own::KINDS_OF_CALL))
            }
            ")" => true,
            "|" => next.starts(lex::PIPED_SHELLS),
            _ => false,
        }
    };
    &body[..(0..body.len()).find(|&at| !goes_on(at)).unwrap_or(body.len())]
}
