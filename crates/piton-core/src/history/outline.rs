//! A session as a tree: the stretches between compactions, their turns, and each turn's calls.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::{Role, Tool};

/// What the outline needs of an entry.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    pub role: Role,
    /// The tool, if the step is a call.
    pub tool: &'a Tool,
    /// Links a result to its call.
    pub call: u64,
    /// True if the step is a result that reports a failure.
    pub is_error: bool,
}

/// A level of the tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutlineLevel {
    /// From one compaction or cut to the next.
    Stretch,
    /// From one prompt to the next.
    Turn,
    /// A call and its result.
    Call,
}

/// A part of a session. Positions are indices into its steps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutlineNode {
    pub level: OutlineLevel,
    /// The steps that it covers; for a call, the call.
    pub steps: Range<usize>,
    /// A call's result, or the last words of the model.
    pub ending: Option<usize>,
    /// The files that its calls name.
    pub files: BTreeSet<String>,
    /// How many calls it has.
    pub calls: usize,
    /// How many of its calls failed.
    pub errors: usize,
    pub children: Vec<OutlineNode>,
}

/// The stretches of a session.
pub fn outline(steps: &[Step<'_>]) -> Vec<OutlineNode> {
    let mut open = HashMap::new();
    let mut results = HashMap::new();
    for (at, step) in steps.iter().enumerate() {
        match step.role {
            Role::Call => _ = open.insert(step.call, at),
            Role::Result => {
                if let Some(call) = open.remove(&step.call) {
                    results.insert(call, at);
                }
            }
            _ => {}
        }
    }
    let call = |at: usize| {
        let ending = results.get(&at).copied();
        let files = steps[at].tool.paths.lines().map(str::to_owned).collect();
        let errors = usize::from(ending.is_some_and(|result| steps[result].is_error));
        OutlineNode {
            level: OutlineLevel::Call,
            steps: at..at + 1,
            ending,
            files,
            calls: 1,
            errors,
            children: Vec::new(),
        }
    };
    let parent =
        |level: OutlineLevel, range: Range<usize>, children: Vec<OutlineNode>| OutlineNode {
            ending: range.clone().rfind(|&at| steps[at].role == Role::Assistant),
            files: children.iter().flat_map(|child| child.files.iter().cloned()).collect(),
            calls: children.iter().map(|child| child.calls).sum(),
            errors: children.iter().map(|child| child.errors).sum(),
            steps: range,
            level,
            children,
        };
    let turn = |range: Range<usize>| {
        parent(
            OutlineLevel::Turn,
            range.clone(),
            range.filter(|&at| steps[at].role == Role::Call).map(call).collect(),
        )
    };
    let stretch = |range: Range<usize>| {
        parent(
            OutlineLevel::Stretch,
            range.clone(),
            split(steps, range, &[Role::User]).into_iter().map(turn).collect(),
        )
    };
    split(steps, 0..steps.len(), &[Role::Summary, Role::Index]).into_iter().map(stretch).collect()
}

/// Splits `range` before each step with one of `roles`, if the model has acted since the last
/// split.
fn split(steps: &[Step<'_>], range: Range<usize>, roles: &[Role]) -> Vec<Range<usize>> {
    let mut pieces = Vec::new();
    let mut start = range.start;
    let mut has_worked = false;
    for at in range.clone() {
        if has_worked && roles.contains(&steps[at].role) {
            pieces.push(start..at);
            start = at;
            has_worked = false;
        }
        has_worked |= matches!(steps[at].role, Role::Assistant | Role::Call);
    }
    if start < range.end {
        pieces.push(start..range.end);
    }
    pieces
}
