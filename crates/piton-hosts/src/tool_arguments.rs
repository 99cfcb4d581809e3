//! Works out what a tool call does from the names of the tool and its arguments, for any host and
//! any MCP server.

use piton_guard::{CallArguments, FileEffect, TextChange, ToolInput};
use serde_json::value::RawValue;

use crate::dialogue::{self, DialogueEvent};
use crate::json_fields::JsonFields;

const MAX_PATH_LEN: usize = 4096;

/// Each argument is read on its own, since a tool is free to use any name for something else.
#[derive(Default)]
pub struct ToolArguments<'a>(JsonFields<'a>);

impl<'a> ToolArguments<'a> {
    pub fn read(json: &'a RawValue) -> Self {
        Self(JsonFields::parse(json.get()).unwrap_or_default())
    }

    /// Reads JSON that may be malformed, in which case there are no arguments.
    pub(crate) fn parse(json: &'a [u8]) -> Self {
        Self(JsonFields::lenient(json))
    }

    /// Every path that the arguments name, with `/` between its parts.
    pub fn named_paths(&self) -> Vec<String> {
        slashed(self.paths())
    }

    /// What a subagent is asked, if `tool` starts one.
    pub fn subagent_prompt(&self, tool: &str) -> Option<String> {
        if matches!(tool, "Agent" | "Task") { self.text("prompt") } else { None }
    }

    /// What the arguments add to the dialogue with the user.
    pub(crate) fn dialogue(&self, tool: &str) -> Vec<DialogueEvent> {
        dialogue::in_call(tool, &self.0)
    }

    /// What a call of `tool` with these arguments does.
    pub fn input(&self, tool: &str) -> ToolInput {
        let name = tool.rsplit("__").next().unwrap_or(tool).to_lowercase();
        let has = |verbs: &[&str]| name.split(['_', '-']).any(|word| verbs.contains(&word));
        let each = |effect, change: Option<TextChange>| {
            Vec::from_iter(
                slashed(self.operands()).into_iter().map(|path| (effect, path, change.clone())),
            )
        };
        if name == "apply_patch" {
            return ToolInput::Patch(self.script().unwrap_or_default());
        }
        if has(&["bash", "shell", "monitor", "command", "terminal"]) {
            let words = || shlex::try_join(self.list("command")?.iter().map(String::as_str)).ok();
            return ToolInput::Shell(
                self.text("command")
                    .or_else(|| self.text("cmd"))
                    .or_else(words)
                    .unwrap_or_default(),
            );
        }
        if name.ends_with("create_pull_request") {
            return ToolInput::Message(vec![self.text("title"), self.text("body")]);
        }
        if name.ends_with("git_commit") {
            return ToolInput::Message(vec![self.text("message")]);
        }
        // A server such as GitHub's names paths in some other place.
        let is_remote = self.0.raw("owner").is_some() || self.0.raw("url").is_some();
        ToolInput::Files(match name.as_str() {
            _ if is_remote => Vec::new(),
            "grep" => self.searched(),
            _ if has(&["edit", "multiedit", "notebookedit", "replace", "insert", "patch"]) => {
                each(FileEffect::Edit, self.replacements())
            }
            _ if has(&["write", "create", "save"]) => {
                each(FileEffect::Put, self.text("content").map(TextChange::Whole))
            }
            _ if has(&["delete", "remove"]) => each(FileEffect::Remove, None),
            _ if has(&["move", "rename"]) => {
                let target = self.destination().map(|path| (FileEffect::Put, path, None));
                each(FileEffect::Move, None).into_iter().chain(target).collect()
            }
            _ if has(&["read", "notebookread", "view"]) => each(FileEffect::Read, None),
            _ => each(FileEffect::Mention, None),
        })
    }

    /// Searching a file reads it. So does searching for a name.
    fn searched(&self) -> Vec<(FileEffect, String, Option<TextChange>)> {
        let folder = slashed(self.operands()).pop();
        let named = self.text("glob").filter(|glob| !glob.starts_with('!')).map(|glob| {
            format!("{}/{}", folder.as_deref().unwrap_or("."), glob.trim_start_matches("**/"))
        });
        folder.into_iter().chain(named).map(|path| (FileEffect::Read, path, None)).collect()
    }

    /// The code that an edit puts into a notebook's cell.
    fn code_cell(&self) -> Option<String> {
        let is = |name, value| self.text(name).is_some_and(|given| given == value);
        let writes_code = !is("cell_type", "markdown") && !is("edit_mode", "delete");
        self.text("new_source").filter(|_| writes_code)
    }

    fn replacements(&self) -> Option<TextChange> {
        let pair = |edit: &ToolArguments<'_>| {
            edit.text("old_string")
                .zip(edit.text("new_string"))
                .or_else(|| edit.text("oldText").zip(edit.text("newText")))
                .or_else(|| Some((String::new(), edit.code_cell()?)))
        };
        let pairs = match self.0.raw("edits") {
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
        self.0.text(name)
    }

    fn list(&self, name: &str) -> Option<Vec<String>> {
        self.0.get(name)
    }
}

/// Drops what is too long to be a path, and puts `/` between the parts of the rest.
fn slashed(paths: Vec<String>) -> Vec<String> {
    let paths = paths.into_iter().filter(|path| path.len() <= MAX_PATH_LEN);
    paths.map(|path| path.replace(std::path::MAIN_SEPARATOR, "/")).collect()
}
