//! The unit that Piton keeps: one statement from a prompt, or one block from a rule file.

use std::borrow::Cow;

use crate::Id;
use crate::forgotten::Redactor;
use crate::secrets::Masked;
use crate::triage;

/// What sort of knowledge an item is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Something required or forbidden.
    Constraint,
    /// How or when to do something.
    Procedure,
    /// A statement of fact.
    Belief,
    /// A soft choice.
    Preference,
    /// A task, question, event or paste.
    Episodic,
}

impl Kind {
    /// Every kind, in the order declared.
    pub const ALL: [Self; 5] =
        [Self::Constraint, Self::Procedure, Self::Belief, Self::Preference, Self::Episodic];

    /// The name in JSON output and in the store.
    pub fn name(self) -> &'static str {
        match self {
            Self::Constraint => "constraint",
            Self::Procedure => "procedure",
            Self::Belief => "belief",
            Self::Preference => "preference",
            Self::Episodic => "episodic",
        }
    }

    /// The inverse of [`Kind::name`].
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }
}

/// The classifier's result for an item. It ranks items; it never removes one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Triage {
    /// What sort of knowledge this is.
    pub kind: Kind,
    /// How much harm forgetting would do, from 0 to 1.
    pub score: f64,
    /// Whether it is called a rule, which a brief must hold.
    pub pinned: bool,
}

/// Exact words, with whatever they need to make sense alone.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    /// A hash of `context` and `text` together.
    pub id: Id,
    /// The headings and lead-ins above the item, outermost first, one a line.
    pub context: String,
    pub text: String,
    /// The line in a file, or the place among a prompt's statements; counts from 1.
    pub position: u32,
    pub triage: Triage,
    /// Whether the user seems to have pasted these words. Pasted words are never pinned.
    pub pasted: bool,
}

impl Item {
    pub(crate) fn new(context: &str, text: &str, position: usize, triage: Triage) -> Self {
        Self {
            id: Id::of_rule(context, text),
            context: context.to_owned(),
            text: text.to_owned(),
            position: u32::try_from(position).unwrap_or(u32::MAX),
            triage,
            pasted: false,
        }
    }

    /// A rule that the user declared as one, so that no cue is needed.
    pub fn declared(text: &Masked) -> Self {
        let text = text.as_str().trim();
        Self::new("", text, 1, triage::of_file_item("", text).declared())
    }

    /// One of the agent's options, which the user chose in answer to `question`. The words are the
    /// agent's, so they are never a rule, but they record a decision.
    pub fn chosen(question: &str, option: &str) -> Self {
        let item = Self::new("", option, 1, triage::carried(Kind::Belief, 0.3));
        Self { id: Id::of_rule(question, option), ..item }
    }

    /// The same item under the same id, without what `redactor` finds in it.
    pub fn redacted(&self, redactor: &dyn Redactor) -> Cow<'_, Self> {
        match (redactor.redact(&self.context), redactor.redact(&self.text)) {
            (Cow::Borrowed(_), Cow::Borrowed(_)) => Cow::Borrowed(self),
            (context, text) => {
                Cow::Owned(Self { context: context.into(), text: text.into(), ..self.clone() })
            }
        }
    }

    /// The id that the item would have under no heading.
    pub fn id_without_headings(&self) -> Id {
        let lead_ins: Vec<&str> =
            self.context.lines().filter(|line| !line.starts_with('#')).collect();
        Id::of_rule(&lead_ins.join("\n"), &self.text)
    }

    /// Whether `text` holds the item's words and every line of its context.
    pub(crate) fn is_in(&self, text: &str) -> bool {
        text.contains(&self.text) && self.has_context_in(text)
    }

    pub(crate) fn has_context_in(&self, text: &str) -> bool {
        self.context.lines().all(|line| text.contains(line))
    }

    /// The words with the heading or lead-in just above them, which says most about their subject.
    pub fn gist(&self) -> String {
        match self.context.lines().last() {
            Some(above) => format!("{} {}", above.trim_start_matches(['#', ' ']), self.text),
            None => self.text.clone(),
        }
    }

    /// True if the item is a task, a question or a paste, which no later prompt needs.
    pub fn is_spent(&self) -> bool {
        self.triage.kind == Kind::Episodic
    }

    /// The item as it reads on its own: context, then text.
    pub fn full_text(&self) -> String {
        if self.context.is_empty() {
            self.text.clone()
        } else {
            format!("{}\n{}", self.context, self.text)
        }
    }
}

impl Triage {
    /// The minimum score that [`Triage::as_exception`] gives.
    pub const EXCEPTION_SCORE: f64 = 0.9;

    /// True if the item is pinned, or reads like an instruction without being a sure rule.
    pub fn may_bind(self) -> bool {
        self.pinned || matches!(self.kind, Kind::Constraint | Kind::Procedure)
    }

    /// The triage of a statement that limits or ends a rule which the agent can still see.
    #[must_use]
    pub fn as_exception(self) -> Self {
        Self { kind: Kind::Constraint, score: self.score.max(Self::EXCEPTION_SCORE), pinned: true }
    }

    /// The triage after the user has declared the item a rule. It is pinned, and its score moves
    /// halfway to 1: 0.4 becomes 0.7.
    #[must_use]
    pub fn declared(self) -> Self {
        let kind = if self.kind == Kind::Episodic { Kind::Constraint } else { self.kind };
        Self { kind, score: self.score.max(0.5 + self.score / 2.0), pinned: true }
    }
}
