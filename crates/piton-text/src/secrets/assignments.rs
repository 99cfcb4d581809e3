//! Values that an operator ties to a name, in configuration, source code and headers.

use super::context::{
    self, QUOTES, after, ends_line, has_ending, head, is_name_char, leading, skip_blanks,
    strip_start,
};
use super::json::{CLOSE, OPEN};
use super::names::{Name, SecretKind};
use super::public;
use super::shapes::{self, has_digit, is_password_like, is_random, is_wordy};
use super::values::{self, CandidateValue, Link, is_secret};

/// What precedes the credential in an `Authorization` header and the like.
const SCHEMES: &[&str] = &[
    "bearer ", "basic ", "token ", "apikey ", "api-key ", "bot ", "ssws ", "key ", "negotiate ",
    "ntlm ", "oauth ", "splunk ", "pass:",
];

/// What comes before a name that source code assigns to.
const DECLARERS: &[&str] =
    &["->", "$", "let ", "mut ", "const ", "var ", "val ", "String ", "string "];

/// How the variables that hold secrets end.
const VARIABLE_ENDINGS: &[&str] =
    &["password", "passwd", "passphrase", "token", "secret", "key", "_pass", "pwd"];

/// Skips what closes a name: `"`, `']`, `**` or `[]`.
pub(super) fn skip_closers(rest: &str) -> &str {
    let closers =
        leading(head(rest, 4), |c| c != OPEN && (QUOTES.contains(&c) || "\\[]*".contains(c)));
    &rest[closers.len()..]
}

/// `name = x`, `name: x`, `name := x`, `'name' => x`, `name: Type = "x"`, `${name:-x}`
pub(super) fn secret_of<'a>(name: &Name<'a>) -> Option<&'a str> {
    if name.before.ends_with("${") {
        return in_expansion(name);
    }
    if let Some(secret) = in_expression(name) {
        return Some(secret);
    }
    let (operator, source, is_tight) = read_operator(name)?;
    if operator == ":" && name.rest.starts_with([CLOSE, '"']) {
        let value = source.trim_start_matches(['\n', '\r', ' ', '\t']);
        if let Some(list) = value.strip_prefix('[') {
            return literal(name, &list[head(list, 80).find(OPEN)?..], Link::Loose);
        }
        if value.starts_with(OPEN) {
            return literal(name, value, Link::Setting);
        }
        // Only a string in JSON can hold a marker.
        if value.starts_with(|c: char| c.is_ascii_digit() || "-{".contains(c))
            || ["true", "false", "null"].iter().any(|it| value.starts_with(it))
        {
            return None;
        }
    }
    let is_continued =
        matches!(context::rest_of_line(source), "|" | "|-" | ">" | ">-" | "(" | "\\");
    if is_continued || (ends_line(source) && !source.starts_with('#')) {
        return on_next_line(name, source);
    }
    let Some(quoted) = find_literal(source) else {
        return unquoted(name, source, operator, is_tight);
    };
    // In Markdown, backticks in a sentence are as likely to hold a name.
    let is_code_span = quoted.starts_with('`')
        && operator == ":"
        && !ends_line(
            CandidateValue::quoted(quoted)?.rest.trim_start_matches([',', '.', '|', ' ']),
        );
    literal(name, quoted, if is_code_span { Link::Loose } else { Link::Setting })
}

/// The operator after `name`, the text from the value on, and whether no space is between them.
fn read_operator<'a>(name: &Name<'a>) -> Option<(&'static str, &'a str, bool)> {
    let rest = skip_closers(name.rest);
    let spaced = skip_blanks(rest.strip_prefix(')').unwrap_or(rest));
    // Right after a name, the `>` of `=>` is more likely the start of a password.
    let operators: &[&str] = if spaced.len() < name.rest.len() {
        &[":=", "=>", "?=", "<-", "=", ":", "："]
    } else {
        &[":=", "=", ":", "："]
    };
    let operator = *operators.iter().find(|it| spaced.starts_with(**it))?;
    let mut after_operator = &spaced[operator.len()..];
    if after_operator.starts_with("** ") {
        after_operator = &after_operator["**".len()..];
    }
    let source = skip_blanks(after_operator);
    let has_space_before = spaced.len() < rest.len();
    let has_space_after = source.len() < after_operator.len();
    let is_something_else = match operator {
        // A flag's value: `--password =x`.
        _ if name.is_flag() && name.rest.starts_with(' ') && !has_space_after => true,
        // A match arm: `MasterSecret => "label"`.
        "=>" => {
            !name.rest.starts_with(QUOTES)
                && name.word.starts_with(char::is_uppercase)
                && !name.is_uppercase()
        }
        // A path: `token::parse`.
        ":" => after_operator.starts_with(':'),
        // An empty variable: `PASSWORD= PORT=1`.
        "=" => {
            !has_space_before && has_space_after && CandidateValue::bare(source).text.contains('=')
        }
        _ => false,
    };
    if is_something_else {
        return None;
    }
    Some((operator, source, !has_space_before && !has_space_after))
}

/// The default in `${PASSWORD:-x}` or `${db.password:x}`.
fn in_expansion<'a>(name: &Name<'a>) -> Option<&'a str> {
    let source = [":-", ":=", ":", "-"].iter().find_map(|it| name.rest.strip_prefix(it))?;
    let (default, _) = context::rest_of_line(source).split_once('}')?;
    if default.starts_with(['?', '+']) {
        return None;
    }
    judged(name, default, Link::Setting)
}

/// The literal in `env.PASSWORD || "x"` or `password == "x"`.
fn in_expression<'a>(name: &Name<'a>) -> Option<&'a str> {
    let rest = skip_closers(name.rest);
    let rest = skip_blanks(rest.strip_prefix(')').unwrap_or(rest));
    let operators = ["===", "!==", "== ", "!= ", "||", "??", "?:", "or "];
    let source = operators.iter().find_map(|it| rest.strip_prefix(it))?;
    let is_comparison = rest.starts_with(['=', '!']);
    let source = skip_blanks(source);
    // A comparison may also be with a type or a state: `typeof password === "string"`.
    let is_with_password =
        name.kind == SecretKind::Password && is_password_like(CandidateValue::quoted(source)?.text);
    let is_setting = !is_comparison || is_with_password;
    literal(name, source, if is_setting { Link::Setting } else { Link::Loose })
}

/// The string literal that `source` amounts to: `"x"`, `b"x"`, `str = "x"` or `SecretStr("x")`.
pub(super) fn find_literal(source: &str) -> Option<&str> {
    const WRAPPERS: &[&str] = &[
        "b", "r", "u", "@", "N", "[]byte(", "SecretStr(", "String::from(", "Some(", "Secret::new(",
        "Buffer.from(", "Encoding.UTF8.GetBytes(", "Encoding.ASCII.GetBytes(",
    ];
    let kind = leading(head(source, 24), |c| c.is_ascii_alphabetic() || "&'? ".contains(c));
    let after_type =
        if kind.ends_with(' ') { source[kind.len()..].strip_prefix("= ") } else { None };
    let wrapped = WRAPPERS.iter().filter_map(|wrapper| source.strip_prefix(wrapper));
    std::iter::once(source).chain(after_type).chain(wrapped).find(|it| {
        // A bare password may start like a string: `b"x"y`.
        CandidateValue::quoted(it).is_some_and(|value| {
            (it.starts_with(OPEN) && it.len() == source.len())
                || !value.rest.starts_with(char::is_alphanumeric)
        })
    })
}

/// The secret in the quoted string that `source` starts with.
pub(super) fn literal<'a>(name: &Name<'a>, source: &'a str, link: Link) -> Option<&'a str> {
    let text = CandidateValue::quoted(source)?.text;
    judged(name, skip_scheme(text), link)
}

/// Skips `Bearer ` and the like.
pub(super) fn skip_scheme(source: &str) -> &str {
    SCHEMES.iter().find_map(|scheme| strip_start(source, scheme)).unwrap_or(source)
}

/// `value`, if it is a secret.
pub(super) fn judged<'a>(name: &Name<'a>, value: &'a str, link: Link) -> Option<&'a str> {
    if is_secret(name, value, link) { Some(value) } else { None }
}

/// A value without quotes, which may as well be a variable or the start of a sentence.
fn unquoted<'a>(
    name: &Name<'a>,
    source: &'a str,
    operator: &str,
    is_tight: bool,
) -> Option<&'a str> {
    let source = skip_scheme(source);
    let is_environment = is_tight && operator == "=" && name.is_uppercase();
    let starts_line = context::starts_line(name.before);
    let is_in_list = is_tight && !(is_environment && starts_line);
    let all = CandidateValue::bare(source);
    let value = all.cut(source, field_end(name, all.text, is_in_list, starts_line));
    let word = value.trimmed(source);
    if !is_environment
        && !name.is_flag()
        && (public::is_expression(value.text) || is_variable(name, word, operator, is_tight))
    {
        return None;
    }
    let is_setting = match (operator, is_tight) {
        ("=", true) => true,
        (":", true) => false,
        (":", false) => starts_line && ends_line(value.rest),
        _ => ends_line(value.rest),
    };
    if !is_secret(name, word.text, if is_setting { Link::Setting } else { Link::Loose }) {
        return None;
    }
    // Closing punctuation is part of the value unless a sentence or a bracket could own it.
    let is_delimited = value.text.len() < all.text.len()
        || (starts_line
            && (ends_line(value.rest) || (is_environment && !value.text.ends_with(';'))));
    Some(if is_delimited { value.whole(source) } else { word.whole(source) })
}

/// Where a word stops being the value of `name`, because the next field starts or a quote closes.
pub(super) fn field_end(name: &Name<'_>, word: &str, is_in_list: bool, starts_line: bool) -> usize {
    let line = context::line_so_far(name.before);
    let starts_field = |rest: &str| {
        let field = leading(rest, |c| c.is_ascii_alphabetic() || "_.".contains(c));
        field.len() >= 3 && is_wordy(field) && after(rest, field).starts_with('=')
    };
    let is_in_query = name.before.ends_with(['?', '&']) || name.before.ends_with("&amp;");
    let is_end = |(at, c): &(usize, char)| {
        let rest = &word[at + c.len_utf8()..];
        match c {
            '&' if is_in_query => true,
            '"' | ')' | '>' | '<' if is_in_query => !rest.starts_with(char::is_alphanumeric),
            ';' if name.before.ends_with(';') => true,
            '&' | ';' | ',' => is_in_list && starts_field(rest),
            '"' | '\'' | '`' => {
                !starts_line
                    && line.matches(*c).count() % 2 == 1
                    && !rest.starts_with(char::is_alphanumeric)
            }
            // A line end that is still escaped, as in `printf 'A=1\nB=2\n'`.
            '\\' => rest.strip_prefix('n').is_some_and(|next| {
                starts_field(next) || (!starts_line && next.starts_with(QUOTES))
            }),
            '<' => !starts_line && rest.starts_with('/') && rest.contains('>'),
            _ => false,
        }
    };
    word.char_indices().find(is_end).map_or(word.len(), |(at, _)| at)
}

/// True if a plain word is a name in source code, where a secret would be in quotes.
fn is_variable(name: &Name<'_>, word: CandidateValue<'_>, operator: &str, is_tight: bool) -> bool {
    let is_statement = !is_tight
        && ((operator == ":=" && !name.is_uppercase())
            || (operator == "="
                && (DECLARERS.iter().any(|it| name.before.ends_with(it))
                    || name.word.starts_with("self.")
                    || name.word.starts_with("this."))));
    if is_statement {
        return true;
    }
    let identifier = word.text.trim_end_matches(['!', '?']);
    if !identifier.chars().all(is_name_char)
        || shapes::leading_identifier(identifier).is_none()
        || is_random(identifier)
    {
        return false;
    }
    let ends_expression = (word.rest.starts_with([')', '}', ']']) && !is_password_like(identifier))
        || (word.rest.starts_with([',', ';'])
            && !has_digit(identifier)
            && !name.before.ends_with(';'));
    let is_compound = shapes::words(identifier).count() > 1;
    let is_named_after_it =
        is_compound && VARIABLE_ENDINGS.iter().any(|ending| has_ending(identifier, ending));
    let is_own_name = operator == "=" && !name.is_uppercase() && has_ending(name.word, identifier);
    let is_code_style = !is_tight
        && (operator == "=" || name.kind != SecretKind::Password)
        && (identifier.contains('_')
            || (is_compound && identifier.starts_with(char::is_lowercase))
            || name.before.ends_with(", "));
    ends_expression
        || (!has_digit(identifier) && (is_named_after_it || is_code_style || is_own_name))
}

/// The word that stands alone on the next line that has text, perhaps in a code fence.
pub(super) fn on_next_line<'a>(name: &Name<'a>, rest: &'a str) -> Option<&'a str> {
    let mut source = context::next_line(rest)?;
    for _ in 0..3 {
        if source.starts_with(['\n', '\r']) || source.starts_with("```") {
            source = context::next_line(source)?;
        }
    }
    let value = CandidateValue::read(source);
    let is_alone = value.text.len() > 200 || ends_line(value.rest.trim_start_matches([',', ';']));
    let is_field = !value.is_quoted
        && (value.text.ends_with(':')
            || value.text.trim_end_matches('=').split_once('=').is_some_and(|(field, _)| {
                field.len() >= 3 && field.chars().all(is_name_char) && is_wordy(field)
            }));
    if !is_alone || is_field || values::is_label(head(value.text, 256)) {
        return None;
    }
    judged(name, value.whole(source), Link::Loose)
}
