//! Turns a rule's words into checks.
//!
//! The grammar is small on purpose: an order compiles only if its verb, its object and every word
//! after them are understood. Anything else stays a rule for the agent to read, and stops no call.

mod ending;
mod explain;
mod frames;
mod labels;
pub mod lexicon;
mod nouns;
pub mod phrases;
mod reconcile;
pub mod tokens;
mod topic;

pub use explain::{Explanation, explain};
pub use frames::retracted_topic;
use frames::{Miss, Scanner};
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
    /// The name of the frame that matched.
    pub frame: &'static str,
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
    /// Why the first ban that gave no check failed.
    miss: Option<Miss>,
}

/// Whether to read requests such as "now commit it", which is most of the compiler's work.
#[derive(Clone, Copy)]
enum Requests {
    Read,
    Skip,
    /// Read them only if the statement has a word such as "always".
    IfHabitual,
}

impl Reading {
    /// Notes a ban that gave no check.
    fn note_miss(&mut self, miss: Miss) {
        self.has_other_rules = true;
        self.miss.get_or_insert(miss);
    }
    pub fn has_bans(&self) -> bool {
        self.orders.iter().any(|order| order.check.stops())
    }
}

/// `context` is the headings and lead-ins above the text, one a line.
pub fn read(context: &str, text: &str) -> Reading {
    read_tokens(context, text, Requests::Read).0
}

/// Like [`read`], but blind to requests, which are most of the work.
pub fn read_bans(context: &str, text: &str) -> Reading {
    read_tokens(context, text, Requests::Skip).0
}

/// Like [`read`] in all that outlasts the turn, and as quick as [`read_bans`] on most statements.
pub fn read_lasting(context: &str, text: &str) -> Reading {
    read_tokens(context, text, Requests::IfHabitual).0
}

/// True if the text is a short "yes", such as the answer to a stopped call.
pub fn is_agreement(text: &str) -> bool {
    const MAX_WORDS: usize = 8;
    let mut words = tokenize(text);
    words.retain(|token| !token.is_break());
    words.len() <= MAX_WORDS
        && words.past(lex::BEFORE_AGREEMENT).starts(lex::AGREEMENTS)
        && !words.has(lex::RESERVATIONS)
}

/// Also returns the tokens that were compiled, which may begin with words from the context.
fn read_tokens<'a>(
    context: &'a str,
    text: &'a str,
    requests: Requests,
) -> (Reading, Vec<Token<'a>>) {
    let label = context.lines().last().unwrap_or_default();
    let label = tokenize(label.trim_start_matches(|c| c == '#' || prose::is_space(c)));
    if labels::is_condition(&label) {
        let mut reading = Reading::default();
        reading.note_miss(Miss::Condition);
        return (reading, Vec::new());
    }
    let mut tokens = tokenize(text);
    let reads_requests = match requests {
        Requests::Read => true,
        Requests::Skip => false,
        Requests::IfHabitual => tokens.has(lex::HABITUAL),
    };
    let scan = |tokens: &[Token<'_>]| {
        let Scanner { mut reading, choices, .. } = Scanner::read(tokens, reads_requests);
        reconcile::reconcile(&mut reading, &choices, tokens);
        reading
    };
    let mut reading = scan(&tokens);
    // "Never:" gives its entries their verb, and turns a request into a ban.
    if let Some(opening) = labels::opening_of(&label) {
        if !reading.has_bans() || tokens.starts(lex::CHOOSING) {
            tokens = [opening, tokens].concat();
            reading = scan(&tokens);
        }
        reading.orders.retain(|order| order.check.stops());
    }
    drop_erased(&mut reading);
    (reading, tokens)
}

fn drop_erased(reading: &mut Reading) {
    let erased: Vec<Order> =
        reading.orders.extract_if(.., |order| order.check.is_erased()).collect();
    for order in erased {
        if order.check.stops() {
            reading.note_miss(Miss::Erased);
            reading.has_erased_ban |= order.span == Span::Lasting;
        }
    }
    for order in &mut reading.orders {
        order.check.naming.retain(|name| !erased::has_marker(name));
    }
}
