//! Loosens the word boundaries of a regular expression. With Unicode's, the regex crate leaves its
//! fast engine at the first character outside ASCII, and most tool output has one.

use std::convert::Infallible;
use std::ops::Range;

use regex_syntax::ast::{self, AssertionKind, Ast, Visitor};

/// True unless both neighbours are ASCII word characters, and so at every kind of word boundary.
const LOOSE_BOUNDARY: &str = r"(?-u:\b{start-half}|\b{end-half})";

/// An expression that matches wherever `source` does, and in a few more places. `None` if `source`
/// has no word boundaries.
pub(super) fn loosened(source: &str) -> Option<String> {
    let Ok(edits) = ast::visit(&ast::parse::Parser::new().parse(source).ok()?, Edits::default());
    let mut loose = source.to_owned();
    for (range, replacement) in edits.into_iter().rev() {
        loose.replace_range(range, replacement);
    }
    Some(loose).filter(|loose| loose != source)
}

/// The place of each boundary in the source, in order, with what replaces it.
#[derive(Default)]
struct Edits(Vec<(Range<usize>, &'static str)>);

impl Visitor for Edits {
    type Output = Vec<(Range<usize>, &'static str)>;
    type Err = Infallible;

    fn visit_pre(&mut self, ast: &Ast) -> Result<(), Infallible> {
        use AssertionKind::{EndLine, EndText, NotWordBoundary, StartLine, StartText};
        let Ast::Assertion(assertion) = ast else { return Ok(()) };
        let range = assertion.span.start.offset..assertion.span.end.offset;
        match assertion.kind {
            StartLine | EndLine | StartText | EndText => {}
            NotWordBoundary => self.0.push((range, "(?:)")),
            _ => self.0.push((range, LOOSE_BOUNDARY)),
        }
        Ok(())
    }

    fn finish(self) -> Result<Self::Output, Infallible> {
        Ok(self.0)
    }
}
