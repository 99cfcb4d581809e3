//! The user's folders and variables, from which each host finds its own files.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

#[derive(Clone)]
pub struct UserEnvironment {
    pub home: Option<PathBuf>,
    /// `$XDG_CONFIG_HOME`, or else `~/.config`.
    pub config_dir: Option<PathBuf>,
    /// Looks up an environment variable.
    pub variable: fn(&str) -> Option<OsString>,
}

impl UserEnvironment {
    pub const EMPTY: Self = Self { home: None, config_dir: None, variable: |_| None };

    /// A variable's value, unless it is empty.
    pub fn text(&self, variable: &str) -> Option<String> {
        (self.variable)(variable)?.into_string().ok().filter(|text| !text.is_empty())
    }

    /// The folder that a variable names, as an absolute path.
    pub(crate) fn folder(&self, variable: &str) -> Option<PathBuf> {
        std::path::absolute((self.variable)(variable)?).ok()
    }

    /// The folder that a variable names, or else `~/{default}`.
    pub(crate) fn folder_or(&self, variable: &str, default: &str) -> Option<PathBuf> {
        self.folder(variable).or_else(|| Some(self.home.as_ref()?.join(default)))
    }

    /// A path as a person would write it: relative to `base` if it is inside, else to `~`.
    pub fn display(&self, path: &Path, base: &Path) -> String {
        let in_home = || Some(Path::new("~").join(path.strip_prefix(self.home.as_ref()?).ok()?));
        let short = path.strip_prefix(base).ok().map(Path::to_owned).or_else(in_home);
        short.as_deref().unwrap_or(path).to_string_lossy().into_owned()
    }
}
