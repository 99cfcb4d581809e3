//! Compares two checks, to tell whether a permission is about a rule.
//!
//! "You can push" is not about "never force push", though "force push it" is about "never push".
//! A request permits an action, never a banned way of doing it: "add zod" is not about "no npm".

use fast_glob::glob_match;

use super::commands::CommandMatcher;
use super::naming::has_segment;
use super::{actions, files};
use crate::check::{Access, Check, Policy, Suite, Target};
use crate::invocation::Invocation;
use crate::is_program;
use crate::tables::Action;

/// True if `said` names what `rule` forbids, or a case of it.
pub fn is_about(said: &Check, rule: &Check) -> bool {
    let is_named = rule.naming.is_empty()
        || rule.naming.iter().any(|name| {
            let in_command = said.target.words().iter().any(|word| has_segment(word, name));
            in_command || said.naming.iter().any(|said| has_segment(said, name))
        });
    is_named
        && (said.stops() || !said.is_guess || yields_to_guess(rule, said))
        && names_conditions(said, rule)
        && match (&said.target, &rule.target) {
            (Target::Files(..), Target::Files(access, _)) if said.unasked.contains(access) => false,
            // "`print` is fine in scripts/" is about that text, in whichever files it is banned.
            (Target::Files(..), Target::Files(..)) if !rule.when.text.is_empty() => true,
            (file @ Target::Files(said, narrow), Target::Files(access, wide)) => {
                // A file's bare name may be of any folder.
                let is_one_file =
                    file.is_one_file() && file.pattern().is_some_and(|name| !name.contains('/'));
                overlaps(*said, *access) && (is_one_file || files::is_part_of(narrow, wide))
            }
            // "pip is fine" is about the `pip install` that "use uv" implied.
            (Target::Command(said), Target::Command(words))
                if rule.instead.is_some() && said.len() == 1 && said[0] == words[0] =>
            {
                true
            }
            (Target::Action(action), _) => forbids_action_itself(rule, *action, &said.naming),
            (said, target) => is_case_of(said, target),
        }
}

/// True if a permit that was only inferred, as from "go ahead", is enough to set a rule aside.
fn yields_to_guess(rule: &Check, permit: &Check) -> bool {
    if permit.holds_all_edits() {
        // A request for edits does not answer "show me the plan first", but a go-ahead does.
        rule.holds_all_edits() && (permit.policy == Policy::Trust) == (rule.policy == Policy::Ask)
    } else {
        rule.is_guess || rule.policy == Policy::Ask
    }
}

/// "Commit it" is not about "test before you commit", nor about "no commits on main".
fn names_conditions(said: &Check, rule: &Check) -> bool {
    let is_branch = |name: &String| rule.when.branch.iter().any(|glob| glob_match(glob, name));
    said.when.needs == rule.when.needs
        && said.when.text == rule.when.text
        && (rule.when.branch.is_empty() || said.naming.iter().any(is_branch))
}

/// True if a rule forbids an action, as opposed to one way of doing it. `places` are the branches
/// or environments that the action is asked for.
fn forbids_action_itself(rule: &Check, action: Action, places: &[String]) -> bool {
    let said = Target::Action(action);
    let is_varied = action.is_varied();
    match &rule.target {
        Target::Action(banned) if is_varied => {
            *banned == action || banned.cases().any(|case| case == action)
        }
        Target::Action(_) => is_case_of(&said, &rule.target),
        _ if offers_another_way(rule) => false,
        // Nobody can commit in a git repository without git.
        Target::Command(words) if words == &["git"] => is_case_of(&said, &rule.target),
        // Each package manager is one way of installing.
        Target::Command(_) if matches!(action, Action::Install | Action::AddDependency) => false,
        _ if is_varied => false,
        Target::Command(words) => {
            // "push to main" names all of `git push origin main`.
            let is_place =
                |word: &String| places.contains(word) || (word == "origin" && !places.is_empty());
            let words: Vec<String> = words.iter().filter(|word| !is_place(word)).cloned().collect();
            // `npm publish` is publishing, where `npm` is only a tool for it.
            let command = Invocation::parse(&words);
            (command.program == "git" || actions::performs(&command, action.entry()))
                && is_case_of(&said, &Target::Command(words))
        }
        Target::Files(..)
        | Target::Argument(_)
        | Target::Task(_)
        | Target::Tests(_)
        | Target::Tool(_)
        | Target::Mention(_)
        | Target::Finish => is_case_of(&said, &rule.target),
    }
}

/// True if a rule says what to use in place of the command or flag that it forbids.
fn offers_another_way(rule: &Check) -> bool {
    let Some(instead) = &rule.instead else {
        return rule.except.iter().any(|free| matches!(free, Target::Argument(_)));
    };
    // In "use pnpm and never run git push", pnpm does not stand in for git.
    let program = instead.split(' ').next().unwrap_or_default();
    let bans_git = rule.target.words().first().is_some_and(|banned| banned == "git");
    !(bans_git && program != "git" && is_program(program))
}

/// True if `said` names all that `rule` forbids.
pub fn covers(said: &Check, rule: &Check) -> bool {
    is_about(said, rule)
        && (said.naming.is_empty() || !rule.naming.is_empty())
        && said.except.is_empty()
        && match (&said.target, &rule.target) {
            (Target::Files(said, paths), Target::Files(access, all)) => {
                (said == access
                    || (*said == Access::Write && overlaps(*said, *access))
                    || *said == Access::EditByHand)
                    && files::is_all_of(paths, all)
            }
            (said, target) => is_case_of(target, said),
        }
}

fn overlaps(a: Access, b: Access) -> bool {
    let writes = |access| !matches!(access, Access::Read | Access::Stage);
    a == b || (writes(a) && writes(b))
}

fn is_case_of(narrow: &Target, wide: &Target) -> bool {
    let is_wide =
        |words: Vec<String>| CommandMatcher::new(wide).matches(&Invocation::parse(&words));
    match (narrow, wide) {
        _ if narrow == wide => true,
        (Target::Tests(_), Target::Tests(Suite::Any))
        | (Target::Tests(Suite::Any), Target::Tests(Suite::Whole)) => true,
        (Target::Tests(Suite::Named(narrow)), Target::Tests(Suite::Named(wide))) => {
            has_segment(narrow, wide)
        }
        (Target::Command(words), _) => is_wide(words.clone()),
        (Target::Argument(argument), Target::Command(words)) => words.contains(argument),
        (Target::Argument(argument), Target::Action(action)) => action
            .entry()
            .values("runs")
            .any(|pattern| pattern.split([' ', '|']).any(|word| word == argument)),
        (Target::Action(action), _) => typical_command(*action).is_some_and(is_wide),
        (
            Target::Files(..)
            | Target::Argument(_)
            | Target::Task(_)
            | Target::Tests(_)
            | Target::Tool(_)
            | Target::Mention(_)
            | Target::Finish,
            _,
        ) => false,
    }
}

/// The first command in an action's entry.
pub(crate) fn typical_command(action: Action) -> Option<Vec<String>> {
    let words = action
        .entry()
        .values("runs")
        .next()?
        .split_whitespace()
        .filter(|word| !word.starts_with('!'));
    let words: Vec<String> =
        words.filter_map(|choices| choices.split('|').next()).map(str::to_owned).collect();
    Some(match words.first()?.strip_prefix("task:") {
        Some(task) => vec!["make".into(), task.into()],
        None => words,
    })
}
