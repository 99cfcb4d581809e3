//! The sandbox, with the real binary as its child.

use std::process::Command;
use std::time::Duration;

use piton_recall::{FileHistory, Sandbox, SandboxLimits};

use crate::sandbox::PITON;

fn start_over(text: &str, time: Duration) -> Sandbox {
    let mut program = Command::new(PITON);
    program.arg("sandbox");
    let history = FileHistory::of("notes".into(), text);
    Sandbox::start(program, &history, SandboxLimits { time, memory: 64 << 20, output: 200 })
        .unwrap()
}

fn start_with(time: Duration) -> Sandbox {
    start_over("one 🧗\ntwo\ntoo", time)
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
        (
            "grep(/^t/g).map(hit => hit.ref + hit.session + hit.line)",
            r#"["L1notestwo","L1notestoo"]"#,
        ),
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
        "for (;;) try { grep(/t/) } catch {}",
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
    for name in "require process std os fetch XMLHttpRequest WebSocket scriptArgs write read search"
        .split(' ')
    {
        assert_eq!(run(&mut sandbox, &format!("typeof {name}")), "undefined", "{name}");
    }
    for module in ["fs", "os", "qjs:std", "./Cargo.toml"] {
        let error = run(&mut sandbox, &format!("await import('{module}')"));
        assert!(error.contains("could not load module"), "{error}");
    }
}

#[test]
fn the_history_behaves_as_an_array_of_plain_objects() {
    let text = String::from_iter((1..=12_000).map(|line| format!("{line}\n")));
    for (code, output) in [
        (
            "[Array.isArray(history), history.length, history[600], 599 in history]",
            "[true,600,null,true]",
        ),
        ("history.at(-1).text.slice(-5)", "12000"),
        ("Object.keys({...history[300]}).join()", "ref,session,role,tool,at,text"),
        ("JSON.parse(JSON.stringify(history))[300].text.slice(0, 4)", "6001"),
        ("[Object.keys(history).length, [].concat(history)[599].ref]", r#"[600,"L11981"]"#),
        ("history.findLast(it => it.text.startsWith('21\\n')).ref", "L21"),
        ("history.every(({ref, text}) => ref == 'L' + parseInt(text))", "true"),
        (
            "history.reverse(); history.pop(); [history.length, parseInt(history[0].text)]",
            "[599,11981]",
        ),
        ("history.length = 1; [history[300], history.length]", "[null,1]"),
        (
            "history[5].text = 'mine'; history[5].seen = 1; [history[5].text, history[5].seen]",
            r#"["mine",1]"#,
        ),
    ] {
        let mut sandbox = start_over(&text, Duration::from_secs(60));
        assert_eq!(run(&mut sandbox, code), output, "{code}");
    }
}

#[test]
fn grep_finds_what_javascript_would_in_every_line() {
    let text =
        "a-b a.b a]b a&b\nAb 12 ٣\n\nx{,2} xx{ }\n🧗 é É ſ\naa\tzz\nz <a> Az pL\n\u{feff}\n/a/ \\d";
    let mut sandbox = start_over(text, Duration::from_secs(60));
    let code = r#"
        const atoms = String.raw`a b z é 🧗 . .. \d \D \w \W \s \S \b \B ^ $ \t \. \/ \\ \< \A \z \pL
            \u00e9 \x61 \ud83e [ab] [^a] [a-c] [a-] [-a] [--a] [a-c-z] [\w-a] [\d.] [\]] [a&&b] [[] [] [^]
            [🧗] [é] [\t] (a|z) (?:a|) (?<n>a) (?=a) (?!a) (?<=a) (?<!a) (a)\1 | { } x{,2}`.split(/\s+/);
        const lines = history.flatMap(it => it.text.split("\n"));
        const counts = ["", "", "", "?", "*", "+?", "{2}", "{0,1}", "{1,}", "{1,99}"];
        let seed = 1;
        const pick = (list) => list[(seed = seed * 48271 % 2147483647) % list.length];
        const sources = [...atoms];
        while (sources.length < 400) sources.push(pick(atoms) + pick(counts) + pick(atoms) + pick(counts));
        let tried = 0;
        for (const source of sources) {
            let regex;
            try { regex = new RegExp(source, pick(["", "", "i", "u", "iu", "ms"])) } catch { continue }
            tried++;
            const [found, wanted] = [grep(regex).map(hit => hit.line), lines.filter(it => regex.test(it))];
            if (JSON.stringify(found) != JSON.stringify(wanted)) print(regex);
        }
        tried > 250"#;
    assert_eq!(run(&mut sandbox, code), "true");
}
