//! A seeded agent that keeps its whole history and sends it every time, as real ones do.

use fastrand::Rng;
use piton_core::wire::Dialect;
use serde_json::{Value, json};

use super::http::{self, Message};

const WORDS: [&str; 12] = [
    "parser", "cache", "request", "handler", "buffer", "index", "stream", "value", "state",
    "module", "field", "naïve",
];

#[derive(Clone)]
pub struct Agent {
    pub dialect: Dialect,
    pub history: Vec<Value>,
    /// The body's other fields.
    pub fields: Value,
    pub headers: Vec<(&'static str, String)>,
    pub rng: Rng,
    /// From the last reply, for the thinking of the next turn.
    signature: String,
}

impl Agent {
    pub fn new(dialect: Dialect, task: &str) -> Self {
        let (mut fields, mut history) =
            (json!({"model": "mock", "tools": [{"name": "Bash"}]}), Vec::new());
        match dialect {
            Dialect::Anthropic => fields["system"] = "You are an agent.".into(),
            Dialect::Responses => fields["instructions"] = "You are an agent.".into(),
            Dialect::Chat => {
                history.push(json!({"role": "system", "content": "You are an agent."}))
            }
        }
        history.push(json!({"role": "user", "content": task}));
        let headers = vec![("x-api-key", "dummy-key-1".into())];
        Self { dialect, history, fields, headers, rng: Rng::with_seed(1), signature: String::new() }
    }

    pub fn in_session(mut self, name: &str) -> Self {
        self.headers.push(("x-claude-code-session-id", name.into()));
        self
    }

    pub fn line(&self) -> &'static str {
        match self.dialect {
            Dialect::Anthropic => "POST /v1/messages?beta=true",
            Dialect::Chat => "POST /v1/chat/completions",
            Dialect::Responses => "POST /v1/responses",
        }
    }

    /// Like Claude Code, it makes the last message a list, so as to put the cache marker there.
    pub fn body(&self) -> Value {
        let (mut body, mut history) = (self.fields.clone(), self.history.clone());
        let content = &mut history.last_mut().unwrap()["content"];
        if self.dialect == Dialect::Anthropic {
            if content.is_string() {
                *content = json!([{"type": "text", "text": content}]);
            }
            content.as_array_mut().unwrap().last_mut().unwrap()["cache_control"] =
                json!({"type": "ephemeral"});
        } else if content.is_null() {
            history.last_mut().unwrap().as_object_mut().unwrap().remove("content");
        }
        body[if self.dialect == Dialect::Responses { "input" } else { "messages" }] =
            history.into();
        body
    }

    pub fn post(&self, port: u16, body: &[u8]) -> Message {
        let headers =
            Vec::from_iter(self.headers.iter().map(|(name, value)| (*name, value.as_str())));
        http::request(port, self.line(), &headers, body)
    }

    pub fn send(&mut self, port: u16) -> Message {
        let reply = self.post(port, &serde_json::to_vec(&self.body()).unwrap());
        let body: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
        self.signature = body["signature"].as_str().unwrap_or_default().to_owned();
        reply
    }

    pub fn code(&mut self, lines: usize) -> String {
        let mut word = || *self.rng.choice(&WORDS).unwrap();
        (0..lines)
            .map(|line| format!("    let {}_{line} = self.{}(\"{}\")?;\n", word(), word(), word()))
            .collect()
    }

    /// One turn with up to three calls.
    pub fn work(&mut self) {
        let results = Vec::from_iter((0..self.rng.usize(1..=3)).map(|_| {
            let lines = self.rng.usize(1..40);
            self.code(lines)
        }));
        let input = json!({"command": format!("cat src/{}.rs", self.history.len())});
        self.call(&input, &results);
    }

    /// Many turns that are not sent one by one.
    pub fn worked(mut self, turns: usize) -> Self {
        (0..turns).for_each(|_| self.work());
        self
    }

    pub fn call(&mut self, input: &Value, results: &[String]) {
        let ids = Vec::from_iter(results.iter().map(|_| format!("call_{}", self.rng.u32(..))));
        let function = json!({"name": "Bash", "arguments": input.to_string()});
        let pairs = || ids.iter().zip(results);
        self.answer("I will look.");
        let answer = self.history.last_mut().unwrap();
        match self.dialect {
            Dialect::Anthropic => {
                let calls = ids.iter().map(
                    |id| json!({"type": "tool_use", "id": id, "name": "Bash", "input": input}),
                );
                answer["content"].as_array_mut().unwrap().extend(calls);
                let results = pairs().map(
                    |(id, text)| json!({"type": "tool_result", "tool_use_id": id, "content": text}),
                );
                self.history.push(json!({"role": "user", "content": Vec::from_iter(results)}));
            }
            Dialect::Chat => {
                answer["tool_calls"] = ids
                    .iter()
                    .map(|id| json!({"id": id, "type": "function", "function": function}))
                    .collect();
                self.history.extend(pairs().map(
                    |(id, text)| json!({"role": "tool", "tool_call_id": id, "content": text}),
                ));
            }
            Dialect::Responses => {
                let call = |id| json!({"type": "function_call", "call_id": id, "name": "Bash", "arguments": function["arguments"]});
                self.history.extend(ids.iter().map(call));
                self.history.extend(pairs().map(|(id, text)| json!({"type": "function_call_output", "call_id": id, "output": text})));
            }
        }
    }

    /// The model ends its turn, and the user speaks.
    pub fn hear(&mut self, prompt: &str) {
        self.answer("Done.");
        self.history.push(json!({"role": "user", "content": prompt}));
    }

    pub fn system(&mut self, text: &str) {
        let role = if self.dialect == Dialect::Anthropic { "system" } else { "developer" };
        self.history.push(json!({"role": role, "content": text}));
    }

    pub fn answer(&mut self, text: &str) {
        let (signature, thought) = (std::mem::take(&mut self.signature), "Thinking it over.");
        let mut answer = json!({"role": "assistant", "content": text});
        match self.dialect {
            Dialect::Anthropic => {
                let thinking =
                    json!({"type": "thinking", "thinking": thought, "signature": signature});
                let blocks = Some(thinking).filter(|_| !signature.is_empty()).into_iter();
                answer["content"] = blocks.chain([json!({"type": "text", "text": text})]).collect();
            }
            Dialect::Chat => answer["reasoning_content"] = thought.into(),
            Dialect::Responses => {
                // `produced` lets the provider see whether the two were parted.
                answer["id"] = format!("msg_{}", self.rng.u32(..)).into();
                let summary = json!([{"type": "summary_text", "text": thought}]);
                self.history.push(json!({"type": "reasoning", "summary": summary, "encrypted_content": "ZW5j", "produced": answer["id"]}));
            }
        }
        self.history.push(answer);
    }
}
