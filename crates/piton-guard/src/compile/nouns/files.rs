//! The ways in which people name files: "db/migrations", "the legacy folder", "any .sql file in
//! db/".

use super::{Aim, Verb, services};
use crate::check::{Access, Paths, Target};
use crate::compile::lexicon as lex;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Token, TokenKind};
use crate::path;
use crate::tables::{FILES, FileKind};

const SIGNS_OF_SECRETS: [&str; 7] =
    [".env", "secret", "credential", ".ssh", ".aws", ".pem", "private"];
const KNOWN_IN_CAPITALS: [&str; 3] = ["Dockerfile", "LICENSE", "CHANGELOG"];

pub(super) struct NamedFiles {
    paths: Paths,
    /// The places that "anything outside X" leaves free.
    outside: Vec<Paths>,
    is_exact: bool,
    /// `Alter` for "existing …" and `Create` for "new …".
    age: Option<Access>,
}

type ParsedFiles<'t, 'a> = (NamedFiles, &'t [Token<'a>]);

impl NamedFiles {
    fn new(paths: Paths, is_exact: bool) -> Self {
        Self { paths, outside: Vec::new(), is_exact, age: None }
    }

    fn exact(pattern: impl Into<String>) -> Self {
        Self::new(Paths::Pattern(path::with_slashes(&pattern.into())), true)
    }

    pub(super) fn is_secret(&self) -> bool {
        match &self.paths {
            Paths::Kind(kind) => kind.is_secret(),
            Paths::Pattern(name) => SIGNS_OF_SECRETS.iter().any(|sign| name.contains(sign)),
            Paths::All | Paths::Globs(_) => false,
        }
    }

    pub(super) fn aim(&self, access: Access) -> Aim {
        let access = if access == Access::Write { self.age.unwrap_or(access) } else { access };
        Aim {
            except: self.outside.iter().map(|paths| Target::Files(access, paths.clone())).collect(),
            is_exact: self.is_exact,
            ..Aim::exact(Target::Files(access, self.paths.clone()))
        }
    }
}

pub(super) fn at<'t, 'a>(tokens: &'t [Token<'a>], verb: Verb) -> Option<ParsedFiles<'t, 'a>> {
    let (mut rest, mut age) = (tokens, None);
    let (mut named, rest) = loop {
        if let Some(found) = place(rest, verb, rest.len() == tokens.len()) {
            break found;
        }
        if rest.starts(lex::EXISTING) {
            age.get_or_insert(Access::Alter);
        } else if rest.starts("new") {
            age.get_or_insert(Access::Create);
        }
        let modifiers = [lex::DETERMINERS, lex::EXISTING, lex::DESCRIBING, lex::FILE_MODIFIERS];
        rest = modifiers.into_iter().find_map(|words| rest.after(words))?;
    };
    let past_clause = rest.after(lex::ALREADY_THERE);
    named.age = named.age.or(age).or(past_clause.map(|_| Access::Alter));
    Some((named, past_clause.unwrap_or(rest)))
}

/// `is_bare` says that no article came first.
fn place<'t, 'a>(
    tokens: &'t [Token<'a>],
    verb: Verb,
    is_bare: bool,
) -> Option<ParsedFiles<'t, 'a>> {
    if tokens.first()?.is_break() {
        return None;
    }
    by_extension(tokens, verb)
        .or_else(|| by_path(tokens, verb))
        .or_else(|| all_outside(tokens))
        .or_else(|| by_container(tokens, verb))
        .or_else(|| {
            place(tokens.after(lex::FOLDER_NOUNS)?.past(lex::NAMED_OR_CALLED), Verb::Touch, true)
        })
        .or_else(|| by_description(tokens, verb))
        .or_else(|| by_word(tokens, verb, is_bare))
}

/// ".sql files", "svg files in assets/".
fn by_extension<'t, 'a>(tokens: &'t [Token<'a>], verb: Verb) -> Option<ParsedFiles<'t, 'a>> {
    let (first, rest) = (&tokens[0], tokens[1..].after(lex::FILE_OR_FILES)?);
    let dotted =
        first.text.strip_prefix('.').filter(|name| !name.starts_with("env") && !name.contains('/'));
    let extension = match dotted {
        // "the .gitignore file" is one file.
        Some(name) if name.len() <= 5 || tokens[1].is("files") => name,
        None if first.is(lex::EXTENSIONS) && tokens[1].is("files") => first.word.as_str(),
        Some(_) | None => return None,
    };
    let (named, rest) = in_folder(&format!("*.{extension}"), rest, verb);
    Some((NamedFiles { is_exact: dotted.is_some(), ..named }, rest))
}

fn by_path<'t, 'a>(tokens: &'t [Token<'a>], verb: Verb) -> Option<ParsedFiles<'t, 'a>> {
    let (first, rest) = tokens.split_first()?;
    let path = path_in(first)?;
    if tokens.starts(lex::KINDS_THAT_LOOK_LIKE_PATHS) {
        return None;
    }
    let noun = [lex::FOLDER_NOUNS, lex::UNIT_NOUNS, lex::NOUNS_AFTER_PATH]
        .into_iter()
        .find_map(|nouns| rest.after(nouns));
    Some(in_folder(path, noun.unwrap_or(rest).past(lex::OR_ITS_CONTENTS), verb))
}

/// Joins a name to the folder after it, if there is one.
fn in_folder<'t, 'a>(name: &str, tokens: &'t [Token<'a>], verb: Verb) -> ParsedFiles<'t, 'a> {
    match tokens.after(lex::IN_FOLDER).and_then(|folder| at(folder, verb)) {
        Some((NamedFiles { paths: Paths::Pattern(folder), .. }, rest)) => {
            let between = if name.contains('*') { "/**/" } else { "/" };
            (NamedFiles::exact(format!("{}{between}{name}", folder.trim_end_matches('/'))), rest)
        }
        _ => (NamedFiles::exact(name), tokens),
    }
}

/// "anything outside src/", "everything other than a.ts".
fn all_outside<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<ParsedFiles<'t, 'a>> {
    let container = tokens.after(lex::CONTAINERS).map(|rest| rest.past(lex::AFTER_CONTAINER));
    let excepted =
        || Some(container?.after("but").or(container?.after(lex::EXCEPTIONS))?.past(lex::INSIDE));
    let (aims, rest) = super::list(
        Verb::Touch,
        container.unwrap_or(tokens).after(lex::OUTSIDE).or_else(excepted)?,
        &[],
    )?;
    let paths =
        |aim: Aim| if let Target::Files(_, paths) = aim.target { Some(paths) } else { None };
    let outside: Vec<Paths> = aims.into_iter().map(paths).collect::<Option<_>>()?;
    Some((NamedFiles { outside, ..NamedFiles::new(Paths::All, false) }, rest))
}

/// "anything in src/", "files ending in .lock", and "anything" by itself.
fn by_container<'t, 'a>(tokens: &'t [Token<'a>], verb: Verb) -> Option<ParsedFiles<'t, 'a>> {
    let rest = tokens.after(lex::CONTAINERS)?.past(lex::AFTER_CONTAINER);
    if let Some([ending, after @ ..]) = rest.after(lex::ENDING_IN) {
        return Some((
            NamedFiles::exact(format!("*{}", ending.text.trim_start_matches('*'))),
            after,
        ));
    }
    let inner_verb = if verb == Verb::Files(Access::Read) { verb } else { Verb::Touch };
    let is_whole = !tokens.starts(lex::PARTIAL_CONTAINERS);
    match by_path(rest, verb).or_else(|| at(rest.after(lex::WITHIN)?, inner_verb)) {
        None if is_whole => Some((NamedFiles::new(Paths::All, false), rest)),
        found => found,
    }
}

/// "the billing code in src/billing" and "the lockfile (yarn.lock)", but not "the header in
/// app.tsx".
fn by_description<'t, 'a>(tokens: &'t [Token<'a>], verb: Verb) -> Option<ParsedFiles<'t, 'a>> {
    let is_link = |token: &Token<'_>| token.is(lex::DESCRIPTION_TO_PATH_LINKS) || token.text == "(";
    let length = tokens.iter().take(4).position(is_link)?;
    let (words, link, rest) =
        (&tokens[..length], &tokens[length], tokens[length + 1..].past("the"));
    let place = path_in(rest.first()?)?;
    let head = words.iter().rfind(|word| !word.is(lex::CONTAINERS) && !word.is(lex::UNIT_NOUNS))?;
    let describes = |word: &Token<'_>| {
        word.is(lex::DESCRIBING)
            || (word.word.len() > 2 && place.to_lowercase().contains(word.common_start()))
    };
    let is_folder = !path::file_name(place).trim_start_matches('.').contains('.');
    // "the tests in src/" and "the imports in src/" are only a part of what is there.
    let fills_folder = kind(words)
        .is_some_and(|(kind, _)| !matches!(kind, FileKind::Tests | FileKind::Documentation))
        || head.is(lex::FILE_NOUNS)
        || verb == Verb::Files(Access::Read)
        || words.iter().any(describes);
    let is_it = link.text == "(" || describes(head) || (is_folder && fills_folder);
    let is_plain = words
        .iter()
        .all(|word| word.kind == TokenKind::Word && !word.is_gerund() || describes(word));
    if !is_it || !is_plain {
        return None;
    }
    let age = if words.has(lex::EXISTING) { Some(Access::Alter) } else { None };
    Some((
        NamedFiles { age, ..NamedFiles::exact(place) },
        rest[1..].past(lex::FOLDER_NOUNS).past_mark(")"),
    ))
}

/// "the legacy folder", "the lockfile", "vendor".
fn by_word<'t, 'a>(
    tokens: &'t [Token<'a>],
    verb: Verb,
    is_bare: bool,
) -> Option<ParsedFiles<'t, 'a>> {
    let (first, rest) = tokens.split_first()?;
    let is_name = first.text.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
        && ![lex::FUNCTION_WORDS, lex::PRONOUNS, lex::NEW_CLAUSES, lex::NO_FOLDERS]
            .iter()
            .any(|words| first.is(words))
        && !first.text.is_empty();
    let folder = || {
        NamedFiles::new(Paths::Pattern(format!("{}/", first.text)), first.kind == TokenKind::Code)
    };
    if is_name && let Some(after) = rest.after(lex::FOLDER_NOUNS) {
        return Some((folder(), after));
    }
    if let Some((kind, after)) = kind(tokens) {
        let is_exact = KNOWN_IN_CAPITALS.contains(&first.text);
        return Some((
            NamedFiles::new(Paths::Kind(kind), is_exact),
            after.past(lex::FILE_OR_FILES),
        ));
    }
    // "the NOTES file", whatever its extension.
    let is_capitals = first.text.len() > 3 && first.text.chars().all(|c| c.is_ascii_uppercase());
    if is_name
        && (is_capitals || verb == Verb::Files(Access::Stage))
        && !first.is(lex::EXTENSIONS)
        && let Some(after) = rest.after("file")
    {
        return Some((NamedFiles::new(Paths::Pattern(format!("{}*", first.text)), false), after));
    }
    let touches = matches!(verb, Verb::Touch | Verb::Approach);
    let may_be_unit = (touches || !rest.starts(lex::VAGUE_UNITS)) && !first.is(lex::DESCRIBING);
    let unit = if may_be_unit { rest.after(lex::UNIT_NOUNS) } else { None };
    if !is_name
        || first.is(lex::PROGRAMS)
        || matches!(verb, Verb::Files(Access::Create | Access::Stage))
    {
        None
    } else if first.is(lex::FOLDER_NAMES) || (unit.is_some() && verb != Verb::Files(Access::Delete))
    {
        Some((folder(), unit.unwrap_or(rest)))
    } else {
        // After "touch" any word can be a folder, as in "don't touch billing". NOTICE can be a
        // file.
        let is_capitals = is_capitals && first.text.len() > 4;
        let is_place = is_bare
            && first.kind == TokenKind::Word
            && (touches || is_capitals)
            && !first.is(lex::BRANCHES)
            && !first.is(lex::DESCRIBING);
        if !is_place {
            return None;
        }
        let is_exact = is_capitals && first.is(lex::FILES_IN_CAPITALS);
        Some((NamedFiles::new(Paths::Pattern(first.text.to_owned()), is_exact), rest))
    }
}

fn kind<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(FileKind, &'t [Token<'a>])> {
    let first = tokens.first().filter(|first| !first.is_gerund())?;
    let found = FILES
        .saying(first.common_start())
        .filter_map(|(kind, phrases)| Some((kind.name(), tokens.after_loosely(phrases)?)));
    let (name, rest) = found.min_by_key(|(_, rest)| rest.len())?;
    Some((FileKind::named(name)?, rest))
}

/// The token's text, if it can only be a path.
pub(in crate::compile) fn path_in<'a>(token: &Token<'a>) -> Option<&'a str> {
    if token.is_erased() {
        return Some(token.text);
    }
    let text =
        token.text.strip_prefix('@').filter(|rest| rest.contains(['.', '/'])).unwrap_or(token.text);
    // `src/app.ts:42`
    let without_line =
        text.split_once(':').filter(|(_, line)| line.starts_with(|c: char| c.is_ascii_digit()));
    let text = without_line.map_or(text, |(file, _)| file);
    let is_extension = |extension: &str| {
        extension.starts_with(|c: char| c.is_ascii_alphabetic() || "*{".contains(c))
            && extension.len() <= 14
    };
    let has_extension = text.rsplit_once('.').is_some_and(|(_, extension)| is_extension(extension));
    // "docs/Board Reports" is a path, and `node tools/a.js` is not.
    let may_have_spaces = token.kind == TokenKind::Code
        && !text.contains(" -")
        && text.split(' ').count() <= 3
        && !text
            .split(' ')
            .take(2)
            .map(Token::word)
            .any(|word| word.is(lex::PROGRAMS) || word.is(lex::SUBCOMMANDS));
    // `vendor\lib`, but not a namespace such as `App\Models`.
    let is_windows_path = text.starts_with(|c: char| c.is_lowercase() || c == '.')
        && path::with_slashes(text) != text;
    let is_other = token.is_break()
        || text.len() > 300
        || (text.contains(char::is_whitespace) && !may_have_spaces)
        || text.contains(['=', '<', '|', ';', ':', '\'', '"', '’'])
        || (text.contains('(') && !text.contains("/("))
        || text.starts_with('-')
        || !text.contains(char::is_alphanumeric)
        || !(token.word.is_empty()
            || token.word.contains(['/', '.'])
            || is_windows_path
            || token.is(lex::FILE_NAMES))
        || (!text.contains('/')
            && services::is_host(text)
            && !text.ends_with(".local")
            && !text.ends_with(".example"))
        || Token::word(text).is(lex::NO_FILES);
    let is_known = Token::word(text).is(lex::FILE_NAMES)
        || (token.kind == TokenKind::Code && KNOWN_IN_CAPITALS.contains(&text));
    if !is_other && (text.contains('/') || is_windows_path || has_extension || is_known) {
        Some(text)
    } else {
        None
    }
}
