//! A JSON object whose fields are decoded only when they are asked for.

use std::borrow::Cow;
use std::collections::HashMap;

use piton_core::LossyString;
use serde::Deserialize;
use serde_json::value::RawValue;

#[derive(Default, Deserialize)]
pub struct JsonFields<'a>(#[serde(borrow)] HashMap<String, &'a RawValue>);

impl<'a> JsonFields<'a> {
    pub(crate) fn parse(json: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(json)
    }

    /// Reads JSON that may be malformed or not an object, in which case there are no fields.
    pub(crate) fn lenient(json: &'a [u8]) -> Self {
        serde_json::from_slice(json).unwrap_or_default()
    }

    /// The JSON of an object that a host gives either as it is or inside a string.
    pub(crate) fn object_text(json: &[u8]) -> Cow<'_, [u8]> {
        match serde_json::from_slice::<String>(json) {
            Ok(inner) => Cow::Owned(inner.into_bytes()),
            Err(_) => Cow::Borrowed(json),
        }
    }

    pub(crate) fn raw(&self, name: &str) -> Option<&'a RawValue> {
        self.0.get(name).copied()
    }

    /// `None` if the field is missing or null, and an error if it has another type.
    pub(crate) fn decode<T: Deserialize<'a>>(&self, name: &str) -> serde_json::Result<Option<T>> {
        self.raw(name).map_or(Ok(None), |value| serde_json::from_str(value.get()))
    }

    /// `None` unless the field has this type.
    pub(crate) fn get<T: Deserialize<'a>>(&self, name: &str) -> Option<T> {
        self.decode(name).ok()?
    }

    /// A string field, with any broken character replaced.
    pub(crate) fn text(&self, name: &str) -> Option<String> {
        self.get::<LossyString>(name).map(|string| string.text)
    }

    /// The fields of an object field. Any other value has none.
    pub(crate) fn object(&self, name: &str) -> Self {
        self.get(name).unwrap_or_default()
    }

    pub(crate) fn is_true(&self, name: &str) -> bool {
        self.get(name) == Some(true)
    }
}
