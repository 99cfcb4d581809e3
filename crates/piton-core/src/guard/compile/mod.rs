//! Turns a rule's words into checks.
//!
//! The grammar is small on purpose: an order compiles only if its verb, its object and every word
//! after them are understood. Anything else stays a rule for the agent to read, and stops no call.

mod bans;
mod choices;
mod command_names;
mod ending;
mod file_names;
pub(super) mod lexicon;
mod scan;
mod things;
pub(super) mod tokens;
mod topic;

use lexicon as lex;
use scan::Scanner;
use tokens::{Kind, Phrases, Token, tokenize};

use super::check::{Check, Paths, Target};

/// How long an order holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Span {
    Lasting,
    /// Until the user's next prompt.
    Turn,
    /// "Don't change anything": like `Turn`, but void if the same prompt asks for a change.
    TurnWithoutTask,
}

#[derive(Clone, Debug)]
pub(super) struct Order {
    pub check: Check,
    pub span: Span,
    /// Whether the words name an exact command or path.
    pub is_exact: bool,
}

/// What a statement says.
#[derive(Debug, Default)]
pub(super) struct Reading {
    pub orders: Vec<Order>,
    /// The program that it settles on.
    pub chosen: Option<String>,
    /// Whether it also holds a rule that did not compile.
    pub has_other_rules: bool,
    /// Whether it forbids something that only an earlier statement names.
    pub lacks_subject: bool,
    pub asks_for_edits: bool,
}

/// `context` is the headings and lead-ins above the text, one a line.
pub(super) fn read(context: &str, text: &str) -> Reading {
    let label = tokenize(context.lines().last().unwrap_or_default().trim_start_matches(['#', ' ']));
    let words = tokenize(text);
    let scan = |tokens: &[Token<'_>]| {
        let mut scanner = Scanner::read(tokens);
        scanner.reconcile();
        scanner.reading
    };
    if is_condition(&label) {
        return Reading { has_other_rules: true, ..Reading::default() };
    }
    let mut reading = scan(&words);
    // "Never:" gives its entries their verb, and turns a request into a ban.
    if let Some(opening) = opening_of(&label) {
        if !reading.orders.iter().any(|order| order.check.stops()) || words.starts(lex::CHOOSING) {
            reading = scan(&[opening, words.clone()].concat());
        }
        reading.orders.retain(|order| order.check.stops());
    }
    // "only change a.ts" is about the task at hand, unless it says otherwise.
    let is_for_good = words.has("ever, always, never, session, from now, going forward, until");
    for Order { check, span, .. } in &mut reading.orders {
        let is_file = |target: &Target| matches!(target, Target::Files(_, Paths::Pattern(name)) if !name.contains('*') && super::path::file_name(name).contains('.'));
        let is_fence =
            matches!(check.target, Target::Files(_, Paths::All)) && !check.except.is_empty();
        if is_fence && check.except.iter().all(is_file) && !is_for_good {
            *span = Span::Turn;
        }
    }
    reading
}

/// Whether a lead-in limits its entries to a case that no check can see, as "When releasing:" does.
fn is_condition(label: &[Token<'_>]) -> bool {
    let start = label.past(lex::PREFIXES);
    (start.starts(lex::CONDITIONS)
        && !start.starts("when working, when you work, before you start|begin"))
        || (label.has(lex::REPORTING) && !label.has("i said"))
}

/// The words to put before each entry under a label, if it is an unfinished ban.
fn opening_of<'a>(label: &[Token<'a>]) -> Option<Vec<Token<'a>>> {
    let words = |text: &'static str| Some(tokenize(text));
    let sentence =
        label.split(|token| token.kind == Kind::Stop).rfind(|sentence| !sentence.is_empty())?;
    let sentence = sentence.split(|token| token.text == ":").next()?;
    let start = (0..sentence.len()).find(|&at| {
        [lex::PROHIBITIONS, lex::KEEP_OFF, lex::ASKING, lex::ONLY, "avoid"]
            .iter()
            .any(|words| sentence[at..].starts(words))
    });
    let is_placeholder = |token: &Token<'_>| {
        token.is("these, this, the, following, any, of, files, folders, directories, paths, commands, things, below, list, actions")
    };
    if sentence.has("dos and, do and, do vs, and donts, or dont") {
        return None;
    }
    match start {
        Some(start) => {
            let order = &sentence[start..];
            let mut opening: Vec<Token<'a>> =
                order.iter().filter(|token| !is_placeholder(token)).cloned().collect();
            if opening.len() > 1 && opening.last()?.is("do, doing") && !opening.starts("do not")
                || opening.starts("do not do")
            {
                opening.pop();
            }
            let is_open = opening.len() <= 6 && Scanner::read(&opening).reading.orders.is_empty();
            let wants_object = !opening.starts(lex::ASKING) || opening.has("before");
            match opening.as_slice() {
                _ if opening
                    .after(lex::ASKING)
                    .is_some_and(|rest| rest.past("first").is_empty()) =>
                {
                    words("ask before")
                }
                _ if opening.has("without") => words("ask before"),
                _ => (is_open && wants_object).then_some(opening),
            }
        }
        None if sentence.has("read-only, frozen, protected") && sentence.len() <= 4 => {
            words("never touch")
        }
        None if sentence.has("forbidden, banned, prohibited, donts, not allowed, disallowed")
            && sentence.len() <= 5 =>
        {
            words(if sentence.has("files, paths, folders, directories") {
                "never touch"
            } else {
                "never"
            })
        }
        None => None,
    }
}

/// The "npm" of "forget what I said about npm" and of "drop the npm rule".
pub(super) fn retracted_topic<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let rest = tokens.after(lex::RETRACTIONS)?.clause();
    // "remove the eslint rule" is a task.
    let is_about_code = tokens.starts("remove, drop, ignore, undo")
        && rest.has("lint, eslint, linter, css, firewall, rewrite, redirect, from, in");
    let before_noun = || {
        let words = rest.past("about, the, that, my, earlier, previous, last");
        let end = words.iter().position(|word| word.is(lex::RULE_NOUNS))?;
        Some(&words[..end])
    };
    rest.after(lex::RULE_ABOUT)
        .or_else(before_noun)
        .filter(|topic| !topic.is_empty() && !is_about_code)
}
