//! "Don't …", "no …", "hands off …" and "leave … alone".

use super::Scanner;
use crate::guard::check::{Access, Stance, Suite, Target};
use crate::guard::compile::Span;
use crate::guard::compile::lexicon as lex;
use crate::guard::compile::nouns::pronouns::{self, Pronoun};
use crate::guard::compile::nouns::{Aim, Verb};
use crate::guard::compile::phrases::Phrases;
use crate::guard::compile::tokens::Token;
use crate::guard::compile::topic::{Reader, Topic};

/// "don't just …" and "don't forget …" forbid nothing.
const NOT_BANNED: &str = "
    forget, hesitate, worry, just, only, know, think that|so|it|we|i, mind, care, understand, see,
    need, have, bother asking";
/// They take a gerund: "don't go changing it".
const BEFORE_GERUND: &str = "go, bother, keep, start, try, be, even think about, think about";

impl<'a> Scanner<'_, 'a> {
    /// "don't touch infra/"
    pub(super) fn prohibition(&mut self) -> bool {
        let (rest, reader) = (self.rest(), self.reader());
        let prompted = rest.after(lex::PROMPTED_PROHIBITIONS).filter(|_| self.sentence.is_prompted);
        let Some(verb) = rest.after(lex::PROHIBITIONS).or(prompted) else { return false };
        let (opening, verb) = (rest.before(verb), verb.past_mark(":"));
        let gerund =
            verb.after(BEFORE_GERUND).filter(|next| next.first().is_some_and(Token::is_gerund));
        // "never called" and "never runs" describe, but "if you never ran it" wishes.
        let describes = |word: &Token<'_>| {
            (word.is_inflected() && !opening.has("if, rather"))
                || (word.is_gerund() && !opening.has("want, one"))
        };
        if verb.starts(NOT_BANNED)
            || (gerund.is_none() && verb.past(lex::ADVERBS).first().is_some_and(describes))
        {
            return false;
        }
        let verb = gerund.unwrap_or(verb);
        let meaning = Verb::at(verb.past(lex::ADVERBS)).next();
        // ".env holds secrets, don't commit it" is about that file, but "fix a.ts, don't commit it" is not.
        let about_file = meaning
            .filter(|&(meaning, object)| {
                meaning == Verb::Files(Access::Stage) && object.starts(lex::PRONOUNS)
            })
            .filter(|_| !reader.earlier.has(lex::EDITING_TASKS) && !rest.has(lex::FOR_THIS_TURN))
            .and_then(|(meaning, object)| reader.objects(meaning, object));
        let implied = || {
            meaning
                .filter(|&(meaning, _)| meaning != Verb::Use)
                .and_then(|(meaning, rest)| reader.implied(meaning, rest))
        };
        // "I don't want any more dependencies"
        let noun = || opening.has("want").then(|| reader.noun(verb))?;
        let topic = about_file
            .or_else(|| reader.verbs(verb))
            .or_else(implied)
            .or_else(noun)
            .or_else(|| self.elided(verb));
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
        let start = *self
            .sentence
            .starts
            .first()
            .filter(|_| rest.past("do that|it|so, either").clause().is_empty())?;
        let words = &self.tokens[start..self.at];
        let reader = Reader { earlier: &self.tokens[..start], is_lenient: false };
        let topic_at = |at: usize| {
            let phrase = words[at..]
                .split(|word| word.ends_clause() || word.is(lex::FINITE_VERBS) || word.is("would"))
                .next()?;
            let topic = if at == 0 {
                reader.noun(phrase)
            } else {
                reader.verbs(phrase).filter(|_| words[at - 1].is("to"))
            };
            topic?.whole().filter(|aims| aims.iter().all(Aim::is_definite))
        };
        self.reader().finish(((0..words.len()).rev().find_map(topic_at)?, rest.past_clause()))
    }

    /// "make no changes to it", "add no dependencies"
    pub(super) fn none_of(&mut self) -> bool {
        let rest = self.rest();
        let [verb, no, object @ ..] = rest else { return false };
        if !no.is("no, nothing, zero") || !verb.is("make, add, install, touch, change, edit, modify, delete, create, run, commit, push, write") {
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
                || clause.has("ones, any")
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
        let is_other_sense = match () {
            _ if rest.starts("stop, quit") => {
                !is_gerund || noun.starts("running the server|app|dev")
            }
            _ if rest.starts("never") => noun.first().is_some_and(Token::is_inflected),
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
        let topic = reader.noun(noun).or_else(folder).filter(|topic| {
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
            !is_aside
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

    /// "skip the e2e tests". Of other tests it may mean to mark them as skipped, which takes a run.
    fn skip(&mut self) -> bool {
        let topic =
            self.rest().after("skip").and_then(|tests| self.reader().objects(Verb::Run, tests));
        let is_slow = |aim: &Aim| matches!(&aim.target, Target::Tests(Suite::Named(name)) if ["e2e", "integration"].contains(&name.as_str()));
        let span = if self.tokens.has("always, from now on, session") {
            Span::Lasting
        } else {
            Span::Turn
        };
        topic
            .filter(|topic| is_slow(&topic.aims[0]))
            .is_some_and(|topic| self.add(Stance::Deny, topic, span))
    }

    /// "hands off infra/", "read-only please"
    pub(super) fn keep_off(&mut self) -> bool {
        let (rest, reader) = (self.rest(), self.reader());
        if let Some(after) = rest.after("read-only, readonly, read only") {
            let is_alone =
                after.clause().is_empty() && after.after_mark(":").is_none() && self.at == 0;
            let is_order = is_alone || after.starts("mode, session, please, for now|this");
            return is_order
                && self.deny(reader.finish((vec![Aim::everything()], rest.past_clause())));
        }
        let Some(place) =
            rest.after(lex::KEEP_OFF).map(|place| place.past("for edits|editing|changes|you"))
        else {
            return false;
        };
        let elsewhere = || {
            reader.finish((
                pronouns::antecedent(Verb::Approach, Pronoun::Typed, reader.earlier)?,
                place,
            ))
        };
        let gerund =
            place.first().filter(|first| first.is_gerund()).and_then(|_| reader.verbs(place));
        let verb = if rest.has("even reading|read|look|looking, not even to read|look") {
            Verb::Access
        } else {
            Verb::Approach
        };
        let topic = gerund
            .or_else(|| reader.objects(verb, place))
            .or_else(|| {
                reader.objects(Verb::Run, place).filter(|topic| topic.aims[0].is_definite())
            })
            .or_else(elsewhere);
        if topic.is_none() {
            self.note_uncompiled(Some(place));
        }
        self.deny(topic)
    }

    /// "leave a.ts alone", "keep it as is", "leave the commits to me"
    pub(super) fn leave_alone(&mut self) -> bool {
        let reader = self.reader();
        let Some(object) = self.rest().after("leave, keep, treat, consider, let") else {
            return false;
        };
        // "it's vendored, leave it"
        if self.rest().after("leave it|them").is_some_and(|rest| rest.clause().is_empty()) {
            return self.deny(
                reader.objects(Verb::Touch, object).filter(|topic| topic.aims[0].is_files()),
            );
        }
        let mut states = (1..object.len().min(24)).filter_map(|at| {
            Some((&object[..at], &object[at..], object[at..].after(lex::AS_IT_IS)?))
        });
        let Some((words, state, after)) = states
            .next()
            .filter(|(words, ..)| words.iter().all(|word| word.text != "." || !word.is_break()))
        else {
            return false;
        };
        let job = || {
            state.starts("to|for me").then(|| reader.noun(words).or_else(|| reader.verbs(words)))?
        };
        let uncommitted =
            || state.starts("uncommitted, unstaged").then(|| vec![Aim::action("committing")]);
        let aims =
            uncommitted().or_else(|| job().or_else(|| reader.objects(Verb::Touch, words))?.whole());
        if aims.is_none() {
            self.note_uncompiled(Some(words));
        }
        self.deny(aims.and_then(|aims| reader.finish((aims, after))))
    }

    /// "I'll push it myself", "I handle the commits, not you"
    pub(super) fn own_job(&mut self) -> bool {
        let (rest, reader) = (self.rest(), self.reader());
        let Some(job) = rest.after("i, ill, i will, let me, only i") else { return false };
        let clause = job.clause();
        let words = clause.split(|word| word.is("myself")).next().unwrap_or(clause);
        let excludes_agent = words.len() < clause.len()
            || rest.starts("only")
            || job.past_clause().past_mark(",").starts("not you, you dont");
        let topic = match words.after("handle, do, take care of, manage") {
            Some(noun) => reader.noun(noun),
            None => reader.verbs(words).filter(|_| !words[0].is_inflected()),
        };
        let aims = topic
            .and_then(|topic| topic.whole())
            .filter(|aims| excludes_agent && !aims[0].is_files());
        // "I'll" is about the work at hand; "I" is a habit.
        let span = if rest.starts("ill, i will, let me") && !job.starts("handle, take, manage") {
            Span::Turn
        } else {
            Span::Lasting
        };
        aims.and_then(|aims| reader.finish((aims, job.past_clause())))
            .is_some_and(|topic| self.add(Stance::Deny, topic, span))
    }

    /// An order after other words of its clause: "fix it without touching a.ts", "ok fix it dont push".
    pub(super) fn order_in_passing(&mut self) -> bool {
        let (before, rest) = (self.clause_so_far(), self.rest());
        let Some(previous) = before.last() else { return false };
        let is_task = (before.starts(lex::EDITING_TASKS) || before.starts(lex::OTHER_TASKS) || self.sentence.is_prompted)
            && !before.has("that, sure, where, which, work|works|run|runs|running, able, possible, users, way, how");
        if let Some(gerund) = rest
            .after("without")
            .filter(|after| is_task && after.first().is_some_and(Token::is_gerund))
        {
            return self
                .reader()
                .verbs(gerund)
                .is_some_and(|topic| self.add(Stance::Deny, topic, Span::Turn));
        }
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
            || (rest.starts("you must|may|should not|never|only, you mustnt|shouldnt, youre not allowed, you are not allowed")
                && !is_embedded
                && (!previous.is("that, if") || before.starts("its, it is")))
            || (rest.starts("if you") && before.has(lex::APPROVING))
            || (rest.starts("no") && previous.is("means, meaning"))
            || (rest.starts("use, always use")
                && before.starts(lex::CONDITIONS)
                && !previous.is(lex::SUBJECTS));
        may_start && self.order()
    }
}
