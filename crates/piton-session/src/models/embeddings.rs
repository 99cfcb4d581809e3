//! The sentence model on this machine, and the rules that it has yet to read.

use std::collections::HashSet;
use std::path::PathBuf;

use piton_core::retrieval::{IndexedRule, Vector};
use piton_model::Embedder;
use piton_store::{Book, Ledger};

use crate::rulebook::indexing::IndexedBooks;

#[derive(Clone, Default)]
pub struct Embeddings {
    /// `owner/name` on the hub.
    pub name: String,
    pub folder: PathBuf,
    /// True if the user named the model or its place, and so expects it to be there.
    pub is_chosen: bool,
    pub hub: String,
}

/// A rule, and the text to embed.
pub type Unembedded = (IndexedRule, String);

impl Embeddings {
    /// True if there is a model, or should be.
    pub fn is_expected(&self) -> bool {
        self.is_chosen || self.folder.exists()
    }

    /// Loads the model, or says why not and what to do.
    pub fn load(&self) -> Result<Embedder, String> {
        Embedder::load(&self.folder).map_err(|fault| self.advice(&fault))
    }

    pub fn embed(&self, embedder: &Embedder, texts: &[&str]) -> Result<Vec<Vector>, String> {
        let embeddings = embedder.embed(texts).map_err(|fault| self.advice(&fault))?;
        Ok(embeddings.iter().map(|embedding| Vector::new(embedding)).collect())
    }

    fn advice(&self, fault: &piton_model::Error) -> String {
        let cause = if self.folder.exists() {
            fault.to_string()
        } else {
            format!("there is no model in {}", self.folder.display())
        };
        format!("rules are matched by words alone, as {cause}; `piton model fetch` downloads it")
    }

    /// The rules of these books that have no embedding, each once.
    pub fn unembedded<'a>(
        &self,
        ledger: &Ledger,
        books: impl IntoIterator<Item = &'a Book>,
    ) -> piton_store::Result<Vec<Unembedded>> {
        let books = IndexedBooks::read(ledger, books.into_iter().collect(), &[])?;
        let (mut seen, mut found) = (HashSet::new(), Vec::new());
        // An id has one embedding. Chat has no phrases, so the same words elsewhere come first.
        let mut rules = Vec::from_iter(books.rules());
        rules.sort_by_key(|(_, rule)| rule.phrases == 0);
        for (book, rule) in rules {
            if seen.insert(rule.id) && ledger.vector(&self.name, &rule)?.is_none() {
                found.push((book, rule));
            }
        }
        let texts = books.texts_to_embed(&found)?;
        Ok(found.into_iter().map(|(_, rule)| rule).zip(texts).collect())
    }
}
