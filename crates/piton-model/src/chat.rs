//! Talks to a language model, in the dialect of Anthropic or of OpenAI.

use std::io::ErrorKind;
use std::time::{Duration, Instant, SystemTime};
use std::{fmt, thread};

use serde_json::{Value, json};
use ureq::http::{Response, StatusCode};

use crate::{Error, Result, http};

const TIMEOUT: Duration = Duration::from_secs(60);
const RETRIES: u32 = 3;
const INITIAL_BACKOFF: Duration = Duration::from_millis(500);
/// The default limit on a reply, since Anthropic's API requires one.
const DEFAULT_REPLY_TOKENS: u64 = 1024;
const MAX_REPLY_BYTES: u64 = 1 << 20;
const MAX_EXCERPT: usize = 200;

/// A language model behind an OpenAI-compatible server or the Anthropic API.
pub struct Chat {
    agent: ureq::Agent,
    url: String,
    anthropic: bool,
    model: String,
    key: Option<String>,
}

/// One message of a conversation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ChatTurn {
    /// Said to the model.
    User(String),
    /// Said by the model.
    Assistant(String),
}

/// The limits on one call.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    /// The longest reply, in tokens; without one, a short reply is assumed.
    pub reply_tokens: Option<u64>,
    /// When to give up, retries included.
    pub deadline: Instant,
}

/// What a model said.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChatReply {
    /// The reply's text, without the model's thinking.
    pub text: String,
    /// True if the reply was cut off by the token limit.
    pub is_cut: bool,
    /// The token counts, if the server reports them.
    pub usage: Option<ChatUsage>,
}

/// Tokens, as a server counts them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ChatUsage {
    /// Input tokens, cached or not.
    pub input: u64,
    /// Output tokens.
    pub output: u64,
}

impl fmt::Debug for Chat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chat").field("model", &self.model).finish_non_exhaustive()
    }
}

impl Chat {
    /// `url` is the base of an OpenAI-compatible server, or ends in `/messages` for Anthropic's.
    pub fn new(url: &str, model: &str, key: Option<&str>) -> Self {
        let (base, query) = url.split_at(url.find('?').unwrap_or(url.len()));
        let base = base.trim_end_matches('/');
        let anthropic = base.ends_with("/messages");
        let whole = anthropic || base.ends_with("/chat/completions");
        let url = format!("{base}{}{query}", if whole { "" } else { "/chat/completions" });
        // A redirect would carry `x-api-key` to another host.
        let settings = http::settings(&url).max_redirects(0);
        let key = key.map(str::trim).filter(|key| !key.is_empty()).map(String::from);
        Self { agent: settings.build().new_agent(), url, anthropic, model: model.into(), key }
    }

    /// A short reply to one prompt, within a minute.
    pub fn complete(&self, system: &str, prompt: &str) -> Result<ChatReply> {
        let allowance = Allowance { reply_tokens: None, deadline: Instant::now() + TIMEOUT };
        self.converse(system, &[ChatTurn::User(prompt.into())], allowance)
    }

    /// The model's next turn.
    pub fn converse(
        &self,
        system: &str,
        turns: &[ChatTurn],
        allowance: Allowance,
    ) -> Result<ChatReply> {
        let request = self.request(system, turns, allowance.reply_tokens);
        let body = self.send(request, allowance.deadline)?;
        let json: Value = serde_json::from_str(&body).unwrap_or_default();
        let text = text_in(&json).ok_or_else(|| {
            Error::Chat(format!("the server sent no chat reply: {}", self.excerpt(&body)))
        })?;
        let is_cut =
            json["stop_reason"] == "max_tokens" || json["choices"][0]["finish_reason"] == "length";
        Ok(ChatReply { text, is_cut, usage: usage_in(&json["usage"]) })
    }

    fn request(&self, system: &str, turns: &[ChatTurn], reply_tokens: Option<u64>) -> Value {
        let mut messages = Vec::from_iter(turns.iter().map(|turn| match turn {
            ChatTurn::User(text) => json!({"role": "user", "content": text}),
            ChatTurn::Assistant(text) => json!({"role": "assistant", "content": text}),
        }));
        let mut request = json!({"model": self.model, "temperature": 0});
        if self.anthropic {
            request["system"] = system.into();
        } else {
            messages.insert(0, json!({"role": "system", "content": system}));
        }
        let default_tokens = if self.anthropic { Some(DEFAULT_REPLY_TOKENS) } else { None };
        if let Some(tokens) = reply_tokens.or(default_tokens) {
            request["max_tokens"] = tokens.into();
        }
        request["messages"] = messages.into();
        request
    }

    fn send(&self, mut request: Value, deadline: Instant) -> Result<String> {
        let mut retries = 0;
        loop {
            let (fault, asked) = match self.post(&request, deadline) {
                Ok(reply) if reply.status().is_success() => return Ok(reply.into_body()),
                Ok(reply) if is_busy(reply.status()) => (self.refusal(&reply), retry_after(&reply)),
                Ok(reply) if adapt(&mut request, &reply) => continue,
                Ok(reply) => return Err(Error::Chat(self.refusal(&reply))),
                Err(error) if is_dropped(&error) => (self.excerpt(&http::cause(error)), None),
                Err(error) => return Err(Error::Chat(self.excerpt(&http::cause(error)))),
            };
            if retries == RETRIES {
                return Err(Error::Chat(fault));
            }
            let wait = asked.unwrap_or(INITIAL_BACKOFF * 2_u32.pow(retries));
            if wait >= deadline.saturating_duration_since(Instant::now()) {
                let seconds = wait.as_secs_f64().ceil();
                return Err(Error::Chat(format!("{fault}; no time is left to wait {seconds} s")));
            }
            thread::sleep(wait);
            retries += 1;
        }
    }

    fn post(
        &self,
        body: &Value,
        deadline: Instant,
    ) -> std::result::Result<Response<String>, ureq::Error> {
        let left = deadline.saturating_duration_since(Instant::now());
        let request = self.agent.post(&self.url).config().timeout_global(Some(left)).build();
        let mut request = request.content_type("application/json");
        if self.anthropic {
            request = request.header("anthropic-version", "2023-06-01");
        }
        request = match &self.key {
            Some(key) if self.anthropic => request.header("x-api-key", key),
            Some(key) => request.header("authorization", format!("Bearer {key}")),
            None => request,
        };
        let (head, body) = request.send(body.to_string())?.into_parts();
        let body =
            body.into_with_config().limit(MAX_REPLY_BYTES).lossy_utf8(true).read_to_string()?;
        Ok(Response::from_parts(head, body))
    }

    fn refusal(&self, reply: &Response<String>) -> String {
        let status = reply.status();
        let json: Value = serde_json::from_str(reply.body()).unwrap_or_default();
        let detail = match status.as_u16() {
            // These replies often quote a part of the key.
            401 | 403 => "check the API key".into(),
            300..=399 => "redirects are not followed, so give the final address".into(),
            _ => self.excerpt(json["error"]["message"].as_str().unwrap_or(reply.body())),
        };
        let colon = if detail.is_empty() { "" } else { ": " };
        format!("the server answered {status}{colon}{detail}")
    }

    /// Makes a server's message safe to show: short, on one line and without the key.
    pub(crate) fn excerpt(&self, text: &str) -> String {
        let text = self.key.as_ref().map_or_else(|| text.into(), |key| text.replace(key, "[key]"));
        text.trim()
            .chars()
            .take(MAX_EXCERPT)
            .map(|c| if c.is_control() { ' ' } else { c })
            .collect()
    }
}

fn is_busy(status: StatusCode) -> bool {
    status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error()
}

fn is_dropped(error: &ureq::Error) -> bool {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    let ureq::Error::Io(error) = error else { return false };
    matches!(error.kind(), BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof)
}

/// Adjusts a rejected request, and returns whether it changed. Reasoning models refuse a
/// temperature, and know the limit on a reply by another name.
fn adapt(request: &mut Value, refusal: &Response<String>) -> bool {
    let Some(request) = request.as_object_mut() else { return false };
    let names =
        |field| refusal.status() == StatusCode::BAD_REQUEST && refusal.body().contains(field);
    if names("max_completion_tokens")
        && let Some(tokens) = request.remove("max_tokens")
    {
        request.insert("max_completion_tokens".into(), tokens);
        return true;
    }
    names("temperature") && request.remove("temperature").is_some()
}

fn retry_after(reply: &Response<String>) -> Option<Duration> {
    let asked = reply.headers().get("retry-after")?.to_str().ok()?;
    match httpdate::parse_http_date(asked) {
        Ok(date) => Some(date.duration_since(SystemTime::now()).unwrap_or_default()),
        Err(_) => Duration::try_from_secs_f64(asked.parse().ok()?).ok(),
    }
}

fn text_in(reply: &Value) -> Option<String> {
    let text = match reply.pointer("/choices/0/message/content").or(reply.get("content"))? {
        Value::String(text) => text.clone(),
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        Value::Null => String::new(),
        _ => return None,
    };
    // Local reasoning models think aloud first.
    Some(match text.trim_start().strip_prefix("<think>") {
        Some(thinking) => thinking.split_once("</think>").unwrap_or_default().1.into(),
        None => text,
    })
}

fn usage_in(usage: &Value) -> Option<ChatUsage> {
    let sum = |fields: &[&str]| {
        fields.iter().filter_map(|field| usage[field].as_u64()).fold(0, u64::saturating_add)
    };
    let input = sum(&[
        "prompt_tokens",
        "input_tokens",
        "cache_read_input_tokens",
        "cache_creation_input_tokens",
    ]);
    if input == 0 {
        return None;
    }
    Some(ChatUsage { input, output: sum(&["completion_tokens", "output_tokens"]) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mock::{MockServer, reply};

    fn says(text: &str) -> Vec<u8> {
        reply(200, "", json!({"choices": [{"message": {"content": text}}]}).to_string())
    }

    fn run(replies: Vec<Vec<u8>>) -> (Result<ChatReply>, Vec<String>) {
        let server = MockServer::start(replies);
        let allowance = Allowance { reply_tokens: Some(9), deadline: Instant::now() + TIMEOUT };
        let chat = Chat::new(&server.url, "small", None);
        (chat.converse("Be brief.", &[ChatTurn::User("Hi".into())], allowance), server.requests())
    }

    #[test]
    fn counts_cached_tokens_and_leaves_out_thinking() {
        let usage = json!({"input_tokens": 3, "cache_read_input_tokens": 40, "output_tokens": 5});
        let body = json!({"content": [{"text": "<think>Hm.</think>Hello"}], "usage": usage});
        let expected = ChatReply {
            text: "Hello".into(),
            is_cut: false,
            usage: Some(ChatUsage { input: 43, output: 5 }),
        };
        assert_eq!(run(vec![reply(200, "", body.to_string())]).0.unwrap(), expected);
    }

    #[test]
    fn retries_a_busy_server_and_a_dropped_connection_a_few_times() {
        let busy = |status| reply(status, "retry-after: 0\r\n", "");
        assert_eq!(run(vec![Vec::new(), busy(429), busy(529), says("1")]).0.unwrap().text, "1");
        let (result, requests) = run(vec![busy(503); 5]);
        assert!(result.unwrap_err().to_string().contains("503"));
        assert_eq!(requests.len(), 4);
    }

    #[test]
    fn never_retries_sooner_than_asked() {
        for asked in ["86400", "Fri, 31 Dec 9999 23:59:59 GMT"] {
            let busy = reply(429, &format!("retry-after: {asked}\r\n"), "");
            let error = run(vec![busy, says("1")]).0.unwrap_err();
            assert!(error.to_string().contains("no time is left to wait"), "{error}");
        }
    }

    #[test]
    fn adapts_to_reasoning_models() {
        let refusals = ["no temperature", "use max_completion_tokens"].map(|it| reply(400, "", it));
        let (result, requests) = run([&refusals[..], &[says("0")]].concat());
        assert_eq!(result.unwrap().text, "0");
        assert!(!requests[2].contains("temperature"));
        assert!(requests[2].contains(r#""max_completion_tokens":9"#));
    }
}
