//! Text that code must not gain: "no `console.log`".
//!
//! A clause gives checks if it forbids a list of things, and if the words after the list are limits
//! that a check can have. "Don't use `map` for side effects" gives none, since most uses of `map`
//! are fine.

mod clauses;
mod limits;
mod lists;
mod places;
mod spelling;
mod things;
mod words;

use super::RuleText;
use super::wording::{after_ban, is_about_messages, sentences, take_back_bans_on};
use crate::check::{Access, Check, Paths, Policy, Target};
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Token, TokenKind, tokenize};
use crate::compile::{CompiledStatement, Lifespan, labels, lexicon as lex};
use crate::tables::Action;
use crate::text::{TextCondition, TextScope, TextTest};
use clauses::Ruling;
use limits::Limits;
use places::{Place, types_of};
use things::Thing;

/// A statement is read no further than this many clauses.
const MAX_CLAUSES: usize = 40;

pub(super) fn guess(rule: &RuleText<'_>, compiled: &mut CompiledStatement) {
    let label = tokenize(rule.context.lines().last().unwrap_or_default().trim_start_matches('#'));
    // "Never:" gives its entries their verb.
    let opening = labels::opening_of(&label).filter(|opening| after_ban(opening).is_some());
    let tokens = match opening {
        Some(opening) if after_ban(&rule.tokens).is_none() => {
            &[opening, rule.tokens.clone()].concat()
        }
        _ => &rule.tokens,
    };
    let mut clauses_left = MAX_CLAUSES;
    for sentence in sentences(tokens) {
        if let Some(check) = required_header(sentence) {
            compiled.add_guess("code", check, Lifespan::Lasting);
        }
        let Some((limits, body)) = Limits::leading(sentence) else { continue };
        let starts = (0..body.len()).filter(|&at| {
            at == 0 || body[at - 1].ends_clause() || body[at..].starts(words::CONTRASTS)
        });
        for at in starts.take(clauses_left) {
            clauses_left -= 1;
            let (before, clause) = body.split_at(at);
            let clause = clause.past(lex::PREFIXES).past(words::REMINDING).past(lex::PREFIXES);
            let Some(mut ruling) = clauses::read(before, clause, &limits) else { continue };
            // "No emojis" under "Commit messages" is not about files.
            if (is_about_messages(&label) || is_about_messages(sentence))
                && !sentence.has(words::FILES_TOO)
            {
                ruling.things.retain(|thing| !thing.is("prose"));
            }
            ruling.things.retain(|thing| !is_tool(thing, compiled));
            // "`a` and `b` must never be committed" is no ban on committing.
            if !ruling.things.is_empty() && clause.has("be committed") {
                let commit = Target::Action(Action::Commit);
                compiled.orders.retain(|it| it.check.target != commit || it.frame != "passive");
            }
            record(&ruling, compiled);
        }
    }
}

/// Globs for the files that words such as "PHP files" or "the frontend" name, and the tokens after.
pub(super) fn files_at<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(Vec<String>, &'t [Token<'a>])> {
    let (place, rest) = Place::at(tokens).filter(|(place, _)| !place.is_everywhere())?;
    Some((place.globs(&["*"]), rest))
}

/// Globs for the files that linters and formatters usually read.
pub(super) fn source_files() -> Vec<String> {
    types_of("source").chain(types_of("styles")).map(|it| format!("*.{it}")).collect()
}

/// True if the grammar knows the name as one of the agent's tools, such as `WebFetch`.
fn is_tool(thing: &Thing<'_>, compiled: &CompiledStatement) -> bool {
    let Thing::Spelled(name) = thing else { return false };
    compiled.orders.iter().any(|order| order.check.target == Target::Tool(name.to_lowercase()))
}

fn record(ruling: &Ruling<'_, '_>, compiled: &mut CompiledStatement) {
    let Ruling { policy, things, named, limits } = ruling;
    let files = |globs| Target::Files(Access::Write, Paths::Globs(globs));
    let is_ban = *policy == Policy::Deny;
    let span = if limits.is_for_turn { Lifespan::Turn } else { Lifespan::Lasting };
    take_back_bans_on(named, compiled);
    for thing in things {
        if limits.has_unseen_exception && (thing.is("common") || !is_ban) {
            continue;
        }
        let mut place = limits.place.clone();
        if is_ban && thing.is("fine in tests") && place.is_everywhere() {
            place.leave_out("tests");
        }
        for (types, condition) in thing.conditions() {
            let globs = place.globs(&types);
            if globs.is_empty() {
                continue;
            }
            let mut check = Check::new(*policy, files(globs));
            check.when.text.push(condition);
            check.except.extend(limits.exceptions.iter().map(|place| files(place.globs(&["*"]))));
            compiled.add_guess("code", check, span);
        }
    }
}

/// "Every Python file must start with `a`". Only new files are checked, since old ones may lack it.
fn required_header(sentence: &[Token<'_>]) -> Option<Check> {
    let start = sentence.past(lex::PREFIXES);
    let subject = start.after(lex::START_OR_BEGIN).unwrap_or(start);
    let (place, rest) = Place::at(subject.starts(lex::EVERY_OR_NEW).then_some(subject)?)?;
    let rest =
        rest.after(words::STARTS_WITH).filter(|_| subject.before(rest).has(lex::FILE_OR_FILES))?;
    let (pattern, name, rest) = match rest.past(lex::ARTICLES_OR_OUR) {
        [code, rest @ ..] if code.kind == TokenKind::Code && !code.is_erased() => {
            // The marks around it differ between languages, and a placeholder between files.
            let text = code.text.split(['<', '{', '\n']).next()?;
            let text = text.trim_matches(|c: char| !c.is_alphanumeric());
            (regex_syntax::escape(Some(text).filter(|it| it.len() > 2)?), format!("`{text}`"), rest)
        }
        rest => {
            let pattern = "(?i)copyright|licen[cs]e".to_owned();
            (pattern, "a licence header".to_owned(), rest.after(words::LICENCE_HEADER)?)
        }
    };
    let limits = Limits { place, ..Limits::default() }.read(rest.past(lex::HEADER_NOUNS))?;
    let globs = limits.place.globs(&Vec::from_iter(types_of("source")));
    if globs.is_empty() || limits.has_unseen_exception || !limits.exceptions.is_empty() {
        return None;
    }
    let mut check = Check::new(Policy::Deny, Target::Files(Access::Create, Paths::Globs(globs)));
    let condition = TextCondition::new(TextTest::Lacks, &pattern, TextScope::All).ok()?;
    check.when.text.push(condition.named(&name));
    Some(check)
}
