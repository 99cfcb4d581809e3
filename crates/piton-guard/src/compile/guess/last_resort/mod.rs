//! The last resort, for a plain restriction whose shape no other reader knows.
//!
//! `signs` finds the parts of a statement with a strong sign of a prohibition or of needing
//! approval. `things` spots the specific things that such a part names, or that it points back to.

mod lexicon;
mod signs;
mod things;

use piton_text::prose;

use self::lexicon as own;
use self::signs::{Part, Restriction, Sign};
use super::{RuleText, bans, hazards};
use crate::check::{Access, Check, Policy, Target};
use crate::compile::nouns::Aim;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Token, tokenize};
use crate::compile::{CompiledStatement, Lifespan, labels, lexicon as lex};
use crate::judge::is_about;

const FRAME: &str = "last resort";
/// A statement with none of these in it, or in its heading, has no strong sign.
const CUES: [&str; 45] = [
    "not", "n't", "n’t", "dont", "never", "no ", "forbid", "prohibit", "banned", "approv", "ask",
    "confirm", "permission", "sign-off", "signoff", "my ok", "go-ahead", "with me", "by me",
    "myself", "only", "stay", "alone", "off limits", "off-limits", "hands off", "stop", "neither",
    "maintainer", "human", "my job", "my call", "untouched", "belong", "owned", "out of",
    "niemals", "nunca", "jamais", "no-go", "from me", "it off", "i hate", "| no", "it out",
];
/// A pronoun refers at most this many parts back.
const MAX_PARTS_BACK: usize = 3;
/// A longer entry under a heading explains, and may name what is allowed.
const MAX_ENTRY_WORDS: usize = 16;
const MAX_SHORT_RULE_WORDS: usize = 60;

pub(super) fn guess(rule: &RuleText<'_>, compiled: &mut CompiledStatement) {
    let label = rule.context.lines().rfind(|line| !line.starts_with('|')).unwrap_or_default();
    let words = format!("{label} {}", rule.text).to_lowercase();
    if rule.text.starts_with("```") || !prose::contains_any(&words, &CUES) {
        return;
    }
    let label = tokenize(label.trim_start_matches(['#', ' ']));
    if labels::is_condition(&label) || rule.tokens.iter().any(Token::is_erased) {
        return;
    }
    let tokens = bans::tidied(&rule.tokens);
    let parts = signs::parts(&tokens);
    for check in bans::read_only_systems(&tokens) {
        add(check, compiled);
    }
    for (at, part) in parts.iter().enumerate() {
        let earlier = &parts[at.saturating_sub(MAX_PARTS_BACK)..at];
        let by_heading = || under_heading(&label, rule.context, part).filter(|_| at == 0);
        let found = part.restriction(earlier.iter().any(Part::permits)).or_else(by_heading);
        let is_passing = part.words.has(lex::FOR_THIS_TURN) || part.words.has(lex::UNTIL_OR_TILL);
        let Some(found) = found.filter(|_| !is_passing && !bans::is_about_code(part.words)) else {
            continue;
        };
        let mut aims = named_by(found);
        let is_read = compiled
            .orders
            .iter()
            .any(|order| order.check.stops() && !order.is_loose() && order.frame != hazards::FRAME);
        if aims.is_empty() && !is_read && found.points_back() {
            let mut antecedents = earlier.iter().rev().filter(|part| part.may_be_meant());
            let previous = earlier.last().map_or(&[][..], |it| it.words);
            aims =
                antecedents.find_map(|it| meant_by(found, previous, it.words)).unwrap_or_default();
            compiled.points_back |= aims.is_empty();
        }
        // Everyday work is paused only by a short rule, and a file only by one without a condition.
        aims.retain(|aim| match aim.target {
            Target::Action(action) => !action.is_routine() || tokens.len() <= MAX_SHORT_RULE_WORDS,
            Target::Files(..) => {
                !part.words.has(own::FILE_CONDITIONS) || part.words.has(lex::WITHOUT_ASKING)
            }
            _ => true,
        });
        for Aim { target, naming, except, .. } in aims {
            add(Check { naming, except, ..Check::new(Policy::Deny, target) }, compiled);
        }
    }
}

/// An entry under "Requires sign-off", up to its explanation or its second column.
fn under_heading<'t, 'a>(
    label: &[Token<'_>],
    context: &str,
    entry: &Part<'t, 'a>,
) -> Option<Restriction<'t, 'a>> {
    let is_refused = matches!(entry.words, [_, .., bar, cell, _] if bar.text == "|" && cell.is(own::REFUSING_CELLS))
        && tokenize(context.lines().last().unwrap_or_default()).has(own::POLICY_HEADERS);
    let restricts = is_refused
        || (label.has(own::HEADINGS) && !label.has(own::DENYING_A_NEED) && label.len() < 10);
    let cell = entry
        .words
        .past_mark("|")
        .split(|word| word.is_break() && "|:".contains(word.text))
        .next()?;
    let is_plain = cell.len() <= MAX_ENTRY_WORDS && !cell.has(lex::FINITE_VERBS);
    let words = signs::in_scope(cell);
    (restricts && is_plain && !entry.permits())
        .then_some(Restriction { words, sign: Sign::Verdict })
}

/// What the restriction's own words name.
fn named_by(Restriction { words, sign }: Restriction<'_, '_>) -> Vec<Aim> {
    match sign {
        // Other readers know "never push", and what narrows it.
        Sign::Ban => {
            let mut aims = things::actions(words);
            aims.extend(things::scattered_actions(words, 0));
            aims.retain(|aim| !matches!(aim.target, Target::Action(it) if it.is_routine()));
            [aims, things::commands(words, false), things::changed_files(words)].concat()
        }
        Sign::Verdict => {
            let is_passive = |at: &usize| {
                words[*at].is("be") && things::has_changing_verb(words[at + 1..].clause())
            };
            match (0..words.len()).find(is_passive) {
                Some(at) => things::files(&words[..at], access_in(words)),
                None => [deeds(words), things::changed_files(words)].concat(),
            }
        }
        Sign::Keeping => things::files(words, access_in(words)),
    }
}

/// The actions and commands that the words name.
fn deeds(words: &[Token<'_>]) -> Vec<Aim> {
    [things::actions(words), things::scattered_actions(words, 0), things::commands(words, true)]
        .concat()
}

/// What a restriction that points back means, if `earlier` names it. Without a verb of its own, it
/// takes that of the `previous` part.
fn meant_by(
    found: Restriction<'_, '_>,
    previous: &[Token<'_>],
    earlier: &[Token<'_>],
) -> Option<Vec<Aim>> {
    let Restriction { words, sign } = found;
    let joined = [earlier, words].concat();
    let mut aims = things::scattered_actions(&joined, earlier.len());
    let has_own_verb = match sign {
        Sign::Ban => !words.clause().is_empty() && !words.starts(own::DOING),
        Sign::Verdict => words.first().is_some_and(Token::is_gerund),
        Sign::Keeping => true,
    };
    if aims.is_empty() && !has_own_verb && !things::has_changing_verb(words) {
        aims = deeds(earlier);
    }
    let with_verb = if has_own_verb || things::has_changing_verb(words) { words } else { previous };
    if aims.is_empty() && (sign == Sign::Keeping || things::has_changing_verb(with_verb)) {
        aims = things::files(earlier, access_in(with_verb));
    }
    (!aims.is_empty()).then_some(aims)
}

fn access_in(words: &[Token<'_>]) -> Access {
    if words.has("out of") {
        Access::Stage
    } else if words.has(lex::BY_HAND) {
        Access::EditByHand
    } else {
        Access::Write
    }
}

/// Adds a check unless another order is about the same thing. A loose guess at it is made firmer.
fn add(check: Check, compiled: &mut CompiledStatement) {
    let plain = Check::new(Policy::Deny, check.target.clone());
    let mut is_known = false;
    for order in &mut compiled.orders {
        let known = Check::new(Policy::Deny, order.check.target.clone());
        // A name in a restriction is no request for it.
        let is_permitted = order.span == Lifespan::Lasting && known.target == plain.target;
        let is_step = order.check.when.needs.contains(&plain.target);
        // A family stays, even if the rule also names one of its commands.
        let is_narrower = is_about(&known, &plain) && !bans::is_vague(&plain);
        let is_related = is_step || is_narrower || is_about(&plain, &known);
        if is_permitted || (order.check.stops() && is_related) {
            is_known = true;
            if order.frame == bans::FRAME && order.check.target == plain.target {
                order.frame = FRAME;
            }
        }
    }
    if !is_known {
        compiled.orders.retain(|order| order.check.target != plain.target);
        compiled.add_guess(FRAME, check, Lifespan::Lasting);
    }
}

/// Like [`add_guesses`](super::add_guesses), but only the last resort.
pub fn add_last_resort(compiled: &mut CompiledStatement, context: &str, text: &str) {
    guess(&RuleText { context, text, tokens: tokenize(text) }, compiled);
}
