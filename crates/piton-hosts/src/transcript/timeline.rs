//! Finds the calls, their results and the compactions in a transcript's records. A compaction can
//! take several records.

use std::collections::{HashSet, VecDeque};

use super::{CallOutcome, ContextChange, Copying, RecordedCall, TranscriptRecord, TranscriptScan};
use crate::{Host, Micros};

/// The messages that a compaction keeps are looked for among this many of the latest.
const MAX_RECENT_MESSAGES: usize = 200;

/// A record's id and time, which are the same in every copy of it.
type RecordKey = (u64, Option<Micros>);

pub enum TimelineEvent<'a> {
    Call(RecordedCall<'a>),
    /// How the call with this id ended.
    Result(String, CallOutcome),
    /// The user stopped the agent.
    Interruption,
    Compaction(HostCompaction),
}

/// A compaction that the host carried out.
pub struct HostCompaction {
    pub host: &'static dyn Host,
    /// The same in a fork's copy of this compaction.
    pub id: Option<RecordKey>,
    pub at: Micros,
    /// The subagent whose context was compacted.
    pub subagent: Option<String>,
    /// The host's word for the cause, such as `auto` or `manual`.
    pub trigger: Option<String>,
    pub tokens_before: Option<u64>,
    /// The model's summary. `None` if it is encrypted or the transcript ends before it, and empty
    /// if the session went on without one.
    pub summary: Option<String>,
    /// The text of each message that stayed as it was.
    pub kept_texts: Vec<String>,
}

/// Takes a transcript's records in order.
#[derive(Default)]
pub struct Timeline {
    /// A compaction whose summary has yet to come.
    open: Option<HostCompaction>,
    /// A compaction whose kept messages are still being written again.
    copying: Option<HostCompaction>,
    /// The ids and texts of the latest messages, newest first.
    recent_messages: VecDeque<(u64, String)>,
    /// What the user has said to the main agent, oldest first.
    prompts: Vec<String>,
    /// Hosts write some records again when they resume a session.
    seen: HashSet<RecordKey>,
    /// The ids of the calls and of the results so far, for a host that writes them several times.
    known_calls: HashSet<String>,
    known_results: HashSet<String>,
    /// The input tokens of the latest request.
    context_size: Option<u64>,
}

impl Timeline {
    /// The events that a record completes. `scan` has just added that record.
    pub fn add<'a>(
        &mut self,
        scan: &TranscriptScan,
        record: &TranscriptRecord<'a>,
    ) -> Vec<TimelineEvent<'a>> {
        if record.header.is_copy {
            if let Some(compaction) = &mut self.copying {
                compaction.kept_texts.extend(record.message_text());
            }
            return Vec::new();
        }
        let copied = self.copying.take().map(TimelineEvent::Compaction);
        let mut events = Vec::from_iter(copied);
        self.context_size = record.context_size.or(self.context_size);
        for event in self.events_in(scan, record) {
            match event {
                TimelineEvent::Compaction(it) if record.header.copying == Some(Copying::Starts) => {
                    self.copying = Some(it);
                }
                _ if record.header.repeats_calls && self.is_repeat(&event) => {}
                _ => events.push(event),
            }
        }
        events
    }

    fn is_repeat(&mut self, event: &TimelineEvent<'_>) -> bool {
        match event {
            TimelineEvent::Call(call) => !self.known_calls.insert(call.id.clone()),
            TimelineEvent::Result(id, _) => !self.known_results.insert(id.clone()),
            _ => false,
        }
    }

    fn events_in<'a>(
        &mut self,
        scan: &TranscriptScan,
        record: &TranscriptRecord<'a>,
    ) -> Vec<TimelineEvent<'a>> {
        let key = record.header.id.map(|id| (id, record.header.time));
        if key.is_some_and(|key| !self.seen.insert(key)) && !record.header.repeats_calls {
            return Vec::new();
        }
        if let (Some(host), Some(change)) = (record.host, record.context_change()) {
            let blank = HostCompaction {
                host,
                id: key,
                at: scan.clock,
                subagent: scan.subagent_of(&record.header).map(str::to_owned),
                trigger: None,
                tokens_before: self.context_size,
                summary: None,
                kept_texts: Vec::new(),
            };
            return Vec::from_iter(self.apply(change, blank).map(TimelineEvent::Compaction));
        }
        if let Some(id) = record.header.id
            && let Some(text) = record.message_text()
        {
            self.recent_messages.push_front((id, text));
            self.recent_messages.truncate(MAX_RECENT_MESSAGES);
        }
        if let Some(prompt) = record.prompt.as_ref().filter(|_| record.results.is_empty()) {
            self.prompts.push(prompt.text.clone());
        }
        let mut events = Vec::new();
        if record.is_reply
            && let Some(open) = self.open.take()
        {
            let without_summary = HostCompaction { summary: Some(String::new()), ..open };
            events.push(TimelineEvent::Compaction(without_summary));
        }
        events.extend(record.calls().into_iter().map(TimelineEvent::Call));
        for result in &record.results {
            events.push(TimelineEvent::Result(result.call.clone(), CallOutcome::of(result)));
        }
        if record.is_interruption {
            events.push(TimelineEvent::Interruption);
        }
        events
    }

    /// The compaction that the transcript ends in, if any.
    pub fn finish(self) -> Option<TimelineEvent<'static>> {
        self.open.or(self.copying).map(TimelineEvent::Compaction)
    }

    /// Returns the compaction that `change` completes. `blank` describes one that starts here.
    fn apply(&mut self, change: ContextChange, blank: HostCompaction) -> Option<HostCompaction> {
        match change {
            ContextChange::Size(tokens) => {
                self.context_size = Some(tokens);
                None
            }
            ContextChange::Boundary { trigger, tokens_before, kept_ids } => {
                let kept = self.recent_messages.iter().filter(|(id, _)| kept_ids.contains(id));
                let kept_texts = kept.map(|(_, text)| text.clone()).collect();
                self.open.replace(HostCompaction { trigger, tokens_before, kept_texts, ..blank })
            }
            ContextChange::Summary(summary) => {
                Some(HostCompaction { summary: Some(summary), ..self.open.take().unwrap_or(blank) })
            }
            ContextChange::Began => None,
            ContextChange::Finished { trigger, tokens_before, summary, kept_prompts_len } => {
                let mut len = 0;
                let kept = self.prompts.iter().rev().take_while(|prompt| {
                    len += prompt.len();
                    len <= kept_prompts_len && blank.subagent.is_none()
                });
                let (summary, kept_texts) = (Some(summary), kept.cloned().collect());
                Some(HostCompaction { trigger, tokens_before, summary, kept_texts, ..blank })
            }
            ContextChange::KeptFrom { summary, first_kept } => {
                let first = self.recent_messages.iter().position(|(id, _)| Some(*id) == first_kept);
                let kept = self.recent_messages.iter().take(first.map_or(0, |place| place + 1));
                let kept_texts = kept.map(|(_, text)| text.clone()).collect();
                Some(HostCompaction { summary, kept_texts, ..blank })
            }
            ContextChange::Compacted { summary, kept_texts } => {
                Some(HostCompaction { summary, kept_texts, ..blank })
            }
        }
    }
}
