//! Every setting. The proxy's flags appear in `--help` in this order.

use piton_core::cut::CutSettings;
use piton_hosts::hook_options::DEFAULT_RULES_MAX_CHARS;
use piton_proxy::Upstream;

use super::SettingKind::{Choice, Folder, Number, Switch, Text};
use super::{Setting, SettingFlag};

/// Declares `NAME = key, variable, kind, flag;` as a static, and lists it in `ALL`.
macro_rules! settings {
    ($($name:ident = $key:literal, $variable:literal, $kind:expr, $flag:expr;)*) => {
        $(pub static $name: Setting =
            Setting { key: $key, variable: $variable, kind: $kind, flag: $flag };)*

        pub static ALL: &[&Setting] = &[$(&$name),*];
    };
}

const fn flag(
    name: &'static str,
    value_name: &'static str,
    help: &'static str,
) -> Option<SettingFlag> {
    Some(SettingFlag { name, value_name, help })
}

pub const DEFAULT_PORT: u16 = 8257;

const STRATEGIES: &[(&str, &str)] = &[
    ("digest", "Put one digest in place of the old turns"),
    ("clear", "Only put references in place of old tool results"),
];
const PRESETS: &[(&str, &str)] = &[(
    "paper",
    "CliffCompaction's paper: a threshold of 16000, and thinking clipped to 300 characters",
)];
const USER_ROLES: &[(&str, &str)] = &[
    ("auto", "Tell from the history"),
    ("person", "A person's"),
    ("tool", "Tool output, which makes no rules"),
];

settings! {
    RULES_MAX_CHARS = "brief.rules-max-chars", "PITON_RULES_MAX_CHARS",
        Number(|| DEFAULT_RULES_MAX_CHARS), None;

    LLM_URL = "llm.url", "PITON_LLM_URL", Text(None), None;
    LLM_MODEL = "llm.model", "PITON_LLM_MODEL", Text(None), None;
    LLM_KEY = "llm.key", "PITON_LLM_KEY", Text(None), None;

    MODEL_DIR = "model.dir", "PITON_MODEL_DIR", Folder, None;
    MODEL_NAME = "model.name", "PITON_MODEL", Text(Some(piton_model::DEFAULT_MODEL)), None;
    MODEL_HUB = "model.hub", "HF_ENDPOINT", Text(Some("https://huggingface.co")), None;

    TEAM_URL = "team.url", "PITON_TEAM_URL", Text(None), None;

    TOKEN = "proxy.token", "PITON_TOKEN", Text(None), None;
    PORT = "proxy.port", "PITON_PORT",
        Number(|| DEFAULT_PORT.into()),
        flag("port", "PORT", "The proxy's port");
    THRESHOLD = "proxy.threshold", "PITON_THRESHOLD_TOKENS",
        Number(|| CutSettings::default().threshold),
        flag("threshold", "TOKENS", "Cut a history that nears this many tokens [default: by the model's window]");
    KEEP_RECENT = "proxy.keep-recent", "PITON_KEEP_RECENT",
        Number(|| CutSettings::default().keep_recent),
        flag("keep-recent", "N", "How many of the model's latest turns stay whole");
    STRATEGY = "proxy.strategy", "PITON_STRATEGY",
        Choice(STRATEGIES, Some("digest")),
        flag("strategy", "STRATEGY", "What a cut does");
    PRESET = "proxy.preset", "PITON_PRESET",
        Choice(PRESETS, None),
        flag("preset", "PRESET", "Other defaults");
    USER_TURNS = "proxy.user-turns", "PITON_USER_TURNS",
        Choice(USER_ROLES, Some("auto")),
        flag("user-turns", "USER_TURNS", "Whose words the user role holds after the first prompt");
    RESULT_MAX_CHARS = "proxy.result-max-chars", "PITON_RESULT_MAX_CHARS",
        Number(|| CutSettings::default().result_max_chars),
        flag("result-max-chars", "N", "A longer result leaves only a reference");
    THOUGHT_MAX_CHARS = "proxy.thought-max-chars", "PITON_THOUGHT_MAX_CHARS",
        Number(|| CutSettings::default().thought_max_chars),
        flag("thought-max-chars", "N", "Clip the model's text in a digest; 0 is no limit");
    THINKING_MAX_CHARS = "proxy.thinking-max-chars", "PITON_THINKING_MAX_CHARS",
        Number(|| CutSettings::default().thinking_max_chars),
        flag("thinking-max-chars", "N", "Clip the model's thinking in a digest; 0 is no limit");
    KEEP_THINKING = "proxy.keep-thinking", "PITON_KEEP_THINKING",
        Switch(true),
        flag("drop-thinking", "", "Leave thinking out of digests");
    CMD_MAX_CHARS = "proxy.cmd-max-chars", "PITON_CMD_MAX_CHARS",
        Number(|| CutSettings::default().cmd_max_chars),
        flag("cmd-max-chars", "N", "Clip a call's arguments");
    HUMAN_MAX_CHARS = "proxy.human-max-chars", "PITON_HUMAN_MAX_CHARS",
        Number(|| CutSettings::default().human_max_chars),
        flag("human-max-chars", "N", "The room for your words in a digest; pinned rules may take more");
    ANTHROPIC_UPSTREAM = "proxy.anthropic-upstream", "PITON_ANTHROPIC_UPSTREAM",
        Text(Some(Upstream::ANTHROPIC)),
        flag("anthropic-upstream", "URL", "Where Anthropic's routes go");
    OPENAI_UPSTREAM = "proxy.openai-upstream", "PITON_OPENAI_UPSTREAM",
        Text(Some(Upstream::OPENAI)),
        flag("openai-upstream", "URL", "Where OpenAI's routes go");
    HOST = "proxy.host", "PITON_HOST",
        Text(Some("127.0.0.1")),
        flag("host", "HOST", "The address to listen on");
    SHADOW = "proxy.shadow", "PITON_SHADOW",
        Switch(false),
        flag("shadow", "", "Plan and report, but forward every request as it came");
    STRICT = "proxy.strict", "PITON_STRICT",
        Switch(false),
        flag("strict", "", "Answer 400 if a request cannot be cut to the threshold");
    STORE_MAX_ENTRIES = "proxy.store-max-entries", "PITON_STORE_MAX_ENTRIES",
        Number(|| 4096),
        flag("store-max-entries", "N", "How many histories to remember in memory");
    STORE_MAX_BYTES = "proxy.store-max-bytes", "PITON_STORE_MAX_BYTES",
        Number(|| 64 << 20),
        flag("store-max-bytes", "N", "How many bytes those histories may take");
    DEBUG_DIR = "proxy.debug-dir", "PITON_DEBUG_DIR",
        Folder,
        flag("debug-dir", "FOLDER", "Write each request, before and after, to a file in this folder");
}
