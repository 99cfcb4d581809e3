//! Phrases of "ask me before …".

use super::PhraseList;

pub const ASKING: PhraseList = "
    ask me? for? my? permission|approval|confirmation?, check in? with me, double-check with me,
    confirm it|that? with me, confirm,
    get|obtain|request|need my|an? explicit? ok|okay|approval|permission|sign-off|signoff|confirmation|go-ahead|consent,
    get my sign off, get my go ahead,
    wait for my? explicit? ok|okay|approval|permission|confirmation|go-ahead|sign-off,
    wait for me, run it|that|them|this by|past me, talk to me, consult with? me,
    ping|tell|warn|notify me, let me know, clear it with me, give me a heads up,
    give me a heads-up, ask the? user, confirm with the user, stop and ask me?,
    i want to approve|review|know|confirm it?, check first, ask to me permission?,
    double check with me, give me a shout, wait for a|my yes|go|go-ahead,
    i want|need to be asked|consulted|told, i need|have to approve|ok it?, loop me in,
    sync with me, pause and ask me?, flag it to|with me, holler, seek my? approval|permission,
    get a yes from me, get approval|permission|sign-off|confirmation from me, check back with me,
    come to me, run by me, clear with me, id like to be asked|consulted|told,
    i would like to be asked|consulted|told, id like a heads-up, get my permission,
    checking in? with me, asking me, need permission|approval from me,
    you need permission|approval from me";

/// They introduce what the user wants to be asked about.
pub const OCCASIONS: PhraseList = "
    before you|to?, prior to, if|when|whenever you need|want|have|plan|intend to?,
    if|when|whenever youre about|going to, every|each|any time before you?,
    if you think you need to?, every|each|any time you need|want? to?, when it comes to, as for,
    if you, for, about, to, should you need|want|have|wish to?";

pub const WHEN_TOLD: PhraseList = "
    when|if|after|once i|ive|asked|told|explicitly|instructed|requested, when|if|after the? user,
    with my, on my, on request";

pub const CONSENT: PhraseList = "
    ask, asked, check, confirm, confirmation, approval, approve, permission, sign-off, signoff,
    ok, okay, go-ahead, consent, blessing, green light, yes, say-so, thumbs up";

pub const REFUSALS: PhraseList = "never, absolutely not, no way";
pub const NEED_TO: PhraseList = "need|want to?";
pub const PASSIVE_AUXILIARIES: PhraseList = "is, are, gets, get";
pub const INFORMING: PhraseList = "tell|notify|ping me, let me know";
pub const ASKING_ABOUT: PhraseList = "about, for, to";
pub const PERMISSION_CUES: PhraseList = "first, permission, approval, need my";
pub const ASKING_FIRST_CUES: PhraseList = "first, ask, check, clear, beforehand";
pub const CLEARING_VERBS: PhraseList = "run, clear, check, confirm";
pub const PAST_ME: PhraseList = "by|past|with me first|beforehand?";
pub const BEFORE_ASKING: PhraseList = "
    always, please, just, first, then, you must|should, you need|have to";
pub const AFTER_ASKING: PhraseList = "first, beforehand, please, explicitly";
pub const NEED_PERMISSION: PhraseList = "need my|permission|approval";
pub const NOT_A_WISH_TO_BE_ASKED: PhraseList = "
    not, no, dont, never, didnt, stop, wont, it, app, users, should, asks, ill";
