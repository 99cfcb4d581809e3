//! Finds the items of a rule file that a check quotes.

use std::ops::Range;

use memchr::memmem;
use unicode_normalization::UnicodeNormalization;

use crate::Item;

/// Lower case, with no white space or markup, and with one form of each letter and quotation mark.
pub(super) fn normalise(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let add = |character: char| match character {
        // Markdown's marks for emphasis, code, headings, lists, quotes and tables.
        '*' | '_' | '`' | '~' | '\\' | '#' | '-' | '+' | '•' | '>' | '|' => {}
        '"' | '“' | '”' | '‘' | '’' => plain.push('\''),
        _ if character.is_whitespace() => {}
        _ => plain.extend(character.to_lowercase()),
    };
    if text.is_ascii() {
        text.chars().for_each(add)
    } else {
        text.nfkc().for_each(add)
    }
    plain
}

/// The items of one file, made ready for many searches.
pub struct Passages {
    /// The items as the file has them, each heading and lead-in once.
    running: Text,
    /// Each item after all of its headings and lead-ins.
    separate: Text,
}

#[derive(Default)]
struct Text {
    words: String,
    /// Where each item's own words are.
    items: Vec<Range<usize>>,
}

impl Passages {
    pub fn of<'a>(items: impl IntoIterator<Item = &'a Item>) -> Self {
        let (mut running, mut separate) = (Text::default(), Text::default());
        let (mut context, mut previous) = ("", "");
        for item in items {
            let is_new = |line: &&str| *line != previous && !context.lines().any(|it| it == *line);
            let words = normalise(&item.text);
            running
                .push(&normalise(&String::from_iter(item.context.lines().filter(is_new))), &words);
            separate.push(&format!("\n{}", normalise(&item.context)), &words);
            (context, previous) = (&item.context, &item.text);
        }
        Self { running, separate }
    }

    /// Each place that has the quotation, as a range of items. A heading alone stands for the first
    /// item below it.
    pub fn find(&self, quotation: &str) -> Vec<Range<usize>> {
        let wanted = normalise(quotation);
        if wanted.is_empty() {
            return Vec::new();
        }
        let mut places = Vec::new();
        for (text, is_running) in [(&self.running, true), (&self.separate, false)] {
            for found in text.find(&wanted) {
                let first = text.items.partition_point(|item| item.end <= found.start);
                let last = text.items.partition_point(|item| item.end < found.end);
                let has_own_words = text.items.get(last).is_some_and(|it| it.start < found.end);
                let place = first..last + 1;
                if (has_own_words || is_running) && last < text.items.len() {
                    places.push(place);
                }
            }
        }
        places.sort_by_key(|place| (place.len(), place.start));
        places.dedup();
        places
    }
}

impl Text {
    fn push(&mut self, context: &str, words: &str) {
        self.words += context;
        let start = self.words.len();
        self.words += words;
        self.items.push(start..self.words.len());
    }

    /// A quotation may end in a full stop where its item just ends.
    fn find<'a>(&'a self, wanted: &'a str) -> impl Iterator<Item = Range<usize>> {
        let stem = wanted.strip_suffix('.').filter(|stem| !stem.is_empty()).unwrap_or(wanted);
        let found = memmem::find_iter(self.words.as_bytes(), stem).map(|at| at..at + stem.len());
        found.filter(move |found| {
            self.words[found.start..].starts_with(wanted)
                || self.items.binary_search_by_key(&found.end, |item| item.end).is_ok()
        })
    }
}
