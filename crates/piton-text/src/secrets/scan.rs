//! The one pass over a text, which starts a detector wherever one of its trigger words stands.
//!
//! Triggers are looked up by a hash of their first three bytes. Unlike an automaton, that table
//! costs next to nothing to build, which matters because every hook is a new process.

use std::sync::LazyLock;

use super::commands::{self, PROGRAMS, Program};
use super::names::{self, Name};
use super::vendors::{self, FORMATS, Format};
use super::{
    Redaction, arguments, assignments, columns, cookies, fields, key_blocks, sentences, urls,
};

const HASH_BITS: u32 = 14;
const BLOCK_BYTES: usize = u64::BITS as usize;
/// About as much as a detector reads before it decides.
const LONG_SECRET: usize = 256;

/// Adds the secrets that the trigger at an offset of a text announces.
type Find = fn(&str, usize, &mut Vec<Redaction>);

const DETECTORS: &[(&[&str], Find)] = &[
    (names::TRIGGERS, find_named),
    (&["://"], urls::find_credentials),
    (&["@tcp(", "@unix("], urls::find_in_go_dsn),
    (&[":543", ":643", ":654", ":25060:", ":*:"], columns::find_in_pgpass),
    (&["private key-", "private key block-", "private key --", "private-lines:"], key_blocks::find),
    (&["hook", "infura.io/", "alchemy.com/", "quiknode.pro/"], urls::find_in_path),
    (&["cookie"], cookies::find),
    (&["-stdin", "sudo -s", "chpasswd", "with-token", "secret put"], commands::find_piped),
    (&["auth", "login", "credential", "connect", "mysqli", "client("], arguments::find_after_user),
    (&["login", "log in", "sign in", "cred", "user/", "username/"], sentences::find_login),
];

#[derive(Clone, Copy)]
enum Detector {
    Vendor(&'static Format),
    Command(&'static Program),
    /// An index into [`DETECTORS`].
    Other(usize),
}

struct Triggers {
    /// By hash: an index into `buckets`. The first bucket is empty.
    slots: Box<[u8; 1 << HASH_BITS]>,
    buckets: Vec<Vec<(&'static str, Detector)>>,
}

static TRIGGERS: LazyLock<Triggers> = LazyLock::new(|| {
    let mut triggers = Triggers { slots: Box::new([0; 1 << HASH_BITS]), buckets: vec![Vec::new()] };
    for format in FORMATS {
        triggers.add(format.prefixes, Detector::Vendor(format));
    }
    for program in PROGRAMS {
        triggers.add(program.names, Detector::Command(program));
    }
    for (index, (words, _)) in DETECTORS.iter().enumerate() {
        triggers.add(words, Detector::Other(index));
    }
    triggers
});

impl Triggers {
    fn add(&mut self, words: &[&'static str], detector: Detector) {
        for &word in words {
            let slot = &mut self.slots[hash(word.as_bytes())];
            if *slot == 0 {
                *slot =
                    u8::try_from(self.buckets.len()).expect("triggers have under 256 beginnings");
                self.buckets.push(Vec::new());
            }
            self.buckets[usize::from(*slot)].push((word, detector));
        }
    }

    /// The offsets at which a trigger may start, as bits, among the first [`BLOCK_BYTES`] of `bytes`.
    /// Without a branch for each byte this is several times faster than testing them in turn.
    fn candidates(&self, bytes: &[u8]) -> u64 {
        let mut padded = [0; BLOCK_BYTES + 3];
        let block: &[u8; BLOCK_BYTES + 3] = bytes.first_chunk().unwrap_or_else(|| {
            padded[..bytes.len()].copy_from_slice(bytes);
            &padded
        });
        let is_candidate = |at: usize| self.slots[hash(&block[at..at + 4])] != 0;
        (0..BLOCK_BYTES).rev().fold(0, |bits, at| bits << 1 | u64::from(is_candidate(at)))
    }

    /// The triggers in a text, in order, each with its offset.
    fn for_each(&self, bytes: &[u8], mut visit: impl FnMut(usize, &'static str, Detector)) {
        for start in (0..bytes.len()).step_by(BLOCK_BYTES) {
            let mut candidates = self.candidates(&bytes[start..]);
            while candidates != 0 {
                let at = start + candidates.trailing_zeros() as usize;
                candidates &= candidates - 1;
                let Some(rest @ [_, _, _, ..]) = bytes.get(at..) else { return };
                for &(word, detector) in &self.buckets[usize::from(self.slots[hash(rest)])] {
                    let here = rest.get(..word.len());
                    if here.is_some_and(|here| here.eq_ignore_ascii_case(word.as_bytes())) {
                        visit(at, word, detector);
                    }
                }
            }
        }
    }
}

/// Hashes the first three bytes, ignoring ASCII case.
fn hash(bytes: &[u8]) -> usize {
    // Four bytes are read at once where there are so many. The shift drops the fourth.
    let start = bytes.first_chunk().copied().unwrap_or([bytes[0], bytes[1], bytes[2], 0]);
    let start = (u32::from_le_bytes(start) | 0x0020_2020) << 8;
    (start.wrapping_mul(0x9E37_79B1) >> (32 - HASH_BITS)) as usize
}

/// The secrets in a decoded text, in no order and possibly overlapping.
pub(super) fn find(text: &str) -> Vec<Redaction> {
    let mut found = Vec::new();
    // No detector starts again inside a long secret, which keeps the work linear. Vendors
    // share the last but one place, and commands the last.
    let mut resume_at = [0; DETECTORS.len() + 2];
    TRIGGERS.for_each(text.as_bytes(), |at, word, detector| {
        let resume_at = match detector {
            Detector::Other(index) => &mut resume_at[index],
            Detector::Vendor(_) => &mut resume_at[DETECTORS.len()],
            Detector::Command(_) => &mut resume_at[DETECTORS.len() + 1],
        };
        if at < *resume_at {
            return;
        }
        let known = found.len();
        match detector {
            Detector::Vendor(format) => format.find(text, at, word, &mut found),
            Detector::Command(program) => program.find(text, at, &mut found),
            Detector::Other(index) => DETECTORS[index].1(text, at, &mut found),
        }
        if let Some(secret) = found.get(known).filter(|it| it.range.len() > LONG_SECRET) {
            *resume_at = secret.range.end;
        }
    });
    vendors::find_unprefixed(text, &mut found);
    found
}

/// Adds the value of the name, such as `DB_PASSWORD`, that has a trigger at `at`.
fn find_named(text: &str, at: usize, found: &mut Vec<Redaction>) {
    let Some(name) = Name::around(text, at) else { return };
    let secret = sentences::phrase_after(&name)
        .or_else(|| assignments::secret_of(&name))
        .or_else(|| fields::secret_of(&name))
        .or_else(|| arguments::secret_of(&name))
        .or_else(|| sentences::secret_of(&name));
    match secret {
        Some(secret) => found.push(Redaction::of(text, secret)),
        None => columns::find_under(text, &name, found),
    }
}
