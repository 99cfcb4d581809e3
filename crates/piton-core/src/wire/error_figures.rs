//! Reads the limit and the request's size out of an error's message.

use std::sync::LazyLock;

use regex::Regex;

use super::api_error::pattern;

/// A count of at least 1,000. The last group matches if it is part of a name or a date.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?:^|[\s(\[:=<>])(\d{1,3}(?:,\d{3}){1,2}|\d{4,9}|\d{1,4}k)\b(-\d|\.\d)?")
});
/// How the text before a number, or after it, marks that number as the limit.
static BEFORE_LIMIT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(max|limit|allowed|context[ _](length|size|window)|context:|n_ctx|[><])[^\d.,;]{0,40}$",
    )
});
static AFTER_LIMIT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[ -](tokens?[ -])?(maximum|limit|context)"));
/// The same for the tokens that the request reserves for its reply.
static BEFORE_OUTPUT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(max_(completion_|output_|new_)?tokens\W*(is too large|is|of)?\W*|\d \+ |\) \+ \(
        |(output|completion)( tokens)?: )$",
    )
});
static AFTER_OUTPUT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^ (tokens )?((in|for|of) (the )?)?(output|completion|`?max_(\w+_)?tokens)")
});

/// The figures in an error's message.
#[derive(Clone, Copy)]
pub(super) struct Figures {
    pub limit: f64,
    /// What the request reserves for its reply, or 0 if the message does not say.
    pub output: f64,
    input: Option<f64>,
}

impl Figures {
    /// `None` if the message names no limit.
    pub fn in_message(message: &str) -> Option<Self> {
        let message = message.to_lowercase();
        let (mut limits, mut sizes, mut output) = (Vec::new(), Vec::new(), 0.0);
        for found in NUMBER.captures_iter(&message).filter(|found| found.get(2).is_none()) {
            let digits = found.get(1)?;
            let number: f64 = digits.as_str().replace(',', "").replace('k', "000").parse().ok()?;
            let (before, after) = (&message[..digits.start()], &message[digits.end()..]);
            if BEFORE_OUTPUT.is_match(before) || AFTER_OUTPUT.is_match(after) {
                output = number;
            } else if !after.starts_with(" + ")
                && (BEFORE_LIMIT.is_match(before) || AFTER_LIMIT.is_match(after))
            {
                limits.push(number);
            } else {
                sizes.push(number);
            }
        }
        // In "exceeds the limit: 9000 > 8192", both numbers look like the limit.
        let mut limit = limits.iter().copied().reduce(f64::min)?;
        // A message may give both the window and what the reply leaves of it.
        if limits.contains(&(limit + output)) {
            limit += output;
        }
        sizes.extend(limits.into_iter().filter(|&number| number > limit));
        sizes.retain(|&number| number != limit && number != output);
        sizes.sort_by(f64::total_cmp);
        sizes.dedup();
        let input = match sizes[..] {
            [] => None,
            [input] => Some(input),
            [.., total] => Some(total - output),
        };
        Some(Self { limit, output, input })
    }

    pub fn is_over(self) -> bool {
        self.input.is_some_and(|input| input + self.output > self.limit)
    }

    /// The fraction of the input that would have fitted: 0.8 for 250,000 with a limit of 200,000.
    pub fn share(self) -> Option<f64> {
        let room = self.limit - self.output;
        // vLLM stops counting one token past the room, so that is not the real size.
        Some(room / self.input.filter(|&input| input > room + 1.0)?)
    }
}
