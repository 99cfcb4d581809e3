//! "Ask me before …", "if you need to …, check first" and "only … when I say so".

use super::Scanner;
use crate::check::Policy;
use crate::compile::Lifespan;
use crate::compile::lexicon as lex;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::Token;
use crate::compile::topic::OrderTopic;

const MAX_OCCASION_WORDS: usize = 24;

impl<'t, 'a> Scanner<'t, 'a> {
    /// "new deps? ask first", "npm? never"
    pub(super) fn answered_topic(&mut self) -> bool {
        let topic = self.rest_of_sentence();
        let Some(answer) = self.rest().get(topic.len() + 1..) else { return false };
        let (policy, after) = if let Some(after) = after_asking(answer) {
            (Policy::Ask, after)
        } else if let Some(after) = answer.after(lex::REFUSALS) {
            (Policy::Deny, after)
        } else {
            return false;
        };
        if !after.clause().is_empty() {
            return false;
        }
        let aims = self.occasion(topic.past(lex::NEED_TO)).and_then(OrderTopic::whole);
        aims.and_then(|aims| self.reader().finish((aims, after)))
            .is_some_and(|topic| self.add(policy, topic, Lifespan::Lasting))
    }

    /// Records that the user must be asked before what `occasion` names. `after` ends the order.
    fn ask(&mut self, occasion: &[Token<'a>], after: &[Token<'a>]) -> bool {
        let aims = self.occasion(occasion).and_then(OrderTopic::whole);
        aims.and_then(|aims| self.reader().finish((aims, after)))
            .is_some_and(|topic| self.add(Policy::Ask, topic, Lifespan::Lasting))
    }

    /// Reads what the user wants to be asked about.
    fn occasion(&self, words: &[Token<'a>]) -> Option<OrderTopic> {
        let reader = self.reader();
        // "before fly deploy is run"
        let passive = || {
            let at = words.clause().iter().position(|word| word.is(lex::PASSIVE_AUXILIARIES))?;
            reader.verbs(
                &[&words[at + 1..words.clause().len()], &words[..at], words.past_clause()].concat(),
            )
        };
        reader.verbs(words).or_else(|| reader.noun(words)).or_else(passive)
    }

    /// "ask me before you push"
    pub(super) fn ask_before(&mut self) -> bool {
        let rest = self.rest();
        let Some(when) = after_asking(rest) else { return false };
        self.compiled.lacks_subject |= when.clause().is_empty();
        // "tell me if you add one" and "ask about npm" want no permission.
        let only_informs =
            rest.has(lex::INFORMING) || rest.starts("confirm") || when.starts(lex::ASKING_ABOUT);
        let wants_permission = when.starts(lex::BEFORE)
            || rest.before(when).has(lex::PERMISSION_CUES)
            || !only_informs;
        if !wants_permission {
            return false;
        }
        let Some(occasion) = when.after(lex::OCCASIONS) else { return false };
        let Some(topic) = self.occasion(occasion) else {
            self.note_uncompiled(occasion.get(1..));
            return false;
        };
        self.add(Policy::Ask, topic, Lifespan::Lasting)
    }

    /// "before you push, ask me"
    pub(super) fn before_ask(&mut self) -> bool {
        let rest = self.rest();
        let Some(words) = rest.after(lex::OCCASIONS) else { return false };
        let asking = |at: usize| Some((at, after_asking(words[at..].past_mark(",-:"))?));
        let Some((length, after)) = (1..words.len().min(MAX_OCCASION_WORDS)).find_map(asking)
        else {
            return false;
        };
        let wants_permission =
            rest.starts(lex::BEFORE) || words[length..].before(after).has(lex::ASKING_FIRST_CUES);
        wants_permission && after.clause().is_empty() && self.ask(&words[..length], after)
    }

    /// "run any change to billing/ past me"
    pub(super) fn run_past_me(&mut self) -> bool {
        let Some(words) = self.rest().after(lex::CLEARING_VERBS) else { return false };
        for at in 1..words.clause().len() {
            if let Some(after) = words[at..].after(lex::PAST_ME) {
                return self.ask(&words[..at], after);
            }
        }
        false
    }

    /// "only commit when I say so", "push only if asked"
    pub(super) fn only_when_told(&mut self) -> bool {
        let rest = self.rest();
        let words = rest.after(lex::ONLY).unwrap_or(rest);
        let clause = words.split(Token::is_break).next().unwrap_or_default();
        let Some(at) = (1..clause.len()).find(|&at| clause[at..].starts(lex::WHEN_TOLD)) else {
            return false;
        };
        let length = at - usize::from(clause[at - 1].is("only"));
        let has_only = length < at || words.len() < rest.len();
        has_only && self.ask(&clause[..length], &words[clause.len()..])
    }
}

/// What follows "ask me first", or "give me a shout and wait for a yes".
fn after_asking<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let start = tokens.past(lex::BEFORE_ASKING);
    let after = after_wish_to_be_asked(start).or(start.after(lex::ASKING))?.past(lex::AFTER_ASKING);
    Some(after.after("and").and_then(after_asking).unwrap_or(after))
}

/// The same in words that no list has: "ping me for approval before …", "you'll need my sign-off to
/// …".
fn after_wish_to_be_asked<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    const MAX_WORDS: usize = 9;
    let clause = tokens.clause();
    let starts_occasion = |at: &usize| {
        clause[*at].is(lex::BEFORE)
            || (clause[*at].is(lex::TO_OR_FOR) && clause[..*at].has(lex::NEED_PERMISSION))
    };
    let wish = &clause[..(2..clause.len().min(MAX_WORDS)).find(starts_occasion)?];
    let is_wish = wish.has(lex::CONSENT)
        && wish.has(lex::FIRST_PERSON)
        && !wish.has(lex::NOT_A_WISH_TO_BE_ASKED);
    if is_wish { Some(&tokens[wish.len()..]) } else { None }
}
