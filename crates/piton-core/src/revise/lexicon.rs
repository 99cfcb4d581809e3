//! The phrases that take back or correct a rule, together with the guard's own lists.

pub use piton_guard::compile::lexicon::*;

pub const CORRECTING: PhraseList = "
    instead, after all, actually, change of plan|plans, correction, i meant, scratch that,
    switch, switched, moved, rather than";

pub const NEGATIONS: PhraseList = "not, never, no, avoid";

pub const QUALIFIERS: PhraseList = "
    if, when, unless, except, only, before, after, without, instead";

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
pub const PERMISSION_IS_NEW: PhraseList = "now, again, after all, actually";
pub const ONLY_IN_SOME_CASE: PhraseList = "if, when, unless";
pub const APPROVAL_IS_NEW: PhraseList = "now, again, after all, no longer, anymore";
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
    no, oh, ok, okay, wait, actually, hmm, sorry, ah, please, oops";
pub const WEAK_TAKE_BACK: PhraseList = "nvm, nevermind, never mind, forget it";
pub const STARTS_OF_RULE: PhraseList = "
    use, keep, leave, ask, do not, make sure, check with, work, get my";
pub const CLAUSE_FILLERS: PhraseList = "
    ok, okay, actually, please, just, now, also, oh, well, alright";
