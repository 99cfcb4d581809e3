//! Things that a message can have, with the words for them.

use crate::compile::lexicon::PhraseList;

pub(super) struct Feature {
    pub(super) name: &'static str,
    pub(super) said: PhraseList,
    pub(super) pattern: &'static str,
}

pub(super) const CO_AUTHOR: Feature = Feature {
    name: "a co-author",
    said: "
        co-author, co-authors, coauthor, coauthors, co author|authors|authored, co-authored, coauthored,
        co-authored-by, co-authorship, co-authoring",
    pattern: "(?i)co-authored-by *:",
};
pub(super) const AI_CREDIT: Feature = Feature {
    name: "credit to an AI",
    said: "
        attribution, attributions, generated with|by, generated-with, generated-by, ai-generated,
        credit|sign yourself, your name, claude|ai|anthropic code? footer|signature|credit|credits|branding|trailer,
        generated|written|made with|by claude|ai|codex, signature|signatures from",
    pattern: r"(?i)(?:(?:generated|written|created|made|assisted)[ -](?:with|by|using)|co-authored-by):? *\[?(?:an? )?(?:claude|codex|copilot|cursor|gemini|chatgpt|ai\b)|noreply@anthropic|\bai[ -](?:generated|assisted)|🤖",
};
/// `CLAUDE.md`, `.claude/` and `claude-sdk` are names in the project.
pub(super) const AI_MENTION: Feature = Feature {
    name: "a mention of an AI",
    said: "claude, ai, anthropic, codex, chatgpt, copilot, llm, llms, yourself, assistant",
    pattern: r"(?:^|[ (\[@])(?:(?i:claude|anthropic|codex|chatgpt|copilot)|AI|LLM)(?:$|[ ,:;!)\]']|\.(?:$|\s|com)|-(?:generated|assisted))",
};
pub(super) const EMOJI: Feature = Feature {
    name: "emojis",
    said: "emoji, emojis, gitmoji",
    pattern: r"[\p{Emoji_Presentation}\x{FE0F}]",
};
pub(super) const EM_DASH: Feature =
    Feature { name: "em dashes", said: "em dash|dashes, em-dash, em-dashes", pattern: "—" };
pub(super) const FULL_STOP: Feature = Feature {
    name: "a full stop after the subject",
    said: "trailing|final period|periods|dot, with a period|dot, full stop, period at the end",
    pattern: r"\A.*\.$",
};
pub(super) const TICKET: Feature = Feature {
    name: "a ticket",
    said: "
        ticket, tickets, jira, linear, issue number|numbers|id|ids|key|reference|references|tag|tags,
        reference|link|mention the|an|a? related|github? issue",
    pattern: r"\b[A-Z][A-Z0-9]+-[0-9]+|#[0-9]+|/issues/[0-9]",
};
pub(super) const CONVENTIONAL: Feature = Feature {
    name: "a Conventional Commits prefix",
    said: "conventional commit|commits|format|prefix|prefixes|style, conventional-commit, conventional-commits, semantic commit|commits",
    pattern: r"\A(?:[a-z]+(?:\([^)\n]+\))?!?: \S|Merge |Revert |fixup! |squash! )",
};
pub(super) const SIGN_OFF: Feature = Feature {
    name: "a sign-off",
    said: "signed-off-by, signoff, sign-off, sign off, signed off, signed-off, dco, --signoff",
    pattern: "(?i)^signed-off-by:",
};
/// A sign-off is not a body, and the pattern spells out each way to differ from one.
pub(super) const BODY: Feature = Feature {
    name: "a body",
    said: "multi-line, multiline, commit|message body|bodies, no body",
    pattern: r"\n\s*(?:[^S\s]|S[^i]|Si[^g]|Sig[^n]|Sign[^e]|Signe[^d]|Signed[^-])",
};
pub(super) const SKIP_CI: Feature = Feature {
    name: "a mark that skips CI",
    said: "[skip ci], [ci skip], skip ci, skip-ci",
    pattern: r"(?i)\[(?:skip ci|ci skip|no ci)\]",
};
pub(super) const WIP: Feature = Feature {
    name: "\"WIP\"",
    said: "wip commit|commits|message|messages",
    pattern: r"(?i)\bwip\b",
};
pub(super) const TEST_PLAN: Feature =
    Feature { name: "a test plan", said: "test plan|plans", pattern: r"(?i)\btest plan\b" };
pub(super) const CAPITAL: Feature = Feature {
    name: "a capitalised subject",
    said: "in lowercase, in lower case, be|all|are lowercase|lower-case",
    pattern: r"\A(?:[a-z]+(?:\([^)\n]+\))?!?: )?[A-Z][a-z]+ ",
};
