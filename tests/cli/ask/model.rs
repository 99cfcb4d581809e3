//! A language model that follows a script, in both dialects.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

use crate::sandbox::{PITON, Sandbox};

#[derive(Clone)]
pub enum Say {
    Words(String),
    /// Words that the limit on a reply's length ended.
    Cut,
    /// A status and a whole body.
    Raw(u16, Value),
    /// A status, and the seconds in `retry-after`.
    Refusal(u16, u32),
    /// Holds the connection until the client gives up.
    Nothing,
}

impl Say {
    pub fn words(text: &str) -> Self {
        Self::Words(text.into())
    }
}

pub fn js(code: &str) -> Say {
    Say::Words(format!("Let me see.\n```js\n{code}\n```"))
}

#[derive(Clone)]
pub struct Call {
    pub head: String,
    pub body: Value,
}

impl Call {
    pub fn last(&self) -> &str {
        self.body["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap()
    }
}

pub struct Model {
    url: String,
    calls: Arc<Mutex<Vec<Call>>>,
}

impl Model {
    pub fn new(script: impl Fn(&Call) -> Say + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let model = Self { url, calls: Arc::default() };
        let calls = model.calls.clone();
        let script = move |call: Call| {
            calls.lock().unwrap().push(call.clone());
            script(&call)
        };
        thread::spawn(move || {
            thread::scope(|scope| {
                for stream in listener.incoming() {
                    scope.spawn(|| serve(stream?, &script));
                }
            });
        });
        model
    }

    pub fn playing<const N: usize>(replies: [Say; N]) -> Self {
        let replies = Mutex::new(replies.into_iter());
        Self::new(move |_| replies.lock().unwrap().next().unwrap_or(Say::Refusal(410, 0)))
    }

    pub fn at(self, path: &str) -> Self {
        Self { url: self.url + path, ..self }
    }

    pub fn calls(&self) -> Vec<Call> {
        self.calls.lock().unwrap().clone()
    }

    /// Asks about `log.txt`. Returns the output if that succeeded, and standard error.
    pub fn run(
        &self,
        sandbox: &Sandbox,
        question: &str,
        flags: &[&str],
    ) -> (Option<String>, String) {
        let mut command = sandbox.command(PITON);
        command.env("PITON_LLM_URL", &self.url).env("PITON_LLM_KEY", "dummy");
        let output = command.args(["ask", question, "--file", "log.txt"]).args(flags).output();
        let (output, text) = (output.unwrap(), |bytes| String::from_utf8(bytes).unwrap());
        (output.status.success().then(|| text(output.stdout)), text(output.stderr))
    }

    #[track_caller]
    pub fn answer(&self, sandbox: &Sandbox, question: &str, flags: &[&str]) -> Value {
        let (answer, error) = self.run(sandbox, question, &[flags, &["--json"]].concat());
        serde_json::from_str(&answer.expect(&error)).unwrap()
    }
}

fn serve(stream: TcpStream, script: &impl Fn(Call) -> Say) -> io::Result<()> {
    let (mut stream, mut head) = (BufReader::new(stream), String::new());
    while stream.read_line(&mut head)? > 2 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
    let length = length.and_then(|length| length.parse().ok()).unwrap_or(0);
    let body = serde_json::from_reader(stream.by_ref().take(length))?;
    let is_anthropic = head.contains("/messages ");
    let (status, wait, body) = match script(Call { head, body }) {
        Say::Words(text) if is_anthropic => {
            let usage = json!({"input_tokens": 1000, "output_tokens": 10});
            (200, 0, json!({"content": [{"type": "text", "text": text}], "usage": usage}))
        }
        Say::Words(text) => {
            let usage = json!({"prompt_tokens": 1000, "completion_tokens": 10});
            (200, 0, json!({"choices": [{"message": {"content": text}}], "usage": usage}))
        }
        Say::Cut => {
            let choice = json!({"message": {"content": "1, 2,"}, "finish_reason": "length"});
            (200, 0, json!({"choices": [choice]}))
        }
        Say::Raw(status, body) => (status, 0, body),
        Say::Refusal(status, wait) => (status, wait, json!({"error": {"message": "no, dummy"}})),
        Say::Nothing => return stream.read_to_end(&mut Vec::new()).map(drop),
    };
    let body = body.to_string();
    let headers = format!("retry-after: {wait}\r\ncontent-length: {}", body.len());
    let reply = format!("HTTP/1.1 {status} X\r\nconnection: close\r\n{headers}\r\n\r\n{body}");
    stream.get_mut().write_all(reply.as_bytes())
}
