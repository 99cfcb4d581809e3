//! Phrases that may follow the object of an order.

use super::PhraseList;

/// They leave an order as it is.
pub const HARMLESS_ENDS: PhraseList = "
    at all, ever, please, again, anymore, any more, either, too, as well, here, directly,
    by hand, manually, yourself, on your own, for now, today, tonight, this session|week|sprint,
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
pub const WHOLE_SCOPES: PhraseList = "
    repo, repository, project, codebase, monorepo, service, app, thing, library, package,
    session, conversation, chat, task, job, work, pr, branch, refactor, migration, ticket,
    change, fix, feature, spike, machine, box, laptop, computer, server, host, cluster, shell,
    terminal, commands, day, week, sprint, point, time, way, circumstances, circumstance, cost,
    costs, form, capacity, means, case, exercise, duration, team, company, org, module, crate,
    fork";

/// "In this …" is a part of the work with one of these, and with other nouns all of it.
pub const PARTS_OF_WORK: PhraseList = "
    script, file, function, method, class, test, tests, dockerfile, workflow, pipeline, image,
    container, component, step, stage, case, loop, example, makefile, hook, folder, directory,
    mode, order, way, situation, scenario, commit, line";

/// After "for" or "to", these name the usual job of a tool and so do not narrow a ban on it.
pub const USUAL_JOBS: PhraseList = "
    install, add, manage, run, search, find, read, view, edit, modify, format, lint, test, build,
    look, through, package, dependency, dep, management, file, code, thing, stuff, anything,
    everything, script, command, all, any, the, a, python, js, it, them, codebase, new, text,
    content, manager, runner, delete, remove, fetch, download, this, our, in";

pub const FOR_THIS_TURN: PhraseList = "
    just? yet, this time, right now, for the moment, for this turn|step|one|round, this once,
    just? this one time, just? once, at this point|stage, for a second|sec|minute,
    for this fix|script|change|bug|edit";

/// They start the rest of a clause, which then makes a ban into a wish to be asked.
pub const WITHOUT_ASKING: PhraseList = "
    without first? explicitly? asking|checking|confirming|telling|consulting|talking|permission|approval|confirmation|my|me|being|clearing,
    without an|the|getting? explicit|user|users|prior, without running it by,
    unless i|ive|im|asked|told|instructed|requested|explicitly|specifically|necessary|needed|absolutely|strictly|approved,
    unless youre|youve asked|told, unless you are asked|told, unless the? user,
    unless its necessary|needed, before asking|checking|confirming|telling, before you ask|check,
    except when|if i|asked|told, unprompted, unasked, if you can avoid|help,
    unless you ask|check|must|really|absolutely|get, unless you have to|my|permission|approval,
    without explicit|prior|written|a|an? request|approval|ok|okay|go-ahead|sign-off,
    without maintainer|human, unless we agree|discuss,
    unless youve cleared|checked|confirmed|got, unless you clear|confirm,
    unless we|weve agreed|discussed, unless theres no";

/// They start the rest of a clause, which changes nothing that a check could see.
pub const OPEN_ENDS: PhraseList = "
    until you hear|get, till i|we, before i|ive, even if|when|for|to|though|with|on|as|just,
    just to, to make|get the|a|it|them|ci|things, when|as you do|fix|work|go,
    when fixing|doing|working|refactoring,
    while|whilst you|youre|i|im|we|were|fixing|doing|working|refactoring|debugging,
    until the|this audit|release|freeze|review|launch|migration|demo, no matter, like you did,
    even a|one|the, for any reason, like last|you|before|yesterday|earlier|that,
    until i|ive|im|we|weve|told|asked|further|instructed, until legal|ops|security|qa, thatd be,
    that would be";

pub const EXCEPTIONS: PhraseList = "
    except for?, other than, apart from, aside from, besides, save for, excluding,
    with the exception of, the only|one|sole? exception|exceptions is|are|being, exception,
    exceptions";

pub const FLAG_TO_PROGRAM_LINKS: PhraseList = "
    with, to, on, for, in, when you? run|running|using|calling?";
pub const FLAGGED_OCCASIONS: PhraseList = "
    commit or|and? push?, push or|and? commit?, install, command";
pub const PROGRAM_TO_FLAG_LINKS: PhraseList = "with, using, against, at, the";
pub const PURPOSE_LINKS: PhraseList = "to, for, when you?, as the|our|your";
pub const ABOUT_BRANCHES: PhraseList = "branch, branches, switch, main, master";
pub const EDITING_NOUNS: PhraseList = "edits, editing, changes, writes, writing";
pub const WHEN_WORKING: PhraseList = "when making|editing|changing|implementing|fixing";
pub const TO_ACHIEVE: PhraseList = "to make|get";
pub const BEFORE_QUALIFIER: PhraseList = "at least, not, but, ever";
pub const IF_YOU: PhraseList = "if|when you|youre";
pub const AFTER_WE_ARE: PhraseList = "in, on, not, a, still";
pub const TASK_OBJECT_STARTS: PhraseList = "the, it, me, a, this, that";
pub const SCOPE_PREPOSITIONS: PhraseList = "
    in, for, on, at, to, during, throughout, from, within, under, as part of";
pub const REASON_NOUNS: PhraseList = "reasons, reason, sake";
pub const SCOPE_MODIFIERS: PhraseList = "
    this, the, our, my, your, a, any, all, whole, entire, rest of, current, local";
pub const SCOPE_PRONOUNS: PhraseList = "it, this, that, you, me";
pub const BY_HAND: PhraseList = "by hand, manually, directly";
/// Starts a phrase that limits a rule to a part of the project.
pub const FOR_ONE_PART: PhraseList = "for|in|inside|within the|our";
