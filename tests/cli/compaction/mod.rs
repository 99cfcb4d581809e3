//! Compactions that Piton does in Claude Code's place.

mod digests;
mod faults;
mod wiring;

use serde_json::{Value, json};

use crate::sandbox::{PITON, Reply, Sandbox, Session, spawn};

const RULE: &str = "Never edit anything in vendor/.";
const TASK: &str = "Rewrite the importer so that it streams its input and reports each bad row.";

/// A session with the messages that its model has, as the plugin sends them.
struct History<'a> {
    sandbox: &'a Sandbox,
    session: Session<'a>,
    messages: Vec<Value>,
    calls: usize,
}

impl<'a> History<'a> {
    fn new(sandbox: &'a Sandbox) -> Self {
        Self { sandbox, session: sandbox.started("s"), messages: Vec::new(), calls: 0 }
    }

    /// One that has [`RULE`] and [`TASK`].
    fn at_work(sandbox: &'a Sandbox) -> Self {
        let mut history = Self::new(sandbox);
        history.say(RULE).reply("Understood.").say(TASK);
        history
    }

    fn say(&mut self, prompt: &str) -> &mut Self {
        self.session.ask(prompt);
        self.add("user", prompt)
    }

    fn reply(&mut self, text: &str) -> &mut Self {
        self.session.with("last_assistant_message", text).send("Stop");
        self.add("assistant", text)
    }

    /// A message that no hook reports.
    fn add(&mut self, role: &str, text: &str) -> &mut Self {
        self.messages.push(json!({"role": role, "text": text, "toolUses": []}));
        self
    }

    /// The call fails if `result` starts with "Exit code" or "Error".
    fn call(&mut self, tool: &str, input: Value, result: &str) -> &mut Self {
        self.calls += 1;
        let id = format!("toolu_{}", self.calls);
        let call = json!({"tool_use_id": id, "tool": tool, "input": input});
        self.messages.push(json!({"role": "assistant", "text": "", "toolUses": [call]}));
        let is_error = ["Exit code", "Error"].iter().any(|start| result.starts_with(start));
        let result = json!({"tool_use_id": id, "text": result, "isError": is_error});
        self.messages.push(json!({"role": "user", "text": "", "toolResults": [result]}));
        self
    }

    fn bash(&mut self, command: &str, result: &str) -> &mut Self {
        self.call("Bash", json!({"command": command}), result)
    }

    fn file(&mut self, tool: &str, path: &str, result: &str) -> &mut Self {
        self.call(tool, json!({"file_path": self.sandbox.project.join(path)}), result)
    }

    /// Pushes what came before out of the tail.
    fn work_on(&mut self) -> &mut Self {
        for _ in 0..3 {
            self.bash("true", "");
        }
        self
    }

    /// The hook's answer to the plugin.
    fn answer(&self, fields: &[(&str, Value)]) -> Value {
        let mut session = self.session.with("messages", &self.messages);
        for (name, value) in fields {
            session = session.with(name, value);
        }
        let mut hook = self.sandbox.command(PITON);
        let hook = spawn(hook.args(["hook", "--agent", "claude"]), &session.event("Compact"));
        let output = hook.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// Compacts, and returns the digest.
    #[track_caller]
    fn compact(&mut self) -> String {
        self.compact_with(&[])
    }

    #[track_caller]
    fn compact_with(&mut self, fields: &[(&str, Value)]) -> String {
        let answer = self.answer(fields);
        let new = answer["messages"].as_array().unwrap_or_else(|| panic!("{answer}"));
        let message = |it: &Value| it.as_u64().map_or(it, |at| &self.messages[at as usize]).clone();
        self.messages = new.iter().map(message).collect();
        assert_eq!(self.session.start("compact"), Reply::default(), "the digest has the brief");
        let mut texts = self.messages.iter().filter_map(|message| message["text"].as_str());
        texts.find(|text| text.starts_with("Piton digest:")).unwrap().to_owned()
    }

    /// How often the model would read a text.
    fn count(&self, text: &str) -> usize {
        json!(self.messages).to_string().matches(json!(text).to_string().trim_matches('"')).count()
    }
}

/// The references in a digest or in a list.
fn references_in(text: &str) -> Vec<&str> {
    let words = text.split(|it: char| !it.is_ascii_alphanumeric());
    let is_reference = |word: &&str| {
        let follows = |label: &&str| text.contains(&format!("{label} {word}"));
        word.len() == 10 && ["show", "[ran", "[failed", "[error", "[result"].iter().any(follows)
    };
    words.filter(is_reference).collect()
}
