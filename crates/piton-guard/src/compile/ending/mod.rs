//! What follows an order's object.
//!
//! "Don't change config.ts" is a check, but not with "exports" or "on Fridays" after it. So an
//! order compiles only if the rest of its clause is known to leave it whole, or narrows it in a way
//! that a check can express.

mod commands;
mod places;

use super::lexicon as lex;
use super::nouns::{self, Aim, Verb};
use super::phrases::Phrases;
use super::tokens::{Token, TokenKind};
use crate::check::{Access, Target};
use crate::tables::Action;

/// What ends a ban that holds only for the time being.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Release {
    /// "yet"
    Unsaid,
    /// "until I say so"
    Approval,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ending {
    /// "without asking", "unless I say so".
    pub asks: bool,
    /// "yet", "this time".
    pub is_for_turn: bool,
    pub release: Option<Release>,
    /// How many tokens follow it.
    pub left: usize,
}

/// Reads to the end of the order and narrows `aims` by what it says. With `is_lenient`, as for a
/// request, a qualifier that is not understood ends it instead of spoiling it.
pub(super) fn read(
    aims: &mut Vec<Aim>,
    tokens: &[Token<'_>],
    earlier: &[Token<'_>],
    is_lenient: bool,
) -> Option<Ending> {
    let (mut ending, mut rest) = (Ending::default(), tokens);
    loop {
        rest = resumed(rest).unwrap_or(rest);
        // "no changes in lib/ since Friday" reports.
        if rest.after("since").is_some_and(|when| {
            when.clause().len() <= 3
                && !when.starts(lex::NEW_CLAUSES)
                && !when.clause().has(lex::FINITE_VERBS)
        }) {
            return None;
        }
        if rest.clause().is_empty() {
            break;
        }
        ending.is_for_turn |= rest.starts(lex::FOR_THIS_TURN);
        ending.asks |= rest.starts(lex::WITHOUT_ASKING);
        let awaits_approval = rest.starts(lex::UNTIL_APPROVED) && !rest.clause().has("otherwise");
        if awaits_approval {
            ending.release = Some(Release::Approval);
        } else if rest.starts(lex::YET) {
            ending.release.get_or_insert(Release::Unsaid);
        }
        // "while the migration runs" is a phase for a file, but for a command it may be the whole
        // point.
        let is_phase = (rest.starts(lex::WHILE) || rest.starts(lex::WHEN_WORKING))
            && !aims.iter().any(|aim| matches!(aim.target, Target::Command(_)));
        // "rewrite them to make a test pass" is about any change.
        if rest.starts(lex::TO_ACHIEVE) {
            for aim in aims.iter_mut() {
                if let Target::Files(access @ Access::Replace, _) = &mut aim.target {
                    *access = Access::Write;
                }
            }
        }
        let to_its_end = is_phase
            || awaits_approval
            || rest.starts(lex::WITHOUT_ASKING)
            || rest.starts(lex::OPEN_ENDS);
        let skipped = if to_its_end { Some(rest.past_clause()) } else { None };
        let next = rest
            .after(lex::FOR_THIS_TURN)
            .or(skipped)
            .or_else(|| exception(aims, rest))
            .or_else(|| places::naming(aims, rest, earlier))
            .or_else(|| commands::program_of_flag(aims, rest))
            .or_else(|| commands::flag(aims, rest))
            .or_else(|| commands::means(aims, rest))
            .or_else(|| by_hand(aims, rest))
            .or_else(|| rest.after(lex::HARMLESS_ENDS))
            .or_else(|| whole_scope(rest))
            .or_else(|| commands::purpose(aims, rest));
        match next {
            Some(after) => rest = after,
            None if starts_clause(rest) => break,
            None if is_lenient
                && rest.starts(lex::FUNCTION_WORDS)
                && !rest.starts(lex::FINITE_VERBS) =>
            {
                break;
            }
            None => return None,
        }
    }
    Some(Ending { left: rest.len(), ..ending })
}

/// "…, unless I say so" and "…. Except for tests." still belong to the order.
fn resumed<'t, 'a>(rest: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let (mark, following) =
        rest.split_first().filter(|(mark, _)| mark.is_break() || mark.is("but"))?;
    let after = following.past(lex::BEFORE_QUALIFIER);
    let limits_time = after.after(lex::FOR_THIS_TURN).is_some_and(|end| {
        end.clause().is_empty() && (mark.kind != TokenKind::Stop || following.starts("not"))
    });
    // A condition with a main clause of its own is a reason: ", if it fails the code is wrong".
    let is_condition = mark.text == ","
        && after.starts(lex::IF_OR_WHEN)
        && !after.starts(lex::IF_YOU)
        && after
            .split(|token| token.kind == TokenKind::Stop)
            .next()
            .is_some_and(|words| words.len() <= 5);
    let qualifies = [lex::WITHOUT_ASKING, lex::UNTIL_APPROVED, lex::EXCEPTIONS, "unless"]
        .iter()
        .any(|words| after.starts(words));
    if qualifies || limits_time || is_condition { Some(after) } else { None }
}

/// In writing that has no commas: "don't touch infra/ fix the app instead".
fn starts_clause(rest: &[Token<'_>]) -> bool {
    let task = rest.after(lex::EDITING_TASKS).or(rest.after(lex::OTHER_TASKS));
    // "no files were added" is no "we're".
    let is_past = rest.after("were").is_some_and(|verb| {
        verb.first().is_none_or(|verb| !verb.is_gerund() && !verb.is(lex::AFTER_WE_ARE))
    });
    (rest.starts(lex::NEW_CLAUSES) && !is_past)
        || rest.starts(lex::CONTRASTS)
        || task.is_some_and(|object| object.starts(lex::TASK_OBJECT_STARTS))
}

/// "in this repo", "for legal reasons", "at any point": phrases that take in all of the work.
pub(super) fn whole_scope<'t, 'a>(rest: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let phrase = rest.after(lex::SCOPE_PREPOSITIONS)?.clause();
    if let Some([noun, ..]) = phrase.after("this")
        && !rest.starts("at")
        && !noun.is(lex::FUNCTION_WORDS)
        && phrase[2..].past(lex::HARMLESS_ENDS).is_empty()
        && !noun.is(lex::PARTS_OF_WORK)
    {
        return Some(rest.past_clause());
    }
    let head = phrase
        .iter()
        .take(4)
        .position(|word| word.is(lex::WHOLE_SCOPES) || word.is(lex::REASON_NOUNS));
    let is_whole = |head: &usize| {
        let modifiers = phrase[..*head].past(lex::SCOPE_MODIFIERS);
        modifiers.is_empty() || phrase[*head].is(lex::REASON_NOUNS) || phrase.starts("this")
    };
    let length = match head.filter(is_whole) {
        Some(head) => head + 1,
        None if phrase.after(lex::SCOPE_PRONOUNS)?.past(lex::HARMLESS_ENDS).is_empty() => 1,
        None => return None,
    };
    Some(&rest[rest.len() - rest.past_clause().len() - phrase.len() + length..])
}

/// "by hand" and "directly" leave the proper tools free to do it.
fn by_hand<'t, 'a>(aims: &mut [Aim], rest: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let after = rest.after(lex::BY_HAND)?;
    for aim in aims {
        aim.limit_to_hand_edits();
        if aim.target.words().len() == 1 && rest.starts("directly") {
            aim.except.push(Target::Action(Action::RunThroughProjectTools));
        }
    }
    Some(after)
}

/// "except src/api"
fn exception<'t, 'a>(aims: &mut [Aim], rest: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let verb = match aims.first()?.target {
        Target::Files(..) => Verb::Touch,
        Target::Tests(_) => Verb::Run,
        Target::Command(_)
        | Target::Argument(_)
        | Target::Action(_)
        | Target::Task(_)
        | Target::Tool(_)
        | Target::Mention(_)
        | Target::Finish => Verb::Use,
    };
    let (free, after) =
        nouns::list(verb, rest.after(lex::EXCEPTIONS)?.past_mark(":").past(lex::INSIDE), &[])?;
    for aim in aims {
        aim.except.extend(free.iter().map(|free| match (&aim.target, &free.target) {
            (Target::Files(access, _), Target::Files(_, paths)) => {
                Target::Files(*access, paths.clone())
            }
            (_, target) => target.clone(),
        }));
    }
    Some(after)
}
