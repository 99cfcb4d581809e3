//! What a prompt means for work that waits for the user.

use super::guess::held_work;
use super::lexicon as lex;
use super::phrases::Phrases;
use super::tokens::{Token, TokenKind, tokenize};
use crate::check::{Check, Policy};

/// One thing that a clause of a prompt does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// A question, or a request for words: "explain the cache".
    Discussion,
    /// "not yet"
    Wait,
    /// "yes", "sounds good"
    Agreement,
    /// "go ahead"
    GoAhead,
    /// A request to change the project: "fix the typo".
    EditRequest,
    /// Anything else.
    Other,
}

/// What the clauses of a statement do, in order.
pub fn signals(text: &str) -> Vec<Signal> {
    let tokens = tokenize(text);
    // A slash command is a task whose words are elsewhere.
    if tokens.first().is_some_and(|first| first.text.rfind('/') == Some(0)) {
        return vec![Signal::EditRequest];
    }
    let mut signals = Vec::new();
    for sentence in tokens.split_inclusive(|token| token.kind == TokenKind::Stop) {
        let is_question = sentence.last().is_some_and(|mark| mark.text == "?");
        let mut rest = sentence;
        while !rest.is_empty() {
            let (verb, of_prefixes) = past_prefixes(rest);
            let is_asked = is_question && !sentence.has(lex::POLITE_QUESTIONS);
            let signal = signal_of(verb.clause(), is_asked);
            // "go ahead and explain it" releases nothing.
            if signal != Some(Signal::Discussion) {
                signals.extend(of_prefixes);
            }
            signals.extend(signal);
            rest = verb.past_clause().get(1..).unwrap_or_default();
        }
    }
    signals
}

/// What follows words such as "ok" and "go ahead and", and what those words signal.
fn past_prefixes<'t, 'a>(mut rest: &'t [Token<'a>]) -> (&'t [Token<'a>], Option<Signal>) {
    let mut signal = None;
    while let Some(after) = rest.after(lex::REQUESTS).or(rest.after(lex::PREFIXES)) {
        if rest.starts(lex::GO_AHEADS) {
            signal = Some(Signal::GoAhead);
        } else if agrees(rest) {
            signal.get_or_insert(Signal::Agreement);
        }
        rest = after;
    }
    (rest, signal)
}

fn agrees(words: &[Token<'_>]) -> bool {
    words.starts(lex::AGREEMENTS) || words.starts(lex::APPROVALS)
}

fn signal_of(clause: &[Token<'_>], is_asked: bool) -> Option<Signal> {
    let first = clause.first()?;
    let verb = clause.past(lex::PERMISSIONS).past(lex::ADVERBS);
    let is_task = (verb.starts(lex::EDITING_TASKS) || verb.starts(lex::MORE_EDITING_TASKS))
        && !clause.iter().any(Token::is_erased);
    // "update the plan", but not "implement the plan"
    let is_on_plan = verb.starts(lex::NOT_EDITING_TASKS)
        || (verb.has(lex::PLAN_NOUNS) && !verb.starts(lex::CARRYING_OUT));
    let is_choice = clause.len() == 1 && first.word.len() == 1;
    Some(if clause.starts(lex::STILL_WAITING) {
        Signal::Wait
    } else if is_asked {
        Signal::Discussion
    } else if clause.starts(lex::GO_AHEADS) || (clause.len() == 1 && first.is(lex::BARE_GO_AHEADS))
    {
        Signal::GoAhead
    } else if clause.starts(lex::QUESTION_STARTS)
        || verb.starts(lex::ASKS_FOR_WORDS)
        || (is_task && is_on_plan)
    {
        Signal::Discussion
    } else if is_task {
        Signal::EditRequest
    } else if agrees(clause) || is_choice {
        Signal::Agreement
    } else {
        Signal::Other
    })
}

/// What a "yes" permits after an agent's message that ends in an offer: "Shall I commit and push?"
pub fn offered(message: &str) -> Vec<Check> {
    let last_line = message.trim_end().lines().next_back().unwrap_or_default();
    let tokens = tokenize(last_line);
    let questions = tokens
        .split_inclusive(|token| token.kind == TokenKind::Stop)
        .filter(|sentence| sentence.last().is_some_and(|mark| mark.text == "?"));
    let mut permits = Vec::new();
    for question in questions {
        let offers = (0..question.len()).filter_map(|at| question[at..].after(lex::OFFERS));
        for words in offers.chain([question]) {
            for aim in held_work::loosely_at(words.clause()) {
                let permit = Check::new(Policy::Permit, aim.target);
                permits.push(Check { naming: aim.naming, is_guess: true, ..permit });
            }
        }
    }
    permits
}
