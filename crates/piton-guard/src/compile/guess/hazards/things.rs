//! The things that a warning names: commands, files, hosts and distinctive names.

use super::lexicon as words;
use crate::check::{Access, Paths, Target};
use crate::compile::guess::spot::topic_at;
use crate::compile::lexicon as lex;
use crate::compile::nouns::{self, Aim, Verb, commands, files};
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Token, TokenKind};
use crate::invocation::Invocation;
use crate::path;
use crate::tables::Action;

const SCRIPT_ENDINGS: [&str; 7] = [".sh", ".py", ".js", ".mjs", ".ts", ".rb", ".ps1"];

/// What the `subject` of a warning names. If that is only a pronoun or a common word, a host
/// anywhere in the `sentence` stands in for it.
pub(super) fn warned_of(subject: &[Token<'_>], sentence: &[Token<'_>]) -> Vec<Aim> {
    let mut aims = Vec::new();
    for part in subject.split(|token| token.is_break() || token.is(lex::OR_AND)) {
        aims.extend(named_in(part.past(words::BEFORE_WARNED_THING)));
    }
    if aims.is_empty() && subject.has(words::DATABASE_WORDS) {
        aims.extend(uses_of_database());
    }
    if !aims.is_empty() || subject.len() <= 2 {
        aims.extend((0..sentence.len()).filter_map(|at| host_at(&sentence[at..])));
    }
    aims
}

/// The ways to work on a database.
pub(in crate::compile::guess) fn uses_of_database() -> Vec<Aim> {
    [Action::UseDatabase, Action::Migrate, Action::ResetDatabase].map(Aim::action).into()
}

fn named_in(tokens: &[Token<'_>]) -> Vec<Aim> {
    // "the e2e tests", "the tests in tests/live"
    let run = nouns::one(Verb::Run, tokens).map(|(aims, _)| aims).unwrap_or_default();
    if run.first().is_some_and(|aim| matches!(aim.target, Target::Tests(_)))
        && tokens.has(lex::TESTS)
    {
        return run;
    }
    let exact = Vec::from_iter((0..tokens.len()).flat_map(|at| exact_at(tokens, at)));
    if !exact.is_empty() {
        return exact;
    }
    // "npm run reset", "pushing to main", "the backups folder"
    let is_command = |aim: &Aim| aim.is_exact && aim.target.words().len() > 1;
    if run.first().is_some_and(is_command) && !tokens.has(words::RESOURCE_NOUNS) {
        return run.into_iter().flat_map(with_task).collect();
    }
    let is_place = tokens.starts(lex::ENVIRONMENTS) || tokens.has(words::TASK_NOUNS);
    if let Some((aims, rest)) = topic_at(tokens, &[])
        && aims.iter().all(|aim| matches!(aim.target, Target::Action(_)))
        && rest.len() <= 1
        && !is_place
    {
        return aims;
    }
    if let Some((aims, _)) = nouns::one(Verb::Files(Access::Write), tokens)
        && tokens.has(lex::FOLDER_NOUNS)
    {
        return aims;
    }
    if tokens.starts(words::MIGRATION_WORDS) {
        return vec![Aim::action(Action::Migrate)];
    }
    let name_at = |at: usize| {
        let (name, rest) = (&tokens[at], &tokens[at + 1..]);
        let is_port = at > 0 && tokens[at - 1].is("port") && name.text.parse::<u16>().is_ok();
        let stands_alone =
            tokens.len() == 1 || (at > 0 && tokens[at - 1].is(words::RESOURCE_NOUNS));
        let is_proper = stands_alone && name.text.contains(['-', '_']);
        if !is_distinctive(name.text) || name.is(words::REMOTE_CLIENTS) {
            None
        } else if rest.starts(words::TASK_NOUNS) {
            Some(Aim::loose(Target::Task(name.text.to_lowercase())))
        } else if name.is(lex::ENVIRONMENTS)
            || rest.starts(words::RESOURCE_NOUNS)
            || is_port
            || is_proper
        {
            Some(mention(name.text))
        } else {
            None
        }
    };
    // "my aws profile"
    let program = || {
        let program = tokens.iter().find(|it| it.is(words::REMOTE_CLIENTS))?;
        Some(Aim::exact(Target::Command(vec![program.word.clone()])))
    };
    Vec::from_iter((0..tokens.len()).find_map(name_at).or_else(program))
}

/// A host, a path, or something in backticks.
fn exact_at(tokens: &[Token<'_>], at: usize) -> Vec<Aim> {
    let (token, rest) = (&tokens[at], &tokens[at..]);
    if let Some(host) = host_at(rest) {
        return vec![host];
    }
    let is_code = token.kind == TokenKind::Code;
    let is_argument = at > 0 && tokens[0].is(lex::PROGRAMS);
    if let Some(name) = files::path_in(token).filter(|name| !name.contains(' ') && !is_argument) {
        return of_path(name);
    }
    let is_variable = token.text.contains('_') && token.text == token.text.to_uppercase();
    match commands::at(&rest[..1], is_code && token.text.contains(' ')) {
        // A program by itself is in everyday use, unless the warning is all about it.
        Some((aims, _)) if is_code && (token.text.contains(' ') || tokens.len() == 1) => {
            aims.into_iter().flat_map(with_task).collect()
        }
        _ if (is_code || is_variable) && is_distinctive(token.text) => vec![mention(token.text)],
        _ => Vec::new(),
    }
}

fn of_path(name: &str) -> Vec<Aim> {
    let file = path::file_name(name);
    let is_in_source = name.starts_with("src/") || name.starts_with("lib/");
    if SCRIPT_ENDINGS.iter().any(|end| file.ends_with(end)) && !is_in_source
        || name.contains("bin/")
    {
        return vec![Aim::exact(Target::Command(vec![name.to_owned()]))];
    }
    let mut aims = vec![Aim::exact(Target::Files(Access::Write, Paths::Pattern(name.to_owned())))];
    if file.contains('.') && !path::is_glob(file) {
        aims.push(mention(file));
    }
    aims
}

fn host_at(tokens: &[Token<'_>]) -> Option<Aim> {
    let (mut aims, _) = nouns::one(Verb::Reach, &tokens[..1])?;
    let is_file = files::path_in(&tokens[0]).is_some_and(|name| !name.contains("://"));
    match aims.pop()?.target {
        Target::Argument(host) if !is_file => Some(mention(&host)),
        _ => None,
    }
}

/// `npm run db:reset` is as harmful when pnpm runs it.
fn with_task(aim: Aim) -> Vec<Aim> {
    let invocation = Invocation::parse(aim.target.words());
    let task = invocation.subcommand();
    if invocation.is("scripts") && invocation.operands.len() == 1 && task.contains([':', '-']) {
        return vec![Aim::loose(Target::Task(task.to_owned()))];
    }
    vec![aim]
}

fn mention(name: &str) -> Aim {
    Aim::loose(Target::Mention(vec![name.trim_start_matches('$').to_lowercase()]))
}

fn is_distinctive(name: &str) -> bool {
    let word = Token::word(name);
    let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:$".contains(c));
    let is_long = name.len() > 2 || word.is(lex::ENVIRONMENTS);
    is_name && is_long && !word.is(words::COMMON_NAMES) && !word.is(lex::FUNCTION_WORDS)
}
