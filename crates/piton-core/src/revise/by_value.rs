//! "Port 6543 instead", compared with a rule that names another value of the same sort.

use piton_guard::compile::phrases::Phrases;
use piton_guard::compile::tokens::{Token, TokenKind, tokenize};

use super::lexicon as lex;
use super::words::{self, Stems};
use super::{Earlier, Fate};
use crate::item;

/// Choices that exclude each other, besides [`lex::RIVALS`].
const OPPOSITES: [&str; 6] = [
    lex::INDENTATION,
    lex::QUOTE_STYLES,
    lex::NAMING_STYLES,
    lex::SPELLINGS,
    lex::DATABASES,
    lex::SCRIPT_LANGUAGES,
];

/// A statement that gives a value.
pub(super) struct NewValue<'t, 'a> {
    tokens: &'t [Token<'a>],
    sides: Sides<'t, 'a>,
    stems: Stems,
}

/// The words that a statement settles on, and those that it rejects.
#[derive(Default)]
struct Sides<'t, 'a> {
    chosen: Vec<&'t Token<'a>>,
    rejected: Vec<&'t Token<'a>>,
}

/// A group of values, of which a rule can choose only one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ValueFamily {
    /// A port is not replaced by a count, nor a count by a version.
    Number {
        is_large: bool,
        has_dot: bool,
    },
    Listed(usize),
}

impl<'t, 'a> NewValue<'t, 'a> {
    pub(super) fn of(tokens: &'t [Token<'a>]) -> Option<Self> {
        // The erased word may have been the value, or what it is for.
        if tokens.iter().any(Token::is_erased) {
            return None;
        }
        let has_cue = tokens.has(lex::CORRECTING)
            || tokens.has("use")
            || (tokens.has("now") && tokens.has(lex::IS_OR_ARE));
        let has_value = tokens.has("instead of")
            || (has_cue && tokens.iter().any(|token| family(token).is_some()));
        let is_once = || tokens.has(lex::FOR_THIS_TURN) || tokens.has(lex::IF_OR_WHEN);
        if !has_value || is_once() {
            return None;
        }
        Some(Self { tokens, sides: Sides::of(tokens), stems: words::content(tokens) })
    }

    pub(super) fn fate(&self, rule: &Earlier<'_>) -> Option<Fate> {
        let opinion = rule.item.triage;
        let is_candidate = if rule.is_chat {
            opinion.pinned || opinion.kind != item::Kind::Episodic
        } else {
            opinion.pinned && words::may_share(&self.stems, &rule.item.text)
        };
        if !is_candidate {
            return None;
        }
        let tokens = tokenize(&rule.item.text);
        let (old, new) = (Sides::of(&tokens), &self.sides);
        let is_choice = tokens.has(lex::CHOOSING) || tokens.has("prefer");
        let named = old.chosen.iter().find(|value| {
            new.rejects(value)
                && (family(value).is_some()
                    || (is_choice && new.rejected.len() <= 2 && is_what_is_used(value, &tokens)))
        });
        let value =
            named.or_else(|| old.chosen.iter().find(|value| new.has_rival_of(value, &old)))?;

        let (new_matter, old_matter) = (new.matter(), old.matter());
        let is_number = matches!(family(value), Some(ValueFamily::Number { .. }));
        let is_port = family(value) == Some(ValueFamily::Number { is_large: true, has_dot: false });
        let is_same_matter = new_matter.is_subset(&old_matter)
            && (!new_matter.is_empty() || !is_number || (is_choice && (is_port || rule.is_latest)));
        let is_correction = self.tokens.has(lex::CORRECTING)
            || (self.tokens.has(lex::NOW_OR_NOT) && opinion.pinned);
        if !is_correction {
            let may_conflict = is_choice && new_matter == old_matter;
            return if may_conflict { Some(Fate::InConflict) } else { None };
        }
        if !is_same_matter && named.is_none() {
            let may_conflict = self.tokens.has("instead") && !new_matter.is_disjoint(&old_matter);
            return if may_conflict { Some(Fate::InConflict) } else { None };
        }
        // Ending the rule must end nothing but that value.
        let has_other_values =
            old.chosen.iter().any(|other| family(other).is_some() && other.text != value.text);
        let has_other_clauses = tokens[..tokens.len() - 1]
            .iter()
            .any(|token| token.is(lex::AND_OR_BUT) || token.kind == TokenKind::Stop);
        let has_bans = rule.checks.iter().any(|check| check.stops() && check.instead.is_none());
        Some(if has_other_values || has_other_clauses || has_bans {
            Fate::InConflict
        } else {
            Fate::Superseded
        })
    }
}

impl<'t, 'a> Sides<'t, 'a> {
    fn of(tokens: &'t [Token<'a>]) -> Self {
        let (mut sides, mut is_rejecting) = (Self::default(), false);
        for (at, token) in tokens.iter().enumerate() {
            let is_negated = at > 0 && tokens[at - 1].is(lex::NEGATED_VERB);
            if tokens[at..].starts(lex::REJECTING) {
                is_rejecting = true;
            } else if token.is_break() || (token.is(lex::ENDS_OF_REJECTION) && !is_negated) {
                is_rejecting = false;
            } else if !token.is(lex::OF_OR_THAN) {
                if is_rejecting { &mut sides.rejected } else { &mut sides.chosen }.push(token);
            }
        }
        sides
    }

    fn rejects(&self, value: &Token<'_>) -> bool {
        holds(&self.rejected, value)
            && !value.is(lex::EMPTY_WORDS)
            && !value.is(lex::FUNCTION_WORDS)
    }

    /// True if this side chooses another value of the same family, and one that `old` does not
    /// have.
    fn has_rival_of(&self, value: &Token<'_>, old: &Sides<'_, '_>) -> bool {
        let is_rival = |new: &&Token<'_>| family(new) == family(value) && !holds(&old.chosen, new);
        family(value).is_some() && !holds(&self.chosen, value) && self.chosen.iter().any(is_rival)
    }

    /// What the value is for.
    fn matter(&self) -> Stems {
        words::content(self.chosen.iter().copied().filter(|token| {
            family(token).is_none() && !token.is(lex::CORRECTING) && !token.is(lex::PREFIXES)
        }))
    }
}

/// True if `value` is the whole name in "use axios for requests".
fn is_what_is_used(value: &Token<'_>, tokens: &[Token<'_>]) -> bool {
    let is_it = |rest: &[Token<'_>]| {
        rest.first().is_some_and(|name| name.text == value.text)
            && (rest[1..].clause().is_empty() || rest[1..].starts(lex::FUNCTION_WORDS))
    };
    (0..tokens.len()).any(|at| tokens[at..].after(lex::USE_OR_PREFER).is_some_and(is_it))
}

fn holds(tokens: &[&Token<'_>], value: &Token<'_>) -> bool {
    tokens.iter().any(|token| token.text.eq_ignore_ascii_case(value.text))
}

fn family(token: &Token<'_>) -> Option<ValueFamily> {
    let number = token.text.trim_start_matches([':', 'v']);
    if number.starts_with(|c: char| c.is_ascii_digit())
        && number.chars().all(|c| c.is_ascii_digit() || c == '.')
    {
        return Some(ValueFamily::Number {
            is_large: number.len() >= 4 && !number.contains('.'),
            has_dot: number.contains('.'),
        });
    }
    let word = Token::word(token.text);
    lex::RIVALS.iter().chain(&OPPOSITES).position(|words| word.is(words)).map(ValueFamily::Listed)
}
