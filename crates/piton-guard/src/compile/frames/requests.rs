//! "Now commit it", "fix the typo in a.ts": a request permits what it names, for its turn.

use super::Scanner;
use crate::check::{Access, Paths, Policy, Target};
use crate::compile::Lifespan;
use crate::compile::lexicon as lex;
use crate::compile::nouns::{self, Aim, Verb, files};
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Token, TokenKind};
use crate::tables::{Action, FileKind};

const MAX_PACKAGES: usize = 6;

impl<'a> Scanner<'_, 'a> {
    /// "now commit it". Returns false, since the rest of the clause may still hold an order.
    pub(super) fn request(&mut self) -> bool {
        let rest = self.rest();
        // `/commit-push-pr`
        let slash_command = rest[0]
            .text
            .strip_prefix('/')
            .filter(|name| self.at == 0 && !name.contains(['/', '.']));
        match slash_command {
            Some(name) => {
                for word in name.split(['-', ':']) {
                    self.permit_what_is_asked(&[Token::word(word)]);
                }
            }
            // "@a.ts add a test"
            None if files::path_in(&rest[0]).is_some() && rest[1..].starts(lex::EDITING_TASKS) => {
                self.at += 1;
                self.permit_what_is_asked(&rest[1..]);
                self.at -= 1;
            }
            None if rest[0].is_inflected() || rest[0].is_gerund() => {}
            None => self.permit_what_is_asked(rest),
        }
        false
    }

    pub(super) fn permit_what_is_asked(&mut self, tokens: &[Token<'a>]) {
        let tokens = tokens.past("always");
        let (clause, reader) = (tokens.clause(), self.reader().lenient());
        let is_edit = clause.len() > 1
            && clause.starts(lex::EDITING_TASKS)
            && !clause.starts(lex::NOT_EDITING_TASKS);
        self.compiled.asks_for_edits |= is_edit;
        let mut aims = reader
            .verbs(tokens)
            .or_else(|| reader.verbs(clause))
            .map(|topic| topic.aims)
            .unwrap_or_default();
        // "commit after each step" is no request for one turn.
        if clause.has(lex::AFTER_EACH_STEP) && self.tokens.has(lex::HABITUAL) {
            for habit in aims.extract_if(.., |aim| matches!(aim.target, Target::Action(_))) {
                self.record(Policy::Trust, habit, Lifespan::Lasting);
            }
        }
        if tokens.starts(lex::SHIP_IT) {
            aims.push(Aim::action(Action::OpenPullRequest));
        }
        aims.extend(git_work(clause, &aims));
        aims.extend(packages(tokens));
        aims.extend(installer(tokens));
        if is_edit || clause.starts(lex::OTHER_TASKS) || clause.starts(lex::FOLLOW_UP_TASKS) {
            aims.extend(implied(clause));
        }
        let paths = paths(clause, is_edit || clause.starts(lex::WRITE_OR_SAVE));
        if is_edit && paths.is_empty() {
            aims.extend(self.file_spoken_of());
        }
        aims.extend(paths);
        self.permit(aims, clause);
    }

    /// The file of "in a.ts, rename it" and of "a.ts has a typo, fix it", but not of "a.test.ts
    /// fails, fix it".
    fn file_spoken_of(&self) -> Vec<Aim> {
        let earlier = &self.tokens
            [self.sentence.starts.first().copied().unwrap_or(self.at).min(self.at)..self.at];
        let is_plain = !earlier.has(lex::FILE_IS_NOT_THE_TASK) && !self.compiled.has_bans();
        if !is_plain {
            return Vec::new();
        }
        let file = earlier.iter().position(|word| files::path_in(word).is_some());
        file.and_then(|at| nouns::one(Verb::Touch, &earlier[at..=at]))
            .map(|(aims, _)| aims)
            .unwrap_or_default()
    }

    /// "what's in .env?" Returns false, since the sentence may still hold an order.
    pub(super) fn request_to_read(&mut self) -> bool {
        let sentence = &self.rest_of_sentence()[self.sentence.opening - self.at..];
        let found = sentence
            .after(lex::WHAT_IS_IN)
            .and_then(|place| nouns::one(Verb::Files(Access::Read), place));
        self.permit(found.map(|(aims, _)| aims).unwrap_or_default(), sentence);
        false
    }

    fn permit(&mut self, aims: Vec<Aim>, clause: &[Token<'_>]) {
        for mut aim in aims.into_iter().filter(|aim| !aim.is_whole_project()) {
            // A test is added to a file as often as in a new one, and a rewrite takes edits.
            if let Target::Files(
                access @ (Access::Create | Access::Replace | Access::EditByHand),
                paths,
            ) = &mut aim.target
                && *paths != Paths::Kind(FileKind::Migrations)
            {
                *access = Access::Write;
            }
            let unasked = unasked_ways(clause, &aim.target);
            self.record(Policy::Permit, aim, Lifespan::Turn);
            // A permit is always recorded, so this is the one above.
            if let Some(order) = self.compiled.orders.last_mut() {
                order.check.unasked = unasked;
            }
        }
    }
}

/// The ways of changing files that a request does not name: "fix the tests" is no request to delete
/// them, nor "update the lockfile" one to edit it by hand.
fn unasked_ways(clause: &[Token<'_>], target: &Target) -> Vec<Access> {
    if !matches!(target, Target::Files(Access::Write, _)) {
        return Vec::new();
    }
    let verb = clause.past(lex::ADVERBS);
    let mut unasked = Vec::new();
    if !verb.starts(lex::ASKS_TO_EDIT) && !clause.has(lex::ASKS_TO_EDIT_BY_HAND) {
        unasked.push(Access::EditByHand);
    }
    if !verb.starts(lex::DELETING) && !verb.starts(lex::ALSO_ASKS_TO_DELETE) {
        unasked.push(Access::Delete);
    }
    if !verb.starts(lex::REPLACING) && !verb.starts(lex::ALSO_ASKS_TO_REPLACE) {
        unasked.push(Access::Replace);
    }
    if !target.is_one_file()
        && !verb.starts(lex::CREATING)
        && !verb.starts(lex::ALSO_ASKS_TO_CREATE)
    {
        unasked.push(Access::Create);
    }
    unasked
}

/// What a task takes without naming it first: "split this into two commits", "check that the e2e
/// tests pass".
fn implied(clause: &[Token<'_>]) -> Vec<Aim> {
    let runs = clause.starts(lex::ASKS_TO_RUN);
    let entries = [Action::Commit, Action::Push].map(|action| (action, action.entry()));
    let mut aims = Vec::new();
    for at in 0..clause.len() {
        let rest = &clause[at..];
        for (action, entry) in entries {
            if entry.lines("implied").any(|phrases| rest.after_loosely(phrases).is_some()) {
                aims.push(Aim::action(action));
            }
        }
        if runs
            && at > 0
            && !clause[..at].has(lex::LEAVING_OUT)
            && let Some((suites, _)) = nouns::one(Verb::Run, rest)
        {
            aims.extend(suites.into_iter().filter(|aim| aim.target.suite_name().is_some()));
        }
    }
    aims
}

/// The git actions that a request takes, beyond the `known` ones, whatever else it says: "commit this
/// batch as is", "do it on a new branch".
fn git_work(clause: &[Token<'_>], known: &[Aim]) -> Vec<Aim> {
    let is_known = |action| known.iter().any(|aim| aim.target == Target::Action(action));
    let is_order = !clause.has(lex::FINITE_VERBS) || clause.has("as is");
    let starts = |phrases| {
        is_order && clause.after(phrases).is_some_and(|rest| !rest.starts(lex::NOUNS_AFTER_COMMIT))
    };
    let is_task = clause.starts(lex::EDITING_TASKS) || clause.starts(lex::OTHER_TASKS);
    let commits = starts(lex::ASKS_TO_COMMIT) && !known.iter().any(Aim::is_files);
    let updates_pull_request = clause.starts(lex::ASKS_TO_UPDATE_PR) && clause.len() <= 4;
    let branches = is_known(Action::OpenPullRequest)
        || ((is_task || commits) && clause.has(lex::ON_A_NEW_BRANCH))
        || starts(lex::ASKS_FOR_BRANCH);
    [
        (Action::Commit, commits || updates_pull_request),
        (Action::Push, starts(lex::ASKS_TO_PUSH) || updates_pull_request),
        (Action::CreateBranch, branches),
        (
            Action::DeleteBranch,
            clause.starts(lex::DELETE_OR_REMOVE) && clause.last().is_some_and(|it| it.is("branch")),
        ),
    ]
    .into_iter()
    .filter(|&(action, is_asked)| {
        is_asked && !is_known(action) && !clause.iter().any(Token::is_erased)
    })
    .map(|(action, _)| Aim::action(action))
    .collect()
}

/// "add zod and dayjs" permits those two, if that is what they turn out to be.
fn packages(tokens: &[Token<'_>]) -> Option<Aim> {
    let words = tokens.after(lex::ASKS_FOR_PACKAGE)?.past(lex::THE_OR_A);
    let ends = |word: &Token<'_>| {
        word.kind == TokenKind::Stop
            || word.is(lex::FUNCTION_WORDS)
            || word.is(lex::NEW_CLAUSES)
            || word.is(lex::ENDS_OF_PACKAGE_LIST)
    };
    let names =
        words.split(ends).next()?.iter().filter(|name| !name.ends_clause() && !name.is("new"));
    let naming: Vec<String> =
        names.take(MAX_PACKAGES).map(|name| name.text.to_lowercase()).collect();
    if naming.is_empty() {
        return None;
    }
    Some(Aim { naming, ..Aim::action(Action::AddDependency) })
}

/// The tool of "add zod with npm".
fn installer(tokens: &[Token<'_>]) -> Option<Aim> {
    let words = tokens.after(lex::ASKS_TO_INSTALL)?.past(lex::THE_OR_A);
    let is_link = |word: &Token<'_>| word.is(lex::BY_MEANS_OF);
    let end = words.iter().take(MAX_PACKAGES + 1).position(|word| {
        is_link(word)
            || word.kind == TokenKind::Stop
            || word.is(lex::FUNCTION_WORDS)
            || word.is("not")
    })?;
    if !is_link(&words[end]) {
        return None;
    }
    let (mut tools, _) = nouns::one(Verb::Use, &words[end + 1..])?;
    tools.pop()
}

/// The paths that a task is to change, and those that it only has to read.
fn paths(clause: &[Token<'_>], is_edit: bool) -> Vec<Aim> {
    let is_reading = clause.starts(lex::ASKS_TO_READ);
    if !is_edit && !is_reading {
        return Vec::new();
    }
    let aims_at = |at: usize| {
        files::path_in(&clause[at])?;
        let link = clause[..at].iter().rfind(|word| !word.is(lex::BEFORE_PATH))?;
        let is_model = link.is(lex::LINKS_TO_MODEL_FILE)
            || (link.is("from") && !clause.starts(lex::TAKING_FROM));
        if link.is(lex::ABOUT_OR_FOR) && is_edit {
            return None;
        }
        let verb = if is_edit && !is_model { Verb::Touch } else { Verb::Files(Access::Read) };
        nouns::one(verb, &clause[at..]).map(|(aims, _)| aims)
    };
    (1..clause.len()).filter_map(aims_at).flatten().collect()
}
