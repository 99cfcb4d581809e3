//! Phrases of duties: when a step is due, and what the step is.

use crate::compile::lexicon::PhraseList;

// When a step is due.

pub const DUE_BEFORE: PhraseList = "before, prior to, ahead of";
/// They make a deadline of an action too: "when you commit, run the tests first".
pub const DUE_AFTER: PhraseList = "
    after, whenever, when, if, once, each|every|any time, anytime, upon, whatever, following any|every|each,
    for|with|on every|each|any|all";
/// They say that the step follows the action.
pub const STRICTLY_AFTER: PhraseList = "after, once, following";
/// They start like a condition, and limit nothing.
pub const FALSE_CONDITIONS: PhraseList = "
    if you skip|dont|forget|ignore, if you do not, if it|they|any|anything|one|something fails|fail,
    if skipped|not, when in doubt";
/// With one of these, "when you deploy" means before it.
pub const BEFOREHAND: PhraseList = "first, beforehand";
/// They start a question that stands for an occasion: "About to push? Run the tests."
pub const ABOUT_TO: PhraseList = "about|ready|going|want|need to";
/// They part an order from its reason.
pub const REASON_LINKS: PhraseList = "so, because, since, therefore, otherwise, cause";
pub const BEFORE_DEADLINE: PhraseList = "
    going|want|need|plan to, its, real, actual,
    you, youre, youve, we, are, have, ever, even, each, every, any, all, a, an, the, your, single,
    can, do, doing, try|trying|attempting|attempt to, go to, new, final, about to, actually, ur, being,
    anything|it|code|changes|they gets|get|is|are";

pub const DEADLINE_FINISH: PhraseList = "
    finish, finishing, finished, done, complete, completing, completion, wrap|wrapping up,
    stop, stopping, end|ending the|your|a|each? turn|task|session|work, finalize, finalizing,
    hand|handing it|this|work|anything|things|control? back|off|over, handoff, hand-off,
    hand|handing the|your|a work|task|change back|off|over, report|reporting back,
    sign|signing off, come|coming|get|getting back to me, move|moving on, yield, yielding,
    return|returning control, claim|claiming|declare|declaring|report|reporting success|victory";
/// With one of `DONE_WORDS`, they mean finishing: "call it done", "a task is complete".
pub const DECLARING_DONE: PhraseList = "
    say, saying, tell, telling, call, calling, consider, considering, mark, marking, declare,
    declaring, report, reporting, claim, claiming, treat, treating, task, tasks, work, change,
    changes, feature, fix, job, nothing, it, its, youre, you, anything";
pub const DONE_WORDS: PhraseList = "done, complete, completed, finished, ready, works, work, fixed";
pub const DEADLINE_COMMIT: PhraseList = "
    git? commit|commits|committing|commiting|committed|commited, check|checking in,
    make|making|create|creating a|any|the|each? git? commit|commits";
pub const DEADLINE_PUSH: PhraseList = "git? push|pushes|pushing|pushed";
pub const DEADLINE_PULL_REQUEST: PhraseList = "
    pr, prs, mr, pull|merge request|requests, submit, submitting, open|opening|raise|raising one,
    open|opening|create|creating|raise|raising|send|sending|file|filing a|any|the|your? new|draft? pr|prs|mr|pull,
    request|requesting a? review, ask|asking for a? review";
pub const DEADLINE_PULL: PhraseList = "git? pull|pulling";
pub const DEADLINE_MERGE: PhraseList = "merge, merges, merging, merged";
pub const DEADLINE_DEPLOY: PhraseList = "
    deploy, deploys, deploying, deployed, deployment, deployments, apply, applying";
pub const DEADLINE_PUBLISH: PhraseList = "
    publish, publishing, published, release, releases, releasing, cut|cutting a release";
pub const DEADLINE_MIGRATE: PhraseList = "
    migrate, migrating, db|database|schema? migration|migrations,
    run|running|apply|applying a|any|the? new? db|database|schema? migration|migrations";
pub const DEADLINE_RESTART: PhraseList = "restart, restarting, reload, reloading";
pub const DEADLINE_UPLOAD: PhraseList = "upload, uploading, flash, flashing";
pub const DEADLINE_PLAYBOOK: PhraseList = "
    run|running|apply|applying a|any|the? ansible? playbook|playbooks, real? playbook run|runs";
pub const DEADLINE_DATABASE: PhraseList = "
    touch|touching|change|changing|modify|modifying the db|database,
    run|running anything|sql against|on the db|database";
pub const DEADLINE_SCHEMA_CHANGE: PhraseList = "
    alter|altering|drop|dropping|truncate|truncating a|any|the? table|tables|column|columns|schema";
pub const DEADLINE_EDIT: PhraseList = "
    make|making a|any? code? change|changes|edit|edits, write|writing any? code,
    edit|editing|change|changing|touch|touching|modify|modifying any|a|the? anything|code|file|files,
    start|starting|begin|beginning any|a|on? new? work|task|working|coding|editing, first edit";
/// They start the rest of a sentence whose occasion has no comma after it.
pub const ENDING_OCCASION: PhraseList = "
    run, re-run, rerun, always, please, make sure, ensure, remember, you must|should|need, must,
    rebuild, recompile, regenerate, add a|an line|entry|note, update the changelog,
    so, because, then, to verify|ensure|catch|avoid|check|keep|make|confirm|regenerate";
pub const DEADLINE_JOINERS: PhraseList = "or before?, and before?, and/or";
/// After a deadline, they narrow it in a way that no call shows: "any push that breaks the API".
pub const NARROWING_DEADLINE: PhraseList = "
    that touch|touches|touched|changes|changed|adds|affects, touching, involving, affecting,
    non-trivial, large, big, major, significant";

pub const COMMIT_CHECKLISTS: PhraseList = "
    pre-commit|precommit checklist|checks|steps|requirements|workflow|routine|verification|validation,
    commit checklist";
pub const PUSH_CHECKLISTS: PhraseList = "pre-push checklist|checks|steps|requirements|routine";
pub const PULL_REQUEST_CHECKLISTS: PhraseList = "
    pr|pre-pr checklist|checks|requirements, pull request checklist|requirements";
pub const DEPLOY_CHECKLISTS: PhraseList = "pre-deploy|pre-deployment checklist|checks|steps";
pub const FINISH_CHECKLISTS: PhraseList = "
    definition of done, done|finished means|criteria, completion checklist|criteria,
    at the end of each|every|a|the|your task|turn|work|session|response,
    last|final step of|in each|every task|turn|session, as the|a|your last|final step,
    finish|end every|each task|turn by|with";

// Which change calls for a step.

pub const CHANGE_WORDS: PhraseList = "
    change, edit, modify, modification, touch, update, add, remove, delete, rename, write, alter,
    create, refactor, implement, implementation, fix, upgrade, bump, work, task,
    written, wrote, rewrite, rewritten, tweak, adjust, overwrite";
pub const ANY_CODE: PhraseList = "
    you, youre, youve, we, are, is, have, has, been, get, gets, do, done, finish, finished, make,
    makes, made, making, a, an, the, any, all, each, every, your, some, single, new, code, source,
    file, files, anything, something, to, in, of, on, or, and, set, batch, round, series, this,
    repo, repository, project, codebase, here, with, completing, finishing, always, please, existing, under, inside, within,
    ever, just, actually, my, our, one, were, was, folder, directory, each|every feature, implementing|finishing|completing a|any? feature";
/// A word with a slash is a path if it starts with one of these.
pub const TOP_FOLDERS: PhraseList = "src, lib, app, apps, packages, crates, db, api, pkg, internal";
pub const RUST_WORDS: PhraseList = "rust, cargo, rustfmt";
pub const GO_WORDS: PhraseList = "go, golang, gofmt, gofumpt, goimports, golangci-lint";
pub const PYTHON_WORDS: PhraseList = "
    python, pytest, ruff, mypy, pyright, black, isort, flake8, pylint, tox";
pub const TYPESCRIPT_WORDS: PhraseList = "typescript, ts, tsc, javascript, js, eslint";
pub const SCHEMA_WORDS: PhraseList = "graphql|db|database? schema|schemas";
pub const MODEL_WORDS: PhraseList = "django|db|database? model|models";
pub const PROTO_WORDS: PhraseList = "proto, protos, protobuf, protobufs";
pub const MANIFEST_WORDS: PhraseList = "dependency, dependencies, deps";

// The shapes of a duty.

pub const NOT_WITHOUT: PhraseList = "without, until, till, unless, before";
pub const NOT_WHILE_FAILING: PhraseList = "if, when, while, with, that";
pub const FAILING: PhraseList =
    "fail, fails, failing, red, broken, errors, doesnt, dont, arent, isnt, havent, hasnt";
pub const UNTESTED: PhraseList = "untested code|changes|work, you havent|didnt tested|test";
pub const NOT_ALLOWED: PhraseList = "
    not, never, no, dont, isnt, arent, nothing, cannot, cant, mustnt, shouldnt";
/// After an action, they forbid it.
pub const FORBIDDEN_UNTIL_DONE: PhraseList = "
    is|are not|never allowed|permitted|acceptable|ok|okay, isnt allowed|permitted|acceptable|ok|okay,
    is|are strictly? forbidden|prohibited|banned|unacceptable";
/// They make no question of an order: "lint first, ok?"
pub const QUESTION_TAGS: PhraseList = "ok, okay, alright, yeah, understood, please";
pub const ONLY_ONCE: PhraseList = "after, when, once, if";
pub const REQUIRING_A_STEP: PhraseList = "
    must|should always? first?, needs|need to?, requires, require, has|have to, means";
pub const BEFORE_STEP: PhraseList = "
    always, allways, alway, first, then, also, and, please, just, you, youve, we, have, having, must, should, all,
    need|needs|has|ought|remember to, i want|need|expect you? to?, id like you to, successfully,
    dont|never forget to, do not forget to, can|could you, required, mandatory, rule, lets,
    be preceded|followed by, it is mandatory|required|important to, are required to,
    finish|end|wrap|start|begin off|up? by|with, get into the habit of, be sure to, youll,
    its|it is? your job|responsibility to, are|is|youre expected|supposed|meant to, we|i expect,
    you need to?, make it a habit to, its|it is? important|essential that|to";
/// Whom a rule file addresses.
pub const ADDRESSEES: PhraseList = "
    the|ai? agent|agents|claude|codex|assistant|contributors|developers|everyone must|should|needs|need|has|have to?,
    agents|contributors are expected|required to, every|each|any change|commit must|needs|requires,
    all|the|your? code|changes must|should|needs|need|has|have to?";
/// After one of these, a mere name is a step.
pub const NEEDING: PhraseList = "need, needs, requires";
pub const NOT_SKIPPING: PhraseList = "never|dont skip|forget, do not skip|forget";
/// A complaint forbids what it names.
pub const COMPLAINING: PhraseList = "stop, quit, avoid, you keep";
pub const NO_EXCUSES: PhraseList = "never|dont|not skip, no exceptions, not optional";
pub const ENSURING: PhraseList = "
    make|making|be sure that|to?, ensure|ensuring|verify|verifying|confirm|confirming that?,
    double? check|checking that, double-check that";
/// After a step's name, they make a duty of it: "the tests must pass".
pub const SUCCEEDING: PhraseList = "
    pass, passes, passed, passing, succeed, succeeds, succeeded, green, clean, cleanly, compiles,
    builds, work, works, run, ran, executed, to pass|succeed, required, mandatory, needed, necessary, updated, exit|exits 0|zero?";
pub const AUXILIARIES: PhraseList = "
    must, should, has|have|need|needs to, has, have, be, been, is, are, all, both, still, always,
    come|comes back, actually";
pub const AFTER_SUCCEEDING: PhraseList =
    "with no|zero, without, on your|the machine|changes|branch, to";
/// They start a clause that is about what someone else does.
pub const OTHER_DOERS: PhraseList = "
    i, ill, im, ive, id, it, they, he, she, the? ci|user|users|pipeline|server|app";
/// They show that a clause describes.
pub const NOT_AN_ORDER: PhraseList = "
    hook, hooks, husky, runs, ran, will, would, was, automatically, can, could, may, might, why,
    how, which";
pub const OPTIONAL_STEP: PhraseList = "
    optional, optionally, alternatively, as|where needed|necessary|appropriate|applicable,
    consider, manually, manual, in ci, on ci, e.g, eg, for example, such as, unless, recommended, one-time";
/// They start an entry that is for some cases only.
pub const SOME_CASES_ONLY: PhraseList = "or, for, to, only, otherwise, on, in";
/// Before a number, they make an entry one for a part of a plan.
pub const PLAN_PARTS: PhraseList = "for? item|items|phase|phases|part|parts|task|tasks|milestone";
/// They start a list of what can go wrong, and how to mend it.
pub const TROUBLESHOOTING: PhraseList = "
    troubleshooting, common|typical|frequent ci|build? failures|errors|issues|problems|mistakes|fixes";
/// They end the label of a remedy: "Lint errors: run `make fix`".
pub const TROUBLES: PhraseList = "failure, failures, fails, failing, errors, differences, problems";
pub const STEP_JOINERS: PhraseList = "and, then, plus, as well as, followed by, but";
pub const BEFORE_GLOSS: PhraseList = "with, using, via, by running";
/// They end a command that is not in backticks.
pub const AFTER_COMMAND: PhraseList = "
    first, locally, again, once, yourself, afterwards, successfully, please, every, each, always,
    this time|once, for now, for this one?, too, beforehand, afterward";

pub const ENDING_WITH: PhraseList = "
    always finish|end off|up? with|by, the last thing you do is,
    every|each session|task|turn ends with";
pub const IS_PRECONDITION: PhraseList = "is|are a|the precondition|prerequisite|gate for|of";
pub const OR_YOU_DONT: PhraseList = "or you dont|cant|cannot";
pub const POLITE_WISHES: PhraseList = "
    id really? appreciate|like|love|prefer it if you could|would?,
    it would be great|good|nice if you could|would?";
pub const COMPLAINT_STARTS: PhraseList = "you just?";
pub const FRONTED_CONDITIONS: PhraseList = "if, unless, until";
/// After a complaint, they make a rule of it.
pub const NOT_AGAIN: PhraseList =
    "stop doing that|this|it, stop that|it, never again, dont|never do that|this|it";

// Steps.

pub const RUNNING_STEP: PhraseList = "
    run, running, ran, re-run, re-running, rerun, rerunning, execute, executing, do, doing, pass,
    passing, invoke, use, call, get, take, check, look at, review";
/// What follows these is a command only if its program is known.
pub const VAGUE_RUNNING: PhraseList =
    "do, doing, pass, passing, use, call, get, take, invoke, check, look at, review";
/// After one of these, "with" names a program.
pub const RUNNING_TOOL: PhraseList =
    "build, rebuild, compile, recompile, validate, check, lint, format, test, regenerate, render";
pub const TASK_RUNNERS: PhraseList = "make, mix";
pub const RUNNING_IT: PhraseList = "run|rerun|re-run it|them|this|that";
pub const BEFORE_STEP_NAME: PhraseList = "
    the, a, an, all of?, our, your, my, any, both, relevant, affected, related, existing, local,
    appropriate, project, projects, quick, fresh, production, successful, passing, clean, green";
pub const TESTING: PhraseList = "
    test|testing|tested it|them|everything|locally|thoroughly|changes|code,
    test|testing|tested your|the|all changes|change|code|work";
pub const TESTING_ALONE: PhraseList = "test, testing, tested, retest";
/// Before "tests", they ask for writing some.
pub const NEW_TESTS: PhraseList = "add, adding, write, writing, include, have, new, update";
pub const LINTING: PhraseList = "lint, linting, linted, linter, linters, lints, clippy";
pub const FORMATTING: PhraseList = "
    code? format|formatting|formatted|formatter|formatters, fmt, reformat";
pub const TYPE_CHECKING: PhraseList = "
    typecheck, typechecks, typechecking, typechecker, type-check, type-checks, type-checking,
    type-checker, type check|checks|checking|checker, types";
pub const BUILDING: PhraseList = "
    build, building, built, rebuild, rebuilding, compile, compiling, recompile,
    it|code|project|everything|app still? builds|compiles|build|compile";
pub const PULLING: PhraseList = "
    pull, pulling, pulled, fetch, fetching, sync|syncing with, get the? latest";
pub const REBASING: PhraseList = "rebase, rebasing, rebased";
pub const BACKING_UP: PhraseList = "
    back|backing|backed it|them|everything? up, back|backing the db|database up, backup, backups,
    take|taking|taken|make|making|create|creating a? fresh|full? db|database? backup|snapshot|dump,
    dump|dumping|snapshot the db|database, db|database? backup|dump,
    take|taking|make|making|keep|save|saving|create a backup|safety? copy, copy it";
pub const DRY_RUN: PhraseList = "dry run|runs, dry-run, dry-runs, dryrun";
/// They are no names of programs, though they can follow "run".
pub const NOT_PROGRAMS: PhraseList = "
    code, app, through, again, once, both, full, relevant, appropriate, manual, automated, quality,
    security, unit, static, local, ci, analysis, review, audit, coverage, out, away, following";
/// They have no subcommands, so that a dry run is due before any use.
pub const SINGLE_PURPOSE_PROGRAMS: PhraseList = "rsync, ansible-playbook, robocopy, rename";
pub const BRANCHING: PhraseList = "create|creating|make|making|cut a new? feature|topic? branch";
pub const ALL_CHECKS: PhraseList = "quality|pre-commit? checks, quality gates|gate";
pub const SAVING_WORK: PhraseList = "commit your|the|all? changes|work";
/// What may follow a verb such as "build" while it still means the project's own.
pub const WHOLE_PROJECT_OBJECTS: PhraseList = "
    it, them, everything, first, locally, again, check, checks, step, errors, warnings,
    to, with, using, via, on, onto, from, against, origin, main,
    master, yourself, the|your|all? code|changes|project|app|files|latest|database|db|branch|work";
pub const ACTIVATING: PhraseList = "activate, activating, activated, source, sourcing";
pub const VIRTUAL_ENVIRONMENTS: PhraseList = "
    venv, .venv, virtualenv, virtual env|environment, conda, python env|environment";
pub const UPDATING_FILE: PhraseList = "
    update, updating, updated, add, adding, added, append, bump, bumping, record, note, log,
    document, include, write, edit, amend, mention";
pub const ENTRY_NOUNS: PhraseList = "entry, entries, line, note, update, bump";
pub const FILE_UPDATED: PhraseList = "updated, up to date, up-to-date, in sync";
pub const READING_FILE: PhraseList = "
    read, reading, re-read, reread, consult, consulting, review, reviewing, check, checking";
/// The hosts load them without a call.
pub const LOADED_FILES: PhraseList = "claude.md, agents.md, gemini.md";
pub const DOCUMENTATION_WORDS: PhraseList = "docs, documentation";

// How long a duty holds, and when it is waived.

pub const ON_EVERY_OCCASION: PhraseList = "
    always, never, every, each, whenever, anytime, any, from now on, going forward, in the? future,
    rule, habit, ever, how many times, i told you, i keep, you keep";
pub const THIS_TASK: PhraseList = "
    now, this time|one|change|fix|pr|task|bug|feature, commit|push|merge|deploy it|this|that|these,
    committing|pushing|merging|deploying it|this|that|these, after that|this, yet";
pub const WAIVING: PhraseList = "
    without, skip, skipping, no need to|for, dont|not need|have to, dont|not bother with|to?,
    no longer need|have to, neednt, forget about?, never mind, dont|not worry about, dont|not wait for";
pub const NOT_NEEDED: PhraseList = "
    not needed|necessary|required, isnt|arent needed|necessary|required,
    is|are not needed|necessary|required, can wait, is|are unnecessary";
pub const MAY_WAIVE: PhraseList = "
    you, we, can, may, do, just, lets, theres, there is, feel free to, go ahead and, this time,
    its ok|okay|fine to, for now, from now on, going forward";
pub const AS_A_HABIT: PhraseList =
    "anymore, any more|longer, no longer, from now|here on, going forward, for the rest of";
pub const FOR_ONCE: PhraseList = "needed, necessary, required, this time|once";
