//! Derives from a regular expression what a sketch must show for its text to match.

use regex_syntax::hir::{Class, ClassUnicode, Hir, HirKind, Repetition};

use super::sketch::{self, ANY_DIGIT, FOREIGN_DIGIT, Gram};

/// The most spellings that are followed at once. Each is another chance of a false positive.
const MAX_SPELLINGS: usize = 12;
/// More repetitions than this add no new runs.
const MAX_REPEATS: u32 = 4;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    Byte(u8),
    Gram(Gram),
    All(Vec<Need>),
    Any(Vec<Need>),
}

/// The strings that a part of a pattern can match. They may have [`ANY_DIGIT`], and a lower-case
/// letter stands for both cases.
type Spellings = Vec<Vec<u8>>;

impl Need {
    pub const NOTHING: Self = Self::All(Vec::new());

    pub fn of(hir: &Hir) -> Self {
        let mut reader = Reader { needs: Vec::new(), run: vec![Vec::new()] };
        reader.read(hir);
        reader.end_run();
        Self::All(reader.needs)
    }

    fn of_spelling(bytes: &[u8]) -> Self {
        let mut needs = Vec::from_iter(bytes.iter().copied().map(Self::Byte));
        sketch::each_gram(bytes, |gram| needs.push(Self::Gram(gram)));
        needs.sort_unstable();
        needs.dedup();
        if bytes.contains(&ANY_DIGIT) {
            Self::Any(vec![Self::All(needs), Self::Byte(FOREIGN_DIGIT)])
        } else {
            Self::All(needs)
        }
    }

    pub fn is_met(&self, sketch: &[u8]) -> bool {
        match self {
            Self::Byte(byte) => sketch::may_have_byte(sketch, *byte),
            Self::Gram(gram) => gram.may_be_in(sketch),
            Self::All(needs) => needs.iter().all(|need| need.is_met(sketch)),
            Self::Any(needs) => needs.iter().any(|need| need.is_met(sketch)),
        }
    }
}

/// Reads a sequence of pieces, and joins those that can be spelt out into runs.
struct Reader {
    needs: Vec<Need>,
    run: Spellings,
}

impl Reader {
    fn read(&mut self, hir: &Hir) {
        match hir.kind() {
            HirKind::Capture(group) => self.read(&group.sub),
            HirKind::Concat(pieces) => pieces.iter().for_each(|piece| self.read(piece)),
            HirKind::Repetition(repetition) => self.read_repetition(repetition),
            kind => match spellings(hir) {
                Some(next) => self.extend_run(&next),
                None => {
                    self.end_run();
                    if let HirKind::Alternation(choices) = kind {
                        self.needs.push(Need::Any(choices.iter().map(Need::of).collect()));
                    }
                }
            },
        }
    }

    fn read_repetition(&mut self, &Repetition { min, max, ref sub, .. }: &Repetition) {
        let Some(once) = spellings(sub) else {
            self.end_run();
            if min > 0 {
                self.needs.push(Need::of(sub));
            }
            return;
        };
        let repeats = min.min(MAX_REPEATS);
        (0..repeats).for_each(|_| self.extend_run(&once));
        if max != Some(repeats) {
            // Whatever follows comes after the last repetitions, which may be others than the first.
            self.end_run();
            (0..repeats).for_each(|_| self.extend_run(&once));
        }
    }

    fn extend_run(&mut self, next: &Spellings) {
        if let Some(joined) = joined(&self.run, next) {
            self.run = joined;
        } else {
            self.end_run();
            self.run.clone_from(next);
        }
    }

    fn end_run(&mut self) {
        let run = std::mem::replace(&mut self.run, vec![Vec::new()]);
        if !run.iter().any(Vec::is_empty) {
            self.needs.push(Need::Any(run.iter().map(|bytes| Need::of_spelling(bytes)).collect()));
        }
    }
}

/// `None` if there are too many.
fn spellings(hir: &Hir) -> Option<Spellings> {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => Some(vec![Vec::new()]),
        HirKind::Literal(literal) => Some(vec![spelling(str::from_utf8(&literal.0).ok()?)]),
        HirKind::Class(Class::Unicode(class)) => class_spellings(class),
        HirKind::Class(Class::Bytes(class)) => class_spellings(&class.to_unicode_class()?),
        HirKind::Capture(group) => spellings(&group.sub),
        HirKind::Concat(pieces) => {
            pieces.iter().try_fold(vec![Vec::new()], |run, piece| joined(&run, &spellings(piece)?))
        }
        HirKind::Alternation(choices) => {
            let all = choices.iter().map(spellings).collect::<Option<Vec<_>>>()?.concat();
            Some(all).filter(|all| all.len() <= MAX_SPELLINGS)
        }
        HirKind::Repetition(_) => None,
    }
}

fn class_spellings(class: &ClassUnicode) -> Option<Spellings> {
    let members = || class.iter().flat_map(|range| range.start()..=range.end());
    if members().nth(MAX_SPELLINGS / 2).is_some() && members().all(char::is_numeric) {
        return Some(vec![vec![ANY_DIGIT]]);
    }
    let has = |letter: char| class.iter().any(|it| (it.start()..=it.end()).contains(&letter));
    let is_implied =
        |member: &char| member.is_ascii_uppercase() && has(member.to_ascii_lowercase());
    let mut all = Spellings::new();
    for member in members().filter(|member| !is_implied(member)) {
        let bytes = spelling(member.encode_utf8(&mut [0; 4]));
        if !all.contains(&bytes) {
            all.push(bytes);
        }
        if all.len() > MAX_SPELLINGS {
            return None;
        }
    }
    Some(all)
}

fn spelling(text: &str) -> Vec<u8> {
    sketch::without_other_cases(text).as_bytes().to_vec()
}

/// Each of `firsts` followed by each of `seconds`, unless that makes too many.
fn joined(firsts: &Spellings, seconds: &Spellings) -> Option<Spellings> {
    if firsts.len() * seconds.len() > MAX_SPELLINGS {
        return None;
    }
    let after = |first| seconds.iter().map(move |second| [first, &second[..]].concat());
    Some(firsts.iter().map(Vec::as_slice).flat_map(after).collect())
}
