//! Picks out the words of a question, and the part of a text that has them.

use piton_text::words::{self, Stem};

const MAX_KEYWORDS: usize = 64;

/// The stems of a question's significant words.
pub(crate) fn keywords(question: &str) -> Vec<Stem> {
    words::query_terms(question, MAX_KEYWORDS)
}

/// At most `width` characters of `text`, from where most of the question's words are.
pub fn excerpt(text: &str, question: &str, width: usize) -> String {
    // A window is four steps long, so that a phrase on the edge of one is inside another.
    let steps = text.char_indices().map(|(at, _)| at).step_by((width / 4).max(1));
    let edges = Vec::from_iter(steps.chain([text.len()]));
    let keywords = keywords(question);
    let score = |part: &str| {
        let found = keywords.iter().zip(words::find_terms(&keywords, part));
        found.filter(|&(_, is_found)| is_found).map(|(word, _)| word.len()).sum::<usize>()
    };
    // Among equal windows, prefer the one with the words in its middle, which shows most context.
    let best = edges.windows(5).rev().max_by_key(|window| {
        (score(&text[window[0]..window[4]]), score(&text[window[1]..window[3]]))
    });
    let (start, end) = best.map_or((0, text.len()), |window| (window[0], window[4]));
    let mark = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{}{}", mark(start > 0), &text[start..end], mark(end < text.len()))
}

/// The first `length` characters.
pub(crate) fn start_of(text: &str, length: usize) -> &str {
    &text[..text.char_indices().nth(length).map_or(text.len(), |(at, _)| at)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_is_found_deep_in_a_long_text() {
        let text = format!("{0} the port is 6543 {0}", "é".repeat(5000));
        let found = excerpt(&text, "which port?", 100);
        assert!(found.contains("the port is 6543") && found.chars().count() <= 102, "{found}");
        assert_eq!(excerpt("short", "port", 100), "short");
    }
}
