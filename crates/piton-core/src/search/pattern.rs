//! Exact text or a regular expression, with what a sketch must show for a text to match it.

use regex::{Regex, RegexBuilder};
use regex_syntax::hir::{Class, ClassUnicodeRange, Hir, HirKind};

use super::{MatchLocation, sketch};

/// What to look for.
#[derive(Clone, Debug)]
pub struct Pattern {
    regex: Regex,
    need: Need,
    literals: Vec<String>,
}

#[derive(Clone, Debug)]
enum Need {
    Gram(u32),
    All(Vec<Need>),
    Any(Vec<Need>),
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
        let need = regex_syntax::parse(source).map_or(Need::All(Vec::new()), |hir| Need::of(&hir));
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

impl Need {
    fn of(hir: &Hir) -> Self {
        let pieces = match hir.kind() {
            HirKind::Capture(group) => return Self::of(&group.sub),
            HirKind::Repetition(repeated) if repeated.min > 0 => return Self::of(&repeated.sub),
            HirKind::Alternation(choices) => {
                return Self::Any(choices.iter().map(Self::of).collect());
            }
            HirKind::Concat(pieces) => pieces.as_slice(),
            HirKind::Literal(_) => std::slice::from_ref(hir),
            _ => &[],
        };
        let (mut needs, mut run) = (Vec::new(), String::new());
        for piece in pieces {
            match piece.kind() {
                HirKind::Literal(literal) => run += &String::from_utf8_lossy(&literal.0),
                HirKind::Class(class) if letter_of(class).is_some() => run.extend(letter_of(class)),
                _ => {
                    needs.extend(sketch::grams(&std::mem::take(&mut run)).map(Self::Gram));
                    needs.push(Self::of(piece));
                }
            }
        }
        needs.extend(sketch::grams(&run).map(Self::Gram));
        Self::All(needs)
    }

    fn is_met(&self, bits: &[u8]) -> bool {
        match self {
            Self::Gram(gram) => sketch::may_have(bits, *gram),
            Self::All(needs) => needs.iter().all(|need| need.is_met(bits)),
            Self::Any(needs) => needs.iter().any(|need| need.is_met(bits)),
        }
    }
}

/// The ASCII letter that `class` matches, if it holds only that letter's case variants, as `[Aa]`
/// does.
fn letter_of(class: &Class) -> Option<char> {
    let Class::Unicode(class) = class else { return None };
    let [upper, lower, others @ ..] = class.ranges() else { return None };
    let is_pair =
        upper.len() == 1 && lower.len() == 1 && upper.start().to_ascii_lowercase() == lower.start();
    let is_other_case = |range: &ClassUnicodeRange| {
        let own = sketch::OTHER_CASES.iter().find(|(_, letter)| letter.starts_with(lower.start()));
        own.is_some_and(|&(other, _)| (range.start(), range.end()) == (other, other))
    };
    if is_pair && others.iter().all(is_other_case) { Some(lower.start()) } else { None }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(6), ..ProptestConfig::with_cases(400) })]

        #[test]
        fn a_sketch_never_rules_out_a_match(
            text in "[asASſ é\n]{0,60}",
            source in r"(\(\?i\))?([asſé]{1,5}|\([as]{4}\|[as]{1,5}\)[?+*]?|\.|\[aA\]|\\s)+",
        ) {
            let pattern = Pattern::regex(&source).unwrap();
            prop_assert!(pattern.find(&text).is_none() || pattern.may_match(&sketch::sketch(&text)));
            let part: String = text.chars().skip(3).take(12).collect();
            prop_assert!(Pattern::exact(&part).unwrap().may_match(&sketch::sketch(&text)));
        }
    }

    #[test]
    fn a_sketch_rules_out_other_texts() {
        let bits = sketch::sketch("the connection was refused by the server");
        assert!(!Pattern::regex(r"(?i)timeout after \d+").unwrap().may_match(&bits));
    }
}
