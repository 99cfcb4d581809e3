//! A rulebook too large for a brief, and the commands that search.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, assert_lacks};

/// Long, so that it loses its place in the brief to the short ones.
pub fn obscure(rule: &str) -> String {
    format!("{rule}, as was agreed after a long and tedious talk between the people concerned.")
}

/// A project whose brief has no room for `rules`.
pub fn overflowing(rules: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    let filler = (0..600).map(|n| format!("- Never leak secret {n}.\n"));
    let book: String = filler.chain(rules.iter().map(|rule| format!("- {rule}\n"))).collect();
    sandbox.write(".claude/constraints.md", book);
    sandbox
}

#[test]
fn a_prompt_brings_the_rule_that_it_needs_once_between_compactions() {
    let money = obscure("Amounts are integers in cents");
    let dates = obscure("Timestamps are stored in UTC");
    let sandbox = overflowing(&[&money, &dates]);
    let session = sandbox.session("s");
    assert_lacks(&session.start("startup").context, &[&money, &dates]);

    let first = session.say("add a discount to the invoice").context;
    assert_has(&first, &[&money]);
    assert_lacks(&first, &[&dates]);
    assert_lacks(&session.say("now a refund on that invoice").context, &[&money]);
    session.say("rename the helper module to utils");
    assert_lacks(&session.compact(), &[&money]);
    assert_has(&session.say("and a price with tax").context, &[&money]);
}

#[test]
fn a_letter_that_picks_from_a_menu_brings_nothing() {
    let rule = obscure("Write it in C");
    let sandbox = overflowing(&[&rule]);
    let session = sandbox.started("s");
    assert_eq!(session.say("C").context, "");
    assert_has(&session.say("write it in C").context, &[&rule]);
}

#[test]
fn a_prompt_brings_at_most_5000_characters() {
    let rules = Vec::from_iter((0..100).map(|n| obscure(&format!("Price {n} is in cents"))));
    let sandbox = overflowing(&Vec::from_iter(rules.iter().map(String::as_str)));
    let session = sandbox.started("s");
    let more = session.say("add a discount to the invoice").context;
    assert!((4500..=5000).contains(&more.len()), "{more}");
    assert_lacks(&more, &["No room for"]);
    assert_eq!(session.say("ok thanks").context, "");
}

#[test]
fn a_book_that_fits_is_not_sent_again() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["rules", "add", "Amounts are integers in cents."]);
    assert_eq!(sandbox.started("s").say("add a discount to the invoice").context, "");
}

#[test]
fn the_gravest_rule_has_a_place_in_the_brief() {
    let sandbox = Sandbox::new();
    let grave = "Never run migrations against the production database.";
    let trifles = (0..400).map(|n| format!("- Always name helper functions in style {n}.\n"));
    sandbox.write(".cursorrules", trifles.collect::<String>() + "- " + grave);
    assert_has(&sandbox.session("s").start("startup").context, &[grave, "No room for"]);
}

#[test]
fn a_compaction_in_mid_turn_keeps_the_rule_for_the_request() {
    let money = obscure("Amounts are integers in cents");
    let sandbox = overflowing(&[&money]);
    let session = sandbox.started("s");
    session.ask("add a discount to the invoice");
    assert_has(&session.compact(), &[&money]);
}

#[test]
fn a_subagent_gets_the_rules_for_its_errand() {
    let money = obscure("Amounts are integers in cents");
    let sandbox = overflowing(&[&money]);
    sandbox.ok(&["rules", "add", "--path", "web/**", "Never use inline styles."]);
    let session = sandbox.started("s");
    session.call("Agent", json!({"prompt": "Add a discount to the invoice in web/cart.ts"}));
    let brief = |id| session.subagent(id, "general-purpose").send("SubagentStart").context;
    assert_has(&brief("a"), &[&money, "inline styles"]);
    assert_lacks(&brief("b"), &[&money, "inline styles"]);
}

#[test]
fn a_call_brings_the_rules_that_name_its_command_or_path() {
    let command = obscure("`terraform plan` takes the state lock");
    let path = obscure("The files in db/seeds are read by the demo");
    let subcommand = obscure("`git blame` takes minutes");
    let sandbox = overflowing(&[&command, &path, &subcommand]);
    let session = sandbox.started("s");
    // These only look, so nothing but a name can bring a rule.
    assert_eq!(session.bash("git log && git status").context, "");
    assert_has(&session.bash("git blame a.rs").context, &[&subcommand]);
    assert_has(&session.bash("cd infra && terraform plan").context, &[&command]);
    assert_eq!(session.bash("terraform plan").context, "");
    assert_has(&session.edit("db/seeds/users.sql").context, &[&path]);
}

#[test]
fn a_call_brings_the_rule_for_what_it_is_about_to_do() {
    let money = obscure("Amounts of money are integers in cents");
    let sandbox = overflowing(&[&money]);
    let text = "ALTER TABLE invoices ADD price FLOAT, ADD discount FLOAT";
    let patch = format!("*** Begin Patch\n*** Add File: a.sql\n+{text}\n*** End Patch");
    let calls = [
        ("Bash", json!({"command": format!("psql -c '{text}'")})),
        ("Bash", json!({"command": "./run 7", "description": "Round the price and discount"})),
        ("Write", json!({"file_path": "a.sql", "content": text})),
        ("Edit", json!({"file_path": "a.sql", "old_string": "x", "new_string": text})),
        ("Write", json!({"file_path": "price/discount_total.py", "content": ""})),
        ("apply_patch", json!({"command": patch})),
    ];
    for (number, (tool, input)) in calls.into_iter().enumerate() {
        let name = number.to_string();
        let session = sandbox.started(&name);
        assert_has(&session.call(tool, input.clone()).context, &[&money]);
        assert_eq!(session.call(tool, input).context, "");
    }
}

#[test]
fn a_call_that_only_looks_or_is_about_something_else_brings_nothing() {
    let sandbox = overflowing(&[&obscure("Amounts of money are integers in cents")]);
    let session = sandbox.started("s");
    let context = "price = discount + invoice\n";
    for (tool, input) in [
        ("Read", json!({"file_path": "price/discount_total.py"})),
        ("Bash", json!({"command": "grep -r price .", "description": "Find price and discount"})),
        ("Bash", json!({"command": "cargo build", "description": "Build the project"})),
        ("Write", json!({"file_path": "a.css", "content": "h1 { color: red }"})),
        (
            "Edit",
            json!({"file_path": "a.py", "old_string": context, "new_string": format!("{context}pass")}),
        ),
    ] {
        assert_eq!(session.call(tool, input.clone()).context, "", "{input}");
    }
}

#[test]
fn a_rule_that_is_added_or_reworded_is_found_at_once() {
    let (old, new) = (obscure("Always zorblat"), obscure("Always quuxify"));
    let sandbox = Sandbox::new();
    let found = |words| sandbox.json(&["rules", "search", words]).len();
    sandbox.write(".cursorrules", format!("- {old}"));
    sandbox.ok(&["rules", "add", "Never frobnicate"]);
    assert_eq!([found("zorblat"), found("quuxify"), found("snarf")], [1, 0, 0]);
    sandbox.write(".cursorrules", format!("- {new}"));
    sandbox.ok(&["rules", "add", "Never snarf"]);
    assert_eq!([found("zorblat"), found("quuxify"), found("snarf")], [0, 1, 1]);
}

#[test]
fn a_prompt_that_names_a_path_brings_its_rules_first() {
    let sandbox = overflowing(&[]);
    sandbox.ok(&["rules", "add", "--path", "web/**", "Never use inline styles."]);
    let more = sandbox.started("s").say("does web/cart.ts leak a secret?").context;
    assert_has(&more, &["inline styles"]);
}

#[test]
fn a_dropped_rule_is_not_brought() {
    let money = obscure("Amounts are integers in cents");
    let sandbox = overflowing(&[&money]);
    sandbox.ok(&["rules", "drop", &sandbox.id_of("in cents")]);
    assert_lacks(&sandbox.started("s").say("add a discount to the invoice").context, &[&money]);
    assert!(sandbox.json(&["rules", "search", "cents"]).is_empty());
}

#[test]
fn a_prompt_brings_nothing_from_an_earlier_session() {
    let sandbox = Sandbox::new();
    sandbox.started("old").say("don't push the migration yet");
    assert_eq!(sandbox.started("new").say("push the migration").context, "");
}

#[test]
fn search_ranks_by_topic_and_takes_any_text() {
    let sandbox = Sandbox::new();
    for rule in
        ["Amounts are integers in cents.", "Timestamps are stored in UTC.", "不要修改数据库"]
    {
        sandbox.ok(&["rules", "add", rule]);
    }
    let best = |words| sandbox.json(&["rules", "search", words])[0]["text"].clone();
    assert_eq!(best("a \"discount\" OR (price* --"), "Amounts are integers in cents.");
    assert_eq!(best("数据库"), "不要修改数据库");
    assert_has(&sandbox.error(&["rules", "search", " "]), &["nothing to search for"]);
}

#[test]
fn a_rule_of_several_sessions_is_suggested_until_it_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.started("a").say("never force push to main. use pnpm, not npm");
    sandbox.started("b").say("please don't ever force push main. use npm, not pnpm");
    let suggested = sandbox.json(&["rules", "suggest"]);
    assert_eq!(suggested.len(), 1, "{suggested:?}");
    assert_eq!(suggested[0]["sessions"], 2);
    sandbox.ok(&["rules", "keep", suggested[0]["id"].as_str().unwrap()]);
    assert!(sandbox.json(&["rules", "suggest"]).is_empty());
}
