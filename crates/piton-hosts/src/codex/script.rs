//! Newer models call Codex's tools from JavaScript, as in `tools.exec_command({cmd: "ls"})`. This finds
//! the commands and patches in such a script. Only strings in double quotes are read.

use std::borrow::Cow;

use serde_json::json;

use crate::transcript::RecordedCall;

/// The tool that runs a script.
pub(crate) const TOOL: &str = "exec";

pub(crate) fn calls_in(script: &str) -> Vec<RecordedCall<'static>> {
    let calls = script.match_indices("tools.").filter_map(|(start, _)| {
        let (tool, rest) = call_at(&script[start..])?;
        let next_call =
            rest.match_indices("tools.").find(|(at, _)| call_at(&rest[*at..]).is_some());
        let arguments = next_call.map_or(rest, |(at, _)| &rest[..at]);
        let value = |text: &str| string_at(text).or_else(|| variable_at(text, &script[..start]));
        let field = |name: &str| {
            let (_, rest) = arguments.split_once(name)?;
            value(rest.trim_start_matches(['"', ' ']).strip_prefix(':')?)
        };
        let command = if tool == "apply_patch" { value(rest) } else { field("cmd") }?;
        Some(RecordedCall {
            tool: tool.to_owned(),
            id: String::new(),
            folder: field("workdir"),
            arguments: Cow::Owned(json!({"command": command}).to_string().into_bytes()),
        })
    });
    calls.collect()
}

/// The tool of the call with which `text` starts, and all that follows its bracket.
fn call_at(text: &str) -> Option<(&str, &str)> {
    let rest = text.strip_prefix("tools.")?;
    let (tool, rest) = rest.split_at(rest.find(|c| !is_in_name(c))?);
    Some((tool, rest.strip_prefix('(')?))
}

/// The string with which `text` starts.
fn string_at(text: &str) -> Option<String> {
    serde_json::Deserializer::from_str(text).into_iter::<String>().next()?.ok()
}

/// The string that the script `before` last gave to the variable with which `text` starts.
fn variable_at(text: &str, before: &str) -> Option<String> {
    let name = text.trim_start().split(|c| !is_in_name(c)).next()?;
    let declared = ["const", "let", "var"].iter().filter_map(|keyword| {
        let declaration = format!("{keyword} {name} =");
        Some(before.rfind(&declaration)? + declaration.len())
    });
    string_at(&before[declared.max()?..])
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

#[cfg(test)]
mod tests {
    use super::*;

    fn commands_in(script: &str) -> Vec<String> {
        let command = |call: RecordedCall<'_>| {
            let arguments: serde_json::Value = serde_json::from_slice(&call.arguments).unwrap();
            format!("{} {}", call.tool, arguments["command"].as_str().unwrap())
        };
        calls_in(script).into_iter().map(command).collect()
    }

    #[test]
    fn an_argument_is_a_string_or_a_variable_that_holds_one() {
        for (script, expected) in [
            (
                r#"await tools.exec_command({cmd: "cat tools.md"})"#,
                &["exec_command cat tools.md"][..],
            ),
            (r#"const patch = "P"; await tools.apply_patch(patch);"#, &["apply_patch P"]),
            (r#"let c = "ls"; await tools.exec_command({"cmd": c});"#, &["exec_command ls"]),
            (
                r#"await tools.get_goal({}); await tools.exec_command({cmd: "ls"})"#,
                &["exec_command ls"],
            ),
            ("await tools.apply_patch(make())", &[]),
        ] {
            assert_eq!(commands_in(script), expected, "{script}");
        }
    }
}
