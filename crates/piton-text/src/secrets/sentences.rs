//! Secrets that a person tells in a sentence: "the password for staging is x".

use super::context::{self, BLANKS, after, ends_line, head, is_among, skip_blanks};
use super::names::{Name, SecretKind};
use super::shapes::{self, is_password_like, is_random};
use super::values::{self, CandidateValue, Link, is_secret};
use super::{Redaction, assignments, public};

/// How many words may stand between a name and its value.
const MAX_WORDS: usize = 10;

/// Words that a value follows.
const LINKING_WORDS: &[&str] = &[
    "is", "was", "be", "are", "now", "still", "just", "use", "it's", "its", "=", ":", "-", "–",
    "—", "->", "=>", "→", "|", "ist", "lautet", "est", "es", "é", "è", "är", "это",
];

/// Words after a name by which the sentence goes on about the same thing. After others, as in
/// "the password reset endpoint is …", it is about something else.
const CONTINUING_WORDS: &[&str] = &[
    "again", "as", "generated", "he", "she", "they", "at", "changed", "de", "del", "do", "du",
    "for", "from", "für", "has", "here", "i", "in", "of", "on", "para", "pour", "set", "should",
    "that", "to", "value", "we", "which", "will", "you", "для", "от",
];

/// Verbs after which "to" introduces the value: "change the password to x".
const CHANGING_VERBS: &[&str] =
    &["change", "changed", "reset", "rotate", "rotated", "set", "update", "updated"];

/// What links a name to its value with no space before it. The first ends "the password's".
const PARTICLES: &[&str] = &["s ", "是", "为", "は", "는", "은"];

/// The secret that the sentence around `name` gives.
pub(super) fn secret_of<'a>(name: &Name<'a>) -> Option<&'a str> {
    if name.word.eq_ignore_ascii_case("identified") {
        return None;
    }
    word_after(name).or_else(|| word_before(name))
}

fn word_after<'a>(name: &Name<'a>) -> Option<&'a str> {
    let mut rest = name
        .rest
        .strip_prefix(['`', '\''])
        .or_else(|| name.rest.strip_prefix("**"))
        .unwrap_or(name.rest);
    let mut is_linked = false;
    let heads_line = context::starts_line(name.before) || name.word.starts_with(char::is_uppercase);
    if ends_line(rest) && heads_line && name.is_sure && name.kind != SecretKind::Key {
        // A label above its value, as copied from a web page.
        return assignments::on_next_line(name, rest)
            .filter(|value| !shapes::is_wordy(value) || value.contains('!'));
    }
    if let Some(value) = PARTICLES.iter().find_map(|particle| rest.strip_prefix(particle)) {
        (rest, is_linked) = (value.trim_start_matches([':', '：']), true);
    } else if !rest.starts_with(BLANKS) {
        return None;
    }
    for position in 0..MAX_WORDS {
        let source = skip_blanks(rest);
        if ends_line(source) && !source.starts_with('#') {
            return if is_linked { assignments::on_next_line(name, source) } else { None };
        }
        let mut word = CandidateValue::read(source);
        if word.text.is_empty() && !word.is_quoted {
            // A dash or an arrow, which a word does not include.
            let (text, rest) = source.split_at(source.chars().next()?.len_utf8());
            word = CandidateValue { text, rest, is_quoted: false };
        }
        if word.text.contains("[REDACTED") || word.text.contains("[FORGOTTEN") {
            return None;
        }
        let value = word.trimmed(source);
        if (is_linked || position == 0) && is_told_secret(name, value, source, is_linked) {
            return Some(value.whole(source));
        }
        let is_link = is_among(word.text.trim_end_matches(':'), LINKING_WORDS)
            || word.text == ":"
            || word.text == "(";
        let goes_on = is_link
            || is_among(value.text, CONTINUING_WORDS)
            || word.text.starts_with('(')
            || shapes::is_number(value.text);
        if (position == 0 && !goes_on) || word.text.ends_with(['.', ';', '?', '!']) {
            return None;
        }
        // Once the sentence has said what the secret is, as in "is stored in", no value follows.
        if is_linked
            && !goes_on
            && !word.text.ends_with(':')
            && !is_among(value.text, CHANGING_VERBS)
        {
            return None;
        }
        is_linked = is_link
            || word.text.ends_with(':')
            || (word.text == "to" && is_change(name, word.text));
        rest = word.rest;
    }
    None
}

fn is_change(name: &Name<'_>, to: &str) -> bool {
    let between = &name.rest[..context::offset(name.rest, to)];
    let mut words = context::line_so_far(name.before).split(' ').chain(between.split(' '));
    words.any(|word| is_among(word, CHANGING_VERBS))
}

fn is_told_secret(
    name: &Name<'_>,
    value: CandidateValue<'_>,
    source: &str,
    is_linked: bool,
) -> bool {
    let text = value.text.trim_matches('*');
    if !is_linked
        && (name.kind == SecretKind::Key
            && !is_among(name.word, &["basic"])
            && shapes::is_hex(text)
            || name.kind == SecretKind::Pin && !name.is_uppercase()
            || !name.is_sure && !is_random(text) && !values::is_strong_password(text))
    {
        return false;
    }
    if is_linked && name.is_sure && matches!(name.kind, SecretKind::Password | SecretKind::Phrase) {
        let is_literal = value.is_quoted && !source.starts_with('`');
        let is_long_number = text.len() >= 6 && shapes::is_number(text);
        let is_many_words = text.split('-').count() >= 4
            || (text.len() >= 18 && text.chars().all(|c| c.is_ascii_lowercase()));
        if is_literal || is_long_number || is_many_words {
            return is_secret(name, text, Link::Setting);
        }
    }
    is_secret(name, text, Link::Loose) && !values::is_label(head(text, 256))
}

/// "use x as the password", "x is my API key"
fn word_before<'a>(name: &Name<'a>) -> Option<&'a str> {
    if !name.is_sure || !name.before.ends_with(' ') {
        return None;
    }
    let line = context::line_so_far(name.before);
    let mut words = line.split(' ').rev().skip(1);
    words.by_ref().take(3).find(|word| matches!(*word, "the" | "my" | "our"))?;
    if !matches!(words.next()?, "as" | "is") {
        return None;
    }
    let word = words.next()?.trim_matches(context::QUOTES);
    let is_told = name.kind != SecretKind::Key
        && is_secret(name, word, Link::Loose)
        && !values::is_label(word);
    if is_told { Some(word) } else { None }
}

/// The words of a passphrase or a mnemonic, written without quotes.
pub(super) fn phrase_after<'a>(name: &Name<'a>) -> Option<&'a str> {
    if name.kind != SecretKind::Phrase {
        return None;
    }
    let rest = skip_blanks(name.rest);
    let source =
        skip_blanks(["is:", "is ", ":", "="].iter().find_map(|link| rest.strip_prefix(link))?);
    let source = if ends_line(source) { context::next_line(source)? } else { source };
    let line = context::rest_of_line(source).trim_end_matches([' ', '.']);
    let phrase = context::leading(line, |c| c.is_ascii_lowercase() || c == ' ').trim_end();
    // Where the sentence goes on, only a mnemonic's length tells the words from a remark.
    let min_words = if phrase == line { 4 } else { 12 };
    let first = phrase.split(' ').next()?;
    if phrase.split(' ').count() >= min_words
        && !public::is_public(phrase)
        && !public::is_public(first)
    {
        Some(phrase)
    } else {
        None
    }
}

/// Adds the password of a pair: "log in with ann / x", "credentials: ann:x".
pub(super) fn find_login(text: &str, at: usize, found: &mut Vec<Redaction>) {
    let opening = context::leading(head(&text[at..], 24), |c| c.is_ascii_alphabetic() || c == '/');
    let rest = after(text, opening);
    let is_opening = is_among(
        opening,
        &[
            "login", "log", "sign", "creds", "credentials", "user/pass", "user/password",
            "username/password",
        ],
    );
    if !is_opening || !rest.starts_with([' ', ':']) {
        return;
    }
    let words = Vec::from_iter(head(context::rest_of_line(rest), 160).split_whitespace().take(8));
    for (position, &word) in words.iter().enumerate().skip(1) {
        let is_introduced = |user: usize| {
            user > 0
                && (words[user - 1].ends_with(':')
                    || is_among(words[user - 1], &["with", "as", "are", "is", "using"]))
        };
        let password = match word.split_once([':', '/']) {
            _ if matches!(words[position - 1], "/" | "and")
                && position >= 2
                && is_introduced(position - 2) =>
            {
                word
            }
            Some((user, password))
                if is_introduced(position)
                    && !user.is_empty()
                    && !password.contains('/')
                    && shapes::is_wordy(user) =>
            {
                password
            }
            _ => continue,
        };
        let password =
            password.trim_end_matches(['.', ',', ';', ')']).trim_matches(context::QUOTES);
        if is_password_like(password) && !values::is_label(password) && !public::is_public(password)
        {
            found.push(Redaction::of(text, password));
            return;
        }
    }
}
