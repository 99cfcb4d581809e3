//! Cue phrases, as [`super::Words`] spells them: lower case and without apostrophes.

/// Starts a prohibition or a standing order, when something follows it.
pub const DIRECTIVE_STARTS: &[&str] = &[
    "never", "dont", "do not", "always", "avoid", "no more", "under no circumstances",
    "stay out of", "stay away from", "keep out of", "refrain from", "lets not", "lets never",
    "lets always", "lets avoid", "lets stick to", "lets stick with", "we never", "we always",
    "we only", "we dont use", "we do not use", "we dont want", "we dont allow", "we dont do",
    "i dont want", "i do not want", "i never want", "you cant", "you cannot", "you may not",
    "you may only", "you can only", "you shouldnt", "you should not", "you should only",
    "you are not to", "remember to always", "remember to never", "nobody", "only ever", "only use",
    "only touch", "only edit", "only change", "only modify", "only run", "only commit",
    "only push", "ask me", "ask before", "ask first", "check with me", "stick to", "stick with",
    // German, French, Spanish, Portuguese, Italian, Dutch, Polish and Russian.
    "nie", "niemals", "immer", "keine", "bitte keine", "bitte nie", "bitte nicht", "bitte immer",
    "jamais", "toujours", "ne", "nunca", "siempre", "jamás", "no uses", "no toques", "no hagas",
    "no modifiques", "sempre", "não", "mai", "non usare", "non modificare", "nooit", "altijd",
    "nigdy", "zawsze", "не", "никогда", "всегда",
];

/// Openings that look like [`DIRECTIVE_STARTS`] but give no order.
pub const FALSE_STARTS: &[&str] = &[
    "never mind", "dont know", "dont think", "dont worry", "dont forget", "dont hesitate",
    "dont care", "dont mind", "dont understand", "dont see", "dont get", "dont remember",
    "dont have", "dont need", "dont you", "dont we", "dont they", "dont seem", "dont work",
    "do not know", "do not forget", "do not hesitate", "do not worry", "never seen", "never heard",
    "nobody knows", "nobody is", "nobody has", "не знаю", "не работает", "não sei", "nie wiem",
];

/// After "never" or "we never", these report the past.
pub const IRREGULAR_PAST_FORMS: &[&str] = &[
    "been", "built", "did", "found", "got", "had", "knew", "made", "ran", "said", "saw", "sent",
    "thought", "took", "went", "wrote",
];

/// After "no", these make an answer or a report instead of a ban.
pub const NOT_BANNED: &[&str] = &[
    "change", "clue", "difference", "dice", "error", "errors", "i", "idea", "im", "it", "its",
    "lets", "longer", "luck", "matter", "need", "not", "one", "output", "problem", "results",
    "rush", "such", "thank", "thanks", "that", "thats", "the", "they", "this", "wait", "way", "we",
    "worries", "you",
];

/// Makes a rule wherever it stands in a statement that is not a question.
pub const OBLIGATIONS: &[&str] = &[
    "must not", "mustnt", "must never", "must always", "must only", "should never",
    "should always", "shouldnt ever", "we should not", "we shouldnt", "shall", "not allowed to",
    "is not allowed", "are not allowed", "isnt allowed", "forbidden", "prohibited", "banned",
    "off limits", "off-limits", "hands off", "is frozen", "are frozen", "from now on",
    "going forward", "from here on", "at all times", "without asking", "without my",
    "ask me first", "ask me before", "you never", "you to never", "you to always",
    "sure to always", "sure to never", "sure not to", "not to touch", "niemals", "darf nicht",
    "darfst nicht", "auf keinen fall", "verboten", "interdit", "prohibido", "proibido", "vietato",
    "нельзя", "запрещено", "никогда не", "обязательно",
];

/// After "must", these make a guess: "it must have crashed".
pub const GUESSES: &[&str] =
    &["must have been", "must be a", "must be something", "must be why", "i must"];

pub const OBLIGATIONS_UNSPACED: &[&str] = &[
    "不要", "禁止", "必须", "必須", "不得", "不能", "务必", "永远", "始终", "切勿", "严禁", "请勿",
    "ないで", "必ず", "てはいけ", "てはなら", "절대", "하지 마", "금지", "반드시", "항상",
];

/// In a rule file these mostly mark directives; in chat they mostly describe bugs.
pub const FILE_OBLIGATIONS: &[&str] = &[
    "never", "always", "dont", "do not", "avoid", "only", "should", "shouldnt", "required",
    "requires", "mandatory", "cannot", "important", "critical", "ensure", "make sure",
    "instead of",
];

pub const CHOICE_STARTS: &[&str] = &[
    "use", "we use", "lets use", "you should use", "we should use", "we should be using",
    "remember to use",
];

/// Turns a choice or an instruction into one that lasts.
pub const CONTRASTS: &[&str] = &[
    "not", "instead of", "rather than", "everywhere", "for all", "for every", "for everything",
    "in this repo", "in this project", "wherever", "only",
];

pub const RECURRENCES: &[&str] = &[
    "whenever you", "every time you", "each time you", "any time you", "before you", "before each",
    "before every", "before committing", "before pushing", "before merging", "after each",
    "after every", "as you go",
];

pub const SOFT_CHOICES: &[&str] = &[
    "prefer", "preferred", "preferably", "id rather", "i would rather", "i like", "ideally",
    "favor", "favour", "try to", "keep", "make sure", "remember", "should", "shouldnt",
    "dont want",
];

/// A heading or lead-in with one of these makes rules of the items under it.
pub const RULE_LABELS: &[&str] = &[
    "rule", "rules", "constraints", "guardrails", "conventions", "restrictions", "never", "always",
    "dont", "donts", "do not", "avoid", "must", "forbidden", "prohibited", "banned", "off limits",
    "off-limits", "anti-patterns",
];

/// Those of [`RULE_LABELS`] that leave no doubt, anywhere in a short label or at its start.
pub const SURE_RULE_LABELS: &[&str] = &["rules", "guardrails", "conventions", "donts"];
pub const SURE_RULE_OPENINGS: &[&str] = &[
    "never", "always", "dont", "do not", "you must never", "things to never", "from now on",
    "going forward", "forbidden", "off limits", "off-limits",
];

pub const ACKNOWLEDGEMENTS: &[&str] = &[
    "ahead", "carry", "continue", "cool", "do", "done", "fine", "go", "going", "good", "great",
    "it", "k", "keep", "lgtm", "looks", "nice", "no", "nope", "on", "perfect", "proceed", "right",
    "sounds", "sure", "thank", "thanks", "thx", "y", "you",
];

pub const QUESTION_STARTS: &[&str] = &[
    "can", "could", "did", "do i", "do we", "do you", "does", "how", "is", "should i", "should we",
    "what", "whats", "where", "which", "who", "why", "would",
];

pub const REQUEST_STARTS: &[&str] =
    &["can you please", "could you please", "can you", "could you", "can we", "would you"];

pub const TASK_STARTS: &[&str] = &[
    "add", "build", "change", "check", "commit", "create", "debug", "delete", "explain", "find",
    "fix", "help", "implement", "investigate", "lets", "look", "make", "merge", "move", "open",
    "push", "read", "refactor", "remove", "rename", "revert", "review", "run", "show", "start",
    "summarise", "summarize", "tell", "test", "try", "update", "write",
];

pub const NEGATIONS: &[&str] = &["never", "dont", "do not"];

/// What agents are told not to do. After a negation these make an order even in mid-clause.
pub const ACTIONS: &[&str] = &[
    "add", "call", "change", "commit", "create", "delete", "deploy", "edit", "ever", "force",
    "install", "log", "merge", "modify", "push", "read", "remove", "rename", "run", "touch", "use",
    "write",
];

/// Before a negation these make it a description: "they never run".
pub const SUBJECTS: &[&str] = &[
    "can", "could", "i", "id", "if", "ill", "it", "may", "might", "that", "they", "we", "which",
    "who", "why", "will", "would", "you",
];
