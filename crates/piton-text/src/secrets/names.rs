//! Names that announce a secret, such as `DB_PASSWORD_PROD`, `x-api-key` or `clientSecret`.

use super::context::{self, has_ending, head, is_among, is_name_char, leading, tail, trailing};
use super::shapes::{has_lowercase, is_number, is_wordy, words};

/// Every telling name has one of these in it.
pub(super) const TRIGGERS: &[&str] = &[
    "pass", "pwd", "_pw", "pw=", "pw:", "pw ", "secret", "token", "key", "auth", "cred", "bearer",
    "basic ", "salt", "pepper", "psk", "_pat", "pat ", "pat:", "pin ", "pin:", "pin=", "sig=",
    "signature=", "code=", "sessid", ".sid", "appid=", "dockerconfigjson", "sessionid=", "fernet",
    "mnemonic", "seed", "phrase", "identified ", "kennwort", "wachtwoord", "senha", "contraseña",
    "lösenord", "hasło", "пароль", "Пароль", "密码", "密碼", "密钥", "パスワード", "비밀번호",
];

/// "Password" where a name is not made of ASCII words.
const FOREIGN_NAMES: &[&str] = &[
    "contraseña", "lösenord", "hasło", "пароль", "Пароль", "密码", "密碼", "密钥", "パスワード",
    "비밀번호",
];

const MAX_NAME_BYTES: usize = 64;

/// Words before `key` that make it a credential, and those that make it one a person may choose.
const ISSUED_KEYS: &[&str] = &[
    "access", "account", "admin", "api", "app", "application", "auth", "client", "consumer",
    "deploy", "developer", "functions", "licence", "license", "priv", "private", "role", "service",
    "shared", "storage", "subscription", "write",
];
const CHOSEN_KEYS: &[&str] = &[
    "aes", "crypto", "encrypt", "encryption", "hmac", "jwt", "master", "preshared", "secret",
    "security", "signing", "symmetric",
];

/// Words before `key` or `token` that make it no credential.
const PUBLIC_KINDS: &[&str] = &[
    "bucket", "cache", "cancellation", "continuation", "cursor", "dedup", "dedupe", "foreign",
    "gpg", "host", "idempotency", "kms", "lookup", "map", "next", "object", "page", "pagination",
    "partition", "pgp", "pub", "public", "publishable", "row", "site", "sort", "unique",
];

/// Words before `pass` that make it a step or a test's result.
const OTHER_PASSES: &[&str] = &[
    "all", "checks", "first", "last", "multi", "must", "next", "one", "post", "pre", "proxy",
    "render", "second", "should", "single", "test", "tests", "two",
];

/// First words of names that hold a flag or a number.
const FLAG_WORDS: &[&str] =
    &["allow", "has", "hide", "is", "max", "min", "no", "num", "show", "skip"];

/// Words after the telling one that leave its meaning as it is: `SECRET_KEY_BASE`.
const NEUTRAL_SUFFIXES: &[&str] = &[
    "admin", "b", "base", "confirm", "confirmation", "current", "data", "db", "dev", "development",
    "hex", "live", "local", "new", "old", "plain", "primary", "prod", "production", "qa", "raw",
    "root", "secondary", "stage", "staging", "str", "string", "test", "v", "val", "value",
];

/// Words after the telling one that make the name be about a secret: `PASSWORD_FILE`.
const DESCRIBING_SUFFIXES: &[&str] = &[
    "address", "age", "alg", "algorithm", "alias", "arn", "at", "budget", "class", "cmd",
    "command", "commit", "count", "date", "digest", "dir", "domain", "email", "encoding",
    "endpoint", "env", "error", "expiration", "expires", "expiry", "field", "file", "fingerprint",
    "format", "hash", "hint", "host", "id", "ids", "label", "len", "length", "limit", "manager",
    "message", "method", "mint", "mode", "name", "path", "pattern", "placeholder", "policy",
    "prefix", "prompt", "provider", "pub", "ref", "regex", "reset", "sha", "size", "sock",
    "source", "stdin", "time", "timeout", "ttl", "type", "uri", "url", "usage", "user", "username",
    "var", "version",
];

/// What a name says about its value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum SecretKind {
    /// Anything can be a password.
    Password,
    /// Several words: a passphrase or a wallet's mnemonic.
    Phrase,
    /// A few digits.
    Pin,
    /// A signing secret or the like: longer than a password, and perhaps made of words.
    Secret,
    /// An issued token or API key.
    Token,
    /// Often no credential at all, so the value must look like one.
    Key,
}

/// A telling name in a text.
pub(super) struct Name<'a> {
    /// All the text before the name.
    pub before: &'a str,
    pub word: &'a str,
    /// All the text after the name.
    pub rest: &'a str,
    pub kind: SecretKind,
    /// False if the name may mean something else, as `pass` and `PASSWORD_FOO` may.
    pub is_sure: bool,
}

impl<'a> Name<'a> {
    /// The telling name that covers the offset `at`, if there is one.
    pub fn around(text: &'a str, at: usize) -> Option<Self> {
        let (before, rest) = text.split_at(at);
        if let Some(word) = FOREIGN_NAMES.iter().find(|it| context::strip_start(rest, it).is_some())
        {
            let (word, rest) = rest.split_at(word.len());
            return Some(Self { before, word, rest, kind: SecretKind::Password, is_sure: true });
        }
        let in_name = |c: char| is_name_char(c) || matches!(c, '-' | '.');
        let left = trailing(tail(before, MAX_NAME_BYTES), in_name);
        let right = leading(head(rest, MAX_NAME_BYTES), in_name);
        if left.len() + right.len() >= MAX_NAME_BYTES {
            return None;
        }
        let mut start = at - left.len();
        // The letter of an escape such as `\n` is no part of the name.
        if text[..start].ends_with('\\') && left.starts_with(['n', 't']) {
            start += 1;
        }
        let word = text[start..at + right.trim_end_matches(['.', '-']).len()]
            .trim_start_matches(['.', '-']);
        let (before, rest) = (&text[..context::offset(text, word)], context::after(text, word));
        if before.ends_with("[REDACTED:") {
            return None;
        }
        let (kind, is_sure) = classify(word, before)?;
        Some(Self { before, word, rest, kind, is_sure })
    }

    /// True for `--password` and `-storepass`.
    pub fn is_flag(&self) -> bool {
        self.before.ends_with("--") || self.before.ends_with(" -")
    }

    /// True for a name in the style of environment variables.
    pub fn is_uppercase(&self) -> bool {
        self.word.is_ascii() && !has_lowercase(self.word)
    }
}

/// The kind of a name and whether that is sure, going by its last telling word.
fn classify(name: &str, before: &str) -> Option<(SecretKind, bool)> {
    let mut telling = None;
    let mut previous = None;
    for word in words(name) {
        if let Some(meaning) = meaning_of(word, previous, before) {
            telling = Some((word, previous, meaning));
        }
        previous = Some(word);
    }
    let (word, previous, (kind, mut is_sure)) = telling?;
    let qualifier = previous.unwrap_or_else(|| context::last_word(before));
    let is_public =
        matches!(kind, SecretKind::Key | SecretKind::Token) && is_among(qualifier, PUBLIC_KINDS);
    let is_flag =
        previous.is_some() && words(name).next().is_some_and(|first| is_among(first, FLAG_WORDS));
    // A telling word inside a random string tells nothing.
    if is_public || is_flag || (name.len() > 24 && !is_wordy(name)) {
        return None;
    }
    let suffix = context::after(name, word);
    for word in words(suffix) {
        if is_number(word) || is_among(word, NEUTRAL_SUFFIXES) {
            continue;
        }
        // After a dot comes a field or a file's extension: `token.kind`, `password.go`.
        if suffix.contains('.') || is_among(word, DESCRIBING_SUFFIXES) || kind == SecretKind::Pin {
            return None;
        }
        is_sure = false;
    }
    Some((kind, is_sure))
}

/// What one word of a name tells, given the word before it and the text before the name.
fn meaning_of(word: &str, previous: Option<&str>, before: &str) -> Option<(SecretKind, bool)> {
    let qualifier = || previous.unwrap_or_else(|| context::last_word(before));
    let is_in_query = before.ends_with(['?', '&']);
    let mut buffer = [0; 32];
    let lower = buffer.get_mut(..word.len())?;
    lower.copy_from_slice(word.as_bytes());
    lower.make_ascii_lowercase();
    let meaning = match &*lower {
        b"passphrase" | b"mnemonic" => (SecretKind::Phrase, true),
        b"phrase" if is_among(qualifier(), &["pass", "recovery", "secret", "seed"]) => {
            (SecretKind::Phrase, true)
        }
        b"pin" | b"passcode" => (SecretKind::Pin, true),
        b"pass" if is_among(qualifier(), OTHER_PASSES) || before.ends_with("--- ") => return None,
        b"pass" | b"pw" => (
            SecretKind::Password,
            previous.is_some() || before.ends_with("--") || !has_lowercase(word),
        ),
        b"passwords" => (SecretKind::Password, false),
        b"pwd" | b"psk" | b"passwort" | b"passe" | b"kennwort" | b"wachtwoord" | b"senha"
        | b"identified" | b"requirepass" | b"masterauth" | b"storepass" | b"keypass"
        | b"sshpass" | b"rootpw" | b"bindpw" | b"dbpass" | b"dbpwd" | b"passin" | b"passout" => {
            (SecretKind::Password, true)
        }
        b"bypass" | b"compass" | b"surpass" | b"oldpwd" => return None,
        b"secretkey" | b"masterkey" | b"fernet" => (SecretKind::Secret, true),
        b"salt" | b"pepper" | b"secrets" => (SecretKind::Secret, false),
        b"apikey" | b"accesskey" | b"privatekey" | b"privkey" | b"authkey" | b"appkey"
        | b"authorization" | b"bearer" => (SecretKind::Token, true),
        b"auth" | b"credential" | b"credentials" | b"creds" | b"pat" => (SecretKind::Token, false),
        b"basic" | b"sessionid" | b"jsessionid" | b"phpsessid" => (SecretKind::Key, true),
        b"sid" if previous == Some("connect") => (SecretKind::Key, true),
        b"dockerconfigjson" => (SecretKind::Token, true),
        b"sig" | b"code" | b"appid" if previous.is_none() && is_in_query => (SecretKind::Key, true),
        b"signature" if is_in_query => (SecretKind::Key, true),
        b"seed" if previous.is_some() => (SecretKind::Key, true),
        b"key" if is_among(qualifier(), CHOSEN_KEYS) => (SecretKind::Secret, true),
        b"key" if is_among(qualifier(), ISSUED_KEYS) => (SecretKind::Token, true),
        b"key" => (SecretKind::Key, true),
        b"keys" | b"tokens" if is_among(qualifier(), ISSUED_KEYS) => (SecretKind::Token, false),
        _ if has_ending(word, "password") || has_ending(word, "passwd") => {
            (SecretKind::Password, true)
        }
        _ if has_ending(word, "pass") || has_ending(word, "pwd") => (SecretKind::Password, false),
        _ if has_ending(word, "secret") => (SecretKind::Secret, true),
        _ if has_ending(word, "token") || has_ending(word, "apikey") => (SecretKind::Token, true),
        _ => return None,
    };
    Some(meaning)
}
