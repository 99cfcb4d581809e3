//! Reads a shell script into the commands that it would run.
//!
//! Nothing is executed. What only running would tell becomes [`UNKNOWN`], and work is bounded, so
//! any input gets a prompt answer.

mod cmd;
mod cmdlet;
mod flatten;
mod output;
mod powershell;
mod run;
mod syntax;
mod windows;
mod words;

use std::collections::HashMap;

pub(super) use flatten::flatten;
pub(super) use output::found_by;

use super::call::Message;
use super::invocation::Invocation;
use super::path::{self, UNKNOWN};

/// Deeper nesting, more commands or more text than this cuts the reading short.
const MAX_DEPTH: usize = 64;
const MAX_COMMANDS: usize = 2000;
const MAX_EXPANDED_BYTES: usize = 8 << 20;
/// What a round of a loop or of a brace expansion counts as beside its text, so that empty ones end
/// too.
const BYTES_PER_ROUND: usize = 64;

/// One simple command.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct ShellCommand {
    /// After quotes are removed and expansions made.
    pub(super) words: Vec<String>,
    pub(super) invocation: Invocation,
    /// The wrappers that run it, outermost first.
    pub(super) via: Vec<Invocation>,
    /// Where it runs.
    pub(super) folder: String,
    /// Its standard input, where the script shows it.
    pub(super) input: Option<String>,
    /// The git branch that an earlier command of the script switched to.
    pub(super) branch: Option<String>,
    /// The message of a commit or a pull request. The reader of the call fills it in.
    pub(super) message: Option<Message>,
}

/// A file that the shell itself opens.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Redirection {
    pub(super) path: String,
    pub(super) mode: RedirectMode,
    /// What is written, where the script shows it.
    pub(super) text: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RedirectMode {
    Read,
    Replace,
    Append,
}

#[derive(Debug, Default)]
pub(super) struct ShellScript {
    pub(super) commands: Vec<ShellCommand>,
    pub(super) redirections: Vec<Redirection>,
    /// True if some of it is a syntax error or past a limit, so that the rest may be misread.
    pub(super) is_unclear: bool,
    /// True if a limit on the work was reached, so that some commands are missing.
    pub(super) is_cut_short: bool,
    /// True if a word outside quotes is like `src\a.ts`, which no POSIX script would mean.
    has_backslash_in_path: bool,
}

/// What a subshell cannot change for its parent.
#[derive(Clone)]
struct ShellScope {
    folder: String,
    previous_folder: String,
    variables: HashMap<String, String>,
    /// The variables that a Windows shell has set for the commands that follow.
    exported: Vec<(String, String)>,
    /// True if a backslash separates the parts of a path.
    takes_backslashes: bool,
}

struct ShellReader<'a> {
    script: ShellScript,
    scope: ShellScope,
    root: &'a str,
    branch: Option<String>,
    via: Vec<Invocation>,
    /// Arguments that the grammar found inside a redirection, for the command that starts at a
    /// byte.
    stray_arguments: Option<(usize, Vec<String>)>,
    depth: usize,
    expanded_bytes: usize,
}

pub(super) fn read(source: &str, folder: &str, root: &str, home: Option<&str>) -> ShellScript {
    let mut reader = ShellReader::new(folder, root, home);
    reader.source(source, None);
    reader.script
}

pub(super) fn read_powershell(
    source: &str,
    folder: &str,
    root: &str,
    home: Option<&str>,
) -> ShellScript {
    let mut reader = ShellReader::new(folder, root, home);
    reader.powershell_source(source);
    reader.script
}

impl<'a> ShellReader<'a> {
    fn new(folder: &str, root: &'a str, home: Option<&str>) -> Self {
        let known = [("HOME", home), ("CLAUDE_PROJECT_DIR", Some(root)), ("TMPDIR", Some("/tmp"))];
        let variables = known
            .into_iter()
            .filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned())));
        Self {
            script: ShellScript::default(),
            scope: ShellScope {
                folder: folder.to_owned(),
                previous_folder: UNKNOWN.into(),
                variables: variables.collect(),
                exported: Vec::new(),
                takes_backslashes: false,
            },
            root,
            branch: None,
            via: Vec::new(),
            stray_arguments: None,
            depth: 0,
            expanded_bytes: 0,
        }
    }

    /// Does `work` one level down, unless a limit is reached.
    fn nested<T: Default>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        if !self.may_nest() {
            return T::default();
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    /// Returns false, and cuts the reading short, at a limit.
    fn may_nest(&mut self) -> bool {
        let may_nest = self.depth < MAX_DEPTH && !self.is_spent();
        if !may_nest {
            self.cut_short();
        }
        may_nest
    }

    fn cut_short(&mut self) {
        self.script.is_unclear = true;
        self.script.is_cut_short = true;
    }

    /// Counts text that the reading makes. Returns false, and cuts the reading short, past a limit.
    fn spend(&mut self, bytes: usize) -> bool {
        self.expanded_bytes = self.expanded_bytes.saturating_add(bytes);
        if self.is_spent() {
            self.cut_short();
        }
        !self.is_spent()
    }

    fn is_spent(&self) -> bool {
        self.script.commands.len() + self.script.redirections.len() >= MAX_COMMANDS
            || self.expanded_bytes > MAX_EXPANDED_BYTES
    }

    fn in_subshell<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let variables = self.scope.variables.iter();
        if !self.spend(variables.map(|(name, value)| name.len() + value.len()).sum()) {
            self.scope.variables.clear();
        }
        let outer = self.scope.clone();
        let result = work(self);
        self.scope = outer;
        result
    }

    fn set(&mut self, name: &str, value: String) {
        self.scope.variables.insert(name.to_owned(), value);
    }

    /// A word in the form that the guard uses for paths.
    fn as_path(&self, word: &str) -> String {
        if self.scope.takes_backslashes {
            path::from_windows(word, self.root)
        } else {
            word.to_owned()
        }
    }

    /// Where a path leads from the current folder.
    fn place_of(&self, word: &str) -> String {
        path::join(&self.scope.folder, &self.as_path(word))
    }

    /// Records a file that the shell opens, unless it is a device.
    fn redirect(&mut self, file: &str, mode: RedirectMode, text: Option<String>) {
        let is_null = self.scope.takes_backslashes && file.eq_ignore_ascii_case("nul");
        if !file.starts_with("/dev/") && !is_null {
            self.script.redirections.push(Redirection { path: self.place_of(file), mode, text });
        }
    }
}
