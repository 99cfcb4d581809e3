//! The shapes of sentences that forbid or permit something, and the walk that looks for them.
//!
//! The walk keeps track of what makes an order no order: a question, a condition, someone else's
//! words, or a subject other than the agent. Each shape is a method that returns whether it read
//! one.

mod asking;
mod bans;
mod choices;
mod fences;
mod idioms;
mod permissions;
mod requests;
mod subjects;

pub(super) use choices::Choice;
pub use permissions::retracted_topic;

use super::lexicon as lex;
use super::nouns::Aim;
use super::phrases::Phrases;
use super::tokens::{Kind, Token};
use super::topic::{Reader, Topic};
use super::{Order, Reading, Span, ending};
use crate::check::{Access, Check, Paths, Policy, Target};
use crate::invocation::Invocation;

/// After one of these, a bare "not" forbids.
const PROMPTING: &str = "
    can, could, would, will, make sure, be sure|careful, ensure, try, remember, please";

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
struct Sentence {
    /// Where its clauses begin, after any prefixes.
    starts: Vec<usize>,
    condition: Condition,
    /// It has a prefix such as "this time".
    is_for_turn: bool,
    /// It starts "unless I say so".
    asks: bool,
    /// "can you" or "make sure" came first.
    is_prompted: bool,
    /// The last clause was "I'll …", so "and push" is no request.
    has_narrator: bool,
    /// The last clause was "the scripts …", so "and never push" is no ban.
    has_plural_subject: bool,
}

pub(super) struct Scanner<'t, 'a> {
    tokens: &'t [Token<'a>],
    hears_requests: bool,
    at: usize,
    sentence: Sentence,
    pub reading: Reading,
    pub choices: Vec<Choice>,
}

impl<'t, 'a> Scanner<'t, 'a> {
    pub(super) fn read(tokens: &'t [Token<'a>], hears_requests: bool) -> Self {
        let mut scanner = Self {
            tokens,
            hears_requests,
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

    fn rest(&self) -> &'t [Token<'a>] {
        &self.tokens[self.at..]
    }

    /// The words of the current clause up to here.
    fn clause_so_far(&self) -> &'t [Token<'a>] {
        &self.tokens[self.sentence.starts.last().copied().unwrap_or(self.at).min(self.at)..self.at]
    }

    fn reader(&self) -> Reader<'t, 'a> {
        Reader { earlier: &self.tokens[..self.at], is_lenient: false }
    }

    fn sentence(&mut self) {
        let rest = self.rest();
        // "If it hangs, stop it. Don't run it again."
        let goes_on = rest
            .split(|token| token.kind == Kind::Stop)
            .next()
            .is_some_and(|words| words.has("again, in that case, then"));
        let condition = if goes_on { self.sentence.condition } else { Condition::None };
        self.sentence = Sentence { condition, ..Sentence::default() };
        let words = rest.split(|token| token.kind == Kind::Stop).next().unwrap_or(rest);
        let end = self.at + words.len();
        let opening = words.past(lex::CONJUNCTIONS).past(lex::PREFIXES);
        let asks = opening.starts(lex::QUESTION_STARTS)
            && !opening.starts(lex::PROHIBITIONS)
            && !opening.starts("should you need|want|have|wish");
        self.request_to_read(opening);
        // "can you not push?" and "no npm, ok?" ask nothing.
        let is_order = !asks
            && ((words.has("can|could|would|will you, can|could we")
                && !words.has("or is|are|do|does|not|am"))
                || words.last().is_some_and(|last| last.is(lex::TAGS)));
        // "new deps? ask first"
        let is_topic =
            rest.get(words.len() + 1..).is_some_and(|next| self.answered_topic(words, next));
        if is_topic {
            return;
        }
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
        if self.hears_requests {
            self.request();
        }
        self.note_subject(clause);
        while self.at < (start + clause.len()).min(end) {
            if self.rest().starts(lex::REPORTING)
                && !self.clause_so_far().has("i, ive, worth, should have")
            {
                // "the README says jest, but use vitest"
                let own_words = self.tokens[self.at..end].iter().position(|word| word.is("but"));
                self.at = own_words.map_or(end, |length| self.at + length + 1);
                return true;
            }
            if self.about_subject() || (self.at > start && self.order_in_passing()) {
                return true;
            }
            self.at += 1;
        }
        true
    }

    /// Passes punctuation or a conjunction, and with it a clause that shares the last one's
    /// subject.
    fn link(&mut self) -> bool {
        let (link, Sentence { has_narrator, has_plural_subject, .. }) =
            (&self.rest()[0], &self.sentence);
        let before =
            &self.tokens[self.sentence.starts.first().copied().unwrap_or(self.at)..self.at];
        let introduces_text = link.text == ":"
            && before.has(lex::TEXT_NOUNS)
            && !before.has("rule, rules, to you, for you, to self");
        let shares_subject = (link.is("and, or, then") && *has_narrator)
            || (link.is("and, but")
                && *has_plural_subject
                && !before.last().is_some_and(Token::is_break))
            || (self.rest().starts("so that? we") && before.starts(lex::EDITING_TASKS));
        let next = &self.rest()[1..];
        let is_own = next.starts("please, you, we never|dont, that, the, this")
            || next.starts(lex::COPULAS)
            || next.starts(lex::PASSIVE_PROHIBITIONS)
            || (!has_plural_subject && next.starts("dont, do not"));
        self.at += 1 + if shares_subject && !is_own { next.clause().len() } else { 0 };
        !introduces_text
    }

    /// Looks for an order at the start of a clause and after each of its prefixes.
    fn opening(&mut self) -> bool {
        while !self.order() {
            let rest = self.rest();
            let prefixes = [lex::REQUESTS, lex::FOR_THIS_TURN, lex::PREFIXES]
                .into_iter()
                .filter_map(|words| rest.after(words));
            let scope = ending::whole_scope(rest).filter(|_| !rest.starts("to, for it|this|that"));
            let Some(after) = prefixes.chain(scope).min_by_key(|after| after.len()) else {
                return false;
            };
            self.sentence.is_for_turn |= rest.starts(lex::FOR_THIS_TURN);
            self.sentence.is_prompted |= rest.starts(PROMPTING);
            self.at = self.tokens.len() - after.len();
        }
        true
    }

    fn order(&mut self) -> bool {
        self.fence()
            || self.permission()
            || self.inverted_passive()
            || self.prohibition()
            || self.ban()
            || self.none_of()
            || self.keep_off()
            || self.leave_alone()
            || self.ask_first()
            || self.choice()
            || self.own_job()
            || self.without()
            || self.verdict_on_label()
    }

    fn note_subject(&mut self, clause: &[Token<'_>]) {
        if clause.starts(lex::WITHOUT_ASKING) && clause.starts("unless") {
            self.sentence.asks = true;
        } else if let Some(rest) = clause.after(lex::CONDITIONS) {
            let is_own = rest.starts("you, youre") || rest.first().is_some_and(Token::is_gerund);
            self.sentence.condition = if is_own { Condition::OwnWork } else { Condition::Other };
        }
        let is_plural = |word: &Token<'_>| word.word.ends_with('s') && !word.is(lex::FINITE_VERBS);
        let has_plural = clause.starts("they, these, those")
            || (clause.starts("the, our, my") && clause.iter().take(4).any(is_plural));
        let describes = clause.has("is, are, was");
        self.sentence.has_plural_subject = has_plural && !describes;
        self.sentence.has_narrator = clause.starts(lex::NARRATORS) && !describes;
    }

    fn deny(&mut self, topic: Option<Topic>) -> bool {
        topic.is_some_and(|topic| self.add(Policy::Deny, topic, Span::Lasting))
    }

    /// Records an order and moves past it.
    fn add(&mut self, policy: Policy, topic: Topic, span: Span) -> bool {
        let Topic { aims, ending } = topic;
        let policy = match policy {
            Policy::Deny if ending.asks || self.sentence.asks => Policy::Ask,
            Policy::Permit if ending.asks => Policy::Trust,
            policy => policy,
        };
        let span = if ending.is_for_turn || self.sentence.is_for_turn { Span::Turn } else { span };
        aims.into_iter().for_each(|aim| self.record(policy, aim, span));
        self.at =
            self.tokens.len().saturating_sub(ending.left).max(self.at + 1).min(self.tokens.len());
        true
    }

    fn record(&mut self, policy: Policy, aim: Aim, mut span: Span) {
        let Aim { target, naming, except, is_exact } = aim;
        let mut check = Check { naming, except, ..Check::new(policy, target) };
        match self.sentence.condition {
            Condition::None => {}
            // It is known to hold now, and no longer.
            _ if !check.stops() => span = Span::Turn,
            _ if self.outlives_condition(&check) => {}
            _ => {
                self.reading.has_other_rules = true;
                return;
            }
        }
        // A clause that is partly erased may have said less than it seems to, so it lifts nothing.
        let mut clause = self.clause_so_far().iter().chain(self.rest().clause());
        if !check.stops() && !check.is_erased() && clause.any(Token::is_erased) {
            span = Span::Turn;
        }
        if span == Span::Lasting
            && policy == Policy::Deny
            && check.except.is_empty()
            && check.target == Target::Files(Access::Write, Paths::All)
        {
            span = Span::TurnWithoutTask;
        }
        // "when you call rsync, never use --delete"
        let condition = self
            .sentence
            .starts
            .first()
            .filter(|_| self.sentence.condition != Condition::None)
            .map(|&start| self.tokens[start..].clause());
        let is_program = |word: &&Token<'_>| word.is(lex::PROGRAMS) || word.is_erased();
        if let Target::Argument(flag) = &check.target
            && let Some(program) = condition.and_then(|words| words.iter().find(is_program))
        {
            check.target = Target::Command(vec![program.text.to_lowercase(), flag.clone()]);
        }
        // The rule is about `prisma migrate`, whether or not `npx` runs it.
        if let Target::Command(words) = &mut check.target
            && (policy == Policy::Deny || policy == Policy::Ask || span == Span::Turn)
        {
            let invocation = Invocation::parse(words);
            if invocation.is("project") && !invocation.wrapped.is_empty() {
                *words = invocation.wrapped;
            }
        }
        self.reading.orders.push(Order { check, span, is_exact });
    }

    /// Whether a ban means the same without its condition, as "if the push fails, don't force it"
    /// does.
    fn outlives_condition(&self, check: &Check) -> bool {
        let is_override = match &check.target {
            Target::Command(words) => words
                .iter()
                .any(|word| word.starts_with("--force") || word == "--no-verify" || word == "-f"),
            Target::Action(name) => {
                ["force-pushing", "skipping git hooks"].contains(&name.as_str())
            }
            target => matches!(target, Target::Argument(_)),
        };
        let is_choice = matches!(check.target, Target::Command(_))
            && (!self.choices.is_empty() || self.tokens.has("use, used"));
        is_override
            || (self.sentence.condition == Condition::OwnWork
                && (is_choice || check.policy == Policy::Ask))
    }
}
