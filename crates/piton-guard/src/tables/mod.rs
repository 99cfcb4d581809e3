//! What the guard knows about programs, actions and kinds of files. Each table explains its fields.
//!
//! The tables are searched as text: a hook needs two or three entries, and building a map of all
//! of them would cost more than the hook's other work on a command.

/// Entries that start `[name, other name]` and go on with `field: value, value` lines.
#[derive(Clone, Copy)]
pub(super) struct Table(&'static str);

pub(super) const PROGRAMS: Table = Table(include_str!("programs.txt"));
pub(super) const ACTIONS: Table = Table(include_str!("actions.txt"));
pub(super) const FILES: Table = Table(include_str!("files.txt"));

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Entry {
    names: &'static str,
    fields: &'static str,
}

impl Table {
    /// The `said` lines of the entries that hold a word's stem, each with its entry.
    pub(super) fn saying(self, stem: &str) -> impl Iterator<Item = (Entry, &'static str)> {
        self.holding(stem)
            .flat_map(|entry| entry.lines("said").map(move |phrases| (entry, phrases)))
    }

    /// The entries in which a word starts with `text`, found in one search of the table.
    pub(super) fn holding(self, text: &str) -> impl Iterator<Item = Entry> {
        let mut rest = &self.0[self.0.find("\n[").unwrap_or(0)..];
        let is_findable = !text.is_empty() && !text.contains('\n') && rest.contains(text);
        std::iter::from_fn(move || {
            let starts_word =
                |&(at, _): &(usize, &str)| !rest[..at].ends_with(char::is_alphanumeric);
            let (at, _) = is_findable.then(|| rest.match_indices(text).find(starts_word))??;
            let (found, after) =
                rest.split_at(rest[at..].find("\n[").map_or(rest.len(), |length| at + length));
            rest = after;
            let (names, fields) = found.rsplit_once("\n[")?.1.split_once(']')?;
            Some(Entry { names, fields })
        })
    }

    pub(super) fn get(self, name: &str) -> Option<Entry> {
        self.holding(name).find(|entry| entry.names().any(|known| known == name))
    }
}

impl Entry {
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
    fn names_are_unique_and_every_field_is_explained() {
        for table in [PROGRAMS, ACTIONS, FILES] {
            let legend = table.0.split("\n[").next().unwrap();
            let mut seen = HashSet::new();
            for (names, fields) in
                table.0.split("\n[").skip(1).map(|entry| entry.split_once(']').unwrap())
            {
                let entry = Entry { names, fields };
                assert_eq!(table.get(entry.name()), Some(entry));
                entry.names().for_each(|name| assert!(seen.insert(name), "{name} is there twice"));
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
