//! Which earlier rule a statement lifts or replaces.
//!
//! A rule ends only if the statement leaves no doubt that it is the one meant, and means all of it.
//! Otherwise both stay, and the user is shown the pair.

use std::collections::BTreeSet;

use super::compile::lexicon as lex;
use super::compile::phrases::{Phrases, stem};
use super::compile::tokens::{Kind, Token, tokenize};
use super::compile::{self, Reading, Span};
use super::{Check, Stance, judge};
use crate::item::Item;

/// They take back what was said last, without naming it.
const TAKE_BACK: &str = "
    scratch|scrap|strike|forget|ignore|disregard|cancel|nevermind|nvm that|this|it last? one|rule|instruction|bit|part?,
    never mind that|this? last? one|rule?, nevermind, nvm, i take that|it back,
    forget|ignore|disregard what i just? said, forget i said that|anything,
    forget|ignore|disregard|drop|scratch|lift|cancel the|my|that last|previous? rule|instruction|message|restriction";
const CORRECTING: &str = "
    instead, after all, actually, change of plan|plans, correction, i meant, scratch that, switch,
    switched, moved, rather than";
/// Words that any rule may have, and that so tell no two apart.
const EMPTY_WORDS: &str = "
    use, using, add, adding, write, writing, put, make, do, dont, not, never, no, always, stop,
    avoid, you, can, may, now, again, please, just, only, and, but, or, we, i, it, its, lets, ok,
    okay, actually, instead, more, anymore, go, ahead, here, about, should, must, rule";
/// Choices that exclude each other, besides [`lex::RIVALS`].
const OPPOSITES: [&str; 6] = [
    "tabs, spaces",
    "single, double",
    "camelcase, snake_case, kebab-case, pascalcase",
    "british, american",
    "postgres, postgresql, mysql, sqlite, mongodb",
    "javascript, typescript",
];

/// What becomes of an earlier rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It no longer holds.
    Lifted,
    /// The statement takes its place.
    Superseded,
    /// It holds, but for the exception that the statement makes.
    Narrowed,
    /// The statement may contradict it. Both stay.
    InConflict,
}

/// A statement that may be about an earlier rule.
pub struct Revision<'a> {
    tokens: Vec<Token<'a>>,
    stems: Vec<String>,
    reading: Reading,
}

/// An earlier rule that is in force.
#[derive(Clone, Copy)]
pub struct Earlier<'a> {
    /// Its words.
    pub item: &'a Item,
    /// Its lasting checks.
    pub checks: &'a [Check],
    /// Whether it was said in the last thing that the user said before the statement.
    pub is_latest: bool,
    /// Whether it was said in this session.
    pub is_chat: bool,
}

impl<'a> Revision<'a> {
    /// `None` for most statements, which have no word of change in them.
    pub fn of(statement: &'a Item) -> Option<Self> {
        let tokens = tokenize(&statement.text);
        let is_question = tokens.last()?.text == "?" && !tokens.has("can|could you|we");
        let stems = content(&tokens).into_iter().map(str::to_lowercase).collect();
        let revision =
            Self { stems, reading: compile::read(&statement.context, &statement.text), tokens };
        let has_cue = revision.permits().next().is_some()
            || revision.taken_back().is_some()
            || revision.topic().is_some()
            || revision.may_replace();
        (has_cue && !is_question && !statement.pasted).then_some(revision)
    }

    /// Whether it says nothing but "scratch that", and so means nothing once that is done.
    pub fn is_only_retraction(&self) -> bool {
        self.taken_back().is_some_and(|rest| {
            rest.iter().all(|token| token.is_break() || token.is(lex::PREFIXES))
        })
    }

    /// The fates of those of `rules` that it is about, by their index.
    pub fn fates(&self, rules: &[Earlier<'_>]) -> Vec<(usize, Fate)> {
        let each = |fate: &dyn Fn(&Earlier<'_>) -> Option<Fate>| -> Vec<(usize, Fate)> {
            rules
                .iter()
                .enumerate()
                .filter_map(|(index, rule)| Some((index, fate(rule)?)))
                .collect()
        };
        let mut fates = each(&|rule| self.by_checks(rule));
        let by_words: [(bool, fn(&Self, &Earlier<'_>) -> Option<Fate>); 3] = [
            (self.topic().is_some(), Self::by_topic),
            (self.may_replace(), Self::by_value),
            (self.taken_back().is_some(), Self::by_position),
        ];
        for (applies, way) in by_words {
            if applies && fates.is_empty() {
                fates = each(&|rule| way(self, rule));
                // The same rule can stand in several books.
                if fates.iter().any(|&(index, _)| rules[index].item.id != rules[fates[0].0].item.id)
                {
                    fates.iter_mut().for_each(|(_, fate)| *fate = Fate::InConflict);
                }
            }
        }
        // A task or a remark that is taken back needs no notice.
        fates.retain(|&(index, fate)| {
            rules[index].item.triage.pinned
                || fate == Fate::Superseded
                || !rules[index].checks.is_empty()
        });
        fates
    }

    /// A quick test that spares reading most of a large rulebook.
    fn shares_word_with(&self, rule: &Item) -> bool {
        let text = rule.text.to_lowercase();
        self.stems.iter().any(|stem| text.contains(stem))
    }

    fn permits(&self) -> impl Iterator<Item = &Check> {
        let lasting = self.reading.orders.iter().filter(|order| order.span == Span::Lasting);
        lasting.map(|order| &order.check).filter(|check| !check.stops())
    }

    fn by_checks(&self, rule: &Earlier<'_>) -> Option<Fate> {
        let bans: Vec<&Check> = rule.checks.iter().filter(|check| check.stops()).collect();
        let applying = |ban: &Check| {
            self.permits().filter(|permit| permit.outlasts_turn_for(ban)).collect::<Vec<_>>()
        };
        let is_touched =
            bans.iter().any(|ban| applying(ban).iter().any(|permit| judge::speaks_of(permit, ban)));
        let is_rival = |ban: &Check| {
            let instead = ban.instead.as_deref().and_then(|command| command.split(' ').next());
            instead
                .zip(self.reading.chosen.as_deref())
                .is_some_and(|(old, new)| old != new && are_rivals(old, new))
        };
        if !is_touched && !bans.iter().any(|ban| is_rival(ban)) {
            // "you can edit src/ now", after "never edit src/legacy".
            let is_wider = |ban: &&Check| {
                applying(ban).iter().any(|permit| {
                    matches!(
                        permit.target,
                        super::Target::Files(_, super::check::Paths::Pattern(_))
                    ) && judge::speaks_of(ban, permit)
                })
            };
            return bans.iter().any(is_wider).then_some(Fate::InConflict);
        }
        let is_ended = |ban: &&Check| {
            is_rival(ban) || applying(ban).iter().any(|permit| judge::covers(permit, ban))
        };
        Some(
            match (bans.iter().all(is_ended) && !has_other_rules(rule.item), &self.reading.chosen) {
                (true, Some(_)) => Fate::Superseded,
                (true, None) => Fate::Lifted,
                (false, _) if is_touched => Fate::Narrowed,
                (false, _) => Fate::InConflict,
            },
        )
    }

    /// What it permits or retracts, and whether it is a retraction.
    fn topic(&self) -> Option<(BTreeSet<&str>, bool)> {
        let is_once = self.tokens.has(lex::FOR_THIS_TURN) || self.tokens.has("if, when, unless");
        let topic = clause_starts(&self.tokens).find_map(|rest| {
            let permitted = || {
                rest.after(lex::PERMISSIONS).map(Phrases::clause).filter(|verb| {
                    !verb.starts("not, only")
                        && self.tokens.has("now, again, after all, actually, from now")
                })
            };
            let allowed = || {
                let clause = rest.clause();
                let at = (1..clause.len()).find(|&at| {
                    clause[at..]
                        .after(lex::COPULAS)
                        .is_some_and(|state| state.past(lex::DEGREES).starts(lex::ALLOWED))
                })?;
                clause[at..].has("now, again, after all, no longer, anymore").then(|| &clause[..at])
            };
            compile::retracted_topic(rest)
                .map(|words| (words, true))
                .or_else(|| Some((permitted().or_else(allowed)?, false)))
        });
        topic
            .map(|(words, is_retraction)| (content(words), is_retraction))
            .filter(|(words, _)| !words.is_empty() && !is_once)
    }

    /// For rules that compile to nothing: "you can add comments now", after "no comments".
    fn by_topic(&self, rule: &Earlier<'_>) -> Option<Fate> {
        let tokens = (rule.item.triage.pinned && self.shares_word_with(rule.item))
            .then(|| tokenize(&rule.item.text))?;
        let (topic, is_retraction) = self.topic()?;
        if !topic.is_subset(&content(&tokens)) {
            return None;
        }
        let is_compiled = rule.checks.iter().any(Check::stops);
        let bans = || {
            clause_starts(&tokens)
                .filter_map(|rest| rest.after(lex::PROHIBITIONS).or(rest.after(lex::BANS)))
        };
        let is_single = bans().count() <= 1
            && rule.checks.iter().filter(|check| check.stops() && check.instead.is_none()).count()
                <= 1;
        if is_retraction {
            return Some(if is_single { Fate::Lifted } else { Fate::InConflict });
        }
        let banned = bans()
            .map(|ban| content(ban.clause()))
            .find(|banned| topic.is_subset(banned) && !is_compiled)?;
        Some(if is_single && banned == topic { Fate::Lifted } else { Fate::InConflict })
    }

    fn may_replace(&self) -> bool {
        let tokens = &self.tokens;
        let has_cue = tokens.has(CORRECTING)
            || tokens.has("use")
            || (tokens.has("now") && tokens.has("is, are"));
        tokens.has("instead of") || (has_cue && tokens.iter().any(|token| family(token).is_some()))
    }

    /// "port 6543 instead", after "use port 5433".
    fn by_value(&self, rule: &Earlier<'_>) -> Option<Fate> {
        let is_stated = rule.item.triage.pinned
            || (rule.is_chat && rule.item.triage.kind != crate::Kind::Episodic);
        if !is_stated || !(rule.is_chat || self.shares_word_with(rule.item)) {
            return None;
        }
        let old = tokenize(&rule.item.text);
        let ((new_chosen, new_rejected), (old_chosen, _)) = (sides(&self.tokens), sides(&old));
        let is_in = |tokens: &[&Token<'_>], value: &Token<'_>| {
            tokens.iter().any(|token| token.text.eq_ignore_ascii_case(value.text))
        };
        let names_old = |value: &&&Token<'_>| {
            is_in(&new_rejected, value) && !value.is(EMPTY_WORDS) && !value.is(lex::FUNCTION_WORDS)
        };
        let is_choice = old.has(lex::CHOOSING) || old.has("prefer");
        let replaced = old_chosen.iter().find(|value| {
            names_old(value) && (family(value).is_some() || (is_choice && new_rejected.len() <= 2))
        });
        let rival = || {
            old_chosen.iter().find(|old| {
                let is_rival = |new: &&Token<'_>| {
                    family(new).is_some() && family(new) == family(old) && !is_in(&old_chosen, new)
                };
                !is_in(&new_chosen, old) && new_chosen.iter().any(is_rival)
            })
        };
        let value = replaced.or_else(rival)?;

        let about = |tokens: &[&Token<'_>]| -> BTreeSet<String> {
            let words = tokens.iter().filter(|token| {
                family(token).is_none() && !token.is(CORRECTING) && !token.is(lex::PREFIXES)
            });
            words
                .flat_map(|&token| content(std::slice::from_ref(token)))
                .map(str::to_owned)
                .collect()
        };
        let (new_about, old_about) = (about(&new_chosen), about(&old_chosen));
        let is_explicit = (self.tokens.has(CORRECTING)
            || (self.tokens.has("now, not") && rule.item.triage.pinned))
            && !self.tokens.has(lex::FOR_THIS_TURN)
            && !self.tokens.has("if, when");
        let is_same_matter = new_about.is_subset(&old_about)
            && (!new_about.is_empty() || is_choice || family(value) != Some(Family::Number));
        let has_one_value = old_chosen
            .iter()
            .all(|token| family(token).is_none() || token.text == value.text)
            && old.iter().filter(|token| token.is("and, but") || token.kind == Kind::Stop).count()
                <= usize::from(old.last()?.kind == Kind::Stop);
        let has_bans = rule.checks.iter().any(|check| check.stops() && check.instead.is_none());
        match (is_explicit, is_same_matter) {
            (true, _) if (is_same_matter || replaced.is_some()) && has_one_value && !has_bans => {
                Some(Fate::Superseded)
            }
            (true, _)
                if is_same_matter
                    || replaced.is_some()
                    || !new_about.is_disjoint(&old_about) && self.tokens.has("instead") =>
            {
                Some(Fate::InConflict)
            }
            (false, true)
                if is_choice && new_about == old_about && !self.tokens.has(lex::FOR_THIS_TURN) =>
            {
                Some(Fate::InConflict)
            }
            _ => None,
        }
    }

    /// What follows "scratch that".
    fn taken_back(&self) -> Option<&[Token<'a>]> {
        let opening = std::iter::successors(Some(self.tokens.as_slice()), |rest| {
            rest.split_first()
                .filter(|(first, _)| {
                    first.is_break()
                        || first
                            .is("no, oh, ok, okay, wait, actually, hmm, sorry, ah, please, oops")
                })
                .map(|(_, rest)| rest)
        });
        opening.last()?.after(TAKE_BACK).filter(|rest| {
            rest.clause().is_empty() || rest.starts(lex::NEW_CLAUSES) || rest.starts("go ahead")
        })
    }

    fn by_position(&self, rule: &Earlier<'_>) -> Option<Fate> {
        let is_task = || compile::read(&rule.item.context, &rule.item.text).asks_for_edits;
        rule.is_latest
            .then(|| if self.names_rule() || !is_task() { Fate::Lifted } else { Fate::InConflict })
    }

    /// Whether "that" in "scratch that" is said to be a rule, so that it is not the task beside it.
    pub fn names_rule(&self) -> bool {
        self.taken_back().is_some_and(|rest| self.tokens.before(rest).has("rule, restriction"))
    }
}

impl Check {
    /// "You can commit now" answers "ask before committing" once; it does not end the asking.
    pub fn outlasts_turn_for(&self, ban: &Self) -> bool {
        self.stance == Stance::Trust
            || ban.stance == Stance::Deny
            || matches!(ban.target, super::Target::Files(..))
    }
}

fn has_other_rules(rule: &Item) -> bool {
    compile::read(&rule.context, &rule.text).has_other_rules
        || clause_starts(&tokenize(&rule.text)).any(|rest| {
            rest.starts("always") && !rest.starts(lex::CHOOSING)
                || rest.starts("make sure") && !rest.has("dont, never, not")
        })
}

fn clause_starts<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = &'t [Token<'a>]> {
    let is_start =
        |at: &usize| *at == 0 || tokens[at - 1].is_break() || tokens[at - 1].is(lex::CONJUNCTIONS);
    (0..tokens.len()).filter(is_start).map(|at| {
        tokens[at..].past("ok, okay, actually, please, just, now, also, oh, well, alright")
    })
}

/// The stems of the words that say what something is about.
fn content<'t>(tokens: &'t [Token<'_>]) -> BTreeSet<&'t str> {
    let words = tokens.iter().filter(|token| {
        !token.is_break() && !token.is(EMPTY_WORDS) && !token.is(lex::FUNCTION_WORDS)
    });
    let parts = words.flat_map(|token| {
        if token.kind == Kind::Code { token.text } else { &token.word }.split(['/', ' ', '-'])
    });
    parts.filter(|part| !part.is_empty()).map(stem).collect()
}

/// The words that a statement settles on, and those that it rejects.
fn sides<'t, 'a>(tokens: &'t [Token<'a>]) -> (Vec<&'t Token<'a>>, Vec<&'t Token<'a>>) {
    let (mut chosen, mut rejected, mut is_rejecting) = (Vec::new(), Vec::new(), false);
    for (at, token) in tokens.iter().enumerate() {
        if tokens[at..].starts("not, instead of, rather than, never, dont, no, avoid") {
            is_rejecting = true;
        } else if token.is_break()
            || token.is("use, but, and") && !tokens[at.saturating_sub(1)].is("not, never, dont")
        {
            is_rejecting = false;
        } else if !token.is("of, than") {
            if is_rejecting { &mut rejected } else { &mut chosen }.push(token);
        }
    }
    (chosen, rejected)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    Number,
    Listed(usize),
}

/// The group of values, of which a rule can choose only one, that a word belongs to.
fn family(token: &Token<'_>) -> Option<Family> {
    let number = token.text.trim_start_matches([':', 'v']);
    if number.starts_with(|c: char| c.is_ascii_digit())
        && number.chars().all(|c| c.is_ascii_digit() || c == '.')
    {
        return Some(Family::Number);
    }
    let word = Token::word(token.text);
    lex::RIVALS.iter().chain(&OPPOSITES).position(|words| word.is(words)).map(Family::Listed)
}

fn are_rivals(a: &str, b: &str) -> bool {
    let family_of = |name| family(&Token::word(name));
    family_of(a).is_some() && family_of(a) == family_of(b)
}
