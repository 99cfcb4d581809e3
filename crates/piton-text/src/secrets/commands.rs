//! Passwords that only their place in a command gives away: `mysql -px`, `curl -u ann:x`.

use super::context::{self, head, is_name_char, leading, skip_blanks, tail};
use super::shapes::{is_number, is_password_like, is_random};
use super::values::{self, CandidateValue};
use super::{Redaction, cookies, public};

/// How many words of a command are read.
const MAX_WORDS: usize = 32;

/// Where a command has its password.
#[derive(Clone, Copy)]
enum PasswordPosition {
    /// After this flag, with or without a space.
    Flag(&'static str),
    /// Joined to this flag. After a space comes something else.
    Joined(&'static str),
    /// After this flag, a user's name and this separator.
    AfterUser(&'static str, char),
    /// After a user's name and this separator, with no flag.
    InLogin(char),
    /// Among the cookies after this flag.
    Cookies(&'static str),
    /// In any argument after the first that looks like a password.
    Anywhere,
    /// In the first argument, if that is quoted.
    First,
}

/// Programs that take a password in the same way.
pub(super) struct Program {
    /// How their names start.
    pub names: &'static [&'static str],
    places: &'static [PasswordPosition],
}

use PasswordPosition::{AfterUser, Anywhere, Cookies, First, Flag, InLogin, Joined};

#[rustfmt::skip]
pub(super) const PROGRAMS: &[Program] = &[
    Program { names: &["mysql", "mariadb", "7z ", "7za ", "rar ", "unrar "], places: &[Joined("-p")] },
    Program { names: &["sshpass", "mongo", "cqlsh", "cypher-shell", "rabbitmqadmin", "twine "], places: &[Flag("-p")] },
    Program { names: &["docker login", "podman login", "registry login", "az login", "oc login", "cf login"], places: &[Flag("-p")] },
    Program { names: &["redis-cli", "valkey-cli"], places: &[Flag("-a")] },
    Program { names: &["sqlcmd", "bcp ", "zip ", "unzip ", "mosquitto_", "ipmitool"], places: &[Flag("-P")] },
    Program { names: &["ldap", "add-generic-password"], places: &[Flag("-w")] },
    Program { names: &["snmpwalk", "snmpget"], places: &[Flag("-c")] },
    Program { names: &["xfreerdp"], places: &[Joined("/p:")] },
    Program { names: &["ssh-keygen"], places: &[Flag("-N"), Flag("-P")] },
    Program { names: &["openssl "], places: &[Joined("pass:"), Flag("-k")] },
    Program { names: &["curl", "etcdctl"], places: &[
        AfterUser("-u", ':'), AfterUser("-su", ':'), AfterUser("--user", ':'), AfterUser("-U", ':'),
        AfterUser("--proxy-user", ':'), Cookies("-b"),
    ] },
    Program { names: &["http ", "https ", "xh "], places: &[AfterUser("-a", ':'), AfterUser("--auth", ':')] },
    Program { names: &["smbclient", "rpcclient"], places: &[AfterUser("-U", '%')] },
    Program { names: &["lftp "], places: &[AfterUser("-u", ',')] },
    Program { names: &["sqlplus", "expdp ", "impdp ", "oracle:thin:"], places: &[InLogin('/')] },
    Program { names: &["htpasswd ", "add_user ", "change_password ", "wpa_passphrase ", "net use", "vault login ", "cargo login ", "add-authtoken "], places: &[Anywhere] },
    Program { names: &["ConvertTo-SecureString"], places: &[First, Flag("-String")] },
];

impl Program {
    /// Adds the passwords of the command whose name starts at `at`.
    pub fn find(&self, text: &str, at: usize, found: &mut Vec<Redaction>) {
        let before = &text[..at];
        let is_in_word = before.ends_with(is_name_char) && !before.ends_with("\\n");
        let is_folder = before.ends_with('/') && !before.ends_with("bin/");
        if is_in_word || is_folder || before.ends_with("-name ") {
            return;
        }
        let name = leading(head(&text[at..], 32), |c| is_name_char(c) || "-.:".contains(c));
        let mut rest = &text[at + name.len()..];
        if let Some(login) = text[at..].strip_prefix("oracle:thin:") {
            rest = login;
        } else if !rest.starts_with(' ') {
            return;
        }
        let arguments = arguments(rest);
        for &place in self.places {
            for (position, argument) in arguments.iter().enumerate() {
                let next = arguments.get(position + 1).copied();
                let password = match place {
                    Flag(flag) => option(flag, argument, next),
                    Joined(flag) => option(flag, argument, None),
                    AfterUser(flag, separator) => {
                        option(flag, argument, next).and_then(|login| password_of(login, separator))
                    }
                    InLogin(separator) => password_of(argument.text, separator)
                        .map(|rest| rest.rsplit_once('@').map_or(rest, |(password, _)| password)),
                    Anywhere
                        if (position > 0 || next.is_none())
                            && is_password_like(argument.text)
                            && !values::is_label(argument.text) =>
                    {
                        Some(argument.text)
                    }
                    First if position == 0 && argument.is_quoted => Some(argument.text),
                    Cookies(flag) => {
                        if let Some(list) = option(flag, argument, next) {
                            cookies::find_in_list(text, list, found);
                        }
                        None
                    }
                    Anywhere | First => None,
                };
                if let Some(password) = password.filter(|it| could_be_password(it)) {
                    found.push(Redaction::of(text, password));
                    // A later flag may be another program's: `sshpass -p x ssh -p 22`.
                    if !matches!(place, Anywhere) {
                        break;
                    }
                }
            }
        }
    }
}

/// The words of a command, up to the end of its line, its string or its part of a pipeline.
fn arguments(mut rest: &str) -> Vec<CandidateValue<'_>> {
    let mut words = Vec::new();
    let end = rest.len().saturating_sub(2048);
    while words.len() < MAX_WORDS && rest.len() > end {
        let source = skip_blanks(rest);
        let mut word = CandidateValue::read(source);
        if word.text == "\\" && !word.is_quoted {
            let Some(next) = context::next_line(word.rest) else { break };
            rest = next;
            continue;
        }
        if word.is_quoted {
            words.push(word);
            rest = word.rest;
            continue;
        }
        // Three plain words in a row are a sentence that mentions the program.
        let is_plain =
            |word: &CandidateValue<'_>| word.text.chars().all(|c| c.is_alphabetic() || c == ',');
        let is_sentence =
            words.len() >= 2 && is_plain(&word) && words.iter().rev().take(2).all(is_plain);
        if is_sentence || matches!(word.text, "" | "|" | "||" | "&&" | ";" | ">" | "<" | "#") {
            break;
        }
        // The command may itself be in quotes or backticks.
        let trimmed = word.trimmed(source);
        let is_last = trimmed.rest.len() > word.rest.len()
            && word.text[trimmed.text.len()..].contains(['`', '\'', '"', ';']);
        if is_last {
            word = trimmed;
        }
        words.push(word);
        if is_last {
            break;
        }
        rest = word.rest;
    }
    words
}

/// The value of `flag` if `argument` is that flag: `-px`, `-p'x'`, `--user=x`, or `next`.
fn option<'a>(
    flag: &str,
    argument: &CandidateValue<'a>,
    next: Option<CandidateValue<'a>>,
) -> Option<&'a str> {
    let joined = argument.text.strip_prefix(flag)?;
    if joined.is_empty() {
        return next
            .filter(|next| next.is_quoted || !next.text.starts_with('-'))
            .map(|next| next.text);
    }
    // A long flag that only starts the same: `-key`, `-port`, `--user-agent`.
    let joined = if flag.starts_with("--") { joined.strip_prefix('=')? } else { joined };
    if flag == "-k" || joined.starts_with("assword") {
        return None;
    }
    Some(CandidateValue::quoted(joined).map_or(joined, |value| value.text))
}

/// The secret part of `user:password`, or of `key:` for services that take a key as the user.
fn password_of(login: &str, separator: char) -> Option<&str> {
    match login.split_once(separator)? {
        (key, "") if is_random(head(key, 256)) => Some(key),
        ("", _) if separator == '/' => None,
        (_, password) => {
            Some(CandidateValue::quoted(password).map_or(password, |value| value.text))
        }
    }
}

fn could_be_password(word: &str) -> bool {
    let word = head(word, 256);
    let is_port =
        word.len() <= 11 && word.split(':').all(|part| part.len() <= 5 && is_number(part));
    word.len() >= 3 && !is_port && !public::is_public(word)
}

/// Adds what `echo` feeds to a command that reads a password: `echo x | sudo -S`.
pub(super) fn find_piped(text: &str, at: usize, found: &mut Vec<Redaction>) {
    if text[at..].starts_with("sudo -s") {
        return;
    }
    let before = tail(&text[..at], 300);
    let Some(echo) = before.rfind("echo ") else { return };
    let source = &before[echo + "echo ".len()..];
    let value = CandidateValue::read(source.strip_prefix("-n ").unwrap_or(source));
    if !skip_blanks(value.rest).starts_with('|') || value.rest.contains(['\n', ';']) {
        return;
    }
    let reads_password = !text[at..].starts_with("-stdin")
        || ["password", "passwd -", "token"].iter().any(|flag| before.ends_with(flag));
    let password = if text[at..].starts_with("chpasswd") {
        password_of(value.text, ':')
    } else {
        Some(value.text)
    };
    if let Some(password) = password
        && reads_password
        && could_be_password(password)
    {
        found.push(Redaction::of(text, password));
    }
}
