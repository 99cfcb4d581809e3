//! Words that name test suites.

use super::PhraseList;

pub const TESTS: PhraseList = "tests, test suite|suites|run|runs, suite, suites, specs, test, runs";

/// They mean tests without saying so.
pub const SUITES_WITHOUT_NOUN: PhraseList = "e2e, e2es, end-to-end, benchmarks, benches";

pub const BEFORE_SUITE: PhraseList = "the, any of?, our, my, your, those, these";
pub const WHOLE_SUITE: PhraseList = "full, whole, entire, complete, all of? the?";
pub const IN_OR_UNDER: PhraseList = "in, under";
pub const SUITE_NOUNS: PhraseList = "tests, suite, specs";
pub const PROGRAMS_THAT_NAME_SUITES: PhraseList = "playwright, cypress, docker";
