//! Output for people and for programs. Colour follows the terminal and `NO_COLOR`.

use std::io::{self, BufWriter, Write};

use anstyle::{AnsiColor, Style};
pub use piton_core::display::{abridged, counted, grouped, inert};
pub use piton_session::time::timestamp;
use serde::Serialize;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const ID: Style = AnsiColor::Cyan.on_default();

/// Prints a styled report.
pub fn print(report: &str) -> io::Result<()> {
    let (report, mut stdout) = (report.trim_end_matches('\n'), anstream::stdout());
    if stdout.current_choice() == anstream::ColorChoice::Never {
        // The stream would make a system call for each line that it strips.
        return print_verbatim(&anstream::adapter::strip_str(report).to_string());
    }
    writeln!(stdout, "{report}")
}

/// Prints text exactly as it is.
pub fn print_verbatim(text: &str) -> io::Result<()> {
    writeln!(io::stdout(), "{text}")
}

/// Prints one JSON value a line.
pub fn print_json<T: Serialize>(values: impl IntoIterator<Item = T>) -> io::Result<()> {
    let mut stdout = BufWriter::new(io::stdout().lock());
    for value in values {
        serde_json::to_writer(&mut stdout, &value)?;
        stdout.write_all(b"\n")?;
    }
    stdout.flush()
}

pub fn error(message: &str) {
    label(AnsiColor::Red, "error", message);
}

pub fn warn(message: &str) {
    label(AnsiColor::Yellow, "warning", message);
}

pub fn note(message: &str) {
    label(AnsiColor::Cyan, "note", message);
}

fn label(colour: AnsiColor, label: &str, message: &str) {
    let style = colour.on_default().bold();
    // With stderr gone too, there is nobody left to tell.
    _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", inert(message));
}
