//! Embeds the conversation in the archive and the queries for it, if there is a sentence model.

use std::thread;

use anyhow::{Result, anyhow};
use piton_store::{Archive, Filter, Hit, Meaning, Unembedded, WordQuery};

use crate::models::Embeddings;

/// A text is embedded by its first this many characters, which name its subject. The time that embedding
/// takes grows with them.
const MAX_TEXT_CHARS: usize = 300;
/// Each batch is saved by itself, so that little is lost if the process is ended.
const BATCH: usize = 128;

/// Embeds some texts of the archive. `progress` is told how many more are done.
pub fn embed(
    archive: &Archive,
    embeddings: &Embeddings,
    texts: &[Unembedded],
    mut progress: impl FnMut(u64),
) -> Result<()> {
    if texts.is_empty() {
        return Ok(());
    }
    let embedder = embeddings.load().map_err(|fault| anyhow!(fault))?;
    for batch in texts.chunks(BATCH) {
        archive.embed(&embeddings.name, batch, |texts| {
            let starts = texts.iter().map(|text| start_of(text));
            embeddings.embed(&embedder, &Vec::from_iter(starts)).map_err(|fault| anyhow!(fault))
        })?;
        progress(batch.len() as u64);
    }
    Ok(())
}

/// Searches by words, and also by meaning if the archive has embeddings. A search by words alone is
/// still good, so a model that cannot be read is left for `piton doctor` to report.
pub fn search(
    archive: &Archive,
    embeddings: &Embeddings,
    query: &WordQuery<'_>,
    filter: &Filter,
    limit: usize,
) -> Result<Vec<Hit>> {
    let has_vectors = embeddings.is_expected() && archive.has_vectors(&embeddings.name)?;
    let embed = || {
        let vector = embeddings.embed(&embeddings.load().ok()?, &[query.words]).ok()?.pop()?;
        Some(Meaning { model: embeddings.name.clone(), vector })
    };
    thread::scope(|scope| {
        let embedding = has_vectors.then(|| scope.spawn(embed));
        Ok(archive.search(query, || embedding?.join().ok()?, filter, limit)?)
    })
}

fn start_of(text: &str) -> &str {
    text.char_indices().nth(MAX_TEXT_CHARS).map_or(text, |(end, _)| &text[..end])
}
