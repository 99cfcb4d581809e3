//! Which messages stay as they are when Piton does a host's compaction.

use super::plan::Plan;
use super::planner::{CutBudget, Planner};
use super::turns;
use crate::Forgotten;
use crate::wire::Request;

/// Assumed if the host does not say how many tokens the model takes.
const USUAL_WINDOW: usize = 200_000;
/// The part of the cut's budget that attachments in the tail may take, apart from the last turn's.
const ATTACHMENTS_SHARE: f64 = 0.4;

/// What a host knows of a history besides its messages.
#[derive(Clone, Debug, Default)]
pub struct HostFacts {
    /// How many tokens the model takes.
    pub window: Option<usize>,
    pub attachments: Vec<Attachment>,
    /// True if the history started with a digest.
    pub follows_digest: bool,
    /// How many turns, from the first, that digest kept before the context filled up again.
    pub spent_turns: usize,
}

/// What the host has added after a message and keeps with it, such as a file that a prompt names.
#[derive(Clone, Copy, Debug)]
pub struct Attachment {
    /// The message's index.
    pub message: usize,
    pub tokens: usize,
    /// True for a whole brief, which a digest would repeat or contradict.
    pub is_brief: bool,
}

impl HostFacts {
    /// As much of the model's window as a cut is planned for.
    pub(super) fn usable_window(&self) -> usize {
        self.window.unwrap_or(USUAL_WINDOW).min(USUAL_WINDOW)
    }
}

/// The index of the first message to keep, and how many turns that is. Long results of the last turn
/// are clipped in `plan`.
pub(super) fn choose<B: AsRef<[u8]> + Sync>(
    planner: &Planner<'_, B>,
    request: &Request<B>,
    plan: &mut Plan,
    facts: &HostFacts,
    budget: CutBudget,
    forgotten: &Forgotten,
) -> (usize, usize) {
    let turns = turns::turns(request);
    let nothing = (request.length(), 0);
    let Some(last) = turns.last().cloned() else { return nothing };
    planner.clip_if_oversized(plan, last.clone(), budget, forgotten);
    // The model has not seen the end of the last turn, so that may take half the window. More would
    // bring the next compaction at once.
    let Some(last_room) =
        (facts.usable_window() / 2).checked_sub(planner.size_of(plan, last.clone()))
    else {
        return nothing;
    };
    let earliest = planner.tail(plan, &turns, budget);
    let can_start_at = |start: usize| {
        let mut kept = facts.attachments.iter().filter(|it| it.message >= start);
        let room = if start == last.start { last_room } else { budget.share(ATTACHMENTS_SHARE) };
        start >= earliest
            && kept.clone().map(|it| it.tokens).sum::<usize>() <= room
            && !kept.any(|it| it.is_brief)
    };
    let mut starts = turns.iter().map(|turn| turn.start).enumerate().skip(facts.spent_turns);
    let first = starts.find(|&(_, start)| can_start_at(start));
    first.map_or(nothing, |(place, start)| (start, turns.len() - place))
}
