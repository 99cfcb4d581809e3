//! Words that name tools and MCP servers.

use super::PhraseList;

pub const BUILT_IN_TOOLS: PhraseList = "
    webfetch, websearch, notebookedit, multiedit, todowrite, apply_patch";

pub const MCP_SERVERS: PhraseList = "
    github, gitlab, slack, jira, linear, notion, playwright, browser, puppeteer, chrome,
    supabase, postgres, sentry, figma, stripe, filesystem, gmail";

pub const MCP: PhraseList = "mcp server|servers|tool|tools?, mcps";

pub const WEB_TOOLS: PhraseList = "web search|fetch tool?";
pub const SERVICE_NOUNS: PhraseList = "tools, integration";
pub const TOOL_TO_SERVER_LINKS: PhraseList = "from|on|in|of the?";
pub const SERVER_NOUNS: PhraseList = "mcp server?, server";
