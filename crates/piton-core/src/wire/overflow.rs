//! Tells a refusal of a request for its size from other errors.
//!
//! Every provider has its own wording, so an error is judged by what it is about. It must name the
//! context window or the input as a whole, and say that there is too much.

use std::sync::LazyLock;

use regex::Regex;

use super::api_error::{ApiError, pattern, words};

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
        |functions|name|description|key|headers?|ur[il]|stop|metadata|cache|budget|nest(ed|ing)
        |depth|time|timed|timeout|took|seconds|duration|retries|attempts)\b",
    )
});
static WINDOW: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"context[ -](window|length|size|limit)|\bn ctx\b|model (max )?len|seq(uence)? len
        |(max|maximum|models?|available) context|上下文",
    )
});
static INPUT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\b(prompts?|inputs?|messages?|conversation|history)\b|输入|提示词|prompt")
});
/// Words that stand for the input, unless the error is about the length of the reply.
static WHOLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(request|body|payload|context|tokens|token (count|limit))\b"));
static OUTPUT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"max (\w+ )?tokens|maximum tokens you|(output|completion|reasoning) (token|length)")
});
static EXCESS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"exceed|overflow|too (long|large|big|many|much)|(longer|larger|greater|more|bigger) than
        |\b(over|above|beyond|past) (the|its|this)\b|(not|nt) fit|\bis full\b|limit reached
        |\b(reduce|shorten)\b|(must|should) (be|have) (<|less|fewer|at most|\[)|\d( tokens)? >=? \d
        |\b(maximum|max) (\w+ ){1,3}(is|of) (only )?\d|\d tokens, but|超[过出长限]|过长",
    )
});

/// A number of tokens or bytes, which is not part of a name, a date or an id.
static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:^|[\s(\[:=<>])(\d{1,3}(?:,\d{3}){1,2}|\d{4,9})\b(-\w|\.\d)?"));
/// How the text before a number, and after it, marks that number as the limit.
static BEFORE_LIMIT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(max|limit|allowed|context[ _](length|size|window)|n_ctx|[><])[^\d.,;]{0,40}$")
});
static AFTER_LIMIT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[ -](tokens? )?(maximum|limit|context)"));
/// The same for the tokens that the request reserves for its reply.
static BEFORE_OUTPUT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(max_(\w+_)?tokens\W*(is too large|is|of)?\W*|\d \+ |(output|completion)( tokens)?: )$",
    )
});
static AFTER_OUTPUT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^ (tokens )?((in|for|of) (the )?)?(output|completion|`?max_(\w+_)?tokens)")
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
    /// Together has used 403 for one, SageMaker uses 424, and local servers and gateways use 5xx.
    /// So a status from this list does not mean that the request was at fault.
    pub fn may_have(status: u16) -> bool {
        matches!(status, 400 | 403 | 413 | 422 | 424 | 500 | 502 | 503)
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
        let is_overflow = status == 413
            || error.codes.iter().any(|code| tells_of_overflow(code))
            || error.messages.iter().any(|message| tells_of_overflow(&words(message)));
        if !is_overflow {
            return None;
        }
        let sizes = error.messages.iter().map(|message| Sizes::in_message(&message.to_lowercase()));
        let mut share = None;
        for sizes in sizes.flatten() {
            // If the reply alone would fill the window, the fault is in `max_tokens`.
            if sizes.output >= sizes.limit {
                return None;
            }
            share = share.or(sizes.share());
        }
        Some(Self { share })
    }
}

/// True if a message or a code, given as [`words`], says that the input is too large.
fn tells_of_overflow(text: &str) -> bool {
    let text = BOILERPLATE.replace_all(text, "");
    if ABOUT_A_FIELD.is_match(&text) || (OUTPUT.is_match(&text) && !INPUT.is_match(&text)) {
        return false;
    }
    if WINDOW.is_match(&text) {
        return EXCESS.is_match(&text);
    }
    text.split(". ").any(|sentence| {
        (INPUT.is_match(sentence) || WHOLE.is_match(sentence))
            && EXCESS.is_match(sentence)
            && !OTHER_SUBJECT.is_match(sentence)
    })
}

/// The figures in an error's message.
struct Sizes {
    limit: f64,
    /// What the request reserves for its reply, or 0 if the message does not say.
    output: f64,
    input: Option<f64>,
}

impl Sizes {
    /// `None` if the message, which is in lower case, names no limit.
    fn in_message(message: &str) -> Option<Self> {
        let (mut limits, mut others, mut output) = (Vec::new(), Vec::new(), 0.0);
        for found in NUMBER.captures_iter(message).filter(|found| found.get(2).is_none()) {
            let digits = found.get(1)?;
            let number: f64 = digits.as_str().replace(',', "").parse().ok()?;
            let (before, after) = (&message[..digits.start()], &message[digits.end()..]);
            if BEFORE_OUTPUT.is_match(before) || AFTER_OUTPUT.is_match(after) {
                output = number;
            } else if !after.starts_with(" + ")
                && (BEFORE_LIMIT.is_match(before) || AFTER_LIMIT.is_match(after))
            {
                limits.push(number);
            } else {
                others.push(number);
            }
        }
        let limit = limits.iter().copied().reduce(f64::min)?;
        others.extend(limits);
        others.retain(|&number| number != limit && number != output);
        others.sort_by(f64::total_cmp);
        others.dedup();
        let input = match others[..] {
            // vLLM stops counting at the limit, and says "at least".
            _ if message.contains("at least") => None,
            [] => None,
            [input] => Some(input),
            [.., total] => Some(total - output),
        };
        Some(Self { limit, output, input })
    }

    /// The fraction of the input that would have fitted: 0.8 for 250,000 with a limit of 200,000.
    fn share(&self) -> Option<f64> {
        Some((self.limit - self.output) / self.input?).filter(|share| (0.0..=1.0).contains(share))
    }
}
