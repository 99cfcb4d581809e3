//! The archive as `piton ask` and scripts see it.

use anyhow::Result;
use piton_core::Id;
use piton_recall::{History, Passage};
use piton_store::{Archive, ArchivedEntry, Filter};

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
        Ok(Self { filter: context.scope(&archive, session, all)?, archive })
    }

    fn passage(&self, entry: ArchivedEntry) -> Result<Passage, String> {
        Ok(Passage {
            text: self.archive.text(&entry).map_err(|fault| fault.to_string())?,
            reference: entry.reference.to_string(),
            session: entry.session,
            role: entry.role.name().into(),
            tool: entry.tool.name,
            at: terminal::timestamp(entry.at),
        })
    }
}

impl History for Passages {
    fn each(&self, visit: &mut dyn FnMut(Passage) -> bool) -> Result<(), String> {
        for entry in self.archive.entries(&self.filter).map_err(|fault| fault.to_string())? {
            if !visit(self.passage(entry)?) {
                break;
            }
        }
        Ok(())
    }

    fn search(&self, question: &str, limit: usize) -> Result<Vec<Passage>, String> {
        let hits = self
            .archive
            .search(question, &self.filter, limit)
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
