//! Phrases of sentences that put their topic first, such as "infra/ is frozen".

use super::PhraseList;

/// The first words of all frames that follow a subject.
pub const VERBS_AFTER_SUBJECT: PhraseList = "
    is, are, isnt, arent, its, thats, theyre, =, must, mustnt, should, shouldnt, may, shall, can,
    cannot, cant, stay, stays, remain, remains, has, have, need, needs, require, requires, get,
    gets, do, does, dont, doesnt, never, go, goes, changes";

pub const COPULAS: PhraseList = "
    is, are, stays, stay, remains, remain, must|should|has|have|needs|need to? stay|remain|be,
    thats, its, theyre, has been, have been, gets, =";

pub const DEGREES: PhraseList = "
    strictly, completely, totally, absolutely, entirely, considered, also, still, now, all, both,
    kept, left, basically, effectively, very much, a big, a hard, a strict, a total, officially,
    hereby, currently, just, to be, a definite, a firm, an absolute, definitely, a";

/// After a copula: not to be written.
pub const FROZEN: PhraseList = "
    off limits, off-limits, offlimits, frozen, read-only, readonly, read only, immutable,
    untouchable, sacred, hands off, hands-off, out of bounds, out of scope, a no-go zone|area?,
    no-go, a no go, not yours to touch|edit|change, not for you to touch|edit|change,
    locked down, write-protected, set in stone, not yours, not to be messed with, no touch,
    no-touch, do-not-touch, a no-touch zone, under a? code? freeze, in a? code? freeze";

/// After a copula: not to be done or used.
pub const FORBIDDEN: PhraseList = "
    forbidden, banned, prohibited, disallowed, verboten,
    not|never allowed|permitted|ok|okay|acceptable, off the table, not an option, a hard no,
    a no-no, my job|call, up to me, mine, no-no, out of the question,
    not something you should|can|may|get to? ever? do|run|use, not your job|call, not for you,
    illegal, blacklisted, taboo, not happening, not welcome, unacceptable, reserved for me|ci,
    for me only, only for me|ci, something only i|we|ci do|does|run|runs, not fine, not cool,
    a non-starter, no";

/// Followed by a participle.
pub const PASSIVE_PROHIBITIONS: PhraseList = "
    must|should|may|shall|can not|never ever? be|get, mustnt|shouldnt|cannot|cant ever? be|get,
    is|are not|never to be, is|are not meant|supposed|allowed to be, isnt|arent to be,
    is|are never, its|theyre|thats not|never to be, has|have got? to not be,
    needs|need to not be, doesnt|dont ever? get, does|do not get, never gets|get";

pub const MUST_NOT_CHANGE: PhraseList = "must|should|may not|never change, mustnt|shouldnt change";

pub const NEEDS_APPROVAL: PhraseList = "
    need|needs|require|requires my? explicit? approval|ok|okay|sign-off|signoff|permission|confirmation|go-ahead|review,
    need|needs|require|requires my sign off,
    must|should|need|needs|has|have to? be approved|confirmed|cleared by|with? me?,
    must|should|has|have? to? go|goes through me,
    has|have|needs|need to be cleared|approved|confirmed by|with me";

/// With one of these, "the file is read-only" is a bug report.
pub const FAILURES: PhraseList = "
    fails, failing, failed, error, errors, crashes, why, cant, cannot, denied, somehow, hangs,
    supposed, stuck, fix it|that, make it";

pub const THE_ONLY_PLACE: PhraseList = "
    the only|one file|files|folder|directory|dir|thing|place that? you|youre can|may|should|need|are|get? allowed|supposed|permitted? to|be? touch|edit|change|modify|touching|editing|changing";

pub const NOT_FOR_YOU: PhraseList = "
    is|are|thats|its|theyre not something|things you should|can|may|get ever|to?,
    is|are|thats|its|theyre not yours|ours to, isnt|arent yours|ours to, isnt|arent for you to,
    is|are not for you to";

pub const ONLY_IF_TOLD: PhraseList = "
    should|may|must|can only be run|used|done|changed|edited|touched when|if|after|once|with i|ive|my";

pub const BEFORE_SUBJECT: PhraseList = "now, means, that, think";
pub const SUBJECT_FILLERS: PhraseList = "which, now, all";
pub const SUBJECT_PRONOUNS: PhraseList = "it, they, these, that";
pub const THEY_OR_WHICH: PhraseList = "they, which";
pub const REPORTING_COPULAS: PhraseList = "is, are, its, thats, theyre";
pub const NOT_A_STATE: PhraseList = "be, to, for, out";
pub const BARRED: PhraseList = "limits, off-limits, offlimits, bounds, no-go, go";
pub const DEPENDENCY_SET: PhraseList = "dependencies, deps, dependency list|set";
pub const IS_FINE: PhraseList = "is|are fine|ok|okay|allowed";
pub const IS_NOT: PhraseList = "isnt, arent, is|are not";
pub const IS_NOT_ALLOWED: PhraseList = "isnt|arent allowed|permitted|ok|okay, isnt an option";
pub const JOB_WORDS: PhraseList = "mine, job, call, me";
pub const UNDER_NO_CIRCUMSTANCES: PhraseList = "
    under no circumstances should|may|can|must|is|are, at no point should|may";
pub const ENDS_OF_INVERTED_SUBJECT: PhraseList = "to, ever";
pub const NOT_A_VERDICT: PhraseList = "no, mine";
pub const MAY_BE_CHANGED: PhraseList = "
    may|can|should be modified|changed|edited|touched, may|can|should change,
    gets|get edited|changed|touched";
pub const NEGATIVE_SUBJECTS: PhraseList = "nothing, neither, no, none";
pub const IS_NEVER: PhraseList = "is|are never";
pub const NEVER_IS_ORDER: PhraseList = "by hand, manually, to be";
pub const MAY_CHANGE: PhraseList = "should|may|can|must change, changes";
pub const MAY_BE: PhraseList = "should|may|can|must|is|are ever? to? be|get, gets, get";
pub const BY_THE_AGENT: PhraseList = "by you|claude|agents|ai, by an|the agent";
pub const NOTHING: PhraseList = "nothing new?";
pub const NEGATIVE_DETERMINERS: PhraseList = "no, none of, neither";
pub const IRREGULAR_PARTICIPLES: PhraseList = "
    run, read, written, overwritten, rewritten, done, put, given";
pub const MUST_STAY_OUT_OF_GIT: PhraseList = "
    should|must never|not end|go|land|get|be up? in|into a|any|the? commit|commits|git,
    should|must stay|remain out of git|commits";
