//! Values in an XML element, or in a field beside the one that holds their name.

use super::assignments::{self, judged, literal};
use super::context::{
    self, QUOTES, after, ends_line, has_ending, head, is_among, is_name_char, leading, skip_blanks,
    strip_start,
};
use super::json::{CLOSE, OPEN};
use super::names::Name;
use super::values::{CandidateValue, Link};

/// The secret in the element or field that belongs to `name`.
pub(super) fn secret_of<'a>(name: &Name<'a>) -> Option<&'a str> {
    in_element(name).or_else(|| in_value_field(name)).or_else(|| in_earlier_field(name))
}

/// `<password>x</password>`, `<entry key="password">x</entry>`
fn in_element<'a>(name: &Name<'a>) -> Option<&'a str> {
    let tag = name.before.trim_end_matches(':');
    let is_tag = context::tail(tag, 16).trim_end_matches(is_name_char).ends_with('<');
    let content = if is_tag {
        let attributes = leading(head(name.rest, 200), |c| !matches!(c, '>' | '<' | '\n'));
        after(name.rest, attributes).strip_prefix('>')?
    } else {
        name.rest.strip_prefix(QUOTES)?.strip_prefix('>')?
    };
    let content = if ends_line(content) && !content.starts_with('#') {
        context::next_line(content)?
    } else {
        content
    };
    let line = context::rest_of_line(content);
    let value = match line.strip_prefix("<![CDATA[") {
        Some(data) => data.split_once("]]>")?.0,
        None => match line.split_once("</") {
            Some((value, _)) => value,
            None if context::next_line(content)?.starts_with("</") => line,
            None => return None,
        },
    };
    judged(name, value.trim(), if is_tag { Link::Setting } else { Link::Loose })
}

/// The name is in one field and the secret in a later one: `name: DB_PASSWORD`, then `value: x`.
fn in_value_field<'a>(name: &Name<'a>) -> Option<&'a str> {
    let path =
        context::trailing(context::tail(name.before, 64), |c| is_name_char(c) || "/-".contains(c));
    let label = context::last_word(&name.before[..name.before.len() - path.len()]);
    let is_labelled = ["name", "key", "variable", "set", "secret", "id", "type"]
        .iter()
        .any(|it| has_ending(label, it))
        && !name.rest.starts_with([':', '=']);
    // Without a label, the field must come first: `"password": {"value": "x"}`.
    let next = head(name.rest, 24).trim_start_matches(|c: char| !c.is_ascii_alphabetic());
    let is_nested =
        strip_start(next, "value").is_some_and(|rest| rest.starts_with([':', '=', CLOSE]));
    if !is_labelled && !is_nested {
        return None;
    }
    let near = head(name.rest, 200);
    let near = &near[..near.find('}').unwrap_or(near.len())];
    let mut fields = near.split(|c| !is_name_char(c)).filter(|word| !word.is_empty());
    let field = fields.find(|word| {
        let lead = &near[..context::offset(near, word)];
        let is_field = has_ending(word, "value")
            || is_among(word, &["default", "body", "name", "key", "valueFrom"]);
        !lead.ends_with("</") && (is_field || (*word == "string" && lead.ends_with(['<', '-'])))
    })?;
    if is_among(field, &["name", "key", "valueFrom"]) {
        return None;
    }
    let rest = after(name.rest, field);
    let before = &name.rest[..context::offset(name.rest, field)];
    if let Some(content) = rest.strip_prefix('>') {
        return judged(name, context::rest_of_line(content).split_once("</")?.0, Link::Setting);
    }
    if before.ends_with('-') && rest.starts_with(' ') {
        let source = skip_blanks(rest);
        return judged(name, CandidateValue::read(source).whole(source), Link::Setting);
    }
    assignments::secret_of(&Name { before, rest, ..*name })
}

/// `{"value": "x", "name": "DB_PASSWORD"}`
fn in_earlier_field<'a>(name: &Name<'a>) -> Option<&'a str> {
    if !name.before.ends_with(OPEN) || !is_among(context::last_word(name.before), &["name", "key"])
    {
        return None;
    }
    let object = context::tail(name.before, 300).rsplit_once('{')?.1;
    let (_, source) = object.split_once(&format!("{OPEN}value{CLOSE}:"))?;
    literal(name, skip_blanks(source), Link::Setting)
}
