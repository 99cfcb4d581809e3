//! A tiny seeded BERT, so that tests need no download.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::path::Path;

use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::json;

use crate::{CONFIG, TOKENIZER, WEIGHTS};

const SPECIAL: [&str; 3] = ["[UNK]", "[CLS]", "[SEP]"];
const LAYERS: usize = 2;
const POSITIONS: usize = 128;
const WIDE: usize = 8;

/// Writes a model in which the words of one inner list mean nearly the same, and different lists
/// are unrelated. It makes the folder, and panics if it cannot.
///
/// A word is a run of letters and digits, in any case. Unlisted words count for almost nothing, so
/// texts without any listed word are near each other and far from all other texts.
pub fn write_model(folder: &Path, words: &[&[&str]]) {
    write(folder, words, 0.0005).expect("the test model can be written");
}

/// `noise` is the size of the random part of every weight.
pub(crate) fn write(folder: &Path, words: &[&[&str]], noise: f32) -> Result<(), Box<dyn Error>> {
    let hidden = (words.len() + 2).next_power_of_two().max(16);
    let mut vocab = BTreeMap::new();
    let mut meanings = Vec::new();
    let listed = (2..).zip(words).flat_map(|(n, list)| list.iter().map(move |word| (n, word)));
    let listed = listed.map(|(n, word)| (word.to_lowercase(), n, 1.0));
    for (word, n, size) in SPECIAL.map(|word| (word.into(), 1, 0.005)).into_iter().chain(listed) {
        let id = vocab.len();
        if *vocab.entry(word).or_insert(id) == id {
            // Rows of a Hadamard matrix are orthogonal, and all but the first have mean zero.
            let sign = |i: usize| if (i & n).count_ones().is_multiple_of(2) { size } else { -size };
            meanings.extend((0..hidden).map(sign));
        }
    }
    // The large epsilon keeps layer normalisation from inflating the unlisted words.
    let config = json!({
        "model_type": "bert", "hidden_size": hidden, "intermediate_size": WIDE,
        "num_attention_heads": 2, "num_hidden_layers": LAYERS, "vocab_size": vocab.len(),
        "max_position_embeddings": POSITIONS, "layer_norm_eps": 1.0,
    });
    let tokenizer = json!({
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100, "vocab": vocab,
        },
    });
    fs::create_dir_all(folder)?;
    fs::write(folder.join(CONFIG), config.to_string())?;
    fs::write(folder.join(TOKENIZER), tokenizer.to_string())?;
    Ok(fs::write(folder.join(WEIGHTS), weights(&meanings, hidden, noise)?)?)
}

fn weights(meanings: &[f32], hidden: usize, noise: f32) -> Result<Vec<u8>, Box<dyn Error>> {
    let mut seed = 1_u32;
    let mut tensors = Vec::new();
    let mut add = |name: String, shape: &[usize], base: &[f32]| {
        let values = base.iter().cycle().take(shape.iter().product()).flat_map(|base| {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (base + noise * (seed as f32 / u32::MAX as f32 - 0.5)).to_le_bytes()
        });
        tensors.push((name, shape.to_vec(), values.collect::<Vec<u8>>()));
    };
    for (name, rows, base) in [
        ("word", meanings.len() / hidden, meanings),
        ("position", POSITIONS, &[0.0]),
        ("token_type", 2, &[0.0]),
    ] {
        add(format!("embeddings.{name}_embeddings.weight"), &[rows, hidden], base);
    }
    let mut affine = |name: &str, shape: &[usize]| {
        add(format!("{name}.weight"), shape, &[if shape.len() == 1 { 1.0 } else { 0.0 }]);
        add(format!("{name}.bias"), &shape[..1], &[0.0]);
    };
    affine("embeddings.LayerNorm", &[hidden]);
    for number in 0..LAYERS {
        let name = |part: &str| format!("encoder.layer.{number}.{part}");
        for part in ["self.query", "self.key", "self.value", "output.dense"] {
            affine(&name(&format!("attention.{part}")), &[hidden, hidden]);
        }
        affine(&name("attention.output.LayerNorm"), &[hidden]);
        affine(&name("intermediate.dense"), &[WIDE, hidden]);
        affine(&name("output.dense"), &[hidden, WIDE]);
        affine(&name("output.LayerNorm"), &[hidden]);
    }
    let mut views = Vec::new();
    for (name, shape, bytes) in &tensors {
        views.push((name, TensorView::new(Dtype::F32, shape.clone(), bytes)?));
    }
    Ok(safetensors::serialize(views, None)?)
}
