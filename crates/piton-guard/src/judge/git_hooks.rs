//! What a project's git hooks run, so that a step which a commit takes by itself is not asked for.

use serde_json::Value;

use super::AnchoredCheck;
use super::matcher::TargetMatcher;
use super::operation::Operation;
use super::scripts::ProjectTasks;
use crate::call::ToolCall;
use crate::file_system::FileSystem;
use crate::shell::{self, ShellCommand};

/// Each holds a script for a hook, under the hook's name.
const SCRIPT_FOLDERS: [&str; 3] = [".git/hooks", ".husky", ".githooks"];
/// The settings of pre-commit, prek and lefthook.
const CONFIGS: [&str; 4] =
    [".pre-commit-config.yaml", "prek.toml", "lefthook.yml", ".lefthook.yml"];
/// The keys in those whose value is a command, or the name of a well-known one.
const COMMAND_KEYS: [&str; 3] = ["entry", "run", "id"];

/// True if a git hook that runs with `call`, or ran before it, takes a step that `duty` needs. The
/// hooks are taken to be installed.
pub fn is_done_by_git_hook(call: &ToolCall, duty: AnchoredCheck<'_>, fs: &dyn FileSystem) -> bool {
    let skips_hooks = call.commands.iter().any(|(it, _)| it.invocation.has_flag("--no-verify"));
    if call.is_finish || !call.hands_work_over() || skips_hooks {
        return false;
    }
    let pushes = call.programs().any(|run| matches!(run, (_, Some("push" | "pr" | "mr"))));
    let tasks = ProjectTasks::new(fs);
    let mut commands = commands_of_hooks(pushes, fs);
    commands
        .extend(Vec::from_iter(commands.iter().flat_map(|it| tasks.all_commands_of(&it.words))));
    if commands.iter().any(|command| command.invocation.program == "lint-staged") {
        commands.extend(commands_in(&staged_scripts(fs), fs));
    }
    duty.check.when.needs.iter().any(|need| {
        let matcher = TargetMatcher::new(need, &[], duty.folder, fs);
        commands.iter().any(|command| matcher.matches(Operation::Command(command)).is_some())
    })
}

/// Those of a commit, and if the call `pushes`, those of a push too.
fn commands_of_hooks(pushes: bool, fs: &dyn FileSystem) -> Vec<ShellCommand> {
    let read = |name: &str| fs.setup_file(name);
    let hooks = if pushes { &["pre-commit", "pre-push"][..] } else { &["pre-commit"] };
    let mut scripts = Vec::new();
    for folder in SCRIPT_FOLDERS {
        scripts.extend(hooks.iter().filter_map(|hook| read(&format!("{folder}/{hook}"))));
    }
    for config in CONFIGS.into_iter().filter_map(read) {
        let blocks = blocks(&config).into_iter().filter(|block| pushes || !is_for_push(block));
        scripts.extend(blocks.flatten().filter_map(command_in).map(str::to_owned));
    }
    commands_in(&scripts, fs)
}

fn commands_in(scripts: &[String], fs: &dyn FileSystem) -> Vec<ShellCommand> {
    let root = fs.root();
    scripts.iter().flat_map(|script| shell::read(script, root, root, None).commands).collect()
}

/// A block starts at a hook's `id`, or at a section such as lefthook's `pre-push:`.
fn blocks(config: &str) -> Vec<Vec<&str>> {
    let mut blocks: Vec<Vec<&str>> = Vec::new();
    for line in config.lines().filter(|line| !line.trim_start().starts_with('#')) {
        let is_section = line.starts_with(char::is_alphabetic) && line.trim_end().ends_with(':');
        match blocks.last_mut() {
            Some(block) if !is_section && value_of("id", line).is_none() => block.push(line),
            _ => blocks.push(vec![line]),
        }
    }
    blocks
}

fn is_for_push(block: &[&str]) -> bool {
    let names = |stage: &str| block.iter().any(|line| line.contains(stage) && !line.contains('/'));
    names("push") && !names("commit")
}

fn command_in(line: &str) -> Option<&str> {
    COMMAND_KEYS.iter().find_map(|key| value_of(key, line))
}

/// The value of `key: value` in YAML or of `key = "value"` in TOML.
fn value_of<'a>(key: &str, line: &'a str) -> Option<&'a str> {
    let rest = line.trim_start_matches([' ', '-']).strip_prefix(key)?;
    let value = rest.trim_start().strip_prefix([':', '='])?.trim();
    let unquoted = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    Some(unquoted('"').or_else(|| unquoted('\'')).unwrap_or(value))
}

/// What `lint-staged` runs, by `package.json`.
fn staged_scripts(fs: &dyn FileSystem) -> Vec<String> {
    let text = fs.setup_file("package.json").unwrap_or_default();
    let package = serde_json::from_str::<Value>(&text).unwrap_or_default();
    let entries = package["lint-staged"].as_object().into_iter().flat_map(|it| it.values());
    let scripts =
        entries.flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
    scripts.filter_map(|script| Some(script.as_str()?.to_owned())).collect()
}
