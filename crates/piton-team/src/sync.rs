//! Brings this machine's stores and the team's together. No local lock is held across a call to the
//! server, so hooks never wait for it.

use std::path::Path;
use std::time::Duration;

use piton_store::{Archive, Erasure, Journal, Ledger, Link, Micros};

use crate::rules::Access;
use crate::{Error, Result, Team};

const PATIENCE: Duration = Duration::from_secs(10);
/// The ledger is locked for this many rules at a time.
const RULES_AT_ONCE: usize = 50;
const BYTES_AT_ONCE: usize = 2 << 20;

/// What a sync did to a project's rules.
#[derive(Clone, Debug, Default)]
pub struct Synced {
    /// Changes that went out.
    pub sent: usize,
    /// Changes that came in.
    pub received: usize,
    /// Changes that a read-only member made, and that were undone.
    pub refused: usize,
    /// The name that the project had until now, if that had rules. They no longer hold here.
    pub left: Option<String>,
}

/// A connection with the stores of one data folder.
pub struct Syncer<'a> {
    team: &'a Team,
    folder: &'a Path,
    ledger: Ledger,
    archive: Archive,
}

impl<'a> Syncer<'a> {
    /// Opens the stores.
    pub fn new(team: &'a Team, folder: &'a Path) -> Result<Self> {
        Ok(Self {
            team,
            folder,
            ledger: Ledger::open(folder, PATIENCE)?,
            archive: Archive::open(folder, PATIENCE)?,
        })
    }

    /// Sends and receives the rules of a project, which the team calls `name`.
    pub fn rules(&self, project: &str, name: &str) -> Result<Synced> {
        let (ledger, access) = (&self.ledger, self.team.access(name)?);
        if access == Access::None {
            return Err(Error::NoMember(name.into()));
        }
        let left = ledger.link(project)?.filter(|old| old.name != name && old.rules_read > 0);
        let mut synced = Synced { left: left.map(|old| old.name), ..Synced::default() };
        let mut read = self.link(project, name)?.rules_read;
        let unsent = ledger.unsent_rules(project)?;
        if access == Access::Read && !unsent.is_empty() {
            // All in one step, so that the guard is never without the team's rules.
            let rules = self.team.rules_since(name, 0)?;
            ledger.change(|| {
                ledger.withdraw_rules(project, now())?;
                rules
                    .iter()
                    .try_for_each(|(_, rule)| ledger.receive_rule(project, rule, now()).map(drop))
            })?;
            synced.refused = unsent.len();
        } else if !unsent.is_empty() {
            for batch in unsent.chunks(10 * RULES_AT_ONCE) {
                self.team.send_rules(name, &Vec::from_iter(batch.iter().map(|(rule, _)| rule)))?;
                ledger.change(|| {
                    batch
                        .iter()
                        .try_for_each(|(rule, stamp)| ledger.mark_sent(project, rule, *stamp))
                })?;
            }
            synced.sent = unsent.len();
        }
        for batch in self.team.rules_since(name, read)?.chunks(RULES_AT_ONCE) {
            self.advance(project, |link| {
                // Another sync of this folder may have got further meanwhile.
                for (change, rule) in batch.iter().filter(|(change, _)| *change > link.rules_read) {
                    synced.received += usize::from(ledger.receive_rule(project, rule, now())?);
                    read = *change;
                }
                link.rules_read = link.rules_read.max(read);
                Ok(())
            })?;
        }
        self.advance(project, |link| {
            link.synced_at = now();
            Ok(())
        })?;
        Ok(synced)
    }

    /// Sends what the team lacks of a project's history, or of one session's. `progress` is told of
    /// each batch. Returns how many entries were new to the team.
    pub fn history(
        &self,
        project: &str,
        name: &str,
        session: Option<&str>,
        mut progress: impl FnMut(usize),
    ) -> Result<usize> {
        match self.team.access(name)? {
            Access::None => return Err(Error::NoMember(name.into())),
            Access::Read => return Err(Error::ReadOnly(name.into())),
            Access::Write => {}
        }
        self.link(project, name)?;
        let mut added = 0;
        self.archive.share(project, session, BYTES_AT_ONCE, |batch| {
            added += self.team.send_entries(name, batch)?;
            progress(batch.len());
            Result::Ok(())
        })?;
        Ok(added)
    }

    /// Sends what was forgotten here, and forgets what was forgotten elsewhere in any project that
    /// has synced. Returns how many entries went from this machine.
    pub fn erasures(&self) -> Result<usize> {
        for queued in self.archive.queued_erasures()?.chunk_by(|a, b| a.1 == b.1) {
            for batch in queued.chunks(200) {
                let (last, name, _) = &batch[batch.len() - 1];
                self.team.send_erasures(
                    name,
                    &Vec::from_iter(batch.iter().map(|(_, _, erasure)| erasure)),
                )?;
                self.archive.dequeue_erasures(*last)?;
            }
        }
        let mut count = 0;
        for link in self.ledger.links()?.iter().filter(|link| link.store == self.team.store) {
            let (changes, erasures): (Vec<i64>, Vec<Erasure>) =
                self.team.erasures_since(&link.name, link.erasures_read)?.into_iter().unzip();
            let Some(&last) = changes.last() else { continue };
            count += self.erase(&link.project, &erasures)?;
            self.advance(&link.project, |link| {
                link.erasures_read = link.erasures_read.max(last);
                Ok(())
            })?;
        }
        Ok(count)
    }

    fn erase(&self, project: &str, erasures: &[Erasure]) -> piton_store::Result<usize> {
        let (ledger, texts) = (&self.ledger, self.archive.erased_texts(project, erasures)?);
        let matches = |text: &str| texts.iter().any(|erased| erased.trim() == text.trim());
        // The ledger comes first, since only the archive can tell a text from its address.
        let prompts = ledger.change(|| {
            let mut prompts = if texts.is_empty() {
                0
            } else {
                ledger.forget_matching(Some(project), &matches)?
            };
            for name in erasures.iter().filter_map(Erasure::session) {
                if ledger
                    .session(name)?
                    .is_some_and(|session| session.whereabouts.project == project)
                {
                    prompts += ledger.forget_session(name)?;
                }
            }
            Ok(prompts)
        })?;
        let erased = self.archive.erase_for_team(project, erasures)?;
        if prompts > 0 {
            ledger.scrub()?;
        }
        if !erased.sessions.is_empty() {
            if Journal::exists_in(self.folder) {
                Journal::open(self.folder, PATIENCE)?.forget(&erased.sessions, &|_| false)?;
            }
            self.archive.scrub()?;
        }
        Ok(erased.entries)
    }

    /// The project's link, made anew if its name or the database is another than before.
    fn link(&self, project: &str, name: &str) -> piton_store::Result<Link> {
        let (ledger, store) = (&self.ledger, &self.team.store);
        let is_current = |link: &Link| link.name == name && link.store == *store;
        let old = ledger.link(project)?;
        if let Some(link) = old.clone().filter(is_current) {
            return Ok(link);
        }
        if old.is_some() {
            self.archive.unshare(project)?;
        }
        ledger.change(|| {
            ledger.lock()?;
            match ledger.link(project)? {
                Some(link) if is_current(&link) => return Ok(link),
                Some(link) if link.name == name => ledger.resend_rules(project)?,
                Some(_) => ledger.leave_team(project)?,
                None => {}
            }
            let link = Link {
                project: project.into(),
                name: name.into(),
                store: store.clone(),
                ..Link::default()
            };
            ledger.set_link(&link).map(|()| link)
        })
    }

    /// Changes a link together with whatever else `work` writes.
    fn advance(
        &self,
        project: &str,
        work: impl FnOnce(&mut Link) -> piton_store::Result<()>,
    ) -> piton_store::Result<()> {
        self.ledger.change(|| {
            self.ledger.lock()?;
            let Some(mut link) = self.ledger.link(project)? else { return Ok(()) };
            work(&mut link)?;
            self.ledger.set_link(&link)
        })
    }
}

fn now() -> Micros {
    jiff::Timestamp::now().as_microsecond()
}
