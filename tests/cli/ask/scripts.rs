//! The sandbox, with the real binary as its child.

use std::process::Command;
use std::time::Duration;

use piton_recall::{History, Passage, Sandbox, SandboxLimits};

use crate::sandbox::PITON;

struct Notes;

impl History for Notes {
    fn each(&self, visit: &mut dyn FnMut(Passage) -> bool) -> Result<(), String> {
        let (reference, role, text) = ("n1".into(), "user".into(), "one 🧗\ntwo\ntoo".into());
        visit(Passage { reference, role, text, ..Passage::default() });
        Ok(())
    }

    fn search(&self, _: &str, _: usize) -> Result<Vec<Passage>, String> {
        Ok(Vec::new())
    }

    fn text_of(&self, _: &str) -> Result<Option<String>, String> {
        Ok(None)
    }
}

fn start_with(time: Duration) -> Sandbox {
    let mut program = Command::new(PITON);
    program.arg("sandbox");
    Sandbox::start(program, &Notes, SandboxLimits { time, memory: 64 << 20, output: 200 }).unwrap()
}

fn start() -> Sandbox {
    start_with(Duration::from_secs(60))
}

/// The output or the error.
fn run(sandbox: &mut Sandbox, code: &str) -> String {
    sandbox.run(code, None).map_or_else(|error| error.to_string(), |output| output.text)
}

#[test]
fn variables_last_and_can_be_declared_again() {
    // An MCP server uses a sandbox from whichever thread is free.
    let mut sandbox = std::thread::spawn(start).join().unwrap();
    for (code, output) in [
        (
            "const a = 1, {b} = {b: 2}; let c = 3\nclass K { v() { return 1 } }\n[a, b, c]",
            "[1,2,3]",
        ),
        ("const a = await 5; class K { v() { return 2 } } a + b + new K().v()", "9"),
        ("let d = b, c\nprint(c, d)", "undefined 2"),
        ("print('const a', /let x'/.source, `${a} let b`); let b = 0", "const a let x' 5 let b"),
        ("{ const a = 7 }\nfor (let b of [4]) ;\n[a, b]", "[5,0]"),
        ("const history = 0, grep = 0", ""),
        ("grep(/^t/g).map(hit => hit.ref + hit.role + hit.line)", r#"["n1usertwo","n1usertoo"]"#),
        ("console.log(new Map([[1, new Set([2n])]]), null)", r#"[[1,["2"]]] null"#),
        ("history[0].text.slice(0, 5)", "one \u{fffd}"),
        ("(async () => 4)()", "4"),
    ] {
        assert_eq!(run(&mut sandbox, code), output, "{code}");
    }
}

#[test]
fn bad_code_is_explained_and_costs_no_variables() {
    let mut sandbox = start();
    run(&mut sandbox, "const kept = 1");
    for (code, cause) in [
        ("let x = (", "SyntaxError"),
        ("print('so far')\nmissing()", "missing is not defined (line 2)\nIt had printed:\nso far"),
        ("function f() { return f() + 1 } f()", "call stack"),
        ("JSON.parse('['.repeat(1e6))", "call stack"),
        ("const loop = {}; loop.loop = loop; loop", "circular"),
        ("await new Promise(() => {})", "never be settled"),
        ("(async () => { throw new Error('late') })()", "late"),
        ("llm('hello')", "there is no sub-model"),
        ("llmBatch(Array(5000).fill('x'.repeat(1e6)))", "over 16000000 characters"),
        ("answer()", "the answer is empty"),
        ("'é'.repeat(1199)", "é\n[1000 more characters were cut"),
    ] {
        let output = run(&mut sandbox, code);
        assert!(output.contains(cause), "{code}: {output}");
    }
    assert_eq!(run(&mut sandbox, "kept"), "1");
}

#[test]
fn endless_scripts_are_stopped() {
    for code in [
        "for (;;) try { for (;;); } catch {}",
        "for (;;) print('again')",
        "for (;;) try { llm('again') } catch {}",
        "/(a+)+$/.test('a'.repeat(99) + '!')",
        "for (;;) await 0",
        "(function f() { Promise.resolve().then(f); Promise.resolve().then(f) })()",
        // The engine looks at the clock too seldom for this one, so the parent has to kill it.
        "const long = 'x'.repeat(1e7); for (;;) long.toUpperCase()",
    ] {
        let mut sandbox = start_with(Duration::from_millis(200));
        let error = run(&mut sandbox, code);
        assert!(error.contains("time limit") || error.contains("of memory"), "{code}: {error}");
        let next = run(&mut sandbox, "history.length");
        assert!(next == "1" || next.contains("a new sandbox is needed"), "{code}: {next}");
    }
}

#[test]
fn memory_bombs_end_the_sandbox() {
    for code in [
        "const all = []; for (;;) all.push({all})",
        "let list; for (;;) list = [list, 'x'.repeat(999)]",
        "'x'.repeat(1e9)",
        "new Uint8Array(2e9)",
    ] {
        let mut sandbox = start();
        let error = run(&mut sandbox, code);
        assert!(error.contains("ran out of its 64 MB"), "{code}: {error}");
        assert!(!sandbox.is_alive() && run(&mut sandbox, "1").contains("a new sandbox is needed"));
    }
}

#[test]
fn nothing_leads_to_files_the_network_or_variables() {
    let mut sandbox = start();
    for name in "require process std os fetch XMLHttpRequest WebSocket scriptArgs write".split(' ')
    {
        assert_eq!(run(&mut sandbox, &format!("typeof {name}")), "undefined", "{name}");
    }
    for module in ["fs", "os", "qjs:std", "./Cargo.toml"] {
        let error = run(&mut sandbox, &format!("await import('{module}')"));
        assert!(error.contains("could not load module"), "{error}");
    }
}
