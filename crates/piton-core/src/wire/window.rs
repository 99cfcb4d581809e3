//! A model's context window, and how much of it a history may take before its host summarises.

use std::sync::LazyLock;

use regex::RegexSet;

use super::Dialect;

/// Model families and their windows, in tokens. The first pattern that matches a name counts.
///
/// From the catalogues in the clients that the end-to-end tests pin, as of January 2027. Where they
/// differ, this has the smaller window: a cut that comes early costs little, and one that comes
/// late lets the host summarise. "Limits" in `docs/proxy.md` names the exceptions.
const FAMILIES: &[(&str, usize)] = &[
    (r"claude-(opus-4[-.][7-9]\b|[a-z]+-[5-9]\b)", 1_000_000),
    (r"claude", 200_000),
    (r"gpt-.*(chat|spark)|gemini.*(image|banana)|glm-4\.\dv|minimax-m2-her", UNKNOWN),
    (r"gpt-[5-9]", 272_000),
    (r"gpt-4\.1|gemini-[2-9]|gemini-\w+-latest", 1_000_000),
    (
        r"deepseek-(v[4-9]|flash|pro)|glm-5[.p-][2-9]\b|kimi-k[3-9]|qwen3-coder-(plus|flash)",
        1_000_000,
    ),
    (
        r"kimi-k2[.p-][5-9]\b|minimax-m[3-9]|grok-[4-9]|qwen3(-coder|-max|\.[5-9])|qwen[4-9]",
        256_000,
    ),
    (r"\bo[134]\b|glm-(4[.p][67]|5)|minimax-m2", 196_000),
    (r"mixtral-8x22b|[-:_]64k\b", 64_000),
    (
        r"qwen-?2[.p]5|mixtral|mistral-(7b|saba)|mistral-small.*2501|codestral-22b|[-:_]32k\b",
        32_000,
    ),
    (r"[-:_]16k\b", 16_000),
];
/// For any other model. Few models that can drive an agent have less, and hosts that do not know a
/// model assume at least this much.
const UNKNOWN: usize = 128_000;
const EXTENDED: usize = 1_000_000;
/// Hosts that speak Responses use no more than this by default, whatever the model allows.
const MAX_FOR_RESPONSES: usize = 272_000;
/// The same for hosts that reach a model through a cloud or a gateway.
const MAX_THROUGH_A_GATEWAY: usize = 400_000;

/// The most that a host keeps free for the reply and the summary. It is also above the
/// `max_tokens` that hosts take off the window, so a request's own value need not be read.
const HOST_RESERVE: usize = 33_000;
/// The earliest that a host summarises in a large window.
const HOST_PERCENT: usize = 85;
/// A host adds the newest results to the size that was last reported. With the planner's own
/// headroom, this leaves them 25,000 tokens or more in a window of 200,000.
const THRESHOLD_PERCENT: usize = 95;

static PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
    RegexSet::new(FAMILIES.iter().map(|(pattern, _)| pattern)).expect("the patterns are valid")
});

/// A context window, in tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window(usize);

impl Window {
    /// The window of the model named `model`. `is_extended` is true if the request asks for a
    /// million tokens.
    pub fn of(model: &str, dialect: Dialect, is_extended: bool) -> Self {
        let model = model.to_lowercase();
        let family = PATTERNS.matches(&model).into_iter().next();
        let known = family.map(|index| FAMILIES[index].1);
        let tokens = match known {
            // A client sends the same header to whatever model is behind it.
            Some(tokens) if !is_extended || !model.contains("claude") => tokens,
            _ if is_extended => EXTENDED,
            _ => UNKNOWN,
        };
        Self(if dialect == Dialect::Responses { tokens.min(MAX_FOR_RESPONSES) } else { tokens })
    }

    /// The part of the window that hosts use through a cloud or a gateway.
    #[must_use]
    pub fn through_a_gateway(self) -> Self {
        Self(self.0.min(MAX_THROUGH_A_GATEWAY))
    }

    /// The default threshold: 158,000 for a window of 200,000, which hosts summarise from 167,000.
    pub fn threshold(self) -> usize {
        let reserve = HOST_RESERVE.min(self.0 / 2);
        let summarised_from = (self.0 - reserve).min(self.0 / 100 * HOST_PERCENT);
        summarised_from * THRESHOLD_PERCENT / 100 / 1000 * 1000
    }
}
