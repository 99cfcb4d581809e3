use piton_core::brief::{self, Material, Safety};

use crate::{file, said, statements, working_on};

fn text(material: &Material) -> String {
    brief::compose(material, 10_000).unwrap().text
}

fn rulebook(count: usize) -> String {
    (0..count).map(|n| format!("- Never call service {n} from a request handler.\n")).collect()
}

#[test]
fn a_brief_reads_as_attributed_statements() {
    let mut material = working_on(&[
        "Use pnpm, not npm. Add a cart page. It needs a total.",
        "Never:\n- push to main\n- edit the lockfile",
        "ok",
        "staging shares its database with production",
        "now add checkout, and don't touch the cart",
        "add a receipt",
    ]);
    material.groups.push(file(
        "web.md",
        &["web/**"],
        "# Web\n\nAvoid:\n- inline styles\n\nPages are static.\n\n## Forms\nValidate twice.",
    ));
    insta::assert_snapshot!(text(&material));
}

#[test]
fn nothing_to_say_is_no_brief() {
    assert_eq!(brief::compose(&said(&["<task-notification>done"]), 10_000), None);
}

#[test]
fn a_request_that_is_only_a_rule_is_said_once() {
    assert_eq!(text(&working_on(&["never push"])).matches("never push").count(), 1);
}

#[test]
fn each_prompt_is_one_entry_of_what_was_said() {
    let long = "Look at this:\n```\nexit 3\n```\nThen check:\n- the logs\n- the queue\n\nThanks a lot, really.";
    let text = text(&said(&[long, "add a cart page"]));
    let entries = Vec::from_iter(text.lines().filter(|line| line.starts_with("- ")));
    assert_eq!(entries, ["- Look at this:", "- add a cart page"], "{text}");
    assert!(
        text.contains("  - Then check:\n    - the logs\n    - the queue\n  - Thanks"),
        "{text}"
    );
}

#[test]
fn an_exception_stands_beside_its_rule() {
    let mut material = said(&[
        "Never run git push.", "Never edit vendor/.", "you may push to forks",
        "tabs are fine in Makefiles",
    ]);
    material.groups.push(file("style.md", &[], "- Never use tabs.\n- Never use var."));
    let limited = [&material.groups[0], &material.groups[1]].map(|group| group.entries[0].item.id);
    for (entry, rule) in material.groups[0].entries[2..].iter_mut().zip(limited) {
        entry.item.triage = entry.item.triage.as_exception();
        entry.limits = Some(rule);
    }
    let text = text(&material);
    for pair in [
        "- Never run git push.\n  - The user added later: you may push to forks\n- Never edit",
        "- Never use tabs.\n  - The user added later: tabs are fine in Makefiles\n- Never use var",
    ] {
        assert!(text.contains(pair), "{text}");
    }
}

#[test]
fn chat_outlasts_a_rulebook_that_cannot_fit() {
    let mut material = working_on(&["never push", "staging is production", "add a cart page"]);
    material.groups.push(file("big.md", &[], &rulebook(1000)));
    let text = text(&material);
    for words in ["never push", "staging is production", "add a cart page", "No room for "] {
        assert!(text.contains(words), "{words}");
    }
}

#[test]
fn acknowledgements_and_pastes_go_before_other_words() {
    let mut prompts = vec![
        "ok thanks".to_owned(),
        "```\nsome small paste\n```".into(),
        "the cache is per region".into(),
    ];
    prompts.extend((0..400).map(|n| format!("why is page {n} slow to load on a cold start?")));
    let text = text(&said(&prompts));
    assert!(text.contains("the cache is per region") && text.contains("No room for"));
    assert!(!text.contains("some small paste") || !text.contains("ok thanks"));
}

#[test]
fn a_request_that_cannot_fit_keeps_its_ends_and_says_so() {
    let steps: String = (0..150).map(|n| format!("Then migrate table {n}. ")).collect();
    let mut material = working_on(&[format!("Start here. {steps}Finish there.")]);
    material.groups.push(file("big.md", &[], &rulebook(1000)));
    let brief = brief::compose(&material, 10_000).unwrap();
    assert!(matches!(brief.safety, Safety::Unsafe { cut_request: Some(_), .. }));
    assert!(
        ["Start here.", "[…]", "Finish there.", "piton show"]
            .iter()
            .all(|words| brief.text.contains(words))
    );
}

#[test]
fn words_after_a_pasted_brief_are_the_users() {
    let brief = text(&said(&["never push", "use pnpm", "add a cart", "why?"]));
    let partial: Vec<&str> = brief.lines().take(4).collect();
    for pasted in [brief.clone(), partial.join("\n")] {
        let found = statements(&format!("{pasted}\n\nalso never rebase"));
        assert_eq!(
            found.iter().map(|statement| &statement.item.text).collect::<Vec<_>>(),
            ["also never rebase"]
        );
    }
}

#[test]
fn a_carried_copy_does_not_hide_a_pinned_rule() {
    let mut prompts = vec!["run make lint".to_owned()];
    prompts.extend((0..600).map(|n| format!("service {n} is slow today")));
    let mut material = said(&prompts);
    material.groups.push(file("rules.md", &[], "Run make lint"));
    for (group, is_pinned) in material.groups.iter_mut().zip([false, true]) {
        group.entries[0].item.triage.pinned = is_pinned;
    }
    assert!(text(&material).contains("rules.md says this:\n- Run make lint"));
}

#[test]
fn sub_entries_stay_below_their_entry() {
    let text = text(&said(&["On the release branch:\n- Never:\n  - rebase\n- Always:\n  - merge"]));
    assert!(text.ends_with("rules in this session, oldest first:\n- On the release branch:\n  - Never:\n    - rebase\n  - Always:\n    - merge"), "{text}");
}
