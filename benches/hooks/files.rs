//! Times the hooks that have rule files to read, and `doctor`: `cargo bench -- files [FOLDER]`.
//!
//! The rules are the items of the `.txt` files in FOLDER, or else those of `piton eval`. They are
//! either all in `CLAUDE.md`, or in as many files as they came in. Each figure is a median.
//!
//! The first hook leaves compiling to a background job. A call that comes at once does not wait for
//! that job but competes with it, which is the worst case.

use std::fs::{self, File};
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, ensure};
use piton_core::{Masked, rulefile};

use crate::bench::Bench;
use crate::events::{bash, start};
use crate::timing::percentile;

const SIZES: [usize; 2] = [120, 1_200];
const COLUMNS: [&str; 8] = [
    "First hook", "A call at once", "Next start", "Touched", "Edited", "New worktree",
    "`doctor` first", "`doctor` later",
];
const RUNS: usize = 9;
const BUILT_IN_PER_FILE: usize = 30;
/// A file that is younger than some clock ticks is read again by the next hook.
const SETTLING: Duration = Duration::from_millis(50);

pub fn run(folder: Option<String>) -> Result<()> {
    let texts = folder.map_or_else(|| Ok(built_in()), |folder| read_all(Path::new(&folder)))?;
    println!("| Rules | Files | {} |", COLUMNS.join(" | "));
    println!("|---|---|{}", "---|".repeat(COLUMNS.len()));
    for size in SIZES {
        let texts = first_items(&texts, size)?;
        let one = vec![("CLAUDE.md".to_owned(), texts.join("\n\n"))];
        let many = (0..).zip(texts).map(|(n, text)| (format!(".claude/rules/{n}.md"), text));
        for files in [one, many.collect()] {
            let runs = (0..RUNS).map(|_| measure(&files, size)).collect::<Result<Vec<_>>>()?;
            let medians = (0..COLUMNS.len()).map(|step| {
                let mut times = Vec::from_iter(runs.iter().map(|run| run[step]));
                format!("{:.0} ms", percentile(&mut times, 50))
            });
            println!("| {size} | {} | {} |", files.len(), Vec::from_iter(medians).join(" | "));
        }
    }
    Ok(())
}

fn built_in() -> Vec<String> {
    let rules = piton_lab::eval::built_in_rules().concat();
    let list = |rules: &[String]| rules.iter().map(|rule| format!("- {rule}\n")).collect();
    rules.chunks(BUILT_IN_PER_FILE).map(list).collect()
}

/// The files without their frontmatter, in an order that mixes their sources.
fn read_all(folder: &Path) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "txt") {
            let text = fs::read_to_string(path)?;
            let body = text.strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
            texts.push(body.map_or(text.as_str(), |(_, body)| body).to_owned());
        }
    }
    texts.sort_by_cached_key(|text| piton_core::Id::of_rule("", text));
    Ok(texts)
}

/// As many of the texts as hold `count` items. The last is cut short.
fn first_items(texts: &[String], mut count: usize) -> Result<Vec<String>> {
    let mut taken = Vec::new();
    for text in texts {
        let items = rulefile::parse(&Masked::new(text)).items;
        if let Some(next) = items.get(count) {
            taken.push(text.split_inclusive('\n').take(next.position as usize - 1).collect());
            return Ok(taken);
        }
        count -= items.len();
        taken.push(text.clone());
    }
    ensure!(count == 0, "the files have too few rules");
    Ok(taken)
}

/// The times of the table's columns, in a new project.
fn measure(files: &[(String, String)], size: usize) -> Result<[Duration; COLUMNS.len()]> {
    let mut bench = Bench::empty()?;
    for (path, text) in files {
        bench.write(path, text)?;
    }
    git(&bench, "init")?;
    bench.succeed(&["init"])?;
    git(&bench, "add --force .")?;
    git(&bench, "-c user.name=a -c user.email=a@example.com commit --message rules")?;
    git(&bench, "worktree add ../other")?;

    // `doctor` saves nothing, so before the first hook it has to parse every file itself.
    let empty_store = || fs::remove_dir_all(bench.home()).or_else(|_| fs::create_dir(bench.home()));
    empty_store()?;
    let first_doctor = doctor(&bench)?;
    empty_store()?;

    let first = session(&bench, "bench")?;
    let call = bench.time_hooks(bash("make"))?.0;
    // By then the job has ended too.
    sleep(first + call);
    let next = session(&bench, "next")?;
    for (path, _) in files {
        File::options()
            .write(true)
            .open(bench.project.join(path))?
            .set_modified(SystemTime::now())?;
    }
    let touched = session(&bench, "touched")?;
    let main = bench.project.clone();
    bench.project.set_file_name("other");
    let worktree = session(&bench, "worktree")?;
    bench.project = main;
    bench.write(&files[0].0, &format!("- Never edit `added/`.\n\n{}", files[0].1))?;
    let edited = session(&bench, "edited")?;

    let listed = bench.piton(&[]).args(["rules", "list", "--json"]).output()?.stdout;
    let listed = String::from_utf8(listed)?;
    // Repeats are listed once.
    ensure!(
        listed.lines().count() > size * 9 / 10 && listed.contains("added/"),
        "rules are missing"
    );
    Ok([first, call, next, touched, edited, worktree, first_doctor, doctor(&bench)?])
}

fn doctor(bench: &Bench) -> Result<Duration> {
    let started = Instant::now();
    bench.succeed(&["doctor"])?;
    Ok(started.elapsed())
}

/// Times the hooks with which a new session starts.
fn session(bench: &Bench, name: &str) -> Result<Duration> {
    sleep(SETTLING);
    let mut event = start("startup");
    event["session_id"] = name.into();
    Ok(bench.time_hooks(event)?.0)
}

fn git(bench: &Bench, arguments: &str) -> Result<()> {
    let output = bench.command("git").args(arguments.split(' ')).output()?;
    ensure!(output.status.success(), "git {arguments}: {}", output.status);
    Ok(())
}
