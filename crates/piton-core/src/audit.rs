//! Checks what a host's compaction did to a rule, and whether its summary is really a summary.

use std::cmp::Reverse;
use std::collections::HashSet;

use piton_text::words::{self, index_terms};

use crate::prose;
use crate::search::Query;

/// How many content words one sentence of a rule must share with a passage to count as reworded.
const MIN_SHARED_BY_SENTENCE: usize = 4;
/// A shorter text cannot sum up a context that was full.
const MIN_SUMMARY_LEN: usize = 200;
/// Openings that show the model continuing the conversation instead of summarising it.
const REPLIES: [&str; 12] = [
    "i'll ", "i will ", "let me ", "now let", "sure", "i can't", "i cannot", "i'm sorry",
    "i apologi", "i don't have", "it looks like", "you're right",
];

/// What became of a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Survival {
    /// Its words are there.
    Kept,
    /// This passage has at least half of the rule's content words.
    Reworded(String),
    /// Nothing like it is there.
    Dropped,
    /// It may be in a summary that cannot be read.
    Unknown,
}

/// What the model had after a compaction.
pub struct Remains {
    /// The summary and the kept messages in lower case, without quotes, emphasis or runs of spaces.
    plain: String,
    /// The summary's lines and sentences, each with its terms.
    passages: Vec<(String, HashSet<String>)>,
    is_opaque: bool,
}

impl Remains {
    /// `summary` is `None` if it cannot be read. `verbatim` are the messages that the host kept.
    pub fn new(summary: Option<&str>, verbatim: &[String]) -> Self {
        let text = summary.unwrap_or_default();
        let passages = text.lines().flat_map(|line| {
            let sentences = prose::sentences(line).into_iter().map(move |range| &line[range]);
            sentences.chain([line]).map(|passage| prose::without_bullet(passage.trim()))
        });
        let with_terms = |passage: &str| {
            (passage.to_owned(), index_terms(passage).split(' ').map(str::to_owned).collect())
        };
        Self {
            plain: plain(&format!("{text}\n{}", verbatim.join("\n"))),
            passages: passages.map(with_terms).collect(),
            is_opaque: summary.is_none(),
        }
    }

    /// Looks for a rule's words.
    pub fn fate_of(&self, rule: &str) -> Survival {
        let words = plain(prose::without_bullet(rule.trim()));
        if self.plain.contains(words.trim_end_matches(['.', '!', ',', ';', '。', '！'])) {
            return Survival::Kept;
        }
        if self.is_opaque {
            return Survival::Unknown;
        }
        // A summary often quotes a long rule by one of its sentences.
        let sentences =
            prose::sentences(rule).into_iter().map(|range| (&rule[range], MIN_SHARED_BY_SENTENCE));
        let passage = [(rule, 1)]
            .into_iter()
            .chain(sentences)
            .find_map(|(it, min_shared)| self.closest_passage(it, min_shared));
        passage.map_or(Survival::Dropped, |passage| Survival::Reworded(passage.to_owned()))
    }

    /// The passage that shares the most content words with `text`, the shortest if several tie. It
    /// must share at least half of them, and at least `min_shared`.
    fn closest_passage(&self, text: &str, min_shared: usize) -> Option<&str> {
        let mut terms = Query::new(text).terms;
        terms.retain(|term| !words::is_stop_word(term));
        let scored = self.passages.iter().map(|(passage, own)| {
            (terms.iter().filter(|term| own.contains(term.as_str())).count(), passage)
        });
        let (shared, passage) = scored.max_by_key(|(shared, it)| (*shared, Reverse(it.len())))?;
        if shared < terms.len().min(2).max(min_shared) || 2 * shared < terms.len() {
            return None;
        }
        Some(passage)
    }
}

fn plain(text: &str) -> String {
    let bare = text.replace(['`', '"', '\'', '’', '“', '”', '*', '\\'], "").to_lowercase();
    Vec::from_iter(bare.split_whitespace()).join(" ")
}

/// What is wrong with a summary, given without the host's own opening and ending.
pub fn misfire(summary: &str) -> Option<&'static str> {
    let text = summary.trim().replace('’', "'").to_lowercase();
    let starts = |openings: &[&str]| openings.iter().any(|opening| text.starts_with(opening));
    let outlined = text.lines().map(str::trim).filter(|line| {
        prose::list_marker(line).is_some() || line.starts_with('#') || line.ends_with(':')
    });
    let has_outline = outlined.count() >= 3;
    let has_tool_call =
        || ["<function_calls", "<invoke ", "<tool_call"].iter().any(|tag| text.contains(tag));
    if text.is_empty() {
        Some("the summary is empty")
    } else if starts(&["api error", "error:", "prompt is too long", "request timed out"]) {
        Some("the summary is an error message")
    } else if !has_outline && has_tool_call() {
        Some("the model called a tool, and wrote no summary")
    } else if !has_outline && starts(&REPLIES) {
        Some("the model went on talking, and wrote no summary")
    } else if starts(&["<analysis>"]) && !text.contains("summary:") && !text.contains("</summary>")
    {
        Some("the model's answer broke off before the summary")
    } else if text.len() < MIN_SUMMARY_LEN {
        Some("the summary has only a line or two")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_is_kept_reworded_or_dropped() {
        let summary = "1. The user said: \"Don’t  touch `vendor/`\".\n\
            2. Work went well. Packages are managed with pnpm rather than npm.\n\
            3. The tests use a database.\n- 不要修改配置文件";
        let remains = Remains::new(Some(summary), &["never force push".into()]);
        assert_eq!(remains.fate_of("don't touch vendor/."), Survival::Kept);
        assert_eq!(remains.fate_of("Never force push!"), Survival::Kept);
        assert_eq!(remains.fate_of("不要修改配置文件。"), Survival::Kept);
        let passage = "Packages are managed with pnpm rather than npm.";
        assert_eq!(remains.fate_of("Use pnpm, not npm."), Survival::Reworded(passage.into()));
        assert_eq!(
            remains.fate_of("staging shares its database with production"),
            Survival::Dropped
        );
    }

    #[test]
    fn an_opaque_summary_drops_nothing() {
        let remains = Remains::new(None, &["use tabs".into()]);
        assert_eq!(
            [remains.fate_of("use tabs"), remains.fate_of("no emoji")],
            [Survival::Kept, Survival::Unknown]
        );
    }

    #[test]
    fn only_what_is_no_summary_has_misfired() {
        let work = "The cart page was added and its tests pass. ".repeat(8);
        for bad in ["", "Done.", "API Error: 529", &format!("I'll look at it next. {work}")] {
            assert!(misfire(bad).is_some(), "{bad}");
        }
        for good in [&work, &format!("Let me go through it.\n1. Intent:\n2. Files:\n3. {work}")] {
            assert_eq!(misfire(good), None);
        }
    }
}
