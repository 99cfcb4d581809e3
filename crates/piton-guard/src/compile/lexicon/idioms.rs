//! Phrases of bans without a negation, such as "hands off …".

use super::PhraseList;

/// Followed by what is not to be touched.
pub const KEEP_OFF: PhraseList = "
    hands off of?, keep your? hands off of?, stay|keep out of, stay|keep away from, stay off,
    steer|stay clear of, off limits, off-limits, dont go near|into, do not go near|into,
    never go near|into, back off from?, paws off, dont come near, keep clear of,
    keep your? paws|mitts|fingers off|out of?, keep off, keep your? changes|edits out of";

/// Ends "leave X …", "keep X …" and "treat X …".
pub const AS_IT_IS: PhraseList = "
    completely|entirely|totally|strictly|exactly? alone|untouched|unchanged|unmodified|intact|as-is,
    exactly? as it|they? is|are, exactly? the way it|they is|are, be,
    as? read-only|readonly|frozen|immutable|off-limits, as? read only, as? off limits,
    the hell alone, to me, for me, out of it|this, uncommitted, unstaged,
    as it|they stands|stand, as you found it|them, byte-for-byte identical?, the same,
    well alone, in peace, exactly|just? how it|they is|are, just the way it|they is|are,
    just as it|they is|are";

/// They start "leave X alone" and "keep X as it is".
pub const LEAVING: PhraseList = "leave, keep, treat, consider, let";

pub const SKIP_FOR_GOOD: PhraseList = "always, from now on, session";
pub const READ_ONLY: PhraseList = "read-only, readonly, read only";
pub const AFTER_READ_ONLY: PhraseList = "mode, session, please, for now|this";
pub const FOR_EDITING: PhraseList = "for edits|editing|changes|you";
pub const NOT_EVEN_READING: PhraseList = "even reading|read|look|looking, not even to read|look";
pub const LEAVE_IT: PhraseList = "leave it|them";
pub const UNCOMMITTED: PhraseList = "uncommitted, unstaged";
pub const TO_ME: PhraseList = "to|for me";
pub const OWN_JOB_STARTS: PhraseList = "i, ill, i will, let me, only i";
pub const NOT_YOU: PhraseList = "not you, you dont";
pub const HANDLING: PhraseList = "handle, do, take care of, manage";
pub const I_WILL: PhraseList = "ill, i will, let me";
pub const HANDLING_FOR_GOOD: PhraseList = "handle, take, manage";
pub const COMMIT_WORDS: PhraseList = "commit, commits, amend, stage";
pub const ALL_WORK: PhraseList = "changes, edits, work, everything, things";
