//! Turns the parts of messages into entries.

use piton_guard::{CallArguments, paths_in_patch};
use xxhash_rust::xxh3::xxh3_64;

use super::{Entry, Numbering, Role, Tool};
use crate::cut::{content_of, one_line};
use crate::wire::{
    self, Dialect, Json, Message, Object, Part, PartKind, Request, UserTurns, Voices,
};
use crate::{Address, Masked};

const MAX_PATHS: usize = 16;
const MAX_PATH_LEN: usize = 300;
/// How Codex reports a command's end, near the start of its result.
const EXIT_CODES: [&str; 3] = ["exited with code ", "Exit code: ", "\"exit_code\":"];

/// A name for a session that has none, and runs in `folder`. It is the same as the history grows.
pub fn name_of<B: AsRef<[u8]>>(request: &Request<B>, folder: Option<&str>) -> String {
    let head = request.head_chain().to_le_bytes();
    let parts = Vec::from_iter([&head[..]].into_iter().chain(folder.map(str::as_bytes)));
    format!("chat-{}", Address::derived("piton chat", &parts).reference())
}

/// The entries of the messages from `start` on.
pub fn of_request<B: AsRef<[u8]>>(
    request: &Request<B>,
    start: usize,
    user_turns: UserTurns,
) -> impl Iterator<Item = Entry> {
    let (voices, mut numbering) = (Voices::new(request, user_turns), Numbering::default());
    // The results that are still to come answer the last turns.
    let recent = start.saturating_sub(64);
    request
        .parts(0..request.length())
        .flat_map(move |(index, _, part)| {
            let is_needed = index >= start || (index >= recent && part.kind.is_call());
            if let Some(&key) = part.key.get().filter(|_| !is_needed) {
                numbering.count(key);
                return [None, None];
            }
            let is_result = part.kind == PartKind::Text && voices.is_plain_result(index, part);
            let message = &request.messages()[index];
            let role_of = |text: &str| match message.role {
                wire::MessageRole::User if voices.users_words(index, text).is_some() => Role::User,
                _ => Role::System,
            };
            let Some(mut entry) = of_part(request.bytes(index), message, part, is_result, &role_of)
            else {
                return [None, None];
            };
            _ = part.key.set(entry.key);
            numbering.number(&mut entry);
            // A brief refers to a prompt without the host's wrapping.
            let mut aside = None;
            if entry.role == Role::User {
                let text = content_of(request.value(index, &part.value));
                let prompt = wire::prompt_in(&text).filter(|prompt| *prompt != text);
                aside = prompt.map(|prompt| Entry::new(Role::Aside, prompt.to_owned()));
            }
            if index >= start { [Some(entry), aside] } else { [None, None] }
        })
        .flatten()
}

/// The entries of one message of a request, not yet numbered, so that messages can be taken in
/// parallel. Any text in the `user` role counts as the host's.
pub fn of_message_at<B: AsRef<[u8]>>(request: &Request<B>, index: usize) -> Vec<Entry> {
    let message = &request.messages()[index];
    let entry_of = |part| of_part(request.bytes(index), message, part, false, &|_| Role::System);
    message.parts.iter().filter_map(entry_of).collect()
}

/// The entries of a message of any dialect, or `None` if it is empty or not UTF-8. `role_of` gives
/// the role of each text that is neither the model's nor recognised as a summary.
pub fn of_message(object: &Object<'_>, role_of: &dyn Fn(&str) -> Role) -> Option<Vec<Entry>> {
    let message = Message::of_object(object, Dialect::Responses)?;
    let entry_of = |part| of_part(object.whole.bytes, &message, part, false, role_of);
    Some(message.parts.iter().filter_map(entry_of).collect())
}

/// The entry of a call that is in none of the proxy's dialects.
pub fn of_call(id: &str, tool: &str, arguments: Json<'_>) -> Entry {
    let entry = Entry::of_call(Role::Call, content_of(arguments), hash_of(id));
    Entry { tool: tool_of(tool, &entry), ..entry }
}

/// The entry of such a call's result.
pub fn of_result(id: &str, content: Json<'_>, is_error: bool) -> Entry {
    Entry { is_error, ..Entry::of_call(Role::Result, content_of(content), hash_of(id)) }
}

/// The entry of a file's text that the host gave to the model without a call.
pub fn of_file(path: &str, text: String) -> Entry {
    let tool = Tool { name: String::new(), paths: one_line(&Masked::exactly(path)) };
    Entry { tool, ..Entry::new(Role::System, text) }
}

/// The proxy hashes an id as the request spells it, with its quotes.
fn hash_of(id: &str) -> u64 {
    xxh3_64(format!("\"{id}\"").as_bytes())
}

fn tool_of(name: &str, call: &Entry) -> Tool {
    Tool { name: one_line(&Masked::exactly(name)), paths: paths_in(&call.text) }
}

fn of_part(
    bytes: &[u8],
    message: &Message,
    part: &Part,
    is_result: bool,
    role_of: &dyn Fn(&str) -> Role,
) -> Option<Entry> {
    let text = content_of(Json::at(bytes, &part.value));
    let (role, call) = match (&part.kind, message.role) {
        (PartKind::Call { id, .. }, _) => (Role::Call, *id),
        (PartKind::Result { id, .. }, _) => (Role::Result, *id),
        _ if text.is_empty() => return None,
        _ if is_result => (Role::Result, 0),
        (PartKind::Thinking { .. }, _) => (Role::Thinking, 0),
        (PartKind::Other, _) if message.is_checkpoint => (Role::Summary, 0),
        (PartKind::Other, _) => (Role::Record, 0),
        (PartKind::Text, wire::MessageRole::Model) => (Role::Assistant, 0),
        (PartKind::Text, _) if wire::is_summary(&text) => (Role::Summary, 0),
        (PartKind::Text, _) => (role_of(&text), 0),
    };
    // A text that hashes to the address of its masked form has no secret, and needs no search.
    let mut entry = match part.archived.get() {
        Some(&(address, _)) if Address::of(&text) == address => {
            Entry::at(address, role, text, call)
        }
        _ => Entry::of_call(role, text, call),
    };
    part.archived.get_or_init(|| (entry.address, entry.text.chars().count()));
    match &part.kind {
        PartKind::Call { name, .. } => entry.tool = tool_of(&Json::at(bytes, name).text(), &entry),
        PartKind::Result { is_error, .. } => entry.is_error = *is_error || has_failed(&entry.text),
        // An image is kept as base64, in which a pattern matches by chance.
        PartKind::Other => entry.is_bookkeeping = is_image(Json::at(bytes, &part.value)),
        _ => {}
    }
    Some(entry)
}

fn is_image(block: Json<'_>) -> bool {
    block.object().word("type").contains("image")
}

impl CallArguments for Object<'_> {
    fn text(&self, name: &str) -> Option<String> {
        self.get(name).string()
    }

    fn list(&self, name: &str) -> Option<Vec<String>> {
        let list = self.field(name)?.value;
        serde_json::from_slice(list.bytes).ok()
    }
}

/// The paths that a call's arguments name, one a line. In a shell script, only the first line is
/// searched for words that look like files.
fn paths_in(input: &str) -> String {
    let object = Object::parse(input.as_bytes()).unwrap_or_default();
    let mut paths = object.operands();
    paths.extend(object.destination());
    let script = object.script();
    // Some tools take their script as plain text.
    let text = script.as_deref().unwrap_or(if object.is_empty() { input } else { "" });
    let patched = paths_in_patch(text);
    if patched.is_empty() {
        let first_line = text.lines().next().unwrap_or_default();
        let words = first_line.split([' ', '"', '\'', ';', '(', ')', '>', '<']);
        paths.extend(words.filter(|word| is_file(word)).map(str::to_owned));
    }
    paths.extend(patched);
    paths.retain(|path| path.len() <= MAX_PATH_LEN && !path.contains('\n'));
    paths.dedup();
    paths.truncate(MAX_PATHS);
    paths.join("\n")
}

/// A word with a folder and an extension.
fn is_file(word: &str) -> bool {
    let extension =
        word.rsplit_once('/').and_then(|(_, name)| name.rsplit_once('.')).map_or("", |(_, it)| it);
    (1..=5).contains(&extension.len())
        && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && !word.contains([':', '*', '=', '$'])
}

pub fn has_failed(result: &str) -> bool {
    let start = &result[..crate::prose::floor_boundary(result, 400)];
    let code = EXIT_CODES.iter().find_map(|mark| Some(start.split_once(mark)?.1));
    code.is_some_and(|code| code.starts_with(|c: char| c == '-' || ('1'..='9').contains(&c)))
}
