//! What "it", "them" and "that folder" stand for.

use super::{Aim, Verb, files, list};
use crate::check::{Access, Target};
use crate::compile::lexicon as lex;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::Token;

const MAX_CLAUSES_BACK: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::compile) enum Pronoun {
    /// "it", which may be any noun at all.
    Open,
    /// "that file" or "there", which can only be what the verb takes.
    Typed,
}

pub(in crate::compile) fn at<'t, 'a>(
    tokens: &'t [Token<'a>],
) -> Option<(Pronoun, &'t [Token<'a>])> {
    let within = tokens.past(lex::ANY_OF).past(lex::CONTAINERS).past(lex::BEFORE_PRONOUN);
    if let Some(rest) = within.after(lex::THAT_THING).or(within.after("there")) {
        return Some((Pronoun::Typed, rest));
    }
    let is_container = tokens.before(within).has(lex::CONTAINERS);
    let rest = within.after(lex::PRONOUNS)?;
    if !is_container && tokens.starts(lex::IN_OR_TO) {
        return None;
    }
    Some((if is_container { Pronoun::Typed } else { Pronoun::Open }, rest))
}

/// What the clauses in `earlier` were last about, as an object of `verb`.
pub(in crate::compile) fn antecedent(
    verb: Verb,
    pronoun: Pronoun,
    earlier: &[Token<'_>],
) -> Option<Vec<Aim>> {
    Some(last_named(verb, pronoun, earlier)?.into_iter().map(Aim::inferred).collect())
}

fn last_named(verb: Verb, pronoun: Pronoun, earlier: &[Token<'_>]) -> Option<Vec<Aim>> {
    let mut starts = (0..earlier.len())
        .rev()
        .filter(|&at| at == 0 || earlier[at - 1].ends_clause())
        .take(MAX_CLAUSES_BACK);
    let subject_at = |start: usize| {
        named(verb, earlier[start..].past(lex::PREFIXES).past(lex::BEFORE_ANTECEDENT))
    };
    while let Some(start) = starts.next() {
        let clause = earlier[start..].past(lex::PREFIXES).clause();
        // Of "the mobile app reads a.json", the file is the surer thing.
        let has_path = clause.iter().any(|word| files::path_in(word).is_some());
        if let Some((aims, left)) = subject_at(start)
            .filter(|(aims, _)| aims[0].is_exact || !aims[0].is_files() || !has_path)
        {
            // In "a/ and b/ are generated", the clause before begins the same list.
            let longer =
                starts.map_while(|start| subject_at(start).filter(|(_, end)| *end == left));
            return Some(longer.last().map_or(aims, |(aims, _)| aims));
        }
        if let Some(aims) = mentioned(verb, pronoun, clause) {
            return Some(aims);
        }
        let is_about_another = clause.starts(lex::DETERMINERS)
            && clause.has(lex::IS_OR_ARE)
            && !clause.has(lex::REFERRING_BACK);
        let could_be_it = verb != Verb::Run || clause.has(lex::RUNNABLE_NOUNS);
        if is_about_another && could_be_it && pronoun == Pronoun::Open {
            return None;
        }
    }
    None
}

/// What `tokens` starts by naming, and how many tokens follow that.
fn named(verb: Verb, tokens: &[Token<'_>]) -> Option<(Vec<Aim>, usize)> {
    let subject = tokens.split(|token| token.is(lex::FINITE_VERBS)).next()?;
    // A command ends at its verb, where it would otherwise be taken for English.
    let found = list(verb, subject, &[]).or_else(|| {
        if !is_finite_verb(subject.get(1)?) {
            return None;
        }
        let (aims, _) = list(verb, &subject[..1], &[])?;
        Some((aims, &subject[1..]))
    });
    let is_script = |aim: &Aim| {
        verb == Verb::Run
            && aim.target.words().first().is_some_and(|name| {
                [".py", ".js", ".ts", ".rb"].iter().any(|end| name.ends_with(end))
            })
    };
    let (mut aims, rest) =
        found.filter(|(aims, _)| aims.iter().all(|aim| aim.is_definite() || is_script(aim)))?;
    // "cargo clean takes ages" has no word to end the command but its verb.
    let words_read = subject.before(rest);
    let plain_words = words_read.iter().skip(1).rev().take_while(|token| !token.word.is_empty());
    let verb_on = plain_words
        .enumerate()
        .filter(|(_, token)| is_finite_verb(token))
        .last()
        .map_or(0, |(index, _)| index + 1);
    if let Some(Aim { target: Target::Command(words), .. }) = aims.last_mut() {
        words.truncate(words.len().saturating_sub(verb_on).max(1));
    }
    Some((aims, tokens.len() - words_read.len()))
}

fn is_finite_verb(token: &Token<'_>) -> bool {
    let is_inflected =
        token.is_inflected() && token.word.len() > 3 && token.word.chars().all(char::is_alphabetic);
    (is_inflected && !token.is(lex::INFLECTED_SUBCOMMANDS)) || token.is(lex::STARTS_OF_PREDICATE)
}

/// The one thing that a clause names after its start.
fn mentioned(verb: Verb, pronoun: Pronoun, clause: &[Token<'_>]) -> Option<Vec<Aim>> {
    // In "I keep [FORGOTTEN] in .env", the file is the thing.
    let has_path = clause.iter().any(|word| !word.is_erased() && files::path_in(word).is_some());
    let at = |index: usize| {
        if has_path && clause[index].is_erased() { None } else { named(verb, &clause[index..]) }
    };
    let is_exact = |(aims, _): &(Vec<Aim>, usize)| aims[0].is_exact;
    let first = |only_exact: bool| {
        (1..clause.len()).find_map(|index| {
            Some((index, at(index).filter(|found| !only_exact || is_exact(found))?))
        })
    };
    // In "that's the public surface", `public` is no folder.
    let ends_clause =
        |(_, (aims, left)): &(usize, (Vec<Aim>, usize))| *left == 0 || !aims[0].is_files();
    let (index, (aims, left)) = first(true).or_else(|| first(false).filter(ends_clause))?;
    let before = &clause[..index];

    // "there's a flag in a.ts, don't change it" is about the flag.
    let is_one_file = aims[0].target.is_one_file();
    let lives_there = before.has(lex::LIVES_THERE) && !clause.starts(lex::THERE_IS);
    let is_part = pronoun == Pronoun::Open
        && is_one_file
        && before.last()?.is(lex::PART_OF_FILE_LINKS)
        && !lives_there
        && verb != Verb::Files(Access::Read);
    // Nobody says "fix a.ts" and then that it must not change.
    let is_to_be_edited = clause.starts(lex::EDITING_TASKS)
        && matches!(verb, Verb::Touch | Verb::Approach | Verb::Files(Access::Write))
        && !before.has(lex::FILE_IS_ONLY_A_MODEL);
    let has_rival =
        (clause.len() - left..clause.len()).any(|index| at(index).as_ref().is_some_and(is_exact));
    if is_part || is_to_be_edited || has_rival { None } else { Some(aims) }
}
