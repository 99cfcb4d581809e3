//! Where and when a rule about code holds, as the words around its things say.

use super::places::Place;
use super::words;
use crate::compile::lexicon as lex;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Token, TokenKind};

#[derive(Clone, Default)]
pub(super) struct Limits {
    pub(super) place: Place,
    pub(super) exceptions: Vec<Place>,
    /// True if there is an exception that no call shows: "unless it is needed".
    pub(super) has_unseen_exception: bool,
    pub(super) is_for_turn: bool,
}

impl Limits {
    /// Reads the "in tests," or "Python:" that a sentence may start with, and gives the tokens after
    /// it. `None` for any other condition.
    pub(super) fn leading<'t, 'a>(sentence: &'t [Token<'a>]) -> Option<(Self, &'t [Token<'a>])> {
        let start = sentence.past(lex::PREFIXES).past_mark(",:");
        let is_label = start.first()?.kind == TokenKind::Word
            && start.iter().take(4).any(|token| token.text == ":");
        let place = match start.after(words::IN_PLACE) {
            Some(rest) => Place::at(rest),
            None if is_label => Place::at(start).filter(|(_, rest)| rest.after_mark(":").is_some()),
            None => None,
        };
        match place {
            Some((place, rest)) => Some((Self { place, ..Self::default() }, rest.past_mark(",:"))),
            None if start.starts(lex::CONDITIONS) => None,
            None => Some((Self::default(), start)),
        }
    }

    /// Reads to the end of a clause. `None` if it narrows the rule in a way that is not understood.
    pub(super) fn read(mut self, mut rest: &[Token<'_>]) -> Option<Self> {
        loop {
            let aside = rest.past_mark(",(-;");
            if let Some(after) = self.read_exception(aside) {
                rest = after;
            } else if aside.starts(lex::WITHOUT_ASKING) && aside.has(words::USERS_WORD) {
                return Some(self);
            } else if aside.starts(words::UNSEEN_EXCEPTIONS) {
                return Some(Self { has_unseen_exception: true, ..self });
            } else if let Some(after) = rest.after(lex::FOR_THIS_TURN) {
                (self.is_for_turn, rest) = (true, after);
            } else if let Some(after) = rest.after(words::IN_PROJECT) {
                rest = after;
            } else if let Some((place, after)) = rest.after(words::IN_PLACE).and_then(Place::at) {
                self.place.narrow_to(place);
                rest = after;
            } else if rest.starts(lex::OPEN_ENDS) {
                return Some(self);
            } else if let Some(after) = after_idle_words(rest) {
                rest = after;
            } else if rest.first().is_none_or(Token::is_break) || rest.starts(words::CLAUSE_STARTS)
            {
                self.read_remarks(rest);
                return Some(self);
            } else {
                return None;
            }
        }
    }

    /// "except in tests/", "outside scripts"
    fn read_exception<'t, 'a>(&mut self, tokens: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
        let rest = tokens.after(lex::EXCEPTIONS).or_else(|| tokens.after(words::OUTSIDE))?;
        let (place, rest) = Place::at(rest.past(words::IN_PLACE))?;
        let has_reason = rest.starts(lex::WHERE_OR_WHICH);
        if place.is_everywhere() || !(has_reason || rest.first().is_none_or(Token::ends_clause)) {
            return None;
        }
        self.exceptions.push(place);
        Some(if has_reason { rest.past_clause() } else { rest })
    }

    /// "(tests are fine)", "; it's OK in scripts/"
    fn read_remarks(&mut self, tokens: &[Token<'_>]) {
        for remark in tokens.split(|token| token.is_break() || token.is("but")) {
            if remark.has(words::EXEMPTING) && !remark.has(lex::NOT_OR_NEVER) {
                let starts = (0..remark.len()).filter_map(|at| remark[at..].after(words::IN_PLACE));
                let places = starts.chain([remark]).filter_map(Place::at).map(|(place, _)| place);
                self.exceptions.extend(places.filter(|place| !place.is_everywhere()).take(1));
            }
        }
    }
}

/// The tokens after words that leave a rule as it is, such as "anywhere" or "for logging".
fn after_idle_words<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let purpose = tokens.after(lex::TO_OR_FOR).map(|rest| rest.past("the"));
    purpose
        .and_then(|rest| rest.after_loosely(words::USUAL_PURPOSES))
        .or_else(|| tokens.after(lex::HARMLESS_ENDS))
        .or_else(|| tokens.after(words::IDLE_WORDS))
        .or_else(|| tokens.after_mark(")"))
}
