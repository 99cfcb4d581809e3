//! Reads the values of one TOML table, with faults that name their line.

use std::ops::Range;

use toml_edit::{Item, TableLike};

use super::Fault;

/// A name is suggested for a misspelling that is at least this much like it, from 0 to 1.
const MIN_LIKENESS: f64 = 0.8;

/// Turns places in a text into line numbers.
pub(super) struct Lines {
    ends: Vec<usize>,
    first: u32,
}

impl Lines {
    pub fn of(text: &str, first: u32) -> Self {
        Self { ends: memchr::memchr_iter(b'\n', text.trim_end().as_bytes()).collect(), first }
    }

    pub fn at(&self, span: Option<Range<usize>>) -> u32 {
        let start = span.map_or(0, |span| span.start);
        self.first + self.ends.partition_point(|&end| end < start) as u32
    }
}

pub(super) struct Fields<'a> {
    pub table: &'a dyn TableLike,
    /// The line of the table's header.
    pub line: u32,
    pub lines: &'a Lines,
}

impl<'a> Fields<'a> {
    /// The line of a key, or of the header if the table lacks that key.
    pub fn line_of(&self, key: &str) -> u32 {
        let span = self.table.key(key).and_then(|key| key.span());
        if span.is_some() { self.lines.at(span) } else { self.line }
    }

    pub fn fault(&self, key: &str, cause: impl Into<String>) -> Fault {
        Fault { line: self.line_of(key), cause: cause.into() }
    }

    pub fn has(&self, key: &str) -> bool {
        self.table.contains_key(key)
    }

    /// Fails at the first key that is not one of `keys`.
    pub fn allow(&self, keys: &[&str]) -> Result<(), Fault> {
        match self.table.iter().find(|(key, _)| !keys.contains(key)) {
            Some((key, _)) => Err(self.fault(key, unknown("key", key, keys))),
            None => Ok(()),
        }
    }

    pub fn text(&self, key: &str) -> Result<Option<&'a str>, Fault> {
        let text = |item: &'a Item| item.as_str().ok_or_else(|| self.mistyped(key, "a string"));
        self.table.get(key).map(text).transpose()
    }

    /// A list of strings, for which one string may stand. Empty only if the key is missing.
    pub fn list(&self, key: &str) -> Result<Vec<&'a str>, Fault> {
        let Some(item) = self.table.get(key) else { return Ok(Vec::new()) };
        let texts: Option<Vec<&str>> = match item.as_array() {
            Some(values) => values.iter().map(|value| value.as_str()).collect(),
            None => item.as_str().map(|text| vec![text]),
        };
        let texts = texts.ok_or_else(|| self.mistyped(key, "a string or a list of strings"))?;
        if texts.is_empty() || texts.iter().any(|text| text.trim().is_empty()) {
            return Err(self.fault(key, format!("`{key}` is empty or has an empty entry")));
        }
        Ok(texts)
    }

    /// False if the key is missing.
    pub fn flag(&self, key: &str) -> Result<bool, Fault> {
        let Some(item) = self.table.get(key) else { return Ok(false) };
        let spelled = || item.as_str()?.trim().to_lowercase().parse().ok();
        item.as_bool().or_else(spelled).ok_or_else(|| self.mistyped(key, "true or false"))
    }

    /// One of a few words, in any letter case.
    pub fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)]) -> Result<Option<T>, Fault> {
        let Some(given) = self.text(key)? else { return Ok(None) };
        match choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(given.trim())) {
            Some(&(_, value)) => Ok(Some(value)),
            None => {
                let names = Vec::from_iter(choices.iter().map(|(name, _)| *name)).join(", ");
                Err(self.fault(key, format!("`{key}` is \"{given}\", but must be one of {names}")))
            }
        }
    }

    fn mistyped(&self, key: &str, wanted: &str) -> Fault {
        self.fault(key, format!("`{key}` must be {wanted}"))
    }
}

/// Says that a name is unknown, and suggests the nearest of `known` or else lists them.
pub(super) fn unknown(kind: &str, name: &str, known: &[&str]) -> String {
    let name = crate::display::abridged(name, 40);
    let likeness = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), other);
    let nearest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match nearest.filter(|nearest| likeness(nearest) >= MIN_LIKENESS) {
        Some(nearest) => format!("unknown {kind} `{name}`; did you mean `{nearest}`?"),
        None => format!("unknown {kind} `{name}`; use one of {}", known.join(", ")),
    }
}
