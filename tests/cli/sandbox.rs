//! A scratch home and project, and a stand-in for the host that sends events to the real binary.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use serde_json::{Value, json};

pub const PITON: &str = env!("CARGO_BIN_EXE_piton");

pub struct Sandbox {
    _scratch: tempfile::TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
    pub project: PathBuf,
}

/// A hook's answer.
#[derive(Debug, Default, PartialEq)]
pub struct Reply {
    /// For the model.
    pub context: String,
    /// For the user.
    pub message: String,
    /// `deny`, `ask`, or `block` at the end of a turn; empty if the call is left to the host.
    pub decision: String,
    pub reason: String,
}

impl Reply {
    /// Like `decision`, but `pause` for a denial that the agent may override.
    pub fn verdict(&self) -> &str {
        if self.reason.starts_with("Piton paused") { "pause" } else { &self.decision }
    }
}

impl Sandbox {
    pub fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(scratch.path()).unwrap();
        let sandbox =
            Self { home: root.join("home"), project: root.join("app"), root, _scratch: scratch };
        fs::create_dir(&sandbox.home).unwrap();
        sandbox.write(".git/HEAD", "ref: refs/heads/main\n");
        sandbox
    }

    /// Writes a file, given relative to the project.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.project.join(path)).unwrap()
    }

    pub fn data(&self) -> PathBuf {
        self.home.join("data")
    }

    pub fn ledger(&self) -> PathBuf {
        self.data().join("ledger.db")
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .env_clear()
            .env("HOME", &self.home)
            .env("PITON_HOME", self.data())
            .current_dir(&self.project);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.command(PITON).args(arguments).output().unwrap()
    }

    /// The output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert!(output.status.success(), "{arguments:?}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// The error of a command that must fail.
    #[track_caller]
    pub fn error(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert_eq!(output.status.code(), Some(1), "{arguments:?}: {output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    pub fn json(&self, arguments: &[&str]) -> Vec<Value> {
        self.ok(&[arguments, &["--json"]].concat())
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    pub fn rules(&self) -> Vec<String> {
        self.json(&["rules", "list"])
            .iter()
            .map(|rule| rule["text"].as_str().unwrap().to_owned())
            .collect()
    }

    pub fn id_of(&self, words: &str) -> String {
        let rules = self.json(&["rules", "list", "--all"]);
        let rule =
            rules.iter().find(|rule| rule["text"].as_str().unwrap().contains(words)).unwrap();
        rule["id"].as_str().unwrap().to_owned()
    }

    pub fn session(&self, id: &str) -> Session<'_> {
        let transcript = self.home.join(format!("{id}.jsonl"));
        Session {
            sandbox: self,
            common: json!({"session_id": id, "cwd": self.project, "transcript_path": transcript}),
        }
    }

    /// A session that has just started.
    pub fn started(&self, id: &str) -> Session<'_> {
        let session = self.session(id);
        session.start("startup");
        session
    }

    #[track_caller]
    pub fn hook(&self, input: &[u8]) -> Reply {
        reply_of(spawn(self.command(PITON).arg("hook"), input), input)
    }
}

pub fn spawn(command: &mut Command, input: &[u8]) -> Child {
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child
}

/// Waits for a hook, and holds every answer to the host's schema and limits.
#[track_caller]
pub fn reply_of(hook: Child, input: &[u8]) -> Reply {
    let output = hook.wait_with_output().unwrap();
    assert_eq!(
        (output.status.code(), String::from_utf8_lossy(&output.stderr).as_ref()),
        (Some(0), "")
    );
    if output.stdout.is_empty() {
        return Reply::default();
    }
    let mut answer: serde_json::Map<String, Value> =
        serde_json::from_slice(&output.stdout).unwrap();
    let mut reply = Reply::default();
    if let Some(mut specific) = answer.remove("hookSpecificOutput") {
        let name = serde_json::from_slice::<Value>(input).unwrap()["hook_event_name"].take();
        assert!(
            ["SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse"]
                .contains(&name.as_str().unwrap())
        );
        let mut take = |field: &str| {
            let text = specific.as_object_mut().unwrap().remove(field);
            text.map(|text| text.as_str().unwrap().to_owned())
                .inspect(|text| assert!(!text.is_empty()))
                .unwrap_or_default()
        };
        reply.context = take("additionalContext");
        reply.decision = take("permissionDecision");
        reply.reason = take("permissionDecisionReason");
        assert_eq!(specific, json!({"hookEventName": name}));
        assert!(reply.context.encode_utf16().count() <= 10_000);
        assert_eq!(reply.decision.is_empty(), reply.reason.is_empty());
        assert!(
            reply.decision.is_empty()
                || (name == "PreToolUse" && ["deny", "ask"].contains(&&*reply.decision))
        );
    }
    if let Some(decision) = answer.remove("decision") {
        assert_eq!(serde_json::from_slice::<Value>(input).unwrap()["hook_event_name"], "Stop");
        reply.decision = decision.as_str().unwrap().to_owned();
        reply.reason = answer.remove("reason").unwrap().as_str().unwrap().to_owned();
    }
    reply.message = answer
        .remove("systemMessage")
        .map(|text| text.as_str().unwrap().to_owned())
        .unwrap_or_default();
    assert!(answer.is_empty() && reply != Reply::default(), "{answer:?}");
    reply
}

#[derive(Clone)]
pub struct Session<'a> {
    sandbox: &'a Sandbox,
    common: Value,
}

impl Session<'_> {
    /// The same session, with a field of its events changed.
    pub fn with(&self, field: &str, value: impl serde::Serialize) -> Self {
        let mut session = self.clone();
        session.common[field] = json!(value);
        session
    }

    pub fn subagent(&self, id: &str, kind: &str) -> Self {
        self.with("agent_id", id).with("agent_type", kind)
    }

    pub fn event(&self, name: &str) -> Vec<u8> {
        self.with("hook_event_name", name).common.to_string().into_bytes()
    }

    #[track_caller]
    pub fn send(&self, name: &str) -> Reply {
        self.sandbox.hook(&self.event(name))
    }

    #[track_caller]
    pub fn start(&self, source: &str) -> Reply {
        self.with("source", source).send("SessionStart")
    }

    /// A prompt whose turn is still running.
    #[track_caller]
    pub fn ask(&self, prompt: &str) -> Reply {
        self.with("prompt", prompt).send("UserPromptSubmit")
    }

    /// A whole turn.
    #[track_caller]
    pub fn say(&self, prompt: &str) -> Reply {
        let reply = self.ask(prompt);
        self.send("Stop");
        reply
    }

    /// The brief after a compaction.
    #[track_caller]
    pub fn compact(&self) -> String {
        self.start("compact").context
    }

    pub fn reading(&self, path: &str) -> Self {
        self.with("tool_name", "Read")
            .with("tool_input", json!({"file_path": self.sandbox.project.join(path)}))
    }

    #[track_caller]
    pub fn call(&self, tool: &str, input: Value) -> Reply {
        self.with("tool_name", tool).with("tool_input", input).send("PreToolUse")
    }

    #[track_caller]
    pub fn bash(&self, command: &str) -> Reply {
        self.call("Bash", json!({"command": command}))
    }

    #[track_caller]
    pub fn edit(&self, path: &str) -> Reply {
        let path = self.sandbox.project.join(path);
        self.call("Edit", json!({"file_path": path, "old_string": "a", "new_string": "b"}))
    }

    /// Each command is paused, in a context of its own.
    #[track_caller]
    pub fn expect_pause(&self, commands: &[&str]) {
        for command in commands {
            self.compact();
            self.expect("pause", &[command]);
        }
    }

    /// Holds each command to a verdict; "" is none.
    #[track_caller]
    pub fn expect(&self, verdict: &str, commands: &[&str]) {
        for command in commands {
            let reply = self.bash(command);
            assert_eq!(reply.verdict(), verdict, "{command}: {reply:?}");
        }
    }

    /// What arrives with a tool call on a path.
    #[track_caller]
    pub fn touch(&self, path: &str) -> String {
        self.reading(path).send("PreToolUse").context
    }

    /// What the agent is given when it changes a file through the shell, for which no host loads
    /// any rule file.
    #[track_caller]
    pub fn change(&self, path: &str) -> String {
        self.bash(&format!("sed -i s/a/b/ '{}'", self.sandbox.project.join(path).display())).context
    }
}

#[track_caller]
pub fn assert_has(text: &str, wanted: &[&str]) {
    for words in wanted {
        assert!(text.contains(words), "{words:?} is missing from:\n{text}");
    }
}

#[track_caller]
pub fn assert_lacks(text: &str, unwanted: &[&str]) {
    for words in unwanted {
        assert!(!text.contains(words), "{words:?} is in:\n{text}");
    }
}

pub fn numbered_rules(count: usize) -> String {
    (0..count)
        .map(|n| format!("- Never call service {n} from a request handler without its timeout.\n"))
        .collect()
}

/// Waits for something that another thread or process is about to do.
#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let pause = || std::thread::sleep(std::time::Duration::from_millis(10));
    assert!((0..3000).any(|_| holds() || {
        pause();
        false
    }));
}

/// Whether any file of the store has this text in any case, as it is or in a zstd frame.
pub fn is_stored(sandbox: &Sandbox, text: &str) -> bool {
    stored_text(sandbox).contains(&text.to_ascii_lowercase())
}

/// All files of the store and the zstd frames in them, in lower case.
pub fn stored_text(sandbox: &Sandbox) -> String {
    let mut all = Vec::new();
    for file in walkdir::WalkDir::new(sandbox.data()).into_iter().flatten() {
        let bytes = fs::read(file.path()).unwrap_or_default();
        for start in memchr::memmem::find_iter(&bytes, &[0x28, 0xb5, 0x2f, 0xfd]) {
            let mut frame = zstd::Decoder::new(&bytes[start..]).unwrap().single_frame();
            _ = std::io::Read::read_to_end(&mut frame, &mut all);
        }
        all.extend(bytes);
    }
    String::from_utf8_lossy(&all).to_ascii_lowercase()
}
