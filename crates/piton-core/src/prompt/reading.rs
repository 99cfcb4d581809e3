//! What was made of one prompt. The proxy needs it again at each later cut and note of a session.

use std::sync::{Arc, OnceLock};

use piton_guard::Check;

use super::{Statement, regions, split};
use crate::brief::PromptText;
use crate::revise::Revisions;
use crate::{Address, Id};

/// A statement's lasting checks, which are compiled on first use.
pub(crate) type LazyChecks = Arc<OnceLock<Vec<Check>>>;

#[derive(Debug)]
pub(crate) struct Reading {
    pub reference: Id,
    pub statements: Vec<Statement>,
    /// One for each statement.
    pub checks: Vec<LazyChecks>,
    /// True if a statement may be about an earlier rule.
    pub may_revise: bool,
    /// The address of the text that was read.
    text: Address,
}

impl Reading {
    pub fn of(PromptText { reference, text }: &PromptText) -> Arc<Self> {
        let statements = split(text, &regions(text), *reference);
        let checks = statements.iter().map(|statement| {
            Arc::new(if statement.may_have_checks { OnceLock::new() } else { Vec::new().into() })
        });
        let (checks, may_revise) = (checks.collect(), Revisions::of(&statements).is_some());
        Arc::new(Self {
            reference: *reference,
            text: Address::of(text),
            statements,
            checks,
            may_revise,
        })
    }

    /// Like [`Reading::of`], but reads a prompt only once for each `cache`.
    pub fn cached(prompt: &PromptText, cache: &OnceLock<Arc<Self>>) -> Arc<Self> {
        let reading = cache.get_or_init(|| Self::of(prompt));
        // The text changes when some of it is forgotten.
        if reading.text == Address::of(&prompt.text) {
            Arc::clone(reading)
        } else {
            Self::of(prompt)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prompt_is_read_again_only_if_its_text_has_changed() {
        let reference = Address::of("a prompt").reference();
        let cache = OnceLock::new();
        let read =
            |text: &str| Reading::cached(&PromptText { reference, text: text.into() }, &cache);
        let first = read("Never push to zanzibar.");
        assert!(Arc::ptr_eq(&first, &read("Never push to zanzibar.")));
        let erased = read("Never push to [FORGOTTEN].");
        assert_eq!(erased.statements[0].item.text, "Never push to [FORGOTTEN].");
    }
}
