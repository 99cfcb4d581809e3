//! The ways in which people name tools, lex::MCP servers, environments and hosts.

use super::{Aim, ParsedAims};
use crate::check::Target;
use crate::compile::lexicon as lex;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::Token;
use crate::tables::Action;

const DOMAINS: [&str; 12] = [
    "com", "net", "org", "io", "dev", "internal", "local", "cloud", "co", "app", "corp", "example",
];

/// "WebFetch", "the GitHub lex::MCP server", "the delete_issue tool".
pub(super) fn tool<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<ParsedAims<'t, 'a>> {
    let tokens = tokens.past(lex::DETERMINERS);
    let aim = |name: &str| {
        let target = Target::Tool(name.to_lowercase().trim_end_matches(['*', '_']).to_owned());
        vec![Aim { is_exact: name.starts_with("mcp__"), ..Aim::loose(target) }]
    };
    // "the GitHub lex::MCP's merge_pull_request tool"
    let or_its_tool = |server: &str, rest: &'t [Token<'a>]| match rest {
        [name, after @ ..] if name.text.contains('_') => (aim(name.text), after.past("tool")),
        _ => (aim(server), rest),
    };
    if let Some(rest) = tokens.after(lex::MCP) {
        return Some(or_its_tool("mcp", rest));
    }
    if let Some(rest) = tokens.after(lex::WEB_TOOLS) {
        return Some((aim(&format!("web{}", tokens[1].word)), rest));
    }
    let (name, rest) = tokens.split_first()?;
    if name.is_break() || name.text.contains(' ') || name.is(lex::FUNCTION_WORDS) {
        return None;
    }
    let after_service =
        if name.is(lex::MCP_SERVERS) { rest.after(lex::SERVICE_NOUNS) } else { None };
    if let Some(after) = rest.after(lex::MCP).or(after_service) {
        return Some(or_its_tool(name.text, after));
    }
    let is_capital = name.text.starts_with(char::is_uppercase);
    let after_noun = if is_capital || !name.is(lex::PROGRAMS) { rest.after("tool") } else { None };
    // "delete_issue from the GitHub server"
    if name.text.contains('_')
        && let Some([_, noun @ ..]) = after_noun.unwrap_or(rest).after(lex::TOOL_TO_SERVER_LINKS)
        && let Some(after) = noun.after(lex::SERVER_NOUNS)
    {
        return Some((aim(name.text), after));
    }
    let is_known = Token::word(name.text).is(lex::BUILT_IN_TOOLS) || name.text.starts_with("mcp__");
    match after_noun {
        Some(after) => Some((aim(name.text), after)),
        None if is_known => Some((aim(name.text), rest)),
        None => None,
    }
}

/// "prod", "the staging database".
pub(super) fn environment<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<ParsedAims<'t, 'a>> {
    let (name, rest) = tokens.past(lex::DETERMINERS).split_first()?;
    let (action, rest) = match rest.after(lex::DATABASE_NOUNS) {
        Some(after) => (Action::UseDatabase, after),
        None => (Action::ReachServer, rest.past(lex::ENVIRONMENT_NOUNS)),
    };
    if !name.is(lex::ENVIRONMENTS) || rest.starts(lex::FOLDER_NOUNS) {
        return None;
    }
    Some((vec![Aim { naming: vec![name.word.clone()], ..Aim::action(action) }], rest))
}

pub(super) fn host<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<ParsedAims<'t, 'a>> {
    let (name, rest) = tokens.past(lex::DETERMINERS).split_first()?;
    let host = name.text.rsplit("://").next()?.trim_end_matches('/');
    if !is_host(host) || host.contains([' ', '/']) {
        return None;
    }
    Some((vec![Aim::exact(Target::Argument(host.to_owned()))], rest))
}

pub(super) fn is_host(text: &str) -> bool {
    let is_domain = |(name, domain): (&str, &str)| {
        !name.is_empty() && !name.starts_with('.') && DOMAINS.contains(&domain)
    };
    text.rsplit_once('.').is_some_and(is_domain) || text.parse::<std::net::Ipv4Addr>().is_ok()
}
