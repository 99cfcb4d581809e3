//! The files that words such as "Python tests" or "src/core" name.

use super::things::said_at;
use super::words;
use crate::compile::lexicon as lex;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Token, TokenKind};
use crate::tables::{PLACES, TableEntry};

/// The extensions of a language in `tables/places.txt`.
pub(super) fn types_of(language: &str) -> impl Iterator<Item = &'static str> {
    PLACES.get(language).unwrap_or_default().values("types")
}

/// Some files of a project. An empty list sets no limit.
#[derive(Clone, Default)]
pub(super) struct Place {
    types: Vec<&'static str>,
    paths: Vec<String>,
    left_out: Vec<String>,
}

impl Place {
    /// The places that the tokens list, and the tokens after them.
    pub(super) fn at<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(Self, &'t [Token<'a>])> {
        let mut place = Self::default();
        let mut rest = place.add_one(tokens)?;
        loop {
            let next = rest.past_mark(",").past(lex::OR_AND);
            let mut more = place.clone();
            match more.add_one(next.past("in")) {
                // Not in "in src/, tests are exempt".
                Some(after) if next.len() < rest.len() && !after.starts(lex::FINITE_VERBS) => {
                    let is_same_sort = more.types.is_empty() || more.paths.is_empty();
                    place =
                        if is_same_sort && !place.is_everywhere() { more } else { Self::default() };
                    rest = after;
                }
                _ => return Some((place, rest)),
            }
        }
    }

    fn add_one<'t, 'a>(&mut self, tokens: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
        let start = tokens.past(words::PLACE_FILLERS);
        let (first, after_first) = start.split_first()?;
        let is_definite = tokens.starts(lex::BEFORE_PLACE_NAME) && start.starts(lex::WHOLE_SCOPES);
        let is_folder = after_first.starts(lex::CODE_FOLDER_NOUNS);
        let mut rest = if first.is_erased() || first.is_break() {
            return None;
        } else if let Some(glob) = glob_of(first, is_folder && !first.is("library")) {
            self.paths.push(glob);
            after_first
        } else if is_definite {
            after_first
        } else if tokens.starts("this") && start.starts(lex::PARTS_OF_WORK) {
            return None;
        } else if let Some((entry, rest)) = said_at(&PLACES, start) {
            self.add_entry(entry);
            // "Go tests"
            let part = said_at(&PLACES, rest).filter(|_| self.paths.is_empty());
            let rest = part.map_or(rest, |(entry, rest)| {
                self.add_entry(entry);
                rest
            });
            rest.after_loosely(lex::COPY_NOUNS).unwrap_or(rest)
        } else {
            start.after_loosely(words::ALL_CODE)?
        };
        while let Some(after) = rest.after_loosely(words::PLACE_NOUNS) {
            rest = after;
        }
        Some(rest)
    }

    fn add_entry(&mut self, entry: TableEntry) {
        self.types.extend(entry.values("types"));
        self.paths.extend(entry.values("paths").map(str::to_owned));
        entry.values("not").for_each(|name| self.leave_out(name));
    }

    /// Leaves out an entry of the table.
    pub(super) fn leave_out(&mut self, name: &str) {
        self.left_out
            .extend(PLACES.get(name).unwrap_or_default().values("paths").map(str::to_owned));
    }

    pub(super) fn is_everywhere(&self) -> bool {
        self.types.is_empty() && self.paths.is_empty() && self.left_out.is_empty()
    }

    pub(super) fn narrow_to(&mut self, other: Self) {
        self.types.extend(other.types);
        self.paths.extend(other.paths);
        self.left_out.extend(other.left_out);
    }

    /// Globs for the files here that have one of the extensions `types`, where `*` is any. Empty if
    /// there can be none.
    pub(super) fn globs(&self, types: &[&'static str]) -> Vec<String> {
        let mut types =
            if types == ["*"] && !self.types.is_empty() { &self.types } else { types }.to_vec();
        let mut seen = std::collections::HashSet::new();
        types.retain(|it| (self.types.is_empty() || self.types.contains(it)) && seen.insert(*it));
        let ending = match types.as_slice() {
            [] => return Vec::new(),
            [only] => (*only).to_owned(),
            several => format!("{{{}}}", several.join(",")),
        };
        let of_types = |path: &String| match path.strip_suffix(".*") {
            Some(name) => format!("{name}.{ending}"),
            None if path.ends_with('/') => format!("**/{path}**/*.{ending}"),
            None => path.clone(),
        };
        let mut globs: Vec<String> = self.paths.iter().map(of_types).collect();
        if globs.is_empty() {
            globs.push(format!("*.{ending}"));
        }
        globs.extend(self.left_out.iter().map(|path| format!("!{path}")));
        globs
    }
}

/// The glob for a token that names a file or a folder.
fn glob_of(token: &Token<'_>, is_folder: bool) -> Option<String> {
    let text = token.text.trim_start_matches("./").trim_start_matches('/');
    let is_named = text.contains(['/', '.']) || is_folder || token.kind == TokenKind::Code;
    if !is_named || text.is_empty() || text.contains([' ', '(', ',', '{', '~', ':']) {
        return None;
    }
    let folder = text.trim_end_matches("/*").trim_end_matches("/**").trim_end_matches('/');
    Some(match crate::path::file_name(folder) {
        name if !name.contains('.') || text.ends_with('/') => format!("{folder}/"),
        name if name.starts_with('.') && name == text => format!("*{name}"),
        _ => folder.to_owned(),
    })
}
