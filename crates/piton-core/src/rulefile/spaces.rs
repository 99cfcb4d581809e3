//! Markdown's lists and headings need ASCII spaces, but text from a web page or a word processor has
//! others. The parser reads a copy with plain spaces, and items are cut from the original.

use std::ops::Range;

use crate::prose;

/// A text with only ASCII spaces.
pub(super) struct PlainCopy {
    pub(super) text: String,
    /// The offsets in the copy and in the original after each character that was changed.
    changes: Vec<(usize, usize)>,
}

impl PlainCopy {
    pub(super) fn of(original: &str) -> Self {
        let mut copy = Self { text: String::with_capacity(original.len()), changes: Vec::new() };
        // A list or a paragraph that is indented with such spaces is no block of code, so its
        // margin is left out.
        let (mut margin, mut is_in_list) = (0, false);
        for line in original.split_inclusive('\n') {
            let words = line.trim_start_matches(prose::is_space);
            let indentation = prose::indentation(line);
            if !words.is_empty() {
                if !is_in_list || indentation <= margin {
                    let is_plain = line[..line.len() - words.len()].is_ascii();
                    (margin, is_in_list) = (if is_plain { 0 } else { indentation }, false);
                }
                is_in_list |= prose::list_marker(words).is_some();
            }
            let left_out = if words.is_empty() { 0 } else { margin };
            copy.push_line(line, prose::offset_in(original, line), left_out);
        }
        copy
    }

    /// Copies the line at offset `start`, without its first `left_out` characters.
    fn push_line(&mut self, line: &str, start: usize, left_out: usize) {
        if left_out == 0 && line.is_ascii() {
            self.text.push_str(line);
            return;
        }
        for (column, (at, character)) in line.char_indices().enumerate() {
            if column >= left_out {
                if character.is_ascii() || !prose::is_space(character) {
                    self.text.push(character);
                    continue;
                }
                self.text.push(' ');
            }
            self.changes.push((self.text.len(), start + at + character.len_utf8()));
        }
    }

    /// Where a range of the copy lies in the original.
    pub(super) fn in_original(&self, range: Range<usize>) -> Range<usize> {
        let moved = |offset: usize| {
            let count = self.changes.partition_point(|&(in_copy, _)| in_copy <= offset);
            let (in_copy, in_original) = self.changes[..count].last().copied().unwrap_or_default();
            in_original + (offset - in_copy)
        };
        moved(range.start)..moved(range.end)
    }
}
