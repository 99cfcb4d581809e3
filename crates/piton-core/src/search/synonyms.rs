//! The other words that a session may have used for those of a query. People remember "it hangs at
//! boot" of a session that said "it blocks during startup".

use piton_text::words::{self, Stem};

/// A line holds words that can stand for each other. `_` joins a pair of words. The lines are
/// model-written, without sight of any session or query.
const GROUPS: &str = include_str!("synonyms.txt");
const MAX_SYNONYMS: usize = 12;
const MAX_CLOSENESS: f32 = 1.5;

/// A stem that can stand for a word of the query.
#[derive(Clone, Debug, PartialEq)]
pub struct Synonym {
    pub stem: Stem,
    /// About 1 for the synonym of a word with one sense, and less for a word with many.
    pub closeness: f32,
}

/// For each of a query's terms, its synonyms and those of the pairs that it is in, closest first.
pub(super) fn of(query: &str, terms: &[Stem]) -> Vec<Vec<Synonym>> {
    let mut stems = Vec::new();
    words::split(query, |word| stems.push(words::stem(word.text)));
    let mut phrases = Vec::from_iter(terms.chunks(1).chain(stems.windows(2).take(2 * terms.len())));
    phrases.sort_unstable();
    phrases.dedup();

    let mut synonyms = vec![Vec::<Synonym>::new(); terms.len()];
    for phrase in phrases {
        let groups = groups_with(phrase);
        let closeness = 1.0 / (groups.len() as f32).sqrt();
        let entries = groups.iter().flat_map(|group| group.split(' '));
        for stem in entries.filter(|entry| !entry.contains('_')).map(words::stem) {
            if terms.contains(&stem) || words::is_stop_word(&stem) {
                continue;
            }
            for (_, own) in terms.iter().zip(&mut synonyms).filter(|(it, _)| phrase.contains(it)) {
                match own.iter_mut().find(|known| known.stem == stem) {
                    Some(known) => known.closeness = MAX_CLOSENESS.min(known.closeness + closeness),
                    None => own.push(Synonym { stem: stem.clone(), closeness }),
                }
            }
        }
    }
    for own in &mut synonyms {
        own.sort_by(|a, b| b.closeness.total_cmp(&a.closeness));
        own.truncate(MAX_SYNONYMS);
    }
    synonyms
}

/// The lines that have a word, or a pair of words, with these stems.
fn groups_with(phrase: &[Stem]) -> Vec<&'static str> {
    // A word starts with its stem, except that the stemmer may change the last letter.
    let first = phrase[0].as_bytes();
    let start = if first.len() > 2 { &first[..first.len() - 1] } else { first };
    let mut groups = Vec::new();
    for offset in memchr::memmem::find_iter(GROUPS.as_bytes(), start) {
        let (before, rest) = GROUPS.split_at(offset);
        if !(before.is_empty() || before.ends_with([' ', '\n'])) {
            continue;
        }
        let entry = rest.split_ascii_whitespace().next().unwrap_or_default();
        if entry.split('_').map(words::stem).eq(phrase.iter().cloned()) {
            let line_start = before.rfind('\n').map_or(0, |end| end + 1);
            groups.extend(GROUPS[line_start..].lines().next());
        }
    }
    groups.dedup();
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stems_for(query: &str) -> Vec<Vec<Stem>> {
        let synonyms = of(query, &words::query_terms(query, 9));
        synonyms.into_iter().map(|own| own.into_iter().map(|it| it.stem).collect()).collect()
    }

    #[test]
    fn any_form_of_a_word_or_a_pair_has_its_synonyms() {
        assert!(stems_for("Deleted")[0].contains(&words::stem("remove")));
        assert!(stems_for("the release notes").iter().all(|it| it.contains(&"changelog".into())));
        assert_eq!(stems_for("zxqv 数据"), [[""; 0]; 2]);
    }

    #[test]
    fn the_list_holds_only_plain_words() {
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || " _".contains(c);
        assert!(GROUPS.lines().all(|line| line.chars().all(is_plain) && line.contains(' ')));
    }
}
