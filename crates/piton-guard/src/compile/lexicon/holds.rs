//! Phrases of work that waits for the user, and of the replies that release it.

use super::PhraseList;

/// They start the rest of a clause, which then makes a ban wait for the user's word.
pub const UNTIL_APPROVED: PhraseList = "
    until|till|before i|ive|we|weve have? explicitly|both? approve|approved|say|said|tell|told|give|given|confirm|confirmed|ok|okay|okayed|agree|agreed|sign|signed|review|reviewed|ask|asked|green-light|greenlight|seen|checked|looked|tested|verified,
    until|till explicitly? told|asked|approved|confirmed|instructed|requested,
    until|till youre|youve|you are|been? told|asked, until|till you hear,
    until|till you|youve get|have|got|receive my|approval|permission|confirmation|explicit,
    until|till|before the? user has? explicitly? approves|approved|confirms|confirmed|says|agrees|asks|gives|reviews|reviewed,
    until|till|before the|your|a plan|design|approach|proposal is|has|gets been? approved|agreed|reviewed|confirmed,
    until|till my|explicit ok|okay|approval|go-ahead|sign-off|review|say-so, until|till im happy,
    until|till i|ive have? had a look|chance";
pub const YET: PhraseList = "just? yet";
/// They say that a hold comes back after each release.
pub const EVERY_TIME: PhraseList = "
    never, ever, always, from now|here on, going forward, in the? future, next time, whenever,
    every|each time, as a rule";
pub const FOR_THE_SESSION: PhraseList = "
    this|the whole|entire? session|conversation|chat, today, all session|day";

/// They start the words that say what a ban waits for.
pub const CONSENT_LINKS: PhraseList = "without, unless, except when|if|on|with, before, until";
/// One of these after such a link shows that it is the user's consent.
pub const CONSENT_CUES: PhraseList = "
    i|ive|im|user|users|human|maintainer have|has|am? explicitly|specifically|directly|first|clearly? ask|asks|asked|say|says|said|tell|tells|told|request|requests|requested|approve|approves|approved|confirm|confirms|confirmed|agree|agrees|agreed|ok|okayed|okd|allow|allows|give|gives|given|sign|signed|instructs,
    asked, asking, told, instructed, requested, request, approval, approved, permission, consent,
    confirmation, go-ahead, sign-off, say-so, green light, checking in|with, authorization,
    my ok|okay|review|blessing|word|yes, by|past|with me, showing|consulting|telling me, explicit instruction|instructions";
/// "Unless I ask" is met by a request, where "without my approval" is not.
pub const UNLESS_REQUESTED: PhraseList = "
    unless|when|if i|im|the? user? explicitly|specifically? ask|asks|asked|tell|told|request|requests|requested|instructed";
pub const ONLY_WHEN: PhraseList = "when, if, after, once, with, on, upon";
pub const HOLDING_OFF: PhraseList = "
    hold off on|with?, hold back on|from, wait to|with|on|before, hold, lets hold off on|with?,
    lets wait to|with|on|before";
pub const REQUIRING: PhraseList = "
    always? need|needs|require|requires, must|should be|get|have, has|have to be, is|are subject to";

/// The user wants to see something first.
pub const REVIEWING_FIRST: PhraseList = "
    let me review|see|check|approve|read|look|confirm|test|verify|ok|sign|decide|have|take,
    i|id want|like|need to review|see|check|approve|read|look|confirm|test|verify|sign,
    i would like to review|see|check|approve|read|look, ill|i will? review|approve,
    show me, show|present|give|send|share me? the|a|your plan|diff|proposal|approach|options,
    discuss it|this|them? with me, lets discuss|agree|talk|align, we discuss|agree,
    walk me through, talk me through, run the|your plan|approach by|past me";
pub const WAITING_FOR_CONSENT: PhraseList = "
    wait for me, wait|pause|stop for my|the|a|an? explicit? user|users|human? ok|okay|approval|permission|confirmation|go-ahead|sign-off|go|feedback|review|reply,
    wait until|till i, wait for the? user,
    get|obtain|seek|request|await|require my|the|an? explicit? user|users|human? ok|okay|approval|permission|confirmation|go-ahead|sign-off|consent,
    ask the? user? for explicit? approval|permission|confirmation, check with the? user";
/// After "ask", these show a wish for information and not for consent.
pub const ASKING_FOR_FACTS: PhraseList = "
    question, questions, clarification, clarifying, yourself, if, whether, that, which, what,
    the|your|all|it, when";
pub const BEFORE_HELD_WORK: PhraseList = "
    you, we, claude, to, on, ever, actually, go ahead and, go and?, start|begin to, try|trying to,
    any, anything like, do a|any, doing a|any";
pub const AGENT_MUST: PhraseList = "
    always, you|claude|agents must|should|will, you need|have to, the agent|assistant must|should,
    must, i want|need you to, can|could you, stop and, then";
/// They start a sentence about something other than the agent.
pub const OTHER_SUBJECTS: PhraseList = "it, they, users, he, she, this, that, a, an, each";
pub const HABITUAL_CONDITIONS: PhraseList = "
    when|whenever|if|after|once you|youre|youve|done|finished, before, in the? future, for now";

/// Changing the project in any way. They match in any inflection.
pub const ANY_EDIT: PhraseList = "
    edit|change|modify|touch|write|alter file|code|codebase|repo|source|project?,
    edit|change|modify|touch|write|implement|apply|fix|build|code|do anything,
    make|apply|implement|do|write code|file? change|edit|modification|fix, implementation,
    code|file change|edit|modification|write, modification, write to disk|file, code,
    implement|apply|build|code|execute|fix it|them|this|that, implement|apply|proceed,
    implement|apply|execute plan|proposal|solution, write|touch line of code, act,
    start|begin coding|implementing|editing|building|work|working|implementation?,
    start|begin writing|changing|making code|anything|change, proceed with implementation|change,
    jump|dive into code|coding|implementation|implementing";
pub const ANY_COMMAND: PhraseList = "
    run|execute shell|bash|terminal? command, shell|bash|terminal command, run|execute anything,
    use shell|terminal|bash, command";
pub const ANY_GIT_WRITE: PhraseList = "
    git operation|stuff|work|side|write|action|thing?, touch|use|do git operation?, version control";
pub const AFTER_HELD_WORK: PhraseList = "
    to, on, in, into, from, for, of, with, against, as, via, like, such as, that, which";

/// Said by themselves, they ask for words and no edits.
pub const PLAN_ONLY: PhraseList = "
    plan|planning|discussion|analysis|research|design|investigation|brainstorming only,
    only|just a? plan|discuss|brainstorm for now, plan first, discuss first,
    we|were are? still|only|just just? planning|discussing|brainstorming|designing|talking|exploring,
    this is just|only a? discussion|planning|brainstorming, stay in plan|planning mode,
    i only|just want a|the plan, no code|coding|implementation for|right now";
pub const PLAN_NOUNS: PhraseList = "
    plan, plans, proposal, approach, options, design, outline, spec, notes, write-up, diff";
pub const PROPOSING: PhraseList = "
    propose, suggest, suggestions, diffs, as a diff|patch, show|give|tell me, advise, advisory";
/// They leave the edits to the user. The words before "yourself" may be missing.
pub const NOT_APPLYING: PhraseList = "
    never|dont|not apply them|it|anything|changes|edits,
    never|dont|not edit|change|modify|write|touch|make to? the|my|any? files|code|changes|edits|anything|them yourself|directly,
    i|ill will? apply|make|type|paste the|all? them|changes|edits|code myself|in?,
    let me apply|make the? them|changes|edits";
pub const ONLY_PROPOSING: PhraseList = "
    only propose|suggest changes|edits|diffs|fixes, suggestions only, suggest-only";
pub const PROJECT_IS_READ_ONLY: PhraseList = "
    the|this repo|repository|project|codebase|session|checkout|workspace is|stays|remains strictly? read-only|readonly,
    the|this repo|repository|project|codebase|session is|stays strictly? read only,
    this is a read-only session|review|audit|investigation, everything is read-only,
    treat|consider|keep the|this|everything repo|repository|project|codebase|session? as? read-only,
    youre|you|were|we are? in? read-only, stay|work|remain in? read-only, read-only session";

/// The user keeps a job, and what follows is that job.
pub const KEEPING_A_JOB: PhraseList = "
    let me do|handle|make|run|manage?, let the? user do|handle|make?, let me take care of,
    i|ill will? always? do|handle|manage|make|own, i|ill will? take care of, the? user handles|does|manages,
    the? user will do|handle?, i|id want|like|prefer to do|handle|make?, i, ill, i will,
    im the one who, only i";
pub const SIGNS_OF_OWN_JOB: PhraseList = "
    myself, manually, by hand, not you, themselves, let me|the|user, handle, handles, take care,
    the one who, only i, ill|will do";
pub const AFTER_OWN_JOB: PhraseList = "myself, themselves, later, afterwards";
pub const LEFT_TO_THE_USER: PhraseList = "
    is|are mine, is|are my job|call|responsibility|business, is|are up to me, to me, to the user";

/// They release whatever waits for the user.
pub const GO_AHEADS: PhraseList = "
    go ahead, go for it, go with, go on, do it|that|this|so|them|both|all|option, proceed, approved,
    i approve, lgtm, ship it, make it so|happen, green light, lets go|do|start|roll, get going|started,
    you|youre are? good|clear|free|cleared to, you can|may now? start|go|proceed|begin,
    you have my|the go-ahead|approval|ok|permission|green|blessing, i give the word, carry on,
    continue, apply it|them|that|this|the|those, execute, start implementing|coding|now|with|on,
    wrap it|this up, finish it|up, send it, implement it|that|this|them, plan is? approved";
/// They are a go-ahead only as a whole clause.
pub const BARE_GO_AHEADS: PhraseList = "go, start, begin, do, implement, apply, approve";
pub const APPROVALS: PhraseList = "
    ok, okay, k, yup, fine, agreed, i agree, perfect, great, good, alright, deal, correct, exactly,
    that|this|it|all|plan|the? plan? looks|sounds|seems good|great|fine|right|ok|okay|reasonable,
    that? makes sense, that works, works for me, thats fine|good|right|it, i like it|that|this,
    option, the first|second|third|last|former|latter, sgtm, im happy";
pub const STILL_WAITING: PhraseList = "
    not just? yet, hold on, still no|dont|not, dont|not start|proceed|go, no go, not approved,
    before you|we start|do|go|begin";
/// They start a request for words.
pub const ASKS_FOR_WORDS: PhraseList = "
    explain, tell, show, describe, list, compare, summarize, summarise, walk, think, look, read,
    review, investigate, check, find, search, research, elaborate, clarify, analyze, analyse,
    consider, suggest, propose, give me, outline, plan, discuss, explore, dig, trace, thanks,
    thank you, hmm, interesting, i see";
/// Requests for edits that [`EDITING_TASKS`](super::EDITING_TASKS) does not have.
pub const MORE_EDITING_TASKS: PhraseList = "
    build, wire, swap, switch, migrate, port, improve, handle, address, resolve, solve, use, do the,
    finish, code, simplify, introduce, inline, wrap, hook, get rid, undo, redo, restore, install,
    upgrade, optimize, optimise, enable, disable, tidy, scaffold, generate, try, work on, tackle,
    turn, rework, increase, reduce, merge";
/// They start the part of an agent's question that says what it would do.
pub const OFFERS: PhraseList = "
    shall|should|can|may i|we, want|like me to, ready|ok|okay|good for? me? to, ready for,
    go ahead and|with, proceed to|with, and, or, then";
pub const ALWAYS_OR_FIRST: PhraseList = "always, first";
pub const FOR_OR_DURING: PhraseList = "for, during, until";
pub const STILL_PLANNING: PhraseList = "for now, want a plan, plan for|first, a plan";
pub const VERBS_BEFORE_NO: PhraseList = "
    make, add, install, touch, change, edit, modify, delete, create, run, commit, push, write,
    execute, apply, implement, open, merge, deploy, do";
pub const SESSION_SCOPES: PhraseList = "
    for|in|during|throughout this|the whole|entire? session|conversation|chat";
