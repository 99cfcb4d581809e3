//! "Port 6543 instead" and "oh wait, this repo is npm", compared with a rule that names another
//! value for the same thing.

use piton_guard::compile::phrases::Phrases;
use piton_guard::compile::tokens::{Token, TokenKind, tokenize};

use super::lexicon as lex;
use super::words::{self, Stems};
use super::{Earlier, Fate};

/// Choices that exclude each other, besides [`lex::RIVALS`].
const OPPOSITES: [&str; 6] = [
    lex::INDENTATION,
    lex::QUOTE_STYLES,
    lex::NAMING_STYLES,
    lex::SPELLINGS,
    lex::DATABASES,
    lex::SCRIPT_LANGUAGES,
];

/// A longer statement says more than a value, so it neither replaces nor is replaced by one.
const MAX_TOKENS: usize = 32;

/// A statement that gives a value.
pub(super) struct NewValue<'t, 'a> {
    tokens: &'t [Token<'a>],
    sides: Sides<'t, 'a>,
    /// True if it says that it corrects something, or says how the project is.
    is_correction: bool,
}

/// The words that a statement settles on, and those that it rejects.
#[derive(Default)]
struct Sides<'t, 'a> {
    chosen: Vec<&'t Token<'a>>,
    rejected: Vec<&'t Token<'a>>,
    /// The name in "use axios for requests".
    used: Option<&'t Token<'a>>,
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
        // An erased word may have been the value, or what it is for.
        if tokens.len() > MAX_TOKENS || tokens.iter().any(Token::is_erased) {
            return None;
        }
        let said = words::past_correction(tokens);
        let mut clauses = words::clause_starts(said).map(|clause| clause.past(lex::NOTICING));
        let said = before_task(clauses.find(|it| it.starts(lex::PROJECT_IS)).unwrap_or(said));
        let is_correction = words::opens_with_correction(tokens)
            || said.has(lex::CORRECTING)
            || said.starts(lex::PROJECT_IS)
            || (said.has("now") && said.has(lex::IS_OR_ARE));
        if !is_correction && !said.has("use") {
            return None;
        }
        let is_unsure = said.starts(lex::IS_OR_ARE) || said.has(lex::NOT_A_DECISION);
        if is_unsure || said.has(lex::FOR_THIS_TURN) || tokens.has(lex::IF_OR_WHEN) {
            return None;
        }
        let sides = Sides::of(said);
        // "the script uses npm" describes something, by a word too general to count as a subject.
        let describes = said.starts("the") && said.has("uses") && !said.starts(lex::PROJECT_IS);
        if describes && sides.subject().is_empty() {
            return None;
        }
        let has_value = sides.used.is_some()
            || said.has("instead of")
            || sides.chosen.iter().any(|token| family(token).is_some());
        if has_value { Some(Self { tokens, sides, is_correction }) } else { None }
    }

    pub(super) fn fate(&self, rule: &Earlier<'_>) -> Option<Fate> {
        if !self.may_concern(rule) {
            return None;
        }
        let tokens = tokenize(&rule.item.text);
        if tokens.len() > MAX_TOKENS {
            return None;
        }
        let old = Sides::of(&tokens);
        let value = self.contested(&old)?;
        if !self.has_same_subject(value, &old, rule) {
            return None;
        }
        // A task keeps its place, and the agent reads the correction after it.
        let is_fact = tokens.has(lex::STATING) && !words::has_task(&tokens);
        let is_rule = rule.is_rule();
        if !is_rule && !is_fact {
            return None;
        }
        if !self.is_correction && !self.tokens.has(lex::NOW_OR_NOT) {
            let is_choice = tokens.has(lex::CHOOSING) || tokens.has("prefer");
            let may_conflict = is_choice && self.sides.subject() == old.subject();
            return if may_conflict { Some(Fate::InConflict) } else { None };
        }
        // Ending the rule must end nothing but that value.
        let is_other_value = |other: &&Token<'_>| {
            family(other).is_some() && other.text != value.text && !holds(&self.sides.chosen, other)
        };
        let has_other_values = old.chosen.iter().any(is_other_value);
        let has_other_clauses = tokens[..tokens.len() - 1]
            .iter()
            .any(|token| token.is(lex::AND_OR_BUT) || token.kind == TokenKind::Stop);
        let other_rejected = old.rejected.iter().copied().filter(|it| family(it) != family(value));
        let has_other_bans = !words::subject(other_rejected).is_empty()
            && rule.checks.iter().any(|check| check.stops() && check.instead.is_none());
        Some(if has_other_values || has_other_clauses || has_other_bans {
            Fate::InConflict
        } else {
            Fate::Superseded
        })
    }

    /// True if `rule` chooses another value for just the same thing. Neither need be the later.
    pub(super) fn excludes(&self, rule: &Earlier<'_>) -> bool {
        let tokens = tokenize(&rule.item.text);
        let old = Sides::of(&tokens);
        let is_same = |value| self.has_same_subject(value, &old, rule);
        self.contested(&old).is_some_and(is_same)
            && self.sides.subject() == old.subject()
            && rule.is_rule()
    }

    /// A quick test that spares reading most of a large rulebook.
    fn may_concern(&self, rule: &Earlier<'_>) -> bool {
        if rule.is_chat {
            return true;
        }
        let named = self.sides.chosen.iter().chain(&self.sides.rejected).copied();
        rule.item.triage.pinned && words::may_share(&words::content(named), &rule.item.text)
    }

    /// The value in `old` that this statement decides otherwise.
    fn contested<'o, 'b>(&self, old: &Sides<'o, 'b>) -> Option<&'o Token<'b>> {
        let new = &self.sides;
        let values = Vec::from_iter(old.chosen.iter().filter(|value| family(value).is_some()));
        let values = || values.iter().map(|&&value| value);
        let used = old.used.filter(|used| family(used).is_none());
        // "use fetch instead of axios"
        let rejected = values().chain(used).find(|value| holds(&new.rejected, value));
        // "use yarn", after "use pnpm"
        let outchosen = || values().find(|value| new.has_rival_of(value, old));
        // "this repo is npm", after "never use npm"
        let unbanned = || {
            let is_chosen =
                |value: &&Token<'_>| holds(&new.chosen, value) && family(value).is_some();
            old.rejected.iter().copied().find(is_chosen)
        };
        // "actually, use ky for requests", after "use axios for requests"
        let has_same_purpose = self.is_correction
            && new.used.is_some_and(|name| !holds(&old.chosen, name))
            && !new.subject().is_empty()
            && new.subject() == old.subject();
        let swapped = if has_same_purpose { used } else { None };
        rejected.or_else(outchosen).or_else(unbanned).or(swapped)
    }

    /// True if the statement names nothing that the rule does not, apart from the new value.
    fn has_same_subject(&self, value: &Token<'_>, old: &Sides<'_, '_>, rule: &Earlier<'_>) -> bool {
        let subject = self.sides.subject();
        let old_words = words::content(old.chosen.iter().chain(&old.rejected).copied());
        // In "fetch instead of axios", the one unknown word is the new value.
        let is_value_unknown = self.sides.used.is_none() && family(value).is_none();
        if subject.difference(&old_words).count() > usize::from(is_value_unknown) {
            return false;
        }
        // "a double instead of a float" turns down something that the rule does not know.
        let rejected = self.sides.rejected.iter().copied().filter(|it| family(it) != family(value));
        if !words::subject(rejected).is_subset(&old_words) {
            return false;
        }
        // A number alone could be anything.
        match family(value) {
            Some(ValueFamily::Number { is_large, .. }) if subject.is_empty() => {
                holds(&self.sides.rejected, value)
                    || (rule.is_latest && rule.is_rule())
                    || (is_large && self.tokens.has("instead"))
            }
            _ => true,
        }
    }
}

impl<'t, 'a> Sides<'t, 'a> {
    fn of(tokens: &'t [Token<'a>]) -> Self {
        let (mut sides, mut is_rejecting) = (Self::default(), false);
        for (at, token) in tokens.iter().enumerate() {
            let is_negated = tokens[at.saturating_sub(2)..at].has(lex::NEGATED_VERB);
            if tokens[at..].starts(lex::REJECTING) {
                is_rejecting = true;
            } else if token.is_break()
                || token.is(lex::SCOPE_STARTS)
                || (token.is(lex::ENDS_OF_REJECTION) && !is_negated)
            {
                is_rejecting = false;
            } else if !token.is(lex::OF_OR_THAN) {
                if is_rejecting { &mut sides.rejected } else { &mut sides.chosen }.push(token);
            }
            if !is_rejecting && sides.used.is_none() {
                sides.used = tokens[at..].after(lex::USE_OR_PREFER).and_then(single_name);
            }
        }
        sides
    }

    /// True if this side chooses another value of the same family, and one that `old` does not
    /// have.
    fn has_rival_of(&self, value: &Token<'_>, old: &Sides<'_, '_>) -> bool {
        let wanted = family(value);
        let is_rival = |new: &&Token<'_>| family(new) == wanted && !holds(&old.chosen, new);
        !holds(&self.chosen, value) && self.chosen.iter().any(is_rival)
    }

    /// What the value is for.
    fn subject(&self) -> Stems {
        let is_value = |token: &Token<'_>| {
            family(token).is_some() || self.used.is_some_and(|used| used.text == token.text)
        };
        words::subject(self.chosen.iter().copied().filter(|token| !is_value(token)))
    }
}

/// The words before the task in "this repo is npm, now install zod", or before the excuse in "this
/// repo is npm, I mixed them up".
fn before_task<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let task = words::clause_starts(tokens).skip(1).find(|rest| {
        rest.starts("install") || rest.starts(lex::EXCUSES) || words::has_task(rest.clause())
    });
    task.map_or(tokens, |task| tokens.before(task))
}

/// The first token, if it is a whole name: "axios for requests", but not "default exports".
fn single_name<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<&'t Token<'a>> {
    let (name, rest) = tokens.split_first()?;
    let is_whole = rest.clause().is_empty() || rest.starts(lex::FUNCTION_WORDS);
    if is_whole && !words::content([name]).is_empty() { Some(name) } else { None }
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
