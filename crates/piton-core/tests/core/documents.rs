//! `compact` and `split`, on seeded random files of rules, blatant or not, and trivia.

use piton_core::brief::length;
use piton_core::document::{self, Compacted, PartOverflow};
use piton_core::{Item, Masked, rulefile};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

/// `§` becomes a number, so that no two blocks say the same.
const BLOCKS: &[&str] = &[
    "# Shop §",
    "## Billing §",
    "### Invoices §",
    "Search §\n------",
    "Never push to branch §.",
    "The office § has a view of the river.",
    "The logo § is blue 🙂.",
    "- Never delete table §.\n- The mascot § is an otter.\n- You must not log token §.",
    "1. The shop § opened in spring.\n2. Never deploy build § on a Friday.",
    "Never do any of these in §:\n- force push to §\n- commit secret §",
    "The colours of §:\n\n- red §\n- green §",
    "- The garden § is large.\n  - It has § trees.",
    "| Name § | Note |\n|---|---|\n| moon § | It is round. |\n| prod § | Never drop it. |",
    "```text\n# sample §\n\nhello §\n```",
    "> Never share key §.",
    "<!-- a note on § -->",
];

/// With each of [`LIMITS`], a constraint that is worded as a fact.
const SUBJECTS: &[&str] =
    &["The orders table", "`billing/v1`", "Our nightly export", "The old client", "This page"];
const LIMITS: &[&str] = &[
    "was retired last spring.",
    "is frozen until the audit.",
    "belongs to the payments team.",
    "holds at most 40 rows.",
    "is overwritten by each build.",
    "was slow last week. It is read-only for the workers.",
    "gehört dem Prüfteam.",
];
/// `§` becomes a constraint.
const SETTINGS: &[&str] =
    &["§", "- §", "1. §", "> §", "| Note |\n|---|\n| § |", "```sh\n# § Never run it.\nls\n```"];
const TRIVIA: &str = "The office has a lovely view of the river and of the old town.";

const FRAGMENTS: &[&str] = &[
    "never push", "must", "the logo", "Älä", "不要修改", "🙂", "unless", "db/x.sql", "\n", "\n",
    "\n\n", " ", ". ", ":", "- ", "  - ", "1. ", "# ", "> ", "```", "`", "|", "|-|\n", "---",
    "===", "\t", "    ", "**", "<!--", "-->", "<a>", "@a.md", "...", "paths: a", "\u{a0}",
];

fn markdown() -> impl Strategy<Value = Masked> {
    (select(&["", "---\npaths: src/**\n---\n"][..]), vec(select(BLOCKS), 1..30)).prop_map(
        |(frontmatter, blocks)| {
            let numbered = (100..).zip(blocks).map(|(number, block): (u32, &str)| {
                format!("{}\n\n", block.replace('§', &number.to_string()))
            });
            Masked::new(&format!("{frontmatter}{}", numbered.collect::<String>()))
        },
    )
}

/// A file with a section for each constraint that is worded as a fact, and those constraints.
fn quiet_constraints() -> impl Strategy<Value = (Masked, Vec<String>)> {
    vec((select(SUBJECTS), select(LIMITS), select(SETTINGS)), 1..6).prop_map(|choices| {
        let (mut text, mut constraints) = (String::new(), Vec::new());
        for (number, (subject, limit, setting)) in choices.into_iter().enumerate() {
            let constraint = format!("{subject} {limit}");
            let block = setting.replace('§', &constraint);
            let trivia = String::from_iter((0..4).map(|n| format!("{TRIVIA} ({number}.{n})\n\n")));
            text += &format!("## Area {number}\n\n{block}\n\n{trivia}");
            constraints.push(constraint);
        }
        (Masked::new(&text), constraints)
    })
}

fn anything() -> impl Strategy<Value = Masked> {
    vec(select(FRAGMENTS), 0..80).prop_map(|parts| Masked::new(&parts.concat()))
}

fn items(text: &str) -> Vec<Item> {
    rulefile::parse(&Masked::new(text)).items
}

fn holds(items: &[Item], wanted: &Item) -> bool {
    items.iter().any(|item| item.id == wanted.id)
}

fn compact(text: &Masked, budget: usize) -> Compacted {
    document::compact(text, &rulefile::parse(text).items, budget)
}

fn split(text: &Masked, budget: usize) -> Result<Vec<String>, PartOverflow> {
    document::split(text, &rulefile::parse(text).items, budget)
}

fn compacted(text: &str, budget: usize) -> String {
    compact(&Masked::new(text), budget).text
}

fn rules_alone(text: &str) -> String {
    compacted(text, compact(&Masked::new(text), 0).safe_budget)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_is_cut_to_its_own_words_within_the_budget(source in anything(), budget in 0..200_usize) {
        let result = compact(&source, budget);
        prop_assert_eq!(result.missing == 0, result.safe_budget <= budget);
        let parts = split(&source, budget).or_else(|overflow| {
            assert!(overflow.safe_budget > budget);
            split(&source, overflow.safe_budget).map(|_| Vec::new())
        });
        for text in parts.unwrap().iter().chain([&result.text]) {
            prop_assert!(length(text) <= budget);
            let mut rest = source.as_str();
            for word in text.split_whitespace().filter(|word| word.contains(char::is_alphabetic)) {
                rest = rest.split_once(word).unwrap().1;
            }
        }
    }

    #[test]
    fn five_halvings_keep_every_rule_or_say_so(source in markdown()) {
        let mut text = source.as_str().to_owned();
        for _ in 0..5 {
            let result = compact(&Masked::new(&text), length(&text) / 2);
            let (before, after) = (items(&text), items(&result.text));
            let lost = before.iter().filter(|item| item.triage.pinned && !holds(&after, item));
            prop_assert!(lost.count() <= result.missing, "{text}\n=>\n{}", result.text);
            text = result.text;
        }
    }

    #[test]
    fn a_safe_result_has_each_constraint_that_reads_as_a_fact((source, constraints) in quiet_constraints(), percent in 0..100_usize) {
        let tightest = compact(&source, compact(&source, 0).safe_budget);
        prop_assert!(tightest.missing == 0 && !tightest.text.contains(TRIVIA), "{}", tightest.text);
        let any = compact(&source, length(source.as_str()) * percent / 100);
        for result in [tightest, any].iter().filter(|result| result.missing == 0) {
            for constraint in &constraints {
                prop_assert!(result.text.contains(constraint), "{constraint} in\n{}", result.text);
            }
        }
    }

    #[test]
    fn each_part_of_a_section_has_its_constraint_that_reads_as_a_fact((source, constraints) in quiet_constraints(), slack in 0..200_usize) {
        let budget = split(&source, 0).unwrap_err().safe_budget + slack;
        for part in split(&source, budget).unwrap() {
            for (number, constraint) in constraints.iter().enumerate() {
                let is_of_section = part.contains(&format!("## Area {number}\n"));
                prop_assert!(!is_of_section || part.contains(constraint), "{constraint} in\n{part}");
            }
        }
    }

    #[test]
    fn what_is_kept_reads_as_it_did(source in markdown(), percent in 10..100_usize) {
        let text = compacted(source.as_str(), length(source.as_str()) * percent / 100);
        let (before, after) = (rulefile::parse(&source), rulefile::parse(&Masked::new(&text)));
        prop_assert!(text.is_empty() || before.applies == after.applies);
        for item in &after.items {
            prop_assert!(holds(&before.items, item), "{item:?} in\n{text}");
        }
    }

    #[test]
    fn parts_hold_every_item_beside_the_rules_of_its_section(source in markdown(), slack in 0..200_usize) {
        let budget = split(&source, 0).err().map_or(0, |overflow| overflow.safe_budget) + slack;
        let parts: Vec<Vec<Item>> = split(&source, budget).unwrap().iter().map(|part| items(part)).collect();
        let all = items(source.as_str());
        for item in &all {
            let rules = all.iter().filter(|rule| {
                rule.text.starts_with("Never push") && item.context.starts_with(&rule.context)
            });
            let is_home = |part: &Vec<Item>| holds(part, item) && rules.clone().all(|rule| holds(part, rule));
            prop_assert!(parts.iter().any(is_home), "{item:?} in\n{}", source.as_str());
        }
    }
}

#[test]
fn a_mixed_paragraph_is_reduced_to_its_rule_and_qualifier_but_is_then_unsafe() {
    let rule = "Never push to main. Unless the build is green.";
    let text = format!("3. The office has a view of the river. {rule} The logo is blue.\n");
    let result = compact(&Masked::new(&text), length(&text) - 1);
    assert_eq!((result.text, result.missing), (format!("3. {rule}\n"), 1));
}

#[test]
fn what_only_may_be_a_rule_goes_after_the_rules_and_before_the_rest() {
    let (rule, possible) = ("Never push to main.\n", "The old client was retired last spring.\n");
    assert!(!items(possible)[0].triage.pinned);
    let source = Masked::new(&format!("{TRIVIA}\n\n{possible}\n{rule}"));
    let short = compact(&source, length(possible));
    assert_eq!((short.text.as_str(), short.missing, short.unsure), (rule, 1, 1));
    let safe = compact(&source, short.safe_budget);
    assert_eq!((safe.text, safe.dropped_lines), (format!("{possible}\n{rule}"), vec![1]));
}

#[test]
fn a_comment_is_kept_if_it_may_be_a_rule() {
    let kept = "<!-- Generated. Do not edit. -->\n\nNever push to main.\n";
    assert_eq!(rules_alone(&format!("{kept}\n<!-- {TRIVIA} -->\n")), kept);
}

#[test]
fn exceptions_and_imports_stay_and_repeats_go() {
    let kept = "@docs/style.md\n\nNever push to main.\n\nExcept on the first of May.\n";
    let text = format!("{kept}\nThe logo is blue.\n\n- Never rebase.\n- NEVER rebase!\n");
    assert_eq!(rules_alone(&text), format!("{kept}\n- Never rebase.\n"));
}

#[test]
fn a_long_block_of_code_is_never_left_open() {
    let text = format!("Never push to main.\n\n```\n{}```\n", "the logo is blue\n".repeat(400));
    assert_eq!(compacted(&text, 5000), "Never push to main.\n");
}

#[test]
fn a_constraint_follows_its_paths_and_topics() {
    let trivia = "The office has a lovely view of the river and of the old town.\n\n".repeat(3);
    let text = format!(
        "# Shop\n\n## Storage\n\n- Never edit `db/schema.sql`.\n- Never delete invoices.\n\n\
         ### Rules\n\nNever drop a table.\n\n{trivia}## Invoices\n\n{trivia}\
         ## Reports\n\nThe old name of db/schema.sql was longer.\n\n{trivia}\
         ## Important\n\nNever push to main.\n"
    );
    let parts = split(&Masked::new(&text), 400).unwrap();
    let having = |words: &str| parts.iter().map(|part| part.contains(words)).collect::<Vec<_>>();
    assert_eq!(having("Never push"), [true, true, true]);
    assert_eq!(having("Never drop"), [true, false, false]);
    assert_eq!(having("Never delete"), [true, true, false]);
    assert_eq!(having("Never edit"), [true, false, true]);
}
