//! Words that name branches and environments.

use super::PhraseList;

pub const BRANCHES: PhraseList = "
    main, master, develop, dev, trunk, staging, production, prod, release, stable, upstream,
    gh-pages";

pub const ENVIRONMENTS: PhraseList = "prod, production, staging, preprod, qa, uat";

pub const ENVIRONMENT_NOUNS: PhraseList = "
    cluster, database, db, environment, env, server, servers, account, namespace, context,
    workspace, profile, box, api";

pub const BEFORE_PLACE_LINK: PhraseList = "straight, directly, anything";
pub const PLACE_LINKS: PhraseList = "to, on, onto, into, against, in, at, over, for";
pub const BRANCH_PRONOUNS: PhraseList = "it, that branch";
pub const BRANCH_NOUNS: PhraseList = "branch, branches";
pub const NOT_BRANCH_NAMES: PhraseList = "current, same, feature, new, remote, wrong";
pub const SHARED_BRANCH_ADJECTIVES: PhraseList = "shared, protected, default, public";
pub const DATABASE_NOUNS: PhraseList = "database, databases, db, postgres, data";
