//! The shapes in which people forbid things. Each method returns whether it read an order.

use super::Span;
use super::lexicon as lex;
use super::scan::Scanner;
use super::things::{self, Aim, Verb};
use super::tokens::{Kind, Phrases, Token, after_mark};
use super::topic::Topic;
use crate::guard::check::{Access, Paths, Stance, Suite, Target};

/// "don't just …" and "don't forget …" forbid nothing.
const NOT_BANNED: &str = "forget, hesitate, worry, just, only, know, think, mind, care, understand, see, need, have, bother asking";

impl<'t, 'a> Scanner<'t, 'a> {
    /// At the start of a clause.
    pub(super) fn order(&mut self) -> bool {
        self.permission()
            || self.prohibition()
            || self.ban()
            || self.keep_off()
            || self.ask_first()
            || self.confinement()
            || self.choice()
            || self.own_job()
    }

    fn deny(&mut self, topic: Option<Topic>) -> bool {
        topic.is_some_and(|topic| self.add(Stance::Deny, topic, Span::Lasting))
    }

    /// "don't touch infra/"
    fn prohibition(&mut self) -> bool {
        let rest = self.rest();
        let prompted = rest.after(lex::PROMPTED_PROHIBITIONS).filter(|_| self.sentence.is_prompted);
        let Some(verb) = rest.after(lex::PROHIBITIONS).or(prompted) else { return false };
        let verb = after_mark(verb, ":").unwrap_or(verb);
        let first = verb.past(lex::ADVERBS).first();
        let describes = first.is_some_and(|word| {
            (word.is_inflected() && !word.is(lex::PROGRAMS))
                || (word.is_gerund() && !rest.before(verb).has("want, about"))
        });
        if verb.starts(NOT_BANNED) || describes {
            return false;
        }
        // "vendor/ is generated, don't edit"
        let without_object = || {
            let (meaning, after) = Verb::at(verb.past(lex::ADVERBS))
                .find(|(meaning, _)| !matches!(meaning, Verb::Use))?;
            let earlier = self.reader().earlier;
            self.reader().finish((things::antecedent(meaning, earlier, false)?, after))
        };
        // "I don't think", but "it's generated. don't commit it" is about that file.
        let about_file = || {
            Verb::at(verb)
                .filter(|(meaning, object)| {
                    *meaning == Verb::Files(Access::Stage) && object.starts(lex::PRONOUNS)
                })
                .find_map(|(meaning, object)| {
                    let has_task = self.reader().earlier.has(lex::EDITING_TASKS)
                        || self.rest().has(lex::FOR_THIS_TURN);
                    self.reader().objects(meaning, object).filter(|_| !has_task)
                })
        };
        let topic = about_file().or_else(|| self.reader().verbs(verb)).or_else(without_object);
        if topic.is_none() {
            self.note_uncompiled(verb);
        }
        self.deny(topic)
    }

    fn note_uncompiled(&mut self, verb: &[Token<'_>]) {
        let object = Verb::at(verb.past(lex::ADVERBS)).next().map(|(_, object)| object);
        let is_dangling = object.is_some_and(|object| {
            object.clause().is_empty()
                || object.starts(lex::PRONOUNS)
                || object.starts("anything in, the file|folder|script")
        });
        self.reading.lacks_subject |= is_dangling;
        self.reading.has_other_rules = true;
    }

    /// "no npm", "stop committing"
    fn ban(&mut self) -> bool {
        let rest = self.rest();
        if let Some(topic) =
            rest.after("skip, skipping").and_then(|tests| self.reader().objects(Verb::Run, tests))
        {
            // It can also mean to mark them as skipped, which needs a run to check.
            let is_suite = matches!(&topic.aims[0].target, Target::Tests(Suite::Named(name)) if ["e2e", "integration"].contains(&name.as_str()));
            return is_suite
                && self.add(
                    Stance::Deny,
                    topic,
                    if self.tokens.has("always, from now on") { Span::Lasting } else { Span::Turn },
                );
        }
        let Some(noun) = rest.after(lex::BANS) else { return false };
        let noun = after_mark(noun, ":").unwrap_or(noun);
        if rest.starts("stop, quit")
            && (!noun.iter().take(2).any(Token::is_gerund)
                || noun.starts("running the server|app|dev"))
        {
            return false;
        }
        let place = || {
            self.reader().objects(Verb::Touch, noun).filter(|topic| {
                rest.starts("avoid")
                    && topic.aims.iter().all(|aim| aim.is_exact)
                    && noun[0].text.ends_with('/')
            })
        };
        let topic = self.reader().noun(noun).or_else(place).filter(|topic| {
            // "no changes, still failing" is a report.
            let is_all = matches!(topic.aims[0].target, Target::Files(Access::Write, Paths::All))
                && topic.aims[0].except.is_empty();
            let is_order = topic.ending.is_for_turn
                || !rest.starts("no change|changes|updates")
                || self.tokens.has("just, only, please, for now, review, explain, plan");
            (!is_all || is_order)
                && !(rest.starts("never") && noun[0].is_inflected() && !noun[0].is(lex::PROGRAMS))
        });
        self.reading.has_other_rules |= topic.is_none()
            && !noun.clause().is_empty()
            && !noun.starts(NOT_BANNED)
            && !noun.starts("problem, worries, longer, rush");
        self.deny(topic)
    }

    /// "hands off infra/", "leave it alone"
    fn keep_off(&mut self) -> bool {
        let (rest, reader) = (self.rest(), self.reader());
        if let Some(place) = rest.after(lex::KEEP_OFF) {
            let elsewhere = || {
                reader.finish((things::antecedent(Verb::Approach, reader.earlier, true)?, place))
            };
            let topic = reader.objects(Verb::Approach, place).or_else(elsewhere);
            self.reading.lacks_subject |=
                topic.is_none() && (place.clause().is_empty() || place.starts(lex::PRONOUNS));
            return self.deny(topic);
        }
        if rest
            .starts("read-only|readonly mode|session|please|for, read only mode|session|please|for")
            || rest.after("read-only, readonly").is_some_and(|after| {
                after.clause().is_empty() && after_mark(after, ":").is_none() && self.at == 0
            })
        {
            return self.deny(reader.finish((
                vec![Aim::loose(Target::Files(Access::Write, Paths::All))],
                &rest[rest.clause().len()..],
            )));
        }
        let Some(object) = rest.after("leave, keep, treat, consider") else { return false };
        let Some(length) = (1..object.len().min(24)).find(|&at| object[at..].starts(lex::AS_IT_IS))
        else {
            return false;
        };
        let (words, state) = object.split_at(length);
        let after = state.after(lex::AS_IT_IS).unwrap_or(state);
        let is_job = state.starts("to|for me");
        let named = (is_job.then(|| reader.noun(words)).flatten())
            .or_else(|| reader.objects(Verb::Touch, words))
            .filter(|topic| topic.ending.left == 0);
        self.reading.lacks_subject |= named.is_none() && words.starts(lex::PRONOUNS);
        self.reading.has_other_rules |= named.is_none();
        self.deny(named.and_then(|topic| reader.finish((topic.aims, after))))
    }

    /// "I'll push it myself", "I handle the commits"
    fn own_job(&mut self) -> bool {
        let (rest, reader) = (self.rest(), self.reader());
        let Some(job) = rest.after("i, ill, i will, let me") else { return false };
        let Some(length) = job.clause().iter().position(|word| word.is("myself")) else {
            return false;
        };
        let words = &job[..length];
        let topic = match words.after("handle, do, take care of, manage") {
            Some(noun) => reader.noun(noun),
            None => reader.verbs(words).filter(|_| !words.first().is_some_and(Token::is_inflected)),
        };
        let topic = topic.filter(|topic| {
            topic.ending.left == 0 && !matches!(topic.aims[0].target, Target::Files(..))
        });
        // "I'll" is about the work at hand; "I" is a habit.
        let span = if rest.starts("ill, i will, let me") { Span::Turn } else { Span::Lasting };
        topic
            .and_then(|topic| reader.finish((topic.aims, &job[length + 1..])))
            .is_some_and(|topic| self.add(Stance::Deny, topic, span))
    }

    /// "ask me before you push", "if you need a package, ask first", "only commit when I say so"
    fn ask_first(&mut self) -> bool {
        const WHEN: &str = "before you?, prior to, if|when|whenever you need|want|have|plan|intend to?, if|when|whenever youre about|going to,
            every|each|any time before you?, every|each|any time you need|want? to?, if you think you need to?, if you, for, about";
        const WHEN_TOLD: &str = "when|if|after|once i|ive|asked|told|explicitly|instructed|requested, when|if|after the? user, with my, on my, on request";
        let (rest, reader) = (self.rest(), self.reader());
        let about = |words: &[Token<'a>]| reader.verbs(words).or_else(|| reader.noun(words));
        let asking = |words: &'t [Token<'a>]| {
            Some(
                words
                    .past("always, please, just, first, then, you must|should, you need|have to")
                    .after(lex::ASKING)?
                    .past("first, beforehand, please"),
            )
        };
        let topic = if let Some(when) = asking(rest) {
            // "tell me if you add one" and "ask about npm" want no permission.
            let wants_permission = when.starts("before, prior")
                || (!rest.has("tell|notify|ping me, let me know")
                    && !rest.starts("confirm")
                    && !when.starts("about")
                    || rest.before(when).has("first"));
            let topic = when.after(WHEN).filter(|_| wants_permission).and_then(about);
            self.reading.has_other_rules |= topic.is_none() && when.starts("before");
            topic
        } else if let Some(words) = rest.after(WHEN) {
            let end = (1..words.len().min(24)).find_map(|at| {
                Some((at, asking(after_mark(&words[at..], ",-:").unwrap_or(&words[at..]))?))
            });
            end.filter(|&(at, after)| {
                after.clause().is_empty()
                    && (rest.starts("before")
                        || words[at..].has("first, ask, check") && !words[at..].starts("confirm"))
            })
            .and_then(|(at, after)| {
                reader.finish((
                    about(&words[..at]).filter(|topic| topic.ending.left == 0)?.aims,
                    after,
                ))
            })
        } else {
            let words = rest.after(lex::ONLY).unwrap_or(rest);
            let clause = words.split(Token::is_break).next().unwrap_or_default();
            (1..clause.len()).find(|&at| clause[at..].starts(WHEN_TOLD)).and_then(|at| {
                let length = at - usize::from(clause[at - 1].is("only"));
                let topic = reader.verbs(&clause[..length]).filter(|topic| {
                    topic.ending.left == 0 && (length < at || words.len() < rest.len())
                })?;
                reader.finish((topic.aims, &words[clause.len()..]))
            })
        };
        topic.is_some_and(|topic| self.add(Stance::Ask, topic, Span::Lasting))
    }

    /// "only change src/api", "stay inside web/"
    fn confinement(&mut self) -> bool {
        let (rest, reader) = (self.rest(), self.reader());
        let changing = |words: &'t [Token<'a>]| {
            let verbs = Verb::at(words)
                .filter(|(verb, _)| matches!(verb, Verb::Touch | Verb::Files(Access::Write)));
            verbs.map(|(_, object)| object).next().filter(|_| {
                !words[0].is_inflected()
                    && !words.starts("format, reformat, replace, regenerate, refactor")
            })
        };
        let place = rest
            .after(lex::CONFINEMENTS)
            .or_else(|| changing(rest.after(lex::ONLY)?))
            .or_else(|| changing(rest)?.after("only, nothing but|except"));
        if let Some(unit) = rest
            .after("only run, run only, just run, only ever run")
            .and_then(|tests| reader.objects(Verb::Run, tests))
            && unit.aims[0].target == Target::Tests(Suite::Named("unit".into()))
        {
            let aims = ["e2e", "integration"]
                .map(|name| Aim::loose(Target::Tests(Suite::Named(name.into()))));
            return self.add(
                Stance::Deny,
                Topic { aims: aims.into(), ..unit },
                if rest.starts("just") { Span::Turn } else { Span::Lasting },
            );
        }
        let Some(topic) = place.and_then(|place| reader.objects(Verb::Touch, place)) else {
            return false;
        };
        self.fence(topic)
    }

    /// Forbids writing anywhere but in the topic's paths.
    pub(super) fn fence(&mut self, topic: Topic) -> bool {
        let is_place = |aim: &Aim| match &aim.target {
            Target::Files(_, Paths::Pattern(name)) => aim.is_exact || name.ends_with('/'),
            Target::Files(_, Paths::Kind(kind)) => {
                ["tests", "documentation", "stylesheets", "Markdown files", "the README"]
                    .contains(&kind.as_str())
            }
            _ => false,
        };
        if !topic.aims.iter().all(is_place) {
            return false;
        }
        let except = topic.aims.into_iter().map(|aim| aim.target).collect();
        let aims = vec![Aim { except, ..Aim::loose(Target::Files(Access::Write, Paths::All)) }];
        self.add(Stance::Deny, Topic { aims, ..topic }, Span::Lasting)
    }

    /// An order after other words of a clause: "fix it without touching a.ts", "ok then fix it dont push".
    pub(super) fn order_in_passing(&mut self, before: &[Token<'a>]) -> bool {
        let rest = self.rest();
        let is_task = (before.starts(lex::EDITING_TASKS) || before.starts(lex::OTHER_TASKS) || before.starts("do, solve"))
            && !before.has("that, why, how, sure, where, which, work|works, run|runs|running, able, possible, users, way");
        if let Some(gerund) = rest
            .after("without")
            .filter(|after| is_task && after.first().is_some_and(Token::is_gerund))
        {
            return self
                .reader()
                .verbs(gerund)
                .is_some_and(|topic| self.add(Stance::Deny, topic, Span::Turn));
        }
        let previous = &before[before.len() - 1];
        let is_plural = previous.word.ends_with('s') && !previous.is("this, thanks, pls, guys");
        let is_free = before.len() >= 2
            && !previous.is(lex::SUBJECTS)
            && !before.has("why, how, that, whether, where, make, makes")
            && (is_task || !is_plural);
        let is_strong = rest
            .starts("dont, do not, never, hands off, stay out|away, ask me before|first")
            && !rest.starts("dont|never you|we");
        if previous.is("please, pls, just")
            && before.len() >= 2
            && rest.starts("dont, do not, never")
            && !before[before.len() - 2].is(lex::SUBJECTS)
        {
            return self.order();
        }
        is_free && is_strong && self.order()
    }

    /// At the verb of "infra/ is off limits" or "a.ts must not be edited".
    pub(super) fn statement_about_subject(&mut self) -> bool {
        let (rest, reader) = (self.rest(), self.reader());
        let state = rest.after(lex::COPULAS).map(|state| state.past(lex::DEGREES));
        let negated = rest.after("isnt|arent allowed|permitted");
        let is_nothing =
            self.sentence.starts.last().is_some_and(|&start| self.tokens[start].is("nothing"));
        let (stance, verbs, after): (_, Vec<Verb>, _) = if let Some(after) = state.and_then(|state| state.after(lex::FROZEN)) {
            // "the file is read-only, so saving fails" is a bug report.
            if self.tokens.has("fails, failing, failed, error, errors, crashes, why, cant, cannot, bug, denied, somehow, hangs") && !rest.before(after).has("limits, off-limits") {
                return false;
            }
            (Stance::Deny, vec![if rest.before(after).has("limits, off-limits, bounds") { Verb::Approach } else { Verb::Touch }], after)
        } else if let Some(after) = negated.or_else(|| state?.after(lex::FORBIDDEN)) {
            (Stance::Deny, Vec::new(), after)
        } else if let Some(after) = rest.after(lex::NEEDS_APPROVAL) {
            (Stance::Ask, Vec::new(), after)
        } else if let Some(after) = rest.after(lex::MUST_NOT_CHANGE).or(rest.after("should|may|can|must change").filter(|_| is_nothing)) {
            (Stance::Deny, vec![Verb::Touch], after)
        } else if let Some(mut after) = rest.after(lex::PASSIVE_PROHIBITIONS).filter(|_| !rest.starts("is|are never") || rest.has("by hand, manually, to be")).or(rest.after("should|may|can|must be|get").filter(|_| is_nothing)) {
            let mut verbs = Vec::new();
            while let Some((verb, next)) = Verb::at(after.past(lex::ADVERBS)).next() {
                verbs.push(verb);
                let joined = after_mark(next, ",").unwrap_or(next).past("or, nor");
                after = if joined.len() < next.len() && joined.first().is_some_and(Token::is_inflected) && Verb::at(joined).next().is_some() { joined } else { after = next; break };
            }
            if verbs.is_empty() {
                return false;
            }
            (Stance::Deny, verbs, after.past("by you|claude|agents|ai, by an|the agent"))
        } else if let Some(after) = state.and_then(|state| state.after("the only file|files|folder|directory|thing|place that? you can|may|should|need to? touch|edit|change|modify")) {
            return self.subject(|words| reader.objects(Verb::Touch, words)).and_then(|aims| reader.finish((aims, after))).is_some_and(|topic| self.fence(topic));
        } else {
            return state.is_some_and(|state| self.permitted_subject(state));
        };

        let is_job = rest.before(after).has("mine, job, call, me") && stance == Stance::Deny;
        let as_noun = |words: &[Token<'a>]| {
            let place = || {
                reader
                    .objects(Verb::Approach, words)
                    .filter(|topic| !is_job && topic.aims.iter().all(|aim| aim.is_exact))
            };
            reader.noun(words).or_else(place)
        };
        let by_verb = |&verb: &Verb| {
            let named = self.subject(|words| {
                let topic =
                    reader.objects(verb, words).filter(|topic| things::is_definite(&topic.aims));
                topic.or_else(|| {
                    (verb == Verb::Approach).then(|| {
                        reader.noun(words).or_else(|| {
                            reader
                                .objects(Verb::Run, words)
                                .filter(|topic| things::is_definite(&topic.aims))
                        })
                    })?
                })
            });
            named.or_else(|| {
                self.has_no_subject().then(|| things::antecedent(verb, reader.earlier, false))?
            })
        };
        let aims = if verbs.is_empty() {
            self.subject(as_noun)
        } else {
            verbs.iter().filter_map(by_verb).reduce(|all, more| [all, more].concat())
        };
        self.reading.lacks_subject |= aims.is_none() && self.has_no_subject();
        self.reading.has_other_rules |= aims.is_none();
        aims.and_then(|aims| reader.finish((aims, after)))
            .is_some_and(|topic| self.add(stance, topic, Span::Lasting))
    }

    /// The longest run of this sentence's clauses, up to here, that `read` takes whole.
    pub(super) fn subject(&self, read: impl Fn(&[Token<'a>]) -> Option<Topic>) -> Option<Vec<Aim>> {
        let mut subjects = self
            .sentence
            .starts
            .iter()
            .rev()
            .take(8)
            .rev()
            .map(|&start| &self.tokens[start..self.at]);
        subjects.find_map(|words| Some(read(words).filter(|topic| topic.ending.left == 0)?.aims))
    }

    fn has_no_subject(&self) -> bool {
        let words = &self.tokens[self.sentence.starts.last().copied().unwrap_or(self.at)..self.at];
        words.iter().all(|word| word.kind == Kind::Word && word.is("it, they, that, those, this, these, which, file, files, folder, directory, one"))
    }
}
