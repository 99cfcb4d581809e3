//! Checks an answer's references and quotations against the history.

use serde::Serialize;

use crate::History;

/// A reference in an answer.
#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Citation {
    /// The reference as the answer spells it.
    #[serde(rename = "ref")]
    pub reference: String,
    /// True if the history has a passage with this reference.
    pub verified: bool,
}

/// Words that an answer puts in double quotes.
#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Quotation {
    /// The quoted words, without the quotes.
    pub text: String,
    /// The cited passage that contains the words.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// True if some cited passage contains the words.
    pub verified: bool,
}

pub(super) fn check(
    answer: &str,
    history: &dyn History,
) -> Result<(Vec<Citation>, Vec<Quotation>), String> {
    let (prose, quoted) = split(answer);
    let mut citations = Vec::<Citation>::new();
    let mut sources = Vec::new();
    for (reference, is_meant) in bracketed(&prose) {
        if citations.iter().any(|citation| citation.reference == reference) {
            continue;
        }
        let text = history.text_of(reference)?;
        if is_meant || text.is_some() {
            citations.push(Citation { reference: reference.into(), verified: text.is_some() });
        }
        if let Some(text) = text {
            sources.push((reference, single_spaced(&text)));
        }
    }
    let quotations = quoted.into_iter().map(|text| {
        let source = sources.iter().find(|(_, source)| contains_quotation(source, text));
        let reference = source.map(|&(reference, _)| reference.into());
        Quotation { text: text.into(), verified: reference.is_some(), reference }
    });
    Ok((citations, quotations.collect()))
}

/// Splits an answer into its own prose and its quotations. Code is neither.
fn split(answer: &str) -> (String, Vec<&str>) {
    const PAIRS: [(&str, &str); 6] =
        [("```", "```"), ("`", "`"), ("\"", "\""), ("“", "”"), ("«", "»"), ("「", "」")];
    let mut prose = String::new();
    let mut quoted = Vec::new();
    let mut rest = answer;
    while let Some(character) = rest.chars().next() {
        let is_inches = character == '"' && prose.ends_with(|c: char| c.is_ascii_digit());
        let pairs: &[_] = if is_inches { &[] } else { &PAIRS };
        let span = pairs.iter().find_map(|(open, close)| {
            let inside = rest.strip_prefix(open)?;
            let (end, _) =
                inside.match_indices(close).find(|&(at, _)| !inside[..at].ends_with('\\'))?;
            Some((&inside[..end], &inside[end + close.len()..]))
        });
        if let Some((inside, after)) = span {
            if character != '`' && inside.contains(char::is_alphanumeric) {
                quoted.push(inside);
            }
            prose.push(' ');
            rest = after;
        } else {
            prose.push(character);
            rest = &rest[character.len_utf8()..];
        }
    }
    (prose, quoted)
}

/// Possible references in brackets, and whether each is surely meant as one. Models often drop the
/// `ref:`.
fn bracketed(prose: &str) -> impl Iterator<Item = (&str, bool)> {
    let lists = prose.split('[').skip(1).filter_map(|rest| Some(rest.split_once(']')?.0));
    lists.flat_map(|list| list.split([',', ';'])).filter_map(|entry| {
        let entry = entry.trim();
        let marked = entry.strip_prefix("ref:").or(entry.strip_prefix("ref ")).map(str::trim);
        let has_letter = entry.contains(|c: char| c.is_ascii_alphabetic());
        match marked {
            Some(reference) => Some((reference, true)),
            None if has_letter && entry.chars().all(|c| c.is_ascii_alphanumeric()) => {
                Some((entry, entry.contains(|c: char| c.is_ascii_digit())))
            }
            None => None,
        }
    })
}

/// Whether `source` contains a quotation, allowing for rewrapping, an ellipsis, and a full stop or
/// comma inside the quotes.
fn contains_quotation(source: &str, quotation: &str) -> bool {
    let has_in_order = |quotation: &str| {
        let quotation = single_spaced(quotation).replace("...", "…");
        let mut parts = quotation.trim_end_matches(['.', ',']).split('…');
        parts.try_fold(source, |rest, part| Some(rest.split_once(part.trim())?.1)).is_some()
    };
    has_in_order(quotation) || has_in_order(&quotation.replace("\\\"", "\""))
}

fn single_spaced(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_and_brackets_in_quotes_are_not_evidence() {
        let (prose, quoted) = split(r#"A 5" `a["b1"]` said “[E42] no” [ref:x, L7] [3] [sic]."#);
        assert_eq!(quoted, ["[E42] no"]);
        assert_eq!(Vec::from_iter(bracketed(&prose)), [("x", true), ("L7", true), ("sic", false)]);
    }

    #[test]
    fn a_quotation_may_be_shortened_but_not_changed() {
        let source = r#"the "old" port is 6543 since May"#;
        assert!(
            contains_quotation(source, "port is\n6543.")
                && contains_quotation(source, r#"the \"old\" ... since May"#)
        );
        assert!(
            !contains_quotation(source, "port is 6544")
                && !contains_quotation(source, "May … port")
        );
    }
}
