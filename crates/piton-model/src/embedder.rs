//! Sentence vectors from a BERT model in a folder.

use std::panic::resume_unwind;
use std::path::Path;
use std::thread;

use crate::bert::Bert;
use crate::config::BertConfig;
use crate::tokens::Tokens;
use crate::{CONFIG, Result, TOKENIZER, WEIGHTS};

const MAX_TOKENS: usize = 128;
/// Enough tokens to repay one pass over the weights, and few enough to bound memory.
const BATCH_TOKENS: usize = 512;

/// A sentence model. It keeps the weights file open and reads from it as it works.
pub struct Embedder {
    tokens: Tokens,
    bert: Bert,
}

impl std::fmt::Debug for Embedder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Embedder").finish_non_exhaustive()
    }
}

impl Embedder {
    /// Opens a folder that holds `config.json`, `tokenizer.json` and `model.safetensors`.
    pub fn load(folder: &Path) -> Result<Self> {
        let config = BertConfig::load(&folder.join(CONFIG))?;
        let bert = Bert::open(&folder.join(WEIGHTS), &config)?;
        let limit = MAX_TOKENS.min(config.max_position_embeddings);
        Ok(Self { tokens: Tokens::load(&folder.join(TOKENIZER), limit)?, bert })
    }

    /// One unit vector for each text, in order: the mean over its first 128 tokens.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let ids = texts.iter().map(|text| self.tokens.ids(text)).collect::<Result<Vec<_>>>()?;
        let total: usize = ids.iter().map(Vec::len).sum();
        if total <= MAX_TOKENS {
            return self.in_batches(&ids);
        }
        let cores = thread::available_parallelism().map_or(1, usize::from);
        thread::scope(|scope| {
            let start = |share| {
                let worker = thread::Builder::new();
                worker.spawn_scoped(scope, move || self.in_batches(share)).map_err(|_| share)
            };
            let shares = runs(&ids, total.div_ceil(cores).max(MAX_TOKENS / 2));
            let workers: Vec<_> = shares.map(start).collect();
            let mut vectors = Vec::with_capacity(ids.len());
            for worker in workers {
                vectors.extend(match worker {
                    Ok(worker) => worker.join().unwrap_or_else(|panic| resume_unwind(panic))?,
                    Err(unstarted) => self.in_batches(unstarted)?,
                });
            }
            Ok(vectors)
        })
    }

    fn in_batches(&self, ids: &[Vec<u32>]) -> Result<Vec<Vec<f32>>> {
        let mut vectors = Vec::with_capacity(ids.len());
        for batch in runs(ids, BATCH_TOKENS) {
            vectors.extend(self.bert.embed(batch)?);
        }
        Ok(vectors)
    }
}

/// Splits texts into runs that each end as soon as they hold `tokens` tokens.
fn runs(ids: &[Vec<u32>], tokens: usize) -> impl Iterator<Item = &[Vec<u32>]> {
    let mut held = 0;
    ids.split_inclusive(move |text| {
        held += text.len();
        let full = held >= tokens;
        if full {
            held = 0;
        }
        full
    })
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tempfile::TempDir;

    use super::*;
    use crate::{FILES, testing};

    const WORDS: &[&[&str]] = &[&["delete", "Remove"], &["branch"], &["coffee", "tea"]];

    /// A model whose layers and positions matter as much as its words.
    fn busy_model() -> TempDir {
        let folder = tempfile::tempdir().unwrap();
        testing::write(folder.path(), WORDS, 1.0).unwrap();
        folder
    }

    fn cosine(a: &[f32], b: &[f32]) -> f32 {
        a.iter().zip(b).map(|(a, b)| a * b).sum()
    }

    fn failure(folder: &TempDir) -> String {
        Embedder::load(folder.path()).and_then(|e| e.embed(&["tea"])).unwrap_err().to_string()
    }

    #[test]
    fn synonyms_are_near_and_other_words_are_not() {
        let folder = tempfile::tempdir().unwrap();
        testing::write_model(folder.path(), WORDS);
        let texts = ["Delete the branch!", "please remove my branch", "some tea", "unheard of", ""];
        let vectors = Embedder::load(folder.path()).unwrap().embed(&texts).unwrap();
        assert!(cosine(&vectors[0], &vectors[1]) > 0.98);
        assert!(vectors[2..].iter().all(|other| cosine(&vectors[0], other).abs() < 0.1));
        assert!(vectors.iter().all(|vector| (cosine(vector, vector) - 1.0).abs() < 1e-5));
    }

    #[test]
    fn matches_a_reference_computed_with_numpy() {
        let folder = busy_model();
        let vectors = Embedder::load(folder.path()).unwrap().embed(&["delete tea branch"]).unwrap();
        let expected = [0.16571, 0.26250, -0.23685, -0.13053, 0.06429, -0.37333];
        assert!(vectors[0].iter().zip(expected).all(|(a, b)| (a - b).abs() < 2e-5), "{vectors:?}");
    }

    #[test]
    fn a_batch_gives_what_single_texts_give() {
        let folder = busy_model();
        let embedder = Embedder::load(folder.path()).unwrap();
        let texts: Vec<_> = (0..60).map(|n| "tea ".repeat(n) + "branch").collect();
        let texts: Vec<_> = texts.iter().map(String::as_str).collect();
        let alone: Vec<_> =
            texts.iter().flat_map(|text| embedder.embed(&[text]).unwrap()).collect();
        let together = embedder.embed(&texts).unwrap();
        assert_eq!(together.len(), 60);
        assert!(alone.concat().iter().zip(together.concat()).all(|(a, b)| (a - b).abs() < 1e-5));
        assert!(embedder.embed(&[]).unwrap().is_empty());
    }

    #[test]
    fn only_the_first_tokens_count() {
        let folder = busy_model();
        let embedder = Embedder::load(folder.path()).unwrap();
        let embed = |teas, rest: &str| embedder.embed(&[&("tea ".repeat(teas) + rest)]).unwrap();
        assert_eq!(embed(126, ""), embed(126, &"é".repeat(100_000)));
        assert_ne!(embed(125, ""), embed(125, "branch"));
    }

    #[test]
    fn a_missing_truncated_or_garbage_file_is_named() {
        for file in FILES {
            let folder = busy_model();
            let path = folder.path().join(file);
            let whole = fs::read(&path).unwrap();
            for bytes in [&whole[..whole.len() - 1], &whole[..20], b"", b"{}", &[0xff; 64]] {
                fs::write(&path, bytes).unwrap();
                assert!(failure(&folder).contains(file));
            }
            fs::remove_file(&path).unwrap();
            assert!(failure(&folder).contains(file));
        }
    }

    #[test]
    fn files_that_do_not_fit_are_refused() {
        for (file, from, to, cause) in [
            (CONFIG, r#""hidden_size":16"#, r#""hidden_size":32"#, "has shape"),
            (CONFIG, r#"_heads":2"#, r#"_heads":0"#, "sizes"),
            (CONFIG, r#"_layers":2"#, r#"_layers":99999999999"#, "no tensor"),
            (CONFIG, r#""bert""#, r#""roberta""#, "model_type"),
            (TOKENIZER, r#""tea":7"#, r#""tea":700"#, "lacks a token"),
        ] {
            let folder = busy_model();
            let path = folder.path().join(file);
            fs::write(&path, fs::read_to_string(&path).unwrap().replace(from, to)).unwrap();
            assert!(failure(&folder).contains(cause), "{cause}");
        }
    }

    #[test]
    fn weights_that_go_bad_after_loading_are_an_error() {
        let folder = busy_model();
        let embedder = Embedder::load(folder.path()).unwrap();
        let path = folder.path().join(WEIGHTS);
        let mut bytes = fs::read(&path).unwrap();
        bytes.iter_mut().rev().take(4).for_each(|byte| *byte = 0xff);
        fs::write(&path, bytes).unwrap();
        assert!(embedder.embed(&["tea"]).unwrap_err().to_string().contains("not finite"));
        fs::write(&path, "").unwrap();
        assert!(embedder.embed(&["tea"]).unwrap_err().to_string().contains(WEIGHTS));
    }
}
