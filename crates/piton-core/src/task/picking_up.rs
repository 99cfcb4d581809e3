//! Tells a prompt that only asks where things stand from one that gives a session its subject.

use piton_text::cues::Words;

use super::follow_up::{content_words, content_words_besides, starts_task};
use crate::{Id, Item, Masked, prompt};

/// Words that point at an earlier session.
const EARLIER: &[&str] =
    &["earlier", "left", "previous", "previously", "recap", "resume", "session", "yesterday"];

/// Other words with which people greet an agent and ask it to catch up.
const CATCHING_UP: &[&str] = &[
    "catch", "chat", "clear", "cleared", "conversation", "doing", "done", "far", "going", "good",
    "got", "hello", "hey", "hi", "last", "leave", "lets", "morning", "night", "off", "pick",
    "piton", "remember", "remind", "run", "speed", "stand", "status", "stop", "stopped",
    "summarise", "summarize", "summary", "tell", "things", "time", "tool", "use", "working",
];

const MAX_QUESTION_LEN: usize = 300;
/// "Go on with the billing work" has at most this many telling words. In another language every word
/// counts as telling.
const MAX_ENGLISH_WORDS: usize = 2;
const MAX_FOREIGN_WORDS: usize = 8;
const ENGLISH: &[&str] = &["and", "for", "is", "of", "on", "the", "to", "when", "with"];

/// True for "where were we?", "hi" and "continue", which name neither work nor a rule.
pub fn names_no_work(text: &str) -> bool {
    // One word alone is a greeting in any language.
    let allowed = usize::from(!text.trim().contains(' '));
    content_words_besides(text, &[EARLIER, CATCHING_UP].concat()) <= allowed && !has_rule(text)
}

/// True if a prompt could be what has an agent look for an earlier session, in any language.
pub fn may_ask_for_earlier_work(text: &str) -> bool {
    let words = Words::new(text);
    let most = if words.contains_any(ENGLISH) { MAX_ENGLISH_WORDS } else { MAX_FOREIGN_WORDS };
    let is_vague = || content_words(text) <= most && !starts_task(text) && !has_rule(text);
    text.len() <= MAX_QUESTION_LEN
        && (text.contains(['?', '？']) || words.contains_any(EARLIER) || is_vague())
}

/// What a prompt asks for, to know its session by. It has no rule, since that may have been lifted,
/// and no statement that `has_ended`.
pub fn subject_of(text: &str, has_ended: impl Fn(Id) -> bool) -> String {
    let items = items_of(text).filter(|item| !item.triage.pinned && !has_ended(item.id));
    Vec::from_iter(items.map(|item| item.text)).join(" ")
}

fn has_rule(text: &str) -> bool {
    items_of(text).any(|item| item.triage.pinned)
}

fn items_of(text: &str) -> impl Iterator<Item = Item> {
    let statements = prompt::statements(&Masked::new(text), Id::of_prompt("", text));
    statements.into_iter().filter(|it| !it.range.is_empty()).map(|statement| statement.item)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_about_the_past_names_no_work() {
        for text in [
            "Where were we?",
            "Good morning! Where did we leave off yesterday?",
            "pick up where we left off",
            "Remind me what we were working on in the last session.",
            "run piton resume",
            "continue",
            "hola",
        ] {
            assert!(names_no_work(text), "{text}");
        }
        for text in ["Which shard?", "Add a resume upload form.", "Never use npm."] {
            assert!(!names_no_work(text), "{text}");
        }
    }

    #[test]
    fn any_short_question_may_ask_for_earlier_work_and_a_plain_order_does_not() {
        for text in [
            "Wo waren wir stehen geblieben?",
            "我们上次做到哪了？",
            "Finish the billing migration from yesterday.",
            "sigamos con lo de ayer",
        ] {
            assert!(may_ask_for_earlier_work(text), "{text}");
        }
        for text in ["Fix the login form.", "The cart page crashes on Safari.", "Never use npm."] {
            assert!(!may_ask_for_earlier_work(text), "{text}");
        }
    }
}
