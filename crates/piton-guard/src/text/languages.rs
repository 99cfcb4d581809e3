//! How each language writes its comments and strings.

use crate::path;

#[derive(Debug)]
pub(super) struct Language {
    /// Extensions, or whole names of files that have none.
    files: &'static str,
    pub(super) line_comments: &'static [&'static str],
    pub(super) block_comments: &'static [(&'static str, &'static str)],
    /// A longer opener comes before one that it starts with.
    pub(super) quotes: &'static [Quote],
    pub(super) quirks: &'static [Quirk],
}

#[derive(Debug)]
pub(super) struct Quote {
    pub(super) open: &'static str,
    pub(super) close: &'static str,
    pub(super) has_escapes: bool,
    pub(super) spans_lines: bool,
    /// Starts code inside the string, which a `}` ends.
    pub(super) interpolation: Option<&'static str>,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Quirk {
    /// A block comment can hold another.
    NestedComments,
    /// A line comment starts only after white space, so `$#` and `a#b` are code.
    SpacedComments,
    /// Plain text can stand between the code, with its apostrophes and `https://`.
    Prose,
    /// `/a+/`
    RegexLiterals,
    /// `'a'` is a character, and `'a` is a lifetime or a symbol.
    Characters,
}
use Quirk::{Characters, NestedComments, Prose, RegexLiterals, SpacedComments};

const fn quote(open: &'static str, close: &'static str) -> Quote {
    Quote { open, close, has_escapes: true, spans_lines: false, interpolation: None }
}

impl Quote {
    const fn multiline(self) -> Self {
        Self { spans_lines: true, ..self }
    }

    const fn raw(self) -> Self {
        Self { has_escapes: false, ..self }
    }

    const fn with_code(self, opener: &'static str) -> Self {
        Self { interpolation: Some(opener), ..self }
    }
}

const DOUBLE: Quote = quote("\"", "\"");
const SINGLE: Quote = quote("'", "'");
const BACKTICK: Quote = quote("`", "`").multiline();
const TRIPLE_DOUBLE: Quote = quote("\"\"\"", "\"\"\"").multiline();
const TRIPLE_SINGLE: Quote = quote("'''", "'''").multiline();
const C_BLOCK: (&str, &str) = ("/*", "*/");
const HTML_BLOCK: (&str, &str) = ("<!--", "-->");

/// In a file of unknown type, everything is code.
const PLAIN: Language =
    Language { files: "", line_comments: &[], block_comments: &[], quotes: &[], quirks: &[] };
const C: Language = Language {
    files: "c h cc cpp cxx hpp hh m mm java proto zig sol jsonc",
    line_comments: &["//"],
    block_comments: &[C_BLOCK],
    quotes: &[TRIPLE_DOUBLE, quote("R\"(", ")\"").multiline().raw(), DOUBLE],
    quirks: &[Characters],
};
const JAVASCRIPT: Language = Language {
    files: "js jsx mjs cjs ts tsx mts cts",
    quotes: &[DOUBLE, SINGLE, BACKTICK.with_code("${")],
    quirks: &[Prose, RegexLiterals],
    ..C
};
const SHELL: Language = Language {
    files: "sh bash zsh fish ps1 yml yaml r pl dockerfile makefile mk",
    line_comments: &["#"],
    block_comments: &[],
    quotes: &[DOUBLE, SINGLE.raw()],
    quirks: &[SpacedComments, Prose],
};

static LANGUAGES: &[Language] = &[
    C,
    JAVASCRIPT,
    SHELL,
    Language {
        files: "vue svelte astro html",
        block_comments: &[C_BLOCK, HTML_BLOCK],
        ..JAVASCRIPT
    },
    Language { files: "xml svg", block_comments: &[HTML_BLOCK], ..PLAIN },
    Language { files: "go", quotes: &[DOUBLE, BACKTICK.raw()], ..C },
    Language {
        files: "rs",
        quotes: &[
            quote("r###\"", "\"###").multiline().raw(),
            quote("r##\"", "\"##").multiline().raw(),
            quote("r#\"", "\"#").multiline().raw(),
            quote("r\"", "\"").multiline().raw(),
            DOUBLE.multiline(),
        ],
        quirks: &[Characters, NestedComments],
        ..C
    },
    Language {
        files: "kt kts scala swift",
        quotes: &[TRIPLE_DOUBLE.raw().with_code("${"), DOUBLE.with_code("${")],
        quirks: &[Characters, NestedComments],
        ..C
    },
    Language {
        files: "cs",
        quotes: &[
            TRIPLE_DOUBLE.raw(),
            quote("@\"", "\"").multiline().raw(),
            quote("$\"", "\"").with_code("{"),
            DOUBLE,
        ],
        ..C
    },
    Language {
        files: "dart groovy gradle php",
        quotes: &[TRIPLE_DOUBLE, TRIPLE_SINGLE, DOUBLE.with_code("${"), SINGLE],
        quirks: &[],
        ..C
    },
    Language {
        files: "py pyi ipynb toml",
        quotes: &[
            quote("f\"\"\"", "\"\"\"").multiline().with_code("{"),
            quote("f'''", "'''").multiline().with_code("{"),
            quote("f\"", "\"").with_code("{"),
            quote("f'", "'").with_code("{"),
            TRIPLE_DOUBLE,
            TRIPLE_SINGLE,
            DOUBLE,
            SINGLE,
        ],
        quirks: &[],
        ..SHELL
    },
    Language {
        files: "rb rake ex exs",
        quotes: &[TRIPLE_DOUBLE, DOUBLE.with_code("#{"), SINGLE],
        quirks: &[RegexLiterals],
        ..SHELL
    },
    Language { files: "tf hcl", line_comments: &["#", "//"], quotes: &[DOUBLE], ..C },
    Language { files: "css", line_comments: &[], quotes: &[DOUBLE, SINGLE], ..C },
    Language { files: "scss sass less", quotes: &[DOUBLE, SINGLE], quirks: &[Prose], ..C },
    Language { files: "sql", line_comments: &["--"], quotes: &[SINGLE.raw()], quirks: &[], ..C },
    Language {
        files: "lua hs",
        line_comments: &["--"],
        block_comments: &[("--[[", "]]"), ("{-", "-}")],
        quotes: &[DOUBLE, SINGLE],
        quirks: &[Prose],
    },
    Language { files: "json", quotes: &[DOUBLE], ..PLAIN },
];

impl Language {
    pub(super) fn of(file: &str) -> &'static Self {
        let ending = path::file_name(file).rsplit('.').next().unwrap_or_default();
        let is_for_file = |language: &&Self| {
            language.files.split(' ').any(|known| known.eq_ignore_ascii_case(ending))
        };
        LANGUAGES.iter().find(is_for_file).unwrap_or(&PLAIN)
    }

    pub(super) fn has(&self, quirk: Quirk) -> bool {
        self.quirks.contains(&quirk)
    }
}
