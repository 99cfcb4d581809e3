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
    pub(super) fn entries(self) -> impl Iterator<Item = Entry> {
        let entries = self.0.split("\n[").skip(1).filter_map(|entry| entry.split_once(']'));
        entries.map(|(names, fields)| Entry { names, fields })
    }

    pub(super) fn get(self, name: &str) -> Option<Entry> {
        self.entries()
            .find(|entry| entry.names.contains(name) && entry.names().any(|known| known == name))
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
            for entry in table.entries() {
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
