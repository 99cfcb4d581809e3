//! What the scripts of `package.json` run, so that `npm run ci` counts as its tests and linters.

use serde_json::Value;

use crate::file_system::FileSystem;
use crate::invocation::Invocation;
use crate::path;
use crate::shell::{self, ShellCommand};

/// Scripts that run scripts are followed this deep.
const MAX_DEPTH: usize = 3;
const MAX_COMMANDS: usize = 100;
/// The scripts that npm runs without `run`. `npm ci` is a command of its own.
const NPM_SHORTCUTS: [&str; 2] = ["test", "start"];

/// The scripts at the top of a project.
pub(super) struct PackageScripts<'a> {
    scripts: Value,
    root: &'a str,
}

impl<'a> PackageScripts<'a> {
    pub(super) fn read(fs: &'a dyn FileSystem) -> Option<Self> {
        let text = fs.text_of(&path::join(fs.root(), "package.json"))?;
        let scripts = serde_json::from_str::<Value>(&text).ok()?.get_mut("scripts")?.take();
        Some(Self { scripts, root: fs.root() })
    }

    /// The commands of the script that `words` run, if they run one.
    pub(super) fn commands_of(&self, words: &[String]) -> Vec<ShellCommand> {
        let invocation = Invocation::parse(words);
        let name = invocation.subcommand();
        let is_npm_command = invocation.program == "npm"
            && !NPM_SHORTCUTS.contains(&name)
            && !words.iter().any(|word| word.starts_with("run"));
        match self.scripts[name].as_str() {
            Some(script) if invocation.is("scripts") && !is_npm_command => {
                shell::read(script, self.root, self.root, None).commands
            }
            _ => Vec::new(),
        }
    }

    /// Like `commands_of`, with those of the scripts that they run in turn.
    pub(super) fn all_commands_of(&self, words: &[String]) -> Vec<ShellCommand> {
        let (mut all, mut level) = (Vec::new(), self.commands_of(words));
        for _ in 0..MAX_DEPTH {
            let next = level.iter().flat_map(|command| self.commands_of(&command.words));
            let next = next.take(MAX_COMMANDS).collect();
            all.extend(std::mem::replace(&mut level, next));
        }
        all
    }
}
