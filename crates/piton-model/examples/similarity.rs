//! Scores rules for prompts by embeddings alone: the baseline of `benches/retrieval.py`.
//!
//! The argument is a model's folder. Each line of input is `[rules, prompts]`, and its answer has a
//! row of cosines for each prompt.

use std::collections::HashMap;
use std::error::Error;
use std::path::PathBuf;

use piton_model::Embedder;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("name a model's folder")?);
    let embedder = Embedder::load(&folder)?;
    let mut vectors: HashMap<String, Vec<f32>> = HashMap::new();
    for line in std::io::stdin().lines() {
        let (rules, prompts): (Vec<String>, Vec<String>) = serde_json::from_str(&line?)?;
        let texts = rules.iter().chain(&prompts).filter(|text| !vectors.contains_key(*text));
        let new = Vec::from_iter(texts.map(String::as_str));
        vectors.extend(new.iter().map(|text| text.to_string()).zip(embedder.embed(&new)?));
        let cosine = |a: &String, b: &String| -> f32 {
            vectors[a].iter().zip(&vectors[b]).map(|(a, b)| a * b).sum()
        };
        let row = |prompt| Vec::from_iter(rules.iter().map(|rule| cosine(prompt, rule)));
        println!("{}", serde_json::to_string(&Vec::from_iter(prompts.iter().map(row)))?);
    }
    Ok(())
}
