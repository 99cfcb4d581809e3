//! Reads the body of an error from a model API, whatever its layout.
//!
//! A gateway wraps the error of the provider behind it: in a field of its own error, as JSON inside
//! a string, or after a prefix such as `Upstream request failed: `. Every layer is read.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

/// Fields that hold a message or another error, in lower case and without underscores. No other
/// field is read, because it may echo the request.
const ERROR_FIELDS: &[&str] = &[
    "error", "errors", "message", "msg", "detail", "details", "errormessage", "errormsg",
    "statusmsg", "baseresp", "innererror", "cause", "response", "body", "data", "metadata", "raw",
    "choices",
];
const CODE_FIELDS: &[&str] = &["code", "type", "status", "statuscode", "errorcode", "errortype"];
/// Only this much of a message is read, because the rest may quote the request.
const MAX_MESSAGE_CHARS: usize = 300;
const MAX_DEPTH: usize = 10;
const MAX_LIST_ITEMS: usize = 8;

/// A limit on spending or on the rate of requests, or a busy server. Such errors speak of tokens
/// and maximums too, but say nothing about the request.
static THROTTLING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"rate.?limit|throttl|quota|too many requests|overloaded|please wait|resource exhausted
        |\bper (sec|second|min|minute|hour|day|week|month)\b|\b[rt]p[mhd]\b|^429$
        |\b(hourly|daily|weekly|monthly|usage limit|credits?|billing|balance|afford|spend)\b
        |concurren|频率|限流|余额|额度|配额",
    )
});
/// The codes with which providers blame the request.
static INVALID_REQUEST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"invalid|bad request|validation|unprocessable|unsupported|unknown param|^4(00|22)$")
});
/// Codes that blame the credentials or the model's name, often beside `invalid_request_error`.
static NO_ACCESS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"api key|auth|permission|not found|^40[1-4]$"));

/// What an error says, from its outermost layer to its innermost.
#[derive(Debug, Default)]
pub(super) struct ApiError {
    /// The start of each message.
    pub messages: Vec<String>,
    /// Codes, types and statuses, as [`words`].
    pub codes: Vec<String>,
    /// The request's size and the server's context size, which llama.cpp gives as fields.
    pub sizes: Option<(f64, f64)>,
}

impl ApiError {
    pub fn read(body: &[u8]) -> Self {
        let mut error = Self::default();
        match serde_json::from_slice(body) {
            Ok(value) => error.add(&value, 0),
            Err(_) => error.add_text(&String::from_utf8_lossy(body), 0),
        }
        error
    }

    pub fn is_throttling(&self) -> bool {
        self.codes.iter().any(|code| THROTTLING.is_match(code))
            || self.messages.iter().any(|message| THROTTLING.is_match(&words(message)))
    }

    /// True if the provider found fault with the request's content.
    pub fn is_invalid_request(&self) -> bool {
        let has_code = |kind: &Regex| self.codes.iter().any(|code| kind.is_match(code));
        has_code(&INVALID_REQUEST) && !has_code(&NO_ACCESS) && !self.is_throttling()
    }

    fn add(&mut self, value: &Value, depth: usize) {
        match value {
            _ if depth > MAX_DEPTH => {}
            Value::String(text) => self.add_text(text, depth),
            Value::Array(items) => {
                items.iter().take(MAX_LIST_ITEMS).for_each(|item| self.add(item, depth + 1));
            }
            Value::Object(fields) => self.add_fields(fields, depth),
            _ => {}
        }
    }

    fn add_fields(&mut self, fields: &Map<String, Value>, depth: usize) {
        let number = |name: &str| fields.get(name).and_then(Value::as_f64);
        self.sizes = self.sizes.or(number("n_prompt_tokens").zip(number("n_ctx")));
        for (name, value) in fields {
            let name = name.to_lowercase().replace('_', "");
            if ERROR_FIELDS.contains(&name.as_str()) {
                self.add(value, depth + 1);
            } else if CODE_FIELDS.contains(&name.as_str()) {
                self.codes.extend(value.as_str().map(words));
                self.codes.extend(value.as_u64().map(|code| code.to_string()));
            }
        }
    }

    fn add_text(&mut self, text: &str, depth: usize) {
        let mut message: String = text.chars().take(MAX_MESSAGE_CHARS).collect();
        if message.len() < text.len() {
            // The start of a number would be read as a smaller one.
            message.truncate(message.trim_end_matches(|c: char| c.is_numeric() || c == ',').len());
        }
        if let Some(start) = message.find('{')
            && let Some(Ok(inner)) =
                serde_json::Deserializer::from_str(&text[start..]).into_iter::<Value>().next()
            && is_error(&inner)
        {
            message.truncate(start);
            self.messages.push(message);
            self.add(&inner, depth + 1);
        } else {
            self.messages.push(message);
        }
    }
}

/// Tells a wrapped error from a quoted part of the request.
fn is_error(value: &Value) -> bool {
    ["error", "message", "detail", "code"].iter().any(|name| value.get(name).is_some())
}

/// `text` in lower case, with identifiers split into words and no quotation marks:
/// `ContextWindowExceeded` and `'context_window_exceeded'` give `context window exceeded`.
pub(super) fn words(text: &str) -> String {
    let mut words = String::new();
    let mut previous = ' ';
    for letter in text.chars().filter(|letter| !"`'\"’".contains(*letter)) {
        if letter.is_uppercase() && previous.is_lowercase() {
            words.push(' ');
        }
        words.extend(if letter == '_' { ' ' } else { letter }.to_lowercase());
        previous = letter;
    }
    words
}

/// Compiles a pattern that is written over several indented lines.
pub(super) fn pattern(lines: &str) -> Regex {
    Regex::new(&lines.lines().map(str::trim_start).collect::<String>())
        .expect("the pattern is valid")
}
