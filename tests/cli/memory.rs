//! What a project's later sessions are shown of earlier ones.

use serde_json::json;

use crate::archive::mcp::Client;
use crate::sandbox::{Sandbox, assert_has, assert_lacks};

const RULE: &str = "From now on, never run git push --force.";
const HAZARD: &str = "careful, staging shares its database with production";

#[test]
fn standing_rules_and_hazards_reach_later_sessions_dated() {
    let sandbox = Sandbox::new();
    let first = sandbox.started("first");
    for prompt in ["fix the login redirect", RULE, HAZARD, "don't open a PR yet"] {
        first.say(prompt);
    }
    let second = sandbox.session("second");
    let brief = second.start("startup").context;
    assert_has(&brief, &["In an earlier session the user said this, on 20", RULE, HAZARD]);
    assert_lacks(&brief, &["login redirect", "open a PR"]);
    assert_eq!(second.say("point my local setup at staging").context, "");
    assert_has(&second.compact(), &[RULE, HAZARD]);
    assert_has(&second.subagent("a", "Explore").send("SubagentStart").context, &[RULE]);
    // It was not said here, so it is not sure enough to stop a call for good.
    second.expect("pause", &["git push --force"]);
    second.expect("", &["git push --force"]);
}

#[test]
fn a_likely_rule_is_shown_to_three_sessions_and_a_sure_one_to_all() {
    const LIKELY: &str = "You restarted my dev server. Never do that again.";
    let sandbox = Sandbox::new();
    let first = sandbox.started("first");
    first.say(RULE);
    first.say(LIKELY);
    sandbox.started("opened and left");
    let shown = ["2", "3", "4", "5"].map(|name| {
        let session = sandbox.session(name);
        let brief = session.start("startup").context;
        session.say("add a cart page");
        assert_has(&brief, &[RULE]);
        brief.contains(LIKELY)
    });
    assert_eq!(shown, [true, true, true, false]);
    assert_has(&sandbox.session("4").compact(), &[LIKELY]);
}

#[test]
fn the_user_is_told_once_how_to_keep_or_drop_them() {
    let sandbox = Sandbox::new();
    sandbox.started("first").say(RULE);
    let id = sandbox.id_of("never run git push");
    let told = sandbox.session("second").start("startup").message;
    assert_has(
        &told,
        &[RULE, &format!("piton rules keep {id}"), &format!("piton rules drop {id}")],
    );
    assert_eq!(sandbox.session("second").start("compact").message, "");
    let third = sandbox.session("third").start("startup");
    assert!(third.message.is_empty() && third.context.contains(RULE));

    sandbox.ok(&["rules", "keep", &id]);
    let saved = sandbox.session("fourth").start("startup").context;
    assert!(saved.matches(RULE).count() == 1 && saved.contains("The user saved"), "{saved}");
    sandbox.ok(&["rules", "drop", &id]);
    assert_eq!(sandbox.session("fifth").start("startup").context, "");
}

#[test]
fn a_rule_that_any_session_lifts_never_returns() {
    for lifted_in in ["first", "second"] {
        let sandbox = Sandbox::new();
        sandbox.started("first").say("From now on, never run git push.");
        let second = sandbox.started("second");
        let told = sandbox.session(lifted_in).say("you can push now").message;
        assert_has(&told, &["Piton lifted \"From now on"]);
        assert_lacks(&second.compact(), &["never run git push"]);
        assert_eq!(sandbox.session("third").start("startup").context, "");
    }
}

#[test]
fn a_rule_that_is_said_again_is_this_sessions_own() {
    let sandbox = Sandbox::new();
    sandbox.started("first").say(RULE);
    let second = sandbox.started("second");
    second.say(RULE);
    let brief = second.compact();
    assert!(brief.matches(RULE).count() == 1 && !brief.contains("earlier session"), "{brief}");
    assert_eq!(sandbox.session("third").start("startup").context.matches(RULE).count(), 1);
}

#[test]
fn clearing_a_session_keeps_its_standing_rules() {
    let sandbox = Sandbox::new();
    let session = sandbox.started("s");
    session.say(RULE);
    session.say("rename the module");
    let brief = session.start("clear").context;
    assert!(brief.contains(RULE) && !brief.contains("rename"), "{brief}");
}

#[test]
fn the_newest_rules_fill_a_small_budget() {
    let sandbox = Sandbox::new();
    let first = sandbox.started("first");
    let rule = |number: u32| format!("From now on, never edit anything in legacy{number}/.");
    for number in 0..60 {
        first.say(&rule(number));
    }
    let brief = sandbox.session("second").start("startup").context;
    assert!(
        brief.len() < 1600 && brief.contains(&rule(59)) && !brief.contains(&rule(0)),
        "{brief}"
    );
}

#[test]
fn the_agent_can_quote_a_rule_that_was_missed() {
    const SAID: &str = "Migraatiot kirjoitetaan meillä käsin, ei generaattorilla.";
    let sandbox = Sandbox::new();
    let first = sandbox.started("first");
    first.say(&format!("Korjaa tuo testi. {SAID}"));
    first.say("what does this mean?\n```\nalways deploy on fridays\n```");
    assert_eq!(sandbox.session("second").start("startup").context, "");

    let mut client = Client::start(&sandbox);
    let mut record = |text: &str| client.call("record_rule", json!({"text": text}));
    // A part of a statement brings all of it.
    assert_has(&record("migraatiot kirjoitetaan meillä käsin"), &["the user's words", SAID]);
    for invented in ["Migraatiot tehdään generaattorilla.", "always deploy on fridays"] {
        assert_has(&record(invented), &["Recorded as yours"]);
    }
    let listed = format!("shown to later ones\n  {}   {SAID}", sandbox.id_of(SAID));
    assert_has(&sandbox.ok(&["rules", "list"]), &[&listed]);
    let third = sandbox.session("third").start("startup");
    let (users, agents) = third.context.split_once("The agent recorded these itself").unwrap();
    assert_has(users, &["and the agent took it for a rule", SAID]);
    assert_lacks(users, &["Korjaa", "fridays"]);
    assert_has(agents, &["fridays"]);
    assert_has(&third.message, &["piton rules drop"]);
}
