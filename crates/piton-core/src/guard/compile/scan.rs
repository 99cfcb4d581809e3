//! Walks a statement clause by clause, and keeps track of what makes an order no order: a question,
//! a condition, someone else's words, or a subject other than the agent.

use super::lexicon as lex;
use super::things::Aim;
use super::tokens::{Kind, Phrases, Token};
use super::topic::{Reader, Topic};
use super::{Order, Reading, Span};
use crate::guard::check::{Check, Paths, Stance, Target};

/// How a sentence limits the bans in it.
#[derive(Clone, Copy, Default, PartialEq)]
enum Condition {
    #[default]
    None,
    /// "when you commit, …" leaves a ban on a flag, or a choice of tool, as it is.
    OwnWork,
    Other,
}

/// What is known of the sentence so far.
#[derive(Default)]
pub(super) struct Sentence {
    /// Where its clauses begin, after any prefixes.
    pub starts: Vec<usize>,
    condition: Condition,
    /// A prefix such as "this time".
    is_for_turn: bool,
    /// "can you" or "make sure" came first.
    pub is_prompted: bool,
    /// A clause had a subject, which "and push" would share.
    has_narrator: bool,
    has_plural_subject: bool,
}

pub(super) struct Scanner<'t, 'a> {
    pub tokens: &'t [Token<'a>],
    pub at: usize,
    pub sentence: Sentence,
    pub reading: Reading,
    /// What the statement says to use, with whether that rules out its rivals.
    pub choices: Vec<(Aim, bool)>,
}

impl<'t, 'a> Scanner<'t, 'a> {
    pub(super) fn read(tokens: &'t [Token<'a>]) -> Self {
        let mut scanner = Self {
            tokens,
            at: 0,
            sentence: Sentence::default(),
            reading: Reading::default(),
            choices: Vec::new(),
        };
        while scanner.at < tokens.len() {
            scanner.sentence();
        }
        scanner
    }

    pub(super) fn rest(&self) -> &'t [Token<'a>] {
        &self.tokens[self.at..]
    }

    pub(super) fn reader(&self) -> Reader<'t, 'a> {
        Reader { earlier: &self.tokens[..self.at], is_lenient: false }
    }

    pub(super) fn skip_to(&mut self, rest: &[Token<'_>]) {
        self.at = self.tokens.len() - rest.len();
    }

    fn sentence(&mut self) {
        self.sentence = Sentence::default();
        let rest = self.rest();
        let length = rest.iter().position(|token| token.kind == Kind::Stop).unwrap_or(rest.len());
        let end = self.at + length;
        let opening = rest.past(lex::CONJUNCTIONS).past(lex::PREFIXES);
        let is_tagged = rest[..length].last().is_some_and(|last| last.is(lex::TAGS))
            && rest[length.saturating_sub(3)..length].iter().any(Token::is_break);
        let has_request = (0..length).any(|at| {
            rest[at..].starts("can|could|would|will you, can|could we")
                && (at == 0 || !opening.starts(lex::QUESTION_STARTS))
        });
        let is_question =
            rest.get(length).is_some_and(|mark| mark.text == "?") && !is_tagged && !has_request;
        if opening.starts("whats|what is? in|inside") {
            self.request_to_read();
        }
        if !is_question {
            // "why does it fail, don't change anything"
            if opening.starts(lex::QUESTION_STARTS) && !opening.starts(lex::PREFIXES) {
                self.at += rest.iter().position(Token::is_break).unwrap_or(length);
            }
            while self.at < end && self.clause(end) {}
        }
        self.at = self.at.max(end + 1).min(self.tokens.len());
    }

    /// Reads one clause, or up to the end of an order in it. Returns whether the sentence goes on.
    fn clause(&mut self, end: usize) -> bool {
        let first = &self.rest()[0];
        if first.is_break() || first.is(lex::CONJUNCTIONS) {
            let introduces_text = first.text == ":" && {
                let before =
                    &self.tokens[self.sentence.starts.first().copied().unwrap_or(self.at)..self.at];
                before.has(lex::TEXT_NOUNS) && !before.has("rule, rules")
            };
            let shares_subject = first.is("and, or, then") && self.sentence.has_narrator
                || (first.is("and, but")
                    && self.sentence.has_plural_subject
                    && !self.tokens[self.at - 1].is_break())
                || self.rest().starts("so that? we|it|they");
            self.at += 1;
            let is_order = self.rest().starts("please, pls, you")
                || (!self.sentence.has_plural_subject && self.rest().starts("dont, do not"));
            if shares_subject && !is_order && !self.rest().starts(lex::COPULAS) {
                self.at += self.rest().clause().len();
            }
            return !introduces_text;
        }

        let mut is_request = false;
        loop {
            if self.order() {
                return true;
            }
            let rest = self.rest();
            let request = rest.after(lex::REQUESTS);
            let turn = rest.after(lex::FOR_THIS_TURN);
            let Some(after) = [request, turn, rest.after(lex::PREFIXES)]
                .into_iter()
                .flatten()
                .min_by_key(|after| after.len())
            else {
                break;
            };
            is_request |= request.is_some();
            self.sentence.is_for_turn |= turn.is_some();
            self.sentence.is_prompted |= rest.starts(
                "can, could, would, will, make sure, be sure|careful, ensure, try, remember",
            );
            self.skip_to(after);
        }
        let (start, clause) = (self.at, self.rest().clause());
        if clause.is_empty() {
            return true;
        }
        self.sentence.starts.push(start);
        if self.request() {
            return true;
        }
        self.note_opening(clause, is_request);
        let clause_end = (start + clause.len()).min(end);
        while self.at < clause_end {
            if self.rest().starts(lex::REPORTING)
                && !self.tokens[start..self.at].last().is_some_and(|before| before.is("i"))
            {
                return false;
            }
            if self.statement_about_subject()
                || (self.at > start && self.order_in_passing(&self.tokens[start..self.at]))
            {
                return true;
            }
            self.at += 1;
        }
        true
    }

    fn note_opening(&mut self, clause: &[Token<'_>], is_request: bool) {
        if let Some(rest) = clause.after(lex::CONDITIONS) {
            let is_own = clause.starts("if, when, whenever, before, after")
                && (rest.starts("you, youre") || rest.first().is_some_and(Token::is_gerund));
            // A condition that follows a whole clause belongs to that clause.
            self.sentence.condition = if is_own { Condition::OwnWork } else { Condition::Other };
        }
        let has_plural = clause.starts("the, our, my")
            && clause
                .iter()
                .take(4)
                .skip(1)
                .any(|word| word.word.ends_with('s') && !word.is("is, has, was"));
        self.sentence.has_plural_subject =
            (clause.starts("they, these, those") || has_plural) && !clause.has("are, is");
        self.sentence.has_narrator =
            clause.starts(lex::NARRATORS) && !is_request && !clause.has("is, are, was");
    }

    pub(super) fn is_unconditional(&self) -> bool {
        self.sentence.condition == Condition::None && !self.sentence.is_for_turn
    }

    /// Records an order and moves past it.
    pub(super) fn add(&mut self, stance: Stance, topic: Topic, span: Span) -> bool {
        let Topic { aims, ending } = topic;
        let stance = match stance {
            Stance::Deny if ending.asks => Stance::Ask,
            Stance::Permit if ending.asks => Stance::Trust,
            stance => stance,
        };
        let is_for_turn = ending.is_for_turn || self.sentence.is_for_turn;
        for Aim { target, naming, except, is_exact } in aims {
            let check = Check { naming, except, ..Check::new(stance, target) };
            let is_specific = match &check.target {
                Target::Command(words) => {
                    words.iter().any(|word| word.starts_with('-'))
                        || !self.choices.is_empty()
                        || self.rest().has("use")
                }
                target => matches!(target, Target::Argument(_)),
            };
            let is_everything = matches!(
                check.target,
                Target::Files(crate::guard::check::Access::Write, Paths::All)
            ) && check.except.is_empty();
            let span = match self.sentence.condition {
                Condition::None => span,
                _ if !check.stops() => Span::Turn,
                Condition::OwnWork if is_specific || stance == Stance::Ask => span,
                Condition::OwnWork | Condition::Other => {
                    self.reading.has_other_rules = true;
                    continue;
                }
            };
            let span = match span {
                _ if is_for_turn => Span::Turn,
                Span::Lasting if is_everything && stance == Stance::Deny => Span::TurnWithoutTask,
                span => span,
            };
            self.reading.orders.push(Order { check, span, is_exact });
        }
        self.at = (self.tokens.len() - ending.left.min(self.tokens.len())).max(self.at + 1);
        true
    }
}
