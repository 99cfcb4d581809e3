//! One of a host's settings files, which Piton adds to and later gives back as it was.

mod originals;

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Result, anyhow, bail, ensure};
pub use originals::Originals;
use toml_edit::DocumentMut;

use crate::json_edit::JsonDocument;

pub struct HostFile {
    pub path: PathBuf,
    /// `None` if there is no file.
    original: Option<String>,
    /// What a file that Piton creates starts as.
    blank: &'static str,
}

/// What a file is to become.
pub struct Rewrite {
    pub path: PathBuf,
    /// `None` if there is no file yet.
    pub original: Option<String>,
    pub text: String,
    pub is_changed: bool,
    /// True if the text is no more than what Piton starts a new file with.
    pub is_blank: bool,
    /// Set for a file that Piton created and has no more use for.
    pub is_deleted: bool,
    /// True if Piton works without the change, so that a file that must stay as it is stops nothing.
    pub is_optional: bool,
}

impl HostFile {
    pub fn load(path: &Path, blank: &'static str) -> Result<Self> {
        let original = match fs::read_to_string(path) {
            Ok(text) => Some(text),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => bail!("cannot read {} ({error}); it was left as it is", path.display()),
        };
        Ok(Self { path: path.to_owned(), original, blank })
    }

    pub fn exists(&self) -> bool {
        self.original.is_some()
    }

    pub fn text(&self) -> &str {
        self.original.as_deref().unwrap_or(self.blank)
    }

    /// The file as a strict JSON object.
    pub(crate) fn json(&self) -> Result<JsonDocument> {
        self.parse_json(false)
    }

    /// The file as a JSON object that may have comments and trailing commas.
    pub(crate) fn jsonc(&self) -> Result<JsonDocument> {
        self.parse_json(true)
    }

    fn parse_json(&self, is_loose: bool) -> Result<JsonDocument> {
        let is_empty = self.text().trim_start_matches('\u{feff}').trim().is_empty();
        let document =
            JsonDocument::parse(if is_empty { self.blank } else { self.text() }, is_loose)
                .map_err(|error| self.refusal(&format!("is not valid JSON ({error})")))?;
        ensure!(document.value()?.is_object(), self.refusal("is not an object"));
        Ok(document)
    }

    pub fn refusal(&self, cause: &str) -> anyhow::Error {
        anyhow!("{} {cause}; it was left as it is, so fix it and try again", self.path.display())
    }

    pub fn rewrite(&self, text: &str) -> Rewrite {
        let was_empty = self.text().trim_start_matches('\u{feff}').trim().is_empty();
        Rewrite {
            path: self.path.clone(),
            text: text.to_owned(),
            original: self.original.clone(),
            is_changed: text != self.text() && !(was_empty && text == self.blank),
            is_blank: text == self.blank,
            is_deleted: false,
            is_optional: false,
        }
    }
}

/// The words by which a file that is all Piton's, such as a plugin, is told from the user's own.
pub const CREATION_MARK: &str = "Made by piton init";

impl Rewrite {
    /// Writes a file that is all Piton's. `text` must hold [`CREATION_MARK`].
    pub fn own_file(path: &Path, text: &str) -> Result<Self> {
        let file = HostFile::load(path, "")?;
        ensure!(
            !file.exists() || file.text().contains(CREATION_MARK),
            "{} is not Piton's; it was left as it is, so move it and try again",
            path.display()
        );
        Ok(file.rewrite(text))
    }

    /// Deletes such a file, unless it is gone or the user has taken it over.
    pub fn without_own_file(path: &Path) -> Result<Self> {
        let file = HostFile::load(path, "")?;
        let is_pitons = file.text().contains(CREATION_MARK);
        Ok(Self { is_changed: is_pitons, is_deleted: is_pitons, ..file.rewrite(file.text()) })
    }

    pub fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    /// True if the change only takes out what Piton once added to `tracked`, the text that git has.
    pub(crate) fn only_reverts_to(&self, tracked: &str) -> bool {
        let mentions = |text: &str| text.to_ascii_lowercase().matches("piton").count();
        let text = if self.is_deleted { "" } else { &self.text };
        let before = mentions(self.original.as_deref().unwrap_or_default());
        text.lines().eq(tracked.lines())
            || (mentions(text) == mentions(tracked) && mentions(text) < before)
    }

    /// True if the text itself shows that Piton created the file.
    pub fn has_creation_mark(&self) -> bool {
        self.text.contains(CREATION_MARK) || self.text.contains("config.json#\"")
    }
}

/// True if Piton has wired this file, whatever else is wrong with it.
pub fn has_trace_of_piton(path: &Path) -> bool {
    let bytes = fs::read(path).unwrap_or_default();
    is_wired(&encoding_rs::UTF_8.decode(&bytes).0)
}

/// True if the text of a settings file runs Piton. A folder that is named after it does not count.
pub fn is_wired(text: &str) -> bool {
    const TRACES: [&str; 9] = [
        "piton hook", "piton' hook", "piton\\\" hook", "piton.exe", "\"piton\"", "\"piton@",
        ".piton]", "pitonReplaced", CREATION_MARK,
    ];
    let is_in_exec_form = text.contains("/piton\"") && text.contains("\"hook\"");
    let is_renamed = text.contains("piton") && text.contains(" hook --agent ");
    is_in_exec_form || is_renamed || TRACES.iter().any(|trace| text.contains(trace))
}

/// Parses TOML. The error gives the line's number and not its text, which may hold a password.
pub fn parse_toml(text: &str) -> Result<DocumentMut, String> {
    let text = text.trim_start_matches('\u{feff}');
    text.parse().map_err(|error: toml_edit::TomlError| {
        let start = error.span().map_or(0, |span| span.start);
        let line = 1 + text.bytes().take(start).filter(|&byte| byte == b'\n').count();
        format!("is not valid TOML (line {line}: {})", error.message().trim().replace('\n', "; "))
    })
}
