//! The thing that a rule keeps out of code: an entry of `tables/code.txt`, a library, or code that
//! the rule spells out.

use regex_syntax::escape;

use super::places::types_of;
use super::spelling::{is_code, pattern_of, scope_of, without_brackets};
use super::words;
use crate::compile::guess::wording::pattern_of_words;
use crate::compile::lexicon as lex;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Token, TokenKind};
use crate::tables::{CODE, DataTable, TableEntry};
use crate::text::{TextCondition, TextScope, TextTest};

const MAX_CODE_LEN: usize = 60;

pub(super) enum Thing<'a> {
    Known(TableEntry),
    Library(&'a str),
    Spelled(&'a str),
    /// A word or a phrase of prose.
    Word(&'a str),
    /// A value that must not be hard-coded.
    Value(&'a str),
}

/// The entry whose longest phrase the tokens start with, and the tokens after that phrase.
pub(super) fn said_at<'t, 'a>(
    table: &DataTable,
    tokens: &'t [Token<'a>],
) -> Option<(TableEntry, &'t [Token<'a>])> {
    let said = table.saying(tokens.first()?.common_start());
    let found = said.filter_map(|(entry, phrases)| Some((entry, tokens.after_loosely(phrases)?)));
    found.min_by_key(|(_, rest)| rest.len())
}

impl<'a> Thing<'a> {
    /// The thing that the tokens start with, after words such as "any", and the tokens after it.
    /// `verb` is what the rule says not to do with it.
    pub(super) fn at<'t>(
        tokens: &'t [Token<'a>],
        verb: &[Token<'_>],
    ) -> Option<(Self, &'t [Token<'a>])> {
        let starts = std::iter::successors(Some(tokens), |rest| rest.after(words::FILLERS));
        let found = starts.take(4).filter_map(|start| Self::exactly_at(start, verb));
        let (thing, mut rest) = found.min_by_key(|(_, rest)| rest.len())?;
        // In "don't add any", the word is a pronoun.
        let is_pronoun = matches!(tokens.before(rest), [only] if only.word == "any");
        if is_pronoun && !verb.is_empty() && verb.after_loosely(words::USING).is_none() {
            return None;
        }
        // The last bracket of an unquoted `f()` is a token of its own.
        if tokens.before(rest).last().is_some_and(|last| last.text.ends_with('(')) {
            rest = rest.past_mark(")");
        }
        while let Some(after) = rest.after_loosely(words::KIND_NOUNS) {
            rest = after;
        }
        Some((thing, rest))
    }

    fn exactly_at<'t>(
        tokens: &'t [Token<'a>],
        verb: &[Token<'_>],
    ) -> Option<(Self, &'t [Token<'a>])> {
        let (first, rest) = tokens.split_first()?;
        if first.is_break() || first.is_erased() || first.text.len() > MAX_CODE_LEN {
            return None;
        }
        if let [select, star, rest @ ..] = tokens
            && (select.is(lex::SELECT_OR_IMPORT) && star.text == "*")
        {
            return Some((Self::Known(spelled(&format!("{} *", select.word))?), rest));
        }
        if let Some([word, rest @ ..]) = tokens.after(lex::WORD_NOUNS)
            && word.kind == TokenKind::Code
            && !word.is_erased()
        {
            return Some((Self::Word(word.text), rest));
        }
        if let Some((entry, rest)) = said_at(&CODE, tokens) {
            return Some((Self::Known(entry), rest));
        }
        let is_quoted = first.kind == TokenKind::Code;
        if is_quoted && verb.after_loosely(words::HARD_CODING).is_some() {
            return Some((Self::Value(first.text), rest));
        }
        let name = without_brackets(first.text);
        let is_plain_word = first.text.chars().all(char::is_alphabetic);
        if let Some(entry) = spelled(name).filter(|_| is_quoted || !is_plain_word) {
            return Some((Self::Known(entry), rest));
        }
        let is_package_name = name.starts_with(|c: char| c.is_ascii_lowercase() || c == '@')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "@/-_.".contains(c))
            && !Token::word(name).is(lex::FUNCTION_WORDS);
        let is_library = Token::word(name).is(words::LIBRARIES)
            || (is_package_name && is_quoted && verb.after_loosely(words::IMPORTING).is_some())
            || (is_package_name && is_quoted && rest.starts(words::LIBRARY_NOUNS));
        if is_library {
            return Some((Self::Library(name), rest));
        }
        let is_used = verb.after_loosely(words::USING).is_some() || verb.has(lex::LEAVING_BEHIND);
        is_code(first.text, is_quoted, is_used).then_some((Self::Spelled(first.text), rest))
    }

    pub(super) fn is(&self, quality: &str) -> bool {
        match self {
            Self::Known(entry) => entry.has("is", quality),
            Self::Word(_) => quality == "prose",
            Self::Value(_) => quality == "fine in tests",
            Self::Library(_) | Self::Spelled(_) => false,
        }
    }

    /// What finds the thing, each with the extensions of the files in which it does.
    pub(super) fn conditions(&self) -> Vec<(Vec<&'static str>, TextCondition)> {
        let condition = |languages: &str, pattern: &str, scope, name: &str| {
            let condition = TextCondition::new(TextTest::Adds, pattern, scope).ok()?;
            Some((languages.split_whitespace().flat_map(types_of).collect(), condition.named(name)))
        };
        match *self {
            Self::Known(entry) => {
                let scope = match entry.values("in").next() {
                    Some("strings") => TextScope::Strings,
                    Some("comments") => TextScope::Comments,
                    Some(_) => TextScope::All,
                    None => TextScope::Code,
                };
                let lines = entry.lines("finds").filter_map(|line| line.split_once(": "));
                lines
                    .filter_map(|(languages, pattern)| {
                        condition(languages, pattern, scope, entry.name())
                    })
                    .collect()
            }
            Self::Library(name) => {
                let name = name.to_lowercase().replace("momentjs", "moment");
                let name = name.trim_end_matches(".js");
                let (pattern, shown) = (import_of(name), format!("an import of {name}"));
                Vec::from_iter(condition("source", &pattern, TextScope::Strings, &shown))
            }
            Self::Value(value) => {
                let (pattern, shown) = (pattern_of_words(value), format!("`{value}`"));
                Vec::from_iter(condition("source", &pattern, TextScope::Strings, &shown))
            }
            Self::Word(word) => {
                let (pattern, shown) = (pattern_of_words(word), format!("\"{word}\""));
                Vec::from_iter(condition("text", &pattern, TextScope::All, &shown))
            }
            Self::Spelled(code) => {
                // `new Date()` is not `new Date(text)`.
                let code = if code.starts_with("new ") { code } else { without_brackets(code) };
                let languages =
                    if code.starts_with(['@', '<']) { "source styles html" } else { "source" };
                let (pattern, shown) = (pattern_of(code), format!("`{code}`"));
                Vec::from_iter(condition(languages, &pattern, scope_of(code), &shown))
            }
        }
    }
}

fn spelled(code: &str) -> Option<TableEntry> {
    CODE.holding(code).find(|entry| entry.has("spelled", code))
}

fn import_of(library: &str) -> String {
    let name = escape(library);
    let quoted = format!(r#"\b(?:from|import|require) *\(? *["']{name}(?:-es)?["'/.]"#);
    let in_go = format!(r#"^[ \t]*(?:import )?"[a-z]+\.[a-z]+/[^"\n]*\b{name}["/]"#);
    format!(r"{quoted}|{in_go}|^[ \t]*(?:from|import|use) +{name}\b|\b{name}::")
}

#[test]
fn every_pattern_of_the_table_compiles_and_names_its_languages() {
    for entry in CODE.entries() {
        let conditions = Thing::Known(entry).conditions();
        assert_eq!(conditions.len(), entry.lines("finds").count(), "{}", entry.name());
        for line in entry.lines("finds") {
            let mut languages = line.split_once(": ").unwrap().0.split_whitespace();
            assert!(languages.all(|name| types_of(name).next().is_some()), "{line}");
        }
    }
}
