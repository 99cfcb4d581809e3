//! `piton model`, and the optional models as other commands use them.

use std::fs::File;

use anyhow::{Result, anyhow};
use indicatif::{ProgressBar, ProgressStyle};
use piton_core::Item;
use piton_model::{Hub, Progress};
use piton_session::archive::meaning;
use piton_session::rulebook::Rulebook;
use serde_json::json;

use super::Context;
use crate::cli::ModelCommand;
use crate::terminal::{self, counted};

/// Each batch is saved by itself, so that hooks can use it and never wait long for the store.
const BATCH: usize = 128;

pub(super) fn run(context: &Context, command: &ModelCommand) -> Result<()> {
    let embeddings = &context.env.embeddings;
    if matches!(command, ModelCommand::Fetch) && embeddings.load().is_err() {
        let bar = bar("{msg:18} {wide_bar} {bytes}/{total_bytes}")?;
        let mut show = |progress| match progress {
            Progress::Bytes { file, done, total } => {
                bar.set_message(file);
                bar.set_length(total.unwrap_or(done));
                bar.set_position(done);
            }
            Progress::Waiting(notice) => bar.suspend(|| terminal::note(&notice)),
        };
        let hub = Hub::new(&embeddings.hub, Hub::users_token());
        let fetched = piton_model::fetch(&hub, &embeddings.name, &embeddings.folder, &mut show);
        bar.finish_and_clear();
        fetched?;
    }
    embeddings.load().map_err(|fault| anyhow!(fault))?;
    let (count, texts) = (context.embed_rules()?, context.embed_archive()?);
    let (name, folder) = (&embeddings.name, embeddings.folder.to_string_lossy());
    if context.json {
        terminal::print_json([
            json!({"model": name, "folder": folder, "embedded": count, "texts": texts}),
        ])?;
    } else {
        let mut report =
            format!("{name} is in {folder}; it embedded {}", counted(count, "new rule"));
        if texts > 0 {
            report += &format!(" and {}", counted(texts, "archived text"));
        }
        terminal::print(&terminal::inert(&report))?;
    }
    Ok(())
}

impl Context {
    /// Embeds what a command has just saved, if there is a model. The rules are safe either way.
    pub(super) fn embed_if_able(&self) {
        if self.env.embeddings.is_expected()
            && let Err(fault) = self.embed_rules()
        {
            let fault = fault.to_string();
            if self.change(|ledger| Ok(ledger.tell_once(&fault)?)).unwrap_or(true) {
                terminal::warn(&fault);
            }
        }
    }

    /// Returns how many rules lacked an embedding.
    fn embed_rules(&self) -> Result<usize> {
        let embeddings = &self.env.embeddings;
        let embedder = embeddings.load().map_err(|fault| anyhow!(fault))?;
        let rulebook =
            self.change(|ledger| Ok(Rulebook::whole(ledger, &self.env, &self.project)?))?;
        // Several hooks may ask at once; all but the first then find nothing left to do.
        let turn = File::open(embeddings.folder.join("config.json"))?;
        turn.lock()?;
        let rules = self.change(|ledger| {
            Ok(embeddings.unembedded(ledger, rulebook.sources.iter().map(|source| &source.book))?)
        })?;
        let bar = bar("Embedding {wide_bar} {pos}/{len}")?;
        bar.set_length(rules.len() as u64);
        for batch in rules.chunks(BATCH) {
            let texts: Vec<&str> = batch.iter().map(|(_, text)| text.as_str()).collect();
            let vectors = embeddings.embed(&embedder, &texts).map_err(|fault| anyhow!(fault))?;
            self.change(|ledger| {
                for ((rule, _), vector) in batch.iter().zip(&vectors) {
                    ledger.set_vector(&embeddings.name, rule, vector)?;
                }
                Ok(())
            })?;
            bar.inc(batch.len() as u64);
        }
        bar.finish_and_clear();
        Ok(rules.len())
    }

    /// Returns how many texts of the archive lacked an embedding.
    pub(super) fn embed_archive(&self) -> Result<usize> {
        let (archive, embeddings) = (self.archive()?, &self.env.embeddings);
        let texts = archive.unembedded(&embeddings.name, None)?;
        let bar = bar("Embedding the archive {wide_bar} {eta} left; it is safe to stop")?;
        bar.set_length(texts.len() as u64);
        let embedded = meaning::embed(&archive, embeddings, &texts, |count| bar.inc(count));
        bar.finish_and_clear();
        embedded.map(|()| texts.len())
    }

    /// Lets the user's language model, if there is one, pin what the classifier would not.
    pub(super) fn second_opinion<'a>(&self, items: impl IntoIterator<Item = &'a mut Item>) {
        if !self.has_judge_failed.get()
            && let Some(endpoint) = &self.env.judge
            && let Err(fault) = endpoint.review(items)
        {
            self.has_judge_failed.set(true);
            terminal::warn(&format!("{fault}; the built-in classifier decides the rest"));
        }
    }
}

/// A progress bar, which is drawn only on a terminal.
pub(super) fn bar(template: &str) -> Result<ProgressBar> {
    Ok(ProgressBar::no_length().with_style(ProgressStyle::with_template(template)?))
}
