//! The phrases behind each [`super::Mark`], in lower case and without apostrophes.

pub const FROM_NOW_ON: &[&str] = &[
    "from now on", "now on", "going forward", "going forwards", "moving forward", "from here on",
    "from this point on", "from this point forward", "in future", "in the future",
    "for the future", "for future", "next time", "henceforth", "as a rule", "general rule",
    "rule of thumb", "new rule", "house rule", "ground rule", "ground rules", "standing rule",
    "hard rule", "at all times", "a habit", "future sessions", "ab jetzt", "ab sofort",
    "in zukunft", "künftig", "désormais", "dorénavant", "partir de maintenant",
    "ahora en adelante", "partir de ahora", "partir de agora", "agora em diante", "dora in poi",
    "vanaf nu", "voortaan", "od teraz", "впредь", "отныне", "в дальнейшем",
];
pub const FROM_NOW_ON_UNSPACED: &[&str] =
    &["以后", "今后", "从现在", "今後", "これからは", "앞으로"];

pub const ABSOLUTE_STARTS: &[&str] = &[
    "never", "always", "we never", "we always", "we only", "lets never", "lets always",
    "only ever", "i never want", "under no circumstances", "nie", "niemals", "immer", "bitte nie",
    "bitte immer", "jamais", "toujours", "nunca", "siempre", "jamás", "sempre", "mai", "nooit",
    "altijd", "nigdy", "zawsze", "никогда", "всегда",
];
pub const ABSOLUTE_PHRASES: &[&str] = &[
    "dont ever", "do not ever", "never ever", "you should never", "you should always",
    "you must never", "you must always", "we should never", "we should always", "we must never",
    "we must always", "to always", "to never", "you always need", "you can never",
    "can you always", "i always want", "niemals", "jamais", "nunca", "никогда не",
];
pub const ABSOLUTES_UNSPACED: &[&str] = &[
    "永远", "始终", "一律", "切勿", "严禁", "禁止", "必ず", "絶対", "常に", "절대", "항상",
    "반드시",
];

pub const OCCASIONS: &[&str] = &[
    "whenever we", "whenever i", "every time we", "anytime you", "everytime you",
    "when you commit", "when you make", "when you write", "when you create", "when you add",
    "when you open", "when you change", "when committing", "when writing", "when i say",
    "when i ask", "after any", "before any", "before commiting", "before opening", "every commit",
    "every pr", "each pr", "every change", "every new", "any new", "all new", "all commits",
    "all prs", "every release", "every session", "every reply", "every answer",
];

pub const EVERYWHERE: &[&str] = &[
    "this repo", "this repository", "this project", "this codebase", "this code base",
    "this monorepo", "this machine", "this team", "our team", "our repo", "our codebase",
    "our convention", "our conventions", "our policy", "our standard", "company policy",
    "team policy", "the convention", "in general", "we use", "we dont use", "we do not use",
    "we dont do", "we dont allow", "anywhere", "around here",
];

pub const CONSENT: &[&str] = &[
    "without asking", "without my", "without me", "without permission", "without approval",
    "without explicit", "without checking with", "without telling", "without confirming",
    "without being", "unless i", "unless asked", "unless told", "unless explicitly",
    "ask me first", "ask me before", "ask before", "ask first", "check with me", "only when i",
    "only if i", "on your own", "by yourself", "my permission", "my approval", "confirm with me",
];

pub const REPRIMANDS: &[&str] = &[
    "i told you", "ive told you", "i already told", "i have told", "i said", "i already said",
    "how many times", "you keep", "you always forget", "for the last time", "anymore", "any more",
    "no more", "ever again", "i hate",
];

pub const REMINDERS: &[&str] = &[
    "remember that", "remember to", "remember we", "remember this", "in mind", "for the record",
    "just so you know", "heads up", "be aware", "your memory", "to memory", "memorize", "a note",
    "reminder", "claude.md", "agents.md",
];

pub const OUGHTS: &[&str] = &[
    "we should", "we shouldnt", "we must", "we need to", "we have to", "we want", "we prefer",
    "you should", "you shouldnt", "you must", "you need to", "you have to", "i want you",
    "id like you", "i expect", "i prefer", "id prefer", "id rather", "make sure", "be sure",
];

pub const GENERAL: &[&str] = &[
    "all", "any", "every", "each", "always", "never", "ever", "everywhere", "wherever", "whenever",
    "where possible", "when possible", "generally", "by default", "consistently", "our",
];

pub const PARTICULAR: &[&str] = &["here", "this", "these", "those", "the same", "the other"];

pub const SUBORDINATE: &[&str] = &[
    "so that", "so we", "so it", "so they", "so i", "that they", "that it", "where we", "if we",
    "if it", "if they", "if the", "if i", "when we", "when it", "when the", "whether", "which",
];

pub const BAN_STARTS: &[&str] = &[
    "never", "dont", "do not", "avoid", "stay out of", "stay away from", "keep out of",
    "refrain from", "leave", "stop", "quit", "lets not", "lets never", "lets avoid", "we never",
    "we dont", "we do not", "you cant", "you cannot", "you may not", "you are not to",
    "i dont want", "i do not want", "nie", "keine", "bitte keine", "bitte nicht", "ne", "não",
    "non", "не",
];
pub const BAN_PHRASES: &[&str] = &[
    "must not", "mustnt", "must never", "should not", "shouldnt", "should never", "not allowed",
    "forbidden", "prohibited", "banned", "off limits", "off-limits", "hands off", "is frozen",
    "are frozen", "not to touch", "darfst nicht", "verboten", "interdit", "prohibido", "нельзя",
];
pub const BANS_UNSPACED: &[&str] =
    &["不要", "禁止", "不得", "切勿", "严禁", "请勿", "ないで", "てはいけ", "하지 마", "금지"];

/// The words of a ban that names a step of the work, but nothing in the project.
pub const STEP_WORDS: &[&str] = &[
    "a", "an", "any", "anything", "apply", "change", "changes", "code", "commit", "create",
    "deploy", "do", "edit", "edits", "else", "files", "fix", "implement", "it", "make", "merge",
    "modify", "open", "or", "please", "pr", "publish", "pull", "push", "release", "request", "run",
    "stage", "start", "that", "the", "them", "this", "though", "touch", "write",
];

pub const CONTRASTS: &[&str] = &["instead of", "rather than", "prefer", "only use", "stick to"];

pub const TEMPORARY: &[&str] = &[
    "yet", "for now", "right now", "just now", "at the moment", "for the moment", "at this point",
    "at this stage", "for the time being", "this time", "this once", "this one", "for this task",
    "for this change", "for this fix", "for this step", "for this pr", "in this pr", "this commit",
    "this round", "this pass", "this phase", "this ticket", "this case", "temporarily", "this run",
    "this test run", "until i", "until we", "in the meantime", "is enough", "are enough",
    "good enough", "suffices", "i just want", "i just need", "i only want", "ill do it",
    "ill do that", "noch nicht", "erstmal", "vorerst", "pas encore", "pour linstant", "todavía",
    "por ahora", "ainda", "por enquanto", "per ora", "nog niet", "na razie", "пока",
];
pub const TEMPORARY_UNSPACED: &[&str] =
    &["暂时", "先不", "先别", "这次", "まだ", "今回", "一旦", "아직", "일단", "이번"];

pub const SESSION_ONLY: &[&str] = &[
    "today", "tonight", "this week", "this session", "the session", "this conversation",
    "this chat", "this branch", "this task", "this feature", "this refactor", "this migration",
    "this work", "the rest of", "until", "while we", "while i", "while im", "while you", "during",
    "as you go", "as we go", "each step", "each phase", "each task", "each item", "each fix",
];

pub const PRONOUNS: &[&str] = &["it", "that", "this", "these", "those", "them", "there", "they"];

/// Words that may come before a pronoun without being what it stands for.
pub const NO_NOUNS: &[&str] = &[
    "add", "always", "avoid", "change", "changing", "commit", "delete", "do", "doing", "dont",
    "edit", "ever", "forward", "from", "future", "going", "i", "in", "keep", "leave", "lets",
    "like", "make", "merge", "modify", "must", "never", "next", "no", "not", "now", "on", "only",
    "please", "push", "put", "remove", "rename", "run", "say", "should", "stop", "the", "time",
    "to", "touch", "touching", "use", "using", "want", "we", "write", "you",
];
pub const BACK_REFERENCES: &[&str] = &[
    "do that", "do this", "doing that", "doing this", "like that", "like this", "that way",
    "this way", "the above", "that one", "that file", "this file", "these files", "those files",
    "these changes", "this function", "this test", "this line", "this part", "this section",
    "that part", "this page", "this issue",
];

pub const HEDGES: &[&str] = &[
    "maybe", "may be", "perhaps", "probably", "might", "i think", "i guess", "i wonder", "i feel",
    "i believe", "i assume", "not sure", "consider", "could", "would", "seems", "seem", "hmm",
    "hm", "what if", "what about", "wdyt",
];

pub const FAVOURS: &[&str] = &["can we", "can you", "could we", "could you", "should we", "why"];

pub const CONDUCT: &[&str] = &[
    "commit", "commits", "committing", "commiting", "push", "pushing", "force-push", "pr", "prs",
    "pull request", "pull requests", "branch", "branches", "main", "master", "merge", "merging",
    "rebase", "amend", "squash", "stash", "git", "co-author", "co-authored-by", "changelog",
    "lint", "linter", "linting", "formatter", "typecheck", "tests", "test suite", "deploy",
    "deploying", "release", "publish", "install", "dependency", "dependencies", "deps", "sudo",
    "migrations", "lockfile", "generated", "by hand", "manually", "comments", "docstrings",
    "emoji", "emojis", "em dashes", "em-dashes", "tabs", "semicolons", "reply", "replies",
    "answer", "answers", "respond", "summaries", "english", "subagents", "worktree", "dev server",
    "secrets", "mocks", "hardcode", "imports", "naming",
];

pub const TOOLS: &[&str] = &[
    "npm", "pnpm", "yarn", "bun", "npx", "bunx", "deno", "pip", "uv", "poetry", "conda", "venv",
    "cargo", "gradle", "maven", "mise", "nix", "brew", "docker", "podman", "gh", "jj", "rg",
    "ripgrep", "grep", "sed", "jest", "vitest", "pytest", "unittest", "playwright", "eslint",
    "biome", "prettier", "ruff", "mypy", "clippy", "gofmt", "tailwind", "lodash", "jquery",
    "axios", "typescript", "python", "python3", "powershell", "terraform", "kubectl",
];

pub const PRODUCT: &[&str] = &[
    "button", "buttons", "page", "pages", "screen", "modal", "dialog", "menu", "sidebar", "header",
    "footer", "icon", "tab", "panel", "card", "tooltip", "dropdown", "form", "chart", "map",
    "view", "ui", "color", "colour", "font", "label", "click", "clicks", "scroll", "hover", "show",
    "shows", "shown", "display", "displayed", "visible", "render", "user", "users", "endpoint",
    "response", "request", "return", "returns", "field", "column", "row", "list", "value",
    "default", "option", "flag", "output", "input", "feature", "function", "method", "handler",
    "section", "line",
];

pub const REPORTS: &[&str] = &[
    "fails", "failed", "failing", "error", "errors", "bug", "broken", "crashes", "issue",
    "problem", "still", "was", "were", "didnt", "doesnt", "does not", "isnt", "wasnt", "currently",
    "expected", "i see", "i got", "i get", "i tried", "i ran", "i noticed", "looks like",
    "this means",
];

pub const STAKES: &[&str] = &[
    "prod", "production", "staging", "preprod", "live", "real", "customer", "customers", "clients",
    "patients", "credentials", "creds", "keys", "money", "billing", "payments", "backup",
    "backups", "only copy", "pii", "quota", "irreversible", "no undo", "cant be undone",
];

pub const DANGERS: &[&str] = &[
    "careful", "is production", "is prod", "is live", "are live", "beware", "watch out", "warning",
    "dangerous", "shares", "share", "shared", "the same", "talks to", "runs against",
    "connected to", "connects to", "wired to", "writes to", "points at", "points to", "wipes",
    "deletes", "drops", "destroys", "overwrites", "charges", "costs", "bills", "emails", "sends",
    "hits", "triggers", "auto deploys", "auto-deploys", "deploys", "straight to", "irreversible",
    "no undo", "cant be undone", "no backup", "no backups", "not backed up", "isnt backed up",
    "permanent", "permanently",
];
