//! The values of `--agent`, and the hosts' names in help texts.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use piton_hosts::{HOSTS, Host, names};

/// The `--agent` of `init` and `uninstall`.
#[derive(Clone, Copy)]
pub enum AgentChoice {
    One(&'static dyn Host),
    All,
}

pub fn parser(
    is_allowed: fn(&'static dyn Host) -> bool,
) -> impl TypedValueParser<Value = &'static dyn Host> {
    let values = HOSTS.iter().copied().filter(|host| is_allowed(*host)).map(value_of);
    PossibleValuesParser::new(values).try_map(|id| piton_hosts::find(&id).ok_or("unknown agent"))
}

pub fn choice_parser() -> impl TypedValueParser<Value = AgentChoice> {
    let values = HOSTS.iter().copied().map(value_of).chain([PossibleValue::new("all")]);
    PossibleValuesParser::new(values)
        .map(|id| piton_hosts::find(&id).map_or(AgentChoice::All, AgentChoice::One))
}

fn value_of(host: &'static dyn Host) -> PossibleValue {
    PossibleValue::new(host.id()).aliases(host.profile().aliases)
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
