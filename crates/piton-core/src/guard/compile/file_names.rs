//! The ways in which people name files: "db/migrations", "the legacy folder", "any .sql file in db/".

use super::lexicon as lex;
use super::things::{Aim, Verb};
use super::tokens::{Kind, Phrases, Token, after_mark, stem};
use crate::guard::check::{Access, Paths, Target};
use crate::guard::tables::FILES;

pub(super) struct Named {
    pub paths: Paths,
    /// The places that "anything outside X" leaves free.
    outside: Vec<Paths>,
    is_exact: bool,
    /// `Alter` for "existing …" and `Create` for "new …".
    age: Option<Access>,
}

impl Named {
    fn new(paths: Paths, is_exact: bool) -> Self {
        Self { paths, outside: Vec::new(), is_exact, age: None }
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

type Found<'t, 'a> = (Named, &'t [Token<'a>]);

pub(super) fn at<'t, 'a>(tokens: &'t [Token<'a>], verb: Verb) -> Option<Found<'t, 'a>> {
    let (mut rest, mut age) = (tokens, None);
    let (mut named, rest) = loop {
        if let Some(found) = place(rest, verb, rest.len() == tokens.len()) {
            break found;
        }
        age = age
            .or(rest.starts(lex::EXISTING).then_some(Access::Alter))
            .or(rest.starts("new").then_some(Access::Create));
        let modifiers = [
            lex::DETERMINERS,
            lex::EXISTING,
            lex::DESCRIBING,
            "new, more, other, extra, already, those, these, that, this",
        ];
        rest = modifiers.into_iter().find_map(|words| rest.after(words))?;
    };
    let shipped = rest.after("that|which have|has|are|were|is? already? been? ran|run|applied|merged|shipped|committed|exist|exists|there already?, once theyre|they are? applied|merged|committed");
    named.age = named.age.or(age).or(shipped.map(|_| Access::Alter));
    Some((named, shipped.unwrap_or(rest)))
}

/// `is_bare` says that no article came first.
fn place<'t, 'a>(tokens: &'t [Token<'a>], verb: Verb, is_bare: bool) -> Option<Found<'t, 'a>> {
    let (first, rest) = tokens.split_first().filter(|(first, _)| !first.is_break())?;
    let without_noun = |rest: &'t [Token<'a>]| {
        let noun = [lex::FOLDER_NOUNS, lex::UNIT_NOUNS, "file, files, script, config"]
            .into_iter()
            .find_map(|nouns| rest.after(nouns));
        noun.unwrap_or(rest).past("itself, or anything|everything in|under|inside|below it")
    };
    if let Some(extension) = extension(first, rest) {
        let (glob, rest) = (format!("*.{extension}"), &rest[1..]);
        return Some(match folder_after(rest, verb) {
            Some((folder, after)) => {
                (Named::new(Paths::Pattern(format!("{folder}/**/{glob}")), true), after)
            }
            None => (Named::new(Paths::Pattern(glob), first.text.starts_with('.')), rest),
        });
    }
    if let Some(path) = path_in(first).filter(|_| {
        kind(tokens).is_none_or(|(_, after)| after.len() == rest.len() && first.word != "ci/cd")
    }) {
        let rest = without_noun(rest);
        return Some(match folder_after(rest, verb) {
            Some((folder, after)) => {
                let between = if path.contains('*') { "/**/" } else { "/" };
                (Named::new(Paths::Pattern(format!("{folder}{between}{path}")), true), after)
            }
            None => (Named::new(Paths::Pattern(path.to_owned()), true), rest),
        });
    }
    let container =
        tokens.after(lex::CONTAINERS).map(|rest| rest.past("else, at all, that is|are|lives|live"));
    if let Some(inner) =
        container.unwrap_or(tokens).after("outside of?").or_else(|| container?.after("but"))
    {
        let (aims, rest) = super::things::list(Verb::Touch, inner, &[])
            .or_else(|| Some((Vec::new(), inner.after("this|the repo|repository|project")?)))?;
        let outside: Vec<Paths> = aims
            .into_iter()
            .filter_map(
                |aim| if let Target::Files(_, paths) = aim.target { Some(paths) } else { None },
            )
            .collect();
        return (!outside.is_empty())
            .then(|| (Named { outside, ..Named::new(Paths::All, false) }, rest));
    }
    if let Some(rest) = container {
        if let Some(ending) = rest.after("ending in|with, that end|ends in|with") {
            let (ending, after) = ending.split_first()?;
            return Some((
                Named::new(
                    Paths::Pattern(format!("*{}", ending.text.trim_start_matches('*'))),
                    true,
                ),
                after,
            ));
        }
        let named = rest.first().and_then(path_in).and_then(|_| place(rest, verb, true));
        let inner = || {
            at(
                rest.after(lex::WITHIN)?,
                if verb == Verb::Files(Access::Read) { verb } else { Verb::Touch },
            )
        };
        return named.or_else(inner).or_else(|| {
            (!tokens.starts("line, content, contents, something"))
                .then(|| (Named::new(Paths::All, false), rest))
        });
    }
    if let Some(inner) = tokens.after(lex::FOLDER_NOUNS) {
        return place(inner.past("named, called"), Verb::Touch, true);
    }
    let is_name = !first.is(lex::FUNCTION_WORDS)
        && !first.is(lex::PRONOUNS)
        && !first
            .is("new, other, whole, entire, same, current, root, parent, home, project, working")
        && is_file_name(first.text);
    let folder =
        |name: &str| Named::new(Paths::Pattern(format!("{name}/")), first.kind == Kind::Code);
    described_path(tokens)
        .or_else(|| Some((folder(first.text), rest.after(lex::FOLDER_NOUNS).filter(|_| is_name)?)))
        .or_else(|| {
            kind(tokens).map(|(kind, rest)| {
                (Named::new(Paths::Kind(kind.to_owned()), false), rest.past("file, files"))
            })
        })
        .or_else(|| {
            let writes =
                !matches!(verb, Verb::Files(Access::Create | Access::Stage | Access::Delete));
            let touches = matches!(verb, Verb::Touch | Verb::Approach);
            let is_program = first.is(lex::PROGRAMS)
                || first.is(lex::DESCRIBING) && !first.is(lex::FOLDER_NAMES);
            let unit =
                rest.after(lex::UNIT_NOUNS).filter(|_| touches || !rest.starts("code, stuff"));
            // Any word can be a folder after "touch", as in "don't touch billing".
            let is_folder = first.is(lex::FOLDER_NAMES)
                || unit.is_some()
                || (is_bare && touches && first.kind == Kind::Word && !first.is(lex::BRANCHES));
            (is_name && writes && is_folder && !is_program).then(|| {
                let named = if first.is(lex::FOLDER_NAMES) || unit.is_some() {
                    folder(first.text)
                } else {
                    Named::new(Paths::Pattern(first.text.to_owned()), false)
                };
                (named, unit.unwrap_or(rest))
            })
        })
}

fn kind<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(&'static str, &'t [Token<'a>])> {
    let found = FILES.entries().flat_map(|kind| {
        kind.lines("said")
            .filter_map(move |phrases| Some((kind.name(), tokens.after_loosely(phrases)?)))
    });
    found.min_by_key(|(_, rest)| rest.len()).filter(|_| !tokens[0].is_gerund())
}

/// "the billing code in src/billing" and "the lockfile (yarn.lock)", but not "the header in app.tsx".
fn described_path<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<Found<'t, 'a>> {
    let is_link = |token: &Token<'_>| token.is("in, under, at, inside") || token.text == "(";
    let length = tokens.iter().take(4).position(is_link).filter(|&length| length > 0)?;
    let (words, (link, rest)) = (&tokens[..length], tokens[length..].split_first()?);
    let rest = rest.past("the");
    let path = path_in(rest.first()?)?;
    let lower = path.to_lowercase();
    let is_whole_kind = kind(words).is_some_and(|(kind, _)| {
        !["tests", "documentation"].contains(&kind)
            && !crate::guard::path::file_name(path).contains('.')
    });
    let describes = |word: &Token<'_>| {
        word.is(lex::DESCRIBING) || (word.word.len() > 2 && lower.contains(stem(&word.word)))
    };
    let is_folder = !crate::guard::path::file_name(path).trim_start_matches('.').contains('.');
    let head = words.iter().rfind(|word| !word.is(lex::CONTAINERS) && !word.is(lex::UNIT_NOUNS))?;
    let is_it = link.text == "("
        || is_whole_kind
        || describes(head)
        || (is_folder && words.iter().any(describes));
    let rest = rest[1..].past(lex::FOLDER_NOUNS);
    let rest = if link.text == "(" { after_mark(rest, ")").unwrap_or(rest) } else { rest };
    (is_it && words.iter().all(|word| word.kind == Kind::Word))
        .then(|| (Named::new(Paths::Pattern(path.to_owned()), true), rest))
}

/// The extension in ".sql files" or "svg files".
fn extension<'a>(first: &Token<'a>, rest: &[Token<'_>]) -> Option<&'a str> {
    const KNOWN: &str = "sql, json, toml, xml, csv, svg, png, html, js, ts, tsx, jsx, py, rs, go, rb, sh, lock, snap, pem, txt, pdf";
    let extension = first.text.strip_prefix('.').unwrap_or(first.text);
    let is_listed = [Token::new(Kind::Word, extension.rsplit('.').next()?)].starts(KNOWN);
    let is_extension = match first.text.strip_prefix('.') {
        Some(name) => {
            !name.starts_with("env")
                && !name.contains('/')
                && (is_listed || rest.starts("files") || name.len() <= 5)
        }
        None => {
            is_listed
                && !extension.contains(['.', '/'])
                && first.word != "lock"
                && rest.starts("files")
        }
    };
    (is_extension && rest.starts("files, file")).then_some(extension)
}

/// "in src/", after the name of some files.
fn folder_after<'t, 'a>(tokens: &'t [Token<'a>], verb: Verb) -> Option<(String, &'t [Token<'a>])> {
    match at(tokens.after("in, under, inside, within")?, verb)? {
        (Named { paths: Paths::Pattern(folder), .. }, rest) => {
            Some((folder.trim_end_matches('/').to_owned(), rest))
        }
        _ => None,
    }
}

fn is_file_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
}

/// The token's text, if it can only be a path.
pub(super) fn path_in<'a>(token: &Token<'a>) -> Option<&'a str> {
    let text =
        token.text.strip_prefix('@').filter(|rest| rest.contains(['.', '/'])).unwrap_or(token.text);
    // `src/app.ts:42`
    let text = text
        .split_once(':')
        .filter(|(_, line)| line.starts_with(|c: char| c.is_ascii_digit()))
        .map_or(text, |(file, _)| file);
    let has_extension = text.rsplit_once('.').is_some_and(|(_, extension)| {
        extension.starts_with(|c: char| c.is_ascii_alphabetic() || "*{".contains(c))
            && extension.len() <= 14
    });
    let may_have_spaces = token.kind == Kind::Code
        && (text.ends_with('/') || has_extension)
        && text.split(' ').count() <= 3
        && !text.contains(" -")
        && text.contains('/')
        && !Token::new(Kind::Word, text.split(' ').next()?).is(lex::PROGRAMS);
    let is_other = token.is_break()
        || (text.contains(char::is_whitespace) && !may_have_spaces)
        || text.contains(['=', '<', '|', ';', ':', '\'', '"', '’'])
        || (text.contains('(') && !text.contains("/("))
        || text.starts_with('-')
        || text.len() > 300
        || !text.contains(|c: char| c.is_alphanumeric())
        || token.is("and/or, e.g, i.e, w/o, w/, n/a, i/o");
    let is_known = || {
        [Token::new(Kind::Word, text)].starts(lex::FILE_NAMES)
            || (token.kind == Kind::Code && ["Dockerfile", "LICENSE"].contains(&text))
    };
    (!is_other && (text.contains('/') || has_extension || is_known())).then_some(text)
}
