//! Every frame that the compiler knows. A frame is one shape of sentence, such as "hands off X".
//!
//! At each position the frames are tried from top to bottom, and the first that matches wins.

use super::Scanner;

/// One shape of sentence, with the function that reads it.
pub(crate) struct Frame {
    /// Appears in logs and in explanations.
    pub name: &'static str,
    /// A statement that this frame compiles, which a test verifies.
    #[cfg_attr(not(test), expect(dead_code))]
    example: &'static str,
    /// Records the orders that it finds. Returns true if it consumed them, which ends the search at
    /// this position.
    pub read: fn(&mut Scanner<'_, '_>) -> bool,
}

const fn frame(
    name: &'static str,
    example: &'static str,
    read: fn(&mut Scanner<'_, '_>) -> bool,
) -> Frame {
    Frame { name, example, read }
}

/// Where in a sentence a frame is tried.
#[derive(Clone, Copy)]
pub(crate) enum Position {
    /// At the first word of a sentence, even if the sentence is a question.
    SentenceStart,
    /// At the first word of a clause, and after each prefix such as "please".
    ClauseStart,
    /// At the first word of a clause in which no `ClauseStart` frame matched.
    Request,
    /// At a verb such as "is" or "must", whose subject is the topic.
    AfterSubject,
}

impl Position {
    #[rustfmt::skip]
    pub(super) const fn frames(self) -> &'static [Frame] {
        match self {
            Self::SentenceStart => const { &[
                frame("question about a file", "what's in .env?", |s| s.request_to_read()),
                frame("topic and answer", "new dependencies? ask first", |s| s.answered_topic()),
            ] },
            Self::ClauseStart => const { &[
                frame("fence", "only change src/api", |s| s.fence()),
                frame("only unit tests", "only run the unit tests", |s| s.only_unit_tests()),
                frame("retraction", "forget the npm rule", |s| s.retraction()),
                frame("permission", "you can edit infra/ now", |s| s.permission()),
                frame("inverted passive", "at no point should a.ts be edited", |s| s.inverted_passive()),
                frame("prohibition", "don't touch infra/", |s| s.prohibition()),
                frame("ban", "no sudo", |s| s.ban()),
                frame("skip", "skip the e2e tests", |s| s.skip()),
                frame("verb with no", "add no dependencies", |s| s.none_of()),
                frame("read-only", "read-only please", |s| s.read_only()),
                frame("keep off", "hands off vendor/", |s| s.keep_off()),
                frame("leave alone", "leave a.ts alone", |s| s.leave_alone()),
                frame("ask before", "ask me before you push", |s| s.ask_before()),
                frame("before, ask", "before you push, ask me", |s| s.before_ask()),
                frame("run past me", "run any change to billing/ past me", |s| s.run_past_me()),
                frame("only when told", "only commit when I say so", |s| s.only_when_told()),
                frame("rejection first", "instead of npm, use pnpm", |s| s.rejection_first()),
                frame("contrast", "use pnpm, not npm", |s| s.contrast()),
                frame("choice", "always use pnpm", |s| s.plain_choice()),
                frame("own job", "I'll push it myself", |s| s.own_job()),
                frame("without", "fix it without touching a.ts", |s| s.without()),
                frame("label and verdict", "pkill: not allowed", |s| s.verdict_on_label()),
            ] },
            Self::Request => const { &[
                frame("request", "now commit it", |s| s.request()),
            ] },
            Self::AfterSubject => const { &[
                frame("only subject", "only tests/ may be modified", |s| s.only_subject()),
                frame("passive", "a.ts must not be edited", |s| s.passive()),
                frame("needs approval", "deploying needs my approval", |s| s.needs_approval()),
                frame("frozen", "infra/ is off limits", |s| s.frozen()),
                frame("only place", "a.ts is the only file you may edit", |s| s.only_place()),
                frame("permitted subject", "npm is fine now", |s| s.permitted_subject()),
                frame("forbidden", "force pushing is banned", |s| s.forbidden()),
            ] },
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::Position::{AfterSubject, ClauseStart, Request, SentenceStart};
    use crate::compile;

    #[test]
    fn each_frame_matches_its_example_and_has_its_own_name() {
        let mut names = HashSet::new();
        for position in [SentenceStart, ClauseStart, Request, AfterSubject] {
            for frame in position.frames() {
                assert!(names.insert(frame.name), "two frames are named {}", frame.name);
                let orders = compile::read("", frame.example).orders;
                let matched: Vec<&str> = orders.iter().map(|order| order.frame).collect();
                assert!(matched.contains(&frame.name), "{:?} matched {matched:?}", frame.example);
            }
        }
    }
}
