//! Quote removal and expansion.

use super::syntax::Syntax;
use super::{BYTES_PER_ROUND, ShellReader};
use crate::path::UNKNOWN;

/// Marks where an unquoted expansion splits into fields.
const SPLIT: char = '\u{fff9}';

impl ShellReader<'_> {
    /// A word where the shell does not split it.
    pub(super) fn word(&mut self, syntax: Syntax<'_>) -> String {
        self.expand(syntax, true)
    }

    /// The arguments that a word becomes.
    pub(super) fn fields(&mut self, syntax: Syntax<'_>) -> Vec<String> {
        let text = self.expand(syntax, false);
        let has_braces = syntax.kind() == "concatenation"
            && syntax.children().iter().any(|part| part.text() == "{");
        if has_braces {
            self.alternatives(text)
        } else if text.contains(SPLIT) {
            text.split(SPLIT).filter(|field| !field.is_empty()).map(str::to_owned).collect()
        } else {
            vec![text]
        }
    }

    /// `a{b,c}` as `ab` and `ac`.
    fn alternatives(&mut self, word: String) -> Vec<String> {
        let (mut done, mut pending) = (Vec::new(), vec![word]);
        while let Some(word) = pending.pop() {
            let group = word.split_once('}').and_then(|(start, after)| {
                let (before, choices) = start.rsplit_once('{')?;
                if choices.contains(',') { Some((before, choices, after)) } else { None }
            });
            let Some((before, choices, after)) = group else {
                done.push(word);
                continue;
            };
            for choice in choices.rsplit(',') {
                if !self.spend(BYTES_PER_ROUND + before.len() + choice.len() + after.len()) {
                    return done;
                }
                pending.push(format!("{before}{choice}{after}"));
            }
        }
        done
    }

    fn expand(&mut self, syntax: Syntax<'_>, is_quoted: bool) -> String {
        let text = syntax.text();
        let expansion = match syntax.kind() {
            "raw_string" => return between(text, 1).to_owned(),
            "ansi_c_string" => {
                return between(&text[1..], 1).replace("\\n", "\n").replace("\\'", "'");
            }
            "string" => return self.nested(|reader| reader.double_quoted(syntax)),
            "concatenation" | "command_name" | "translated_string" => {
                let parts = syntax.children().into_iter();
                return self
                    .nested(|reader| parts.map(|part| reader.expand(part, is_quoted)).collect());
            }
            "array" => {
                let parts = syntax.children().into_iter();
                let items: Vec<String> =
                    self.nested(|reader| parts.map(|part| reader.word(part)).collect());
                return items.join(" ");
            }
            "simple_expansion" | "expansion" => Some(self.variable(syntax)),
            "command_substitution" => {
                self.statement(syntax, None).map(|output| output.trim_end().to_owned())
            }
            "process_substitution" | "arithmetic_expansion" => {
                self.statement(syntax, None).and(None)
            }
            _ => return self.unquoted(text),
        };
        let value = expansion.unwrap_or_else(|| UNKNOWN.into());
        if !self.spend(value.len()) {
            return UNKNOWN.into();
        }
        let is_list = text.ends_with("[@]}");
        if is_quoted && !is_list {
            value
        } else {
            value.replace(char::is_whitespace, &SPLIT.to_string())
        }
    }

    /// An unknown one keeps its name, which may say much: `psql $PROD_URL`.
    fn variable(&mut self, syntax: Syntax<'_>) -> String {
        let name = syntax.text().trim_start().trim_start_matches(['$', '{']).trim_end_matches('}');
        let name = name.strip_suffix("[@]").unwrap_or(name);
        if name == "PWD" {
            return self.scope.folder.clone();
        }
        // `${x:-$(command)}` runs one.
        self.statement(syntax, None);
        let unknown = || {
            format!(
                "{UNKNOWN}{}",
                name.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default()
            )
        };
        self.scope.variables.get(name).cloned().unwrap_or_else(unknown)
    }

    fn unquoted(&mut self, text: &str) -> String {
        let is_in_path = |bytes: &[u8]| matches!(bytes, [before, b'\\', after] if before.is_ascii_graphic() && after.is_ascii_alphanumeric());
        self.script.has_backslash_in_path |=
            self.via.is_empty() && text.as_bytes().windows(3).any(is_in_path);
        let in_home =
            text.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/'));
        match (in_home, self.scope.variables.get("HOME")) {
            (Some(rest), Some(home)) => format!("{home}{}", unescape(rest, |_| true)),
            _ => unescape(text, |_| true),
        }
    }

    fn double_quoted(&mut self, syntax: Syntax<'_>) -> String {
        let literal = |from: usize, to: usize| {
            unescape(syntax.source.get(from..to).unwrap_or_default(), |c| "\"\\$`".contains(c))
        };
        let (mut text, mut at) = (String::new(), syntax.node.start_byte() + 1);
        for part in syntax.children().into_iter().filter(|part| part.kind() != "string_content") {
            // The grammar counts the blanks before an expansion as part of it.
            let blanks = part.text().len() - part.text().trim_start().len();
            text += &literal(at, part.node.start_byte() + blanks);
            text += &self.expand(part, true);
            at = part.node.end_byte();
        }
        text + &literal(at, syntax.node.end_byte().saturating_sub(1))
    }
}

fn between(text: &str, quotes: usize) -> &str {
    text.get(quotes..text.len().saturating_sub(quotes)).unwrap_or_default()
}

fn unescape(text: &str, is_special: impl Fn(char) -> bool) -> String {
    let (mut plain, mut characters) = (String::with_capacity(text.len()), text.chars().peekable());
    while let Some(character) = characters.next() {
        match characters.next_if(|&next| character == '\\' && (next == '\n' || is_special(next))) {
            Some('\n') => {}
            escaped => plain.push(escaped.unwrap_or(character)),
        }
    }
    plain
}
