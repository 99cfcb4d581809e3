//! A tool call, reduced to what it would do: the commands that it runs and the files that it uses.

mod arguments;
mod change;
mod effects;
mod inline;
mod message;
mod patch;
mod reader;
mod unread;

use std::sync::{Arc, OnceLock};

use std::cell::OnceCell;

pub use arguments::{CallArguments, is_path_argument, paths_in_patch};
use change::Extent;
pub(super) use message::Message;
pub(super) use unread::Unread;

use super::file_system::FileSystem;
use super::judge::History;
use super::path;
use super::shell::ShellCommand;
use super::text::Revision;

/// A tool's arguments, for any host.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ToolInput {
    /// A script for the user's shell. It is read as PowerShell if it shows signs of that.
    Shell(String),
    /// A script for which the call also names a folder or a shell.
    ShellIn {
        script: String,
        /// Where it runs, from the call's folder.
        folder: String,
        is_powershell: bool,
    },
    /// A patch, in Codex's format or as a unified diff.
    Patch(String),
    /// Files, each with what is done to it.
    Files(Vec<(FileEffect, String, Option<TextChange>)>),
    /// The subject and the body of a commit or a pull request, where they are given.
    Message(Vec<Option<String>>),
}

impl ToolInput {
    /// The script, if the tool is a shell.
    pub fn script(&self) -> Option<&str> {
        match self {
            Self::Shell(script) | Self::ShellIn { script, .. } => Some(script),
            Self::Patch(_) | Self::Files(_) | Self::Message(_) => None,
        }
    }

    /// The texts that can hold paths.
    pub fn texts_with_paths(&mut self) -> Vec<&mut String> {
        match self {
            Self::Shell(text) | Self::Patch(text) => vec![text],
            Self::ShellIn { script, folder, .. } => vec![script, folder],
            Self::Files(files) => files.iter_mut().map(|(_, path, _)| path).collect(),
            Self::Message(_) => Vec::new(),
        }
    }
}

/// What a call does to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileEffect {
    /// Names the file without opening it.
    Mention,
    Read,
    /// Changes a file that exists.
    Edit,
    /// Creates or replaces the file.
    Put,
    /// Has git bring back an earlier state of the file.
    Restore,
    Remove,
    /// Moves the file away.
    Move,
    /// Adds the file to a commit.
    Stage,
}

/// What a write does to a file's text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TextChange {
    /// Each old text becomes a new one.
    Replace(Vec<(String, String)>),
    /// The text becomes the whole file.
    Whole(String),
    /// The text is added at the end of the file.
    Append(String),
}

/// One use of one file, or of those that a glob describes.
#[derive(Clone, Debug)]
pub(super) struct FileUse {
    pub(super) effect: FileEffect,
    /// Absolute, and never empty. The first is the path as written.
    pub(super) spellings: Vec<String>,
    /// True if the use reaches everything below a folder, as `rm -r` does.
    pub(super) is_deep: bool,
    /// False if the path or the effect is a guess.
    pub(super) is_sure: bool,
    /// True if a formatter makes the change.
    pub(super) is_formatting: bool,
    pub(super) change: Option<TextChange>,
    extent: Extent,
    revision: OnceLock<Option<Arc<Revision>>>,
}

/// What a tool call would do.
#[derive(Debug, Default)]
pub struct ToolCall {
    /// The tool's name, in lower case.
    pub(super) tool: String,
    /// Each command, with false if it is a guess because the script could not be analysed.
    pub(super) commands: Vec<(ShellCommand, bool)>,
    pub(super) files: Vec<FileUse>,
    pub(super) unread: Unread,
    /// The message that the tool itself is given.
    pub(super) message: Option<Message>,
    /// True for the end of a turn, which checks treat like a call.
    pub(super) is_finish: bool,
    /// Its steps, once a duty has needed them.
    pub(super) own_steps: OnceCell<History>,
}

impl ToolCall {
    /// Reads a call that is made in `folder`.
    pub fn read(tool: &str, input: ToolInput, folder: &str, fs: &dyn FileSystem) -> Self {
        reader::read(tool, input, folder, fs)
    }

    /// The end of a turn.
    pub fn finish() -> Self {
        Self { is_finish: true, ..Self::default() }
    }

    /// The paths that the call works on, as far as they are known. A glob gives its folder.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let sure = self.files.iter().filter(|file| file.is_sure);
        sure.flat_map(|file| &file.spellings).map(|spelling| path::literal_start(spelling))
    }

    /// Further paths that the call may work on, from the parts that could not be analysed.
    pub fn possible_paths(&self) -> impl Iterator<Item = &str> {
        let unsure = self.files.iter().filter(|file| !file.is_sure);
        let paths = unsure.flat_map(|file| &file.spellings).map(|it| path::literal_start(it));
        paths.chain(self.unread.folders.iter().map(String::as_str))
    }

    /// The programs that the call runs, each with its first operand.
    pub fn programs(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        let invocations = self.commands.iter().map(|(command, _)| &command.invocation);
        invocations.map(|run| (run.program.as_str(), run.operands.first().map(String::as_str)))
    }

    /// The text that a file would have afterwards, or the part of it that the call shows.
    pub fn text_written_to(&self, file: &str, fs: &dyn FileSystem) -> Option<String> {
        let mut uses =
            self.files.iter().filter(|used| used.spellings.iter().any(|spelling| spelling == file));
        uses.find_map(|used| Some(used.texts(fs)?.1))
    }

    /// The paths that the call changes, and the folders in which it does more than look around.
    pub fn worked_on(&self) -> Vec<String> {
        let is_changed = |file: &&FileUse| {
            !matches!(file.effect, FileEffect::Mention | FileEffect::Read | FileEffect::Stage)
        };
        let changed = self.files.iter().filter(is_changed).flat_map(|file| &file.spellings);
        let working = self.commands.iter().filter(|(command, _)| !command.invocation.only_looks());
        let folders = working.map(|(command, _)| path::normalise(&command.folder));
        changed.map(|spelling| path::literal_start(spelling).to_owned()).chain(folders).collect()
    }

    /// The folders in which the call's commands run.
    pub fn folders(&self) -> impl Iterator<Item = String> {
        self.commands.iter().map(|(command, _)| path::normalise(&command.folder))
    }
}

/// A file as a command names it.
struct NamedFile {
    effect: FileEffect,
    path: String,
    is_deep: bool,
    is_sure: bool,
    is_formatting: bool,
    change: Option<TextChange>,
}

impl NamedFile {
    fn new(effect: FileEffect, path: &str) -> Self {
        Self {
            effect,
            path: path.to_owned(),
            is_deep: false,
            is_sure: true,
            is_formatting: false,
            change: None,
        }
    }
}

impl FileUse {
    /// A plain use of the file at an absolute path.
    pub(super) fn of(effect: FileEffect, path: String) -> Self {
        let spellings = vec![path];
        Self {
            effect,
            spellings,
            is_deep: false,
            is_sure: true,
            is_formatting: false,
            change: None,
            extent: Extent::Whole,
            revision: OnceLock::new(),
        }
    }

    fn is_write(&self) -> bool {
        matches!(self.effect, FileEffect::Edit | FileEffect::Put)
    }

    pub(super) fn path(&self) -> &str {
        &self.spellings[0]
    }
}
