//! Trains the model that gives a sentence its kind and its harm.

use piton_core::Kind;
use piton_core::triage::model::{OUTPUTS, Opinion};

use crate::corpus::Example;
use crate::descent::Descent;

const EPOCHS: usize = 24;
const LEARNING_RATE: f64 = 0.3;
/// The share of a sentence's features that each step hides, so that no one word is relied on.
const DROPOUT: f64 = 0.4;

type Weights = Vec<[f64; OUTPUTS]>;

pub fn train(mut examples: Vec<&Example>) -> Weights {
    let mut random = fastrand::Rng::with_seed(0);
    let mut descent = Descent::new(LEARNING_RATE);
    for _ in 0..EPOCHS {
        random.shuffle(&mut examples);
        for example in &examples {
            for sentence in training_sentences(example, &descent.weights) {
                let features: Vec<u32> =
                    sentence.iter().copied().filter(|_| random.f64() >= DROPOUT).collect();
                let opinion = Opinion::from_rows(&features, |row| descent.weights[row]);
                let errors = errors(example, &opinion);
                let scale = (features.len() as f64).sqrt().recip();
                for feature in features {
                    descent.step(feature, errors.map(|error| error * scale));
                }
            }
        }
    }
    descent.weights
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

pub fn report(weights: &Weights, held_out: &[&Example]) {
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
