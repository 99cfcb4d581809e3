//! A small file for each proxy, so that commands find it by name and never have to try a port.

use std::path::{Path, PathBuf};
use std::{fs, io};

use piton_session::text_file;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy)]
pub enum RecordKind {
    /// Written by a proxy for as long as it runs.
    Running,
    /// Written by `enable`.
    Service,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ProxyRecord {
    /// The host and port.
    pub address: String,
    /// The shell profile that points at it.
    pub profile: Option<PathBuf>,
    /// The base URLs that the profile has replaced, as upstreams.
    pub anthropic_upstream: Option<String>,
    pub openai_upstream: Option<String>,
    pub openai_path: Option<String>,
}

impl ProxyRecord {
    pub fn at(address: String) -> Self {
        Self { address, ..Self::default() }
    }

    pub fn read(data_dir: &Path, name: &str, role: RecordKind) -> Option<Self> {
        serde_json::from_slice(&fs::read(path(data_dir, name, role)).ok()?).ok()
    }

    /// The named instances that `enable` has recorded.
    pub fn service_names(data_dir: &Path) -> Vec<String> {
        let name_of = |entry: fs::DirEntry| {
            let file = entry.file_name().into_string().ok()?;
            Some(file.strip_prefix("service-")?.strip_suffix(".json")?.to_owned())
        };
        let entries = fs::read_dir(data_dir).into_iter().flatten().flatten();
        let mut names = Vec::from_iter(entries.filter_map(name_of));
        names.sort();
        names
    }

    pub fn write(&self, data_dir: &Path, name: &str, role: RecordKind) -> io::Result<()> {
        piton_store::create_folder(data_dir)?;
        text_file::replace(&path(data_dir, name, role), &serde_json::to_vec(self)?)
    }

    /// A record that stays behind only makes `status` report a proxy that does not answer.
    pub fn remove(data_dir: &Path, name: &str, role: RecordKind) {
        _ = fs::remove_file(path(data_dir, name, role));
    }
}

fn path(data_dir: &Path, name: &str, role: RecordKind) -> PathBuf {
    let role = match role {
        RecordKind::Running => "running",
        RecordKind::Service => "service",
    };
    data_dir.join(if name.is_empty() {
        format!("{role}.json")
    } else {
        format!("{role}-{name}.json")
    })
}
