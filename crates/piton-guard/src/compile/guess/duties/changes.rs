//! The files that a phrase such as "changing anything in api/" or "every Rust edit" is about.

use super::lexicon as words;
use crate::check::{Access, Paths, Target};
use crate::compile::guess::code;
use crate::compile::lexicon::{self as lex, PhraseList};
use crate::compile::nouns::{self, Verb, files};
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Token, TokenKind};

/// The files of a language, which its name and its tools both point to.
const LANGUAGES: [(PhraseList, &str); 4] = [
    (words::RUST_WORDS, "*.rs Cargo.toml"),
    (words::GO_WORDS, "*.go go.mod"),
    (words::PYTHON_WORDS, "*.py *.pyi pyproject.toml"),
    (words::TYPESCRIPT_WORDS, "*.ts *.tsx *.mts *.js *.jsx *.mjs *.cjs *.vue *.svelte *.astro"),
];
const PARTS: [(PhraseList, &str); 4] = [
    (words::SCHEMA_WORDS, "schema.sql schema.ts schema.json *.graphql *.graphqls *.gql *.prisma"),
    (words::MODEL_WORDS, "models/ models.*"),
    (words::PROTO_WORDS, "*.proto"),
    (
        words::MANIFEST_WORDS,
        "package.json Cargo.toml pyproject.toml requirements*.txt go.mod Gemfile",
    ),
];

#[derive(PartialEq)]
pub(super) enum Change {
    /// Any change to the code.
    Any,
    /// Writing one of these.
    Of(Vec<Target>),
    /// One that no path shows, such as "a change to the UI".
    Unknown,
}

pub(super) fn read(tokens: &[Token<'_>]) -> Change {
    let paths = Vec::from_iter(tokens.iter().filter_map(pattern_in).map(writing));
    if !paths.is_empty() {
        return Change::Of(paths);
    }
    let (mut named, mut rest) = (Vec::new(), tokens);
    while let [first, following @ ..] = rest {
        if first.is_break() || first.text.split('/').all(is_change_word) {
            rest = following;
        } else if let Some(after) = rest.after(words::ANY_CODE) {
            rest = after;
        } else if let Some((target, after)) = files_at(rest) {
            named.push(target);
            rest = after;
        } else {
            return Change::Unknown;
        }
    }
    if named.is_empty() { Change::Any } else { Change::Of(named) }
}

/// True if the words speak of a change, as "after adding/updating …" does.
pub(super) fn is_mentioned(tokens: &[Token<'_>]) -> bool {
    tokens.has("new") || tokens.iter().any(|token| token.text.split('/').all(is_change_word))
}

fn is_change_word(word: &str) -> bool {
    [Token::word(word)].after_loosely(words::CHANGE_WORDS).is_some()
}

/// The files that a program such as `cargo` works on.
pub(super) fn language_of(program: &str) -> Option<Target> {
    let program = Token::word(program);
    LANGUAGES.iter().find(|(names, _)| program.is(names)).map(|(_, globs)| writing_any(globs))
}

/// A path or a glob. `.proto` stands for `*.proto`, and "add/remove" for no path at all.
fn pattern_in(token: &Token<'_>) -> Option<String> {
    let is_extension = |it: &&str| {
        it.strip_prefix('.')
            .is_some_and(|end| !end.is_empty() && end.chars().all(char::is_alphabetic))
    };
    // "Caddyfile"
    let is_named =
        |it: &&str| it.starts_with(char::is_uppercase) && it.len() > 6 && it.ends_with("file");
    let plain =
        Some(token.text).filter(|it| is_extension(it) || (is_named(it) && !token.is("lockfile")));
    let path = files::path_in(token).or(plain)?;
    // Markdown's emphasis, as in **web/ (the dashboard)**
    let path = path.strip_prefix("**").filter(|it| !it.starts_with('/')).unwrap_or(path);
    if path.starts_with('.') && !path.contains('/') {
        return Some(format!("*{path}"));
    }
    let is_sure = token.kind == TokenKind::Code
        || path.contains(['.', '*'])
        || path.ends_with('/')
        || path.split('/').next().is_some_and(|top| Token::word(top).is(words::TOP_FOLDERS))
        || !path.contains('/');
    is_sure.then(|| path.to_owned())
}

fn files_at<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(Target, &'t [Token<'a>])> {
    let mut known = LANGUAGES.iter().chain(&PARTS);
    let listed = known.find_map(|(names, globs)| Some((writing_any(globs), tokens.after(names)?)));
    let of_kind = || {
        let (mut aims, rest) = nouns::one(Verb::Files(Access::Write), tokens)?;
        let aim = aims.pop().filter(|aim| aim.is_definite() && aim.except.is_empty())?;
        Some((aim.target, rest))
    };
    listed.or_else(of_kind).or_else(|| {
        let (globs, rest) = code::files_at(tokens)?;
        // A name in backticks may be a type's, and "e2e tests" are only some of the tests.
        let named = tokens.before(rest);
        if named.has(lex::TESTS) || named.iter().any(|it| it.kind == TokenKind::Code) {
            return None;
        }
        Some((Target::Files(Access::Write, Paths::Globs(globs)), rest))
    })
}

fn writing(pattern: String) -> Target {
    Target::Files(Access::Write, Paths::Pattern(pattern))
}

fn writing_any(globs: &str) -> Target {
    Target::Files(Access::Write, Paths::Globs(globs.split(' ').map(str::to_owned).collect()))
}
