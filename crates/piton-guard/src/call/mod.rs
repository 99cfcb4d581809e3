//! A tool call, reduced to what it would do: the commands that it runs and the files that it uses.

mod effects;
mod inline;
mod patch;
mod unread;

use std::collections::HashMap;

pub(super) use unread::Unread;

use super::path::{self, UNKNOWN};
use super::shell::{self, Command, Mode};

/// Each file is looked up on the disk, so of any more only the words are kept.
const MAX_FILES: usize = 20_000;
/// No file has a longer path.
const LONGEST_PATH: usize = 4096;

/// The disk and the project, as the guard needs to see them. Paths are absolute, with `/`.
pub trait FileSystem {
    /// The top of the project.
    fn root(&self) -> &str;
    /// The user's home folder.
    fn home(&self) -> Option<&str>;
    /// A path as written and with its links followed. One in another worktree of the project is
    /// given as if it were in this one.
    fn spellings(&self, path: &str, follows_last_link: bool) -> Vec<String>;
    /// Whether there is a file or folder.
    fn exists(&self, path: &str) -> bool;
    /// Whether there is a folder.
    fn is_folder(&self, path: &str) -> bool;
    /// The content of a small text file.
    fn text_of(&self, path: &str) -> Option<String>;
    /// Whether `test` holds for a file below a folder that git does not ignore. Those more than
    /// `depth` levels down may be passed over. `None` if there are too many to tell.
    fn any_below(
        &self,
        folder: &str,
        depth: Option<usize>,
        test: &dyn Fn(&str) -> bool,
    ) -> Option<bool>;
    /// The names of the files and folders below a folder; `None` if there are more than `most`.
    fn names_below(&self, folder: &str, most: usize) -> Option<Vec<String>>;
    /// The git branch that is checked out in a folder.
    fn branch_in(&self, folder: &str) -> Option<String>;
}

/// A tool's arguments, for any host.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ToolInput {
    /// A shell script.
    Shell(String),
    /// A patch, in Codex's format or as a unified diff.
    Patch(String),
    /// Files, each with what is done to it.
    Files(Vec<(FileEffect, String, Option<TextChange>)>),
}

/// How a call uses a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileEffect {
    /// It only names it.
    Mention,
    /// It reads its content.
    Read,
    /// It changes a file that exists.
    Edit,
    /// It creates it or replaces it.
    Put,
    /// It has git bring back an earlier state.
    Restore,
    /// It deletes it.
    Remove,
    /// It moves it away.
    Move,
    /// It adds it to a commit.
    Stage,
}

/// What a write does to a file's text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TextChange {
    /// Each old text becomes a new one.
    Replace(Vec<(String, String)>),
    /// This becomes the whole file.
    Whole(String),
    /// This is added at the end.
    Append(String),
}

/// One use of one file, or of those that a glob describes.
#[derive(Clone, Debug)]
pub(super) struct FileUse {
    pub(super) way: FileEffect,
    /// Absolute, and never empty. The first is the path as written.
    pub(super) spellings: Vec<String>,
    /// Whether it reaches everything below a folder.
    pub(super) is_deep: bool,
    pub(super) is_sure: bool,
    pub(super) change: Option<TextChange>,
}

/// What a tool call would do.
#[derive(Debug, Default)]
pub struct ToolCall {
    /// In lower case.
    pub(super) tool: String,
    /// Each with whether it is sure to be run as read.
    pub(super) commands: Vec<(Command, bool)>,
    pub(super) files: Vec<FileUse>,
    pub(super) unread: Unread,
}

impl ToolCall {
    /// Reads a call that is made in `folder`.
    pub fn read(tool: &str, input: ToolInput, folder: &str, fs: &dyn FileSystem) -> Self {
        let mut reader = Reader { call: Self::default(), fs, resolved: HashMap::new() };
        reader.call.tool = tool.to_lowercase();
        match input {
            ToolInput::Shell(script) => reader.script(&script, folder, true),
            ToolInput::Patch(text) => reader.patch(&text, folder, true),
            ToolInput::Files(files) => {
                for (way, file, change) in files {
                    reader.file(Named { change, ..Named::new(way, &file) }, folder, true);
                }
            }
        }
        reader.call
    }

    /// The paths that it works on, as far as they are known. A glob gives its folder.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let sure = self.files.iter().filter(|file| file.is_sure);
        sure.flat_map(|file| &file.spellings).map(|spelling| path::literal_start(spelling))
    }

    /// The paths that it may work on besides, where it could not be analysed.
    pub fn possible_paths(&self) -> impl Iterator<Item = &str> {
        let unsure = self.files.iter().filter(|file| !file.is_sure);
        let paths = unsure.flat_map(|file| &file.spellings).map(|it| path::literal_start(it));
        paths.chain(self.unread.folders.iter().map(String::as_str))
    }

    /// The programs that it runs, each with its first operand.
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

    /// The folders that its commands run in.
    pub fn folders(&self) -> impl Iterator<Item = String> {
        self.commands.iter().map(|(command, _)| path::normalise(&command.folder))
    }
}

/// A file as a command names it.
struct Named {
    way: FileEffect,
    path: String,
    is_deep: bool,
    is_sure: bool,
    change: Option<TextChange>,
}

impl Named {
    fn new(way: FileEffect, path: &str) -> Self {
        Self { way, path: path.to_owned(), is_deep: false, is_sure: true, change: None }
    }
}

struct Reader<'a> {
    call: ToolCall,
    fs: &'a dyn FileSystem,
    resolved: HashMap<(String, bool), Vec<String>>,
}

impl Reader<'_> {
    /// `is_own` is false for commands that were found in a program in another language.
    fn script(&mut self, source: &str, folder: &str, is_own: bool) {
        let (root, home) = (self.fs.root(), self.fs.home());
        let mut script = shell::read(source, folder, root, home);
        let is_sure = is_own && !script.is_unclear;
        if script.is_unclear {
            let (flat, is_whole) = shell::flatten(source);
            let mut rough = shell::read(&flat, folder, root, home);
            if script.is_cut_short || rough.is_cut_short || !is_whole {
                self.call.unread.add(source, folder, self.fs);
            }
            script.commands.append(&mut rough.commands);
            script.redirections.append(&mut rough.redirections);
        }
        for redirection in script.redirections {
            let (way, change) = match redirection.mode {
                Mode::Read => (FileEffect::Read, None),
                Mode::Replace => (FileEffect::Put, redirection.text.map(TextChange::Whole)),
                Mode::Append => (
                    FileEffect::Put,
                    Some(TextChange::Append(redirection.text.unwrap_or_default())),
                ),
            };
            self.file(Named { change, ..Named::new(way, &redirection.path) }, folder, is_sure);
        }
        for command in script.commands {
            for named in effects::of(&command, self.fs) {
                self.file(named, &command.folder, is_sure);
            }
            if let Some(text) = patch::applied_by(&command) {
                self.patch(text, &command.folder, is_sure);
            }
            if let Some(code) = inline::code_of(&command) {
                for named in inline::files(code) {
                    self.file(named, &command.folder, false);
                }
                // Only from the call's own script, so that this goes one level deep.
                if is_own && let Some(commands) = inline::commands(code) {
                    self.script(&commands, &command.folder, false);
                }
            }
            self.call.commands.push((command, is_sure));
        }
    }

    fn patch(&mut self, text: &str, folder: &str, is_sure: bool) {
        for named in patch::files(text) {
            self.file(named, folder, is_sure);
        }
    }

    fn file(&mut self, named: Named, folder: &str, is_sure: bool) {
        if matches!(named.path.as_str(), "" | "-") {
            return;
        }
        if self.call.files.len() >= MAX_FILES {
            self.call.unread.add(&named.path, folder, self.fs);
            return;
        }
        let mut is_sure = is_sure && named.is_sure;
        let mut absolute = path::join(folder, &named.path);
        // `$DIR/infra/main.tf` may well be this project's.
        if let Some(rest) = absolute.strip_prefix(UNKNOWN) {
            let Some((_, rest)) = rest.split_once('/') else { return };
            (absolute, is_sure) = (path::join(self.fs.root(), rest), false);
        }
        if absolute.len() > LONGEST_PATH {
            absolute = path::normalise(&absolute);
            if absolute.len() > LONGEST_PATH {
                return;
            }
        }
        let key = (absolute, !matches!(named.way, FileEffect::Remove | FileEffect::Move));
        let spellings = match self.resolved.get(&key) {
            Some(known) => known.clone(),
            None => {
                let spellings = self.fs.spellings(&key.0, key.1);
                self.resolved.insert(key, spellings.clone());
                spellings
            }
        };
        let Named { way, is_deep, change, .. } = named;
        self.call.files.push(FileUse { way, spellings, is_deep, is_sure, change });
    }
}

impl FileUse {
    pub(super) fn path(&self) -> &str {
        &self.spellings[0]
    }

    /// The text before and after the change, where that can be told. Without the file, these are
    /// only the parts that the call shows.
    pub(super) fn texts(&self, fs: &dyn FileSystem) -> Option<(String, String)> {
        let change = self.change.as_ref()?;
        let old = fs.text_of(self.path()).unwrap_or_default().replace("\r\n", "\n");
        Some(match change {
            TextChange::Whole(new) => (old, new.clone()),
            TextChange::Append(more) => (old.clone(), old + more),
            TextChange::Replace(pairs) => {
                let replace = |text: String, (from, to): &(String, String)| {
                    if from.is_empty() || !text.contains(from) {
                        return None;
                    }
                    Some(text.replacen(from, to, 1))
                };
                match pairs.iter().try_fold(old.clone(), replace) {
                    Some(new) => (old, new),
                    None => pairs
                        .iter()
                        .map(|(from, to)| (from.clone() + "\n", to.clone() + "\n"))
                        .collect(),
                }
            }
        })
    }
}
