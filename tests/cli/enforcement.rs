//! Model-written sessions in `tests/fixtures/enforcement`, one JSON object a line. A case has
//! `files`, `steps` and `checks`. Each check is one more step with the verdicts that are right for
//! it, and is played after the steps in a project of its own. `stand_in` lists the kinds of step.
//!
//! A case with `"known_failure": true` must fail.

use std::fs;

use serde_json::{Value, json};

use crate::stand_in::Host;

/// The first check of a case that gets a wrong verdict.
fn failure_of(case: &Value) -> Option<String> {
    case["checks"].as_array().unwrap().iter().find_map(|check| {
        let mut host = Host::new(&case["files"]);
        host.play(&json!("new session"));
        for step in case["steps"].as_array().unwrap() {
            host.play(step);
        }
        let verdict = host.play(&check["step"]);
        let is_right = check["expect"]["verdict"].as_array().unwrap().contains(&json!(verdict));
        (!is_right).then(|| format!("{} got {verdict}", check["step"]))
    })
}

#[test]
fn the_cases_hold() {
    let (mut surprises, mut count) = (Vec::new(), 0);
    for file in
        fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/enforcement")).unwrap()
    {
        for line in fs::read_to_string(file.unwrap().path()).unwrap().lines() {
            let case: Value = serde_json::from_str(line).unwrap();
            count += 1;
            match (failure_of(&case), case["known_failure"] == true) {
                (Some(failure), false) => surprises.push(format!("{}: {failure}", case["id"])),
                (None, true) => surprises.push(format!("{}: a known failure is fixed", case["id"])),
                _ => {}
            }
        }
    }
    assert!(count >= 63);
    assert!(surprises.is_empty(), "{} of {count}:\n{}", surprises.len(), surprises.join("\n"));
}
