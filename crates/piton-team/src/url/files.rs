//! libpq's service files and password file.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use super::Options;
use crate::{Error, Result};

/// Reads a file without its byte order mark.
pub(crate) fn read(path: &Path) -> std::io::Result<Vec<u8>> {
    let bytes = fs::read(path)?;
    Ok(bytes.strip_prefix("\u{feff}".as_bytes()).map(Vec::from).unwrap_or(bytes))
}

/// Whether a file has any of these permission bits. Windows has none.
#[cfg(unix)]
pub(crate) fn permits(metadata: &Metadata, bits: u32) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & bits != 0
}

#[cfg(not(unix))]
pub(crate) fn permits(_: &Metadata, _: u32) -> bool {
    false
}

/// Fills in `options` from the first of `paths` that defines the service. Returns whether any does.
pub(super) fn apply_service(name: &str, paths: &[PathBuf], options: &mut Options) -> Result<bool> {
    let heading = format!("[{name}]");
    for path in paths.iter().filter(|path| path.exists()) {
        let source = path.display().to_string();
        let bytes = read(path).map_err(|error| Error::file(path, &error))?;
        let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n");
        let mut lines = (1..).zip(text.lines().map(str::trim));
        if !lines.any(|(_, line)| line.starts_with(&heading)) {
            continue;
        }
        for (number, line) in lines.take_while(|(_, line)| !line.starts_with('[')) {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let setting = line.split_once('=');
            let Some((name, value)) =
                setting.filter(|(name, _)| *name != "service" && !name.contains(' '))
            else {
                return Err(Error::Option(format!(
                    "line {number} of {source} is not valid; write NAME=VALUE, with no space around = and no other service"
                )));
            };
            options.fill(name, value, &source)?;
        }
        return Ok(true);
    }
    Ok(false)
}

/// The password on the first line that matches `login`, which is the host, port, database and user.
/// The error says why there is none.
pub(crate) fn password(path: &Path, login: [&str; 4]) -> std::result::Result<Vec<u8>, String> {
    let name = path.display();
    if fs::metadata(path).is_ok_and(|metadata| metadata.is_file() && permits(&metadata, 0o077)) {
        return Err(format!("{name} is ignored until `chmod 600` keeps others out of it"));
    }
    let bytes = if path.is_file() { read(path).unwrap_or_default() } else { Vec::new() };
    let lines = bytes.split(|&byte| byte == b'\n').filter(|line| !line.starts_with(b"#"));
    let matches = |(field, wanted): (&Vec<u8>, &str)| field == b"*" || field == wanted.as_bytes();
    lines
        .map(|line| fields(line.strip_suffix(b"\r").unwrap_or(line)))
        .find(|fields| fields.len() > login.len() && fields.iter().zip(login).all(matches))
        .map(|mut fields| fields.swap_remove(login.len()))
        .ok_or_else(|| format!("there is none in the URL, PGPASSWORD or {name}"))
}

/// Splits a line at its colons. A backslash escapes the next byte.
fn fields(line: &[u8]) -> Vec<Vec<u8>> {
    let (mut fields, mut field) = (Vec::new(), Vec::new());
    let mut bytes = line.iter().copied();
    while let Some(byte) = bytes.next() {
        match byte {
            b':' => fields.push(std::mem::take(&mut field)),
            b'\\' => field.push(bytes.next().unwrap_or(byte)),
            _ => field.push(byte),
        }
    }
    fields.push(field);
    fields
}
