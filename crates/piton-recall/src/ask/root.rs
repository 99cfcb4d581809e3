//! The loop: the root model writes a script, and sees only what it prints.

use std::process::Command;
use std::time::{Duration, Instant};

use piton_model::ChatTurn;

use super::model::{BudgetedModel, CUT_OFF};
use super::{Draft, Error, Limit, prompts};
use crate::text::start_of;
use crate::{History, Output, Sandbox, SandboxError, SandboxLimits};

const OUTPUT_WIDTH: usize = 4000;
/// Older exchanges are clipped, which keeps the prompt small. Their variables remain.
const WHOLE_EXCHANGES: usize = 4;
const CLIPPED_WIDTH: usize = 300;
const MAX_CONSECUTIVE_FAILURES: u32 = 4;

pub(super) fn answer(
    question: &str,
    history: &dyn History,
    model: &BudgetedModel,
    program: &dyn Fn() -> Command,
) -> Result<Draft, Error> {
    let limits = model.budget.limits;
    let sandbox_limits =
        SandboxLimits { time: limits.script_time, memory: limits.memory, output: OUTPUT_WIDTH };
    let start = || Sandbox::start(program(), history, sandbox_limits);
    let mut sandbox = start()?;
    let mut dialogue = Dialogue::about(question, sandbox.size()?);
    let mut failures = 0;
    let mut has_run = false;
    let mut script_error = None;
    let limit = loop {
        if failures == MAX_CONSECUTIVE_FAILURES {
            break Limit::Failures;
        }
        if dialogue.exchanges.len() + 1 >= limits.turns as usize {
            break Limit::Turns;
        }
        let turns = dialogue.turns("");
        let reply = match model.turn(&dialogue.system, &turns) {
            Err(Error::Limit(limit)) => break limit,
            reply => reply?,
        };
        let code = match ReplyContent::of(&reply) {
            ReplyContent::Script(code) => code,
            // Before any script has run, plain words can only be a guess.
            ReplyContent::Prose if has_run => {
                return Ok(Draft { text: reply, limit: None, script_error });
            }
            ReplyContent::Prose | ReplyContent::Nothing => {
                failures += 1;
                dialogue.add(start_of(&reply, CLIPPED_WIDTH), prompts::NO_SCRIPT, "");
                continue;
            }
        };
        if !sandbox.is_alive() {
            sandbox = start()?;
        }
        let left = model.budget.working_deadline().saturating_duration_since(Instant::now());
        let sub_model = model.for_script(&dialogue.system, &turns);
        let script = format!("```js\n{code}\n```");
        match sandbox.run_within(limits.script_time.min(left), &code, Some(&sub_model)) {
            Ok(Output { answer: Some(text), .. }) => {
                return Ok(Draft { text, limit: None, script_error: None });
            }
            Ok(Output { text, answer: None }) => {
                failures = 0;
                has_run = true;
                script_error = None;
                let note = if text.is_empty() { "It printed nothing." } else { "It printed:" };
                dialogue.add(&script, note, &text);
            }
            Err(error) => {
                failures += 1;
                let (note, cause) = match &error {
                    SandboxError::Script { error, .. } => ("It failed:", error.clone()),
                    _ => ("It failed, and the next script gets a new sandbox:", error.to_string()),
                };
                dialogue.add(&script, note, &error.to_string());
                script_error = Some(cause);
            }
        }
    };
    let reply = model.last_turn(&dialogue.system, &dialogue.turns(&prompts::last_call(limit)))?;
    let left = model.budget.deadline().saturating_duration_since(Instant::now());
    match best_answer(reply, &mut sandbox, limits.script_time.min(left)) {
        Some(text) => Ok(Draft { text, limit: Some(limit), script_error }),
        None => Err(script_error.map_or(Error::Limit(limit), |it| Error::Script(limit, it))),
    }
}

/// Asked for plain words, a model may still write a script. That is no answer unless it gives one.
fn best_answer(reply: String, sandbox: &mut Sandbox, time: Duration) -> Option<String> {
    match ReplyContent::of(&reply) {
        ReplyContent::Script(code) if code.contains("answer(") => {
            sandbox.run_within(time, &code, None).ok()?.answer
        }
        ReplyContent::Script(_) | ReplyContent::Nothing if reply.starts_with("```") => None,
        _ => Some(reply).filter(|reply| !reply.is_empty()),
    }
}

/// What a reply of the root model holds.
#[derive(Debug, PartialEq)]
enum ReplyContent {
    /// The first script in the reply. A model that writes more has imagined the script's output.
    Script(String),
    Prose,
    /// The reply is empty, or was cut off in or after a script, which may then be a draft.
    Nothing,
}

impl ReplyContent {
    fn of(reply: &str) -> Self {
        let mut lines = reply.lines();
        while let Some(line) = lines.next() {
            let Some(label) = line.trim().strip_prefix("```") else { continue };
            let Some(length) = lines.clone().position(|line| line.trim() == "```") else {
                return Self::Nothing;
            };
            let block = Vec::from_iter(lines.by_ref().take(length + 1));
            if ["", "js", "javascript", "repl"].contains(&label.trim().to_lowercase().as_str()) {
                let script = Self::Script(block[..length].join("\n"));
                return if reply.ends_with(CUT_OFF) { Self::Nothing } else { script };
            }
        }
        if reply.is_empty() { Self::Nothing } else { Self::Prose }
    }
}

struct Dialogue {
    system: String,
    opening: String,
    exchanges: Vec<Round>,
}

struct Round {
    reply: String,
    note: &'static str,
    output: String,
}

impl Dialogue {
    fn about(question: &str, (passages, bytes): (usize, usize)) -> Self {
        let opening =
            format!("The history has {passages} passages, {bytes} bytes.\n\nQuestion: {question}");
        Self { system: prompts::root(), opening, exchanges: Vec::new() }
    }

    fn add(&mut self, reply: &str, note: &'static str, output: &str) {
        // Servers refuse an empty message.
        let reply = if reply.is_empty() { "…" } else { reply };
        self.exchanges.push(Round { reply: reply.into(), note, output: output.into() });
        if let Some(old) = self.exchanges.iter_mut().nth_back(WHOLE_EXCHANGES) {
            for text in [&mut old.reply, &mut old.output] {
                if text.chars().count() > CLIPPED_WIDTH {
                    *text = format!("{}\n[clipped]", start_of(text, CLIPPED_WIDTH));
                }
            }
        }
    }

    /// The conversation so far. `closing` is appended to the last message, since some servers
    /// insist that roles alternate.
    fn turns(&self, closing: &str) -> Vec<ChatTurn> {
        let mut turns = Vec::new();
        let mut user_text = self.opening.clone();
        for Round { reply, note, output } in &self.exchanges {
            turns.extend([ChatTurn::User(user_text), ChatTurn::Assistant(reply.clone())]);
            user_text = match output.as_str() {
                "" => note.to_string(),
                output => format!("{note}\n{}", prompts::as_data(output)),
            };
        }
        turns.push(ChatTurn::User(if closing.is_empty() {
            user_text
        } else {
            user_text + "\n\n" + closing
        }));
        turns
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_first_whole_script_is_run() {
        let two = "So:\n```sh\nls\n```\n```JavaScript\na\nb\n```\nThen\n```js\nanswer(1)\n```";
        assert_eq!(ReplyContent::of(two), ReplyContent::Script("a\nb".into()));
        assert_eq!(ReplyContent::of("It was:\n```rust\nlet a;\n```"), ReplyContent::Prose);
        assert_eq!(ReplyContent::of("```js\nfor (const"), ReplyContent::Nothing);
    }
}
