//! Masks credentials before anything is parsed or stored.
//!
//! A text is first decoded ([`json`]), then read once for the words that announce a secret
//! ([`scan`]). Each such word starts one detector, which looks at a bounded stretch around it.
//! The detectors lean towards leaving text alone, because a mask alters a rule.

mod arguments;
mod assignments;
mod columns;
mod commands;
mod context;
mod cookies;
mod fields;
mod json;
mod key_blocks;
mod names;
mod offsets;
mod public;
mod scan;
mod sentences;
mod shapes;
#[cfg(test)]
mod tests;
mod urls;
mod values;
mod vendors;

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem;

use json::Decoded;
use offsets::Offsets;

/// Part of the first line of a private key, which spans many lines.
const KEY_BLOCK: &str = "PRIVATE KEY";

/// The marker for a secret of no particular format.
const SECRET: &str = "[REDACTED:SECRET]";

/// How many times a text is searched at most. See [`find`].
const MAX_ROUNDS: usize = 8;

/// Text with secrets masked and line ends made `\n`. Parsers accept nothing else.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Masked(String);

impl Masked {
    /// Masks `text`.
    pub fn new(text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}');
        if !text.contains('\r') {
            return Self(Self::exactly(text));
        }
        Self(Self::exactly(&text.replace("\r\n", "\n").replace('\r', "\n")))
    }

    /// Masks secrets and changes nothing else, for a text that is kept and not parsed.
    pub fn exactly(text: &str) -> String {
        apply(text, &find(text)).into_owned()
    }

    /// The masked text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// A secret's place in a text, and what stands in for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Redaction {
    /// The secret's bytes.
    pub range: Range<usize>,
    /// The replacement, such as `[REDACTED:SECRET]`.
    pub marker: &'static str,
}

impl Redaction {
    /// Masks `secret`, which must be a slice of `text`.
    fn of(text: &str, secret: &str) -> Self {
        let start = context::offset(text, secret);
        Self { range: start..start + secret.len(), marker: SECRET }
    }
}

/// The secrets in `text`, sorted and disjoint.
///
/// JSON strings are searched in their decoded form, and applying the result keeps JSON valid.
pub fn find(text: &str) -> Vec<Redaction> {
    let mut found = find_once(text);
    if found.is_empty() {
        return found;
    }
    // A mask can change how its neighbours read, for instance by covering a stray quote. Searching
    // the masked text too means that masking it again later changes nothing.
    for _ in 1..MAX_ROUNDS {
        let more = find_once(&apply(text, &found));
        if more.is_empty() {
            break;
        }
        let offsets = Offsets::after(&found);
        for Redaction { range, marker } in more {
            found.push(Redaction { range: offsets.original(range), marker });
        }
        found = merge(found);
    }
    found
}

/// Replaces each range by its marker. `redactions` must be sorted, disjoint ranges of `text`.
pub fn apply<'a>(text: &'a str, redactions: &[Redaction]) -> Cow<'a, str> {
    if redactions.is_empty() {
        return Cow::Borrowed(text);
    }
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for redaction in redactions {
        masked.push_str(&text[copied..redaction.range.start]);
        masked.push_str(redaction.marker);
        copied = redaction.range.end;
    }
    masked.push_str(&text[copied..]);
    Cow::Owned(masked)
}

fn find_once(text: &str) -> Vec<Redaction> {
    let decoded = Decoded::new(text);
    let mut found = scan::find(&decoded.text);
    if found.is_empty() {
        return found;
    }
    let markers = markers_in(&decoded.text);
    found.retain(|Redaction { range, .. }| {
        let next = markers.partition_point(|marker| marker.end <= range.start);
        let covers_marker = markers.get(next).is_some_and(|marker| marker.start < range.end);
        !range.is_empty() && !covers_marker && decoded.can_replace(range.clone())
    });
    for redaction in &mut found {
        redaction.range = decoded.original(redaction.range.clone());
    }
    merge(found)
}

/// Where `text` is already masked or erased, in order.
fn markers_in(text: &str) -> Vec<Range<usize>> {
    let mut markers = Vec::new();
    for opening in ["[REDACTED", "[FORGOTTEN"] {
        for start in memmem::find_iter(text.as_bytes(), opening) {
            let rest = text[start + 1..]
                .trim_start_matches(|c: char| c.is_ascii_uppercase() || matches!(c, ':' | '_'));
            if rest.starts_with(']') {
                markers.push(start..context::offset(text, rest) + 1);
            }
        }
    }
    markers.sort_by_key(|marker| marker.start);
    markers
}

/// Sorts redactions and joins those that overlap, keeping the first marker that names a format.
fn merge(mut found: Vec<Redaction>) -> Vec<Redaction> {
    found.sort_by_key(|redaction| redaction.range.start);
    let mut merged: Vec<Redaction> = Vec::with_capacity(found.len());
    for next in found {
        match merged.last_mut() {
            Some(last) if next.range.start < last.range.end => {
                last.range.end = last.range.end.max(next.range.end);
                if last.marker == SECRET {
                    last.marker = next.marker;
                }
            }
            _ => merged.push(next),
        }
    }
    merged
}
