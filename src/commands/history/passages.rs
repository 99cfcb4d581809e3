//! The archive as `piton ask` and scripts see it.

use anyhow::Result;
use piton_core::Id;
use piton_core::search::Pattern;
use piton_recall::{History, Passage, PassageList};
use piton_store::{Archive, ArchivedEntry, Filter, Listing};

use crate::commands::Context;
use crate::terminal;

pub(in crate::commands) struct Passages {
    archive: Archive,
    filter: Filter,
}

impl Passages {
    /// A session's, every project's, or else this project's.
    pub fn of(context: &Context, session: Option<&str>, all: bool) -> Result<Self> {
        let archive = context.fresh_archive()?;
        let filter = Filter { omits_hidden: true, ..context.scope(&archive, session, all)? };
        Ok(Self { filter, archive })
    }

    fn passage(&self, entry: ArchivedEntry) -> Result<Passage, String> {
        let text = self.archive.text(&entry).map_err(|fault| fault.to_string())?;
        Ok(passage_of((entry, text)))
    }
}

fn passage_of((entry, text): (ArchivedEntry, String)) -> Passage {
    Passage {
        reference: entry.reference.to_string(),
        session: entry.session,
        role: entry.role.name().into(),
        tool: entry.tool.name,
        at: terminal::timestamp(entry.at),
        text,
    }
}

struct Listed(Listing);

impl PassageList for Listed {
    fn count(&self) -> usize {
        self.0.count()
    }

    fn bytes(&self) -> Result<usize, String> {
        self.0.bytes().map_err(|fault| fault.to_string())
    }

    fn read(&self, positions: &[usize], with_text: bool) -> Result<Vec<Passage>, String> {
        let entries = self.0.read(positions, with_text).map_err(|fault| fault.to_string())?;
        Ok(entries.into_iter().map(|it| it.map(passage_of).unwrap_or_default()).collect())
    }

    fn candidates(&self, pattern: &Pattern) -> Result<Vec<usize>, String> {
        self.0.candidates(pattern).map_err(|fault| fault.to_string())
    }
}

impl History for Passages {
    fn list(&self) -> Result<Box<dyn PassageList>, String> {
        let listing = self.archive.listing(&self.filter).map_err(|fault| fault.to_string())?;
        Ok(Box::new(Listed(listing)))
    }

    fn search(&self, question: &str, limit: usize) -> Result<Vec<Passage>, String> {
        let hits = self
            .archive
            .best_entries(question, &self.filter, limit)
            .map_err(|fault| fault.to_string())?;
        hits.into_iter().map(|hit| self.passage(hit.entry)).collect()
    }

    fn text_of(&self, reference: &str) -> Result<Option<String>, String> {
        let Some(ids) = Id::starting_with(reference).filter(|ids| ids.start() == ids.end()) else {
            return Ok(None);
        };
        let found = self.archive.find(&ids, self.filter.project.as_deref());
        found
            .and_then(|found| found.first().map(|entry| self.archive.text(entry)).transpose())
            .map_err(|fault| fault.to_string())
    }
}
