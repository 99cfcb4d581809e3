//! "Only change X": a ban on everything else.

use super::Scanner;
use crate::check::{Access, Paths, Policy, Suite, Target};
use crate::compile::Lifespan;
use crate::compile::lexicon as lex;
use crate::compile::nouns::{Aim, Verb, pronouns};
use crate::compile::phrases::Phrases;
use crate::compile::tokens::Token;
use crate::compile::topic::OrderTopic;
use crate::tables::FileKind;

/// Kinds of files whose patterns are sure enough to shut out all others.
const WORKPLACES: [FileKind; 5] = [
    FileKind::Tests,
    FileKind::Documentation,
    FileKind::Stylesheets,
    FileKind::Markdown,
    FileKind::Readme,
];

impl<'t, 'a> Scanner<'t, 'a> {
    /// "only change src/api", "stay in web/"
    pub(super) fn fence(&mut self) -> bool {
        let (rest, reader) = (self.rest(), self.reader());
        let place = (rest.after(lex::CONFINEMENTS))
            .or_else(|| object_of_change(rest.after(lex::ONLY)?))
            .or_else(|| object_of_change(rest.past("you"))?.after(lex::NOTHING_BUT));
        // "touch a.ts and nothing else"
        let and_nothing_else = || {
            let place = object_of_change(rest.past(lex::YOU_MAY)).or(rest.after(lex::CHANGES_IN))?;
            let topic = reader.objects(Verb::Touch, place)?;
            let after = rest[rest.len() - topic.ending.left..]
                .past_mark(",")
                .after(lex::AND_NOTHING_ELSE)?;
            reader.finish((topic.aims, after))
        };
        match place.and_then(|place| reader.objects(Verb::Touch, place)).or_else(and_nothing_else) {
            Some(topic) => self.fence_in(topic),
            None => {
                self.compiled.lacks_subject |=
                    place.is_some_and(|place| pronouns::at(place).is_some());
                false
            }
        }
    }

    /// Forbids writing anywhere but in the topic's paths.
    pub(super) fn fence_in(&mut self, topic: OrderTopic) -> bool {
        let is_place = |aim: &Aim| match &aim.target {
            Target::Files(_, Paths::Kind(kind)) => WORKPLACES.contains(kind),
            Target::Files(_, Paths::Pattern(_)) => aim.is_definite(),
            Target::Files(_, Paths::All)
            | Target::Command(_)
            | Target::Argument(_)
            | Target::Action(_)
            | Target::Task(_)
            | Target::Tests(_)
            | Target::Tool(_)
            | Target::Files(_, Paths::Globs(_))
            | Target::Mention(_)
            | Target::Finish => false,
        };
        if !topic.aims.iter().all(is_place) {
            return false;
        }
        // An earlier fence must not shut the agent out of this one.
        for aim in &topic.aims {
            self.record(Policy::Permit, aim.clone(), Lifespan::Turn);
        }
        let except = topic.aims.into_iter().map(|aim| aim.target).collect();
        self.add(
            Policy::Deny,
            OrderTopic { aims: vec![Aim { except, ..Aim::everything() }], ..topic },
            Lifespan::Lasting,
        )
    }

    /// "only run the unit tests". A call does not show which tests are unit tests, so this stops
    /// only the usual other suites.
    pub(super) fn only_unit_tests(&mut self) -> bool {
        let rest = self.rest();
        let suite = |name: &str| Aim::loose(Target::Tests(Suite::Named(name.into())));
        let topic =
            rest.after(lex::ONLY_RUN).and_then(|tests| self.reader().objects(Verb::Run, tests));
        topic.filter(|topic| topic.aims == [suite("unit")]).is_some_and(|topic| {
            let span = if rest.starts("just") { Lifespan::Turn } else { Lifespan::Lasting };
            self.add(
                Policy::Deny,
                OrderTopic { aims: vec![suite("e2e"), suite("integration")], ..topic },
                span,
            )
        })
    }
}

fn object_of_change<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    if tokens.first()?.is_inflected() {
        return None;
    }
    let mut changes = Verb::at(tokens)
        .filter(|(verb, _)| matches!(verb, Verb::Touch | Verb::Files(Access::Write)));
    changes.next().map(|(_, object)| object)
}
