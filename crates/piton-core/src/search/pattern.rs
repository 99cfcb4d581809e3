//! Exact text or a regular expression, with what a sketch must show for a text to match it.

use regex::{Regex, RegexBuilder};

use super::MatchLocation;
use super::need::Need;

/// What to look for.
#[derive(Clone, Debug)]
pub struct Pattern {
    regex: Regex,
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
        let regex =
            RegexBuilder::new(source).multi_line(true).crlf(true).size_limit(1 << 27).build();
        let regex = regex.map_err(|error| error.to_string())?;
        let need = regex_syntax::parse(source).map_or(Need::NOTHING, |hir| Need::of(&hir));
        Ok(Self { regex, need, literals: Vec::new() })
    }

    /// False only if the text with this sketch cannot match.
    pub fn may_match(&self, sketch: &[u8]) -> bool {
        self.need.is_met(sketch)
    }

    /// Whether a text matches.
    pub fn is_in(&self, text: &str) -> bool {
        self.regex.is_match(text)
    }

    /// Every stretch of a text that matches.
    pub fn matches_in<'a>(&self, text: &'a str) -> impl Iterator<Item = &'a str> {
        self.regex.find_iter(text).map(|found| found.as_str())
    }

    /// The first match in a text.
    pub fn find(&self, text: &str) -> Option<MatchLocation> {
        self.regex.find(text).map(|found| MatchLocation::at(text, found.start()))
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
            texts in prop::collection::vec("[asASſ éÉ12٣\n]{0,14}", 40),
            source in r"(\(\?i\))?(([asASſé12]|\([aS]{2,4}\|[as1]{0,3}\)|\.|\[[aAsSé12]{1,3}\]|\[0-9\]|\\[dsb])([?+*]|\{2\}|\{1,2\})?){1,4}",
        ) {
            let pattern = Pattern::regex(&source).unwrap();
            for text in &texts {
                prop_assert!(!pattern.is_in(text) || pattern.may_match(&sketch(text)), "{text:?}");
            }
            let part: String = texts[0].chars().skip(2).take(6).collect();
            prop_assert!(Pattern::exact(&part).unwrap().may_match(&sketch(&texts[0])));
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
