//! `piton compact` and `piton split`.

use serde_json::Value;

use crate::sandbox::{PITON, Sandbox, assert_has, assert_lacks, spawn};

const NOTES: &str = "\
# Shop

Never push to main.

## Billing

- Never log a card number.
- The billing team sits on the third floor, next to the kitchen and the library.

## Search

- The search box is blue, and its icon is a small magnifying glass with a handle.
- Never delete the index.
";

fn with_notes() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("notes.md", NOTES);
    sandbox
}

#[test]
fn output_and_refusals_read_well() {
    let sandbox = with_notes();
    let shown = [
        "compact notes.md --ratio 0.5",
        "compact notes.md --budget 110 --json",
        "compact notes.md --budget 20",
        "compact notes.md --ratio 50",
        "compact notes.md --ratio NaN",
        "compact notes.md --budget 0",
        "split notes.md --budget 180",
        "split notes.md --budget 180 --json",
        "split notes.md --budget 100",
        "split notes.md --budget 0",
    ]
    .map(|line| {
        let output = sandbox.run(&line.split(' ').collect::<Vec<_>>());
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        format!("$ piton {line}\n{text}[exit {}]\n", output.status.code().unwrap())
    });
    insta::assert_snapshot!(shown.join("\n"));
}

#[test]
fn an_unsafe_result_is_printed_and_names_a_budget_that_is_safe() {
    let sandbox = with_notes();
    let output = sandbox.run(&["compact", "notes.md", "--budget", "80", "--json"]);
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert_eq!((&result["safe"], &result["missing"]), (&false.into(), &1.into()));
    let safe = sandbox.ok(&["compact", "notes.md", "--budget", &result["safe_budget"].to_string()]);
    assert_eq!(
        (safe.matches("Never").count(), safe.len().into()),
        (3, result["safe_budget"].clone())
    );
}

#[test]
fn windows_files_and_standard_input_give_the_same_text() {
    let sandbox = Sandbox::new();
    let windows = format!("\u{feff}{}", NOTES.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [NOTES.as_bytes(), windows.as_bytes(), &utf16] {
        let child = spawn(sandbox.command(PITON).args(["compact", "-", "--ratio", "1"]), bytes);
        let output = child.wait_with_output().unwrap();
        assert_eq!((&output.stdout[..], &output.stderr[..]), (NOTES.as_bytes(), &b""[..]));
    }
}

#[test]
fn masking_and_unreadable_files_are_reported() {
    let sandbox = Sandbox::new();
    sandbox.write("secret.md", "Never share DB_PASSWORD=hunter2hunter2 with anyone.\n");
    let output = sandbox.run(&["compact", "secret.md", "--ratio", "1"]);
    assert_lacks(&String::from_utf8_lossy(&output.stdout), &["hunter2"]);
    assert_has(&String::from_utf8_lossy(&output.stderr), &["masked"]);
    sandbox.write("latin.md", b"Never say caf\xe9.");
    assert_has(&sandbox.error(&["split", "latin.md", "--budget", "9"]), &["latin.md", "UTF-8"]);
    assert_has(&sandbox.error(&["compact", "gone.md", "--budget", "9"]), &["cannot read gone.md"]);
}

#[test]
fn parts_are_written_all_or_none_and_never_over_a_file() {
    let sandbox = with_notes();
    let split = |folder| ["split", "notes.md", "--budget", "180", "--out", folder];
    assert_eq!(sandbox.ok(&split("parts")), "parts/notes-1.md\nparts/notes-2.md\n");
    assert_has(&sandbox.read("parts/notes-2.md"), &["Never push", "Never delete"]);

    sandbox.write("taken/notes-2.md", "mine");
    assert_has(&sandbox.error(&split("taken")), &["nothing was written", "notes-2.md exists"]);
    assert_eq!(sandbox.read("taken/notes-2.md"), "mine");
    assert!(!sandbox.project.join("taken/notes-1.md").exists());
}
