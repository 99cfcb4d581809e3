//! Where statements begin and end. Prompts and rule files share this, so that neither cuts a rule
//! from its qualifier. When in doubt, two sentences stay together.

use std::ops::Range;

use crate::cues::{self, Words};
use crate::prose::{ends_sentence, is_lead_in, is_space, list_marker, range_in, sentences, shift};

/// Joining stops here, so that one long ramble cannot become one unaffordable item.
const MAX_JOIN_LEN: usize = 700;

/// How a sentence starts when it limits or explains the one before.
const QUALIFYING_STARTS: &[&str] = &[
    "apart from", "as long as", "because", "even", "except", "exception", "for example", "however",
    "if not", "if so", "if you do", "if you must", "if you have to", "if you need to", "instead",
    "it", "its", "not", "only", "or", "other than", "otherwise", "reason", "same", "that", "thats",
    "these", "they", "theyre", "this applies", "this includes", "those", "unless", "until", "aber",
    "außer", "ausser", "es sei denn", "sonst", "à moins", "mais", "sauf", "sinon", "a menos",
    "excepto", "exceto", "mas", "pero", "salvo", "eccetto", "tranne", "если только", "иначе",
    "кроме", "но",
];
const QUALIFYING_WORDS: &[&str] = &[
    "are allowed", "is allowed", "are fine", "are ok", "are okay", "exception", "exceptions",
    "exempt", "instead", "is fine", "is ok", "is okay", "though",
];
const QUALIFYING_UNSPACED: &[&str] =
    &["除非", "但", "不过", "否则", "ただし", "但し", "단,", "하지만"];

/// How a fragment such as "For now." starts.
const LIMITING_STARTS: &[&str] = &["at", "during", "for", "in", "on", "while"];
const CONDITION_STARTS: &[&str] =
    &["if", "when", "this applies", "this only applies", "the following"];

/// Words by which a rule points at the sentence before it for its subject.
const BACK_REFERENCES: &[&str] = &["it", "them", "that one", "there", "those"];

/// Words that leave a line unfinished.
const OPEN_ENDS: &[&str] = &[
    "a", "an", "and", "are", "as", "by", "for", "from", "if", "in", "is", "not", "of", "on", "or",
    "that", "the", "to", "when", "with",
];

/// The statements of a passage, as trimmed ranges that cover all of its words.
pub fn split(text: &str) -> Vec<Range<usize>> {
    let sentences = unwrapped_lines(text).into_iter().flat_map(|line| {
        sentences(&text[line.clone()]).into_iter().map(move |range| shift(range, line.start))
    });
    join_qualifiers(text, sentences)
}

/// Like [`split`], but a line is never split: in a file, a line is the author's own unit.
pub fn split_lines(text: &str) -> Vec<Range<usize>> {
    join_qualifiers(text, unwrapped_lines(text))
}

fn join_qualifiers(text: &str, parts: impl IntoIterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let mut joined: Vec<Range<usize>> = Vec::new();
    for part in parts {
        match joined.last_mut() {
            Some(last)
                if part.end - last.start <= MAX_JOIN_LEN
                    && qualifies(&text[part.clone()], &text[last.clone()]) =>
            {
                last.end = part.end;
            }
            _ => joined.push(part),
        }
    }
    joined
}

/// Whether `sentence` limits, explains or depends on the one before it.
pub fn qualifies(sentence: &str, previous: &str) -> bool {
    if sentence.starts_with('(') || QUALIFYING_UNSPACED.iter().any(|q| sentence.starts_with(q)) {
        return true;
    }
    if previous.len() > MAX_JOIN_LEN || previous.ends_with('?') || sentence.ends_with('?') {
        return false;
    }
    if is_lead_in(previous) {
        return is_lead_in(sentence);
    }
    let words = Words::new(sentence);
    let is_short = words.len() <= 1 || (words.len() <= 4 && words.starts_with_any(LIMITING_STARTS));
    let is_fragment = is_short
        && sentence.is_ascii()
        && ends_sentence(previous)
        && !is_lead_in(sentence)
        && cues::is_directive(previous);
    // `Words` drops a leading "but" as a filler.
    let contrasts = sentence.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("but "));
    is_fragment
        || sets_up(previous, sentence)
        || contrasts
        || words.starts_with_any(QUALIFYING_STARTS)
        || words.contains_any(QUALIFYING_WORDS)
        || (words.contains_any(BACK_REFERENCES) && cues::is_directive(sentence))
}

/// Whether `previous` gives the condition or the scope of `sentence`.
fn sets_up(previous: &str, sentence: &str) -> bool {
    let words = Words::new(previous);
    ends_sentence(previous)
        && ((words.starts_with_any(CONDITION_STARTS)
            && cues::is_directive(sentence)
            && !cues::is_directive(previous))
            || (words.contains_any(&["the following"]) && is_lead_in(sentence)))
}

/// Whether a paragraph opens with an exception, which binds even across a blank line.
pub fn states_exception(paragraph: &str) -> bool {
    Words::new(paragraph).starts_with_any(&["except", "exception", "the only exception", "unless"])
}

/// Lines, with hard-wrapped ones put together again.
fn unwrapped_lines(text: &str) -> Vec<Range<usize>> {
    let mut lines: Vec<Range<usize>> = Vec::new();
    let mut previous = "";
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let range = range_in(text, line);
        match lines.last_mut() {
            Some(last) if last.len() < 4 * MAX_JOIN_LEN && wraps(previous, line) => {
                last.end = range.end
            }
            _ => lines.push(range),
        }
        previous = line;
    }
    lines
}

/// Whether `next` goes on with a line that was only broken for its width.
pub fn wraps(line: &str, next: &str) -> bool {
    const NARROWEST_WRAP: usize = 55;
    if ends_sentence(line) || is_lead_in(line) || list_marker(next).is_some() {
        return false;
    }
    let last_word = line.rsplit(is_space).next().unwrap_or_default();
    line.ends_with([',', ';', '\\', '-', '—', '，', '、'])
        || OPEN_ENDS.contains(&last_word)
        || (line.len() >= NARROWEST_WRAP && !cues::opens_with_directive(next))
}

/// Whether a line directly above a list gives the entries their meaning, with a colon or without.
pub fn introduces_list(line: &str) -> bool {
    let words = Words::new(line);
    let is_label = line.chars().count() <= 40 && !ends_sentence(line);
    // "Never do this" is a label; "never push to main" is a rule that happens to precede a list.
    let is_open = words
        .words()
        .last()
        .is_some_and(|last| ["do", "not", "dont", "never", "this", "things", "to"].contains(&last));
    is_lead_in(line)
        || words.contains_any(&["below", "following", "these"])
        || (is_label && (is_open || !cues::is_directive(line)))
}

#[cfg(test)]
mod tests {
    fn split(text: &str) -> Vec<&str> {
        super::split(text).into_iter().map(|range| &text[range]).collect()
    }

    #[test]
    fn separate_statements_are_split() {
        assert_eq!(
            split("use pnpm. never push! fix the bug"),
            ["use pnpm.", "never push!", "fix the bug"]
        );
        assert_eq!(split("no tabs\nfix the bug"), ["no tabs", "fix the bug"]);
        assert_eq!(split("不要修改配置。请修复测试。"), ["不要修改配置。", "请修复测试。"]);
    }

    #[test]
    fn a_rule_keeps_its_qualifier() {
        for text in [
            "Never push to main. Unless I say so.",
            "Don't edit generated/. The schema file is fine though.",
            "legacy/billing.ts belongs to the payments team. don't change it",
            "Don't use npm. Use pnpm instead.",
            "never force push. ever.",
            "Don't touch the tests. For now.",
            "Never push to main. Hotfixes are allowed.",
            "If the tests fail on CI, tell me. Don't push anything.",
            "This only applies to the docs folder. Never use semicolons.",
            "No new crates, e.g. serde. (Dev-dependencies aside.)",
            "never run git add . in this repo",
            "never log \"Done. Bye.\" or `a. b` to stdout",
            "Nie direkt deployen. Außer am Montag.",
            "never change the public signature of anything that lives in the\nbilling package",
        ] {
            assert_eq!(split(text), [text]);
        }
    }
}
