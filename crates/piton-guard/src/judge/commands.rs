//! Whether a command is one that a check is about.

use fast_glob::glob_match;

use super::naming::has_segment;
use super::{actions, statements, tasks};
use crate::check::Target;
use crate::invocation::{Invocation, assignment};
use crate::path::UNKNOWN;
use crate::shell::ShellCommand;
use crate::tables::TableEntry;

/// A target, prepared for matching against many commands.
pub(super) struct CommandMatcher<'a> {
    target: &'a Target,
    /// The rule's own command, if it has one.
    wanted: Invocation,
    pub(super) action: TableEntry,
}

impl<'a> CommandMatcher<'a> {
    pub(super) fn new(target: &'a Target) -> Self {
        let mut pattern =
            Self { target, wanted: Invocation::default(), action: TableEntry::default() };
        match target {
            Target::Command(words) => pattern.wanted = Invocation::parse(words),
            Target::Action(action) => pattern.action = action.entry(),
            Target::Files(..)
            | Target::Argument(_)
            | Target::Task(_)
            | Target::Tests(_)
            | Target::Tool(_)
            | Target::Mention(_)
            | Target::Finish => {}
        }
        pattern
    }

    /// Like `matches`, but also reads the statements that a database client is given.
    pub(super) fn matches_command(&self, command: &ShellCommand) -> bool {
        self.matches(&command.invocation)
            || match self.target {
                Target::Action(_) => actions::sends(command, self.action),
                // `DROP TABLE`
                Target::Argument(words) if words.ends_with(' ') => {
                    let words = words.to_lowercase();
                    statements::sent_by(command).iter().any(|statement| statement.contains(&words))
                }
                _ => false,
            }
    }

    pub(super) fn matches(&self, invocation: &Invocation) -> bool {
        let is_it = |invocation: &Invocation| match self.target {
            Target::Command(_) => {
                let own = Some(invocation).filter(|own| !own.is_stand_in);
                own.into_iter().chain(&invocation.written_as).any(|it| has_all_of(it, &self.wanted))
            }
            Target::Argument(argument) => has_argument(invocation, argument),
            Target::Action(_) => actions::performs(invocation, self.action),
            Target::Task(name) => tasks::names(invocation).any(|task| has_segment(task, name)),
            Target::Tests(suite) => tasks::runs_tests(invocation, suite),
            Target::Files(..) | Target::Tool(_) | Target::Mention(_) | Target::Finish => false,
        };
        let is_whole_program = matches!(self.target, Target::Command(words) if words.len() == 1);
        let only_pretends = |flag: &&str| invocation.has_flag(flag) && !self.wanted.has_flag(flag);
        !matches!(self.target, Target::Files(..))
            && (is_whole_program || !["--help", "--dry-run"].iter().any(only_pretends))
            && invocation.layers().any(is_it)
    }
}

/// True if `invocation` has the program, flags and operands of the rule's command, `wanted`.
fn has_all_of(invocation: &Invocation, wanted: &Invocation) -> bool {
    // `python3` is a `python`, but not the other way round. `docker-compose` by itself is the old
    // program.
    let is_same_name = wanted.name == wanted.program
        || wanted.name.eq_ignore_ascii_case(&invocation.name)
        || (wanted.program == "docker" && wanted.operands.len() > 1);
    let may_be_any = invocation.program.contains(UNKNOWN) && !wanted.operands.is_empty();
    if !(may_be_any || (wanted.program == invocation.program && is_same_name)) {
        return false;
    }
    let has_value = |(option, value): &(String, String)| {
        invocation
            .values
            .iter()
            .any(|(given, is)| given == option && (is_like(value, is) || has_segment(is, value)))
    };
    let operands: Vec<&str> = wanted.operands.iter().map(String::as_str).collect();
    let wraps =
        || has_all_of(&Invocation::parse(&invocation.wrapped), &Invocation::parse(&wanted.wrapped));
    // Only for git does `--` change what a command does.
    let is_optional = |flag: &str| flag == "--" && wanted.program != "git";
    wanted.flags.iter().all(|flag| is_optional(flag) || invocation.has_flag(flag))
        && (invocation.says_run || !wanted.says_run || !operands.is_empty())
        && wanted.values.iter().all(has_value)
        && has_operands(invocation, &operands, is_like)
        && (wanted.wrapped.is_empty() || wraps())
}

fn is_like(pattern: &str, word: &str) -> bool {
    fn tidy(text: &str) -> &str {
        if text.len() > 2 { text.trim_start_matches("./").trim_end_matches('/') } else { text }
    }
    tidy(pattern).eq_ignore_ascii_case(tidy(word))
        || (pattern, word) == (".", "./")
        || (pattern.starts_with('<') && matches_text(&with_wildcards(pattern), word))
        || (pattern.len() > 2 && pattern.contains('*') && matches_text(pattern, word))
}

/// `*:*` for `<commit>:<file>`.
fn with_wildcards(pattern: &str) -> String {
    let literals =
        pattern.split('<').map(|part| part.split_once('>').map_or(part, |(_, rest)| rest));
    Vec::from_iter(literals).join("*")
}

/// A glob in which `*` also matches slashes.
pub(super) fn matches_text(glob: &str, text: &str) -> bool {
    glob_match(glob.replace('/', "\u{1}"), text.replace('/', "\u{1}"))
}

/// True if the first operand is the subcommand, and the others follow in order.
pub(super) fn has_operands(
    invocation: &Invocation,
    wanted: &[&str],
    matches: impl Fn(&str, &str) -> bool,
) -> bool {
    let Some((first, others)) = wanted.split_first() else { return true };
    // Where options are not known, their values pass for operands. Programs without subcommands,
    // and those that take several tasks, have no first place.
    let is_free = invocation.field("files").next().is_some() && invocation.program != "git"
        || (invocation.is("tasks") && !invocation.is("scripts"));
    let skipped = match invocation.subcommand() {
        _ if is_free => usize::MAX,
        "workspace" => 2,
        _ if invocation.is_known() => 0,
        _ => invocation.flags.len(),
    };
    let mut operands = invocation.operands.iter();
    operands.by_ref().take(skipped.saturating_add(1)).any(|operand| matches(first, operand))
        && others.iter().all(|wanted| operands.any(|operand| matches(wanted, operand)))
}

fn has_argument(invocation: &Invocation, argument: &str) -> bool {
    if invocation.is("text") {
        return false;
    }
    if let Some((name, value)) = assignment(argument).or(argument.split_once('=')) {
        return invocation.values.iter().any(|(given, is)| {
            given == name && (is == value || (name.starts_with('-') && has_segment(is, value)))
        }) || (invocation.has_flag(name)
            && invocation.operands.iter().any(|operand| operand == value));
    }
    if argument.starts_with('-') {
        let wanted = Invocation::parse(&[
            invocation.name.clone(),
            invocation.subcommand().to_owned(),
            argument.to_owned(),
        ]);
        return !wanted.flags.is_empty()
            && wanted.flags.iter().all(|flag| invocation.has_flag(flag));
    }
    let is_host = |word: &str| {
        word.split(['/', '@', ':', '=']).any(|part| part.eq_ignore_ascii_case(argument))
    };
    !["git", "gh"].contains(&invocation.program.as_str()) && arguments(invocation).any(is_host)
}

pub(super) fn arguments(invocation: &Invocation) -> impl Iterator<Item = &str> {
    invocation
        .operands
        .iter()
        .chain(invocation.values.iter().map(|(_, value)| value))
        .map(String::as_str)
}
