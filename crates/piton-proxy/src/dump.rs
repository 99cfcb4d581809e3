//! `--debug-dir`: each request as it came and as it went, without headers and with secrets masked.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use piton_core::Masked;
use serde::Serialize;
use serde_json::Value;

use crate::ProxyEvent;

#[derive(Serialize)]
struct Dump<'a> {
    event: &'a ProxyEvent,
    received: Value,
    forwarded: Value,
}

pub(crate) fn write(
    folder: &Path,
    event: &ProxyEvent,
    received: &[u8],
    forwarded: &[u8],
) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    // A temporary file is new, and readable by its owner alone.
    let prefix = format!("{:.0}-{:06}-", event.t, event.seq);
    let (file, _) =
        tempfile::Builder::new().prefix(&prefix).suffix(".json").tempfile_in(folder)?.keep()?;
    let mut file = BufWriter::new(file);
    serde_json::to_writer(
        &mut file,
        &Dump { event, received: masked(received), forwarded: masked(forwarded) },
    )?;
    file.flush()
}

fn masked(body: &[u8]) -> Value {
    let mut value =
        serde_json::from_slice(body).unwrap_or_else(|_| Value::from(String::from_utf8_lossy(body)));
    mask(&mut value);
    value
}

fn mask(value: &mut Value) {
    match value {
        Value::String(text) => *text = Masked::exactly(text),
        Value::Array(values) => values.iter_mut().for_each(mask),
        Value::Object(fields) => {
            fields.retain(|key, _| {
                !matches!(key.as_str(), "authorization" | "authorization_token" | "headers")
            });
            fields.values_mut().for_each(mask);
        }
        _ => {}
    }
}
