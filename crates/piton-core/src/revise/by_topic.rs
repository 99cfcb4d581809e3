//! "You can add comments again", "mocks are fine in the payments tests" and "forget the rule about
//! tabs", compared with a rule's words.

use std::iter::once;

use piton_guard::compile;
use piton_guard::compile::inflection::stem;
use piton_guard::compile::phrases::Phrases;
use piton_guard::compile::tokens::{Token, tokenize};

use super::lexicon as lex;
use super::words::{self, Stems};
use super::{Earlier, Fate};

pub(super) struct RevisedTopic {
    topic: Topic,
    manner: Manner,
    /// True if the statement says that something has changed: "now", "again", "scratch that".
    is_change: bool,
}

/// What an order or a permission is about: "mocks" and "the payments tests".
struct Topic {
    subject: Stems,
    /// Where or when it holds. Empty for everywhere.
    scope: Stems,
}

#[derive(Clone, Copy, PartialEq)]
enum Manner {
    /// "forget the rule about …"
    Retracted,
    /// "you can …". A plain verb is one such as "use" or "add", which a ban can do without.
    Permitted { has_plain_verb: bool },
    /// "… are fine", which may only report that they work.
    Approved,
    /// "no need to …", which is about a duty and not a ban.
    Excused,
}

impl Topic {
    /// `None` if a secret was erased from the words: all markers look alike, so they cannot tell
    /// which rule is meant.
    fn of(words: &[Token<'_>]) -> Option<Self> {
        if words.iter().any(Token::is_erased) {
            return None;
        }
        let scope_start = words.iter().position(|token| token.is(lex::SCOPE_STARTS));
        let (subject, scope) = words.split_at(scope_start.unwrap_or(words.len()));
        let subject = match subject.last() {
            // At the end of a phrase it is the name of a type: "never use any".
            Some(last) if last.is("any") => Stems::from([stem("any")]),
            _ => words::subject(subject),
        };
        Some(Self { subject, scope: words::subject(scope) })
    }

    fn stems(&self) -> Stems {
        &self.subject | &self.scope
    }
}

impl RevisedTopic {
    pub(super) fn of(tokens: &[Token<'_>]) -> Option<Self> {
        let mut clauses = once(words::past_correction(tokens)).chain(words::clause_starts(tokens));
        let (mut topic, manner) = clauses.find_map(topic_and_manner)?;
        // "in the payments tests, mocks are fine"
        let opening = words::past_correction(tokens);
        if opening.starts(lex::SCOPE_STARTS) && !opening.starts(lex::PREFIXES) {
            topic.scope.extend(words::subject(opening.clause()));
        }
        let is_change = tokens.has(lex::SIGNS_OF_CHANGE) || words::opens_with_correction(tokens);
        let says_enough = manner == Manner::Retracted || is_change || !topic.scope.is_empty();
        if topic.subject.is_empty() || tokens.has(lex::FOR_THIS_TURN) || !says_enough {
            return None;
        }
        // "you can add comments again, if they say why" ends no rule.
        let is_change = is_change && !tokens.has(lex::ONLY_IN_SOME_CASE);
        Some(Self { topic, manner, is_change })
    }

    pub(super) fn fate(&self, rule: &Earlier<'_>) -> Option<Fate> {
        if !words::may_share(&self.topic.subject, &rule.item.text) || !rule.is_rule() {
            return None;
        }
        let tokens = tokenize(&rule.item.text);
        let mut bans = orders(&tokens, &[lex::PROHIBITIONS, lex::BANS]);
        // An entry of a list under "Never:".
        if tokenize(&rule.item.context).has(lex::PROHIBITIONS) && bans.is_empty() {
            bans.extend(Topic::of(tokens.clause()));
        }
        let duties = orders(&tokens, &[lex::DUTIES]);
        let own_checks =
            rule.checks.iter().filter(|check| check.stops() && check.instead.is_none());
        let is_single = bans.len() <= 1 && own_checks.count() <= 1;

        let concerned = match self.manner {
            Manner::Retracted if self.topic.stems().is_subset(&words::content(&tokens)) => {
                return Some(if is_single { Fate::Lifted } else { Fate::InConflict });
            }
            Manner::Retracted => return None,
            // Its checks have been asked already.
            Manner::Permitted { .. } | Manner::Excused if rule.is_enforced() => return None,
            Manner::Permitted { .. } | Manner::Approved => &bans,
            Manner::Excused => &duties,
        };
        match concerned.iter().find_map(|order| self.fate_of(order)) {
            Some(fate) if is_single && bans.len() + duties.len() == 1 => Some(fate),
            Some(_) => Some(Fate::Narrowed),
            // "npm is fine in docs/", after "use pnpm, not npm"
            None if self.manner != Manner::Excused => {
                let rejected = orders(&tokens, &["not"]);
                rejected.iter().find_map(|order| self.fate_of(order)).and(Some(Fate::Narrowed))
            }
            None => None,
        }
    }

    /// What becomes of one order of a rule.
    fn fate_of(&self, order: &Topic) -> Option<Fate> {
        let Topic { subject, scope } = &self.topic;
        if *subject != order.subject {
            // "you can write doc comments again", after "no comments"
            let is_one_kind = self.manner == (Manner::Permitted { has_plain_verb: true })
                && !order.subject.is_empty()
                && subject.is_superset(&order.subject);
            return if is_one_kind { Some(Fate::Narrowed) } else { None };
        }
        let is_everywhere = scope.is_empty() || *scope == order.scope;
        Some(if is_everywhere && self.is_change { Fate::Lifted } else { Fate::Narrowed })
    }
}

/// The topic of each clause that starts with one of `openings`, and of the alternatives that follow
/// it: "never use mocks or snapshots" has two.
fn orders(tokens: &[Token<'_>], openings: &[&'static str]) -> Vec<Topic> {
    let mut topics = Vec::new();
    for clause in words::clause_starts(tokens) {
        let mut rest =
            openings.iter().filter_map(|opening| clause.after(opening)).min_by_key(|it| it.len());
        while let Some(order) = rest {
            topics.extend(Topic::of(order.clause()));
            let after = order.past_clause();
            let next = after.past_mark(",").after(lex::LIST_JOINERS).or(after.after_mark(","));
            rest = next.filter(|next| {
                !words::subject(next.clause()).is_empty() && !next.starts(lex::NEW_CLAUSES)
            });
        }
    }
    topics
}

/// What the clause that starts `tokens` takes back, permits or excuses.
fn topic_and_manner(tokens: &[Token<'_>]) -> Option<(Topic, Manner)> {
    if let Some(words) = compile::retracted_topic(tokens) {
        return Some((Topic::of(words)?, Manner::Retracted));
    }
    if let Some(words) = tokens.after(lex::EXCUSING) {
        return Some((Topic::of(words::with_condition(words))?, Manner::Excused));
    }
    if let Some(words) = tokens.after(lex::PERMISSIONS).or(tokens.after(lex::GO_AHEAD_AND)) {
        if words.starts(lex::NOT_OR_ONLY) {
            return None;
        }
        let manner = Manner::Permitted { has_plain_verb: words.starts(lex::EMPTY_WORDS) };
        return Some((Topic::of(words::with_condition(words))?, manner));
    }
    // "comments are fine". With "the comments", it is a report on the work.
    let clause = tokens.clause();
    let state =
        |at: usize| tokens[at..].after(lex::COPULAS)?.past(lex::DEGREES).after(lex::ALLOWED);
    let (verb, rest) = (1..clause.len()).find_map(|at| Some((at, state(at)?)))?;
    if clause.starts(lex::DEFINITE) {
        return None;
    }
    let scope = Topic::of(words::with_condition(rest))?.scope;
    Some((Topic { scope, ..Topic::of(&clause[..verb])? }, Manner::Approved))
}
