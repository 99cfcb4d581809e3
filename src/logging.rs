//! `PITON_LOG`, which tells why a hook did what it did. While it is off, no subscriber exists and
//! each event costs one comparison.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use piton_core::{Masked, Redactor};
use piton_store::ForgottenList;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::MakeWriter;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

/// Starts the log. `setting` is a file's absolute path, or else a level for standard error.
pub fn start(setting: &str, data_dir: &Path) -> io::Result<()> {
    let (mut file, mut level) = (None, LevelFilter::DEBUG);
    if Path::new(setting).is_absolute() {
        file = Some(piton_store::open_private(Path::new(setting))?);
    } else if setting != "1" {
        level = setting.parse().unwrap_or(level);
    }
    let sink = Sink { file, forgotten: ForgottenList::in_folder(data_dir) };
    tracing_subscriber::fmt()
        .with_writer(sink)
        .with_target(false)
        .with_max_level(level)
        .finish()
        // The libraries' own events may quote a request's headers.
        .with(Targets::new().with_target("piton", level))
        .try_init()
        .map_err(io::Error::other)
}

/// Writes to the file or to standard error, without secrets and forgotten text.
struct Sink {
    file: Option<File>,
    forgotten: ForgottenList,
}

impl<'a> MakeWriter<'a> for Sink {
    type Writer = &'a Self;

    fn make_writer(&'a self) -> Self::Writer {
        self
    }
}

impl Write for &Sink {
    /// It is given one whole event at a time.
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        let masked = Masked::exactly(&String::from_utf8_lossy(event));
        let line = self.forgotten.texts(None).map_err(io::Error::other)?.redact(&masked);
        match self.file.as_ref() {
            Some(mut file) => file.write_all(line.as_bytes())?,
            None => io::stderr().write_all(line.as_bytes())?,
        }
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
