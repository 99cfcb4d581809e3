//! Commands that a code block marks as wrong, beside those that it marks as right.

use super::{deny, own};
use crate::check::{Check, Target};
use crate::compile::lexicon as lex;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Token, tokenize};
use crate::invocation::Invocation;

/// Signs that forbid what follows them.
pub(super) const CROSSES: [char; 5] = ['❌', '🚫', '⛔', '✗', '✘'];

/// A comment marks its own line, or else the lines up to the next comment.
pub(super) fn marked_wrong(block: &str) -> Vec<Check> {
    let (mut wrong, mut others, mut is_under_mark) = (Vec::new(), Vec::new(), false);
    for line in block.lines().map(str::trim) {
        let (code, comment) = line.split_once('#').unwrap_or((line, ""));
        let is_marked = comment.contains(CROSSES)
            || (!comment.is_empty() && tokenize(comment).starts(own::MARKS_OF_WRONG));
        if code.is_empty() {
            is_under_mark = is_marked;
        } else if is_marked || (is_under_mark && !comment.contains(['✅', '✓'])) {
            wrong.push(code.trim_start_matches("$ "));
        } else {
            others.push(code.trim_start_matches("$ "));
        }
    }
    // If a right command starts the same way, the fault is in the arguments.
    let is_also_right = |words: &Vec<String>| {
        others.iter().any(|other| words.iter().all(|word| other.split(' ').any(|it| it == word)))
    };
    let commands = wrong.into_iter().filter_map(outline).filter(|words| !is_also_right(words));
    commands.map(|words| deny(Target::Command(words))).collect()
}

/// A known program with its subcommand and flags: `pip install` for `pip install httpx`.
fn outline(line: &str) -> Option<Vec<String>> {
    let words = shlex::split(line).filter(|_| !line.contains(['|', '&', ';', '$', '>', '"']))?;
    let command = Invocation::parse(&words);
    if !Token::word(&command.program).is(lex::PROGRAMS)
        || command.only_looks() && command.flags.is_empty()
    {
        return None;
    }
    let is_word =
        |word: &&String| word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    let subcommand = words.get(1).filter(is_word).filter(|word| !word.starts_with('-'));
    let flags = words.iter().filter(|word| word.starts_with('-'));
    let outline = Vec::from_iter(words.first().into_iter().chain(subcommand).chain(flags).cloned());
    (outline.len() > 1 && !command.is_looking()).then_some(outline)
}
