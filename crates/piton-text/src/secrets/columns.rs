//! Secrets that are known by their column: tables with a header, `INSERT` and `.pgpass`.

use super::context::{self, QUOTES, after, head, leading, rest_of_line, tail, trailing};
use super::names::{Name, SecretKind};
use super::shapes::{is_number, is_password_like, is_wordy};
use super::values::{self, CandidateValue, Link, is_secret};
use super::{Redaction, public};

/// How many rows under one header are read.
const MAX_ROWS: usize = 200;

/// Adds the secrets in the column that `name` heads.
pub(super) fn find_under(text: &str, name: &Name<'_>, found: &mut Vec<Redaction>) {
    if !name.is_sure || name.kind == SecretKind::Key || is_password_like(name.word) {
        return;
    }
    let (left, right) = (context::line_so_far(name.before), rest_of_line(name.rest));
    if let Some(value) = inserted(name, left, right) {
        found.push(Redaction::of(text, value));
        return;
    }
    let left = context::skip_margin(left);
    let is_header = |separator: &char| {
        let is_heading = |c: char| c.is_alphanumeric() || " _-".contains(c) || c == *separator;
        let ends_cell = right.trim_start_matches(' ').starts_with(*separator)
            || (right.trim().is_empty() && left.contains(*separator));
        // A list in source code has a comma at the end of each line.
        let is_list = *separator == ',' && right.trim_end().ends_with(',');
        ends_cell && !is_list && left.chars().chain(right.chars()).all(is_heading)
    };
    let Some(separator) = ['|', ',', '\t'].into_iter().find(is_header) else { return };
    let column = left.matches(separator).count();
    let separators = column + right.matches(separator).count();
    let mut rest = name.rest;
    for _ in 0..MAX_ROWS {
        let Some(next) = context::next_line(rest) else { return };
        rest = next;
        let row = rest_of_line(rest);
        if !row.is_empty() && row.chars().all(|c| "|-+: ".contains(c)) && row.contains('-') {
            continue;
        }
        let Some(cell) = row.split(separator).nth(column) else { return };
        let cell = cell.trim().trim_matches(QUOTES);
        if row.matches(separator).count() != separators
            || !is_secret(name, cell, Link::Loose)
            || values::is_label(cell)
        {
            return;
        }
        found.push(Redaction::of(text, cell));
    }
}

/// `INSERT INTO users (name, password) VALUES ('ann', 'x')`
fn inserted<'a>(name: &Name<'a>, left: &str, right: &str) -> Option<&'a str> {
    let columns = leading(right, |c| context::is_name_char(c) || ", `".contains(c));
    let rest = after(name.rest, columns).strip_prefix(')')?;
    let rest =
        context::strip_start(after(rest, leading(head(rest, 40), char::is_whitespace)), "values")?;
    let mut rest = after(rest, leading(head(rest, 40), char::is_whitespace)).strip_prefix('(')?;
    for _ in left.rsplit_once('(')?.1.matches(',') {
        let source = context::skip_blanks(rest);
        rest = match CandidateValue::quoted(source) {
            Some(value) => value.rest,
            None => after(source, leading(head(source, 40), |c| c != ',')),
        }
        .strip_prefix(',')?;
    }
    let value = CandidateValue::quoted(context::skip_blanks(rest))?.text;
    if is_secret(name, value, Link::Setting) { Some(value) } else { None }
}

/// Adds the last field of `host:port:database:user:password`. `at` is the colon after the host.
pub(super) fn find_in_pgpass(text: &str, at: usize, found: &mut Vec<Redaction>) {
    let in_field = |c: char| context::is_name_char(c) || "*.-@".contains(c);
    let host = trailing(tail(&text[..at], 128), in_field);
    let line = CandidateValue::bare(&text[at + 1..]).text;
    let [port, database, user, password] = Vec::from_iter(line.splitn(4, ':'))[..] else { return };
    let is_name = |field: &str| {
        !field.is_empty() && field.chars().all(in_field) && !is_number(field) && is_wordy(field)
    };
    let quote = text[..at - host.len()].chars().next_back().filter(|c| QUOTES.contains(c));
    let password = quote.and_then(|quote| password.strip_suffix(quote)).unwrap_or(password);
    let is_port = port == "*" || (port.len() <= 5 && is_number(port));
    if !host.is_empty()
        && is_port
        && is_name(database)
        && is_name(user)
        && password.len() >= 4
        && !public::is_public(password)
    {
        found.push(Redaction::of(text, password));
    }
}
