//! The messages between parent and child: one JSON value per line.

use std::io::{self, BufRead, Write};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Output, SandboxLimits};
use crate::Passage;

#[derive(Serialize, Deserialize)]
pub(super) enum ToChild {
    Start {
        limits: SandboxLimits,
        passages: usize,
    },
    Batch(Result<Batch, String>),
    Run {
        code: String,
        time: Duration,
    },
    /// The wait for a model does not count as the script's time.
    Replies {
        replies: Result<Vec<String>, String>,
        waited: Duration,
    },
}

#[derive(Serialize, Deserialize)]
pub(super) enum ToParent {
    Read(Reading),
    Prompts(Vec<String>),
    Done(Output),
    Threw {
        error: String,
        printed: String,
    },
    Interrupted {
        printed: String,
    },
    /// The script was interrupted, but left work queued that would hold up the next one.
    Stuck,
    OutOfMemory,
}

/// What a script needs of the history.
#[derive(Serialize, Deserialize)]
pub(super) enum Reading {
    Passages {
        positions: Vec<usize>,
        with_text: bool,
    },
    /// Passages cut down to the lines that may match a JavaScript regular expression.
    Lines {
        source: String,
        flags: String,
        /// 0, or the last batch's `next`.
        start: usize,
    },
}

/// The answer to a [`Reading`], or its first part.
#[derive(Serialize, Deserialize)]
pub(super) struct Batch {
    pub passages: Vec<Passage>,
    /// Where the next part starts, if there is one.
    pub next: Option<usize>,
}

pub(super) fn send(mut pipe: impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    pipe.write_all(&line)?;
    pipe.flush()
}

/// The messages up to the end of the pipe, or to the first that is broken.
pub(super) fn messages<T: DeserializeOwned>(pipe: impl BufRead) -> impl Iterator<Item = T> {
    pipe.lines().map_while(|line| serde_json::from_str(&line.ok()?).ok())
}
