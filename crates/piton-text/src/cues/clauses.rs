//! A sentence reduced to lower-case words in clauses, for matching cue phrases.

use crate::prose;

/// What people say before they get to the point.
const FILLERS: &[&str] = &[
    "actually", "again", "also", "and", "btw", "but", "fyi", "hey", "just", "now", "oh", "ok",
    "okay", "please", "pls", "plz", "so", "then", "well", "yeah", "yep", "yes",
];

/// Conjunctions that start a new clause without any punctuation.
const CONJUNCTIONS: &[&str] = &["and", "but", "so"];

/// After these, the rest of the sentence is someone else's speech.
const REPORTING: &[&str] =
    &["claims", "prints", "reads", "replied", "said", "says", "warns", "wrote"];

/// Stands in for code and quotations, whose words are not the speaker's own.
const OPAQUE: &str = "_";

pub struct Words {
    /// The clauses, with a space before and after every word, and without leading fillers.
    clauses: Vec<String>,
    /// A Bloom filter of the three bytes at the start of each word. Most phrases of a list are not
    /// in a sentence, and this tells so without a search.
    openings: [u64; 32],
}

impl Words {
    pub fn new(text: &str) -> Self {
        let mut reader = Tokenizer::default();
        let mut skip_until = 0;
        for (at, character) in text.char_indices() {
            if at < skip_until {
                continue;
            }
            if character.is_ascii_alphanumeric() {
                reader.word.push(character.to_ascii_lowercase());
                continue;
            }
            let rest = &text[at + character.len_utf8()..];
            let before_space =
                rest.chars().next().is_none_or(|next| next.is_whitespace() || next == '*');
            match character {
                '(' | ')' | '|' | '—' | '–' | '，' | '：' | '；' => reader.end_clause(),
                ',' | ';' | ':' if before_space => reader.end_clause(),
                '.' | '!' | '?' if before_space => reader.end_sentence(),
                '\n' | '。' | '！' | '？' => reader.end_sentence(),
                '-' if reader.word.is_empty() && before_space => reader.end_clause(),
                '\'' | '’' => {}
                _ => match prose::enclosed_length(character, rest) {
                    Some(length) => {
                        skip_until = text.len() - rest.len() + length;
                        reader.end_word();
                        reader.word.push_str(OPAQUE);
                        reader.end_word();
                    }
                    None if character.is_alphanumeric() => {
                        reader.word.extend(character.to_lowercase())
                    }
                    // Keeps `no-op`, `use_cache` and `never.rs` from reading as cues.
                    None if "-_./".contains(character)
                        && !reader.word.is_empty()
                        && !before_space =>
                    {
                        reader.word.push(character);
                    }
                    None => reader.end_word(),
                },
            }
        }
        reader.end_sentence();

        let mut openings = [0; 32];
        for clause in &reader.clauses {
            for window in clause.as_bytes().windows(4) {
                if let &[b' ', a, b, c] = window {
                    let (slot, bit) = place_in_filter([a, b, c]);
                    openings[slot] |= bit;
                }
            }
        }
        Self { clauses: reader.clauses, openings }
    }

    pub fn len(&self) -> usize {
        self.words().count()
    }

    pub fn is_empty(&self) -> bool {
        self.words().next().is_none()
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.clauses.iter().flat_map(|clause| clause.split_ascii_whitespace())
    }

    pub fn clauses(&self) -> impl Iterator<Item = Clause<'_>> {
        self.clauses.iter().map(|clause| Clause(clause))
    }

    pub fn starts_with_any(&self, phrases: &[&str]) -> bool {
        self.clauses().next().is_some_and(|clause| clause.starts_with_any(phrases))
    }

    pub fn contains_any(&self, phrases: &[&str]) -> bool {
        let mut candidates = phrases.iter().filter(|phrase| self.may_contain(phrase));
        candidates.any(|phrase| self.clauses().any(|clause| clause.contains(phrase)))
    }

    fn may_contain(&self, phrase: &str) -> bool {
        let (slot, bit) = match *phrase.as_bytes() {
            [a, b, c, ..] => place_in_filter([a, b, c]),
            [a, b] => place_in_filter([a, b, b' ']),
            _ => return true,
        };
        self.openings[slot] & bit != 0
    }

    /// True if the text contains one of `cues`, in a script that puts no spaces between words.
    pub fn contains_any_unspaced(&self, cues: &[&str]) -> bool {
        let mut candidates = self.clauses.iter().filter(|clause| !clause.is_ascii());
        candidates.any(|clause| cues.iter().any(|cue| clause.contains(cue)))
    }
}

/// The index and the bit that stand for three bytes in [`Words::openings`].
fn place_in_filter([a, b, c]: [u8; 3]) -> (usize, u64) {
    let hash = u32::from_le_bytes([a, b, c, 0]).wrapping_mul(0x9E37_79B1) >> 21;
    (hash as usize / 64, 1 << (hash % 64))
}

#[derive(Clone, Copy)]
pub struct Clause<'a>(&'a str);

impl Clause<'_> {
    /// What follows the first of `phrases` that the clause starts with.
    pub fn after_any(self, phrases: &[&str]) -> Option<Self> {
        let words = self.0.strip_prefix(' ')?;
        // Comparing one byte first spares most calls to compare them all.
        let is_alike = |phrase: &&&str| phrase.as_bytes().first() == words.as_bytes().first();
        let mut rests =
            phrases.iter().filter(is_alike).filter_map(|phrase| words.strip_prefix(phrase));
        rests.find(|rest| rest.starts_with(' ')).map(Self)
    }

    pub fn starts_with_any(self, phrases: &[&str]) -> bool {
        self.after_any(phrases).is_some()
    }

    pub fn contains_any(self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.contains(phrase))
    }

    fn contains(self, phrase: &str) -> bool {
        let mut windows = self.0.as_bytes().windows(phrase.len() + 2);
        windows
            .any(|window| matches!(window, [b' ', words @ .., b' '] if words == phrase.as_bytes()))
    }

    /// Each word, with the rest of the clause after it.
    pub fn splits(&self) -> impl Iterator<Item = (&str, Self)> {
        let clause = self.0;
        clause
            .split_ascii_whitespace()
            .map(move |word| (word, Self(&clause[prose::range_in(clause, word).end..])))
    }

    pub fn first_word(&self) -> Option<&str> {
        self.0.split_ascii_whitespace().next()
    }
}

#[derive(Default)]
struct Tokenizer {
    clauses: Vec<String>,
    clause: String,
    word: String,
    reporting: bool,
}

impl Tokenizer {
    fn end_word(&mut self) {
        if self.word.is_empty() {
            return;
        }
        // The buffer is handed back, which spares an allocation for each word.
        let mut word = std::mem::take(&mut self.word);
        self.add_word(&word);
        word.clear();
        self.word = word;
    }

    fn add_word(&mut self, word: &str) {
        if CONJUNCTIONS.contains(&word) {
            self.end_clause();
        }
        let is_number = word.bytes().all(|byte| byte.is_ascii_digit());
        let is_filler = self.clause.is_empty() && (is_number || FILLERS.contains(&word));
        if is_filler || self.reporting {
            return;
        }
        self.reporting = REPORTING.contains(&word)
            && !self.clause.is_empty()
            && !self.clause.ends_with(" i")
            && (word != "reads" || self.clause.ends_with(" it"));
        self.clause.push(' ');
        self.clause.push_str(word);
    }

    fn end_clause(&mut self) {
        self.end_word();
        if !self.clause.is_empty() {
            self.clauses.push([&self.clause, " "].concat());
            self.clause.clear();
        }
    }

    fn end_sentence(&mut self) {
        self.end_clause();
        self.reporting = false;
    }
}
