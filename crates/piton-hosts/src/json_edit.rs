//! Edits a JSON document as text, so that everything else in it keeps its bytes, and removing what
//! was appended gives back the original.
//!
//! `jsonc-parser` does not: adding a member spreads a one-line object over several lines, and
//! removing it leaves those line breaks behind.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::value::RawValue;
use serde_json::{Value, json};

/// A valid JSON text. Paths are keys and array indices from its top.
pub struct JsonDocument {
    text: String,
    /// True if it may have comments and trailing commas.
    is_loose: bool,
}

/// A member or element, and where its value stands.
struct Child {
    key: String,
    value: Range<usize>,
}

impl JsonDocument {
    pub fn parse(text: &str, is_loose: bool) -> serde_json::Result<Self> {
        let document = Self { text: text.to_owned(), is_loose };
        document.value().map(|_| document)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn value(&self) -> serde_json::Result<Value> {
        serde_json::from_str(&self.plain())
    }

    /// Sets a member, and adds the objects above it that are missing.
    pub fn set(&mut self, path: &[&str], value: &Value) -> Result<()> {
        let Some(depth) = (0..path.len()).find(|&depth| self.find(&path[..=depth]).is_err()) else {
            return self.replace(path, value);
        };
        let is_object = self.text[self.find(&path[..depth])?].starts_with('{');
        ensure!(is_object, "\"{}\" is not an object", path[..depth].join("."));
        let nested =
            path[depth + 1..].iter().rfold(value.clone(), |inner, &key| json!({key: inner}));
        self.append(&path[..depth], Some(path[depth]), &nested)
    }

    /// Removes a member, and the objects above it that hold nothing else.
    pub fn unset(&mut self, mut path: &[&str]) -> Result<()> {
        while let [above @ .., _] = path
            && !above.is_empty()
            && self.children(&self.find(above)?)?.len() == 1
        {
            path = above;
        }
        self.remove(path)
    }

    /// Adds a member, or with no key an element, at the end of the container at `path`.
    pub fn append(&mut self, path: &[&str], key: Option<&str>, value: &Value) -> Result<()> {
        let container = self.find(path)?;
        let indent = self.indent();
        let newline = |depth: usize| match indent {
            Some(unit) => format!(
                "{}{}",
                if self.text.contains("\r\n") { "\r\n" } else { "\n" },
                unit.repeat(depth)
            ),
            None => String::new(),
        };
        let mut entry = newline(path.len() + 1);
        if let Some(key) = key {
            entry += &format!("{}: ", Value::from(key));
        }
        entry += &format(value, indent)?.replace('\n', &newline(path.len() + 1));
        let (range, insertion) = match self.children(&container)?.last() {
            Some(last) => (last.value.end..last.value.end, format!(",{entry}")),
            None if self.has_comment(container.start + 1..container.end - 1) => {
                (container.start + 1..container.start + 1, entry)
            }
            None => (container.start + 1..container.end - 1, entry + &newline(path.len())),
        };
        self.text.replace_range(range, &insertion);
        Ok(())
    }

    pub fn replace(&mut self, path: &[&str], value: &Value) -> Result<()> {
        let range = self.find(path)?;
        self.text.replace_range(range, &value.to_string());
        Ok(())
    }

    pub fn remove(&mut self, path: &[&str]) -> Result<()> {
        let (key, parent) = path.split_last().context("the top of a document cannot be removed")?;
        let container = self.find(parent)?;
        let children = self.children(&container)?;
        let index =
            children.iter().position(|child| child.key == *key).context("no such member")?;
        let end = children[index].value.end;
        let range = match index.checked_sub(1) {
            Some(before) => children[before].value.end..end,
            None if children.len() == 1 && self.has_comment(end..container.end - 1) => {
                container.start + 1..end + usize::from(self.text[end..].starts_with(','))
            }
            None if children.len() == 1 => container.start + 1..container.end - 1,
            None => {
                container.start + 1
                    ..end + self.plain()[end..].find(',').map_or(0, |comma| comma + 1)
            }
        };
        self.text.replace_range(range, "");
        Ok(())
    }

    fn json(&self) -> &str {
        self.text.trim_start_matches('\u{feff}').trim()
    }

    /// Strict JSON, with every value where it is in the text.
    fn plain(&self) -> String {
        let mut plain = match self.text.strip_prefix('\u{feff}') {
            Some(rest) => format!("   {rest}"),
            None => self.text.clone(),
        };
        if self.is_loose {
            // What it cannot read is left for the parser to report, with a line.
            _ = json_strip_comments::strip(&mut plain);
        }
        plain
    }

    fn has_comment(&self, between_values: Range<usize>) -> bool {
        self.text[between_values].contains('/')
    }

    /// One level of indentation, or `None` for a document written on one line.
    fn indent(&self) -> Option<&str> {
        let Some(line) = self.json().lines().skip(1).find(|line| !line.trim().is_empty()) else {
            return if self.json() == "{}" { Some("  ") } else { None };
        };
        Some(&line[..line.len() - line.trim_start().len()])
            .filter(|unit| !unit.is_empty())
            .or(Some("  "))
    }

    fn find(&self, path: &[&str]) -> Result<Range<usize>> {
        let plain = self.plain();
        path.iter().try_fold(range_in(&plain, plain.trim()), |container, key| {
            let child = self.children(&container)?.into_iter().find(|child| child.key == *key);
            Ok(child.context("no such member")?.value)
        })
    }

    fn children(&self, container: &Range<usize>) -> Result<Vec<Child>> {
        let plain = self.plain();
        let text = &plain[container.clone()];
        let values: Vec<(String, &RawValue)> = if text.starts_with('[') {
            serde_json::from_str::<Vec<&RawValue>>(text)?
                .into_iter()
                .enumerate()
                .map(|(index, raw)| (index.to_string(), raw))
                .collect()
        } else {
            serde_json::from_str::<BTreeMap<String, &RawValue>>(text)?.into_iter().collect()
        };
        let mut children: Vec<Child> = values
            .into_iter()
            .map(|(key, raw)| Child { key, value: range_in(&plain, raw.get()) })
            .collect();
        children.sort_by_key(|child| child.value.start);
        Ok(children)
    }
}

fn range_in(text: &str, slice: &str) -> Range<usize> {
    let start = slice.as_ptr().addr() - text.as_ptr().addr();
    start..start + slice.len()
}

fn format(value: &Value, indent: Option<&str>) -> Result<String> {
    let Some(unit) = indent else { return Ok(value.to_string()) };
    let mut bytes = Vec::new();
    value.serialize(&mut Serializer::with_formatter(
        &mut bytes,
        PrettyFormatter::with_indent(unit.as_bytes()),
    ))?;
    Ok(String::from_utf8(bytes)?)
}
