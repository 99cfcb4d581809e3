//! Finds a file's scope in its frontmatter.
//!
//! This is no YAML parser, because the commonest spellings are not YAML: `globs: **/*.rs` is an
//! alias and `paths: {a,b}/**` is a broken map.

use super::Applies;
use crate::Globs;
use crate::prose;

const SCOPE_KEYS: &[&str] = &["paths", "path", "globs", "glob", "applyto", "appliesto"];

/// The scope, and the text after the frontmatter.
pub(super) fn split(text: &str) -> (Applies, &str) {
    let Some((fields, body)) = fields(text) else {
        return (Applies::Always, text);
    };
    let mut patterns = String::new();
    let mut always = None;
    let mut in_scope_key = false;
    for line in fields {
        let value = match key_and_value(line) {
            Some((key, value)) => {
                in_scope_key = SCOPE_KEYS.contains(&key.as_str());
                if key == "alwaysapply" {
                    let value = uncommented(value).trim_matches(['"', '\'']).to_lowercase();
                    always = Some(matches!(value.as_str(), "true" | "yes"));
                }
                value
            }
            None => line.strip_prefix('-').unwrap_or(line),
        };
        if in_scope_key {
            patterns += unbracketed(uncommented(value));
            patterns.push('\n');
        }
    }
    let globs = Globs::parse(&patterns);
    let applies = match always {
        Some(false) if globs.is_empty() => Applies::OnRequest,
        _ if globs.is_empty() => Applies::Always,
        // Not `Always`: a host that ignores `alwaysApply` loads this file only for its globs.
        Some(true) => Applies::To(Globs::parse("**/*")),
        _ => Applies::To(globs),
    };
    (applies, body)
}

/// True if the frontmatter has the key `paths` in just that spelling.
pub(super) fn has_paths_key(text: &str) -> bool {
    let is_paths = |line: &&str| {
        line.split_once(':').is_some_and(|(key, _)| key.trim_matches([' ', '"', '\'']) == "paths")
    };
    fields(text).is_some_and(|(fields, _)| fields.iter().any(is_paths))
}

/// The trimmed lines between the fences, if the file starts with frontmatter.
fn fields(text: &str) -> Option<(Vec<&str>, &str)> {
    let is_fence = |line: &str| line.len() >= 3 && line.bytes().all(|byte| byte == b'-');
    let mut lines = text.trim_start().split_inclusive('\n');
    lines.next().filter(|first| is_fence(first.trim()))?;
    let mut fields = Vec::new();
    for line in lines {
        let field = line.trim();
        if is_fence(field) || field == "..." {
            // Two horizontal rules around prose ("Never: ...") are not frontmatter.
            let is_known = |key: &str| {
                SCOPE_KEYS.contains(&key)
                    || matches!(key, "alwaysapply" | "description" | "name" | "title")
            };
            let keyed = fields
                .iter()
                .any(|line: &&str| key_and_value(line).is_some_and(|(key, _)| is_known(&key)));
            if !keyed {
                return None;
            }
            return Some((fields, &text[prose::range_in(text, line).end..]));
        }
        fields.push(field);
    }
    None
}

/// The key in lower case without `_` and `-`, so that `applyTo` and `apply_to` are one.
fn key_and_value(line: &str) -> Option<(String, &str)> {
    let (key, value) = line.split_once(':')?;
    let key = key.trim_end().trim_matches(['"', '\'']);
    let is_key = key.starts_with(char::is_alphabetic)
        && key.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'));
    if !is_key {
        return None;
    }
    Some((key.replace(['_', '-'], "").to_lowercase(), value))
}

fn uncommented(value: &str) -> &str {
    let value = value.trim();
    if value.starts_with('#') { "" } else { value.split(" #").next().unwrap_or(value).trim_end() }
}

/// Drops YAML's own punctuation from a line, but not a pattern's (`[ab]/*.rs`, `*.[ch]`).
fn unbracketed(value: &str) -> &str {
    if matches!(value, "|" | "|-" | ">" | ">-" | "~" | "null") {
        return "";
    }
    let surplus = value.matches('[').count().cmp(&value.matches(']').count());
    match (surplus, value.strip_prefix('['), value.strip_suffix(']')) {
        (std::cmp::Ordering::Equal, Some(inner), Some(_)) => &inner[..inner.len() - 1],
        (std::cmp::Ordering::Greater, Some(rest), _)
        | (std::cmp::Ordering::Less, _, Some(rest)) => rest,
        _ => value,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn applies(fields: &str) -> Applies {
        let text = format!("---\n{fields}\n---\nbody");
        let (applies, body) = split(&text);
        assert_eq!(body, "body");
        applies
    }

    #[test]
    fn every_spelling_gives_the_same_patterns() {
        for fields in [
            "paths: **/*.rs, {a,b}/**",
            "paths: \"**/*.rs,{a,b}/**\"",
            "paths:\n  - \"**/*.rs\" # Rust\n\n  # more\n  - {a,b}/**\ndescription: x",
            "globs: [\"**/*.rs\", '{a,b}/**']\nalwaysApply: false",
            "globs: [\n  \"**/*.rs\",\n  \"{a,b}/**\",\n]",
            "description: >\n  long, with commas\n  applyTo: '**/*.rs, {a,b}/**'",
            "Apply_To : |\n  **/*.rs\n  {a,b}/**",
            "PATHS:\n-**/*.rs\n\t- {a,b}/**",
        ] {
            assert_eq!(applies(fields), Applies::To(Globs::parse("**/*.rs,{a,b}/**")), "{fields}");
        }
        assert_eq!(applies("paths: *.[ch]"), Applies::To(Globs::parse("*.[ch]")));
    }

    #[test]
    fn always_apply_decides_when_there_are_no_globs() {
        assert_eq!(applies("globs:\nalwaysApply: True"), Applies::Always);
        assert_eq!(applies("globs: *.rs\nalwaysApply: true"), Applies::To(Globs::parse("**/*")));
        assert_eq!(applies("globs: []\nalwaysApply: false"), Applies::OnRequest);
        assert_eq!(applies("paths:"), Applies::Always);
    }

    #[test]
    fn prose_between_horizontal_rules_is_kept() {
        let text = "---\nNever: push to main\n---\nbody";
        assert_eq!(split(text), (Applies::Always, text));
    }
}
