//! The instructions of skills, which an agent may still be following when its history is cut.

use super::excerpts::{GAP, entry};
use crate::own_output::digest::SKILLS;
use crate::wire::estimate;
use crate::{Address, prose};

/// Enough of a skill to tell which it is.
const MIN_LEN: usize = 200;
const MAX_SKILLS: usize = 20;

/// The instructions of a skill, or of a command of the user's.
#[derive(Clone, Debug)]
pub struct Skill {
    pub text: String,
    /// The index of the message that loaded it, if the history still has that. A host that keeps
    /// the message keeps the skill.
    pub message: Option<usize>,
}

/// Quotes `skills`, which are oldest first. Each may take half of what the later ones have left of
/// `tokens`, and the oldest all of it.
pub(super) fn section(skills: &[&Skill], mut tokens: usize) -> Option<String> {
    let mut text = SKILLS.to_owned();
    for (place, skill) in skills.iter().enumerate().rev().take(MAX_SKILLS) {
        let room = if place == 0 { tokens } else { tokens / 2 };
        let share = room as f64 / estimate(skill.text.as_bytes()).max(1) as f64;
        let length = ((skill.text.len() as f64 * share) as usize).max(MIN_LEN);
        let start = &skill.text[..prose::floor_boundary(&skill.text, length)];
        let gap = if start.len() < skill.text.len() { GAP } else { "" };
        tokens = tokens.saturating_sub(estimate(start.as_bytes()));
        text += "\n";
        text += &entry(
            &format!("skill {}", Address::of(&skill.text).reference()),
            &format!("{start}{gap}"),
        );
    }
    (!skills.is_empty()).then_some(text)
}
