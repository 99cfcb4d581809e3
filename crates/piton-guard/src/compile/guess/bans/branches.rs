//! Rules about branches: where work must not happen, and how a new branch is named.

use super::clauses::Ban;
use super::hints::ends_phrase;
use super::{deny, own};
use crate::check::{Access, Check, Paths, Target};
use crate::compile::lexicon as lex;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::Token;
use crate::tables::Action;
use crate::text::{TextCondition, TextScope, TextTest};

/// What a rule means by the main branch, if it names none.
const MAIN_BRANCHES: [&str; 2] = ["main", "master"];

/// "direct commits or pushes to main", "edit files on master".
pub(super) fn banned(ban: &Ban<'_, '_>) -> Vec<Check> {
    let verbs = [own::COMMITTING, lex::PUSHING, "pushes", own::WORKING, own::BRANCH_FILLERS];
    let is_known = |word: &&Token<'_>| word.text == "," || verbs.iter().any(|list| word.is(list));
    let (head, place) = ban.words.split_at(ban.words.iter().take_while(is_known).count());
    let branches = match place.after(own::BRANCH_LINKS) {
        Some(pronoun) if pronoun.starts(own::STANDING_IN) && ban.earlier.has(lex::BRANCH_NOUNS) => {
            names_in(ban.earlier)
        }
        Some(words) => named_at(words),
        None => Vec::new(),
    };
    if branches.is_empty() || ban.has_condition {
        return Vec::new();
    }
    let pushes = head.has(lex::PUSHING) || head.has("pushes");
    let works = head.has(own::WORKING) && !head.has(own::COMMITTING) && !pushes;
    let edits = works && place.starts(own::ON_OR_IN);
    checks(&branches, [edits, works || head.has(own::COMMITTING), pushes])
}

/// The branches that `words` start with: "main or master", "a protected branch (main, develop)".
fn named_at(words: &[Token<'_>]) -> Vec<String> {
    let is_filler = |word: &Token<'_>| word.is_break() || word.is(own::BRANCH_LIST_WORDS);
    let length = words.iter().take_while(|word| is_name(word) || is_filler(word)).count();
    let (list, rest) = words.split_at(length);
    let names = names_in(list);
    // "the main thread" is no branch.
    if !ends_phrase(rest) && list.last().is_some_and(is_name) {
        Vec::new()
    } else if names.is_empty()
        && list.has(lex::SHARED_BRANCH_ADJECTIVES)
        && list.has(lex::BRANCH_NOUNS)
    {
        MAIN_BRANCHES.map(str::to_owned).into()
    } else {
        names
    }
}

/// True for a usual name of a branch, and for a glob such as `release/*`.
fn is_name(word: &Token<'_>) -> bool {
    Token::word(word.text).is(own::LONG_LIVED_BRANCHES) || word.text.ends_with("/*")
}

fn names_in(words: &[Token<'_>]) -> Vec<String> {
    words.iter().filter(|word| is_name(word)).map(|word| word.text.to_lowercase()).collect()
}

/// Checks on editing, committing and pushing on the branches, for those of the three that are set.
fn checks(branches: &[String], [edits, commits, pushes]: [bool; 3]) -> Vec<Check> {
    let on_branch = |action| Check { naming: branches.to_vec(), ..deny(Target::Action(action)) };
    let mut editing = deny(Target::Files(Access::Write, Paths::All));
    editing.when.branch = branches.to_vec();
    let all =
        [(edits, editing), (commits, on_branch(Action::Commit)), (pushes, on_branch(Action::Push))];
    all.into_iter().filter_map(|(is_set, check)| is_set.then_some(check)).collect()
}

/// "Always work on a feature branch", "all changes go through a pull request".
pub(super) fn workflow(sentence: &[Token<'_>]) -> Vec<Check> {
    if sentence.past(lex::PREFIXES).past(own::HABITS).starts(own::STAYING_ON_BRANCH) {
        return [Action::CreateBranch, Action::SwitchBranch]
            .map(|it| deny(Target::Action(it)))
            .into();
    }
    let has = |phrases| {
        (0..sentence.len()).any(|at| {
            let is_negated = sentence[..at]
                .rsplit(Token::is_break)
                .next()
                .unwrap_or_default()
                .has(own::NEGATING);
            sentence[at..].after_loosely(phrases).is_some() && !is_negated
        })
    };
    let is_rule =
        sentence.has(own::HABITS) && !sentence.past(lex::PREFIXES).starts(lex::IF_OR_WHEN);
    let (is_branching, is_reviewed) =
        (is_rule && has(own::WORKING_ON_A_BRANCH), is_rule && has(own::REVIEWING));
    if !is_branching && !is_reviewed {
        return Vec::new();
    }
    // In "off develop" or "never on develop" it is a name, and in "develop on a branch" a verb.
    let named = (0..sentence.len()).filter_map(|at| sentence[at..].after(own::BEFORE_BASE));
    let mut branches = Vec::from(MAIN_BRANCHES.map(str::to_owned));
    for name in named.flat_map(named_at) {
        if !branches.contains(&name) && !name.contains('*') {
            branches.push(name);
        }
    }
    let edits = is_branching && !sentence.has(own::COMMITTING);
    checks(&branches, [edits, true, true])
}

/// "Branch names start with `feat/` or `fix/`."
pub(super) fn prefixes(sentence: &[Token<'_>]) -> Vec<Check> {
    if !sentence.has(own::NAMING_BRANCHES) || sentence.has(own::NEGATING) {
        return Vec::new();
    }
    // Examples may be some of many.
    let end = (0..sentence.len()).find(|&at| sentence[at..].starts(own::BEFORE_EXAMPLES));
    let words = sentence[..end.unwrap_or(sentence.len())].iter();
    let prefixes = Vec::from_iter(words.filter_map(|word| Some(word.text.split_once('/')?.0)));
    // `<type>/<name>` allows any prefix.
    let is_literal = |prefix: &&str| {
        !prefix.is_empty()
            && prefix.bytes().all(|byte| byte.is_ascii_lowercase())
            && !Token::word(prefix).is(own::PLACEHOLDERS)
    };
    if prefixes.is_empty() || !prefixes.iter().all(is_literal) {
        return Vec::new();
    }
    with_text(Action::CreateBranch, TextTest::Lacks, &format!(" ({})/", prefixes.join("|")))
}

/// "Pull requests target `develop`, never `main`."
pub(super) fn base(sentence: &[Token<'_>]) -> Vec<Check> {
    if !sentence.has(own::REVIEW_REQUESTS) || !sentence.has(own::TARGETING) {
        return Vec::new();
    }
    let rejected = (0..sentence.len()).find_map(|at| sentence[at..].after(own::BEFORE_WRONG_VALUE));
    let names = named_at(rejected.unwrap_or_default().past(own::BEFORE_REJECTED_BASE));
    if names.is_empty() {
        return Vec::new();
    }
    let names = Vec::from_iter(names.iter().map(|name| regex_syntax::escape(name))).join("|");
    let pattern = format!("(--base|-B|--target-branch)[ =]({names})( |$)");
    with_text(Action::OpenPullRequest, TextTest::Adds, &pattern)
}

fn with_text(action: Action, test: TextTest, pattern: &str) -> Vec<Check> {
    let Ok(condition) = TextCondition::new(test, pattern, TextScope::All) else {
        return Vec::new();
    };
    let mut check = deny(Target::Action(action));
    check.when.text.push(condition);
    vec![check]
}
