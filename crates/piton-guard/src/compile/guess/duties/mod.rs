//! A step before an action or before finishing: "run the tests before you commit".
//!
//! `outline` cuts a statement into entries and blocks of commands. `sentence` finds in each
//! sentence an `occasion`, which says when something is due, and the `steps` that are due then. An
//! entry with no occasion of its own takes that of its heading or lead-in. `needs` then lists
//! what counts as taking each step.

mod changes;
mod commands;
mod lexicon;
mod needs;
mod occasion;
mod outline;
mod rewording;
mod sentence;
mod steps;
mod trials;
mod waivers;

use piton_text::prose;

use self::lexicon as words;
use self::occasion::Occasion;
use self::outline::Part;
use self::sentence::Duty;
use super::RuleText;
use crate::check::{Check, Policy};
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Token, TokenKind, tokenize};
use crate::compile::{CompiledStatement, Lifespan, lexicon as lex};
use crate::judge;

const FRAME: &str = "duty";
/// A statement or its context has one of these if it states or waives a duty.
const CUES: [&str; 46] = [
    "bef", "prior", "ahead", "after", "when", "if ", "once", "time", "every", "each", "any",
    "without", "w/o", "til", "unless", "first", "pass", "sure", "pre-", "checklist", "done",
    "finish", "complet", "must", "need", "requir", "skip", "bother", "fail", "green", "worry",
    "forget", "wait", "step", "tested", "means", "? ", "rule", "longer", "said", "upon",
    "always end", "last thing", "gate", "precond", "prereq",
];
/// How many headings and lead-ins may stand between an occasion and its steps.
const MAX_LEVELS_UP: usize = 2;

pub(super) fn guess(rule: &RuleText<'_>, compiled: &mut CompiledStatement) {
    let above = Vec::from_iter(rule.context.lines().rev().take(MAX_LEVELS_UP));
    let has_cue = |text: &&str| {
        let text = text.to_lowercase();
        prose::contains_any(&text, &CUES)
    };
    let is_cued = has_cue(&rule.text) || above.iter().any(has_cue);
    if !is_cued || !steps::may_be_in(&rule.tokens) {
        return;
    }
    let is_retracted = sentences(&rule.tokens).any(|it| waivers::retracted_in(it).is_some());
    let duties = if is_retracted { Vec::new() } else { read(&above, rule.text) };
    if duties.is_empty() {
        waivers::guess(&rule.tokens, compiled);
        return;
    }
    let span = if is_for_one_task(rule) { Lifespan::Turn } else { Lifespan::Lasting };
    for duty in duties {
        if duty.is_worded_as_ban {
            take_back_bans(&duty.occasion, compiled);
        }
        for check in duty.steps.iter().flat_map(|step| needs::checks(&duty.occasion, step)) {
            compiled.add_guess(FRAME, check, span);
        }
    }
}

/// `above` is the statement's lead-ins and headings, innermost first.
fn read(above: &[&str], text: &str) -> Vec<Duty> {
    let mut inherited = None;
    for line in above.iter().rev() {
        inherited = sentence::lead_of(&tokenize(line.trim_start_matches(['#', ' '])), inherited);
    }
    let (mut duties, mut lead) = (Vec::new(), inherited.clone());
    for part in outline::parts(text) {
        match part {
            Part::Block(block) => {
                duties.extend(outline::duties_in_block(block, lead.as_ref()));
                lead.clone_from(&inherited);
            }
            Part::Prose { text, introduces } => {
                let tokens = rewording::plain(tokenize(text));
                let own = sentences(&tokens).filter_map(|it| sentence::read(it, lead.as_ref()));
                // What "run the checks:" introduces says better which they are.
                duties.extend(own.filter(|duty| !introduces || duty.names_command()));
                if introduces {
                    lead = sentence::lead_of(&tokens, inherited.clone());
                }
            }
        }
    }
    duties
}

/// The sentences that are not questions.
fn sentences<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = &'t [Token<'a>]> {
    let ends = |token: &Token<'_>| token.kind == TokenKind::Stop || token.text == ";";
    tokens.split_inclusive(ends).filter_map(move |sentence| match sentence.split_last()? {
        (_, [words @ .., tag])
            if tag.is(words::QUESTION_TAGS)
                && !words.starts(lex::QUESTION_STARTS)
                && ends(sentence.last()?) =>
        {
            Some(words)
        }
        (last, _) if last.text == "?" && !sentence.starts(lex::POLITE_QUESTIONS) => None,
        (last, words) if ends(last) => Some(words),
        _ => Some(sentence),
    })
}

/// True for "fix it and run the tests before you commit".
fn is_for_one_task(rule: &RuleText<'_>) -> bool {
    let tokens = &rewording::plain(rule.tokens.clone())[..];
    let sets_task = |sentence: &[Token<'_>]| {
        let start = sentence.past(lex::PREFIXES).past(lex::POLITE_QUESTIONS);
        start.starts(words::CHANGE_WORDS) && steps::read(start.clause(), false).is_empty()
    };
    let is_request = sentences(tokens).any(sets_task)
        || tokens.has(words::THIS_TASK)
        || tokens.starts(lex::POLITE_QUESTIONS)
        || (rule.context.is_empty() && !sentences(tokens).any(sentence::names_occasion));
    is_request && !tokens.has(words::ON_EVERY_OCCASION) && !rule.context.starts_with('#')
}

/// "Don't commit until the tests pass" is no ban on committing.
fn take_back_bans(occasion: &Occasion, compiled: &mut CompiledStatement) {
    let is_on_deadline = |ban: &Check| {
        let mut deadlines = occasion.deadlines.iter();
        deadlines.any(|it| judge::is_about(ban, &Check::new(Policy::Deny, it.target.clone())))
    };
    compiled.orders.retain(|order| {
        order.check.policy != Policy::Deny || order.check.is_guess || !is_on_deadline(&order.check)
    });
}
