//! How long a whole brief may be, which depends on how the host is wired.

use piton_core::brief::{self, Brief, Material, Safety};
use piton_core::display::grouped;
use piton_hosts::BriefRoom;
use piton_hosts::hook_options::brief_budget;
use piton_hosts::settings::BriefWiring;
use piton_store::Result;

use super::{Conversation, Outcome};
use crate::rulebook::phrases;

impl Conversation<'_> {
    /// The room that the hook's command gives. A preview gets the room that the next hook will have.
    pub(super) fn brief_room(&self) -> Result<BriefRoom> {
        let wired = || Some(self.brief_wiring()?.room);
        Ok(match self.agent.room.or_else(wired) {
            Some(room) => room,
            // No settings file runs Piton, so a bare `piton hook` sent that brief.
            None if self.was_briefed()? => BriefRoom::OneReply,
            None => BriefRoom::for_rules(self.env.rules_max_chars, self.host),
        })
    }

    /// The most that a whole brief can hold.
    pub fn brief_budget(&self) -> Result<usize> {
        Ok(self.budget_in(self.brief_room()?))
    }

    fn budget_in(&self, room: BriefRoom) -> usize {
        let (wanted, reply) =
            (brief_budget(self.env.rules_max_chars), self.host.capabilities().budget);
        match room {
            BriefRoom::OneReply => wanted.min(reply),
            BriefRoom::Parts(count) => wanted.min(reply * count),
            BriefRoom::Unlimited => wanted,
        }
    }

    /// Rules of up to this length are sure of their place, so they need no ranking.
    pub(super) fn rules_budget(&self, room: BriefRoom) -> usize {
        self.budget_in(room).min(self.env.rules_max_chars)
    }

    /// The brief for a new context, and the texts that its hooks send.
    pub(super) fn compose_whole(
        &self,
        material: &Material,
        room: BriefRoom,
    ) -> Option<(Brief, Vec<String>)> {
        let (budget, capabilities) = (self.budget_in(room), self.host.capabilities());
        let brief = match room {
            BriefRoom::Parts(count) if !capabilities.counts_bytes => {
                return brief::parts::compose(material, budget, capabilities.budget, count);
            }
            BriefRoom::Unlimited => brief::compose(material, budget)?,
            _ => self.compose(material, budget.min(capabilities.budget))?,
        };
        let text = brief.text.clone();
        Some((brief, vec![text]))
    }

    /// Tells the user, once for each settings file, that its hooks limit a brief to one reply.
    pub fn mention_older_wiring(&self, outcome: &mut Outcome) -> Result<()> {
        if self.agent.room == Some(BriefRoom::OneReply)
            && let Some(BriefWiring { file, room: BriefRoom::OneReply, init_command }) =
                self.brief_wiring()
            && self.ledger.tell_once(&format!("older wiring in {}", file.display()))?
        {
            outcome.warn(&format!(
                "the hooks in {} are from an older version, and limit a brief to {} characters; run `{init_command}` again",
                self.env.display(&file, &self.project.worktree),
                grouped(self.host.capabilities().budget as i64),
            ));
        }
        Ok(())
    }

    /// Tells the user, once for each project, how the rules that a brief lacks are found more often.
    pub fn mention_phrases(&self, outcome: &mut Outcome) -> Result<()> {
        if let Some(Brief { safety: Safety::Unsafe { missing_rules, .. }, .. }) = outcome.brief
            && phrases::would_help(missing_rules)
            && !self.is_subagent()
            && self.ledger.tell_once(&format!("phrases for {}", self.project.id))?
            && !self.rulebook(&[])?.has_phrases(self.ledger)?
        {
            outcome.warn(&format!("to have those rules found more often, {}", phrases::ADVICE));
        }
        Ok(())
    }

    fn brief_wiring(&self) -> Option<BriefWiring> {
        self.host.settings().brief_wiring(&self.env.user, &self.project.worktree)
    }
}
