//! Estimates tokens without a vocabulary.
//!
//! A text costs something for each character and for each run of one class of characters. The
//! weights were fitted to `o200k_base` on code, JSON, logs and prose in six languages. Other
//! vocabularies differ mostly by a factor, which reported usage corrects.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::json::{Json, Object};

const LOWER: usize = 0;
const UPPER: usize = 1;
const DIGIT: usize = 2;
const SPACE: usize = 3;
const BREAK: usize = 4;
const MARK: usize = 5;
/// Characters of two, three and four bytes: mostly alphabets, CJK and emoji.
const ALPHABET: usize = 6;
const WIDE: usize = 7;
const EMOJI: usize = 8;
const CLASSES: usize = 9;
/// A UTF-8 continuation byte.
const CONTINUATION: usize = 9;
/// A backslash, which starts a JSON escape.
const ESCAPE: usize = 10;

/// The cost of one character of each class, in hundredths of a token. A word such as "hello" costs
/// 65 for starting a run and 9 for each letter: 110, or about one token.
const CHAR_COST: [u8; CLASSES] = [9, 19, 12, 1, 17, 33, 8, 71, 100];
/// The extra cost of starting a run of each class, in hundredths of a token.
const RUN_COST: [u8; CLASSES] = [65, 67, 120, 0, 105, 3, 136, 8, 150];
/// A longer run of lower-case letters is not a word, so each further letter costs [`NON_WORD_COST`] more.
const MAX_WORD_LEN: usize = 16;
const NON_WORD_COST: usize = 16;

/// What a character of the second class costs after one of the first.
const COSTS: [[u8; CLASSES]; CLASSES] = {
    let mut costs = [[0; CLASSES]; CLASSES];
    let mut pair = 0;
    while pair < CLASSES * CLASSES {
        let (before, class) = (pair / CLASSES, pair % CLASSES);
        costs[before][class] = CHAR_COST[class]
            + match (before, class) {
                (UPPER, LOWER) => 0,
                (LOWER, UPPER) => RUN_COST[UPPER] + 62,
                (SPACE, DIGIT) => RUN_COST[DIGIT] + 120,
                (SPACE, MARK) => RUN_COST[MARK] + 30,
                _ if before == class => 0,
                _ => RUN_COST[class],
            };
        pair += 1;
    }
    costs
};

const CLASS_OF: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' => LOWER,
            b'A'..=b'Z' => UPPER,
            b'0'..=b'9' => DIGIT,
            b' ' | b'\t' => SPACE,
            b'\r' | b'\n' => BREAK,
            b'\\' => ESCAPE,
            0x80..0xc0 => CONTINUATION,
            0xc0..0xe0 => ALPHABET,
            0xe0..0xf0 => WIDE,
            0xf0.. => EMOJI,
            _ => MARK,
        } as u8;
        byte += 1;
    }
    classes
};

/// A long text is sampled: `SAMPLE` bytes of every `STRIDE`. A sample may start inside a word or an
/// escape, so `WARM_UP` bytes before it are read and not counted. The stride is a prime, so that
/// samples do not line up with lines of equal length.
const STRIDE: usize = 251;
const SAMPLE: usize = 60;
const WARM_UP: usize = 12;

/// An image costs one token for each square with this many pixels on a side.
const PATCH_PIXELS: usize = 28;
const MAX_IMAGE_TOKENS: usize = 4784;
/// The guess for an image whose size is unknown.
const DEFAULT_IMAGE_TOKENS: usize = 1568;
/// Enough base64 to reach a JPEG's size past its metadata.
const IMAGE_HEADER_LEN: usize = 256 * 1024;

/// The tokens in a text, which may have JSON's escapes in it.
pub fn estimate(text: &[u8]) -> usize {
    if text.len() < 2 * STRIDE {
        return hundredths(text).div_ceil(100);
    }
    let (strides, rest) = text.as_chunks::<STRIDE>();
    let sample = |stride: &[u8; STRIDE]| {
        hundredths(&stride[..WARM_UP + SAMPLE]).saturating_sub(hundredths(&stride[..WARM_UP]))
    };
    let sampled: usize = strides.iter().map(sample).sum();
    (sampled * STRIDE / SAMPLE + hundredths(rest)).div_ceil(100)
}

fn hundredths(text: &[u8]) -> usize {
    let mut hundredths = 0;
    let mut before = BREAK;
    let mut letters = 0;
    let mut at = 0;
    while let Some(&byte) = text.get(at) {
        let mut class = usize::from(CLASS_OF[usize::from(byte)]);
        at += 1;
        if class >= CLASSES {
            if class == ESCAPE {
                let length;
                (class, length) = escaped(&text[at..]);
                at += length;
            }
            if class >= CLASSES {
                continue;
            }
        }
        letters = (letters + 1) * usize::from(class == LOWER);
        hundredths +=
            usize::from(COSTS[before][class]) + NON_WORD_COST * usize::from(letters > MAX_WORD_LEN);
        before = class;
    }
    hundredths
}

/// The class and length of what follows a backslash.
fn escaped(rest: &[u8]) -> (usize, usize) {
    match rest {
        [b'n' | b'r', ..] => (BREAK, 1),
        [b't', ..] => (SPACE, 1),
        [b'u', digits @ ..] => {
            let hex = digits.get(..4).and_then(|hex| str::from_utf8(hex).ok());
            match hex.and_then(|hex| u16::from_str_radix(hex, 16).ok()) {
                None => (MARK, 0),
                Some(..0x80) => (MARK, 5),
                Some(0x80..0x800) => (ALPHABET, 5),
                Some(0xd800..0xdc00) => (EMOJI, 5),
                Some(0xdc00..0xe000) => (CONTINUATION, 5),
                Some(_) => (WIDE, 5),
            }
        }
        _ => (MARK, 1),
    }
}

pub(super) fn of_value(value: Json<'_>) -> usize {
    estimate(value.literal().unwrap_or(value.bytes))
}

/// The tokens of a request's instructions or tools. A deferred tool costs nothing until it is
/// loaded.
pub(super) fn of_fixed(value: Json<'_>) -> usize {
    let Some(blocks) = value.blocks() else { return of_value(value) };
    let loaded = blocks.iter().filter(|block| block.get("defer_loading").bytes != b"true");
    loaded.map(|block| of_value(block.field("text").map_or(block.whole, |text| text.value))).sum()
}

/// The tokens of encrypted text, from the length of its base64.
pub(super) fn of_encrypted(value: Json<'_>) -> usize {
    value.bytes.len() / 6
}

pub(super) fn of_block(block: &Object<'_>) -> usize {
    let kind = block.word("type");
    if block.get("text").literal().is_some() {
        of_value(block.get("text"))
    } else if kind.contains("image") || kind.contains("screenshot") {
        payload(block).and_then(of_image).unwrap_or(DEFAULT_IMAGE_TOKENS)
    } else if let Some(data) = payload(block) {
        // A page of a PDF is some 50 kB and 1,500 tokens, and a second of sound costs even less.
        DEFAULT_IMAGE_TOKENS.max(data.len() / 40)
    } else {
        let encrypted = block.get("encrypted_content");
        of_value(block.whole) - of_value(encrypted).min(of_value(block.whole))
            + of_encrypted(encrypted)
    }
}

/// The base64 data in a block, wherever its dialect puts it.
fn payload<'a>(block: &Object<'a>) -> Option<&'a [u8]> {
    let in_url = |value: Json<'a>| {
        let url = value.literal()?.strip_prefix(b"data:")?;
        Some(&url[memchr::memchr(b',', url)? + 1..])
    };
    block.fields.iter().find_map(|field| {
        in_url(field.value).or_else(|| {
            if !field.value.bytes.starts_with(b"{") {
                return None;
            }
            let inner = field.value.object();
            let data =
                if inner.word("type") == "text" { None } else { inner.get("data").literal() };
            data.or_else(|| inner.fields.iter().find_map(|field| in_url(field.value)))
        })
    })
}

fn of_image(base64: &[u8]) -> Option<usize> {
    // Some encoders escape the slash.
    let mut header =
        Vec::from_iter(base64.iter().copied().filter(|&byte| byte != b'\\').take(IMAGE_HEADER_LEN));
    header.truncate(header.len() / 4 * 4);
    let size = imagesize::blob_size(&BASE64_STANDARD.decode(header).ok()?).ok()?;
    let patches =
        size.width.div_ceil(PATCH_PIXELS).saturating_mul(size.height.div_ceil(PATCH_PIXELS));
    Some(patches.min(MAX_IMAGE_TOKENS))
}
