//! Trains the built-in classifier, compiles the thesaurus, and writes both into `piton-core`. The
//! same lines give the same bytes.

mod corpus;
mod thesaurus;

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

use anyhow::{Result, ensure};
use corpus::Example;
use piton_core::Kind;
use piton_core::triage::features::BUCKETS;
use piton_core::triage::model::{OUTPUTS, Opinion, STEP};

const EPOCHS: usize = 24;
const LEARNING_RATE: f64 = 0.3;
/// The share of a sentence's features that each step hides, so that no one word is relied on.
const DROPOUT: f64 = 0.4;
/// One line in this many is held out for the report.
const FOLDS: usize = 5;

type Weights = Vec<[f64; OUTPUTS]>;

/// With `--check`, it writes nothing, and fails if a file differs from what its sources give.
fn main() -> Result<()> {
    let is_check = std::env::args().any(|argument| argument == "--check");
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let table = thesaurus::compile(&text_of(&here.join("topics"))?)?;
    let examples = corpus::read(&text_of(&here.join("corpus"))?)?;
    if !is_check {
        let fold = |is_held_out: bool| -> Vec<&Example> {
            let numbered = examples.iter().enumerate();
            numbered
                .filter(|(at, _)| (at % FOLDS == 0) == is_held_out)
                .map(|(_, line)| line)
                .collect()
        };
        report(&train(fold(false)), &fold(true));
    }
    let weights = train(examples.iter().collect());
    let weights =
        weights.as_flattened().iter().map(|weight| (weight / STEP).round() as i8 as u8).collect();

    for (name, bytes) in [("retrieval/topics.bin", table), ("triage/weights.bin", weights)] {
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

/// Logistic regression by AdaGrad.
fn train(mut examples: Vec<&Example>) -> Weights {
    let mut random = fastrand::Rng::with_seed(0);
    let mut weights = vec![[0.0; OUTPUTS]; BUCKETS];
    let mut squares = vec![[0.02; OUTPUTS]; BUCKETS];
    for _ in 0..EPOCHS {
        random.shuffle(&mut examples);
        for example in &examples {
            for sentence in training_sentences(example, &weights) {
                let features: Vec<u32> =
                    sentence.iter().copied().filter(|_| random.f64() >= DROPOUT).collect();
                let errors = errors(example, &Opinion::from_rows(&features, |row| weights[row]));
                let scale = (features.len() as f64).sqrt().recip();
                for row in features.into_iter().map(|feature| feature as usize) {
                    for (output, gradient) in errors.map(|error| error * scale).iter().enumerate() {
                        squares[row][output] += gradient * gradient;
                        weights[row][output] -=
                            LEARNING_RATE * gradient / f64::sqrt(squares[row][output]);
                    }
                }
            }
        }
    }
    weights
}

/// The sentences to train on. Every sentence of an episodic line is episodic. In any other line
/// only one need be of the line's kind, so the best fit is used.
fn training_sentences<'a>(example: &'a Example, weights: &Weights) -> Vec<&'a Vec<u32>> {
    let sentences = example.sentences.iter();
    if example.kind == Kind::Episodic || sentences.len() == 1 {
        return sentences.collect();
    }
    let fit = |sentence: &[u32]| {
        Opinion::from_rows(sentence, |row| weights[row]).kinds[example.kind as usize]
    };
    sentences.max_by(|a, b| fit(a).total_cmp(&fit(b))).into_iter().collect()
}

fn errors(example: &Example, opinion: &Opinion) -> [f64; OUTPUTS] {
    std::array::from_fn(|output| match opinion.kinds.get(output) {
        Some(chance) => chance - f64::from(output == example.kind as usize),
        // Harm is learned for what lasts; the kind says whether it does.
        None if example.kind == Kind::Episodic => 0.0,
        None => opinion.harm - example.harm,
    })
}

fn report(weights: &Weights, held_out: &[&Example]) {
    println!("Of held-out lines, those that seem to last with a probability of 0.5, 0.6 and 0.7:");
    for kind in Kind::ALL {
        let lasting = |example: &&&Example| {
            let opinions = example.sentences.iter();
            let opinions =
                opinions.map(|sentence| Opinion::from_rows(sentence, |row| weights[row]));
            opinions.map(|opinion| opinion.lasting()).fold(0.0, f64::max)
        };
        let lines = held_out.iter().filter(|example| example.kind == kind);
        let chances: Vec<f64> = lines.map(|example| lasting(&example)).collect();
        let shares = [0.5, 0.6, 0.7].map(|threshold| {
            let count = chances.iter().filter(|&&chance| chance >= threshold).count();
            format!("{:5.1}%", 100.0 * count as f64 / chances.len() as f64)
        });
        println!("  {:10} {:5} {}", kind.name(), chances.len(), shares.join(" "));
    }
}
