//! Stops the tool call that breaks a rule.
//!
//! A rule's words are compiled once, into [`Check`]s. A tool call is read into a [`Call`], and
//! [`breach`] holds one against the other. A wrong stop costs more trust than a missed one, so each
//! step gives nothing where it is in doubt.

mod basis;
mod call;
mod check;
mod compile;
mod erased;
mod invocation;
mod judge;
mod path;
mod revise;
mod shell;
mod tables;
mod turn;

pub use basis::{Basis, Given, lasting_checks};
pub use call::{Call, Change, Input, Surroundings, Way};
pub use check::{Check, Stance, Target};
pub use judge::{Breach, Keys, Placed, Verdict, breach};
pub use revise::{Earlier, Fate, Revision, contradictions};
pub use turn::Turn;

use compile::Span;

/// Raised whenever the same words would compile differently, so that stored checks are made again.
pub const REVISION: u32 = 2;

/// How a statement's words would be enforced, for the splitting and ranking of prompts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Force {
    /// It forbids something until it is lifted.
    Lasting,
    /// It forbids something until the next prompt, and holds no other rule.
    ForTurn,
    /// It forbids something that it does not name: "hands off".
    LacksSubject,
    None,
}

/// Also returns whether the words forbid or permit anything for good.
pub(crate) fn force_of(context: &str, text: &str) -> (Force, bool) {
    let reading = compile::read_lasting(context, text);
    let bans = || reading.orders.iter().filter(|order| order.check.stops());
    let force = if reading.has_erased_ban || bans().any(|order| order.span == Span::Lasting) {
        Force::Lasting
    } else if reading.lacks_subject {
        Force::LacksSubject
    } else if bans().next().is_some() && !reading.has_other_rules {
        Force::ForTurn
    } else {
        Force::None
    };
    (force, reading.orders.iter().any(|order| order.span == Span::Lasting))
}

/// Whether a word is the name of a well-known program.
pub(crate) fn is_program(word: &str) -> bool {
    tables::PROGRAMS.get(word).is_some()
}
