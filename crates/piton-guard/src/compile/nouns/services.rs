//! The ways in which people name tools, MCP servers, environments and hosts.

use super::{Aim, Found};
use crate::check::Target;
use crate::compile::lexicon as lex;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::Token;

const MCP: &str = "mcp server|servers|tool|tools?, mcps";
const DOMAINS: [&str; 12] = [
    "com", "net", "org", "io", "dev", "internal", "local", "cloud", "co", "app", "corp", "example",
];

/// "WebFetch", "the GitHub MCP server", "the delete_issue tool".
pub(super) fn tool<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<Found<'t, 'a>> {
    let tokens = tokens.past(lex::DETERMINERS);
    let aim = |name: &str| {
        let target = Target::Tool(name.to_lowercase().trim_end_matches(['*', '_']).to_owned());
        vec![Aim { is_exact: name.starts_with("mcp__"), ..Aim::loose(target) }]
    };
    // "the GitHub MCP's merge_pull_request tool"
    let or_its_tool = |server: &str, rest: &'t [Token<'a>]| match rest {
        [name, after @ ..] if name.text.contains('_') => (aim(name.text), after.past("tool")),
        _ => (aim(server), rest),
    };
    if let Some(rest) = tokens.after(MCP) {
        return Some(or_its_tool("mcp", rest));
    }
    if let Some(rest) = tokens.after("web search|fetch tool?") {
        return Some((aim(&format!("web{}", tokens[1].word)), rest));
    }
    let (name, rest) = tokens.split_first()?;
    if name.is_break() || name.text.contains(' ') || name.is(lex::FUNCTION_WORDS) {
        return None;
    }
    let is_service = name.is(lex::MCP_SERVERS);
    if let Some(after) = rest.after(MCP).or(rest.after("tools, integration").filter(|_| is_service))
    {
        return Some(or_its_tool(name.text, after));
    }
    let is_capital = name.text.starts_with(char::is_uppercase);
    let after_noun = rest.after("tool").filter(|_| is_capital || !name.is(lex::PROGRAMS));
    let server = after_noun.unwrap_or(rest).after("from|on|in|of the?");
    let after_server = server
        .and_then(|server| server.get(1..)?.after("mcp server?, server"))
        .filter(|_| name.text.contains('_'));
    let is_known = Token::word(name.text).is(lex::BUILT_IN_TOOLS) || name.text.starts_with("mcp__");
    Some((aim(name.text), after_server.or(after_noun).or(is_known.then_some(rest))?))
}

/// "prod", "the staging database".
pub(super) fn environment<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<Found<'t, 'a>> {
    let (name, rest) = tokens.past(lex::DETERMINERS).split_first()?;
    let (action, rest) = match rest.after("database, databases, db, postgres, data") {
        Some(after) => ("using a database", after),
        None => ("reaching a server", rest.past(lex::ENVIRONMENT_NOUNS)),
    };
    let is_place = name.is(lex::ENVIRONMENTS) && !rest.starts(lex::FOLDER_NOUNS);
    is_place.then(|| (vec![Aim { naming: vec![name.word.clone()], ..Aim::action(action) }], rest))
}

pub(super) fn host<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<Found<'t, 'a>> {
    let (name, rest) = tokens.past(lex::DETERMINERS).split_first()?;
    let host = name.text.rsplit("://").next()?.trim_end_matches('/');
    (is_host(host) && !host.contains([' ', '/']))
        .then(|| (vec![Aim::exact(Target::Argument(host.to_owned()))], rest))
}

pub(super) fn is_host(text: &str) -> bool {
    let is_domain = |(name, domain): (&str, &str)| {
        !name.is_empty() && !name.starts_with('.') && DOMAINS.contains(&domain)
    };
    text.rsplit_once('.').is_some_and(is_domain) || text.parse::<std::net::Ipv4Addr>().is_ok()
}
