//! Masks credentials before anything is parsed or stored.
//!
//! `leakguard` knows vendors' token formats. The detectors here add the secrets that only their
//! surroundings give away. They lean towards leaving text alone, because a mask alters a rule.

use leakguard::{FnDetector, Kind, Match, Redactor};

const SECRET: Kind = Kind::Custom("SECRET");

const VENDOR_FORMATS: &[Kind] = &[
    Kind::AwsAccessKey,
    Kind::AzureConnectionString,
    Kind::DiscordToken,
    Kind::GitHubToken,
    Kind::GoogleApiKey,
    Kind::Jwt,
    Kind::OpenAiKey,
    Kind::PrivateKey,
    Kind::SlackToken,
    Kind::StripeKey,
    Kind::TelegramToken,
    Kind::UrlCredentials,
];

const TOKEN_PREFIXES: &[&str] =
    &["glpat-", "hf_", "npm_", "pypi-", "whsec_", "xai-", "gsk_", "SG."];

/// How the names of secrets end: `DB_PASSWORD`, `x-api-key`, `clientSecret`.
const PASSWORD_NAMES: &[&str] = &["password", "passwd", "passphrase", "_pass", "_pwd"];
const KEY_NAMES: &[&str] = &["secret", "token", "key", "bearer", "basic"];

/// Text with secrets masked and line ends made `\n`. Parsers accept nothing else.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Masked(String);

impl Masked {
    /// Masks `text`.
    pub fn new(text: &str) -> Self {
        let redactor = Redactor::only(VENDOR_FORMATS)
            .with_detector(FnDetector::new(SECRET, find_prefixed_tokens))
            .with_detector(FnDetector::new(SECRET, find_named_values));
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        Self(redactor.clean(&text))
    }

    /// The masked text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

fn find_prefixed_tokens(text: &str, found: &mut Vec<Match>) {
    let in_token = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.');
    for word in text.split(|c| !in_token(c)).map(|word| word.trim_end_matches('.')) {
        if word.len() >= 24
            && TOKEN_PREFIXES.iter().any(|prefix| word.starts_with(prefix))
            && word.bytes().any(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
        {
            let start = crate::prose::offset_in(text, word);
            found.push(Match::new(SECRET, start, start + word.len()));
        }
    }
}

fn find_named_values(text: &str, found: &mut Vec<Match>) {
    let lower = text.to_ascii_lowercase();
    for name in PASSWORD_NAMES.iter().chain(KEY_NAMES) {
        for (start, _) in lower.match_indices(name) {
            let Some((value, assigned)) = value_after(&text[start + name.len()..]) else {
                continue;
            };
            let is_secret = if PASSWORD_NAMES.contains(name) {
                could_be_password(value, assigned)
            } else {
                looks_random(value, if *name == "key" { 16 } else { 8 })
            };
            if is_secret && !is_reference(value) {
                let start = crate::prose::offset_in(text, value);
                found.push(Match::new(SECRET, start, start + value.len()));
            }
        }
    }
}

/// The value in `=x`, `": "x"`, ` is x` or ` x`, and whether it was plainly assigned.
fn value_after(rest: &str) -> Option<(&str, bool)> {
    // Bounds the scan, so that a line made of nothing but names stays linear.
    const LONGEST_VALUE: usize = 2048;
    let rest = &rest[..crate::prose::floor_boundary(rest, LONGEST_VALUE)];
    let after_name = rest.trim_start_matches(['"', '\'', '`']);
    let spaced = after_name.trim_start_matches(' ');
    let value = match spaced.strip_prefix(['=', ':']).or_else(|| spaced.strip_prefix("is ")) {
        Some(value) => value.trim_start_matches(' '),
        None if spaced.len() < after_name.len() => spaced,
        None => return None,
    };
    if let Some(quote) = value.chars().next().filter(|c| matches!(c, '"' | '\''))
        && let Some((quoted, _)) = value[1..].split_once(quote)
        && !quoted.contains('\n')
    {
        return Some((quoted, spaced.starts_with(['=', ':'])));
    }
    let ends = |c: char| !c.is_ascii_graphic() || matches!(c, '"' | '\'' | '`' | ',' | ';');
    let word = value.trim_start_matches('`').split(ends).next()?;
    Some((word.trim_end_matches(['.', ')', ':']), after_name.starts_with('=')))
}

fn could_be_password(value: &str, assigned: bool) -> bool {
    let has_letter = value.bytes().any(|byte| byte.is_ascii_alphabetic());
    let is_prose =
        value.bytes().all(|byte| byte.is_ascii_alphabetic() || b"-_/.*?! ".contains(&byte));
    if assigned { value.len() >= 4 } else { value.len() >= 6 && has_letter && !is_prose }
}

fn looks_random(value: &str, shortest: usize) -> bool {
    let count = |test: fn(&u8) -> bool| value.bytes().filter(test).count();
    let (digits, upper) = (count(u8::is_ascii_digit), count(u8::is_ascii_uppercase));
    let mixed = digits >= 2
        || (value.len() >= 20 && upper * 4 >= value.len() && upper * 4 <= value.len() * 3);
    value.len() >= shortest && mixed && count(u8::is_ascii_alphabetic) > 0 && !value.contains(' ')
}

/// A variable, placeholder, path or expression names a secret without holding it.
fn is_reference(value: &str) -> bool {
    value.starts_with(['$', '<', '{', '[', '%', '*', '/', '~', '.', '(', '=', ':'])
        || value.contains(['(', '['])
        || value.contains("://")
        || value.contains("env.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_secrets_and_keeps_their_sentence() {
        let body = "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5";
        for (before, secret) in [
            ("use ", format!("ghp_{body}")),
            ("use ", format!("sk-ant-api03-{body}")),
            ("use ", format!("glpat-{body}")),
            ("use ", format!("AKIA{}", "Q7ZP4M2XK9WD3HTB")),
            ("DB_PASSWORD=", "swordfish".into()),
            ("the password is ", "hunter2!".into()),
            ("mysql --password ", "s3cr3t&co".into()),
            ("Authorization: Bearer ", body.into()),
            ("aws_secret_access_key = ", format!("{body}/+xY")),
            ("x-api-key: ", body.to_lowercase()),
        ] {
            let masked = Masked::new(&format!("{before}{secret} for staging"));
            let masked = masked.as_str();
            assert!(masked.starts_with(&format!("{before}[REDACTED:")), "{masked}");
            assert!(masked.ends_with("] for staging"), "{masked}");
        }
    }

    #[test]
    fn masks_quoted_values_and_urls() {
        assert_eq!(
            Masked::new(r#"{"password": "open sesame"} postgres://app:pw1@db/main"#).as_str(),
            r#"{"password": "[REDACTED:SECRET]"} postgres://[REDACTED:URL_CREDENTIALS]@db/main"#
        );
    }

    #[test]
    fn leaves_talk_about_secrets_alone() {
        for text in [
            "never log the password or the token",
            "the password is required; password: string",
            "set API_KEY=$API_KEY and PASSWORD=<yours>",
            "token = os.environ['TOKEN_2024']",
            "the primary key is user_id_v2, the cache key: getUserProfileById",
            "the key is ~/.ssh/id_ed25519_deploy",
            "read npm_config_registry_override first",
            "mail ops@example.com from 10.0.0.1 about 3f56b01f923bc7c8f8bc315a9b14e3288a5d4bce",
        ] {
            assert_eq!(Masked::new(text).as_str(), text);
        }
    }
}
