//! Masks credentials before anything is parsed or stored.
//!
//! `leakguard` knows vendors' token formats. The detectors here add the secrets that only their
//! surroundings give away. They lean towards leaving text alone, because a mask alters a rule.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use leakguard::{FnDetector, Kind, Match, Redactor};
use memchr::memmem::{self, Finder};

use crate::prose;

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

/// Every format has one of these marks, or a run of this many token characters that is no name
/// such as `max_open_connections`.
const SHORTEST_TOKEN: usize = 15;
const MARKS: [&str; 2] = ["://", "AccountKey="];
/// The one format that spans lines.
pub(crate) const KEY_BLOCK: &str = "PRIVATE KEY";

const TOKEN_PREFIXES: &[&str] =
    &["glpat-", "hf_", "npm_", "pypi-", "whsec_", "xai-", "gsk_", "SG."];

/// How the names of secrets end: `DB_PASSWORD`, `x-api-key`, `clientSecret`.
const PASSWORD_NAMES: &[&str] = &["password", "passwd", "passphrase", "_pass", "_pwd"];
const KEY_NAMES: &[&str] = &["secret", "token", "key", "bearer", "basic"];

/// How the variables that hold them end.
const VARIABLE_ENDINGS: &[&str] = &["password", "passwd", "passphrase", "token", "_pass", "_pwd"];

/// What comes before a name that source code assigns to.
const DECLARERS: &[&str] = &["self.", "this.", "->", ", ", "let ", "mut ", "const ", "var "];

const KEY_KINDS: &[&str] = &["access", "api", "private", "secret"];
/// Settings, types and algorithms, without their numbers.
const NOT_PASSWORDS: &[&str] = &[
    "aes", "argon", "base", "bool", "boolean", "false", "none", "null", "optional", "pbkdf",
    "required", "sha", "string", "text", "true", "varchar",
];

/// Text with secrets masked and line ends made `\n`. Parsers accept nothing else.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Masked(String);

impl Masked {
    /// Masks `text`.
    pub fn new(text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        Self(Self::exactly(&text))
    }

    /// Masks secrets and changes nothing else, for a text that is kept and not parsed.
    pub fn exactly(text: &str) -> String {
        apply(text, &find(text)).into_owned()
    }

    /// The masked text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// A secret's place in a text, and what stands in for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Redaction {
    /// The secret's bytes.
    pub range: Range<usize>,
    /// The replacement, such as `[REDACTED:SECRET]`.
    pub marker: &'static str,
}

/// The secrets in `text`, sorted and disjoint.
pub fn find(text: &str) -> Vec<Redaction> {
    static REDACTOR: LazyLock<Redactor> = LazyLock::new(|| {
        Redactor::empty()
            .with_detector(FnDetector::new(SECRET, find_formats))
            .with_detector(FnDetector::new(SECRET, find_named_values))
    });
    let redaction = |it: Match| Redaction { range: it.start..it.end, marker: marker(&it.kind) };
    REDACTOR.find(text).into_iter().map(redaction).collect()
}

/// Replaces each range by its marker. `redactions` must be sorted, disjoint ranges of `text`.
pub fn apply<'a>(text: &'a str, redactions: &[Redaction]) -> Cow<'a, str> {
    if redactions.is_empty() {
        return Cow::Borrowed(text);
    }
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for redaction in redactions {
        masked.push_str(&text[copied..redaction.range.start]);
        masked.push_str(redaction.marker);
        copied = redaction.range.end;
    }
    masked.push_str(&text[copied..]);
    Cow::Owned(masked)
}

fn marker(kind: &Kind) -> &'static str {
    match kind {
        Kind::AwsAccessKey => "[REDACTED:AWS_ACCESS_KEY]",
        Kind::AzureConnectionString => "[REDACTED:AZURE_CONNECTION_STRING]",
        Kind::DiscordToken => "[REDACTED:DISCORD_TOKEN]",
        Kind::GitHubToken => "[REDACTED:GITHUB_TOKEN]",
        Kind::GoogleApiKey => "[REDACTED:GOOGLE_API_KEY]",
        Kind::Jwt => "[REDACTED:JWT]",
        Kind::OpenAiKey => "[REDACTED:OPENAI_KEY]",
        Kind::PrivateKey => "[REDACTED:PRIVATE_KEY]",
        Kind::SlackToken => "[REDACTED:SLACK_TOKEN]",
        Kind::StripeKey => "[REDACTED:STRIPE_KEY]",
        Kind::TelegramToken => "[REDACTED:TELEGRAM_TOKEN]",
        Kind::UrlCredentials => "[REDACTED:URL_CREDENTIALS]",
        _ => "[REDACTED:SECRET]",
    }
}

/// Each format costs a pass over the text, so they get only the lines that could hold one.
fn find_formats(text: &str, found: &mut Vec<Match>) {
    static FORMATS: LazyLock<Redactor> = LazyLock::new(|| {
        Redactor::only(VENDOR_FORMATS).with_detector(FnDetector::new(SECRET, find_prefixed_tokens))
    });
    let has_block = text.contains(KEY_BLOCK);
    for line in
        if has_block { Vec::from_iter(Some(0..text.len())) } else { suspect_lines(text.as_bytes()) }
    {
        // leakguard 1.0 reads past the end of a text that ends in `://`.
        let padded = format!("{}\n\n", &text[line.clone()]);
        let placed = |it: Match| {
            Match::new(it.kind, line.start + it.start, line.end.min(line.start + it.end))
        };
        found.extend(FORMATS.find(&padded).into_iter().map(placed));
    }
}

fn suspect_lines(text: &[u8]) -> Vec<Range<usize>> {
    let in_token = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let mut places = Vec::from_iter(MARKS.iter().flat_map(|mark| memmem::find_iter(text, mark)));
    let mut at = 0;
    while let Some(window) = text.get(at..at + SHORTEST_TOKEN) {
        if let Some(gap) = window.iter().rposition(|byte| !in_token(byte)) {
            at += gap + 1;
            continue;
        }
        let run = text[at..].split(|byte| !in_token(byte)).next().unwrap_or_default();
        let is_name = !run.iter().any(u8::is_ascii_digit)
            && run
                .split(|byte| matches!(byte, b'_' | b'-'))
                .all(|word| word.len() < SHORTEST_TOKEN);
        places.extend((!is_name).then_some(at));
        at += run.len();
    }
    places.sort_unstable();
    let mut lines: Vec<Range<usize>> = Vec::new();
    for place in places {
        if lines.last().is_none_or(|line| line.end < place) {
            let start = memchr::memrchr(b'\n', &text[..place]).map_or(0, |end| end + 1);
            lines.push(
                start..memchr::memchr(b'\n', &text[place..]).map_or(text.len(), |end| place + end),
            );
        }
    }
    lines
}

fn find_prefixed_tokens(text: &str, found: &mut Vec<Match>) {
    let in_token = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.');
    for word in text.split(|c| !in_token(c)).map(|word| word.trim_end_matches('.')) {
        if word.len() >= 24
            && TOKEN_PREFIXES.iter().any(|prefix| word.starts_with(prefix))
            && looks_random(word)
        {
            found.push(secret_in(text, word));
        }
    }
}

fn find_named_values(text: &str, found: &mut Vec<Match>) {
    static NAMES: LazyLock<Vec<(&str, Finder<'_>)>> = LazyLock::new(|| {
        PASSWORD_NAMES.iter().chain(KEY_NAMES).map(|&name| (name, Finder::new(name))).collect()
    });
    let lower = text.to_ascii_lowercase();
    for (name, finder) in &*NAMES {
        let name = *name;
        for start in finder.find_iter(lower.as_bytes()) {
            let Some(value) = value_after(&text[start + name.len()..]) else { continue };
            let Value { word, link, .. } = value;
            let is_secret = match name {
                _ if PASSWORD_NAMES.contains(&name) => could_be_password(&value),
                // Most keys are those of tables, caches and buckets.
                "key"
                    if !KEY_KINDS.iter().any(|kind| {
                        lower[..start].trim_end_matches(['_', '-', ' ']).ends_with(kind)
                    }) =>
                {
                    word.len() >= 16 && looks_random(word)
                }
                "bearer" => has_letters_and_digits(word) || looks_random(word),
                _ => looks_random(word) || (link != Link::Prose && has_letters_and_digits(word)),
            };
            if is_secret && !is_reference(word) && !is_variable(&text[..start + name.len()], &value)
            {
                found.push(secret_in(text, word));
            }
        }
    }
}

fn secret_in(text: &str, secret: &str) -> Match {
    let range = prose::range_in(text, secret);
    Match::new(SECRET, range.start, range.end)
}

#[derive(Clone, Copy)]
struct Value<'a> {
    word: &'a str,
    link: Link,
    /// For a word without quotes: the text between the name and it, and the text after it.
    bare: Option<(&'a str, &'a str)>,
}

/// What stands between a name and its value.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    /// `=x`, or `: x` when it is quoted or alone on the rest of its line.
    Assignment,
    /// `: x` and more words.
    Colon,
    /// ` is x` or ` x`.
    Prose,
}

fn value_after(rest: &str) -> Option<Value<'_>> {
    // Bounds the scan, so that a line made of nothing but names stays linear.
    const LONGEST_VALUE: usize = 2048;
    let after_name =
        rest[..prose::floor_boundary(rest, LONGEST_VALUE)].trim_start_matches(['"', '\'', '`']);
    let spaced = after_name.trim_start_matches(' ');
    let is_linked = spaced.starts_with(['=', ':']);
    let value = match spaced.strip_prefix(['=', ':']).or_else(|| spaced.strip_prefix("is ")) {
        Some(value) => value.trim_start_matches(' '),
        None if spaced.len() < after_name.len() => spaced,
        None => return None,
    };
    if let Some(quote) = value.chars().next().filter(|c| matches!(c, '"' | '\''))
        && let Some((word, _)) = value[1..].split_once(quote)
        && !word.contains('\n')
    {
        let link = if is_linked { Link::Assignment } else { Link::Prose };
        return Some(Value { word, link, bare: None });
    }
    let value = value.trim_start_matches('`');
    let word = value
        .split(|c: char| !c.is_ascii_graphic() || matches!(c, '"' | '\'' | '`' | ',' | ';'))
        .next()?;
    let ends_line =
        value[word.len()..].chars().next().is_none_or(|next| matches!(next, '\n' | '\r'));
    let link = match is_linked {
        true if after_name.starts_with('=') || ends_line => Link::Assignment,
        true => Link::Colon,
        false => Link::Prose,
    };
    let word = word.trim_end_matches(['.', ')', ':', '}', ']']);
    let bare = Some((&after_name[..after_name.len() - value.len()], &value[word.len()..]));
    Some(Value { word, link, bare })
}

/// Whether a value is a name in source code, where a secret would be in quotes. `before` ends with
/// the secret's name.
fn is_variable(before: &str, &Value { word, bare, .. }: &Value<'_>) -> bool {
    let Some((link, after)) = bare else { return false };
    let in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let owner = before.trim_end_matches(in_name);
    let is_setting = link == "=" && !before[owner.len()..].contains(char::is_lowercase);
    let path = word.trim_start_matches(['&', '*', '!', '@']).replace("->", ".").replace("::", ".");
    let is_name = |part: &str| {
        part.starts_with(|c: char| in_name(c) && !c.is_ascii_digit())
            && part.trim_end_matches('?').chars().all(in_name)
    };
    if is_setting || !path.split('.').all(is_name) || looks_random(word) {
        return false;
    }
    let is_spaced = link.ends_with(' ');
    let ends_expression = after.starts_with([')', '}', ']', '('])
        || (is_spaced && [",\n", ",\r", ";"].iter().any(|end| after.starts_with(end)));
    let is_statement = link == " = " && DECLARERS.iter().any(|it| owner.ends_with(it));
    let lower = path.to_ascii_lowercase();
    let is_named_after_it = !word.contains(|c: char| c.is_ascii_digit())
        && (VARIABLE_ENDINGS.iter().any(|ending| lower.ends_with(ending))
            || (link == " = " && word.contains('_')));
    path.contains('.') || ends_expression || is_statement || is_named_after_it
}

fn could_be_password(&Value { word, link, .. }: &Value<'_>) -> bool {
    let stem = word.trim_end_matches(|c: char| !c.is_ascii_alphabetic());
    let is_prose =
        word.bytes().all(|byte| byte.is_ascii_alphabetic() || b"-_/.*?! ".contains(&byte));
    !NOT_PASSWORDS.iter().any(|known| known.eq_ignore_ascii_case(stem))
        && if link == Link::Assignment {
            word.len() >= 4
        } else {
            word.len() >= 6 && !stem.is_empty() && !is_prose
        }
}

fn has_letters_and_digits(word: &str) -> bool {
    word.len() >= 8
        && word.bytes().filter(u8::is_ascii_digit).count() >= 2
        && word.contains(char::is_alphabetic)
        && !word.contains(' ')
}

/// Names such as `id_ed25519` or `AES-256-GCM` seldom switch between letters, digits and case.
fn looks_random(word: &str) -> bool {
    word.split(|c: char| !c.is_ascii_alphanumeric()).any(|run| {
        let switches = |class: fn(&u8) -> bool| {
            run.as_bytes().windows(2).filter(|pair| class(&pair[0]) != class(&pair[1])).count()
        };
        run.len() >= 8
            && (switches(u8::is_ascii_digit) >= 3
                || (run.len() >= 12 && switches(u8::is_ascii_uppercase) * 2 > run.len()))
    })
}

/// A variable, placeholder, path, type or call names a secret without holding it.
fn is_reference(word: &str) -> bool {
    let is_name = |name: &str| {
        name.len() >= 3
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.:".contains(&byte))
    };
    word.starts_with(['<', '{', '[', '%', '*', '/', '~', '.', '(', '=', ':'])
        || word.strip_prefix('$').is_some_and(|name| name.starts_with(['{', '(']) || is_name(name))
        || word
            .trim_start_matches('&')
            .split_once(['(', '[', '<'])
            .is_some_and(|(callee, _)| is_name(callee))
        || word.contains("://")
        || word.contains("env.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_may_end_in_a_scheme() {
        for text in ["use s3://", "a://, b://\nc://", "a://u:", "a://é"] {
            assert_eq!(Masked::exactly(text), text);
        }
    }

    #[test]
    fn masks_secrets_and_keeps_their_sentence() {
        let body = "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5";
        for (before, secret) in [
            ("use ", format!("ghp_{body}")),
            ("use ", format!("sk-ant-api03-{body}")),
            ("use ", format!("glpat-{body}")),
            ("use ", format!("AKIA{}", "Q7ZP4M2XK9WD3HTB")),
            ("DB_PASSWORD=", "Ab(3xk29z".into()),
            ("password=", "$ecr3t!99".into()),
            ("token: ", "abcdef123456".into()),
            ("DB_PASSWORD=", "swordfish".into()),
            ("DB_PASSWORD=", "my.db_password".into()),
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
            "never set require_password=false, and hash the password sha256 first",
            "encrypt every secret AES-256-GCM with key id_ed25519_deploy2024",
            "name the S3 key reports/2024/q1/summary.csv; the token is ERC20-compatible",
            "use hf_hub_download_timeout_v2 and password: Optional<String>",
            "the key is ~/.ssh/id_ed25519_deploy",
            "read npm_config_registry_override first",
            "return &Auth{User: name, Password: password}, nil",
            "Config{Password: token}\ns.password = password\nself.password = value",
            "connect(user=name, password=given)\n  password: hashed,\n  password: form.secret",
            "user, password = pair\nlet secret = Zeroizing::new([0u8; 5]);",
            "let token = base64url; api_key = settings.oauth20.key",
            "mail ops@example.com from 10.0.0.1 about 3f56b01f923bc7c8f8bc315a9b14e3288a5d4bce",
        ] {
            assert_eq!(Masked::new(text).as_str(), text);
        }
    }
}
