//! Tells what is surely no rule, for the commands that drop text from a file.
//!
//! Many constraints read as plain facts, such as "broken links fail the build", and the model
//! takes some of those for remarks. So a text is cleared only if the model is very sure, and the
//! more so if it has a word that could limit something.

use std::collections::HashSet;
use std::sync::LazyLock;

use piton_text::cues::{CueSignal, Words, labels_rules};
use piton_text::words::{self, Stem};

use super::model::Opinion;
use super::{EPISODIC_FACTOR_IN_FILE, features, obliges, sentences};
use crate::item::Kind;

/// The model is unsure of a sentence if it gives a constraint at least this probability: without,
/// and with, one of [`SIGNS`].
const MIN_DOUBT: [f64; 2] = [0.15, 0.03];

/// Words that show a restriction whatever the model thinks: "the old API was retired".
const STRONG_SIGNS: &str = "\
    must shall should cannot never always only unless require mandatory enforce agreed decided \
    allow permit forbid forbidden prohibit ban reject refuse deny disallow deprecated legacy \
    obsolete retired removed replaced superseded frozen pinned locked reserved deliberately \
    intentionally purpose careful beware caution warning danger gotcha caveat pitfall lesson";

/// Words with which a statement of fact negates, limits, sets a condition, names a consequence or
/// gives something a place. "t" is the end of "isn't".
const SIGNS: &str = "\
    no not t none nothing nobody neither nor without just alone sole solely exclusively exactly \
    strictly all any anything every everything everywhere each both same may can will would need \
    expect assume accept enough if until when whenever before after first then instead rather \
    except otherwise because so limit maximum minimum max min most least within per cap \
    fail failure error break broken block crash corrupt overwrite overwritten lose lost leak wipe \
    delete destroy ignore silently wrong bad unsafe risk cost belong go goes live stay keep kept \
    remain follow match mirror sync depend own owner through via generated vendored immutable \
    canonical authoritative truth convention policy standard guideline principle practice \
    checklist default prefer private internal secret security credential sensitive production \
    prod shared approval review you your";

/// Words that make a number a limit: "holds at most 40 rows".
const BOUNDS: &str = "most least max min maximum minimum limit cap within under than exceed up";

/// Words with which the comments of an example tell what to do from what not to.
const VERDICTS: &str = "bad wrong incorrect avoid good correct don note important";

const MARKS: [char; 5] = ['⚠', '❌', '🚫', '⛔', '✅'];

/// False only if the item surely restricts nothing. `context` is its headings and lead-ins, one a
/// line.
pub(crate) fn may_be_rule(context: &str, text: &str) -> bool {
    context_may_bind(context) || may_be_constraint(text)
}

/// False only if the item's own words surely require and forbid nothing.
pub(crate) fn may_be_constraint(text: &str) -> bool {
    let (prose, mut code) = (text.split("```").step_by(2), text.split("```").skip(1).step_by(2));
    prose.flat_map(sentences).any(sounds_binding) || code.any(code_may_bind)
}

fn context_may_bind(context: &str) -> bool {
    // A heading or a table's header is no sentence, so the model cannot judge it.
    let may_bind = |line: &str| {
        if line.starts_with(['#', '|']) {
            has_sign(line) || is_foreign(line)
        } else {
            may_be_constraint(line)
        }
    };
    context.lines().last().is_some_and(labels_rules) || context.lines().any(may_bind)
}

/// The model cannot judge code, so only its words count.
fn code_may_bind(code: &str) -> bool {
    static WORDS: LazyLock<HashSet<Stem>> =
        LazyLock::new(|| &stems(STRONG_SIGNS) | &stems(VERDICTS));
    has_any(code, &WORDS) || code.contains(MARKS) || is_foreign(code)
}

fn sounds_binding(sentence: &str) -> bool {
    static STRONG: LazyLock<HashSet<Stem>> = LazyLock::new(|| stems(STRONG_SIGNS));
    let signal = CueSignal::of(sentence, &Words::new(sentence));
    let opinion = Opinion::of(&features::with_signal(sentence, signal))
        .with_episodic_factor(EPISODIC_FACTOR_IN_FILE);
    opinion.chance(Kind::Constraint) >= MIN_DOUBT[usize::from(has_sign(sentence))]
        || signal.is_rule()
        || matches!(signal, CueSignal::SoftChoice | CueSignal::LookAlike)
        || obliges(sentence)
        || has_any(sentence, &STRONG)
        || states_limit(sentence)
        || sentence.contains(MARKS)
        || is_foreign(sentence)
}

fn states_limit(sentence: &str) -> bool {
    static WORDS: LazyLock<HashSet<Stem>> = LazyLock::new(|| stems(BOUNDS));
    sentence.contains(|it: char| it.is_ascii_digit()) && has_any(sentence, &WORDS)
}

/// The lists above and most of what the model learnt are English.
fn is_foreign(text: &str) -> bool {
    text.chars().any(|character| character.is_alphabetic() && !character.is_ascii())
}

fn has_sign(text: &str) -> bool {
    static ALL: LazyLock<HashSet<Stem>> = LazyLock::new(|| &stems(STRONG_SIGNS) | &stems(SIGNS));
    has_any(text, &ALL) || text.contains(MARKS)
}

fn has_any(text: &str, stems: &HashSet<Stem>) -> bool {
    let mut is_found = false;
    words::split(text, |word| is_found |= stems.contains(&words::stem(word.text)));
    is_found
}

fn stems(list: &str) -> HashSet<Stem> {
    list.split_ascii_whitespace().map(words::stem).collect()
}
