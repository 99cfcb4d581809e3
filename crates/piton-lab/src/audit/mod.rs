//! What past sessions did to the user's rules: which written ones they broke, and what each
//! compaction left of those said in chat.

mod dates;
pub mod html;
mod ledgers;
mod replay;
pub mod text;
mod written;

use std::collections::HashSet;

pub use ledgers::Ledgers;
use piton_session::time;
use piton_store::Micros;
pub use replay::replay;
use serde::{Serialize, Serializer};
pub use written::{BrokenWrittenRule, WrittenReport};

/// One transcript.
#[derive(Default)]
pub struct AuditedSession {
    pub transcript: String,
    pub name: String,
    pub folder: String,
    pub prompts: usize,
    pub calls: usize,
    /// When each rule was said, and its words.
    pub rules: Vec<(Micros, String)>,
    pub compactions: Vec<AuditedCompaction>,
    pub violations: Vec<AuditedViolation>,
    pub warning: Option<String>,
}

#[derive(Serialize)]
pub struct AuditedCompaction {
    #[serde(skip)]
    id: Option<(u64, Option<Micros>)>,
    pub host: &'static str,
    /// The subagent whose context it was.
    pub agent: Option<String>,
    #[serde(serialize_with = "time")]
    pub at: Micros,
    pub trigger: Option<String>,
    pub tokens_before: Option<u64>,
    /// True if the summary cannot be read.
    pub opaque: bool,
    pub misfire: Option<&'static str>,
    pub rules: Vec<AuditedRule>,
    /// The prompt that was being worked on, if the compaction came in mid-turn.
    pub request: Option<AuditedRule>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum AuditedFate {
    Dropped,
    Reworded,
    Unknown,
    Kept,
}

#[derive(Serialize)]
pub struct AuditedRule {
    pub id: String,
    pub text: String,
    pub fate: AuditedFate,
    /// The passage that may be its rewording.
    pub evidence: Option<String>,
    /// Whether Piton's brief would have held it word for word.
    pub restored: bool,
}

/// A call that Piton would have stopped.
#[derive(Serialize)]
pub struct AuditedViolation {
    #[serde(serialize_with = "time")]
    pub at: Micros,
    pub tool: String,
    pub deed: String,
    pub rule: String,
    pub text: String,
    /// `deny`, `ask` or `pause`.
    pub verdict: &'static str,
    /// What the last compaction did to the rule, if one came in between.
    pub rule_fate: Option<AuditedFate>,
}

/// A rule counts at each compaction that it was in force for.
#[derive(Default, Serialize)]
pub struct Totals {
    pub transcripts: usize,
    pub compactions: usize,
    pub misfires: usize,
    pub kept: usize,
    pub reworded: usize,
    pub dropped: usize,
    pub unknown: usize,
    /// How many of the rules that were not kept Piton's brief would have held.
    pub restored: usize,
    pub violations: usize,
}

pub struct AuditReport {
    pub written: WrittenReport,
    /// The sessions with a compaction or a violation, oldest first.
    pub sessions: Vec<AuditedSession>,
    pub totals: Totals,
}

impl AuditedFate {
    pub fn name(self) -> &'static str {
        ["dropped", "reworded", "unknown", "kept"][self as usize]
    }
}

impl AuditReport {
    pub fn new(
        written: WrittenReport,
        mut sessions: Vec<AuditedSession>,
        transcripts: usize,
    ) -> Self {
        // A fork's file starts with a copy of its parent's last compaction, and knows less about it.
        sessions.sort_by_key(|session| {
            session.compactions.first().map(|it| (it.at, it.rules.is_empty()))
        });
        let (mut seen, mut calls) = (HashSet::new(), HashSet::new());
        let call = |it: &AuditedViolation| (it.at, it.deed.clone());
        for session in &mut sessions {
            session.compactions.retain(|it| it.id.is_none_or(|id| seen.insert(id)));
            session.violations.retain(|it| !calls.contains(&call(it)));
            calls.extend(session.violations.iter().map(call));
        }
        sessions.retain(|it| !(it.compactions.is_empty() && it.violations.is_empty()));
        let compactions = || sessions.iter().flat_map(|session| &session.compactions);
        let verdicts = || compactions().flat_map(|compaction| &compaction.rules);
        let count = |fate| verdicts().filter(|verdict| verdict.fate == fate).count();
        let totals = Totals {
            transcripts,
            compactions: compactions().count(),
            misfires: compactions().filter(|it| it.misfire.is_some()).count(),
            kept: count(AuditedFate::Kept),
            reworded: count(AuditedFate::Reworded),
            dropped: count(AuditedFate::Dropped),
            unknown: count(AuditedFate::Unknown),
            restored: verdicts().filter(|it| it.restored && it.fate != AuditedFate::Kept).count(),
            violations: sessions.iter().map(|session| session.violations.len()).sum(),
        };
        Self { written, sessions, totals }
    }

    pub fn json(&self) -> impl Serialize {
        #[derive(Serialize)]
        struct Placed<'a, T> {
            transcript: &'a str,
            session: &'a str,
            #[serde(flatten)]
            what: &'a T,
        }
        fn placed<'a, T>(
            sessions: &'a [AuditedSession],
            of: fn(&AuditedSession) -> &[T],
        ) -> Vec<Placed<'a, T>> {
            let all = sessions.iter().flat_map(|it| of(it).iter().map(move |what| (it, what)));
            all.map(|(it, what)| Placed { transcript: &it.transcript, session: &it.name, what })
                .collect()
        }
        serde_json::json!({
            "written": self.written.json(),
            "compactions": placed(&self.sessions, |session| &session.compactions),
            "violations": placed(&self.sessions, |session| &session.violations),
            "totals": self.totals,
        })
    }
}

pub(crate) fn time<S: Serializer>(at: &Micros, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&time::timestamp(*at))
}
