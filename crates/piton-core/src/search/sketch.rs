//! A Bloom filter of the four-byte runs in a text, at one bit a byte. It rules most texts out of a
//! search for a pattern without unpacking them.

use std::borrow::Cow;

const GRAM: usize = 4;
/// The Kelvin sign and the long s, which a pattern that ignores case takes for these letters.
pub(super) const OTHER_CASES: [(char, &str); 2] = [('\u{212a}', "k"), ('\u{17f}', "s")];

/// The sketch of a text.
pub fn sketch(text: &str) -> Vec<u8> {
    let mut bits = vec![0; text.len() / 8 + 8];
    for gram in grams(text) {
        let bit = place(gram, bits.len());
        bits[bit / 8] |= 1 << (bit % 8);
    }
    bits
}

/// The hashes of a text's four-byte runs, ignoring the case of ASCII letters.
pub(super) fn grams(text: &str) -> impl Iterator<Item = u32> {
    let mut text = Cow::from(text);
    for (other, letter) in OTHER_CASES {
        if text.contains(other) {
            text = text.replace(other, letter).into();
        }
    }
    (GRAM..=text.len()).map(move |end| {
        let gram = &text.as_bytes()[end - GRAM..end];
        let folded = u32::from_le_bytes([gram[0], gram[1], gram[2], gram[3]]) | 0x2020_2020;
        (u64::from(folded).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
    })
}

pub(super) fn may_have(bits: &[u8], gram: u32) -> bool {
    let bit = place(gram, bits.len());
    bits.get(bit / 8).is_none_or(|byte| byte & (1 << (bit % 8)) != 0)
}

fn place(gram: u32, bytes: usize) -> usize {
    ((u64::from(gram) * (bytes as u64 * 8)) >> 32) as usize
}
