//! Quotations from the turns that a cut takes out, and the stubs that stand in for results.
//!
//! Every entry starts with Piton's label, and each further line with a bar, so nothing that a tool
//! printed can start a line.

use std::ops::Range;

use piton_guard::{CallArguments, is_path_argument, paths_in_patch};
use rayon::prelude::*;

use super::CutSettings;
use super::originals::{label, readable, reference_to};
use crate::wire::{Json, MessageRole, Object, Part, PartKind, Request, Voices, estimate};
use crate::{Forgotten, Masked, prose};

pub(super) const GAP: &str = "[…]";
const LINE_BREAKS: [char; 7] = ['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];
const MAX_PATH_LEN: usize = 500;
const MAX_PATCHED_PATHS: usize = 16;
/// About what a part takes of the trail, which tells how many parts to prepare at a time.
const TRAIL_TOKENS_PER_PART: usize = 24;

/// Tokens for the lines that say what was done, and for the quotations beyond those.
#[derive(Clone, Copy)]
pub(super) struct ExcerptBudget {
    pub trail: usize,
    pub quotations: usize,
}

/// The newest entries of a stretch that fit, oldest first, and the first message that they cover.
pub(super) fn excerpts<B: AsRef<[u8]> + Sync>(
    request: &Request<B>,
    voices: &Voices<'_, B>,
    stretch: Range<usize>,
    settings: &CutSettings,
    forgotten: &Forgotten,
    mut budget: ExcerptBudget,
) -> (Vec<String>, usize) {
    let spend = |budget: &mut usize, entry: String| {
        *budget = budget.checked_sub(estimate(entry.as_bytes()))?;
        Some(entry)
    };
    let (mut entries, mut first) = (Vec::new(), stretch.end);
    let quoted = |(index, _, part)| Quoted { request, voices, settings, forgotten, index, part };
    let parts = Vec::from_iter(request.parts(stretch).rev().map(quoted));
    // A trace needs all of its part masked, which is most of the work.
    let traces = parts.chunks(budget.trail / TRAIL_TOKENS_PER_PART + 1).flat_map(|batch| {
        batch.par_iter().map(|it| it.is_trail().then(|| it.trace())).collect::<Vec<_>>()
    });
    for (quoted, trace) in parts.iter().zip(traces) {
        let full = quoted
            .quotation(budget.quotations)
            .and_then(|entry| spend(&mut budget.quotations, entry));
        let entry = match (full, trace) {
            (Some(entry), _) => entry,
            (None, None) => continue,
            (None, Some(trace)) => match spend(&mut budget.trail, trace) {
                Some(entry) => entry,
                None => break,
            },
        };
        entries.push(entry);
        first = quoted.index;
    }
    entries.reverse();
    (entries, first)
}

struct Quoted<'a, B> {
    request: &'a Request<B>,
    voices: &'a Voices<'a, B>,
    settings: &'a CutSettings,
    forgotten: &'a Forgotten,
    index: usize,
    part: &'a Part,
}

impl<B: AsRef<[u8]>> Quoted<'_, B> {
    fn value(&self) -> Json<'_> {
        self.request.value(self.index, &self.part.value)
    }

    fn label(&self) -> String {
        label(self.voices, self.request, self.index, self.part)
    }

    fn is_result(&self) -> bool {
        matches!(self.part.kind, PartKind::Result { .. })
            || self.voices.is_plain_result(self.index, self.part)
    }

    fn role(&self) -> MessageRole {
        self.request.messages()[self.index].role
    }

    /// Whether it leaves a trace even where there is no room to quote it.
    fn is_trail(&self) -> bool {
        self.is_result()
            || self.part.kind.is_call()
            || (self.part.kind == PartKind::Other && self.role() != MessageRole::System)
    }

    fn trace(&self) -> String {
        let label = self.label();
        let reference = || reference_to(self.part, self.value());
        if self.part.kind.is_call() {
            let shown = arguments(self.value(), self.settings.cmd_max_chars, self.forgotten);
            let label =
                if shown.contains(GAP) { format!("{label} {}", reference().0) } else { label };
            return entry(&label, &shown);
        }
        match reference() {
            (_, 0) => format!("[{label}, empty]"),
            (reference, length) => format!("[{label} {reference}, {length} chars]"),
        }
    }

    /// `None` if it is not to be quoted, or has no hope of fitting in `budget` tokens.
    fn quotation(&self, budget: usize) -> Option<String> {
        let CutSettings {
            thought_max_chars,
            thinking_max_chars,
            keep_thinking,
            result_max_chars,
            ..
        } = *self.settings;
        let most = match self.part.kind {
            _ if self.value().is_empty() || budget == 0 => return None,
            _ if self.is_result() => {
                let (reference, length) = reference_to(self.part, self.value());
                let text = (length <= result_max_chars && self.part.tokens <= budget)
                    .then(|| readable(self.value()))?;
                return Some(entry(
                    &format!("result {reference}"),
                    &clipped(&text, 0, self.forgotten),
                ));
            }
            PartKind::Text if self.role() == MessageRole::Model => thought_max_chars,
            PartKind::Thinking { .. } if keep_thinking => thinking_max_chars,
            _ => return None,
        };
        (most > 0 || self.part.tokens <= budget)
            .then(|| entry(&self.label(), &clipped(&self.value().text(), most, self.forgotten)))
    }
}

pub(super) fn entry(label: &str, text: &str) -> String {
    format!("[{label}] {}", text.trim_end().replace(LINE_BREAKS, "\n| "))
}

/// A name that someone else chose, made fit for a label.
pub(crate) fn one_line(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric() || "_-.:/".contains(*c)).take(80).collect()
}

/// The first `most` characters of a text, or all of it for 0. The whole text is masked first, since
/// half a secret is not recognised.
pub(super) fn clipped(text: &str, most: usize, forgotten: &Forgotten) -> String {
    let masked = Masked::new(text).without(forgotten);
    match masked.as_str().char_indices().nth(most) {
        Some((end, _)) if most > 0 => format!("{}{GAP}", &masked.as_str()[..end]),
        _ => masked.as_str().to_owned(),
    }
}

/// The start of a call's arguments, and any path among those that were clipped off.
pub(super) fn arguments(value: Json<'_>, most: usize, forgotten: &Forgotten) -> String {
    let text = value.text();
    let mut shown = clipped(&text, most, forgotten);
    if !shown.ends_with(GAP) {
        return shown;
    }
    let object = Object::parse(text.as_bytes()).unwrap_or_default();
    for field in &object.fields {
        let (key, value) = (String::from_utf8_lossy(field.key), field.value.bytes);
        // Showing too much does no harm here, so a name such as `target_file` counts too.
        let looks_like_path = ["path", "file"].iter().any(|word| key.to_lowercase().contains(word));
        if (is_path_argument(&key) || looks_like_path) && value.len() <= MAX_PATH_LEN {
            let value = clipped(&String::from_utf8_lossy(value), 0, forgotten);
            if !shown.contains(&value) {
                shown += &format!(" \"{key}\":{value}");
            }
        }
    }
    let script = object.script();
    let patched = paths_in_patch(script.as_deref().unwrap_or(&text));
    for path in patched.iter().filter(|path| path.len() <= MAX_PATH_LEN).take(MAX_PATCHED_PATHS) {
        let path = clipped(path, 0, forgotten);
        if !shown.contains(&path) {
            shown += &format!(" {path}");
        }
    }
    shown
}

/// Stands in for a result.
pub(super) fn stub(part: &Part, value: Json<'_>) -> String {
    let (reference, length) = reference_to(part, value);
    format!(
        "[Piton took out this result of {length} characters; `piton show {reference}` prints it.]"
    )
}

/// Stands in for a result, and keeps about `tokens` of it: twice as much of its start as of its end.
pub(super) fn clipped_stub(
    part: &Part,
    value: Json<'_>,
    tokens: usize,
    forgotten: &Forgotten,
) -> String {
    let (reference, length) = reference_to(part, value);
    let text = clipped(&readable(value), 0, forgotten);
    let share = tokens as f64 / estimate(text.as_bytes()).max(1) as f64;
    if share >= 1.0 {
        return format!(
            "{text}\n[Piton took out all but this result's text; `piton show {reference}` prints it.]"
        );
    }
    let third = (text.len() as f64 * share / 3.0) as usize;
    let start = &text[..prose::floor_boundary(&text, 2 * third)];
    let end = &text[prose::floor_boundary(&text, text.len() - third)..];
    format!(
        "{start}{GAP}\n[Piton clipped this result of {length} characters; `piton show {reference}` prints all of it.]\n{end}"
    )
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn paths_outlast_the_clipping_of_a_call() {
        let patch =
            "*** Begin Patch\n*** Add File: a\n+1\n*** Delete File: db/a.sql\n*** End Patch";
        for call in [
            json!({"reason": "tidying up", "file_path": "db/a.sql"}),
            json!({"reason": "tidying up", "source": "x", "destination": "db/a.sql"}),
            json!({"input": patch}),
            json!(patch),
        ] {
            let call = call.to_string();
            let value = Json::at(call.as_bytes(), &(0..call.len()));
            assert!(arguments(value, 10, &Forgotten::default()).contains("db/a.sql"), "{call}");
        }
    }
}
