//! Phrases of warnings.

use crate::compile::lexicon::PhraseList;

pub const WARNING_SIGNS: PhraseList = "
    careful, beware, warning, warnings, caution, danger, dangerous, watch out, heads up, heads-up,
    be aware, hazard, hazards, destructive";
/// They mark more than warnings, so the words after them must name a danger too.
pub const WEAK_SIGNS: PhraseList = "important, critical, note, gotcha, gotchas, pitfalls";
pub const CALLED_DANGEROUS: PhraseList = "is|are|its very|really? dangerous|destructive|risky";
/// They warn without a sign.
pub const GRAVE_HARM: PhraseList = "
    wipes, destroys, nukes, erases, irreversible, irreversibly, no undo, cant|cannot be undone,
    the only copy, not|isnt|arent backed up, no backup|backups, straight to prod|production,
    real money|cards|customers|emails|users|sms, live account|keys|key|data|customers,
    all production|prod|customer data, my|our|the only copy|backup,
    permanently deletes|removes|drops|overwrites, deletes|drops|empties|truncates all|every|everything";
pub const LESSER_HARM: PhraseList = "
    deletes, drops, truncates, overwrites, removes, resets, kills, restarts, charges, bills, costs,
    emails, sends, pages, deploys, publishes, pushes, wipe, delete, drop, destroy, charge, bill,
    overwrite, truncate, send, deploy, locks, takes down, empties, clears, purges, replaces,
    recreates, reformats, formats, reboots, texts, notifies, posts, erase, empty, purge, clobbers,
    affects, corrupt, corrupts, brick, bricks";
/// A list of commands says these of its commands, and means no warning.
pub const USUAL_PURPOSES: PhraseList = "deploy, deploys, publishes, pushes, builds, starts, serves";
/// They tie a thing to something that matters.
pub const HIDDEN_LINKS: PhraseList = "
    shares, share, is|are shared, points|point|pointed|pointing at|to, talks|talk|connects|connected to,
    runs|run against|on, hits, hit, writes|write|goes|go|wired|tunnels|forwards to, holds, contains,
    is|are actually|really? a|the|our? live|prod|production|real|tunnel|symlink, uses, use, targets,
    has|have the? real|live|production|prod, goes|go straight, triggers, auto-deploys, serves, feeds";
pub const HIGH_STAKES: PhraseList = "
    prod, production, customer, customers, live account|database|db|site|cluster|data|system,
    real data|database|db|user|users|account|keys|api|payment|payments, cost|costs money,
    the|our|my live, hit|hits|call|calls|use|uses the real, costs me|us, is|are live, everyones, whole team, all data,
    every table, all tables, shared dev|test? database|db|server|cluster|bucket|environment|account";
/// After one of these comes what a warning says of its subject.
pub const WARNING_VERBS: PhraseList = "is, are, has, have, will, can, isnt, arent, cant, cannot";
pub const BEFORE_WARNED_THING: PhraseList = "
    be? very|really|extra? careful with|around|about|when?, beware of|that?, watch out for|with?,
    be aware that|of?, keep|bear in mind that?, just so you know, run|runs of,
    warning, danger, running, calling, using, every, each, any, anything in|under, a, the, our, my";
pub const BEFORE_ADVICE: PhraseList = "so, because, therefore";
/// With one of these, a sentence is a wish or a story.
pub const NOT_A_WARNING: PhraseList = "
    should, want, wants, need, needs, must, lets, make sure, ensure, if, whether, used to, no longer,
    never, dont, safe, safely, harmless, i, so that";

pub const RESOURCE_NOUNS: PhraseList = "
    cluster, database, db, environment, env, server, account, namespace, context, workspace,
    profile, box, host, bucket, table, queue, topic, mcp, instance, remote, key, keys, replica,
    api, endpoint";
pub const REMOTE_CLIENTS: PhraseList = "aws, gcloud, az, kubectl, helm, terraform, psql, redis-cli";
pub const TASK_NOUNS: PhraseList = "script, task, target, job, command";
pub const MIGRATION_WORDS: PhraseList = "migrations, migrating";
pub const DATABASE_WORDS: PhraseList = "database, db, postgres, mysql";
/// Everyday calls have them, or they name nothing.
pub const COMMON_NAMES: PhraseList = "
    test, tests, testing, build, src, main, master, database, db, local, dev, development, default,
    data, app, api, lib, config, server, shared, same, new, old, current, whole, entire, real, live,
    remote, only, other, own, first, user, users, web, backend, frontend, env, run, start, origin,
    docker, git, node, python, service, project, code, file, files, this, that, here, read-only,
    one, each, every, primary, sql, mcp";
