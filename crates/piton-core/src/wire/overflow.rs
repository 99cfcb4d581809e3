//! Tells a refusal of a request for its size from other errors.
//!
//! Every provider has its own wording, so an error is judged by what it is about. It must name the
//! context window or the input as a whole, and say that there is too much.

use std::sync::LazyLock;

use regex::Regex;

use super::api_error::{ApiError, pattern, words};
use super::error_figures::Figures;

/// Stock phrases in which `input`, `request` or `context` does not mean the history.
static BOILERPLATE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"input (validation|should|tag|schema|value)|(invalid|extra|malformed) inputs?( error)?
        |(invalid|bad|upstream) request|request (id|failed|error|fewer)|error message|message:
        |context (deadline|cancell?ed|management)",
    )
});
/// A complaint about one field of the request, which a shorter history would not cure.
static ABOUT_A_FIELD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"[a-z](\[\d+\]|\.\d+\.[a-z])|string (is )?too long|invalid value
        |(unknown|unrecogni[sz]ed|unsupported|unexpected) (\w+ )?(param|field|argument|keyword)",
    )
});
/// Things other than the history that can be too large, too many or too slow.
static OTHER_SUBJECT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(images?|files?|pdfs?|pages|audio|videos?|documents?|attachments?|schemas?|tools
        |tool calls|functions|temperature|name|description|key|headers?|ur[il]|stop|metadata|cache|budget|nest(ed|ing)
        |depth|time|timed|timeout|took|seconds|duration|retries|attempts)\b",
    )
});
static WINDOW: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"context[ -](window|length|size|limit)|\bn ctx\b|total tokens|model (max )?len|seq(uence)? len
        |(max|maximum|models?|available|slot|\dk) context|上下文",
    )
});
static INPUT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\b(prompts?|inputs?|messages?|conversation|history|in request)\b|输入|提示词|prompt")
});
/// Words that stand for the input, unless the error is about the length of the reply.
static WHOLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\b(request|body|payload|context|tokens|token (count|limit)|current length)\b")
});
static OUTPUT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"max (\w+ )?tokens|maximum tokens you|(output|completion|reasoning) (token|length)")
});
static EXCESS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"exceed|overflow|too (long|large|big|many|much)|(longer|larger|greater|more|bigger) than
        |\b(over|above|beyond|past) (the|its|this)\b|(not|nt) fit|\bfull$|\bis full\b|supports only \d|limit reached
        |\b(reduce|shorten)\b
        |(tokens?|length|count|size) (must|should) be (<|less|fewer|at most|\[)|\d( tokens)? >=? \d
        |\b(maximum|max) (\w+ ){1,3}(is|of) (only )?\d|\d tokens, but|超[过出长限]|过长",
    )
});

/// A refusal of a request for its size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Overflow {
    /// The share of the request that would have fitted, if the provider said.
    pub share: Option<f64>,
}

impl Overflow {
    /// True if a reply with this status could report an overflow.
    ///
    /// Kimi answers an overflow with 401, and local servers and gateways with 5xx. So a status from
    /// this list does not mean that the request was at fault.
    pub fn may_have(status: u16) -> bool {
        matches!(status, 400 | 401 | 403 | 413 | 422 | 424 | 500 | 502 | 503)
    }

    /// Reads an error's body.
    pub fn read(status: u16, body: &[u8]) -> Option<Self> {
        Self::in_error(status, &ApiError::read(body))
    }

    pub(super) fn in_error(status: u16, error: &ApiError) -> Option<Self> {
        if status == 429 || error.is_throttling() {
            return None;
        }
        if let Some((size, window)) = error.sizes.filter(|(size, window)| size >= window) {
            return Some(Self { share: Some(window / size).filter(|share| *share > 0.0) });
        }
        let mut is_overflow =
            status == 413 || error.codes.iter().any(|code| tells_of_overflow(status, code, None));
        let mut share = None;
        for message in &error.messages {
            let figures = Figures::in_message(message);
            // If the reply alone would fill the window, the fault is in `max_tokens`.
            if figures.is_some_and(|figures| figures.output >= figures.limit) {
                return None;
            }
            is_overflow |= tells_of_overflow(status, &words(message), figures);
            share = share.or(figures.and_then(Figures::share));
        }
        if is_overflow { Some(Self { share }) } else { None }
    }
}

/// True if a message or a code, given as [`words`], says that the input is too large.
fn tells_of_overflow(status: u16, text: &str, figures: Option<Figures>) -> bool {
    let text = BOILERPLATE.replace_all(text, "");
    let names_window = WINDOW.is_match(&text);
    let reply_fits = names_window && figures.is_some_and(|figures| figures.output > 0.0);
    let is_about_reply = OUTPUT.is_match(&text) && !INPUT.is_match(&text) && !reply_fits;
    if is_about_reply || ABOUT_A_FIELD.is_match(&text) {
        return false;
    }
    let has_excess = |text: &str| EXCESS.is_match(text) || figures.is_some_and(Figures::is_over);
    if names_window {
        return has_excess(&text);
    }
    // With these statuses, "token limit exceeded" is more likely about the account.
    let must_name_input = matches!(status, 401 | 403 | 500..);
    text.split(". ").any(|sentence| {
        (INPUT.is_match(sentence) || (!must_name_input && WHOLE.is_match(sentence)))
            && has_excess(sentence)
            && !OTHER_SUBJECT.is_match(sentence)
    })
}
