//! Credentials in a URL's authority or path. Those in a query are found by their names.

use super::context::{self, head, is_name_char, leading, tail, trailing};
use super::shapes::{is_number, is_random};
use super::values::CandidateValue;
use super::{Redaction, public};

const MARKER: &str = "[REDACTED:URL_CREDENTIALS]";

/// Adds the credentials after the `://` at `at`.
pub(super) fn find_credentials(text: &str, at: usize, found: &mut Vec<Redaction>) {
    let rest = &text[at + "://".len()..];
    let near = head(rest, 2048);
    let user = leading(head(near, 256), |c| is_name_char(c) || "-.%+@${}<>~!*".contains(c));
    let credentials = if near[user.len()..].starts_with(':')
        && let Some(end) = password_end(&near[user.len() + 1..])
    {
        &near[..user.len() + 1 + end]
    } else if let Some((token, _)) = user.split_once('@')
        && token.len() >= 16
        && is_random(token)
        && !public::is_public(token)
    {
        token
    } else {
        return;
    };
    if text[..at].ends_with(|c: char| c.is_ascii_alphanumeric()) {
        found.push(Redaction { marker: MARKER, ..Redaction::of(text, credentials) });
    }
}

/// Where the password at the start of `rest` ends. People paste URLs without encoding the `@`,
/// `/` and `#` in them, so it runs to the last `@` that a host follows.
fn password_end(rest: &str) -> Option<usize> {
    let mut url = CandidateValue::bare(rest).whole(rest);
    url = url.split("://").next()?;
    let port = leading(url, |c| !"/?#,;)\"'`]".contains(c));
    let is_port = (port.len() <= 5 && is_number(port))
        || (!port.contains('@')
            && (public::is_variable(port)
                || port.eq_ignore_ascii_case("port")
                || (port.len() > 2 && public::is_placeholder(port))));
    if is_port && (url[port.len()..].starts_with('/') || port.len() >= 4) {
        return None;
    }
    let mut end: Option<usize> = None;
    for (at, _) in url.match_indices('@') {
        let has_host = url[at + 1..].starts_with(|c: char| is_name_char(c) || "[$<{/%".contains(c));
        // `host/@scope` and `host/db?user=a@b` come after the credentials.
        let is_later_part = end.is_some_and(|end| {
            let host = leading(&url[end + 1..at], |c| is_name_char(c) || ".-:".contains(c));
            let path = &url[end + 1 + host.len()..at];
            host.len() >= 2
                && path.starts_with(['/', '?'])
                && (host.contains('.')
                    || host == "localhost"
                    || (path.contains('?') && path.contains('=') && super::shapes::is_wordy(path)))
        });
        if is_later_part {
            break;
        }
        if has_host {
            end = Some(at);
        }
    }
    end.filter(|&end| end > 0 && !public::is_public(head(&url[..end], 256)))
}

/// Adds the token that ends the URL of a webhook or a keyed endpoint. `at` is in the URL.
pub(super) fn find_in_path(text: &str, at: usize, found: &mut Vec<Redaction>) {
    let in_url = |c: char| is_name_char(c) || "-./:".contains(c);
    let start = trailing(tail(&text[..at], 128), in_url);
    let rest = leading(head(&text[at..], 256), in_url).trim_end_matches(['.', '/']);
    let Some((_, token)) = rest.rsplit_once('/') else { return };
    if start.contains("://")
        && token.len() >= 20
        && !token.contains('.')
        && is_random(token)
        && !start.contains("github.com")
    {
        found.push(Redaction::of(text, token));
    }
}

/// Adds the password of `user:password@tcp(host)`, whose `@` is at `at`.
pub(super) fn find_in_go_dsn(text: &str, at: usize, found: &mut Vec<Redaction>) {
    let login =
        trailing(tail(&text[..at], 128), |c| c.is_ascii_graphic() && !context::QUOTES.contains(&c));
    if let Some((_, password)) = login.split_once(':')
        && !password.starts_with("//")
        && !public::is_public(password)
    {
        found.push(Redaction::of(text, password));
    }
}
