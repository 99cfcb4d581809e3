//! The project's rules, and where it keeps them.

#[derive(Clone, Copy, Debug)]
pub enum Kept {
    /// All in the store, and all in scope of every brief.
    Saved,
    /// In path-scoped files under `.claude/rules`, each of which a hook must check for changes.
    Files,
    /// In `CLAUDE.md`, each with a check in `.piton/rules.toml`.
    Checks,
}

/// Each compiles to one check.
pub fn rule(n: usize) -> String {
    let order = match n % 4 {
        0 => format!("edit `gen/client{n}/`"),
        1 => format!("run `git alias{n} --force`"),
        2 => format!("read `keys/service{n}.pem`"),
        _ => format!("run `cargo task{n}`"),
    };
    format!("- Never {order}, because the nightly job of another team depends on it.\n")
}

/// A rule from which Piton guesses no check.
pub fn policy(n: usize) -> String {
    format!("Policy {n} of the handbook applies.")
}

/// A check for [`policy`]. Of ten, four are patterns in Rust code, two are steps before a commit,
/// two are commands, and two are paths. The first two patterns are hard on a backtracking engine.
pub fn check(n: usize) -> String {
    let adding = |pattern: &str, example: &str| {
        let write = |text| format!("'write src/a.rs: {text}'");
        (format!("write = '**/*.rs'\nadds = '{pattern}'"), write(example), write("fine"))
    };
    let (terms, fires, passes) = match n % 10 {
        _ if n == 0 => adding("(a+)+$", "aa"),
        _ if n == 1 => adding(r"(\w+\s*)+x;", "a x;"),
        0..4 => adding(&format!(r"\blegacy{n}\("), &format!("legacy{n}()")),
        4 | 5 => (
            format!(
                "run = 'git commit'\nchanged = 'src/part{}/**'\nneeds = ['just t{n}', 'cargo test']",
                n % 100
            ),
            format!("['write src/part{}/a.rs', 'git commit']", n % 100),
            "'git commit'".to_owned(),
        ),
        6 | 7 => (format!("run = 'cargo task{n}'"), format!("'cargo task{n}'"), "'ls'".to_owned()),
        _ => (
            format!("write = 'gen/client{n}/**'"),
            format!("'write gen/client{n}/a'"),
            "'ls'".to_owned(),
        ),
    };
    format!("[[check]]\nrule = '{}'\n{terms}\nfires = {fires}\npasses = {passes}\n\n", policy(n))
}
