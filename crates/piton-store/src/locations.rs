//! Where each project's checkout is and has been, so that its id can stay the same when it moves.

use std::path::MAIN_SEPARATOR_STR;

use rusqlite::{Params, Row, params};

use crate::{Ledger, Micros, Result};

const COLUMNS: &str =
    "project, state, since, path, kind, folder_inode, git_inode, token, remotes, first_commit";

/// What is at a checkout's path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CheckoutKind {
    /// Nothing is there, or the path has not been inspected.
    #[default]
    Unknown,
    /// A folder without git.
    Folder,
    /// A git repository.
    Repository,
}

/// The facts that identify a project's folder. A string is empty if its value is unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Checkout {
    /// The folder.
    pub path: String,
    /// What is there.
    pub kind: CheckoutKind,
    /// The folder's inode number and time of creation, which a rename keeps and a copy does not.
    pub folder_inode: String,
    /// The git folder's inode number and time of creation.
    pub git_inode: String,
    /// A random string in the git folder, which travels with every move, copy and backup.
    pub token: String,
    /// The git remotes, one per line.
    pub remotes: String,
    /// The first commit that was checked out in it.
    pub first_commit: String,
}

/// Whether a checkout is still at a path, as far as the ledger knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LocationState {
    /// This checkout is the last one that was seen at the path.
    Current,
    /// Another checkout has been seen at the path since.
    Replaced,
    /// This checkout has been seen at another path since.
    Moved,
}

/// A period during which a project's checkout was at one path.
#[derive(Clone, Debug)]
pub struct Location {
    /// The project's id.
    pub project: String,
    /// Whether the checkout is still at the path.
    pub state: LocationState,
    /// Roughly when the checkout came to the path.
    pub since: Micros,
    /// The checkout as it was last seen there.
    pub checkout: Checkout,
}

impl CheckoutKind {
    fn name(self) -> &'static str {
        match self {
            Self::Unknown => "unknown",
            Self::Folder => "folder",
            Self::Repository => "repository",
        }
    }
}

fn read(row: &Row<'_>) -> rusqlite::Result<Location> {
    let state = match row.get_ref(1)?.as_str()? {
        "current" => LocationState::Current,
        "moved" => LocationState::Moved,
        _ => LocationState::Replaced,
    };
    let kind = match row.get_ref(4)?.as_str()? {
        "folder" => CheckoutKind::Folder,
        "repository" => CheckoutKind::Repository,
        _ => CheckoutKind::Unknown,
    };
    let checkout = Checkout {
        path: row.get(3)?,
        kind,
        folder_inode: row.get(5)?,
        git_inode: row.get(6)?,
        token: row.get(7)?,
        remotes: row.get(8)?,
        first_commit: row.get(9)?,
    };
    Ok(Location { project: row.get(0)?, state, since: row.get(2)?, checkout })
}

impl Ledger {
    /// Every location, the latest first.
    pub fn locations(&self) -> Result<Vec<Location>> {
        self.locations_where("true", [])
    }

    /// The locations at a path, the latest first. Only the latest can be current.
    pub fn locations_at(&self, path: &str) -> Result<Vec<Location>> {
        self.locations_where("path = ?", [path])
    }

    /// A project's locations, the latest first.
    pub fn locations_of(&self, project: &str) -> Result<Vec<Location>> {
        self.locations_where("project = ?", [project])
    }

    fn locations_where(&self, condition: &str, values: impl Params) -> Result<Vec<Location>> {
        let sql = format!("SELECT {COLUMNS} FROM locations WHERE {condition} ORDER BY id DESC");
        self.rows(&sql, values, read)
    }

    /// Records that a project's checkout has come to a path, in place of any other.
    pub fn add_location(&self, project: &str, checkout: &Checkout, since: Micros) -> Result<()> {
        self.write(
            "UPDATE locations SET state = 'replaced' WHERE path = ? AND state = 'current'",
            [&checkout.path],
        )?;
        self.write(
            "INSERT INTO locations (project, path, since) VALUES (?, ?, ?)",
            params![project, checkout.path, since],
        )?;
        self.update_checkout(checkout)
    }

    /// Updates what is known of the checkout that is current at its path.
    pub fn update_checkout(&self, checkout: &Checkout) -> Result<()> {
        let Checkout { path, kind, folder_inode, git_inode, token, remotes, first_commit } =
            checkout;
        self.write(
            "UPDATE locations SET kind = ?, folder_inode = ?, git_inode = ?, token = ?, remotes = ?,
             first_commit = ? WHERE path = ? AND state = 'current'",
            params![kind.name(), folder_inode, git_inode, token, remotes, first_commit, path],
        )
        .map(drop)
    }

    /// Marks a project as moved from `old` to `new`, and rewrites its stored paths below `old`.
    pub fn move_project(&self, project: &str, old: &str, new: &str) -> Result<()> {
        self.write(
            "UPDATE locations SET state = 'moved' WHERE project = ? AND path = ?",
            [project, old],
        )?;
        let in_own_book = "book IN (SELECT id FROM books WHERE project = ?1)";
        for (table, column, condition) in [
            ("sessions", "worktree", "project = ?1"),
            ("books", "place", "project = ?1 AND kind = 'file'"),
            ("books", "name", "project = ?1 AND kind = 'file'"),
            ("rules", "file", in_own_book),
        ] {
            let sql = format!(
                "UPDATE OR IGNORE {table} SET {column} = ?3 || substr({column}, length(?2) + 1)
                 WHERE {condition} AND instr({column} || ?4, ?2 || ?4) = 1"
            );
            self.write(&sql, [project, old, new, MAIN_SEPARATOR_STR])?;
        }
        Ok(())
    }

    /// False for a ledger in memory, of which nothing is kept.
    pub fn is_on_disk(&self) -> Result<bool> {
        let sql = "SELECT 1 FROM pragma_database_list WHERE name = 'main' AND file != ''";
        Ok(self.row(sql, [], |_| Ok(()))?.is_some())
    }
}
