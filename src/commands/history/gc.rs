//! `piton gc`.

use anyhow::Result;
use bytesize::ByteSize;
use piton_store::{Archive, Stores};
use serde_json::json;

use crate::cli::history::GcArgs;
use crate::commands::{Context, LOCK_TIMEOUT};
use crate::terminal::{self, counted};

pub(super) fn run(context: &Context, gc: &GcArgs) -> Result<()> {
    let before = gc.older_than.as_deref().map(|time| context.time(time)).transpose()?;
    let stores = Stores::open(&context.env.data_dir, LOCK_TIMEOUT)?;
    let erased = stores.collect(before, gc.max_size.map(|size| size.as_u64()))?;
    let bytes = stores.archive.size()?;
    let shown = |bytes: u64| ByteSize(bytes).display().si().to_string();
    // An archive of format 1 cannot be shortened in place.
    if erased.has_traces && Archive::path_in(&context.env.data_dir).metadata()?.len() > 2 * bytes {
        terminal::warn(&format!(
            "the archive's file keeps its size and will reuse the space; it shrinks at a later gc that has {} of free disk",
            shown(2 * bytes)
        ));
    }
    if context.json {
        let (entries, sessions, prompts) = (erased.entries, erased.sessions, erased.prompts);
        let report =
            json!({"entries": entries, "sessions": sessions, "prompts": prompts, "bytes": bytes});
        return Ok(terminal::print_json([report])?);
    }
    Ok(terminal::print(&format!(
        "Removed {} of {}, and {}. The archive has {}.",
        counted(erased.entries, "entry"),
        counted(erased.sessions.len(), "session"),
        counted(erased.prompts, "prompt"),
        shown(bytes)
    ))?)
}
