use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::languages::Language;
use super::*;

fn view(file: &str, text: &str, scope: TextScope) -> Vec<u8> {
    lexer::view(text.as_bytes(), &lexer::parts(text.as_bytes(), Language::of(file)), scope)
}

fn adds(pattern: &str, scope: TextScope) -> TextCondition {
    TextCondition::new(TextTest::Adds, pattern, scope).unwrap()
}

fn edit(old: &str, new: &str) -> Revision {
    Revision::of_file("/app/a.ts", old.into(), new.into(), true)
}

/// In each text, `C` is code, `S` is in a string and `N` is in a comment.
#[test]
fn code_strings_and_comments_are_told_apart() {
    for (file, text) in [
        ("a.ts", "C('S\\'S', \"S//S\") // N'\nC /* N\nN */ C"),
        ("a.ts", "`S ${C({a: `S${C}`})} S\nS` + C"),
        ("a.ts", "C(/S[/\"]S\\//, C / 2, C / 3) // N"),
        ("a.tsx", "<p>don't {C} at https://x.io/C</p>\n<p>'S\n{C /* N */}"),
        ("a.rs", "fn f<'a>(C: &'a str) { C('\"', '\\'', 'S', r#\"S\"S\"#, br\"S\\\", C) }"),
        ("a.rs", "/* N /* N */ N */ C \"S\nS\" C"),
        ("a.py", "#!/bin/C\n'''S\n# S''' # N\nf\"S{C}{{S}}\" if\"S{S}\" else C"),
        ("a.go", "C(`S\\`, C) // N"),
        ("a.sh", "C $# ${#C} 'S\\' C # N"),
        ("a.rb", "\"S#{C}S\" # N"),
        ("a.css", "a { b: url(//C); c: #C } /* N */"),
        ("a.sql", "C 'S--S' -- N"),
        ("a.vue", "<!-- N --> C"),
        ("a.unknown", "C // C \"C\" # C"),
    ] {
        let letters = |text: &[u8], wanted: &str| -> Vec<u8> {
            text.iter().copied().filter(|byte| wanted.as_bytes().contains(byte)).collect()
        };
        for (scope, shown) in
            [(TextScope::Code, "C"), (TextScope::Strings, "CS"), (TextScope::Comments, "N")]
        {
            let seen = letters(&view(file, text, scope), "CSN");
            assert_eq!(seen, letters(text.as_bytes(), shown), "{scope:?} of {text}");
        }
    }
}

#[test]
fn only_a_further_match_is_added() {
    let log = adds(r"\bconsole\.log\b", TextScope::Code);
    assert!(!log.holds(&edit("console.log(1)\n", "a()\r\nconsole.log(2)\r\n")));
    assert!(log.holds(&edit("// console.log(1)\n", "console.log(1)\n")));
    let revision = edit("console.log(1)\n", "console.log(1)\né(); console.log(2)\nb\n");
    assert_eq!(log.added_line(&revision).unwrap(), "é(); console.log(2)");
    assert!(adds("^b$", TextScope::All).holds(&revision));
}

#[test]
fn only_a_whole_text_can_lack_something() {
    let licence = TextCondition::new(TextTest::Lacks, r"SPDX-\w+", TextScope::All).unwrap();
    assert!(licence.holds(&edit("", "a")) && licence.holds(&edit("", "SPDX- a")));
    assert!(!licence.holds(&edit("", "// SPDX-License")));
    assert!(!licence.holds(&Revision::of_text("a".into(), false)));
}

#[test]
fn unusable_patterns_are_refused_in_one_line() {
    for (pattern, reason) in [
        ("a(", "not valid: unclosed group"),
        ("(?=a)", "not valid: look-around"),
        ("a*", "empty text"),
        (r"\b", "empty text"),
        ("((a{1000}){1000}){1000}", "too large"),
        (r"(\w+\s*){1,50}x", "too large"),
        (&"a".repeat(2000), "longer than"),
        (r"\bжук\b", "ASCII"),
    ] {
        let error = TextCondition::new(TextTest::Adds, pattern, TextScope::Code).unwrap_err();
        assert!(error.contains(reason) && !error.contains('\n'), "{pattern}: {error}");
    }
}

#[test]
fn the_work_of_a_search_is_bounded() {
    let same = "a".repeat(1 << 20);
    let varied: String = (0..1u32 << 16).map(|n| format!("{n:016b}")).collect();
    for (pattern, text, is_answered) in [
        ("(a+)+$", &same, true),
        (r"([a-z]+\s*){1,50}x", &same, true),
        // Each search reads to the end before it settles for one letter.
        (".*b|a", &same, false),
        // The DFA has a state for each 30 digits.
        ("1[01]{30}x", &varied, false),
    ] {
        let (ends, work) = adds(pattern, TextScope::All).compile().unwrap().search(text.as_bytes());
        assert_eq!(ends.is_some(), is_answered, "{pattern}");
        assert!(work < 20 << 20, "{pattern}: {work}");
    }
}

#[test]
fn the_most_telling_literals_are_kept() {
    for (pattern, literals) in [
        (r"\bconsole\.(log|warn)\(", "console."),
        (r"(?i)Co-Authored-By|\bTask\b", "co-authored-by task"),
        (r"select +\*", "select"),
        (r"a|\d", ""),
    ] {
        assert_eq!(adds(pattern, TextScope::Code).literals, literals);
    }
}

const SOURCE: &[&str] = &[
    "a", "b", "K", "\u{212a}", "é", "É", "😀", " ", "\n", "\"", "'", "`", "\\", "/", "*", "//",
    "/*", "*/", "#", "${", "{", "}", "r#\"", "f'", "\"\"\"", "=", "[", "<!--", "--",
];
const PATTERN: &[&str] = &[
    "a", "b", "k", "ab", "a b", "é", " ", "(?i)", "|", "?", "*", "+", "{2}", ".", "(a|b)", "(ab|)",
    "[aA]", "[ab]", "[é😀]", "[^a]", r"\b", r"\s", "^", "$", "/", "\"",
];
const FILES: &[&str] = &["a.tsx", "a.rs", "a.py", "a.sh", "a.vue", "a.cs", "a.lua", "a.rb", "a"];
const SCOPES: &[TextScope] =
    &[TextScope::Code, TextScope::Strings, TextScope::Comments, TextScope::All];

fn joined(pieces: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    vec(select(pieces), 0..most).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_view_keeps_offsets_and_lines(
        text in joined(SOURCE, 40), file in select(FILES), scope in select(SCOPES),
    ) {
        let view = view(file, &text, scope);
        prop_assert_eq!(view.len(), text.len());
        for (&shown, byte) in view.iter().zip(text.bytes()) {
            prop_assert!(shown == byte || (shown == b' ' && byte != b'\n'));
        }
    }

    #[test]
    fn literals_never_hide_a_match(
        pattern in joined(PATTERN, 5),
        text in joined(SOURCE, 30),
        file in select(FILES),
        scope in select(SCOPES),
    ) {
        let Ok(condition) = TextCondition::new(TextTest::Lacks, &pattern, scope) else {
            return Ok(());
        };
        let revision = Revision::of_file(file, String::new(), text, true);
        let ends = revision.search_new(&condition.compile().unwrap(), scope).unwrap();
        prop_assert!(ends.is_empty() || revision.may_match(&condition.literals));
    }
}
