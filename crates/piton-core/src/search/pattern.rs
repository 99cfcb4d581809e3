//! Exact text or a regular expression, with what a sketch must show for a text to match it.

use regex::{Regex, RegexBuilder};

use super::need::Need;
use super::{MatchLocation, boundaries};

/// What to look for.
#[derive(Clone, Debug)]
pub struct Pattern {
    regex: Regex,
    /// If `regex` is slow: one that is quick, and matches at least wherever it does.
    loose: Option<Regex>,
    need: Need,
    literals: Vec<String>,
}

impl Pattern {
    /// A pattern for exact text, which also matches its JSON-escaped form in a tool call.
    pub fn exact(text: &str) -> Result<Self, String> {
        let quoted = serde_json::Value::from(text).to_string();
        let mut literals = vec![text.to_owned(), quoted[1..quoted.len() - 1].to_owned()];
        literals.dedup();
        let escaped = Vec::from_iter(literals.iter().map(|literal| regex::escape(literal)));
        Ok(Self { literals, ..Self::regex(&escaped.join("|"))? })
    }

    /// Strings of which every matching text contains at least one. Empty if none are known.
    pub fn literals(&self) -> &[String] {
        &self.literals
    }

    /// A regular expression, in which `^` and `$` match at each line.
    pub fn regex(source: &str) -> Result<Self, String> {
        let compile = |source: &str| {
            RegexBuilder::new(source).multi_line(true).crlf(true).size_limit(1 << 27).build()
        };
        let regex = compile(source).map_err(|error| error.to_string())?;
        let loose = boundaries::loosened(source).and_then(|loose| compile(&loose).ok());
        let need = regex_syntax::parse(source).map_or(Need::NOTHING, |hir| Need::of(&hir));
        Ok(Self { regex, loose, need, literals: Vec::new() })
    }

    /// False only if the text with this sketch cannot match.
    pub fn may_match(&self, sketch: &[u8]) -> bool {
        self.need.is_met(sketch)
    }

    /// Whether a text matches.
    pub fn is_in(&self, text: &str) -> bool {
        self.earliest(text).is_some_and(|start| self.regex.is_match_at(text, start))
    }

    /// Every stretch of a text that matches.
    pub fn matches_in<'a>(&self, text: &'a str) -> impl Iterator<Item = &'a str> {
        self.regex.find_iter(text).map(|found| found.as_str())
    }

    /// The first match in a text.
    pub fn find(&self, text: &str) -> Option<MatchLocation> {
        let found = self.regex.find_at(text, self.earliest(text)?)?;
        Some(MatchLocation::at(text, found.start()))
    }

    /// An offset before which no match starts. `None` only if there is no match.
    fn earliest(&self, text: &str) -> Option<usize> {
        self.loose.as_ref().map_or(Some(0), |loose| Some(loose.find(text)?.start()))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::search::sketch;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(6), ..ProptestConfig::with_cases(600) })]

        #[test]
        fn a_sketch_never_rules_out_a_match(
            mut texts in prop::collection::vec("[asASſ éÉ12٣\n]{0,14}", 40),
            padding in prop_oneof![Just(0), 4080..4100_usize],
            source in r"(\(\?i\))?(([asASſé12]|\([aS]{2,4}\|[as1]{0,3}\)|\.|\[[aAsSé12]{1,3}\]|\[0-9\]|\\[dsb])([?+*]|\{2\}|\{1,2\})?){1,4}",
        ) {
            // A long text has another kind of sketch.
            texts[..4].iter_mut().for_each(|text| text.push_str(&"-".repeat(padding)));
            let pattern = Pattern::regex(&source).unwrap();
            for text in &texts {
                prop_assert!(!pattern.is_in(text) || pattern.may_match(&sketch(text)), "{text:?}");
            }
            let part: String = texts[0].chars().skip(2).take(6).collect();
            prop_assert!(Pattern::exact(&part).unwrap().may_match(&sketch(&texts[0])));
        }

        #[test]
        fn loose_boundaries_lose_no_match(
            texts in prop::collection::vec("[ab_ é→1\r\n]{0,10}", 40),
            source in r"(\(\?x\))?(([abé→.^$|]|\\[bB<>Wsd]|\\b\{(start|end)(-half)?\}|\(\?-u:\\b\))){1,5}",
        ) {
            let pattern = Pattern::regex(&source).unwrap();
            prop_assert_eq!(pattern.loose.is_some(), Regex::new(r"\\[bB<>]").unwrap().is_match(&source));
            for text in &texts {
                let wanted = pattern.regex.find(text).map(|found| found.start());
                let start = pattern.earliest(text);
                prop_assert!(wanted.is_none() || start.is_some() && start <= wanted, "{text:?}");
                prop_assert_eq!(pattern.is_in(text), wanted.is_some(), "{:?}", text);
            }
        }
    }

    #[test]
    fn a_sketch_rules_out_short_words_classes_and_other_cases() {
        // Repeating the text gives it a filter with room to spare, so that chance plays no part.
        let bits = sketch(&"The custom error E2 came at 10 from the server\n".repeat(100));
        for source in [
            r"(?i)timeout after \d+", "z", "ts", "(?i)oom", "Tom", "ERR", r"\d{3}", r"v\d",
            r"E\d{4}", "[xyz]", "(st|er)e", "r{3}", "缓",
        ] {
            assert!(!Pattern::regex(source).unwrap().may_match(&bits), "{source}");
        }
    }
}
