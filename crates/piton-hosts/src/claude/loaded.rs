//! What Claude Code gives the agent again after a compaction of its own, and not after a plugin's:
//! the skills that it has loaded, and the work that it has left running. A plugin is shown neither,
//! so they are read from the transcript.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::path::Path;

use memchr::memmem::Finder;
use piton_core::cut::Skill;
use piton_core::wire::Object;

use crate::compaction::Loaded;
use crate::transcript::{JsonLine, LineReader, text_of};

/// Every line of interest has one of these.
const MARKS: [&str; 7] = [
    "\"turnCompanion\"", "<command-message>", "\"backgroundTaskId\"", "\"async_launched\"",
    "<task-notification>", "\"task_id\"", "\"compact_boundary\"",
];

/// Also returns the byte offset at which the current context starts. `places` has the index in the
/// history of each message and call, by its id.
pub fn read(path: &Path, places: &HashMap<&str, usize>) -> io::Result<(Loaded, u64)> {
    let finders = MARKS.map(Finder::new);
    let (mut lines, mut buffer) = (LineReader::new(File::open(path)?), Vec::new());
    let (mut reader, mut offset, mut context_start) = (Reader::default(), 0, 0);
    while let Some(span) = lines.read_into(&mut buffer)? {
        if finders.iter().any(|finder| finder.find(&buffer).is_some())
            && let JsonLine::Object(line) = span.parse(&buffer)
        {
            reader.add(&line, places);
            if line.word("subtype") == "compact_boundary" {
                context_start = offset;
            }
        }
        offset += span.length;
        buffer.clear();
    }
    let running = reader.running.into_iter().map(|(_, result)| result).collect();
    Ok((Loaded { skills: reader.skills, running }, context_start))
}

#[derive(Default)]
struct Reader {
    /// The id of the line with which the user last typed a command.
    command: String,
    skills: Vec<Skill>,
    /// Each task's id, with the result of the call that started it.
    running: Vec<(String, String)>,
}

impl Reader {
    fn add(&mut self, line: &Object<'_>, places: &HashMap<&str, usize>) {
        let (message, response) = (line.object("message"), line.object("toolUseResult"));
        let text = line.object("attachment").get("prompt").string().unwrap_or(text_of(message));
        let task = match response.word("status") {
            "async_launched" => response.word("agentId"),
            _ => response.word("backgroundTaskId"),
        };
        let follows_command = !self.command.is_empty() && line.word("parentUuid") == self.command;
        if line.is_true("isMeta") && (follows_command || !line.get("sourceToolUseID").is_empty()) {
            let source = if follows_command { &self.command } else { line.word("sourceToolUseID") };
            self.skills.retain(|known| name_of(&known.text) != name_of(&text));
            self.skills.push(Skill { message: places.get(source).copied(), text });
        } else if text.starts_with("<command-message>") {
            self.command = line.word("uuid").to_owned();
        } else if !task.is_empty() && line.get("copyOf").is_empty() {
            let result = message.blocks("content").first().map(text_of).unwrap_or_default();
            self.running.push((task.to_owned(), result));
        } else {
            let is_stopped = |id: &str| response.word("task_id") == id;
            let has_ended = |id: &str| text.contains(&format!("<task-id>{id}</task-id>"));
            self.running.retain(|(id, _)| !is_stopped(id) && !has_ended(id));
        }
    }
}

/// What stays the same when a skill is loaded again with other arguments. A command has nothing such.
fn name_of(text: &str) -> &str {
    text.lines()
        .next()
        .filter(|line| line.starts_with("Base directory for this skill:"))
        .unwrap_or(text)
}
