//! Phrases that permit something, agree to it or take a rule back.

use super::PhraseList;

/// Followed by a verb.
pub const PERMISSIONS: PhraseList = "
    you can|may now? go? ahead? and?, you are now? allowed|free|welcome|ok|clear|cleared to,
    youre now? allowed|free|welcome|ok|good|clear|cleared to, feel free to,
    its now? ok|okay|fine|safe|alright for? you? to,
    it is now? ok|okay|fine|safe|alright for? you? to, ok|okay|fine to, i allow you to,
    you now? have my? permission to, im ok|okay|fine with you?, i dont mind if? you, we can now?,
    there? is? no problem to, no problem if you, you have my blessing|go-ahead to,
    i give you permission to";

/// After a copula.
pub const ALLOWED: PhraseList = "
    fine, ok, okay, allowed, permitted, fair game, unfrozen, unlocked, open, editable, back on,
    all yours, back in scope, safe,
    no longer off|frozen|banned|forbidden|read-only|off-limits|locked|protected limits?,
    not off|frozen|banned|forbidden|read-only|off-limits limits? anymore|any more?";

pub const WAIVERS: PhraseList = "
    no need to ask|check|confirm with? me? first? anymore? before|about|to|for,
    you no longer need|have to ask|check with? me? before|about|to,
    you dont|do not? need|have to ask|check|confirm with? me? first? anymore? before|about|to|for,
    stop asking me? before|about|to|for, dont bother asking me? before|about|to,
    dont ask me? before|about";

pub const RETRACTIONS: PhraseList = "
    forget, ignore, disregard, drop, scratch, scrap, lift, remove, cancel, never mind, nevermind,
    nvm, undo, revoke, strike, i take back, take back, im lifting, lifting, i lift,
    im dropping|removing|retracting|revoking, i drop|retract|revoke|withdraw,
    lets drop|forget|lift|scrap, you can forget|ignore|drop, i take that|it back,
    i? changed my mind";

/// Between a retraction and its topic.
pub const RULE_ABOUT: PhraseList = "
    about? what i said|wrote|told you? earlier|before? about|on,
    about? the|that|my earlier|previous|last? rule|ban|restriction|instruction|freeze|thing about|on|against|regarding";

pub const RULE_NOUNS: PhraseList = "
    rule, ban, restriction, instruction, freeze, constraint, thing, part, bit";

/// Ends "the rule about X …".
pub const NO_LONGER_HOLDS: PhraseList = "
    is|has now? been? lifted|over|gone|off|dropped|cancelled|void|obsolete,
    no longer applies|holds|stands, doesnt apply anymore, does not apply anymore";

pub const FREELY: PhraseList =
    "freely, anytime, as you like|see|wish|please, as you go from, whenever";

pub const ANYWHERE: PhraseList = "
    edit|change|touch|modify|work|write any|other? anywhere|whatever|files|anything|outside";

/// Without one of these, "infra/ is fine" may only mean that it has no bugs.
pub const IS_PERMISSION: PhraseList = "
    anymore, no longer, after all, unfrozen, unlocked, editable, allowed, permitted, back on|in,
    from now|here on, never mind, scratch that, changed my mind";

pub const BEFORE_RETRACTED_TOPIC: PhraseList = "not, no, never, dont";
pub const AS_YOU_LIKE: PhraseList = "freely, as you like|see|wish|please, as you go from";
pub const NOT_PERMITTING: PhraseList = "not, only, never";
pub const STARTS_OF_FREELY: PhraseList = "freely, whenever, anytime, as";
pub const FROM_NOW_ON: PhraseList = "from now on, going forward";
pub const PERMITS_ONCE: PhraseList = "ahead, we";
pub const NOW_OR_AGAIN: PhraseList = "now, again";
pub const OPEN_TO_READ: PhraseList = "limits, off-limits, fair game, all yours";
pub const CHANGE_OF_MIND: PhraseList = "
    now, again, actually, nothing else, just|but never|not|dont, rephrase, too strict|broad|harsh";
pub const BUT_NOT_ON: PhraseList = "just|but|only not|never directly|straight? to|on?";
pub const ACTION_EXCEPTION_NOUNS: PhraseList = "branch, branches, deps";
pub const ORDINARY: PhraseList = "normal, regular, plain, ordinary, existing";
pub const RULES_IN_CODE: PhraseList = "lint, eslint, linter, css, firewall, rewrite, redirect";
pub const REMOVING_FROM_CODE: PhraseList = "remove, drop, ignore, undo";
pub const BEFORE_RULE_NAME: PhraseList = "about, the, that, my, earlier, previous, last";
pub const NEVER_MIND_ABOUT: PhraseList = "
    never mind about, nevermind about, nvm about, i take that|it back about,
    i? changed my mind about";
pub const BEFORE_AGREEMENT: PhraseList = "ok, okay, please, just, fine, alright";
pub const AGREEMENTS: PhraseList = "
    yes, yep, yeah, y, sure, go ahead, go for it, do it, approved, i approve, allow it";
pub const RESERVATIONS: PhraseList = "but, not, dont, instead";
