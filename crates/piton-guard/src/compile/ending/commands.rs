//! Endings that say more about a command: its program, a flag, or what it is used for.

use crate::check::Target;
use crate::compile::lexicon as lex;
use crate::compile::nouns::{self, Aim, Verb};
use crate::compile::phrases::Phrases;
use crate::compile::tokens::Token;
use crate::judge;
use crate::tables::Action;

/// "--force with git push"
pub(super) fn program_of_flag<'t, 'a>(
    aims: &mut Vec<Aim>,
    rest: &'t [Token<'a>],
) -> Option<&'t [Token<'a>]> {
    let flag_of = |aim: &Aim| {
        if let Target::Argument(flag) = &aim.target { Some(flag.clone()) } else { None }
    };
    let flags: Vec<String> = aims.iter().map(flag_of).collect::<Option<_>>()?;
    let program = rest.after(lex::FLAG_TO_PROGRAM_LINKS)?;
    let Some((commands, after)) = nouns::list(Verb::Use, program, &[]) else {
        // "--no-verify on commits" needs no more than the flag.
        return program.past(lex::DETERMINERS).after_loosely(lex::FLAGGED_OCCASIONS);
    };
    let with = |command: &Aim, flag: &String| {
        let Target::Command(words) = &command.target else { return None };
        Some(Aim::exact(Target::Command([words.as_slice(), std::slice::from_ref(flag)].concat())))
    };
    *aims = flags
        .iter()
        .flat_map(|flag| commands.iter().map(move |command| with(command, flag)))
        .collect::<Option<_>>()?;
    Some(after)
}

/// "git push with --force", "kubectl against --context prod".
pub(super) fn flag<'t, 'a>(aims: &mut [Aim], rest: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let (flag, mut after) =
        rest.past(lex::PROGRAM_TO_FLAG_LINKS).split_first().filter(|(flag, _)| flag.is_flag())?;
    let last = aims.last_mut()?;
    let mut words = match &last.target {
        Target::Command(words) => words.clone(),
        Target::Action(action) => judge::typical_command(*action)?,
        Target::Files(..)
        | Target::Argument(_)
        | Target::Task(_)
        | Target::Tests(_)
        | Target::Tool(_)
        | Target::Mention(_)
        | Target::Finish => return None,
    };
    words.extend(flag.text.split(' ').map(str::to_owned));
    if let Some(end) = after.after(lex::ENVIRONMENTS) {
        words.push(after[0].word.clone());
        after = end;
    }
    *last = Aim::exact(Target::Command(words));
    Some(after.past(lex::FLAG_NOUNS))
}

/// "delete branches with git branch -D" is about that command.
pub(super) fn means<'t, 'a>(aims: &mut Vec<Aim>, rest: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let is_general =
        aims.iter().all(|aim| matches!(aim.target, Target::Action(_)) || aim.is_whole_project());
    if !is_general {
        return None;
    }
    let (mut commands, after) = nouns::list(Verb::Use, rest.after(lex::BY_MEANS_OF)?, &[])?;
    if aims[0].is_files() {
        narrow_to_editing(&mut commands);
    } else if aims[0].target == Target::Action(Action::AddDependency) {
        narrow_to_installing(&mut commands);
    }
    *aims = commands;
    Some(after)
}

/// "to install packages", "for searching": what a tool is for anyway.
pub(super) fn purpose<'t, 'a>(aims: &mut [Aim], rest: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let job = rest.after(lex::PURPOSE_LINKS)?.clause();
    let is_usual = !job.is_empty()
        && job
            .iter()
            .all(|word| std::slice::from_ref(word).after_loosely(lex::USUAL_JOBS).is_some());
    // Nobody bans all of git, but "don't use sleep to wait for the server" is about `sleep`.
    let is_narrow =
        |words: &[String]| words.len() > 1 || !Token::word(&words[0]).is(lex::GENERAL_PROGRAMS);
    let is_verb = rest.starts("to")
        && job.first().is_some_and(|verb| {
            !verb.is(lex::FUNCTION_WORDS) && verb.word.chars().all(char::is_alphabetic)
        });
    let fits = |aim: &Aim| match &aim.target {
        Target::Command(words) => is_usual || (is_verb && is_narrow(words)),
        Target::Tool(_) | Target::Mention(_) | Target::Finish | Target::Argument(_) => {
            is_usual || is_verb
        }
        Target::Files(..) => job.starts(lex::EDITING_NOUNS),
        Target::Action(action) => is_verb && *action == Action::AddDependency,
        Target::Task(_) | Target::Tests(_) => false,
    };
    if !aims.iter().all(fits) {
        return None;
    }
    if !is_usual {
        allow_other_purposes(aims, job);
    }
    if job.after_loosely("edit").is_some() {
        narrow_to_editing(aims);
    }
    if job.after_loosely("install").is_some() {
        narrow_to_installing(aims);
    }
    Some(rest.past_clause())
}

/// A bare subcommand such as `git checkout` has several uses, and a call may be for another one.
fn allow_other_purposes(aims: &mut [Aim], job: &[Token<'_>]) {
    for aim in aims {
        let [program, subcommand] = aim.target.words() else { continue };
        if !Token::word(program).is(lex::GENERAL_PROGRAMS) || subcommand.starts_with('-') {
            continue;
        }
        aim.is_inferred = true;
        if aim.target.words() == ["git", "checkout"] && !job.has(lex::ABOUT_BRANCHES) {
            aim.except.extend([Action::SwitchBranch, Action::CreateBranch].map(Target::Action));
        }
    }
}

/// `sed` and `perl` edit files only with `-i`.
fn narrow_to_editing(aims: &mut [Aim]) {
    for aim in aims {
        if let Target::Command(words) = &mut aim.target
            && (words == &["sed"] || words == &["perl"])
        {
            words.push("-i".into());
        }
    }
}

/// `pip` does more than install.
fn narrow_to_installing(aims: &mut [Aim]) {
    for aim in aims {
        if let Target::Command(words) = &mut aim.target
            && words == &["pip"]
        {
            words.push("install".into());
        }
    }
}
