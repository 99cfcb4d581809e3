//! Finds the task in a request's history, for a digest or note.

use std::collections::HashSet;

use super::CutContext;
use crate::brief::PromptText;
use crate::task::{self, Step, Task};
use crate::wire::{MessageRole, PartKind, Request};
use crate::{Forgotten, Id, Masked};

/// The task, without the steps that the model can still see in the `kept` messages. `prompts` are
/// the history's, each with its message's index.
pub(super) fn task_out_of_sight<B: AsRef<[u8]>>(
    request: &Request<B>,
    context: &CutContext,
    prompts: &[(usize, PromptText)],
    kept: &HashSet<usize>,
) -> Task {
    let mut newest_first = Vec::new();
    // By their words, since hooks give a prompt another reference than the history does.
    let mut in_sight = HashSet::new();
    for (place, (index, prompt)) in prompts.iter().enumerate().rev().take(task::MAX_PROMPTS) {
        let previous = place.checked_sub(1).map(|place| prompts[place].0);
        let answer = answer_before(request, *index);
        let interrupts = answer.is_some_and(|at| request.messages()[at].has(PartKind::is_call));
        let is_queued = previous == Some(*index) || interrupts;
        newest_first.push(Step::Prompt { prompt: prompt.clone(), is_queued });
        if kept.contains(index) {
            in_sight.insert(prompt.text.trim().to_owned());
        }
        if let Some(at) = answer.filter(|&at| !is_queued && previous < Some(at)) {
            let reply = words_of(request, at, &context.forgotten);
            if kept.contains(&at) {
                in_sight.insert(reply.clone());
            }
            newest_first.push(Step::Reply(reply));
        }
    }

    let from_hooks = &context.material.task;
    let latest = prompts.last().map(|(_, prompt)| prompt.text.trim());
    let last_reply = answer_before(request, request.length()).filter(|at| kept.contains(at));
    in_sight.extend(last_reply.map(|at| words_of(request, at, &context.forgotten)));
    let mut steps = if context.whole_brief_chars.is_some()
        || from_hooks.prompts().next_back().is_some_and(|it| Some(it.text.trim()) == latest)
    {
        // Hooks also know of questions and plans, which a history has only as tool calls.
        from_hooks.steps.clone()
    } else if context.is_hooked {
        task::steps_in_progress(newest_first.iter().chain(from_hooks.steps.iter().rev()).cloned())
    } else {
        // The task may be from before the host's own compaction.
        let earlier = context.earlier.iter().rev().cloned();
        let earlier = earlier.map(|prompt| Step::Prompt { prompt, is_queued: false });
        task::steps_in_progress(newest_first.iter().cloned().chain(earlier))
    };
    steps.retain(|step| match step {
        Step::Prompt { prompt: PromptText { text, .. }, .. } | Step::Reply(text) => {
            !in_sight.contains(text.trim())
        }
        Step::Plan(plan) => !is_in_call(request, kept, plan),
        Step::Question(_) | Step::Choice { .. } => true,
    });
    // The kept messages show how the turn stands.
    Task { steps, is_turn_open: false, todos: from_hooks.todos.clone() }
}

/// True if a call in the `kept` messages has `text` as one of its arguments.
fn is_in_call<B: AsRef<[u8]>>(request: &Request<B>, kept: &HashSet<usize>, text: &str) -> bool {
    let parts = kept.iter().flat_map(|&index| request.parts(index..index + 1));
    parts.filter(|(_, _, part)| part.kind.is_call()).any(|(index, _, part)| {
        let arguments = request.value(index, &part.value).object();
        arguments.fields.iter().any(|field| field.value.text().trim() == text.trim())
    })
}

/// The question that each short prompt answers, by the prompt's reference. A prompt that was given
/// more than once has its last.
pub(super) fn questions<B: AsRef<[u8]>>(
    request: &Request<B>,
    prompts: &[(usize, PromptText)],
    forgotten: &Forgotten,
) -> Vec<(Id, String)> {
    let mut seen = HashSet::new();
    let answers = prompts.iter().rev().filter(|(_, prompt)| task::is_short_answer(&prompt.text));
    let question = |(index, prompt): &(usize, PromptText)| {
        let reply = words_of(request, answer_before(request, *index)?, forgotten);
        Some((prompt.reference, task::closing_question(&reply)?.to_owned()))
    };
    answers.filter(|(_, prompt)| seen.insert(prompt.reference)).filter_map(question).collect()
}

/// The index of the model's last message before `index`.
fn answer_before<B: AsRef<[u8]>>(request: &Request<B>, index: usize) -> Option<usize> {
    request.messages()[..index].iter().rposition(|message| message.role == MessageRole::Model)
}

/// The text of one of the model's messages, masked.
fn words_of<B: AsRef<[u8]>>(request: &Request<B>, index: usize, forgotten: &Forgotten) -> String {
    let texts = request.parts(index..index + 1).filter(|(_, _, part)| part.kind == PartKind::Text);
    let texts = Vec::from_iter(texts.map(|(_, _, part)| request.value(index, &part.value).text()));
    Masked::new(texts.join("\n").trim()).without(forgotten).as_str().to_owned()
}
