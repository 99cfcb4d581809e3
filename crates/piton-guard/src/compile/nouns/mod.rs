//! The object of an order: files, commands, tests, tools or servers.

pub(super) mod commands;
pub(super) mod files;
pub(super) mod pronouns;
mod services;
mod suites;

use super::lexicon as lex;
use super::phrases::Phrases;
use super::tokens::{Token, TokenKind};
use crate::check::{Access, Paths, Target};
use crate::tables::Action;

/// What a verb does to its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verb {
    /// Writes a file, runs a program or reaches a server, whichever the object is.
    Touch,
    /// Like `Touch`, and reads a file that looks secret.
    Approach,
    Files(Access),
    /// Reads and writes.
    Access,
    Run,
    Use,
    Reach,
}

impl Verb {
    /// Every meaning of the verb that `tokens` starts with, each with what follows it.
    pub(super) fn at<'t, 'a>(
        tokens: &'t [Token<'a>],
    ) -> impl Iterator<Item = (Self, &'t [Token<'a>])> {
        let verbs = [
            (lex::TOUCHING, Self::Touch),
            (lex::CHANGING, Self::Files(Access::Write)),
            (lex::REPLACING, Self::Files(Access::Replace)),
            (lex::DELETING, Self::Files(Access::Delete)),
            (lex::READING, Self::Files(Access::Read)),
            (lex::STAGING, Self::Files(Access::Stage)),
            ("access", Self::Access),
            (lex::RUNNING, Self::Run),
            (lex::USING, Self::Use),
            (lex::CREATING, Self::Files(Access::Create)),
            (lex::REACHING, Self::Reach),
        ];
        verbs
            .into_iter()
            .filter_map(move |(phrases, verb)| Some((verb, tokens.after_loosely(phrases)?)))
    }
}

/// A target with its qualifiers: a check that does not yet have a policy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Aim {
    pub target: Target,
    pub naming: Vec<String>,
    pub except: Vec<Target>,
    /// True if the words name an exact command or path.
    pub is_exact: bool,
    /// True if the target was worked out from a pronoun, or from words that were left out.
    pub is_inferred: bool,
}

impl Aim {
    pub(super) fn exact(target: Target) -> Self {
        Self { target, naming: Vec::new(), except: Vec::new(), is_exact: true, is_inferred: false }
    }

    pub(super) fn loose(target: Target) -> Self {
        Self { is_exact: false, ..Self::exact(target) }
    }

    pub(super) fn action(action: Action) -> Self {
        Self::loose(Target::Action(action))
    }

    /// Any write in the project.
    pub(super) fn everything() -> Self {
        Self::loose(Target::Files(Access::Write, Paths::All))
    }

    pub(super) fn inferred(self) -> Self {
        Self { is_inferred: true, ..self }
    }

    /// Narrows a ban on writing some files to doing so with an editor.
    pub(super) fn limit_to_hand_edits(&mut self) {
        if let Target::Files(access @ Access::Write, Paths::Pattern(_) | Paths::Kind(_)) =
            &mut self.target
        {
            *access = Access::EditByHand;
        }
    }

    pub(super) fn is_files(&self) -> bool {
        matches!(self.target, Target::Files(..))
    }

    pub(super) fn is_whole_project(&self) -> bool {
        matches!(self.target, Target::Files(_, Paths::All)) && self.except.is_empty()
    }

    /// True if the words name the target even without a verb, as "infra/" does and "billing" does
    /// not.
    pub(super) fn is_definite(&self) -> bool {
        match &self.target {
            Target::Files(_, Paths::Pattern(name)) => self.is_exact || name.ends_with('/'),
            Target::Files(_, Paths::All) => !self.except.is_empty(),
            Target::Command(_) => self.is_exact,
            Target::Files(_, Paths::Kind(_) | Paths::Globs(_))
            | Target::Argument(_)
            | Target::Action(_)
            | Target::Task(_)
            | Target::Tests(_)
            | Target::Tool(_)
            | Target::Mention(_)
            | Target::Finish => true,
        }
    }
}

/// Aims, and the tokens after the words that named them.
pub(super) type ParsedAims<'t, 'a> = (Vec<Aim>, &'t [Token<'a>]);

/// A list of objects. A pronoun takes its meaning from `earlier`.
pub(super) fn list<'t, 'a>(
    verb: Verb,
    tokens: &'t [Token<'a>],
    earlier: &[Token<'a>],
) -> Option<ParsedAims<'t, 'a>> {
    let tokens = past_announcement(tokens).past(lex::EITHER);
    let first = one(verb, tokens);
    // "that file" and "anything in there" are not all files.
    let referring = pronouns::at(tokens)
        .filter(|(_, rest)| first.as_ref().is_none_or(|(_, end)| rest.len() <= end.len()));
    let (mut aims, mut rest) = match referring {
        Some((pronoun, rest)) => {
            let named =
                first.filter(|(aims, _)| !aims[0].is_whole_project() && aims[0].is_definite());
            pronouns::antecedent(verb, pronoun, earlier).map(|aims| (aims, rest)).or(named)?
        }
        None => first?,
    };
    let mut sure = (aims.len(), rest);
    while let Some((more, after, is_sure)) = next_in_list(verb, aims.last()?, rest) {
        aims.extend(more);
        rest = after;
        if is_sure {
            sure = (aims.len(), rest);
        }
    }
    aims.truncate(sure.0);
    Some((aims, sure.1))
}

/// "don't edit these files: a, b"
fn past_announcement<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let announced = tokens.past(lex::DETERMINERS).after(lex::ANNOUNCING_LIST).unwrap_or(tokens);
    match announced.past(lex::ANNOUNCED_NOUNS) {
        rest @ [first, ..] if first.kind == TokenKind::Code && announced.len() < tokens.len() => {
            rest
        }
        rest => rest.after_mark(":").unwrap_or(tokens),
    }
}

/// The next entry, what follows it, and whether the list is sure to reach that far.
fn next_in_list<'t, 'a>(
    verb: Verb,
    last: &Aim,
    rest: &'t [Token<'a>],
) -> Option<(Vec<Aim>, &'t [Token<'a>], bool)> {
    let joined = rest.past_mark(",").after(lex::OBJECT_JOINERS);
    let next = joined.or(rest.after_mark(",")).filter(|next| !next.starts(lex::NEW_CLAUSES))?;
    // "don't touch infra/ or run terraform" goes on with a verb.
    if next.clause().len() > 1
        && Verb::at(next)
            .any(|(verb, object)| one(verb, object).is_some() || object.starts(lex::PRONOUNS))
        && !next[0].is(lex::PROGRAMS)
    {
        return None;
    }
    let (aims, after) = one(verb, next)
        .filter(|(aims, _)| aims[0].is_definite())
        .or_else(|| commands::sibling(last, next))
        .or_else(|| one(verb, next))?;
    let has_verb = after.starts(lex::COPULAS)
        || after.starts(lex::VERBS_AFTER_NOUN)
        || after.first().is_some_and(|word| {
            word.is_inflected() && !word.is(lex::NEW_CLAUSES) && !word.is(lex::NOT_INFLECTED)
        });
    let is_alternative = rest.past_mark(",").starts(lex::OR_NOR);
    if aims[0].is_whole_project()
        || (!is_alternative && (has_verb || (aims[0].is_files() && !aims[0].is_definite())))
    {
        return None;
    }
    // In "no npm, pnpm please" the comma ends the list.
    let is_sure = joined.is_some() || aims[0].is_files() || next[0].kind == TokenKind::Code;
    Some((aims, after, is_sure))
}

/// A single object of `verb`.
pub(super) fn one<'t, 'a>(verb: Verb, tokens: &'t [Token<'a>]) -> Option<ParsedAims<'t, 'a>> {
    let files = |accesses: &[Access]| {
        let (named, rest) = files::at(tokens, verb)?;
        let mut aims: Vec<Aim> = accesses.iter().map(|&access| named.aim(access)).collect();
        if verb == Verb::Approach && named.is_secret() {
            aims.push(named.aim(Access::Read));
        }
        Some((aims, rest))
    };
    let (server, tool) = (|| services::environment(tokens), || services::tool(tokens));
    match verb {
        Verb::Touch | Verb::Approach => server()
            .or_else(tool)
            .or_else(|| files(&[Access::Write]))
            .or_else(|| commands::at(tokens, false)),
        Verb::Access => server()
            .or_else(|| services::host(tokens))
            .or_else(|| files(&[Access::Write, Access::Read])),
        Verb::Files(access) => files(&[access]),
        Verb::Run => suites::at(tokens).or_else(tool).or_else(|| commands::at(tokens, true)),
        Verb::Use => tool().or_else(|| commands::at(tokens, false)),
        Verb::Reach => server().or_else(|| services::host(tokens)),
    }
}
