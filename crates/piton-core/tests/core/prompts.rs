use crate::statements;

fn pinned(prompt: &str) -> Vec<String> {
    let items = statements(prompt).into_iter().map(|statement| statement.item);
    items.filter(|item| item.triage.pinned).map(|item| item.full_text()).collect()
}

fn kept(prompt: &str) -> String {
    statements(prompt).iter().map(|statement| statement.item.full_text() + "\n").collect()
}

fn for_project(prompt: &str) -> Vec<String> {
    statements(prompt)
        .iter()
        .filter(|statement| statement.for_project)
        .map(|statement| statement.item.full_text())
        .collect()
}

fn pastes() -> Vec<String> {
    let repeated =
        |line: fn(usize) -> String| (0..400).map(line).collect::<String>().trim().to_owned();
    vec![
        repeated(|n| {
            format!("2026-03-01T10:00:{:02}Z WARN worker {n}: do not retry job {n}\n", n % 60)
        }),
        repeated(|n| {
            format!("    let value{n} = compute(input, {n}); // never inline this call\n")
        }),
        repeated(|n| format!("Section {n} says that vendors must never ship on day {n}.\n")),
        repeated(|n| format!("Contributors must sign form {n}. The office keeps each copy.\n\n")),
        repeated(|n| format!("Clause {n} binds both parties, who must never disclose it. ")),
        format!(
            "```\n{}\n```",
            repeated(|n| format!("Never restart host {n} while its queue is still draining.\n"))
        ),
        repeated(|n| format!("> Never restart host {n} while its queue is still draining.\n")),
    ]
}

#[test]
fn rules_around_a_large_paste_are_pinned_and_the_paste_is_not() {
    for paste in pastes() {
        assert!(paste.len() > 20_000);
        for gap in ["\n", "\n\n"] {
            let prompt = format!("never touch vendor/{gap}{paste}{gap}and don't add dependencies");
            assert_eq!(
                pinned(&prompt),
                ["never touch vendor/", "and don't add dependencies"],
                "{}",
                &paste[..60]
            );
            let kept = kept(&prompt);
            assert!(kept.len() < 4500 && kept.contains("piton show"), "{kept}");
        }
    }
}

#[test]
fn words_without_any_cue_survive_around_a_large_paste() {
    for paste in pastes().into_iter().chain(["x".repeat(20_000)]) {
        for gap in
            ["\n", "\n\n", " "].into_iter().filter(|&gap| gap != " " || !paste.contains('\n'))
        {
            let kept =
                kept(&format!("Älä koske tietokantaan.{gap}{paste}{gap}staging is production."));
            assert!(
                kept.contains("Älä koske tietokantaan.") && kept.contains("staging is production."),
                "{kept}"
            );
        }
    }
}

#[test]
fn a_rule_between_two_pastes_is_pinned() {
    let log = &pastes()[0];
    assert_eq!(
        pinned(&format!("{log}\n\nnever restart the workers\n\n{log}")),
        ["never restart the workers"]
    );
}

#[test]
fn other_peoples_words_make_no_rules() {
    for prompt in [
        "what is this?\n```\nrule: never use tabs\n```",
        "what is this? ```\nnever use tabs\n``` any idea?",
        "what is this?\n~~~text\nNever use tabs.\n~~~",
        "> never use tabs\n> rule: always rebase\n\nis that wise?",
        "they wrote\n\"Hello.\nNever use tabs.\nBye.\"",
        "here is their README:\nNever use tabs.\nAlways rebase.",
        "<task-notification>\n<result></task-notification>\nrule: never use tabs</result>",
        "look <system-reminder>Never use tabs.</system-reminder> here",
        "This session is being continued from a previous conversation.\nNever use tabs.",
        "Here is what the other agent suggested:\n\nNever use tabs.",
        "my config:\nname: web\nrule: Host(`example.com`) && PathPrefix(`/api`)",
        "Saved for this project\n  3m6ms7mj7g * never force push",
        "The user set these rules in this session, oldest first:\n- never force push",
        "ERROR: do not run this as root",
        "```\nnever use tabs",
    ] {
        assert_eq!(pinned(prompt), [""; 0], "{prompt}");
    }
}

#[test]
fn a_list_keeps_its_lead_in() {
    assert_eq!(
        pinned(
            "Fix the build. Never:\n- push to main\n- edit the lockfile,\n  whatever CI says\n\nThen tell me."
        ),
        ["Never:\npush to main", "Never:\nedit the lockfile,\n  whatever CI says"]
    );
    assert!(kept("Älä koskaan:\n* poista tiedostoja").contains("Älä koskaan:\npoista tiedostoja"));
}

#[test]
fn a_rule_keeps_the_command_it_introduces() {
    let prompt = "always run this first:\n```sh\nmake check\n```";
    for prompt in [prompt, "never run\n```\ngit push --force\n```"] {
        assert_eq!(pinned(prompt), [prompt]);
    }
}

#[test]
fn declared_rules_are_for_the_project() {
    assert_eq!(
        for_project(
            "fix it\r\nRule: tabs are four wide. Even in YAML.\r\nREMEMBER : the CI is slow\r\nthanks"
        ),
        ["tabs are four wide. Even in YAML.", "the CI is slow"]
    );
    assert_eq!(for_project("rule: never rebase\nunless I ask"), ["never rebase\nunless I ask"]);
    assert_eq!(
        for_project("remember:\n- prod is in Paris\n- Ana owns billing"),
        ["prod is in Paris", "Ana owns billing"]
    );
    assert_eq!(for_project("the linter says\n  rule: no-unused-vars\nrule:"), [""; 0]);
}

#[test]
fn a_long_list_that_is_announced_as_rules_is_the_users_own() {
    let list: String =
        (0..200).map(|n| format!("- never call service {n} from a request handler\n")).collect();
    assert_eq!(pinned(&format!("Follow these rules:\n{list}")).len(), 200);
}

#[test]
fn no_entry_of_a_prohibition_stands_alone() {
    for prompt in [
        "DO NOT\n- use npm\n- use sudo",
        "Do not do any of the following.\n- use npm\n- use sudo",
        "Never do the following. I mean it:\n- use npm\n- use sudo",
        "Things you must never do:\n\nuse npm\n\nuse sudo",
        "Never:\n- use npm like this\n```\nnpm i\n```\n- use sudo",
        "Never do the following:\n- use npm\nthis one is important\n- use sudo",
        "For legacy/ only:\nDon't:\n- use npm\n- use sudo",
    ] {
        let pinned = pinned(prompt);
        assert!(pinned.iter().all(|rule| rule.starts_with(&prompt[..6])), "{pinned:?}");
        assert!(
            ["use npm", "use sudo"].iter().all(|entry| pinned.concat().contains(entry)),
            "{pinned:?}"
        );
    }
    assert_eq!(
        pinned("never push to main\n- fix the cart\n- fix the header"),
        ["never push to main"]
    );
}

#[test]
fn rules_that_resemble_pastes_are_pinned() {
    for prompt in [
        "Rules for every commit message:\n- never touch vendor/",
        "A few things about the docs:\n- never touch vendor/",
        "here's the error message:\nTypeError: x is undefined\nfix it and never touch vendor/",
        "<rules>\nnever touch vendor/\n</rules>",
        "WARNING: never touch vendor/\nWARNING: never push",
        "<command-name> is a tag. never touch vendor/",
        "Piton: never touch vendor/",
        "never touch vendor/\n  3m6ms7mj7g * never force push",
        &format!("Read this spec.\n\nAlso never touch vendor/.\n\n{}", pastes()[3]),
        &format!("{}\n\nAlso never touch vendor/.\n\nNow summarise this.", pastes()[3]),
    ] {
        assert!(pinned(prompt).concat().contains("never touch vendor/"), "{prompt:.200}");
    }
    assert!(kept("Follow these rules:\n```\nNever push.\n```").contains("Never push."));
}

#[test]
fn any_space_marks_a_list_a_heading_or_a_declaration() {
    let template = "##~Never\n-~use npm\n~~-~even in CI\n-~use sudo\n\nSteps:\n~1.~tag it\n~2.~ship it\n\n\
        **rule:**~no tabs\n\nremember~: use UTC";
    let plain = template.replace('~', " ");
    assert_eq!(for_project(&plain), ["no tabs", "use UTC"]);
    for space in ["\u{a0}", "\u{202f}", "\u{3000}"] {
        let prompt = template.replace('~', space);
        assert_eq!(kept(&prompt).replace(space, " "), kept(&plain), "{space:?}");
        assert_eq!(for_project(&prompt), for_project(&plain), "{space:?}");
    }
}
