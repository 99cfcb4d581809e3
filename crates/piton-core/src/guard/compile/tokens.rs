//! A statement as words, code and punctuation, and the matching of phrases against it.

use super::lexicon as lex;
use crate::prose;

/// The rest of a longer statement is not compiled.
const MOST_TOKENS: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::guard) enum Kind {
    Word,
    /// In backticks or quotation marks. It can be named by an order but holds none.
    Code,
    /// Ends a clause.
    Pause,
    /// Ends a sentence.
    Stop,
}

#[derive(Clone, Debug)]
pub(in crate::guard) struct Token<'a> {
    pub kind: Kind,
    /// As written, without quotes.
    pub text: &'a str,
    /// In lower case and without apostrophes; empty for code.
    pub word: String,
}

impl<'a> Token<'a> {
    pub fn new(kind: Kind, text: &'a str) -> Self {
        let mut word = if kind == Kind::Code { String::new() } else { text.to_lowercase() };
        word.retain(|character| !matches!(character, '\'' | '’'));
        Self { kind, text, word }
    }

    pub fn is(&self, words: &str) -> bool {
        std::slice::from_ref(self).starts(words)
    }

    pub fn is_break(&self) -> bool {
        matches!(self.kind, Kind::Pause | Kind::Stop)
    }

    /// Whether it ends like a verb that describes, as "pushes" and "called" do.
    pub fn is_inflected(&self) -> bool {
        let word = &self.word;
        (word.ends_with('s') && !word.ends_with("ss"))
            || (word.ends_with("ed") && !word.ends_with("eed"))
    }

    pub fn is_gerund(&self) -> bool {
        self.word.len() > 4 && self.word.ends_with("ing") && self.word != "bring"
    }
}

pub(in crate::guard) fn tokenize(text: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token<'_>> = Vec::new();
    let mut rest = text;
    while tokens.len() < MOST_TOKENS {
        let trimmed = rest.trim_start();
        let blank = &rest[..rest.len() - trimmed.len()];
        let is_wrapped = || {
            prose::wraps(
                text[..prose::offset_in(text, rest)].lines().last().unwrap_or_default(),
                trimmed.lines().next().unwrap_or_default(),
            )
        };
        if blank.contains('\n')
            && tokens.last().is_some_and(|last| !last.is_break())
            && !trimmed.starts_with("```")
            && !is_wrapped()
        {
            tokens.push(Token::new(Kind::Stop, "."));
        }
        rest = if blank.contains('\n') || tokens.is_empty() {
            &trimmed[prose::list_marker(trimmed).unwrap_or(0)..]
        } else {
            trimmed
        };
        rest = without_emphasis(rest);
        if rest.is_empty() {
            break;
        }
        if let Some(inner) = rest.strip_prefix(['(', '—', '–']) {
            tokens.push(Token::new(Kind::Pause, if rest.starts_with('(') { "(" } else { "-" }));
            rest = inner;
        } else if let Some((code, after)) = quoted(rest) {
            tokens.push(Token::new(Kind::Code, code));
            // `a`/`b`
            rest = after.trim_start_matches(['*', '_']);
            if let Some(next) = rest.strip_prefix('/').filter(|next| next.starts_with('`')) {
                tokens.push(Token::new(Kind::Word, "or"));
                rest = next;
            } else if let Some(next) = rest.strip_prefix('.') {
                tokens.push(Token::new(Kind::Stop, "."));
                rest = next;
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

/// Drops Markdown's `**` and `_` before a word, but not a glob's stars.
fn without_emphasis(text: &str) -> &str {
    let inner = text.trim_start_matches(['*', '_']);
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
    // `git add .` and `go test ./...`
    let argument = chunk.trim_end_matches([',', ';', ')', '!']);
    let mut word = if argument == "." || argument.ends_with("/...") {
        argument
    } else {
        chunk.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '…', '"'])
    };
    let marks = &chunk[word.len()..];
    if !word.contains('/')
        && word.starts_with(char::is_alphabetic)
        && word.ends_with(['*', '_'])
        && !word.ends_with(".*")
    {
        word = word.trim_end_matches(['*', '_']);
    }
    let (word, inner_marks) = word.split_at(if word.len() > 1 && !word.contains('/') {
        word.trim_end_matches(['.', ':', '!', ',']).len()
    } else {
        word.len()
    });
    match word {
        "-" | "->" | "=>" | "→" | "|" => tokens.push(Token::new(Kind::Pause, "-")),
        "&" | "+" => tokens.push(Token::new(Kind::Word, "and")),
        "/" if !tokens.last().is_some_and(|last| last.text.starts_with('-')) => {
            tokens.push(Token::new(Kind::Word, "or"))
        }
        // "commit/push" and "npm/yarn" are not paths.
        _ if word.contains('/') && word.split('/').all(is_verb_or_program) => {
            for (index, part) in word.split('/').enumerate() {
                tokens.extend((index > 0).then(|| Token::new(Kind::Word, "or")));
                tokens.push(Token::new(Kind::Word, part));
            }
        }
        _ if word.is_ascii() && !word.is_empty() || word.contains(char::is_alphanumeric) => {
            tokens.push(Token::new(Kind::Word, word))
        }
        _ => {}
    }
    let has = |mark: char| marks.contains(mark) || inner_marks.contains(mark);
    let mark = [
        ('?', "?"),
        ('.', "."),
        ('!', "."),
        ('…', "."),
        (':', ":"),
        (';', ";"),
        (',', ","),
        (')', ")"),
    ];
    if let Some(&(_, mark)) = mark.iter().find(|(character, _)| has(*character)) {
        tokens.push(Token::new(
            if matches!(mark, "?" | ".") { Kind::Stop } else { Kind::Pause },
            mark,
        ));
    }
}

fn is_verb_or_program(word: &str) -> bool {
    let token = [Token::new(Kind::Word, word)];
    token.starts(lex::COORDINATED_VERBS)
        || token.starts(lex::PACKAGE_MANAGERS)
        || token.starts("grep, rg, sed, awk, cat, find, curl, wget")
}

/// A word without its ending, so that "pushes", "pushed" and "pushing" are one.
pub(in crate::guard) fn stem(word: &str) -> &str {
    let cut = |ending: &str| {
        word.strip_suffix(ending)
            .filter(|rest| rest.len() > 1 && rest.contains(['a', 'e', 'i', 'o', 'u']))
    };
    let plural = || word.strip_suffix('s').filter(|rest| rest.len() > 1 && !rest.ends_with('s'));
    let stem =
        ["ies", "ied", "ing", "ed"].into_iter().find_map(cut).or_else(plural).unwrap_or(word);
    let stem = stem.strip_suffix(['e', 'y']).filter(|rest| rest.len() > 1).unwrap_or(stem);
    match stem.as_bytes() {
        [.., a, b] if a == b && a.is_ascii() => &stem[..stem.len() - 1],
        _ => stem,
    }
}

/// Matching phrases. A list is separated by commas; in a phrase, `a|b` is either word and a final
/// `?` makes a word optional. The longest match wins.
pub(in crate::guard) trait Phrases {
    fn after(&self, phrases: &str) -> Option<&Self>;

    /// Like `after`, but in any inflection and with words such as "any" and "the" in between.
    fn after_loosely(&self, phrases: &str) -> Option<&Self>;

    fn starts(&self, phrases: &str) -> bool {
        self.after(phrases).is_some()
    }

    /// What is left after any number of the phrases.
    fn past(&self, phrases: &str) -> &Self {
        std::iter::successors(Some(self), |rest| rest.after(phrases)).last().unwrap_or(self)
    }

    fn has(&self, phrases: &str) -> bool;

    /// Up to the next punctuation or conjunction.
    fn clause(&self) -> &Self;

    /// What stands before `rest`, which is an end of it.
    fn before(&self, rest: &Self) -> &Self;
}

impl Phrases for [Token<'_>] {
    fn after(&self, phrases: &str) -> Option<&Self> {
        let first = self.first().filter(|first| !first.word.is_empty())?;
        phrases.contains(&first.word).then(|| longest(self, phrases, false))?
    }

    fn after_loosely(&self, phrases: &str) -> Option<&Self> {
        let first = self.first().filter(|first| first.kind == Kind::Word)?;
        phrases.contains(stem(&first.word)).then(|| longest(self, phrases, true))?
    }

    fn has(&self, phrases: &str) -> bool {
        (0..self.len()).any(|at| self[at..].starts(phrases))
    }

    fn clause(&self) -> &Self {
        self.split(|token| token.is_break() || token.is(lex::CONJUNCTIONS)).next().unwrap_or(self)
    }

    fn before(&self, rest: &Self) -> &Self {
        &self[..self.len().saturating_sub(rest.len())]
    }
}

fn longest<'t, 'a>(
    tokens: &'t [Token<'a>],
    phrases: &str,
    is_loose: bool,
) -> Option<&'t [Token<'a>]> {
    let fits = |choices: &str, token: &Token<'_>| {
        choices
            .split('|')
            .any(|choice| choice == token.word || (is_loose && stem(choice) == stem(&token.word)))
    };
    let after_phrase = |phrase: &str| {
        let mut rest = tokens;
        for word in phrase.split_ascii_whitespace() {
            let choices = word.strip_suffix('?').unwrap_or(word);
            let noise = rest.iter().take_while(|token| {
                is_loose
                    && rest.len() < tokens.len()
                    && !fits(choices, token)
                    && token.is(lex::NOISE)
            });
            match &rest[noise.count()..] {
                [token, following @ ..] if fits(choices, token) => rest = following,
                _ if choices.len() < word.len() => {}
                _ => return None,
            }
        }
        (rest.len() < tokens.len()).then_some(rest)
    };
    phrases.split(',').filter_map(after_phrase).min_by_key(|rest| rest.len())
}

/// What follows a punctuation mark, since a list of phrases cannot hold a comma.
pub(in crate::guard) fn after_mark<'t, 'a>(
    tokens: &'t [Token<'a>],
    marks: &str,
) -> Option<&'t [Token<'a>]> {
    tokens
        .split_first()
        .filter(|(first, _)| first.is_break() && marks.contains(first.text))
        .map(|(_, rest)| rest)
}
