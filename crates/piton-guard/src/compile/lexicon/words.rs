//! Small classes of words that any part of the compiler may use.

use super::PhraseList;

pub const CONJUNCTIONS: PhraseList = "and, but, so, or, nor, then, because, since, cause, though";

/// English that cannot be part of a command.
pub const FUNCTION_WORDS: PhraseList = "
    a, an, the, any, anything, something, in, on, at, to, for, from, of, with, without, by, into,
    against, as, if, when, unless, until, before, after, while, is, are, was, be, has, have, not,
    my, our, your, this, that, these, those, them, me, other, except, than, over, via, through,
    inside, outside, under, will, would, should, must, can, needs, need, does, doesnt, isnt, all,
    during, like, because, even, ever, rather, everything, command, commands, cli, script, flag,
    option, tool, files, stuff, things, so, too, there, again, shall, may, cannot, cant, wont,
    shouldnt, mustnt, arent, gets, which, it, instead, how, why, what, whatever, where,
    including";

pub const FINITE_VERBS: PhraseList = "
    is, are, was, has, have, will, does, doesnt, isnt, should, needs, were";

pub const BY_MEANS_OF: PhraseList = "with, using, via, through";
pub const WHILE: PhraseList = "while, whilst";
pub const IF_OR_WHEN: PhraseList = "if, when";
pub const LIST_JOINERS: PhraseList = "or, and, nor";
pub const TO_OR_ON: PhraseList = "to, on";
pub const BEFORE: PhraseList = "before, prior";
pub const TO_OR_FOR: PhraseList = "to, for";
pub const FIRST_PERSON: PhraseList = "me, my, i";
pub const A_OR_AN: PhraseList = "a, an";
pub const IT_IS: PhraseList = "its, it is";
pub const AND_OR_BUT: PhraseList = "and, but";
pub const DO_NOT: PhraseList = "dont, do not";
pub const YOU: PhraseList = "you, youre";
pub const PLURAL_PRONOUNS: PhraseList = "they, these, those";
pub const DEFINITE_DETERMINERS: PhraseList = "the, our, my";
pub const FORMS_OF_BE: PhraseList = "is, are, was";
pub const FROM_OR_IN: PhraseList = "from, in";
pub const THE_OR_A: PhraseList = "the, a";
pub const OR_NOR: PhraseList = "or, nor";
pub const IS_OR_ARE: PhraseList = "is, are";
pub const OR_AND: PhraseList = "or, and";
