//! What holds for any text, on seeded random input.

use std::time::{Duration, Instant};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;

const FRAGMENTS: &[&str] = &[
    "password",
    "DB_PASSWORD",
    "token",
    "api key",
    "secret",
    "Cookie",
    "name",
    "value",
    "密码",
    "=",
    "=",
    ":",
    ": ",
    " ",
    " ",
    " is ",
    "\n",
    "\r\n",
    "\t",
    "\"",
    "\"",
    "'",
    "`",
    "\\",
    "\\n",
    "\\\"",
    "\\u00",
    "\\u0022",
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    "<",
    ">",
    "</",
    ",",
    ";",
    "&",
    "|",
    "@",
    "$",
    "${",
    "-",
    "--",
    ".",
    "/",
    "a://",
    "mysql -p",
    "curl -u ",
    "login ",
    "echo ",
    "| sudo -S",
    ":5432:",
    "@tcp(",
    "ghp_",
    "eyJ",
    "AKIA",
    "hunter2",
    "x",
    "12345678",
    KEY,
    "é",
    "→",
    "🙂",
    "\u{1}",
    "\u{2}",
    "[REDACTED:SECRET]",
    "[FORGOTTEN]",
    "-----BEGIN PRIVATE KEY-----",
    "-----END PRIVATE KEY-----",
];

/// A syntax with `§` for the password, and the characters that it does not allow there.
const SYNTAXES: &[(&str, &str)] = &[
    ("DB_PASSWORD=§\nDB_PORT=5432", " \"'`"),
    ("export SMTP_PASSWORD_PROD='§' # mail", "'"),
    ("db_password = \"§\"", "\"\\"),
    ("db:\n  password: §\n  port: 5432", " \"'`"),
    ("- name: DB_PASSWORD\n  value: '§'", "'"),
    ("{\"clientSecret\": \"§\", \"a\": 1}", "\"\\"),
    ("'password' => '§',", "'\\"),
    ("<password>§</password>", " <&"),
    ("Server=db;Password=§;Encrypt=true", " ;\"'`"),
    ("tool --password '§' run", "'"),
    ("mysql -u root -p'§' app", "' "),
    ("postgres://app:§@db.example/app", " \"'`"),
    ("the password for staging is §\n", " \"'`.,;:)]}"),
];

fn anything() -> impl Strategy<Value = String> {
    let examples = Vec::from_iter(masked_examples().map(|(text, _)| text));
    let fragment =
        prop_oneof![20 => select(FRAGMENTS).prop_map(String::from), 1 => select(examples)];
    vec(fragment, 0..40).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn redactions_are_in_order_and_masking_again_changes_nothing(text in anything()) {
        for text in settings(&text) {
            let found = find(&text);
            prop_assert!(found.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start));
            prop_assert_eq!(find(&apply(&text, &found)), []);
        }
    }

    #[test]
    fn json_stays_valid(key in anything(), first in anything(), second in anything()) {
        let inner = json!({&key: first, "password": [second, 12345678], "token": {"a": key}});
        for text in [inner.to_string(), format!("{inner:#}")] {
            prop_assert!(serde_json::from_str::<Value>(&Masked::exactly(&text)).is_ok());
            let outer: String = serde_json::from_str(&Masked::exactly(&json!(text).to_string()))?;
            prop_assert!(serde_json::from_str::<Value>(&outer).is_ok());
        }
    }

    #[test]
    fn random_passwords_are_masked_whole((syntax, banned) in select(SYNTAXES), password in "[ -~]{16,40}") {
        let password = password.replace(|c| banned.contains(c), "");
        prop_assume!(password.trim().len() >= 12);
        let text = syntax.replace('§', password.trim());
        let expected = syntax.replace("app:§", "§");
        for (text, expected) in settings(&text).into_iter().zip(settings(&expected)) {
            prop_assert_eq!(blanked(&text), expected);
        }
    }

    #[test]
    fn a_marker_in_a_secrets_place_stays(marker in select(&["[REDACTED:SECRET]", "[FORGOTTEN]"][..]), (_, form) in select(Vec::from_iter(masked_examples()))) {
        prop_assert_eq!(find(&form.replace('§', marker)), []);
    }
}

#[test]
fn hostile_text_takes_linear_time() {
    let time = |text: String| {
        let once = || {
            let start = Instant::now();
            find(&text);
            start.elapsed()
        };
        once().min(once())
    };
    for unit in [
        "key=",
        "password=",
        "password='",
        "password=\\\"",
        "password:\n",
        "token is ",
        "sk-",
        "eyJ",
        "a://a:",
        "mysql ",
        "\"",
        "\\\"",
        "[\"",
        "cookie:a=",
        "password,",
        "password,a\n",
        "[REDACTED",
        "-----BEGIN PRIVATE KEY-----",
        "-----END PRIVATE KEY-----",
        "password=hunter2 ",
        "ghp_aB3dE5gH",
    ] {
        let [short, long] = [8_000, 64_000].map(|bytes| time(unit.repeat(bytes / unit.len())));
        assert!(long < short * 24 + Duration::from_millis(200), "{unit}: {short:?}, then {long:?}");
    }
}
