//! Why the team's database could not be used. No message has its URL or password.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use tokio_postgres::error::SqlState;

/// The result of a call to the team's database.
pub type Result<T> = std::result::Result<T, Error>;

/// An error in using the team's database.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The URL cannot be used.
    #[error("the team's URL {0}; write postgres://USER:PASSWORD@HOST/DATABASE")]
    Url(String),
    /// An option is unknown or has a bad value. The text says where it was set.
    #[error("{0}")]
    Option(String),
    /// A certificate, key or service file cannot be used.
    #[error("{} cannot be used for the team's database ({cause}); fix or replace it", path.display())]
    File { path: PathBuf, cause: String },
    /// No connection, or a broken one.
    #[error("the team's database cannot be reached ({0}); check the server and PITON_TEAM_URL")]
    Unreachable(String),
    /// The server does not offer TLS.
    #[error(
        "the team's database has no trusted TLS (the server has it turned off); turn it on, or add sslmode=disable to its URL on a network that you trust"
    )]
    NoTls,
    /// The handshake failed, or the server's certificate is not trusted.
    #[error(
        "the team's database has no trusted TLS ({0}); check sslrootcert and sslmode in its URL"
    )]
    Untrusted(String),
    /// The server asks for a password. The text says why there is none.
    #[error("the team's database asks for a password ({0}); set one")]
    NoPassword(String),
    /// The server's way of logging in is ruled out by an option, or is unknown to Piton.
    #[error("the login to the team's database was given up ({0}); check its URL and pg_hba.conf")]
    Login(String),
    /// A statement or the connection timed out.
    #[error("the team's database did not answer in time; check the server")]
    Slow,
    /// The server returned an error.
    #[error("the team's database refused ({0}); check the role and its rights")]
    Refused(String),
    /// The role may not write to the project.
    #[error("your role may not change {0}; ask the team's admin")]
    ReadOnly(String),
    /// The role has no row in `piton.members`.
    #[error("your role is not a member of {0}; ask the team's admin to add it to piton.members")]
    NoMember(String),
    /// The schema is from an earlier release, and this role may not migrate it.
    #[error(
        "the team's database is from an earlier Piton; have its owner run `piton sync` with this release"
    )]
    Outdated,
    /// A later release has migrated the schema.
    #[error("the team's database has format {0}, from a newer Piton; upgrade Piton")]
    Newer(i32),
    /// An error from the local databases.
    #[error(transparent)]
    Store(#[from] piton_store::Error),
}

impl Error {
    /// Whether it may pass by itself.
    pub fn is_temporary(&self) -> bool {
        matches!(self, Self::Unreachable(_) | Self::Slow | Self::Store(piton_store::Error::Locked))
    }

    pub(crate) fn file(path: &Path, cause: &dyn Display) -> Self {
        Self::File { path: path.into(), cause: cause.to_string() }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Unreachable(error.to_string())
    }
}

impl From<tokio_postgres::Error> for Error {
    fn from(error: tokio_postgres::Error) -> Self {
        let causes =
            std::iter::successors(Some(&error as &dyn std::error::Error), |it| it.source());
        let cause = causes.last().map(ToString::to_string).unwrap_or_default();
        match error.as_db_error() {
            Some(db_error)
                if [SqlState::ADMIN_SHUTDOWN, SqlState::CANNOT_CONNECT_NOW]
                    .contains(db_error.code()) =>
            {
                Self::Unreachable(db_error.message().into())
            }
            Some(db_error) => Self::Refused(db_error.message().into()),
            // In TLS 1.3 a server refuses a client's certificate only after the handshake.
            None if cause.contains("fatal alert") => Self::Refused(cause),
            None => Self::Unreachable(cause),
        }
    }
}
