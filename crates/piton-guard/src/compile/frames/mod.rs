//! The scanner, which walks a statement and tries the frames of [`table`] at each position.
//!
//! It keeps track of what cancels an order: a question, a condition, someone else's words, or a
//! subject other than the agent. Each frame is a method of [`Scanner`], in the file for its family.

mod asking;
mod bans;
mod choices;
mod fences;
mod idioms;
mod permissions;
mod record;
mod requests;
mod subjects;
mod table;

pub(super) use choices::Choice;
pub use permissions::retracted_topic;
use table::Position;

use super::lexicon as lex;
use super::phrases::Phrases;
use super::tokens::{Token, TokenKind};
use super::topic::TopicReader;
use super::{CompiledStatement, ending};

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
struct SentenceState {
    /// The index of its first token.
    start: usize,
    /// Where its clauses begin, after any prefixes.
    starts: Vec<usize>,
    /// Where the sentence begins, after any conjunctions and prefixes.
    opening: usize,
    condition: Condition,
    /// True after a prefix such as "this time".
    is_for_turn: bool,
    /// True after a clause such as "unless I say so".
    asks: bool,
    /// True after "can you" or "make sure".
    is_prompted: bool,
    /// The last clause was "I'll …", so "and push" is no request.
    has_narrator: bool,
    /// The last clause was "the scripts …", so "and never push" is no ban.
    has_plural_subject: bool,
}

/// Why a ban gave no check.
#[derive(Clone, Copy, Debug)]
pub(super) enum Miss {
    /// The frame could not read the topic of the ban that begins at the token `start`.
    Topic { frame: &'static str, start: usize },
    /// The ban has a condition that a tool call does not show.
    Condition,
    /// A name in the ban was redacted or forgotten.
    Erased,
}

pub(super) struct Scanner<'t, 'a> {
    tokens: &'t [Token<'a>],
    reads_requests: bool,
    /// The index of the next token to read.
    at: usize,
    /// The name of the frame that is being tried.
    frame: &'static str,
    /// The index of the first token of the order that this frame would match.
    order_start: usize,
    sentence: SentenceState,
    pub compiled: CompiledStatement,
    pub choices: Vec<Choice>,
}

impl<'t, 'a> Scanner<'t, 'a> {
    pub(super) fn read(tokens: &'t [Token<'a>], reads_requests: bool) -> Self {
        let mut scanner = Self {
            tokens,
            reads_requests,
            at: 0,
            frame: "",
            order_start: 0,
            sentence: SentenceState::default(),
            compiled: CompiledStatement::default(),
            choices: Vec::new(),
        };
        while scanner.at < tokens.len() {
            scanner.sentence();
        }
        scanner
    }

    fn rest(&self) -> &'t [Token<'a>] {
        &self.tokens[self.at..]
    }

    /// The words of the current clause up to here.
    fn clause_so_far(&self) -> &'t [Token<'a>] {
        &self.tokens[self.sentence.starts.last().copied().unwrap_or(self.at).min(self.at)..self.at]
    }

    fn reader(&self) -> TopicReader<'t, 'a> {
        TopicReader { earlier: &self.tokens[..self.at], is_lenient: false }
    }

    /// The tokens from here to the end of the sentence, without its closing mark.
    fn rest_of_sentence(&self) -> &'t [Token<'a>] {
        self.rest().split(|token| token.kind == TokenKind::Stop).next().unwrap_or_default()
    }

    /// Tries the frames for a position in order. Returns true if one of them matched.
    fn try_frames(&mut self, position: Position) -> bool {
        self.order_start = match position {
            Position::AfterSubject => self.at - self.clause_so_far().len(),
            Position::SentenceStart | Position::ClauseStart | Position::Request => self.at,
        };
        for frame in position.frames() {
            self.frame = frame.name;
            if (frame.read)(self) {
                return true;
            }
        }
        false
    }

    fn sentence(&mut self) {
        let (rest, words) = (self.rest(), self.rest_of_sentence());
        // "If it hangs, stop it. Don't run it again."
        let goes_on = words.has(lex::CONDITION_GOES_ON);
        let condition = if goes_on { self.sentence.condition } else { Condition::None };
        self.sentence = SentenceState { start: self.at, condition, ..SentenceState::default() };
        let opening = words.past(lex::CONJUNCTIONS).past(lex::PREFIXES);
        self.sentence.opening = self.at + words.len() - opening.len();
        let end = self.at + words.len();
        if self.try_frames(Position::SentenceStart) {
            return;
        }
        let asks = opening.starts(lex::QUESTION_STARTS)
            && !opening.starts(lex::PROHIBITIONS)
            && !opening.starts(lex::SHOULD_YOU);

        // "can you not push?" and "no npm, ok?" ask nothing.
        let is_order = !asks
            && ((words.has(lex::POLITE_QUESTIONS) && !words.has(lex::ALTERNATIVE_QUESTIONS))
                || words.last().is_some_and(|last| last.is(lex::TAGS)));

        if is_order || rest.get(words.len()).is_none_or(|mark| mark.text != "?") {
            if asks {
                // "why does it fail, don't change anything"
                self.at += words.iter().position(Token::is_break).unwrap_or(words.len());
            }
            while self.at < end && self.step(end) {}
        }
        self.at = self.at.max(end + 1).min(self.tokens.len());
    }

    /// Reads a clause, a link between two, or up to the end of an order. Returns whether the
    /// sentence may hold more.
    fn step(&mut self, end: usize) -> bool {
        if self.rest()[0].ends_clause() {
            return self.link();
        }
        if self.opening() || self.rest().clause().is_empty() {
            return true;
        }
        let (start, clause) = (self.at, self.rest().clause());
        self.sentence.starts.push(start);
        if self.reads_requests {
            self.try_frames(Position::Request);
        }
        self.note_subject(clause);
        while self.at < (start + clause.len()).min(end) {
            if self.rest().starts(lex::REPORTING) && !self.clause_so_far().has(lex::OWN_WORDS_CUES)
            {
                // "the README says jest, but use vitest"
                let own_words = self.tokens[self.at..end].iter().position(|word| word.is("but"));
                self.at = own_words.map_or(end, |length| self.at + length + 1);
                return true;
            }
            // Testing for the verb first spares trying these frames at most words.
            let is_after_subject = self.rest().starts(lex::VERBS_AFTER_SUBJECT);
            if (is_after_subject && self.try_frames(Position::AfterSubject))
                || (self.at > start && self.order_in_passing())
            {
                return true;
            }
            self.at += 1;
        }
        true
    }

    /// Passes punctuation or a conjunction, and with it a clause that shares the last one's
    /// subject.
    fn link(&mut self) -> bool {
        let (link, SentenceState { has_narrator, has_plural_subject, .. }) =
            (&self.rest()[0], &self.sentence);
        let before =
            &self.tokens[self.sentence.starts.first().copied().unwrap_or(self.at)..self.at];
        let introduces_text = link.text == ":"
            && before.has(lex::TEXT_NOUNS)
            && !before.has(lex::NOT_INTRODUCING_TEXT);
        let shares_subject = (link.is(lex::SEQUENCE_LINKS) && *has_narrator)
            || (link.is(lex::AND_OR_BUT)
                && *has_plural_subject
                && !before.last().is_some_and(Token::is_break))
            || (self.rest().starts(lex::SO_THAT_WE) && before.starts(lex::EDITING_TASKS));
        let next = &self.rest()[1..];
        let is_own = next.starts(lex::OWN_SUBJECT_STARTS)
            || next.starts(lex::COPULAS)
            || next.starts(lex::PASSIVE_PROHIBITIONS)
            || (!has_plural_subject && next.starts(lex::DO_NOT));
        self.at += 1 + if shares_subject && !is_own { next.clause().len() } else { 0 };
        !introduces_text
    }

    /// Looks for an order at the start of a clause and after each of its prefixes.
    fn opening(&mut self) -> bool {
        while !self.try_frames(Position::ClauseStart) {
            let rest = self.rest();
            let prefixes = [lex::REQUESTS, lex::FOR_THIS_TURN, lex::PREFIXES]
                .into_iter()
                .filter_map(|words| rest.after(words));
            let scope =
                if rest.starts(lex::NOT_A_SCOPE) { None } else { ending::whole_scope(rest) };
            let Some(after) = prefixes.chain(scope).min_by_key(|after| after.len()) else {
                return false;
            };
            self.sentence.is_for_turn |= rest.starts(lex::FOR_THIS_TURN);
            self.sentence.is_prompted |= rest.starts(lex::PROMPTING);
            self.at = self.tokens.len() - after.len();
        }
        true
    }

    fn note_subject(&mut self, clause: &[Token<'_>]) {
        if clause.starts(lex::WITHOUT_ASKING) && clause.starts("unless") {
            self.sentence.asks = true;
        } else if let Some(rest) = clause.after(lex::CONDITIONS) {
            let is_own = rest.starts(lex::YOU) || rest.first().is_some_and(Token::is_gerund);
            self.sentence.condition = if is_own { Condition::OwnWork } else { Condition::Other };
        }
        let is_plural = |word: &Token<'_>| word.word.ends_with('s') && !word.is(lex::FINITE_VERBS);
        let has_plural = clause.starts(lex::PLURAL_PRONOUNS)
            || (clause.starts(lex::DEFINITE_DETERMINERS) && clause.iter().take(4).any(is_plural));
        let describes = clause.has(lex::FORMS_OF_BE);
        self.sentence.has_plural_subject = has_plural && !describes;
        self.sentence.has_narrator = clause.starts(lex::NARRATORS) && !describes;
    }
}
