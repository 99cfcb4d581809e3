//! Finds pieces of text of which every match of a pattern has one. Looking for them is much cheaper
//! than compiling the pattern.
//!
//! The pieces are in lower case. They have no white space, which the lexer may put into a text.

use regex_syntax::hir::{Class, Hir, HirKind};

const MAX_LITERALS: usize = 24;
/// Stands for any character outside ASCII.
const NOT_ASCII: char = '\u{fffd}';
/// `(?i)k` and `(?i)s` match these too.
const ODD_CASES: [(char, char); 2] = [('\u{212a}', 'k'), ('\u{17f}', 's')];

/// A text in the form in which literals are looked for.
pub(super) fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars().map(fold_character).chain([NOT_ASCII]).collect()
}

fn fold_character(character: char) -> char {
    let odd = ODD_CASES.iter().find(|(odd, _)| *odd == character);
    odd.map_or(character.to_ascii_lowercase(), |&(_, plain)| plain)
}

/// Empty if a match may have none.
pub(super) fn required_by(syntax: &Hir) -> Vec<String> {
    match syntax.kind() {
        HirKind::Empty | HirKind::Look(_) => Vec::new(),
        HirKind::Repetition(repetition) if repetition.min == 0 => Vec::new(),
        HirKind::Repetition(repetition) => required_by(&repetition.sub),
        HirKind::Capture(group) => required_by(&group.sub),
        HirKind::Class(Class::Unicode(class))
            if class.ranges().first().is_some_and(|range| !range.start().is_ascii()) =>
        {
            vec![NOT_ASCII.into()]
        }
        HirKind::Literal(_) | HirKind::Class(_) => {
            longest_word(&fixed_text(syntax).unwrap_or_default())
        }
        HirKind::Concat(parts) => {
            let fixed = parts.iter().map(|part| fixed_text(part).unwrap_or_else(|| " ".into()));
            let choices = parts.iter().map(required_by);
            let choices = choices.chain([longest_word(&fixed.collect::<String>())]);
            choices.max_by_key(|set| set.iter().map(String::len).min()).unwrap_or_default()
        }
        HirKind::Alternation(branches) => {
            let sets: Vec<Vec<String>> = branches.iter().map(required_by).collect();
            let mut all = sets.concat();
            all.sort_unstable();
            all.dedup();
            if sets.iter().any(Vec::is_empty) || all.len() > MAX_LITERALS {
                Vec::new()
            } else {
                all
            }
        }
    }
}

/// The only text that a part matches, once it is folded.
fn fixed_text(syntax: &Hir) -> Option<String> {
    match syntax.kind() {
        HirKind::Literal(literal) => {
            Some(str::from_utf8(&literal.0).ok()?.chars().map(fold_character).collect())
        }
        HirKind::Class(Class::Unicode(class)) => {
            let members = class.iter().flat_map(|range| range.start()..=range.end());
            let mut folded = members.map(fold_character);
            let first = folded.next()?;
            folded.all(|other| other == first).then(|| first.into())
        }
        _ => None,
    }
}

fn longest_word(text: &str) -> Vec<String> {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let longest = words.filter(|word| !word.is_empty()).max_by_key(|word| word.len());
    Vec::from_iter(longest.map(str::to_owned))
}
