//! A short log of Piton's own faults, since a hook's message scrolls by and `doctor` comes later.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use piton_core::Masked;
use piton_store::Micros;
use serde::{Deserialize, Serialize};

/// A longer log starts afresh.
const MAX_LOG_BYTES: u64 = 64 << 10;

#[derive(Serialize, Deserialize)]
pub struct Fault {
    pub at: Micros,
    /// `hook`, `proxy` or `sync`.
    pub source: String,
    pub text: String,
}

pub fn path_in(data_dir: &Path) -> PathBuf {
    data_dir.join("faults.jsonl")
}

/// Appends a fault. A failure to do so is ignored, as the user is told of the fault anyway.
pub fn record(data_dir: &Path, source: &str, text: &str) {
    let fault =
        Fault { at: crate::time::now(), source: source.to_owned(), text: Masked::exactly(text) };
    let append = || -> io::Result<()> {
        piton_store::create_folder(data_dir)?;
        let mut file = piton_store::open_private(&path_in(data_dir))?;
        if file.metadata()?.len() > MAX_LOG_BYTES {
            fs::write(path_in(data_dir), "")?;
        }
        file.write_all(format!("{}\n", serde_json::to_string(&fault)?).as_bytes())
    };
    _ = append();
}

/// Like [`record`], for work that is tried so often that its fault would push others out of the log.
pub fn record_hourly(data_dir: &Path, source: &str, text: &str) {
    const HOUR: Micros = 60 * 60 * 1_000_000;
    let recent = since(data_dir, crate::time::now() - HOUR);
    if !recent.iter().any(|fault| fault.text == Masked::exactly(text)) {
        record(data_dir, source, text);
    }
}

/// The faults at or after `time`, oldest first.
pub fn since(data_dir: &Path, time: Micros) -> Vec<Fault> {
    let log = fs::read_to_string(path_in(data_dir)).unwrap_or_default();
    let faults = log.lines().filter_map(|line| serde_json::from_str::<Fault>(line).ok());
    faults.filter(|fault| fault.at >= time).collect()
}
