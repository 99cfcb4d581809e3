//! Strings and variables.

use super::{PowerShellReader, Value};
use crate::path::UNKNOWN;
use crate::shell::syntax::Syntax;

impl PowerShellReader<'_, '_> {
    /// The text of a string in single or double quotes, or of a here-string.
    pub(super) fn string(&mut self, syntax: Syntax<'_>) -> String {
        let whole = syntax.text();
        let text = whole.trim_start();
        let (opening, closing) = match text.starts_with('@') {
            true => (
                text.find('\n').map_or(2, |at| at + 1),
                if text.ends_with("\r\n'@") || text.ends_with("\r\n\"@") { 4 } else { 3 },
            ),
            false => (1, 1),
        };
        let mut at = syntax.node.end_byte() - text.len() + opening;
        let end = syntax.node.end_byte().saturating_sub(closing);
        let between = |from, to| syntax.source.get(from..to).unwrap_or_default();
        let literal = |reader: &mut Self, part: &str| match text.as_bytes() {
            [b'@', b'\'', ..] => part.to_owned(),
            [b'\'', ..] => part.replace("''", "'"),
            [b'"', ..] => reader.interpolate(&part.replace("\"\"", "\"")),
            _ => reader.interpolate(part),
        };
        let mut string = String::new();
        for part in syntax.children().into_iter().filter(|part| part.kind() == "sub_expression") {
            let blanks = part.text().len() - part.text().trim_start().len();
            string += &literal(self, between(at, part.node.start_byte() + blanks));
            string += &self.evaluate(part).joined();
            at = part.node.end_byte();
        }
        string + &literal(self, between(at, end))
    }

    /// Replaces variables, and escapes such as `` `n ``.
    pub(super) fn interpolate(&mut self, mut rest: &str) -> String {
        let mut text = String::new();
        while let Some(at) = rest.find(['`', '$']) {
            text += &rest[..at];
            let (sign, after) = rest[at..].split_at(1);
            if sign == "`" {
                let mut characters = after.chars();
                text.extend(characters.next().map(unescaped));
                rest = characters.as_str();
                continue;
            }
            let (name, after) = split_name(after);
            text += &if name.is_empty() { "$".to_owned() } else { self.variable(name).joined() };
            rest = after;
        }
        text + rest
    }

    /// `written` may have the dollar sign, braces and a scope.
    pub(super) fn variable(&mut self, written: &str) -> Value {
        let name = name_of(written);
        let value = match name.as_str() {
            "null" => Value::default(),
            "true" => Value::text("True"),
            "false" => Value::text("False"),
            "pwd" => Value::text(&self.shell.scope.folder),
            "home" => Value::text(self.shell.environment("HOME")),
            _ => match (name.strip_prefix("env:"), self.variables.get(&name)) {
                (Some(name), _) => Value::text(self.shell.environment(name)),
                (None, Some(value)) => value.clone(),
                // It keeps its name, which may say much: `psql $prod`.
                (None, None) => Value::text(format!("{UNKNOWN}{name}")),
            },
        };
        if self.shell.spend(value.size()) { value } else { Value::unknown() }
    }

    pub(super) fn assign(&mut self, written: &str, value: Value) {
        let name = name_of(written);
        match name.strip_prefix("env:") {
            Some(name) => self.shell.export(name, value.joined()),
            None => _ = self.variables.insert(name, value),
        }
    }
}

/// `a` for `$A`, `${a}`, `$script:a` or `[string]$a`.
fn name_of(written: &str) -> String {
    let name = written.rsplit('$').next().unwrap_or_default().trim().trim_matches(['{', '}']);
    let name = name.to_lowercase();
    let scopes = ["global:", "script:", "local:", "using:"];
    match scopes.iter().find_map(|scope| name.strip_prefix(scope)).unwrap_or(&name) {
        "psitem" => "_".to_owned(),
        name => name.to_owned(),
    }
}

/// The name of a variable at the start of `text`, and what follows it.
fn split_name(text: &str) -> (&str, &str) {
    if let Some(braced) = text.strip_prefix('{') {
        return braced.split_once('}').unwrap_or((braced, ""));
    }
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    let mut rest = text.trim_start_matches(is_in_name);
    if let Some(scoped) = rest.strip_prefix(':').filter(|name| name.starts_with(is_in_name)) {
        rest = scoped.trim_start_matches(is_in_name);
    }
    text.split_at(text.len() - rest.len())
}

fn unescaped(character: char) -> char {
    match character {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        other => other,
    }
}
