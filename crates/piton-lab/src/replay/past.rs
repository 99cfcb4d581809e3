//! What a past session said and did, read from its transcripts or from the archive.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use piton_core::history::Role;
use piton_guard::{FileEffect, ToolInput};
use piton_hosts::Host;
use piton_hosts::dialogue::{DialogueEvent, Prompt, PromptSource};
use piton_hosts::transcript::{
    self, CallOutcome, FileBefore, RecordedCall, Timeline, TimelineEvent, TranscriptScan,
};
use piton_session::{disk, project};
use piton_store::{Archive, Filter, Micros};

#[derive(Default)]
pub(super) struct PastSession {
    pub name: String,
    pub host: Option<&'static dyn Host>,
    /// Where the agent was started. Empty if that is not known.
    pub folder: PathBuf,
    /// Oldest first, with those of the subagents among them.
    pub events: Vec<(Micros, PastEvent)>,
}

pub(super) enum PastEvent {
    Said(DialogueEvent),
    Call(PastCall),
    Interruption,
}

pub(super) struct PastCall {
    pub tool: String,
    /// The host's id for it, or empty.
    pub id: String,
    pub input: ToolInput,
    /// Where it ran. It may be relative to the session's folder.
    pub folder: PathBuf,
    pub branch: Option<String>,
    pub is_subagents: bool,
    pub outcome: CallOutcome,
}

impl PastCall {
    fn new(call: &RecordedCall<'_>, is_subagents: bool) -> Self {
        Self {
            tool: call.tool.clone(),
            id: call.id.clone(),
            input: call.input(),
            folder: call.folder.clone().unwrap_or_default().into(),
            branch: None,
            is_subagents,
            outcome: CallOutcome::default(),
        }
    }

    /// The files that it writes whole, by absolute path, where it shows what was there before.
    pub fn files_before(&self) -> Vec<(String, FileBefore)> {
        let (paths, before) = match (&self.input, &self.outcome.file_before) {
            (ToolInput::Files(files), Some(before)) => {
                let written = files.iter().filter(|(effect, ..)| *effect == FileEffect::Put);
                (Vec::from_iter(written.map(|(_, path, _)| path.as_str())), before)
            }
            (ToolInput::Patch(patch), _) => {
                let added = patch.lines().filter_map(|line| line.strip_prefix("*** Add File:"));
                (added.map(str::trim).collect(), &FileBefore::Absent)
            }
            _ => return Vec::new(),
        };
        let absolute = |path| disk::slashed(&project::normalise(&self.folder.join(path)));
        paths.into_iter().map(|path| (absolute(path), before.clone())).collect()
    }

    fn may_change_branch(&self) -> bool {
        let commands = ["git checkout", "git switch", "gh pr checkout"];
        self.input.script().is_some_and(|script| commands.iter().any(|it| script.contains(it)))
    }
}

impl PastSession {
    /// Reads the main agent's transcript, which comes first, and those of its subagents.
    pub fn in_transcripts(paths: &[PathBuf]) -> io::Result<Self> {
        let mut session = Self::default();
        for (index, path) in paths.iter().enumerate() {
            let scan = session.add_transcript(path)?;
            if index == 0 {
                let stem = || path.file_stem().unwrap_or_default().to_string_lossy().into();
                session.name = scan.session.unwrap_or_else(stem);
                session.host = scan.host;
                session.folder = scan.launch_dir.unwrap_or_default();
            }
        }
        session.events.sort_by_key(|(at, _)| *at);
        Ok(session)
    }

    fn add_transcript(&mut self, path: &Path) -> io::Result<TranscriptScan> {
        let (mut timeline, mut open_calls, mut branch) =
            (Timeline::default(), HashMap::new(), None);
        let scan = TranscriptScan::follow(path, 0, |scan, record| {
            scan.touches.clear();
            if let Some(named) = &record.header.branch {
                branch = Some(named.clone()).filter(|name| !matches!(name.as_str(), "" | "HEAD"));
            }
            let is_subagents = scan.subagent_of(&record.header).is_some();
            for event in timeline.add(scan, record) {
                match event {
                    TimelineEvent::Call(recorded) => {
                        let call = PastCall::new(&recorded, is_subagents);
                        // Some hosts name the branch only at the start of a session.
                        let branch =
                            if call.may_change_branch() { branch.take() } else { branch.clone() };
                        open_calls.insert(recorded.id, self.events.len());
                        self.events
                            .push((scan.clock, PastEvent::Call(PastCall { branch, ..call })));
                    }
                    TimelineEvent::Result(id, outcome) => {
                        self.set_outcome(open_calls.remove(&id), outcome);
                    }
                    TimelineEvent::Interruption if !is_subagents => {
                        self.events.push((scan.clock, PastEvent::Interruption));
                    }
                    TimelineEvent::Interruption | TimelineEvent::Compaction(_) => {}
                }
            }
            self.events
                .extend(scan.utterances.drain(..).map(|it| (it.at, PastEvent::Said(it.event))));
        })?;
        // Older hosts do not mark the end of a turn.
        if !scan.last_message().is_empty() {
            let reply = DialogueEvent::Reply(scan.last_message().to_owned());
            self.events.push((scan.clock, PastEvent::Said(reply)));
        }
        Ok(scan)
    }

    /// For a session whose transcripts are gone. The archive has no folders and no branches.
    pub fn in_archive(archive: &Archive, name: &str) -> piton_store::Result<Self> {
        let roles = vec![Role::User, Role::Assistant, Role::Call, Role::Result, Role::System];
        let filter = Filter { session: Some(name.to_owned()), roles, ..Filter::default() };
        let mut session = Self { name: name.to_owned(), ..Self::default() };
        let mut open_calls = HashMap::new();
        for entry in archive.entries(&filter)? {
            let (text, is_subagents) = (archive.text(&entry)?, !entry.agent.is_empty());
            let event = match entry.role {
                Role::Call => {
                    open_calls.insert(entry.call, session.events.len());
                    let call = RecordedCall::archived(&entry.tool.name, text);
                    PastEvent::Call(PastCall::new(&call, is_subagents))
                }
                Role::Result => {
                    let outcome = CallOutcome::of_text(&text, entry.is_error);
                    session.set_outcome(open_calls.remove(&entry.call), outcome);
                    continue;
                }
                _ if is_subagents => continue,
                _ if transcript::is_interruption(&text) => PastEvent::Interruption,
                Role::User => {
                    let prompt = Prompt { text, turn: None, source: PromptSource::Unknown };
                    PastEvent::Said(DialogueEvent::Prompt(prompt))
                }
                Role::Assistant => PastEvent::Said(DialogueEvent::Reply(text)),
                _ => continue,
            };
            session.events.push((entry.at, event));
        }
        session.events.sort_by_key(|(at, _)| *at);
        Ok(session)
    }

    fn set_outcome(&mut self, index: Option<usize>, outcome: CallOutcome) {
        if let Some((_, PastEvent::Call(call))) = index.map(|index| &mut self.events[index]) {
            call.outcome = outcome;
        }
    }

    pub fn calls(&self) -> impl Iterator<Item = &PastCall> {
        self.events.iter().filter_map(|(_, event)| match event {
            PastEvent::Call(call) => Some(call),
            _ => None,
        })
    }
}
