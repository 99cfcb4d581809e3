//! Trains the model that says whether a sentence in chat is a standing rule, and whether it lasts.

use std::path::Path;
use std::{fs, io};

use piton_core::Kind;
use piton_core::triage;
use piton_core::triage::standing::{Evidence, OUTPUTS, Standing};

use crate::corpus::Example;
use crate::descent::Descent;

const EPOCHS: usize = 20;
/// The result is the mean of the weights after the last epochs, so that it depends little on the
/// order of the lines.
const AVERAGED_EPOCHS: usize = 15;
const LEARNING_RATE: f64 = 0.2;
/// The share of a sentence's features that each step hides, so that no one word is relied on.
const DROPOUT: f64 = 0.25;
/// How much a line of `corpus/` counts beside one of `prompts/`, whose labels are made for this
/// model: as a rule, and as none.
const CORPUS_RULE_WEIGHT: f64 = 0.12;
const CORPUS_NONE_WEIGHT: f64 = 0.4;

type Weights = Vec<[f64; OUTPUTS]>;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Label {
    None,
    /// A rule that later sessions should not be shown.
    Session,
    Lasting,
    /// A rule of `corpus/`, which does not say how long it holds.
    Rule,
}

pub struct Prompt {
    label: Label,
    weight: f64,
    sentences: Vec<Evidence>,
}

impl Prompt {
    fn new(text: &str, label: Label, weight: f64) -> Self {
        Self { label, weight, sentences: triage::sentences(text).map(Evidence::of).collect() }
    }

    /// The sentence that is likeliest to be a rule, which is the one that a hook goes by.
    fn likeliest(&self, weights: &Weights) -> Option<(&Evidence, Standing)> {
        let opinions = self.sentences.iter().map(|sentence| {
            (sentence, Standing::from_rows(&sentence.features, |row| weights[row]))
        });
        opinions.max_by(|(_, a), (_, b)| a.rule.total_cmp(&b.rule))
    }
}

/// The lines in `folder`, and those of the corpus whose label carries over.
pub fn read(folder: &Path, corpus: &[Example]) -> io::Result<Vec<Prompt>> {
    let mut prompts = Vec::new();
    for (name, label) in [
        ("none.txt", Label::None),
        ("session.txt", Label::Session),
        ("lasting.txt", Label::Lasting),
    ] {
        let text = fs::read_to_string(folder.join(name))?;
        let lines = text.lines().filter(|line| !line.starts_with('#'));
        prompts.extend(lines.map(|line| Prompt::new(line, label, 1.0)));
    }
    prompts.extend(corpus.iter().filter_map(from_corpus));
    Ok(prompts)
}

fn from_corpus(example: &Example) -> Option<Prompt> {
    match example.kind {
        Kind::Episodic | Kind::Belief => {
            Some(Prompt::new(&example.text, Label::None, CORPUS_NONE_WEIGHT))
        }
        Kind::Constraint | Kind::Procedure if example.is_chat => {
            Some(Prompt::new(&example.text, Label::Rule, CORPUS_RULE_WEIGHT))
        }
        // In a prompt, a document's rule may as well be a line of a specification.
        Kind::Constraint | Kind::Procedure | Kind::Preference => None,
    }
}

pub fn train(mut prompts: Vec<&Prompt>) -> Weights {
    let mut random = fastrand::Rng::with_seed(0);
    let mut descent = Descent::new(LEARNING_RATE);
    let mut average = vec![[0.0; OUTPUTS]; descent.weights.len()];
    for epoch in 0..EPOCHS {
        random.shuffle(&mut prompts);
        for prompt in &prompts {
            let Some((sentence, _)) = prompt.likeliest(&descent.weights) else { continue };
            let kept = sentence.features.iter().filter(|_| random.f64() >= DROPOUT);
            let features = Vec::from_iter(kept.map(|&(row, value)| (row, value / (1.0 - DROPOUT))));
            let opinion = Standing::from_rows(&features, |row| descent.weights[row]);
            let errors = errors(prompt.label, opinion);
            for (bucket, value) in features {
                descent.step(bucket, errors.map(|error| error * value * prompt.weight));
            }
        }
        if epoch >= EPOCHS - AVERAGED_EPOCHS {
            let weights = descent.weights.as_flattened();
            for (mean, weight) in average.as_flattened_mut().iter_mut().zip(weights) {
                *mean += weight / AVERAGED_EPOCHS as f64;
            }
        }
    }
    average
}

fn errors(label: Label, opinion: Standing) -> [f64; OUTPUTS] {
    let error = |log_odds: f64, is_true: bool| 1.0 / (1.0 + (-log_odds).exp()) - f64::from(is_true);
    let lasting = match label {
        Label::Session | Label::Lasting => error(opinion.lasting, label == Label::Lasting),
        Label::None | Label::Rule => 0.0,
    };
    [error(opinion.rule, label != Label::None), lasting]
}

pub fn report(weights: &Weights, held_out: &[&Prompt]) {
    println!("Of held-out prompts, those that are likelier than not a rule, and a lasting one:");
    for label in [Label::None, Label::Session, Label::Lasting, Label::Rule] {
        let lines = held_out.iter().filter(|prompt| prompt.label == label);
        let opinions = Vec::from_iter(lines.filter_map(|prompt| prompt.likeliest(weights)));
        let rules = || opinions.iter().filter(|(_, opinion)| opinion.rule > 0.0);
        let shares = [rules().count(), rules().filter(|(_, it)| it.lasting > 0.0).count()]
            .map(|count| format!("{:5.1}%", 100.0 * count as f64 / opinions.len() as f64));
        println!("  {:10} {:5} {}", format!("{label:?}"), opinions.len(), shares.join(" "));
    }
}
