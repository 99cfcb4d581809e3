//! Compares two checks, to tell whether a permission is about a rule.
//!
//! "You can push" is not about "never force push", though "force push it" is about "never push".

use super::commands::Pattern;
use super::files;
use super::naming::has_segment;
use crate::guard::check::{Access, Check, Suite, Target};
use crate::guard::invocation::Invocation;
use crate::guard::tables::ACTIONS;

/// Whether `said` names what `rule` forbids, or a case of it.
pub(in crate::guard) fn speaks_of(said: &Check, rule: &Check) -> bool {
    let is_named = rule.naming.is_empty()
        || rule.naming.iter().any(|name| {
            let in_command = said.target.words().iter().any(|word| has_segment(word, name));
            in_command || said.naming.iter().any(|said| has_segment(said, name))
        });
    is_named
        && match (&said.target, &rule.target) {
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
            (said, target) => is_case_of(said, target),
        }
}

/// Whether `said` names all that `rule` forbids.
pub(in crate::guard) fn covers(said: &Check, rule: &Check) -> bool {
    speaks_of(said, rule)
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
    let is_wide = |words: Vec<String>| Pattern::new(wide).matches(&Invocation::parse(&words));
    match (narrow, wide) {
        _ if narrow == wide => true,
        (Target::Tests(_), Target::Tests(Suite::Any))
        | (Target::Tests(Suite::Any), Target::Tests(Suite::Whole)) => true,
        (Target::Tests(Suite::Named(narrow)), Target::Tests(Suite::Named(wide))) => {
            has_segment(narrow, wide)
        }
        (Target::Command(words), _) => is_wide(words.clone()),
        (Target::Argument(argument), Target::Command(words)) => words.contains(argument),
        (Target::Argument(argument), Target::Action(name)) => ACTIONS
            .get(name)
            .unwrap_or_default()
            .values("runs")
            .any(|pattern| pattern.split([' ', '|']).any(|word| word == argument)),
        (Target::Action(name), _) => typical_command(name).is_some_and(is_wide),
        _ => false,
    }
}

/// The first command in an action's entry.
pub(in crate::guard) fn typical_command(action: &str) -> Option<Vec<String>> {
    let words = ACTIONS
        .get(action)?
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
