//! Why a model could not be loaded, downloaded or asked.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

/// The result of a model operation.
pub type Result<T> = std::result::Result<T, Error>;

/// An error from a model. No variant ever holds an API key.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file is missing or unreadable.
    #[error("cannot read {}: {}", .0.display(), .1)]
    Read(PathBuf, io::Error),
    /// A file or folder could not be made.
    #[error("cannot write {}: {}", .0.display(), .1)]
    Write(PathBuf, io::Error),
    /// A file is damaged, or belongs to a model of another kind.
    #[error("cannot use {}: {}", .0.display(), .1)]
    Invalid(PathBuf, String),
    /// The name could not be part of a hub address.
    #[error("{0:?} is not a model name; write it as owner/name")]
    Name(String),
    /// The hub did not deliver the named file, or delivered an unusable one.
    #[error("cannot download {0}: {1}")]
    Download(String, String),
    /// The language model's server could not be reached, or refused.
    #[error("the language model could not be asked: {0}")]
    Chat(String),
    /// The judge replied, but gave no likelihood.
    #[error("the judge did not answer with a number from 0 to 1: {0:?}")]
    Answer(String),
}

impl Error {
    pub(crate) fn invalid(path: &Path, cause: impl Display) -> Self {
        Self::Invalid(path.into(), cause.to_string())
    }
}
