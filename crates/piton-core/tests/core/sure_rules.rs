//! Which prompts are called rules, and which of those outlast their session.

use crate::statements;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    NoRule,
    Session,
    LaterSessions,
}

/// The widest reach of any statement in the prompt.
fn reach(prompt: &str) -> Reach {
    let reaches = statements(prompt).into_iter().map(|statement| {
        match (statement.item.triage.pinned, statement.reach != piton_core::prompt::Reach::Session)
        {
            (true, true) => Reach::LaterSessions,
            (true, false) => Reach::Session,
            (false, false) => Reach::NoRule,
            (false, true) => panic!("only a rule can outlast its session: {prompt}"),
        }
    });
    reaches.max().unwrap()
}

#[track_caller]
fn assert_reach(expected: Reach, prompts: &[&str]) {
    let reaches = prompts.iter().map(|prompt| (prompt, reach(prompt)));
    let wrong = Vec::from_iter(reaches.filter(|(_, reach)| *reach != expected));
    assert!(wrong.is_empty(), "expected {expected:?}: {wrong:#?}");
}

#[test]
fn standing_rules_outlast_the_session() {
    assert_reach(
        Reach::LaterSessions,
        &[
            "never force push",
            "use pnpm, not npm",
            "always run the linter before you commit",
            "from now on add a screenshot to each PR",
            "going forward write tests first",
            "we always put types in types.ts",
            "don't ever touch the terraform state",
            "this repo is on pnpm, so no npm please",
            "stop adding comments",
            "don't tag anything without asking me",
            "Add a cart page. Never log request bodies.",
            "Ändere niemals die Datei config.yml.",
            "nunca subas secretos al repositorio",
            "以后都先写测试",
        ],
    );
}

#[test]
fn hazards_outlast_the_session() {
    assert_reach(
        Reach::LaterSessions,
        &[
            "careful with reset.sh, it wipes the keystore and that can't be undone",
            "careful, staging shares its database with production",
            "the sandbox account shares its billing with production",
            "btw the dev cluster uses the same database as prod so go easy",
            "our staging sends real sms to customers",
            "the staging and production apps share a signing key",
        ],
    );
}

#[test]
fn rules_for_the_work_at_hand_end_with_the_session() {
    assert_reach(
        Reach::Session,
        &[
            "don't touch db/migrations",
            "Add a cart page. Leave db/migrations alone.",
            "only edit files under web/",
            "do not change the public api",
            "never deploy until the audit is over",
            "不要修改 vendor 目录",
        ],
    );
}

#[test]
fn a_rule_that_makes_no_sense_alone_ends_with_the_session() {
    assert_reach(
        Reach::Session,
        &["never do that again", "always do it like that", "fix the cart, and never force push"],
    );
}

#[test]
fn a_rule_keeps_the_sentence_that_it_points_back_to() {
    let prompt = "You restarted my dev server. Never do that again. Now fix the header.";
    let found = statements(prompt);
    let rules =
        Vec::from_iter(found.iter().filter(|it| it.item.triage.pinned).map(|it| &it.item.text));
    assert_eq!(rules, ["You restarted my dev server. Never do that again."]);
}

#[test]
fn a_rule_keeps_the_line_that_it_introduces() {
    let prompt = "for future reference this is how I start the worker:\n\nmake worker QUEUE=mail";
    let found = statements(prompt);
    assert_eq!((found[0].item.text.as_str(), found[0].item.triage.pinned), (prompt, true));
}

#[test]
fn only_plain_lasting_words_reach_all_later_sessions() {
    use piton_core::prompt::Reach::{AllSessions, NextSessions};
    let prompts = ["never force push", "use pnpm, not npm", "don't add comments"];
    let reaches = prompts.map(|prompt| statements(prompt)[0].reach);
    assert_eq!(reaches, [AllSessions, AllSessions, NextSessions]);
}

#[test]
fn one_off_orders_are_no_rules() {
    assert_reach(
        Reach::NoRule,
        &[
            "sure but don't commit",
            "go ahead but do not merge",
            "Propose a design. Do not implement anything yet.",
            "Don't run the migration yet.",
            "don't tag a release, the merge is enough",
            "don't do that",
            "don't write docs for this, it's only a spike",
            "Write the job but do not start anything until I say so.",
            "for this run use the small fixture, don't load everything",
            "use the pdf skill on report.pdf",
            "also run `pnpm e2e` against the preview",
            "before you commit, remove the debug line",
            "point staging at the production bucket",
        ],
    );
}

#[test]
fn reports_questions_and_requirements_are_no_rules() {
    assert_reach(
        Reach::NoRule,
        &[
            "that total can't be right, we never had so many orders",
            "the worker never acks the message",
            "the slow tests never run and I don't use them",
            "I looked at the new header and don't love it",
            "Can we not retry the upload and then report the failure?",
            "If the build fails, no artifact is uploaded.",
            "the modal must close when you press escape",
            "it should never show a negative balance",
        ],
    );
}

#[test]
fn a_specification_casts_doubt_on_its_orders_but_a_list_of_rules_does_not() {
    let order = "Avoid global state.";
    let specification =
        "The importer reads each row, looks up its account and stores the total.\n\n".repeat(20);
    let rules = "Never force push.\n\n".repeat(80);
    let is_pinned =
        |before: &str| statements(&format!("{before}{order}")).last().unwrap().item.triage.pinned;
    assert_eq!([is_pinned(""), is_pinned(&specification), is_pinned(&rules)], [true, false, true]);
}

#[test]
fn entries_under_a_label_of_rules_need_no_cue() {
    assert_reach(Reach::NoRule, &["Notes:\n- amounts are integers in cents"]);
    assert!(reach("Rules:\n- amounts are integers in cents") >= Reach::Session);
}

/// These are standing rules. Move one to the tests above once it is found.
#[test]
fn known_failure_rules_without_cues_are_missed() {
    assert_reach(Reach::NoRule, &["amounts are integers in cents", "tickets live in the tracker"]);
}
