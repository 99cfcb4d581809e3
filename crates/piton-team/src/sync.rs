//! Syncs this machine's databases with the team's. No local lock is held across a call to the
//! server, so hooks never wait for it.

use std::cell::Cell;
use std::path::Path;
use std::time::Duration;

use piton_core::Forgotten;
use piton_core::forgotten::MatchMode;
use piton_store::{Erasure, Micros, Stores, TeamLink};

use crate::rules::MemberAccess;
use crate::{Error, Matches, Result, Team};

const LOCK_TIMEOUT: Duration = Duration::from_secs(10);
/// The ledger is locked for this many rules at a time.
const RULE_BATCH_SIZE: usize = 50;
const BATCH_BYTES: usize = 2 << 20;

/// What a sync did to a project's rules.
#[derive(Clone, Debug, Default)]
pub struct Synced {
    /// The number of rule changes sent.
    pub sent: usize,
    /// The number of rule changes received.
    pub received: usize,
    /// Changes that a read-only member made, and that were undone.
    pub refused: usize,
    /// The project's previous team name, if that had rules. Those rules no longer apply here.
    pub left: Option<String>,
}

impl Synced {
    /// For the user, if the changes to the project `name` were undone.
    pub fn refusal(&self, name: &str) -> Option<String> {
        (self.refused > 0).then(|| {
            format!("your role may only read {name}, so its rules are the team's again, and those that you added are saved for you alone")
        })
    }

    /// For the user, if the project has left its rules behind by becoming `name`.
    pub fn renaming(&self, name: &str) -> Option<String> {
        self.left.as_ref().map(|old| {
            format!("this project is now {name}, so the rules of {old} no longer hold here; if it was only renamed, run `git config piton.project {old}`")
        })
    }
}

/// Syncs one data folder over one connection.
pub struct Syncer<'a> {
    team: &'a Team,
    stores: Stores,
    erased_here: Cell<usize>,
}

impl<'a> Syncer<'a> {
    pub fn new(team: &'a Team, folder: &Path) -> Result<Self> {
        Ok(Self { team, stores: Stores::open(folder, LOCK_TIMEOUT)?, erased_here: Cell::new(0) })
    }

    /// How many local entries were erased or changed because of the team's erasures.
    pub fn erased_here(&self) -> usize {
        self.erased_here.get()
    }

    /// Sends and receives the rules of a project, which the team calls `name`.
    pub fn rules(&self, project: &str, name: &str) -> Result<Synced> {
        let ledger = &self.stores.ledger;
        let access = self.team.access(name)?;
        if access == MemberAccess::None {
            return Err(Error::NoMember(name.into()));
        }
        let left = ledger.link(project)?.filter(|old| old.name != name && old.rules_read > 0);
        let mut synced = Synced { left: left.map(|old| old.name), ..Synced::default() };
        let link = self.link(project, name)?;
        // Erasures come first, so that nothing which a teammate has erased is sent back.
        self.receive_erasures(&link, &[])?;
        let mut read = link.rules_read;
        let unsent = ledger.unsent_rules(project)?;
        if access == MemberAccess::Read && !unsent.is_empty() {
            // All in one step, so that the guard is never without the team's rules.
            let rules = self.team.rules_since(name, 0)?;
            ledger.change(|| {
                ledger.withdraw_rules(project, now())?;
                for (_, rule) in &rules {
                    ledger.receive_rule(project, rule, now())?;
                }
                Ok(())
            })?;
            synced.refused = unsent.len();
        } else if !unsent.is_empty() {
            for batch in unsent.chunks(10 * RULE_BATCH_SIZE) {
                self.team.send_rules(name, &Vec::from_iter(batch.iter().map(|(rule, _)| rule)))?;
                ledger.change(|| {
                    for (rule, stamp) in batch {
                        ledger.mark_sent(project, rule, *stamp)?;
                    }
                    Ok(())
                })?;
            }
            synced.sent = unsent.len();
        }
        for batch in self.team.rules_since(name, read)?.chunks(RULE_BATCH_SIZE) {
            self.update_link(project, |link| {
                // Another sync of this folder may have got further meanwhile.
                for (change, rule) in batch.iter().filter(|(change, _)| *change > link.rules_read) {
                    synced.received += usize::from(ledger.receive_rule(project, rule, now())?);
                    read = *change;
                }
                link.rules_read = link.rules_read.max(read);
                Ok(())
            })?;
        }
        self.update_link(project, |link| {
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
            MemberAccess::None => return Err(Error::NoMember(name.into())),
            MemberAccess::Read => return Err(Error::ReadOnly(name.into())),
            MemberAccess::Write => {}
        }
        self.receive_erasures(&self.link(project, name)?, &[])?;
        let mut added = 0;
        self.stores.archive.share(project, session, BATCH_BYTES, |batch| {
            added += self.team.send_entries(name, batch)?;
            progress(batch.len());
            Result::Ok(())
        })?;
        Ok(added)
    }

    /// Sends what was forgotten here, and forgets what was forgotten elsewhere in any project that
    /// has synced. Returns where the team had the words that were forgotten here.
    pub fn erasures(&self) -> Result<Matches> {
        let Stores { archive, ledger, .. } = &self.stores;
        let queue = archive.queued_erasures()?;
        let mut matches = Matches::default();
        for queued in queue.chunk_by(|a, b| a.1 == b.1) {
            let (last, name, _) = &queued[queued.len() - 1];
            let found = self.send_erasures(name, queued.iter().map(|(_, _, it)| it).collect())?;
            matches.entries += found.entries;
            matches.rules += found.rules;
            archive.dequeue_erasures(*last)?;
        }
        let sent = Vec::from_iter(queue.into_iter().map(|(_, _, erasure)| erasure));
        for link in ledger.links()?.iter().filter(|link| link.store == self.team.store) {
            self.receive_erasures(link, &sent)?;
        }
        Ok(matches)
    }

    fn send_erasures(&self, name: &str, mut erasures: Vec<&Erasure>) -> Result<Matches> {
        let forgotten =
            Forgotten::from_iter(erasures.iter().filter_map(|it| it.fingerprint().cloned()));
        // A fingerprint lets its reader test a guess, so a team that shares only rules gets none for
        // what is in no rule.
        let sends_words = !forgotten.is_empty()
            && self.team.may_write(name)?
            && self.team.may_hold(name, &forgotten)?;
        erasures.retain(|erasure| sends_words || erasure.fingerprint().is_none());
        for batch in erasures.chunks(200) {
            self.team.send_erasures(name, batch)?;
        }
        if sends_words { self.team.forget(name, &forgotten, None) } else { Ok(Matches::default()) }
    }

    /// Applies the team's new erasures to the link's project alone, skipping those in `own`.
    fn receive_erasures(&self, link: &TeamLink, own: &[Erasure]) -> Result<()> {
        let stores = &self.stores;
        let project = Some(link.project.as_str());
        let new_erasures = self.team.erasures_since(&link.name, link.erasures_read)?;
        let Some(&(last, _)) = new_erasures.last() else { return Ok(()) };
        let mut results = Vec::new();
        let mut fingerprints = Vec::new();
        for (_, erasure) in new_erasures.into_iter().filter(|(_, erasure)| !own.contains(erasure)) {
            match erasure {
                Erasure::Session(name) => {
                    results.push(stores.forget_session(project, &name, now())?)
                }
                Erasure::Words(fingerprint) => fingerprints.push(fingerprint),
                Erasure::Text(address) => {
                    if let Some(text) = stores.archive.text_at(&link.project, address)? {
                        let list = stores.ledger.forgotten();
                        fingerprints.extend(list.fingerprints_of(&text, MatchMode::Whole)?);
                    }
                }
            }
        }
        if !fingerprints.is_empty() {
            let erased = stores.forget_texts(project, &fingerprints)?;
            // This machine may have been sending those texts while the teammate erased them.
            if !erased.texts.is_empty() && self.team.may_write(&link.name)? {
                let forgotten = Forgotten::from_iter(fingerprints);
                self.team.forget(&link.name, &forgotten, Some(erased.texts.clone()))?;
            }
            results.push(erased);
        }
        for erased in &results {
            stores.announce(&link.project, erased)?;
            self.erased_here.update(|count| count + erased.entries);
        }
        Ok(self.update_link(&link.project, |link| {
            link.erasures_read = link.erasures_read.max(last);
            Ok(())
        })?)
    }

    /// The project's link. It is reset if the project's name or the team's database has changed.
    fn link(&self, project: &str, name: &str) -> piton_store::Result<TeamLink> {
        let ledger = &self.stores.ledger;
        let store = &self.team.store;
        let is_current = |link: &TeamLink| link.name == name && link.store == *store;
        let old = ledger.link(project)?;
        if let Some(link) = old.clone().filter(is_current) {
            return Ok(link);
        }
        if old.is_some() {
            self.stores.archive.unshare(project)?;
        }
        ledger.change(|| {
            ledger.lock()?;
            match ledger.link(project)? {
                Some(link) if is_current(&link) => return Ok(link),
                Some(link) if link.name == name => ledger.resend_rules(project)?,
                Some(_) => ledger.leave_team(project)?,
                None => {}
            }
            let link = TeamLink {
                project: project.into(),
                name: name.into(),
                store: store.clone(),
                ..TeamLink::default()
            };
            ledger.set_link(&link).map(|()| link)
        })
    }

    /// Updates a project's link in one transaction with whatever else `work` writes.
    fn update_link(
        &self,
        project: &str,
        work: impl FnOnce(&mut TeamLink) -> piton_store::Result<()>,
    ) -> piton_store::Result<()> {
        self.stores.ledger.change(|| {
            self.stores.ledger.lock()?;
            let Some(mut link) = self.stores.ledger.link(project)? else { return Ok(()) };
            work(&mut link)?;
            self.stores.ledger.set_link(&link)
        })
    }
}

fn now() -> Micros {
    jiff::Timestamp::now().as_microsecond()
}
