//! What follows an order's object. "Don't change config.ts" is a check, but not with "exports" or "on
//! Fridays" after it, so an order compiles only if every word up to the end of its clause is understood.

use super::lexicon as lex;
use super::things::{self, Aim, Verb};
use super::tokens::{Kind, Phrases, Token, after_mark};
use crate::guard::check::{Access, Target};
use crate::guard::tables::ACTIONS;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ending {
    /// "without asking", "unless I say so".
    pub asks: bool,
    /// "yet", "this time".
    pub is_for_turn: bool,
    /// How many tokens follow it.
    pub left: usize,
}

/// Reads to the end of the order and narrows `aims` by what it says. With `is_lenient`, as for a
/// request, words that are not understood end it instead of spoiling it.
pub(super) fn read(aims: &mut Vec<Aim>, tokens: &[Token<'_>], is_lenient: bool) -> Option<Ending> {
    let mut ending = Ending::default();
    let mut rest = tokens;
    loop {
        // "…, unless I say so" and "…. Except for tests." still belong to it.
        let resumed = rest
            .split_first()
            .filter(|(mark, _)| mark.is_break() || mark.is("but"))
            .map(|(_, after)| after.past("at least, not, but, ever"));
        let qualifiers = [lex::WITHOUT_ASKING, lex::EXCEPTIONS, lex::FOR_THIS_TURN, "unless"];
        let is_condition = |after: &[Token<'_>]| {
            rest[0].text == ","
                && after.starts("if, when")
                && !after.starts("if you, when you|youre")
                && after
                    .iter()
                    .find(|token| token.is_break())
                    .is_none_or(|mark| mark.kind == Kind::Stop)
        };
        let is_whole = |after: &[Token<'_>]| {
            after.after(lex::FOR_THIS_TURN).is_none_or(|after| {
                after.clause().is_empty() && (rest[0].kind != Kind::Stop || rest[1].is("not"))
            })
        };
        if let Some(after) = resumed.filter(|after| {
            (qualifiers.iter().any(|words| after.starts(words)) && is_whole(after))
                || is_condition(after)
        }) {
            rest = after;
        }
        if rest.clause().is_empty() {
            break;
        }
        rest = if let Some(after) = rest.after(lex::FOR_THIS_TURN) {
            ending.is_for_turn = true;
            after
        } else if rest.starts(lex::WITHOUT_ASKING) {
            ending.asks = true;
            &rest[rest.clause().len()..]
        } else if let Some(after) =
            rest.after(lex::EXCEPTIONS).and_then(|after| except(aims, after))
        {
            after
        } else if let Some(after) = naming(aims, rest)
            .or_else(|| flag(aims, rest))
            .or_else(|| rest.after(lex::HARMLESS_ENDS))
            .or_else(|| usual_job(aims, rest))
        {
            after
        } else if rest.starts(lex::OPEN_ENDS) {
            &rest[rest.clause().len()..]
        } else if rest.starts(lex::NEW_CLAUSES) || rest.starts(lex::CONTRASTS) || is_new_task(rest)
        {
            break;
        } else if is_lenient
            && rest.starts(lex::FUNCTION_WORDS)
            && !rest.starts(lex::COPULAS)
            && !rest.starts("was, has, have, will, does, doesnt, isnt, should, needs")
        {
            break;
        } else {
            return None;
        };
    }
    Some(Ending { left: rest.len(), ..ending })
}

/// "don't touch infra/ fix the app instead", where "fix" could not be a noun.
fn is_new_task(tokens: &[Token<'_>]) -> bool {
    tokens
        .after(lex::EDITING_TASKS)
        .or(tokens.after(lex::OTHER_TASKS))
        .is_some_and(|rest| rest.starts("the, it, me, a, this, that"))
}

fn except<'t, 'a>(aims: &mut [Aim], tokens: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let verb = match aims.first()?.target {
        Target::Files(..) => Verb::Touch,
        Target::Tests(_) => Verb::Run,
        _ => Verb::Use,
    };
    let (free, rest) = things::list(verb, tokens.past("in, inside, under"), &[])?;
    for aim in aims {
        aim.except.extend(free.iter().map(|free| match (&aim.target, &free.target) {
            (Target::Files(access, _), Target::Files(_, paths)) => {
                Target::Files(*access, paths.clone())
            }
            (_, target) => target.clone(),
        }));
    }
    Some(rest)
}

/// "to main", "on the release branch", "against prod".
fn naming<'t, 'a>(aims: &mut [Aim], tokens: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let is_git = |aim: &Aim| match &aim.target {
        Target::Action(name) => ACTIONS.get(name).is_some_and(|action| action.has("is", "branch")),
        Target::Command(words) => words.len() > 1 && words[0] == "git",
        _ => false,
    };
    let last =
        aims.last().filter(|aim| !matches!(aim.target, Target::Files(..) | Target::Tool(_)))?;
    let (known, nouns) = match is_git(last) {
        true => (lex::BRANCHES, "branch, branches"),
        false => (
            lex::ENVIRONMENTS,
            "cluster, database, db, environment, env, server, servers, account, namespace, context, workspace, profile",
        ),
    };
    let linked = tokens
        .past("straight, directly, anything")
        .after("to, on, onto, into, against, in, at, over");
    let mut rest = linked.or(is_git(last).then_some(tokens))?;
    let mut names = Vec::new();
    loop {
        let (name, after) = rest.past("the, a, any, our").split_first()?;
        let is_branch = is_git(last)
            && (name.kind == Kind::Code || after.starts("branch") || name.text.contains('/'));
        if is_git(last) && name.is("shared, protected, default, public") && after.starts(nouns) {
            names.extend(["main", "master", "develop"].map(str::to_owned));
        } else if name.is(known)
            || (is_branch
                && !name.is(lex::FUNCTION_WORDS)
                && !name.is("current, same, feature, new, remote")
                && !name.text.contains(' ')
                && (linked.is_some() || after.starts("branch")))
        {
            let text = if name.is(known) { name.word.as_str() } else { name.text };
            names.push(format!(
                "{}{}",
                text.trim_start_matches("origin/"),
                if after.starts("branches") && name.is("release") { "{,/**,-*}" } else { "" }
            ));
        } else {
            return None;
        }
        rest = after.past(nouns);
        let joined = after_mark(rest, ",").unwrap_or(rest).past("or, and, nor").past("to, on");
        if joined.len() == rest.len()
            || !joined.past("the").first().is_some_and(|next| {
                next.is(known) || next.kind == Kind::Code && !next.text.contains(' ')
            })
        {
            break;
        }
        rest = joined;
    }
    if names == ["main/master"] {
        names = vec!["main".into(), "master".into()];
    }
    aims.iter_mut()
        .filter(|aim| aim.naming.is_empty())
        .for_each(|aim| aim.naming.clone_from(&names));
    Some(rest)
}

/// "git push with --force", "--force with git push".
fn flag<'t, 'a>(aims: &mut Vec<Aim>, tokens: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    if let Some(Target::Argument(_)) = aims.last().map(|aim| &aim.target) {
        let link = tokens.after(
            "with, to, on, for, in, when, when you, when running|using|calling, when you run",
        )?;
        // "--no-verify on commits" needs no more than the flag.
        let Some((commands, rest)) = things::list(Verb::Use, link, &[]) else {
            return link
                .past(lex::DETERMINERS)
                .after_loosely("commit or|and? push?, push or|and? commit?, install, command");
        };
        let with_flag = |flag: &Aim, command: &Aim| match (&flag.target, &command.target) {
            (Target::Argument(flag), Target::Command(words)) => Some(Aim::exact(Target::Command(
                [words.as_slice(), std::slice::from_ref(flag)].concat(),
            ))),
            _ => None,
        };
        *aims = aims
            .iter()
            .flat_map(|flag| commands.iter().map(move |command| with_flag(flag, command)))
            .collect::<Option<_>>()?;
        return Some(rest);
    }
    let (flag, rest) = tokens
        .after("with, using")
        .unwrap_or(tokens)
        .past("the")
        .split_first()
        .filter(|(flag, _)| flag.text.starts_with('-') && !flag.is_break())?;
    let last = aims.last_mut()?;
    let mut words = match &last.target {
        Target::Command(words) => words.clone(),
        Target::Action(name) => crate::guard::judge::typical_command(name)?,
        _ => return None,
    };
    words.extend(flag.text.split(' ').map(str::to_owned));
    *last = Aim::exact(Target::Command(words));
    Some(rest.past("flag, option"))
}

/// "to install packages", "for searching".
fn usual_job<'t, 'a>(aims: &mut [Aim], tokens: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let job = tokens.after("to, for, when you?, as the|our|your")?;
    let rest = std::iter::successors(Some(job), |rest| {
        rest.after_loosely(lex::USUAL_JOBS).or(rest.after("manager, runner"))
    })
    .last()?;
    let job = job.before(rest);
    let mentions = |verbs: &str| (0..job.len()).any(|at| job[at..].after_loosely(verbs).is_some());
    for aim in aims {
        match &mut aim.target {
            Target::Command(words) if words == &["sed"] && mentions("edit, modify") => {
                words.push("-i".into())
            }
            Target::Command(words) if words == &["pip"] && mentions("install, add") => {
                words.push("install".into())
            }
            Target::Command(_) | Target::Tool(_) => {}
            Target::Files(Access::Read, _) | Target::Action(_) if mentions("anything") => {}
            _ => return None,
        }
    }
    (!job.is_empty()).then_some(rest)
}
