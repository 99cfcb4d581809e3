//! Pairs of standing rules that cannot both be followed.
//!
//! Only short, unconditional orders about the same part of the project are compared, since a false
//! alarm costs the user more than a missed pair.

use std::collections::{BTreeSet, HashMap};

use piton_guard::compile::phrases::Phrases;
use piton_guard::compile::tokens::{Token, tokenize};
use piton_guard::{Policy, compile, has_marker};

use super::lexicon as lex;
use super::words::{self, Stems};
use super::{Earlier, Fate, by_checks, by_value};
use crate::item::Item;
use crate::retrieval::Wording;

/// A longer rule has reasons and exceptions that these tests cannot weigh.
const MAX_RULE_LEN: usize = 120;
/// Every pair is looked at, so only this many of the rules that choose something are.
const MAX_CHOOSING: usize = 300;

/// A rule that is simple enough to compare.
struct PlainRule<'a> {
    index: usize,
    text: &'a str,
    tokens: Vec<Token<'a>>,
    /// The languages and parts of the project that its headings name.
    area: Stems,
}

/// The indices of each pair of rules that contradict each other, the lower index first.
pub fn contradictions(rules: &[Earlier<'_>]) -> BTreeSet<(usize, usize)> {
    let plain =
        rules.iter().enumerate().filter_map(|(index, rule)| PlainRule::of(index, rule.item));
    let plain = Vec::from_iter(plain);
    let mut pairs = opposite_orders(&plain);
    pairs.extend(rival_choices(&plain, rules));
    pairs
}

impl<'a> PlainRule<'a> {
    fn of(index: usize, Item { text, context, .. }: &'a Item) -> Option<Self> {
        let has_lead_in = context.lines().any(|line| !line.starts_with('#'));
        if text.len() > MAX_RULE_LEN || has_lead_in || has_marker(text) {
            return None;
        }
        let (tokens, headings) = (tokenize(text), tokenize(context));
        // Under "Don't" or "Bad examples", a rule means the opposite of what it says.
        if tokens.has(lex::QUALIFIERS) || headings.has(lex::NEGATIVE_HEADINGS) {
            return None;
        }
        let names_area = |token: &&Token<'_>| token.is(lex::AREAS) || token.text.contains('/');
        let area = words::content(headings.iter().filter(names_area));
        Some(Self { index, text, tokens, area })
    }
}

/// "Always squash commits" and "never squash commits".
fn opposite_orders(rules: &[PlainRule<'_>]) -> BTreeSet<(usize, usize)> {
    let (mut pairs, mut seen) = (BTreeSet::new(), HashMap::new());
    for PlainRule { index, text, tokens, area } in rules {
        let banned = tokens.after(lex::PROHIBITIONS).or(tokens.after(lex::BANS));
        let wording = Wording::of(text);
        // One telling word is enough only where there is little else.
        let min_words = if text.split_whitespace().count() <= 4 { 1 } else { 2 };
        // A later "not" turns only a part of the rule around.
        if wording.len() < min_words || banned.unwrap_or(tokens).has(lex::NEGATIONS) {
            continue;
        }
        let is_ban = banned.is_some();
        if let Some(&earlier) = seen.get(&(wording.clone(), area, !is_ban)) {
            pairs.insert((earlier, *index));
        }
        seen.insert((wording, area, is_ban), *index);
    }
    pairs
}

/// "Use pnpm" and "use npm", or "use npm" and "never use npm".
fn rival_choices(plain: &[PlainRule<'_>], rules: &[Earlier<'_>]) -> BTreeSet<(usize, usize)> {
    let chooses = |rule: &&PlainRule<'_>| {
        let order = rule.tokens.past(lex::PREFIXES).past("always");
        order.starts(lex::USE_OR_PREFER) || order.starts(lex::PERMISSIONS)
    };
    let mut pairs = BTreeSet::new();
    for choice in plain.iter().filter(chooses).take(MAX_CHOOSING) {
        let compiled = compile::read_lasting("", choice.text);
        let value = by_value::NewValue::of(&choice.tokens);
        let opposes = |rule: &Earlier<'_>| {
            let denies = rule.checks.iter().any(|check| check.policy == Policy::Deny);
            let ends_it = || {
                matches!(by_checks::fate(&compiled, rule), Some(Fate::Lifted | Fate::Superseded))
            };
            (denies && ends_it()) || value.as_ref().is_some_and(|value| value.excludes(rule))
        };
        for other in plain.iter().filter(|other| other.index != choice.index) {
            if other.area == choice.area && opposes(&rules[other.index]) {
                pairs.insert((other.index.min(choice.index), other.index.max(choice.index)));
            }
        }
    }
    pairs
}
