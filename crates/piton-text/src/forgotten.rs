//! Recognises text that the user has had Piton forget, without keeping that text.
//!
//! Hosts' transcripts and proxied requests bring the same text again and again, so erasing it once
//! is not enough. A [`Fingerprint`] stays behind, and whatever matches it is replaced on the way in.

use std::borrow::Cow;
use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::secrets::{self, Redaction};
use crate::{Address, Masked};

/// What stands in place of forgotten text.
pub const MARKER: &str = "[FORGOTTEN]";

/// The shortest text, in bytes, that can be found inside other text.
pub const MIN_LENGTH: usize = 4;

/// A candidate's quick hash covers at most this many of its bytes.
const PROBE_LENGTH: usize = 64;

/// Finds what must not be stored: [`Secrets`], or [`Forgotten`] text.
pub trait Redactor {
    /// The stretches to replace, in order and without overlap.
    fn find(&self, text: &str) -> Vec<Redaction>;

    /// The text with those stretches replaced. It is borrowed if there are none.
    fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        secrets::apply(text, &self.find(text))
    }

    /// Whether the text has anything to replace.
    fn matches(&self, text: &str) -> bool {
        !self.find(text).is_empty()
    }
}

/// The masking of secrets, as a [`Redactor`].
pub struct Secrets;

impl Redactor for Secrets {
    fn find(&self, text: &str) -> Vec<Redaction> {
        secrets::find(text)
    }
}

/// Where a forgotten text counts as found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MatchMode {
    /// Wherever it occurs.
    Anywhere,
    /// Unless it is part of a longer word.
    Word,
    /// Only as all of a text, apart from white space around it.
    Whole,
}

/// Enough to recognise a text, and not to read it. Fingerprints are stored and shared, so neither
/// the fields nor the hashes may change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    reach: MatchMode,
    /// The text's length in bytes.
    length: usize,
    /// Two short hashes of its start, which rule out nearly every place in a text.
    head: u8,
    probe: u16,
    salt: u64,
    hash: [u8; 16],
}

impl Fingerprint {
    /// The fingerprint of a text, and of each other spelling that it has inside JSON. `salt` should
    /// be random. A text under [`MIN_LENGTH`] has none, unless its reach is [`MatchMode::Whole`].
    pub fn all_of(text: &str, reach: MatchMode, salt: u64) -> Vec<Self> {
        let mut spellings = vec![text.replace("\r\n", "\n"), text.to_owned()];
        if reach != MatchMode::Whole {
            spellings.push(spellings[0].replace('\n', "\r\n"));
            for plain in spellings.clone() {
                for escaped in [json_escaped(&plain), ascii_escaped(&json_escaped(&plain))] {
                    // Some APIs carry a call's JSON inside a JSON string.
                    spellings.push(json_escaped(&escaped));
                    spellings.push(escaped);
                }
            }
        }
        spellings.sort_unstable();
        spellings.dedup();
        spellings.iter().filter_map(|spelling| Self::of(spelling, reach, salt)).collect()
    }

    fn of(text: &str, reach: MatchMode, salt: u64) -> Option<Self> {
        let (bytes, head) = match reach {
            MatchMode::Whole if text.trim().is_empty() => return None,
            MatchMode::Whole => (text.trim().as_bytes(), 0),
            _ => (text.as_bytes(), head_hash(*text.as_bytes().first_chunk()?)),
        };
        let (length, probe, hash) = (bytes.len(), probe_hash(bytes), salted_hash(bytes, salt));
        Some(Self { reach, length, head, probe, salt, hash })
    }

    /// Whether it is the fingerprint of exactly this text.
    pub fn is_of(&self, text: &str) -> bool {
        text.len() == self.length
            && probe_hash(text.as_bytes()) == self.probe
            && salted_hash(text.as_bytes(), self.salt) == self.hash
    }

    /// The salt, which the fingerprints of all spellings of one text share.
    pub fn salt(&self) -> u64 {
        self.salt
    }

    /// Whether the text occurs at `start`.
    fn is_at(&self, text: &str, start: usize) -> bool {
        let end = start.saturating_add(self.length);
        if !text.get(start..end).is_some_and(|candidate| self.is_of(candidate)) {
            return false;
        }
        let before = &text[..start];
        let follows_escape = ["\\n", "\\r", "\\t"].iter().any(|escape| before.ends_with(escape));
        let is_in_word = (before.ends_with(char::is_alphanumeric) && !follows_escape)
            || text[end..].starts_with(char::is_alphanumeric);
        self.reach == MatchMode::Anywhere || !is_in_word
    }
}

/// A set of fingerprints, ready for searching. The default is empty, and costs nothing to apply.
#[derive(Clone, Debug, Default)]
pub struct Forgotten {
    whole: Vec<Fingerprint>,
    /// For each `head`, the numbers of bytes that its fingerprints' probes cover.
    probe_lengths: Vec<Vec<usize>>,
    /// By `head` and `probe`.
    parts: HashMap<(u8, u16), Vec<Fingerprint>>,
}

impl FromIterator<Fingerprint> for Forgotten {
    fn from_iter<I: IntoIterator<Item = Fingerprint>>(fingerprints: I) -> Self {
        let mut forgotten = Self::default();
        for fingerprint in fingerprints {
            if fingerprint.reach == MatchMode::Whole {
                forgotten.whole.push(fingerprint);
                continue;
            }
            forgotten.probe_lengths.resize(1 << u8::BITS, Vec::new());
            let lengths = &mut forgotten.probe_lengths[usize::from(fingerprint.head)];
            let length = fingerprint.length.min(PROBE_LENGTH);
            if !lengths.contains(&length) {
                lengths.push(length);
            }
            let key = (fingerprint.head, fingerprint.probe);
            forgotten.parts.entry(key).or_default().push(fingerprint);
        }
        forgotten
    }
}

impl Forgotten {
    /// Whether it has no fingerprints.
    pub fn is_empty(&self) -> bool {
        self.whole.is_empty() && self.parts.is_empty()
    }

    /// The length of the longest forgotten text at `start`, where the text has the hash `head`.
    fn longest_at(&self, text: &str, start: usize, head: u8) -> Option<usize> {
        let mut longest = None;
        for &length in &self.probe_lengths[usize::from(head)] {
            let Some(candidate) = text.as_bytes().get(start..start + length) else { continue };
            for fingerprint in self.parts.get(&(head, probe_hash(candidate))).into_iter().flatten()
            {
                if fingerprint.is_at(text, start) {
                    longest = longest.max(Some(fingerprint.length));
                }
            }
        }
        longest
    }
}

impl Redactor for Forgotten {
    fn find(&self, text: &str) -> Vec<Redaction> {
        if self.whole.iter().any(|fingerprint| fingerprint.is_of(text.trim())) {
            return vec![Redaction { range: 0..text.len(), marker: MARKER }];
        }
        let mut found: Vec<Redaction> = Vec::new();
        if self.parts.is_empty() {
            return found;
        }
        for (start, window) in text.as_bytes().windows(MIN_LENGTH).enumerate() {
            let head = head_hash([window[0], window[1], window[2], window[3]]);
            if self.probe_lengths[usize::from(head)].is_empty() {
                continue;
            }
            let Some(length) = self.longest_at(text, start, head) else { continue };
            match found.last_mut() {
                Some(last) if start < last.range.end => {
                    last.range.end = last.range.end.max(start + length);
                }
                _ => found.push(Redaction { range: start..start + length, marker: MARKER }),
            }
        }
        found
    }
}

impl Masked {
    /// The same text, with [`MARKER`] in place of what was forgotten.
    #[must_use]
    pub fn without(self, forgotten: &Forgotten) -> Self {
        match forgotten.redact(self.as_str()) {
            Cow::Borrowed(_) => self,
            Cow::Owned(redacted) => Self::new(&redacted),
        }
    }
}

fn head_hash(start: [u8; MIN_LENGTH]) -> u8 {
    u32::from_le_bytes(start).wrapping_mul(0x9e37_79b1).to_be_bytes()[0]
}

fn probe_hash(bytes: &[u8]) -> u16 {
    xxh3_64(&bytes[..bytes.len().min(PROBE_LENGTH)]) as u16
}

fn salted_hash(bytes: &[u8], salt: u64) -> [u8; 16] {
    Address::derived("piton forgotten", &[&salt.to_le_bytes(), bytes]).0
}

fn json_escaped(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

/// Escapes non-ASCII characters as Python's `json.dumps` does.
fn ascii_escaped(text: &str) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    text.encode_utf16().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn forgetting(text: &str, reach: MatchMode) -> Forgotten {
        Fingerprint::all_of(text, reach, 7).into_iter().collect()
    }

    #[test]
    fn each_reach_finds_what_it_should() {
        let text = "Anna of Annapolis";
        let redacted = |text, reach| forgetting("Anna", reach).redact(text).into_owned();
        assert_eq!(redacted(text, MatchMode::Anywhere), "[FORGOTTEN] of [FORGOTTEN]polis");
        assert_eq!(redacted(text, MatchMode::Word), "[FORGOTTEN] of Annapolis");
        assert_eq!(redacted(r"to:\nAnna", MatchMode::Word), r"to:\n[FORGOTTEN]");
        assert_eq!(redacted(text, MatchMode::Whole), text);
        assert_eq!(redacted(" Anna\n", MatchMode::Whole), MARKER);
    }

    #[test]
    fn a_text_is_found_however_json_spells_it() {
        let forgotten = forgetting("gr\"ü\nn", MatchMode::Anywhere);
        for spelling in ["gr\"ü\r\nn", r#"gr\"ü\nn"#, r#"gr\"\u00fc\nn"#, r#"gr\\\"ü\\nn"#] {
            assert_eq!(forgotten.redact(&format!("<{spelling}>")), "<[FORGOTTEN]>");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(12), ..ProptestConfig::with_cases(500) })]

        #[test]
        fn every_occurrence_goes_and_no_other_text_changes(
            words in prop::collection::vec("[abé]{4,6}", 1..4),
            text in "[abé ]{0,200}",
        ) {
            let forgotten: Forgotten =
                words.iter().flat_map(|word| Fingerprint::all_of(word, MatchMode::Anywhere, 1)).collect();
            let found = forgotten.find(&text);
            for at in 0..text.len() {
                let is_in_word = words.iter().any(|word| {
                    (at.saturating_sub(word.len() - 1)..=at)
                        .any(|start| text.as_bytes()[start..].starts_with(word.as_bytes()))
                });
                prop_assert_eq!(found.iter().any(|it| it.range.contains(&at)), is_in_word);
            }
        }
    }
}
