//! Strings from hosts written in JavaScript, which may hold half of a surrogate pair.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, Visitor};

/// A JSON string with U+FFFD for what is not Unicode, where a `String` would fail the whole record.
#[derive(Clone, Debug, Default)]
pub struct LossyString {
    pub text: String,
    /// Whether anything was replaced.
    pub was_repaired: bool,
}

impl<'de> Deserialize<'de> for LossyString {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Bytes;
        impl Visitor<'_> for Bytes {
            type Value = LossyString;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<LossyString, E> {
                // Checking is several times faster than repairing what needs no repair.
                let text = str::from_utf8(bytes)
                    .map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed);
                Ok(LossyString {
                    was_repaired: matches!(text, Cow::Owned(_)),
                    text: text.into_owned(),
                })
            }
        }
        deserializer.deserialize_bytes(Bytes)
    }
}
