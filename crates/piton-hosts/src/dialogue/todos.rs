//! Reads what a call does to the agent's to-do list.

use serde_json::Value;

use crate::json_fields::JsonFields;

pub(super) const TOOLS: [&str; 4] = ["TodoWrite", "update_plan", "TaskCreate", "TaskUpdate"];

pub enum TodoChange {
    /// The whole list is replaced. These are its open entries.
    Replace(Vec<String>),
    /// One entry is added or changed. `None` leaves a field as it is.
    Set { id: String, text: Option<String>, is_open: Option<bool> },
}

pub(super) fn read(
    tool: &str,
    input: &JsonFields<'_>,
    response: &JsonFields<'_>,
) -> Option<TodoChange> {
    match tool {
        "TodoWrite" => whole_list(input, "todos", "content"),
        "update_plan" => whole_list(input, "plan", "step"),
        "TaskCreate" => Some(TodoChange::Set {
            id: id_in(&response.object("task"), "id")?,
            text: input.text("subject"),
            is_open: Some(true),
        }),
        "TaskUpdate" if response.get("success") != Some(false) => Some(TodoChange::Set {
            id: id_in(input, "taskId")?,
            text: input.text("subject"),
            is_open: is_open(input),
        }),
        _ => None,
    }
}

fn whole_list(input: &JsonFields<'_>, list: &str, text: &str) -> Option<TodoChange> {
    let entries: Vec<JsonFields<'_>> = input.get(list)?;
    let open = entries.iter().filter(|entry| is_open(entry) != Some(false));
    Some(TodoChange::Replace(open.filter_map(|entry| entry.text(text)).collect()))
}

fn is_open(entry: &JsonFields<'_>) -> Option<bool> {
    Some(!matches!(entry.text("status")?.as_str(), "completed" | "cancelled" | "deleted"))
}

fn id_in(fields: &JsonFields<'_>, name: &str) -> Option<String> {
    match fields.get(name)? {
        Value::String(id) => Some(id),
        Value::Number(id) => Some(id.to_string()),
        _ => None,
    }
}
