//! Work that waits for the user: "no edits until I approve", "let me do the commit".

use piton_text::prose;

use super::held_work::PLANS;
use super::{RuleText, ask_first};
use crate::check::{Check, Policy};
use crate::compile::lexicon as lex;
use crate::compile::nouns::Aim;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Token, TokenKind, tokenize};
use crate::compile::{CompiledStatement, Lifespan, labels};

pub(super) const FRAME: &str = "hold";

/// A statement with none of these in it is no hold.
const CUES: [&str; 37] = [
    "ask", "until", "till", "til ", "unless", "without", "before", "prior", "yet", "only", "wait",
    "hold", "let me", "let the", "myself", "handle", "i'll", "i’ll", "ill ", "i will", "i do",
    "user", "mine", "to me", " my ", "approv", "confirm", "permission", "plan", "discuss",
    "brainstorm", "appl", "yourself", "directly", " now", "we're", "we are",
];

/// Work that must wait, and for how long.
pub(super) struct Hold {
    pub aims: Vec<Aim>,
    pub policy: Policy,
    pub span: Lifespan,
}

pub(super) fn guess(rule: &RuleText<'_>, compiled: &mut CompiledStatement) {
    let label = rule.context.lines().last().unwrap_or_default();
    let words = format!("{label} {}", rule.text).to_lowercase();
    if prose::contains_any(&words, &CUES) {
        let label = tokenize(label.trim_start_matches(['#', ' ']));
        if !labels::is_condition(&label) {
            let opening = labels::opening_of(&label).unwrap_or_default();
            add_holds(&[&opening[..], &rule.tokens].concat(), compiled);
        }
    }
    for order in &mut compiled.orders {
        if order.check.stops() && order.check.holds_all_edits() {
            settle_edit_hold(&mut order.check, &mut order.span, &rule.tokens);
        }
    }
}

/// Like [`add_guesses`](super::add_guesses), but only for holds and ask-first rules.
pub fn add_guessed_holds(compiled: &mut CompiledStatement, context: &str, text: &str) {
    guess(&RuleText { context, text, tokens: tokenize(text) }, compiled);
}

fn add_holds(tokens: &[Token<'_>], compiled: &mut CompiledStatement) {
    for sentence in tokens.split_inclusive(|token| token.kind == TokenKind::Stop) {
        for start in order_starts(sentence) {
            let found =
                ask_first::at(sentence, start).or_else(|| words_only(&sentence[start..], tokens));
            let Some(Hold { aims, policy, span }) = found else { continue };
            let is_lasting = policy == Policy::Ask && sentence.has(lex::EVERY_TIME);
            let span = if is_lasting { Lifespan::Lasting } else { span };
            for Aim { target, naming, except, .. } in aims {
                // In "a.ts is pinned, never edit without asking", only that file is held.
                let is_known = |known: &Check| {
                    let is_narrower = known.names_path() && target == Aim::everything().target;
                    known.stops() && (known.target == target || is_narrower)
                };
                if !compiled.orders.iter().any(|order| is_known(&order.check)) {
                    let check = Check { naming, except, ..Check::new(policy, target) };
                    compiled.add_guess(FRAME, check, span);
                }
            }
        }
    }
}

/// Where the clauses of a sentence begin that may be orders to the agent, after their prefixes.
fn order_starts(sentence: &[Token<'_>]) -> Vec<usize> {
    let opening = sentence.past(lex::PREFIXES);
    let is_question = sentence.last().is_some_and(|mark| mark.text == "?");
    if is_question && !opening.starts(lex::POLITE_QUESTIONS) {
        return Vec::new();
    }
    let (mut starts, mut rest) = (Vec::new(), sentence);
    while !rest.is_empty() {
        let words = past_prefixes(rest);
        let words = words.after(lex::AGENT_MUST).unwrap_or(words).past(lex::ALWAYS_OR_FIRST);
        let clause = words.clause();
        if clause.starts(lex::CONDITIONS) && !clause.starts(lex::HABITUAL_CONDITIONS) {
            break;
        }
        starts.push(sentence.len() - words.len());
        // "the CLI should list them and ask before it deletes"
        let describes = clause.starts(lex::OTHER_SUBJECTS) || clause.starts(lex::THE_OR_A);
        let shares_subject = describes && words.past_clause().starts(lex::SEQUENCE_LINKS);
        let quotes = clause.has(lex::REPORTING) && !clause.has(lex::FIRST_PERSON);
        if shares_subject || quotes {
            break;
        }
        rest = words.past_clause().get(1..).unwrap_or_default();
    }
    starts
}

/// Skips words such as "please", but not the "wait" of "wait for my approval".
fn past_prefixes<'t, 'a>(mut words: &'t [Token<'a>]) -> &'t [Token<'a>] {
    while !words.starts(lex::HOLDING_OFF)
        && !words.starts(lex::WAITING_FOR_CONSENT)
        && let Some(rest) = words.after(lex::SESSION_SCOPES).or(words.after(lex::PREFIXES))
    {
        words = rest;
    }
    words
}

/// "plan only", "the repo is read-only", "propose diffs, never apply them"
fn words_only(words: &[Token<'_>], statement: &[Token<'_>]) -> Option<Hold> {
    let is_whole = |phrases| {
        words.after(phrases).is_some_and(|rest| {
            rest.past(lex::HARMLESS_ENDS).clause().is_empty() || rest.starts(lex::FOR_OR_DURING)
        })
    };
    let only_proposes = words.starts(lex::ONLY_PROPOSING)
        || (words.past("do").starts(lex::NOT_APPLYING) && statement.has(lex::PROPOSING));
    let (policy, span) = if only_proposes {
        (Policy::Ask, Lifespan::UntilReleased)
    } else if is_whole(lex::PLAN_ONLY) || is_whole(lex::PROJECT_IS_READ_ONLY) {
        (Policy::Deny, Lifespan::UntilReleased)
    } else {
        return None;
    };
    Some(Hold { aims: vec![Aim::everything()], policy, span })
}

/// Decides by its whole statement how long a ban on all edits holds, and frees plans and notes.
fn settle_edit_hold(check: &mut Check, span: &mut Lifespan, statement: &[Token<'_>]) {
    let is_for_session = statement.has(lex::FOR_THE_SESSION) || statement.has(lex::EVERY_TIME);
    if check.policy == Policy::Ask && statement.has(lex::UNLESS_REQUESTED) {
        (check.policy, check.is_guess, *span) = (Policy::Deny, true, Lifespan::Lasting);
    } else if check.policy == Policy::Deny && is_for_session && !statement.has(lex::YET) {
        (check.is_guess, *span) = (true, Lifespan::Lasting);
    } else if statement.has(lex::NOT_APPLYING) && statement.has(lex::PROPOSING) {
        (check.policy, check.is_guess) = (Policy::Ask, true);
        *span = if is_for_session { Lifespan::Lasting } else { Lifespan::UntilReleased };
    } else if *span != Lifespan::Lasting
        && (statement.has(lex::PLAN_ONLY) || statement.has(lex::STILL_PLANNING))
    {
        *span = Lifespan::UntilReleased;
    }
    check.except.push(PLANS);
}
