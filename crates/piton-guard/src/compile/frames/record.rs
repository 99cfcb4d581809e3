//! Turns what a frame has matched into orders.

use super::{Condition, Miss, Scanner};
use crate::check::{Access, Check, Paths, Policy, Target};
use crate::compile::ending::Release;
use crate::compile::lexicon as lex;
use crate::compile::nouns::Aim;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::Token;
use crate::compile::topic::OrderTopic;
use crate::compile::{Lifespan, Order};
use crate::invocation::Invocation;
use crate::tables::Action;

/// Frames whose words often mean something other than a ban.
const WEAK_FRAMES: [&str; 4] = ["topic and answer", "label and verdict", "own job", "skip"];

impl Scanner<'_, '_> {
    /// Records a lasting ban on the topic, if there is one. Returns true if there is.
    pub(super) fn deny(&mut self, topic: Option<OrderTopic>) -> bool {
        topic.is_some_and(|topic| self.add(Policy::Deny, topic, Lifespan::Lasting))
    }

    /// Records a check for each aim of the topic, and moves past it. Returns true, for the frame to
    /// pass on.
    pub(super) fn add(&mut self, policy: Policy, topic: OrderTopic, span: Lifespan) -> bool {
        let OrderTopic { aims, ending } = topic;
        let release = ending.release.filter(|_| policy == Policy::Deny);
        let asks = ending.asks || self.sentence.asks || release == Some(Release::Approval);
        let policy = match policy {
            Policy::Deny if asks => Policy::Ask,
            Policy::Permit if ending.asks => Policy::Trust,
            Policy::Deny | Policy::Ask | Policy::Permit | Policy::Trust => policy,
        };
        let sentence = &self.tokens[self.sentence.start..self.at + self.rest().clause().len()];
        let is_reservation =
            sentence.after(lex::AGREEMENTS).is_some_and(|rest| rest.past_mark(",").starts("but"))
                && !sentence.has(lex::EVERY_TIME)
                && aims
                    .iter()
                    .all(|aim| matches!(aim.target, Target::Action(action) if action.is_outward()));
        let span = match release {
            // "never push until I approve" is about every push.
            Some(Release::Approval) if sentence.has(lex::EVERY_TIME) => Lifespan::Lasting,
            Some(_) => Lifespan::UntilReleased,
            None if ending.is_for_turn || self.sentence.is_for_turn => Lifespan::Turn,
            // "yes, but don't commit" is about the work that was just agreed to.
            None if policy == Policy::Deny && is_reservation => Lifespan::UntilReleased,
            None => span,
        };
        for aim in aims {
            self.record(policy, aim, span);
        }
        self.at =
            self.tokens.len().saturating_sub(ending.left).max(self.at + 1).min(self.tokens.len());
        true
    }

    /// Records one check, within the limits that its sentence sets.
    pub(super) fn record(&mut self, policy: Policy, aim: Aim, mut span: Lifespan) {
        let is_guess = aim.is_inferred || !(aim.is_definite() || aim.is_whole_project());
        let Aim { target, naming, except, is_exact, .. } = aim;
        let mut check = Check { naming, except, ..Check::new(policy, target) };
        check.is_guess = check.stops() && (is_guess || WEAK_FRAMES.contains(&self.frame));
        if self.sentence.condition != Condition::None {
            if !check.stops() {
                // The condition is known to hold now, and no longer.
                span = Lifespan::Turn;
            } else if !self.outlives_condition(&check) {
                self.compiled.note_miss(Miss::Condition);
                return;
            }
        }
        // A clause that is partly erased may have said less than it seems to, so it lifts nothing.
        let mut clause = self.clause_so_far().iter().chain(self.rest().clause());
        if !check.stops() && !check.is_erased() && clause.any(Token::is_erased) {
            span = Lifespan::Turn;
        }
        if span == Lifespan::Lasting
            && policy == Policy::Deny
            && check.except.is_empty()
            && check.target == Target::Files(Access::Write, Paths::All)
        {
            span = Lifespan::TurnWithoutTask;
        }
        // "when you call rsync, never use --delete"
        let is_program = |word: &&Token<'_>| word.is(lex::PROGRAMS) || word.is_erased();
        if let Target::Argument(flag) = &check.target
            && self.sentence.condition != Condition::None
            && let Some(&start) = self.sentence.starts.first()
            && let Some(program) = self.tokens[start..].clause().iter().find(is_program)
        {
            check.target = Target::Command(vec![program.text.to_lowercase(), flag.clone()]);
        }
        // The rule is about `prisma migrate`, whether or not `npx` runs it.
        if let Target::Command(words) = &mut check.target
            && (policy == Policy::Deny || policy == Policy::Ask || span == Lifespan::Turn)
        {
            let invocation = Invocation::parse(words);
            if invocation.is("project") && !invocation.wrapped.is_empty() {
                *words = invocation.wrapped;
            }
        }
        self.compiled.orders.push(Order { check, span, is_exact, frame: self.frame });
    }

    /// True if a ban means the same without its condition, as "if the push fails, don't force it"
    /// does.
    fn outlives_condition(&self, check: &Check) -> bool {
        let is_override = match &check.target {
            Target::Command(words) => words
                .iter()
                .any(|word| word.starts_with("--force") || word == "--no-verify" || word == "-f"),
            Target::Action(action) => matches!(action, Action::ForcePush | Action::SkipGitHooks),
            Target::Argument(_) => true,
            Target::Files(..)
            | Target::Task(_)
            | Target::Tests(_)
            | Target::Tool(_)
            | Target::Mention(_)
            | Target::Finish => false,
        };
        let is_choice = matches!(check.target, Target::Command(_))
            && (!self.choices.is_empty() || self.tokens.has(lex::USE_OR_USED));
        is_override
            || (self.sentence.condition == Condition::OwnWork
                && (is_choice || check.policy == Policy::Ask))
    }
}
