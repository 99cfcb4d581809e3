//! Marks in a sentence that tell a standing rule from an order for the task at hand.
//!
//! Each mark stands for a whole class of words, so what the classifier learns about one word holds
//! for the others.

use super::mark_phrases as lists;
use super::{Clause, Words, phrases};

/// Something that a sentence's wording shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// Speaks of the future: "from now on".
    FromNowOn,
    /// Orders with "never" or "always".
    Absolute,
    /// Names an occasion that comes again: "before you commit".
    Occasion,
    /// Covers the project as a whole: "in this repo".
    Everywhere,
    /// Keeps a decision for the user: "without asking".
    Consent,
    /// Corrects the agent's habits: "you keep", "stop adding".
    Reprimand,
    /// Asks that something be remembered: "keep in mind".
    Reminder,
    /// Gives an order or makes a choice in its very first words.
    OpensWithOrder,
    /// Says what the agent or the team ought to do: "we should", "make sure".
    Ought,
    /// Speaks of all cases: "every", "wherever".
    General,
    /// Speaks of one case: "here", "these".
    Particular,
    /// Has a clause inside another, which describes and does not order: "so that we don't".
    Subordinate,
    /// Forbids: "don't", "should not".
    Ban,
    /// Opens a clause with "no", which bans in "no emojis" and reports in "no logs".
    No,
    /// Only holds back the next step, and names no target: "don't commit", "don't change anything".
    HoldsBack,
    /// Sets one choice against another: "instead of".
    Contrast,
    /// Holds only for a while or for one case: "yet", "for this task", "a draft is enough".
    Temporary,
    /// Holds to the end of the session at most: "today".
    SessionOnly,
    /// Leans on the conversation for its subject: "don't do that".
    PointsBack,
    /// Is unsure: "maybe".
    Hedge,
    /// Asks a question or a favour.
    Question,
    /// Opens with a task: "fix".
    Task,
    /// Is about how the agent works: commits, tests, replies, style.
    Conduct,
    /// Names a tool that projects choose between: "pnpm".
    Tool,
    /// Is about the thing being built: buttons, responses, users.
    Product,
    /// Reports what happens or happened: "fails", "was".
    Report,
    /// Names something real that can be damaged: "production".
    Stakes,
    /// Warns, or names damage or a hidden link: "careful", "wipes", "shares".
    Danger,
}

impl Mark {
    /// The marks of a sentence, in the order declared.
    pub fn all_in(sentence: &str, words: &Words) -> Vec<Self> {
        let has = |phrases| words.contains_any(phrases);
        let opens_clause = |phrases| words.clauses().any(|clause| clause.starts_with_any(phrases));
        let has_unspaced = |cues| words.contains_any_unspaced(cues);
        let opens_with_order = super::opens_with_order(words);
        let tests = [
            (Self::FromNowOn, has(lists::FROM_NOW_ON) || has_unspaced(lists::FROM_NOW_ON_UNSPACED)),
            (Self::Absolute, is_absolute(words) || has_unspaced(lists::ABSOLUTES_UNSPACED)),
            (Self::Occasion, has(phrases::RECURRENCES) || has(lists::OCCASIONS)),
            (Self::Everywhere, has(lists::EVERYWHERE)),
            (Self::Consent, has(lists::CONSENT)),
            (Self::Reprimand, has(lists::REPRIMANDS) || stops_a_habit(words)),
            (Self::Reminder, has(lists::REMINDERS)),
            (Self::OpensWithOrder, opens_with_order),
            (Self::Ought, has(lists::OUGHTS)),
            (Self::General, has(lists::GENERAL)),
            (Self::Particular, has(lists::PARTICULAR) && !has(lists::EVERYWHERE)),
            (Self::Subordinate, has(lists::SUBORDINATE)),
            (Self::Ban, is_ban(words) || has_unspaced(lists::BANS_UNSPACED)),
            (Self::No, opens_clause(&["no"])),
            (Self::HoldsBack, holds_back(words)),
            (Self::Contrast, has(lists::CONTRASTS) || opens_clause(&["not"])),
            (Self::Temporary, is_temporary(words)),
            (Self::SessionOnly, has(lists::SESSION_ONLY)),
            (Self::PointsBack, points_back(words)),
            (Self::Hedge, has(lists::HEDGES)),
            (Self::Question, sentence.contains(['?', '？']) || opens_clause(lists::FAVOURS)),
            (Self::Task, words.starts_with_any(phrases::TASK_STARTS) && !opens_with_order),
            (Self::Conduct, has(lists::CONDUCT)),
            (Self::Tool, has(lists::TOOLS)),
            (Self::Product, has(lists::PRODUCT)),
            (Self::Report, has(lists::REPORTS)),
            (Self::Stakes, has(lists::STAKES)),
            (Self::Danger, has(lists::DANGERS)),
        ];
        tests.into_iter().filter(|(_, is_present)| *is_present).map(|(mark, _)| mark).collect()
    }
}

/// True for "never push" and "you should always ask", but not for "it never loads".
fn is_absolute(words: &Words) -> bool {
    words.contains_any(lists::ABSOLUTE_PHRASES)
        || words.clauses().any(|clause| {
            let opens_order =
                clause.starts_with_any(lists::ABSOLUTE_STARTS) && super::orders(clause);
            opens_order || (clause.contains_any(&["never"]) && super::forbids_in_passing(clause))
        })
}

fn is_ban(words: &Words) -> bool {
    words.contains_any(lists::BAN_PHRASES)
        || words.clauses().any(|clause| {
            (clause.starts_with_any(lists::BAN_STARTS) && super::orders(clause))
                || super::forbids_in_passing(clause)
        })
}

/// True if there are bans, and none of them names more than a step of the work.
fn holds_back(words: &Words) -> bool {
    let bans = words.clauses().filter_map(|clause| clause.after_any(&["dont", "do not"]));
    let names_only_step =
        |ban: Clause<'_>| ban.splits().all(|(word, _)| lists::STEP_WORDS.contains(&word));
    let mut bans = bans.peekable();
    bans.peek().is_some() && bans.all(names_only_step)
}

fn stops_a_habit(words: &Words) -> bool {
    words.clauses().any(|clause| {
        let habit = clause.after_any(&["stop", "quit", "can you stop", "could you stop"]);
        habit.is_some_and(|rest| rest.first_word().is_some_and(|word| word.ends_with("ing")))
    })
}

fn is_temporary(words: &Words) -> bool {
    let is_for_this = words.contains_any(&["for this"]) && !words.contains_any(lists::EVERYWHERE);
    is_for_this
        || words.contains_any(lists::TEMPORARY)
        || words.contains_any_unspaced(lists::TEMPORARY_UNSPACED)
}

/// True if a pronoun comes before anything that it could stand for: "never do that", but not "never
/// edit the lockfile, it is generated".
fn points_back(words: &Words) -> bool {
    let is_pronoun = |word: &&str| lists::PRONOUNS.contains(word);
    let first_noun = words.words().find(|word| is_pronoun(word) || !lists::NO_NOUNS.contains(word));
    let names_project = words.contains_any(lists::EVERYWHERE);
    (first_noun.as_ref().is_some_and(is_pronoun) && !names_project)
        || words.contains_any(lists::BACK_REFERENCES)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_need_the_wording_and_not_only_the_word() {
        for (mark, marked, unmarked) in [
            (Mark::Absolute, "in this repo never push", "the page never loads"),
            (Mark::Ban, "don't rename the flags", "don't worry about the flags"),
            (Mark::HoldsBack, "ok, but don't open a PR", "don't push to main"),
            (Mark::Reprimand, "stop adding comments", "stop the server"),
            (Mark::PointsBack, "never do that", "never edit the lockfile, it is generated"),
            (Mark::Temporary, "don't push yet", "don't push `yet`"),
        ] {
            let has_mark = |text| Mark::all_in(text, &Words::new(text)).contains(&mark);
            assert!(has_mark(marked), "{marked}");
            assert!(!has_mark(unmarked), "{unmarked}");
        }
    }
}
