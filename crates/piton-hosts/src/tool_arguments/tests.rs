use piton_guard::FileEffect::{Edit, Mention, Put, Read, Remove};
use serde_json::{Value, json};

use super::*;

fn input(tool: &str, arguments: Value) -> ToolInput {
    ToolArguments::parse(arguments.to_string().as_bytes()).input(tool)
}

fn file(effect: FileEffect, change: Option<TextChange>) -> ToolInput {
    ToolInput::Files(vec![(effect, "a.ts".into(), change)])
}

#[test]
fn every_hosts_edit_is_a_replacement() {
    let expected = file(Edit, Some(TextChange::Replace(vec![("x".into(), "y".into())])));
    for (tool, arguments) in [
        ("replace", json!({"file_path": "a.ts", "old_string": "x", "new_string": "y"})),
        ("StrReplace", json!({"path": "a.ts", "old_string": "x", "new_string": "y"})),
        ("edit", json!({"filePath": "a.ts", "oldString": "x", "newString": "y"})),
        ("edit", json!({"path": "a.ts", "old_str": "x", "new_str": "y"})),
        ("edit", json!({"path": "a.ts", "edits": [{"oldText": "x", "newText": "y"}]})),
        (
            "str_replace_editor",
            json!({"command": "str_replace", "path": "a.ts", "old_str": "x", "new_str": "y"}),
        ),
    ] {
        assert_eq!(input(tool, arguments.clone()), expected, "{tool} {arguments}");
    }
}

#[test]
fn every_hosts_write_has_the_whole_text() {
    for (tool, arguments) in [
        ("write_file", json!({"file_path": "a.ts", "content": "x"})),
        ("write", json!({"filePath": "a.ts", "content": "x"})),
        ("Write", json!({"path": "a.ts", "contents": "x"})),
        ("create", json!({"path": "a.ts", "file_text": "x"})),
        ("str_replace_editor", json!({"command": "create", "path": "a.ts", "file_text": "x"})),
        ("terminal_write_file", json!({"path": "a.ts", "content": "x"})),
    ] {
        assert_eq!(
            input(tool, arguments),
            file(Put, Some(TextChange::Whole("x".into()))),
            "{tool}"
        );
    }
}

#[test]
fn reading_removing_and_listing_are_told_apart() {
    for (tool, arguments, effect) in [
        ("read_file", json!({"absolute_path": "a.ts"}), Read),
        ("ReadFile", json!({"target_file": "a.ts"}), Read),
        ("read_many_files", json!({"include": ["a.ts"], "exclude": ["b.ts"]}), Read),
        ("str_replace_editor", json!({"command": "view", "path": "a.ts"}), Read),
        ("rg", json!({"pattern": "x", "paths": "a.ts"}), Read),
        ("Delete", json!({"path": "a.ts"}), Remove),
        ("list_directory", json!({"dir_path": "a.ts"}), Mention),
        ("ReadLints", json!({"paths": ["a.ts"]}), Mention),
    ] {
        assert_eq!(input(tool, arguments), file(effect, None), "{tool}");
    }
}

#[test]
fn a_search_reads_its_folder_and_its_globs() {
    let expected = ["web", "web/.env"].map(|path| (Read, path.to_owned(), None));
    for (tool, arguments) in [
        ("grep_search", json!({"pattern": "x", "dir_path": "web", "include_pattern": ".env"})),
        ("grep_search", json!({"pattern": "x", "path": "web", "glob": ".env"})),
        ("grep", json!({"pattern": "x", "path": "web", "include": ".env"})),
    ] {
        assert_eq!(input(tool, arguments), ToolInput::Files(expected.to_vec()), "{tool}");
    }
}

#[test]
fn a_patch_is_found_under_any_name() {
    let patch = "*** Begin Patch\n*** Delete File: a.ts\n*** End Patch";
    for (tool, arguments) in [
        ("apply_patch", json!({"patchText": patch})),
        ("patch", json!({"patchText": patch})),
        ("ApplyPatch", json!({"patch": patch})),
        ("Edit", json!(patch)),
    ] {
        assert_eq!(input(tool, arguments), ToolInput::Patch(patch.into()), "{tool}");
    }
}

#[test]
fn what_is_typed_into_a_shell_is_a_script() {
    let typed = input("write_bash", json!({"shellId": "0", "input": "npm i{enter}"}));
    assert_eq!(typed.script(), Some("npm i\n"));
}

#[test]
fn tools_that_only_sound_like_file_or_shell_tools_do_nothing() {
    for (tool, arguments) in [
        ("todowrite", json!({"todos": [{"content": "edit a.ts"}]})),
        ("todo_write", json!({"todos": [{"content": "edit a.ts"}]})),
        ("write_todos", json!({"todos": [{"description": "edit a.ts"}]})),
        ("save_memory", json!({"fact": "a.ts"})),
        ("read_bash", json!({"shellId": "0"})),
        ("stop_powershell", json!({"shellId": "0"})),
        ("cron_delete", json!({"id": "1"})),
    ] {
        assert_eq!(input(tool, arguments), ToolInput::Files(Vec::new()), "{tool}");
    }
}

#[test]
fn only_a_tool_that_starts_a_subagent_has_its_prompt() {
    let arguments = ToolArguments::parse(br#"{"prompt": "look"}"#);
    for tool in ["Agent", "agent", "Task", "task", "invoke_agent"] {
        assert_eq!(arguments.subagent_prompt(tool).as_deref(), Some("look"), "{tool}");
    }
    for tool in ["web_fetch", "task_create", "mcp__jira__task"] {
        assert_eq!(arguments.subagent_prompt(tool), None, "{tool}");
    }
}
