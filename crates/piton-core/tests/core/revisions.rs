//! What the last of a few prompts does to the statements before it.

use piton_core::checks::{CheckOrigin, lasting_checks};
use piton_core::revise::{Fate, Revisions, RuleChange, RuleHome, RuleInForce};

use crate::statements;

/// The fates that the last prompt deals out, and the text of each rule that it limits.
fn outcome(prompts: &[&str]) -> (Vec<Fate>, Vec<String>) {
    let mut said = Vec::new();
    for (at, prompt) in (1..).zip(prompts) {
        for statement in statements(prompt) {
            said.push((lasting_checks(&statement.item, &CheckOrigin::Prompt), statement.item, at));
        }
    }
    let rules = Vec::from_iter(said.iter().map(|(checks, item, at)| RuleInForce {
        item,
        checks,
        home: RuleHome::Chat,
        said_at: *at,
    }));
    let (last, at) = (statements(prompts[prompts.len() - 1]), prompts.len() as i64);
    let changes = Revisions::of(&last).map(|it| it.changes(&rules, at - 1, at)).unwrap_or_default();
    let (mut fates, mut limited) = (Vec::new(), Vec::new());
    for change in changes {
        match change {
            RuleChange::End { fate, .. } | RuleChange::Keep { fate, .. } => fates.push(fate),
            RuleChange::Limit { limits, .. } => {
                let rule = rules.iter().find(|rule| rule.item.id == limits).unwrap();
                limited.push(rule.item.text.clone());
            }
            RuleChange::Pin(_) | RuleChange::RestoreEndedBy(_) | RuleChange::Withdraw { .. } => {}
        }
    }
    (fates, limited)
}

#[track_caller]
fn assert_fates(expected: &[Fate], sessions: &[&[&str]]) {
    let wrong = sessions.iter().map(|prompts| (prompts, outcome(prompts).0));
    let wrong = Vec::from_iter(wrong.filter(|(_, fates)| fates != expected));
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_correction_replaces_the_value_for_the_same_subject() {
    assert_fates(
        &[Fate::Superseded],
        &[
            &["use pnpm", "oh wait, this repo is npm"],
            &["use pnpm", "oh wait this repo is npm"],
            &["use pnpm", "Oh wait. This repo is npm."],
            &["always use pnpm, not npm", "my bad, we're on yarn here"],
            &["use pnpm for everything", "hold on, it's a yarn project"],
            &["use pnpm", "no it's npm"],
            &["use pnpm", "sorry, I meant npm"],
            &["use pnpm", "whoops, this one uses bun"],
            &["use pnpm", "turns out we use yarn"],
            &["use pnpm", "ah no, npm not pnpm"],
            &["use pnpm", "we switched to bun"],
            &["use pnpm", "we're moving to bun, use that from now on"],
            &["use pnpm", "oh wait, this repo is npm, sorry"],
            &["always use pnpm, never npm", "oh wait, this repo is npm, I was thinking of the api"],
            &["use pnpm", "oh wait, this repo is npm. add zod"],
            &["use pnpm", "oh wait, this repo is npm, install zod with that"],
            &["use pnpm", "wait no, there's a package-lock, use npm"],
            &["use pnpm", "actually this project uses npm, not pnpm"],
            &["use pnpm to install things", "oops, we use npm here"],
            &["Use pnpm for installs in this repo.", "My mistake, it's Yarn."],
            &["never use npm", "oh wait, this repo is npm"],
            &["use pnpm, never npm", "oh wait, this repo is npm"],
            &["use port 5433", "sorry, it's actually port 5434"],
            &["use port 5433 for the database", "sorry, it's 5434"],
            &["the db is on port 5433", "sorry, it's actually port 5434"],
            &["the test db runs on port 5433", "oops, 5434 not 5433"],
            &["always run tests with jest", "my bad, it's vitest"],
            &["use uv", "ah sorry, this project is poetry"],
            &["always use single quotes", "actually, double quotes"],
            &["indent with 4 spaces, always", "sorry, 2 spaces"],
            &["use tabs", "no, spaces"],
            &["use yarn for installs", "ugh, I was thinking of the other project. this one's npm"],
            &["always use pnpm", "oh sorry, wrong repo, this one is yarn"],
            &["use pip", "hang on, we use poetry here"],
            &["use jest for tests", "correction, we're using vitest"],
            &["always use port 3000", "oops, make that 3001"],
            &["use pnpm", "Actually it's an npm repo."],
            &["please use pnpm", "my bad - npm"],
            &["from now on use yarn", "wait no, stick with npm"],
            &["use docker", "sorry, we have podman here"],
            &["the api listens on port 8080", "sorry, the api listens on 8081"],
            &["use python 3.11", "actually we're on python 3.12"],
            &["use pnpm, not npm", "oh wait, this repo is npm!"],
            &["always use pnpm in this repo", "OH WAIT, THIS REPO IS NPM"],
            &["use pnpm", "just noticed this repo uses yarn"],
            &["use pnpm", "hm, looks like this is an npm project"],
            &["use axios for requests", "actually, use ky for requests"],
            &["use axios", "use fetch instead of axios"],
            &["always use node 18", "wait, we're on node 20"],
            &["we use postgres", "sorry, it's mysql"],
        ],
    );
}

#[test]
fn a_change_of_mind_lifts_the_rule_that_it_names() {
    assert_fates(
        &[Fate::Lifted],
        &[
            &["never use lodash in this repo", "scratch that, lodash is fine"],
            &["avoid classes", "fix the cart", "I changed my mind about classes, they're fine"],
            &["never use lodash in this repo", "fix the cart", "I take that back about lodash"],
            &["never use lodash in this repo", "fix the cart", "scratch that, lodash is fine"],
            &["never use lodash in this repo", "fix the cart", "actually lodash is fine"],
            &[
                "never use lodash in this repo",
                "fix the cart",
                "changed my mind, you can use lodash",
            ],
            &["never use lodash in this repo", "fix the cart", "never mind, lodash is ok"],
            &["never use lodash in this repo", "fix the cart", "lodash is allowed now"],
            &["never use lodash in this repo", "fix the cart", "forget what I said about lodash"],
            &[
                "never use lodash in this repo",
                "fix the cart",
                "on second thought go ahead and use lodash",
            ],
            &["never use lodash in this repo", "fix the cart", "Scratch that. Lodash is fine."],
            &["never use lodash in this repo", "fix the cart", "nvm lodash is fine"],
            &["don't add comments", "fix the cart", "comments are fine now"],
            &["never use lodash", "fix the cart", "ok lodash is fine after all"],
            &["don't use any in typescript", "fix the cart", "actually any is fine"],
            &["no new dependencies", "fix the cart", "forget that, new dependencies are ok"],
            &[
                "never use lodash in this repo",
                "fix the cart",
                "scratch that, using lodash is fine",
            ],
            &["never use lodash in this repo", "fix the cart", "actually, feel free to use lodash"],
            &["don't write tests", "fix the cart", "ok, you can write tests now"],
            &[
                "never use lodash in this repo",
                "fix the cart",
                "I take it back, lodash is fine here",
            ],
            &["no emojis in commit messages", "fix the cart", "actually emojis are fine"],
            &["always add docstrings", "fix the cart", "no need to add docstrings anymore"],
            &["Never:\n- use mocks\n- use any", "you can use mocks now"],
            &["never use lodash, it bloats the bundle", "fix the cart", "actually lodash is fine"],
            &["never use lodash in this repo, ever", "fix the cart", "actually lodash is fine"],
            &["don't use lodash, please", "fix the cart", "ok you can use lodash now"],
            &[
                "never use lodash in this repo",
                "fix the cart",
                "scratch that, lodash is fine. use it for the debounce",
            ],
            &["never use default exports", "fix the cart", "actually default exports are fine"],
            &["never use lodash in this repo", "fix the cart", "you know what, lodash is fine"],
            &[
                "never add new dependencies",
                "fix the cart",
                "scratch that, new dependencies are fine",
            ],
            &["never force push", "fix the cart", "scratch that, force pushing is fine"],
            &[
                "don't touch the migrations folder",
                "fix the cart",
                "scratch that, you can touch the migrations folder",
            ],
            &[
                "never commit without asking",
                "fix the cart",
                "scratch that, you can commit without asking",
            ],
            &[
                "never use lodash in this repo",
                "fix the cart",
                "ignore my earlier rule about lodash",
            ],
            &["never use lodash in this repo", "fix the cart", "the lodash ban is lifted"],
            &["never use lodash in this repo", "fix the cart", "the lodash rule no longer applies"],
        ],
    );
}

#[test]
fn an_exception_narrows_its_rule() {
    assert_fates(
        &[Fate::Narrowed],
        &[
            &["never use mocks", "mocks are fine in the payments tests"],
            &["never use mocks", "fix the cart", "you can use mocks for the Stripe client"],
            &["never use mocks in tests", "mocks are ok in the payments tests"],
            &["never use mocks", "mocks are fine if the service is external"],
            &["never use console.log", "except in scripts/"],
            &["never use any", "any is fine in the generated types"],
            &["don't write comments", "comments are ok for regexes"],
            &["never use mocks", "fix the cart", "it's fine to use mocks in the payments tests"],
            &["never use mocks", "fix the cart", "for the payments tests, mocks are fine"],
            &["never use console.log", "except in scripts/ of course"],
            &["never use mocks", "in the payments tests, mocks are fine now"],
            &["never use mocks", "oh, except for the payments tests"],
            &["never use mocks", "that doesn't apply to the payments tests"],
            &["never use mocks", "one exception: the payments tests"],
            &["always add docstrings", "no need to add docstrings for private helpers"],
            &["never use mocks. Fix the cart.\n\nMocks are fine in the payments tests."],
            &["never use mocks or snapshots", "mocks are fine in the payments tests"],
            &["don't touch infra/", "you can edit infra/dev.tf now"],
            &["never use mocks or snapshots", "mocks are fine now"],
            &["never use mocks, stubs or snapshots", "snapshots are fine in the ui tests"],
            &["no comments", "you can write doc comments again"],
        ],
    );
}

#[test]
fn a_shared_word_changes_nothing() {
    assert_fates(
        &[],
        &[
            &["use pnpm", "wait, npm install failed"],
            &["use pnpm", "sorry, I use npm at home"],
            &["use pnpm", "wait, is it npm"],
            &["use pnpm", "actually the other repo is npm"],
            &["use pnpm", "wait why npm"],
            &["use pnpm", "no npm"],
            &[
                "Always use the shared logger, not console.log.",
                "Use the shared queue instead of the local one",
            ],
            &["Never commit directly to main.", "Move the call into main instead of init"],
            &["Always write tests first.", "Actually return the first match instead of the last"],
            &[
                "Use tabs for indentation.",
                "Actually, switch the settings page to tabs instead of an accordion",
            ],
            &["Always use single quotes.", "Use a single query instead of two"],
            &["Keep functions under 50 lines.", "Actually show 20 rows instead of 50"],
            &["Use port 5433 for postgres.", "Actually, set the timeout to 5000 instead"],
            &["Always use TypeScript.", "Actually serve the javascript from the CDN instead"],
            &[
                "Prefer async/await over callbacks.",
                "Use a channel instead of callbacks in the worker",
            ],
            &["use pnpm", "we're on call this week"],
            &["never use mocks", "ok the tests are fine now, you can commit"],
            &["use 2 spaces", "sorry, I meant line 4"],
            &["use pnpm", "the wiki says this repo uses yarn"],
            &["use pnpm", "this is a yarn bug"],
            &["use pnpm", "actually, publish it to npm"],
            &["use pnpm", "actually check the npm registry instead of guessing"],
            &["run pnpm test", "oh wait, this repo is npm"],
            &["use port 5433 for the database", "actually the api is on port 8080"],
            &["use port 5433 for the database", "fix the cart", "sorry, 2024"],
            &["always retry 3 times", "fix the cart", "actually 2"],
            &["always retry 3 times", "actually, go with option 2"],
            &[
                "Always run the single test file, not the whole suite.",
                "Close all the worker queues instead of the single queue",
            ],
            &["always use single quotes", "use a double instead of a float"],
            &["always use tabs", "actually, strip the trailing spaces instead"],
            &[
                "always use tabs",
                "actually open the links in new tabs instead of spaces in the sidebar",
            ],
            &[
                "use return for errors in handlers",
                "The cleanup should use `continue` instead of `return`.",
            ],
            &["use typescript", "actually the javascript bundle is too big"],
            &["use postgres", "use sqlite for the cache instead of redis"],
            &["limit it to 20 for now", "we are back to 19 instead of 26"],
            &["never use mocks", "the mocks are fine now"],
            &["never use mocks", "tests are fine now"],
            &["never use mocks", "you can use the staging db for this"],
            &["never skip tests", "tests are fine now"],
            &["never skip tests", "you can run tests now"],
            &["don't add comments", "you can add a button in the header"],
            &["don't add comments", "you can see my comments in the PR"],
            &["don't add comments", "you can address the review comments now"],
            &["never log passwords", "you can log in now"],
            &["never use mocks", "except it doesn't work"],
            &["never use mocks. fix the cart", "except for the header"],
            &["use zod", "actually, use vitest"],
            &["use zod for validation", "actually, use vitest for tests"],
            &["use axios for requests", "use fetch instead of axios in the service worker"],
            &["make the button blue", "actually make it red instead"],
            &["add a retry", "scratch that"],
        ],
    );
}

#[test]
fn an_exception_names_the_rule_that_it_limits() {
    for exception in ["mocks are fine in the payments tests", "except in scripts/"] {
        let (_, limited) = outcome(&["never push to main", "never use mocks", exception]);
        assert_eq!(limited, ["never use mocks"], "{exception}");
    }
}

#[test]
fn a_statement_keeps_an_exception_that_follows_it_in_the_prompt() {
    for prompt in [
        "never use mocks. Except in scripts/.",
        "never use mocks\nexcept in scripts/",
        "never use mocks\n\nexcept in scripts/",
        "never use mocks. Mocks are fine in scripts/ though.",
        "- never use mocks\n- except in scripts/",
        "- never use mocks\n  - but they are fine in scripts/",
        "rule: never use mocks\n- except in scripts/",
    ] {
        let statements = statements(prompt);
        let [only] = statements.as_slice() else { panic!("{statements:?}") };
        assert!(only.item.text.contains("mocks") && only.item.text.contains("scripts/"));
    }
}

#[test]
fn known_failures() {
    // This is an exception, but another subject is no proof of one.
    assert_fates(&[], &[&["use pnpm, not npm", "use npm for the docs site"]]);
    // These wordings are not understood, so both statements stay and nothing is said.
    assert_fates(
        &[],
        &[
            &["always branch from main", "sorry, I meant develop"],
            &["never use mocks", "fix the cart", "the payments tests can use mocks"],
        ],
    );
    // Adding a test is no exception to a ban on deleting one.
    assert_fates(&[Fate::Narrowed], &[&["never delete tests", "you can add tests now"]]);
}

#[test]
fn a_program_that_is_fine_in_one_place_narrows_its_ban() {
    assert_fates(&[Fate::Narrowed], &[&["use pnpm, not npm", "npm is fine in the docs folder"]]);
}
