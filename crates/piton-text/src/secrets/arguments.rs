//! Values that follow their name as the next argument of a call, a flag or a directive.

use super::assignments::{field_end, find_literal, judged, literal, skip_closers, skip_scheme};
use super::context::{
    self, QUOTES, after, ends_line, head, is_among, is_name_char, leading, skip_blanks,
};
use super::names::Name;
use super::shapes::{self, is_password_like, is_wordy};
use super::values::{self, CandidateValue, Link};
use super::{Redaction, public};

/// The secret in the argument after `name`.
pub(super) fn secret_of<'a>(name: &Name<'a>) -> Option<&'a str> {
    in_call(name).or_else(|| after_space(name))
}

/// `define('DB_PASSWORD', 'x')`, `setPassword("x")`, `["--password", "x"]`
fn in_call<'a>(name: &Name<'a>) -> Option<&'a str> {
    let rest = skip_closers(name.rest);
    if let Some(source) = name.rest.strip_prefix('(') {
        let method = name.word.rsplit('.').next()?;
        let is_setter = method.starts_with("set")
            || method.starts_with("with")
            || shapes::words(method).count() == 1;
        return literal(
            name,
            find_literal(source)?,
            if is_setter && name.word.contains('.') { Link::Setting } else { Link::Loose },
        );
    }
    if !name.rest.starts_with(QUOTES) {
        return None;
    }
    let source = skip_blanks(
        rest.strip_prefix(',')
            .or_else(|| rest.strip_prefix(").fill("))
            .or_else(|| rest.strip_prefix(").type("))?,
    );
    let source = if ends_line(source) { context::next_line(source)? } else { source };
    let is_first_argument = name
        .before
        .strip_suffix(QUOTES)
        .is_some_and(|call| call.trim_end_matches(' ').ends_with('('));
    if !is_first_argument && !name.is_flag() && rest.starts_with(',') {
        return None;
    }
    let value = CandidateValue::quoted(source)?.text;
    let is_setting = !value.starts_with('-')
        && !value.contains(' ')
        && (name.is_flag() || (is_first_argument && name.is_uppercase()));
    literal(name, source, if is_setting { Link::Setting } else { Link::Loose })
}

/// `--password x`, `ENV DB_PASSWORD x`, `PASSWORD 'x'`, `IDENTIFIED BY 'x'`, and `.netrc`.
fn after_space<'a>(name: &Name<'a>) -> Option<&'a str> {
    if !name.rest.starts_with(context::BLANKS) {
        return None;
    }
    let mut source = skip_blanks(name.rest);
    if name.word.eq_ignore_ascii_case("identified") {
        let line = head(context::rest_of_line(source), 48).to_ascii_lowercase();
        let source = &source[line.find("by ")? + "by ".len()..];
        let value = CandidateValue::read(source).trimmed(source);
        return judged(
            name,
            value.text,
            if value.is_quoted && !source.starts_with('`') { Link::Setting } else { Link::Loose },
        );
    }
    if let Some(typed) = source.strip_prefix("string = ") {
        return literal(name, typed, Link::Setting);
    }
    source = skip_scheme(source);
    let value = CandidateValue::read(source);
    let previous = context::last_word(name.before);
    let is_directive = is_among(name.word, &["requirepass", "masterauth", "rootpw", "bindpw"])
        && ends_line(value.rest)
        || (name.is_uppercase() && ["ENV", "define", "setx", "setenv"].contains(&previous))
        || (name.word == "password" && is_in_netrc(name, value))
        || (value.is_quoted
            && source.starts_with('\'')
            && (name.word == "PASSWORD" || is_among(previous, &["with", "encrypted", "login"])));
    // In a sentence about a flag, the next word is just a word: "pass --password instead".
    let word = value.trimmed(source).text;
    let is_just_a_word = !value.is_quoted
        && is_wordy(word)
        && word.chars().skip(1).all(|c| c.is_ascii_lowercase() || "-/'".contains(c))
        && !value.rest.starts_with(" -");
    let is_metavariable = !value.is_quoted && word.chars().all(|c| c.is_ascii_uppercase());
    let is_option =
        name.is_flag() && !is_just_a_word && !is_metavariable && !source.starts_with(['-', '`']);
    if !is_directive && !is_option {
        return None;
    }
    let value = value.cut(
        source,
        if value.is_quoted { value.text.len() } else { field_end(name, value.text, false, false) },
    );
    judged(name, value.whole(source), Link::Setting)
}

fn is_in_netrc(name: &Name<'_>, value: CandidateValue<'_>) -> bool {
    let earlier = context::tail(name.before, 200);
    let follows_login =
        earlier.split_whitespace().rev().take(4).any(|word| word.ends_with("login"));
    ends_line(value.rest) && follows_login && earlier.contains("machine ")
}

/// Adds a password that follows a user's name in a call: `login("ann", "x")`, `auth=("ann", "x")`.
pub(super) fn find_after_user(text: &str, at: usize, found: &mut Vec<Redaction>) {
    let callee = leading(head(&text[at..], 24), is_name_char);
    let rest = after(text, callee);
    let Some(mut rest) = ["(", "=(", " = (", "::new(", ".new("]
        .iter()
        .find_map(|opening| rest.strip_prefix(opening))
    else {
        return;
    };
    for position in 0..4 {
        let source = skip_blanks(rest);
        rest = match CandidateValue::quoted(source) {
            Some(CandidateValue { text: argument, rest, .. }) => {
                if position > 0
                    && argument.len() <= 128
                    && is_password_like(argument)
                    && !shapes::is_uuid(argument)
                    && !values::is_label(argument)
                    && !public::is_public(argument)
                {
                    found.push(Redaction::of(text, argument));
                }
                let conversions = [".to_owned()", ".to_string()", ".into()"];
                conversions.iter().find_map(|it| rest.strip_prefix(it)).unwrap_or(rest)
            }
            None => {
                after(source, leading(head(source, 64), |c| is_name_char(c) || "$.".contains(c)))
            }
        };
        let Some(next) = rest.strip_prefix(',') else { return };
        rest = next;
    }
}
