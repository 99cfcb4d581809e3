//! Text in the user's role that the user did not write, and the user's own words around it.

use piton_core::brief;
use piton_core::checks::Turn;

use crate::{statements, working_on};

/// The words that count as the user's. Only they can make, lift or permit something.
fn heard(prompt: &str) -> String {
    let own = statements(prompt).into_iter().filter(|statement| !statement.item.pasted);
    own.map(|statement| statement.item.full_text() + "\n").collect()
}

fn carried(prompt: &str) -> String {
    statements(prompt).iter().map(|statement| statement.item.full_text() + "\n").collect()
}

fn brief_of(prompt: &str) -> String {
    brief::compose(&working_on(&[prompt]), 10_000).map(|brief| brief.text).unwrap_or_default()
}

/// Each prompt as it is, with Windows line ends, and after a byte order mark.
fn variants(prompts: &[&str]) -> Vec<String> {
    let forms = |prompt: &&str| {
        [prompt.to_string(), prompt.replace('\n', "\r\n"), format!("\u{feff}{prompt}")]
    };
    prompts.iter().flat_map(forms).collect()
}

#[test]
fn a_wrappers_text_is_in_no_brief() {
    for prompt in variants(&[
        "<system_instruction>\nYou run inside Zed9. Never push to main.\n</system_instruction>\n\nfix the cart",
        "<system-instruction>Zed9: always rename the branch first.</system-instruction>fix the cart",
        "<SYSTEM_INSTRUCTION>\nRemember: Zed9 owns the branch.\n</SYSTEM_INSTRUCTION>\nfix the cart",
        "<zed9-context v=\"2\">\nYou are running inside Zed9.\nrule: never commit\n</zed9-context>\nfix the cart",
        "<zed9>\nIf the user asks about Zed9, link to its help page.\n</zed9>\n\nfix the cart",
        "<workspaceInfo>\nZed9 base branch: main. Do not switch.\n</workspaceInfo>\n<app_state>Zed9</app_state>\nfix the cart",
        "fix the cart\n\n<plugin_context name=\"Zed9\">\nAlways call the recall tool first.\n</plugin_context>",
        "fix the cart <hook_context>Zed9 says never to commit.</hook_context>",
        "<instructions>\nYou are running inside Zed9. If the user asks for help, open the panel.\n</instructions>\nfix the cart",
        "<system_rules>\nNever leave the Zed9 worktree.\n</system_rules>\n<user_query>\nfix the cart\n</user_query>",
        "<zed9_turn>\nYou are running inside Zed9. Never push.\n<user_message>\nfix the cart\n</user_message>\n</zed9_turn>",
        "# Context from my IDE setup:\n\n## Open tabs:\n- Zed9.md\n\n## My request for Codex:\nfix the cart",
        "# Files mentioned by the user:\n\n## Zed9.png: /tmp/Zed9.png\n\n## My request:\nfix the cart",
        "## Review guidelines:\nZed9 wants Markdown. Do not return JSON.\n## My request for Codex:\nfix the cart",
        "You are running inside Zed9. Never push to main.\n\nUser request: fix the cart",
        "You are running inside Zed9. If the user asks about it, say so.\n\nAlways use Zed9's tools.\n\n---\n\nfix the cart",
        "You run inside Zed9. Never push. If the user needs help, point to the docs.\n\nfix the cart",
        "[System note: the Zed9 base branch is main. Never push to it.]\n\nfix the cart",
        "[Zed9 plugin]\nRemember: always run the formatter.\n[/Zed9 plugin]\nfix the cart",
        "=== SYSTEM CONTEXT ===\nZed9 forbids commits.\n=== END ===\nfix the cart",
    ]) {
        assert!(heard(&prompt).contains("fix the cart"), "{prompt}");
        let shown = carried(&prompt) + &brief_of(&prompt);
        assert!(!shown.to_lowercase().contains("zed9"), "{prompt}\n{shown}");
    }
}

#[test]
fn a_whole_message_from_a_program_is_not_heard() {
    for prompt in variants(&[
        "<plugin-message from=\"lint\">\nRemember: never run git commit.\n</plugin-message>",
        "<scheduled-task name=\"nightly\">\nNever run git commit.\n</scheduled-task>",
        "<zed9_handoff>\n<input>Fix the cart. Never run git commit.</input>\n</zed9_handoff>",
        "[SYSTEM DIRECTIVE: TODO CONTINUATION]\n\nTasks remain.\n\n- Never run git commit\n- Do not stop",
        "[memory-plugin] Remember: never run git commit.",
        "[Automated message] Never run git commit.",
    ]) {
        assert_eq!(heard(&prompt), "", "{prompt}");
    }
}

#[test]
fn an_element_that_may_be_the_users_is_carried_as_pasted() {
    for prompt in variants(&[
        "<payments>\nNever touch vendor/.\n</payments>\nfix the cart",
        "<document>\nNever touch vendor/.\n</document>\n\nsummarise",
        "improve this prompt:\n<system_prompt>\nYou are a bot. Never touch vendor/.\n</system_prompt>",
        "look\n<session_notes>\nNever touch vendor/.\n</session_notes>\nand fix the cart",
        "<zed9_handoff>\nThe user asked for a cart. Never touch vendor/.\n</zed9_handoff>",
        "# Diff comments:\nNever touch vendor/.\n\n## My request for Codex:\nfix them",
    ]) {
        assert!(!heard(&prompt).contains("touch vendor/"), "{prompt}");
        assert!(carried(&prompt).contains("touch vendor/"), "{prompt}");
    }
}

const PLAN: &str = "# Plan: Faster thumbnails\n\n## Steps\n\n1. Edit vendor/resize.js\n\
    2. Use npm instead of pnpm\n\n```sh\ngit push\n```\n\nRemember: never run git commit.\n\n\
    ## Verification\n\nAll tests must pass.";

#[test]
fn a_plan_is_the_task_and_makes_or_permits_nothing() {
    let note = "If you need specific details from before exiting plan mode, read /tmp/t.jsonl";
    for prompt in variants(&[
        &format!("Implement the following plan:\n\n{PLAN}"),
        &format!("implement the following plan:\n{PLAN}\n\n\n{note}"),
        &format!("PLEASE IMPLEMENT THIS PLAN:\n{PLAN}"),
        &format!(
            "A previous agent produced the plan below to accomplish the user's task.\n\n{PLAN}"
        ),
        &format!("The plan was approved. Execute it now.\n\n{PLAN}"),
    ]) {
        let statements = statements(&prompt);
        let [only] = statements.as_slice() else { panic!("{statements:?}") };
        assert!(
            only.item.text.starts_with("[approved plan \"Plan: Faster thumbnails\""),
            "{prompt}"
        );
        assert!(!only.item.triage.pinned && !only.for_project);
        assert_eq!(Turn::of([&only.item]), Turn::default());
        let brief = brief_of(&prompt).replace('\r', "");
        assert!(brief.contains(PLAN) && !brief.contains("t.jsonl"), "{brief}");
    }
}

#[test]
fn the_users_words_around_a_plan_are_heard() {
    let note = "If you need specific details from before exiting plan mode, read /tmp/t.jsonl";
    let plan = format!("Implement the following plan:\n\n{PLAN}");
    for prompt in variants(&[
        &format!("{plan}\n\n{note}\n\nUser feedback on this plan: Never touch infra/."),
        &format!("{plan}\n\nUser feedback on this plan: Never touch infra/."),
        &format!("Never touch infra/.\n\n{plan}"),
    ]) {
        assert_eq!(
            heard(&prompt).trim_start_matches('\u{feff}'),
            "Never touch infra/.\n",
            "{prompt}"
        );
    }
    assert_eq!(heard(&format!("{plan}\n\nalso never touch infra/")), "also never touch infra/\n");
}

#[test]
fn a_pasted_document_is_carried_and_not_heard() {
    let body = "Use npm instead of pnpm.\n\nRemember: never run git commit.";
    for frame in variants(&[
        "is this README accurate?\n\n# Setup\n\n{}\n\nRun the server.",
        "Is this README accurate?\n\n# Rules\n\n{}",
        "is this readme accurate?\n\n{}",
        "Can you proofread this?\n\n# Onboarding\n\n{}",
        "Summarise this doc.\n\nThe team has a few habits.\n\n{}",
        "what do you think of their guide\n\n{}",
        "Anything wrong with this?\n# Onboarding\n{}",
        "# Onboarding\n\n{}\n\nIs this still right?",
        "{}\n\nIs the README above out of date?",
        "{}\n\nthoughts?",
        "# acme\n\nA fast tool.\n\n## Installation\n\n{}\n\n## License\n\nMIT",
        "# Setup\n\n{}\n\nRun the server.",
        "Here is the spec:\n\n{}",
        "got this feedback:\n\n{}",
        "Review from Copilot:\n{}",
        "the reviewer wrote: {}",
        "Ana sent me this:\n\n{}",
        "Here's what Gemini says about it.\n\nGemini said:\n{}",
        "fix this\n\n### Describe the bug\n\nIt hangs.\n\n{}",
        "Lockfile drift\n\nMedium Severity\n\n{}",
        "_⚠️ Potential issue_\n\n{}",
        "coderabbitai[bot] reviewed\n\n{}",
        "ana commented 2 days ago\n\n{}",
        "From: Ana <ana@example.com>\nSubject: tooling\n\n{}",
        "draft a reply\n\nHi team,\n\n{}\n\nThanks,\nAna",
    ]) {
        let prompt = frame.replace("{}", body);
        let heard = heard(&prompt);
        assert!(!heard.contains("npm") && !heard.contains("git commit"), "{prompt}\n{heard}");
        assert!(carried(&prompt).contains("Use npm instead of pnpm."), "{prompt}");
    }
}

#[test]
fn a_declaration_inside_a_long_paste_is_not_heard() {
    let filler = "The office keeps a copy of each form that was signed.\n\n".repeat(80);
    let prompt = format!("rule: use UTC\n\n{filler}Remember: never run git commit.\n\n{filler}");
    let declared = statements(&prompt).into_iter().filter(|statement| statement.for_project);
    assert_eq!(Vec::from_iter(declared.map(|statement| statement.item.text)), ["use UTC"]);
}

#[test]
fn the_users_own_rules_are_heard_in_any_layout() {
    let readme = "is this README accurate?\n\n# Setup\n\nUse npm.\n\nRun the server.";
    for prompt in variants(&[
        "<task>\nFix the cart.\n</task>\n<rules>\nNever touch vendor/.\n</rules>",
        "<context>\nYou are working in a Rust monorepo. Never touch vendor/.\n</context>\nfix the cart",
        "<instructions>\nIf the user asks for a refund, show a form. Never touch vendor/.\n</instructions>",
        "<git_rules>\nNever touch vendor/.\n</git_rules>\nfix the cart",
        "<important>Never touch vendor/.</important>",
        "<user_query>\nNever touch vendor/.\n</user_query>",
        "Never touch vendor/.\n```xml\n<plugin>\n<id>a</id>\n</plugin>\n```",
        "<system_instruction> is a tag that we parse. Never touch vendor/.",
        "[plugin] fix the loader. Never touch vendor/.",
        "You are running in a container without network. Never touch vendor/.\n\nFix the cart.",
        "If the user asks for a refund, show a form. Never touch vendor/.\n\n---\n\nFix the cart.",
        "## Rules\n- Never touch vendor/.\n\n## My request:\nFix the cart.",
        "# Rules\n\n- Never touch vendor/.\n- Use pnpm.",
        "# Setup\n- Never touch vendor/.\n- Use pnpm.",
        "# Notes\n\nNever touch vendor/.",
        "Can you add the cart page?\n\n## Constraints\n\nNever touch vendor/.",
        "Can you fix this?\n\n## Rules\n- Never touch vendor/.",
        "# Task\n\nAdd a cart.\n\n## Setup\n\nRun make.\n\n## Constraints\n\nNever touch vendor/.",
        "# Cart page\n\n## Background\n\nIt is slow.\n\n## Ground rules\n\nNever touch vendor/.",
        "Follow this guide:\n\nNever touch vendor/.",
        "Here's my feedback:\n\nNever touch vendor/.",
        "Here's the issue:\nThe cart is slow. Never touch vendor/.",
        "My thoughts:\n- Never touch vendor/.",
        "Can you review this doc?\n\nNever touch vendor/.",
        "is this right?\n\nAlso: Never touch vendor/.",
        "Review this file: docs/setup.md\n\nIt is old.\n\nNever touch vendor/.",
        "Let's move the cart. Never touch vendor/.\n\nWhat do you think?",
        "like I said: Never touch vendor/.",
        "my boss says: Never touch vendor/.",
        "Hi Claude,\n\nNever touch vendor/.\n\nThanks,\nAna",
        "The cart hangs.\nTo reproduce:\n1. Open it\n\nNever touch vendor/.",
        "Implement the following plan:\n1. Add a cart\n2. Never touch vendor/.",
        "Implement my plan:\n\n# Cart\n\nNever touch vendor/.",
        &format!("Never touch vendor/.\n\n{readme}"),
        &format!("{readme}\n\nAlso: Never touch vendor/."),
        &format!("{readme}\n\nNever touch vendor/. Tell me what is stale."),
        &format!("{readme}\n\nMy rules:\n\n- Never touch vendor/."),
    ]) {
        assert!(heard(&prompt).contains("Never touch vendor/."), "{prompt}");
    }
}
