//! Phrases of "only change …".

use super::PhraseList;

pub const ONLY: PhraseList = "
    only ever?, you may|can|should|must only, youre|you are? only allowed to,
    you are allowed to only, you only, i only want you to, please only";

pub const CONFINEMENTS: PhraseList = "
    stay in|inside|within of?, stick to,
    work only|exclusively|strictly in|inside|within|on|under,
    only work in|inside|within|on|under, only make changes|edits in|to|inside|within|under,
    keep|limit|restrict|confine|scope all? of? your|the|any|this? changes|edits|work|change|yourself|everything|diff|it limited|confined|strictly? to|in|inside|within|under,
    all? your? changes|edits|work must|should? be? stay|go|limited|confined|restricted only? to|in|inside|within|under,
    all changes|edits belong in, your scope is only?, scope is only?,
    keep|limit|restrict|confine all? your|the|any? modifications to|in|inside|within|under,
    all? changes|edits|modifications only in|to|inside|under, scope your? changes|work? to,
    all? your? changes|edits|work are|is confined|limited|restricted to";

pub const NOTHING_BUT: PhraseList = "only, nothing but|except";
pub const YOU_MAY: PhraseList = "you may|can|should be?";
pub const CHANGES_IN: PhraseList = "changes|edits in|to|inside|under";
pub const AND_NOTHING_ELSE: PhraseList = "and? nothing|nowhere else|more, only";
pub const ONLY_RUN: PhraseList = "only ever? run, run only, just run";
pub const FOR_GOOD: PhraseList = "
    ever, always, never, session, from now|here, going forward, until";
