//! Reads a session's dialogue out of its archived entries, as hooks would have reported it.

use std::collections::HashMap;

use piton_core::history::Role;
use piton_core::{Id, Masked};
use piton_hosts::dialogue::{self, DialogueEvent, Prompt, PromptSource};
use piton_hosts::transcript::{TranscriptScan, Utterance};
use piton_store::{Archive, ArchivedEntry, Micros, Result};

#[derive(Default)]
pub(super) struct Replay {
    pub scan: TranscriptScan,
    /// For each prompt, the reference that a ledger gives it and the one that the archive has.
    pub references: Vec<(Id, Id)>,
}

impl Replay {
    /// `entries` are the main agent's, oldest first.
    pub fn of(archive: &Archive, session: &str, entries: &[ArchivedEntry]) -> Result<Self> {
        let mut replay = Self::default();
        replay.scan.has_messages = true;
        let mut open_calls = HashMap::new();
        // The agent's text is its reply if no call follows before the next prompt.
        let mut reply = None;
        for entry in entries {
            match entry.role {
                Role::User => {
                    let text = dialogue::in_archived_prompt(archive.text(entry)?);
                    replay.add_reply(archive, reply.take())?;
                    let in_ledger = Id::of_prompt(session, Masked::new(&text).as_str());
                    replay.references.push((in_ledger, entry.reference));
                    let source = PromptSource::Unknown;
                    let prompt = Prompt { text, turn: None, source };
                    replay.add(DialogueEvent::Prompt(prompt), entry.at);
                }
                Role::Assistant => reply = Some(entry),
                Role::Call => {
                    reply = None;
                    if dialogue::reads_archived(&entry.tool.name) {
                        open_calls.insert(entry.call, entry);
                    }
                }
                _ => {
                    let call = open_calls.remove(&entry.call).filter(|_| !entry.is_error);
                    let Some(call) = call else { continue };
                    let (arguments, result) = (archive.text(call)?, archive.text(entry)?);
                    if let Some(event) =
                        dialogue::in_archived_call(&call.tool.name, &arguments, &result)
                    {
                        replay.add(event, entry.at);
                    }
                }
            }
        }
        replay.add_reply(archive, reply)?;
        Ok(replay)
    }

    fn add_reply(&mut self, archive: &Archive, reply: Option<&ArchivedEntry>) -> Result<()> {
        if let Some(reply) = reply {
            self.add(DialogueEvent::Reply(archive.text(reply)?), reply.at);
        }
        Ok(())
    }

    /// The entries of one request all have the same time, and the ledger orders by time alone.
    fn add(&mut self, event: DialogueEvent, at: Micros) {
        // An event can hold several answers, which take a microsecond each.
        const STEP: Micros = 10;
        self.scan.clock = at.max(self.scan.clock + STEP);
        self.scan.utterances.push(Utterance { event, at: self.scan.clock });
    }
}
