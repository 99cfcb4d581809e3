//! Phrases of "use A, not B".

use super::PhraseList;

pub const CHOOSING: PhraseList = "
    use, always use, only use, use only, we use, we only|always use, were using, lets use,
    stick with|to, go with, run, always run, call, switch back? to,
    were? switching|moving|back to|on, we switched|moved to, go back to, always go through,
    go through, you must|should always? use, this repo|project uses, we are using|on, were on,
    make sure to use, reach for, default to";

/// They choose a tool only when another is rejected.
pub const WORKING_WITH: PhraseList = "
    lint|format|test|build|install|search|deploy|manage|edit|delete|typecheck it|them|things|packages|deps|dependencies|code|files|everything? with|using|via,
    tests|it|things|everything|scripts should|must be run with|via|through|using, always,
    packages|deps|dependencies|code|files should|must be installed|added|managed|formatted|linted with|via|through|using";

pub const CONTRASTS: PhraseList = "
    not, and not, never, instead of, rather than, over, in place of, but not, and never,
    but never, as opposed to";

/// Choosing one of these rules out the others.
pub const JS_PACKAGE_MANAGERS: PhraseList = "npm, yarn, pnpm, bun";

/// Choosing one of these rules out the others.
pub const PYTHON_PACKAGE_MANAGERS: PhraseList = "pip, uv, poetry, pipenv, conda, mamba, pdm";

/// Each list holds programs that do the same job.
pub const RIVALS: [PhraseList; 9] = [
    JS_PACKAGE_MANAGERS, PYTHON_PACKAGE_MANAGERS, JS_TEST_RUNNERS, PYTHON_TEST_RUNNERS,
    SEARCH_TOOLS, CONTAINER_TOOLS, INFRASTRUCTURE_TOOLS, JS_FORMATTERS, PYTHON_FORMATTERS,
];

/// They make a choice one that replaces an earlier one.
pub const REPLACING_CHOICE: PhraseList = "
    after all, instead of it|that, instead, in its place, again, from now on, going forward, now,
    only, exclusively";

pub const JS_TEST_RUNNERS: PhraseList = "jest, vitest, mocha";
pub const PYTHON_TEST_RUNNERS: PhraseList = "pytest, unittest";
pub const SEARCH_TOOLS: PhraseList = "grep, rg, ripgrep, ag";
pub const CONTAINER_TOOLS: PhraseList = "docker, podman";
pub const INFRASTRUCTURE_TOOLS: PhraseList = "terraform, tofu, pulumi";
pub const JS_FORMATTERS: PhraseList = "prettier, biome";
pub const PYTHON_FORMATTERS: PhraseList = "black, ruff";
pub const INSTEAD_OF: PhraseList = "instead of, rather than";
pub const USING_OR_RUNNING: PhraseList = "using, running";
pub const STARTS_OF_CHOICE: PhraseList = "use, run, please, always";
pub const BEFORE_VERBLESS_CHOICE: PhraseList = "its, it is, this is a?, always";
pub const PROJECT_NOUNS: PhraseList = "repo, project";
pub const BEFORE_REJECTED: PhraseList = "with, via, through, using, running, calling, use";
pub const ENGLISH_AFTER_NOT: PhraseList = "just, go, time, next, less";
pub const EXCLUSIVELY: PhraseList = "only, exclusively";
pub const HABIT_CUES: PhraseList = "always, only, we, were, uses, stick";
pub const RUN_OR_CALL: PhraseList = "run, call";
pub const FOR_EVERYTHING: PhraseList = "for everything|all|package";
pub const INSTEAD: PhraseList = "instead, in its place";
pub const USE_OR_USED: PhraseList = "use, used";
