//! Text that a commit or pull request must or must not have: "no co-author trailers".

mod features;
mod findings;

use piton_text::prose;

use super::RuleText;
use super::wording::{COMMITS, PULL_REQUESTS, is_about_messages, sentences, take_back_bans_on};
use crate::check::{Check, Policy, Target};
use crate::compile::lexicon::{self as lex, PhraseList};
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Token, tokenize};
use crate::compile::{CompiledStatement, Lifespan, retracted_topic};
use crate::tables::Action;
use crate::text::{TextCondition, TextScope, TextTest};
use features::{BODY, SIGN_OFF};
use findings::Finding;

/// A statement without one of these, in its words or its heading, is not about messages.
const CUES: [&str; 10] = [
    "commit", "footer", "author", "attribution", "pull req", "pr ", "prs", "sign", "generated",
    "subject",
];
/// The words of a longer sentence, or of a longer heading, may have nothing to do with each other.
const MAX_SENTENCE_LENGTH: usize = 60;
const MAX_HEADING_LENGTH: usize = 8;

/// With one of these, a sentence is about software that handles messages, or about old ones.
const NOT_OWN_MESSAGES: PhraseList = "
    regex, regexes, parser, parse, parses, linter, validator, validate, validates, generator, hook,
    action, bot, existing, last|previous|that commit, if, optional";
const PAST: PhraseList = "was, were, had";
const ALLOWING: PhraseList = "is|are now? fine|ok|okay|allowed, you can|may, feel free";
const REQUESTING: PhraseList = "add, include, put, mention, credit, use, keep";
const NEGATIONS: PhraseList = "no, not, never, dont, without, out, off, free, stop, only";

pub(super) fn guess(rule: &RuleText<'_>, compiled: &mut CompiledStatement) {
    let label = rule.context.lines().last().unwrap_or_default();
    let words = format!("{label} {} ", rule.text).to_lowercase();
    if !prose::contains_any(&words, &CUES) {
        return;
    }
    let mut heading = tokenize(label.trim_start_matches('#'));
    if heading.len() > MAX_HEADING_LENGTH {
        heading.clear();
    }
    for sentence in sentences(&rule.tokens).filter(|it| it.len() <= MAX_SENTENCE_LENGTH) {
        let Some(span) = span_of(sentence) else { continue };
        let spelled = findings::spelled_out(sentence);
        let is_under_heading = !is_about_messages(&spelled) && !sentence.has(lex::FILES_OR_CODE);
        let about = if is_under_heading { &heading } else { &spelled };
        for part in sentence.split(|token| matches!(token.text, ";" | "-") || token.is("but")) {
            if let Some(topic) = retracted_topic(part.past(lex::PREFIXES)) {
                record(Policy::Permit, findings::permitted(topic, true), about, span, compiled);
                continue;
            }
            let said = findings::read(part, is_about_messages(about), &heading);
            if !said.is_empty() {
                take_back_bans_on(part, compiled);
            }
            record(Policy::Deny, said, about, span, compiled);
            let mut clauses = part.split(Token::ends_clause);
            let is_request = clauses.any(|clause| clause.past(lex::PREFIXES).starts(REQUESTING));
            if (part.has(ALLOWING) || is_request) && !part.has(NEGATIONS) {
                let span = if part.has(ALLOWING) { span } else { Lifespan::Turn };
                let permitted = findings::permitted(part, is_about_messages(about));
                record(Policy::Permit, permitted, about, span, compiled);
            }
        }
    }
}

/// `None` if the sentence is not about the messages that the agent writes.
fn span_of(sentence: &[Token<'_>]) -> Option<Lifespan> {
    let first = sentence.clause();
    if first.has(NOT_OWN_MESSAGES) || (first.has(PAST) && !first.has(lex::NEVER_OR_MUST)) {
        None
    } else if sentence.has(lex::THIS_COMMIT) {
        Some(Lifespan::Turn)
    } else {
        Some(Lifespan::Lasting)
    }
}

/// `about` is the words that may name commits, pull requests or both.
fn record(
    policy: Policy,
    findings: Vec<Finding>,
    about: &[Token<'_>],
    span: Lifespan,
    compiled: &mut CompiledStatement,
) {
    // "PR titles follow Conventional Commits" is not about commits.
    let is_name = |at: usize| at > 0 && about[at - 1].is(lex::CONVENTIONAL_OR_SEMANTIC);
    let names_commits = || (0..about.len()).any(|at| about[at..].starts(COMMITS) && !is_name(at));
    for (test, pattern, name) in findings {
        let Ok(condition) = TextCondition::new(test, &pattern, TextScope::Code) else { continue };
        let mut targets = Vec::new();
        if names_commits() || !about.has(PULL_REQUESTS) {
            targets.push(Target::Action(Action::Commit));
        }
        let is_for_all = test == TextTest::Adds && !is_about_messages(about);
        if (about.has(PULL_REQUESTS) || is_for_all) && name != BODY.name && name != SIGN_OFF.name {
            targets.push(Target::Action(Action::OpenPullRequest));
            targets.push(Target::Command(["gh", "pr", "edit"].map(String::from).to_vec()));
        }
        for target in targets {
            let mut check = Check::new(policy, target);
            check.when.text.push(condition.clone().named(&name));
            compiled.add_guess("messages", check, span);
        }
    }
}
