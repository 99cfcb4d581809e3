//! Regular expressions whose searches take a bounded time, whatever the pattern and the text.
//!
//! Only a lazy DFA is used. It reads each byte in constant time, and gives up where the `regex`
//! crate would fall back to an engine whose time grows with the size of the pattern.

use regex_automata::Input;
use regex_automata::hybrid::dfa::DFA;
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Hir, HirKind, Look, Repetition};

const MAX_PATTERN_BYTES: usize = 1000;
const MAX_NFA_BYTES: usize = 256 << 10;
/// A search gives up when its states fill this much.
const MAX_DFA_BYTES: usize = 1 << 20;
/// A search may read on past a match, and then read those bytes again for the next one.
const MAX_PASSES: usize = 8;
const MIN_BYTES_READ: usize = 1 << 20;
/// Building a byte of a state takes about as long as reading this many bytes of text.
const WORK_PER_DFA_BYTE: usize = 8;

pub(super) struct Pattern(DFA);

pub(super) fn parse(pattern: &str) -> Result<Hir, String> {
    if pattern.len() > MAX_PATTERN_BYTES {
        return Err(format!("the pattern is longer than {MAX_PATTERN_BYTES} bytes; split it"));
    }
    let mut parser = ParserBuilder::new().multi_line(true).nest_limit(50).build();
    let syntax = parser.parse(pattern).map_err(|error| {
        // The lines before the last one draw the pattern.
        let message = error.to_string();
        let reason = message.lines().last().unwrap_or_default().trim_start_matches("error: ");
        format!("the pattern is not valid: {reason}")
    })?;
    let has_other_letters = pattern.contains(|c: char| c.is_alphabetic() && !c.is_ascii());
    if has_other_letters && syntax.properties().look_set().contains_word_unicode() {
        return Err(r"`\b` works only with ASCII letters; leave it out of this pattern".into());
    }
    Ok(with_ascii_boundaries(syntax))
}

/// A DFA cannot test for the boundary of a Unicode word.
fn with_ascii_boundaries(syntax: Hir) -> Hir {
    if !syntax.properties().look_set().contains_word_unicode() {
        return syntax;
    }
    let each = |parts: Vec<Hir>| parts.into_iter().map(with_ascii_boundaries).collect();
    match syntax.into_kind() {
        HirKind::Look(look) => Hir::look(match look {
            Look::WordUnicode => Look::WordAscii,
            Look::WordUnicodeNegate => Look::WordAsciiNegate,
            Look::WordStartUnicode => Look::WordStartAscii,
            Look::WordEndUnicode => Look::WordEndAscii,
            Look::WordStartHalfUnicode => Look::WordStartHalfAscii,
            Look::WordEndHalfUnicode => Look::WordEndHalfAscii,
            other => other,
        }),
        HirKind::Repetition(repetition) => {
            let sub = Box::new(with_ascii_boundaries(*repetition.sub));
            Hir::repetition(Repetition { sub, ..repetition })
        }
        HirKind::Capture(group) => with_ascii_boundaries(*group.sub),
        HirKind::Concat(parts) => Hir::concat(each(parts)),
        HirKind::Alternation(parts) => Hir::alternation(each(parts)),
        HirKind::Class(class) => Hir::class(class),
        HirKind::Literal(literal) => Hir::literal(literal.0),
        HirKind::Empty => Hir::empty(),
    }
}

impl Pattern {
    pub(super) fn compile(syntax: &Hir) -> Result<Self, String> {
        let too_large =
            || r"the pattern is too large; repeat less, or write `[a-z]` for `\w`".to_owned();
        let limits = thompson::Config::new()
            .nfa_size_limit(Some(MAX_NFA_BYTES))
            .which_captures(WhichCaptures::None);
        let nfa = thompson::Compiler::new().configure(limits).build_from_hir(syntax);
        let limits = DFA::config().cache_capacity(MAX_DFA_BYTES).minimum_cache_clear_count(Some(0));
        let dfa = DFA::builder().configure(limits).build_from_nfa(nfa.map_err(|_| too_large())?);
        dfa.map(Self).map_err(|_| too_large())
    }

    /// Where each match ends, or `None` past a limit. Also returns the work done, in bytes read.
    pub(super) fn search(&self, text: &[u8]) -> (Option<Vec<usize>>, usize) {
        let max_read = MIN_BYTES_READ + MAX_PASSES * text.len();
        let (mut cache, mut ends, mut start) = (self.0.create_cache(), Vec::new(), 0);
        let is_complete = loop {
            match self.0.try_search_fwd(&mut cache, &Input::new(text).range(start..)) {
                Ok(Some(found)) if cache.search_total_len() <= max_read => {
                    ends.push(found.offset());
                    start = found.offset().max(start + 1);
                    if start >= text.len() {
                        break true;
                    }
                }
                Ok(None) => break true,
                Ok(Some(_)) | Err(_) => break false,
            }
        };
        let work = cache.search_total_len() + WORK_PER_DFA_BYTE * cache.memory_usage();
        (is_complete.then_some(ends), work)
    }
}
