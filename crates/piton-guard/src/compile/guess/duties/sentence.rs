//! The shapes in which a sentence joins an occasion to its steps.

use super::changes::{self, Change};
use super::lexicon as words;
use super::occasion::{self, Occasion};
use super::steps::{self, Step};
use super::trials;
use crate::check::{Suite, Target};
use crate::compile::lexicon as lex;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Token, tokenize};

/// A longer sentence explains more than it orders.
const MAX_WORDS: usize = 70;
const MAX_LABEL_WORDS: usize = 5;

pub(super) struct Duty {
    pub occasion: Occasion,
    /// All of them are due.
    pub steps: Vec<Step>,
    /// True for "never commit without …".
    pub is_worded_as_ban: bool,
}

impl Duty {
    pub(super) fn names_command(&self) -> bool {
        self.steps.iter().any(Step::is_command)
    }
}

/// `lead` is the occasion of the heading or lead-in above the sentence.
pub(super) fn read(tokens: &[Token<'_>], lead: Option<&Occasion>) -> Option<Duty> {
    // "how many times do I have to say it: …"
    let tokens = if tokens.past(lex::PREFIXES).starts(lex::QUESTION_STARTS) {
        &tokens[tokens.iter().position(|token| token.text == ":")? + 1..]
    } else {
        tokens
    };
    read_order(tokens, lead).or_else(|| {
        // "Others work on this too, so pull before you push"
        let parts = tokens.split(|token| token.is(words::REASON_LINKS));
        let is_told = |part: &&[Token<'_>]| part.len() < tokens.len() && !part.starts("that");
        let is_general = !tokens.past(lex::PREFIXES).starts(lex::CONDITIONS);
        parts
            .filter(|it| is_general && is_told(it))
            .find_map(|part| read_order(part, None).filter(|_| names_occasion(part)))
    })
}

fn read_order(tokens: &[Token<'_>], lead: Option<&Occasion>) -> Option<Duty> {
    if tokens.len() > MAX_WORDS || !steps::may_be_in(tokens) {
        return None;
    }
    let duty = |is_worded_as_ban| {
        move |(occasion, steps): (Occasion, Vec<Step>)| {
            (!steps.is_empty()).then_some(Duty { occasion, steps, is_worded_as_ban })
        }
    };
    let as_ban = not_without(tokens).or_else(|| only_once(tokens)).and_then(duty(true));
    as_ban
        .or_else(|| required_of(tokens).and_then(duty(false)))
        .or_else(|| ordered(tokens, lead).and_then(duty(false)))
        .or_else(|| first_then(tokens).and_then(duty(false)))
        .or_else(|| trials::of_same_command(tokens).and_then(duty(false)))
}

/// The occasion that a heading or a lead-in gives to what stands under it.
pub(super) fn lead_of(tokens: &[Token<'_>], outer: Option<Occasion>) -> Option<Occasion> {
    let label = tokens.past(words::SOME_CASES_ONLY);
    match (changes::read(label), outer) {
        // "For Rust code:"
        (Change::Of(changed), Some(outer)) if label.len() <= MAX_LABEL_WORDS => {
            Some(Occasion { changed, ..outer })
        }
        (_, outer) => {
            let is_for_part = tokens.has(lex::PARTIAL_HEADINGS) && !tokens.has("ci");
            occasion_of(tokens, outer.filter(|_| !is_for_part))
        }
    }
}

/// The occasion that the last sentence names, or else `outer` unless the sentence limits it.
pub(super) fn occasion_of(tokens: &[Token<'_>], outer: Option<Occasion>) -> Option<Occasion> {
    let sentence = super::sentences(tokens).filter(|it| !it.is_empty()).last().unwrap_or_default();
    let length = sentence.iter().rposition(|it| !it.is_break()).map_or(0, |at| at + 1);
    let sentence = &sentence[..length];
    if sentence.len() > MAX_WORDS {
        return None;
    }
    if let Some((occasion, _)) = not_without(sentence).or_else(|| only_once(sentence)) {
        return Some(occasion);
    }
    let (own, body) = split(sentence)?;
    let is_no_order = steps::describes(body.past(words::BEFORE_STEP))
        || (body.has(words::NOT_ALLOWED) && !body.has(words::NO_EXCUSES));
    match own {
        _ if body.has(words::OPTIONAL_STEP) || body.has(words::TROUBLESHOOTING) => None,
        Some(_) if is_no_order && !body.has(words::FAILING) => None,
        Some(own) => Some(own.within(outer.as_ref())),
        None if body.starts(words::SOME_CASES_ONLY) || body.starts(lex::PROHIBITIONS) => None,
        None => outer,
    }
}

/// True unless the sentence only says that something must pass.
pub(super) fn names_occasion(tokens: &[Token<'_>]) -> bool {
    tokens.has(words::NOT_WITHOUT)
        || tokens.has(words::REQUIRING_A_STEP)
        || tokens.has(words::NOT_ALLOWED)
        || split(tokens).is_some_and(|(own, _)| own.is_some())
}

/// "never push without running the tests", "a task is not done until the build passes", "don't
/// commit if the tests fail"
fn not_without(tokens: &[Token<'_>]) -> Option<(Occasion, Vec<Step>)> {
    let is_link = |at: &usize| {
        let rest = &tokens[*at..];
        rest.starts(words::NOT_WITHOUT)
            || rest.starts(words::UNTESTED)
            || (rest.starts(words::NOT_WHILE_FAILING) && rest.clause().has(words::FAILING))
    };
    let negates =
        |at: &usize| tokens[*at].is(words::NOT_ALLOWED) || tokens[*at..].starts(words::COMPLAINING);
    let negation = (0..tokens.len()).find(negates)?;
    let link = (negation + 1..tokens.len()).find(is_link)?;
    let start = tokens[..negation].iter().rposition(Token::ends_clause).map_or(0, |at| at + 1);
    let banned = tokens[start..link].past(lex::PREFIXES);
    let named =
        [lex::PROHIBITIONS, lex::BANS, words::COMPLAINING].iter().find_map(|it| banned.after(it));
    let occasion = match named {
        Some(named) if named.starts("stop") => return None,
        Some(named) => Occasion::before(named)?,
        None => stated_deadline(banned)?,
    };
    if tokens[link..].starts(words::UNTESTED) {
        return Some((occasion, vec![Step::new(Target::Tests(Suite::Any))]));
    }
    let mut due = tokens[link + 1..].to_vec();
    due.retain(|token| !token.is(words::FAILING));
    Some((occasion, steps::read(&due, true)))
}

/// "a task isn't done", "nothing gets merged"
fn stated_deadline(tokens: &[Token<'_>]) -> Option<Occasion> {
    let subject = tokens.past(lex::THE_OR_A).past("your");
    let (last, _) = tokens.split_last()?;
    let is_about_work = subject.starts(words::DECLARING_DONE) || subject.starts("code");
    if !is_about_work {
        None
    } else if last.is(words::DONE_WORDS) {
        Some(Occasion::finishing())
    } else {
        Occasion::before(std::slice::from_ref(last))
    }
}

/// "only commit once the tests pass", "a task is done only when the linter is clean"
fn only_once(tokens: &[Token<'_>]) -> Option<(Occasion, Vec<Step>)> {
    let link = tokens.iter().position(|token| token.is(words::ONLY_ONCE))?;
    let mut allowed = tokens[..link].past(lex::PREFIXES).past(words::BEFORE_STEP).to_vec();
    let is_only = allowed.has("only");
    allowed.retain(|token| !token.is("only"));
    let occasion = match stated_deadline(&allowed) {
        Some(stated) => stated,
        None if is_only => Occasion::before(&allowed)?,
        None => return None,
    };
    Some((occasion, steps::read(&tokens[link + 1..], true)))
}

/// "every commit must pass the linter", "changes to api/ require `make docs`"
fn required_of(tokens: &[Token<'_>]) -> Option<(Occasion, Vec<Step>)> {
    let link = (1..tokens.len()).find(|&at| tokens[at..].starts(words::REQUIRING_A_STEP))?;
    let subject = tokens[..link].past(lex::PREFIXES);
    if subject.iter().any(Token::is_break) || tokens.has(words::DUE_BEFORE) {
        return None;
    }
    let due = tokens[link..].after(words::REQUIRING_A_STEP)?;
    let is_of_all = subject.has(words::ON_EVERY_OCCASION)
        || subject.starts("all")
        || subject.iter().any(|word| word.is_inflected() || word.is_gerund());
    let before = || Occasion::before(subject).filter(|_| due.starts("be preceded"));
    let occasion = Occasion::after(subject, due.starts("be followed")).or_else(before);
    let occasion = occasion.filter(|_| is_of_all)?;
    Some((occasion, steps::read(due, true)))
}

/// "pull first, then push"
fn first_then(tokens: &[Token<'_>]) -> Option<(Occasion, Vec<Step>)> {
    let link = tokens.iter().position(|token| token.is("then"))?;
    let (first, then) = (&tokens[..link], &tokens[link + 1..]);
    let is_action = |it: &Occasion| matches!(it.deadlines[0].target, Target::Action(_));
    let occasion = Occasion::before(then).filter(|it| is_action(it) && first.has("first"))?;
    Some((occasion, steps::read(first, true)))
}

/// "run the tests before you commit", "after changing api/, run `make docs`", "make sure the tests
/// pass", and any order under a lead-in that gives the occasion.
fn ordered(tokens: &[Token<'_>], lead: Option<&Occasion>) -> Option<(Occasion, Vec<Step>)> {
    let (own, body) = split(tokens)?;
    if body.has(words::OPTIONAL_STEP) || (own.is_none() && is_for_some_cases(&body)) {
        return None;
    }
    let is_demand = (body.has(words::ENSURING) || body.has(words::REQUIRING_A_STEP))
        && !body.iter().any(|token| token.is_break() && token.text != ",");
    if own.is_none() && lead.is_none() && !is_demand {
        return None;
    }
    // "Before you commit: tests, lint"
    let is_list =
        own.is_some() && body.past(words::BEFORE_STEP).clause().len() == 1 && body.has("tests");
    let mut steps = steps::read(&body, is_list);
    if steps.is_empty() && own.is_some() {
        steps = steps::by_means(&body);
    }
    let occasion = match (own, lead) {
        (Some(own), _) => own.within(lead),
        (None, Some(lead)) => {
            steps.retain(Step::suits_checklist);
            lead.clone()
        }
        (None, None) => {
            steps.retain(|step| step.must_succeed && step.verifies());
            Occasion::finishing()
        }
    };
    Some((occasion, steps))
}

/// True for "for releases, …", "Items 1-3: …" and "Test failures: …".
fn is_for_some_cases(entry: &[Token<'_>]) -> bool {
    let number = entry.after(words::PLAN_PARTS).and_then(<[_]>::first);
    let label = entry.clause();
    let is_remedy = label.last().is_some_and(|last| last.is(words::TROUBLES))
        && entry.past_clause().after_mark(":-").is_some()
        && !label.starts(lex::NO_OR_CHECK);
    entry.starts(words::SOME_CASES_ONLY)
        || number.is_some_and(|it| it.text.starts_with(|c: char| c.is_ascii_digit()))
        || is_remedy
}

/// The occasion that a sentence names, and its other words. `None` if it has a condition that no
/// call shows.
fn split<'a>(tokens: &[Token<'a>]) -> Option<(Option<Occasion>, Vec<Token<'a>>)> {
    let (mut own, mut body, mut rest) = (None, Vec::new(), tokens.past(lex::HABITUAL));
    while let [first, following @ ..] = rest {
        if let Some((checklist, after)) = Occasion::of_checklist(rest) {
            (own, rest) = (Some(checklist.within(own.as_ref())), after.past_mark(",:-"));
            continue;
        }
        let before = rest.after(words::DUE_BEFORE);
        let is_true = !rest.starts(words::FALSE_CONDITIONS)
            && !body.last().is_some_and(|last: &Token<'_>| last.is("even"));
        let Some(start) = before.or(rest.after(words::DUE_AFTER)).filter(|_| is_true) else {
            body.push(first.clone());
            rest = following;
            continue;
        };
        let (phrase, after) = start.split_at(length_of_occasion(start));
        let named = match before {
            Some(_) => Occasion::before(phrase),
            None if first.is(words::STRICTLY_AFTER) => Occasion::after(phrase, true),
            None => Occasion::after(phrase, false).or_else(|| {
                let is_planned = tokens.has(words::BEFOREHAND) && phrase.starts(lex::YOU_AND_WE);
                if is_planned { Occasion::before(phrase) } else { None }
            }),
        };
        let is_alternative = body.last().is_some_and(|last| last.is(lex::OR_AND));
        match named {
            // "after each change and before you push" is due at the earlier of the two.
            Some(_) if is_alternative && own.is_some() => {}
            Some(named) => own = Some(named.within(own.as_ref())),
            // "run it on every package"
            None if first.is(lex::PLACE_LINKS) || first.is("with") => {}
            None if phrase.is_empty() || (is_alternative && own.is_some()) => {}
            None => return None,
        }
        if !body.is_empty() {
            let mark = after.first().filter(|mark| mark.is_break());
            body.extend(mark.map_or_else(|| tokenize(","), |mark| vec![mark.clone()]));
        }
        rest = after.past_mark(",:-");
    }
    Some((own, body))
}

/// How many words belong to the occasion that `tokens` starts with.
fn length_of_occasion(tokens: &[Token<'_>]) -> usize {
    let is_listed = |next: &[Token<'_>]| {
        let is_item =
            |after: &[Token<'_>]| after.starts(lex::OR_AND) || after.after_mark(",").is_some();
        let is_path = |(first, _): (&Token<'_>, _)| {
            matches!(changes::read(std::slice::from_ref(first)), Change::Of(_))
        };
        next.starts("or")
            || next.after_loosely(words::CHANGE_WORDS).is_some_and(is_item)
            || next.split_first().is_some_and(|it| is_path(it) && is_item(it.1))
            || (next.has("or")
                && occasion::deadline_at(next).is_some_and(|(aims, after)| {
                    matches!(aims[0].target, Target::Action(_)) && after.past_mark(",").starts("or")
                }))
    };
    let ends_at = |at: &usize| {
        let rest = &tokens[*at..];
        if let Some(next) = rest.after_mark(",") {
            return !is_listed(next);
        }
        let is_begun = !tokens[..*at].past(words::BEFORE_DEADLINE).is_empty();
        let next = rest.past(lex::OR_AND);
        rest[0].is_break()
            || next.starts(words::DUE_BEFORE)
            || next.starts(words::ONLY_ONCE)
            || (is_begun && next.starts(words::ENDING_OCCASION))
    };
    (0..tokens.len()).find(ends_at).unwrap_or(tokens.len())
}
