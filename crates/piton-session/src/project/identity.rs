//! Finds a project's id, which stays the same wherever its folder goes.
//!
//! The id is the path at which the project was first seen, with `#2` or the like added if another
//! project has that id. It is a key and not a place: the ledger's locations say where a project is.

use std::path::{Path, PathBuf};

use piton_store::{
    Checkout, CheckoutKind, Ledger, Location, LocationState, Micros, Result, Session,
};

use super::{Project, checkout, text_of};
use crate::Environment;

impl Project {
    /// Sets the id of a project that the user works in, and records where it is.
    pub fn identify(&mut self, ledger: &Ledger, now: Micros) -> Result<()> {
        let mut here = checkout::read(&self.folder);
        if here.kind == CheckoutKind::Unknown {
            return self.identify_by_path(ledger);
        }
        if here.kind == CheckoutKind::Repository && here.token.is_empty() && ledger.is_on_disk()? {
            here.token = checkout::add_token(&self.folder).unwrap_or_default();
        }
        self.id = register(ledger, here, now)?;
        Ok(())
    }

    /// Sets the id if this is a checkout of the session's project. It is for tool calls, so it
    /// runs no program and writes only if the project has moved.
    pub fn identify_in(&mut self, ledger: &Ledger, session: &Session, now: Micros) -> Result<()> {
        let project = &session.location.project;
        if self.worktree == Path::new(&session.location.worktree) {
            self.id.clone_from(project);
            return Ok(());
        }
        // The path may be the id of the session's project, from before that moved.
        self.id.clear();
        let here = checkout::read_briefly(&self.folder);
        let own = ledger.locations_of(project)?;
        let is_current = |known: &Location| {
            known.state == LocationState::Current && known.checkout.path == here.path
        };
        if own.iter().any(is_current) {
            self.id.clone_from(project);
        } else if same_folder(&own, &here).or_else(|| same_token(&own, &here)).is_some() {
            self.id = register(ledger, checkout::read(&self.folder), now)?;
        }
        Ok(())
    }

    /// For a folder that is gone: takes the project that was there last, where it is now.
    fn identify_by_path(&mut self, ledger: &Ledger) -> Result<()> {
        let Some(last) = ledger.locations_at(&text_of(&self.folder))?.into_iter().next() else {
            return Ok(());
        };
        self.id = last.project;
        if let Some(folder) = folder_of(ledger, &self.id)? {
            if self.worktree == self.folder {
                self.worktree.clone_from(&folder);
            }
            self.folder = folder;
        }
        Ok(())
    }
}

/// The folder that holds a project now, if it is where it was last seen.
pub fn folder_of(ledger: &Ledger, project: &str) -> Result<Option<PathBuf>> {
    let locations = ledger.locations_of(project)?;
    if locations.is_empty() {
        return Ok(Some(project.into()));
    }
    let mut current = locations.into_iter().filter(|known| known.state == LocationState::Current);
    let found = current.find(|known| {
        known.checkout.kind == CheckoutKind::Unknown || is_still_there(&known.checkout)
    });
    Ok(found.map(|known| known.checkout.path.into()))
}

/// The project of a past session that ran in `cwd` at some time. Another may be there by now.
pub fn id_in_the_past(
    ledger: &Ledger,
    env: &Environment,
    cwd: &Path,
    session: Option<&str>,
    at: Option<Micros>,
) -> Result<String> {
    let mut locations = Vec::new();
    if cwd.is_dir() {
        let here = checkout::read(&Project::around(cwd, env).folder);
        register(ledger, here.clone(), env.now)?;
        locations = ledger.locations_at(&here.path)?;
    } else {
        for folder in cwd.ancestors().take_while(|&above| Some(above) != env.home()) {
            locations = ledger.locations_at(&text_of(folder))?;
            locations
                .retain(|known| folder == cwd || known.checkout.kind == CheckoutKind::Repository);
            if !locations.is_empty() {
                break;
            }
        }
    }
    if let Some(name) = session
        && let Some(session) = ledger.session(name)?
        && locations.iter().any(|known| known.project == session.location.project)
    {
        return Ok(session.location.project);
    }
    let then = locations.iter().find(|known| at.is_none_or(|at| known.since <= at));
    Ok(then.or(locations.last()).map_or_else(|| text_of(cwd), |known| known.project.clone()))
}

/// Returns the id of a checkout's project, which is new if the ledger knows of none. Takes no lock
/// if the checkout is as it was last seen.
fn register(ledger: &Ledger, mut here: Checkout, now: Micros) -> Result<String> {
    if let Some(known) = current_at(ledger, &here.path)?
        && known.checkout == here
    {
        return Ok(known.project);
    }
    ledger.lock()?;
    examine_unknown(ledger)?;
    let (locations, current) = (ledger.locations()?, current_at(ledger, &here.path)?);
    if let Some(known) = &current
        && is_unchanged(&known.checkout, &here)
    {
        ledger.update_checkout(&here)?;
        return Ok(known.project.clone());
    }

    let folder = PathBuf::from(&here.path);
    let earlier = same_folder(&locations, &here)
        .or_else(|| same_token(&locations, &here))
        .or_else(|| same_repository(&locations, &here));
    let project = match earlier {
        Some(earlier) => {
            if has_left(ledger, earlier, &here)? {
                ledger.move_project(&earlier.project, &earlier.checkout.path, &here.path)?;
            }
            earlier.project.clone()
        }
        None => unused_id(&locations, &here.path),
    };
    // Without inodes, what looks like a copy may be the original under another mount.
    let is_copy = !here.git_inode.is_empty()
        && locations.iter().any(|it| it.project != project && has_same_token(&it.checkout, &here));
    if is_copy && ledger.is_on_disk()? {
        here.token = checkout::replace_token(&folder).unwrap_or(here.token);
    }
    // A folder that is known, or older than the last arrival here, was made elsewhere.
    let last_arrival = current.map_or(0, |known| known.since);
    let since = match checkout::created_at(&folder) {
        Some(created) if earlier.is_none() && created > last_arrival => Some(created),
        _ => checkout::changed_at(&folder),
    };
    ledger.add_location(&project, &here, since.unwrap_or(now))?;
    Ok(project)
}

fn current_at(ledger: &Ledger, path: &str) -> Result<Option<Location>> {
    let locations = ledger.locations_at(path)?;
    Ok(locations.into_iter().find(|known| known.state == LocationState::Current))
}

/// Looks at the projects that an older ledger knew by their paths alone, so that they too can be
/// recognised if they move before their next visit.
fn examine_unknown(ledger: &Ledger) -> Result<()> {
    let locations = ledger.locations()?;
    for Location { state, checkout: known, .. } in &locations {
        if *state != LocationState::Current || known.kind != CheckoutKind::Unknown {
            continue;
        }
        let found = checkout::read(Path::new(&known.path));
        let is_another_project =
            same_folder(&locations, &found).or_else(|| same_token(&locations, &found)).is_some();
        if found.kind != CheckoutKind::Unknown && !is_another_project {
            ledger.update_checkout(&found)?;
        }
    }
    Ok(())
}

/// Finds the same folder on the same file system, under whatever name.
fn same_folder<'a>(locations: &'a [Location], here: &Checkout) -> Option<&'a Location> {
    locations.iter().find(|known| is_same_folder(&known.checkout, here))
}

/// Finds a repository that was restored in place or moved to another file system. If the one that
/// had the token is still there, `here` is a copy of it.
fn same_token<'a>(locations: &'a [Location], here: &Checkout) -> Option<&'a Location> {
    let holders = Vec::from_iter(locations.iter().filter(|known| {
        known.state != LocationState::Moved && has_same_token(&known.checkout, here)
    }));
    let is_gone = |project: &str| {
        !holders.iter().any(|known| known.project == project && is_still_there(&known.checkout))
    };
    let restored = holders.iter().find(|known| known.checkout.path == here.path);
    restored.or_else(|| holders.iter().find(|known| is_gone(&known.project))).copied()
}

/// Finds a checkout that was made again at its path, or one that had no token and has moved.
fn same_repository<'a>(locations: &'a [Location], here: &Checkout) -> Option<&'a Location> {
    let candidates = || locations.iter().filter(|known| known.state != LocationState::Moved);
    let remade = candidates()
        .find(|known| known.checkout.path == here.path && is_remade(&known.checkout, here));
    remade.or_else(|| {
        candidates().find(|Location { checkout: known, .. }| {
            known.token.is_empty()
                && known.remotes == here.remotes
                && is_same_text(&known.first_commit, &here.first_commit)
                && !Path::new(&known.path).exists()
        })
    })
}

/// True if `here` is what the user would call the same project as `known`, which was at its path.
fn is_remade(known: &Checkout, here: &Checkout) -> bool {
    match (known.kind, here.kind) {
        (CheckoutKind::Repository, CheckoutKind::Repository) => {
            let is_shared = |remote| here.remotes.lines().any(|own| own == remote);
            let signs = [&known.git_inode, &known.token, &known.remotes, &known.first_commit];
            signs.iter().all(|sign| sign.is_empty())
                || known.remotes.lines().any(is_shared)
                || is_same_text(&known.first_commit, &here.first_commit)
                || (!known.first_commit.is_empty()
                    && checkout::has_commit(Path::new(&here.path), &known.first_commit))
        }
        (CheckoutKind::Folder, CheckoutKind::Folder) | (CheckoutKind::Unknown, _) => true,
        // Only inodes tell a folder that has gained or lost git from a new one.
        _ => known.folder_inode.is_empty(),
    }
}

/// True if the project has come to `here` from `earlier`, and has no checkout left there.
fn has_left(ledger: &Ledger, earlier: &Location, here: &Checkout) -> Result<bool> {
    if earlier.state == LocationState::Moved || earlier.checkout.path == here.path {
        return Ok(false);
    }
    let current = current_at(ledger, &earlier.checkout.path)?;
    Ok(!current.is_some_and(|it| it.project == earlier.project && is_still_there(&it.checkout)))
}

fn is_still_there(known: &Checkout) -> bool {
    let found = checkout::read_briefly(Path::new(&known.path));
    is_unchanged(known, &found) || has_same_token(known, &found)
}

/// True if nothing shows that `found`, at the path of `known`, is another folder.
fn is_unchanged(known: &Checkout, found: &Checkout) -> bool {
    let has_no_inodes = known.folder_inode.is_empty() && found.folder_inode.is_empty();
    is_same_folder(known, found)
        || (has_no_inodes && known.kind == found.kind && known.token == found.token)
}

/// A folder stays the same when it gains or loses git, but not when its repository is exchanged.
fn is_same_folder(known: &Checkout, found: &Checkout) -> bool {
    if known.kind == CheckoutKind::Repository && found.kind == CheckoutKind::Repository {
        is_same_text(&known.git_inode, &found.git_inode)
    } else {
        is_same_text(&known.folder_inode, &found.folder_inode)
    }
}

fn has_same_token(known: &Checkout, found: &Checkout) -> bool {
    is_same_text(&known.token, &found.token)
}

/// An empty text is unknown, and so equals nothing.
fn is_same_text(one: &str, other: &str) -> bool {
    !one.is_empty() && one == other
}

fn unused_id(locations: &[Location], path: &str) -> String {
    let (mut id, mut number) = (path.to_owned(), 1);
    while locations.iter().any(|known| known.project == id) {
        number += 1;
        id = format!("{path}#{number}");
    }
    id
}
