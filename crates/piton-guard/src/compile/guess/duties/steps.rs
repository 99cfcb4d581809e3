//! The steps that a sentence asks for: "run the tests and `make lint`", "the build must pass".

use piton_text::prose;

use super::lexicon as words;
use super::{commands, needs, trials};
use crate::check::{Access, Paths, Suite, Target};
use crate::compile::lexicon::{self as lex, PhraseList};
use crate::compile::nouns::{self, Verb, files};
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Token, TokenKind};
use crate::tables::{Action, FileKind};

const ACTIONS: [(PhraseList, Action); 10] = [
    (words::TYPE_CHECKING, Action::TypeCheck),
    (words::LINTING, Action::Lint),
    (words::FORMATTING, Action::Format),
    (words::BUILDING, Action::Build),
    (words::PULLING, Action::Pull),
    (words::REBASING, Action::Rebase),
    (words::BACKING_UP, Action::BackUp),
    (words::BRANCHING, Action::CreateBranch),
    (words::ALL_CHECKS, Action::RunAllChecks),
    (words::SAVING_WORK, Action::Commit),
];
/// The name of a step, or the verb before it, has one of these in it.
const STEMS: [&str; 33] = [
    "run", "execut", "test", "suite", "spec", "e2e", "lint", "clippy", "format", "fmt", "check",
    "type", "buil", "compil", "pull", "fetch", "sync", "rebas", "back", "dump", "snapshot",
    "branch", "activat", "read", "changelog", "updat", "bump", "pass", "gate", "commit", "entr",
    "copy", "--",
];
/// In a checklist, these deliver or show the work and are not asked of it.
const NO_CHECKS: [Action; 6] = [
    Action::Stage,
    Action::Commit,
    Action::Push,
    Action::OpenPullRequest,
    Action::StartDevServer,
    Action::Install,
];
/// A file that is to be updated is named within this many words of the verb.
const MAX_WORDS_TO_FILE: usize = 7;
/// A command in brackets after more words than this is an aside.
const MAX_LABEL_WORDS: usize = 5;
const MAX_LIST_WORDS: usize = 16;

#[derive(Clone, Debug)]
pub(super) struct Step {
    /// The ways to take the step that the rule names. Never empty.
    pub ways: Vec<Target>,
    /// The folder in which the rule has it run.
    pub folder: Option<String>,
    /// True for "the tests must pass".
    pub must_succeed: bool,
}

impl Step {
    pub(super) fn new(way: Target) -> Self {
        Self { ways: vec![way], folder: None, must_succeed: false }
    }

    pub(super) fn is_command(&self) -> bool {
        matches!(self.ways[0], Target::Command(_))
    }

    /// True if the step tests the work, as a linter or a build does.
    pub(super) fn verifies(&self) -> bool {
        self.ways.iter().any(needs::verifies)
    }

    pub(super) fn suits_checklist(&self) -> bool {
        let way = &self.ways[0];
        let watches = way.words().iter().any(|word| word.contains("watch"));
        !watches && !NO_CHECKS.iter().any(|&action| needs::does(way, action))
    }
}

/// A quick test that spares reading most sentences.
pub(super) fn may_be_in(tokens: &[Token<'_>]) -> bool {
    tokens.iter().any(|token| {
        let is_code = token.kind == TokenKind::Code;
        let text = if is_code { token.text } else { &token.word };
        (is_code && text.contains(' '))
            || text.contains('/')
            || text.ends_with(".md")
            || prose::contains_any(text, &STEMS)
            || token.is(lex::PROGRAMS)
            || (is_code && Token::word(text).is(lex::PROGRAMS))
    })
}

/// What stands between a phrase and the one before it.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    And,
    Or,
    /// A colon, a dash or "with": the phrase may say how the one before it is done.
    Gloss,
    Bracket,
}

/// `are_due` says that a mere name is a step, as in "no commits without a build".
pub(super) fn read(tokens: &[Token<'_>], are_due: bool) -> Vec<Step> {
    let (mut steps, mut rest): (Vec<Step>, _) = (Vec::new(), tokens);
    let (mut link, mut is_due, mut is_after_step) = (Link::And, are_due, false);
    while !rest.is_empty() {
        let start = past_lead_words(rest);
        let skipped = start.after(words::NOT_SKIPPING);
        let start = skipped.unwrap_or(start);
        let length = (0..start.len()).find(|&at| link_at(&start[at..]).is_some());
        let (phrase, mut after) = start.split_at(length.unwrap_or(start.len()));
        let must_succeed = succeeds(start);
        is_due |= rest.before(start).last().is_some_and(|last| last.is(words::NEEDING));
        let explains = is_after_step && matches!(link, Link::Gloss | Link::Bracket);
        is_due |=
            skipped.is_some() || (explains && matches!(phrase, [it] if it.kind == TokenKind::Code));
        is_due |= matches!(phrase, [it, last] if it.kind == TokenKind::Code && last.is(words::BEFOREHAND));

        let mut found = step_at(phrase, is_due || must_succeed);
        if found.is_empty() && (phrase.has(words::NOT_ALLOWED) || describes(phrase)) {
            break;
        }
        // Names in brackets after something else only explain it.
        if link == Link::Bracket
            && !is_after_step
            && phrase.iter().all(|it| it.kind != TokenKind::Code)
        {
            break;
        }
        found.iter_mut().for_each(|step| step.must_succeed = must_succeed);
        let has_step = !found.is_empty();
        match (steps.last_mut().filter(|_| is_after_step), link) {
            (Some(last), Link::Or) => last.ways.extend(found.into_iter().flat_map(|it| it.ways)),
            // "the tests (`npm test`)"
            (Some(last), Link::Gloss | Link::Bracket) if has_step && !last.is_command() => {
                found[0].ways.append(&mut last.ways);
                found[0].must_succeed |= last.must_succeed;
                steps.splice(steps.len() - 1.., found);
            }
            // "`make check` (lint and tests)" is one step.
            (Some(_), Link::Bracket) => {
                after = &after[after.iter().position(|it| it.text == ")").unwrap_or(after.len())..];
            }
            _ => steps.extend(found),
        }
        if !phrase.is_empty() {
            is_after_step = has_step;
            is_due = phrase.starts(words::RUNNING_STEP) || (is_due && has_step);
        }
        let is_aside = !has_step && phrase.len() > MAX_LABEL_WORDS && !is_due;
        match link_at(after) {
            Some((Link::Bracket, _)) if is_aside => break,
            Some(next) => (link, rest) = next,
            None => break,
        }
    }
    steps
}

/// True for "CI runs the tests" and "I ran them".
pub(super) fn describes(phrase: &[Token<'_>]) -> bool {
    phrase.starts(words::OTHER_DOERS) || phrase.has(words::NOT_AN_ORDER)
}

fn past_lead_words<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let mut rest = tokens;
    let lists = [words::ENSURING, words::ADDRESSEES, words::BEFORE_STEP, lex::PREFIXES];
    while let Some(after) = lists.iter().find_map(|list| rest.after(list)) {
        rest = after;
    }
    rest
}

/// The link that `tokens` starts with, and what follows it.
fn link_at<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(Link, &'t [Token<'a>])> {
    let names_command = |next: &&[Token<'_>]| {
        !next.first().is_some_and(Token::is_flag) && commands::at(next, false).is_some()
    };
    let links = [
        (Link::Bracket, tokens.after_mark("(")),
        (Link::Gloss, tokens.after_mark(":-")),
        (Link::Gloss, tokens.after(words::BEFORE_GLOSS).filter(names_command)),
        (Link::Or, tokens.past_mark(",").after("or")),
        (Link::And, tokens.after_mark(",)|").or(tokens.after(words::STEP_JOINERS))),
    ];
    links.into_iter().find_map(|(link, rest)| Some((link, rest?)))
}

/// True if `tokens` is a list of names that ends in words such as "must pass".
fn succeeds(tokens: &[Token<'_>]) -> bool {
    let end =
        (1..tokens.len().min(MAX_LIST_WORDS)).find(|&at| tokens[at..].starts(words::SUCCEEDING));
    // "run the build to see that the types pass" has a purpose, and no list.
    let has_purpose =
        |at: usize| tokens[..at].windows(2).any(|it| it[0].is("to") && !it[1].is("be"));
    end.is_some_and(|at| is_bare(&tokens[at..]) && !has_purpose(at))
}

/// True if the words after a name say at most that it must succeed.
fn is_bare(rest: &[Token<'_>]) -> bool {
    let rest = rest.past(words::AUXILIARIES).past(words::SUCCEEDING).past(words::AFTER_COMMAND);
    rest.is_empty() || link_at(rest).is_some() || rest.starts(words::AFTER_SUCCEEDING)
}

/// `is_due` says that a mere name is a step.
fn step_at(phrase: &[Token<'_>], is_due: bool) -> Vec<Step> {
    let run = phrase.after(words::RUNNING_STEP);
    let is_run = run.is_some() && !phrase.starts(words::VAGUE_RUNNING);
    let (is_due, named) = (is_due || run.is_some(), run.unwrap_or(phrase));
    if !is_run && let Some(step) = on_file(phrase, is_due) {
        return vec![step];
    }
    let bare = named.past(words::BEFORE_STEP_NAME);
    if let Some(flag) = trials::flag_in(phrase, is_due) {
        return vec![Step::new(Target::Argument(flag.to_owned()))];
    }
    let has_arguments = is_due
        && bare.first().is_some_and(|it| {
            it.text.contains(' ') || it.text.starts_with("script") || it.is(words::TASK_RUNNERS)
        });
    if let Some((steps, rest)) = commands::at(bare, is_run || has_arguments) {
        // "`make check` runs the linter" describes.
        return if run.is_some() || is_bare(rest) { steps } else { Vec::new() };
    }
    let is_verb = bare.len() == named.len()
        && bare.first().is_some_and(|it| !it.is_inflected() && !it.is_gerund());
    if let Some(target) = known_at(bare, is_run).filter(|_| is_due || is_verb) {
        return vec![Step::new(target)];
    }
    let asks_for_new =
        bare.iter().take(2).take_while(|it| !it.is(lex::TESTS)).any(|it| it.is(words::NEW_TESTS));
    let tests = nouns::one(Verb::Run, bare)
        .filter(|(_, rest)| is_due && !asks_for_new && (is_run || is_bare(rest)));
    let targets = tests.into_iter().flat_map(|(aims, _)| aims).map(|aim| aim.target);
    let tests = Vec::from_iter(targets.filter(|it| matches!(it, Target::Tests(_))).map(Step::new));
    if tests.is_empty() && is_run { Vec::from_iter(commands::unknown(named)) } else { tests }
}

/// The commands of "validate it with `a b`", whatever the verb.
pub(super) fn by_means(order: &[Token<'_>]) -> Vec<Step> {
    let clause = past_lead_words(order).clause();
    let is_order = clause.first().is_some_and(|verb| {
        verb.kind == TokenKind::Word && !verb.is_inflected() && !verb.is(lex::FUNCTION_WORDS)
    });
    if !is_order || describes(clause) || clause.has(words::NOT_ALLOWED) {
        return Vec::new();
    }
    let means = (1..clause.len()).find_map(|at| clause[at..].after(words::BEFORE_GLOSS));
    match means.unwrap_or_default() {
        [code] if code.kind == TokenKind::Code && code.text.contains(' ') => {
            commands::in_code(code.text, true)
        }
        [name] if clause.starts(words::RUNNING_TOOL) => {
            Vec::from_iter(commands::unknown(std::slice::from_ref(name)))
        }
        _ => Vec::new(),
    }
}

/// A step that has a name of its own, such as "lint" or "back up".
fn known_at(tokens: &[Token<'_>], is_run: bool) -> Option<Target> {
    if tokens.starts(words::TESTING) || matches!(tokens, [word] if word.is(words::TESTING_ALONE)) {
        return Some(Target::Tests(Suite::Any));
    }
    let is_environment = tokens.has(words::VIRTUAL_ENVIRONMENTS)
        || tokens.iter().any(|token| token.text.contains("venv"));
    if is_environment && tokens.has(words::ACTIVATING) {
        return Some(needs::activating());
    }
    if tokens.starts("copy")
        && tokens.iter().any(|it| it.text.ends_with(".bak") || it.text.contains("backup"))
    {
        return Some(Target::Action(Action::BackUp));
    }
    ACTIONS.iter().find_map(|&(names, action)| {
        let rest = tokens.after(names)?;
        let is_of_project = is_bare(rest)
            || (is_run && !rest.starts(lex::TESTS))
            || action == Action::BackUp
            || rest.starts(words::WHOLE_PROJECT_OBJECTS);
        is_of_project.then_some(Target::Action(action))
    })
}

/// "add an entry to CHANGELOG.md", "the changelog is updated", "read docs/api.md"
fn on_file(phrase: &[Token<'_>], is_due: bool) -> Option<Step> {
    let is_read = phrase.starts(words::READING_FILE);
    let is_written = phrase.starts(words::UPDATING_FILE)
        || (is_due && (phrase.has(words::ENTRY_NOUNS) || phrase.starts("the changelog")))
        || (phrase.len() <= MAX_WORDS_TO_FILE && phrase.has(words::FILE_UPDATED));
    let paths = phrase.iter().take(MAX_WORDS_TO_FILE).find_map(|token| {
        let path = files::path_in(token).filter(|path| {
            let is_path = path.contains('.') || path.ends_with('/');
            is_path && !path.contains(' ') && !Token::word(path).is(words::LOADED_FILES)
        });
        match path {
            Some(path) if is_read || is_written => Some(Paths::Pattern(path.to_owned())),
            _ if token.is("changelog") && is_written => Some(Paths::Kind(FileKind::Changelog)),
            _ if token.is("readme") && (is_read || is_written) => {
                Some(Paths::Kind(FileKind::Readme))
            }
            _ if token.is(words::DOCUMENTATION_WORDS) && phrase.starts("update") => {
                Some(Paths::Kind(FileKind::Markdown))
            }
            _ => None,
        }
    })?;
    let access = if is_read { Access::Read } else { Access::Write };
    Some(Step::new(Target::Files(access, paths)))
}
