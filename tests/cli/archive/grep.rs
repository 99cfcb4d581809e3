//! Searches for a pattern, by `search` and by a script's `grep`.

use serde_json::json;

use super::mcp::Client;
use super::{archived, column, import, search};
use crate::history::Transcript;
use crate::sandbox::{Sandbox, assert_has, assert_lacks};

/// What a session said, and when.
struct Said {
    at: String,
    session: String,
    role: &'static str,
    text: String,
}

/// Imports sessions that overlap in time, in another order than that of time. They are large enough
/// for several threads. Returns what they said, newest first.
fn overlapping(sandbox: &Sandbox) -> Vec<Said> {
    let (mut random, mut all) = (fastrand::Rng::with_seed(1), Vec::new());
    for (number, start) in [9000, 0, 20_000, 500, 8000].into_iter().enumerate() {
        let session = format!("s{number}");
        let mut transcript = Transcript::new(sandbox, &session);
        for step in 0..1000 {
            let second = 1_790_000_000 + start + step * 10 + number as i64;
            let at = jiff::Timestamp::from_second(second).unwrap().to_string();
            let role = if random.bool() { "user" } else { "assistant" };
            let text = match random.u8(..40) {
                0 => "the same Qx".into(),
                1 => format!("Qx {number} {step}"),
                _ => format!("qx {number} {step}"),
            };
            let message = json!({"role": role, "content": [{"type": "text", "text": text}]});
            transcript.line(json!({"type": role, "timestamp": at, "message": message}));
            all.push(Said { at, session: session.clone(), role, text });
        }
        import(sandbox, transcript.save());
    }
    all.sort_by(|a, b| b.at.cmp(&a.at));
    all
}

#[test]
fn hits_come_newest_first_whatever_the_order_of_import() {
    let sandbox = Sandbox::new();
    let all = overlapping(&sandbox);
    let (since, until) = (&all[3000].at, &all[1500].at);
    let period = format!("--since {since} --until {until}");
    type Passes<'a> = &'a dyn Fn(&Said) -> bool;
    let filters: [(&str, Passes<'_>); 4] = [
        ("", &|_| true),
        ("--role user", &|it| it.role == "user"),
        ("--session s3", &|it| it.session == "s3"),
        (&period, &|it| (since..until).contains(&&it.at)),
    ];
    for (filter, passes) in filters {
        for (mode, query, limit) in
            [("exact", "Qx", 1000), ("exact", "same", 40), ("regex", "x", 1), ("regex", "x", 1200)]
        {
            let wanted = all.iter().filter(|it| passes(it) && it.text.contains(query));
            let wanted = Vec::from_iter(wanted.take(limit).map(|it| it.text.as_str()));
            let options = format!("--{mode} {filter} --limit {limit}");
            assert!(column(&search(&sandbox, &options, query), "excerpt") == wanted, "{options}");
        }
    }
}

#[test]
fn a_scripts_grep_agrees_with_its_history() {
    let sandbox = Sandbox::new();
    let all = overlapping(&sandbox);
    let code = "[/Qx/, /qx/i].map(regex => {
        const hits = grep(regex), wanted = history.filter(it => regex.test(it.text));
        return hits.every((hit, nth) => hit.ref == wanted[nth].ref) && hits.length;
    })";
    let count = all.iter().filter(|it| it.text.contains("Qx")).count();
    let answer = Client::start(&sandbox).call("script", json!({"code": code}));
    assert_has(&answer, &[&format!("[{count},5000]")]);
}

#[test]
fn a_running_script_never_reads_what_has_taken_an_erased_entrys_place() {
    let sandbox = archived();
    let mut client = Client::start(&sandbox);
    assert_has(&client.call("script", json!({"code": "history.length"})), &["| 10"]);
    sandbox.ok(&["gc", "--max-size", "1B"]);
    let mut foreign = Transcript::new(&sandbox, "s2");
    import(&sandbox, foreign.with("cwd", "/elsewhere").user("the walrus database").save());
    let answer = client.call("script", json!({"code": "print(history, grep(/walrus/), grep(''))"}));
    assert_has(&answer, &["\"text\":\"\""]);
    assert_lacks(&answer, &["walrus", "checkout"]);
}

#[test]
fn patterns_and_scripts_leave_out_pitons_own_searches() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new(&sandbox, "s");
    transcript.user("Feed the walrus.").bash("piton search walrus", "1: Feed the walrus.");
    import(&sandbox, transcript.save());
    let counts = ["--exact", "--exact --hidden"].map(|way| search(&sandbox, way, "walrus").len());
    assert_eq!(counts, [1, 3]);
    let code = "[history.length, grep(/walrus/).length]";
    assert_has(&Client::start(&sandbox).call("script", json!({"code": code})), &["[1,1]"]);
}
