//! Works out what a tool call does from the names of the tool and its arguments, for any host and
//! any MCP server.

use piton_core::LossyString;
use piton_guard::{CallArguments, FileEffect, TextChange, ToolInput, paths_in_patch};
use serde_json::value::RawValue;

use crate::dialogue::{self, DialogueEvent};
use crate::json_fields::JsonFields;

const MAX_PATH_LEN: usize = 4096;
/// The names that hosts and servers give to the old and the new text of an edit.
const REPLACEMENTS: [(&str, &str); 4] = [
    ("old_string", "new_string"),
    ("old_str", "new_str"),
    ("oldText", "newText"),
    ("oldString", "newString"),
];
/// The names that they give to a file's whole text, and to the globs that limit a search.
const CONTENTS: [&str; 3] = ["content", "contents", "file_text"];
const SEARCH_GLOBS: [&str; 3] = ["glob", "include", "include_pattern"];
/// Those for the folder in which a command runs.
const WORKING_FOLDERS: [&str; 5] = ["workdir", "dir_path", "directory", "working_directory", "cwd"];
/// Those for the agent's own words on what a call is for.
const PURPOSES: [&str; 4] = ["description", "explanation", "instruction", "justification"];

/// A tool does what one of these words in its name says, in lower case.
const RUNNING: &[&str] = &["bash", "shell", "powershell", "monitor", "command", "terminal"];
const EDITING: &[&str] = &[
    "edit", "multiedit", "notebookedit", "editnotebook", "replace", "strreplace", "insert", "patch",
];
const WRITING: &[&str] = &["write", "writefile", "create", "save"];
const READING: &[&str] = &["read", "readfile", "notebookread", "view"];
/// The whole names of tools that search in files, and of those that start a subagent.
const SEARCH_TOOLS: [&str; 4] = ["grep", "rg", "grep_search", "search_file_content"];
const SUBAGENT_TOOLS: [&str; 3] = ["agent", "task", "invoke_agent"];

/// Each argument is read on its own, since a tool is free to use any name for something else.
#[derive(Default)]
pub struct ToolArguments<'a> {
    fields: JsonFields<'a>,
    /// Copilot CLI gives a patch as a string, in place of any arguments.
    bare_patch: Option<String>,
}

impl<'a> ToolArguments<'a> {
    pub fn read(json: &'a RawValue) -> Self {
        Self::parse(json.get().as_bytes())
    }

    /// Reads JSON that may be malformed, in which case there are no arguments.
    pub(crate) fn parse(json: &'a [u8]) -> Self {
        let text =
            json.starts_with(b"\"").then(|| serde_json::from_slice::<LossyString>(json).ok());
        let text = text.flatten().map(|string| string.text);
        let bare_patch = text.filter(|text| !paths_in_patch(text).is_empty());
        Self { fields: JsonFields::lenient(json), bare_patch }
    }

    /// Every path that the arguments name, with `/` between its parts.
    pub fn named_paths(&self) -> Vec<String> {
        slashed(self.paths())
    }

    /// What a subagent is asked, if `tool` starts one.
    pub fn subagent_prompt(&self, tool: &str) -> Option<String> {
        let starts_one = SUBAGENT_TOOLS.iter().any(|name| name.eq_ignore_ascii_case(tool));
        if starts_one { self.text("prompt") } else { None }
    }

    /// What the agent says that the call is for, or nothing.
    pub fn purpose(&self) -> String {
        self.any_text(&PURPOSES).unwrap_or_default()
    }

    /// What the arguments add to the dialogue with the user.
    pub(crate) fn dialogue(&self, tool: &str) -> Vec<DialogueEvent> {
        dialogue::in_call(tool, &self.fields)
    }

    /// What a call of `tool` with these arguments does.
    pub fn input(&self, tool: &str) -> ToolInput {
        let mut name = tool.rsplit("__").next().unwrap_or(tool).to_lowercase();
        // One tool that views, creates or edits, as its `command` says.
        if name.starts_with("str_replace_") {
            name = self.text("command").unwrap_or(name);
        }
        let has = |verbs: &[&str]| name.split(['_', '-']).any(|word| verbs.contains(&word));
        let each = |effect, change: Option<TextChange>| {
            Vec::from_iter(
                slashed(self.operands()).into_iter().map(|path| (effect, path, change.clone())),
            )
        };
        if matches!(name.as_str(), "apply_patch" | "applypatch") || self.has_patch() {
            return ToolInput::Patch(self.script().unwrap_or_default());
        }
        if has(RUNNING)
            && let Some(script) = self.shell_script(has(WRITING))
        {
            return self.shell_input(script, has(&["powershell"]));
        }
        if name.ends_with("create_pull_request") {
            return ToolInput::Message(vec![self.text("title"), self.text("body")]);
        }
        if name.ends_with("git_commit") {
            return ToolInput::Message(vec![self.text("message")]);
        }
        // A server such as GitHub's names paths in some other place.
        let is_remote = self.fields.raw("owner").is_some() || self.fields.raw("url").is_some();
        ToolInput::Files(match name.as_str() {
            _ if is_remote => Vec::new(),
            name if SEARCH_TOOLS.contains(&name) => self.searched(),
            "read_many_files" => {
                let globs = slashed(self.list("include").unwrap_or_default());
                let included = globs.into_iter().map(|glob| (FileEffect::Read, glob, None));
                each(FileEffect::Read, None).into_iter().chain(included).collect()
            }
            _ if has(EDITING) => each(FileEffect::Edit, self.replacements()),
            _ if has(WRITING) => {
                each(FileEffect::Put, self.any_text(&CONTENTS).map(TextChange::Whole))
            }
            _ if has(&["delete", "remove"]) => each(FileEffect::Remove, None),
            _ if has(&["move", "rename"]) => {
                let target = self.destination().map(|path| (FileEffect::Put, path, None));
                each(FileEffect::Move, None).into_iter().chain(target).collect()
            }
            _ if has(READING) => each(FileEffect::Read, None),
            _ => each(FileEffect::Mention, None),
        })
    }

    /// The first of these arguments that is a string.
    fn any_text(&self, names: &[&str]) -> Option<String> {
        names.iter().find_map(|name| self.text(name))
    }

    fn has_patch(&self) -> bool {
        self.bare_patch.is_some() || self.fields.raw("patchText").is_some()
    }

    /// What a shell tool runs. `types` is true for one that types into a running shell.
    fn shell_script(&self, types: bool) -> Option<String> {
        let words = || shlex::try_join(self.list("command")?.iter().map(String::as_str)).ok();
        let typed = || Some(self.text("input").filter(|_| types)?.replace("{enter}", "\n"));
        self.any_text(&["command", "cmd"]).or_else(words).or_else(typed)
    }

    fn shell_input(&self, script: String, is_powershell_tool: bool) -> ToolInput {
        let folder = self.any_text(&WORKING_FOLDERS).unwrap_or_default();
        let shell = self.text("shell").unwrap_or_default().to_lowercase();
        let is_powershell =
            is_powershell_tool || shell.contains("powershell") || shell.contains("pwsh");
        if folder.is_empty() && !is_powershell {
            return ToolInput::Shell(script);
        }
        ToolInput::ShellIn { script, folder, is_powershell }
    }

    /// Searching a file reads it. So does searching for a name.
    fn searched(&self) -> Vec<(FileEffect, String, Option<TextChange>)> {
        let mut paths = slashed(self.operands());
        let folder = paths.last().map_or(".", String::as_str);
        let list = self.any_text(&SEARCH_GLOBS).unwrap_or_default();
        let globs = list.split_whitespace().flat_map(alternatives);
        let wanted = globs.filter(|glob| !glob.starts_with('!'));
        let named = wanted.map(|glob| format!("{folder}/{}", glob.trim_start_matches("**/")));
        paths.extend(Vec::from_iter(named));
        paths.into_iter().map(|path| (FileEffect::Read, path, None)).collect()
    }

    /// The code that an edit puts into a notebook's cell.
    fn code_cell(&self) -> Option<String> {
        let is = |name, value| self.text(name).is_some_and(|given| given == value);
        let writes_code = !is("cell_type", "markdown") && !is("edit_mode", "delete");
        self.text("new_source").filter(|_| writes_code)
    }

    fn replacements(&self) -> Option<TextChange> {
        let pair = |edit: &ToolArguments<'_>| {
            let texts = |(old, new): &(&str, &str)| edit.text(old).zip(edit.text(new));
            REPLACEMENTS.iter().find_map(texts).or_else(|| Some((String::new(), edit.code_cell()?)))
        };
        let pairs = match self.fields.raw("edits") {
            Some(edits) => serde_json::from_str::<Vec<&RawValue>>(edits.get())
                .ok()?
                .into_iter()
                .filter_map(|edit| pair(&ToolArguments::read(edit)))
                .collect(),
            None => vec![pair(self)?],
        };
        Some(TextChange::Replace(pairs))
    }
}

impl CallArguments for ToolArguments<'_> {
    fn text(&self, name: &str) -> Option<String> {
        match &self.bare_patch {
            Some(patch) if name == "patch" => Some(patch.clone()),
            _ => self.fields.text(name),
        }
    }

    fn list(&self, name: &str) -> Option<Vec<String>> {
        self.fields.get(name)
    }
}

/// The globs in `*.js,.env` or in `{*.js,.env}`. Only the first pair of braces is taken apart.
fn alternatives(list: &str) -> Vec<String> {
    let braced =
        list.split_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?)));
    let (start, (choices, end)) = braced.unwrap_or(("", (list, "")));
    if start.len() + end.len() > MAX_PATH_LEN {
        return Vec::new();
    }
    let choices = choices.split(',').filter(|choice| !choice.is_empty());
    choices
        .flat_map(|choice| {
            // In `*.{js,ts},.env` the list goes on after the braces.
            Vec::from_iter(format!("{start}{choice}{end}").split(',').map(str::to_owned))
        })
        .collect()
}

/// Drops what is too long to be a path, and puts `/` between the parts of the rest.
fn slashed(paths: Vec<String>) -> Vec<String> {
    let paths = paths.into_iter().filter(|path| path.len() <= MAX_PATH_LEN);
    paths.map(|path| path.replace(std::path::MAIN_SEPARATOR, "/")).collect()
}

#[cfg(test)]
mod tests;
