//! Phrases of requests, such as "now commit it".

use super::PhraseList;

/// What may stand before a request for this turn.
pub const REQUESTS: PhraseList = "
    can|could|would|will you please?, can|could we please?, go ahead and, go and, lets,
    i want|need you to, id like you to, i would like you to, you should|must, you need to,
    we need|have to, time to, dont forget to, do not forget to, would|do you mind";

pub const EDITING_TASKS: PhraseList = "
    fix, add, implement, update, change, edit, refactor, rename, remove, delete, create, move,
    write, rewrite, replace, bump, reformat, format, clean up, convert, extract, split, document,
    correct, modify, patch, tweak, adjust, drop, put, append, revert, regenerate, set, make,
    apply, insert, touch";

pub const OTHER_TASKS: PhraseList = "
    run, use, tell, explain, show, look, read, review, check, find, investigate, debug, keep,
    leave, let, give, go, finish, continue, focus, work, ask, try, start, help, get, do, solve,
    speed, figure, sort, see, improve, port, migrate, build, trace, diagnose";

/// They make a request hold for later turns too.
pub const HABITUAL: PhraseList = "always, from now on, going forward";

pub const NOT_EDITING_TASKS: PhraseList = "
    make sure, write|make|create a|up|me|the plan|summary|list|report";
pub const AFTER_EACH_STEP: PhraseList = "after each|every, as you go";
pub const SHIP_IT: PhraseList = "ship it|this";
pub const FOLLOW_UP_TASKS: PhraseList = "save, amend, squash, verify, rerun, re-run";
pub const WRITE_OR_SAVE: PhraseList = "write, save";
pub const FILE_IS_NOT_THE_TASK: PhraseList = "fails, failing, failed, broken, red, see, like, read";
pub const WHAT_IS_IN: PhraseList = "whats|what is? in|inside";
pub const ASKS_TO_EDIT: PhraseList = "edit, hand-edit, modify, patch, tweak, touch";
pub const ASKS_TO_EDIT_BY_HAND: PhraseList = "by hand, manually, directly, hand edit";
pub const ALSO_ASKS_TO_DELETE: PhraseList = "drop, clean up, replace, convert, split";
pub const ALSO_ASKS_TO_REPLACE: PhraseList = "write, create, generate, save, revert";
pub const ALSO_ASKS_TO_CREATE: PhraseList = "move, rename, extract, split, convert, implement";
pub const ASKS_TO_RUN: PhraseList = "run, rerun, re-run, try, check, verify, get, make sure";
pub const LEAVING_OUT: PhraseList = "except, without, not, skipping, excluding, apart, other than";
pub const ASKS_FOR_PACKAGE: PhraseList = "
    add, install, use, pull in, bring in, set up, switch|migrate|move to, try";
pub const ENDS_OF_PACKAGE_LIST: PhraseList = "but, then";
pub const ASKS_TO_INSTALL: PhraseList = "add, install, pull in, bring in";
pub const ASKS_TO_READ: PhraseList = "check, see, look, review, compare, show, tell, read, use";
pub const BEFORE_PATH: PhraseList = "the, file, folder";
pub const LINKS_TO_MODEL_FILE: PhraseList = "
    like, using, on, for, with, match, as, per, see, about, than";
pub const TAKING_FROM: PhraseList = "remove, delete, drop, move";
pub const ABOUT_OR_FOR: PhraseList = "about, for";
pub const ASKS_TO_COMMIT: PhraseList = "
    commit, recommit, re-commit, time for a commit, create|make a|an|and|one empty|new|separate commit";
pub const ASKS_TO_PUSH: PhraseList = "
    auto push, git push, push every|all|each|both|the|my|your|our changes|commits|branch|branches|fix|fixes";
pub const NOUNS_AFTER_COMMIT: PhraseList = "
    message, messages, hook, hooks, history, sha, hash, id, title, log, to, nothing, no";
pub const ASKS_TO_UPDATE_PR: PhraseList = "update the|that|my|this pr";
pub const ASKS_FOR_BRANCH: PhraseList =
    "create|make|start|cut a|another new|feature|separate? branch";
pub const ON_A_NEW_BRANCH: PhraseList = "on|in|to|into a new|feature|separate|fresh? branch";
pub const DELETE_OR_REMOVE: PhraseList = "delete, remove";
