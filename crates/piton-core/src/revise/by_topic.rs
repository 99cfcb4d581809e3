//! "You can add comments again" and "forget the rule about tabs", compared with a rule's words.

use piton_guard::Check;
use piton_guard::compile;
use piton_guard::compile::phrases::Phrases;
use piton_guard::compile::tokens::{Token, tokenize};

use super::lexicon as lex;
use super::words::{self, Stems};
use super::{Earlier, Fate};

pub(super) struct RevisedTopic {
    stems: Stems,
    manner: Manner,
}

#[derive(Clone, Copy, PartialEq)]
enum Manner {
    /// "forget the rule about …"
    Retracted,
    /// "you can … now"
    Permitted,
    /// "… are fine now", which may only report that they work.
    Approved,
}

impl RevisedTopic {
    pub(super) fn of(tokens: &[Token<'_>]) -> Option<Self> {
        let (words, manner) = words::clause_starts(tokens).find_map(|rest| {
            let retracted = || Some((compile::retracted_topic(rest)?, Manner::Retracted));
            let permitted = || {
                let verb =
                    rest.after(lex::PERMISSIONS).filter(|verb| !verb.starts(lex::NOT_OR_ONLY))?;
                if !tokens.has(lex::PERMISSION_IS_NEW) {
                    return None;
                }
                Some((verb.clause(), Manner::Permitted))
            };
            retracted()
                .or_else(permitted)
                .or_else(|| Some((approved(rest.clause())?, Manner::Approved)))
        })?;
        // All markers look alike, so they cannot tell which rule is meant.
        if words.iter().any(Token::is_erased) {
            return None;
        }
        let is_once = tokens.has(lex::FOR_THIS_TURN) || tokens.has(lex::ONLY_IN_SOME_CASE);
        let stems = words::content(words);
        if stems.is_empty() || is_once { None } else { Some(Self { stems, manner }) }
    }

    pub(super) fn fate(&self, rule: &Earlier<'_>) -> Option<Fate> {
        if !rule.item.triage.pinned || !words::may_share(&self.stems, &rule.item.text) {
            return None;
        }
        let tokens = tokenize(&rule.item.text);
        let bans = words::clause_starts(&tokens)
            .filter_map(|rest| rest.after(lex::PROHIBITIONS).or(rest.after(lex::BANS)));
        let banned: Vec<Stems> = bans.map(|ban| words::content(ban.clause())).collect();
        let own_checks =
            rule.checks.iter().filter(|check| check.stops() && check.instead.is_none());
        let is_single = banned.len() <= 1 && own_checks.count() <= 1;
        let (is_about_it, is_all_of_it) = match self.manner {
            Manner::Retracted => (self.stems.is_subset(&words::content(&tokens)), true),
            // Its checks have been asked already.
            Manner::Permitted | Manner::Approved if rule.checks.iter().any(Check::stops) => {
                return None;
            }
            Manner::Permitted => {
                (banned.iter().any(|ban| self.stems.is_subset(ban)), banned.contains(&self.stems))
            }
            Manner::Approved => (banned.contains(&self.stems), true),
        };
        if !is_about_it {
            return None;
        }
        Some(if is_single && is_all_of_it { Fate::Lifted } else { Fate::InConflict })
    }
}

/// The subject of "comments are fine now".
fn approved<'t, 'a>(clause: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let is_verb = |at: &usize| {
        clause[*at..]
            .after(lex::COPULAS)
            .is_some_and(|state| state.past(lex::DEGREES).starts(lex::ALLOWED))
    };
    let (subject, state) = clause.split_at((1..clause.len()).find(is_verb)?);
    let is_change = state.has(lex::APPROVAL_IS_NEW);
    if is_change && !subject.starts("the") { Some(subject) } else { None }
}
