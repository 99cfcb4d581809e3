//! Where an original is kept in the archive.

use std::ops::RangeInclusive;

use crate::Id;

/// The start of a BLAKE3 hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address(pub [u8; 16]);

impl Address {
    /// The address of a text. Mask it first if the address will be shown or stored, since a hash of
    /// a secret lets its reader confirm a guess.
    pub fn of(text: &str) -> Self {
        Self::from_hash(blake3::hash(text.as_bytes()).as_bytes())
    }

    /// The address of something that is named by other values. `purpose` keeps kinds of names apart.
    pub fn derived(purpose: &str, values: &[&[u8]]) -> Self {
        let mut hasher = blake3::Hasher::new_derive_key(purpose);
        for value in values {
            hasher.update(&(value.len() as u64).to_le_bytes()).update(value);
        }
        Self::from_hash(hasher.finalize().as_bytes())
    }

    fn from_hash(hash: &[u8; 32]) -> Self {
        Self(std::array::from_fn(|index| hash[index]))
    }

    /// The range of addresses whose references are in `references`.
    pub fn behind(references: &RangeInclusive<Id>) -> RangeInclusive<Self> {
        let hidden = u128::BITS - Id::BITS;
        let first = |reference: &Id| (i64::from(*reference) as u128) << hidden;
        let last = first(references.end()) | ((1 << hidden) - 1);
        Self(first(references.start()).to_be_bytes())..=Self(last.to_be_bytes())
    }

    /// The short form that an agent is shown.
    pub fn reference(self) -> Id {
        Id::from_hash((u128::from_be_bytes(self.0) >> 64) as u64)
    }
}
