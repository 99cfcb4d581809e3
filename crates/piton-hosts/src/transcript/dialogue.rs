//! Finds the dialogue in the main agent's records. One event can take several: a call and its
//! result, or a message and the end of its turn.

use super::{RecordedCall, TranscriptRecord};
use crate::dialogue::{self, DialogueEvent, Prompt};
use crate::json_fields::JsonFields;

/// A call whose result has yet to come, and will be part of the dialogue.
struct OpenCall {
    id: String,
    tool: String,
    arguments: Vec<u8>,
    /// The byte offset of its line.
    offset: u64,
}

/// Takes the main agent's records in order.
#[derive(Default)]
pub(super) struct DialogueReader {
    open_calls: Vec<OpenCall>,
    /// The text that the agent has written since its last call or prompt.
    pub last_message: String,
    /// True if the agent has been active since its last reply was reported.
    is_reply_due: bool,
    /// The host's id for the running turn.
    turn: Option<String>,
}

impl DialogueReader {
    /// The events that a record completes. It has these `calls`, and starts at byte `offset`.
    pub fn add(
        &mut self,
        record: &TranscriptRecord<'_>,
        calls: &[RecordedCall<'_>],
        offset: u64,
    ) -> Vec<DialogueEvent> {
        let mut events = Vec::new();
        self.add_agents_part(record, calls, &mut events);
        for call in calls {
            if dialogue::reads_call_of(&call.tool) {
                events.extend(dialogue::in_call(&call.tool, &JsonFields::lenient(&call.arguments)));
            }
            if dialogue::reads_result_of(&call.tool) {
                let (id, tool) = (call.id.clone(), call.tool.clone());
                let arguments = call.arguments.to_vec();
                self.open_calls.push(OpenCall { id, tool, arguments, offset });
            }
        }
        if let Some(job) = record.scheduled_job {
            events.extend(dialogue::scheduled_prompt(&JsonFields::lenient(job.bytes)));
        }
        self.add_results(record, &mut events);
        self.add_users_part(record, &mut events);
        events
    }

    /// The offset of the first call whose result has yet to come. A later read must start there.
    pub fn first_open_offset(&self) -> Option<u64> {
        self.open_calls.first().map(|call| call.offset)
    }

    fn add_agents_part(
        &mut self,
        record: &TranscriptRecord<'_>,
        calls: &[RecordedCall<'_>],
        events: &mut Vec<DialogueEvent>,
    ) {
        if !calls.is_empty() {
            self.last_message.clear();
            self.is_reply_due = true;
        } else if record.is_reply {
            self.last_message = record.message_text().unwrap_or_default();
            self.is_reply_due = true;
        }
        // A message's thinking can have a line of its own, which is also marked as the turn's end.
        let is_thinking = record.is_reply && self.last_message.is_empty();
        if record.ends_turn && !is_thinking {
            self.open_calls.clear();
            if std::mem::take(&mut self.is_reply_due) {
                events.push(DialogueEvent::Reply(self.last_message.clone()));
            }
        }
    }

    fn add_results(&mut self, record: &TranscriptRecord<'_>, events: &mut Vec<DialogueEvent>) {
        for result in &record.results {
            let is_answered = |call: &mut OpenCall| call.id == result.call;
            let Some(call) = self.open_calls.extract_if(.., is_answered).last() else { continue };
            if !result.is_error {
                let input = JsonFields::lenient(&call.arguments);
                let response = JsonFields::object_text(result.response.bytes);
                let response = JsonFields::lenient(&response);
                events.extend(dialogue::in_result(&call.tool, &input, &response));
            }
        }
    }

    fn add_users_part(&mut self, record: &TranscriptRecord<'_>, events: &mut Vec<DialogueEvent>) {
        let Some(prompt) = &record.prompt else { return };
        let text = prompt.text.clone();
        if !record.results.is_empty() {
            return events.push(DialogueEvent::Comment(text));
        }
        if !prompt.is_queued {
            // Older hosts do not mark the end of a turn.
            let message = std::mem::take(&mut self.last_message);
            if std::mem::take(&mut self.is_reply_due) && !message.is_empty() {
                events.push(DialogueEvent::Reply(message));
            }
            self.open_calls.clear();
        }
        if prompt.turn.is_some() || !prompt.is_queued {
            self.turn.clone_from(&prompt.turn);
        }
        let (turn, source) = (self.turn.clone(), prompt.source);
        events.push(DialogueEvent::Prompt(Prompt { text, turn, source }));
    }
}
