//! The values in `Cookie` and `Set-Cookie` headers that could open a session.

use super::context::{self, QUOTES, head, is_among, is_name_char, leading};
use super::shapes::{self, is_password_like, is_random};
use super::{Redaction, public};

const MAX_COOKIES: usize = 32;
const MAX_COOKIE_BYTES: usize = 4096;

/// Adds the secret cookies after the word "cookie" at `at`.
pub(super) fn find(text: &str, at: usize, found: &mut Vec<Redaction>) {
    let rest = &text[at + "cookie".len()..];
    let link = leading(head(rest, 8), |c| QUOTES.contains(&c) || ":= ,".contains(c));
    if !link.is_empty() {
        find_in_list(text, &rest[link.len()..], found);
    }
}

/// Adds the secret values of the `a=1; b=2` that `rest`, a slice of `text`, starts with.
pub(super) fn find_in_list(text: &str, mut rest: &str, found: &mut Vec<Redaction>) {
    for _ in 0..MAX_COOKIES {
        let name = leading(head(rest, 64), |c| is_name_char(c) || "-.".contains(c));
        let Some(source) = rest[name.len()..].strip_prefix('=') else { return };
        let value = leading(head(source, MAX_COOKIE_BYTES), |c| {
            c.is_ascii_graphic() && !"\"'`;,\\".contains(c)
        });
        let start = head(value, 256);
        let lower = name.to_ascii_lowercase();
        let is_telling = ["sess", "sid", "auth", "token"].iter().any(|word| lower.contains(word));
        let is_attribute = is_among(name, &["domain", "expires", "path"]);
        let is_secret = (start.len() >= 16 && is_random(start))
            || (is_telling && is_password_like(start) && shapes::has_digit(start));
        if is_secret && !is_attribute && !public::is_public(start) && !public::is_expression(start)
        {
            found.push(Redaction::of(text, value));
        }
        let Some(next) = source[value.len()..].strip_prefix(';') else { return };
        rest = context::skip_blanks(next);
    }
}
