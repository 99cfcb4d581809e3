//! Books: sets of rules that share a scope. A hook decides by books, and reads only the rules it
//! needs.
//!
//! A file's book is a cache of the file. Whether it is in force is decided from the disk each time.

use piton_core::Globs;
use piton_core::rulefile::Applies;
use rusqlite::{Row, params};

use crate::{Ledger, Micros, Result, Session, SessionId};

const COLUMNS: &str = "id, project, place, kind, name, globs, on_request, stamp, imports, warning, changed_at, compiled, has_paths_key";

/// Comes before each glob of a section in a book's name. No path has it.
const SECTION_MARK: &str = "\n//";

/// A book's key in the ledger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BookId(pub(crate) i64);

/// Identifies a book by its source and scope. A project of `None` means every project.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BookKey {
    /// Rules that the user saved, for some paths or for all work.
    Saved { project: Option<String>, globs: Globs },
    /// Rules that the team shares, for some paths or for all work.
    Team { project: String, globs: Globs },
    /// The words of one session.
    Chat { project: String, session: SessionId },
    /// The file at the absolute `path`, in a worktree unless it is the user's own. Where a
    /// file gives some rules their own paths, those rules are a book with these as its `section`.
    File { project: Option<String>, worktree: String, path: String, section: Globs },
}

impl BookKey {
    pub(crate) fn project(&self) -> &str {
        match self {
            Self::Saved { project, .. } | Self::File { project, .. } => {
                project.as_deref().unwrap_or_default()
            }
            Self::Chat { project, .. } | Self::Team { project, .. } => project,
        }
    }

    fn columns(&self) -> (&str, String, &'static str, String) {
        let (place, kind, name) = match self {
            Self::Saved { globs, .. } => (String::new(), "saved", globs.patterns().join("\n")),
            Self::Team { globs, .. } => (String::new(), "team", globs.patterns().join("\n")),
            Self::Chat { session, .. } => (session.0.to_string(), "chat", String::new()),
            Self::File { worktree, path, section, .. } => {
                let name = [std::slice::from_ref(path), section.patterns()].concat();
                (worktree.clone(), "file", name.join(SECTION_MARK))
            }
        };
        (self.project(), place, kind, name)
    }
}

impl Session {
    /// The key of the book that holds this session's statements.
    pub fn book_key(&self) -> BookKey {
        BookKey::Chat { project: self.location.project.clone(), session: self.id }
    }
}

/// What is known of a file apart from its items.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileFacts {
    /// The scope in its frontmatter.
    pub applies: Applies,
    /// True if its frontmatter has the key `paths`.
    pub has_paths_key: bool,
    /// Tells whether the file has changed since it was read. If it is empty, the file must be read.
    pub stamp: String,
    /// Its `@` imports.
    pub imports: Vec<String>,
    /// What the user should know about how it was read, a warning a line.
    pub warning: Option<String>,
}

/// What is known of a rule file beyond what the disk shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileMark {
    /// It holds for every host, wherever it is in the project.
    Followed,
    /// It is neither sent nor enforced.
    Excluded,
    /// The host has reported that it loads a file of this name.
    HostLoaded,
}

impl FileMark {
    fn name(self) -> &'static str {
        match self {
            Self::Followed => "followed",
            Self::Excluded => "excluded",
            Self::HostLoaded => "host-loaded",
        }
    }
}

/// A book without its rules.
#[derive(Clone, Debug)]
pub struct Book {
    pub id: BookId,
    pub key: BookKey,
    /// Empty unless the book is a rule file.
    pub facts: FileFacts,
    /// When it last gained a rule.
    pub changed_at: Micros,
    /// The revision of the compiler that made its checks.
    pub(crate) compiled: u32,
}

impl Book {
    /// False if another release made its checks.
    pub fn is_compiled(&self) -> bool {
        self.compiled == crate::checks::REVISION
    }
}

fn read(row: &Row<'_>) -> rusqlite::Result<Book> {
    let text = |column| row.get_ref(column)?.as_str().map_err(rusqlite::Error::from);
    let project = Some(row.get::<_, String>(1)?).filter(|project| !project.is_empty());
    let book_key = match text(3)? {
        "saved" => BookKey::Saved { project, globs: Globs::parse(text(4)?) },
        "team" => {
            BookKey::Team { project: project.unwrap_or_default(), globs: Globs::parse(text(4)?) }
        }
        "chat" => BookKey::Chat {
            project: project.unwrap_or_default(),
            session: SessionId(
                text(2)?.parse().map_err(|_| rusqlite::Error::InvalidColumnIndex(2))?,
            ),
        },
        _ => {
            let (path, section) = text(4)?.split_once(SECTION_MARK).unwrap_or((text(4)?, ""));
            let section = Globs::parse(&section.replace(SECTION_MARK, "\n"));
            BookKey::File { project, worktree: row.get(2)?, path: path.to_owned(), section }
        }
    };
    let applies = match (text(5)?, row.get(6)?) {
        (_, true) => Applies::OnRequest,
        ("", false) => Applies::Always,
        (globs, false) => Applies::To(Globs::parse(globs)),
    };
    let imports = text(8)?.lines().map(str::to_owned).collect();
    let facts = FileFacts {
        applies,
        has_paths_key: row.get(12)?,
        stamp: row.get(7)?,
        imports,
        warning: row.get(9)?,
    };
    Ok(Book {
        id: BookId(row.get(0)?),
        key: book_key,
        facts,
        changed_at: row.get(10)?,
        compiled: row.get(11)?,
    })
}

impl Ledger {
    /// The books that can apply in a worktree: the user's, the project's, and one session's.
    pub fn books_in_reach(
        &self,
        project: &str,
        worktree: &str,
        session: Option<SessionId>,
    ) -> Result<Vec<Book>> {
        let sql =
            format!("SELECT {COLUMNS} FROM books WHERE project IN ('', ?) AND place IN ('', ?, ?)");
        self.rows(
            &sql,
            params![project, worktree, session.map(|session| session.0.to_string())],
            read,
        )
    }

    /// Every book of a project, or of all projects and the user.
    pub(crate) fn books_of(&self, project: Option<&str>) -> Result<Vec<Book>> {
        let sql = format!("SELECT {COLUMNS} FROM books WHERE coalesce(project = ?, 1) ORDER BY id");
        self.rows(&sql, [project], read)
    }

    /// The books of a project's files, in all of its worktrees.
    pub fn file_books(&self, project: &str) -> Result<Vec<Book>> {
        let sql = format!("SELECT {COLUMNS} FROM books WHERE project = ? AND kind = 'file'");
        self.rows(&sql, [project], read)
    }

    pub(crate) fn uncompiled_files(&self) -> Result<Vec<Book>> {
        let sql = format!("SELECT {COLUMNS} FROM books WHERE kind = 'file' AND compiled = 0");
        self.rows(&sql, [], read)
    }

    /// The books of a project's latest sessions, oldest first.
    pub fn chat_books(&self, project: &str, limit: u32) -> Result<Vec<Book>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM books WHERE project = ? AND kind = 'chat'
             ORDER BY changed_at DESC, id DESC LIMIT ?"
        );
        Ok(self.rows(&sql, params![project, limit], read)?.into_iter().rev().collect())
    }

    /// Finds or creates a book.
    pub(crate) fn book(&self, book_key: &BookKey) -> Result<BookId> {
        let (project, place, kind, name) = book_key.columns();
        self.write_returning(
            "INSERT INTO books (project, place, kind, name, compiled) VALUES (?, ?, ?, ?, ?)
             ON CONFLICT DO UPDATE SET changed_at = changed_at RETURNING id",
            params![project, place, kind, name, crate::checks::REVISION],
            |row| row.get(0).map(BookId),
        )
    }

    pub(crate) fn describe_file(&self, book: BookId, facts: &FileFacts) -> Result<Book> {
        let globs = match &facts.applies {
            Applies::To(globs) => globs.patterns().join("\n"),
            Applies::Always | Applies::OnRequest => String::new(),
        };
        let sql = format!(
            "UPDATE books SET globs = ?, on_request = ?, stamp = ?, imports = ?, warning = ?,
                 has_paths_key = ?
             WHERE id = ? RETURNING {COLUMNS}"
        );
        let on_request = facts.applies == Applies::OnRequest;
        self.write_returning(
            &sql,
            params![
                globs,
                on_request,
                facts.stamp,
                facts.imports.join("\n"),
                facts.warning,
                facts.has_paths_key,
                book.0
            ],
            read,
        )
    }

    /// Gives a book a new stamp, unless another process has read its file meanwhile.
    pub fn restamp(&self, book: &mut Book, stamp: String) -> Result<()> {
        let sql = "UPDATE books SET stamp = ? WHERE id = ? AND stamp = ?";
        self.write(sql, params![stamp, book.id.0, book.facts.stamp])?;
        book.facts.stamp = stamp;
        Ok(())
    }

    /// Drops the cache of a file that is gone. What the user lifted stays lifted if it comes back.
    pub fn forget_file(&self, book: BookId) -> Result<()> {
        self.write("DELETE FROM rules WHERE book = ? AND state = 'active'", [book.0])?;
        self.forget_checks(book)?;
        self.forget_check_entries(book)?;
        self.write("UPDATE books SET stamp = '' WHERE id = ?", [book.0])?;
        self.write(
            "DELETE FROM books WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM rules WHERE book = ?1)",
            [book.0],
        )
        .map(drop)
    }

    /// Marks a file, by its path in the worktree or else its absolute one.
    pub fn mark_file(&self, project: &str, path: &str, mark: FileMark) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO file_marks VALUES (?, ?, ?)";
        self.write(sql, [project, mark.name(), path]).map(drop)
    }

    /// Undoes [`Ledger::mark_file`]. Returns whether the file had the mark.
    pub fn unmark_file(&self, project: &str, path: &str, mark: FileMark) -> Result<bool> {
        let sql = "DELETE FROM file_marks WHERE project = ? AND mark = ? AND path = ?";
        Ok(self.write(sql, [project, mark.name(), path])? > 0)
    }

    /// The files of a project that have a mark.
    pub fn marked_files(&self, project: &str, mark: FileMark) -> Result<Vec<String>> {
        let sql = "SELECT path FROM file_marks WHERE project = ? AND mark = ?";
        self.rows(sql, [project, mark.name()], |row| row.get(0))
    }

    /// Records that the user is being shown a notice. Returns true the first time.
    pub fn tell_once(&self, notice: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM file_marks WHERE project = '' AND mark = 'told' AND path = ?";
        Ok(self.row(sql, [notice], |_| Ok(()))?.is_none()
            && self.write("INSERT OR IGNORE INTO file_marks VALUES ('', 'told', ?)", [notice])? > 0)
    }
}
