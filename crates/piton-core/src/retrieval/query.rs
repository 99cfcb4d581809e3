//! What a prompt or a tool call asks of the index.

use piton_guard::{FileEffect, TextChange, ToolInput};

use super::terms::{name_key, word_keys};
use super::topics;
use crate::prose;

/// The weight of the background text, relative to the query's own text.
const BACKGROUND: f64 = 0.2;
/// Only the strongest topics are looked up, since each costs a read.
const PROMPT_TOPICS: usize = 128;
const CALL_TOPICS: usize = 32;
/// A call is known by the start of its command or of the text that it writes, in bytes.
const MAX_CALL_TEXT: usize = 400;

/// What a key stands for, with how much it counts.
#[derive(Clone, Copy, Debug)]
pub(super) enum Asked {
    Word(f64),
    Topic(f64),
    /// A path or a command, with its place among the query's names.
    Name(usize),
}

/// What is being asked about.
#[derive(Clone, Debug, Default)]
pub struct RuleQuery {
    /// Sorted by key.
    pub(super) asked: Vec<(u32, Asked)>,
}

impl RuleQuery {
    /// `background` is what came just before: it decides when the text itself says little.
    pub fn new(text: &str, background: &str) -> Self {
        Self::with_topics(text, background, PROMPT_TOPICS)
    }

    /// What a call is about to do. `purpose` is the agent's own account of it, and `paths` are from
    /// the top of the project, which is `root`.
    pub fn of_call(input: &ToolInput, purpose: &str, paths: &[String], root: &str) -> Self {
        let start = |text: &str| text[..prose::floor_boundary(text, MAX_CALL_TEXT)].to_owned();
        let content = start(&content_of(input)).replace(root, "");
        let text = [start(purpose), start(&paths.join(" ")), content].join("\n");
        Self::with_topics(&text, "", CALL_TOPICS)
    }

    /// Also finds the rules that have one of these names; see [`names_in`](super::names_in).
    #[must_use]
    pub fn naming(mut self, names: impl Iterator<Item = String>) -> Self {
        let names = names.enumerate().map(|(at, name)| (name_key(&name), Asked::Name(at)));
        self.asked.extend(names);
        self.sorted()
    }

    pub fn keys(&self) -> Vec<u32> {
        self.asked.iter().map(|&(key, _)| key).collect()
    }

    pub(super) fn place_of(&self, key: u32) -> Option<usize> {
        self.asked.binary_search_by_key(&key, |&(key, _)| key).ok()
    }

    fn with_topics(text: &str, background: &str, max_topics: usize) -> Self {
        let (mut asked, mut weights) = (Vec::new(), Vec::new());
        let (own, earlier) = (topics::stems(text), topics::stems(background));
        let is_longer_by = (earlier.len() as f64 / own.len().max(8) as f64).max(1.0);
        for (stems, weight) in [(own, 1.0), (earlier, BACKGROUND / is_longer_by.sqrt())] {
            asked.extend(word_keys(&stems).into_iter().map(|key| (key, Asked::Word(weight))));
            weights.extend(topics::of(&stems).into_iter().map(|(key, own)| (key, weight * own)));
        }
        let topics = topics::strongest(topics::summed(weights), max_topics);
        asked.extend(topics.into_iter().map(|(key, weight)| (key, Asked::Topic(weight))));
        Self { asked }.sorted()
    }

    /// Of two entries with one key, the earlier stays.
    fn sorted(mut self) -> Self {
        self.asked.sort_by_key(|&(key, _)| key);
        self.asked.dedup_by_key(|&mut (key, _)| key);
        self
    }
}

/// The command of a call, or the first lines that it adds to a file.
fn content_of(input: &ToolInput) -> String {
    const MAX_LINES: usize = 40;
    let lines: Vec<&str> = match input {
        ToolInput::Shell(script) | ToolInput::ShellIn { script, .. } => {
            script.lines().take(MAX_LINES).collect()
        }
        ToolInput::Patch(patch) => {
            let added = patch.lines().filter(|line| !line.starts_with("+++"));
            added.filter_map(|line| line.strip_prefix('+')).take(MAX_LINES).collect()
        }
        ToolInput::Message(parts) => parts.iter().flatten().map(String::as_str).collect(),
        ToolInput::Files(files) => match files.first() {
            Some((_, _, Some(TextChange::Whole(text) | TextChange::Append(text)))) => {
                text.lines().take(MAX_LINES).collect()
            }
            Some((_, _, Some(TextChange::Replace(pairs)))) => (pairs.iter())
                .flat_map(|(old, new)| new.lines().map(move |line| (old, line)))
                .take(MAX_LINES)
                .filter_map(|(old, line)| (!old.contains(line)).then_some(line))
                .collect(),
            Some((FileEffect::Remove, ..)) => vec!["delete"],
            Some((FileEffect::Move, ..)) => vec!["move"],
            _ => Vec::new(),
        },
    };
    let start = |line: &&str| line[..prose::floor_boundary(line, MAX_CALL_TEXT)].trim().to_owned();
    Vec::from_iter(lines.iter().map(start)).join("\n")
}
