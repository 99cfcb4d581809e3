//! Warnings that name something: "careful, staging shares its keys with production".
//!
//! The check is on the warning's subject, here `staging`: that is what looks harmless and is not.

mod lexicon;
mod things;

use piton_text::cues::{Mark, Words};
use piton_text::prose;

use self::lexicon as words;
pub(super) use self::things::uses_of_database;
use super::RuleText;
use crate::check::{Check, Policy};
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Token, TokenKind, tokenize};
use crate::compile::{CompiledStatement, Lifespan, lexicon as lex};

pub(super) const FRAME: &str = "hazard";
/// A warning has one of these.
const CUES: [&str; 38] = [
    "careful", "beware", "warn", "caution", "danger", "watch out", "heads", "aware", "destr", "⚠",
    "wipe", "nuke", "erase", "irrevers", "undo", "only copy", "back", "prod", "staging", "live",
    "real", "customer", "client", "patient", "cred", "keys", "money", "bill", "payment", "pii",
    "quota", "shared", "everyone", "all ", "hazard", "cost", "permanent", "every",
];
/// A longer sentence explains more than it warns.
const MAX_WORDS: usize = 45;
const MAX_NOTE_WORDS: usize = 20;
const MAX_SUBJECT_WORDS: usize = 9;

/// Where a sentence stands. Documents describe much that sounds grave, so there it takes more to
/// make a warning.
#[derive(Clone, Copy)]
enum Place {
    Chat,
    /// In a document, after a word such as "Important", or about a command.
    Note,
    Document,
}

pub(super) fn guess(rule: &RuleText<'_>, compiled: &mut CompiledStatement) {
    let label = rule.context.lines().last().unwrap_or_default();
    let text = rule.text.split("```").next().unwrap_or_default().trim_start_matches(['>', ' ']);
    let lower = format!("{label} {text}").to_lowercase();
    if !prose::contains_any(&lower, &CUES) {
        return;
    }
    let is_marked = tokenize(label).has(words::WEAK_SIGNS) || rule.tokens.starts(words::WEAK_SIGNS);
    let place = match (rule.context.starts_with('#'), is_marked) {
        (false, _) => Place::Chat,
        (true, true) => Place::Note,
        (true, false) => Place::Document,
    };
    let mut has_sign = has_warning_sign(label, &tokenize(label));
    for sentence in prose::sentences(text).into_iter().map(|range| &text[range]) {
        let tokens = tokenize(sentence);
        has_sign |= has_warning_sign(sentence, &tokens);
        let place = match place {
            Place::Document if is_about_command(&tokens) => Place::Note,
            _ => place,
        };
        if !warns(sentence, &tokens, has_sign, place) {
            continue;
        }
        // The warning is the reason for a ban on changing a file, which says what to avoid.
        let subject = subject_of(&tokens);
        let is_in_subject = |name: &str| subject.iter().any(|word| word.text == name);
        let mut bans = compiled.orders.iter().filter(|it| it.check.stops() && it.frame != FRAME);
        if bans.any(|order| order.check.target.pattern().is_some_and(is_in_subject)) {
            continue;
        }
        for aim in things::warned_of(subject, &tokens) {
            let is_banned = compiled.orders.iter().any(|order| {
                order.check.stops()
                    && order.span == Lifespan::Lasting
                    && order.check.target == aim.target
            });
            if !is_banned {
                let check = Check { naming: aim.naming, ..Check::new(Policy::Deny, aim.target) };
                compiled.add_guess(FRAME, check, Lifespan::Lasting);
            }
        }
    }
}

/// True for a short sentence that says what a command or some tests do.
fn is_about_command(tokens: &[Token<'_>]) -> bool {
    let subject = subject_of(tokens);
    let is_command = |it: &Token<'_>| {
        it.kind == TokenKind::Code && (it.text.contains(' ') || it.text.ends_with(".sh"))
    };
    tokens.len() <= MAX_NOTE_WORDS
        && !tokens.has(words::USUAL_PURPOSES)
        && !subject.iter().any(Token::is_break)
        && (subject.first().is_some_and(is_command)
            || subject.last().is_some_and(|it| it.is(words::TASK_NOUNS) || it.is("tests")))
}

fn has_warning_sign(text: &str, tokens: &[Token<'_>]) -> bool {
    let opens = |part: &[Token<'_>]| part.len() <= 4 || part.starts(words::BEFORE_WARNED_THING);
    let mut parts = tokens.split(Token::is_break);
    text.contains('⚠')
        || parts.any(|part| part.has(words::WARNING_SIGNS) && opens(part))
        || tokens.has(words::CALLED_DANGEROUS)
}

fn warns(sentence: &str, tokens: &[Token<'_>], has_sign: bool, place: Place) -> bool {
    if tokens.len() > MAX_WORDS {
        return false;
    }
    let marks = Mark::all_in(sentence, &Words::new(sentence));
    let has = |mark| marks.contains(&mark);
    let is_grave = tokens.has(words::GRAVE_HARM);
    let (has_high_stakes, harms) = (tokens.has(words::HIGH_STAKES), tokens.has(words::LESSER_HARM));
    let has_stakes = has_high_stakes || has(Mark::Stakes);
    if has_sign {
        let is_danger = is_grave || has_stakes || harms || tokens.has(words::CALLED_DANGEROUS);
        return is_danger && !has(Mark::Question);
    }
    let is_tied =
        has_high_stakes && (harms || has(Mark::Danger) || tokens.has(words::HIDDEN_LINKS));
    let is_danger = match place {
        Place::Chat => is_grave || is_tied || (has(Mark::Stakes) && has(Mark::Danger)),
        Place::Note => is_grave || is_tied,
        Place::Document => is_grave && has_stakes,
    };
    let is_story = [Mark::Task, Mark::Hedge, Mark::Question].into_iter().any(has)
        || (has(Mark::Report) && !is_grave);
    is_danger && !is_story && states_fact(tokens, is_grave)
}

/// False for a wish or a denial. What follows "so" is advice, and may be either.
fn states_fact(tokens: &[Token<'_>], is_grave: bool) -> bool {
    let fact = tokens.split(|token| token.is(words::BEFORE_ADVICE)).next().unwrap_or(tokens);
    let is_denied = !is_grave && fact.clause().has("not");
    !is_denied && !fact.has(words::NOT_A_WARNING)
}

/// The words before the warning's verb. In "careful with X, it wipes …" they are those before "it".
fn subject_of<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let lead_words = [words::BEFORE_WARNED_THING, lex::PREFIXES];
    let mut start = tokens;
    while let Some(rest) =
        lead_words.iter().find_map(|it| start.after(it)).or(start.after_mark(",:-."))
    {
        start = rest;
    }
    let verbs = [words::WARNING_VERBS, words::GRAVE_HARM, words::LESSER_HARM, words::HIDDEN_LINKS];
    let is_verb = |at: &usize| {
        let is_in_name =
            start[at - 1].is(lex::PROGRAMS) || start[at + 1..].starts(words::TASK_NOUNS);
        // "`seed.sh` rebuilds …"
        let follows_name =
            start[at - 1].kind == TokenKind::Code || start[at - 1].text.contains(['/', '.']);
        let is_unknown_verb = follows_name && start[*at].is_inflected();
        !is_in_name && (is_unknown_verb || verbs.iter().any(|verbs| start[*at..].starts(verbs)))
    };
    let length = (1..start.len()).find(is_verb).unwrap_or(start.len());
    if length <= MAX_SUBJECT_WORDS { &start[..length] } else { &[] }
}
