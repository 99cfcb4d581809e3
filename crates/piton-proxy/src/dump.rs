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

/// The body is masked as one text, so that a key is seen together with its value.
fn masked(body: &[u8]) -> Value {
    let text = Masked::exactly(&String::from_utf8_lossy(body));
    let mut value = serde_json::from_str(&text).unwrap_or_else(|_| Value::from(text));
    remove_credentials(&mut value);
    value
}

/// Removes the fields in which a request passes credentials on to other servers.
fn remove_credentials(value: &mut Value) {
    match value {
        Value::Array(values) => {
            for value in values {
                remove_credentials(value);
            }
        }
        Value::Object(fields) => {
            fields.retain(|key, _| {
                !matches!(key.as_str(), "authorization" | "authorization_token" | "headers")
            });
            for value in fields.values_mut() {
                remove_credentials(value);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn masks_values_by_their_keys_and_drops_headers() {
        let body = json!({"input": {"password": "open sesame", "port": 1}, "headers": {"a": "b"}});
        assert_eq!(
            masked(body.to_string().as_bytes()),
            json!({"input": {"password": "[REDACTED:SECRET]", "port": 1}})
        );
    }
}
