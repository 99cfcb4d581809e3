//! What the guard knows about programs, actions and kinds of files. Each table explains its fields.
//!
//! A table is cut into its entries when it is first used. Their fields stay text.

mod actions;
mod files;

use std::sync::OnceLock;

pub use actions::Action;
pub use files::FileKind;
use foldhash::HashMap;
use memchr::memmem;
use piton_text::prose;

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
                $table.get(self.name()).unwrap_or_default()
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
pub(super) struct DataTable {
    text: &'static str,
    index: OnceLock<TableIndex>,
}

struct TableIndex {
    /// Each with the offset in the table at which it ends.
    entries: Vec<(TableEntry, usize)>,
    by_name: HashMap<&'static str, TableEntry>,
}

pub(super) static PROGRAMS: DataTable = DataTable::new(include_str!("programs.txt"));
pub(super) static CMDLETS: DataTable = DataTable::new(include_str!("cmdlets.txt"));
pub(super) static ACTIONS: DataTable = DataTable::new(include_str!("actions.txt"));
pub(super) static FILES: DataTable = DataTable::new(include_str!("files.txt"));
pub(super) static CODE: DataTable = DataTable::new(include_str!("code.txt"));
pub(super) static PLACES: DataTable = DataTable::new(include_str!("places.txt"));

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct TableEntry {
    names: &'static str,
    fields: &'static str,
}

impl DataTable {
    const fn new(text: &'static str) -> Self {
        Self { text, index: OnceLock::new() }
    }

    /// The `said` lines of the entries in which a word starts with `start`, each with its entry.
    pub(super) fn saying(&self, start: &str) -> impl Iterator<Item = (TableEntry, &'static str)> {
        self.holding(start)
            .flat_map(|entry| entry.lines("said").map(move |phrases| (entry, phrases)))
    }

    /// The entries in which a word starts with `text`, found in one search of the table.
    pub(super) fn holding(&self, text: &str) -> impl Iterator<Item = TableEntry> {
        let entries = &self.index().entries;
        let is_word = !text.is_empty() && !text.contains('\n');
        let first = entries.first().filter(|_| is_word);
        let mut from = first.map(|(entry, _)| prose::offset_in(self.text, entry.names));
        let finder = memmem::Finder::new(text);
        std::iter::from_fn(move || {
            let start = from?;
            let places = finder.find_iter(&self.text.as_bytes()[start..]);
            let starts_word = |&at: &usize| !self.text[start..at].ends_with(char::is_alphanumeric);
            let at = places.map(|at| start + at).find(starts_word)?;
            let &(entry, end) = entries.get(entries.partition_point(|&(_, end)| end <= at))?;
            from = Some(end);
            Some(entry)
        })
    }

    #[cfg(test)]
    pub(super) fn entries(&self) -> impl Iterator<Item = TableEntry> {
        self.index().entries.iter().map(|&(entry, _)| entry)
    }

    pub(super) fn get(&self, name: &str) -> Option<TableEntry> {
        self.index().by_name.get(name).copied()
    }

    fn index(&self) -> &TableIndex {
        self.index.get_or_init(|| TableIndex::of(self.text))
    }
}

impl TableIndex {
    fn of(text: &'static str) -> Self {
        const OPENING: &str = "\n[";
        let mut bounds = Vec::from_iter(memmem::find_iter(text.as_bytes(), OPENING));
        bounds.push(text.len());
        let entries = Vec::from_iter(bounds.windows(2).filter_map(|bounds| {
            let (names, fields) = text[bounds[0] + OPENING.len()..bounds[1]].split_once(']')?;
            Some((TableEntry { names, fields }, bounds[1]))
        }));
        let named = |&(entry, _): &(TableEntry, usize)| entry.names().map(move |it| (it, entry));
        Self { by_name: entries.iter().flat_map(named).collect(), entries }
    }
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
        for table in [&PROGRAMS, &CMDLETS, &ACTIONS, &FILES, &CODE, &PLACES] {
            let legend = table.text.split("\n[").next().unwrap();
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
