//! What an order is about: the object of its verb.

use super::tokens::{Kind, Phrases, Token, after_mark};
use super::{command_names, file_names, lexicon as lex};
use crate::guard::check::{Access, Paths, Suite, Target};
use crate::guard::tables::FILES;

/// What a verb does to its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verb {
    /// Writes a file, runs a program or reaches a server, whichever the object is.
    Touch,
    /// Like `Touch`, and reads a secret.
    Approach,
    Files(Access),
    /// Reads and writes.
    Access,
    Run,
    Use,
    Reach,
}

impl Verb {
    /// Every meaning of the verb that `tokens` starts with, each with what follows it.
    pub(super) fn at<'t, 'a>(
        tokens: &'t [Token<'a>],
    ) -> impl Iterator<Item = (Self, &'t [Token<'a>])> {
        let verbs = [
            (lex::TOUCHING, Self::Touch),
            (lex::CHANGING, Self::Files(Access::Write)),
            (lex::DELETING, Self::Files(Access::Delete)),
            (lex::READING, Self::Files(Access::Read)),
            (lex::STAGING, Self::Files(Access::Stage)),
            (lex::ACCESSING, Self::Access),
            (lex::RUNNING, Self::Run),
            (lex::USING, Self::Use),
            (lex::CREATING, Self::Files(Access::Create)),
            (lex::REACHING, Self::Reach),
        ];
        verbs
            .into_iter()
            .filter_map(move |(phrases, verb)| Some((verb, tokens.after_loosely(phrases)?)))
    }
}

/// One target of an order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Aim {
    pub target: Target,
    pub naming: Vec<String>,
    pub except: Vec<Target>,
    /// Whether the words name an exact command or path.
    pub is_exact: bool,
}

impl Aim {
    pub(super) fn exact(target: Target) -> Self {
        Self { target, naming: Vec::new(), except: Vec::new(), is_exact: true }
    }

    pub(super) fn loose(target: Target) -> Self {
        Self { is_exact: false, ..Self::exact(target) }
    }
}

/// Aims, and the tokens after the words that named them.
pub(super) type Found<'t, 'a> = (Vec<Aim>, &'t [Token<'a>]);

/// A list of objects. A pronoun takes its meaning from `earlier`.
pub(super) fn list<'t, 'a>(
    verb: Verb,
    tokens: &'t [Token<'a>],
    earlier: &[Token<'a>],
) -> Option<Found<'t, 'a>> {
    // "don't edit these files: a, b"
    let announced = tokens
        .past(lex::DETERMINERS)
        .after("this, these, following, the following, any of these|the following?");
    let announced = announced.map(|rest| {
        rest.past("files, file, folders, directories, paths, commands, command, two, three")
    });
    let tokens = match announced.unwrap_or(tokens) {
        rest @ [first, ..] if first.kind == Kind::Code => rest,
        rest => after_mark(rest, ":").unwrap_or(tokens),
    };
    let Some((mut aims, mut rest)) = one(verb, tokens) else {
        return pronoun(verb, tokens, earlier);
    };
    let mut sure = (aims.len(), rest);
    loop {
        let after_comma = after_mark(rest, ",");
        let joined = after_comma.unwrap_or(rest).after("or, nor, and, and/or, or even");
        let Some(next) = joined.or(after_comma) else { break };
        let Some((more, after)) =
            one(verb, next).or_else(|| command_names::sibling(aims.last()?, next))
        else {
            break;
        };
        let starts_clause = after.starts(lex::COPULAS)
            || after.starts("has, have, was, will, should, can, only, instead")
            || after.first().is_some_and(|word| {
                word.is_inflected()
                    && !word.is(lex::NEW_CLAUSES)
                    && !word.is("unless, thanks, pls, as")
            });
        if starts_clause && !rest.starts("or, nor") {
            break;
        }
        // In "no npm, pnpm please" the comma ends the list.
        let is_listed = joined.is_some()
            || more
                .iter()
                .all(|aim| matches!(aim.target, Target::Files(..)) || next[0].kind == Kind::Code);
        aims.extend(more);
        rest = after;
        if is_listed {
            sure = (aims.len(), rest);
        }
    }
    aims.truncate(sure.0);
    Some((aims, sure.1))
}

pub(super) fn one<'t, 'a>(verb: Verb, tokens: &'t [Token<'a>]) -> Option<Found<'t, 'a>> {
    let files = |accesses: &[Access]| {
        let (named, rest) = file_names::at(tokens, verb)?;
        let is_secret = |paths: &Paths| match paths {
            Paths::Kind(kind) => FILES.get(kind).is_some_and(|kind| kind.has("is", "secret")),
            Paths::Pattern(name) => {
                [".env", "secret", "credential", ".ssh", ".aws", ".pem", "private"]
                    .iter()
                    .any(|sign| name.contains(sign))
            }
            Paths::All => false,
        };
        let reading = (verb == Verb::Approach && is_secret(&named.paths)).then_some(&Access::Read);
        Some((accesses.iter().chain(reading).map(|&access| named.aim(access)).collect(), rest))
    };
    let command = |is_run: bool| command_names::at(tokens, is_run);
    match verb {
        Verb::Touch | Verb::Approach => {
            environment(tokens).or_else(|| files(&[Access::Write])).or_else(|| command(false))
        }
        Verb::Access => environment(tokens)
            .or_else(|| files(&[Access::Write, Access::Read]))
            .or_else(|| host(tokens)),
        Verb::Files(access) => files(&[access]),
        Verb::Run => suites(tokens).or_else(|| tool(tokens)).or_else(|| command(true)),
        Verb::Use => tool(tokens).or_else(|| command(false)),
        Verb::Reach => environment(tokens).or_else(|| host(tokens)),
    }
}

fn pronoun<'t, 'a>(
    verb: Verb,
    tokens: &'t [Token<'a>],
    earlier: &[Token<'a>],
) -> Option<Found<'t, 'a>> {
    let named = "that|this|those|these|the file|files|folder|directory|dir|script|command|suite|tests|package|flag|tool";
    let inside = tokens.after("anything|files in|under|inside").unwrap_or(tokens);
    let rest = inside.after(named).or_else(|| tokens.after(lex::PRONOUNS))?;
    let is_place = inside.starts(named) || tokens.before(rest).has("there, in");
    Some((antecedent(verb, earlier, is_place)?, rest))
}

/// What the clauses in `earlier` were last about. Unless `is_place`, "a flag in x.ts" is not x.ts.
pub(super) fn antecedent(verb: Verb, earlier: &[Token<'_>], is_place: bool) -> Option<Vec<Aim>> {
    let is_boundary = |token: &Token<'_>| token.is_break() || token.is(lex::CONJUNCTIONS);
    let starts = (0..earlier.len()).rev().filter(|&at| at == 0 || is_boundary(&earlier[at - 1]));
    let mut found: Option<(Vec<Aim>, usize)> = None;
    for start in starts {
        let tokens = earlier[start..].past(lex::PREFIXES);
        let clause = tokens.clause();
        let subject = list(verb, tokens.past("see, about, regarding, re"), &[])
            .filter(|(aims, _)| is_definite(aims));
        // "a/ and b/ are generated": the clause before may begin the same list.
        if let Some((_, end)) = found {
            match subject.filter(|(_, rest)| rest.len() == end) {
                Some((aims, _)) => found = Some((aims, end)),
                None => break,
            }
        } else if let Some((aims, rest)) = subject {
            found = Some((aims, rest.len()));
        } else if !clause.starts(lex::PRONOUNS) && !clause.has("it, them, its, theyre, thats") {
            if let Some(aims) = mentioned(verb, clause, is_place) {
                return Some(aims);
            }
            if clause.starts(lex::DETERMINERS) && clause.has(lex::COPULAS) {
                return None;
            }
        }
    }
    found.map(|(aims, _)| aims)
}

/// The only thing that a clause names after its start.
fn mentioned(verb: Verb, clause: &[Token<'_>], is_place: bool) -> Option<Vec<Aim>> {
    let at = |index: usize| list(verb, &clause[index..], &[]).filter(|(aims, _)| is_definite(aims));
    let (index, (aims, rest)) = (1..clause.len()).find_map(|index| Some((index, at(index)?)))?;
    let lives_there = clause[..index]
        .has("live, lives, are, is, kept, stored, keep, working, work, sit, sits, goes")
        && !clause.starts("there, theres");
    let is_part = clause[index - 1].is(lex::WITHIN)
        && !clause[index - 1].is("at, named, called")
        && !is_place
        && !lives_there
        && verb != Verb::Files(Access::Read);
    let is_to_be_edited = clause.starts(lex::EDITING_TASKS)
        && !matches!(verb, Verb::Run | Verb::Files(Access::Stage | Access::Delete))
        && !clause[..index].has("from, like, using, on, match");
    let has_rival = (clause.len() - rest.len()..clause.len())
        .any(|index| at(index).is_some_and(|(aims, _)| aims[0].is_exact));
    (!is_part && !is_to_be_edited && !has_rival).then_some(aims)
}

/// Whether words that no verb governs can be trusted to name these.
pub(super) fn is_definite(aims: &[Aim]) -> bool {
    aims.iter().all(|aim| match &aim.target {
        Target::Files(_, paths) => {
            aim.is_exact
                || matches!(paths, Paths::Kind(_))
                || matches!(paths, Paths::Pattern(name) if name.ends_with('/'))
        }
        Target::Command(_) => aim.is_exact,
        _ => true,
    })
}

/// "the e2e tests", "integration or load tests", "the whole suite".
fn suites<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<Found<'t, 'a>> {
    let mut rest = tokens.past("the, any of?, our, my, your, those, these");
    let whole = rest.after("full, whole, entire, complete, all of? the?");
    rest = whole.unwrap_or(rest);
    let mut names = Vec::new();
    let end = loop {
        if let Some(after) = rest.after(lex::TEST_NOUNS) {
            break after;
        }
        let named = rest.after("end to end").map(|after| ("e2e".to_owned(), after)).or_else(|| {
            let (name, after) = rest.split_first()?;
            let is_name = !name.is_break()
                && !name.is(lex::FUNCTION_WORDS)
                && !name.is(lex::CONJUNCTIONS)
                && !name.text.contains(' ');
            let is_runner = (name.is(lex::PROGRAMS) || name.is(lex::AMBIGUOUS_PROGRAMS))
                && !(after.starts("tests, suite") && name.is("playwright, cypress, docker"));
            (is_name && !is_runner).then(|| (name.text.to_lowercase(), after))
        });
        let (name, after) = named.filter(|_| names.len() < 4)?;
        let is_joined = after.starts("or, and") || after_mark(after, ",").is_some();
        if rest.starts(lex::SUITE_NAMES)
            && !after.starts(lex::TEST_NOUNS)
            && !(is_joined && after[1..].clause().has(lex::TEST_NOUNS))
        {
            names.push(name.replace("e2es", "e2e"));
            break after;
        }
        // Of "slow integration tests", the last word is the name.
        if is_joined || after.starts(lex::TEST_NOUNS) {
            names.push(name);
        } else if after.len() + 2 < tokens.past(lex::DETERMINERS).len() {
            return None;
        }
        rest = &after[usize::from(is_joined)..];
    };
    // "the tests in tests/live"
    let folder = end
        .after("in, under")
        .and_then(|rest| Some((file_names::path_in(rest.first()?)?, &rest[1..])));
    let (names, end) = match folder {
        Some((folder, after)) => (vec![crate::guard::path::file_name(folder).to_owned()], after),
        None => (names, end),
    };
    let mut suites: Vec<Suite> = names
        .iter()
        .flat_map(|names| names.split('/'))
        .map(|name| Suite::Named(name.to_owned()))
        .collect();
    if suites.is_empty() {
        suites.push(if whole.is_some() { Suite::Whole } else { Suite::Any });
    }
    Some((suites.into_iter().map(|suite| Aim::loose(Target::Tests(suite))).collect(), end))
}

/// "WebFetch", "the GitHub MCP server", "the delete_issue tool".
fn tool<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<Found<'t, 'a>> {
    const MCP: &str = "mcp server|servers|tool|tools?, mcps";
    let tokens = tokens.past(lex::DETERMINERS);
    let tool = |name: &str| {
        vec![Aim::exact(Target::Tool(name.to_lowercase().trim_end_matches(['*', '_']).to_owned()))]
    };
    if let Some(rest) = tokens.after(MCP) {
        // "the MCP tool x"
        let named = rest.split_first().filter(|(name, _)| name.text.contains('_'));
        return Some(named.map_or((tool("mcp"), rest), |(name, after)| (tool(name.text), after)));
    }
    let (name, rest) =
        tokens.split_first().filter(|(name, _)| !name.is_break() && !name.text.contains(' '))?;
    let lower = name.text.to_lowercase();
    let is_built_in = [Token::new(Kind::Word, &lower)].starts(lex::BUILT_IN_TOOLS);
    if let Some(after) = rest.after(MCP).or(rest.after("tools")) {
        // "the GitHub MCP's merge_pull_request tool"
        return Some(
            self::tool(after)
                .filter(|_| after[0].text.contains('_'))
                .unwrap_or((tool(name.text), after)),
        );
    }
    let source = |after: &'t [Token<'a>]| {
        let server = after
            .after("from|on|in|of the?")
            .and_then(|server| server.get(1..)?.after("mcp server?, server"));
        server.unwrap_or(after)
    };
    match rest.after("tool") {
        Some(after) if !name.is(lex::PROGRAMS) || name.text.starts_with(char::is_uppercase) => {
            Some((tool(name.text), source(after)))
        }
        _ if is_built_in || lower.starts_with("mcp__") || source(rest).len() < rest.len() => {
            Some((tool(name.text), source(rest)))
        }
        _ => None,
    }
}

/// "prod", "the staging database".
fn environment<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<Found<'t, 'a>> {
    let (name, rest) = tokens
        .past(lex::DETERMINERS)
        .split_first()
        .filter(|(name, _)| name.is(lex::ENVIRONMENTS))?;
    let (action, rest) = match rest.after("database, databases, db, postgres, data") {
        Some(after) => ("using a database", after),
        None => (
            "reaching a server",
            rest.past("cluster, server, servers, environment, env, account, box, api"),
        ),
    };
    Some((
        vec![Aim { naming: vec![name.word.clone()], ..Aim::loose(Target::Action(action.into())) }],
        rest,
    ))
}

fn host<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<Found<'t, 'a>> {
    let (name, rest) = tokens.past(lex::DETERMINERS).split_first()?;
    let host = name.text.rsplit("://").next()?.trim_end_matches('/');
    let (_, domain) = host.rsplit_once('.')?;
    let is_host = [
        "com", "net", "org", "io", "dev", "internal", "local", "cloud", "co", "app", "corp",
        "example",
    ]
    .contains(&domain)
        || host.parse::<std::net::Ipv4Addr>().is_ok();
    (is_host && !host.contains([' ', '/']))
        .then(|| (vec![Aim::exact(Target::Argument(host.to_owned()))], rest))
}
