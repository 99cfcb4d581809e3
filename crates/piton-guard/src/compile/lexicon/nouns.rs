//! Determiners, pronouns and the words that join a list of objects.

use super::PhraseList;

pub const DETERMINERS: PhraseList = "
    the, any of?, a, an, our, my, your, all of?, every, either, that damn|stupid, whole, entire,
    its";

pub const PRONOUNS: PhraseList = "it, them, that, those, this, these, its contents, one, em";

/// Words that may stand inside the phrase for an action or a kind of file.
pub const NOISE: PhraseList = "
    a, an, the, any, new, more, extra, additional, other, another, your, my, our, this, these,
    it, all, anything, third-party, 3rd, third, party, external, npm, python, pip, node, js,
    rust, cargo, go, ruby, runtime, git, random, further, brand, manual, direct, single, nuget,
    maven, composer, pypi, php, java, else, pub, hex, cocoapods, swift, gradle, native";

pub const THAT_THING: PhraseList = "
    that|this|those|these|the file|files|folder|directory|dir|script|command|suite|tests|package|flag|tool|one|ones";

pub const EITHER: PhraseList = "neither, either";
pub const ANNOUNCING_LIST: PhraseList = "this, these, following";
pub const ANNOUNCED_NOUNS: PhraseList = "
    files, file, folders, directories, paths, commands, command, two, three";
pub const OBJECT_JOINERS: PhraseList = "or, nor, and, and/or, or even";
pub const VERBS_AFTER_NOUN: PhraseList = "has, have, was, will, can, only, instead";
pub const NOT_INFLECTED: PhraseList = "unless, thanks, as";
pub const ANY_OF: PhraseList = "any of?, either of?";
pub const BEFORE_PRONOUN: PhraseList = "in, under, inside of?, to, into";
pub const IN_OR_TO: PhraseList = "in, to, into";
pub const BEFORE_ANTECEDENT: PhraseList = "
    each, things like, because, since, see, about, regarding, re";
pub const REFERRING_BACK: PhraseList = "it, them, there";
pub const RUNNABLE_NOUNS: PhraseList = "
    script, migration, test, tests, suite, job, command, build, task, query, server, app";
pub const STARTS_OF_PREDICATE: PhraseList = "
    broke, took, cost, ate, blew, wont, cant, keeps, really, always, last, once";
pub const LIVES_THERE: PhraseList = "
    live, lives, are, is, kept, stored, keep, working, work, wip, sit, sits";
pub const THERE_IS: PhraseList = "there, theres";
pub const PART_OF_FILE_LINKS: PhraseList = "in, inside, from";
pub const FILE_IS_ONLY_A_MODEL: PhraseList = "from, like, using, on, match, against, called";
