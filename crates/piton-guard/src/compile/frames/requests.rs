//! "Now commit it", "fix the typo in a.ts": a request permits what it names, for its turn.

use super::Scanner;
use crate::check::{Access, Paths, Policy, Suite, Target};
use crate::compile::Span;
use crate::compile::lexicon as lex;
use crate::compile::nouns::{self, Aim, Verb, files};
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Kind, Token};
use crate::tables::{ACTIONS, Entry};

const MOST_PACKAGES: usize = 6;

impl<'a> Scanner<'_, 'a> {
    /// At the start of a clause that holds no order.
    pub(super) fn request(&mut self) {
        let rest = self.rest();
        // `/commit-push-pr`
        let slash_command = rest[0]
            .text
            .strip_prefix('/')
            .filter(|name| self.at == 0 && !name.contains(['/', '.']));
        match slash_command {
            Some(name) => name
                .split(['-', ':'])
                .for_each(|word| self.permit_what_is_asked(&[Token::word(word)])),
            // "@a.ts add a test"
            None if files::path_in(&rest[0]).is_some() && rest[1..].starts(lex::EDITING_TASKS) => {
                self.at += 1;
                self.permit_what_is_asked(&rest[1..]);
                self.at -= 1;
            }
            None if rest[0].is_inflected() || rest[0].is_gerund() => {}
            None => self.permit_what_is_asked(rest),
        }
    }

    pub(super) fn permit_what_is_asked(&mut self, tokens: &[Token<'a>]) {
        let tokens = tokens.past("always");
        let (clause, reader) = (tokens.clause(), self.reader().lenient());
        let is_edit = clause.len() > 1
            && clause.starts(lex::EDITING_TASKS)
            && !clause.starts("make sure, write|make|create a|up|me|the plan|summary|list|report");
        self.reading.asks_for_edits |= is_edit;
        let mut aims = reader
            .verbs(tokens)
            .or_else(|| reader.verbs(clause))
            .map(|topic| topic.aims)
            .unwrap_or_default();
        // "commit after each step" is no request for one turn.
        if clause.has("after each|every, as you go") && self.tokens.has(lex::HABITUAL) {
            let habits = aims.extract_if(.., |aim| matches!(aim.target, Target::Action(_)));
            habits.for_each(|aim| self.record(Policy::Trust, aim, Span::Lasting));
        }
        aims.extend(tokens.starts("ship it|this").then(|| Aim::action("opening a pull request")));
        aims.extend(packages(tokens));
        aims.extend(installer(tokens));
        if is_edit
            || clause.starts(lex::OTHER_TASKS)
            || clause.starts("save, amend, squash, verify, rerun, re-run")
        {
            aims.extend(implied(clause));
        }
        let paths = paths(clause, is_edit || clause.starts("write, save"));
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
        let is_plain = !earlier.has("fails, failing, failed, broken, red, see, like, read")
            && !self.reading.has_bans();
        let file =
            earlier.iter().position(|word| files::path_in(word).is_some()).filter(|_| is_plain);
        file.and_then(|at| nouns::one(Verb::Touch, &earlier[at..=at]))
            .map(|(aims, _)| aims)
            .unwrap_or_default()
    }

    /// "what's in .env?"
    pub(super) fn request_to_read(&mut self, sentence: &[Token<'_>]) {
        let found = sentence
            .after("whats|what is? in|inside")
            .and_then(|place| nouns::one(Verb::Files(Access::Read), place));
        self.permit(found.map(|(aims, _)| aims).unwrap_or_default(), sentence);
    }

    fn permit(&mut self, aims: Vec<Aim>, clause: &[Token<'_>]) {
        for mut aim in aims.into_iter().filter(|aim| !aim.is_whole_project()) {
            // A test is added to a file as often as in a new one, and a rewrite takes edits.
            if let Target::Files(
                access @ (Access::Create | Access::Replace | Access::EditByHand),
                paths,
            ) = &mut aim.target
                && *paths != Paths::Kind("migrations".into())
            {
                *access = Access::Write;
            }
            let unasked = unasked_ways(clause, &aim.target);
            self.record(Policy::Permit, aim, Span::Turn);
            // A permit is always recorded, so this is the one above.
            if let Some(order) = self.reading.orders.last_mut() {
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
    if !verb.starts("edit, hand-edit, modify, patch, tweak, touch")
        && !clause.has("by hand, manually, directly, hand edit")
    {
        unasked.push(Access::EditByHand);
    }
    if !verb.starts(lex::DELETING) && !verb.starts("drop, clean up, replace, convert, split") {
        unasked.push(Access::Delete);
    }
    if !verb.starts(lex::REPLACING) && !verb.starts("write, create, generate, save, revert") {
        unasked.push(Access::Replace);
    }
    if !target.is_one_file()
        && !verb.starts(lex::CREATING)
        && !verb.starts("move, rename, extract, split, convert, implement")
    {
        unasked.push(Access::Create);
    }
    unasked
}

/// What a task takes without naming it first: "split this into two commits", "check that the e2e
/// tests pass".
fn implied(clause: &[Token<'_>]) -> Vec<Aim> {
    let runs = clause.starts("run, rerun, re-run, try, check, verify, get, make sure");
    let aims_at = |at: usize| {
        let rest = &clause[at..];
        let is_it = |action: &_| {
            Entry::lines(*action, "implied").any(|phrases| rest.after_loosely(phrases).is_some())
        };
        let actions = ["committing", "pushing"]
            .into_iter()
            .filter_map(|name| ACTIONS.get(name))
            .filter(is_it);
        let is_named = |aim: &Aim| matches!(aim.target, Target::Tests(Suite::Named(_)));
        let is_left_out =
            clause[..at].has("except, without, not, skipping, excluding, apart, other than");
        let suites =
            (runs && !is_left_out && at > 0).then(|| nouns::one(Verb::Run, rest)).flatten();
        let suites = suites.into_iter().flat_map(|(aims, _)| aims).filter(is_named);
        actions.map(|action| Aim::action(action.name())).chain(suites).collect::<Vec<_>>()
    };
    (0..clause.len()).flat_map(aims_at).collect()
}

/// "add zod and dayjs" permits those two, if that is what they turn out to be.
fn packages(tokens: &[Token<'_>]) -> Option<Aim> {
    let words = tokens
        .after("add, install, use, pull in, bring in, set up, switch|migrate|move to, try")?
        .past("the, a");
    let ends = |word: &Token<'_>| {
        word.kind == Kind::Stop
            || word.is(lex::FUNCTION_WORDS)
            || word.is(lex::NEW_CLAUSES)
            || word.is("but, then")
    };
    let names =
        words.split(ends).next()?.iter().filter(|name| !name.ends_clause() && !name.is("new"));
    let naming: Vec<String> =
        names.take(MOST_PACKAGES).map(|name| name.text.to_lowercase()).collect();
    (!naming.is_empty()).then(|| Aim { naming, ..Aim::action("adding a dependency") })
}

/// The tool of "add zod with npm".
fn installer(tokens: &[Token<'_>]) -> Option<Aim> {
    let words = tokens.after("add, install, pull in, bring in")?.past("the, a");
    let is_link = |word: &Token<'_>| word.is("with, using, via, through");
    let end = words.iter().take(MOST_PACKAGES + 1).position(|word| {
        is_link(word) || word.kind == Kind::Stop || word.is(lex::FUNCTION_WORDS) || word.is("not")
    })?;
    if !is_link(&words[end]) {
        return None;
    }
    let (mut tools, _) = nouns::one(Verb::Use, &words[end + 1..])?;
    tools.pop()
}

/// The paths that a task is to change, and those that it only has to read.
fn paths(clause: &[Token<'_>], is_edit: bool) -> Vec<Aim> {
    let is_reading = clause.starts("check, see, look, review, compare, show, tell, read, use");
    let aims_at = |at: usize| {
        files::path_in(&clause[at]).filter(|_| is_edit || is_reading)?;
        let link = clause[..at].iter().rfind(|word| !word.is("the, file, folder"))?;
        let is_model = link.is("like, using, on, for, with, match, as, per, see, about, than")
            || (link.is("from") && !clause.starts("remove, delete, drop, move"));
        if link.is("about, for") && is_edit {
            return None;
        }
        let verb = if is_edit && !is_model { Verb::Touch } else { Verb::Files(Access::Read) };
        nouns::one(verb, &clause[at..]).map(|(aims, _)| aims)
    };
    (1..clause.len()).filter_map(aims_at).flatten().collect()
}
