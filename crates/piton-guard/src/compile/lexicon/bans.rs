//! Phrases of "don't …" and "no …".

use super::PhraseList;

/// Before "if you didn't …", these make a wish.
pub const APPROVING: PhraseList = "
    best, better, great, good, nice, prefer, appreciate, rather, happier, safer, safest, love,
    grateful";

/// Followed by a bare verb.
pub const PROHIBITIONS: PhraseList = "
    never, dont, do not, dont you dare|ever, not to, not ever, try not to, better not,
    you|we|claude|agents|agent|ai must|should|shall|may not|never,
    you|we|claude|agents mustnt|shouldnt, must not|never, mustnt,
    the agent|assistant must|should not|never, ai agents must|should not|never,
    you are|re? not|never allowed|permitted|supposed? to,
    youre not|never allowed|permitted|supposed? to, you arent allowed|supposed to,
    you are forbidden to, youre forbidden to, you cant|cannot, you can not, we never|dont,
    we do not, we dont want to, lets not|never, nobody should|may|must?, no one should|may|must?,
    i need|want you to not|never, i need|want you not to,
    under no circumstances should|may|are? you? to?, on no account, at no point should you,
    it is|its? forbidden|prohibited to, its not ok|okay|allowed to, it is not ok|okay|allowed to,
    id|wed really|much|strongly? rather|prefer it? if|that? you|we? didnt|not|dont|never to?,
    i would really|much|strongly? rather|prefer it? if|that? you|we? didnt|not|dont|never to?,
    i dont|never want to? see|catch? you to?, i do not want to? see|catch? you to?,
    i dont|never want to see, avoid to, please not, you wont, you will not|never, thou shalt not,
    you dont get to, i forbid you to, i ask that you not|dont, resist the urge|temptation to,
    what you must|should|may not|never do is, the one thing you must|should|may not|never do is,
    dont be tempted to, do not be tempted to, you should never be the one to?,
    you dont have permission to, you do not have permission to, i cant let|have you,
    i wont let|allow you to?, neither, as|so long as you dont|never, as|so long as you do not,
    provided|providing that? you dont|never, provided|providing that? you do not,
    what you cant|cannot do is, the one|only thing you cant|cannot do is";

/// After "make sure" or "can you", these forbid too.
pub const PROMPTED_PROHIBITIONS: PhraseList = "not, you dont|never, you do not";

/// After "it would be best", these forbid too.
pub const WISHED_PROHIBITIONS: PhraseList = "
    if you dont|didnt|never, if you could|would|did|do not";

/// Followed by a gerund or a noun.
pub const BANS: PhraseList = "
    no, no more, avoid, stop, quit, refrain from, hold off on, absolutely no, zero, ban,
    enough with, lets avoid, i dont want, i do not want, i never want, we dont want|allow|do,
    we do not want|allow|do, you are forbidden from, youre forbidden from, never, dont do,
    do not do, never do, cut out, enough, lay off, i dont want to see, hold back from|on,
    abstain from, steer away from, resist, never again, i ban, im banning, would|do you mind not,
    id|i would? prefer no, i want no, company|our|team? policy prohibits|forbids|bans, i forbid,
    we forbid|ban|prohibit, id rather not have, i would rather not have, theres to be no,
    there will|must|should be no, lets have no, i dont want any, if you could avoid";

/// "don't just …" and "don't forget …" forbid nothing.
pub const NOT_BANNED: PhraseList = "
    forget, hesitate, worry, just, only, know, think that|so|it|we|i, mind, care, understand,
    see, need, have, bother asking";

/// With one of these, "… without touching a.ts" is about what the result must be able to do.
pub const NOT_OWN_WORK: PhraseList = "
    that, sure, where, which, work, works, run, runs, running, able, possible, users, way, how";

/// A refusal has one of the first, one of the second and none of the third.
pub const REFUSAL_NEGATIONS: PhraseList = "
    not, never, no, dont, arent, isnt, shouldnt, mustnt, wouldnt, cant, cannot, forbid,
    forbidden";

pub const REFUSAL_WISHES: PhraseList = "
    want, allowed, supposed, permitted, meant, should, shouldnt, must, ought, permission,
    circumstances, business, rather, prefer, wish, forbid, forbidden, ok, okay, acceptable,
    comfortable, authorized, authorised";

pub const REFUSAL_DOUBTS: PhraseList = "
    need, have, had, know, sure, mind, problem, why, how, if, might, maybe, probably, just, only,
    forget, that, able";

/// Verbs that "no" can follow.
pub const TAKING_NO: PhraseList = "
    make, add, install, touch, change, edit, modify, delete, create, run, commit, push, write";

/// The first words of all orders that can stand in mid-clause.
pub const IN_PASSING: PhraseList = "
    dont, do, never, hands, stay, ask, you, youre, i, id, without, as, so, provided, if, no, use,
    always";

/// They start an order wherever they stand.
pub const ADDRESSED: PhraseList = "
    you must|may|should not|never|only, you mustnt|shouldnt, youre not allowed,
    i dont|never want you, i do not want you, id rather|prefer you, you are not allowed";

/// They take a gerund: "don't go changing it".
pub const BEFORE_GERUND: PhraseList = "
    go, bother, keep, start, try, be, even think about, think about";

pub const IRREGULAR_PAST_FORMS: PhraseList = "ran, written";
pub const WISHES_IN_PAST_TENSE: PhraseList = "if, rather";
pub const WISHES_WITH_GERUND: PhraseList = "want, one, be, with";
pub const ELIDED_VERB: PhraseList = "ever, do that|it|so|one|those, either, again";
pub const DO_THAT: PhraseList = "do that|it";
pub const STARTS_OF_CONSEQUENCE: PhraseList = "would, will, can, once";
pub const BEFORE_ELIDED_VERB: PhraseList = "to, you";
pub const BEFORE_ELIDED_NOUN: PhraseList = "point, a";
pub const NONE: PhraseList = "no, nothing, zero";
pub const STAND_INS: PhraseList = "one, ones, any";
pub const RUNNING_THE_SERVER: PhraseList = "running the server|app|dev";
pub const CHANGED: PhraseList = "changed, edited, modified, touched";
pub const OBJECT_AFTER_NO: PhraseList = "it, this, that, them, the, now";
pub const HARMLESS_AFTER_NO: PhraseList = "problem, worries, longer, rush";
pub const NO_CHANGES: PhraseList = "no change|changes|updates";
pub const NO_CHANGES_IS_ORDER: PhraseList = "just, only, please, for now, review, explain, plan";
pub const WRITE_IT_IN: PhraseList = "write|implement|do it|this in";
pub const BY_CHANGING: PhraseList = "by fixing|changing";
pub const EMBEDDING: PhraseList = "why, how, whether, where, make, makes, explain, document";
pub const NOT_PLURALS: PhraseList = "this, thanks, guys";
pub const PLEASE_OR_JUST: PhraseList = "please, just";
pub const ORDERS_WITHOUT_SUBJECT: PhraseList = "
    dont, do not, never, hands off, stay out|away, ask me before|first";
pub const INVERTED_NEGATIONS: PhraseList = "dont|never you|we";
pub const THAT_OR_IF: PhraseList = "that, if";
pub const PROVISOS: PhraseList = "without, as|so long as you, provided that? you";
pub const MEANING: PhraseList = "means, meaning";
pub const USE_OR_ALWAYS_USE: PhraseList = "use, always use";
pub const BEFORE_REFUSED_VERB: PhraseList = "to, you, be, ever, not, never, with";
pub const YOU_OR_WE: PhraseList = "you, youre, we, were";
pub const IMPERSONAL_STARTS: PhraseList = "i, im, id, its, it, there, theres";
pub const NEW_FILES: PhraseList = "
    new one|ones|migration|migrations|file|files|test|tests, append-only";
pub const NO_NEW_FILES: PhraseList = "or|dont|never add|create, no new";

/// The object of "don't commit this".
pub const THIS_CHANGE: PhraseList = "this, that, it, these, those";
pub const OWN_REFUSALS: PhraseList = "i dont|never want to, i do not want to";
pub const POPPING: PhraseList = "pop, pops, popping, popped";
/// They show that a file has changes of the user's that git does not have.
pub const UNSAVED_WORK: PhraseList = "
    uncommitted, unsaved, wip, work in progress, in the middle of, my editor,
    my local? changes|edits, im editing|rewriting|working";
