//! What a model's refusals and replies have shown about the requests that it needs.

use ureq::http::Response;

/// The caps to try, in order, on a model whose thinking uses up its reply.
const RAISED_CAPS: [u64; 3] = [16_384, 32_768, 65_536];
/// A cap that the server refuses is halved, but not below this.
const MIN_LOWERED_CAP: u64 = 1024;

/// How a request departs from the usual one. Reasoning models refuse a temperature and know the cap
/// by another name, and some have no system role.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Form {
    pub omits_temperature: bool,
    pub renames_cap: bool,
    pub omits_system_role: bool,
}

impl Form {
    /// Changes what a refusal names. Returns false if it names nothing that is left to change.
    pub fn adapt(&mut self, refusal: &Response<String>) -> bool {
        let (before, text) = (*self, complaint(refusal));
        self.omits_temperature |= text.contains("temperature");
        self.renames_cap |= text.contains("max_completion_tokens") && !text.contains("too large");
        self.omits_system_role |= text.contains("system") && text.contains("support");
        *self != before
    }
}

#[derive(Debug, Default)]
pub(crate) struct Quirks {
    /// The form that the server last accepted.
    pub form: Form,
    /// True if the model's thinking has only a closing tag.
    pub omits_opening_tag: bool,
    /// The cap that leaves the model room to think, or 0 if it has needed none.
    raised_cap: u64,
    /// True once the server has refused a higher cap.
    is_at_servers_limit: bool,
}

impl Quirks {
    pub fn cap_for(&self, tokens: u64) -> u64 {
        tokens.max(self.raised_cap)
    }

    /// Returns true if the cap is now above `used_up`. Another call may have raised it already.
    pub fn raise_cap(&mut self, used_up: u64) -> bool {
        if !self.is_at_servers_limit {
            let next = RAISED_CAPS.into_iter().find(|&cap| cap > used_up);
            self.raised_cap = self.raised_cap.max(next.unwrap_or(0));
        }
        self.raised_cap > used_up
    }

    /// Halves a raised cap that `refusal` finds too high. Returns false if that is not the fault.
    pub fn lower_cap(&self, cap: &mut Option<u64>, refusal: &Response<String>) -> bool {
        let half = cap.unwrap_or(0) / 2;
        let can_lower =
            self.raised_cap > 0 && half >= MIN_LOWERED_CAP && complaint(refusal).contains("token");
        if can_lower {
            *cap = Some(half);
        }
        can_lower
    }

    /// Remembers what it took for the server to accept a request.
    pub fn accept(&mut self, form: Form, lowered_cap: Option<u64>) {
        self.form = form;
        if let Some(cap) = lowered_cap {
            (self.raised_cap, self.is_at_servers_limit) = (cap, true);
        }
    }
}

/// The body of a reply that blames the request, in lower case. It is empty for any other reply.
fn complaint(reply: &Response<String>) -> String {
    match reply.status().as_u16() {
        400 | 422 => reply.body().to_lowercase(),
        _ => String::new(),
    }
}
