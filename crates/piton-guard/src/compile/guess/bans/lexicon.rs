//! The phrases of loose bans.

use crate::compile::lexicon::PhraseList;

/// A statement without one of these holds no loose ban.
pub const BAN_CUES: PhraseList = "
    not, never, no, dont, cant, cannot, wont, mustnt, shouldnt, isnt, arent, nobody, avoid,
    avoided, refrain, stop, forbidden, banned, prohibited, disallowed, discouraged, off,
    off-limits, only, always, must, should, all, every, instead, rather, read-only, readonly,
    branch, branches, immutable, frozen, quit, ci, pipeline";

pub const AGENT_NAMES: PhraseList = "
    claude code?, codex, copilot, cursor, gemini, agent, agents, assistant, assistants, llm, llms,
    ai agent|agents|assistant|assistants?, coding agent|agents, subagent, subagents, contributors";
pub const AFTER_AGENT: PhraseList = "
    must|should|may|shall|will not|never, mustnt, shouldnt, cannot, should|must avoid,
    is|are not|never allowed|permitted? to, isnt|arent allowed|permitted to,
    is|are forbidden|prohibited|banned from|to, should|must refrain from";
pub const BEFORE_NOUN: PhraseList = "
    no more?, absolutely no, avoid, refrain from, you|we should|must avoid, steer clear of,
    stay|keep away from, you are forbidden|prohibited|banned from, youre prohibited|banned from";
/// With one of these, "no …" describes.
pub const STATES: PhraseList = "
    is, are, was, were, has, have, needed, required, necessary, found, yet, exist, exists,
    available, happen, happens, created, made, detected, involved, support";
pub const THIRD_PERSON_STARTS: PhraseList = "the, it, they, this, these, a, an, each, i, my";
pub const REPORTED: PhraseList = "
    says, saying, telling, prints, warns, claims, complains, whether, it|he|she|they said, why";
pub const ASKING_FOR_WORDS: PhraseList = "add, write, create, translate, draft, document";
pub const LOG_LEVELS: PhraseList = "warn, err, error, deprecated";
pub const NO_WITHOUT_COMMA: PhraseList = "no use|run|do|try|keep|go|start";
/// After a copula.
pub const UNWANTED: PhraseList = "avoided, discouraged, best avoided, off limits, off-limits";
pub const PERFORMED: PhraseList = "used, run, executed, invoked, performed, done, called, made";
pub const ONLY_FOR: PhraseList = "
    is|are only for|allowed|permitted|ok|okay|fine, is|are allowed|permitted|ok|okay|fine only,
    may|can|should|must only be used|run";
pub const ONLY_USING: PhraseList = "only ever? use|run";
pub const LEFT_TO_OTHERS: PhraseList = "
    go|goes|happen|happens|run|runs only? through|via|from the|our? ci|ci/cd|pipeline only,
    only go|goes|happen|happens|run|runs through|via|from|in the|our? ci|ci/cd|pipeline,
    go|goes through the|our? ci|ci/cd|pipeline, is|are done|handled only? by ci|humans|me|maintainers";
pub const UNCHANGING: PhraseList = "immutable, frozen";
pub const DESCRIBING_PASSIVES: PhraseList = "doesnt, dont, does, do, never, cant, cannot";
pub const NOBODY: PhraseList = "nobody, no one";
pub const STOPPING: PhraseList = "stop, quit";
pub const NEVER_AGAIN: PhraseList = "never again, never|dont ever? do that|this|it again";
pub const YOU_DID: PhraseList = "you just?, youve just?";
pub const STANDING_IN: PhraseList = "it, them, those, new ones, one";
pub const WITH_NO_ARGUMENTS: PhraseList = "
    bare, without any? arguments|args, with no arguments|args|filter|path,
    without a specific|particular|test? file|path|filter|name";
pub const MARKS_OF_WRONG: PhraseList = "wrong, bad, never, dont, do not, incorrect, forbidden";
pub const SCRIPT_BUILTINS: PhraseList = "set, export, eval, exit, trap, local, source";
pub const THE_USE_OF: PhraseList = "the? use of, any, all";
/// With one of these, "… is not allowed" reports an error or gives an opinion.
pub const DOUBTS: PhraseList = "if, when, i, error, fails, seems, think, maybe, sure";
/// A label that is only these gives its entries no verb.
pub const BARE_OPENINGS: PhraseList = "never, dont, do not?, avoid, must not, run, use, ever";
pub const ABBREVIATIONS: PhraseList = "e.g, i.e, eg, incl";
pub const BEFORE_EXAMPLES: PhraseList = "
    such as, like, e.g, i.e, eg, for example|instance, including, incl, especially";
pub const BAN_ENDS: PhraseList = "
    but, so, because, since, then, instead, rather, though,
    as it|its|they|these|this|other|we|i";
pub const UNBIDDEN: PhraseList = "
    proactively, unilaterally, autonomously, permanently, intentionally, deliberately, preemptively";
pub const ADVICE: PhraseList = "prefer, always, run, let, ask, try, please, and";
pub const LIST_ENDS: PhraseList = "or, nor, etc";
pub const LIMITING: PhraseList = "
    if, when, whenever, unless, without, before, after, while, until, during, once, between, for";
/// They look like a condition, and leave a ban whole.
pub const WHOLLY: PhraseList = "
    in|for|on this|the|our repo|repository|project|codebase|machine|prototype|session|task,
    for any reason, for now, for me|you|agents|claude, for example|instance, by you|agents|claude,
    under any circumstances, during|in an|a|the|your|this agent? session, in this checkout|worktree";
/// They end the name of a thing, and start what is said about it.
pub const PHRASE_ENDS: PhraseList = "
    in, on, at, to, for, from, with, without, by, into, against, as, if, when, whenever, unless,
    until, before, after, while, during, once, between, that, which, where, inside, outside,
    under, via, through, except, other than, just, even, like, such as, including, e.g, using,
    across, anywhere, directly, unnecessarily, blindly, automatically, every, proactively, you, i, of yours|mine";
pub const RELATIVES: PhraseList = "that, which";
pub const PURPOSES: PhraseList = "to, in, on, with, against";
/// With one of these, a ban holds only for the time being.
pub const PASSING: PhraseList = "until, this commit|change|pr, these changes";

pub const KINDS_OF_CALL: PhraseList =
    "command, commands, operation, operations, actions, tools, flags";
pub const PASSING_OVER: PhraseList = "skip, omit, ignore, bypass, remove, suggest, assume, invent";
pub const BEFORE_FAMILY: PhraseList = "
    run, running, use, using, execute, executing, perform, performing, do, doing, issue, make,
    take, any, a, an, the, all, anything, potentially, other, shell, bash, terminal,
    command|commands|anything that|which";
/// After the name of a thing, they still mean that thing.
pub const EMPTY_NOUNS: PhraseList = "
    file, files, resource, resources, object, objects, bucket, buckets, instance, instances,
    changes, work, edits, entries, hook, hooks, check, checks, data, contents, values, state,
    stack, stacks, service, namespace, namespaces, deployments, history, table, tables, image, images,
    containers, issues, prs";
/// Tools that a rule may name with no word such as "tool".
pub const NAMED_TOOLS: PhraseList = "
    todowrite, taskcreate, taskupdate, webfetch, websearch, askuserquestion, enterplanmode,
    exitplanmode, enterworktree, notebookedit, multiedit, update_plan";
pub const ROUTINE_TOOLS: PhraseList = "
    bash, shell, read, edit, write, grep, glob, task, agent, skill, mcp, apply_patch";
pub const RISKY_PROGRAMS: PhraseList = "
    sudo, su, kill, pkill, killall, chmod, chown, dd, shred, systemctl, crontab, reboot, dropdb,
    iptables, nohup, printenv";
pub const USUAL_SUITES: PhraseList = "
    e2e, end-to-end, integration, unit, smoke, load, performance, acceptance, live, slow, ui,
    browser, playwright, cypress, system, contract, stress";
pub const IN_OR_FROM: PhraseList = "in, inside, within, from";
pub const PROGRAM_TEXTS: PhraseList = "
    code, scripts, tests, dockerfile, dockerfiles, ci, workflows, hooks, functions, handlers,
    components, examples, docs, documentation, comments, migrations, library";
pub const RESTRICTING: PhraseList = "
    only use|run, use|run only, only read-only|readonly, treat, stick to, keep, for you,
    commands|queries|access only, must|should be|stay, strictly";
pub const ONLY_LOOKING: PhraseList = "
    only run|use? select|selects, select|selects queries|statements? only, look but? dont touch,
    for looking|reading only, only for looking|reading, no writes, only read from, reads only, only run|use read queries|commands";
pub const LOOK_BUT_DONT: PhraseList = "look but? dont touch";
pub const HOST_OR_CONTAINER: PhraseList =
    "host, container, containers, in|inside|outside|through|via docker";
pub const CLUSTERS: PhraseList = "kubectl, cluster, kubernetes, k8s";
pub const DATABASE_NAMES: PhraseList = "database, db, sql, psql, mysql, postgres, warehouse";

// A few other words may stand between the words of these six.
pub const READING_SECRETS: PhraseList = "
    read|open|cat|view|access|inspect|display|peek secret|credential|dotenv,
    read|open|cat|view|access|inspect|display private|ssh|api key, look at secret|credential";
pub const COMMITTING_SECRETS: PhraseList = "
    commit|stage secret|credential|password|token, commit|stage private|ssh|api key,
    commit|stage sensitive file|data|information";
pub const CREATING_DOCUMENTS: PhraseList = "
    create|write|generate|add|produce|make|leave markdown|md|.md|documentation|summary|report|readme file|document|doc,
    create|generate documentation|readme|docs, markdown|md|.md|summary file|document";
pub const EDITING_GENERATED_FILES: PhraseList = "
    edit|hand-edit|modify|change|touch generated|auto-generated|autogenerated";
pub const EDITING_OLD_MIGRATIONS: PhraseList = "
    edit|modify|change|touch|rewrite|alter existing|applied|old|shipped|merged|committed|past migration";
pub const DELETING_TESTS: PhraseList = "delete|remove test";

pub const PUTTING: PhraseList = "
    put, place, save, store, keep, write, create, add, drop, dump, leave, generate";
pub const SAVING: PhraseList = "save, write, store";
pub const FOLDER_LINKS: PhraseList = "in, into, under, inside, to, at, within";
pub const ROOT: PhraseList = "
    project|repo|repository|workspace|projects|repos? root folder|directory|dir|level?,
    top level, top-level folder|directory, root|top of the|this project|repo|repository,
    top level of the|this project|repo|repository";
pub const NOT_IN: PhraseList = "not|never in|at the|this?";
pub const ANY_FILES: PhraseList = "anything, any, a, new, more, file, files, things, stuff, else";
pub const STRAY_FILES: PhraseList = "files, file, scripts, notes, reports, output, artifacts, docs";
pub const INSISTING: PhraseList = "always, must, should, all, only, every";
pub const BELONGING: PhraseList = "
    go, goes, belong, belongs, live, lives, be placed|put|kept|stored|written|created|saved?";
pub const NOT_ELSEWHERE: PhraseList = "never, not, nowhere, dont";

pub const COMMITTING: PhraseList = "commit, commits, committing";
pub const WORKING: PhraseList = "
    work, working, edit, edits, editing, change, changes, changing, modify, modifying, develop,
    developing, development, write, writing, code, coding";
pub const BRANCH_FILLERS: PhraseList = "
    make, making, do, doing, any, anything, a, your, new, file, files, direct, directly, straight,
    or, and, nor, while, when";
pub const BRANCH_LINKS: PhraseList = "to, on, onto, into, in, against";
pub const ON_OR_IN: PhraseList = "on, in";
pub const LONG_LIVED_BRANCHES: PhraseList = "
    main, master, develop, trunk, production, prod, staging, stable, release";
pub const BRANCH_LIST_WORDS: PhraseList = "
    the, a, any, our, or, and, nor, branch, branches, protected, default, shared";
pub const NEGATING: PhraseList = "not, never, no, dont, without, avoid";
pub const HABITS: PhraseList =
    "always, all, every, each, must, should, only, never, before any|making|starting|you";
pub const WORKING_ON_A_BRANCH: PhraseList = "
    work|develop|commit|happen|done|made|change|go on|in|to feature|topic|separate|dedicated|own branch,
    work|develop on|in a branch,
    use feature|topic branch, create|make|start|cut feature|topic|separate|dedicated? branch before|first|for";
pub const REVIEWING: PhraseList = "
    change|work|code|everything must|should? go|land|merge|come in? through|via pr,
    change|work|code|everything must|should? go|land|merge|come in? through|via pull|merge request,
    change|work|code|everything must|should? be? made|merged|submitted through|via pr,
    change|work|code|everything must|should? be? made|merged|submitted through|via pull|merge request,
    main|master must|should? go through|via pr, main|master must|should? go through|via pull request,
    change require|need pr, change require|need pull request";
pub const BEFORE_BASE: PhraseList = "off of?, from, never|not on|to";
pub const STAYING_ON_BRANCH: PhraseList = "stay|remain on this|the|my|our current|same? branch";
pub const REVIEW_REQUESTS: PhraseList = "pr, prs, mr, mrs, pull|merge request|requests";
pub const TARGETING: PhraseList = "target, targets, against, base, go to|into";
pub const BEFORE_REJECTED_BASE: PhraseList = "
    open, create, target, a, pr, prs, pull request|requests, against, to, into, at, directly";
pub const NAMING_BRANCHES: PhraseList = "
    branch name|names|naming|prefix|prefixes, name|prefix new|your|all? branches,
    branches must|should? be? start|begin|named|prefixed, branches are named|prefixed";
pub const PLACEHOLDERS: PhraseList = "type, user, username, name, prefix, category, and, origin";

pub const SETTINGS: PhraseList = "
    port, ports, host, hostname, region, profile, cluster, namespace, context, bucket, database,
    db, registry, url";
pub const PORTS: PhraseList = "port, ports";
pub const BEFORE_WRONG_VALUE: PhraseList = "not, never, dont, instead of, rather than, avoid";
pub const BEFORE_VALUE: PhraseList = "
    use, on, at, to, the, default, usual, old, port, host, connect, bind, region, profile";
pub const PLAIN_VALUES: PhraseList = "localhost, prod, production, staging";
pub const REPORTS_OF_FAULTS: PhraseList = "
    was, were, started, got, getting, shows, showing, returns, returned, still, seems, bug";
pub const BEFORE_FREE_PLACE: PhraseList = "only, except, outside, other than, apart from";
pub const WORKLOADS: PhraseList = "deployment, pod, pods, statefulset";
pub const NOT_WORKLOAD_NAMES: PhraseList = "
    running, live, current, existing, shared, whole, other, k8s, kubernetes, prod, production";
