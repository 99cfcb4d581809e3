//! Sentences that put their topic first: "infra/ is off limits", "a.ts must not be edited".

use super::Scanner;
use crate::check::{Access, Policy, Target};
use crate::compile::Lifespan;
use crate::compile::lexicon as lex;
use crate::compile::nouns::{Aim, Verb};
use crate::compile::phrases::Phrases;
use crate::compile::tokens::Token;
use crate::compile::topic::{OrderTopic, TopicReader};
use crate::tables::Action;

/// So many clauses back, a list can begin that is the subject.
const MAX_SUBJECT_CLAUSES: usize = 8;

impl<'t, 'a> Scanner<'t, 'a> {
    /// The words after "is" and any adverbs, if the scanner is at such a verb.
    pub(super) fn state(&self) -> Option<&'t [Token<'a>]> {
        Some(self.rest().after(lex::COPULAS)?.past(lex::DEGREES))
    }

    /// The longest run of this sentence's clauses, up to here, that `read` takes whole.
    pub(super) fn subject<T>(
        &self,
        read: impl Fn(TopicReader<'t, 'a>, &'t [Token<'a>]) -> Option<T>,
    ) -> Option<T> {
        let starts = self.sentence.starts.iter().rev().take(MAX_SUBJECT_CLAUSES).rev();
        let whole = starts.map(|&start| start.min(self.at));
        // "last time it wiped everything so now rm is banned" has no break before its subject.
        let ends = (1..=self.clause_so_far().len().min(4))
            .rev()
            .map(|length| self.at - length)
            .filter(|&start| start > 0 && self.tokens[start - 1].is(lex::BEFORE_SUBJECT));
        whole.chain(ends).find_map(|start| {
            read(
                TopicReader { earlier: &self.tokens[..start], is_lenient: false },
                &self.tokens[start..self.at],
            )
        })
    }

    /// What the subject is as the object of `verb`. With no subject, it is what was last spoken of.
    fn subject_of(&self, verb: Verb) -> Option<Vec<Aim>> {
        self.subject(|reader, words| {
            let words = words.past(lex::SUBJECT_FILLERS);
            let topic = if words.past(lex::SUBJECT_PRONOUNS).is_empty() {
                reader.implied(verb, &[])
            } else {
                reader.objects(verb, words)
            };
            topic?.whole().filter(|aims| aims.iter().all(Aim::is_definite))
        })
    }

    fn conclude(&mut self, policy: Policy, aims: Option<Vec<Aim>>, after: &[Token<'a>]) -> bool {
        if aims.is_none() {
            self.note_uncompiled(Some(self.clause_so_far().past(lex::THEY_OR_WHICH)));
        }
        let topic = aims.and_then(|aims| self.reader().finish((aims, after)));
        topic.is_some_and(|topic| self.add(policy, topic, Lifespan::Lasting))
    }

    /// "… is off limits", "… stays as it is"
    pub(super) fn frozen(&mut self) -> bool {
        let Some(state) = self.state() else { return false };
        let rest = self.rest();
        let after = if let Some(after) = state.after(lex::FROZEN) {
            after
        } else if let Some(after) = state.after(lex::AS_IT_IS)
   // "a.ts is unchanged" only reports.
   && !rest.starts(lex::REPORTING_COPULAS) && !state.starts(lex::NOT_A_STATE)
        {
            after
        } else {
            return false;
        };
        let is_barred = rest.before(after).has(lex::BARRED);
        if !is_barred && self.tokens.has(lex::FAILURES) {
            return false;
        }
        let files = self.subject_of(if is_barred { Verb::Approach } else { Verb::Touch });
        let aims = if is_barred {
            files.or_else(|| self.subject_as_activity())
        } else {
            files.filter(|aims| aims[0].is_files()).or_else(|| self.dependencies())
        };
        self.conclude(Policy::Deny, aims, after)
    }

    /// The subject as something that is done or used: "force pushing", "npm", "the e2e tests".
    fn subject_as_activity(&self) -> Option<Vec<Aim>> {
        let tests =
            || self.subject_of(Verb::Run).filter(|aims| matches!(aims[0].target, Target::Tests(_)));
        self.subject(|reader, words| reader.noun(words)?.whole()).or_else(tests)
    }

    fn dependencies(&self) -> Option<Vec<Aim>> {
        let words = self.clause_so_far().past(lex::DETERMINERS);
        let rest = words.after(lex::DEPENDENCY_SET)?;
        if rest.is_empty() { Some(vec![Aim::action(Action::ChangeDependencies)]) } else { None }
    }

    /// "… is banned", "… isn't allowed"
    pub(super) fn forbidden(&mut self) -> bool {
        // "committing is fine but pushing isn't"
        let is_contrast = || self.tokens[..self.at].has(lex::IS_FINE);
        let bare =
            self.rest().after(lex::IS_NOT).filter(|rest| rest.clause().is_empty() && is_contrast());
        let negated = self.rest().after(lex::IS_NOT_ALLOWED).or(bare);
        let Some(after) = negated.or_else(|| self.state()?.after(lex::FORBIDDEN)) else {
            return false;
        };
        let is_job = self.rest().before(after).has(lex::JOB_WORDS);
        let place = || {
            self.subject_of(Verb::Approach)
                .filter(|aims| !is_job && aims.iter().all(|aim| aim.is_exact))
        };
        let aims = self.subject_as_activity().or_else(place);
        self.conclude(Policy::Deny, aims, after.past("anywhere"))
    }

    /// "under no circumstances should a.ts be edited"
    pub(super) fn inverted_passive(&mut self) -> bool {
        let Some(words) = self.rest().after(lex::UNDER_NO_CIRCUMSTANCES) else {
            return false;
        };
        let Some(at) = words.clause().iter().position(|word| word.is("be")) else { return false };
        let (subject, participles) = (
            words[..at]
                .split(|word| word.is(lex::ENDS_OF_INVERTED_SUBJECT))
                .next()
                .unwrap_or_default(),
            &words[at + 1..],
        );
        let Some((verbs, after)) = split_participles(participles) else { return false };
        let aims = self.reader().verbs(&[verbs, subject].concat()).and_then(OrderTopic::whole);
        self.deny(aims.and_then(|aims| self.reader().finish((aims, after))))
    }

    /// "pkill and killall: not allowed"
    pub(super) fn verdict_on_label(&mut self) -> bool {
        let (rest, label) = (
            self.rest(),
            self.tokens[..self.at].split_last().filter(|(mark, _)| [":", "-"].contains(&mark.text)),
        );
        let Some(((_, earlier), after)) =
            label.zip(rest.after(lex::FORBIDDEN).or(rest.after(lex::FROZEN)))
        else {
            return false;
        };
        let words =
            &earlier[self.sentence.starts.first().copied().unwrap_or(0).min(earlier.len())..];
        let aims = self.reader().anything(words).and_then(OrderTopic::whole).filter(|aims| {
            after.clause().is_empty()
                && aims.iter().all(Aim::is_definite)
                && !rest.starts(lex::NOT_A_VERDICT)
        });
        self.deny(aims.and_then(|aims| self.reader().finish((aims, after))))
    }

    /// "… needs my approval"
    pub(super) fn needs_approval(&mut self) -> bool {
        let only_if_told = self.rest().after(lex::ONLY_IF_TOLD).map(Phrases::past_clause);
        let Some(after) = self.rest().after(lex::NEEDS_APPROVAL).or(only_if_told) else {
            return false;
        };
        let aims = self.subject_as_activity().or_else(|| self.subject_of(Verb::Touch));
        self.conclude(Policy::Ask, aims, after)
    }

    /// "a.ts is the only file you may edit", and the other way round.
    pub(super) fn only_place(&mut self) -> bool {
        let Some(state) = self.state() else { return false };
        let reader = self.reader();
        let topic = match state.after(lex::THE_ONLY_PLACE) {
            Some(after) => {
                self.subject_of(Verb::Touch).and_then(|aims| reader.finish((aims, after)))
            }
            None if self.clause_so_far().starts(lex::THE_ONLY_PLACE) => {
                reader.objects(Verb::Touch, state)
            }
            None => None,
        };
        topic.is_some_and(|topic| self.fence_in(topic))
    }

    /// "only tests/ may be modified"
    pub(super) fn only_subject(&mut self) -> bool {
        let Some(after) = self.rest().after(lex::MAY_BE_CHANGED) else {
            return false;
        };
        let aims = self
            .subject(|reader, words| reader.objects(Verb::Touch, words.after("only")?)?.whole());
        aims.and_then(|aims| self.reader().finish((aims, after)))
            .is_some_and(|topic| self.fence_in(topic))
    }

    /// "… must not be edited", "nothing gets pushed": read as if the verb came first.
    pub(super) fn passive(&mut self) -> bool {
        let rest = self.rest();
        let is_negative = self
            .sentence
            .starts
            .iter()
            .rev()
            .take(2)
            .any(|&start| self.tokens[start].is(lex::NEGATIVE_SUBJECTS));
        let mut unchanging = rest.after(lex::MUST_NOT_CHANGE);
        let mut participles = rest.after(lex::PASSIVE_PROHIBITIONS);
        // "a.ts is never read" describes, unless it is about doing so by hand.
        if rest.starts(lex::IS_NEVER) && !rest.has(lex::NEVER_IS_ORDER) {
            participles = None;
        }
        if is_negative {
            unchanging = unchanging.or(rest.after(lex::MAY_CHANGE));
            participles = participles.or(rest.after(lex::MAY_BE));
        }
        if let Some(after) = unchanging {
            return self.conclude(Policy::Deny, self.subject_of(Verb::Touch), after);
        }
        if let Some(after) = rest.after(lex::MUST_STAY_OUT_OF_GIT) {
            return self.conclude(Policy::Deny, self.subject_of(Verb::Files(Access::Stage)), after);
        }
        if let Some(verb) = rest.after(lex::NOT_FOR_YOU) {
            let aims =
                Verb::at(verb).find_map(|(verb, after)| Some((self.subject_of(verb)?, after)));
            if let Some((aims, after)) = aims {
                return self.conclude(Policy::Deny, Some(aims), after);
            }
        }
        let Some(participles) = participles else { return false };
        let Some((verbs, after)) = split_participles(participles.past(lex::ADVERBS)) else {
            return false;
        };
        let after = after.past(lex::BY_THE_AGENT);

        let topic: Option<OrderTopic> = self.subject(|reader, words| {
            let anything = [Token::word("anything")];
            let (start, words) = words
                .after(lex::NOTHING)
                .map_or((&[][..], words.past(lex::NEGATIVE_DETERMINERS)), |rest| {
                    (&anything[..], rest)
                });
            let it = [Token::word("it")];
            let words = if start.is_empty() && words.past(lex::THEY_OR_WHICH).is_empty() {
                &it
            } else {
                words
            };
            // A subject ends where it ends, whatever follows the verb.
            let aims = reader.verbs(&[verbs, start, words].concat()).and_then(OrderTopic::whole);
            let is_complete = start.is_empty() || after.clause().is_empty() || !words.is_empty();
            let topic = match aims {
                Some(aims) if is_complete => reader.finish((aims, after)),
                _ => None,
            };
            let topic = topic.or_else(|| reader.verbs(&[verbs, start, words, after].concat()))?;
            let is_clear = topic.aims.iter().all(|aim| aim.is_definite() || aim.is_whole_project());
            if topic.ending.left <= after.len() && is_clear { Some(topic) } else { None }
        });
        if topic.is_none() {
            self.note_uncompiled(Some(if after.starts("there") {
                after
            } else {
                self.clause_so_far().past(lex::THEY_OR_WHICH)
            }));
        }
        self.deny(topic)
    }
}

/// "edited, moved or deleted", and what follows.
fn split_participles<'t, 'a>(
    tokens: &'t [Token<'a>],
) -> Option<(&'t [Token<'a>], &'t [Token<'a>])> {
    let is_participle =
        |word: &Token<'_>| word.word.ends_with("ed") || word.is(lex::IRREGULAR_PARTICIPLES);
    let is_link = |pair: &&[Token<'_>]| {
        (pair[0].is(lex::OR_NOR) || pair[0].text == ",") && is_participle(&pair[1])
    };
    let (_, rest) = tokens.split_first().filter(|(first, _)| is_participle(first))?;
    Some(tokens.split_at(1 + 2 * rest.chunks_exact(2).take_while(is_link).count()))
}
