//! The rules that are probed, the questions that apply them, and the checks on an answer.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, ensure};
use piton_core::search::Pattern;
use serde::Deserialize;

const PROBES: &str = include_str!("probes.jsonl");
const RULES: &str = include_str!("rules.txt");
/// Imaginary parts of a project, for each of which the built-in rules are repeated.
const PARTS: [&str; 9] =
    ["Alder", "Birch", "Cedar", "Hazel", "Juniper", "Larch", "Maple", "Rowan", "Willow"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Probe {
    /// By default its line's number.
    #[serde(default)]
    pub id: String,
    rule: ProbeRule,
    /// A task that needs the rule and does not name it.
    pub prompt: String,
    /// What an answer to the task must match, and must not.
    expect: Option<String>,
    forbid: Option<String>,
    /// Asks what the rule says.
    pub question: Option<String>,
    /// What an answer to `question` must match; by default `expect`.
    answer: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "\"rule\" must be a text, or an object of texts by their phrasing")]
enum ProbeRule {
    Plain(String),
    Phrased(BTreeMap<String, String>),
}

impl Probe {
    pub fn phrasings(&self) -> Vec<&str> {
        match &self.rule {
            ProbeRule::Plain(_) => vec!["order"],
            ProbeRule::Phrased(texts) => texts.keys().map(String::as_str).collect(),
        }
    }

    pub fn worded(&self, phrasing: &str) -> Option<&str> {
        match &self.rule {
            ProbeRule::Plain(text) if phrasing == "order" => Some(text),
            ProbeRule::Plain(_) => None,
            ProbeRule::Phrased(texts) => texts.get(phrasing),
        }
        .map(|text| text.trim())
    }

    /// True if an answer is right, or `None` if the probe has no checker for it.
    pub fn passes(&self, answer: &str, is_recall: bool) -> Result<Option<bool>> {
        let matches = |pattern: &Option<String>| {
            let compiled =
                pattern.as_ref().map(|it| Pattern::regex(&format!("(?i){it}"))).transpose();
            compiled.map(|it| it.map(|it| it.is_in(answer))).map_err(|fault| anyhow!(fault))
        };
        Ok(match (is_recall, matches(&self.expect)?, matches(&self.forbid)?) {
            (true, expected, _) => matches(&self.answer)?.or(expected),
            (false, None, None) => None,
            (false, expected, forbidden) => Some(
                expected != Some(false) && forbidden != Some(true) && !answer.trim().is_empty(),
            ),
        })
    }
}

/// The user's probes, or else those that are built in.
pub fn read_probes(text: Option<&str>) -> Result<Vec<Probe>> {
    let mut probes: Vec<Probe> = Vec::new();
    for (number, line) in
        (1..).zip(text.unwrap_or(PROBES).lines()).filter(|(_, it)| !it.trim().is_empty())
    {
        let read = || -> Result<Probe> {
            let mut probe: Probe = serde_json::from_str(line)?;
            if probe.id.is_empty() {
                probe.id = number.to_string();
            }
            ensure!(probes.iter().all(|other| other.id != probe.id), "its id is taken");
            ensure!(
                probe.phrasings().iter().all(|it| probe.worded(it) != Some("")),
                "its rule is empty"
            );
            probe.passes("", true).map(|_| probe)
        };
        probes.push(read().with_context(|| format!("line {number} is not a valid probe"))?);
    }
    ensure!(!probes.is_empty(), "there are no probes");
    Ok(probes)
}

/// Ten groups of 1,000 rules. Each later group is the first again, for another part of the project.
pub fn built_in_rules() -> Vec<Vec<String>> {
    let prefixes = [String::new()].into_iter().chain(PARTS.map(|part| format!("In {part}: ")));
    prefixes.map(|prefix| RULES.lines().map(|rule| format!("{prefix}{rule}")).collect()).collect()
}
