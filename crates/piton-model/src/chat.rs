//! Talks to a language model, in the dialect of Anthropic or of OpenAI.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use serde_json::{Value, json};
use ureq::http::Response;

use crate::quirks::{Form, Quirks};
use crate::{ChatReply, Error, Result, http};

const TIMEOUT: Duration = Duration::from_secs(60);
const RETRIES: u32 = 3;
const INITIAL_BACKOFF: Duration = Duration::from_millis(500);
/// The default limit on a reply, since Anthropic's API requires one.
const DEFAULT_REPLY_TOKENS: u64 = 1024;
const MAX_REPLY_BYTES: u64 = 4 << 20;
const MAX_EXCERPT: usize = 200;

/// A language model behind an OpenAI-compatible server or the Anthropic API. Clones share what
/// they learn about the model.
#[derive(Clone)]
pub struct Chat {
    agent: ureq::Agent,
    url: String,
    anthropic: bool,
    model: String,
    key: Option<String>,
    quirks: Arc<Mutex<Quirks>>,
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
        let agent = settings.build().new_agent();
        Self { agent, url, anthropic, model: model.into(), key, quirks: Arc::default() }
    }

    /// A short reply to one prompt, within a minute.
    pub fn complete(&self, system: &str, prompt: &str) -> Result<ChatReply> {
        let allowance = Allowance { reply_tokens: None, deadline: Instant::now() + TIMEOUT };
        self.converse(system, &[ChatTurn::User(prompt.into())], allowance)
    }

    /// The model's next turn. If thinking uses up the reply, it asks again with a higher cap.
    pub fn converse(
        &self,
        system: &str,
        turns: &[ChatTurn],
        allowance: Allowance,
    ) -> Result<ChatReply> {
        loop {
            let cap = self.cap_for(allowance.reply_tokens.unwrap_or(0));
            let reply_tokens = Some(cap).filter(|&cap| cap > 0);
            let reply =
                self.converse_once(system, turns, Allowance { reply_tokens, ..allowance })?;
            if !reply.is_cut_by_thinking() || !self.raise_cap(cap) {
                return Ok(reply);
            }
        }
    }

    /// The model's next turn, in no more tokens than `allowance` gives, thinking included.
    pub fn converse_once(
        &self,
        system: &str,
        turns: &[ChatTurn],
        allowance: Allowance,
    ) -> Result<ChatReply> {
        let body = self.send(system, turns, allowance)?;
        let json: Value = serde_json::from_str(&body).unwrap_or_default();
        ChatReply::read(&json, &mut self.quirks().omits_opening_tag).ok_or_else(|| {
            Error::Chat(format!("the server sent no chat reply: {}", self.excerpt(&body)))
        })
    }

    /// The cap for a reply of `tokens`, with the room for thinking that the model has needed.
    pub fn cap_for(&self, tokens: u64) -> u64 {
        self.quirks().cap_for(tokens)
    }

    /// Gives later replies more room than `used_up`. Returns false if there is no more to give.
    pub fn raise_cap(&self, used_up: u64) -> bool {
        self.quirks().raise_cap(used_up)
    }

    fn quirks(&self) -> MutexGuard<'_, Quirks> {
        self.quirks.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn request(&self, system: &str, turns: &[ChatTurn], cap: Option<u64>, form: Form) -> Value {
        let mut messages = Vec::from_iter(turns.iter().map(|turn| match turn {
            ChatTurn::User(text) => json!({"role": "user", "content": text}),
            ChatTurn::Assistant(text) => json!({"role": "assistant", "content": text}),
        }));
        let mut request = json!({"model": self.model});
        if !form.omits_temperature {
            request["temperature"] = 0.into();
        }
        match turns.first() {
            _ if self.anthropic => request["system"] = system.into(),
            Some(ChatTurn::User(text)) if form.omits_system_role => {
                messages[0]["content"] = format!("{system}\n\n{text}").into();
            }
            _ => messages.insert(0, json!({"role": "system", "content": system})),
        }
        let default_cap = if self.anthropic { Some(DEFAULT_REPLY_TOKENS) } else { None };
        if let Some(cap) = cap.or(default_cap) {
            let name = if form.renames_cap { "max_completion_tokens" } else { "max_tokens" };
            request[name] = cap.into();
        }
        request["messages"] = messages.into();
        request
    }

    fn send(&self, system: &str, turns: &[ChatTurn], allowance: Allowance) -> Result<String> {
        let Allowance { reply_tokens: mut cap, deadline } = allowance;
        let mut form = self.quirks().form;
        let mut retries = 0;
        loop {
            let (fault, asked) = match self.post(&self.request(system, turns, cap, form), deadline)
            {
                Ok(reply) if reply.status().is_success() => {
                    let lowered_cap = cap.filter(|_| cap < allowance.reply_tokens);
                    self.quirks().accept(form, lowered_cap);
                    return Ok(reply.into_body());
                }
                Ok(reply) if http::is_busy(reply.status()) => {
                    (self.refusal(&reply), http::retry_after(reply.headers()))
                }
                Ok(reply) if form.adapt(&reply) => continue,
                Ok(reply) if self.quirks().lower_cap(&mut cap, &reply) => continue,
                Ok(reply) => return Err(Error::Chat(self.refusal(&reply))),
                Err(error) if http::is_dropped(&error) => (self.excerpt(&http::cause(error)), None),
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

#[cfg(test)]
mod tests;
