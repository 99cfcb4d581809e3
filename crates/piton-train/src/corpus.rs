//! Reads the labelled lines. The crate's README has the format.

use anyhow::{Context, Result};
use piton_core::Kind;
use piton_core::triage::{self, features};

pub struct Example {
    pub kind: Kind,
    /// The harm of forgetting the line, from 0 to 1.
    pub harm: f64,
    /// Whether it is typed in chat, and not from a document.
    pub is_chat: bool,
    pub text: String,
    /// The features of each sentence.
    pub sentences: Vec<Vec<u32>>,
}

pub fn read(lines: &str) -> Result<Vec<Example>> {
    let read_one = |line| parse(line).with_context(|| format!("not an example: {line}"));
    lines.lines().map(read_one).collect()
}

fn parse(line: &str) -> Option<Example> {
    let [kind, harm, style, text] = line.splitn(4, " | ").collect::<Vec<_>>().try_into().ok()?;
    let kind = Kind::ALL[["c", "p", "b", "f", "e"].iter().position(|&letter| letter == kind)?];
    let harm = f64::from(harm.parse::<u8>().ok().filter(|&harm| harm <= 3)?) / 3.0;
    let sentences = triage::sentences(text).map(features::of).collect();
    Some(Example { kind, harm, is_chat: style == "t", text: text.into(), sentences })
}
