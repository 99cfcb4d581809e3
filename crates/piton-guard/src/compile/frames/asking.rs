//! "Ask me before …", "if you need to …, check first" and "only … when I say so".

use super::Scanner;
use crate::check::Policy;
use crate::compile::Span;
use crate::compile::lexicon as lex;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::Token;
use crate::compile::topic::Topic;

const OCCASIONS: &str = "
    before you|to?, prior to, if|when|whenever you need|want|have|plan|intend to?,
    if|when|whenever youre about|going to, every|each|any time before you?,
    if you think you need to?, every|each|any time you need|want? to?, when it comes to, as for,
    if you, for, about, to, should you need|want|have|wish to?";
const WHEN_TOLD: &str = "
    when|if|after|once i|ive|asked|told|explicitly|instructed|requested, when|if|after the? user,
    with my, on my, on request";
const CONSENT: &str = "
    ask, asked, check, confirm, confirmation, approval, approve, permission, sign-off, signoff,
    ok, okay, go-ahead, consent, blessing, green light, yes, say-so, thumbs up";
const LONGEST_OCCASION: usize = 24;

impl<'t, 'a> Scanner<'t, 'a> {
    pub(super) fn ask_first(&mut self) -> bool {
        let topic = self
            .ask_before()
            .or_else(|| self.before_ask())
            .or_else(|| self.run_past_me())
            .or_else(|| self.only_when_told());
        topic.is_some_and(|topic| self.add(Policy::Ask, topic, Span::Lasting))
    }

    /// "new deps? ask first", "npm? never"
    pub(super) fn answered_topic(&mut self, topic: &[Token<'a>], answer: &'t [Token<'a>]) -> bool {
        let refused =
            answer.after("never, absolutely not, no way").map(|after| (Policy::Deny, after));
        let Some((policy, after)) =
            after_asking(answer).map(|after| (Policy::Ask, after)).or(refused)
        else {
            return false;
        };
        let aims = self
            .occasion(topic.past("need|want to?"))
            .and_then(Topic::whole)
            .filter(|_| after.clause().is_empty());
        aims.and_then(|aims| self.reader().finish((aims, after)))
            .is_some_and(|topic| self.add(policy, topic, Span::Lasting))
    }

    fn occasion(&self, words: &[Token<'a>]) -> Option<Topic> {
        let reader = self.reader();
        // "before fly deploy is run"
        let passive = || {
            let at = words.clause().iter().position(|word| word.is("is, are, gets, get"))?;
            reader.verbs(
                &[&words[at + 1..words.clause().len()], &words[..at], words.past_clause()].concat(),
            )
        };
        reader.verbs(words).or_else(|| reader.noun(words)).or_else(passive)
    }

    /// "ask me before you push"
    fn ask_before(&mut self) -> Option<Topic> {
        let rest = self.rest();
        let when = after_asking(rest)?;
        self.reading.lacks_subject |= when.clause().is_empty();
        // "tell me if you add one" and "ask about npm" want no permission.
        let only_informs = rest.has("tell|notify|ping me, let me know")
            || rest.starts("confirm")
            || when.starts("about, for, to");
        let wants_permission = when.starts("before, prior")
            || rest.before(when).has("first, permission, approval, need my")
            || !only_informs;
        let occasion = when.after(OCCASIONS).filter(|_| wants_permission)?;
        let topic = self.occasion(occasion);
        if topic.is_none() {
            self.note_uncompiled(occasion.get(1..));
        }
        topic
    }

    /// "before you push, ask me"
    fn before_ask(&self) -> Option<Topic> {
        let rest = self.rest();
        let words = rest.after(OCCASIONS)?;
        let asking = |at: usize| Some((at, after_asking(words[at..].past_mark(",-:"))?));
        let (length, after) = (1..words.len().min(LONGEST_OCCASION)).find_map(asking)?;
        let wants_permission = rest.starts("before, prior")
            || words[length..].before(after).has("first, ask, check, clear, beforehand");
        let aims = self
            .occasion(&words[..length])
            .filter(|_| wants_permission && after.clause().is_empty())?
            .whole()?;
        self.reader().finish((aims, after))
    }

    /// "run any change to billing/ past me"
    fn run_past_me(&self) -> Option<Topic> {
        let words = self.rest().after("run, clear, check, confirm")?;
        let (length, after) = (1..words.clause().len())
            .find_map(|at| Some((at, words[at..].after("by|past|with me first|beforehand?")?)))?;
        self.reader().finish((self.occasion(&words[..length])?.whole()?, after))
    }

    /// "only commit when I say so", "push only if asked"
    fn only_when_told(&self) -> Option<Topic> {
        let rest = self.rest();
        let words = rest.after(lex::ONLY).unwrap_or(rest);
        let clause = words.split(Token::is_break).next()?;
        let at = (1..clause.len()).find(|&at| clause[at..].starts(WHEN_TOLD))?;
        let length = at - usize::from(clause[at - 1].is("only"));
        let has_only = length < at || words.len() < rest.len();
        let aims = self.occasion(&clause[..length]).filter(|_| has_only)?.whole()?;
        self.reader().finish((aims, &words[clause.len()..]))
    }
}

/// What follows "ask me first", or "give me a shout and wait for a yes".
fn after_asking<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let start = tokens.past("always, please, just, first, then, you must|should, you need|have to");
    let after = after_wish_to_be_asked(start)
        .or(start.after(lex::ASKING))?
        .past("first, beforehand, please, explicitly");
    Some(after.after("and").and_then(after_asking).unwrap_or(after))
}

/// The same in words that no list has: "ping me for approval before …", "you'll need my sign-off to
/// …".
fn after_wish_to_be_asked<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    const LONGEST: usize = 9;
    let clause = tokens.clause();
    let starts_occasion = |at: &usize| {
        clause[*at].is("before, prior")
            || (clause[*at].is("to, for") && clause[..*at].has("need my|permission|approval"))
    };
    let wish = &clause[..(2..clause.len().min(LONGEST)).find(starts_occasion)?];
    let is_wish = wish.has(CONSENT)
        && wish.has("me, my, i")
        && !wish.has("not, no, dont, never, didnt, stop, wont, it, app, users, should, asks, ill");
    is_wish.then(|| &tokens[wish.len()..])
}
