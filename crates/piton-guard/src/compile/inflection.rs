//! Tells whether two words are forms of one, with the stemmer of [`piton_text::words`].
//!
//! That stemmer is made for search, where "important" may as well find "import". A rule must not
//! be read so loosely, so here two words with one stem must also differ only in their inflection.

pub use piton_text::words::stem;

/// The letters that every form of a word starts with, given its stem: "cop" for "copi". A text
/// without them has no form of the word.
pub fn common_start(stem: &str) -> &str {
    match stem.strip_suffix(['e', 'i', 'y']) {
        Some(start) if start.len() > 1 => start,
        _ => stem,
    }
}

/// True if the words are the same but for a plural, a tense or "-ing".
pub(super) fn is_same_word(a: &str, b: &str) -> bool {
    let shared = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    let is_inflection = |word: &str| {
        matches!(
            &word.as_bytes()[shared..],
            b"" | b"e" | b"y" | b"s" | b"d" | b"es" | b"ed" | b"ies" | b"ing"
            // A letter is doubled or changed: "committed", "copied", "running".
            | [_, b'e', b'd'] | [_, b'i', b'n', b'g']
        )
    };
    a == b || (shared > 1 && is_inflection(a) && is_inflection(b) && stem(a) == stem(b))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_forms_of_a_word_are_the_same_and_share_a_start() {
        for forms in [
            "push pushes pushed pushing",
            "commit commits committed committing",
            "copy copies copied copying",
            "use uses used using",
            "add adds added adding",
            "do does doing",
            "dependency dependencies",
            "force-push force-pushing",
            "pr prs",
        ] {
            for a in forms.split(' ') {
                for b in forms.split(' ') {
                    assert!(is_same_word(a, b), "{a} and {b}");
                    assert!(b.starts_with(common_start(&stem(a))), "{a} and {b}");
                }
            }
        }
    }

    #[test]
    fn related_and_similar_words_are_not_the_same() {
        for (a, b) in [
            ("import", "important"),
            ("set", "settings"),
            ("dependency", "depends"),
            ("documentation", "documents"),
            ("install", "installer"),
            ("file", "fill"),
            ("pip", "pipe"),
            ("css", "cs"),
        ] {
            assert!(!is_same_word(a, b), "{a} and {b}");
        }
    }
}
