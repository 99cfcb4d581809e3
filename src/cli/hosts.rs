//! The values of `--agent`, and the hosts' names in help texts.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use piton_hosts::{HOSTS, Host, names};

pub fn parser(
    is_allowed: fn(&'static dyn Host) -> bool,
) -> impl TypedValueParser<Value = &'static dyn Host> {
    let hosts = HOSTS.iter().filter(|host| is_allowed(**host));
    let values = hosts.map(|host| PossibleValue::new(host.id()).aliases(host.profile().aliases));
    PossibleValuesParser::new(values).try_map(|id| piton_hosts::find(&id).ok_or("unknown agent"))
}

pub fn all() -> String {
    names(|_| true, "or")
}

pub fn with_hooks() -> String {
    names(<dyn Host>::has_hooks, "or")
}

pub fn with_transcripts(conjunction: &str) -> String {
    names(<dyn Host>::has_transcripts, conjunction)
}

/// The help of `--trust` or `--proxy`.
pub fn init_flag(effect: &str) -> String {
    format!("For {}: {effect}", names(|host| host.settings().takes_trust_and_proxy(), "and"))
}

/// The help of `--compact`.
pub fn compact_flag() -> String {
    let hosts = names(|host| host.settings().can_replace_compaction(), "and");
    format!("For {hosts}: have Piton do the compactions, at once and without rephrasing")
}
