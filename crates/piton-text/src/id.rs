//! Short content addresses. The same words have the same id in every session and on every machine,
//! which is what makes a restated rule one rule.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::prose;

/// Crockford's base 32: no letter that reads as a digit.
const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
const DIGITS: usize = 10;
const MIN_PREFIX_LEN: usize = 4;

/// Words that introduce or close a restatement without changing the rule.
const OPENERS: &[&str] = &[
    "again", "also", "and", "as i said", "btw", "i repeat", "i said", "i told you", "important",
    "like i said", "oh", "ok", "okay", "once again", "once more", "please", "pls", "remember",
    "reminder", "to repeat",
];
const CLOSERS: &[&str] = &["please", "pls", "thanks", "thank you"];

/// Fifty bits, written as ten characters.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Id(u64);

impl Id {
    pub(crate) const BITS: u32 = 5 * DIGITS as u32;

    /// The id of a rule: the same whatever its case, spacing, emphasis or pleasantries.
    pub fn of_rule(context: &str, text: &str) -> Self {
        let mut words = normalise(text);
        if !context.is_empty() {
            words = format!("{}\n{words}", normalise(context));
        }
        Self::from_hash(xxh3_64(words.as_bytes()))
    }

    /// The id of an exact prompt in a session.
    pub fn of_prompt(session: &str, text: &str) -> Self {
        Self::from_hash(xxh3_64_with_seed(text.as_bytes(), xxh3_64(session.as_bytes())))
    }

    /// The id of this rule as delivered for some paths. The same words for other paths are still due.
    #[must_use]
    pub fn for_paths(self, paths: &[String]) -> Self {
        paths
            .iter()
            .fold(self, |id, path| Self::from_hash(xxh3_64_with_seed(path.as_bytes(), id.0)))
    }

    pub(crate) fn from_hash(hash: u64) -> Self {
        Self(hash >> (u64::BITS - Self::BITS))
    }

    /// Every id that starts with what the user typed, or `None` if that is no id.
    pub fn starting_with(prefix: &str) -> Option<RangeInclusive<Self>> {
        if !(MIN_PREFIX_LEN..=DIGITS).contains(&prefix.len()) {
            return None;
        }
        let bits = prefix.bytes().try_fold(0, |bits, digit| {
            let value = ALPHABET.iter().position(|&known| known == digit.to_ascii_lowercase())?;
            Some(bits << 5 | value as u64)
        })?;
        let free = 5 * (DIGITS - prefix.len());
        Some(Self(bits << free)..=Self(((bits + 1) << free) - 1))
    }
}

impl From<i64> for Id {
    fn from(stored: i64) -> Self {
        Self(stored.cast_unsigned())
    }
}

impl From<Id> for i64 {
    fn from(id: Id) -> Self {
        id.0.cast_signed()
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (0..DIGITS).rev().try_for_each(|place| {
            fmt::Write::write_char(f, ALPHABET[(self.0 >> (5 * place)) as usize & 31].into())
        })
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

fn normalise(text: &str) -> String {
    let words: Vec<String> = prose::without_bullet(text.trim())
        .split_whitespace()
        .map(normalise_word)
        .filter(|word| !word.is_empty())
        .collect();
    let joined = words.join(" ").replace("do not ", "dont ");
    let mut rest = joined.as_str();
    while let Some(shorter) =
        OPENERS.iter().find_map(|opener| rest.strip_prefix(opener)?.strip_prefix(' '))
    {
        rest = shorter;
    }
    CLOSERS
        .iter()
        .find_map(|closer| rest.strip_suffix(closer)?.strip_suffix(' '))
        .unwrap_or(rest)
        .to_owned()
}

fn normalise_word(word: &str) -> String {
    if word.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return word.to_ascii_lowercase();
    }
    let unquoted = word.replace(['`', '"', '\'', '’', '“', '”'], "");
    let bare = unquoted.trim_end_matches(['.', ',', ';', ':', '!', '。', '！']);
    // `-D` is not `-d`, `Docs/` is not `docs/`, and `git add .` is not `git add`.
    if bare.is_empty() {
        unquoted
    } else if bare.starts_with('-') || bare.contains('/') {
        bare.to_owned()
    } else {
        bare.trim_start_matches("**").trim_end_matches("**").to_lowercase()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn id(text: &str) -> Id {
        Id::of_rule("", text)
    }

    #[test]
    fn a_restatement_has_the_same_id() {
        for again in [
            "Don't push to main.",
            "DO NOT  push to `main`!!",
            "again: dont push to main, please",
            "- **Don’t** push to main",
            "ok, as I said, do not push to main",
        ] {
            assert_eq!(id(again), id("don't push to main"), "{again}");
        }
    }

    #[test]
    fn different_rules_have_different_ids() {
        for (one, other) in [
            ("use yarn, not npm", "use npm, not yarn"),
            ("never run git branch -D", "never run git branch -d"),
            ("never run git add .", "never run git add"),
            ("no c++", "no c#"),
            ("use pnpm", "use pnpm?"),
            ("use python 3.1", "use python 31"),
        ] {
            assert_ne!(id(one), id(other), "{one}");
        }
        assert_ne!(Id::of_rule("Never:", "rebase"), Id::of_rule("Always:", "rebase"));
    }

    #[test]
    fn a_prefix_finds_its_id() {
        let id = id("never force push");
        let written = id.to_string();
        assert_eq!(Id::starting_with(&written), Some(id..=id));
        assert!(Id::starting_with(&written[..4].to_uppercase()).unwrap().contains(&id));
        assert_eq!(Id::starting_with(&written[..3]), None);
        assert_eq!(Id::starting_with("a/b.md"), None);
    }

    #[test]
    fn ids_are_stable_because_stores_hold_them() {
        assert_eq!(id("never force push").to_string(), "3m6ms7mj7g");
    }
}
