//! Output for people and for programs. Colour follows the terminal and `NO_COLOR`.

use std::io::{self, BufWriter, Write};

use anstyle::{AnsiColor, Style};
use piton_store::Micros;
use serde::Serialize;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const ID: Style = AnsiColor::Cyan.on_default();

/// Prints a styled report.
pub fn print(report: &str) -> io::Result<()> {
    writeln!(anstream::stdout(), "{}", report.trim_end_matches('\n'))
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

/// Text from files and prompts, without the control characters that would drive a terminal.
pub fn inert(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}")
}

/// The start of a text, on one line.
pub fn abridged(text: &str, longest: usize) -> String {
    let line = inert(&text.split_whitespace().take(longest).collect::<Vec<_>>().join(" "));
    match line.char_indices().nth(longest) {
        Some((cut, _)) => format!("{}…", line[..cut].trim_end()),
        None => line,
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    match (count, noun) {
        (1, _) => format!("1 {noun}"),
        (_, "entry") => format!("{count} entries"),
        _ => format!("{count} {noun}s"),
    }
}

/// With commas between the thousands.
pub fn grouped(number: i64) -> String {
    format!("{}{}", if number < 0 { "-" } else { "" }, indicatif::HumanCount(number.unsigned_abs()))
}

/// RFC 3339 in UTC, to the second.
pub fn timestamp(at: Micros) -> String {
    jiff::Timestamp::from_second(at / 1_000_000).unwrap_or_default().to_string()
}

/// The day in UTC.
pub fn date(at: Micros) -> String {
    timestamp(at).chars().take_while(|&character| character != 'T').collect()
}
