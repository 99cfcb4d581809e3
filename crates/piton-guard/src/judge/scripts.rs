//! What a project's own tasks run, so that `npm run ci` or `make all` counts as its tests and linters.

use std::cell::OnceCell;
use std::collections::HashMap;

use serde_json::Value;
use toml_edit::{DocumentMut, Item};

use super::tasks;
use crate::file_system::FileSystem;
use crate::invocation::Invocation;
use crate::shell::{self, ShellCommand};

/// Tasks that run tasks are followed this deep.
const MAX_DEPTH: usize = 3;
const MAX_COMMANDS: usize = 100;
/// The scripts that npm runs without `run`. `npm ci` is a command of its own.
const NPM_SHORTCUTS: [&str; 2] = ["test", "start"];

/// Each task's name, with a shell script that does what the task does.
type Scripts = HashMap<String, String>;

/// The tasks at the top of a project. A file is read only if its runner was used.
pub(super) struct ProjectTasks<'a> {
    fs: &'a dyn FileSystem,
    npm: OnceCell<Scripts>,
    make: OnceCell<Scripts>,
    just: OnceCell<Scripts>,
    mise: OnceCell<Scripts>,
}

impl<'a> ProjectTasks<'a> {
    pub(super) fn new(fs: &'a dyn FileSystem) -> Self {
        let [npm, make, just, mise] = Default::default();
        Self { fs, npm, make, just, mise }
    }

    /// The commands of the tasks that `words` run, if they run any.
    pub(super) fn commands_of(&self, words: &[String]) -> Vec<ShellCommand> {
        let invocation = Invocation::parse(words);
        let is_npm_command = invocation.program == "npm"
            && !NPM_SHORTCUTS.contains(&invocation.subcommand())
            && !words.iter().any(|word| word.starts_with("run"));
        let Some(scripts) = self.scripts_for(&invocation).filter(|_| !is_npm_command) else {
            return Vec::new();
        };
        let root = self.fs.root();
        let run = tasks::names(&invocation).filter_map(|name| scripts.get(name));
        run.flat_map(|script| shell::read(script, root, root, None).commands).collect()
    }

    /// Like `commands_of`, with those of the tasks that they run in turn.
    pub(super) fn all_commands_of(&self, words: &[String]) -> Vec<ShellCommand> {
        let (mut all, mut level) = (Vec::new(), self.commands_of(words));
        for _ in 0..MAX_DEPTH {
            let next = level.iter().flat_map(|command| self.commands_of(&command.words));
            let next = next.take(MAX_COMMANDS).collect();
            all.extend(std::mem::replace(&mut level, next));
        }
        all
    }

    fn scripts_for(&self, runner: &Invocation) -> Option<&Scripts> {
        let read = |names: &[&str]| {
            let text_of = |name: &&str| self.fs.setup_file(name);
            names.iter().find_map(text_of).unwrap_or_default()
        };
        Some(match runner.program.as_str() {
            "make" => self.make.get_or_init(|| recipes(&read(&["Makefile", "makefile"]), "make")),
            "just" => self.just.get_or_init(|| recipes(&read(&["justfile", "Justfile"]), "just")),
            "mise" => self.mise.get_or_init(|| mise_tasks(&read(&["mise.toml", ".mise.toml"]))),
            _ if runner.is("scripts") => {
                self.npm.get_or_init(|| package_scripts(&read(&["package.json"])))
            }
            _ => return None,
        })
    }
}

fn package_scripts(text: &str) -> Scripts {
    let package = serde_json::from_str::<Value>(text).unwrap_or_default();
    let scripts = package["scripts"].as_object().into_iter().flatten();
    scripts.filter_map(|(name, script)| Some((name.clone(), script.as_str()?.to_owned()))).collect()
}

/// In a Makefile and in a justfile, `name: dependencies` is followed by indented commands.
fn recipes(text: &str, runner: &str) -> Scripts {
    let (mut scripts, mut current) = (Scripts::new(), None);
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if line.starts_with(char::is_whitespace) {
            if let Some(script) = current.and_then(|name| scripts.get_mut(name)) {
                let command = line.trim_start().trim_start_matches(['@', '-']);
                *script += &(command.replace("$(MAKE)", "make") + "\n");
            }
            continue;
        }
        let header = line.split_once(':').filter(|(_, rest)| !rest.starts_with('='));
        current = header.and_then(|(names, _)| names.trim_start_matches('@').split(' ').next());
        if let Some((name, (_, rest))) = current.zip(header) {
            let script = scripts.entry(name.to_owned()).or_default();
            for dependency in rest.split_whitespace().take_while(|it| !it.starts_with('#')) {
                *script += &[runner, " ", dependency, "\n"].concat();
            }
        }
    }
    scripts
}

fn mise_tasks(text: &str) -> Scripts {
    let document = text.parse::<DocumentMut>().unwrap_or_default();
    let tasks = document.get("tasks").and_then(Item::as_table_like);
    let script_of = |task: &Item| {
        let dependencies = strings(task.get("depends")).map(|name| format!("mise run {name}"));
        let commands = strings(task.get("run").or(Some(task))).map(str::to_owned);
        Vec::from_iter(dependencies.chain(commands)).join("\n")
    };
    let tasks = tasks.into_iter().flat_map(|tasks| tasks.iter());
    tasks.map(|(name, task)| (name.to_owned(), script_of(task))).collect()
}

/// A string, or those of an array.
fn strings(item: Option<&Item>) -> impl Iterator<Item = &str> {
    let listed = item.and_then(Item::as_array).into_iter().flatten();
    item.and_then(Item::as_str).into_iter().chain(listed.filter_map(|value| value.as_str()))
}
