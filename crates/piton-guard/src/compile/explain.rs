//! Says which frames matched a statement, or why none did.

use std::fmt;

use super::frames::{Miss, Scanner};
use super::lexicon as lex;
use super::nouns::Verb;
use super::phrases::Phrases;
use super::tokens::Token;

/// How many words of a ban are searched for the one that was not understood.
const MAX_WORDS_SEARCHED: usize = 24;

/// What the compiler made of a statement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Explanation {
    /// These frames gave checks.
    Matched(Vec<&'static str>),
    /// A frame recognised a ban, but not this word of it.
    UnknownWord { frame: &'static str, word: String },
    /// A frame recognised a ban, but the statement does not say what is banned.
    NoObject { frame: &'static str },
    /// The statement depends on a condition that a tool call does not show.
    Conditional,
    /// A name in the ban was redacted or forgotten.
    Erased,
    /// No frame recognised a ban.
    NoFrame,
}

/// Explains what [`read_lasting`](super::read_lasting) makes of a statement. A ban that failed to
/// compile is reported in preference to a permission that compiled.
///
/// This compiles the statement several times, so call it only when the answer will be shown.
pub fn explain(context: &str, text: &str) -> Explanation {
    let (compiled, tokens) = super::read_tokens(context, text, super::Requests::IfHabitual);
    let mut frames: Vec<&str> = compiled.orders.iter().map(|order| order.frame).collect();
    frames.dedup();
    if compiled.has_bans() {
        return Explanation::Matched(frames);
    }
    match compiled.miss {
        Some(Miss::Topic { frame, start }) => match unknown_word(&tokens, start) {
            Some(word) => Explanation::UnknownWord { frame, word: word.text.to_owned() },
            None => Explanation::NoObject { frame },
        },
        Some(Miss::Condition) => Explanation::Conditional,
        Some(Miss::Erased) => Explanation::Erased,
        None if frames.is_empty() => Explanation::NoFrame,
        None => Explanation::Matched(frames),
    }
}

/// The word at which the ban that begins at `start` stops making sense.
fn unknown_word<'t, 'a>(tokens: &'t [Token<'a>], start: usize) -> Option<&'t Token<'a>> {
    let ban = tokens[start..].clause();
    let openings = [lex::PROHIBITIONS, lex::BANS, lex::KEEP_OFF, lex::ASKING, lex::LEAVING];
    let after_opening = openings.into_iter().filter_map(|words| ban.after(words));
    let verb = after_opening.min_by_key(|rest| rest.len()).unwrap_or(ban);
    let verb = verb.past(lex::OCCASIONS).past(lex::ADVERBS);
    let object = Verb::at(verb).next().map_or(verb, |(_, object)| object);
    // If the ban compiles with a shorter object, the first word after that is at fault.
    for length in (ban.before(object).len() + 1..ban.len().min(MAX_WORDS_SEARCHED)).rev() {
        if Scanner::read(&ban[..length], false).compiled.has_bans() {
            return Some(&ban[length]);
        }
    }
    // Otherwise it is the first word of the object, or the verb if that is not known.
    object.past(lex::DETERMINERS).past(lex::PRONOUNS).first()
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Matched(frames) => write!(f, "matched the frame \"{}\"", frames.join("\", \"")),
            Self::UnknownWord { word, .. } => write!(f, "the guard did not understand \"{word}\""),
            Self::NoObject { .. } => f.write_str("the guard could not tell what it refers to"),
            Self::Conditional => {
                f.write_str("it depends on a condition that a tool call does not show")
            }
            Self::Erased => f.write_str("a name in it was redacted or forgotten"),
            Self::NoFrame => f.write_str("the guard recognised no ban in it"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ban_that_does_not_compile_names_the_word_at_fault() {
        for (text, expected) in [
            ("don't push if the tests fail", "if"),
            ("never deploy on Fridays", "on"),
            ("don't change config.ts exports", "exports"),
            ("don't change the exports of a.ts", "exports"),
            ("never change the exports of a.ts", "exports"),
            ("please never swallow errors", "swallow"),
            ("never use `any`", "any"),
            ("no emojis", "emojis"),
            ("ask me before you refactor", "refactor"),
            ("the wording is frozen", "wording"),
        ] {
            match explain("", text) {
                Explanation::UnknownWord { word, .. } => assert_eq!(word, expected, "{text}"),
                other => panic!("{text}: {other:?}"),
            }
        }
    }

    #[test]
    fn other_outcomes_are_told_apart() {
        for (context, text, expected) in [
            ("", "no sudo. Hands off infra/", Explanation::Matched(vec!["ban", "keep off"])),
            ("Never:", "force push", Explanation::Matched(vec!["prohibition"])),
            ("", "don't touch it", Explanation::NoObject { frame: "prohibition" }),
            ("", "if the tests fail, don't push", Explanation::Conditional),
            ("When releasing:", "don't push", Explanation::Conditional),
            ("", "never edit [FORGOTTEN]", Explanation::Erased),
            ("", "the build takes a minute", Explanation::NoFrame),
        ] {
            assert_eq!(explain(context, text), expected, "{text}");
        }
    }
}
