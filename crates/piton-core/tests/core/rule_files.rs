use piton_core::Masked;
use piton_core::rulefile::{self, ParsedRuleFile};

const SAMPLE: &str = r#"---
paths: api/**
---
# API

The service is written in Go and
runs on two replicas.

<!-- Never deploy on Fridays. (retired) -->

## Handlers

Never:

- log a request body
- return a raw error
  - not even in tests

Errors are wrapped once.

**Before a release**
1. Tag the commit.
2. Run `make ship`.

Run the linter with:

```sh
make lint
```

| Table | Rule |
|---|---|
| `users` | must keep its audit trigger |

- Always use:
 - UTC
- Dates are ISO 8601

## NEVER EDIT GENERATED CODE

## Notes
no panics in handlers
use sqlc for queries
"#;

fn parse(text: &str) -> ParsedRuleFile {
    rulefile::parse(&Masked::new(text))
}

#[test]
fn items_keep_what_gives_them_meaning() {
    let describe = |item: &piton_core::Item| {
        let mark = if item.triage.pinned { '*' } else { ' ' };
        format!("{:2}{mark} {:?} {:?}\n", item.position, item.context, item.text)
    };
    insta::assert_snapshot!(parse(SAMPLE).items.iter().map(describe).collect::<String>());
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    for saved in
        [SAMPLE.replace('\n', "\r\n"), SAMPLE.replace('\n', "\r"), format!("\u{feff}{SAMPLE}")]
    {
        assert_eq!(parse(&saved), parse(SAMPLE));
    }
    let ids = |text: &str| parse(text).items.iter().map(|item| item.id).collect::<Vec<_>>();
    let loose = format!("\n\n{}", SAMPLE.replace("---\npaths:", "--- \n\nPaths :"));
    assert_eq!((parse(&loose).applies, ids(&loose)), (parse(SAMPLE).applies, ids(SAMPLE)));
}

#[test]
fn any_space_marks_a_list_or_a_heading() {
    let read = |text: &str, space: &str| {
        let items = parse(text).items;
        assert!(items.iter().all(|item| text.contains(&item.text)), "{space:?}");
        let plain = items.iter().map(|item| (item.position, item.full_text().replace(space, " ")));
        plain.collect::<Vec<_>>()
    };
    let template = "#~Rules\n\n- Never push\n-~Never~use sudo\n*~No tabs\n~\n##~Steps\n1.~Tag it\n2)~Ship it\n\n\
        Never:\n-~log bodies\n~~-~not in tests\n-~panic\n\n-~Always use:\n~-~UTC\n-~Dates are ISO\n";
    let expected = read(&template.replace('~', " "), " ");
    assert_eq!(expected.len(), 9);
    for space in ["\u{a0}", "\u{2002}", "\u{2009}", "\u{202f}", "\u{3000}", "\u{200b}"] {
        assert_eq!(read(&template.replace('~', space), space), expected, "{space:?}");
    }
}

#[test]
fn a_list_indented_with_no_break_spaces_is_not_code() {
    let text =
        "# Rules\n\n~~~~- Never push\n~~~~- No tabs\n~~~~~~- even in YAML\n".replace('~', "\u{a0}");
    let items = parse(&text).items;
    let texts: Vec<String> = items.iter().map(|item| item.text.replace('\u{a0}', "~")).collect();
    assert_eq!(texts, ["Never push", "No tabs\n~~~~~~- even in YAML"]);
}

#[test]
fn one_rule_a_line_needs_no_bullets() {
    let lines: String = (0..500)
        .map(|n| format!("Never call service {n} from a request handler without a timeout\n"))
        .collect();
    assert_eq!(parse(&lines).items.len(), 500);
}

#[test]
fn imports_are_found_outside_code() {
    let text = "See @docs/my_style.md, and\n- @~/my\\ notes.md#git\n\n`@not/this.md` me@example.com\n\n```\n@nor/this.md\n```";
    assert_eq!(parse(text).imports, ["docs/my_style.md", "~/my notes.md"]);
}

#[test]
fn no_entry_of_a_prohibition_stands_alone() {
    for text in [
        "**Never do this**\n\n- use npm\n- use sudo\n\n**Always do this**\n\n- use pnpm",
        "## Never do the following.\n- use npm\n- use sudo\n## Else\n- use pnpm",
        "Never, in this repository, do the following things.\n\n- use npm\n- use sudo\n\nDo use pnpm.",
        "Never do these:\n- use npm\n\n<!-- why -->\n\n* use sudo",
        "Never do these:\n\nuse npm\n\nuse sudo\n\nAlways:\n- use pnpm",
        "Never do these. I mean it:\n- use npm\n- use sudo",
    ] {
        let items = parse(text).items;
        let forbidden: Vec<&str> = items
            .iter()
            .filter(|item| item.context.contains("Never"))
            .map(|item| item.text.as_str())
            .collect();
        assert_eq!(forbidden, ["use npm", "use sudo"], "{text}");
    }
}

#[test]
fn an_import_may_name_a_scoped_package() {
    assert_eq!(parse("See @pkg/@acme/rules.md").imports, ["pkg/@acme/rules.md"]);
}
