//! The reasons why a history goes to the provider uncut, and what the user is told of each.

use axum::http::Method;
use axum::http::request::Parts;
use bytes::Bytes;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::body::{self, BodyError};
use crate::cloud::{self, ModelCall};
use crate::server::ServerState;
use crate::{LogLevel, upstream};

const USE_HOOKS: &str = "run `piton init`, which keeps your rules without the proxy";

#[derive(Clone, Copy)]
pub(crate) enum Bypass {
    Signed,
    /// In the format of this API.
    Format(&'static str),
    WebSocket,
    /// The body only adds to a history that the server keeps.
    Delta,
    Encoding,
}

impl Bypass {
    /// Why a request's history cannot be cut, as far as its route and headers tell.
    pub fn of(parts: &Parts) -> Option<Self> {
        if upstream::history_in(parts).is_some() {
            return cloud::is_signed(parts).then_some(Self::Signed);
        }
        let path = parts.uri.path().trim_end_matches('/');
        let last_word = path.rsplit([':', '/']).next();
        let api = match ModelCall::in_path(path).map(|call| call.action).or(last_word)? {
            _ if parts.method != Method::POST => return None,
            "converse" | "converse-stream" => "Bedrock's Converse API",
            "invoke-with-response-stream" => "a Bedrock model other than Claude",
            "generateContent" | "streamGenerateContent" => "Gemini's own API",
            "chat" if path.ends_with("/api/chat") => "Ollama's own API",
            _ => return None,
        };
        Some(Self::Format(api))
    }

    pub fn report(self, state: &ServerState) {
        state.note_history();
        let line = match self {
            Self::Signed => format!(
                "signed requests go uncut, as any change would break their signature; on Bedrock, \
                 use an API key (AWS_BEARER_TOKEN_BEDROCK), or {USE_HOOKS}"
            ),
            Self::Format(api) => format!(
                "requests for {api} go uncut, as Piton does not read their format; have the client \
                 use a Messages, Chat Completions or Responses API, or {USE_HOOKS}"
            ),
            Self::WebSocket => "WebSocket sessions go uncut, as the server keeps their history; \
                have the client use HTTP"
                .into(),
            Self::Delta => "requests with `previous_response_id`, `conversation` or `thread` go \
                uncut, as the server keeps their history; have the client send all of it each time"
                .into(),
            Self::Encoding => "some requests go uncut, as Piton cannot decompress them; have the \
                client use gzip, deflate, zstd or no compression"
                .into(),
        };
        state.log_once(LogLevel::Notice, &line);
    }
}

/// Tells the user why a body in a known format was not read, unless it simply has no history.
pub(crate) fn report_unread(state: &ServerState, parts: &Parts, raw: &Bytes) {
    #[derive(Deserialize)]
    struct Links {
        previous_response_id: Option<IgnoredAny>,
        conversation: Option<IgnoredAny>,
        thread: Option<IgnoredAny>,
    }
    let is_delta = |plain: &[u8]| {
        serde_json::from_slice(plain).is_ok_and(|links: Links| {
            links.previous_response_id.or(links.conversation).or(links.thread).is_some()
        })
    };
    match body::decode(&parts.headers, raw) {
        Ok(plain) if is_delta(&plain) => Bypass::Delta.report(state),
        Err(BodyError::Unreadable) => Bypass::Encoding.report(state),
        _ => {}
    }
}
