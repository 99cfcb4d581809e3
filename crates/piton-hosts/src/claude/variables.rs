//! The variables that Claude Code will have. The `env` of its settings beats the process's own.

use std::path::Path;

use serde_json::Value;

use super::managed;
use super::settings::places;
use crate::UserEnvironment;
use crate::json_edit::JsonDocument;
use crate::routing::Invocation;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Managed,
    /// `--settings`.
    Flag,
    Project,
    User,
    Process,
}

pub struct Variables<'a> {
    env: &'a UserEnvironment,
    /// Whole settings files. The first that has a variable wins.
    layers: Vec<(Source, Value)>,
}

impl<'a> Variables<'a> {
    pub fn of_process(env: &'a UserEnvironment) -> Self {
        Self { env, layers: Vec::new() }
    }

    /// Those that apply in every folder.
    pub fn of_user(env: &'a UserEnvironment) -> Self {
        Self::with(env, Vec::new(), true)
    }

    pub fn of_command(command: &Invocation<'a>) -> Self {
        let Invocation { env, folder, worktree, .. } = *command;
        let sources = command.values(&["--setting-sources"]).pop();
        let is_loaded = |name: &str| {
            sources.as_ref().is_none_or(|(_, list)| list.split(',').any(|it| it.trim() == name))
        };
        let mut layers = Vec::new();
        if let Some((_, given)) = command.values(&["--settings"]).pop() {
            layers.push((Source::Flag, inline(given).unwrap_or_else(|| read(&folder.join(given)))));
        }
        let ([top_local, _], [local, shared]) =
            (places::project_files(worktree), places::project_files(folder));
        if is_loaded("local") {
            let locals = places::inherited_file(worktree).into_iter().chain([top_local, local]);
            layers.extend(locals.map(|path| (Source::Project, read(&path))));
        }
        if is_loaded("project") && Some(&shared) != places::user_file(env).as_ref() {
            layers.push((Source::Project, read(&shared)));
        }
        Self::with(env, layers, is_loaded("user"))
    }

    /// Puts layers between the organisation's settings and the user's.
    fn with(env: &'a UserEnvironment, middle: Vec<(Source, Value)>, has_user_file: bool) -> Self {
        let managed = managed::files(env).into_iter().rev().map(|it| (Source::Managed, read(&it)));
        let own = places::user_file(env).filter(|_| has_user_file).into_iter();
        let own = own.chain(places::state_file(env)).map(|it| (Source::User, read(&it)));
        Self { env, layers: managed.chain(middle).chain(own).collect() }
    }

    /// A variable's value, which may be empty, and where it is set.
    pub fn find(&self, name: &str) -> Option<(Source, String)> {
        let in_settings = self.layers.iter().find_map(|(source, settings)| {
            let value = settings["env"].get(name)?;
            Some((*source, value.as_str().map_or_else(|| value.to_string(), str::to_owned)))
        });
        in_settings.or_else(|| Some((Source::Process, self.env.text(name)?)))
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.find(name).map(|(_, text)| text.trim().to_owned()).filter(|text| !text.is_empty())
    }

    pub fn is_on(&self, name: &str) -> bool {
        let text = self.text(name).unwrap_or_default().to_ascii_lowercase();
        matches!(text.as_str(), "1" | "true" | "yes" | "on")
    }

    /// The settings files from one source.
    pub fn settings(&self, source: Source) -> impl Iterator<Item = &Value> {
        self.layers.iter().filter(move |(own, _)| *own == source).map(|(_, settings)| settings)
    }
}

/// The settings that `--settings` gives, unless it names a file.
pub fn inline(given: &str) -> Option<Value> {
    serde_json::from_str(given).ok().filter(Value::is_object)
}

/// Claude Code skips a file that is not valid.
fn read(path: &Path) -> Value {
    let text = std::fs::read_to_string(path).unwrap_or_default();
    JsonDocument::parse(&text, false).and_then(|document| document.value()).unwrap_or_default()
}
