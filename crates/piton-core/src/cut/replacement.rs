//! A cut that takes the place of a host's own compaction. The host keeps the result as its history,
//! so no plan is stored, and a later cut gets what came before from the archive.

use std::collections::HashSet;

use super::excerpts::{self, ExcerptBudget};
use super::focus::{Focus, Original};
use super::originals::{address_of_index, index_of, reference_to};
use super::plan::{Plan, Removal, Stub};
use super::planner::{CutBudget, Planner};
use super::recap::{PastCall, printable, recap};
use super::skills::{self, Skill};
use super::tail::{self, HostFacts};
use super::words::{CutContext, Delivery};
use super::{CutSettings, digest};
use crate::history::Entry;
use crate::own_output::digest::ROOT;
use crate::task::Step;
use crate::wire::{MessageRole, PartKind, Request, UserTurns, Voices, estimate};
use crate::{Id, brief, own_output};

/// The new history is planned for this part of the window.
const WINDOW_DIVISOR: usize = 4;
/// The size of a digest, unless the brief is long or there is a focus.
const DIGEST_TOKENS: usize = 3800;
/// However long the brief, the agent's work gets this much.
const MIN_WORK_TOKENS: usize = 1800;
/// Of that, the parts for the trail of the latest calls and for quotations. The lists get the rest.
const TRAIL_DIVISOR: usize = 6;
const QUOTATION_DIVISOR: usize = 3;
/// Fractions of the cut's budget.
const FOCUS_SHARE: f64 = 0.25;
const SKILLS_SHARE: f64 = 0.3;
const SUBAGENT_PROMPTS_SHARE: f64 = 0.25;
/// A shorter line of the brief can be in an excerpt by chance.
const MIN_REPEAT_LEN: usize = 12;

/// Starts the line of an index that has the references of earlier ones.
const EARLIER_LISTS: &str = "What came before it is in these lists, oldest first:";

/// What the archive has of a context window, from its very start.
#[derive(Clone, Debug, Default)]
pub struct PastWork {
    /// The folder that relative paths start from.
    pub root: String,
    /// Oldest first.
    pub calls: Vec<PastCall>,
    /// The references of the lists that earlier compactions made, oldest first.
    pub indexes: Vec<Id>,
    pub focus: Option<Focus>,
    /// Oldest first.
    pub skills: Vec<Skill>,
}

/// The new history: the `lead`, the digest, and the messages from `tail` on.
#[derive(Clone, Debug)]
pub struct Replacement {
    /// Indices of messages.
    pub lead: Vec<usize>,
    pub digest: String,
    pub tail: usize,
    /// New texts for the parts of the tail that are too long to keep.
    pub stubs: Vec<Stub>,
    /// The list of what was removed, which the digest refers to.
    pub index: Entry,
    pub delivery: Delivery,
}

/// Compacts `request`. Returns `None` if the model has never replied, so that there is no turn to
/// remove.
pub fn replace<B: AsRef<[u8]> + Sync>(
    request: &Request<B>,
    context: &CutContext,
    work: &PastWork,
    facts: &HostFacts,
) -> Option<Replacement> {
    if !request.has_turns() && !facts.follows_digest {
        return None;
    }
    let settings = CutSettings {
        threshold: facts.usable_window() / WINDOW_DIVISOR,
        user_turns: UserTurns::Person,
        result_max_chars: 100,
        thought_max_chars: 1500,
        keep_thinking: false,
        ..CutSettings::default()
    };
    let planner = Planner::new(request, &settings, settings.threshold);
    let budget = CutBudget::whole(settings.threshold);
    let mut plan = Plan { length: request.length(), cuts: 1, ..Plan::default() };
    let (tail, kept_turns) =
        tail::choose(&planner, request, &mut plan, facts, budget, &context.forgotten);
    plan.stubs.retain(|stub| stub.message >= tail);
    let lead = match context.material.for_subagent {
        true => prompts_before(request, tail, budget.share(SUBAGENT_PROMPTS_SHARE)),
        false => Vec::new(),
    };
    plan.removal = Some(Removal { lead: lead.clone(), tail, ..Removal::default() });

    let delivery = planner.deliver(&mut plan, context, budget);
    let brief = delivery.brief.as_ref().map_or("", |brief| &brief.text);
    let room = DIGEST_TOKENS.min(budget.tokens / 2);
    let room = room.saturating_sub(estimate(brief.as_bytes())).max(MIN_WORK_TOKENS.min(room));
    let is_new = |text: &str| !is_repeat(text, context, brief);

    let voices = Voices::new(request, settings.user_turns);
    let shares =
        ExcerptBudget { trail: room / TRAIL_DIVISOR, quotations: room / QUOTATION_DIVISOR };
    let (mut excerpts, first_quoted) =
        excerpts::excerpts(request, &voices, 0..tail, &settings, &context.forgotten, shares);
    excerpts.retain(|entry| is_new(entry));
    // The room may have ended between a result and its call.
    excerpts.drain(..excerpts.iter().take_while(|entry| entry.starts_with("[result")).count());
    let mut calls = work.calls.clone();
    for call in &mut calls {
        let quotation = call.result.map(|reference| format!("[result {reference}] "));
        if let Some((error, quotation)) = call.error.as_mut().zip(quotation)
            && (!is_new(error) || excerpts.iter().any(|entry| entry.starts_with(&quotation)))
        {
            error.clear();
        }
    }
    let left = room.saturating_sub(estimate(excerpts.join("\n").as_bytes()));
    let mut sections =
        recap(&calls, &calls_from(request, first_quoted), &calls_from(request, tail), left);
    if !sections.is_empty() {
        sections[0].insert_str(0, &format!("{ROOT}{}.\n", printable(&work.root)));
    }
    let is_lost = |skill: &&Skill| skill.message.is_none_or(|at| at < tail && !lead.contains(&at));
    let lost = Vec::from_iter(work.skills.iter().filter(is_lost));
    sections.extend(skills::section(&lost, budget.share(SKILLS_SHARE)));
    if let Some(focus) = &work.focus {
        let kept = references_from(request, tail);
        let is_wanted = |it: &Original| !kept.contains(&it.reference) && is_new(&it.text);
        let section = focus.section(is_wanted, budget.share(FOCUS_SHARE));
        excerpts
            .retain(|entry| !entry.split_once("] ").is_some_and(|(_, it)| section.contains(it)));
        sections.push(section);
    }

    for section in &mut sections {
        *section = brief::without_ended(section, &context.material);
    }

    let earlier = String::from_iter(work.indexes.iter().map(|index| format!(" {index}")));
    let contents = [&excerpts[..], &sections, std::slice::from_ref(&earlier)].concat();
    let address = address_of_index(request, tail, &delivery, &contents);
    plan.removal.as_mut()?.index = Some(address.0);
    let mut index = index_of(request, &plan, settings.user_turns, &context.forgotten)?;
    if !earlier.is_empty() {
        let end = index.text.find('\n').unwrap_or(index.text.len());
        let lists = format!("\n{EARLIER_LISTS}{earlier}");
        index.text.insert_str(end, &lists);
    }
    let digest = digest::digest(&delivery, &sections, &excerpts, address.reference(), 0);
    let digest = digest::with_kept_turns(&digest, kept_turns);
    Some(Replacement { lead, digest, tail, stubs: plan.stubs, index, delivery })
}

/// The references of the earlier indexes that an index names.
pub fn indexes_in(index: &str) -> Vec<Id> {
    let list = index.lines().nth(1).and_then(|line| line.strip_prefix(EARLIER_LISTS));
    let references = list.unwrap_or_default().split_whitespace().filter_map(Id::starting_with);
    references.map(|ids| *ids.start()).collect()
}

/// A subagent's task and the messages that followed it up, which no brief has. The first is always
/// kept, and then the latest that fit in `tokens`.
fn prompts_before<B: AsRef<[u8]>>(request: &Request<B>, tail: usize, tokens: usize) -> Vec<usize> {
    let voices = Voices::new(request, UserTurns::Person);
    let has_no_result =
        |&index: &usize| !request.messages()[index].has(|it| matches!(it, PartKind::Result { .. }));
    let prompts = voices.prompts(1..tail).map(|(index, _)| index).filter(has_no_result);
    let mut lead = Vec::from_iter(prompts);
    lead.dedup();
    let mut used = 0;
    let fits = |&&index: &&usize| {
        used += request.messages()[index].tokens;
        used <= tokens
    };
    let fitting = lead.iter().rev().take_while(fits).count();
    let first = (request.messages()[0].role == MessageRole::User).then_some(0);
    first.into_iter().chain(lead.drain(lead.len() - fitting..)).collect()
}

/// True if a text would give the agent a lifted rule, or something that the brief has already.
fn is_repeat(text: &str, context: &CutContext, brief: &str) -> bool {
    let in_task = context.material.task.steps.iter().filter_map(|step| match step {
        Step::Reply(words) | Step::Plan(words) | Step::Question(words) => words.lines().next(),
        Step::Prompt { .. } | Step::Choice { .. } => None,
    });
    let mut in_brief = in_task.filter(|line| line.len() >= MIN_REPEAT_LEN && brief.contains(line));
    in_brief.any(|line| text.contains(line))
        || own_output::quotes_rule(text)
        || brief::repeats_any(text, &context.material.ended)
}

fn calls_from<B: AsRef<[u8]>>(request: &Request<B>, start: usize) -> HashSet<u64> {
    let call =
        |kind: &PartKind| if let PartKind::Call { id, .. } = kind { Some(*id) } else { None };
    request.parts(start..request.length()).filter_map(|(_, _, part)| call(&part.kind)).collect()
}

fn references_from<B: AsRef<[u8]>>(request: &Request<B>, start: usize) -> HashSet<Id> {
    let parts = request.parts(start..request.length());
    parts.map(|(index, _, part)| reference_to(part, request.value(index, &part.value)).0).collect()
}
