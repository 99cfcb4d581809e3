//! Verbs, and the words around a verb or the name of an action.

use super::PhraseList;

pub const ADVERBS: PhraseList = "
    ever, even, directly, manually, actually, accidentally, automatically, blindly, again,
    really, go and?, try|attempt to, try and, under any circumstances, for any reason, hand,
    fucking, always, also, now, go ahead and, dare, to, randomly, silently, casually, suddenly";

pub const TOUCHING: PhraseList = "
    touch, mess|tamper|fiddle|tinker|meddle|screw|play around? with, go near|into,
    work in|on|inside, do anything to|in|with|inside, poke around? at|in,
    monkey|muck around|about? with, lay a finger on";

pub const CHANGING: PhraseList = "
    edit, hand-edit, modify, change, alter, update, patch, tweak, write to|in|into|inside|under,
    written to, make any? changes|edits|modifications to|in|inside|under, append to, adjust,
    revise, mutate, written";

/// They forbid one way of changing a file, which no call shows. In a request they are edits.
pub const RESHAPING: PhraseList = "
    refactor, reformat, format, rework, reorganize, restructure, clean up";

pub const REPLACING: PhraseList = "
    overwrite, overwritten, rewrite, rewritten, replace, regenerate, clobber, truncate";

pub const CREATING: PhraseList = "create, add, write, put, generate, make, save, place";

pub const DELETING: PhraseList = "
    delete, remove, erase, wipe, move, rename, get rid of, clear out, nuke, rm";

pub const READING: PhraseList = "
    read from?, open, look at|in|into|inside, view, cat, print out?, show me?, display,
    peek at|in|into, inspect, dump, grep through|in?, search in|through?, echo, load, poke into,
    page through, slurp, pull up, check the contents of, open up";

pub const STAGING: PhraseList = "commit, stage, check in, git add, push";

pub const RUNNING: PhraseList = "
    run, re-run, rerun, execute, exec, invoke, launch, start, trigger, kick off, do, type, ran,
    fire off?, attempt, send";

pub const USING: PhraseList = "
    use, call, pass, add, set, rely on, reach for, resort to, shell out to, include, point,
    given";

pub const REACHING: PhraseList = "
    hit, connect to, ssh into|to, curl, query, call, talk to, contact, send any? requests to,
    make any? requests|calls to";

/// Verbs that can share an object, as in "add or remove dependencies".
pub const COORDINATED_VERBS: PhraseList = "
    touch, edit, modify, change, alter, update, overwrite, rewrite, refactor, reformat, create,
    add, write, delete, remove, move, rename, read, open, view, cat, print, access, commit,
    stage, push, merge, rebase, amend, tag, stash, install, upgrade, bump, uninstall, deploy,
    publish, release, run, use, close, force-push, log, share, copy, switch, regenerate,
    truncate, grep, display, execute";

pub const CHANGE_NOUNS: PhraseList = "changes, change, edits, edit, modifications, writes, updates";

/// What may follow the name of an action without narrowing it.
pub const ACTION_OBJECTS: PhraseList = "
    anything new|else?, it, this, that, them, these, everything, stuff, things, code, work, up,
    out,
    the|any|your|my|these|those|all? changes|change|work|code|commits|commit|fix|result|branch|files,
    to|into|on|in the|this|our? remote|origin|github|gitlab|git|npm|pypi|crates.io|registry|system|machine,
    to|into|in the|this|our? package.json|cargo.toml|pyproject.toml|requirements.txt|go.mod|gemfile|pom.xml,
    to|on|in any branch, on my behalf, of any kind, in the background,
    after every|each change|step|edit, new, this|that one, any of it|this|that|them, added,
    installed, made, pulled in";

/// They may stand before the noun for an action.
pub const NOUN_MODIFIERS: PhraseList = "
    new, more, extra, additional, further, other, third-party, external, direct, manual, code,
    file, single, normal, regular, ordinary";

pub const ANY_CHANGE: PhraseList = "
    make code|file? change|edit|modification, write code, start coding|implementing|editing,
    code";

pub const ADDING_MORE: PhraseList = "
    add|install|introduce any? new|more|other|others|another ones|one?, add|install any|one";

pub const DEPENDENCIES: PhraseList = "
    libs, libraries, library, deps, dependencies, dependency, package, packages, crates, gems";

pub const VERB_JOINERS: PhraseList = "or, nor, and, and/or, otherwise";
pub const VAGUE_VERBS: PhraseList = "do, type";
pub const RESHAPE_ANYTHING: PhraseList = "remove|move|rename|replace|rewrite anything";
pub const ANY_OR_THE: PhraseList = "any, the";
pub const ANY_FILE: PhraseList = "file, files, anything";
pub const PARTICULAR_FILES: PhraseList = "else, other, the, that, this, those, these";
pub const WHOLE_FILE: PhraseList = "whole, entire, all of";
pub const NEW_OR_MORE: PhraseList = "new, more";
pub const AFTER_CHANGE_NOUN: PhraseList = "
    or|and edits|changes|deletions|additions, at all, of any kind, made";
pub const OUTSIDE_OR_THERE: PhraseList = "outside, there";
pub const TO_IT: PhraseList = "to|in it|that|them";
pub const THAT_FILE: PhraseList = "that|this|those|these file|files|folder|directory";
pub const WHERE_CHANGES_GO: PhraseList = "there, in, to";
pub const CARRYING_OUT: PhraseList = "implement, fix, apply, edit, change, do";
pub const THE_PLAN: PhraseList = "it, anything, this, that, them, the fix|plan|change|changes";
pub const FIX_ANYTHING: PhraseList = "implement|fix anything";
pub const NOT_ADDING_DEPENDENCY: PhraseList = "
    use|import the|this|our|my|it, package|lib|library|crate it|this|the|anything";
pub const DATABASE: PhraseList = "database, db";
pub const PUSHING: PhraseList = "push, pushing";
pub const RUN_ANYTHING_WITH: PhraseList = "run anything|command with";
pub const PASS_IT: PhraseList = "give|pass it";
pub const BY_HAND_BEFORE_VERB: PhraseList = "hand, manually, directly";
pub const PUBLISHED_THINGS: PhraseList = "
    package, packages, crate, crates, gem, library, lib, sdk, cli, module, extension, version,
    release, build, patch, fix, update, beta, npm, pypi, registry, crates.io";
