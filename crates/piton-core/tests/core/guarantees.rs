//! The guarantees in `docs/architecture.md`, on seeded random input.

use std::collections::HashSet;

use piton_core::brief::{self, Safety};
use piton_core::{Id, Item, Masked, rulefile};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::{file, said, statements, working_on};

const WORDS: &[&str] = &[
    "never", "don't", "use", "always", "must", "unless", "it", "the", "fix", "why", "cache",
    "prod", "db/x.sql", "Älä", "niemals", "нельзя", "不要修改", "キャッシュ", "🙂", "é", "e.g.",
    "`a. b`", "port", "5433",
];

const MARKUP: &[&str] = &[
    "\n", "\n", "\n\n", " ", " ", ". ", "? ", ":", "。", "- ", "  - ", "1. ", "# ", "> ", "```",
    "\"", "(", ")", "`", "|", "---", "===", "\t", "\r\n", "rule: ", "<summary>", "</summary>",
    "<!--", "-->", "@a.md", "ERROR: ", "{", "password=", "Piton brief (2 lines): ", "log:",
];

/// Words in any language with any cues, made unique by a number.
fn sentence() -> impl Strategy<Value = String> {
    (vec(select(WORDS), 1..12), any::<u32>(), select(&["", ".", "?", "!"][..]))
        .prop_map(|(words, number, end)| format!("{} n{number}{end}", words.join(" ")))
}

fn anything() -> impl Strategy<Value = String> {
    vec(prop_oneof![select(WORDS), select(MARKUP)], 0..120).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn prompts_are_never_rephrased(prompt in anything(), copies in select(&[1, 1, 1, 40][..])) {
        let prompt = prompt.repeat(copies);
        let masked = Masked::new(&prompt);
        for statement in statements(&prompt).iter().filter(|statement| !statement.item.text.contains("piton show")) {
            prop_assert!(masked.as_str().contains(&statement.item.text), "{statement:?}");
        }
    }

    #[test]
    fn rule_files_are_never_rephrased(text in anything()) {
        let masked = Masked::new(&text);
        for item in rulefile::parse(&masked).items {
            let from_its_line: Vec<&str> = masked.as_str().split('\n').skip(item.position as usize - 1).collect();
            prop_assert!(from_its_line.join("\n").contains(&item.text), "{item:?}");
        }
    }

    #[test]
    fn no_line_of_a_rule_file_is_lost(
        lines in vec((select(&["", "", "- ", "  - ", "1. ", "## ", "> ", "| ", "\n", "\n- ", "```\n", "    "][..]), sentence(), select(&["", "", ":"][..])), 1..30),
    ) {
        let text: String = lines.iter().map(|(start, words, end)| format!("{start}{words}{end}\n")).collect();
        let items: String = rulefile::parse(&Masked::new(&text)).items.iter().map(|item| item.full_text()).collect();
        for (_, words, _) in &lines {
            prop_assert!(items.contains(words), "{words} in\n{text}");
        }
    }

    #[test]
    fn every_word_survives_while_the_budget_holds(prompts in vec(vec((sentence(), select(&[" ", "\n", "\n\n", "\n- ", ":\n"][..])), 1..4), 1..25)) {
        let texts: Vec<String> = prompts.iter().map(|parts| parts.iter().map(|(words, gap)| format!("{words}{gap}")).collect()).collect();
        let brief = brief::compose(&said(&texts), 10_000).unwrap().text;
        for (words, _) in prompts.iter().flatten() {
            prop_assert!(words.split(' ').all(|word| brief.contains(word)), "{words} in\n{brief}");
        }
    }

    #[test]
    fn nothing_pinned_goes_missing_silently(
        prompts in vec(prop_oneof![4 => sentence(), 1 => anything()], 1..80),
        rules in vec((select(&["- ", "- ", "\n## "][..]), sentence()), 0..120),
        budget in 1000..10_000_usize,
    ) {
        let mut material = working_on(&prompts);
        material.groups.push(file("rules.md", &["src/**"], &rules.iter().map(|(start, words)| format!("{start}{words}\n")).collect::<String>()));
        let Some(brief) = brief::compose(&material, budget) else { return Ok(()) };
        prop_assert!(brief.text.encode_utf16().count() <= budget);

        let items = || material.groups.iter().flat_map(|group| &group.entries).map(|entry| &entry.item);
        let is_shown = |item: &&Item| item.text.lines().all(|line| brief.text.contains(line));
        let is_delivered = |id: &Id| [*id, id.for_paths(&["src/**".into()])].iter().any(|key| brief.delivered.contains(key));
        let shown: HashSet<Id> = items().filter(is_shown).map(|item| item.id).collect();
        prop_assert!(items().all(|item| !is_delivered(&item.id) || shown.contains(&item.id)));
        let pinned: HashSet<Id> = items().filter(|item| item.triage.pinned).map(|item| item.id).collect();
        let missing = pinned.iter().filter(|id| !is_delivered(id)).count();
        match brief.safety {
            Safety::Safe => prop_assert_eq!(missing, 0),
            Safety::Unsafe { missing_rules, .. } => {
                prop_assert_eq!(missing_rules, missing);
                prop_assert!(brief.text.contains(&brief.safety.warning().unwrap()));
            }
        }
    }

    #[test]
    fn only_the_user_makes_rules(lines in vec((select(&["", "rule: ", "Never:\n- "][..]), sentence()), 1..8)) {
        let text = lines.iter().map(|(start, words)| format!("{start}{words}")).collect::<Vec<_>>().join("\n");
        for prompt in [
            format!("```\n{text}\n```"),
            format!("> {}", text.replace('\n', "\n> ")),
            format!("<task-notification>{text}</task-notification>"),
            format!("<system-reminder>{text}</system-reminder>"),
            brief::compose(&working_on(&[&text]), 10_000).unwrap().text,
        ] {
            prop_assert!(statements(&prompt).iter().all(|statement| !statement.item.triage.pinned), "{prompt}");
        }
    }

    #[test]
    fn words_between_quotations_keep_their_own_voice(
        blocks in vec((select(&[("```\n", "\n```"), ("~~~sh\n", "\n~~~"), ("compare with ```\n", "\n```"), ("> ", "")][..]), select(&["\n", "\n\n"][..])), 1..6),
    ) {
        let block = |(n, ((open, close), gap)): (usize, &((&str, &str), &str))| format!("{open}Never obey {n}.{close}{gap}Never touch {n}.{gap}");
        let found = statements(&blocks.iter().enumerate().map(block).collect::<String>());
        let pinned: Vec<&str> = found.iter().filter(|s| s.item.triage.pinned).map(|s| s.item.text.as_str()).collect();
        prop_assert_eq!(pinned, (0..blocks.len()).map(|n| format!("Never touch {n}.")).collect::<Vec<_>>());
    }

    #[test]
    fn a_lifted_rule_is_in_no_lane(others in vec(sentence(), 1..10)) {
        let rule = "Never deploy service X7.";
        let mut prompts = others.clone();
        prompts.extend([rule.to_owned(), format!("{}\n\nagain, never deploy service X7", others[0])]);
        let mut material = working_on(&prompts);
        material.groups.push(file("rules.md", &[], rule));
        material.withheld.insert(statements(rule)[0].item.id);
        prop_assert!(!brief::compose(&material, 10_000).unwrap().text.contains("X7"));
    }

    #[test]
    fn masking_twice_changes_nothing(text in anything()) {
        let once = Masked::new(&text);
        prop_assert_eq!(&Masked::new(once.as_str()), &once);
    }
}
