//! What follows an order's object.
//!
//! "Don't change config.ts" is a check, but not with "exports" or "on Fridays" after it. So an order
//! compiles only if the rest of its clause is known to leave it whole, or narrows it in a way that a
//! check can express.

use super::lexicon as lex;
use super::nouns::{self, Aim, Verb};
use super::phrases::Phrases;
use super::tokens::{Kind, Token};
use crate::guard::check::{Access, Paths, Target};
use crate::guard::judge;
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
/// request, a qualifier that is not understood ends it instead of spoiling it.
pub(super) fn read(
    aims: &mut Vec<Aim>,
    tokens: &[Token<'_>],
    earlier: &[Token<'_>],
    is_lenient: bool,
) -> Option<Ending> {
    let (mut ending, mut rest) = (Ending::default(), tokens);
    loop {
        rest = resumed(rest).unwrap_or(rest);
        // "no changes in lib/ since Friday" reports.
        if rest.after("since").is_some_and(|when| {
            when.clause().len() <= 3
                && !when.starts(lex::NEW_CLAUSES)
                && !when.clause().has(lex::FINITE_VERBS)
        }) {
            return None;
        }
        if rest.clause().is_empty() {
            break;
        }
        ending.is_for_turn |= rest.starts(lex::FOR_THIS_TURN);
        ending.asks |= rest.starts(lex::WITHOUT_ASKING);
        // "while the migration runs" is a phase for a file, but for a command it may be the whole point.
        let is_phase = rest.starts("while, whilst")
            && !aims.iter().any(|aim| matches!(aim.target, Target::Command(_)));
        let to_its_end =
            is_phase || rest.starts(lex::WITHOUT_ASKING) || rest.starts(lex::OPEN_ENDS);
        let next = (rest.after(lex::FOR_THIS_TURN))
            .or(to_its_end.then(|| rest.past_clause()))
            .or_else(|| exception(aims, rest))
            .or_else(|| naming(aims, rest, earlier))
            .or_else(|| program_of_flag(aims, rest))
            .or_else(|| flag(aims, rest))
            .or_else(|| means(aims, rest))
            .or_else(|| by_hand(aims, rest))
            .or_else(|| rest.after(lex::HARMLESS_ENDS))
            .or_else(|| whole_scope(rest))
            .or_else(|| purpose(aims, rest));
        match next {
            Some(after) => rest = after,
            None if starts_clause(rest) => break,
            None if is_lenient
                && rest.starts(lex::FUNCTION_WORDS)
                && !rest.starts(lex::FINITE_VERBS) =>
            {
                break;
            }
            None => return None,
        }
    }
    Some(Ending { left: rest.len(), ..ending })
}

/// "…, unless I say so" and "…. Except for tests." still belong to the order.
fn resumed<'t, 'a>(rest: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let (mark, following) =
        rest.split_first().filter(|(mark, _)| mark.is_break() || mark.is("but"))?;
    let after = following.past("at least, not, but, ever");
    let limits_time = after.after(lex::FOR_THIS_TURN).is_some_and(|end| {
        end.clause().is_empty() && (mark.kind != Kind::Stop || following.starts("not"))
    });
    // A condition with a main clause of its own is a reason: ", if it fails the code is wrong".
    let is_condition = mark.text == ","
        && after.starts("if, when")
        && !after.starts("if|when you|youre")
        && after
            .split(|token| token.kind == Kind::Stop)
            .next()
            .is_some_and(|words| words.len() <= 5);
    let qualifies =
        [lex::WITHOUT_ASKING, lex::EXCEPTIONS, "unless"].iter().any(|words| after.starts(words));
    (qualifies || limits_time || is_condition).then_some(after)
}

/// In writing that has no commas: "don't touch infra/ fix the app instead".
fn starts_clause(rest: &[Token<'_>]) -> bool {
    let task = rest.after(lex::EDITING_TASKS).or(rest.after(lex::OTHER_TASKS));
    // "no files were added" is no "we're".
    let is_past = rest.after("were").is_some_and(|verb| {
        verb.first().is_none_or(|verb| !verb.is_gerund() && !verb.is("in, on, not, a, still"))
    });
    (rest.starts(lex::NEW_CLAUSES) && !is_past)
        || rest.starts(lex::CONTRASTS)
        || task.is_some_and(|object| object.starts("the, it, me, a, this, that"))
}

/// "in this repo", "for legal reasons", "at any point": phrases that take in all of the work.
pub(super) fn whole_scope<'t, 'a>(rest: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let phrase = rest
        .after("in, for, on, at, to, during, throughout, from, within, under, as part of")?
        .clause();
    let head = phrase
        .iter()
        .take(4)
        .position(|word| word.is(lex::WHOLE_SCOPES) || word.is("reasons, reason, sake"));
    let is_whole = |head: &usize| {
        let modifiers = phrase[..*head]
            .past("this, the, our, my, your, a, any, all, whole, entire, rest of, current, local");
        modifiers.is_empty() || phrase[*head].is("reasons, reason, sake") || phrase.starts("this")
    };
    let length = head.filter(is_whole).map(|head| head + 1).or(phrase
        .after("it, this, that, you, me")
        .filter(|end| end.past(lex::HARMLESS_ENDS).is_empty())
        .map(|_| 1))?;
    Some(&rest[rest.len() - rest.past_clause().len() - phrase.len() + length..])
}

/// "by hand" and "directly" leave the proper tools free to do it.
fn by_hand<'t, 'a>(aims: &mut [Aim], rest: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let after = rest.after("by hand, manually, directly")?;
    for aim in aims {
        match &mut aim.target {
            Target::Files(access @ Access::Write, Paths::Pattern(_) | Paths::Kind(_)) => {
                *access = Access::EditByHand
            }
            Target::Command(words) if words.len() == 1 && rest.starts("directly") => {
                aim.except.push(Target::Action("running it through the project's tools".into()))
            }
            _ => {}
        }
    }
    Some(after)
}

/// "except src/api"
fn exception<'t, 'a>(aims: &mut [Aim], rest: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let verb = match aims.first()?.target {
        Target::Files(..) => Verb::Touch,
        Target::Tests(_) => Verb::Run,
        _ => Verb::Use,
    };
    let (free, after) = nouns::list(
        verb,
        rest.after(lex::EXCEPTIONS)?.past_mark(":").past("in, inside, under"),
        &[],
    )?;
    for aim in aims {
        aim.except.extend(free.iter().map(|free| match (&aim.target, &free.target) {
            (Target::Files(access, _), Target::Files(_, paths)) => {
                Target::Files(*access, paths.clone())
            }
            (_, target) => target.clone(),
        }));
    }
    Some(after)
}

/// "to main", "on the release branch", "against prod".
fn naming<'t, 'a>(
    aims: &mut [Aim],
    rest: &'t [Token<'a>],
    earlier: &[Token<'_>],
) -> Option<&'t [Token<'a>]> {
    let is_git = match &aims.last()?.target {
        Target::Action(name) => ACTIONS.get(name).is_some_and(|action| action.has("is", "branch")),
        Target::Command(words) => words.len() > 1 && words[0] == "git",
        Target::Files(..) | Target::Tool(_) => return None,
        _ => false,
    };
    let linked = rest
        .past("straight, directly, anything")
        .after("to, on, onto, into, against, in, at, over, for");
    let name_at = |tokens: &'t [Token<'a>]| {
        if is_git { branch(tokens, linked.is_some(), earlier) } else { environment(tokens) }
    };
    let (mut names, mut after) = name_at(linked.or(is_git.then_some(rest))?)?;
    while let Some((more, end)) = after
        .past_mark(",")
        .after("or, and, nor")
        .or(after.after_mark(","))
        .and_then(|next| name_at(next.past("to, on")))
    {
        names.extend(more);
        after = end;
    }
    aims.iter_mut()
        .filter(|aim| aim.naming.is_empty())
        .for_each(|aim| aim.naming.clone_from(&names));
    Some(after)
}

fn environment<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(Vec<String>, &'t [Token<'a>])> {
    let (name, rest) = tokens.past(lex::DETERMINERS).split_first()?;
    Token::word(name.text)
        .is(lex::ENVIRONMENTS)
        .then(|| (vec![name.text.to_lowercase()], rest.past(lex::ENVIRONMENT_NOUNS)))
}

fn branch<'t, 'a>(
    tokens: &'t [Token<'a>],
    is_linked: bool,
    earlier: &[Token<'_>],
) -> Option<(Vec<String>, &'t [Token<'a>])> {
    // "main is protected, never push to it"
    if let Some(rest) = tokens.after("it, that branch").filter(|_| is_linked) {
        let (names, _) =
            (0..earlier.len()).rev().find_map(|at| branch(&earlier[at..], false, &[]))?;
        return Some((names, rest));
    }
    let (name, rest) = tokens.past(lex::DETERMINERS).split_first()?;
    let noun = rest.after("branch, branches");
    let is_written = is_linked
        && !name.text.contains([' ', '.'])
        && (name.kind == Kind::Code || name.text.trim_end_matches('/').contains('/'));
    let is_named = rest.starts("branch")
        && !name.is(lex::FUNCTION_WORDS)
        && !name.is("current, same, feature, new, remote, wrong");
    let names = if name.is("shared, protected, default, public") && noun.is_some() {
        ["main", "master", "develop"].map(str::to_owned).into()
    } else if name.is("release") && rest.starts("branches") {
        vec!["release{,/**,-*}".to_owned()]
    } else if name.is(lex::BRANCHES) {
        vec![name.word.clone()]
    } else {
        (is_written || is_named)
            .then(|| vec![name.text.trim_start_matches("origin/").to_owned()])?
    };
    Some((names, noun.unwrap_or(rest)))
}

/// "--force with git push"
fn program_of_flag<'t, 'a>(aims: &mut Vec<Aim>, rest: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let flag_of = |aim: &Aim| {
        if let Target::Argument(flag) = &aim.target { Some(flag.clone()) } else { None }
    };
    let flags: Vec<String> = aims.iter().map(flag_of).collect::<Option<_>>()?;
    let program = rest.after("with, to, on, for, in, when you? run|running|using|calling?")?;
    let Some((commands, after)) = nouns::list(Verb::Use, program, &[]) else {
        // "--no-verify on commits" needs no more than the flag.
        return program
            .past(lex::DETERMINERS)
            .after_loosely("commit or|and? push?, push or|and? commit?, install, command");
    };
    let with = |command: &Aim, flag: &String| match &command.target {
        Target::Command(words) => Some(Aim::exact(Target::Command(
            [words.as_slice(), std::slice::from_ref(flag)].concat(),
        ))),
        _ => None,
    };
    *aims = flags
        .iter()
        .flat_map(|flag| commands.iter().map(move |command| with(command, flag)))
        .collect::<Option<_>>()?;
    Some(after)
}

/// "git push with --force", "kubectl against --context prod".
fn flag<'t, 'a>(aims: &mut [Aim], rest: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let (flag, mut after) = rest
        .past("with, using, against, at, the")
        .split_first()
        .filter(|(flag, _)| flag.is_flag())?;
    let last = aims.last_mut()?;
    let mut words = match &last.target {
        Target::Command(words) => words.clone(),
        Target::Action(name) => judge::typical_command(name)?,
        _ => return None,
    };
    words.extend(flag.text.split(' ').map(str::to_owned));
    if let Some(end) = after.after(lex::ENVIRONMENTS) {
        words.push(after[0].word.clone());
        after = end;
    }
    *last = Aim::exact(Target::Command(words));
    Some(after.past("flag, option"))
}

/// "delete branches with git branch -D" is about that command.
fn means<'t, 'a>(aims: &mut Vec<Aim>, rest: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let is_general =
        aims.iter().all(|aim| matches!(aim.target, Target::Action(_)) || aim.is_whole_project());
    let (mut commands, after) = nouns::list(
        Verb::Use,
        rest.after("with, using, via, through").filter(|_| is_general)?,
        &[],
    )?;
    let narrowing = if aims[0].is_files() {
        "edit"
    } else if aims[0].target == Target::Action("adding a dependency".into()) {
        "install"
    } else {
        ""
    };
    commands.iter_mut().for_each(|command| narrow(command, narrowing));
    *aims = commands;
    Some(after)
}

/// "to install packages", "for searching": what a tool is for anyway.
fn purpose<'t, 'a>(aims: &mut [Aim], rest: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let job = rest.after("to, for, when you?, as the|our|your")?.clause();
    let is_usual = !job.is_empty()
        && job
            .iter()
            .all(|word| std::slice::from_ref(word).after_loosely(lex::USUAL_JOBS).is_some());
    // Nobody bans all of git, but "don't use sleep to wait for the server" is about `sleep`.
    let is_narrow = |words: &[String]| {
        words.len() > 1
            || !Token::word(&words[0])
                .is("git, docker, python, node, bash, grep, cat, make, cargo, go")
    };
    let is_verb = rest.starts("to")
        && job.first().is_some_and(|verb| {
            !verb.is(lex::FUNCTION_WORDS) && verb.word.chars().all(char::is_alphabetic)
        });
    let fits = |aim: &Aim| match &aim.target {
        Target::Command(words) => is_usual || (is_verb && is_narrow(words)),
        Target::Tool(_) | Target::Argument(_) => is_usual || is_verb,
        Target::Files(..) => job.starts("edits, editing, changes, writes, writing"),
        Target::Action(name) => is_verb && name == "adding a dependency",
        _ => false,
    };
    if !aims.iter().all(fits) {
        return None;
    }
    for verb in ["edit", "install"].into_iter().filter(|verb| job.after_loosely(verb).is_some()) {
        aims.iter_mut().for_each(|aim| narrow(aim, verb));
    }
    Some(rest.past_clause())
}

/// `sed` edits only with `-i`, and `pip` also lists.
fn narrow(aim: &mut Aim, job: &str) {
    match (&mut aim.target, job) {
        (Target::Command(words), "edit") if words == &["sed"] || words == &["perl"] => {
            words.push("-i".into())
        }
        (Target::Command(words), "install") if words == &["pip"] => words.push("install".into()),
        _ => {}
    }
}
