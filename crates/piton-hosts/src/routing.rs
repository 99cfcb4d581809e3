//! What a command needs, beside the usual base URL variables, to go through the proxy.

use std::ffi::OsString;
use std::ops::Range;
use std::path::Path;

use crate::{HOSTS, Host, UserEnvironment, claude};

/// A command that is about to be run.
pub struct Invocation<'a> {
    pub program: &'a Path,
    pub arguments: &'a [OsString],
    pub env: &'a UserEnvironment,
    /// The folder in which it starts, and the top of that checkout.
    pub folder: &'a Path,
    pub worktree: &'a Path,
    /// Whether the proxy sends Messages requests straight to Anthropic.
    pub reaches_anthropic: bool,
    /// True if the user has named the upstream for Messages requests on the command line.
    pub has_upstream_flag: bool,
    /// Gives the base URL on the proxy that leads to a target, or says why there is none.
    pub proxy_url: &'a dyn Fn(Target<'_>) -> Result<String, String>,
}

/// The base URL that a host would use without the proxy.
pub enum Target<'a> {
    Anthropic(&'a str),
    /// `None` if the host's settings name none.
    OpenAi(Option<&'a str>),
    /// One that the user named for a cloud's own routes.
    Cloud(&'a str),
    /// The one that a cloud's SDK has by default.
    CloudDefault(&'a str),
}

/// Changes to a command.
#[derive(Default)]
pub struct Routing {
    pub variables: Vec<(&'static str, String)>,
    /// These arguments take the place of that range of the command's own.
    pub arguments: Vec<String>,
    pub replaced: Range<usize>,
}

impl Invocation<'_> {
    /// The error says why the command will go around the proxy, and what the user can do.
    pub fn routing(&self) -> Result<Routing, String> {
        match self.host() {
            Some(host) => host
                .route(self)
                .map_err(|cause| format!("{} will go around the proxy: {cause}", host.name())),
            None => Ok(claude::routing::of_sdks(self)),
        }
    }

    /// True if the command is only to print its help or its version, or to manage a host.
    pub fn is_inquiry(&self) -> bool {
        // Another program may well mean something else by these.
        const OF_HOSTS: [&str; 12] = [
            "-h", "-v", "-V", "auth", "login", "logout", "mcp", "plugin", "config", "doctor",
            "update", "upgrade",
        ];
        let first = self.options().next();
        let is_alone = |word: &str| !word.starts_with('-') || self.arguments.len() == 1;
        let manages = first.is_some_and(|word| OF_HOSTS.contains(&word) && is_alone(word));
        self.has_option(&["--help", "--version"]) || (manages && self.host().is_some())
    }

    fn host(&self) -> Option<&'static dyn Host> {
        let name = self.program.file_stem().unwrap_or_default();
        HOSTS.iter().copied().find(|host| host.profile().programs.iter().any(|it| name == *it))
    }

    /// The arguments that may be options.
    fn options(&self) -> impl Iterator<Item = &str> {
        let words = self.arguments.iter().map(|word| word.to_str().unwrap_or_default());
        words.take_while(|&word| word != "--")
    }

    pub(crate) fn has_option(&self, names: &[&str]) -> bool {
        self.options().any(|word| names.contains(&word.split('=').next().unwrap_or(word)))
    }

    /// Each value of an option, with the range of arguments that gives it.
    pub(crate) fn values(&self, names: &[&str]) -> Vec<(Range<usize>, &str)> {
        let words = Vec::from_iter(self.options());
        let value_at = |at: usize, name: &str| match words[at].strip_prefix(name)? {
            "" => Some((at..at + 2, *words.get(at + 1)?)),
            rest if name.starts_with("--") => Some((at..at + 1, rest.strip_prefix('=')?)),
            rest => Some((at..at + 1, rest.strip_prefix('=').unwrap_or(rest))),
        };
        (0..words.len()).filter_map(|at| names.iter().find_map(|name| value_at(at, name))).collect()
    }
}

/// What the user should know before every shell gets the base URL variables, a line each.
pub fn caveats(env: &UserEnvironment) -> Vec<String> {
    HOSTS.iter().filter_map(|host| host.base_url_caveat(env)).collect()
}
