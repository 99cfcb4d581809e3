//! What a line of the user's says about a text next to it: "here is their README:", "is this right?".

use super::own;
use crate::prose;
use piton_text::cues::{self, Words};

const DOCUMENTS: &[&str] = &[
    "advisory", "announcement", "article", "blog", "changelog", "contributing", "contributing.md",
    "doc", "docs", "document", "documentation", "draft", "e-mail", "email", "excerpt", "guide",
    "handbook", "mail", "manual", "memo", "paste", "postmortem", "description", "prd", "proposal",
    "readme", "readme.md", "release notes", "rfc", "runbook", "spec", "summary", "thread",
    "ticket", "transcript", "tutorial", "tweet", "wiki",
];
/// Texts that are also parts of a program, as in "can you update this page?".
const OUTPUTS: &[&str] =
    &["comment", "config", "log", "logs", "message", "output", "page", "post", "report", "text"];
/// Texts that people also type themselves: "here's the issue:", "my feedback:".
const OPINIONS: &[&str] = &[
    "advice", "analysis", "answer", "comments", "feedback", "findings", "guidelines",
    "instructions", "issue", "notes", "plan", "policy", "prompt", "reply", "response", "review",
    "suggestion", "suggestions",
];
/// Words that present a text, as in "here is the log:". "a few things about the docs:" has none.
const PRESENTING: &[&str] =
    &["above", "below", "following", "got", "here", "heres", "pasted", "pasting", "their", "this"];
/// Words that give a text another author.
const OTHER_AUTHORS: &[&str] = &[
    "bot", "bugbot", "chatgpt", "client", "coderabbit", "codex", "colleague", "copied", "copilot",
    "coworker", "customer", "from", "gemini", "github", "got", "gpt", "her", "his", "jira",
    "other agent", "another agent", "other model", "another model", "pasted", "pasting",
    "received", "reviewer", "slack", "stackoverflow", "someone", "teammate", "their", "upstream",
    "vendor",
];
/// With one of these, what follows is the user's own, whatever else the line says.
const OWN_AUTHOR: &[&str] =
    &["from me", "from now", "from here", "from our", "i want", "i need", "id like", "my thoughts"];
/// A line that ends in one of these reports what someone else said.
const SPEECH: &[&str] = &[
    "answered", "commented", "posted", "reads", "recommends", "replied", "said", "say", "says",
    "sent", "sent over", "suggested", "suggests", "wrote", "writes", "told me", "gave me",
];
/// Phrases that pass a text on, anywhere in the line.
const PASSING_ON: &[&str] = &[
    "found this", "left this", "posted this", "said this", "says this", "sent me this",
    "sent this", "told me this", "gave me this", "wrote this", "suggested this",
];
/// What people ask to have done to a text, as opposed to what it describes.
const TEXT_TASKS: &[&str] = &[
    "address", "check", "convert", "critique", "evaluate", "explain", "proofread", "reformat",
    "review", "reword", "rewrite", "shorten", "summarise", "summarize", "tldr", "translate",
    "turn this", "typos",
];
/// How people ask about a text without naming it.
const INSPECTING: &[&str] = &[
    "is this accurate", "is this right", "is this correct", "is this true", "is this still",
    "is this valid", "is this up to date", "is this any good", "is any of this", "does this look",
    "does this make sense", "following make sense", "parts of this", "part of this",
    "does this apply", "what does this mean", "what do you think", "what do you make",
    "do you agree", "thoughts", "wdyt", "proofread", "summarise this", "summarize this",
    "translate", "review this", "explain this", "rewrite this", "shorten this", "evaluate this",
    "fact check", "tldr",
];
/// How a line starts that introduces the user's own description of the work.
const BRIEFING: &[&str] = &["build", "create", "follow", "implement", "make", "obey", "my"];
const REQUESTING: &[&str] = &["can you", "could you", "can we", "would you", "will you"];

/// A line of the user's, which may be about a text before or after it.
pub(super) struct Mention<'a> {
    line: &'a str,
    words: Words,
}

impl<'a> Mention<'a> {
    pub(super) fn of(line: &'a str) -> Self {
        Self { line, words: Words::new(line) }
    }

    /// Only the last sentence of a line introduces what follows its colon.
    pub(super) fn of_lead_in(line: &'a str) -> Self {
        Self::of(prose::sentences(line).pop().map_or("", |range| &line[range]))
    }

    /// True for "here is their README:" or "the reviewer wrote:".
    pub(super) fn presents_text(&self) -> bool {
        let is_presented = self.has(PRESENTING) || self.words.len() <= 2;
        let has_author = self.has(OTHER_AUTHORS);
        let names_text = ((self.has(DOCUMENTS) || self.has(OUTPUTS))
            && (is_presented || has_author))
            || (self.has(OPINIONS) && has_author && !self.has(&["my"]));
        let is_inspected = self.has(INSPECTING) && self.words.len() > 1;
        let are_own_rules = (cues::labels_rules(self.line) && !self.has(&["their"]))
            || self.words.starts_with_any(&["follow", "obey"])
            || own::declared(self.line).is_some();
        (self.reports_speech() || names_text || is_inspected)
            && !are_own_rules
            && !self.has(OWN_AUTHOR)
    }

    /// True if the text is surely someone else's. "my boss says: never push" passes on a rule.
    pub(super) fn quotes_another(&self) -> bool {
        let names_text = self.has(DOCUMENTS) || self.has(OPINIONS);
        let has_author = self.has(OTHER_AUTHORS);
        let is_foreign =
            if self.reports_speech() { names_text || has_author } else { names_text && has_author };
        is_foreign && self.presents_text()
    }

    /// True for "is this README accurate?" or "Ana sent me this.": the line is about a text in the
    /// prompt, and does not ask for what that text describes.
    pub(super) fn names_text(&self) -> bool {
        let is_examined = self.has(TEXT_TASKS) || self.has(INSPECTING) || self.has(OTHER_AUTHORS);
        let is_named = (self.points_at(DOCUMENTS) && (is_examined || self.is_question()))
            || ((self.points_at(OPINIONS) || self.points_at(OUTPUTS)) && is_examined);
        (is_named || self.has(PASSING_ON) || self.reports_speech()) && self.may_be_about_paste()
    }

    /// True for "this README", "here's an old README" or "the README above".
    fn points_at(&self, nouns: &[&str]) -> bool {
        const MAX_WORDS_BETWEEN: usize = 2;
        self.words.clauses().any(|clause| {
            let words = Vec::from_iter(clause.splits().map(|(word, _)| word));
            (0..words.len()).filter(|&at| nouns.contains(&words[at])).any(|at| {
                let before = &words[at.saturating_sub(MAX_WORDS_BETWEEN + 1)..at];
                before.iter().any(|word| PRESENTING.contains(word) || *word == "these")
                    || matches!(words.get(at + 1), Some(&("above" | "below")))
            })
        })
    }

    /// True for "is this right?", which people also ask about what they typed.
    pub(super) fn inspects(&self) -> bool {
        self.has(INSPECTING) && self.may_be_about_paste()
    }

    /// True for a question, but not for a request such as "can you fix it?".
    pub(super) fn is_question(&self) -> bool {
        self.line.ends_with(['?', '？']) && !self.words.starts_with_any(REQUESTING)
    }

    /// True for "turn this into a checklist" or "write this into CONTRIBUTING.md".
    pub(super) fn hands_over_text(&self) -> bool {
        self.has(PRESENTING)
            && (self.has(TEXT_TASKS) || self.has(DOCUMENTS))
            && self.may_be_about_paste()
    }

    /// True for "Build a todo app." or "My rules:", after which the user goes on.
    pub(super) fn is_own_brief(&self) -> bool {
        let order = self.words.clauses().next();
        let order = order.map(|clause| clause.after_any(REQUESTING).unwrap_or(clause));
        order.is_some_and(|order| order.starts_with_any(BRIEFING))
            || self.has(OWN_AUTHOR)
            || (prose::is_lead_in(self.line) && cues::labels_rules(self.line))
    }

    /// False if the line points to a file or an address, or introduces the user's own words.
    fn may_be_about_paste(&self) -> bool {
        let names_path =
            self.line.split(' ').any(|word| word.starts_with('@') || word.contains('/'));
        !names_path && !self.is_own_brief()
    }

    fn reports_speech(&self) -> bool {
        let spoken = Vec::from_iter(self.words.words()).join(" ");
        let ends_in_verb = SPEECH.iter().any(|verb| spoken.ends_with(&format!(" {verb}")));
        (ends_in_verb || self.has(PASSING_ON)) && !self.has(&["i", "we", "lets", "should"])
    }

    pub(super) fn has(&self, phrases: &[&str]) -> bool {
        self.words.contains_any(phrases)
    }
}
