//! Phrases of rules about code.

use crate::compile::lexicon::PhraseList;

/// Verbs whose object ends up in the code.
pub const WRITING: PhraseList = "
    use, add, write, put, leave, introduce, include, insert, call, import from?, commit, ship, create,
    throw in?, raise, reach for, rely|depend on, resort to, sprinkle, litter, emit, contain, have,
    declare, define, fall back to|on, bring|pull in, see, invoke, allow, generate, keep, type as,
    cast to, stick, drop in, read, access, want, hardcode, hard-code, hard code, it with";
/// With one of these, any name in backticks is code.
pub const USING: PhraseList = "use, call, import, invoke, throw, raise, reach for";
pub const HARD_CODING: PhraseList = "hardcode, hard-code, hard code";
pub const IMPORTING: PhraseList = "import, depend on, pull|bring in";
pub const REQUESTING: PhraseList = "
    add, put, insert, use, write, throw in, stick, drop in, sprinkle, leave, keep, include";
/// They start a sentence that says how to write something.
pub const CHOOSING: PhraseList = "
    use, prefer, always, only use, we use|prefer, log, stick to|with, favor, favour, indent, go with,
    call, import, throw, raise, write all? code";
pub const REMINDING: PhraseList = "i already? told you, i already? said, like|as i said";
pub const FED_UP: PhraseList = "quit|stop|cut it out? with, enough with, enough of";
pub const CONTRASTS: PhraseList = "instead of, rather than, and? not, over, in place of, without";

/// They may stand before a thing without narrowing it.
pub const FILLERS: PhraseList = "
    a, an, the, any, some, new, more, extra, raw, bare, plain, stray, leftover, direct, global, of,
    those, these, ever, even, single, debug, temporary, quick, few, couple, native, built-in,
    builtin, explicit, inline, typescripts, pythons, rusts, python, typescript, ts, javascript, js,
    css, damn, fucking, random, unicode, all, old, legacy, deprecated, use of, calls to";
/// They may follow a thing without narrowing it.
pub const KIND_NOUNS: PhraseList = "
    statement, call, type, keyword, function, method, operator, block, macro, comment, directive,
    annotation, declaration, cast, assertion, clause, line, code, import, usage, chain, loop, hook,
    placeholder, stub, attribute, query, character, rule, prop, decorator, marker, tag, element, syntax, library, package, module, crate";
pub const LIBRARY_NOUNS: PhraseList = "library, package, crate";
/// Libraries that a rule names without saying that they are libraries.
pub const LIBRARIES: PhraseList = "
    lodash, underscore, ramda, moment, moment.js, momentjs, dayjs, date-fns, luxon, axios,
    node-fetch, redux, mobx, styled-components, enzyme, sinon, chai, bluebird, classnames, yup, joi,
    zod, express, requests, httpx, aiohttp, urllib, pandas, numpy, pickle, unittest, pytz, anyhow,
    thiserror, lazy_static, chrono, logrus, testify, gorm, lombok";
/// Code in backticks may have several words if it starts with one of these.
pub const KEYWORDS: PhraseList = "
    as, async, new, import, from, except, catch, using, throw, raise, return, extern, static, use";
/// A dotted name that ends with one of these is a file or a host.
pub const FILE_ENDINGS: PhraseList = "
    json, jsonl, md, mdc, txt, yml, yaml, toml, lock, xml, ini, cfg, conf, config, csv, db, local,
    com, org, io, net, dev, co, ai, app, example, exe, gradle, mod, sum, sql, html, css, tf, proto,
    ps1, bat, cmd, zip, png, svg, lockb, csproj, sln, props, resx, xlf, plist, nix";

pub const FORBIDDEN: PhraseList = "
    is|are strictly? banned|forbidden|prohibited|disallowed|off-limits, is|are off limits,
    is|are not|never allowed|permitted|ok|okay|acceptable|welcome, isnt|arent allowed|permitted|ok,
    must|should|may not|never be used|added|committed|called|left|imported, must|should not|never appear,
    not allowed, is|are a no-go, should|must be avoided, has|have no place, dont|doesnt belong,
    is|are unacceptable|unwanted|verboten, isnt|arent acceptable|welcome|okay, is|are not|never to be used,
    is|are not|never an? option|fix|solution, is|are not|never the answer|fix|solution,
    will|would be rejected, wont|not be accepted|merged|tolerated, will not be accepted|merged|tolerated";
pub const ALLOWED: PhraseList = "
    is|are|its|theyre? now|totally|perfectly|actually|still? fine|ok|okay|allowed|permitted|acceptable|alright";
/// After a place: "tests must not …".
pub const MUST_NOT: PhraseList = "
    must|should|may|shall not|never, mustnt, shouldnt, cannot, must|should have|contain|use no,
    must|should be|stay free of";
pub const MAY: PhraseList = "can|may still? use|have|call|contain|keep";
pub const ONLY_ALLOWED: PhraseList = "
    is|are only allowed|permitted|ok|okay|acceptable, is|are allowed|permitted|ok|okay|fine only,
    may|should only be used";
pub const OUT_OF: PhraseList = "out of, away from";

pub const IN_PLACE: PhraseList = "
    in, inside of?, within, under, into, to, from, across, throughout, for, all over, when writing|editing,
    when you write|edit, when working in|on";
/// What users call their whole project.
pub const IN_PROJECT: PhraseList = "
    in my scripts,
    in my|our|this|the game|site|website|plugin|theme|mod|bot|extension|program|programs|tool|analysis|assignment|homework";
pub const PLACE_FILLERS: PhraseList = "
    the, this, our, my, your, any, all, a, an, new, every, whole, entire, committed, generated, final,
    anything in|under, files|code in|under";
pub const PLACE_NOUNS: PhraseList = "
    file, code, folder, directory, dir, package, module, crate, path, layer, source";
/// After "in", these mean all of the code.
pub const ALL_CODE: PhraseList = "
    code, source code?, file, commit, diff, edit, output, code you write|generate|add|touch,
    anything you write, what you write, code base, string, log, log message|output, query, function,
    signature, type, comment, copy, text, ui copy|text, manifest, dockerfile";
/// After "for" or "to", these name all that the thing is used for.
pub const USUAL_PURPOSES: PhraseList = "
    log, debug, debug output, output, style, indentation, indent, type, date, date handling, http,
    http request|call, request, api|network call, error handling?, anything, diagnostics,
    silence|suppress|fix|hide|bypass type|lint|compiler? error|warning, silence compiler|linter";
pub const IDLE_WORDS: PhraseList = "
    behind, lying around, around, instead, etc, allowed, permitted, left in?, and the like, either,
    for me, when|while debugging, whenever possible, where|if|when possible";
/// They start a reason, an alternative or a new clause.
pub const CLAUSE_STARTS: PhraseList = "
    because, since, so, as, cause, and, or, but, then, use, prefer, we, i, its, it, they, theyre,
    theres, thats, just, always, no, dont, never";
pub const UNSEEN_EXCEPTIONS: PhraseList = "unless, except, other than, apart from";
pub const OUTSIDE: PhraseList = "outside of?, unless its|youre?";
/// In an exception, these leave it to the user, who can ask for the thing at any time.
pub const USERS_WORD: PhraseList = "
    ask, asked, asking, i, me, my, told, user, approval, permission, requested";
/// In a remark after a ban, these make an exception to it.
pub const EXEMPTING: PhraseList =
    "fine, ok, okay, allowed, exempt, acceptable, permitted, exception";

/// Verbs whose object is in the code already.
pub const EDITING: PhraseList = "
    remove, delete, change, edit, touch, modify, rewrite, reword, strip, drop, rename, break, improve";
/// After one of these, the thing that follows "with" is what the rule forbids.
pub const DONE_BY_MEANS: PhraseList = "
    silence, suppress, swallow, hide, bypass, fix, work around, paper over, shut up, mute, log, debug, style,
    indent, litter, clutter, pollute, cast, get around";
pub const MEANS: PhraseList = "with, using, via, through, by using|adding";
/// Between "add" and a thing, these show that it is not what is asked for.
pub const NOT_REQUESTED: PhraseList = "no, not, instead, rather, to, for, in, over, without";
/// Each phrase of `MUST_NOT` and `MAY` starts with one of these.
pub const MODALS: PhraseList = "must, should, may, shall, can, mustnt, shouldnt, cannot";
/// Each phrase of `FORBIDDEN`, `ALLOWED` and `OUT_OF` has one of these.
pub const VERDICT_WORDS: PhraseList = "
    banned, forbidden, prohibited, disallowed, off-limits, limits, allowed, permitted, ok, okay,
    acceptable, welcome, be, appear, no-go, place, belong, fine, alright, out, away,
    unacceptable, unwanted, verboten, option, fix, solution, answer";
pub const FILES_TOO: PhraseList =
    "code, file, files, docs, documentation, comments, anywhere, logs";
pub const STARTS_WITH: PhraseList = "
    must|should? always? start|starts|begin|begins|open|opens with, with, need|needs|get|gets,
    must|should have|include|contain|carry";
pub const LICENCE_HEADER: PhraseList = "
    mit|apache|standard? license|licence|copyright|spdx header|notice|banner";
/// Functions and keywords whose names look like English.
pub const BUILT_INS: PhraseList = "
    alert, exec, fetch, printf, sprintf, strcpy, gets, malloc, puts, assert, interface, instanceof,
    dd, dump, die, pdb, ipdb, byebug, namespace, lateinit, dynamic, cout, __dirname, __filename";
