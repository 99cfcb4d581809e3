//! A JSON object whose fields are decoded only when they are asked for.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::value::RawValue;

#[derive(Default, Deserialize)]
pub struct JsonFields<'a>(#[serde(borrow)] HashMap<String, &'a RawValue>);

impl<'a> JsonFields<'a> {
    pub(crate) fn parse(json: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(json)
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
}
