//! The archive: originals that have left a context, masked and compressed. It is a file of its own,
//! so that a hook never waits for it.

use std::ops::RangeInclusive;
use std::path::Path;
use std::time::Duration;

use piton_core::cut::Original;
use piton_core::{Address, Id, Masked};
use rusqlite::params;

use crate::database::Database;
use crate::{Error, Micros, Result, migrations};

const COMPRESSION_LEVEL: i32 = 1;
/// Texts are prepared without the lock, about this many bytes at a time.
const BATCH: usize = 1 << 20;

/// A connection to the archive.
pub struct Archive(Database);

/// A text from the archive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Archived {
    /// Its reference.
    pub reference: Id,
    /// When it was first seen.
    pub stored_at: Micros,
    /// All of it, but for secrets.
    pub text: String,
}

impl Archive {
    /// Opens or creates the archive, and waits up to `patience` whenever it is locked.
    pub fn open(folder: &Path, patience: Duration) -> Result<Self> {
        Database::open(folder, &migrations::ARCHIVE, patience).map(Self)
    }

    /// Whether a data folder has one.
    pub fn exists_in(folder: &Path) -> bool {
        folder.join(migrations::ARCHIVE.file_name).exists()
    }

    /// Stores those originals that it lacks.
    pub fn add(&self, originals: impl IntoIterator<Item = Original>, now: Micros) -> Result<()> {
        let mut compressor = zstd::bulk::Compressor::new(COMPRESSION_LEVEL)?;
        let mut originals = originals.into_iter().peekable();
        while originals.peek().is_some() {
            let (mut batch, mut bytes) = (Vec::new(), 0);
            self.0.snapshot(|| {
                while bytes < BATCH
                    && let Some(Original { address, text }) = originals.next()
                {
                    bytes += text.len();
                    if self
                        .0
                        .row("SELECT 1 FROM originals WHERE address = ?", [address.0], |_| Ok(()))?
                        .is_none()
                    {
                        let masked = Masked::exactly(&text);
                        batch.push((
                            address,
                            masked.len(),
                            compressor.compress(masked.as_bytes())?,
                        ));
                    }
                }
                Ok(())
            })?;
            self.insert(&batch, now)?;
        }
        Ok(())
    }

    fn insert(&self, batch: &[(Address, usize, Vec<u8>)], now: Micros) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO originals (address, stored_at, length, packed) VALUES (?, ?, ?, ?)";
        self.0.change(|| {
            batch.iter().try_for_each(|(address, length, packed)| {
                self.0.write(sql, params![address.0, now, *length as i64, packed]).map(drop)
            })
        })
    }

    /// The texts with a reference in the range; at most two, which is one too many.
    pub fn find(&self, references: &RangeInclusive<Id>) -> Result<Vec<Archived>> {
        let addresses = Address::behind(references);
        let sql = "SELECT address, stored_at, packed FROM originals WHERE address BETWEEN ? AND ? LIMIT 2";
        let rows = self.0.rows(sql, [addresses.start().0, addresses.end().0], |row| {
            Ok((Address(row.get(0)?), row.get(1)?, row.get::<_, Vec<u8>>(2)?))
        })?;
        let unpack = |(address, stored_at, packed): (Address, Micros, Vec<u8>)| {
            let text = zstd::decode_all(packed.as_slice())
                .ok()
                .and_then(|text| String::from_utf8(text).ok());
            Ok(Archived {
                reference: address.reference(),
                stored_at,
                text: text.ok_or(Error::Damaged)?,
            })
        };
        rows.into_iter().map(unpack).collect()
    }
}
