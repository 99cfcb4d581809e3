//! Tells the code, strings and comments of a source file apart, in one pass.
//!
//! A string that cannot span lines ends with its line, so a stray quote misleads no further.

use super::TextScope;
use super::languages::{Language, Quirk, Quote};

/// The end of a regular expression or a character is looked for only this far.
const MAX_LOOKAHEAD: usize = 200;

/// What a byte belongs to. A string's quotes are code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Code,
    String,
    Comment,
}

/// The part of each byte.
pub(super) fn parts(text: &[u8], language: &'static Language) -> Vec<Part> {
    let parts = Vec::with_capacity(text.len());
    let mut lexer = Lexer { text, language, parts, strings: Vec::new() };
    if text.starts_with(b"#!/") {
        lexer.take(line_length(text), Part::Code);
    }
    while let rest @ [first, ..] = &text[lexer.parts.len()..] {
        match lexer.strings.last() {
            Some(open) if *first == b'\n' && !open.quote.spans_lines => _ = lexer.strings.pop(),
            Some(&OpenString { quote, braces: 0 }) => lexer.in_string(rest, quote),
            _ => lexer.in_code(rest),
        }
    }
    lexer.parts
}

/// The text with spaces for all that is outside `scope`. Offsets and lines stay as they are.
pub(super) fn view(text: &[u8], parts: &[Part], scope: TextScope) -> Vec<u8> {
    let is_shown = |part: Part| match scope {
        TextScope::Code => part == Part::Code,
        TextScope::Strings => part != Part::Comment,
        TextScope::Comments => part == Part::Comment,
        TextScope::All => true,
    };
    let show = |(&byte, &part)| if byte == b'\n' || is_shown(part) { byte } else { b' ' };
    text.iter().zip(parts).map(show).collect()
}

struct Lexer<'t> {
    text: &'t [u8],
    language: &'static Language,
    parts: Vec<Part>,
    /// Outermost first.
    strings: Vec<OpenString>,
}

struct OpenString {
    quote: &'static Quote,
    /// How many braces of interpolated code are open.
    braces: usize,
}

impl Lexer<'_> {
    fn take(&mut self, length: usize, part: Part) {
        self.parts.resize(self.text.len().min(self.parts.len() + length), part);
    }

    fn count_braces(&mut self, change: isize) {
        if let Some(open) = self.strings.last_mut() {
            open.braces = open.braces.saturating_add_signed(change);
        }
    }

    fn in_string(&mut self, rest: &[u8], quote: &Quote) {
        if (quote.has_escapes && rest[0] == b'\\') || rest.starts_with(b"{{") {
            self.take(2, Part::String);
        } else if starts(rest, quote.close) {
            self.strings.pop();
            self.take(quote.close.len(), Part::Code);
        } else if let Some(opener) = quote.interpolation.filter(|opener| starts(rest, opener)) {
            self.count_braces(1);
            self.take(opener.len(), Part::Code);
        } else {
            self.take(1, Part::String);
        }
    }

    fn in_code(&mut self, rest: &[u8]) {
        let language = self.language;
        let before = &self.text[..self.parts.len()];
        let previous = before.last().copied().unwrap_or(b'\n');
        let is_apostrophe =
            rest[0] == b'\'' && previous.is_ascii_alphanumeric() && language.has(Quirk::Prose);
        let quote = || language.quotes.iter().find(|quote| starts(rest, quote.open));
        if rest[0].is_ascii_whitespace() || is_apostrophe {
            self.take(1, Part::Code);
        } else if let Some(length) = self.comment_length(rest, previous) {
            self.take(length, Part::Comment);
        } else if let Some(quote) = quote() {
            self.strings.push(OpenString { quote, braces: 0 });
            self.take(quote.open.len(), Part::Code);
        } else if let Some(length) = self.literal_length(before, rest) {
            self.take(1, Part::Code);
            self.take(length, Part::String);
            self.take(1, Part::Code);
        } else {
            self.count_braces(isize::from(rest[0] == b'{') - isize::from(rest[0] == b'}'));
            // Rust's `br"…"` starts like a word.
            let word = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
            let is_prefix = rest.starts_with(b"br\"") || rest.starts_with(b"br#");
            self.take(if is_prefix { 1 } else { word.max(1) }, Part::Code);
        }
    }

    fn comment_length(&self, rest: &[u8], previous: u8) -> Option<usize> {
        let language = self.language;
        let block = language.block_comments.iter().find(|(open, _)| starts(rest, open));
        if let Some((open, close)) = block {
            let (mut at, mut depth) = (open.len(), 1);
            while depth > 0 && at < rest.len() {
                if starts(&rest[at..], close) {
                    (at, depth) = (at + close.len(), depth - 1);
                } else if starts(&rest[at..], open) && language.has(Quirk::NestedComments) {
                    (at, depth) = (at + open.len(), depth + 1);
                } else {
                    at += 1;
                }
            }
            return Some(at);
        }
        language.line_comments.iter().find(|open| starts(rest, open))?;
        let is_joined = (language.has(Quirk::SpacedComments) && !previous.is_ascii_whitespace())
            || (language.has(Quirk::Prose) && previous == b':');
        if is_joined { None } else { Some(line_length(rest)) }
    }

    /// The length, without its delimiters, of a character or a regular expression that starts here.
    fn literal_length(&self, before: &[u8], rest: &[u8]) -> Option<usize> {
        let inner = &rest[1..rest.len().min(MAX_LOOKAHEAD)];
        match rest[0] {
            b'\'' if self.language.has(Quirk::Characters) => {
                let length = length_before(b'\'', inner)?;
                let is_one = str::from_utf8(&inner[..length]).ok()?.chars().count() == 1;
                (is_one || inner[0] == b'\\').then_some(length)
            }
            b'/' if self.language.has(Quirk::RegexLiterals) => {
                // After a value, a slash divides.
                let before = before.trim_ascii_end();
                let expects_value = before.last().is_none_or(|last| b"(,=:[!&|?;~".contains(last))
                    || before.ends_with(b"return")
                    || before.ends_with(b"=>");
                let is_url = before.ends_with(b":") && inner.starts_with(b"/");
                if expects_value && !is_url { length_before(b'/', inner) } else { None }
            }
            _ => None,
        }
    }
}

fn starts(text: &[u8], start: &str) -> bool {
    text.first() == start.as_bytes().first() && text.starts_with(start.as_bytes())
}

fn line_length(text: &[u8]) -> usize {
    memchr::memchr(b'\n', text).unwrap_or(text.len())
}

/// How many bytes of the line come before `closer`. An escaped one does not count, and nor does a
/// slash in a class such as `[/]`.
fn length_before(closer: u8, text: &[u8]) -> Option<usize> {
    let (mut at, mut is_in_class) = (0, false);
    loop {
        match *text.get(at)? {
            b'\n' => return None,
            b'\\' => at += 1,
            bracket @ (b'[' | b']') if closer == b'/' => is_in_class = bracket == b'[',
            byte if byte == closer && !is_in_class => return Some(at),
            _ => {}
        }
        at += 1;
    }
}
