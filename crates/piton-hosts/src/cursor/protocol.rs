//! Cursor's hook events and replies.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use piton_core::display::abridged;
use piton_guard::CallArguments;
use serde_json::{Value, json};

use super::PROFILE;
use crate::claude::protocol::field;
use crate::copilot::protocol::marked_prompt_in;
use crate::hook::{HookEvent, HookInput, HookProtocol, HookReply, JsonFields, StartKind};
use crate::trial;
use crate::{ToolArguments, UserEnvironment};

/// Events that need no reply. A call is checked at `preToolUse`, whatever its tool.
const IGNORED: &[&str] = &[
    "afterAgentResponse", "afterAgentThought", "afterFileEdit", "afterMCPExecution",
    "afterShellExecution", "afterTabFileEdit", "beforeMCPExecution", "beforeReadFile",
    "beforeTabFileRead", "sessionEnd", "subagentStart", "subagentStop", "workspaceOpen",
];

const SHELL: &str = if cfg!(windows) { "PowerShell" } else { "Shell" };

pub struct CursorProtocol;

impl HookProtocol for CursorProtocol {
    fn parse(&self, fields: &JsonFields<'_>, env: &UserEnvironment) -> Result<Option<HookInput>> {
        let event_name: String = field(fields, "hook_event_name")?
            .context("the hook's input is not a valid JSON event (it has no hook_event_name)")?;
        let id = fields.text("tool_use_id").unwrap_or_default();
        let mut folder = fields.text("cwd");
        let event = match event_name.as_str() {
            "sessionStart" => HookEvent::Start(StartKind::Fresh),
            "preCompact" => HookEvent::SilentStart(StartKind::Ongoing),
            "beforeSubmitPrompt" => marked_prompt_in(fields)?,
            "preToolUse" => {
                let (tool, json) = (tool_in(fields), arguments_in(fields));
                let arguments = ToolArguments::parse(json.as_bytes());
                if tool == SHELL {
                    let mut named = ["working_directory", "cwd"].into_iter();
                    // It may be in another of the workspace's projects. The guard follows a relative one.
                    let absolute =
                        |name| arguments.text(name).filter(|it| Path::new(it).has_root());
                    folder = named.find_map(absolute).or(folder);
                }
                call(tool, &arguments, id)
            }
            "beforeShellExecution" => {
                let json = json!({"command": fields.text("command")}).to_string();
                call(SHELL.to_owned(), &ToolArguments::parse(json.as_bytes()), id)
            }
            "postToolUse" if !has_exit_error(fields) => HookEvent::ToolResult,
            "postToolUse" | "postToolUseFailure" if id.is_empty() => return Ok(None),
            "postToolUse" | "postToolUseFailure" => HookEvent::CallFailed { id },
            "stop" => HookEvent::TurnEnd {
                reply: None,
                // A turn that the user or an error ended must not be made to go on either.
                is_repeat: fields.get::<u64>("loop_count").is_some_and(|count| count > 0)
                    || fields.text("status").is_some_and(|status| status != "completed"),
                has_work_running: false,
            },
            name if IGNORED.contains(&name) => return Ok(None),
            name => bail!("the hook event \"{}\" is unknown to this version", abridged(name, 40)),
        };
        let mut ids = ["conversation_id", "session_id"].into_iter();
        let session = ids.find_map(|name| fields.text(name).filter(|id| !id.is_empty()));
        Ok(Some(HookInput {
            event,
            dialogue: Vec::new(),
            event_name,
            session: session.context("the event has no conversation_id")?,
            cwd: working_folder(folder.as_deref().unwrap_or_default(), fields, env),
            // Its form is not documented.
            transcript: None,
            agent_id: String::new(),
            has_host_files: true,
        }))
    }

    /// With no reply, Cursor goes on to its own checks of a call.
    fn render(&self, input: Option<&HookInput>, reply: HookReply) -> Option<Value> {
        let reason = reply.decision.map(|(_, reason)| reason);
        Some(match input?.event {
            HookEvent::ToolCall { .. } => {
                let reason = reason?;
                json!({"permission": "deny", "user_message": reason, "agent_message": reason})
            }
            HookEvent::TurnEnd { .. } => json!({"followup_message": reason?}),
            HookEvent::SilentStart(_) => json!({"user_message": reply.message?}),
            HookEvent::Prompt { .. } => {
                json!({"continue": true, "additional_context": reply.context?})
            }
            _ => json!({"additional_context": reply.context?}),
        })
    }

    fn run_trial(
        &self,
        folder: &Path,
        send: &mut dyn FnMut(&Value) -> Result<Value>,
    ) -> Result<()> {
        let common = json!({"conversation_id": "doctor", "workspace_roots": [folder]});
        let mut send = |name, fields| send(&trial::event(name, &common, fields));
        send("sessionStart", json!({}))?;
        send("beforeSubmitPrompt", json!({"prompt": trial::RULE}))?;
        send("preCompact", json!({"trigger": "auto"}))?;
        let brief = send("postToolUse", json!({"tool_name": "Read"}))?;
        let call = json!({"tool_name": "Write", "tool_input": {"file_path": trial::FILE}});
        trial::check(&brief["additional_context"], &send("preToolUse", call)?["permission"])
    }
}

fn call(tool: String, arguments: &ToolArguments<'_>, id: String) -> HookEvent {
    let input = arguments.input(&tool);
    let purpose = arguments.purpose();
    HookEvent::ToolCall { tool, input, purpose, subagent_prompt: None, id, is_awaited: false }
}

fn tool_in(fields: &JsonFields<'_>) -> String {
    let name = fields.text("tool_name").unwrap_or_default();
    if name == "Shell" { SHELL } else { name.trim_start_matches("MCP:") }.to_owned()
}

/// The JSON of a call's arguments. Those of an MCP tool can be inside a string.
fn arguments_in(fields: &JsonFields<'_>) -> String {
    let quoted = fields.text("tool_input").filter(|text| text.starts_with('{'));
    quoted.unwrap_or_else(|| fields.raw("tool_input").map_or("", |json| json.get()).to_owned())
}

fn has_exit_error(fields: &JsonFields<'_>) -> bool {
    let output = fields.raw("tool_output").map_or("", |output| output.get());
    let output = JsonFields::object_text(output.as_bytes());
    JsonFields::lenient(&output).get::<i64>("exitCode").is_some_and(|code| code != 0)
}

/// The folder of an event, given the one that it names, which is often empty or relative. The user's
/// hooks are started in `~/.cursor`, so the process's own folder says nothing.
fn working_folder(named: &str, fields: &JsonFields<'_>, env: &UserEnvironment) -> Option<PathBuf> {
    let named = native_path(named);
    if named.is_absolute() {
        return Some(named);
    }
    let roots: Vec<String> = fields.get("workspace_roots").unwrap_or_default();
    let root = roots.first().map(|root| native_path(root));
    let root = root.or_else(|| env.folder(PROFILE.launch_dir_variable?))?;
    Some(if named.as_os_str().is_empty() { root } else { root.join(named) })
}

/// On Windows, Cursor writes a folder as in a URL: `/c:/work`.
fn native_path(path: &str) -> PathBuf {
    let has_drive = cfg!(windows) && matches!(path.as_bytes(), [b'/', _, b':', ..]);
    PathBuf::from(if has_drive { &path[1..] } else { path })
}
