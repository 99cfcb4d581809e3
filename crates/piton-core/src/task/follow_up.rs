//! Tells a request that stands alone from a prompt that leans on what came before it.
//!
//! In doubt a prompt leans: the task then shows one more exchange, in order, and the agent sees for
//! itself that it is over.

use piton_text::cues::{Words, phrases};
use piton_text::words::{self, WordKind};

use crate::brief::PromptText;
use crate::{prompt, prose};

/// First words that answer, correct or continue.
const OPENINGS: &[&str] = &[
    "actually", "again", "agree", "agreed", "ah", "also", "alright", "and", "approve", "approved",
    "both", "but", "continue", "correct", "either", "exactly", "hm", "hmm", "instead", "lgtm",
    "nah", "neither", "no", "nope", "oh", "oops", "option", "or", "proceed", "resume", "retry",
    "same", "sorry", "still", "sure", "wait", "y", "ya", "yea", "yeah", "yep", "yes", "yup",
    // German, French, Spanish, Portuguese, Italian and Russian.
    "ja", "nein", "weiter", "oui", "non", "sí", "si", "vale", "dale", "sim", "sì", "да", "нет",
];

/// Phrases that point at something said before, in a short prompt.
const POINTERS: &[&str] = &[
    "above", "again", "approach", "as well", "both", "carry on", "continue", "first one",
    "go ahead", "go for", "go on", "go with", "i agree", "instead", "it", "its", "keep going",
    "last one", "latter", "former", "left off", "next one", "next step", "option", "other one",
    "phase", "proceed", "remaining", "same", "second one", "sounds good", "step", "still", "that",
    "thats", "the plan", "the rest", "them", "there", "these", "they", "third one", "this",
    "those", "too", "were doing", "you proposed", "you said", "you suggested", "your",
];

/// Words that say how to go on, and nothing about what with.
const EMPTY_WORDS: &[&str] = &[
    "awesome", "back", "exactly", "finish", "love", "makes", "more", "next", "okay", "sense",
    "ship", "start", "try", "whatever", "work", "works", "yeah", "yep", "yes",
];

/// A prompt with fewer telling words names no task.
const MIN_REQUEST_WORDS: usize = 3;
/// A longer prompt says by itself what "it" is, and is more than an answer.
const MAX_LEANING_LEN: usize = 200;
const MAX_SHORT_ANSWER_LEN: usize = 80;
const MAX_QUESTION_LEN: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PromptRole {
    Request,
    FollowUp,
    /// It sets rules and asks for nothing.
    RulesOnly,
}

/// `reply_before` is how the agent ended the turn before the prompt.
pub(super) fn role_of(prompt: &PromptText, reply_before: Option<&str>) -> PromptRole {
    let regions = prompt::regions(&prompt.text);
    let statements = prompt::split(&prompt.text, &regions, prompt.reference);
    if regions.iter().any(|region| region.voice == prompt::Voice::Plan) {
        return PromptRole::Request;
    }
    // A bare paste has no typed words. It is mostly output that the agent asked for or caused.
    let own = regions.iter().filter(|region| region.voice == prompt::Voice::Own);
    let typed = Vec::from_iter(own.map(|region| &prompt.text[region.range.clone()])).join("\n");
    if statements.iter().all(|statement| statement.item.triage.pinned) {
        let has_task = statements.iter().any(|statement| also_sets_task(&statement.item.text));
        return if has_task { PromptRole::FollowUp } else { PromptRole::RulesOnly };
    }
    let answers_question =
        typed.len() <= MAX_LEANING_LEN && reply_before.and_then(closing_question).is_some();
    if answers_question || leans(&typed) { PromptRole::FollowUp } else { PromptRole::Request }
}

/// True if a rule's statement also sets a task: "fix the header, and never touch the footer".
pub(crate) fn also_sets_task(rule: &str) -> bool {
    Words::new(rule).clauses().count() > 1 && starts_task(rule)
}

/// True if a prompt means little without the question that it answers.
pub fn is_short_answer(text: &str) -> bool {
    text.len() <= MAX_SHORT_ANSWER_LEN && (opens_as_answer(text) || content_words(text) <= 1)
}

fn leans(text: &str) -> bool {
    let is_command = text.starts_with('/') && text.contains(' ');
    if is_command {
        return false;
    }
    opens_as_answer(text)
        || (text.len() <= MAX_LEANING_LEN
            && (Words::new(text).contains_any(POINTERS) || !names_task(text)))
}

/// "add a cart" names a task in two telling words, since one of them is the order.
fn names_task(text: &str) -> bool {
    content_words(text) + usize::from(starts_task(text)) >= MIN_REQUEST_WORDS
}

pub(super) fn starts_task(text: &str) -> bool {
    Words::new(text).clauses().any(|clause| clause.starts_with_any(phrases::TASK_STARTS))
}

/// True for "yes, but …", and for answers by number or letter: "1. keep it", "b) the second".
fn opens_as_answer(text: &str) -> bool {
    let first = text.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty());
    let first = first.unwrap_or_default().to_lowercase();
    let is_label = first.len() <= 2
        && text.trim_start().get(first.len()..).is_some_and(|rest| {
            rest.starts_with([')', '.', ':']) || first.bytes().all(|byte| byte.is_ascii_digit())
        });
    is_label || OPENINGS.contains(&first.as_str())
}

/// How many words of a text say what it is about. Only its start is read.
pub(super) fn content_words(text: &str) -> usize {
    content_words_besides(text, &[])
}

pub(super) fn content_words_besides(text: &str, ignored: &[&str]) -> usize {
    let (mut plain, mut characters) = (0, 0);
    words::split(&text[..prose::floor_boundary(text, 2000)], |word| {
        let is_empty = word.text.len() == 1
            || words::is_stop_word(&words::stem(word.text))
            || [phrases::ACKNOWLEDGEMENTS, EMPTY_WORDS, OPENINGS, POINTERS, ignored]
                .iter()
                .any(|list| list.contains(&word.text));
        plain += usize::from(word.kind == WordKind::Plain && !is_empty);
        characters += usize::from(word.kind == WordKind::Character);
    });
    // In a script without spaces, there is about one such word in three characters.
    plain + characters / 3
}

/// The last question near the end of the agent's reply, if there is one.
pub fn closing_question(reply: &str) -> Option<&str> {
    const SEARCHED_LINES: usize = 6;
    let lines = reply.lines().rev().filter(|line| !line.trim().is_empty()).take(SEARCHED_LINES);
    let sentences = lines
        .flat_map(|line| prose::sentences(line).into_iter().rev().map(move |range| &line[range]));
    let is_question =
        |sentence: &&str| sentence.trim_end_matches(['*', ')']).ends_with(['?', '？']);
    sentences.filter(is_question).find(|question| question.len() <= MAX_QUESTION_LEN)
}
