//! Splits libpq's two kinds of connection string into options.

use percent_encoding::percent_decode_str;

use super::options::is_known;
use crate::{Error, Result};

/// Names and values. Of two with the same name, the later one counts.
pub(super) type Pairs = Vec<(String, String)>;

/// Reads a URL, or a string such as `host=db user=ann`.
pub(super) fn parse(text: &str) -> Result<Pairs> {
    let text = text.trim();
    match text.split_once("://").filter(|(scheme, _)| !scheme.contains('=')) {
        Some((scheme, rest)) if ["postgres", "postgresql"].contains(&&*scheme.to_lowercase()) => {
            parse_url(rest)
        }
        None if text.contains('=') => parse_keywords(text),
        _ => Err(Error::Url("is not PostgreSQL's".into())),
    }
}

/// Reads what follows the scheme.
fn parse_url(text: &str) -> Result<Pairs> {
    let (login, rest) = split_login(text);
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (servers, database) = rest.split_once('/').unwrap_or((rest, ""));
    let (hosts, ports): (Vec<_>, Vec<_>) =
        servers.split(',').map(split_port).collect::<Result<_>>()?;
    let (hosts, ports) = (hosts.join(","), ports.join(","));
    let parts = [
        ("user", user),
        ("password", password),
        ("host", &hosts),
        ("port", &ports),
        ("dbname", database),
    ];
    let mut pairs = Pairs::new();
    for (name, value) in parts.into_iter().filter(|(_, value)| !value.is_empty()) {
        pairs.push((name.into(), decode(name, value)?));
    }
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        let (name, value) = pair.split_once('=').ok_or_else(|| lacks_value(pair, &pairs))?;
        let name = decode("option", name)?;
        let value = decode(&name, value)?;
        // JDBC's spelling.
        if name == "ssl" && value == "true" {
            pairs.push(("sslmode".into(), "require".into()));
        } else {
            pairs.push((name, value));
        }
    }
    Ok(pairs)
}

/// People paste passwords without escaping them, and no part of one may be taken for a host. The
/// login therefore ends at the last `@` before the first known option.
fn split_login(text: &str) -> (&str, &str) {
    let starts_option = |&(at, _): &(usize, &str)| {
        text[at + 1..].split_once('=').is_some_and(|(name, _)| is_known(name))
    };
    let end = text.match_indices('?').find(starts_option).map_or(text.len(), |(at, _)| at);
    let Some(at) = text[..end].rfind('@') else { return ("", text) };
    let user = text[..at].split(':').next().unwrap_or_default();
    if user.contains(['/', '?']) { ("", text) } else { (&text[..at], &text[at + 1..]) }
}

fn split_port(server: &str) -> Result<(&str, &str)> {
    let Some(bracketed) = server.strip_prefix('[') else {
        return Ok(server.split_once(':').unwrap_or((server, "")));
    };
    match bracketed.split_once(']') {
        Some((host, rest)) if !host.is_empty() && (rest.is_empty() || rest.starts_with(':')) => {
            Ok((host, rest.trim_start_matches(':')))
        }
        _ => Err(Error::Url("has an IPv6 host that is not of the form [ADDRESS]:PORT".into())),
    }
}

fn decode(name: &str, value: &str) -> Result<String> {
    match percent_decode_str(value).decode_utf8() {
        Ok(text) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err(Error::Url(format!("has a % in its {name} that must be written %25"))),
    }
}

fn parse_keywords(mut rest: &str) -> Result<Pairs> {
    let mut pairs = Pairs::new();
    while !rest.is_empty() {
        let end = rest.find(|c: char| c == '=' || c.is_whitespace()).unwrap_or(rest.len());
        let (name, after) = rest.split_at(end);
        let after =
            after.trim_start().strip_prefix('=').ok_or_else(|| lacks_value(name, &pairs))?;
        let (value, after) = take_value(after.trim_start())
            .ok_or_else(|| Error::Url(format!("has no closing quote after {name}")))?;
        pairs.push((name.into(), value));
        rest = after.trim_start();
    }
    Ok(pairs)
}

/// Splits off a value, which ends at a space unless it is in single quotes. A backslash escapes the
/// next character. `None` if the closing quote is missing.
fn take_value(text: &str) -> Option<(String, &str)> {
    let quoted = text.strip_prefix('\'');
    let is_end = |c: char| if quoted.is_some() { c == '\'' } else { c.is_whitespace() };
    let mut characters = quoted.unwrap_or(text).chars();
    let mut value = String::new();
    loop {
        match characters.next() {
            None => return quoted.is_none().then_some((value, "")),
            Some('\\') => value.extend(characters.next()),
            Some(c) if is_end(c) => return Some((value, characters.as_str())),
            Some(c) => value.push(c),
        }
    }
}

/// A word that follows a password may be the rest of it, and is then not shown.
fn lacks_value(word: &str, earlier: &Pairs) -> Error {
    let follows_password = earlier.last().is_some_and(|(name, _)| name.ends_with("password"));
    let word = if follows_password { "the word that follows the password" } else { word };
    Error::Url(format!("has no = after {word}"))
}
