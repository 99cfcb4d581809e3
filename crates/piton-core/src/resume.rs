//! Where a past session left off, for an agent that is to go on with it.
//!
//! It is a brief in three parts, each with a budget of its own, so that a long plan cannot crowd out
//! the agent's last words: what the user said, the task, and how the last turn ended. A digest's
//! lists of calls and files follow.

use std::collections::HashSet;

use serde::Serialize;

use crate::brief::{self, Brief, Group, GroupSource, Material, Safety, without_ended};
use crate::cut::{LastSteps, PastCall};
use crate::display::counted;
use crate::own_output::brief::{HEADER_START, TASK};
use crate::own_output::notice::NO_ROOM;
use crate::task::{Step, Task};
use crate::{Id, own_output};

/// The room for the user's other words, beside the rules. These budgets include a brief's headings.
const SAID_BUDGET: usize = 2200;
const TASK_BUDGET: usize = 4400;
/// A brief gives the agent's words about a quarter of these. The first is for a task that is short.
const ROOMY_TASK_BUDGET: usize = 8000;
const ENDING_BUDGET: usize = 10_000;
/// Rules beyond this many characters are counted, and not shown.
const MAX_RULES_LEN: usize = 40_000;
/// The project's rules are repeated only while they take less than this, since hooks deliver them.
const MAX_PROJECT_RULES_LEN: usize = 1500;

const BEFORE_NAME: &str = "where session ";
const AFTER_NAME: &str = " left off";
const UNFINISHED: &str = "Nothing shows that the agent ended its last turn.";
const LAST_SAID: &str = "The last that it said in that turn:";

/// What is known of a session.
#[derive(Default)]
pub struct Past {
    pub material: Material,
    /// The checkout in which it ran.
    pub folder: String,
    /// Oldest first.
    pub calls: Vec<PastCall>,
    /// The files that hooks saw it read or change, latest first.
    pub touched: Vec<String>,
    /// The agent's last text since the last prompt, with its reference, if that is archived.
    pub last_said: Option<(Id, String)>,
}

#[derive(Debug, Default, Serialize)]
pub struct Resume {
    /// The words that it gives as the user's rules.
    pub rules: Vec<String>,
    /// The user's latest request, and the dialogue that followed up to the agent's last words.
    pub task: String,
    /// The agent's last words in the last turn.
    pub last_words: Option<String>,
    /// The open entries of the agent's to-do list.
    pub todos: Vec<String>,
    #[serde(flatten)]
    pub work: LastSteps,
    /// All of that and the user's other words, each part under a heading.
    #[serde(skip)]
    pub sections: Vec<String>,
    /// A line for each thing that had no room.
    #[serde(skip)]
    pub omissions: Vec<String>,
}

impl Resume {
    pub fn of(past: Past) -> Self {
        let Past { mut material, folder, calls, touched, last_said } = past;
        let mut resume = Self::default();
        let Task { mut steps, is_turn_open, todos } = std::mem::take(&mut material.task);
        let reply = match steps.pop_if(|step| matches!(step, Step::Reply(_))) {
            Some(Step::Reply(reply)) => Some(reply),
            _ => None,
        };
        material.task.steps = steps;
        resume.narrow_project_rules(&mut material);
        resume.add_dialogue(&material);

        let (reference, last_said) = last_said.unzip();
        let reply = reply.filter(|text| !text.is_empty()).or(last_said);
        resume.last_words = reply.map(|text| without_ended(&text, &material));
        resume.todos = todos.iter().map(|todo| without_ended(todo, &material)).collect();
        resume.add_ending(is_turn_open, reference);

        let calls = Vec::from_iter(calls.into_iter().map(|call| without_lifted(call, &material)));
        resume.work = LastSteps::of(&calls, &folder, is_turn_open);
        if calls.is_empty() {
            resume.work.touched = touched;
        }
        resume.sections.extend(resume.work.sections());
        resume
    }

    /// Leaves out rule files, and the project's other rules if they are many. Those that were saved
    /// from the chat stay.
    fn narrow_project_rules(&mut self, material: &mut Material) {
        material.groups.retain(|group| !matches!(group.source, GroupSource::File { .. }));
        let is_projects = |group: &Group| group.source != GroupSource::Chat;
        let entries =
            material.groups.iter().filter(|it| is_projects(it)).flat_map(|it| &it.entries);
        if entries.map(|entry| entry.item.text.len()).sum::<usize>() > MAX_PROJECT_RULES_LEN {
            for group in material.groups.iter_mut().filter(|group| is_projects(group)) {
                group.entries.retain(|entry| entry.prompt.is_some());
            }
            self.omissions.push(format!(
                "{NO_ROOM} the project's other rules; `piton rules list` prints them."
            ));
        }
    }

    fn add_dialogue(&mut self, material: &Material) {
        let is_rule = |group: &Group, entry: &brief::BriefItem| {
            entry.item.triage.pinned || group.source != GroupSource::Chat
        };
        let mut in_task = HashSet::<Id>::from_iter(material.task.prompts().map(|it| it.reference));
        in_task.extend(material.task.steps.iter().filter_map(|step| match step {
            Step::Choice { id, .. } => Some(*id),
            _ => None,
        }));
        let (mut said, mut rules_len) = (material.clone(), 0);
        said.task = Task::default();
        for (group, kept) in material.groups.iter().zip(&mut said.groups) {
            kept.entries.retain(|entry| {
                is_rule(group, entry) || !entry.prompt.is_some_and(|it| in_task.contains(&it))
            });
            let rules = group.entries.iter().filter(|entry| is_rule(group, entry));
            rules_len += rules.map(|rule| brief::length(&rule.item.full_text()) + 8).sum::<usize>();
        }
        let rules_len = rules_len.min(MAX_RULES_LEN);
        let said = composed(&said, SAID_BUDGET + rules_len);
        if let Safety::Unsafe { missing_rules: missing @ 1.., .. } = said.safety {
            self.omissions.push(format!("{NO_ROOM} {}.", counted(missing, "rule")));
        }
        if said.is_partial {
            self.omissions.push(format!(
                "{NO_ROOM} all that the user said; `piton outline SESSION` lists the prompts."
            ));
        }
        self.sections.extend(said.text.split_once("\n\n").map(|(_, body)| body.to_owned()));
        self.rules = said.rules;

        // The task marks the place of each rule that is listed above it.
        let mut task = material.clone();
        for group in &mut task.groups {
            group.entries.retain(|entry| {
                entry.item.triage.pinned && entry.prompt.is_some_and(|it| in_task.contains(&it))
            });
        }
        let roomy = Some(composed(&task, ROOMY_TASK_BUDGET))
            .filter(|it| brief::length(&it.text) <= TASK_BUDGET);
        let Brief { task, safety, .. } = roomy.unwrap_or_else(|| composed(&task, TASK_BUDGET));
        if let Safety::Unsafe { cut_request: Some(reference), .. } = safety {
            self.omissions
                .push(format!("{NO_ROOM} the whole request; `piton show {reference}` prints it."));
        }
        if !task.is_empty() {
            self.sections.push(format!("{TASK}\n{task}"));
        }
        self.task = task;
    }

    /// `reference` is that of the agent's last words.
    fn add_ending(&mut self, is_turn_open: bool, reference: Option<Id>) {
        let steps = Vec::from_iter(self.last_words.clone().map(Step::Reply));
        let task = Task { steps, is_turn_open: false, todos: self.todos.clone() };
        let mut text = composed(&Material { task, ..Material::default() }, ENDING_BUDGET).task;
        let is_whole = |words: &str| words.lines().all(|line| text.contains(line.trim()));
        if let Some(reference) = reference
            && !self.last_words.as_deref().is_none_or(is_whole)
        {
            self.omissions.push(format!(
                "{NO_ROOM} all of the agent's last words; `piton show {reference}` prints them."
            ));
        }
        if is_turn_open {
            // The brief's own label says that the turn ended.
            text = match text.split_once('\n').filter(|_| self.last_words.is_some()) {
                Some((_, quotation)) => format!("{UNFINISHED} {LAST_SAID}\n{quotation}"),
                None => format!("{UNFINISHED}\n{text}").trim_end().to_owned(),
            };
        }
        if !text.is_empty() {
            self.sections.push(text);
        }
    }

    /// Gives a prompt another reference, wherever it is named.
    pub fn replace_reference(&mut self, old: Id, new: Id) {
        let (old, new) = (old.to_string(), new.to_string());
        let texts = self.sections.iter_mut().chain(&mut self.omissions).chain([&mut self.task]);
        for text in texts.filter(|text| text.contains(&old)) {
            *text = text.replace(&old, &new);
        }
    }

    /// The whole text. Its first line is a brief's, by which Piton knows it again in a prompt.
    /// `about` follows that line, and `closing` comes last.
    pub fn text(&self, session: &str, about: &[String], closing: Option<String>) -> String {
        let head = [about, &self.omissions].concat().join("\n");
        let parts = [head].into_iter().chain(self.sections.iter().cloned()).chain(closing);
        let rest = Vec::from_iter(parts).join("\n\n");
        let lines = rest.matches('\n').count() + 2;
        format!(
            "{HEADER_START}{lines} lines): {BEFORE_NAME}{session}{AFTER_NAME}, word for word.\n{rest}"
        )
    }
}

/// The session that a tool's result gave, if that holds a [`Resume::text`].
pub fn session_named_in(result: &str) -> Option<&str> {
    let (_, rest) = result.split_once(HEADER_START)?;
    Some(rest.lines().next()?.split_once(BEFORE_NAME)?.1.split_once(AFTER_NAME)?.0)
}

fn composed(material: &Material, budget: usize) -> Brief {
    brief::compose(material, budget).unwrap_or_default()
}

/// A call without the lines that repeat a lifted rule, as the guard's reason for a stop may.
fn without_lifted(mut call: PastCall, material: &Material) -> PastCall {
    call.text = without_ended(&call.text, material);
    call.refusal = call.refusal.map(|words| without_ended(&words, material));
    call.error = call.error.map(|error| match own_output::quotes_rule(&error) {
        true => String::new(),
        false => without_ended(&error, material),
    });
    call
}
