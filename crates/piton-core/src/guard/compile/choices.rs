//! "Use A, not B", and what choosing A says about its rivals.

use super::lexicon as lex;
use super::scan::Scanner;
use super::things::{self, Aim, Verb};
use super::tokens::{Kind, Phrases, Token, after_mark};
use super::topic::{Reader, Topic};
use super::{Order, Span};
use crate::guard::check::{Check, Stance, Target};
use crate::guard::judge;

const AGAIN: &str = "after all, instead, again, from now on, going forward, now, only, exclusively";

impl<'t, 'a> Scanner<'t, 'a> {
    pub(super) fn choice(&mut self) -> bool {
        let (rest, reader) = (self.rest(), self.reader());
        // "pnpm not npm", "pnpm only"
        let is_terse = rest.first().is_some_and(|first| first.is(lex::PROGRAMS))
            && (rest[1..].starts("only, not")
                || after_mark(&rest[1..], ",").is_some_and(|next| next.starts("not")));
        if let Some(rejected) = rest.after("instead of, rather than") {
            let rejected = rejected.past("using, running");
            let length =
                rejected.iter().position(|word| word.is("use, run, please, always")).unwrap_or(0);
            let words =
                &rejected[..length - usize::from(length > 0 && rejected[length - 1].is_break())];
            let topic = reader.objects(Verb::Use, words).filter(|topic| topic.ending.left == 0);
            return topic.is_some_and(|mut topic| {
                topic.ending.left = rejected.len() - length;
                self.add(Stance::Deny, topic, Span::Lasting)
            });
        }
        let Some(object) = rest.after(lex::CHOOSING).or(is_terse.then_some(rest)) else {
            return false;
        };
        let verb = if rest.before(object).has("run") { Verb::Run } else { Verb::Use };
        // "run the tests with vitest, not jest"
        let means = object
            .clause()
            .iter()
            .take(4)
            .position(|word| word.is("with, via, through, using"))
            .filter(|&at| {
                verb == Verb::Run
                    && !object[at + 1..].first().is_some_and(|next| next.text.starts_with('-'))
            });
        let named = means.map_or(object, |at| &object[at + 1..]);
        let is_word = |first: &Token<'_>| {
            !first.is_break() && !first.is(lex::FUNCTION_WORDS) && !first.is(lex::PRONOUNS)
        };
        let known = things::one(Verb::Use, named);
        let is_known = known.is_some();
        let unknown = || {
            let (name, after) =
                named.past("the").split_first().filter(|(name, _)| is_word(name))?;
            things::one(Verb::Run, named)
                .filter(|(aims, _)| matches!(aims[0].target, Target::Command(_)))
                .or(Some((
                    vec![Aim::loose(Target::Tool(name.text.to_owned()))],
                    after.past("tool"),
                )))
        };
        let Some((mut chosen, after)) = known.or_else(unknown) else { return false };
        let is_restated = after.starts(AGAIN)
            || rest.starts("switch, go back, were, we switched|moved")
            || self.tokens.has("actually, change of plan|plans, scratch that, from now on");
        let Some(ending) =
            super::ending::read(&mut chosen, after.past(AGAIN), false).or_else(|| {
                let contrast = after
                    .clause()
                    .iter()
                    .position(|word| word.is("instead, rather"))
                    .filter(|&at| at == 0)?;
                Some(super::ending::Ending { left: after.len() - contrast, ..Default::default() })
            })
        else {
            return false;
        };
        let after = if after.starts("instead of") {
            after
        } else {
            &self.tokens[self.tokens.len() - ending.left..]
        };
        let contrast = after_mark(after, ",-(;")
            .unwrap_or(after)
            .after(lex::CONTRASTS)
            .filter(|_| !after.starts("over") || is_known);
        let rejected = contrast.and_then(|words| {
            let words = words.past("with, via, through, using, running");
            let is_ambiguous = words.first().is_some_and(|first| {
                Token::new(Kind::Word, first.text.split(' ').next().unwrap_or_default())
                    .is(lex::AMBIGUOUS_PROGRAMS)
            });
            let has_rival_tool = is_known && (is_ambiguous || verb == Verb::Run);
            reader
                .objects(Verb::Use, words)
                .or_else(|| has_rival_tool.then(|| reader.command(words))?)
                .or_else(|| reader.finish(super::command_names::sibling(&chosen[0], words)?))
        });
        let is_habit = rest.before(object).has("always, only, we, were, uses, stick");
        // "always run pytest through uv" forbids running it bare.
        let bare = means
            .filter(|_| is_habit && is_known)
            .and_then(|at| reader.objects(Verb::Use, &object[..at]));
        let is_for_turn =
            ending.is_for_turn || (verb == Verb::Run && !is_habit && rejected.is_none());
        let is_exclusive = verb == Verb::Use
            && !is_for_turn
            && is_known
            && (rejected.is_none()
                || after.has("only")
                || rest.before(after).has("only, exclusively"));
        if !is_known && rejected.is_none() {
            return false;
        }
        let is_lasting =
            !is_for_turn && (is_restated || is_habit || is_exclusive || rejected.is_some());
        self.choices.push((chosen[0].clone(), is_exclusive && self.is_unconditional()));
        let permitted = Topic { aims: chosen, ending };
        if is_known {
            self.add(
                Stance::Permit,
                permitted,
                if is_lasting { Span::Lasting } else { Span::Turn },
            );
        }
        match (rejected, bare) {
            (Some(topic), _) => self.add(
                Stance::Deny,
                topic,
                if ending.is_for_turn { Span::Turn } else { Span::Lasting },
            ),
            (None, Some(topic)) => self.add(Stance::Deny, Topic { ending, ..topic }, Span::Lasting),
            (None, None) => true,
        }
    }

    /// "run `npm ci`", "now commit it", "fix the typo in a.ts": a request permits what it names.
    pub(super) fn request(&mut self) -> bool {
        let rest = self.rest();
        let reader = Reader { is_lenient: true, ..self.reader() };
        // `/commit-push-pr`
        if let Some(name) =
            rest[0].text.strip_prefix('/').filter(|name| self.at == 0 && !name.contains(['/', '.']))
        {
            let words = name.split(['-', ':']).filter_map(|word| {
                Reader { earlier: &[], is_lenient: false }.verbs(&[Token::new(Kind::Word, word)])
            });
            let aims: Vec<Aim> = words.flat_map(|topic| topic.aims).collect();
            self.permit_for_turn(aims);
            return false;
        }
        if rest[0].is_inflected() && !rest[0].is(lex::PROGRAMS) || rest[0].is_gerund() {
            return false;
        }
        let clause = rest.clause();
        let mut aims = reader
            .verbs(clause)
            .or_else(|| reader.verbs(rest))
            .map(|topic| topic.aims)
            .unwrap_or_default();
        let is_edit = clause.starts(lex::EDITING_TASKS)
            && clause.len() > 1
            && !clause.starts("make sure, write|make|create a|up|me|the plan|summary|list|report");
        self.reading.asks_for_edits |= is_edit;
        if rest.starts("ship it|this") {
            aims.push(Aim::loose(Target::Action("opening a pull request".into())));
        }
        if let Some(names) =
            rest.after("add, install, use, pull in, bring in").map(|names| names.past("the, a"))
        {
            let list = names
                .split(|word| {
                    word.kind == Kind::Stop
                        || word.is(lex::FUNCTION_WORDS)
                        || word.is(lex::NEW_CLAUSES)
                        || word.is("but, then")
                })
                .next()
                .unwrap_or_default();
            let names = list.iter().filter(|name| !name.is_break() && !name.is("and, new")).take(6);
            let naming: Vec<String> = names.map(|name| name.text.to_lowercase()).collect();
            aims.extend((!naming.is_empty()).then(|| Aim {
                naming,
                ..Aim::loose(Target::Action("adding a dependency".into()))
            }));
        }
        for (at, _) in clause
            .iter()
            .enumerate()
            .skip(1)
            .filter(|(_, word)| super::file_names::path_in(word).is_some())
        {
            let link = clause[..at].iter().rfind(|word| !word.is("the, file, folder"));
            let is_model = link.is_some_and(|link| {
                link.is("like, using, on, for, with, match, as, per, see, about, than")
                    || (link.is("from") && !clause.starts("remove, delete, drop, move"))
            });
            let verb = if is_edit && !is_model {
                Verb::Touch
            } else if is_edit
                || clause.starts("check, see, look, review, compare, show, tell, read, use")
            {
                Verb::Files(crate::guard::check::Access::Read)
            } else {
                continue;
            };
            aims.extend(things::one(verb, &clause[at..]).into_iter().flat_map(|(aims, _)| aims));
        }
        self.permit_for_turn(aims);
        false
    }

    /// "what's in .env?"
    pub(super) fn request_to_read(&mut self) {
        let place = self
            .rest()
            .iter()
            .position(|word| word.is("in, inside"))
            .map(|at| &self.rest()[at + 1..]);
        let found = place
            .and_then(|place| things::one(Verb::Files(crate::guard::check::Access::Read), place));
        self.permit_for_turn(found.map(|(aims, _)| aims).unwrap_or_default());
    }

    fn permit_for_turn(&mut self, aims: Vec<Aim>) {
        let orders = aims
            .into_iter()
            .filter(|aim| !matches!(aim.target, Target::Files(_, crate::guard::check::Paths::All)))
            .map(|Aim { target, naming, is_exact, .. }| Order {
                check: Check { naming, ..Check::new(Stance::Permit, target) },
                span: Span::Turn,
                is_exact,
            });
        self.reading.orders.extend(orders);
    }

    /// "you can edit infra/ now", "no need to ask before committing", "forget the npm rule"
    pub(super) fn permission(&mut self) -> bool {
        let rest = self.rest();
        let reader = self.reader();
        let lenient = Reader { is_lenient: true, ..reader };
        let about = |words: &[Token<'a>]| {
            reader
                .verbs(words)
                .or_else(|| reader.noun(words))
                .or_else(|| reader.objects(Verb::Approach, words))
        };
        if let Some(words) = rest.after(lex::WAIVERS) {
            return about(words.past("you"))
                .is_some_and(|topic| self.add(Stance::Trust, topic, Span::Lasting));
        }
        if let Some(words) = super::retracted_topic(rest) {
            let topic =
                about(words.past("not, no, never, dont")).filter(|topic| topic.ending.left == 0);
            return topic.is_some_and(|mut topic| {
                topic.ending.left = rest.len() - rest.clause().len();
                self.add(Stance::Trust, topic, Span::Lasting)
            });
        }
        let Some(verb) =
            rest.after(lex::PERMISSIONS).filter(|verb| !verb.starts("not, only, never"))
        else {
            return false;
        };
        let length = verb
            .iter()
            .position(|word| word.is("freely, whenever, anytime"))
            .filter(|&at| at <= verb.clause().len());
        if let Some(topic) = length.and_then(|length| reader.verbs(&verb[..length])) {
            let ending =
                super::ending::Ending { left: verb.len() - verb.clause().len(), ..topic.ending };
            return self.add(Stance::Trust, Topic { ending, ..topic }, Span::Lasting);
        }
        let anywhere = verb.after("edit|change|touch|modify|work|write any|other? anywhere|whatever|files|anything|outside").filter(|after| !after.starts(lex::WITHIN) || verb.clause().has("outside"));
        let anywhere = anywhere.map(|_| {
            (
                vec![Aim::loose(Target::Files(
                    crate::guard::check::Access::Write,
                    crate::guard::check::Paths::All,
                ))],
                &verb[verb.clause().len()..],
            )
        });
        if let Some(topic) =
            anywhere.and_then(|found| reader.finish(found)).or_else(|| reader.verbs(verb))
        {
            let is_for_good = self.tokens.has("from now on, going forward");
            let is_once = rest.before(verb).has("ahead, we");
            return self.add(
                if is_for_good { Stance::Trust } else { Stance::Permit },
                topic,
                if is_once && !self.tokens.has("now, again") { Span::Turn } else { Span::Lasting },
            );
        }
        // With a condition, it is only known to hold now.
        lenient.verbs(verb).is_some_and(|topic| self.add(Stance::Permit, topic, Span::Turn)) || {
            self.skip_to(verb);
            self.request();
            self.skip_to(rest);
            false
        }
    }

    /// After the verb of "npm is fine now".
    pub(super) fn permitted_subject(&mut self, state: &'t [Token<'a>]) -> bool {
        let Some(after) = state.after(lex::ALLOWED) else { return false };
        let reader = self.reader();
        let verb = after.after("to").and_then(|verb| Verb::at(verb).next());
        let has_changed = self.rest().clause().has("now, again, anymore, no longer, after all, from now, unfrozen, unlocked, fair game, allowed, back") || self.tokens.has("actually, never mind, scratch that, changed my mind");
        let is_exception = self.reading.orders.iter().any(|order| order.check.stops());
        let aims = self.subject(|words| match verb {
            Some((verb, _)) => reader.objects(verb, words),
            None => reader
                .noun(words)
                .or_else(|| reader.objects(Verb::Approach, words))
                .or_else(|| reader.objects(Verb::Run, words)),
        });
        let Some(aims) = aims.filter(|aims| things::is_definite(aims)) else {
            let subject =
                &self.tokens[self.sentence.starts.last().copied().unwrap_or(self.at)..self.at];
            // "no new dependencies, dev dependencies are fine": an exception that no check can express.
            let repeats = |word: &Token<'_>| {
                word.word.len() > 3
                    && self.tokens[..self.at - subject.len()].iter().any(|earlier| {
                        super::tokens::stem(&earlier.word) == super::tokens::stem(&word.word)
                    })
            };
            if subject.has("branch, branches, deps") || subject.iter().any(repeats) {
                self.reading.orders.retain(|order| {
                    !matches!(order.check.target, Target::Action(_))
                        || !order.check.naming.is_empty()
                });
                self.reading.has_other_rules = true;
            }
            return false;
        };
        let after = verb.map_or(after, |(_, after)| after).past("after all");
        (has_changed || is_exception || verb.is_some())
            && reader
                .finish((aims, after))
                .is_some_and(|topic| self.add(Stance::Permit, topic, Span::Lasting))
    }

    /// Applies what the statement chooses and permits to what it forbids.
    pub(super) fn reconcile(&mut self) {
        let is_command = |aim: &Aim| {
            matches!(aim.target, Target::Command(_) | Target::Argument(_) | Target::Tool(_))
        };
        for (chosen, _) in self.choices.iter().filter(|(_, is_exclusive)| *is_exclusive) {
            let Target::Command(words) = &chosen.target else { continue };
            let family = lex::RIVALS[..2]
                .iter()
                .find(|family| words.len() == 1 && family.split(", ").any(|name| name == words[0]));
            for rival in family.iter().flat_map(|family| family.split(", ")) {
                let is_mentioned = self.tokens.iter().any(|token| {
                    token
                        .text
                        .split(' ')
                        .next()
                        .is_some_and(|name| name.eq_ignore_ascii_case(rival))
                });
                // These have other uses than managing packages.
                let words = if ["pip", "conda", "bun", "uv"].contains(&rival) {
                    vec![rival.into(), if rival == "uv" { "add" } else { "install" }.into()]
                } else {
                    vec![rival.into()]
                };
                if !is_mentioned {
                    self.reading.orders.push(Order {
                        check: Check::new(Stance::Deny, Target::Command(words)),
                        span: Span::Lasting,
                        is_exact: false,
                    });
                }
            }
        }
        let permits: Vec<Check> = self
            .reading
            .orders
            .iter()
            .filter(|order| !order.check.stops() && order.span == Span::Lasting)
            .map(|order| order.check.clone())
            .collect();
        let mentions_new =
            self.tokens.has("new one|ones|migration|migrations|file|files|test|tests, append-only");
        for Order { check, .. } in
            self.reading.orders.iter_mut().filter(|order| order.check.stops())
        {
            let narrower: Vec<Target> = permits
                .iter()
                .filter(|permit| {
                    judge::speaks_of(permit, check)
                        && !judge::covers(permit, check)
                        && permit.naming.is_empty()
                })
                .map(|permit| permit.target.clone())
                .collect();
            check.except.extend(narrower);
            match &mut check.target {
                Target::Files(access @ crate::guard::check::Access::Write, _)
                    if mentions_new
                        && !self.tokens.has("or add|create")
                        && check.except.is_empty() =>
                {
                    *access = crate::guard::check::Access::Alter
                }
                Target::Files(..) => {}
                _ => {
                    let Some((chosen, _)) = self
                        .choices
                        .iter()
                        .find(|(chosen, _)| is_command(chosen) && chosen.target != check.target)
                    else {
                        continue;
                    };
                    if let Target::Command(words) = &chosen.target {
                        check.instead = Some(words.join(" "));
                    }
                    let alternative = Check::new(Stance::Permit, chosen.target.clone());
                    if !judge::speaks_of(
                        &Check::new(Stance::Permit, check.target.clone()),
                        &alternative,
                    ) && !check.except.contains(&chosen.target)
                        && chosen.is_exact
                    {
                        check.except.push(chosen.target.clone());
                    }
                }
            }
        }
        self.reading.chosen = self.choices.iter().find_map(|(chosen, _)| match &chosen.target {
            Target::Command(words)
                if permits.iter().any(|permit| permit.target == chosen.target) =>
            {
                words.first().cloned()
            }
            _ => None,
        });
    }
}
