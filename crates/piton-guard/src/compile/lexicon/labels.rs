//! Phrases of headings and lead-ins, such as "Forbidden commands:".

use super::PhraseList;

pub const LABEL_PLACEHOLDERS: PhraseList = "
    these, this, the, following, any, of, files, folders, directories, paths, commands, things,
    below, list, actions";

pub const PARTIAL_HEADINGS: PhraseList = "
    frontend, backend, production, staging, release, releases, releasing, deployment, ci,
    dockerfile, dockerfiles, hotfix, hotfixes, reviewer, example, examples, windows, macos,
    mobile, legacy";

pub const ALWAYS_TRUE_CONDITIONS: PhraseList = "
    when working, when you work, before you start|begin";
pub const REPORT_LABELS: PhraseList = "
    test cases, steps to reproduce, repro, to reproduce, example, examples, expected, actual";
pub const ASKS_FOR_TEXT: PhraseList = "write, add, put, create, document, draft";
pub const LABELS_OWN_RULES: PhraseList = "constraints, but, follow, following these";
pub const DOS_AND_DONTS: PhraseList = "dos|do and|vs, and|or donts|dont";
pub const DO_OR_DOING: PhraseList = "do, doing";
pub const FROZEN_LABELS: PhraseList = "read-only, frozen, protected";
pub const NOT_FILE_LABELS: PhraseList = "commands, branches, routes";
pub const FORBIDDEN_LABELS: PhraseList = "
    forbidden, banned, prohibited, donts, not allowed, disallowed";
pub const FILE_LABELS: PhraseList = "files, paths, folders, directories";
