//! A text's sketch rules it out of most searches for a pattern without unpacking it. It has the
//! text's length, a bit for each byte value, and a Bloom filter of the runs of two and three bytes.
//! That of a long text has the runs of four as well.
//!
//! A run is recorded in lower case. A short run is recorded again with its digits blanked, for
//! patterns such as `v\d`, and again if it starts or ends with a capital. A lower-case letter in a
//! search therefore stands for both cases.

use std::borrow::Cow;

const LENGTH_SIZE: usize = size_of::<u32>();
const BYTE_SET_SIZE: usize = 256 / 8;
/// How many bits of the filter a run sets, by its length.
const BITS_BY_LENGTH: [u32; 5] = [0, 0, 2, 2, 1];
/// In a shorter text, runs of four rule out little more than runs of three, and crowd the filter.
const LONG_TEXT: usize = 4096;
/// Stands for any digit. UTF-8 never has this byte.
pub(super) const ANY_DIGIT: u8 = 0xff;
/// Marks a text with digits outside ASCII, which `\d` matches too. UTF-8 never has this byte.
pub(super) const FOREIGN_DIGIT: u8 = 0xfe;
/// The Kelvin sign and the long s, which a pattern that ignores case takes for these letters.
pub(super) const OTHER_CASES: [(char, &str); 2] = [('\u{212a}', "k"), ('\u{17f}', "s")];

/// A run's place in a filter: some bits of one 64-bit word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Gram {
    hash: u32,
    bits: u64,
    has_four_bytes: bool,
}

impl Gram {
    fn of<const LENGTH: usize>(bytes: u32) -> Self {
        let mixed = (u64::from(bytes) << 3 | LENGTH as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let bit = |nth: u32| 1 << (mixed >> (58 - 6 * nth) & 63);
        let bits = (0..BITS_BY_LENGTH[LENGTH]).fold(0, |bits, nth| bits | bit(nth));
        Self { hash: (mixed >> 14) as u32, bits, has_four_bytes: LENGTH == 4 }
    }

    fn is_kept_for(self, text_length: usize) -> bool {
        !self.has_four_bytes || text_length >= LONG_TEXT
    }

    fn word(self, words: usize) -> usize {
        ((u64::from(self.hash) * words as u64) >> 32) as usize
    }

    /// False only if the text with this sketch lacks the run.
    pub fn may_be_in(self, sketch: &[u8]) -> bool {
        let (words, _) = sketch.get(LENGTH_SIZE + BYTE_SET_SIZE..).unwrap_or_default().as_chunks();
        let word = words.get(self.word(words.len()));
        word.is_none_or(|word| u64::from_le_bytes(*word) & self.bits == self.bits)
            || !self.is_kept_for(sketched_length(sketch))
    }
}

/// False only if the text with this sketch lacks the byte.
pub(super) fn may_have_byte(sketch: &[u8], byte: u8) -> bool {
    sketch.get(LENGTH_SIZE + usize::from(byte / 8)).is_none_or(|bits| bits & 1 << (byte % 8) != 0)
}

/// The sketch of a text.
pub fn sketch(text: &str) -> Vec<u8> {
    let mut words = vec![0_u64; filter_words(text.len())];
    let (count, length) = (words.len(), text.len());
    let mut sketch = u32::try_from(length).unwrap_or(u32::MAX).to_le_bytes().to_vec();
    let text = without_other_cases(text);
    each_gram(text.as_bytes(), |gram| {
        if gram.is_kept_for(length) {
            words[gram.word(count)] |= gram.bits;
        }
    });
    sketch.extend(byte_set(&text));
    sketch.extend(words.into_iter().flat_map(u64::to_le_bytes));
    sketch
}

/// The length in bytes of the text with this sketch.
pub fn sketched_length(sketch: &[u8]) -> usize {
    sketch.first_chunk().map_or(0, |length| u32::from_le_bytes(*length) as usize)
}

/// A longer text repeats more of its runs, so it needs fewer bits for each byte.
fn filter_words(length: usize) -> usize {
    (length / 64 + length.isqrt() * 7 / 10).min(length / 16) + 1
}

fn byte_set(text: &str) -> [u8; BYTE_SET_SIZE] {
    let mut is_seen = [false; 256];
    for byte in text.bytes() {
        is_seen[usize::from(byte)] = true;
    }
    for capital in b'A'..=b'Z' {
        is_seen[usize::from(capital.to_ascii_lowercase())] |= is_seen[usize::from(capital)];
    }
    is_seen[usize::from(ANY_DIGIT)] = (b'0'..=b'9').any(|digit| is_seen[usize::from(digit)]);
    is_seen[usize::from(FOREIGN_DIGIT)] =
        !text.is_ascii() && text.chars().any(|it| !it.is_ascii() && it.is_numeric());
    let mut set = [0; BYTE_SET_SIZE];
    for (byte, is_seen) in is_seen.into_iter().enumerate() {
        set[byte / 8] |= u8::from(is_seen) << (byte % 8);
    }
    set
}

pub(super) fn without_other_cases(text: &str) -> Cow<'_, str> {
    let mut text = Cow::from(text);
    for (other, letter) in OTHER_CASES {
        if text.contains(other) {
            text = text.replace(other, letter).into();
        }
    }
    text
}

/// Calls `visit` with the grams of a text, or of a part of a pattern, which may have [`ANY_DIGIT`].
pub(super) fn each_gram(bytes: &[u8], mut visit: impl FnMut(Gram)) {
    let mut window = Window::default();
    for &byte in bytes {
        window.push(byte);
        window.visit::<2>(&mut visit);
        window.visit::<3>(&mut visit);
        window.visit::<4>(&mut visit);
    }
}

/// The last four bytes that were read, in three forms. The latest is the lowest byte.
#[derive(Default)]
struct Window {
    original: u32,
    lower: u32,
    /// In lower case, and with [`ANY_DIGIT`] for each digit.
    blanked: u32,
    /// How many bytes have been read, and how many since the last [`ANY_DIGIT`].
    read: usize,
    known: usize,
}

impl Window {
    fn push(&mut self, byte: u8) {
        let lower = byte.to_ascii_lowercase();
        let blanked = if byte.is_ascii_digit() { ANY_DIGIT } else { lower };
        self.original = self.original << 8 | u32::from(byte);
        self.lower = self.lower << 8 | u32::from(lower);
        self.blanked = self.blanked << 8 | u32::from(blanked);
        self.read += 1;
        self.known = if byte == ANY_DIGIT { 0 } else { self.known + 1 };
    }

    /// Visits each form of the run that ends here.
    #[inline(always)]
    fn visit<const LENGTH: usize>(&self, visit: &mut impl FnMut(Gram)) {
        let run = |window: u32| window & u32::MAX >> (32 - 8 * LENGTH);
        let (original, lower, blanked) = (run(self.original), run(self.lower), run(self.blanked));
        if self.known >= LENGTH {
            visit(Gram::of::<LENGTH>(lower));
        }
        if LENGTH == 4 || self.read < LENGTH || (original == blanked && self.known >= LENGTH) {
            return;
        }
        visit(Gram::of::<LENGTH>(blanked));
        for end in [0xff, 0xff << (8 * (LENGTH - 1))] {
            // This restores one letter's case.
            visit(Gram::of::<LENGTH>(blanked ^ (original ^ lower) & end));
        }
    }
}
