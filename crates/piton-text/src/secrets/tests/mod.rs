mod properties;

use serde_json::{Value, json};

use super::vendors::FORMATS;
use super::*;

const KEY: &str = "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5";

/// The texts in a file of examples.
fn examples(file: &str) -> impl Iterator<Item = String> {
    let lines = file.lines().filter(|line| !line.is_empty() && !line.starts_with("# "));
    lines.map(|line| line.replace('⏎', "\n").replace('⇥', "\t"))
}

fn masked_examples() -> impl Iterator<Item = (String, String)> {
    marked_examples(include_str!("masked.txt"))
}

/// Each text of a file that marks secrets, and the same with `§` for its secrets.
fn marked_examples(file: &str) -> impl Iterator<Item = (String, String)> {
    examples(file).map(|example| {
        let (mut text, mut expected) = (String::new(), String::new());
        for (index, part) in example.split(['⟦', '⟧']).enumerate() {
            if index % 2 == 0 {
                text += part;
                expected += part;
            } else {
                let hex = "9f86d081884c7d659a2feaa0c55ad015";
                text +=
                    &part.replace("PW", "Tr0ub4dor_x9!").replace("KEY", KEY).replace("HEX", hex);
                expected += "§";
            }
        }
        (text, expected)
    })
}

/// `text` with `§` for each marker.
fn blanked(text: &str) -> String {
    let found = find(text).into_iter().map(|redaction| Redaction { marker: "§", ..redaction });
    apply(text, &Vec::from_iter(found)).into_owned()
}

/// A text as a prompt, among other lines, in a tool call, and in a call inside a transcript's line.
fn settings(text: &str) -> [String; 4] {
    let call = json!({"content": text, "path": "a"}).to_string();
    let line = json!({"arguments": call, "id": 1}).to_string();
    [text.to_owned(), format!("first line\n{text}\nlast line"), call, line]
}

#[track_caller]
fn assert_all_masked_as(cases: impl IntoIterator<Item = (String, String)>) {
    let mut wrong = Vec::new();
    for (text, expected) in cases {
        let mut pairs = settings(&text).into_iter().zip(settings(&expected));
        if let Some((text, _)) = pairs.find(|(text, expected)| blanked(text) != *expected) {
            wrong.push(format!("{text:?} became {:?}", blanked(&text)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn masks_exactly_the_secrets_of_common_forms() {
    assert_all_masked_as(masked_examples());
}

#[test]
fn the_known_failures_still_fail() {
    for (text, expected) in marked_examples(include_str!("known_failures.txt")) {
        assert_ne!(blanked(&text), expected, "this is masked now: move it to masked.txt");
    }
}

#[test]
fn leaves_public_values_alone() {
    assert_all_masked_as(examples(include_str!("public.txt")).map(|text| (text.clone(), text)));
}

#[test]
fn masks_an_example_of_each_vendors_format() {
    for format in FORMATS {
        let (pattern, length) = format.example;
        let body = String::from_iter(pattern.chars().cycle().take(length));
        for prefix in format.prefixes {
            let masked = blanked(&format!("see {prefix}{body}."));
            assert!(masked == "see §." || masked == format!("see {prefix}§."), "{masked}");
        }
    }
}

#[test]
fn masks_tokens_without_a_prefix_or_a_clean_start() {
    let cases = [
        (format!("/bot123456789:{}/send", &KEY[..35]), "/bot§/send"),
        (format!("M{}.GhIjKl.{KEY}", &KEY[..23]), "§"),
        (format!("abc8Q~{}", &KEY[..34]), "§"),
        (format!("{}-us12", "9f86d081".repeat(4)), "§"),
        (format!("AKIA{},{KEY}/+xY", "Q7ZP4M2X".repeat(2)), "§,§"),
        (format!("\u{1b}[32mghp_{KEY}\u{1b}[0m"), "\u{1b}[32m§\u{1b}[0m"),
        (format!("next=a%3Dghp_{KEY}"), "next=a%3D§"),
    ];
    assert_all_masked_as(cases.map(|(text, expected)| (text, expected.to_owned())));
}

#[test]
fn masks_private_keys_whole_or_clipped() {
    let [begin, end] = ["BEGIN", "END"].map(|it| format!("-----{it} RSA {KEY_BLOCK}-----"));
    let line = format!("MII{KEY}+/{KEY}");
    let cases = [
        (format!("{begin}\n{line}\n{line}\nq7Zw==\n{end}\nPORT=1"), "§\nPORT=1".to_owned()),
        (format!("KEY=\"{begin}\\n{line}\\n{end}\\n\""), "KEY=\"§\\n\"".to_owned()),
        (format!("{begin}\nProc-Type: 4,ENCRYPTED\n\n{line}\n{end}"), "§".to_owned()),
        (format!("  1→{begin}\n  2→{line}\n  3→{line}\nthe rest"), "  1→§\nthe rest".to_owned()),
        (format!("{line}\n{line}\n{end}"), format!("§\n§\n{end}")),
        (json!([begin, line, end]).to_string(), json!([begin, "§", end]).to_string()),
    ];
    assert_all_masked_as(cases);
}

#[test]
fn replaces_only_the_secrets_bytes_in_json() {
    for (text, expected) in [
        (
            r#"{"a":"\u00e9\ud83d\ude00\/\npass\u0077ord=\u0041b3\"x9\nB=\t"}"#,
            r#"{"a":"\u00e9\ud83d\ude00\/\npass\u0077ord=§\nB=\t"}"#,
        ),
        ("{\"a\":\"PASSWORD=ab3x9\"}\n{\"b\":1}", "{\"a\":\"PASSWORD=§\"}\n{\"b\":1}"),
        (r#"{"a":"A=1\nPASSWORD=\"ab3x9\"\nB=\u00"#, r#"{"a":"A=1\nPASSWORD=\"§\"\nB=\u00"#),
        (r#"{"a":1,"password":"open ses"#, r#"{"a":1,"password":"§"#),
        (r#"1\nPASSWORD=\"ab3x9\"\nB=2"}"#, r#"1\nPASSWORD=\"§\"\nB=2"}"#),
        (r#"{"password":12345678,"a":"b"}"#, r#"{"password":12345678,"a":"b"}"#),
    ] {
        assert_eq!(blanked(text), expected);
    }
}

#[test]
fn a_text_may_end_in_a_scheme() {
    for text in ["use s3://", "a://, b://\nc://", "a://u:", "a://é"] {
        assert_eq!(Masked::exactly(text), text);
    }
}

#[test]
fn masks_secrets_and_keeps_their_sentence() {
    let body = "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5";
    for (before, secret) in [
        ("use ", format!("ghp_{body}")),
        ("use ", format!("sk-ant-api03-{body}")),
        ("use ", format!("glpat-{body}")),
        ("use ", format!("AKIA{}", "Q7ZP4M2XK9WD3HTB")),
        ("DB_PASSWORD=", "Ab(3xk29z".into()),
        ("password=", "$ecr3t!99".into()),
        ("token: ", "abcdef123456".into()),
        ("DB_PASSWORD=", "swordfish".into()),
        ("DB_PASSWORD=", "my.db_password".into()),
        ("the password is ", "hunter2!".into()),
        ("mysql --password ", "s3cr3t&co".into()),
        ("Authorization: Bearer ", body.into()),
        ("aws_secret_access_key = ", format!("{body}/+xY")),
        ("x-api-key: ", body.to_lowercase()),
    ] {
        let masked = Masked::new(&format!("{before}{secret} for staging"));
        let masked = masked.as_str();
        assert!(masked.starts_with(&format!("{before}[REDACTED:")), "{masked}");
        assert!(masked.ends_with("] for staging"), "{masked}");
    }
}

#[test]
fn masks_quoted_values_and_urls() {
    assert_eq!(
        Masked::new(r#"{"password": "open sesame"} postgres://app:pw1@db/main"#).as_str(),
        r#"{"password": "[REDACTED:SECRET]"} postgres://[REDACTED:URL_CREDENTIALS]@db/main"#
    );
}

#[test]
fn leaves_talk_about_secrets_alone() {
    for text in [
        "never log the password or the token",
        "the password is required; password: string",
        "set API_KEY=$API_KEY and PASSWORD=<yours>",
        "token = os.environ['TOKEN_2024']",
        "the primary key is user_id_v2, the cache key: getUserProfileById",
        "never set require_password=false, and hash the password sha256 first",
        "encrypt every secret AES-256-GCM with key id_ed25519_deploy2024",
        "name the S3 key reports/2024/q1/summary.csv; the token is ERC20-compatible",
        "use hf_hub_download_timeout_v2 and password: Optional<String>",
        "the key is ~/.ssh/id_ed25519_deploy",
        "read npm_config_registry_override first",
        "return &Auth{User: name, Password: password}, nil",
        "Config{Password: token}\ns.password = password\nself.password = value",
        "connect(user=name, password=given)\n  password: hashed,\n  password: form.secret",
        "user, password = pair\nlet secret = Zeroizing::new([0u8; 5]);",
        "let token = base64url; api_key = settings.oauth20.key",
        "mail ops@example.com from 10.0.0.1 about 3f56b01f923bc7c8f8bc315a9b14e3288a5d4bce",
    ] {
        assert_eq!(Masked::new(text).as_str(), text);
    }
}
