//! Turns a rule's words into checks.
//!
//! The grammar is small on purpose: an order compiles only if its verb, its object and every word
//! after them are understood. Anything else stays a rule for the agent to read, and stops no call.

mod ending;
mod frames;
mod labels;
pub mod lexicon;
mod nouns;
pub mod phrases;
mod reconcile;
pub mod tokens;
mod topic;

use frames::Scanner;
pub use frames::retracted_topic;
pub use labels::is_partial;
use lexicon as lex;
use phrases::Phrases;
use tokens::{Token, tokenize};

use super::check::Check;
use super::erased;
use piton_text::prose;

/// How long an order holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    Lasting,
    /// Until the user's next prompt.
    Turn,
    /// "Don't change anything": like `Turn`, but void if the same prompt asks for a change.
    TurnWithoutTask,
}

#[derive(Clone, Debug)]
pub struct Order {
    pub check: Check,
    pub span: Span,
    /// Whether the words name an exact command or path.
    pub is_exact: bool,
}

/// What a statement says.
#[derive(Debug, Default)]
pub struct Reading {
    pub orders: Vec<Order>,
    /// The program that it settles on.
    pub chosen: Option<String>,
    /// Whether it also holds a rule that did not compile.
    pub has_other_rules: bool,
    /// Whether it forbids something that only an earlier statement names.
    pub lacks_subject: bool,
    pub asks_for_edits: bool,
    /// Whether it forbids something for good whose name was erased.
    pub has_erased_ban: bool,
}

impl Reading {
    pub fn has_bans(&self) -> bool {
        self.orders.iter().any(|order| order.check.stops())
    }
}

/// `context` is the headings and lead-ins above the text, one a line.
pub fn read(context: &str, text: &str) -> Reading {
    read_for(context, text, true)
}

/// Like [`read`], but blind to requests, which are most of the work.
pub fn read_bans(context: &str, text: &str) -> Reading {
    read_for(context, text, false)
}

/// Like [`read`] in all that outlasts the turn, and as quick as [`read_bans`] on most statements.
pub fn read_lasting(context: &str, text: &str) -> Reading {
    read_for(context, text, tokenize(text).has(lex::HABITUAL))
}

fn read_for(context: &str, text: &str, hears_requests: bool) -> Reading {
    let scan = |tokens: &[Token<'_>]| {
        let Scanner { mut reading, choices, .. } = Scanner::read(tokens, hears_requests);
        reconcile::reconcile(&mut reading, &choices, tokens);
        reading
    };
    let label = context.lines().last().unwrap_or_default();
    let label = tokenize(label.trim_start_matches(|c| c == '#' || prose::is_space(c)));
    if labels::is_condition(&label) {
        return Reading { has_other_rules: true, ..Reading::default() };
    }
    let words = tokenize(text);
    let mut reading = scan(&words);
    // "Never:" gives its entries their verb, and turns a request into a ban.
    if let Some(opening) = labels::opening_of(&label) {
        if !reading.has_bans() || words.starts(lex::CHOOSING) {
            reading = scan(&[opening, words].concat());
        }
        reading.orders.retain(|order| order.check.stops());
    }
    drop_erased(&mut reading);
    reading
}

fn drop_erased(reading: &mut Reading) {
    for order in reading.orders.extract_if(.., |order| order.check.is_erased()) {
        if order.check.stops() {
            reading.has_other_rules = true;
            reading.has_erased_ban |= order.span == Span::Lasting;
        }
    }
    for order in &mut reading.orders {
        order.check.naming.retain(|name| !erased::has_marker(name));
    }
}
