//! What a session has done, as far as a duty such as "test before you commit" needs to know.

use std::fmt;

use piton_text::prose;
use piton_text::secrets::Masked;

use crate::call::{FileEffect, FileUse, ToolCall};
use crate::file_system::FileSystem;
use crate::path;
use crate::shell::ShellCommand;

/// A check names a command by its first few words.
const MAX_WORDS: usize = 16;
const MAX_WORD_LEN: usize = 200;
/// Of a call with more steps than this, the first changes and the last commands are kept.
const MAX_STEPS: usize = 200;

/// One thing that a call did. Paths start at the top of the project.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Write(String),
    Read(String),
    Run(Vec<String>),
    /// A tool that has no files and no commands.
    Tool(String),
}

/// The last time that a step was taken, in microseconds since the Unix epoch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PastStep {
    pub step: Step,
    pub at: i64,
    /// True if it is known to have failed, or was refused.
    pub has_failed: bool,
}

impl Step {
    /// The inverse of its `Display` form.
    pub fn parse(text: &str) -> Option<Self> {
        let (kind, rest) = text.split_once(' ')?;
        Some(match kind {
            "write" => Self::Write(rest.to_owned()),
            "read" => Self::Read(rest.to_owned()),
            "run" => Self::Run(rest.split(' ').map(str::to_owned).collect()),
            "tool" => Self::Tool(rest.to_owned()),
            _ => return None,
        })
    }

    pub(crate) fn of_command(command: &ShellCommand) -> Self {
        // Spaces part the words, so a word keeps tabs for its own.
        // Masked as a whole, since a secret is often known only by the flag before it.
        let plain = |word: &String| {
            word[..prose::floor_boundary(word, MAX_WORD_LEN)].replace(char::is_whitespace, "\t")
        };
        let words = Vec::from_iter(command.words.iter().take(MAX_WORDS).map(plain));
        Self::Run(Masked::new(&words.join(" ")).as_str().split(' ').map(str::to_owned).collect())
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Write(path) => write!(f, "write {path}"),
            Self::Read(path) => write!(f, "read {path}"),
            Self::Run(words) => write!(f, "run {}", words.join(" ")),
            Self::Tool(name) => write!(f, "tool {name}"),
        }
    }
}

impl FileUse {
    /// True if the use changes what a file says. Formatting it or having git restore it does not.
    pub(crate) fn is_change(&self) -> bool {
        use FileEffect::{Edit, Move, Put, Remove};
        self.is_sure && !self.is_formatting && matches!(self.effect, Edit | Put | Remove | Move)
    }
}

impl ToolCall {
    pub fn is_finish(&self) -> bool {
        self.is_finish
    }

    /// True for the end of a turn, a commit, a push or a pull request, which concern all of the
    /// session's changes.
    pub fn hands_work_over(&self) -> bool {
        let hands_over = |run| {
            matches!(run, ("git", Some("commit" | "push")) | ("gh" | "glab", Some("pr" | "mr")))
        };
        self.is_finish || self.programs().any(hands_over)
    }

    /// The call's steps: its changes, then its commands in order. With `includes_looking`, also the
    /// files that it reads and commands such as `ls`, which few duties ask for.
    pub fn steps(&self, includes_looking: bool, fs: &dyn FileSystem) -> Vec<Step> {
        let of_file = |file: &FileUse| {
            let name = file.spellings.iter().find_map(|it| path::inside(it, fs.root()))?.to_owned();
            match file.effect {
                _ if file.is_change() => Some(Step::Write(name)),
                FileEffect::Read if includes_looking => Some(Step::Read(name)),
                _ => None,
            }
        };
        let mut steps = Vec::from_iter(self.files.iter().filter_map(of_file).take(MAX_STEPS));
        let commands = self.commands.iter().map(|(command, _)| command);
        let wanted =
            Vec::from_iter(commands.filter(|it| includes_looking || !it.invocation.is_looking()));
        let last = &wanted[wanted.len().saturating_sub(MAX_STEPS)..];
        steps.extend(last.iter().map(|command| Step::of_command(command)));
        if self.files.is_empty() && self.commands.is_empty() && includes_looking {
            steps.push(Step::Tool(self.tool.clone()));
        }
        steps
    }
}
