//! "Now commit it", "fix the typo in a.ts": a request permits what it names, for its turn.

use super::Scanner;
use crate::guard::check::{Access, Stance};
use crate::guard::compile::Span;
use crate::guard::compile::lexicon as lex;
use crate::guard::compile::nouns::{self, Aim, Verb, files};
use crate::guard::compile::phrases::Phrases;
use crate::guard::compile::tokens::{Kind, Token};

const MOST_PACKAGES: usize = 6;

impl<'a> Scanner<'_, 'a> {
    /// At the start of a clause that holds no order.
    pub(super) fn request(&mut self) {
        let rest = self.rest();
        // `/commit-push-pr`
        let slash_command = rest[0]
            .text
            .strip_prefix('/')
            .filter(|name| self.at == 0 && !name.contains(['/', '.']));
        match slash_command {
            Some(name) => name
                .split(['-', ':'])
                .for_each(|word| self.permit_what_is_asked(&[Token::word(word)])),
            None if rest[0].is_inflected() || rest[0].is_gerund() => {}
            None => self.permit_what_is_asked(rest),
        }
    }

    pub(super) fn permit_what_is_asked(&mut self, tokens: &[Token<'a>]) {
        let (clause, reader) = (tokens.clause(), self.reader().lenient());
        let is_edit = clause.len() > 1
            && clause.starts(lex::EDITING_TASKS)
            && !clause.starts("make sure, write|make|create a|up|me|the plan|summary|list|report");
        self.reading.asks_for_edits |= is_edit;
        let mut aims = reader
            .verbs(tokens)
            .or_else(|| reader.verbs(clause))
            .map(|topic| topic.aims)
            .unwrap_or_default();
        aims.extend(tokens.starts("ship it|this").then(|| Aim::action("opening a pull request")));
        aims.extend(packages(tokens));
        aims.extend(paths(clause, is_edit));
        self.permit(aims);
    }

    /// "what's in .env?"
    pub(super) fn request_to_read(&mut self, sentence: &[Token<'_>]) {
        let found = sentence
            .after("whats|what is? in|inside")
            .and_then(|place| nouns::one(Verb::Files(Access::Read), place));
        self.permit(found.map(|(aims, _)| aims).unwrap_or_default());
    }

    fn permit(&mut self, aims: Vec<Aim>) {
        for aim in aims.into_iter().filter(|aim| !aim.is_whole_project()) {
            self.record(Stance::Permit, aim, Span::Turn);
        }
    }
}

/// "add zod and dayjs" permits those two, if that is what they turn out to be.
fn packages(tokens: &[Token<'_>]) -> Option<Aim> {
    let words = tokens.after("add, install, use, pull in, bring in")?.past("the, a");
    let ends = |word: &Token<'_>| {
        word.kind == Kind::Stop
            || word.is(lex::FUNCTION_WORDS)
            || word.is(lex::NEW_CLAUSES)
            || word.is("but, then")
    };
    let names =
        words.split(ends).next()?.iter().filter(|name| !name.ends_clause() && !name.is("new"));
    let naming: Vec<String> =
        names.take(MOST_PACKAGES).map(|name| name.text.to_lowercase()).collect();
    (!naming.is_empty()).then(|| Aim { naming, ..Aim::action("adding a dependency") })
}

/// The paths that a task is to change, and those that it only has to read.
fn paths(clause: &[Token<'_>], is_edit: bool) -> Vec<Aim> {
    let is_reading = clause.starts("check, see, look, review, compare, show, tell, read, use");
    let aims_at = |at: usize| {
        files::path_in(&clause[at]).filter(|_| is_edit || is_reading)?;
        let link = clause[..at].iter().rfind(|word| !word.is("the, file, folder"))?;
        let is_model = link.is("like, using, on, for, with, match, as, per, see, about, than")
            || (link.is("from") && !clause.starts("remove, delete, drop, move"));
        let verb = if is_edit && !is_model { Verb::Touch } else { Verb::Files(Access::Read) };
        nouns::one(verb, &clause[at..]).map(|(aims, _)| aims)
    };
    (1..clause.len()).filter_map(aims_at).flatten().collect()
}
