//! Pairs of standing rules that cannot both be followed.

use std::collections::{BTreeSet, HashMap};

use piton_guard::compile::phrases::Phrases;
use piton_guard::compile::tokens::tokenize;
use piton_guard::{Policy, compile, has_marker};

use super::lexicon as lex;
use super::{Earlier, by_checks, by_value};
use crate::item::Item;
use crate::retrieval::Wording;

/// A longer rule has reasons and exceptions that these tests cannot weigh.
const MAX_RULE_LEN: usize = 120;
/// Every pair is looked at, so only this many of the rules that choose something are.
const MAX_CHOOSING: usize = 300;

/// The indices of each pair of rules that contradict each other, the lower index first.
pub fn contradictions(rules: &[Earlier<'_>]) -> BTreeSet<(usize, usize)> {
    let is_plain = |item: &Item| {
        item.text.len() <= MAX_RULE_LEN
            && item.context.lines().all(|line| line.starts_with('#'))
            && !has_marker(&item.text)
            && !tokenize(&item.text).has(lex::QUALIFIERS)
    };
    let plain = Vec::from_iter((0..rules.len()).filter(|&index| is_plain(rules[index].item)));
    let (mut pairs, mut by_wording, mut choosing) = (BTreeSet::new(), HashMap::new(), 0);
    for &index in &plain {
        let item = rules[index].item;
        let tokens = tokenize(&item.text);
        let (wording, is_negated) = (Wording::of(&item.text), tokens.has(lex::NEGATIONS));
        // One telling word is enough only where there is little else.
        if wording.len() >= if item.text.split_whitespace().count() <= 4 { 1 } else { 2 } {
            pairs.extend(by_wording.get(&(wording.clone(), !is_negated)).map(|&it| (it, index)));
            by_wording.insert((wording, is_negated), index);
        }
        let (compiled, change) =
            (compile::read_lasting("", &item.text), by_value::NewValue::of(&tokens));
        let permits = by_checks::permits(&compiled).next().is_some();
        choosing += usize::from(permits || change.is_some());
        if !(permits || change.is_some()) || choosing > MAX_CHOOSING {
            continue;
        }
        let opposes = |rule: &Earlier<'_>| {
            let denies = rule.checks.iter().any(|check| check.policy == Policy::Deny);
            let fate = if permits { by_checks::fate(&compiled, rule) } else { None };
            let is_rival = || change.as_ref().is_some_and(|change| change.fate(rule).is_some());
            (denies && matches!(fate, Some(super::Fate::Lifted | super::Fate::Superseded)))
                || is_rival()
        };
        let others = plain.iter().filter(|&&other| other != index && opposes(&rules[other]));
        pairs.extend(others.map(|&other| (other.min(index), other.max(index))));
    }
    pairs
}
