//! A Bloom filter of the four-byte runs in a text, at one bit a byte. It rules most texts out of a
//! search for a pattern without unpacking them.

const GRAM: usize = 4;

/// The sketch of a text.
pub fn sketch(text: &str) -> Vec<u8> {
    let mut bits = vec![0; text.len() / 8 + 8];
    for gram in grams(text.as_bytes()) {
        let bit = place(gram, bits.len());
        bits[bit / 8] |= 1 << (bit % 8);
    }
    bits
}

/// Their hashes, blind to ASCII case.
pub(super) fn grams(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.windows(GRAM).map(|gram| {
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
