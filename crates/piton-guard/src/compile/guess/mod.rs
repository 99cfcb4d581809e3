//! Guesses checks for the rules that the grammar cannot read to their end.
//!
//! A guess looks for known things in a rule's words, and passes over what it does not understand.
//! It may be wrong, so it can at most pause a call, and the agent then judges the words itself.

mod ask_first;
pub(super) mod bans;
mod code;
mod duties;
mod hazards;
pub(super) mod held_work;
pub(super) mod holds;
pub(super) mod last_resort;
mod messages;
mod spot;
mod wording;

use super::tokens::{Token, tokenize};
use super::{CompiledStatement, Lifespan, Order};
use crate::check::Check;

/// See [`Order::is_loose`].
pub(super) const LOOSE_FRAMES: [&str; 2] = [bans::FRAME, holds::FRAME];

/// A statement, as the guessers see it.
struct RuleText<'a> {
    /// The headings and lead-ins above it, outermost first, one a line.
    context: &'a str,
    text: &'a str,
    tokens: Vec<Token<'a>>,
}

/// Adds guessed orders to what the grammar made of a statement. A guesser may also take back an
/// order of the grammar's that it explains better.
pub fn add_guesses(compiled: &mut CompiledStatement, context: &str, text: &str) {
    let rule = RuleText { context, text, tokens: tokenize(text) };
    // Bans come last: they are the loosest reading, for what no other has explained.
    for guess in
        [duties::guess, holds::guess, messages::guess, code::guess, hazards::guess, bans::guess]
    {
        guess(&rule, compiled);
    }
    last_resort::guess(&rule, compiled);
    for order in compiled.orders.iter_mut().filter(|order| order.check.is_guess) {
        bans::name_service(&mut order.check, &rule.tokens);
    }
}

impl CompiledStatement {
    /// Records a guessed check, unless a name in it was erased. `frame` names the guesser.
    fn add_guess(&mut self, frame: &'static str, check: Check, span: Lifespan) {
        let check = Check { is_guess: true, ..check };
        if !check.is_erased() && self.orders.iter().all(|order| order.check != check) {
            self.orders.push(Order { check, span, is_exact: false, frame });
        }
    }
}
