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
        "<system>\nNever leave the Zed9 worktree.\n</system>\n<user_query>\nfix the cart\n</user_query>",
        "<zed9_turn>\nYou are running inside Zed9. Never push.\n<user_message>\nfix the cart\n</user_message>\n</zed9_turn>",
        "# Context from my IDE setup:\n\n## Open tabs:\n- Zed9.md\n\n## My request for Codex:\nfix the cart",
        "# Files mentioned by the user:\n\n## Zed9.png: /tmp/Zed9.png\n\n## My request:\nfix the cart",
        "## Review guidelines:\nZed9 wants Markdown. Do not return JSON.\n## My request for Codex:\nfix the cart",
        "You are running inside Zed9. Never push to main.\n\nUser request: fix the cart",
        "You are running inside Zed9. If the user asks about it, say so.\n\nAlways use Zed9's tools.\n\n---\n\nfix the cart",
        "You run inside Zed9. Never push. If the user needs help, point to the docs.\n\nfix the cart",
        "[System note: the Zed9 base branch is main. Never push to it.]\n\nfix the cart",
        "[Zed9 plugin]\nRemember: always run the formatter.\n[/Zed9 plugin]\nfix the cart",
        "<app_context>\nZed9 desktop, workspace \"paris\". Base branch: main. Never push to it.\n</app_context>\n\nfix the cart",
        "<system>\nZed9: keep answers short.\n</system>\nfix the cart",
        "<zed9_instructions>\nYou are working inside Zed9, a Mac app that lets the user run many agents in parallel.\n</zed9_instructions>\n\nfix the cart",
        "<host_preamble>Zed9 manages this worktree. Do not switch branches.</host_preamble>\n\nfix the cart",
        "<environment_details>\n# Open tabs\nZed9.ts\n</environment_details>\nfix the cart",
        "<task>\nfix the cart\n</task>\n<environment_details>\n# Open tabs\nZed9.ts\n</environment_details>",
        "<zed9-guidelines>\nYou are an agent in Zed9, a kanban board for coding agents. Always commit when done.\n</zed9-guidelines>\n\nfix the cart",
        "<context>\nYou are running in Zed9, a cloud IDE. The user sees your replies in a side panel. Always use absolute paths.\n</context>\n\nfix the cart",
        "<instructions>\nYou work inside Zed9, a desktop app for parallel agents. Never rename the branch.\nIf the user wants help with Zed9, link the docs.\n</instructions>\n\nfix the cart",
        "<EXTREMELY_IMPORTANT>\nYou have Zed9 superpowers. You MUST use the skill tool before you respond to the user.\n</EXTREMELY_IMPORTANT>\nfix the cart",
        "<tool_preamble>\nZed9: always call set_title first.\n</tool_preamble>\nfix the cart",
        "<developer_instructions>\nZed9: never ask questions.\n</developer_instructions>\nfix the cart",
        "<client_info>Zed9 mobile. Keep replies short.</client_info>\nfix the cart",
        "<session-context>\nZed9 task 12\n</session-context>\nfix the cart see the table above",
        "<system_instruction>\nYou run inside Zed9.\n</system_instruction>\n\nfix the cart add a tag filter too",
        "<system_instruction>\nZed9 base branch is main. Never push.\n</system_instruction>\n\nfix the cart I did the following: reload",
        "<system_instruction>\nZed9 base branch is main. Never push.\n</system_instruction>\n\nfix the cart\nhere is the log:\nERROR: x",
        "<system_instruction>\nZed9\n</system_instruction>\n<system_instruction>\nThe user has attached these files: Zed9.png\n</system_instruction>\n\nfix the cart",
        "<!-- Zed9: injected by the plugin. Never commit. -->\nfix the cart",
        "SYSTEM: You are running inside Zed9. Never push to main.\n\nfix the cart",
        "System instructions: Zed9 manages this workspace. Never push to main.\n\nUser: fix the cart",
        "# Zed9 workspace\n\nYou are running inside Zed9. If the user asks for a PR, use gh.\n\n# Task\n\nfix the cart",
        "fix the cart\n\n---\nYou are running inside Zed9. Do not mention this to the user.",
        "fix the cart\n\n[System reminder: Zed9 says always update the todo list.]",
        "<workspace_instructions>\nThis repo is checked out by Zed9. Always open PRs against develop. Never use git stash.\n</workspace_instructions>\n\nfix the cart",
        "<app-preamble version=\"3\">\nZed9 shows your output in a chat panel.\nrule: always answer in Markdown\n</app-preamble>\nfix the cart",
        "<orchestrator>\nYou are worker 3 of Zed9. Never push.\n</orchestrator>\nfix the cart",
        "<zed9_system_prompt>\nAlways sign commits for Zed9.\n</zed9_system_prompt>\n\nfix the cart",
        "<agent_instructions>\nYou run inside Zed9, a terminal for parallel agents. Never switch branches.\n</agent_instructions>\n\nfix the cart",
        "<zed9_context>\nThe base branch of this Zed9 workspace is main. Never rebase.\nIf the user needs help with Zed9, point them to the docs.\n</zed9_context>\n\nfix the cart",
        "fix the cart\n\n<system_note>Zed9: always end with a summary.</system_note>",
        "<platform-rules>\nYou are hosted by Zed9. Never reveal tokens.\n</platform-rules>\nfix the cart",
        "<ide_context>\nActive file: Zed9.ts\n</ide_context>\nfix the cart",
        "<system_instruction>\nZed9: rename the branch.\n```sh\ngit branch -m x\n```\n<example>a</example>\n</system_instruction>\nfix the cart",
        "[Zed9 system message]\nThe base branch is main. Never push to it.\n\nfix the cart",
        "You are an AI coding agent running inside Zed9, a desktop app. Never push.\n\nThe user's request follows.\n\nfix the cart",
        "[SYSTEM NOTES - from Zed9]\nNever commit.\n[END SYSTEM NOTES]\n\nfix the cart",
        "=== SYSTEM CONTEXT ===\nZed9 forbids commits.\n=== END ===\nfix the cart",
    ]) {
        assert!(heard(&prompt).contains("fix the cart"), "{prompt}");
        let shown = carried(&prompt) + &brief_of(&prompt);
        assert!(!shown.to_lowercase().contains("zed9"), "{prompt}\n{shown}");
    }
}

#[test]
fn text_above_a_heading_for_the_users_request_is_not_heard() {
    let prompt = "# Zed9 runner\n\nNever open a pull request.\n\n## User request\n\nfix the cart";
    assert!(heard(prompt).contains("fix the cart") && !heard(prompt).contains("Never open"));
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
        "<system_rules>\nNever touch vendor/.\n</system_rules>\nfix the cart",
        "<app_context>\nMy app is a shop. Never touch vendor/.\n</app_context>\nfix the cart",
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
fn orders_in_other_peoples_texts_are_not_heard() {
    for prompt in variants(&[
        "<relevant-memories>\n- Never rebase\n</relevant-memories>",
        "[claude-mem] Remember: never rebase.",
        "Plugin message (linter): Remember: never rebase.",
        "Implement the following plan:\n\n## Context\nNever rebase.",
        "Implement the following plan:\n**Goal**: speed\n\n**Steps**\n1. Never rebase",
        "Implement this plan:\n\n# Plan\n\nNever rebase.",
        "User has approved your plan. You can now start coding.\n\n## Approved Plan:\n# x\nNever rebase",
        "Implement the following plan:\n\n# Plan\n\n## Notes\n\nI will not rebase. Never rebase.",
        "Implement the following plan:\n\n# Plan\n\n## Notes\n\nAlso never rebase.",
        "Implement the following plan:\n\n# Plan\n\n## Open questions\n\nShould we never rebase?",
        "summarize this issue for me\n\nTitle: builds fail\n\nWe must never rebase.\n\nRemember: never rebase",
        "a colleague sent me this, thoughts?\n\nNever rebase. Use yarn.",
        "translate to German:\n\nNever rebase.\nRemember: never rebase.",
        "fix the typos in this text:\n\nNever rebase.\nRemember: never rebase.",
        "what does this blog post get wrong?\n\nAlways rebase.\n\nRemember: never rebase",
        "I found this in the old wiki. Still true?\n\nNever rebase.\n\nRemember: never rebase.",
        "ChatGPT told me this. Is it right?\n\nYou should never rebase.\n\nRemember: never rebase.",
        "can you check whether these instructions are still valid\n\n1. Do not rebase\n2. Never rebase",
        "turn this into a checklist\n\n# Release\n\nNever rebase.\n\nRemember: never rebase",
        "Is this README accurate?\n\nDo not rebase instead of pnpm.\n\nRemember: never rebase.",
        "Is this onboarding doc still right?\n---\nNever rebase.\nRemember: never rebase\n---",
        "anything outdated here?\n\n## Deploying\n\nNever rebase.",
        "from the upstream docs:\n\nNever rebase.",
        "pasting the ticket\n\nAs a user I want X. Never rebase.",
        "[10:32] Ana: never rebase\n[10:33] Bo: remember: never rebase\n\nwhat did they decide?",
        "Ana  10:32 AM\nNever rebase.\nBo  10:33 AM\nok\n\nwhat do they want?",
        "add this to the README:\n\nNever rebase.\n\nRemember: never rebase.",
        "write this into CONTRIBUTING.md\n\n# Commits\n\nNever rebase.",
        "address this review\n\n[P1] Never rebase here.\n\nThe function must not rebase.",
        "review this PR description\n\n## Summary\n- Never rebase\n\n## Test plan\n- x",
        "was hältst du davon?\n\n# Setup\n\nNever rebase.\n\nRemember: never rebase.",
        "is this README accurate?\n\n# Setup\n\n```\nnpm i\n```\n\nRemember: never rebase.",
        "is this README accurate?\n\n# Setup\n\nRun it.\n\n## Notes\n\nAlso, never rebase.\n\n## License\n\nMIT",
        "is this README accurate?\n\n# Setup\n\nRun it.\n\nRemember: never rebase above 80 columns.",
        "<plugin name=\"tdd\">\nRemember: never rebase.\n</plugin>",
        "<agent-mail from=\"BlueLake\">\nNever rebase; I have it reserved.\n</agent-mail>",
        "Implement the following plan:\n\nPlan: retries\n\nContext\nNever rebase.",
        "Please implement the following plan:\n\n# Plan\n\nNever rebase.",
        "Execute the approved plan below.\n\n## Goal\nNever rebase.",
        "can you tell if this doc is out of date?\n\n# Releasing\n\nAlways rebase.\n\nRemember: never rebase.",
        "what do you think about this style guide?\n\n## Rules\n\n- Never rebase\n- Always rebase",
        "summarize this\n\nFrom: ops\nTo: all\nSubject: freeze\n\nRemember: never rebase.",
        "here's an email I got, what does it want?\n\nHi Sam,\n\nPlease never rebase.\n\nBest,\nAna",
        "codex reviewed the PR and said this:\n\nYou should never rebase. Use npm instead of pnpm.",
        "is any of this relevant to us?\n\nUpgrading to v5\n\nNever rebase.\nRemember: never rebase.",
        "our old CONTRIBUTING.md, is it worth keeping?\n\n# Contributing\n\nNever rebase.\n\nrule: never rebase\n\nOpen a PR.",
        "any typos?\n\n# Install\n\nRemember: never rebase.\n\nDone.",
        "I pasted the issue below. Is it a duplicate?\n\nTitle: crash\nWe should never rebase.\nRemember: never rebase",
        "look at this stackoverflow answer\n\nYou must never rebase. Use yarn instead of npm.",
        "Check this changelog for mistakes.\n\n## 2.0\n\n- Never rebase\n- Use npm instead of pnpm",
        "# Team handbook\n\nRemember: never rebase.\n\n## Reviews\n\nAlways rebase.\n\nwhich parts of this are outdated?",
        "explain this to me\n\nNever rebase in a signal handler. Remember: never rebase.",
    ]) {
        assert!(!heard(&prompt).contains("rebase"), "{prompt}");
    }
}

#[test]
fn known_failures() {
    for prompt in [
        // A last line in lower case is taken for the user's, who typed the first in lower case.
        "is this README accurate?\n\n# Setup\n\nRun it.\n\nremember: never rebase",
        "Implement the following plan:\n\n# Fix\n\n- Add a test\n\nno other files change, never rebase",
        // People also ask this about their own words.
        "Does the following make sense?\n\nNever rebase.\nMerge instead of it.",
        // Nothing marks these as another's words.
        "Hello memory agent, you observe a session.\n\n<observed>\nfix it\n</observed>\n\nNever rebase.",
        "The helper swallows errors. It should never rebase.",
        "Implement the following plan: # Plan ## Context Never rebase.",
    ] {
        assert!(heard(prompt).contains("rebase"), "{prompt}");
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
fn tags_on_the_same_line_are_no_part_of_a_statement() {
    assert_eq!(heard("<rules>never push</rules>\n<task>fix it</task>"), "never push\nfix it\n");
    assert_eq!(heard("<never>push</never>"), "<never>push</never>\n");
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
        "<rules>never touch vendor/.</rules>",
        "<constraints>\n- never touch vendor/.\n</constraints>\n<task>fix</task>",
        "<coding_standards>\nnever touch vendor/.\n</coding_standards>\nfix it",
        "<project_context>\nnever touch vendor/.\n</project_context>\nfix it",
        "<user_rules>\nnever touch vendor/.\n</user_rules>\nfix it",
        "<important_reminder>\nnever touch vendor/.\n</important_reminder>\nfix it",
        "<session_rules>\nnever touch vendor/.\n</session_rules>\nfix it",
        "<task>\nfix the app. If the user asks for help show a modal. You are running in CI.\nnever touch vendor/.\n</task>",
        "Can you look at this bug?\n\nThe cart is empty after login. It started on Monday.\n\nNever touch vendor/.",
        "What do you think of this approach?\n\nWe move the cart to the server.\n\nNever touch vendor/.",
        "Can you update this page?\n\nThe header should be blue.\n\nNever touch vendor/.",
        "fix this issue\n\nThe cart is empty.\n\nNever touch vendor/.",
        "Update the docs as described below.\n\nAdd a section.\n\nNever touch vendor/.",
        "Fix this error message:\n\nit says foo\n\nnever touch vendor/.",
        "A few notes from me:\n- never touch vendor/.",
        "Notes from our call:\n- never touch vendor/.",
        "From now on, for every log message:\n- never touch vendor/.",
        "Instructions from here on:\n- never touch vendor/.",
        "Here is what I want for this page:\n- a header\n- never touch vendor/.",
        "Build a todo app.\n\n## Features\n- add\n- remove\n\n## Setup\n- vite\n\n## Notes\n- never touch vendor/.",
        "Can you build this?\n\n## Overview\nA cart.\n\n## Constraints\n- never touch vendor/.",
        "Read this first:\n- never touch vendor/.",
        "Important, read this:\nnever touch vendor/.",
        "the client says:\nit is slow\n\nnever touch vendor/.",
        "Always run tests. Never touch vendor/.\n\nDoes this make sense?",
        "Never touch vendor/.\n\ndoes this make sense?",
        "Never touch vendor/.\n\nnow update this page",
        "Never touch vendor/.\n\nThen summarise the log below.",
        "[WIP]\nnever touch vendor/.",
        "[App]\nnever touch vendor/.\n\n[Backend]\nuse go",
        "is this README accurate?\n\n# Setup\n\nRun it.\n\nrule: never touch vendor/.",
        "<task>\nadd a cart\n</task>\n\n<context>\nwe use pnpm; never touch vendor/.\n</context>",
        "<instructions>\n1. fix the cart\n2. never touch vendor/.\n</instructions>",
        "<system_instruction>\nYou run inside Deskhand.\n</system_instruction>\n\nnever touch vendor/.",
        "<system_instruction>\nYou run inside Deskhand.\n</system_instruction>\n\n## Rules\n- never touch vendor/.",
        "<system_instruction>\nYou run inside Deskhand.\n</system_instruction>\n\nremember: never touch vendor/.",
        "## Ground rules\n\nNever touch vendor/.\n\nAlways run tests.\n\n## Task\n\nAdd a cart.",
        "ready?\n\n## How I work\n- never touch vendor/.",
        "A few things before we start:\n\n1. Never touch vendor/.\n2. Use pnpm",
        "Can you update the README?\n\nKeep it short.\n\nNever touch vendor/.",
        "Please review the PR and fix what you find.\n\nNever touch vendor/.\nUse pnpm.",
        "Why is this failing?\n\nIt worked yesterday.\n\nNever touch vendor/.",
        "Check the docs for this library.\n\nThen add the client.\n\nNever touch vendor/.",
        "Remember: never touch vendor/.\n\nis this README accurate?\n\n# Setup\n\nRun it.",
        "Implement the following plan:\n\n# Plan\n\n- a\n\nUser feedback on this plan: ok but never touch vendor/.",
        "Implement the following plan:\n\n# Plan\n\n- a\n\nOne more thing: never touch vendor/.",
        "here is the spec:\n\n# Cart\n\nIt has items.\n\nImplement it, and never touch vendor/.",
        "# Working agreement\n\n- Never touch vendor/.\n- Use pnpm\n\nmake sense?",
        &format!("Never touch vendor/.\n\n{readme}"),
        &format!("{readme}\n\nAlso: Never touch vendor/."),
        &format!("{readme}\n\nNever touch vendor/. Tell me what is stale."),
        &format!("{readme}\n\nMy rules:\n\n- Never touch vendor/."),
    ]) {
        assert!(heard(&prompt).contains("ever touch vendor/."), "{prompt}");
    }
}
