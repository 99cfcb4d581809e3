//! Applies what a statement chooses and permits to what the same statement forbids.

use super::frames::Choice;
use super::lexicon as lex;
use super::phrases::Phrases;
use super::tokens::{Token, TokenKind};
use super::{CompiledStatement, Lifespan, Order, ending};
use crate::check::{Access, Check, Paths, Policy, Target};
use crate::invocation::Invocation;
use crate::tables::Action;
use crate::{erased, judge};

pub(super) fn reconcile(
    compiled: &mut CompiledStatement,
    choices: &[Choice],
    tokens: &[Token<'_>],
) {
    for choice in choices.iter().filter(|choice| choice.is_exclusive) {
        compiled.orders.extend(rivals(choice, tokens));
    }
    except_branch(compiled, tokens);
    let is_lasting_permit =
        |order: &&Order| !order.check.stops() && order.span == Lifespan::Lasting;
    let permits: Vec<Check> =
        compiled.orders.iter().filter(is_lasting_permit).map(|order| order.check.clone()).collect();
    // "never edit a migration, add a new one"
    let allows_new = tokens.has(lex::NEW_FILES) && !tokens.has(lex::NO_NEW_FILES);
    let is_for_part = names_part_afterwards(tokens);
    let is_for_good = tokens.has(lex::FOR_GOOD);

    for Order { check, span, .. } in compiled.orders.iter_mut().filter(|order| order.check.stops())
    {
        // "only change a.ts" is a part of the task at hand.
        let is_around_files =
            !check.except.is_empty() && check.except.iter().all(Target::is_one_file);
        if check.target == Target::Files(Access::Write, Paths::All)
            && is_around_files
            && *span != Lifespan::UntilReleased
            && !is_for_good
        {
            *span = Lifespan::Turn;
        }
        check.is_guess |= is_for_part && matches!(check.target, Target::Command(_));
        let is_narrower = |permit: &&Check| {
            let is_part = judge::is_about(permit, check)
                && !judge::covers(permit, check)
                && permit.naming.is_empty();
            is_part || may_be_erased_exception(permit, check, choices)
        };
        let narrower: Vec<Target> =
            permits.iter().filter(is_narrower).map(|permit| permit.target.clone()).collect();
        check.except.extend(narrower);
        check.except.extend(undoings(&check.target, tokens));
        match &mut check.target {
            Target::Files(access @ Access::Write, _) if allows_new && check.except.is_empty() => {
                *access = Access::Alter
            }
            Target::Files(..) => {}
            Target::Command(_)
            | Target::Argument(_)
            | Target::Action(_)
            | Target::Task(_)
            | Target::Tests(_)
            | Target::Tool(_)
            | Target::Mention(_)
            | Target::Finish => offer_instead(check, choices),
        }
    }
    if tokens.has(lex::UNSAVED_WORK) {
        let restores = Vec::from_iter(compiled.orders.iter().flat_map(restores));
        compiled.orders.extend(restores);
    }
    // "never bare `git push`" is about some of its uses, and nothing here says which.
    if tokens.has("bare") {
        compiled.orders.retain(|order| {
            !matches!(order.check.target, Target::Command(_))
                || !order.check.stops()
                || !order.check.except.is_empty()
        });
    }
    let is_lasting = |target: &&Target| permits.iter().any(|permit| permit.target == **target);
    let lasting = choices.iter().map(|choice| &choice.aim.target).filter(is_lasting);
    compiled.chosen = lasting.flat_map(Target::words).next().cloned();
}

/// "Pushing is fine, just not to main" forbids pushing to that branch, and permits nothing.
fn except_branch(compiled: &mut CompiledStatement, tokens: &[Token<'_>]) {
    let found = (0..tokens.len()).find_map(|at| {
        let rest = tokens[at..].after(lex::IS_FINE)?.past_mark(",;-").after(lex::BUT_NOT_ON)?;
        let branch = rest.first().filter(|it| it.is(lex::BRANCHES) && rest.clause().len() == 1)?;
        let verbs = [("pushing", Action::Push), ("committing", Action::Commit)];
        let (_, action) = verbs.into_iter().find(|(verb, _)| tokens[..at].has(verb))?;
        Some((Target::Action(action), branch.word.clone()))
    });
    let Some((target, branch)) = found else { return };
    compiled.orders.retain(|order| order.check.target != target);
    let check = Check { naming: vec![branch], ..Check::new(Policy::Deny, target) };
    compiled.orders.push(Order {
        check,
        span: Lifespan::Lasting,
        is_exact: false,
        frame: "contrast",
    });
}

/// "don't touch src/, but [FORGOTTEN] is fine": the erased name may have been inside the folder.
fn may_be_erased_exception(permit: &Check, ban: &Check, choices: &[Choice]) -> bool {
    let name = permit.target.pattern().or(permit.target.words().first().map(String::as_str));
    name.is_some_and(erased::starts_with_marker)
        && matches!(ban.target, Target::Files(..))
        && !ban.target.is_one_file()
        && !choices.iter().any(|choice| choice.aim.target == permit.target)
}

/// The forms of a banned command that undo it, or only look.
fn undoings(banned: &Target, tokens: &[Token<'_>]) -> Vec<Target> {
    let [program, subcommand] = banned.words() else { return Vec::new() };
    let forms: &[&str] = match (program.as_str(), subcommand.as_str()) {
        ("git", "stash") if !tokens.has(lex::POPPING) => &["pop", "apply", "list", "show"],
        ("git", "merge" | "rebase" | "cherry-pick" | "revert" | "am") => &["--abort"],
        _ => &[],
    };
    let command = |form: &&str| Target::Command([banned.words(), &[(*form).to_owned()]].concat());
    forms.iter().map(command).collect()
}

/// Restoring a protected file usually undoes an edit, but not if it holds the user's own changes.
fn restores(ban: &Order) -> Vec<Order> {
    let Target::Files(Access::Write, Paths::Pattern(file)) = &ban.check.target else {
        return Vec::new();
    };
    let on_file = |subcommand: &str| {
        let file = if ban.check.target.is_one_file() { file.clone() } else { format!("{file}*") };
        let target = Target::Command(vec!["git".to_owned(), subcommand.to_owned(), file]);
        let check = Check { is_guess: true, ..Check::new(ban.check.policy, target) };
        Order { check, is_exact: false, ..*ban }
    };
    if ban.check.stops() { ["restore", "checkout"].map(on_file).into() } else { Vec::new() }
}

/// Choosing one package manager rules out the others.
fn rivals(choice: &Choice, tokens: &[Token<'_>]) -> Vec<Order> {
    let is_chosen =
        |family: &&str| family.split(", ").any(|name| choice.aim.target.words() == [name]);
    let Some(family) =
        [lex::JS_PACKAGE_MANAGERS, lex::PYTHON_PACKAGE_MANAGERS].into_iter().find(is_chosen)
    else {
        return Vec::new();
    };
    let is_mentioned = |name: &str| {
        tokens.iter().any(|token| {
            token.text.split(' ').next().is_some_and(|word| word.eq_ignore_ascii_case(name))
        })
    };
    let ban = |name: &str| {
        // These have other uses than managing a project's packages.
        let subcommand = match name {
            "pip" | "conda" | "mamba" | "bun" => Some("install"),
            "uv" => Some("add"),
            _ => None,
        };
        let words = [name].into_iter().chain(subcommand).map(str::to_owned).collect();
        Order {
            check: Check::new(Policy::Deny, Target::Command(words)),
            span: Lifespan::Lasting,
            is_exact: false,
            frame: choice.frame,
        }
    };
    // conda and mamba work beside pip.
    if is_mentioned("conda") || is_mentioned("mamba") {
        return Vec::new();
    }
    family.split(", ").filter(|name| !is_mentioned(name)).map(ban).collect()
}

/// Names the chosen command in a ban, and lets it run the banned one, as `uv run` runs `python`.
fn offer_instead(ban: &mut Check, choices: &[Choice]) {
    let Some(Choice { aim, .. }) = choices.iter().find(|choice| choice.aim.target != ban.target)
    else {
        return;
    };
    let mut free = aim.target.clone();
    if let Target::Command(words) = &mut free {
        ban.instead = Some(words.join(" "));
        words.truncate(words.len() - Invocation::parse(words).wrapped.len().min(words.len() - 1));
        if let Some(at) = words.iter().position(|word| erased::has_marker(word)) {
            words.truncate(at);
        }
        if words.is_empty() {
            return;
        }
    }
    // "use git, but never git push"
    let is_wider = judge::is_about(
        &Check::new(Policy::Permit, ban.target.clone()),
        &Check::new(Policy::Deny, free.clone()),
    );
    if !is_wider && !ban.except.contains(&free) {
        ban.except.push(free);
    }
}

/// "use pnpm, not npm, for the web app": no call shows whether it is for that part.
fn names_part_afterwards(tokens: &[Token<'_>]) -> bool {
    (0..tokens.len()).filter_map(|at| tokens[at..].after_mark(",")).any(|rest| {
        let ends_sentence = rest.past_clause().first().is_none_or(|it| it.kind == TokenKind::Stop);
        rest.starts(lex::FOR_ONE_PART) && ends_sentence && ending::whole_scope(rest).is_none()
    })
}
