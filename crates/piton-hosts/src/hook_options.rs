//! The options of `piton hook`, by which a wired command says who runs it and how much of a brief
//! that host will pass on.

use std::fmt;

use crate::Host;

/// The default for the setting `brief.rules-max-chars`.
pub const DEFAULT_RULES_MAX_CHARS: usize = 40_000;
/// The most hooks that share one brief.
pub const MAX_PARTS: usize = 64;

/// The length of a brief with room for `rules_max_chars` of rules. The other third is for their
/// bullets and headings, the task and the user's other words.
pub fn brief_budget(rules_max_chars: usize) -> usize {
    rules_max_chars + rules_max_chars / 2
}

/// How much a host passes on at the start of a context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BriefRoom {
    /// One reply, within the host's [budget](crate::Capabilities::budget).
    OneReply,
    /// One such reply from each of this many hooks.
    Parts(usize),
    /// One reply of any length.
    Unlimited,
}

impl BriefRoom {
    /// What `piton init` wires.
    pub fn for_rules(rules_max_chars: usize, host: &'static dyn Host) -> Self {
        let capabilities = host.capabilities();
        if capabilities.can_lift_budget {
            Self::Unlimited
        } else {
            Self::Parts(brief_budget(rules_max_chars).div_ceil(capabilities.budget.max(1)))
        }
    }
}

/// One of several hooks that the host runs for the same event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PartHook {
    /// From 1 to `count`.
    pub number: usize,
    pub count: usize,
}

impl PartHook {
    /// Reads a value such as `2/6`.
    pub fn parse(text: &str) -> Option<Self> {
        let (number, count) = text.split_once('/')?;
        let (number, count) = (number.parse().ok()?, count.parse().ok()?);
        if (1..=count).contains(&number) && count <= MAX_PARTS {
            Some(Self { number, count })
        } else {
            None
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HookOptions {
    /// `--agent`
    pub agent: Option<String>,
    /// `--part`
    pub part: Option<PartHook>,
    /// `--unlimited`
    pub is_unlimited: bool,
    /// The arguments that were not understood.
    pub unknown: Vec<String>,
}

impl HookOptions {
    /// Reads the arguments after `hook`.
    pub fn parse(arguments: &[String]) -> Self {
        let mut options = Self::default();
        let mut arguments = arguments.iter().map(String::as_str);
        while let Some(argument) = arguments.next() {
            let (name, value) = match argument.split_once('=') {
                Some((name, value)) => (name, Some(value)),
                None if ["--agent", "--part"].contains(&argument) => (argument, arguments.next()),
                None => (argument, None),
            };
            match (name, value) {
                ("--agent", Some(agent)) => options.agent = Some(agent.into()),
                ("--part", Some(part)) if PartHook::parse(part).is_some() => {
                    options.part = PartHook::parse(part);
                }
                ("--unlimited", None) => options.is_unlimited = true,
                _ => options.unknown.push(argument.into()),
            }
        }
        options
    }

    /// The options of each hook that a brief with this room takes.
    pub(crate) fn of_each(room: BriefRoom, host: &'static dyn Host) -> Vec<Self> {
        let plain = Self { agent: Some(host.id().into()), ..Self::default() };
        match room {
            BriefRoom::OneReply => vec![plain],
            BriefRoom::Unlimited => vec![Self { is_unlimited: true, ..plain }],
            BriefRoom::Parts(count) => (1..=count)
                .map(|number| Self { part: Some(PartHook { number, count }), ..plain.clone() })
                .collect(),
        }
    }

    pub fn room(&self) -> BriefRoom {
        match self.part {
            Some(part) => BriefRoom::Parts(part.count),
            None if self.is_unlimited => BriefRoom::Unlimited,
            None => BriefRoom::OneReply,
        }
    }
}

/// The options as arguments, each after a space.
impl fmt::Display for HookOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(agent) = &self.agent {
            write!(f, " --agent {agent}")?;
        }
        if let Some(PartHook { number, count }) = self.part {
            write!(f, " --part {number}/{count}")?;
        }
        if self.is_unlimited {
            f.write_str(" --unlimited")?;
        }
        Ok(())
    }
}
