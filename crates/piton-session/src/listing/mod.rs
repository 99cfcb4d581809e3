//! A rule together with its book's scope, as commands find and print it.

pub mod enforcement;

use std::collections::hash_map::{Entry, HashMap};
use std::ops::RangeInclusive;

use anyhow::{Context, ensure};
use enforcement::Written;
use piton_core::checks::CheckOrigin;
use piton_core::{Id, Kind};
use piton_guard::{Check, CheckKeys};
use piton_store::{BookKey, Ledger, Result, Rule, RuleMark, RuleOrigin, RuleState};
use serde::Serialize;

use crate::rulebook::{Rulebook, Source};
use crate::time;

/// From the widest to the narrowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RuleReach {
    User,
    Project,
    Session,
}

#[derive(Clone, Debug)]
pub struct Listing {
    pub rule: Rule,
    pub reach: RuleReach,
    /// The file that holds it, or that it was copied from.
    pub file: Option<String>,
    /// True if that file is followed as it changes.
    pub is_followed: bool,
    /// True if it was said in one session and is shown to later ones.
    pub is_standing: bool,
    pub paths: Vec<String>,
    /// False if it is in a file that holds for no host in use.
    pub is_used: bool,
    /// The checks that Piton made from its words or flags.
    pub checks: Vec<Check>,
    /// How the project treats the guesses among them.
    pub mark: Option<RuleMark>,
    /// The entries of `.piton/rules.toml` that quote it.
    pub written: Vec<Written>,
    /// Who shared it, if it is the team's.
    pub author: Option<String>,
}

/// The released JSON form of a rule.
#[derive(Serialize)]
pub struct ListingJson<'a> {
    id: String,
    text: String,
    kind: &'static str,
    pinned: bool,
    state: &'static str,
    scope: RuleReach,
    paths: &'a [String],
    source: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt: Option<String>,
    said_at: String,
    enforced: bool,
    checks: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explicit_checks: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    author: Option<&'a str>,
}

impl Listing {
    fn new(source: &Source, rule: Rule, checks: Vec<Check>, author: Option<String>) -> Self {
        let reach = match &source.book.key {
            BookKey::Chat { .. } => RuleReach::Session,
            BookKey::Saved { project: None, .. } | BookKey::File { project: None, .. } => {
                RuleReach::User
            }
            BookKey::Saved { .. } | BookKey::Team { .. } | BookKey::File { .. } => {
                RuleReach::Project
            }
        };
        let file = match &rule.origin {
            RuleOrigin::Copied(file) => Some(file.clone()),
            _ if source.is_file() => Some(source.name.clone()),
            _ => None,
        };
        Self {
            rule,
            reach,
            file,
            is_followed: source.is_file(),
            is_standing: false,
            paths: source.scope.patterns(),
            is_used: source.is_used(),
            checks,
            mark: None,
            written: Vec::new(),
            author,
        }
    }

    pub fn is_active(&self) -> bool {
        self.rule.state == RuleState::Active
    }

    /// True if it is active. A session's tasks, questions and pastes are history, and never are.
    pub fn is_in_force(&self) -> bool {
        let is_history =
            self.reach == RuleReach::Session && self.rule.item.triage.kind == Kind::Episodic;
        self.is_active() && (self.is_standing || !is_history)
    }

    /// False for words that Piton only carries, with no claim that they are a rule.
    pub fn is_rule(&self) -> bool {
        self.rule.item.triage.pinned
            || self.is_standing
            || !self.checks.is_empty()
            || self.rule.origin == RuleOrigin::Agent
    }

    pub fn json(&self) -> ListingJson<'_> {
        let Rule { item, state, origin, said_at, basis, .. } = &self.rule;
        let prompt = if let RuleOrigin::Prompt(id) = origin { Some(id.to_string()) } else { None };
        ListingJson {
            id: item.id.to_string(),
            text: item.full_text(),
            kind: item.triage.kind.name(),
            pinned: item.triage.pinned,
            state: state.name(),
            scope: self.reach,
            paths: &self.paths,
            source: match (&self.file, &prompt) {
                _ if *origin == RuleOrigin::Agent => "agent",
                _ if self.author.is_some() => "team",
                (Some(_), _) => "file",
                (None, Some(_)) => "prompt",
                (None, None) => "command",
            },
            file: self.file.as_deref(),
            line: self.file.as_ref().map(|_| item.position),
            prompt,
            said_at: time::timestamp(*said_at),
            enforced: self.is_enforced(),
            checks: [self.own_effects(), self.written_effects()].concat(),
            author: self.author.as_deref(),
            explicit_checks: match basis {
                CheckOrigin::Explicit(given) => {
                    Some(given.iter().map(ToString::to_string).collect())
                }
                _ => None,
            },
        }
    }
}

/// The rules of one book, or those of them with an id in a range. They have no marks or written
/// checks until [`enforcement::apply`] has seen them.
pub fn of_book(
    ledger: &Ledger,
    source: &Source,
    ids: Option<&RangeInclusive<Id>>,
) -> Result<Vec<Listing>> {
    let rules = match ids {
        Some(ids) => ledger.rules_with_id(&source.book, ids)?,
        None => ledger.rules(&source.book)?,
    };
    let mut checks: HashMap<Id, Vec<Check>> = HashMap::new();
    if !rules.is_empty() && source.is_used() {
        for filed in ledger
            .checks(&[source.book.id], &CheckKeys::all())?
            .into_iter()
            .filter(|filed| filed.check.stops())
        {
            checks.entry(filed.rule).or_default().push(filed.check);
        }
    }
    let standing = if source.is_chat() { ledger.standing_ids(&source.book)? } else { Vec::new() };
    let listing = |rule: Rule| {
        let is_standing = standing.contains(&rule.item.id);
        let own = checks.remove(&rule.item.id).unwrap_or_default();
        let author =
            if source.is_teams() { ledger.author(source.book.id, rule.item.id)? } else { None };
        Ok(Listing { is_standing, ..Listing::new(source, rule, own, author) })
    };
    rules.into_iter().map(listing).collect()
}

/// Every item of every book, by reach.
pub fn everything(ledger: &Ledger, rulebook: &Rulebook) -> Result<Vec<Listing>> {
    let mut listings = Vec::new();
    for source in &rulebook.sources {
        listings.extend(of_book(ledger, source, None)?);
    }
    enforcement::apply(ledger, rulebook, &mut listings)?;
    listings.sort_by_key(|listing| (listing.reach, listing.author.is_none(), !listing.is_standing));
    Ok(listings)
}

/// The active rules, each once.
pub fn in_force(ledger: &Ledger, rulebook: &Rulebook) -> Result<Vec<Listing>> {
    let mut listings = everything(ledger, rulebook)?;
    listings.retain(Listing::is_in_force);
    Ok(each_once(listings))
}

/// Keeps the first active listing of each rule, with the paths of all of them.
pub fn each_once(listings: Vec<Listing>) -> Vec<Listing> {
    let mut unique: Vec<Listing> = Vec::new();
    let mut places = HashMap::new();
    for listing in listings {
        match places.entry(listing.rule.item.id) {
            Entry::Vacant(place) => {
                place.insert(unique.len());
                unique.push(listing);
            }
            Entry::Occupied(_) if !listing.is_active() => {}
            Entry::Occupied(place) => match &mut unique[*place.get()] {
                first if !first.is_active() => *first = listing,
                first
                    if first.checks.is_empty()
                        && !listing.checks.is_empty()
                        && first.paths == listing.paths =>
                {
                    (first.checks, first.mark) = (listing.checks, listing.mark)
                }
                first if first.paths.is_empty() || listing.reach == RuleReach::Session => {}
                first if listing.paths.is_empty() => first.paths.clear(),
                first => {
                    let more: Vec<String> = listing
                        .paths
                        .into_iter()
                        .filter(|path| !first.paths.contains(path))
                        .collect();
                    first.paths.extend(more);
                }
            },
        }
    }
    unique
}

/// Every place of the rules whose id starts with `prefix`, active ones first.
pub fn places(ledger: &Ledger, rulebook: &Rulebook, prefix: &str) -> Result<Vec<Listing>> {
    let mut places = Vec::new();
    for ids in Id::starting_with(prefix).iter() {
        for source in &rulebook.sources {
            places.extend(of_book(ledger, source, Some(ids))?);
        }
    }
    enforcement::apply(ledger, rulebook, &mut places)?;
    places.sort_by_key(|place| (!place.is_active(), place.reach));
    Ok(places)
}

/// Passes `places` on if there are any and all are of one rule.
pub fn of_one_rule(places: Vec<Listing>, prefix: &str) -> anyhow::Result<Vec<Listing>> {
    let first = places.first().with_context(|| {
        format!(
            "no rule in this project has the id {prefix}; `piton rules list --all` shows the ids"
        )
    })?;
    ensure!(
        places.iter().all(|place| place.rule.item.id == first.rule.item.id),
        "several ids start with {prefix}; give all ten characters"
    );
    Ok(places)
}
