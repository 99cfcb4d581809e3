//! Which constraints govern which passages. It knows only words and headings, so that it can serve
//! any division of work, and not only that of a file.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use piton_text::words::{self, Stem, WordKind};

/// A heading made only of these has no topic: its rules belong to the section around it.
const GENERAL_WORDS: &[&str] = &[
    "absolute", "agent", "always", "avoid", "basic", "best", "common", "constraint", "convention",
    "core", "critical", "don", "dont", "essential", "forbidden", "general", "global", "golden",
    "ground", "guardrail", "guidance", "guideline", "hard", "important", "instruction", "key",
    "mandatory", "must", "negotiable", "never", "non", "note", "overview", "policy", "practice",
    "principle", "project", "reminder", "required", "requirement", "rule", "strict", "thing", "ts",
    "warning", "allgemein", "regeln", "wichtig", "règle", "regla", "regra", "правила", "важно",
    "общие", "规则", "重要", "通用", "用规", "ルー", "ール",
];

/// A word in more titles than this, such as "example", tells none of them apart.
const MAX_TITLES: usize = 16;

/// An item in its place.
pub(crate) struct ScopedPassage<'a> {
    pub(crate) text: &'a str,
    /// The sections that it is in, outermost first, each by a number of its own and its title.
    pub(crate) sections: Vec<(usize, &'a str)>,
    pub(crate) is_constraint: bool,
}

/// Something that constraints can govern.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Topic {
    Everything,
    Section(usize),
    /// A path or a piece of code, as its words.
    Name(Vec<String>),
}

/// Links constraints to passages through topics, since listing each pair would take quadratic
/// space.
#[derive(Default)]
pub(crate) struct Scopes {
    /// For each topic, the passages that govern it.
    pub(crate) constraints: Vec<Vec<usize>>,
    /// For each passage, the topics that it touches, the widest first.
    pub(crate) topics: Vec<Vec<usize>>,
}

/// Works out the scope of every constraint among `passages`.
pub(crate) fn scopes(passages: &[ScopedPassage<'_>]) -> Scopes {
    let titles = Titles::new(passages);
    let mut scopes = Scopes::default();
    let mut numbers: HashMap<Topic, usize> = HashMap::new();
    for (at, passage) in passages.iter().enumerate().filter(|(_, passage)| passage.is_constraint) {
        let own = passage.sections.iter().rfind(|(section, _)| titles.sizes.contains_key(section));
        let governed = [own.map_or(Topic::Everything, |&(section, _)| Topic::Section(section))]
            .into_iter()
            .chain(titles.named_in(passage.text).map(Topic::Section))
            .chain(names(passage.text).map(Topic::Name));
        for topic in governed {
            let next = numbers.len();
            let number = *numbers.entry(topic).or_insert(next);
            scopes.constraints.resize(numbers.len(), Vec::new());
            scopes.constraints[number].push(at);
        }
    }

    let mut names_by_start: HashMap<&str, Vec<(&[String], usize)>> = HashMap::new();
    for (topic, &number) in &numbers {
        if let Topic::Name(name) = topic {
            names_by_start.entry(&name[0]).or_default().push((name, number));
        }
    }
    for passage in passages {
        let sections = passage.sections.iter().map(|&(section, _)| Topic::Section(section));
        let places = [Topic::Everything].into_iter().chain(sections);
        let mut topics: Vec<usize> = places.filter_map(|it| numbers.get(&it).copied()).collect();
        for text in passage.sections.iter().map(|&(_, title)| title).chain([passage.text]) {
            let words = words(text);
            for (at, word) in words.iter().enumerate() {
                let names = names_by_start.get(word.as_str()).into_iter().flatten();
                let mentioned = names.filter(|(name, _)| words[at..].starts_with(name));
                topics.extend(mentioned.map(|&(_, number)| number));
            }
        }
        scopes.topics.push(topics);
    }
    scopes
}

/// The sections that have a topic, by the words of their titles.
#[derive(Default)]
struct Titles {
    sections: HashMap<Stem, Vec<usize>>,
    /// How many content words each title has.
    sizes: HashMap<usize, usize>,
}

impl Titles {
    fn new(passages: &[ScopedPassage<'_>]) -> Self {
        let outermost: HashSet<_> =
            passages.iter().filter_map(|passage| passage.sections.first()).collect();
        let lone_title = usize::from(outermost.len() == 1);
        let sections: HashSet<_> =
            passages.iter().flat_map(|passage| passage.sections.iter().skip(lone_title)).collect();
        let mut titles = Self::default();
        for &(section, title) in sections {
            for word in topic_words(title) {
                titles.sections.entry(word).or_default().push(section);
                *titles.sizes.entry(section).or_default() += 1;
            }
        }
        for (_, sections) in titles.sections.extract_if(|_, all| all.len() > MAX_TITLES) {
            for section in sections {
                titles.sizes.entry(section).and_modify(|size| *size -= 1);
            }
        }
        titles
    }

    /// The sections with most of their topic's words in `text`.
    fn named_in(&self, text: &str) -> impl Iterator<Item = usize> {
        let mut counts: HashMap<usize, usize> = HashMap::new();
        for &section in topic_words(text).iter().filter_map(|it| self.sections.get(it)).flatten() {
            *counts.entry(section).or_default() += 1;
        }
        counts.into_iter().filter(|(at, count)| 2 * count > self.sizes[at]).map(|(at, _)| at)
    }
}

/// The words of a text in lower case, with identifiers whole.
fn words(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    let mut identifier_end = 0;
    words::split(text, |word| {
        if word.offset >= identifier_end {
            found.push(word.text.to_owned());
        }
        if word.kind == WordKind::Identifier {
            identifier_end = word.offset + word.text.len();
        }
    });
    found
}

fn is_telling(word: &str) -> bool {
    word.len() > 1 && word.contains(char::is_alphabetic) && !words::is_stop_word(&words::stem(word))
}

/// The stems of a text's words, so that a rule about "tests" matches the section "Testing".
fn topic_words(text: &str) -> HashSet<Stem> {
    static GENERAL: LazyLock<HashSet<Stem>> =
        LazyLock::new(|| GENERAL_WORDS.iter().map(|word| words::stem(word)).collect());
    let mut stems = HashSet::new();
    words::split(text, |word| {
        if word.kind != WordKind::Character && is_telling(word.text) {
            stems.insert(words::stem(word.text));
        }
    });
    stems.retain(|stem| !GENERAL.contains(stem));
    stems
}

/// The code spans and paths in a text, but not its blocks of code.
fn names(text: &str) -> impl Iterator<Item = Vec<String>> {
    let is_path = |word: &&str| {
        let word = word.trim_matches(|c: char| !c.is_alphanumeric() && c != '/');
        let has_extension = word
            .rsplit_once('.')
            .is_some_and(|(name, end)| name.len() > 1 && (2..=4).contains(&end.len()));
        word.contains('/') || has_extension
    };
    let pieces = text.split("```").step_by(2).flat_map(|prose| prose.split('`').enumerate());
    let names = pieces.flat_map(move |(at, piece)| match at % 2 {
        0 => piece.split_whitespace().filter(is_path).collect(),
        _ => vec![piece],
    });
    names.map(words).filter(|name| name.iter().any(|word| is_telling(word)))
}
