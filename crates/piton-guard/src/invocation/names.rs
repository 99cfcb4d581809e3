//! What the first word of a command names.

use crate::tables::CMDLETS;

/// A file name without its version or its Windows extension.
pub(super) fn program_of(name: &str) -> String {
    // Windows ignores case, and runs `npm.cmd` for `npm`.
    let is_windows =
        |end: &str| ["exe", "cmd", "bat", "ps1"].iter().any(|it| end.eq_ignore_ascii_case(it));
    let name = match name.rsplit_once('.') {
        Some((stem, extension)) if is_windows(extension) => &stem.to_lowercase(),
        _ => name,
    };
    // `npx prisma@latest`
    let name = name.split('@').find(|part| !part.is_empty()).unwrap_or(name);
    match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        versioned @ ("python" | "pip" | "pypy") => versioned,
        "docker-compose" => "docker",
        _ => name,
    }
    .to_owned()
}

/// True for a name such as `Remove-Item`. A cmdlet's parameters are whole words, in any case.
pub(crate) fn is_cmdlet(name: &str) -> bool {
    const VERBS: [&str; 24] = [
        "Add", "Clear", "ConvertFrom", "ConvertTo", "Disable", "Enable", "Export", "Format", "Get",
        "Import", "Install", "Invoke", "New", "Out", "Publish", "Register", "Remove", "Restart",
        "Set", "Start", "Stop", "Uninstall", "Update", "Write",
    ];
    let Some((verb, noun)) = name.split_once('-') else { return false };
    let is_noun = noun.starts_with(char::is_uppercase) && noun.chars().all(char::is_alphanumeric);
    // `Set-Cookie` is a header.
    (VERBS.contains(&verb) && is_noun && noun != "Cookie")
        || CMDLETS.get(&name.to_lowercase()).is_some()
}
