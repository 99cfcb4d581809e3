//! A statement as words, code and punctuation.

use std::cell::OnceCell;

use piton_text::words::Stem;
use piton_text::{prose, statements};

use super::inflection;
use super::lexicon as lex;
use super::phrases::Phrases;
use crate::erased;

/// The rest of a longer statement is not compiled. A rule file's lines are cut before this length.
const MAX_TOKENS: usize = 3000;

const SHORTHAND: [(&str, &str); 16] = [
    ("w", "with"),
    ("w/o", "without"),
    ("w/", "with"),
    ("b/c", "because"),
    ("bc", "because"),
    ("cuz", "because"),
    ("coz", "because"),
    ("u", "you"),
    ("pls", "please"),
    ("plz", "please"),
    ("dnt", "dont"),
    ("tho", "though"),
    ("&", "and"),
    ("+", "and"),
    ("til", "until"),
    ("nvr", "never"),
];
/// Words that are still known with two letters swapped, or with a doubled one typed once.
const MISTYPED: [&str; 12] = [
    "dont", "never", "touch", "change", "modify", "commit", "committing", "delete", "push",
    "install", "without", "before",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    /// In backticks or quotation marks, or with an erased part. An order can name it, but it holds
    /// none.
    Code,
    /// Ends a clause.
    Pause,
    /// Ends a sentence.
    Stop,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    /// As written, without quotes.
    pub text: &'a str,
    /// In lower case, spelled out and without apostrophes; empty for code.
    pub word: String,
    stem: OnceCell<Stem>,
}

impl<'a> Token<'a> {
    pub fn word(text: &'a str) -> Self {
        let mut word = text.to_lowercase();
        if !word.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            word.retain(|character| !matches!(character, '\'' | '’' | '´'));
        }
        // Comparing one byte first spares most calls to compare them all.
        let is_alike = |known: &str| known.as_bytes().first() == word.as_bytes().first();
        let spelled_out = SHORTHAND.iter().find(|(short, _)| is_alike(short) && *short == word);
        let meant = spelled_out.map(|&(_, long)| long).or_else(|| {
            MISTYPED.iter().copied().find(|known| is_alike(known) && is_typo(&word, known))
        });
        Self {
            kind: TokenKind::Word,
            text,
            word: meant.map_or(word, str::to_owned),
            stem: OnceCell::new(),
        }
    }

    fn other(kind: TokenKind, text: &'a str) -> Self {
        Self { kind, text, word: String::new(), stem: OnceCell::new() }
    }

    pub fn stem(&self) -> &str {
        self.stem.get_or_init(|| inflection::stem(&self.word))
    }

    /// The letters that every form of the word starts with.
    pub(super) fn common_start(&self) -> &str {
        inflection::common_start(self.stem())
    }

    /// True if the token is one of the listed words.
    pub fn is(&self, words: lex::PhraseList) -> bool {
        std::slice::from_ref(self).starts(words)
    }

    /// True if the token is punctuation.
    pub fn is_break(&self) -> bool {
        matches!(self.kind, TokenKind::Pause | TokenKind::Stop)
    }

    pub fn ends_clause(&self) -> bool {
        self.is_break() || self.is(lex::CONJUNCTIONS)
    }

    /// True if a secret in the token was replaced by a marker.
    pub fn is_erased(&self) -> bool {
        erased::has_marker(self.text)
    }

    pub fn is_flag(&self) -> bool {
        self.text.starts_with('-') && !self.is_break()
    }

    /// True if the word ends like a verb that describes, as "pushes" and "called" do.
    pub fn is_inflected(&self) -> bool {
        let ends = |ending, but: &str| self.word.ends_with(ending) && !self.word.ends_with(but);
        (ends("s", "ss") || ends("ed", "eed")) && !self.is(lex::PROGRAMS)
    }

    pub fn is_gerund(&self) -> bool {
        self.word.len() > 4
            && self.word.ends_with("ing")
            && !self.word.ends_with("thing")
            && self.word != "bring"
    }
}

fn is_typo(typed: &str, known: &str) -> bool {
    let same = typed.bytes().zip(known.bytes()).take_while(|(a, b)| a == b).count();
    match (&typed.as_bytes()[same..], &known.as_bytes()[same..]) {
        _ if same == 0 => false,
        ([a, b, rest @ ..], [c, d, end @ ..]) if (a, b) == (d, c) && rest == end => true,
        (rest, [doubled, end @ ..]) => *doubled == known.as_bytes()[same - 1] && rest == end,
        _ => false,
    }
}

pub fn tokenize(text: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token<'_>> = Vec::new();
    let mut rest = text;
    while tokens.len() < MAX_TOKENS {
        let (blank, next) = rest.split_at(rest.len() - rest.trim_start().len());
        let starts_line = blank.contains('\n');
        if starts_line && tokens.last().is_some_and(|last| !last.is_break()) && !goes_on(text, rest)
        {
            tokens.push(Token::other(TokenKind::Stop, "."));
        }
        let marker = if starts_line || tokens.is_empty() { prose::list_marker(next) } else { None };
        rest = without_emphasis(&next[marker.unwrap_or(0)..]);
        if rest.is_empty() {
            break;
        }
        if let Some(inner) = rest.strip_prefix(['(', '—', '–']) {
            tokens.push(Token::other(
                TokenKind::Pause,
                if rest.starts_with('(') { "(" } else { "-" },
            ));
            rest = inner;
        } else if let Some((code, after)) = quoted(rest) {
            tokens.push(Token::other(TokenKind::Code, code));
            rest = after.trim_start_matches(['*', '_']);
            if let Some(next) = rest.strip_prefix('.') {
                tokens.push(Token::other(TokenKind::Stop, "."));
                rest = next;
            } else if rest.starts_with("/`") {
                tokens.push(Token::word("or"));
                rest = &rest[1..];
            }
        } else {
            let is_end = |c: char| c.is_whitespace() || matches!(c, '—' | '–');
            let (chunk, after) = rest.split_at(rest.find(is_end).unwrap_or(rest.len()));
            push_chunk(chunk, &mut tokens);
            rest = after;
        }
    }
    tokens
}

/// True if the line that `rest` begins with a break belongs to the sentence before it.
fn goes_on(text: &str, rest: &str) -> bool {
    let line = text[..prose::offset_in(text, rest)].lines().last().unwrap_or_default();
    let next = rest.trim_start().lines().next().unwrap_or_default();
    next.starts_with("```") || statements::wraps(line, next)
}

/// Drops Markdown's `**` and `_` before a word, but not a glob's stars.
fn without_emphasis(text: &str) -> &str {
    let inner = text.trim_start_matches(['*', '_']);
    if inner.len() == text.len() {
        return text;
    }
    let word = text.split(char::is_whitespace).next().unwrap_or_default();
    let is_name =
        word.trim_end_matches(['.', ',', ':', '*']).contains(['/', '.']) || word.starts_with("__");
    let opens = inner.starts_with('`') || (inner.starts_with(char::is_alphabetic) && !is_name);
    if opens { inner } else { text }
}

/// The code or quotation that `text` starts with, and what follows it.
fn quoted(text: &str) -> Option<(&str, &str)> {
    if let Some(block) = text.strip_prefix("```") {
        let (code, after) = block.split_once("```")?;
        return Some((code.split_once('\n').map_or(code, |(_, lines)| lines).trim(), after));
    }
    let opener = text.chars().next()?;
    let inner = &text[opener.len_utf8()..];
    let length = match opener {
        '\'' | '‘' => {
            let closers = inner.match_indices(['\'', '’']).map(|(at, closer)| at + closer.len());
            closers.take(4).find(|&end| !inner[end..].starts_with(char::is_alphanumeric))?
        }
        _ => prose::enclosed_length(opener, inner)?,
    };
    let (code, after) = inner.split_at(length);
    Some((code[..code.char_indices().next_back()?.0].trim(), after))
}

fn push_chunk<'a>(chunk: &'a str, tokens: &mut Vec<Token<'a>>) {
    let word = without_marks(chunk);
    match word {
        _ if erased::has_marker(word) => tokens.push(Token::other(TokenKind::Code, word)),
        "-" | "->" | "=>" | "→" => tokens.push(Token::other(TokenKind::Pause, "-")),
        "|" => tokens.push(Token::other(TokenKind::Pause, "|")),
        "/" if !tokens.last().is_some_and(Token::is_flag) => tokens.push(Token::word("or")),
        // "commit/push" and "npm/yarn" are not paths.
        _ if word.contains('/') && word.split('/').all(is_alternative) => {
            for (index, part) in word.split('/').enumerate() {
                if index > 0 {
                    tokens.push(Token::word("or"));
                }
                tokens.push(Token::word(part));
            }
        }
        // Anything else is an emoji or the like.
        _ if (word.is_ascii() && !word.is_empty()) || word.contains(char::is_alphanumeric) => {
            tokens.push(Token::word(word));
        }
        _ => {}
    }
    let marks = &chunk[word.len()..];
    if marks.contains(['?', '.', '!', '…']) {
        tokens.push(Token::other(TokenKind::Stop, if marks.contains('?') { "?" } else { "." }));
    } else if let Some(mark) = [":", ";", ",", ")"].into_iter().find(|mark| marks.contains(mark)) {
        tokens.push(Token::other(TokenKind::Pause, mark));
    }
}

/// Drops the punctuation and emphasis after a word, but not the dots of `git add .` or `./...`.
fn without_marks(chunk: &str) -> &str {
    const MARKS: [char; 9] = ['.', ',', ';', ':', '!', '?', ')', '…', '"'];
    let argument = chunk.trim_end_matches([',', ';', ')', '!']);
    if argument == "." || argument.ends_with("/...") {
        return argument;
    }
    let word = chunk.trim_end_matches(MARKS);
    let plain = word.trim_end_matches(['*', '_']).trim_end_matches(MARKS);
    let is_glob =
        word.contains('/') || word.ends_with(".*") || !word.starts_with(char::is_alphabetic);
    if is_glob { word } else { plain }
}

fn is_alternative(word: &str) -> bool {
    let token = Token::word(word);
    token.is(lex::COORDINATED_VERBS)
        || token.is(lex::JS_PACKAGE_MANAGERS)
        || token.is(lex::PYTHON_PACKAGE_MANAGERS)
        || token.is(lex::SLASHED_ALTERNATIVES)
}
