//! A brief that is too long for one hook.

use piton_core::brief::{self, BriefItem, Group, GroupSource, Material, Safety, length, parts};
use piton_core::checks::CheckOrigin;
use piton_core::{Item, Masked};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::{file, said, statements, working_on};

const PART_LEN: usize = 2000;

fn saved(rules: impl IntoIterator<Item = String>) -> Group {
    let entry = |text: String| BriefItem {
        item: Item::declared(&Masked::new(&text)),
        prompt: None,
        check_origin: CheckOrigin::Command,
        limits: None,
    };
    let entries = rules.into_iter().map(entry).collect();
    Group { source: GroupSource::Saved { paths: Vec::new() }, entries }
}

fn only(group: Group) -> Material {
    Material { groups: vec![group], ..Material::default() }
}

fn split(material: &Material) -> Vec<String> {
    let (brief, parts) = parts::compose(material, 60 * PART_LEN, PART_LEN, 60).unwrap();
    assert_eq!(brief.safety, Safety::Safe);
    parts
}

/// The letters and digits of a text, which a cut or an indentation does not change.
fn letters(text: &str) -> String {
    text.chars().filter(|character| character.is_alphanumeric()).collect()
}

#[test]
fn a_short_brief_is_one_part_that_does_not_say_so() {
    let material = said(&["Never push."]);
    assert_eq!(split(&material), [brief::compose(&material, PART_LEN).unwrap().text]);
}

#[test]
fn each_part_repeats_what_its_first_item_stands_under() {
    let entries = String::from_iter((0..200).map(|n| format!("- `gen/client{n}/`\n")));
    let text = format!("# Safety\n\n## Generated code\n\nNever edit these:\n\n{entries}");
    let parts = split(&only(file("RULES.md", &[], &text)));
    assert_eq!(parts.len(), 3);
    for (index, part) in parts.iter().enumerate() {
        assert!(part.lines().next().unwrap().contains(&format!("part {} of 3", index + 1)));
        let (above, _) = part.split_once("\n  - `gen/").unwrap();
        assert!(above.contains("RULES.md"), "{part}");
        assert!(above.ends_with("## Generated code\n- Never edit these:"), "{part}");
    }
}

#[test]
fn a_rule_longer_than_a_part_says_where_it_goes_on() {
    for filler in ["and table ", "ünd🙂", "and this.\n"] {
        let rule = format!("Never drop {}or the last one.", filler.repeat(3000 / length(filler)));
        let parts = split(&only(saved([rule.clone()])));
        let [first, second] = &parts[..] else { panic!("{parts:?}") };
        let first = first.strip_suffix("(This continues in part 2.)").unwrap();
        let (_, second) = second.split_once("(Continued from part 1.)").unwrap();
        assert!(letters(&format!("{first}{second}")).ends_with(&letters(&rule)));
    }
}

#[test]
fn an_exception_is_in_the_same_part_as_its_rule() {
    let rule = |n| format!("Never edit folder {n}.");
    let exception = |n| format!("You can edit the notes in folder {n}.");
    let mut group = saved((0..100).flat_map(|n| [rule(n), exception(n)]));
    for pair in group.entries.chunks_mut(2) {
        pair[1].limits = Some(pair[0].item.id);
    }
    let parts = split(&only(group));
    assert!(parts.len() > 3);
    for n in 0..100 {
        assert!(parts.iter().any(|part| part.contains(&rule(n)) && part.contains(&exception(n))));
    }
}

#[test]
fn rules_said_in_one_paragraph_are_split_between_them() {
    let rules = Vec::from_iter((0..200).map(|n| format!("Never edit `gen/client{n}/`.")));
    let parts = split(&said(&[rules.join(" ")]));
    assert!(parts.len() > 2);
    for rule in rules {
        assert_eq!(parts.iter().filter(|part| part.contains(&rule)).count(), 1, "{rule}");
    }
}

#[test]
fn a_long_task_is_split_at_the_ends_of_its_lines() {
    let lines = Vec::from_iter((0..200).map(|n| format!("Rename field {n} in the schema")));
    let parts = split(&Material { keeps_pastes: true, ..working_on(&[lines.join(".\n")]) });
    assert!(parts.len() > 3);
    let heading = parts[0].lines().nth(2).unwrap();
    for (index, part) in parts.iter().enumerate().skip(1) {
        assert!(part.contains(&format!("{heading}\n  (Continued from part {index}.)\nRename")));
    }
    for line in lines {
        assert_eq!(parts.iter().filter(|part| part.contains(&line)).count(), 1, "{line}");
    }
}

#[test]
fn forty_thousand_characters_of_rules_fit_beside_a_long_task_and_much_chat() {
    // Very long rules leave much of each part unused, and so less room for the task.
    for (rule_len, task_lines) in [(40, 900), (200, 900), (2000, 500)] {
        let mut prompts = Vec::from_iter((0..200).map(|n| format!("Why is route {n} so slow?")));
        prompts.push(String::from_iter((0..task_lines).map(|n| format!("Rename field {n}.\n"))));
        let mut material = Material { keeps_pastes: true, ..working_on(&prompts) };
        let rule = |n| format!("{:x<rule_len$}", format!("Never touch table {n} of "));
        let rules = Vec::from_iter((0..40_000 / rule_len).map(rule));
        material.groups.push(saved(rules.clone()));
        let (_, parts) = parts::compose(&material, 60_000, 10_000, 6).unwrap();
        let text = parts.join("\n");
        assert!(parts.len() <= 6 && text.contains("Rename field 0."));
        assert!(rules.iter().all(|rule| text.contains(rule)), "{rule_len}");
    }
}

fn words() -> impl Strategy<Value = String> {
    const WORDS: &[&str] = &["never", "use", "the", "cache", "нельзя", "不要修改", "🙂", "`a. b`"];
    (vec(select(WORDS), 1..25), any::<u32>())
        .prop_map(|(words, number)| format!("{} n{number}x", words.join(" ")))
}

fn text_of(gaps: &'static [&'static str], max_pieces: usize) -> impl Strategy<Value = String> {
    vec((words(), select(gaps)), 1..max_pieces)
        .prop_map(|pieces| pieces.into_iter().map(|(words, gap)| words + gap).collect())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_item_is_whole_in_one_part_with_its_context(
        rules in vec(text_of(&[". ", "\n", "\n- ", "\n# ", "\n\n", "\n  - "], 4), 0..20),
        rule_file in text_of(&[".\n- ", ".\n- ", ":\n  - ", ".\n  - ", ".\n\n## ", ".\n\n# ", ".\n\n"], 40),
        prompts in vec(text_of(&[". ", ". ", "。", "\n", "\n\n", ":\n- ", "\n> "], 30), 1..5),
        max_parts in 1..12usize,
    ) {
        let mut material = working_on(&prompts);
        material.groups.extend([saved(rules), file("RULES.md", &[], &rule_file)]);
        let (brief, parts) = parts::compose(&material, 12 * PART_LEN, PART_LEN, max_parts).unwrap();

        prop_assert!(parts.len() <= max_parts);
        for part in &parts {
            prop_assert!(length(part) <= PART_LEN, "{part}");
            prop_assert!(statements(part).is_empty(), "a pasted part is not recognised: {part}");
        }
        let parts = Vec::from_iter(parts.iter().map(|part| letters(part)));
        for group in &material.groups {
            let items = group.entries.iter().map(|entry| &entry.item);
            for item in items.filter(|it| brief.delivered.contains(&it.id) && length(&it.full_text()) < PART_LEN / 3) {
                let holders = Vec::from_iter(parts.iter().filter(|part| part.contains(&letters(&item.text))));
                prop_assert!(!holders.is_empty(), "{item:?} is cut in {}", brief.text);
                if group.source != GroupSource::Chat {
                    let has_context = |part: &&String| item.context.lines().all(|line| part.contains(&letters(line)));
                    prop_assert!(holders.iter().any(has_context), "{item:?} lacks its context in {}", brief.text);
                }
            }
        }
    }
}
