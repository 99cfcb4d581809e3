//! The folder that an agent works in, as its host tells the model.

use memchr::memmem;

use super::{Json, MessageRole, PartKind, Request, prompt_in};

/// What hosts write before the folder, the most exact first. A first letter that some of them
/// write in upper case is left off. A rule file beside it may have one of the vaguer labels.
const LABELS: [&str; 8] = [
    "Primary working directory:",
    r"<env>\n  Working directory:",
    "<cwd>",
    "urrent working directory:",
    "Working directory:",
    "Working Directory:",
    "working in the directory:",
    "working in the following directories:",
];
/// How much after a label may belong to the path.
const MAX_PATH_BYTES: usize = 4096;

impl<B: AsRef<[u8]>> Request<B> {
    /// The absolute path that the instructions name as the working folder, or else the host's
    /// messages before the model's first reply. What a person or a tool wrote does not count.
    pub fn working_folder(&self) -> Option<String> {
        let instructions = &self.body.as_ref()[self.instructions.clone()];
        let in_head = |role: MessageRole| {
            let texts = self.parts(0..self.head).filter(move |&(index, _, part)| {
                part.kind == PartKind::Text && self.messages()[index].role == role
            });
            texts.map(|(index, _, part)| self.value(index, &part.value))
        };
        let in_hosts_words = |text: Json<'_>| {
            let folder = folder_in(text.bytes)?;
            prompt_in(&text.text()).is_none().then_some(folder)
        };
        folder_in(instructions)
            .or_else(|| in_head(MessageRole::System).find_map(|text| folder_in(text.bytes)))
            // Rule files come before the description of the environment.
            .or_else(|| in_head(MessageRole::User).rev().find_map(in_hosts_words))
    }
}

fn folder_in(json: &[u8]) -> Option<String> {
    LABELS.iter().find_map(|label| {
        memmem::find_iter(json, label).find_map(|at| path_at(&json[at + label.len()..]))
    })
}

/// The path on the first line of `rest` that is not blank. `rest` starts inside a JSON string.
fn path_at(rest: &[u8]) -> Option<String> {
    let mut end = 0;
    while end < MAX_PATH_BYTES && *rest.get(end)? != b'"' {
        end += if rest[end] == b'\\' { 2 } else { 1 };
    }
    // A character or an escape that the limit has split is left off.
    let text = (end.saturating_sub(6)..=end).rev().find_map(|end| {
        serde_json::from_slice::<String>(&[b"\"", rest.get(..end)?, b"\""].concat()).ok()
    })?;
    let line = text.trim_start().trim_start_matches("- ").lines().next()?;
    let path = line.split("</").next()?.trim().trim_matches(['`', '"']);
    // A path that starts with two slashes may be on another machine.
    let is_absolute = match path.as_bytes() {
        [b'/', b'/' | b'\\', ..] => false,
        [b'/', ..] => true,
        [drive, b':', b'/' | b'\\', ..] => drive.is_ascii_alphabetic(),
        _ => false,
    };
    is_absolute.then(|| path.to_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::wire::Dialect;

    fn folder(system: Value, messages: &[(&str, &str)]) -> Option<String> {
        let messages = messages.iter().map(|(role, text)| json!({"role": role, "content": text}));
        let body = json!({"system": system, "messages": Vec::from_iter(messages)});
        Request::read(body.to_string(), Dialect::Anthropic, |_| None).unwrap().working_folder()
    }

    #[test]
    fn each_way_of_naming_the_folder_is_read() {
        let after = "é\n".repeat(2000);
        for (text, path) in [
            ("<env>\n  Working directory: /srv/my app\n</env>", "/srv/my app"),
            ("Working directory: /no\n - Primary working directory: /srv/é\r\n", "/srv/é"),
            ("Working directory: /app\nCurrent working directory: /srv/app\n", "/srv/app"),
            ("<env>\n  Working directory: /srv/app\nCurrent working directory: /app\n", "/srv/app"),
            ("<cwd>\nC:/work/app\n</cwd>", "C:/work/app"),
            ("Current working directory: C:\\new\\app\n", "C:\\new\\app"),
            ("I'm currently working in the following directories:\n  - /a\n  - /b\n", "/a"),
            ("Working directory: as below\nWorking directory: `/srv/app`\n", "/srv/app"),
        ] {
            for system in [json!(text), json!([{"type": "text", "text": format!("{text}{after}")}])]
            {
                assert_eq!(folder(system, &[("user", "Hi")]).as_deref(), Some(path));
            }
            let messages = [("system", text), ("user", "Hi")];
            assert_eq!(folder(Value::Null, &messages).as_deref(), Some(path));
        }
        let context = "<environment_context>\n  <cwd>/srv/app</cwd>\n</environment_context>";
        let rules = "# AGENTS.md instructions for /srv/app\nWorking directory: /elsewhere";
        let messages = [("user", rules), ("user", context), ("user", "Hi")];
        assert_eq!(folder(Value::Null, &messages).as_deref(), Some("/srv/app"));
    }

    #[test]
    fn only_the_host_names_the_folder() {
        let text = "Working directory: /srv/app";
        assert_eq!(folder(Value::Null, &[("user", text)]), None);
        assert_eq!(
            folder(Value::Null, &[("user", "Hi"), ("assistant", "?"), ("system", text)]),
            None
        );
        for text in ["Working directory: src", "Working directory: //host/share"] {
            assert_eq!(folder(text.into(), &[("user", "Hi")]), None);
        }
    }
}
