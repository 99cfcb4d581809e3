//! The phrases that take back or correct a rule, together with the guard's own lists.

pub use piton_guard::compile::lexicon::*;

pub const CORRECTING: PhraseList = "
    instead, after all, actually, change of plan|plans, correction, i meant, scratch that,
    switch, switched, moved, migrated, rather than, my bad|mistake";

/// How people start when they put right what they said.
pub const CORRECTION_OPENINGS: PhraseList = "
    wait, no wait|sorry|actually, hold|hang on, sorry, oops, whoops, apologies, my bad|mistake|fault,
    actually, correction, i meant|mean, i misspoke, i was wrong, i forgot that?, i just? realised that?,
    i just? realized that?, it? turns out that?, i? changed my mind, ive changed my mind,
    change of plan|plans, on second thought|thoughts, scratch|scrap|strike|forget|ignore that,
    never mind that?, nevermind, nvm, i take that|it back, you know what";
/// They say that an earlier rule went too far.
pub const RELAXING: PhraseList = "
    changed my mind, too strict|broad|harsh|restrictive, rephrase, let me clarify, what i meant,
    i only meant, i didnt mean, i overreacted, relax|loosen that|the|my, make an exception,
    is|are ok|okay|allowed|permitted|fine just|but|though";
pub const INTERJECTIONS: PhraseList =
    "oh, ah, ok, okay, hm, hmm, um, uh, er, erm, ugh, well, and, but";

/// How people say what a project is built with.
pub const PROJECT_IS: PhraseList = "
    this|the|our repo|repository|project|codebase is|uses, this one is|uses, this ones,
    this is a|an, were on, we are on";
pub const EXCUSES: PhraseList = "
    i was|got|had|mixed|confused|forgot|misread|misremembered|thought, im mixing|confusing,
    was thinking, got confused, mixed it|them|that? up, wrong repo|project|window";
pub const NOTICING: PhraseList = "
    i? just? noticed that?, it? looks like, it? seems like|that?";

/// Words for the whole project, or for naming a value, which narrow no subject.
pub const GENERAL_WORDS: PhraseList = "
    repo, repository, project, codebase, session, one, ones, anywhere, everywhere, were, uses, used, runs,
    meant, make, go, going, forward, back, thats, really, longer, fine, bad, mistake, sorry, though,
    prefer, stick, switch, switched, switching, moved, migrated, based, want, like";

/// With one of these, a value is asked about, guessed or added, and not chosen.
pub const NOT_A_DECISION: PhraseList = "
    why, what, how, whether, maybe, perhaps, might, too, as well, also, was, used to, still,
    other, another, their, option";
pub const STATING: PhraseList = "is, are, its, uses, runs, listens, were on, we use";
pub const SIGNS_OF_CHANGE: PhraseList = "
    now, again, after all, actually, no longer, anymore, any more, allowed, permitted";
pub const SCOPE_STARTS: PhraseList = "
    in, inside, within, under, for, on, during, if, when, where, unless";
pub const DEFINITE: PhraseList = "the, these, those, your, my, our";
pub const DUTIES: PhraseList = "
    always, you|we must|should always, make sure to|you, be sure to, remember to always?";
pub const EXCUSING: PhraseList = "
    there? is? no need to|for, you? dont need|have to, you? do not need|have to, you no longer need|have to,
    you can|may skip|stop, dont bother to|with?";
pub const GO_AHEAD_AND: PhraseList = "go ahead and";

/// They start an exception to what was said last.
pub const EXCEPTING: PhraseList = "
    except in|inside|for|under|on|when|where|if|during, unless, apart from, other than,
    the? only|one? exception, but not in|inside|for|under|on|when,
    that|this rule? doesnt apply, that|this rule? does not apply, that|this rule? only applies";

pub const NEGATIONS: PhraseList = "not, never, no, avoid";

pub const QUALIFIERS: PhraseList = "
    if, when, unless, except, only, before, after, without";

pub const NEGATIVE_HEADINGS: PhraseList = "
    dont, donts, not, never, avoid, bad, wrong, anti-patterns, antipatterns, mistakes, pitfalls,
    forbidden, prohibited, deprecated, old, before";

/// A heading with one of these confines its rules to a language or to a part of the project.
pub const AREAS: PhraseList = "
    frontend, front-end, backend, back-end, client, server, web, mobile, ios, android, desktop, api,
    cli, sdk, docs, website, examples, legacy, infra, scripts, tests, e2e, ci, production, staging,
    windows, macos, linux, python, rust, go, golang, java, kotlin, swift, ruby, php, javascript,
    typescript, node, deno, css, html, sql, shell, bash, yaml, json, markdown, makefile, makefiles";

/// They take back what was said last, without naming it.
pub const TAKE_BACK: PhraseList = "
    scratch|scrap|strike|forget|ignore|disregard|cancel|nevermind|nvm that|this|it last? one|rule|instruction?,
    scratch|scrap|strike|forget|ignore|disregard|cancel that|the last bit|part,
    you can|may touch|edit|change|modify|use|run|read|do it|them|that now|again,
    its ok|okay|fine to touch|edit|change|modify|use|run|read|do it|them|that now|again,
    never mind that|this? last? one|rule?, nevermind, nvm, i take that|it back,
    forget|ignore|disregard what i just? said, forget i said that|anything,
    forget|ignore|disregard|drop|scratch|lift|cancel the|my|that last|previous? rule|instruction|message|restriction";

/// Words that any rule may have, so that they tell no two apart.
///
/// The stop list for search is too wide here. It would drop "why", "did" and "uses", and "the
/// script uses npm instead of pnpm" would then replace the rule "use yarn".
pub const EMPTY_WORDS: PhraseList = "
    use, using, add, adding, write, writing, put, make, do, dont, not, never, no, always, stop,
    avoid, you, can, may, now, again, please, just, only, and, but, or, we, i, it, its, lets, ok,
    okay, actually, instead, more, anymore, go, ahead, here, about, should, must, rule";

pub const NEGATED_VERB: PhraseList = "dont, never, not";
pub const NOT_OR_ONLY: PhraseList = "not, only";
pub const ONLY_IN_SOME_CASE: PhraseList = "if, when, unless";
pub const INDENTATION: PhraseList = "tabs, spaces";
pub const QUOTE_STYLES: PhraseList = "single, double";
pub const NAMING_STYLES: PhraseList = "camelcase, snake_case, kebab-case, pascalcase";
pub const SPELLINGS: PhraseList = "british, american";
pub const DATABASES: PhraseList = "postgres, postgresql, mysql, sqlite, mongodb";
pub const SCRIPT_LANGUAGES: PhraseList = "javascript, typescript";
pub const NOW_OR_NOT: PhraseList = "now, not";
pub const REJECTING: PhraseList = "not, instead of, rather than, never, dont, no, avoid";
pub const ENDS_OF_REJECTION: PhraseList = "use, but, and";
pub const OF_OR_THAN: PhraseList = "of, than";
pub const USE_OR_PREFER: PhraseList = "use, prefer";
pub const CAN_YOU: PhraseList = "can|could you|we";
pub const NEW_TASK: PhraseList = "new|next|different|another task, moving on";
pub const RULE_OR_RESTRICTION: PhraseList = "rule, restriction";
pub const BEFORE_TAKE_BACK: PhraseList = "
    no, oh, ok, okay, wait, actually, hmm, sorry, ah, please, oops, whoops";
pub const WEAK_TAKE_BACK: PhraseList = "nvm, nevermind, never mind, forget it";
pub const STARTS_OF_RULE: PhraseList = "
    use, keep, leave, ask, do not, make sure, check with, work, get my";
pub const CLAUSE_FILLERS: PhraseList = "
    ok, okay, actually, please, just, now, also, oh, well, alright";
