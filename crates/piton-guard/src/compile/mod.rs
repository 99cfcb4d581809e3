//! Turns a rule's words into checks.
//!
//! The grammar is small on purpose: an order compiles only if its verb, its object and every word
//! after them are understood. Anything else stays a rule for the agent to read, and stops no call.
//!
//! "Please don't push to main without asking" is compiled in these steps:
//!
//! 1. `tokens` splits it into words, code and punctuation.
//! 2. `frames` passes over "please" and matches the frame "prohibition" at "don't".
//! 3. `topic` reads "push" as an action. For a verb such as "edit", `nouns` reads the object.
//! 4. `ending` reads "to main" as a branch, and "without asking" as a wish to be asked.
//! 5. `reconcile` applies what the same statement chooses or permits to its bans.
//!
//! Every step takes its words from `lexicon`, and matches them with `phrases`.

mod ending;
mod explain;
mod frames;
mod guess;
pub mod inflection;
mod labels;
pub mod lexicon;
mod nouns;
mod phrase_index;
pub mod phrases;
mod reconcile;
mod reply;
pub mod tokens;
mod topic;

pub use explain::{Explanation, explain};
pub use frames::retracted_topic;
use frames::{Miss, Scanner};
pub use guess::add_guesses;
pub use guess::holds::add_guessed_holds;
pub use guess::last_resort::add_last_resort;
pub use labels::is_partial;
use lexicon as lex;
use phrases::Phrases;
pub use reply::{Signal, offered, signals};
use tokens::{Token, tokenize};

use super::check::Check;
use super::erased;
use super::text::TextCondition;
use piton_text::prose;

/// How long an order holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifespan {
    /// Until the user lifts it.
    Lasting,
    /// Until the user gives the go-ahead: "don't push yet", "no edits until I approve".
    UntilReleased,
    /// Until the user's next prompt.
    Turn,
    /// "Don't change anything": like `Turn`, but void if the same prompt asks for a change.
    TurnWithoutTask,
}

/// One thing that a statement forbids or permits.
#[derive(Clone, Debug)]
pub struct Order {
    pub check: Check,
    pub span: Lifespan,
    /// True if the words name an exact command or path.
    pub is_exact: bool,
    /// The name of the frame that matched.
    pub frame: &'static str,
}

impl Order {
    /// True for a guess whose words are as common in tasks and remarks as in rules. Other guesses
    /// rest on a shape, such as a step before an action, that is rare outside rules.
    pub fn is_loose(&self) -> bool {
        guess::LOOSE_FRAMES.contains(&self.frame)
            || self.check.when.text.iter().any(TextCondition::is_demand)
    }

    /// True if agents seldom do what the order is about.
    pub fn is_rare(&self) -> bool {
        guess::bans::is_rare(&nouns::Aim::loose(self.check.target.clone()))
    }
}

/// What the compiler made of one statement.
#[derive(Debug, Default)]
pub struct CompiledStatement {
    pub orders: Vec<Order>,
    /// The program that the statement chooses for good, as `pnpm` in "use pnpm".
    pub chosen: Option<String>,
    /// True if the statement also holds a rule that did not compile.
    pub has_other_rules: bool,
    /// True if the statement forbids something that only an earlier statement names.
    pub lacks_subject: bool,
    /// True if the last resort found a restriction whose subject may be in an earlier statement.
    pub points_back: bool,
    /// True if the statement is a task that changes files, such as "fix the typo".
    pub asks_for_edits: bool,
    /// True if the statement has a lasting ban on something whose name was erased.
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

impl CompiledStatement {
    /// Notes a ban that gave no check.
    fn note_miss(&mut self, miss: Miss) {
        self.has_other_rules = true;
        self.miss.get_or_insert(miss);
    }
    pub fn has_bans(&self) -> bool {
        self.orders.iter().any(|order| order.check.stops())
    }
}

/// Compiles a statement. `context` is the headings and lead-ins above it, one a line.
pub fn read(context: &str, text: &str) -> CompiledStatement {
    read_tokens(context, text, Requests::Read).0
}

/// Like [`read`], but faster, because it skips requests such as "now commit it".
pub fn read_bans(context: &str, text: &str) -> CompiledStatement {
    read_tokens(context, text, Requests::Skip).0
}

/// Gives the same lasting orders as [`read`], and is as fast as [`read_bans`] on most statements.
pub fn read_lasting(context: &str, text: &str) -> CompiledStatement {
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
) -> (CompiledStatement, Vec<Token<'a>>) {
    let label = context.lines().last().unwrap_or_default();
    let label = tokenize(label.trim_start_matches(|c| c == '#' || prose::is_space(c)));
    if labels::is_condition(&label) {
        let mut compiled = CompiledStatement::default();
        compiled.note_miss(Miss::Condition);
        return (compiled, Vec::new());
    }
    let mut tokens = tokenize(text);
    let reads_requests = match requests {
        Requests::Read => true,
        Requests::Skip => false,
        Requests::IfHabitual => tokens.has(lex::HABITUAL),
    };
    let scan = |tokens: &[Token<'_>]| {
        let Scanner { mut compiled, choices, .. } = Scanner::read(tokens, reads_requests);
        reconcile::reconcile(&mut compiled, &choices, tokens);
        compiled
    };
    let mut compiled = scan(&tokens);
    // "Never:" gives its entries their verb, and turns a request into a ban.
    if let Some(opening) = labels::opening_of(&label) {
        if !compiled.has_bans() || tokens.starts(lex::CHOOSING) {
            tokens = [opening, tokens].concat();
            compiled = scan(&tokens);
        }
        compiled.orders.retain(|order| order.check.stops());
    }
    drop_erased(&mut compiled);
    (compiled, tokens)
}

fn drop_erased(compiled: &mut CompiledStatement) {
    let erased: Vec<Order> =
        compiled.orders.extract_if(.., |order| order.check.is_erased()).collect();
    for order in erased {
        if order.check.stops() {
            compiled.note_miss(Miss::Erased);
            compiled.has_erased_ban |= order.span == Lifespan::Lasting;
        }
    }
    for order in &mut compiled.orders {
        order.check.naming.retain(|name| !erased::has_marker(name));
    }
}
