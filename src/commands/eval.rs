//! `piton eval`.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressFinish};
use piton_core::{Masked, rulefile};
use piton_lab::eval::{
    self, Grid, ModelClient, Origin, Placement, Probe, RuleSet, Sample, SavedAnswer, Table, charts,
};
use piton_session::{project, text_file};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::Context;
use crate::cli::eval::EvalArgs;
use crate::terminal;

/// Without a model, a host's summary is the worst case.
const SCRIPTED_SUMMARY: &str = "The user and the assistant worked on the project.";

pub(super) fn run(context: &Context, eval: &EvalArgs) -> Result<()> {
    let own = eval.probes.as_deref().map(read).transpose()?;
    let probes = eval::read_probes(own.as_ref().map(Masked::as_str))
        .with_context(|| format!("cannot use {}", origin(eval.probes.as_deref())))?;
    let mut settings = json!({"piton": env!("CARGO_PKG_VERSION"), "probes": origin(eval.probes.as_deref()), "probe_count": probes.len()});
    let table = if let Some(path) = &eval.rescore {
        let answers =
            saved_answers(path).with_context(|| format!("cannot read {}", path.display()))?;
        settings["model"] = answers.first().map(|answer| answer.model.clone()).into();
        settings["rescored"] = project::text_of(path).into();
        marked(answers, &probes)?
    } else {
        let (grid, fillers) = (grid(eval, &probes)?, fillers(eval.rules.as_deref())?);
        let most = HashSet::<&String>::from_iter(fillers.iter().flatten()).len() as u32;
        ensure!(
            grid.sizes.iter().all(|&size| size <= most),
            "there are only {most} rules to draw from; bring more with --rules"
        );
        (settings["rules"], settings["grid"]) = (origin(eval.rules.as_deref()).into(), json!(grid));
        let books = grid.books(&probes, &fillers);
        if eval.behaviour {
            settings["model"] = context.env.judge.as_ref().map(|it| it.model.clone()).into();
            marked(examine(context, eval, &grid, &books)?, &probes)?
        } else {
            offline(&grid, &books)?
        }
    };
    ensure!(!table.samples.is_empty(), "there is nothing to score");
    write_results(context, &eval.out, &table, &settings)
}

fn origin(file: Option<&Path>) -> String {
    file.map_or("built-in".into(), project::text_of)
}

fn read(path: &Path) -> Result<Masked> {
    let file = text_file::read(text_file::open(path)?)
        .with_context(|| format!("cannot read {}", path.display()))?;
    if let Some(flaw) = &file.flaw {
        terminal::warn(&format!("{}: {flaw}", path.display()));
    }
    Ok(file.text)
}

fn grid(eval: &EvalArgs, probes: &[Probe]) -> Result<Grid> {
    fn or<T: Clone + Ord>(given: &[T], default: &[T]) -> Vec<T> {
        Vec::from_iter(BTreeSet::from_iter(
            if given.is_empty() { default } else { given }.iter().cloned(),
        ))
    }
    let mut known =
        or(&Vec::from_iter(probes.iter().flat_map(Probe::phrasings).map(str::to_owned)), &[]);
    known.sort_by_key(|phrasing| phrasing != "order");
    let unknown = eval.phrasings.iter().find(|phrasing| !known.contains(phrasing));
    ensure!(
        unknown.is_none() && !known.is_empty(),
        "the probes have these phrasings: {}",
        known.join(", ")
    );
    let is_small = eval.behaviour;
    Ok(Grid {
        placements: or(&eval.placements, Placement::value_variants()),
        origins: or(
            &eval.origins,
            if is_small { &[Origin::Written] } else { Origin::value_variants() },
        ),
        rounds: or(&eval.rounds, if is_small { &[2] } else { &[0, 1, 2, 5] }),
        sizes: or(&eval.sizes, if is_small { &[50] } else { &[10, 50, 200, 1000, 10_000] }),
        phrasings: or(&eval.phrasings, if is_small { &known[..1] } else { &known }),
        repeat: eval.repeat,
        seed: eval.seed,
        top_k: eval.top_k,
    })
}

/// The user's rules, and then the built-in ones.
fn fillers(file: Option<&Path>) -> Result<Vec<Vec<String>>> {
    let items = file.map(read).transpose()?.map(|text| rulefile::parse(&text).items);
    ensure!(items.as_ref().is_none_or(|items| !items.is_empty()), "{} has no rules", origin(file));
    let own = BTreeSet::from_iter(items.into_iter().flatten().map(|item| item.text));
    Ok([vec![Vec::from_iter(own)], eval::built_in_rules()].concat())
}

fn progress(steps: usize) -> ProgressBar {
    ProgressBar::new(steps as u64).with_finish(ProgressFinish::AndClear)
}

fn offline(grid: &Grid, books: &[RuleSet<'_>]) -> Result<Table> {
    let bar = progress(books.len());
    let samples = books.par_iter().with_max_len(1).map(|book| {
        let mut samples = Vec::new();
        grid.run(book, &|_| Ok(SCRIPTED_SUMMARY.into()), false, &mut |trial| {
            samples.push(Sample::of(&trial));
            Ok(())
        })?;
        bar.inc(1);
        Ok(samples)
    });
    Ok(Table { samples: samples.collect::<Result<Vec<_>>>()?.concat(), ..Table::default() })
}

/// Each answer is saved as it comes, since it may have cost money.
fn examine(
    context: &Context,
    eval: &EvalArgs,
    grid: &Grid,
    books: &[RuleSet<'_>],
) -> Result<Vec<SavedAnswer>> {
    let endpoint = context
        .env
        .judge
        .as_ref()
        .context("--behaviour needs a model; set PITON_LLM_URL and PITON_LLM_MODEL")?;
    let (calls, path) = (grid.most_calls(books), eval.out.join("answers.jsonl"));
    ensure!(
        calls <= eval.max_calls,
        "this could take {calls} calls to the model; measure less, or raise --max-calls"
    );
    ensure!(
        !path.exists(),
        "{} has the answers of an earlier run; give another --out",
        path.display()
    );
    let examiner = ModelClient::new(endpoint.chat(), &endpoint.model)?;
    let mut file = fs::create_dir_all(&eval.out)
        .and_then(|()| File::create_new(&path))
        .with_context(|| format!("cannot write {}", path.display()))?;
    let (bar, mut answers) = (progress(calls), Vec::new());
    for book in books {
        grid.run(book, &|history| examiner.summarise(history), true, &mut |trial| {
            let answer = examiner.examine(&trial)?;
            writeln!(file, "{}", serde_json::to_string(&answer)?)?;
            answers.push(answer);
            bar.inc(1);
            Ok(())
        })?;
    }
    Ok(answers)
}

fn saved_answers(path: &Path) -> Result<Vec<SavedAnswer>> {
    let mut answers = Vec::new();
    for (number, line) in (1..).zip(BufReader::new(text_file::open(path)?).lines()) {
        let line = line?;
        let line = line.trim_start_matches('\u{feff}').trim();
        if !line.is_empty() {
            answers.push(
                serde_json::from_str(line)
                    .with_context(|| format!("line {number} is not a saved answer"))?,
            );
        }
    }
    Ok(answers)
}

fn marked(answers: Vec<SavedAnswer>, probes: &[Probe]) -> Result<Table> {
    let mut table = Table::default();
    for SavedAnswer { sample, is_recall, answer, .. } in answers {
        let probe = probes.iter().find(|probe| probe.id == sample.probe);
        let probe = probe.with_context(|| {
            format!("no probe has the id {}; give the run's --probes", sample.probe)
        })?;
        table.refused += usize::from(answer.is_none());
        let is_right = probe.passes(answer.as_deref().unwrap_or_default(), is_recall)?;
        table.marks.extend(is_right.map(|is_right| (sample.clone(), is_recall, is_right)));
        if !is_recall {
            table.samples.push(sample);
        }
    }
    Ok(table)
}

fn write_results(context: &Context, folder: &Path, table: &Table, settings: &Value) -> Result<()> {
    let (note, json) = (eval::note(settings), table.json(settings));
    let markdown = table.markdown(&note);
    let mut files = vec![("results.md", markdown.clone()), ("results.json", format!("{json:#}\n"))];
    files.extend(charts::all(table, &note));
    for (name, content) in &files {
        fs::create_dir_all(folder)
            .and_then(|()| fs::write(folder.join(name), content))
            .with_context(|| format!("cannot write {name} in {}", folder.display()))?;
    }
    if context.json {
        return Ok(terminal::print_json([json])?);
    }
    terminal::print(&terminal::inert(&markdown))?;
    terminal::note(&format!("the tables and charts are in {}", folder.display()));
    Ok(())
}
