//! Turns a prompt into statements, telling the user's own words from everything else in it.
//!
//! Only the user's own words can be pinned. Pasted text may be carried, marked as pasted; a paste
//! too long for that becomes a reference to the stored prompt. Text from a host or from Piton is
//! ignored.

mod asides;
mod documents;
mod elements;
mod enforced;
mod forms;
mod guesses;
mod host;
mod machine;
mod marks;
mod mentions;
mod own;
mod paste;
mod plan;
mod preamble;
mod reading;
mod subjects;
mod sure;
mod voices;

use std::ops::Range;

use enforced::Enforcement;
pub use host::is_from_host;
pub(crate) use paste::reference_to;
pub(crate) use reading::{LazyChecks, Reading};
pub(crate) use voices::{Region, Voice, regions};

use crate::Id;
use crate::item::Item;
use crate::secrets::Masked;
use crate::triage;

/// Which of the project's sessions are shown a statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Session,
    /// It is likely a standing rule or a hazard. If it is not, it soon goes away by itself.
    NextSessions,
    /// It is surely one.
    AllSessions,
}

/// One item of a prompt.
#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub item: Item,
    /// Whether it was said with `rule:` or `remember:`, and so holds for the whole project.
    pub for_project: bool,
    /// Only a pinned statement reaches past its session.
    pub reach: Reach,
    /// The statement's byte range in the prompt.
    pub(crate) range: Range<usize>,
    /// False if its words are known to give no lasting check, which spares compiling them again.
    pub(crate) may_have_checks: bool,
    enforcement: Enforcement,
}

impl Statement {
    /// True if it stands for a plan that the user approved.
    pub fn is_plan(&self) -> bool {
        self.item.pasted && self.item.text.starts_with(plan::REFERENCE_START)
    }

    /// A statement of which nothing is known yet but its words and its place.
    fn new(item: Item, range: Range<usize>) -> Self {
        Self {
            item,
            for_project: false,
            reach: Reach::Session,
            range,
            may_have_checks: true,
            enforcement: Enforcement::None,
        }
    }
}

/// The statements of a prompt, in order. `reference` is the id under which the prompt is stored.
pub fn statements(prompt: &Masked, reference: Id) -> Vec<Statement> {
    split(prompt.as_str(), &regions(prompt.as_str()), reference)
}

/// Whether a prompt says no more than "ok" or "continue".
pub fn is_acknowledgement(prompt: &str) -> bool {
    prompt.len() <= 80 && triage::of_statement("", prompt).score == 0.0
}

pub(crate) fn split(prompt: &str, regions: &[Region], reference: Id) -> Vec<Statement> {
    let mut statements: Vec<Statement> = Vec::new();
    let mut own_words = own::StatementParser::new(prompt);
    for region in regions {
        match region.voice {
            Voice::Own => own_words.read(region.range.clone(), &mut statements),
            Voice::Host => {}
            Voice::Plan => {
                statements.push(plan::statement(&prompt[region.range.clone()], reference))
            }
            Voice::Quoted | Voice::Pasted => {
                let is_absorbed = statements
                    .last_mut()
                    .is_some_and(|last| own::absorb(prompt, last, &region.range));
                if !is_absorbed {
                    statements.extend(paste::read(prompt, region, reference));
                }
            }
        }
    }
    let mut statements = enforced::apply_enforcement(prompt, statements);
    sure::pin_rules(&mut statements);
    let mut statements = subjects::join_to_rules(prompt, statements);
    for (position, statement) in (1..).zip(&mut statements) {
        statement.item.position = position;
    }
    statements
}
