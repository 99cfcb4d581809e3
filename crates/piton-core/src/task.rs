//! The request in progress: the prompts that the agent is working on. Briefs and digests share this.

use crate::brief::PromptText;
use crate::prompt;

/// Of the prompts that add to a request, only the newest few are part of it. The rest are history.
const MAX_ADDITIONS: usize = 3;

/// How a short prompt shows that it goes on with the last one.
const FOLLOW_UPS: &[&str] = &[
    "yes", "yeah", "yep", "sure", "go ahead", "keep going", "carry on", "continue", "proceed",
    "option",
];
const MAX_FOLLOW_UP_LEN: usize = 60;

/// A prompt that may not have been answered yet.
pub struct OpenPrompt<T> {
    pub prompt: PromptText,
    /// True if it arrived while the agent was working on the prompt before it.
    pub is_queued: bool,
    /// The caller's own identifier for the prompt.
    pub key: T,
}

/// The last prompt that sets a task and those that add to it, oldest first. `newest_first` is read
/// only as far back as that task.
pub fn in_progress<T>(newest_first: impl IntoIterator<Item = OpenPrompt<T>>) -> Vec<OpenPrompt<T>> {
    let mut request: Vec<OpenPrompt<T>> = Vec::new();
    let mut prompts = newest_first.into_iter().peekable();
    while let Some(open) = prompts.next() {
        let is_first = prompts.peek().is_none() || !(open.is_queued || follows_up(&open.prompt));
        request.push(open);
        if is_first {
            break;
        }
    }
    let first = request.pop();
    while request.len() > MAX_ADDITIONS {
        // Drop a mere "ok" before any prompt that has content.
        let is_empty = |open: &OpenPrompt<T>| prompt::is_acknowledgement(&open.prompt.text);
        request.remove(request.iter().rposition(is_empty).unwrap_or(request.len() - 1));
    }
    first.into_iter().chain(request.into_iter().rev()).collect()
}

/// True if a prompt sets no task of its own: it says "ok", agrees to something, or only states rules.
fn follows_up(PromptText { reference, text }: &PromptText) -> bool {
    if prompt::is_acknowledgement(text) {
        return true;
    }
    if text.len() <= MAX_FOLLOW_UP_LEN {
        let words =
            format!(" {} ", text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), " "));
        if FOLLOW_UPS.iter().any(|word| words.contains(&format!(" {word} "))) {
            return true;
        }
    }
    let statements = prompt::split(text, &prompt::regions(text), *reference);
    statements.iter().all(|statement| statement.item.triage.pinned)
}
