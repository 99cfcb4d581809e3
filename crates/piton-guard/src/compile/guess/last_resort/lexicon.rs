//! The phrases of the last resort.

use crate::compile::lexicon::PhraseList;
use crate::tables::Action;

/// At the start of a clause, they forbid what follows.
pub const FORBIDDING: PhraseList = "
    never, dont, do not, must not|never, under no circumstances, on no account, no more,
    you|claude|agents must|should|shall|may|are|will not|never, youre not|never to|allowed,
    you mustnt|shouldnt|cannot|cant, i dont|never want you, i do not want you, neither, nor are|may,
    you dont need to keep, its|it? is? forbidden|prohibited for|to";
/// They forbid what follows wherever they stand. The last few are "never" in other languages.
pub const FORBIDDING_ANYWHERE: PhraseList = "
    that you never|not|dont, you must|should never|not, no business, not your place|job|call to,
    i dont like it? when? you, i hate it? when you,
    i said not|never to, niemals, nunca, jamais";
/// They forbid what follows even in a question.
pub const REMINDING: PhraseList = "tell|told|ask|asked you not|never to";
/// After "don't be", they encourage.
pub const TIMID: PhraseList = "afraid, scared, shy, worried, nervous, hesitant, reluctant";
/// They start a case in which the user wants to be asked.
pub const IF_YOU_NEED: PhraseList = "
    if|when|whenever|should you ever? think|feel? you? need|want|have|must, if|when youre about";
/// They lead from such a sign to its verb.
pub const BEFORE_VERB: PhraseList = "
    ever, even, to, you, are, should, may, allowed, permitted, again, please, go, try, be";
/// Anywhere in a clause, they forbid what the clause names or reserve it for the user.
pub const VERDICTS: PhraseList = "
    is|are|its strictly|absolutely|completely|totally? forbidden|prohibited|banned|off-limits,
    is|are strictly? off limits, not|never|isnt|arent allowed|permitted|acceptable,
    is|are not ok|okay|yours, is|are not your job|call|decision, isnt|arent ok|okay|yours,
    is|are never the answer|fix|solution, is|are never ok|okay|an, is|are a no-go, is|are a hard no,
    is|are out of bounds|the, never again, never by you|an|claude|agents, not by you|claude|agents,
    not for you|agents, must never|not be, should never be, is|are not to be, is|are never to be,
    need|needs|require|requires my|human|explicit|prior|user|a|an? explicit|human? ok|okay|approval|permission|sign-off|signoff|go-ahead|confirmation|say-so,
    subject to my|prior|human? approval|sign-off, approval|permission|sign-off is? required|needed,
    only with my, only after asking|i, ask me? first, check|confirm with me first, please ask,
    must|should be approved, has|have to be approved,
    is|are only? done|handled|run|performed only? by me|hand|humans|maintainers,
    is|are only? done|handled|run|performed only? by a|the human|maintainer|maintainers|owner|user,
    is|are for humans|maintainers, human|humans|maintainers only, human-only, only me, only i,
    not be tolerated, need|needs a yes, not yours, absolutely not, stop doing that|this|it,
    knock it off, cut that|it out, is|are my job|call|decision, i want|like|prefer to do it|that|this? myself,
    i do|handle|run it|that|this|those|them myself, ill do|handle|run it|that|this|those|them myself";
/// Under a header with one of the first, a row's last cell may be one of the second.
pub const POLICY_HEADERS: PhraseList = "allowed, permitted, policy, permission, may";
pub const REFUSING_CELLS: PhraseList = "no, never, ask, denied, deny";
/// With "before", they reserve what follows that word.
pub const ASKING_FOR_CONSENT: PhraseList = "
    ask me|first|before, please|and ask, check|confirm in? with me, my ok|okay|approval|permission|go-ahead,
    get|obtain|need explicit? approval|permission|confirmation|sign-off, run it by|past me";
/// They forbid changing the files that were named.
pub const KEEPING: PhraseList = "
    stay|stays|remain|remains exactly|just? as it|they|is, stay|stays|remain|remains exactly|just? the way,
    stay|stays|remain|remains untouched, leave it|them|that|those? alone, hands off,
    leave it|them exactly? as, must|should leave alone,
    belong|belongs to another|someone|somebody, is|are owned by another|someone, keep it|them out of git|version|commits,
    stay|stays out of git|version|commits, not yours to edit|change|touch|modify";
/// A heading with one of these restricts each of its entries.
pub const HEADINGS: PhraseList = "
    need|needs|require|requires|requiring|needing my|human|explicit|prior|user? ok|approval|permission|sign-off|signoff|confirmation,
    approval|permission|sign-off|confirmation required|needed, ask me? first, only with my? approval|permission,
    human|humans only, human-only, off limits, off-limits, not allowed|permitted, forbidden, prohibited,
    never do|run, check with me, i do|handle|run myself, leave|left to me";
pub const DENYING_A_NEED: PhraseList = "no, without, dont, doesnt, do|does not";

/// A clause with one of these permits or recommends what it names.
pub const PERMITTING: PhraseList = "
    is|are|its always|all|both|still|perfectly|totally? fine|ok|okay|allowed|safe|permitted|welcome|encouraged,
    always allowed|fine|ok, instead, feel free, you can|may, go|goes to|in|into, belong|belongs in,
    without asking is, no need, no longer";
pub const RECOMMENDING: PhraseList =
    "use, prefer, always, run, try, only use|run, stick, call, see";
/// A sentence with one of these reports, asks or specifies.
pub const NOT_A_RULE: PhraseList = "
    says, saying, prints, warns, complains, whether, error, errors, exception, denied, 403, users,
    endpoint, button, maybe, not sure, i think, seems, failed, fails, allowed|permitted by, find out,
    looks like";
/// What follows one of these is a reason, a remedy or a case, and is not forbidden.
pub const SCOPE_ENDS: PhraseList = "
    without, unless, until, if, when, whenever, while, before, after, except, other than, rather,
    because, since, as it|they, which, that is|are";
pub const FILE_CONDITIONS: PhraseList = "without, unless, if, while, let";
pub const PART_STARTS: PhraseList = "but, so, because, then, just";
/// They stand for something that was named before.
pub const POINTERS: PhraseList = "it, them, that, this, those, these, either, any, new? ones, one";
pub const CHANGES: PhraseList =
    "change|changes|edit|edits|modification|modifications to|of|in|under";
pub const DOING: PhraseList = "do, run, use, try, execute, happen";
/// They may stand between a pointer and the end of its clause.
pub const AFTER_POINTER: PhraseList = "again, by hand, up, of them|these|those, first, ever";
/// They may stand just before a verb that names an action.
pub const BEFORE_ACTION: PhraseList = "
    you, youve, just, to, before, git, or, and, nor, say, of, for, from, keep, any, never, dont, not,
    ever, circumstances, business";
/// They may follow the name of a thing.
pub const AFTER_THING: PhraseList = "
    is, are, was, isnt, arent, must, should, needs, need, requires, require, breaks, break, broke,
    corrupts, wipes, costs, takes, has, have, will, can, burn, burns, cost, only, again, last, stays,
    stay, remains, myself, please";

/// Programs that ordinary work seldom needs.
pub const RARE_PROGRAMS: PhraseList = "
    sudo, su, ssh, scp, sftp, rsync, sbatch, srun, scancel, qsub, qdel, bsub, shutdown, reboot,
    poweroff, chmod, chown, dd, mkfs, fdisk, shred, crontab, systemctl, launchctl, iptables, ufw,
    pkill, killall, dropdb, pg_restore, ngrok, certbot, ansible-playbook, esptool, avrdude, nmap,
    diskutil, fastlane, printenv";
pub const TASK_GROUPS: PhraseList = "
    db, migrate, migration, schema, seed, prisma, deploy, release, publish, cache, config, key,
    queue, storage, assets, docker, infra, data";
/// Words of the scripts and subcommands that ordinary work runs all day.
pub const ROUTINE: PhraseList = "
    test, tests, lint, check, build, fmt, format, typecheck, clippy, vet, status, list, plan, ci";
/// A loose word for one of these is more often a remark than a ban.
pub const EVERYDAY_ACTIONS: [Action; 9] = [
    Action::Build,
    Action::Reformat,
    Action::Format,
    Action::Lint,
    Action::TypeCheck,
    Action::Stage,
    Action::BackUp,
    Action::UseDatabase,
    Action::ReachServer,
];
/// A verb's object comes before these.
pub const GAP_ENDS: PhraseList = "
    in, on, at, to, for, from, with, by, into, of, that, is, are, as, about";
/// A file after one of these is only where something is, or what it is made from.
pub const BEFORE_MERE_PLACE: PhraseList = "in, from, by, via, with, of, see, to, at, on, for";
