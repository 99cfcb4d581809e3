//! A project is its repository, wherever that goes.

use std::fs;

use crate::history::Transcript;
use crate::sandbox::{Sandbox, assert_has, assert_lacks};

const RULE: &str = "never force push";
const NONE: [&str; 0] = [];

/// Runs a script in the folder above the project, which is `app`.
#[track_caller]
fn shell(sandbox: &Sandbox, script: &str) {
    let script = format!(
        "commit() {{ git -C $1 -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m $1; }}; {script}"
    );
    let mut command = sandbox.command("/bin/sh");
    command.env("PATH", std::env::var_os("PATH").unwrap()).current_dir(&sandbox.root);
    let output = command.args(["-ec", &script]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

/// A sandbox whose `app` is made by a script, and has one saved rule.
fn with_rule(script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    shell(&sandbox, &format!("rm -r app; {script}"));
    sandbox.ok(&["rules", "add", RULE]);
    sandbox
}

fn enter<'a>(sandbox: &'a mut Sandbox, folder: &str) -> &'a Sandbox {
    sandbox.project = sandbox.root.join(folder);
    sandbox
}

/// Some of what a project follows needs a file system that records when a folder was made.
fn has_birth_times() -> bool {
    let folder = tempfile::tempdir().unwrap();
    folder.path().metadata().unwrap().created().is_ok()
}

#[test]
fn rules_follow_a_move_and_not_the_path_whichever_is_visited_first() {
    // A move to another file system is a copy and a deletion.
    for the_move in ["mv app shop", "cp -r app shop; rm -rf app"] {
        for visits in [["app", "shop"], ["shop", "app"]] {
            let mut sandbox = with_rule("git init -q app");
            shell(&sandbox, &format!("{the_move}; git init -q app"));
            for folder in visits.repeat(2) {
                let expected: &[&str] = if folder == "shop" { &[RULE] } else { &[] };
                assert_eq!(enter(&mut sandbox, folder).rules(), expected, "{the_move}, {visits:?}");
            }
        }
    }
}

#[test]
fn swapped_folders_keep_their_own_rules() {
    let mut sandbox = with_rule("git init -q app; git init -q shop");
    enter(&mut sandbox, "shop").ok(&["rules", "add", "never rebase"]);
    for [first, second] in [["shop", "app"], ["app", "shop"]] {
        shell(&sandbox, "mv app aside; mv shop app; mv aside shop");
        assert_eq!(enter(&mut sandbox, first).rules(), [RULE]);
        assert_eq!(enter(&mut sandbox, second).rules(), ["never rebase"]);
    }
}

#[test]
fn all_that_a_project_has_follows_its_parent_folder() {
    let mut sandbox = Sandbox::new();
    shell(&sandbox, "git init -q work/app");
    enter(&mut sandbox, "work/app");
    sandbox.write("AGENTS.md", "- Never run `make clean`.\n- Never run `make docs`.\n");
    sandbox.write("notes/rules.md", "- Never run `make release`.\n");
    sandbox.ok(&["rules", "import", "notes/rules.md"]);
    sandbox.ok(&["rules", "drop", &sandbox.id_of("make docs")]);
    sandbox.started("s").say("Never rebase.");
    let mut transcript = Transcript::new(&sandbox, "past");
    sandbox.ok(&["import", transcript.user("Why is the cart empty?").save()]);

    shell(&sandbox, "mv work play");
    enter(&mut sandbox, "play/app");
    let running = sandbox.session("s");
    running.expect("deny", &["git rebase main", "make clean", "make release"]);
    running.expect("", &["make docs"]);
    let brief = running.start("resume").context;
    assert_has(&brief, &["Never rebase.", "make release"]);
    assert_lacks(&brief, &["make docs"]);
    let folder = sandbox.project.to_str().unwrap();
    assert_eq!(sandbox.json(&["search", "cart"])[0]["project"], folder);
    assert_eq!(sandbox.json(&["sessions"])[0]["project"], folder);

    sandbox.ok(&["guard", "warn"]);
    shell(&sandbox, "mv play work");
    assert_eq!(enter(&mut sandbox, "work/app").json(&["status"])[0]["guard"], "warn");
}

#[test]
fn a_copy_takes_nothing_from_the_original() {
    let mut sandbox = with_rule("git init -q app");
    shell(&sandbox, "cp -a app copy");
    assert_eq!(enter(&mut sandbox, "copy").rules(), NONE);
    assert_eq!(enter(&mut sandbox, "app").rules(), [RULE]);
    shell(&sandbox, "rm -rf copy; cp -r app shop; rm -rf app");
    assert_eq!(enter(&mut sandbox, "shop").rules(), [RULE]);

    // This copy looks like the moved original, until that turns up.
    shell(&sandbox, "cp -r shop second; mv shop store");
    enter(&mut sandbox, "second").rules();
    if has_birth_times() {
        assert_eq!(enter(&mut sandbox, "store").rules(), [RULE]);
    }
}

#[test]
fn a_checkout_that_is_made_again_keeps_its_rules() {
    for (before, after) in [
        ("git init -q --bare up; git clone -q up app", "rm -rf app; git clone -q up app"),
        (
            "git init -q app; commit app",
            "git clone -q --bare app up; rm -rf app; git clone -q up app",
        ),
        ("git init -q app", "tar cf backup app; rm -rf app; tar xf backup"),
        ("mkdir app", "git init -q app"),
        ("mkdir app", "rmdir app; mkdir app"),
    ] {
        let sandbox = with_rule(before);
        shell(&sandbox, after);
        assert_eq!(sandbox.rules(), [RULE], "{after}");
    }
    let sandbox = with_rule("git init -q app; commit app; git init -q other; commit other");
    shell(&sandbox, "rm -rf app; git clone -q other app");
    assert_eq!(sandbox.rules(), NONE);
}

#[test]
fn a_folder_that_cannot_hold_a_token_is_followed_too() {
    if !has_birth_times() {
        return;
    }
    // Permissions do not stop root, but a folder in the token's place does.
    for before in ["git init -q app; mkdir app/.git/piton-id; chmod a-w app/.git", "mkdir app"] {
        let mut sandbox = with_rule(before);
        shell(&sandbox, "mv app shop; git init -q app");
        assert_eq!(sandbox.rules(), NONE);
        assert_eq!(enter(&mut sandbox, "shop").rules(), [RULE]);
        shell(&sandbox, "chmod -R u+w shop");
    }
}

#[test]
fn an_old_transcript_goes_to_the_project_that_was_at_its_path() {
    for after in ["mv app shop", "mv app shop; git init -q app"] {
        let mut sandbox = with_rule("git init -q app");
        let mut transcript = Transcript::new(&sandbox, "past");
        transcript.with("cwd", sandbox.project.join("src"));
        transcript.user("Why is the cart empty?");
        transcript.lines[0]["timestamp"] = jiff::Timestamp::now().to_string().into();
        std::thread::sleep(std::time::Duration::from_millis(50));
        shell(&sandbox, &format!("{after}; [ ! -d app ] || mkdir app/src"));
        enter(&mut sandbox, "home").ok(&["import", transcript.save()]);
        assert_eq!(enter(&mut sandbox, "shop").json(&["sessions"]).len(), 1, "{after}");
    }
}

#[test]
fn a_project_of_an_older_ledger_is_followed_before_its_first_visit() {
    let mut sandbox = Sandbox::new();
    fs::create_dir(sandbox.data()).unwrap();
    let dump =
        include_str!("../fixtures/ledger-1.sql").replace("{root}", sandbox.root.to_str().unwrap());
    rusqlite::Connection::open(sandbox.ledger()).unwrap().execute_batch(&dump).unwrap();
    enter(&mut sandbox, "home").rules();
    if !has_birth_times() {
        enter(&mut sandbox, "app").rules();
    }
    shell(&sandbox, "mv app shop; git init -q app");
    assert_lacks(&enter(&mut sandbox, "app").rules().join("\n"), &["never amend"]);
    assert_has(&enter(&mut sandbox, "shop").rules().join("\n"), &["never amend"]);
}
