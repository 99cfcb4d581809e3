//! Trains the built-in classifier, compiles the thesaurus, and writes both into `piton-core`. The
//! same lines give the same bytes.

mod corpus;
mod descent;
mod kinds;
mod standing;
mod thesaurus;

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

use anyhow::{Result, ensure};

/// One line in this many is held out for the report.
const FOLDS: usize = 5;

/// With `--check`, it writes nothing, and fails if a file differs from what its sources give.
fn main() -> Result<()> {
    let is_check = std::env::args().any(|argument| argument == "--check");
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let examples = corpus::read(&text_of(&here.join("corpus"))?)?;
    let table = thesaurus::compile(&text_of(&here.join("topics"))?, &examples)?;
    let prompts = standing::read(&here.join("prompts"), &examples)?;
    if !is_check {
        let (training, held_out) = hold_out(&examples);
        kinds::report(&kinds::train(training), &held_out);
        let (training, held_out) = hold_out(&prompts);
        standing::report(&standing::train(training), &held_out);
    }

    for (name, bytes) in [
        ("retrieval/topics.bin", table),
        ("triage/weights.bin", descent::to_bytes(&kinds::train(examples.iter().collect()))),
        ("triage/standing.bin", descent::to_bytes(&standing::train(prompts.iter().collect()))),
    ] {
        let path = here.join("../piton-core/src").join(name);
        if is_check {
            ensure!(
                fs::read(path)? == bytes,
                "{name} does not match its sources; run `cargo run -p piton-train`"
            );
        } else {
            fs::write(path, bytes)?;
        }
    }
    println!("Trained on {} lines.", examples.len());
    Ok(())
}

/// The files of a folder, one after the other.
fn text_of(folder: &Path) -> io::Result<String> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    paths.collect::<io::Result<BTreeSet<_>>>()?.into_iter().map(fs::read_to_string).collect()
}

/// Splits lines into those to train on and those to test on.
fn hold_out<T>(lines: &[T]) -> (Vec<&T>, Vec<&T>) {
    let (mut training, mut held_out) = (Vec::new(), Vec::new());
    for (index, line) in lines.iter().enumerate() {
        if index % FOLDS == 0 { held_out.push(line) } else { training.push(line) }
    }
    (training, held_out)
}
