//! "Don't …" and "no …".

use super::Scanner;
use crate::check::{Access, Policy, Target};
use crate::compile::Span;
use crate::compile::lexicon as lex;
use crate::compile::nouns::pronouns;
use crate::compile::nouns::{Aim, Verb};
use crate::compile::phrases::Phrases;
use crate::compile::tokens::Token;
use crate::compile::topic::{Reader, Topic};

/// "don't just …" and "don't forget …" forbid nothing.
const NOT_BANNED: &str = "
    forget, hesitate, worry, just, only, know, think that|so|it|we|i, mind, care, understand, see,
    need, have, bother asking";
/// With one of these, "… without touching a.ts" is about what the result must be able to do.
const NOT_OWN_WORK: &str = "
    that, sure, where, which, work, works, run, runs, running, able, possible, users, way, how";
/// A refusal has one of the first, one of the second and none of the third.
const NEGATIONS: &str = "
    not, never, no, dont, arent, isnt, shouldnt, mustnt, wouldnt, cant, cannot, forbid, forbidden";
const WISHES: &str = "
    want, allowed, supposed, permitted, meant, should, shouldnt, must, ought, permission,
    circumstances, business, rather, prefer, wish, forbid, forbidden, ok, okay, acceptable,
    comfortable, authorized, authorised";
const DOUBTS: &str = "
    need, have, had, know, sure, mind, problem, why, how, if, might, maybe, probably, just, only,
    forget, that, able";
/// How many words back "don't do that" can reach.
const FARTHEST_DEED: usize = 40;
/// Verbs that "no" can follow.
const TAKING_NO: &str = "
    make, add, install, touch, change, edit, modify, delete, create, run, commit, push, write";
/// The first words of all orders that can stand in mid-clause.
const IN_PASSING: &str = "
    dont, do, never, hands, stay, ask, you, youre, i, id, without, as, so, provided, if, no, use,
    always";
/// They start an order wherever they stand.
const ADDRESSED: &str = "
    you must|may|should not|never|only, you mustnt|shouldnt, youre not allowed,
    i dont|never want you, i do not want you, id rather|prefer you, you are not allowed";
/// They take a gerund: "don't go changing it".
const BEFORE_GERUND: &str = "go, bother, keep, start, try, be, even think about, think about";

impl<'a> Scanner<'_, 'a> {
    /// "don't touch infra/"
    pub(super) fn prohibition(&mut self) -> bool {
        let (rest, reader) = (self.rest(), self.reader());
        let prompted = rest.after(lex::PROMPTED_PROHIBITIONS).filter(|_| self.sentence.is_prompted);
        let prompted = prompted.or(rest
            .after(lex::WISHED_PROHIBITIONS)
            .filter(|_| self.clause_so_far().has(lex::APPROVING)));
        let Some(verb) = rest.after(lex::PROHIBITIONS).or(prompted).or_else(|| after_refusal(rest))
        else {
            return false;
        };
        let (opening, verb) = (rest.before(verb), verb.past_mark(":"));
        let gerund =
            verb.after(BEFORE_GERUND).filter(|next| next.first().is_some_and(Token::is_gerund));
        // "never called" and "never runs" describe, but "if you never ran it" wishes.
        let describes = |word: &Token<'_>| {
            ((word.is_inflected() || word.is("ran, written")) && !opening.has("if, rather"))
                || (word.is_gerund() && !opening.has("want, one, be, with"))
        };
        if verb.starts(NOT_BANNED)
            || (gerund.is_none() && verb.past(lex::ADVERBS).first().is_some_and(describes))
        {
            return false;
        }
        let verb = gerund.unwrap_or(verb);
        let meaning = Verb::at(verb.past(lex::ADVERBS)).next();
        // ".env holds secrets, don't commit it" is about that file, but "fix a.ts, don't commit it"
        // is not.
        let about_file = meaning
            .filter(|&(meaning, object)| {
                meaning == Verb::Files(Access::Stage) && object.starts(lex::PRONOUNS)
            })
            .filter(|_| !reader.earlier.has(lex::EDITING_TASKS) && !rest.has(lex::FOR_THIS_TURN))
            .and_then(|(meaning, object)| reader.objects(meaning, object));
        let implied = || {
            meaning
                .filter(|&(meaning, rest)| {
                    meaning != Verb::Use && !rest.starts(lex::PRONOUNS) && !verb.starts("do")
                })
                .and_then(|(meaning, rest)| reader.implied(meaning, rest))
        };
        // "I don't want any more dependencies"
        let noun = || opening.has("want").then(|| reader.noun(verb))?;
        let topic = about_file
            .or_else(|| reader.verbs(verb))
            .or_else(implied)
            .or_else(noun)
            .or_else(|| self.elided(verb))
            .or_else(|| {
                reader
                    .implied(Verb::Use, verb)
                    .filter(|_| verb.starts("with") && verb.get(1).is_some_and(Token::is_flag))
            });
        if topic.is_none() {
            self.note_uncompiled(
                meaning
                    .map(|(_, object)| object)
                    .or(verb.get(1..).filter(|_| verb.has(lex::PRONOUNS))),
            );
        }
        self.deny(topic)
    }

    /// "reading x is cheating, so don't", "`rm -rf`: never"
    fn elided(&self, rest: &[Token<'a>]) -> Option<Topic> {
        rest.past("ever, do that|it|so|one|those, either, again")
            .clause()
            .is_empty()
            .then_some(())?;
        // "who told you to push? never do that again"
        let start = if rest.past(lex::ADVERBS).starts("do that|it") {
            0
        } else {
            *self.sentence.starts.first()?
        };
        let start = start.max(self.at.saturating_sub(FARTHEST_DEED));
        let words = &self.tokens[start..self.at];
        let reader = Reader { earlier: &self.tokens[..start], is_lenient: false };
        let topic_at = |at: usize| {
            let is_list = at == 0 && words.last().is_some_and(|mark| mark.text == ":");
            let (clause, previous) = (
                if is_list { &words[..words.len() - 1] } else { words[at..].clause() },
                at.checked_sub(1).map(|before| &words[before]),
            );
            // It ends where the clause goes on to its own verb.
            let mut ends = (1..=clause.len()).rev().filter(|&end| {
                clause
                    .get(end)
                    .is_none_or(|next| next.is_inflected() || next.is("would, will, can, once"))
            });
            ends.find_map(|end| {
                let topic = match previous {
                    Some(link) if link.is("to, you") => reader.verbs(&clause[..end]),
                    Some(link) if !link.is("point, a") => None,
                    _ => reader.noun(&clause[..end]),
                };
                topic?.whole().filter(|aims| {
                    aims.iter().all(Aim::is_definite) && !clause[..end].has(lex::FINITE_VERBS)
                })
            })
        };
        self.reader().finish(((0..words.len()).rev().find_map(topic_at)?, rest.past_clause()))
    }

    /// "make no changes to it", "add no dependencies"
    pub(super) fn none_of(&mut self) -> bool {
        let rest = self.rest();
        let [verb, no, object @ ..] = rest else { return false };
        if !no.is("no, nothing, zero") || !verb.is(TAKING_NO) {
            return false;
        }
        let any = Token::word(if no.is("nothing") { "anything" } else { "any" });
        let topic = self.reader().verbs(&[&[verb.clone(), any], object].concat());
        if topic.is_none() {
            self.note_uncompiled(Some(object));
        }
        self.deny(topic)
    }

    /// Notes a ban that gave no check, perhaps only because its `object` is in another statement.
    pub(super) fn note_uncompiled(&mut self, object: Option<&[Token<'_>]>) {
        let refers_back = |object: &[Token<'_>]| {
            let clause = object.clause();
            clause.is_empty()
                || clause.starts(lex::HARMLESS_ENDS)
                || (0..clause.len()).any(|at| pronouns::at(&clause[at..]).is_some())
                || clause.has("one, ones, any")
        };
        self.reading.lacks_subject |= object.is_some_and(refers_back);
        self.reading.has_other_rules = true;
    }

    /// "no npm", "stop committing"
    pub(super) fn ban(&mut self) -> bool {
        let (rest, reader) = (self.rest(), self.reader());
        let Some(noun) = rest.after(lex::BANS) else { return self.skip() };
        let noun = noun.past_mark(":");
        let is_gerund = noun.iter().take(2).any(Token::is_gerund);
        let is_other_sense = match rest[0].word.as_str() {
            "stop" | "quit" => !is_gerund || noun.starts("running the server|app|dev"),
            // "no a.ts changed" reports, where "I don't want a.ts changed" forbids.
            "no" if noun.clause().has("changed, edited, modified, touched") => true,
            "never" => noun.starts("a, an") || noun.first().is_some_and(Token::is_inflected),
            // "no commit it" lacks its comma.
            "no" if !is_gerund
                && noun
                    .get(1..)
                    .is_some_and(|rest| rest.starts("it, this, that, them, the, now"))
                && noun[0].is(lex::COORDINATED_VERBS) =>
            {
                true
            }
            _ => noun.starts(NOT_BANNED) || noun.starts("problem, worries, longer, rush"),
        };
        if is_other_sense || noun.clause().is_empty() {
            return false;
        }
        let folder = || {
            reader
                .objects(Verb::Touch, noun)
                .filter(|_| rest.starts("avoid") && noun[0].text.ends_with('/'))
        };
        // "backend/ isn't ours, so no touching"
        let implied = || {
            Verb::at(noun)
                .next()
                .filter(|(_, rest)| is_gerund && rest.clause().is_empty())
                .and_then(|(verb, rest)| reader.implied(verb, rest))
        };
        let topic = reader.noun(noun).or_else(folder).or_else(implied).filter(|topic| {
            // "no changes, still failing" is a report.
            let may_report = topic.aims[0].is_whole_project()
                && rest.starts("no change|changes|updates")
                && !topic.ending.is_for_turn;
            // "(no `--config` flag)" describes.
            let is_aside = self.at > 0
                && self.tokens[self.at - 1].text == "("
                && matches!(topic.aims[0].target, Target::Argument(_));
            // "no python, write it in rust"
            let is_design =
                noun[0].is(lex::TECHNOLOGIES) && noun.has("write|implement|do it|this in");
            // "proto/ is frozen, no edits"
            let is_echo = topic.aims[0].is_whole_project()
                && self
                    .reading
                    .orders
                    .iter()
                    .any(|order| order.check.stops() && order.check.names_path());
            !is_aside
                && !is_echo
                && !is_design
                && (!may_report
                    || self.tokens.has("just, only, please, for now, review, explain, plan"))
        });
        if topic.is_none() {
            self.note_uncompiled(noun.get(1..).filter(|object| {
                !object.clause().is_empty() && (is_gerund || noun.starts(lex::CHANGE_NOUNS))
            }));
        }
        self.deny(topic)
    }

    /// "rename it everywhere, without touching sdk/"
    pub(super) fn without(&mut self) -> bool {
        let task = &self.tokens[self.sentence.starts.last().copied().unwrap_or(self.at)..self.at];
        let is_task = (task.starts(lex::EDITING_TASKS)
            || task.has("by fixing|changing")
            || task.starts(lex::OTHER_TASKS)
            || self.sentence.is_prompted)
            && !task.has(NOT_OWN_WORK);
        let gerund = self
            .rest()
            .after("without")
            .filter(|verb| is_task && verb.first().is_some_and(Token::is_gerund));
        gerund
            .and_then(|verb| self.reader().verbs(verb))
            .is_some_and(|topic| self.add(Policy::Deny, topic, Span::Turn))
    }

    /// An order after other words of its clause: "fix it without touching a.ts", "ok fix it dont
    /// push".
    pub(super) fn order_in_passing(&mut self) -> bool {
        let (before, rest) = (self.clause_so_far(), self.rest());
        let Some(previous) = before.last().filter(|_| rest.starts(IN_PASSING)) else {
            return false;
        };
        let is_task = (before.starts(lex::EDITING_TASKS) || before.starts(lex::OTHER_TASKS))
            && !before.has(NOT_OWN_WORK);
        let is_embedded = before.has("why, how, whether, where, make, makes, explain, document");
        let has_subject = previous.is(lex::SUBJECTS)
            || (previous.word.ends_with('s') && !previous.is("this, thanks, guys") && !is_task);
        let is_asked_for = previous.is("please, just")
            && !before[..before.len() - 1].last().is_some_and(|word| word.is(lex::SUBJECTS));
        let is_free = is_asked_for
            || (before.len() >= 2 && !has_subject && !is_embedded && !before.has("that"));
        let may_start = (is_free
            && rest.starts("dont, do not, never, hands off, stay out|away, ask me before|first")
            && !rest.starts("dont|never you|we"))
            || (rest.starts(ADDRESSED)
                && !is_embedded
                && (!previous.is("that, if") || before.starts("its, it is")))
            || rest.starts("without, as|so long as you, provided that? you")
            || (rest.starts("if you") && before.has(lex::APPROVING))
            || (rest.starts("no") && previous.is("means, meaning"))
            || (rest.starts("use, always use")
                && before.starts(lex::CONDITIONS)
                && !previous.is(lex::SUBJECTS));
        may_start && self.order()
    }
}

/// The verb of a refusal in words that no list has, as in "we aren't really supposed to edit it".
fn after_refusal<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    const LONGEST: usize = 10;
    let clause = tokens.clause();
    let is_verb = |at: &usize| {
        clause[at - 1].is("to, you, be, ever, not, never, with")
            && (Verb::at(&clause[*at..]).next().is_some()
                || clause[*at..].after_loosely(lex::COORDINATED_VERBS).is_some())
    };
    let opening = &clause[..(2..clause.len().min(LONGEST)).find(is_verb)?];
    let is_addressed = opening.starts("you, youre, we, were")
        || (opening.starts("i, im, id, its, it, there, theres") && opening.has("you"));
    let is_refusal = opening.iter().filter(|word| word.is(NEGATIONS)).count() == 1
        && opening.has(WISHES)
        && !opening.has(DOUBTS);
    (is_addressed && is_refusal).then(|| &tokens[opening.len()..])
}
