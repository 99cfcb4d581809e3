//! The list of hosts.

use std::ops::BitOr;

use crate::Host;

/// The first is the default.
#[rustfmt::skip]
pub static HOSTS: &[&dyn Host] = &[
    &crate::claude::ClaudeCode,
    &crate::codex::Codex,
    &crate::opencode::Opencode,
    &crate::kilo::Kilo,
    &crate::copilot::Copilot,
    &crate::gemini::Gemini,
    &crate::qwen::Qwen,
    &crate::pi::Pi,
    &crate::cursor::Cursor,
];

/// The host that is assumed when no flag, event or stored session names one.
pub fn default_host() -> &'static dyn Host {
    HOSTS[0]
}

/// The host with this id or alias, in any case.
pub fn find(name: &str) -> Option<&'static dyn Host> {
    let is_name = |known: &str| known.eq_ignore_ascii_case(name);
    let has_name = |host: &&dyn Host| {
        is_name(host.id()) || host.profile().aliases.iter().copied().any(is_name)
    };
    HOSTS.iter().copied().find(has_name)
}

/// The names of some hosts for a sentence, such as "Claude Code, Codex or opencode".
pub fn names(is_listed: impl Fn(&'static dyn Host) -> bool, conjunction: &str) -> String {
    let listed = HOSTS.iter().filter(|host| is_listed(**host));
    let names = Vec::from_iter(listed.map(|host| host.name()));
    match names.as_slice() {
        [others @ .., last] if !others.is_empty() => {
            format!("{} {conjunction} {last}", others.join(", "))
        }
        _ => names.concat(),
    }
}

/// A set of hosts, as one bit for each position in [`HOSTS`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HostSet(u64);

impl HostSet {
    pub const EMPTY: Self = Self(0);

    pub fn of(host: &'static dyn Host) -> Self {
        Self(HOSTS.iter().position(|known| *known == host).map_or(0, |index| 1 << index))
    }

    /// The hosts that pass a test.
    pub fn matching(test: impl Fn(&'static dyn Host) -> bool) -> Self {
        let hosts = HOSTS.iter().filter(|host| test(**host));
        hosts.fold(Self::EMPTY, |set, &host| set | Self::of(host))
    }

    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    pub fn contains(self, host: &'static dyn Host) -> bool {
        self.0 & Self::of(host).0 != 0
    }
}

impl BitOr for HostSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_id_and_alias_finds_its_own_host() {
        for &host in HOSTS {
            for name in [host.id()].iter().chain(host.profile().aliases) {
                assert!(std::ptr::eq(find(name).unwrap().profile(), host.profile()), "{name}");
            }
        }
    }
}
