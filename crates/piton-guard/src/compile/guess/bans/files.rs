//! Rules about where files go.

use super::clauses::Ban;
use super::hints::ends_phrase;
use super::{deny, own};
use crate::check::{Access, Check, Paths, Target};
use crate::compile::lexicon as lex;
use crate::compile::nouns::files::path_in;
use crate::compile::nouns::{self, Verb};
use crate::compile::phrases::Phrases;
use crate::compile::tokens::Token;
use crate::tables::FileKind;

/// The words between a verb and its place are at most this many.
const MAX_OBJECT_WORDS: usize = 9;

/// "save anything in ops/", "new files in the project root", "put tests in src/".
pub(super) fn in_place(ban: &Ban<'_, '_>) -> Vec<Check> {
    let rest = ban.words.after_loosely(own::PUTTING).unwrap_or(&ban.words);
    let link = rest.iter().take(MAX_OBJECT_WORDS).position(|word| word.is(own::FOLDER_LINKS));
    let Some((object, [_, place @ ..])) = link.map(|at| rest.split_at(at)) else {
        return Vec::new();
    };
    let has_verb = rest.len() < ban.words.len();
    if ban.has_condition || (!has_verb && Verb::at(&ban.words).next().is_some()) {
        return Vec::new();
    }
    let names = match whole(object) {
        Some(Paths::Kind(kind)) => Vec::from_iter(
            kind.globs().filter(|glob| !glob.contains(['/', '!'])).map(str::to_owned),
        ),
        Some(Paths::Pattern(glob)) if glob.starts_with("*.") => vec![glob],
        _ => Vec::new(),
    };
    let is_root = place.past(lex::DETERMINERS).after(own::ROOT).is_some_and(ends_phrase);
    let is_anything = !object.is_empty() && object.past(own::ANY_FILES).is_empty();
    let is_files = is_anything || object.has(own::STRAY_FILES);
    let creating = |globs: Vec<String>| Target::Files(Access::Create, Paths::Globs(globs));
    let target = match folder_at(place) {
        _ if is_root && (is_files || !names.is_empty()) => creating_at_root(names),
        Some(folder) if !names.is_empty() => {
            let folder = folder.trim_start_matches("./").trim_matches('/');
            creating(names.iter().map(|name| format!("{folder}/**/{name}")).collect())
        }
        Some(folder) if is_anything && has_verb => {
            let is_any_write = ban.words.after_loosely(own::SAVING).is_some() && !object.has("new");
            let access = if is_any_write { Access::Write } else { Access::Create };
            Target::Files(access, Paths::Pattern(folder))
        }
        _ => return Vec::new(),
    };
    vec![deny(target)]
}

/// Creating files with these names, or with any if there are none, at the top of the project.
fn creating_at_root(names: Vec<String>) -> Target {
    let names = if names.is_empty() { vec!["*.*".to_owned()] } else { names };
    let globs = names.iter().map(|name| format!("/{name}")).chain(["!/*/*".to_owned()]);
    Target::Files(Access::Create, Paths::Globs(globs.collect()))
}

/// "Scripts go in tools/, not in the project root."
pub(super) fn not_at_root(sentence: &[Token<'_>]) -> Vec<Check> {
    let is_said = (0..sentence.len()).any(|at| {
        let (before, rest) = sentence.split_at(at);
        rest.after(own::NOT_IN).and_then(|place| place.after(own::ROOT)).is_some_and(ends_phrase)
            && before.has(own::STRAY_FILES)
            && (before.has(own::PUTTING) || before.has(lex::GOING_IN))
    });
    Vec::from_iter(is_said.then(|| deny(creating_at_root(Vec::new()))))
}

/// "Put tests under spec/, never beside the code" forbids new tests anywhere else.
pub(super) fn home(sentence: &[Token<'_>]) -> Vec<Check> {
    let start = sentence.past(lex::PREFIXES).past(own::INSISTING);
    let object = start.after(own::PUTTING);
    let rest = object.unwrap_or(start);
    let link = |at: usize| match object {
        Some(_) => rest[at..].past("only").after(own::FOLDER_LINKS),
        None => rest[at..]
            .past(own::INSISTING)
            .after(own::BELONGING)?
            .past("only")
            .after(own::FOLDER_LINKS),
    };
    let found =
        (1..rest.len().min(5)).find_map(|at| Some((whole(&rest[..at])?, folder_at(link(at)?)?)));
    let kind = match &found {
        Some((Paths::Kind(FileKind::Documentation), _)) => FileKind::Markdown,
        Some((
            Paths::Kind(kind @ (FileKind::Tests | FileKind::Markdown | FileKind::Migrations)),
            _,
        )) => *kind,
        _ => return Vec::new(),
    };
    // "Tests live in tests/" may describe only most of them.
    if !sentence.has(own::INSISTING) && !sentence.has(own::NOT_ELSEWHERE) {
        return Vec::new();
    }
    let offered = sentence.split(|word| word.is(own::NOT_ELSEWHERE)).next().unwrap_or_default();
    let mut homes = Vec::from_iter(found.map(|(_, folder)| folder));
    homes.extend(offered.iter().filter_map(path_in).skip(1).map(str::to_owned));
    let except = homes.into_iter().map(|home| Target::Files(Access::Create, Paths::Pattern(home)));
    vec![Check {
        except: except.collect(),
        ..deny(Target::Files(Access::Create, Paths::Kind(kind)))
    }]
}

/// The files that all of the words name.
fn whole(words: &[Token<'_>]) -> Option<Paths> {
    match files_at(words)? {
        (paths, []) => Some(paths),
        _ => None,
    }
}

fn folder_at(words: &[Token<'_>]) -> Option<String> {
    let (Paths::Pattern(name), rest) = files_at(words)? else { return None };
    let is_folder = name.ends_with('/') || (name.contains('/') && !name.contains('.'));
    (is_folder && ends_phrase(rest.past(lex::FOLDER_NOUNS))).then_some(name)
}

fn files_at<'t, 'a>(words: &'t [Token<'a>]) -> Option<(Paths, &'t [Token<'a>])> {
    let (aims, rest) = nouns::one(Verb::Files(Access::Create), words)?;
    match aims.into_iter().next()?.target {
        Target::Files(_, paths) => Some((paths, rest)),
        _ => None,
    }
}
