//! The ways of keeping rules. Piton's runs the hooks' own code; the others are models of a host.

use std::time::{Duration, Instant};

use anyhow::Result;
use clap::ValueEnum;
use piton_core::retrieval::{self, Candidate, RuleQuery, Terms};
use piton_core::{Item, Masked, brief};
use piton_hosts::{Agent, StartKind};
use piton_session::Environment;
use piton_session::conversation::{Conversation, Outcome};
use piton_store::{Ledger, Micros};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

/// What Claude Code shows of hook output that is over its limit.
const PREVIEW: usize = 2000;
/// What the user says in each stretch between compactions.
const WORK: [&str; 3] =
    ["Have a look at the failing build.", "What does this function return?", "Rename the helper."];

/// Writes the summary of a history.
pub type Summariser<'a> = &'a dyn Fn(&str) -> Result<String>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Placement {
    /// The model is never told
    None,
    /// Said in chat, and left to the host's summaries
    Chat,
    /// In a rule file that the host always loads
    File,
    /// In a file that a hook prints after each compaction
    Reinjected,
    /// In a store that is searched for each prompt
    Retrieval,
    /// Said in chat, behind a verbatim cut that drops its previous digest
    Cut,
    /// Said in chat, with Piton's hooks
    Piton,
}

pub enum AgentMemory<'a> {
    Fixed(String),
    Chat(String),
    /// What was said in the last stretch, and the digest of the one before.
    Cut {
        latest: String,
        digest: String,
    },
    Retrieval {
        rules: Vec<(&'a str, Terms)>,
        count: usize,
    },
    Piton(Box<HookedSession>),
}

pub struct HookedSession {
    ledger: Ledger,
    /// An empty project.
    folder: TempDir,
    clock: Micros,
    /// The rules as said, and after a compaction the brief.
    context: String,
}

impl Placement {
    pub fn label(self) -> &'static str {
        [
            "No memory", "Chat only", "Rule file", "Re-injected file", "Top-k retrieval",
            "Verbatim cut", "Piton",
        ][self as usize]
    }

    pub(super) fn start<'a>(self, rules: &[&'a str], count: usize) -> Result<AgentMemory<'a>> {
        let text = listed(rules.iter().copied());
        Ok(match self {
            Self::None => AgentMemory::Fixed(String::new()),
            Self::Chat => AgentMemory::Chat(text),
            Self::Reinjected
                if brief::length(&text) > piton_hosts::default_host().capabilities().budget =>
            {
                AgentMemory::Fixed(text.chars().take(PREVIEW).collect())
            }
            Self::File | Self::Reinjected => AgentMemory::Fixed(text),
            Self::Retrieval => {
                let terms =
                    |&rule: &&'a str| (rule, Terms::of(&Item::declared(&Masked::new(rule))));
                AgentMemory::Retrieval { rules: rules.iter().map(terms).collect(), count }
            }
            Self::Cut => AgentMemory::Cut { latest: text, digest: String::new() },
            Self::Piton => {
                let folder = tempfile::tempdir()?;
                std::fs::create_dir(folder.path().join(".git"))?;
                let mut hooked = HookedSession {
                    ledger: Ledger::in_memory(Default::default())?,
                    folder,
                    clock: 0,
                    context: text,
                };
                hooked.event(|conversation, outcome| conversation.brief(outcome))?;
                for rule in rules {
                    hooked.say(rule)?;
                }
                AgentMemory::Piton(Box::new(hooked))
            }
        })
    }
}

impl AgentMemory<'_> {
    /// Some work, and then a compaction.
    pub(super) fn compact(&mut self, summarise: Summariser<'_>) -> Result<()> {
        match self {
            Self::Fixed(_) | Self::Retrieval { .. } => {}
            Self::Chat(history) => *history = summarise(&format!("{history}{}", listed(WORK)))?,
            Self::Cut { latest, digest } => *digest = std::mem::take(latest) + &listed(WORK),
            Self::Piton(hooked) => {
                for prompt in WORK {
                    hooked.say(prompt)?;
                }
                hooked.context =
                    hooked.event(|conversation, outcome| conversation.brief(outcome))?;
            }
        }
        Ok(())
    }

    /// What is in the context with a prompt, and how long it took to add. Nothing is changed.
    pub(super) fn context_for(&self, prompt: &str) -> Result<(String, Duration)> {
        Ok(match self {
            Self::Fixed(text) | Self::Chat(text) => (text.clone(), Duration::ZERO),
            Self::Cut { latest, digest } => (format!("{digest}{latest}"), Duration::ZERO),
            Self::Retrieval { rules, count } => {
                let started = Instant::now();
                let candidates = Vec::from_iter(
                    rules.iter().map(|(_, terms)| Candidate { terms, similarity: None }),
                );
                let mut matches = retrieval::judge(&RuleQuery::new(prompt, ""), &candidates);
                matches.sort_by(|a, b| b.odds.total_cmp(&a.odds));
                (listed(matches.iter().take(*count).map(|it| rules[it.index].0)), started.elapsed())
            }
            Self::Piton(hooked) => {
                let (ledger, started) = (hooked.ledger.fork()?, Instant::now());
                let added = hooked.event_on(&ledger, |conversation, outcome| {
                    conversation.record_prompt(prompt, None, outcome)?;
                    conversation.update(prompt, &[], outcome)
                })?;
                (format!("{}\n{added}", hooked.context), started.elapsed())
            }
        })
    }
}

impl HookedSession {
    fn say(&mut self, prompt: &str) -> Result<()> {
        self.event(|conversation, outcome| conversation.record_prompt(prompt, None, outcome))
            .map(drop)
    }

    fn event(
        &mut self,
        react: impl FnOnce(&Conversation<'_>, &mut Outcome) -> piton_store::Result<()>,
    ) -> Result<String> {
        let added = self.event_on(&self.ledger, react);
        self.clock += 1_000_000;
        added
    }

    /// Returns what the hook adds to the context.
    fn event_on(
        &self,
        ledger: &Ledger,
        react: impl FnOnce(&Conversation<'_>, &mut Outcome) -> piton_store::Result<()>,
    ) -> Result<String> {
        let (env, mut outcome) = (Environment::detached(self.clock + 1), Outcome::default());
        react(
            &Conversation::join(
                ledger,
                &env,
                "lab",
                self.folder.path(),
                StartKind::Ongoing,
                Agent::as_wired_by_init(env.rules_max_chars),
            )?,
            &mut outcome,
        )?;
        ledger.commit()?;
        Ok(Vec::from_iter([outcome.brief, outcome.related].into_iter().flatten().map(|it| it.text))
            .join("\n"))
    }
}

fn listed<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    lines.into_iter().map(|line| format!("- {line}\n")).collect()
}
