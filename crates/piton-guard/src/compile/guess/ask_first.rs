//! The shapes of an ask-first rule. Each starts at a clause and may take the rest of its sentence.

use super::held_work;
use super::holds::Hold;
use crate::check::{Policy, Target};
use crate::compile::Lifespan;
use crate::compile::lexicon as lex;
use crate::compile::nouns::Aim;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::Token;

/// The parts of a rule are no more words apart than this.
const MAX_WORDS: usize = 24;

/// The rule that starts at the token `start` of a sentence.
pub(super) fn at(sentence: &[Token<'_>], start: usize) -> Option<Hold> {
    let words = sentence[start..].split(|token| token.text == ";").next()?;
    let words = &words[..words.len().min(2 * MAX_WORDS)];
    let shapes = [not_without, consent_before, before_consent, only_when, needs_consent, own_job];
    let found = shapes.iter().filter_map(|shape| shape(words)).find(|hold| !hold.aims.is_empty());
    found.or_else(|| plan_and_wait(&sentence[..start], words))
}

fn ask(work: &[Token<'_>], span: Lifespan) -> Hold {
    Hold { aims: held_work::listed(work), policy: Policy::Ask, span }
}

/// Splits the words where `test` first holds for the rest of them.
fn split_where<'t, 'a>(
    words: &'t [Token<'a>],
    test: impl Fn(&[Token<'a>]) -> bool,
) -> Option<(&'t [Token<'a>], &'t [Token<'a>])> {
    (0..words.len().min(MAX_WORDS)).find(|&at| test(&words[at..])).map(|at| words.split_at(at))
}

/// True if the first few words name the user's consent.
fn names_consent(words: &[Token<'_>]) -> bool {
    let clause = words.clause();
    (0..clause.len().min(6)).any(|at| clause[at..].starts(lex::CONSENT_CUES))
}

/// "run no commands unless I have confirmed them", "no code yet", "hold off on the commit"
fn not_without(words: &[Token<'_>]) -> Option<Hold> {
    let holding_off = words.after(lex::HOLDING_OFF);
    let work = match words {
        [verb, no, object @ ..] if verb.is(lex::VERBS_BEFORE_NO) && no.is(lex::NONE) => {
            let any = Token::word(if no.is("nothing") { "anything" } else { "any" });
            [&[verb.clone(), any], object].concat()
        }
        _ if words.starts("hands off") => [&[Token::word("touch")], &words[2..]].concat(),
        _ => {
            let noun = words.after(lex::BANS).filter(|noun| !noun.starts("to"));
            holding_off.or(words.after(lex::PROHIBITIONS)).or(noun)?.to_vec()
        }
    };
    let until = |rest: &[Token<'_>]| rest.starts(lex::UNTIL_APPROVED) && !rest.has("otherwise");
    let unless = |rest: &[Token<'_>]| rest.after(lex::CONSENT_LINKS).is_some_and(names_consent);
    if let Some((work, _)) = split_where(&work, until) {
        return Some(ask(work, Lifespan::UntilReleased));
    }
    if let Some((work, _)) = split_where(&work, unless) {
        return Some(ask(work, Lifespan::Lasting));
    }
    let work = match split_where(&work, |rest| rest.starts(lex::YET)) {
        Some((work, _)) => work,
        None => holding_off?.past("the"),
    };
    Some(Hold { policy: Policy::Deny, ..ask(work, Lifespan::UntilReleased) })
}

/// How long a wish to be asked holds, if the words start with one. A wish to review is about the
/// work at hand.
fn wish_to_be_asked(words: &[Token<'_>]) -> Option<Lifespan> {
    // "confirm every fix" may ask for a test.
    let asks = |rest: &[Token<'_>]| {
        !rest.starts(lex::ASKING_FOR_FACTS) && (!words.starts("confirm") || words.has("with"))
    };
    if words.starts(lex::REVIEWING_FIRST) {
        Some(Lifespan::UntilReleased)
    } else if words.starts(lex::WAITING_FOR_CONSENT) || words.after(lex::ASKING).is_some_and(asks) {
        Some(Lifespan::Lasting)
    } else {
        None
    }
}

/// "let me review it before you implement anything", "ask first: new dependencies"
fn consent_before(words: &[Token<'_>]) -> Option<Hold> {
    let span = wish_to_be_asked(words)?;
    if let Some(list) = words.after(lex::ASKING).and_then(|it| it.past("first").after_mark(":")) {
        return Some(ask(list, span));
    }
    let (wish, occasion) = split_where(words, |rest| rest.starts(lex::BEFORE))?;
    if wish.has(lex::IF_OR_WHEN) { None } else { Some(ask(&occasion[1..], span)) }
}

/// "before any commit, show me the diff"
fn before_consent(words: &[Token<'_>]) -> Option<Hold> {
    let words = words.after(lex::BEFORE)?;
    let wish = |rest: &[Token<'_>]| wish_to_be_asked(rest.past(lex::AGENT_MUST));
    let (work, rest) = split_where(words, |rest| wish(rest).is_some())?;
    if work.len() > MAX_WORDS / 2 { None } else { Some(ask(work, wish(rest)?)) }
}

/// "draft a plan and wait for my approval"
fn plan_and_wait(earlier: &[Token<'_>], words: &[Token<'_>]) -> Option<Hold> {
    let waits = words.starts(lex::WAITING_FOR_CONSENT) && !words.has(lex::BEFORE);
    let hold =
        Hold { aims: vec![Aim::everything()], policy: Policy::Ask, span: Lifespan::UntilReleased };
    if waits && earlier.has(lex::PLAN_NOUNS) { Some(hold) } else { None }
}

/// "only open a pull request once I have asked for one"
fn only_when(words: &[Token<'_>]) -> Option<Hold> {
    let is_condition =
        |rest: &[Token<'_>]| rest.past("only").after(lex::ONLY_WHEN).is_some_and(names_consent);
    let (work, condition) = split_where(words, is_condition)?;
    let work = if condition.starts("only") { work } else { work.after("only")? };
    Some(ask(work, Lifespan::Lasting))
}

/// "all commits require explicit approval"
fn needs_consent(words: &[Token<'_>]) -> Option<Hold> {
    let requires = |rest: &[Token<'_>]| rest.after(lex::REQUIRING).is_some_and(names_consent);
    let (work, _) = split_where(words, requires)?;
    let work = work.past(lex::DETERMINERS);
    let is_subject =
        !work.has(lex::FINITE_VERBS) && !work.has(lex::IF_OR_WHEN) && !work.starts(lex::DESCRIBING);
    if is_subject { Some(ask(work, Lifespan::Lasting)) } else { None }
}

/// "I handle git myself", "leave the pushing to me", "commits are my job"
fn own_job(words: &[Token<'_>]) -> Option<Hold> {
    let job = match words.after(lex::KEEPING_A_JOB) {
        Some(job) if words.clause().has(lex::SIGNS_OF_OWN_JOB) => {
            // "I pushed it myself" reports.
            let is_report = job.first()?.word.ends_with("ed");
            job.split(|word| word.is(lex::AFTER_OWN_JOB)).next().filter(|_| !is_report)?
        }
        Some(_) => return None,
        None => {
            let job = words.past("leave");
            let (job, rest) = split_where(job, |rest| rest.starts(lex::LEFT_TO_THE_USER))?;
            if rest.starts("to") != words.starts("leave") {
                return None;
            }
            job
        }
    };
    let is_habit = words.has(lex::HANDLING_FOR_GOOD) || job.iter().any(Token::is_inflected);
    let span = if is_habit || !words.starts(lex::I_WILL) {
        Lifespan::Lasting
    } else if words.starts("let") {
        Lifespan::UntilReleased
    } else {
        Lifespan::Turn
    };
    let mut hold = ask(job.past(lex::DETERMINERS), span);
    // "let me run the tests" and "I'll edit it" keep nothing from the agent.
    hold.aims.retain(|aim| matches!(aim.target, Target::Action(action) if action.is_outward()));
    Some(hold)
}
