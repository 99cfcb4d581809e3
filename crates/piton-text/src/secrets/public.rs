//! What stands in a secret's place without being one: placeholders, paths, addresses and code.

use super::context::{QUOTES, after, is_among, is_name_char, leading};
use super::json::{CLOSE, OPEN};
use super::shapes::{self, has_digit, has_lowercase, is_hex, is_wordy, leading_identifier, words};

/// Settings, types and states.
const KEYWORDS: &[&str] = &[
    "always", "any", "array", "async", "auto", "await", "bool", "boolean", "buffer", "bytes",
    "changeme", "char", "default", "denied", "disabled", "empty", "enabled", "encrypted", "error",
    "expired", "failed", "false", "function", "hashed", "hidden", "include", "incorrect",
    "inherit", "int", "integer", "invalid", "lambda", "masked", "missing", "never", "nil", "none",
    "null", "number", "object", "omit", "optional", "pass", "passwd", "password", "plain",
    "present", "prompt", "provided", "pwd", "read", "required", "same-origin", "secretstr",
    "secretstring", "securestring", "sensitive", "set", "str", "string", "text", "token", "true",
    "undefined", "unknown", "unset", "value", "varchar", "write", "yes",
];

/// Algorithms and standards, which are known by a number: `sha256`, `AES-256-GCM`, `argon2id`.
const STANDARDS: &[&str] = &[
    "aes", "argon", "base", "chacha", "ecdsa", "ed", "erc", "es", "hmac", "hs", "http", "int",
    "ipv", "iso", "md", "oauth", "pbkdf", "pkcs", "rfc", "rs", "rsa", "scram", "secp", "sha",
    "tls", "uint", "utf", "uuidv", "v", "varchar", "wpa",
];

/// Words by which a value says that it is not the real one.
const PLACEHOLDER_WORDS: &[&str] = &[
    "dummy", "example", "fake", "here", "insert", "mock", "omitted", "placeholder", "redacted",
    "replace", "sample", "todo", "your",
];

/// The small words that make a phrase a sentence, such as a label or an error message.
const SENTENCE_WORDS: &[&str] = &[
    "a", "an", "are", "be", "cannot", "enter", "for", "from", "in", "invalid", "is", "must", "no",
    "not", "of", "or", "password", "required", "should", "the", "to", "token", "with",
];

/// True if `value` is no secret whatever its name and syntax.
pub(super) fn is_public(value: &str) -> bool {
    is_among(value.trim_matches(QUOTES).trim_end_matches(':'), KEYWORDS)
        || value.strip_prefix("0x").is_some_and(|number| number.len() <= 4)
        || is_placeholder(value)
        || is_variable(value)
        || is_location(value)
        || is_standard(value)
        || is_sentence(value)
}

/// `<password>`, `your-key-here`, `********`, `sk-...`
pub(super) fn is_placeholder(value: &str) -> bool {
    let is_plain = |text: &str| {
        is_wordy(text) && text.chars().all(|c| is_name_char(c) || " -.:/|,'".contains(c))
    };
    let is_bracketed = [('<', '>'), ('[', ']'), ('{', '}'), ('(', ')'), ('%', '%'), ('@', '@')]
        .iter()
        .any(|&(open, close)| {
            let Some(inner) = value.strip_prefix(open) else { return false };
            // A bare word ends at the first space of `<your password>`.
            is_plain(inner.strip_suffix(close).unwrap_or(inner))
                && (inner.ends_with(close) || !has_digit(inner))
        });
    let is_blanked = ["xxxx", "XXXX", "***", "••"].iter().any(|blank| value.contains(blank))
        || value.ends_with("...")
        || value.ends_with("xxx")
        || (value.ends_with('…') && value.len() < 12);
    let starts_as_example = ["your", "YOUR"].iter().any(|start| value.starts_with(start));
    let says_so = starts_as_example || words(value).any(|word| is_among(word, PLACEHOLDER_WORDS));
    is_bracketed
        || (is_blanked && value.split(['x', 'X']).all(|part| part.len() < 20))
        || (says_so && is_plain(value))
        || !value.contains(char::is_alphanumeric)
}

/// `$TOKEN`, `${{ secrets.X }}`, `$(cat file)`, `%s`, `DB_PASSWORD`
pub(super) fn is_variable(value: &str) -> bool {
    let value = value.trim_matches(QUOTES).trim_start_matches('\\');
    let is_interpolated = ["${", "$(", "{{", "#{", "%(", "<%=", "%env("].iter().any(|opening| {
        let Some((before, rest)) = value.split_once(opening) else { return false };
        let inner = rest.trim_start_matches(['{', '(', ' ', '.', '<', '-']);
        let Some(name) = leading_identifier(inner) else {
            return before.is_empty() && inner.is_empty();
        };
        let next = after(inner, name);
        next.starts_with(['}', ')'])
            || (is_wordy(before)
                && name.len() >= 2
                && (next.is_empty() || next.starts_with([' ', '.', ':', '(', '['])))
    });
    let is_expanded = value.strip_prefix('$').is_some_and(|rest| {
        let name = leading(rest, is_name_char);
        let is_name = !has_lowercase(name)
            || (is_wordy(name) && !name.ends_with(|c: char| c.is_ascii_digit()));
        !name.is_empty()
            && is_name
            && rest.chars().all(|c| is_name_char(c) || ".:/->[]'$".contains(c))
            && is_wordy(&rest[name.len()..])
    });
    let is_format = value.starts_with('%') && value.trim_end().trim_end_matches("\\n").len() <= 3;
    let is_constant = value.contains('_')
        && !has_lowercase(value)
        && value.chars().all(is_name_char)
        && is_wordy(value)
        && !value.ends_with(|c: char| c.is_ascii_digit());
    let is_field = value.strip_prefix('{').and_then(|rest| rest.split_once('}')).is_some_and(
        |(field, rest)| {
            rest.len() <= 2 && leading_identifier(field).is_some_and(|name| name.len() >= 4)
        },
    );
    is_interpolated || is_field || is_expanded || is_format || is_constant
}

/// A path, a URL, or a pointer into a store of secrets.
fn is_location(value: &str) -> bool {
    let scheme = leading(value, |c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '+');
    let is_url = scheme.len() >= 2 && value[scheme.len()..].starts_with("://");
    let is_pointer = [
        "arn:", "vault:", "env:", "file:", "ref+", "ENC[", "ENC(", "!vault", "projects/",
        "os.environ/", "classpath:",
    ]
    .iter()
    .any(|start| value.starts_with(start));
    let is_rooted =
        ["/", "~/", "./", "../", ".\\", "@/"].iter().any(|root| value.starts_with(root))
            || (value.starts_with('{') && value.contains("}/"))
            || value.get(1..3) == Some(":\\");
    let extension = value.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_file = is_among(
        extension,
        &[
            "cfg", "conf", "crt", "csv", "env", "go", "ini", "js", "json", "key", "md", "p12",
            "pem", "pub", "py", "rs", "sh", "toml", "ts", "tsx", "txt", "yaml", "yml",
        ],
    );
    let is_path =
        value.chars().all(|c| is_name_char(c) || "/\\.-~: @*{}".contains(c)) && is_wordy(value);
    is_url || is_pointer || ((is_rooted || is_file) && is_path)
}

fn is_standard(value: &str) -> bool {
    let family = leading(value, |c| c.is_ascii_alphabetic());
    is_among(family, STANDARDS)
        && value.len() <= 20
        && value.chars().all(|c| is_name_char(c) || "-.()".contains(c))
        && value.contains(|c: char| c.is_ascii_digit())
        && value.split(['-', '_', '.']).all(|part| words(part).count() <= 4)
        && (family.len() > 2 || value.len() <= 8)
}

fn is_sentence(value: &str) -> bool {
    let lowercase_letters = value.matches(char::is_lowercase).count();
    value.contains(' ')
        && lowercase_letters * 2 >= value.chars().count()
        && is_wordy(value)
        && (value.starts_with(' ')
            || value.ends_with([' ', ':'])
            || value.split_whitespace().any(|word| is_among(word, SENTENCE_WORDS)))
}

/// An account or contract address, a digest with its algorithm, or a public key.
pub(super) fn is_identifier(value: &str) -> bool {
    let is_address = value.strip_prefix("0x").is_some_and(|hex| hex.len() == 40 && is_hex(hex));
    let starts = [
        "sha256:", "SHA256:", "sha256-", "sha384-", "sha512-", "ssh-", "ecdsa-", "AAAAB3Nza",
        "AAAAC3Nza", "pk_live_", "pk_test_", "age1", "sb_publishable_",
    ];
    is_address || starts.iter().any(|start| value.starts_with(start))
}

/// The id or fingerprint of an OpenPGP key.
pub(super) fn is_key_id(value: &str) -> bool {
    let hex = value.strip_prefix("0x").unwrap_or(value);
    matches!(hex.len(), 8 | 16 | 40) && is_hex(hex) && !has_lowercase(hex)
}

/// True if a word without quotes is a call, a field, an index or a generic type.
pub(super) fn is_expression(word: &str) -> bool {
    let path =
        word.trim_start_matches(['&', '*', '!', '@', '(', '[', ']', ':', '{', '.', '+', '$']);
    let is_code_char = |c: char| {
        is_name_char(c) || ".:()[]<>{}'\",;&*!?-=/|+ $".contains(c) || matches!(c, OPEN | CLOSE)
    };
    // Names with numbers and acronyms do not read as words, so they need a plainer sign.
    let has_sign = ["()", "::", "u8", "U8>", "[:", "->"].iter().any(|sign| path.contains(sign));
    let has_telling_member =
        words(path).skip(1).any(|word| ["Key", "key", "Passphrase", "private"].contains(&word));
    let is_readable = path.len() <= 8
        || words(path).any(|word| word.len() >= 4 && is_wordy(word) && has_lowercase(word));
    if (has_sign || has_telling_member)
        && is_readable
        && path.chars().all(is_code_char)
        && path.contains(['.', '<', '[', ']', '(', ',', ':', '>'])
    {
        return true;
    }
    let Some(name) = leading_identifier(path) else { return path.is_empty() };
    let rest = after(path, name);
    if rest.is_empty() || rest == "," {
        return path.len() < word.len() && !has_digit(name);
    }
    let member = [".", "?.", "!.", "::", "->"].iter().find_map(|access| rest.strip_prefix(access));
    let next_name = member.and_then(leading_identifier);
    if member.is_some() && next_name.is_none() {
        return false;
    }
    // The arguments of a call may be anything, but then its name must be a clear one.
    let callee = leading(path, |c| is_name_char(c) || ".:?!->".contains(c));
    let has_arguments = after(path, callee).starts_with(['(', '[', '<', '{']);
    let is_clear = callee.len() >= 6
        && is_wordy(callee)
        && !callee.ends_with(|c: char| c.is_ascii_digit() && !path.ends_with([')', '(']));
    let reads_as_code = path.chars().all(is_code_char)
        && is_wordy(path)
        && words(path).any(|word| word.len() >= 3 && has_lowercase(word));
    let has_number = words(path).any(|word| word.len() >= 3 && shapes::is_number(word));
    (has_arguments
        && is_clear
        && (reads_as_code
            || after(path, callee)[1..].starts_with(QUOTES)
            || path.ends_with([')', ';', ',', '('])))
        || (reads_as_code && (has_arguments || (member.is_some() && !has_number)))
}
