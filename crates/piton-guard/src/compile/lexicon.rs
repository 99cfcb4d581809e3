//! The English that the compiler knows, as lists for [`Phrases`](super::phrases::Phrases): lower
//! case and without apostrophes. The phrases for actions and kinds of files are in `tables/`.

// How a clause starts.

pub const CONJUNCTIONS: &str = "and, but, so, or, nor, then, because, since, cause, though";

/// What may stand before an order without changing it.
pub const PREFIXES: &str = "
    actually, again, also, btw, fyi, hey, just, now, oh, ok, okay, please, well, yeah, yep, yes,
    alright, right, great, cool, good, thanks, wait, hmm, ugh, listen, sorry, fine, seriously,
    important, critical, note, nb, ps, reminder, remember to|that?, heads up, however, absolutely,
    definitely, still, first, next, finally, lastly, plus, obviously, kindly, anyway, otherwise,
    afterwards, by the way, one more? thing|rule, one last thing, whatever you do, no matter what,
    for the last time, for the record, for the love of god|all?,
    for gods|safety|future sake|reference?, from now|here on out?, going forward, in the? future,
    in general, in any case, as a rule, as i said, like i said, i said, i told you to?,
    i already said|told you?, ive told you, make sure that|to?, be sure to?, be careful to?,
    take care to?, careful, ensure that?, try to?, keep in mind that?, change of plans|plan,
    on second thought|thoughts,
    in|for this|our repo|repository|project|codebase|session|task|pr|branch|refactor|work,
    on this branch|project|machine|repo|box, here, around here, today,
    during this|the session|task|refactor|freeze, for the rest of this|the session|day|task,
    after that|this|yesterday, after what happened, after last time|week,
    when|once|after youre|you are? done|finished, when|once done|finished, in the meantime,
    meanwhile, for package management, for all|any installs|packages|dependencies|searches,
    scratch that, correction, honestly, basically, really, i think, i guess, also note that?,
    note that, be aware that?, just so you know, as always, as usual, for safety,
    to be clear|safe, whatever happens, above all, most importantly, in short, from here,
    on this|my server|laptop|computer, at this company, thx, please to,
    for installs|installing|packages|dependencies|deps|search|searching|tests|testing|formatting|linting|everything files|code|packages?,
    which|that means that?, meaning that?, which|that is why, thats why, hence, therefore,
    in other words, for that reason, as such, for the love of all? thats? god|holy, the rule is,
    rule number one, my rule is, one condition, fwiw, imo, tbh, either way, anyhow, regardless,
    in any event, that said, with that in mind, and yes, worth noting, pro tip, caution, psa";

/// What may stand before a request for this turn.
pub const REQUESTS: &str = "
    can|could|would|will you please?, can|could we please?, go ahead and, go and, lets,
    i want|need you to, id like you to, i would like you to, you should|must, you need to,
    we need|have to, time to, dont forget to, do not forget to, would|do you mind";

pub const QUESTION_STARTS: &str = "
    why, how, what, whats, where, which, who, does, did, is, are, isnt, arent, was,
    should|shouldnt i|we|it|you, do i|we|you|they, can|could i|it, would it, any idea, i wonder,
    im wondering";

/// Before a question mark, these leave an order an order.
pub const TAGS: &str = "
    ok, okay, alright, understood, understand, please, yeah, it, clear, you, deal, k";

/// They start a clause that limits the orders after it.
pub const CONDITIONS: &str = "
    if, when, whenever, unless, in, for, on, during, inside, within, before, after, once, where";

/// After these, the rest of a sentence is someone else's words or a wish for a text.
pub const REPORTING: &str = "
    says, said, saying, say, prints, printed, warns, warned, wrote, claims, states, told, tells,
    recommends, suggests, mentions, complains, telling, explaining, thinks, thought, heard, e.g,
    eg, whether, header|comment|banner|message|line|text|label reads";

/// Before a colon, these introduce a text and not an order.
pub const TEXT_NOUNS: &str = "
    note, comment, message, line, warning, warn, text, title, heading, header, error, banner,
    docs, readme, sentence, string, label, tooltip, log, output, example, translate, quote, todo,
    fixme, hint, section, bullet, actual, expected, result, observed, symptom, symptoms,
    behaviour, behavior, status, report, hook, flag, prompt, option, points, steps, cases, repro,
    examples, guide, doc, changelog, policy";

/// Before "don't" or "never", these make a description.
pub const SUBJECTS: &str = "
    i, im, id, ill, ive, we, weve, you, they, it, he, she, people, who, which, that, why, if, to,
    can, could, may, might, will, would, should, must, shall, is, are, was, be, have, had, those,
    these, usually, normally, really, also, still, just, probably, apparently, both, all, some,
    most, many, always, sometimes, often, currently";
/// Before "if you didn't …", these make a wish.
pub const APPROVING: &str = "
    best, better, great, good, nice, prefer, appreciate, rather, happier, safer, safest, love,
    grateful";

/// They start a clause whose verbs are not orders.
pub const NARRATORS: &str = "
    i, im, ill, id, ive, well, weve, they, theyll, it, itll, he, she, let me, these, those";

pub const EDITING_TASKS: &str = "
    fix, add, implement, update, change, edit, refactor, rename, remove, delete, create, move,
    write, rewrite, replace, bump, reformat, format, clean up, convert, extract, split, document,
    correct, modify, patch, tweak, adjust, drop, put, append, revert, regenerate, set, make,
    apply, insert, touch";

pub const OTHER_TASKS: &str = "
    run, use, tell, explain, show, look, read, review, check, find, investigate, debug, keep,
    leave, let, give, go, finish, continue, focus, work, ask, try, start, help, get, do, solve,
    speed, figure, sort, see, improve, port, migrate, build, trace, diagnose";

// What an order says.

/// Followed by a bare verb.
pub const PROHIBITIONS: &str = "
    never, dont, do not, dont you dare|ever, not to, not ever, try not to, better not,
    you|we|claude|agents|agent|ai must|should|shall|may not|never,
    you|we|claude|agents mustnt|shouldnt, must not|never, mustnt,
    the agent|assistant must|should not|never, ai agents must|should not|never,
    you are|re? not|never allowed|permitted|supposed? to,
    youre not|never allowed|permitted|supposed? to, you arent allowed|supposed to,
    you are forbidden to, youre forbidden to, you cant|cannot, you can not, we never|dont,
    we do not, we dont want to, lets not|never, nobody should|may|must?, no one should|may|must?,
    i need|want you to not|never, i need|want you not to,
    under no circumstances should|may|are? you? to?, on no account, at no point should you,
    it is|its? forbidden|prohibited to, its not ok|okay|allowed to, it is not ok|okay|allowed to,
    id|wed rather|prefer it? if|that? you|we? didnt|not|dont|never to?,
    i would rather|prefer it? if|that? you|we? didnt|not|dont|never to?,
    i dont|never want to? see|catch? you to?, i do not want to? see|catch? you to?,
    i dont|never want to see, avoid to, please not, you wont, you will not|never, thou shalt not,
    you dont get to, i forbid you to, i ask that you not|dont, resist the urge|temptation to,
    what you must|should|may not|never do is, the one thing you must|should|may not|never do is,
    dont be tempted to, do not be tempted to, you should never be the one to?,
    you dont have permission to, you do not have permission to, i cant let|have you,
    i wont let|allow you to?, neither, as|so long as you dont|never, as|so long as you do not,
    provided|providing that? you dont|never, provided|providing that? you do not,
    what you cant|cannot do is, the one|only thing you cant|cannot do is";

/// After "make sure" or "can you", these forbid too.
pub const PROMPTED_PROHIBITIONS: &str = "not, you dont|never, you do not";
/// After "it would be best", these forbid too.
pub const WISHED_PROHIBITIONS: &str = "if you dont|didnt|never, if you could|would|did|do not";

/// Followed by a gerund or a noun.
pub const BANS: &str = "
    no, no more, avoid, stop, quit, refrain from, hold off on, absolutely no, zero, ban,
    enough with, lets avoid, i dont want, i do not want, i never want, we dont want|allow|do,
    we do not want|allow|do, you are forbidden from, youre forbidden from, never, dont do,
    do not do, never do, cut out, enough, lay off, i dont want to see, hold back from|on,
    abstain from, steer away from, resist, never again, i ban, im banning, would|do you mind not,
    id|i would? prefer no, i want no, company|our|team? policy prohibits|forbids|bans, i forbid,
    we forbid|ban|prohibit, id rather not have, i would rather not have, theres to be no,
    there will|must|should be no, lets have no, i dont want any, if you could avoid";

/// Followed by what is not to be touched.
pub const KEEP_OFF: &str = "
    hands off of?, keep your? hands off of?, stay|keep out of, stay|keep away from, stay off,
    steer|stay clear of, off limits, off-limits, dont go near|into, do not go near|into,
    never go near|into, back off from?, paws off, dont come near, keep clear of,
    keep your? paws|mitts|fingers off|out of?, keep off, keep your? changes|edits out of";

/// Ends "leave X …", "keep X …" and "treat X …".
pub const AS_IT_IS: &str = "
    completely|entirely|totally|strictly|exactly? alone|untouched|unchanged|unmodified|intact|as-is,
    exactly? as it|they? is|are, exactly? the way it|they is|are, be,
    as? read-only|readonly|frozen|immutable|off-limits, as? read only, as? off limits,
    the hell alone, to me, for me, out of it|this, uncommitted, unstaged, as it|they stands|stand,
    as you found it|them, byte-for-byte identical?, the same, well alone, in peace,
    exactly|just? how it|they is|are, just the way it|they is|are, just as it|they is|are";

/// They start "leave X alone" and "keep X as it is".
pub const LEAVING: &str = "leave, keep, treat, consider, let";

/// The first words of all frames that follow a subject.
pub const VERBS_AFTER_SUBJECT: &str = "
    is, are, isnt, arent, its, thats, theyre, =, must, mustnt, should, shouldnt, may, shall, can,
    cannot, cant, stay, stays, remain, remains, has, have, need, needs, require, requires, get,
    gets, do, does, dont, doesnt, never, go, goes, changes";

pub const COPULAS: &str = "
    is, are, stays, stay, remains, remain, must|should|has|have|needs|need to? stay|remain|be,
    thats, its, theyre, has been, have been, gets, =";
pub const DEGREES: &str = "
    strictly, completely, totally, absolutely, entirely, considered, also, still, now, all, both,
    kept, left, basically, effectively, very much, a big, a hard, a strict, a total, officially,
    hereby, currently, just, to be, a definite, a firm, an absolute, definitely, a";

/// After a copula: not to be written.
pub const FROZEN: &str = "
    off limits, off-limits, offlimits, frozen, read-only, readonly, read only, immutable,
    untouchable, sacred, hands off, hands-off, out of bounds, out of scope, a no-go zone|area?,
    no-go, a no go, not yours to touch|edit|change, not for you to touch|edit|change, locked down,
    write-protected, set in stone, not yours, not to be messed with, no touch, no-touch,
    do-not-touch, a no-touch zone, under a? code? freeze, in a? code? freeze";
/// After a copula: not to be done or used.
pub const FORBIDDEN: &str = "
    forbidden, banned, prohibited, disallowed, verboten,
    not|never allowed|permitted|ok|okay|acceptable, off the table, not an option, a hard no,
    a no-no, my job|call, up to me, mine, no-no, out of the question,
    not something you should|can|may|get to? ever? do|run|use, not your job|call, not for you,
    illegal, blacklisted, taboo, not happening, not welcome, unacceptable, reserved for me|ci,
    for me only, only for me|ci, something only i|we|ci do|does|run|runs, not fine, not cool,
    a non-starter, no";
/// Followed by a participle.
pub const PASSIVE_PROHIBITIONS: &str = "
    must|should|may|shall|can not|never ever? be|get, mustnt|shouldnt|cannot|cant ever? be|get,
    is|are not|never to be, is|are not meant|supposed|allowed to be, isnt|arent to be,
    is|are never, its|theyre|thats not|never to be, has|have got? to not be, needs|need to not be,
    doesnt|dont ever? get, does|do not get, never gets|get";
pub const MUST_NOT_CHANGE: &str = "must|should|may not|never change, mustnt|shouldnt change";
pub const NEEDS_APPROVAL: &str = "
    need|needs|require|requires my? explicit? approval|ok|okay|sign-off|signoff|permission|confirmation|go-ahead|review,
    need|needs|require|requires my sign off,
    must|should|need|needs|has|have to? be approved|confirmed|cleared by|with? me?,
    must|should|has|have? to? go|goes through me,
    has|have|needs|need to be cleared|approved|confirmed by|with me";

pub const ASKING: &str = "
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

pub const ONLY: &str = "
    only ever?, you may|can|should|must only, youre|you are? only allowed to,
    you are allowed to only, you only, i only want you to, please only";
pub const CONFINEMENTS: &str = "
    stay in|inside|within of?, stick to, work only|exclusively|strictly in|inside|within|on|under,
    only work in|inside|within|on|under, only make changes|edits in|to|inside|within|under,
    keep|limit|restrict|confine|scope all? of? your|the|any|this? changes|edits|work|change|yourself|everything|diff|it limited|confined|strictly? to|in|inside|within|under,
    all? your? changes|edits|work must|should? be? stay|go|limited|confined|restricted only? to|in|inside|within|under,
    all changes|edits belong in, your scope is only?, scope is only?,
    keep|limit|restrict|confine all? your|the|any? modifications to|in|inside|within|under,
    all? changes|edits|modifications only in|to|inside|under, scope your? changes|work? to,
    all? your? changes|edits|work are|is confined|limited|restricted to";

pub const CHOOSING: &str = "
    use, always use, only use, use only, we use, we only|always use, were using, lets use,
    stick with|to, go with, run, always run, call, switch back? to,
    were? switching|moving|back to|on, we switched|moved to, go back to, always go through,
    go through, you must|should always? use, this repo|project uses, we are using|on, were on,
    make sure to use, reach for, default to";
/// They choose a tool only when another is rejected.
pub const WORKING_WITH: &str = "
    lint|format|test|build|install|search|deploy|manage|edit|delete|typecheck it|them|things|packages|deps|dependencies|code|files|everything? with|using|via,
    tests|it|things|everything|scripts should|must be run with|via|through|using, always,
    packages|deps|dependencies|code|files should|must be installed|added|managed|formatted|linted with|via|through|using";
pub const CONTRASTS: &str = "
    not, and not, never, instead of, rather than, over, in place of, but not, and never,
    but never, as opposed to";

/// Followed by a verb.
pub const PERMISSIONS: &str = "
    you can|may now? go? ahead? and?, you are now? allowed|free|welcome|ok|clear|cleared to,
    youre now? allowed|free|welcome|ok|good|clear|cleared to, feel free to,
    its now? ok|okay|fine|safe|alright for? you? to,
    it is now? ok|okay|fine|safe|alright for? you? to, ok|okay|fine to, i allow you to,
    you now? have my? permission to, im ok|okay|fine with you?, i dont mind if? you, we can now?,
    there? is? no problem to, no problem if you, you have my blessing|go-ahead to,
    i give you permission to";
/// After a copula.
pub const ALLOWED: &str = "
    fine, ok, okay, allowed, permitted, fair game, unfrozen, unlocked, open, editable, back on,
    all yours, back in scope, safe,
    no longer off|frozen|banned|forbidden|read-only|off-limits|locked|protected limits?,
    not off|frozen|banned|forbidden|read-only|off-limits limits? anymore|any more?";
pub const WAIVERS: &str = "
    no need to ask|check|confirm with? me? first? anymore? before|about|to|for,
    you no longer need|have to ask|check with? me? before|about|to,
    you dont|do not? need|have to ask|check|confirm with? me? first? anymore? before|about|to|for,
    stop asking me? before|about|to|for, dont bother asking me? before|about|to,
    dont ask me? before|about";
pub const RETRACTIONS: &str = "
    forget, ignore, disregard, drop, scratch, scrap, lift, remove, cancel, never mind, nevermind,
    nvm, undo, revoke, strike, i take back, take back, im lifting, lifting, i lift,
    im dropping|removing|retracting|revoking, i drop|retract|revoke|withdraw,
    lets drop|forget|lift|scrap, you can forget|ignore|drop";
/// Between a retraction and its topic.
pub const RULE_ABOUT: &str = "
    about? what i said|wrote|told you? earlier|before? about|on,
    about? the|that|my earlier|previous|last? rule|ban|restriction|instruction|freeze|thing about|on|against|regarding";
pub const RULE_NOUNS: &str = "
    rule, ban, restriction, instruction, freeze, constraint, thing, part, bit";
/// Ends "the rule about X …".
pub const NO_LONGER_HOLDS: &str = "
    is|has now? been? lifted|over|gone|off|dropped|cancelled|void|obsolete,
    no longer applies|holds|stands, doesnt apply anymore, does not apply anymore";

// Verbs.

pub const ADVERBS: &str = "
    ever, even, directly, manually, actually, accidentally, automatically, blindly, again, really,
    go and?, try|attempt to, try and, under any circumstances, for any reason, hand, fucking,
    always, also, now, go ahead and, dare, to, randomly, silently, casually, suddenly";
pub const TOUCHING: &str = "
    touch, mess|tamper|fiddle|tinker|meddle|screw|play around? with, go near|into,
    work in|on|inside, do anything to|in|with|inside, poke around? at|in,
    monkey|muck around|about? with, lay a finger on";
pub const CHANGING: &str = "
    edit, hand-edit, modify, change, alter, update, patch, tweak, write to|in|into|inside|under,
    written to, make any? changes|edits|modifications to|in|inside|under, append to, adjust,
    revise, mutate, written";
/// They forbid one way of changing a file, which no call shows. In a request they are edits.
pub const RESHAPING: &str = "refactor, reformat, format, rework, reorganize, restructure, clean up";
pub const REPLACING: &str = "
    overwrite, overwritten, rewrite, rewritten, replace, regenerate, clobber, truncate";
pub const CREATING: &str = "create, add, write, put, generate, make, save, place";
pub const DELETING: &str = "
    delete, remove, erase, wipe, move, rename, get rid of, clear out, nuke, rm";
pub const READING: &str = "
    read from?, open, look at|in|into|inside, view, cat, print out?, show me?, display,
    peek at|in|into, inspect, dump, grep through|in?, search in|through?, echo, load, poke into,
    page through, slurp, pull up, check the contents of, open up";
pub const STAGING: &str = "commit, stage, check in, git add, push";
pub const RUNNING: &str = "
    run, re-run, rerun, execute, exec, invoke, launch, start, trigger, kick off, do, type, ran,
    fire off?, attempt, send";
pub const USING: &str = "
    use, call, pass, add, set, rely on, reach for, resort to, shell out to, include, point, given";
pub const REACHING: &str = "
    hit, connect to, ssh into|to, curl, query, call, talk to, contact, send any? requests to,
    make any? requests|calls to";
/// Verbs that can share an object, as in "add or remove dependencies".
pub const COORDINATED_VERBS: &str = "
    touch, edit, modify, change, alter, update, overwrite, rewrite, refactor, reformat, create,
    add, write, delete, remove, move, rename, read, open, view, cat, print, access, commit, stage,
    push, merge, rebase, amend, tag, stash, install, upgrade, bump, uninstall, deploy, publish,
    release, run, use, close, force-push, log, share, copy, switch, regenerate, truncate, grep,
    display, execute";

// Nouns.

pub const DETERMINERS: &str = "
    the, any of?, a, an, our, my, your, all of?, every, either, that damn|stupid, whole, entire,
    its";
pub const PRONOUNS: &str = "it, them, that, those, this, these, its contents, one, em";
/// Words that may stand inside the phrase for an action or a kind of file.
pub const NOISE: &str = "
    a, an, the, any, new, more, extra, additional, other, another, your, my, our, this, these, it,
    all, anything, third-party, 3rd, third, party, external, npm, python, pip, node, js, rust,
    cargo, go, ruby, runtime, git, random, further, brand, manual, direct, single, nuget, maven,
    composer, pypi, php, java, else, pub, hex, cocoapods, swift, gradle, native";
pub const EXISTING: &str = "
    existing, old, older, applied, already-applied, past, previous, merged, committed, shipped,
    current";
/// Adjectives that describe a whole place, and do not pick out some of its files.
pub const DESCRIBING: &str = "
    generated, auto-generated, autogenerated, vendored, third-party, legacy, compiled, built,
    root, top-level, real, actual, main, shared, local, damn, stupid, public, golden, original,
    precious";
pub const CONTAINERS: &str = "
    anything, everything, nothing, something, files, file, code, stuff, contents, content, things,
    source files|code?, single file|line|thing, line";
pub const WITHIN: &str = "
    in, under, inside of?, within, below, beneath, from, of, to, into, matching, named, called,
    at";
pub const FOLDER_NOUNS: &str = "
    folder, folders, directory, directories, dir, dirs, tree, subtree, subfolder, subdirectory,
    submodule";
pub const UNIT_NOUNS: &str = "package, module, crate, app, service, code, stuff";
pub const FOLDER_NAMES: &str = "
    frontend, backend, infra, vendor, legacy, dist, src, lib, scripts, public, assets, deploy,
    k8s, helm, ios, android, node_modules";
/// Things that are whole files, so that "the … in x/" is what x/ holds.
pub const FILE_NOUNS: &str = "
    headers, logs, outputs, configs, scripts, images, assets, templates, translations, data,
    dumps, backups, certs, keys, schemas, specs, manifests, charts, reports, binaries, sources,
    protos, models";
/// Words before "folder" that are not its name.
pub const NO_FOLDERS: &str = "
    new, other, whole, entire, same, current, root, parent, home, project, working, nothing, else,
    wrong, one";
pub const FILE_NAMES: &str = "
    makefile, gemfile, jenkinsfile, procfile, justfile, rakefile, pipfile, vagrantfile,
    codeowners, node_modules, caddyfile";
/// They look like paths and are not.
pub const NO_FILES: &str = "
    and/or, e.g, i.e, n/a, i/o, .net, node.js, next.js, vue.js, three.js, .only, .skip,
    console.log, process.env";
pub const CHANGE_NOUNS: &str = "changes, change, edits, edit, modifications, writes, updates";
/// What may follow the name of an action without narrowing it.
pub const ACTION_OBJECTS: &str = "
    anything new|else?, it, this, that, them, these, everything, stuff, things, code, work, up,
    out,
    the|any|your|my|these|those|all? changes|change|work|code|commits|commit|fix|result|branch|files,
    to|into|on|in the|this|our? remote|origin|github|gitlab|git|npm|pypi|crates.io|registry|system|machine,
    to|into|in the|this|our? package.json|cargo.toml|pyproject.toml|requirements.txt|go.mod|gemfile|pom.xml,
    to|on|in any branch, on my behalf, of any kind, in the background,
    after every|each change|step|edit, new, this|that one, any of it|this|that|them, added,
    installed, made, pulled in";
/// They may stand before the noun for an action.
pub const NOUN_MODIFIERS: &str = "
    new, more, extra, additional, further, other, third-party, external, direct, manual, code,
    file, single, normal, regular, ordinary";
pub const BRANCHES: &str = "
    main, master, develop, dev, trunk, staging, production, prod, release, stable, upstream,
    gh-pages";
pub const ENVIRONMENTS: &str = "prod, production, staging, preprod, qa, uat";
pub const ENVIRONMENT_NOUNS: &str = "
    cluster, database, db, environment, env, server, servers, account, namespace, context,
    workspace, profile, box, api";
pub const BUILT_IN_TOOLS: &str = "
    webfetch, websearch, notebookedit, multiedit, todowrite, apply_patch";
pub const MCP_SERVERS: &str = "
    github, gitlab, slack, jira, linear, notion, playwright, browser, puppeteer, chrome, supabase,
    postgres, sentry, figma, stripe, filesystem, gmail";

/// Programs whose names mean nothing else in a rule.
pub const PROGRAMS: &str = "
    npm, npx, yarn, pnpm, pnpx, bun, bunx, node, deno, tsc, ts-node, tsx, nvm, corepack, pip,
    pip3, pipx, uv, uvx, poetry, pipenv, conda, mamba, pdm, python, python2, python3, virtualenv,
    cargo, rustup, rustc, rustfmt, gem, bundle, bundler, rake, rails, ruby, perl, php, composer,
    mvn, maven, gradle, gradlew, dotnet, swift, xcodebuild, flutter, pod, make, cmake, bazel,
    ninja, gcc, clang, git, gh, glab, hg, svn, jj, docker, docker-compose, podman, kubectl, helm,
    kustomize, terraform, tofu, terragrunt, pulumi, ansible, ansible-playbook, vagrant, aws,
    gcloud, gsutil, az, heroku, flyctl, vercel, netlify, wrangler, firebase, supabase, cdk, psql,
    mysql, mongosh, redis-cli, sqlite3, dropdb, pg_dump, pg_restore, prisma, alembic, sudo, su,
    ssh, scp, rsync, curl, wget, nc, rm, rmdir, mv, cp, dd, ln, chmod, chown, kill, pkill,
    killall, systemctl, crontab, reboot, shutdown, apt, apt-get, yum, dnf, brew, pacman, grep,
    egrep, rg, ripgrep, ag, ack, fd, sed, awk, cat, ls, cd, xargs, jq, yq, tar, vim, nano, tmux,
    nohup, jest, vitest, mocha, pytest, unittest, tox, rspec, cypress, playwright, eslint,
    prettier, biome, ruff, flake8, pylint, isort, mypy, pyright, gofmt, golangci-lint, webpack,
    vite, lerna, turbo, nx, pre-commit, printenv, mkfs, dbt, gmake, trash, pyenv, rbenv, nodemon,
    pm2, ngrok, serverless, kubectx, k9s, minikube, packer, choco, winget, mongo, mysqldump,
    flyway, liquibase, artisan, django-admin, manage.py, rubocop, mise, nix, xcrun, fastlane, adb,
    ffmpeg, openssl, gpg, shred, iptables, launchctl";
/// Programs whose names are also English words, or functions in code.
pub const AMBIGUOUS_PROGRAMS: &str = "
    go, just, find, sort, time, export, eval, echo, sleep, touch, head, tail, source, watch,
    patch, env, exec, diff, black, task, next, less, tee, fly, mix, dart, bash, sh, zsh, java,
    mount, service";
/// Programs that are also a choice of design, as in "use https, not ssh".
pub const TECHNOLOGIES: &str = "
    ssh, mysql, mongo, python, node, ruby, perl, php, swift, rails, prisma, supabase, firebase,
    aws, heroku, vercel, netlify, docker, git, svn, flutter, dotnet";
/// After one of those, these show that it is a program.
pub const SUBCOMMANDS: &str = "
    install, add, get, build, run, test, clean, deploy, release, publish, migrate, generate, mod,
    fmt, format, lint, update, upgrade, reset, seed, dev, all, exec, init, flush, tidy, vet,
    destroy";

/// Choosing one of these rules out the others.
pub const JS_PACKAGE_MANAGERS: &str = "npm, yarn, pnpm, bun";
/// Choosing one of these rules out the others.
pub const PYTHON_PACKAGE_MANAGERS: &str = "pip, uv, poetry, pipenv, conda, mamba, pdm";
/// Each list holds programs that do the same job.
pub const RIVALS: [&str; 9] = [
    JS_PACKAGE_MANAGERS, PYTHON_PACKAGE_MANAGERS, "jest, vitest, mocha", "pytest, unittest",
    "grep, rg, ripgrep, ag", "docker, podman", "terraform, tofu, pulumi", "prettier, biome",
    "black, ruff",
];

// How an order ends.

/// They leave an order as it is.
pub const HARMLESS_ENDS: &str = "
    at all, ever, please, again, anymore, any more, either, too, as well, here, directly, by hand,
    manually, yourself, on your own, for now, today, tonight, this session|week|sprint,
    automatically, by yourself, whatsoever, period, anywhere, no matter what, from now|here on,
    going forward, in the? future, for the time being, locally, from here, around here,
    for anything, for everything, thanks, thx, ok, okay, lol, dammit, obviously, everywhere,
    in here, always, first, recursively, with anything, on anything, with any tool|command, now,
    in place, whatever happens, whatever you do, regardless, full stop, into|to anything,
    willy-nilly, by accident|mistake, behind my back, your way out of? it|this?,
    in any way shape or form, by you, really, seriously, btw, guys, understood, for sure, anyway,
    outright, ffs, entirely, completely, altogether, at all costs, for good, for real, dude, man,
    anything, after all, ourselves, from here on out?, especially, in particular,
    be installed|added, proper, itself, along the way, in the process, while youre at it,
    in the meantime, meanwhile, at the end, afterwards, for a while, no exceptions, on purpose,
    even temporarily, temporarily, to any remote|branch, whatever the reason, by any means,
    on your own initiative|accord, of your own accord";
/// "In this …" and "for the …" leave an order whole with one of these.
pub const WHOLE_SCOPES: &str = "
    repo, repository, project, codebase, monorepo, service, app, thing, library, package, session,
    conversation, chat, task, job, work, pr, branch, refactor, migration, ticket, change, fix,
    feature, spike, machine, box, laptop, computer, server, host, cluster, shell, terminal,
    commands, day, week, sprint, point, time, way, circumstances, circumstance, cost, costs, form,
    capacity, means, case, exercise, duration, team, company, org, module, crate, fork";
/// "In this …" is a part of the work with one of these, and with other nouns all of it.
pub const PARTS_OF_WORK: &str = "
    script, file, function, method, class, test, tests, dockerfile, workflow, pipeline, image,
    container, component, step, stage, case, loop, example, makefile, hook, folder, directory,
    mode, order, way, situation, scenario, commit, line";
/// After "for" or "to", these name the usual job of a tool and so do not narrow a ban on it.
pub const USUAL_JOBS: &str = "
    install, add, manage, run, search, find, read, view, edit, modify, format, lint, test, build,
    look, through, package, dependency, dep, management, file, code, thing, stuff, anything,
    everything, script, command, all, any, the, a, python, js, it, them, codebase, new, text,
    content, manager, runner, delete, remove, fetch, download, this, our, in";
pub const FOR_THIS_TURN: &str = "
    just? yet, this time, right now, for the moment, for this turn|step|one|round, this once,
    just? this one time, just? once, at this point|stage, for a second|sec|minute,
    for this fix|script|change|bug|edit";
/// They start the rest of a clause, which then makes a ban into a wish to be asked.
pub const WITHOUT_ASKING: &str = "
    without first? explicitly? asking|checking|confirming|telling|consulting|talking|permission|approval|confirmation|my|me|being|clearing,
    without an|the|getting? explicit|user|users|prior, without running it by,
    unless i|ive|im|asked|told|instructed|requested|explicitly|specifically|necessary|needed|absolutely|strictly|approved,
    unless youre|youve asked|told, unless you are asked|told, unless the? user,
    unless its necessary|needed, before asking|checking|confirming|telling, before you ask|check,
    except when|if i|asked|told, unprompted, unasked, if you can avoid|help,
    unless you ask|check|must|really|absolutely|get, unless you have to|my|permission|approval,
    without explicit|prior|written|a|an? request|approval|ok|okay|go-ahead|sign-off,
    without maintainer|human, unless we agree|discuss, unless youve cleared|checked|confirmed|got,
    unless you clear|confirm, unless we|weve agreed|discussed, unless theres no";
/// They start the rest of a clause, which changes nothing that a check could see.
pub const OPEN_ENDS: &str = "
    until you hear|get, till i|we, before i|ive, even if|when|for|to|though|with|on|as|just,
    just to, to make|get the|a|it|them|ci|things, when|as you do|fix|work|go,
    when fixing|doing|working|refactoring,
    while|whilst you|youre|i|im|we|were|fixing|doing|working|refactoring|debugging,
    until the|this audit|release|freeze|review|launch|migration|demo, no matter, like you did,
    even a|one|the, for any reason, like last|you|before|yesterday|earlier|that,
    until i|ive|im|we|weve|told|asked|further|instructed, until legal|ops|security|qa, thatd be,
    that would be";
pub const EXCEPTIONS: &str = "
    except for?, other than, apart from, aside from, besides, save for, excluding,
    with the exception of, the only|one|sole? exception|exceptions is|are|being, exception,
    exceptions";
/// They start a new clause, in writing that has no commas.
pub const NEW_CLAUSES: &str = "
    its, it, itll, theyre, they, thats, those are, these are,
    that is|one|folder|file|stuff|was|will|would, this is|repo|project, i, im, ill, ive, id, we,
    were, weve, well, you, youll, as it|its|they|theyre|we|i|that|the|those, theres, otherwise,
    just, only, use, dont, do not, never, no, ask me, instead, which, someone, somebody, another,
    last time, got it, understood, nothing, everything else, the rest, he, she,
    as my|our|your|a|an|there|you|this|both|all|other|nobody|someone, given that?, seeing as,
    lest, or else, everyone";
/// English that cannot be part of a command.
pub const FUNCTION_WORDS: &str = "
    a, an, the, any, anything, something, in, on, at, to, for, from, of, with, without, by, into,
    against, as, if, when, unless, until, before, after, while, is, are, was, be, has, have, not,
    my, our, your, this, that, these, those, them, me, other, except, than, over, via, through,
    inside, outside, under, will, would, should, must, can, needs, need, does, doesnt, isnt, all,
    during, like, because, even, ever, rather, everything, command, commands, cli, script, flag,
    option, tool, files, stuff, things, so, too, there, again, shall, may, cannot, cant, wont,
    shouldnt, mustnt, arent, gets, which, it, instead, how, why, what, whatever, where, including";
pub const FINITE_VERBS: &str = "
    is, are, was, has, have, will, does, doesnt, isnt, should, needs, were";
/// Words of a command that only look like a plural or a past tense.
pub const INFLECTED_SUBCOMMANDS: &str = "
    status, pods, logs, routes, secrets, migrations, makemigrations, ls, ps, tags, nodes, deps,
    stats";

/// They make a request hold for later turns too.
pub const HABITUAL: &str = "always, from now on, going forward";

/// They introduce what the user wants to be asked about.
pub const OCCASIONS: &str = "
    before you|to?, prior to, if|when|whenever you need|want|have|plan|intend to?,
    if|when|whenever youre about|going to, every|each|any time before you?,
    if you think you need to?, every|each|any time you need|want? to?, when it comes to, as for,
    if you, for, about, to, should you need|want|have|wish to?";
