//! The ways of keeping rules. Piton's runs the hooks' own code; the others are models of a host.

use std::time::{Duration, Instant};

use anyhow::Result;
use clap::ValueEnum;
use piton_core::checks::CheckOrigin;
use piton_core::retrieval::{self, Index, RuleQuery, Terms};
use piton_core::{Globs, Item, Masked, brief};
use piton_hosts::{Agent, StartKind};
use piton_session::Environment;
use piton_session::conversation::{Conversation, Outcome};
use piton_session::project::Project;
use piton_store::{BookKey, Filing, Ledger, Micros, RuleOrigin};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::RuleSet;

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
    /// Saved as Piton's rules, with its hooks
    Piton,
}

/// Where the probed rule comes from. The other rules are always in the rulebook.
#[derive(
    Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// In the rulebook before the session starts
    #[default]
    Written,
    /// Only said in chat, so that no file has it
    Said,
}

pub enum AgentMemory<'a> {
    /// `chat` is left to the host's summaries.
    Host {
        file: String,
        store: Option<SearchedRules<'a>>,
        chat: String,
    },
    /// What was said in the last stretch, and the digest of the one before.
    Cut {
        latest: String,
        digest: String,
    },
    Piton(Box<HookedSession>),
}

pub struct SearchedRules<'a> {
    rules: Vec<&'a str>,
    index: Index,
    /// How many come with a prompt.
    count: usize,
}

pub struct HookedSession {
    ledger: Ledger,
    /// An empty project.
    folder: TempDir,
    clock: Micros,
    /// The latest brief, and until a compaction the rules that were said.
    context: String,
}

impl Placement {
    pub fn label(self) -> &'static str {
        [
            "No memory", "Chat only", "Rule file", "Re-injected file", "Top-k retrieval",
            "Verbatim cut", "Piton",
        ][self as usize]
    }

    /// True if some rules are left to the host's summaries.
    pub(super) fn is_summarised(self, origin: Origin) -> bool {
        match self {
            Self::Chat => true,
            Self::File | Self::Reinjected | Self::Retrieval => origin == Origin::Said,
            Self::None | Self::Cut | Self::Piton => false,
        }
    }

    pub(super) fn start<'a>(self, book: &RuleSet<'a>, count: usize) -> Result<AgentMemory<'a>> {
        let (written, said) = book.written_and_said();
        let host = |file, store, chat| AgentMemory::Host { file, store, chat };
        Ok(match self {
            Self::None => host(String::new(), None, String::new()),
            Self::Chat => host(String::new(), None, listed(&book.rules)),
            Self::File => host(listed(&written), None, listed(&said)),
            Self::Reinjected => host(as_hook_output(listed(&written)), None, listed(&said)),
            Self::Retrieval => {
                host(String::new(), Some(SearchedRules::new(&written, count)), listed(&said))
            }
            Self::Cut => AgentMemory::Cut { latest: listed(&book.rules), digest: String::new() },
            Self::Piton => AgentMemory::Piton(Box::new(HookedSession::start(&written, &said)?)),
        })
    }
}

impl Origin {
    pub fn label(self) -> &'static str {
        match self {
            Self::Written => "A rule in the rulebook",
            Self::Said => "A rule said in chat",
        }
    }
}

impl AgentMemory<'_> {
    /// Some work, and then a compaction.
    pub(super) fn compact(&mut self, summarise: Summariser<'_>) -> Result<()> {
        match self {
            Self::Host { chat, .. } if chat.is_empty() => {}
            Self::Host { chat, .. } => *chat = summarise(&format!("{chat}{}", listed(&WORK)))?,
            Self::Cut { latest, digest } => *digest = std::mem::take(latest) + &listed(&WORK),
            Self::Piton(hooked) => {
                for prompt in WORK {
                    hooked.say(prompt)?;
                }
                hooked.context = hooked.brief()?;
            }
        }
        Ok(())
    }

    /// What is in the context whatever the prompt.
    pub(super) fn context(&self) -> String {
        match self {
            Self::Host { file, chat, .. } => format!("{file}{chat}\n"),
            Self::Cut { latest, digest } => format!("{digest}{latest}"),
            Self::Piton(hooked) => format!("{}\n", hooked.context),
        }
    }

    /// What comes with a prompt, and how long it took to find. Nothing is changed.
    pub(super) fn added_to(&self, prompt: &str) -> Result<(String, Duration)> {
        Ok(match self {
            Self::Host { store: None, .. } | Self::Cut { .. } => (String::new(), Duration::ZERO),
            Self::Host { store: Some(store), .. } => {
                let started = Instant::now();
                (listed(&store.best_for(prompt)), started.elapsed())
            }
            Self::Piton(hooked) => {
                let (ledger, started) = (hooked.ledger.fork()?, Instant::now());
                let added = hooked.event_on(&ledger, |conversation, outcome| {
                    conversation.record_prompt(prompt, None, outcome)?;
                    conversation.update(prompt, &[], outcome)
                })?;
                (added, started.elapsed())
            }
        })
    }
}

impl<'a> SearchedRules<'a> {
    fn new(rules: &[&'a str], count: usize) -> Self {
        let mut index = Index::default();
        for item in rules.iter().map(|rule| declared(rule)) {
            index.add(item.id, &Terms::of_rule(&item, ""));
        }
        Self { rules: rules.to_vec(), index, count }
    }

    fn best_for(&self, prompt: &str) -> Vec<&'a str> {
        let query = RuleQuery::new(prompt, "");
        let evidence = retrieval::weigh(&query, std::slice::from_ref(&self.index));
        let odds = self.index.rules().zip(evidence).map(|(rule, found)| found.odds(&rule, None));
        let mut ranked = Vec::from_iter(odds.zip(&self.rules));
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.iter().take(self.count).map(|&(_, &rule)| rule).collect()
    }
}

impl HookedSession {
    /// Saves `written` as `piton rules add` would, starts a session, and says `said` in it.
    fn start(written: &[&str], said: &[&str]) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        std::fs::create_dir(folder.path().join(".git"))?;
        let ledger = Ledger::in_memory(Default::default())?;
        let project = Some(Project::around(folder.path(), &Environment::detached(0)).id);
        let book_key = &BookKey::Saved { project, globs: Globs::default() };
        let filing =
            Filing { book_key, origin: RuleOrigin::Direct, basis: CheckOrigin::Command, at: 0 };
        let items = (1..).zip(written).map(|(position, rule)| Item { position, ..declared(rule) });
        ledger.add_rules(&filing, &Vec::from_iter(items))?;

        let mut hooked = Self { ledger, folder, clock: 0, context: String::new() };
        hooked.context = hooked.brief()? + "\n" + &listed(said);
        for rule in said {
            hooked.say(rule)?;
        }
        Ok(hooked)
    }

    fn brief(&mut self) -> Result<String> {
        self.event(|conversation, outcome| conversation.brief(outcome))
    }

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

fn declared(rule: &str) -> Item {
    Item::declared(&Masked::new(rule))
}

/// What Claude Code passes on if a hook prints `text`.
fn as_hook_output(text: String) -> String {
    if brief::length(&text) <= piton_hosts::default_host().capabilities().budget {
        return text;
    }
    text.chars().take(PREVIEW).chain(['\n']).collect()
}

fn listed(lines: &[&str]) -> String {
    lines.iter().flat_map(|line| ["- ", line, "\n"]).collect()
}
