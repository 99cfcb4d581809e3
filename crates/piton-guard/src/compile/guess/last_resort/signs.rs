//! Finds the parts of a statement that plainly forbid something, or reserve it for the user.

use super::own;
use crate::compile::lexicon as lex;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Token, TokenKind};

/// A longer part is prose, in which a sign and a name may have nothing to do with each other.
const MAX_WORDS: usize = 28;

/// The words that a sign governs.
#[derive(Clone, Copy)]
pub(super) struct Restriction<'t, 'a> {
    pub words: &'t [Token<'a>],
    pub sign: Sign,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sign {
    /// "never …", where the words are what follows.
    Ban,
    /// "… is forbidden", "ask me before …"
    Verdict,
    /// "… stays as it is"
    Keeping,
}

/// A sentence, or as much of one as has a single stance.
pub(super) struct Part<'t, 'a> {
    pub words: &'t [Token<'a>],
    /// True if its sentence may give an order.
    is_order: bool,
}

pub(super) fn parts<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<Part<'t, 'a>> {
    let mut parts = Vec::new();
    for sentence in tokens.split_inclusive(|token| token.kind == TokenKind::Stop) {
        let is_question =
            matches!(sentence, [.., last, mark] if mark.text == "?" && !last.is(lex::TAGS));
        let is_order = (!is_question || sentence.has(own::REMINDING))
            && !sentence.has(own::NOT_A_RULE)
            && !sentence.past(lex::PREFIXES).starts(lex::IF_OR_WHEN);
        if sentence.past(lex::PREFIXES).starts(own::IF_YOU_NEED) {
            parts.push(Part { words: sentence, is_order: sentence.has(own::ASKING_FOR_CONSENT) });
            continue;
        }
        let mut start = 0;
        for at in 0..=sentence.len() {
            if at == sentence.len() || is_boundary(&sentence[start..at], &sentence[at..]) {
                let words = &sentence[start..at];
                parts.extend((!words.is_empty()).then_some(Part { words, is_order }));
                start = at + 1;
            }
        }
    }
    parts
}

fn is_boundary(before: &[Token<'_>], rest: &[Token<'_>]) -> bool {
    let (token, next) = (&rest[0], &rest[1..]);
    match token.text {
        _ if token.kind == TokenKind::Stop => true,
        // "you just wiped it"
        _ if !token.is_break() => token.is(own::PART_STARTS) && !before.has("you"),
        "," => [lex::NEW_CLAUSES, own::RECOMMENDING, own::PART_STARTS, own::VERDICTS]
            .iter()
            .any(|words| next.past("please").starts(words)),
        mark => [";", "-"].contains(&mark),
    }
}

impl<'t, 'a> Part<'t, 'a> {
    pub(super) fn permits(&self) -> bool {
        let start = self.words.past(lex::PREFIXES);
        self.words.has(own::PERMITTING)
            || (start.starts(own::RECOMMENDING) && !start.starts("use of"))
    }

    /// True if a pronoun in a later part may stand for what this one names.
    pub(super) fn may_be_meant(&self) -> bool {
        self.words.len() <= MAX_WORDS && !self.permits()
    }

    /// `follows_permit` says that an earlier part permits something.
    pub(super) fn restriction(&self, follows_permit: bool) -> Option<Restriction<'t, 'a>> {
        let words = self.words;
        if !self.is_order || words.len() > MAX_WORDS || self.permits() {
            return None;
        }
        let found = |sign, words| Some(Restriction { words: in_scope(words), sign });
        let after = |phrases| (0..words.len()).find_map(|at| words[at..].after(phrases));
        let is_waived = |phrases| {
            let at = (0..words.len()).find(|&at| words[at..].starts(phrases));
            at.is_some_and(|at| words[at.saturating_sub(3)..at].has(own::DENYING_A_NEED))
        };
        if let Some(work) = words.past(lex::PREFIXES).after(own::IF_YOU_NEED) {
            return found(Sign::Verdict, work.split(Token::is_break).next()?);
        }
        if words.has(own::ASKING_FOR_CONSENT)
            && !is_waived(own::ASKING_FOR_CONSENT)
            && let Some(work) = after(lex::BEFORE)
        {
            return found(Sign::Verdict, work);
        }
        if words.has(own::KEEPING) {
            return found(Sign::Keeping, words);
        }
        let is_contrast = follows_permit && after(lex::IS_NOT).is_some_and(<[_]>::is_empty);
        if is_contrast || (words.has(own::VERDICTS) && !is_waived(own::VERDICTS)) {
            return found(Sign::Verdict, words);
        }
        let starts = (0..words.len()).filter(|&at| at == 0 || words[at - 1].is_break());
        let mut bans = starts.filter_map(|at| {
            words[at..].past(lex::PREFIXES).past(own::PART_STARTS).after(own::FORBIDDING)
        });
        let body = bans
            .next()
            .or_else(|| after(own::FORBIDDING_ANYWHERE).or_else(|| after(own::REMINDING)))?
            .past(own::BEFORE_VERB);
        // "never published" describes.
        let describes = body.first().is_some_and(Token::is_inflected);
        if body.starts(lex::NOT_BANNED) || body.starts(own::TIMID) || describes {
            None
        } else {
            found(Sign::Ban, body)
        }
    }
}

/// The words before a reason, a remedy or a case.
pub(super) fn in_scope<'t, 'a>(words: &'t [Token<'a>]) -> &'t [Token<'a>] {
    &words
        [..(0..words.len()).find(|&at| words[at..].starts(own::SCOPE_ENDS)).unwrap_or(words.len())]
}

impl Restriction<'_, '_> {
    /// True if the words leave it to an earlier part to say what is meant: "so never do either".
    pub(super) fn points_back(&self) -> bool {
        let words = self.words.past(lex::PREFIXES).past(own::PART_STARTS);
        let is_pointer = |at: usize| is_pointer(&words[at..]);
        match self.sign {
            Sign::Ban => words.clause().is_empty() || (words.len() > 1 && is_pointer(1)),
            Sign::Verdict | Sign::Keeping => {
                let is_bare = |signs| words.after(signs).is_some_and(|it| it.clause().is_empty());
                is_bare(own::VERDICTS) || is_bare(own::KEEPING) || (0..words.len()).any(is_pointer)
            }
        }
    }
}

/// True for "it" and "that", but not for "that branch".
pub(super) fn is_pointer(words: &[Token<'_>]) -> bool {
    words.after(own::POINTERS).is_some_and(|rest| {
        let rest = rest.past(own::AFTER_POINTER).past(lex::HARMLESS_ENDS);
        rest.clause().is_empty() || rest.starts(own::AFTER_THING) || rest.starts(lex::ALONE_OR_AS)
    })
}
