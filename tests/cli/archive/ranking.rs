//! The order of a word search's hits, and what it leaves out.

use serde_json::json;

use super::mcp::Client;
use super::{column, import, search};
use crate::history::Transcript;
use crate::models::{model_folder, write_model};
use crate::sandbox::{Sandbox, assert_has, assert_lacks};

/// Archives a session that `write` fills.
fn session(sandbox: &Sandbox, name: &str, write: impl FnOnce(&mut Transcript) -> &mut Transcript) {
    import(sandbox, write(&mut Transcript::new(sandbox, name)).save());
}

fn sessions_for(sandbox: &Sandbox, options: &str, query: &str) -> Vec<String> {
    column(&search(sandbox, options, query), "session").into_iter().map(String::from).collect()
}

#[test]
fn the_conversation_ranks_above_tool_output() {
    let sandbox = Sandbox::new();
    session(&sandbox, "talk", |it| it.user("The invoice rounding is wrong by a cent."));
    session(&sandbox, "output", |it| {
        it.user("List the tests.")
            .bash("ls", "invoice rounding\ninvoice rounding\ninvoice rounding")
    });
    assert_eq!(column(&search(&sandbox, "", "invoice rounding"), "role"), ["user", "result"]);
}

#[test]
fn the_words_of_a_session_count_together() {
    let sandbox = Sandbox::new();
    session(&sandbox, "all", |it| {
        it.user("Look at the webhook.").assistant("Its signature is fine.").user("And Stripe?")
    });
    for (name, word) in [("a", "webhook"), ("b", "signature"), ("c", "Stripe")] {
        session(&sandbox, name, |it| it.user(&format!("{word}, {word}!")));
    }
    assert_eq!(sessions_for(&sandbox, "", "stripe webhook signature")[..3], ["all"; 3]);
}

#[test]
fn words_that_stand_together_rank_above_the_same_words_apart() {
    let sandbox = Sandbox::new();
    let filler = String::from_iter((0..80).map(|n| format!("item{n} ")));
    session(&sandbox, "near", |it| it.bash("make", &format!("{filler}\nsocket quota")));
    session(&sandbox, "apart", |it| it.bash("make", &format!("socket {filler}\nquota")));
    let hits = search(&sandbox, "", "socket quota");
    assert_eq!(column(&hits, "session"), ["near", "apart"]);
    assert_eq!((&hits[0]["line"], &hits[0]["excerpt"]), (&json!(2), &json!("socket quota")));
}

#[test]
fn other_words_for_the_same_thing_are_found_and_rank_lower() {
    let sandbox = Sandbox::new();
    session(&sandbox, "same", |it| it.user("Delete the picture."));
    session(&sandbox, "other", |it| it.user("Remove the image."));
    session(&sandbox, "half", |it| it.user("Remove the banner."));
    assert_eq!(sessions_for(&sandbox, "", "delete picture"), ["same", "other"]);
}

#[test]
fn each_session_shows_a_few_hits_unless_more_are_asked_for() {
    let sandbox = Sandbox::new();
    for name in ["a", "b"] {
        session(&sandbox, name, |it| (0..8).fold(it, |it, n| it.user(&format!("cart {name}{n}"))));
    }
    assert_eq!(sessions_for(&sandbox, "", "cart"), ["a", "a", "a", "b", "b", "b"]);
    assert_eq!(sessions_for(&sandbox, "--limit 2", "cart"), ["a", "b"]);
    assert_eq!(sessions_for(&sandbox, "--limit 99", "cart"), [["a"; 8], ["b"; 8]].concat());
    assert_eq!(sessions_for(&sandbox, "--session b", "cart"), ["b"; 8]);
}

#[test]
fn a_search_sees_what_was_added_or_erased_since_the_last() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new(&sandbox, "s");
    import(&sandbox, transcript.user("the first quokka").save());
    let first = search(&sandbox, "", "quokka").remove(0);
    transcript.user("the second quokka").save();
    assert_eq!(search(&sandbox, "", "quokka").len(), 2);
    sandbox.ok(&["forget", first["ref"].as_str().unwrap()]);
    assert_eq!(column(&search(&sandbox, "", "quokka"), "excerpt"), ["the second quokka"]);
}

#[test]
fn bookkeeping_and_pitons_own_output_are_found_only_on_request() {
    let sandbox = Sandbox::new();
    let brief =
        "Piton brief (3 lines): kept word for word, each under its source.\n\n- Feed the quokka.";
    let attachment = |fields| json!({"type": "attachment", "attachment": fields});
    session(&sandbox, "s", |it| {
        it.user("Feed the quokka.")
            .line(attachment(json!({"type": "skill_listing", "content": "quokka: feeds it"})))
            .line(attachment(json!({"type": "hook_additional_context", "content": [brief]})))
            .call("mcp__piton__search", json!({"query": "quokka"}), "| Feed the quokka. (1)")
            .bash("piton search quokka", "1: Feed the quokka.")
    });
    for options in ["", "--exact"] {
        assert_eq!(column(&search(&sandbox, options, "quokka"), "role"), ["user"], "{options}");
        assert_eq!(search(&sandbox, &format!("--hidden {options}"), "quokka").len(), 7);
    }
    assert_eq!(search(&sandbox, "--role record", "quokka").len(), 1);
    let mut client = Client::start(&sandbox);
    assert_lacks(&client.call("search", json!({"query": "quokka"})), &["feeds it"]);
    assert_has(&client.call("search", json!({"query": "quokka", "hidden": true})), &["feeds it"]);
}

#[test]
fn a_record_that_wraps_a_text_is_found_as_that_text() {
    let sandbox = Sandbox::new();
    let file = json!({"type": "file", "filename": "zoo.py", "content": {"file": {"content": "a = 1\nwombat = 2"}}});
    session(&sandbox, "s", |it| {
        it.user("Hello.")
            .line(json!({"type": "ai-title", "aiTitle": "Count the quokkas"}))
            .line(json!({"type": "attachment", "attachment": file}))
            .line(json!({"type": "from-the-future", "note": "numbat"}))
    });
    let title = search(&sandbox, "", "quokka").remove(0);
    assert_eq!((&title["role"], &title["excerpt"]), (&json!("title"), &json!("Count the quokkas")));
    let line = search(&sandbox, "--path zoo.py", "wombat").remove(0);
    assert_eq!((&line["line"], &line["excerpt"]), (&json!(2), &json!("wombat = 2")));
    assert_eq!(column(&search(&sandbox, "", "numbat"), "role"), ["record"]);
}

/// The tiny model knows that "zorblat" means "quuxify". This shows wiring, and not quality.
#[test]
fn a_sentence_model_finds_a_prompt_that_has_no_word_of_the_query() {
    let sandbox = Sandbox::new();
    let prompt = |end: &str| format!("zorblat zorblat zorblat zorblat zorblat zorblat {end}");
    session(&sandbox, "before", |it| it.user(&prompt("that which was archived earlier")));
    assert!(search(&sandbox, "", "quuxify").is_empty());

    write_model(&model_folder(&sandbox));
    assert_eq!(sandbox.json(&["model", "embed"])[0]["texts"], 1);
    session(&sandbox, "later", |it| it.user(&prompt("that which is imported afterwards")));
    let mut found = sessions_for(&sandbox, "", "quuxify");
    found.sort();
    assert_eq!(found, ["before", "later"]);

    sandbox.ok(&["forget", "--session", "before"]);
    let archive = rusqlite::Connection::open(sandbox.data().join("archive.db")).unwrap();
    let vectors = archive.query_row("SELECT count(*) FROM vectors", [], |row| row.get::<_, u32>(0));
    assert_eq!(vectors.unwrap(), 1);
}
