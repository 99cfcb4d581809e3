//! What the guard knows about programs, actions and kinds of files. Each table explains its fields.
//!
//! The tables are searched as text: a hook needs two or three entries, and building a map of all
//! of them would cost more than the hook's other work on a command.

mod actions;
mod files;

pub use actions::Action;
pub use files::FileKind;
use memchr::memmem;

/// Declares an enum with a variant for each entry of a table, and a test that the two agree. A
/// variant is stored and displayed as its entry's name.
macro_rules! table_enum {
    ($(#[$doc:meta])* $type:ident in $table:ident { $($variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        pub enum $type {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl $type {
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            pub(crate) fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub(crate) fn entry(self) -> super::TableEntry {
                let heading = match self {
                    $(Self::$variant => concat!("\n[", $name, "]"),)*
                };
                $table.under(heading).unwrap_or_default()
            }
        }

        #[test]
        fn the_variants_are_the_entries_of_the_table() {
            let entries: Vec<&str> = $table.entries().map(super::TableEntry::name).collect();
            assert_eq!(entries, [$($name),*]);
        }
    };
}
use table_enum;

/// Entries that start `[name, other name]` and go on with `field: value, value` lines.
#[derive(Clone, Copy)]
pub(super) struct DataTable(&'static str);

pub(super) const PROGRAMS: DataTable = DataTable(include_str!("programs.txt"));
pub(super) const CMDLETS: DataTable = DataTable(include_str!("cmdlets.txt"));
pub(super) const ACTIONS: DataTable = DataTable(include_str!("actions.txt"));
pub(super) const FILES: DataTable = DataTable(include_str!("files.txt"));
pub(super) const CODE: DataTable = DataTable(include_str!("code.txt"));
pub(super) const PLACES: DataTable = DataTable(include_str!("places.txt"));

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct TableEntry {
    names: &'static str,
    fields: &'static str,
}

impl DataTable {
    /// The `said` lines of the entries in which a word starts with `start`, each with its entry.
    pub(super) fn saying(self, start: &str) -> impl Iterator<Item = (TableEntry, &'static str)> {
        self.holding(start)
            .flat_map(|entry| entry.lines("said").map(move |phrases| (entry, phrases)))
    }

    /// The entries in which a word starts with `text`, found in one search of the table.
    pub(super) fn holding(self, text: &str) -> impl Iterator<Item = TableEntry> {
        let mut rest = &self.0[self.0.find("\n[").unwrap_or(0)..];
        if text.is_empty() || text.contains('\n') {
            rest = "";
        }
        std::iter::from_fn(move || {
            if rest.is_empty() {
                return None;
            }
            let starts_word = |&at: &usize| !rest[..at].ends_with(char::is_alphanumeric);
            let at = memmem::find_iter(rest.as_bytes(), text).find(starts_word)?;
            let (found, after) = rest.split_at(at + entry_length(&rest[at..]));
            rest = after;
            let (names, fields) = found.rsplit_once("\n[")?.1.split_once(']')?;
            Some(TableEntry { names, fields })
        })
    }

    /// The entry that starts with `heading`, which is a line break and one name in brackets.
    fn under(self, heading: &'static str) -> Option<TableEntry> {
        let rest = &self.0[memmem::find(self.0.as_bytes(), heading.as_bytes())? + heading.len()..];
        let names = heading.trim_matches(['\n', '[', ']']);
        Some(TableEntry { names, fields: &rest[..entry_length(rest)] })
    }

    #[cfg(test)]
    pub(super) fn entries(self) -> impl Iterator<Item = TableEntry> {
        let parts = self.0.split("\n[").skip(1).map(|entry| entry.split_once(']').unwrap());
        parts.map(|(names, fields)| TableEntry { names, fields })
    }

    pub(super) fn get(self, name: &str) -> Option<TableEntry> {
        self.holding(name).find(|entry| entry.names().any(|known| known == name))
    }
}

/// How much of `text` comes before the next entry.
fn entry_length(text: &str) -> usize {
    memmem::find(text.as_bytes(), b"\n[").unwrap_or(text.len())
}

impl TableEntry {
    pub(super) fn name(self) -> &'static str {
        self.names().next().unwrap_or_default()
    }

    pub(super) fn names(self) -> impl Iterator<Item = &'static str> {
        self.names.split(',').map(str::trim)
    }

    /// Every line of a field, without its name.
    pub(super) fn lines(self, field: &str) -> impl Iterator<Item = &'static str> {
        self.fields.lines().filter_map(move |line| line.strip_prefix(field)?.strip_prefix(':'))
    }

    pub(super) fn values(self, field: &str) -> impl Iterator<Item = &'static str> {
        self.lines(field).flat_map(|line| line.split(',')).map(str::trim)
    }

    pub(super) fn has(self, field: &str, value: &str) -> bool {
        self.values(field).any(|known| known == value)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn actions_refer_only_to_actions_and_qualities_that_exist() {
        for entry in ACTIONS.entries() {
            for name in entry.values("includes").chain(entry.values("needs")) {
                assert!(Action::named(name).is_some(), "{}: unknown action {name}", entry.names);
            }
            for quality in entry.values("is") {
                let is_known = ["branch", "manifest", "remote", "varied", "vague", "routine"]
                    .contains(&quality);
                assert!(is_known, "{}: unknown quality {quality}", entry.names);
            }
        }
    }

    #[test]
    fn names_are_unique_and_every_field_is_explained() {
        for table in [PROGRAMS, CMDLETS, ACTIONS, FILES, CODE, PLACES] {
            let legend = table.0.split("\n[").next().unwrap();
            let mut seen = HashSet::new();
            for entry in table.entries() {
                assert_eq!(table.get(entry.name()), Some(entry));
                for name in entry.names() {
                    assert!(seen.insert(name), "{name} is there twice");
                }
                for line in
                    entry.fields.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
                {
                    let (field, _) = line.split_once(':').unwrap();
                    assert!(legend.contains(&format!("#   {field} ")), "{}: {line}", entry.names);
                }
            }
        }
    }
}
