//! The messages between parent and child: one JSON value per line.

use std::io::{self, BufRead, Write};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Output, SandboxLimits};
use crate::Passage;

#[derive(Serialize, Deserialize)]
pub(super) enum ToChild {
    Start(SandboxLimits),
    Load(Vec<Passage>),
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
    Loaded,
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
